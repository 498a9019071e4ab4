//! Bodies coming, going and changing course.

use super::parts::Engine;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::state::{BodyDefinition, Role};
use crate::stepper::prediction::pair::Meeting;
use crate::stepper::queue::event::ScheduledEvent;
use crate::stepper::tuning::Scale;
use crate::support::math::Vec3;

impl Engine {
    pub fn add(&mut self, definition: BodyDefinition) {
        let body = self.particles.insert(definition);
        self.make_room();
        self.tuning.forget(body);
        let (particles, Neighbours { spheres, obstacles, .. }) = (&self.particles, &mut self.neighbours);
        let (role, has_lists) = (particles.role(body), spheres.has_lists());
        spheres.make_room_for(particles, body);
        if role == Role::Obstacle {
            obstacles.note_edit(particles, body);
        }
        // Starting over is amortised over a doubling of the spheres, or over the events that earned
        // the Verlet lists.
        let doubled = particles.sphere_count > 2 * particles.sized_for;
        let added_sphere = (role == Role::Sphere).then_some(body);
        if doubled
            || (has_lists && !Spheres::suit_verlet_lists(particles, spheres.lists.skin, added_sphere.into_iter()))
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
            if role != Role::HalfSpace {
                self.renew_box(body);
            }
            self.start_inside(body);
        }
        if role == Role::Sphere { self.reschedule_sphere(body, true) } else { self.reschedule(body) }
    }

    pub fn remove(&mut self, body: u32) {
        let role = self.particles.role(body);
        self.particles.remove(body);
        self.queue.invalidate(body);
        self.queue.set(body, [ScheduledEvent::NONE; 2]);
        match role {
            Role::Sphere => self.neighbours.spheres.remove(&self.particles, body),
            Role::Obstacle => self.neighbours.obstacles.note_edit(&self.particles, body),
            _ => {}
        }
    }

    /// Changes a body's position, its velocity or both.
    pub fn redirect(&mut self, body: u32, position: Option<Vec3>, velocity: Option<Vec3>) {
        let present = self.particles.present(body);
        self.particles.redirect(body, position.unwrap_or(present.position()), velocity.unwrap_or(present.velocity()));
        if position.is_some() && self.particles.role(body) == Role::Obstacle {
            self.neighbours.obstacles.note_edit(&self.particles, body);
        }
        self.tuning.forget(body);
        self.queue.invalidate(body);
        self.reschedule(body);
    }

    /// Notes the sensor pairs that a new body, which has a box, starts inside of. They have no event.
    pub(super) fn start_inside(&mut self, body: u32) {
        for (other, image) in self.neighbours_of(body) {
            let particles = &mut self.particles;
            let gap = || Meeting::new(particles, body, other, image).gap(particles);
            if particles.may_meet(body, other) == Some(true) && gap() <= 0.0 {
                particles.overlaps.set(body, other, image, true);
            }
        }
    }
}
