//! Bodies coming, going and changing course.

use super::parts::Engine;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::particle::{BodyDefinition, Role};
use crate::stepper::particles::rest::Mode;
use crate::stepper::prediction::meeting::Meeting;
use crate::stepper::queue::event::ScheduledEvent;
use crate::stepper::tuning::scale::Scale;
use crate::support::math::Vec3;

impl Engine {
    pub fn add(&mut self, definition: BodyDefinition) {
        if definition.mass.is_infinite() {
            self.stop_frame();
            self.drop_streams();
        }
        let body = self.particles.insert(definition);
        self.make_room();
        self.tuning.note_new(&self.particles, body);
        let (particles, Neighbours { spheres, obstacles, .. }) = (&self.particles, &mut self.neighbours);
        let (role, has_lists) = (particles.role(body), spheres.has_lists());
        spheres.make_room_for(particles, body);
        if role == Role::Obstacle {
            obstacles.note_edit(particles, body);
        }
        // Starting over is amortised over a doubling of the spheres, or over the events that earned
        // the Verlet lists.
        let doubled = particles.sphere_count > 2 * particles.sized_for;
        let (added_sphere, swelling) = ((role == Role::Sphere).then_some(body), spheres.room_to_grow(particles));
        if doubled
            || (has_lists
                && !Spheres::suit_verlet_lists(particles, spheres.lists.skin, swelling, added_sphere.into_iter()))
        {
            let scale = Scale::of(particles);
            if doubled {
                self.particles.set_default_size(scale.diameter);
                *obstacles = Obstacles::new(&self.particles, scale.diameter);
            }
            self.tuning.rescale(scale);
            let horizons = self.box_everything();
            self.start_inside(body);
            return self.predict_everything(horizons);
        }
        if self.particles.sensor_count > 0 {
            self.start_inside(body);
        }
        if role == Role::Sphere { self.reschedule_sphere(body, true) } else { self.reschedule(body) }
    }

    pub fn remove(&mut self, body: u32) {
        self.disturb(body);
        let role = self.particles.role(body);
        self.particles.remove(body);
        self.queue.invalidate(body);
        self.queue.set(body, [ScheduledEvent::NONE; 2]);
        match role {
            Role::Sphere => self.neighbours.spheres.remove(&self.particles, body),
            Role::Obstacle => self.neighbours.obstacles.note_edit(&self.particles, body),
            _ => {}
        }
        self.neighbours.obstacles.envelopes_mut().remove(body);
    }

    /// Changes any of a body's position, velocity and spin.
    pub fn redirect(&mut self, body: u32, position: Option<Vec3>, velocity: Option<Vec3>, spin: Option<Vec3>) {
        let role = self.particles.role(body);
        let is_unchanged = position.is_none()
            && velocity.is_none_or(|velocity| velocity == self.particles.flights[body as usize].velocity())
            && spin.is_none_or(|spin| spin == self.particles.first_spin(body).velocity);
        if role != Role::Sphere && is_unchanged {
            return;
        } else if role == Role::HalfSpace && spin.is_some_and(|spin| spin != Vec3::zeros()) {
            self.stop_frame();
        } else if role == Role::Obstacle {
            self.drop_streams();
        }
        self.disturb(body);
        self.particles.redirect(body, position, velocity, spin);
        if position.is_some() && role != Role::Sphere {
            self.neighbours.obstacles.envelopes_mut().remove(body);
            if role == Role::Obstacle {
                self.neighbours.obstacles.note_edit(&self.particles, body);
            }
        }
        self.tuning.forget(body);
        self.queue.invalidate(body);
        if role == Role::Sphere {
            self.reschedule_sphere(body, false)
        } else {
            self.reschedule_obstacle(body, position.is_none())
        }
    }

    /// Before a body is changed, has the spheres whose rest depends on it solved again.
    fn disturb(&mut self, body: u32) {
        if self.particles.bound_count == 0 {
            return;
        }
        if self.particles.role(body) == Role::Sphere {
            self.contacts().wake(body, None);
        } else {
            let mut spheres = self.spheres_beside(body);
            // The first of an island to be woken sets the time of its tick.
            spheres.sort_unstable();
            for sphere in spheres {
                let (now, rest) = (self.particles.now, self.particles.rest(sphere));
                if !rest.loads.iter().any(|load| load.partner == body) {
                    continue;
                } else if rest.mode == Mode::Guided {
                    self.particles.change_rest(sphere, |rest| rest.deadline = now);
                    self.cluster.changed.push(sphere);
                }
                self.contacts().wake(sphere, Some(now));
            }
        }
        self.reschedule_changed();
    }

    fn stop_frame(&mut self) {
        if self.particles.frame.moves() {
            self.particles.reframe(Vec3::zeros(), Vec3::zeros());
            self.rebuild();
        }
    }

    /// Before an obstacle goes into the dynamic grid, which has one set of coordinates.
    fn drop_streams(&mut self) {
        if self.tuning.drop_streams() {
            self.rebuild();
        }
    }

    /// Notes the sensor pairs that a new body starts inside of. They have no event.
    pub(super) fn start_inside(&mut self, body: u32) {
        for (other, image) in self.neighbours_now(body, 0.0) {
            let particles = &mut self.particles;
            let gap = || Meeting::new(particles, body, other, image).gap(particles, particles.now);
            if particles.may_meet(body, other) == Some(true) && gap() <= 0.0 {
                particles.overlaps.set(body, other, image, true);
            }
        }
    }
}
