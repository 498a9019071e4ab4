//! Keeps the caches of obstacles true, and predicts against them.
//!
//! A sphere predicts its pairs with obstacles and half-spaces, and an obstacle its sensor pairs. So a body that changes
//! its course has those of an earlier role around it predict again.

use super::parts::Engine;
use crate::geometry::{Aabb, Image};
use crate::stepper::neighbours::boxes::{cover, extent, horizon};
use crate::stepper::neighbours::structures::{Neighbours, is_clear_of};
use crate::stepper::particles::particle::Role;
use crate::stepper::prediction::pair::{predict_exits, predict_pair};
use crate::stepper::queue::event::{Earliest, ScheduledEvent};
use crate::support::math::max;
use crate::support::tally::tally;
use alloc::vec::Vec;

impl Engine {
    /// What is left of a bounded body's box, in the world and in the spheres' coordinates.
    pub(super) fn aabbs(&self, body: u32) -> [Aabb<f64>; 2] {
        let (particles, Neighbours { spheres, obstacles, .. }) = (&self.particles, &self.neighbours);
        if particles.role(body) != Role::Sphere {
            return obstacles.aabbs(particles, body);
        }
        let aabb = spheres.aabb(particles, body);
        [spheres.ends.comoving.map_or(aabb, |_| spheres.ends.in_world(particles, body)), aabb]
    }

    /// The widest gap across which any sphere can rest on an obstacle.
    fn band(&self) -> f64 {
        let particles = &self.particles;
        self.response.guards.band()
            * max(particles.radius_range[1] * particles.swelling(particles.now), particles.default_size)
    }

    /// Gives an obstacle a new box. For a half-space too it gives the horizon.
    pub(super) fn renew_obstacle(&mut self, body: u32) -> ScheduledEvent {
        let (particles, obstacles) = (&self.particles, &mut self.neighbours.obstacles);
        if particles.role(body) == Role::Obstacle {
            return obstacles.renew(particles, body, self.tuning.travel_of(body, particles.radii[body as usize]));
        }
        horizon(
            particles,
            body,
            obstacles.envelopes().get(body).map_or(f64::INFINITY, |envelope| envelope.lasts(particles, body)),
        )
        .0
    }

    /// Predicts for a body that has started a flight or used up its box or events, and for those that predict on its behalf.
    pub(super) fn reschedule(&mut self, body: u32) {
        match self.particles.role(body) {
            Role::Sphere => self.reschedule_sphere(body, false),
            _ => self.reschedule_obstacle(body, false),
        }
    }

    /// `is_steered` if the caller has just set its velocity or spin.
    pub(super) fn reschedule_obstacle(&mut self, body: u32, is_steered: bool) {
        let (role, lengths) = (self.particles.role(body), [0.5 * self.tuning.scale.diameter, self.band()]);
        let envelopes = self.neighbours.obstacles.envelopes_mut();
        let watchers = envelopes.keep(&self.particles, body, is_steered);
        // An envelope's box is in the world's coordinates.
        if watchers.is_none() && (self.tuning.comoving().is_none() || role == Role::HalfSpace) {
            envelopes.renew(&self.particles, body, is_steered, lengths, self.particles.sphere_count);
        }
        let mut earliest = [Earliest::new(self.renew_obstacle(body))];
        if self.looks_at_obstacles(body) {
            self.predict_obstacles(&[body], &self.aabbs(body), &mut earliest);
        }
        self.queue.set(body, earliest[0].events());
        let mut others =
            watchers.unwrap_or_else(|| self.neighbours_of(body).into_iter().map(|(other, _)| other).collect());
        others.extend(self.particles.overlaps.of(body).map(|(other, _)| other));
        others.retain(|&other| self.particles.role(other) < role);
        tally(20 + others.len());
        others.sort_unstable();
        others.dedup();
        self.tuning.adjust_boost(body, others.len() as u32);
        others.into_iter().for_each(|other| self.reschedule(other));
    }

    /// The spheres that rest on an obstacle, and perhaps others, with repeats.
    pub(super) fn spheres_beside(&mut self, body: u32) -> Vec<u32> {
        match self.neighbours.obstacles.envelopes().watchers(body) {
            Some(watchers) => watchers.to_vec(),
            None => self.neighbours_now(body, self.band()).into_iter().map(|(other, _)| other).collect(),
        }
    }

    /// Whether `predict_obstacles` could find anything for the body.
    #[inline(always)]
    pub(super) fn looks_at_obstacles(&self, body: u32) -> bool {
        let (particles, role) = (&self.particles, self.particles.role(body));
        let any = !(self.neighbours.obstacles.is_empty() && particles.half_spaces.is_empty());
        (role == Role::Sphere && any) || (role <= Role::Obstacle && particles.sensor_count > 0)
    }

    /// Offers the events with obstacles and half-spaces, and exits from sensors, of bodies whose
    /// boxes are in `aabbs`. Gives the number of obstacles near.
    #[inline(never)]
    pub(super) fn predict_obstacles(
        &mut self,
        bodies: &[u32],
        aabbs: &[Aabb<f64>; 2],
        earliest: &mut [Earliest],
    ) -> u32 {
        let (particles, Neighbours { obstacles, scratch, near, .. }) = (&self.particles, &mut self.neighbours);
        near.clear();
        let overhang = if particles.role(bodies[0]) == Role::Sphere {
            particles.overhang(bodies.iter().copied())
        } else {
            f64::INFINITY
        };
        obstacles.search(aabbs, (&particles.periods, overhang), scratch, &mut |partner, image| {
            // The pieces of one obstacle mostly come together.
            if near.last() != Some(&(partner, image)) {
                near.push((partner, image));
            }
        });
        let count = near.len() as u32;
        near.extend(particles.half_spaces.iter().map(|&half_space| (half_space, [0; 3])));
        tally(4 * near.len());
        for &(partner, image) in &*near {
            if obstacles.envelopes_mut().watch(particles, bodies, &aabbs[0], partner, image)
                && !(particles.role(partner) == Role::HalfSpace && is_clear_of(particles, partner, &aabbs[0]))
            {
                for (&body, earliest) in bodies.iter().zip(&mut *earliest) {
                    predict_pair(particles, body, partner, image, earliest);
                }
            }
        }
        if !particles.overlaps.is_empty() {
            bodies.iter().zip(earliest).for_each(|(&body, earliest)| predict_exits(particles, body, earliest));
        }
        count
    }

    /// At least the bodies and images that are within `gap` of this one now and may meet it, with repeats.
    pub(super) fn neighbours_now(&mut self, body: u32, gap: f64) -> Vec<(u32, Image)> {
        let (particles, Neighbours { spheres, obstacles, scratch, .. }) = (&self.particles, &mut self.neighbours);
        if particles.role(body) == Role::HalfSpace {
            return self.neighbours_of(body);
        }
        let mut found = Vec::new();
        let aabb = cover(particles, body, &particles.present(body), &extent(particles, body, 0.0), [0.0, 1.0], None)
            .grown([gap; 3]);
        Neighbours::in_box((spheres, obstacles), particles, (&aabb, true), scratch, &mut |other, image| {
            found.extend(particles.may_meet(body, other).map(|_| (other, image)));
        });
        found
    }

    /// At least the bodies of an earlier role that could meet an obstacle or half-space before its horizon, with repeats.
    fn neighbours_of(&mut self, body: u32) -> Vec<(u32, Image)> {
        let (particles, Neighbours { spheres, obstacles, scratch, .. }) = (&self.particles, &mut self.neighbours);
        let (role, mut found) = (particles.role(body), Vec::new());
        let mut keep = |other: u32, image: Image| found.extend(particles.may_meet(body, other).map(|_| (other, image)));
        match (role == Role::Obstacle).then(|| obstacles.boxes_of(particles, body)).flatten() {
            Some(boxes) => boxes.iter().for_each(|aabb| spheres.grid.search(aabb, scratch, &mut keep)),
            None => (0..particles.index_end() as u32)
                .filter(|&other| particles.role(other) < role)
                .for_each(|other| keep(other, [0; 3])),
        }
        found
    }
}
