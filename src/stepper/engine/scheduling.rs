//! Keeps a sphere's caches true: finds its neighbours, predicts its events and queues them.

use super::parts::Engine;
use crate::geometry::{Aabb, Image};
use crate::stepper::neighbours::boxes::{FlightBox, horizon};
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::prediction::batch::{predict_candidates, predict_listed};
use crate::stepper::prediction::pair::predict_spheres;
use crate::stepper::queue::event::{Earliest, ScheduledEvent};
use crate::stepper::tuning::lengths::OBSTACLE_COST;
use crate::support::math::min;
use crate::support::simd::dispatch;
use crate::support::tally::tally;

impl Engine {
    /// Gives a sphere a new box.
    #[inline(always)]
    pub(super) fn renew_box(&mut self, sphere: u32) -> FlightBox {
        let travel = self.tuning.travel_of(sphere, self.particles.first_radius(sphere));
        self.neighbours.spheres.renew_box(&self.particles, sphere, travel)
    }

    /// Follows the solving of contacts. All take their boxes first, so that none predicts against an old one.
    pub(super) fn reschedule_changed(&mut self) -> usize {
        let mut changed = core::mem::take(&mut self.cluster.changed);
        changed.sort_unstable();
        changed.dedup();
        let has_lists = self.neighbours.spheres.has_lists();
        for &sphere in &changed {
            self.particles.restart(sphere);
            self.queue.invalidate(sphere);
            if !has_lists {
                self.tuning.forget(sphere);
                self.neighbours.spheres.void_box(sphere);
            }
        }
        if has_lists {
            changed.iter().for_each(|&sphere| self.reschedule_sphere(sphere, false));
        } else {
            let mut boxes = core::mem::take(&mut self.boxes);
            boxes.extend(changed.iter().map(|&sphere| self.renew_box(sphere)));
            for (&sphere, new) in changed.iter().zip(boxes.drain(..)) {
                self.predict_from_boxes::<1, true>(&[sphere], &new.aabb, [new.horizon]);
            }
            self.boxes = boxes;
        }
        let count = changed.len();
        self.tuning.note_solved(count);
        changed.clear();
        self.cluster.changed = changed;
        count
    }

    /// A sphere that is `new` has no Verlet list to keep.
    #[inline(never)]
    pub(super) fn reschedule_sphere(&mut self, sphere: u32, new: bool) {
        let (particles, Neighbours { spheres, scratch, .. }) = (&self.particles, &mut self.neighbours);
        if !spheres.has_lists() {
            let new = self.renew_box(sphere);
            return self.predict_from_boxes::<1, false>(&[sphere], &new.aabb, [new.horizon]);
        }
        if spheres.have_outgrown_lists(particles) {
            return self.try_verlet_lists();
        }
        let renewing = new || spheres.is_near_edge_of_list(particles, sphere);
        if renewing && spheres.renew_list(particles, sphere, scratch).is_none() {
            return self.give_up_verlet_lists(true);
        }
        self.predict_from_list(sphere);
    }

    /// For two spheres that have just collided. They have mostly the same neighbours, so where
    /// their boxes are of a size and on one side of the periodic box they share a search.
    #[inline(always)]
    pub(super) fn reschedule_pair(&mut self, spheres: [u32; 2]) {
        if self.neighbours.spheres.has_lists() {
            return self.predict_pair_from_lists(spheres);
        }
        self.neighbours.spheres.void_box(spheres[1]);
        let (a, b) = (self.renew_box(spheres[0]), self.renew_box(spheres[1]));
        let both = a.aabb.union(&b.aabb);
        let are_together = a.aabb.overlaps(&b.aabb) && self.neighbours.spheres.ends.streams.are_alike(spheres);
        if are_together && both.size().sum() < 2.0 * min(a.aabb.size().sum(), b.aabb.size().sum()) {
            self.predict_from_boxes::<2, true>(&spheres, &both, [a.horizon, b.horizon]);
        } else {
            self.predict_from_boxes::<1, true>(&[spheres[0]], &a.aabb, [a.horizon]);
            self.predict_from_boxes::<1, true>(&[spheres[1]], &b.aabb, [b.horizon]);
        }
    }

    /// For one or two spheres whose boxes are in `aabb`.
    #[inline(never)]
    fn predict_from_boxes<const N: usize, const FRESH: bool>(
        &mut self,
        spheres: &[u32; N],
        aabb: &Aabb<f64>,
        horizons: [ScheduledEvent; N],
    ) {
        let (particles, Neighbours { spheres: Spheres { grid, .. }, scratch, .. }) =
            (&self.particles, &mut self.neighbours);
        let (mut earliest, mut cost) = (horizons.map(Earliest::new), 0);
        dispatch!(simd => {
            let aabb = *aabb;
            for image in grid.images(&particles.periods.span_within(&aabb, particles.overhang(*spheres))) {
                grid.search_with(simd, &aabb, &particles.periods.shift(image), scratch);
                let found = (scratch.ids(), image);
                cost += found.0.len() as u32;
                let coefficients = &mut self.coefficients;
                predict_candidates::<_, N, FRESH>(simd, particles, spheres, found, coefficients, &mut earliest);
            }
        });
        if !self.neighbours.spheres.ends.streams.is_empty() {
            cost += self.predict_across_streams(spheres, &mut earliest);
        }
        if self.looks_at_obstacles(spheres[0]) {
            let ends = &self.neighbours.spheres.ends;
            let in_world = ends.comoving.and_then(|_| {
                spheres.map(|sphere| ends.in_world(&self.particles, sphere)).into_iter().reduce(|a, b| a.union(&b))
            });
            cost += OBSTACLE_COST * self.predict_obstacles(spheres, &[in_world.unwrap_or(*aabb), *aabb], &mut earliest);
        }
        tally(cost as usize + 20 * N);
        for (&sphere, earliest) in spheres.iter().zip(&earliest) {
            // The spheres are among their own candidates, and a shared box has half as many again.
            self.tuning.note_prediction(
                sphere,
                self.particles.first_radius(sphere),
                cost.saturating_sub(N as u32) * 2 / (N as u32 + 1),
            );
            self.queue.set(sphere, earliest.events());
        }
    }

    /// Offers the events with spheres of other streams, and gives the number of candidates.
    #[inline(never)]
    fn predict_across_streams(&mut self, spheres: &[u32], earliest: &mut [Earliest]) -> u32 {
        let (particles, Neighbours { spheres: Spheres { grid, ends, .. }, scratch, .. }) =
            (&self.particles, &mut self.neighbours);
        let mut candidates = 0;
        for (&sphere, earliest) in spheres.iter().zip(earliest) {
            for aabb in ends.in_other_streams(particles, sphere) {
                grid.search(&aabb, scratch, &mut |other, image| {
                    candidates += 1;
                    predict_spheres(particles, sphere, other, image, earliest);
                });
            }
        }
        candidates
    }

    /// For a sphere whose Verlet list still holds.
    #[inline(never)]
    pub(super) fn predict_from_list(&mut self, sphere: u32) {
        let (particles, near) = (&self.particles, &self.neighbours.spheres);
        let lifetime = near.list_lifetime(particles, sphere, &particles.present(sphere));
        // Without gravity, only a pair of which both are bound is solved differently.
        let events = if particles.is_bound(sphere) {
            self.predict_bound_from_list(sphere, lifetime)
        } else {
            dispatch!(simd => predict_listed::<_, false>(simd, particles, sphere, near.lists.of(sphere), lifetime))
        };
        self.queue_listed(sphere, events);
    }

    /// The same for two that have just collided. Their predictions are side by side, so that they overlap in the processor.
    #[inline(never)]
    fn predict_pair_from_lists(&mut self, [a, b]: [u32; 2]) {
        let (particles, near) = (&self.particles, &self.neighbours.spheres);
        if !(near.list_ends_first(particles, a) & near.list_ends_first(particles, b)) {
            self.predict_from_list(a);
            return self.predict_from_list(b);
        }
        dispatch!(simd => {
            let (particles, near) = (&self.particles, &self.neighbours.spheres);
            let own = near.list_lifetime(particles, a, &particles.flights[a as usize]);
            let other = near.list_lifetime(particles, b, &particles.flights[b as usize]);
            let own = predict_listed::<_, true>(simd, particles, a, near.lists.of(a), own);
            let other = predict_listed::<_, true>(simd, particles, b, near.lists.of(b), other);
            self.queue_listed(a, own);
            self.queue_listed(b, other);
        });
    }

    /// Adds a sphere's events with obstacles to those from its list.
    #[inline(always)]
    fn queue_listed(&mut self, sphere: u32, mut events: [ScheduledEvent; 2]) {
        tally(24);
        if self.looks_at_obstacles(sphere) {
            let mut earliest = [Earliest::from_events(events)];
            self.predict_obstacles(&[sphere], &self.aabbs(sphere), &mut earliest);
            events = earliest[0].events();
        }
        self.queue.set(sphere, events);
    }

    /// The image of a sphere's listed neighbour. That of one which is too fast for the clock can be many periods off.
    #[inline(always)]
    pub(super) fn listed_image(&self, sphere: u32, other: u32) -> Image {
        let lists = &self.neighbours.spheres.lists;
        let turns = self.particles.periods.turns_in(lists.centre(sphere) - lists.centre(other));
        turns.map(|turns| turns as i8).into()
    }

    #[cold]
    fn predict_bound_from_list(&self, sphere: u32, lifetime: f64) -> [ScheduledEvent; 2] {
        let mut earliest = Earliest::new(horizon(&self.particles, sphere, lifetime).0);
        for &other in self.neighbours.spheres.lists.of(sphere).neighbours() {
            predict_spheres(&self.particles, sphere, other, self.listed_image(sphere, other), &mut earliest);
        }
        earliest.events()
    }
}
