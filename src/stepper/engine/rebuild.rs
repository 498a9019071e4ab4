//! Making the caches of all bodies at once.

use super::parts::Engine;
use crate::spatial::periodic::for_each_overlap;
use crate::stepper::neighbours::boxes::FlightBox;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::particles::particle::Role;
use crate::stepper::prediction::pair::predict_spheres;
use crate::stepper::queue::event::{Earliest, ScheduledEvent};
use crate::stepper::tuning::lengths::Advice;
use crate::stepper::tuning::scale::Scale;
use crate::support::tally::tally;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;

impl Engine {
    /// Gives every body a new box, in place of any Verlet lists, and gives their horizons.
    pub(super) fn box_everything(&mut self) -> Vec<Earliest> {
        let Self { particles, neighbours, tuning, .. } = self;
        (0..particles.index_end() as u32).for_each(|body| tuning.note_new(particles, body));
        let mut horizons = alloc::vec![Earliest::new(ScheduledEvent::NONE); particles.index_end()];
        let travel = |body: u32| tuning.travel_of(body, particles.radii[body as usize]);
        let note = |body: u32, new: &FlightBox| horizons[body as usize] = Earliest::new(new.horizon);
        neighbours.spheres =
            Spheres::in_boxes(particles, tuning.coordinates(), tuning.scale.diameter + tuning.travel, travel, note);
        neighbours.obstacles.clear_boxes(tuning.comoving(), &particles.periods);
        for body in 0..self.particles.index_end() as u32 {
            if matches!(self.particles.role(body), Role::Obstacle | Role::HalfSpace) {
                horizons[body as usize] = Earliest::new(self.renew_obstacle(body));
            }
        }
        horizons
    }

    /// Makes all boxes and events afresh.
    pub(super) fn rebuild(&mut self) {
        let horizons = self.box_everything();
        self.predict_everything(horizons);
    }

    /// Follows `box_everything`. The pairs of spheres come from one scan of the sorted grid, and
    /// one sphere of each answers for it.
    pub(super) fn predict_everything(&mut self, mut earliest: Vec<Earliest>) {
        let (particles, spheres) = (&self.particles, &self.neighbours.spheres);
        let members: Vec<_> = particles.with_role(Role::Sphere).collect();
        let _ = for_each_overlap(
            &members,
            &|sphere| spheres.aabb(particles, sphere),
            (&particles.periods, particles.overhang(members.iter().copied())),
            &mut |a, b, image| {
                tally(4);
                predict_spheres(particles, a, b, image, &mut earliest[a as usize]);
                Continue(())
            },
        );
        let half_spaces_move = particles.half_spaces.iter().any(|&body| !particles.tag(body).fixed);
        for (body, earliest) in (0..).zip(&mut earliest) {
            // The obstacles in a fixed one's pairs move, and so look for it.
            if self.looks_at_obstacles(body) && (half_spaces_move || !self.particles.tag(body).fixed) {
                self.predict_obstacles(&[body], &self.aabbs(body), core::slice::from_mut(earliest));
            }
        }
        self.queue.set_all(earliest.iter().map(Earliest::events));
        // The scan can't tell the pairs of two streams.
        if !self.neighbours.spheres.ends.streams.is_empty() {
            members.into_iter().for_each(|sphere| self.reschedule_sphere(sphere, false));
        }
    }

    #[cold]
    pub(super) fn follow(&mut self, advice: Advice) {
        match advice {
            Advice::Rehash => self.neighbours.spheres.rehash(&self.particles),
            Advice::Rebuild => self.rebuild(),
            Advice::UseBoxes => self.give_up_verlet_lists(false),
            Advice::UseVerletLists => self.try_verlet_lists(),
        }
    }

    /// Also in place of lists that the spheres have outgrown.
    pub(super) fn try_verlet_lists(&mut self) {
        if self.particles.growth_rate != 0.0 {
            self.tuning.scale = Scale::of(&self.particles);
        }
        let (particles, skin, old) = (&self.particles, self.tuning.skin(), &self.neighbours.spheres);
        let suit = particles.sphere_count > 0
            && Spheres::suit_verlet_lists(
                particles,
                skin,
                old.room_to_grow(particles),
                particles.with_role(Role::Sphere),
            );
        let Some(spheres) = suit.then(|| Spheres::in_verlet_lists(particles, skin)).flatten() else {
            return match (old.has_lists(), suit) {
                (true, _) => self.give_up_verlet_lists(suit),
                (false, true) => self.tuning.note_verlet_failure(true),
                (false, false) => {}
            };
        };
        self.neighbours.spheres = spheres;
        for body in 0..self.particles.index_end() as u32 {
            if self.particles.role(body) == Role::Sphere {
                self.predict_from_list(body);
            }
        }
    }

    pub(super) fn give_up_verlet_lists(&mut self, is_overflow: bool) {
        self.tuning.note_verlet_failure(is_overflow);
        self.tuning.rescale(Scale::of(&self.particles));
        self.rebuild();
    }
}
