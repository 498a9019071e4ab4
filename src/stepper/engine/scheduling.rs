//! Keeps the caches true: finds a body's neighbours, predicts its events and queues them.

use super::parts::Engine;
use crate::geometry::{Aabb, Image};
use crate::spatial::periodic::for_each_overlap;
use crate::stepper::neighbours::boxes::FlightBox;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::state::Role;
use crate::stepper::prediction::batch::{predict_candidates, predict_listed};
use crate::stepper::prediction::pair::{predict_exits, predict_pair};
use crate::stepper::queue::event::{Earliest, ScheduledEvent};
use crate::stepper::tuning::{Advice, OBSTACLE_COST, Scale};
use crate::support::math::min;
use crate::support::simd::dispatch;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;
use fearless_simd::Simd;

impl Engine {
    /// Gives every body a new box, in place of any Verlet lists, and gives their horizons.
    pub(super) fn box_everything(&mut self) -> Vec<Earliest> {
        let Self { particles, neighbours, tuning, .. } = self;
        let mut horizons = alloc::vec![Earliest::new(ScheduledEvent::NONE); particles.index_end()];
        let travel = |body: u32| tuning.travel_of(body, particles.radii[body as usize]);
        let mut note = |body: u32, new: &FlightBox| horizons[body as usize] = Earliest::new(new.horizon);
        neighbours.spheres = Spheres::in_boxes(particles, tuning.scale.diameter + tuning.travel, travel, &mut note);
        for body in particles.with_role(Role::Obstacle) {
            note(body, &neighbours.obstacles.renew(particles, body, travel(body)));
        }
        horizons
    }

    /// Follows `box_everything`. The pairs of spheres come from one scan of the sorted grid, and
    /// one sphere of each answers for it.
    pub(super) fn predict_everything(&mut self, mut earliest: Vec<Earliest>) {
        let (particles, spheres) = (&self.particles, &self.neighbours.spheres);
        let members: Vec<_> = particles.with_role(Role::Sphere).collect();
        let _ = for_each_overlap(
            &members,
            &|sphere| spheres.aabb(particles, sphere),
            &particles.periods,
            &mut |a, b, image| {
                predict_pair(particles, a, b, image, &mut earliest[a as usize]);
                Continue(())
            },
        );
        for (body, earliest) in (0..).zip(&mut earliest) {
            if self.looks_at_obstacles(body) {
                self.predict_obstacles(&[body], &self.aabb(body), core::slice::from_mut(earliest));
            }
        }
        self.queue.set_all(earliest.iter().map(Earliest::events));
    }

    #[cold]
    pub(super) fn follow(&mut self, advice: Advice) {
        match advice {
            Advice::Rehash => self.neighbours.spheres.rehash(&self.particles),
            Advice::UseBoxes => self.give_up_verlet_lists(),
            Advice::UseVerletLists => self.try_verlet_lists(),
        }
    }

    fn try_verlet_lists(&mut self) {
        let (particles, skin) = (&self.particles, self.tuning.skin());
        if particles.sphere_count == 0
            || !Spheres::suit_verlet_lists(particles, skin, particles.with_role(Role::Sphere))
        {
            return;
        }
        let Some(spheres) = Spheres::in_verlet_lists(particles, skin) else { return self.tuning.note_verlet_failure() };
        self.neighbours.spheres = spheres;
        for body in 0..self.particles.index_end() as u32 {
            if self.particles.role(body) == Role::Sphere {
                self.predict_from_list(body);
            }
        }
    }

    fn give_up_verlet_lists(&mut self) {
        self.tuning.note_verlet_failure();
        self.tuning.rescale(Scale::of(&self.particles));
        let horizons = self.box_everything();
        self.predict_everything(horizons);
    }

    fn aabb(&self, body: u32) -> Aabb<f64> {
        let Neighbours { spheres, obstacles, .. } = &self.neighbours;
        if self.particles.role(body) == Role::Sphere {
            spheres.aabb(&self.particles, body)
        } else {
            obstacles.aabb(&self.particles, body)
        }
    }

    /// Gives a bounded body a new box.
    #[inline(always)]
    pub(super) fn renew_box(&mut self, body: u32) -> FlightBox {
        let (particles, Neighbours { spheres, obstacles, .. }) = (&self.particles, &mut self.neighbours);
        let travel = self.tuning.travel_of(body, particles.radii[body as usize]);
        if particles.role(body) == Role::Sphere {
            spheres.renew_box(particles, body, travel)
        } else {
            obstacles.renew(particles, body, travel)
        }
    }

    /// Predicts for a body that has started a flight or used up its box or events, and for those
    /// that predict on its behalf: spheres for obstacles, and both for half-spaces.
    pub(super) fn reschedule(&mut self, body: u32) {
        let role = self.particles.role(body);
        if role == Role::Sphere {
            return self.reschedule_sphere(body, false);
        } else if role == Role::Obstacle {
            let new = self.renew_box(body);
            let mut earliest = [Earliest::new(new.horizon)];
            if self.looks_at_obstacles(body) {
                self.predict_obstacles(&[body], &new.aabb, &mut earliest);
            }
            self.queue.set(body, earliest[0].events());
        }
        let near = self.neighbours_of(body).into_iter().chain(self.particles.overlaps.of(body));
        let mut others: Vec<_> =
            near.map(|(other, _)| other).filter(|&other| self.particles.role(other) < role).collect();
        others.sort_unstable();
        others.dedup();
        self.tuning.adjust_boost(body, others.len() as u32);
        others.into_iter().for_each(|other| self.reschedule(other));
    }

    /// A sphere that is `new` has no Verlet list to keep.
    #[inline(never)]
    pub(super) fn reschedule_sphere(&mut self, sphere: u32, new: bool) {
        let (particles, Neighbours { spheres, scratch, .. }) = (&self.particles, &mut self.neighbours);
        if !spheres.has_lists() {
            let new = self.renew_box(sphere);
            return self.predict_from_boxes::<1, false>(&[sphere], &new.aabb, [new.horizon]);
        }
        let renewing = new || spheres.is_near_edge_of_list(particles, sphere);
        if renewing && spheres.renew_list(particles, sphere, scratch).is_none() {
            return self.give_up_verlet_lists();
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
        if a.aabb.overlaps(&b.aabb) && both.size().sum() < 2.0 * min(a.aabb.size().sum(), b.aabb.size().sum()) {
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
            for image in grid.images(&aabb, &particles.periods) {
                grid.search_with(simd, &aabb, &particles.periods.shift(image), scratch);
                let found = (scratch.ids(), image);
                cost += found.0.len() as u32;
                let coefficients = &mut self.coefficients;
                predict_candidates::<_, N, FRESH>(simd, particles, spheres, found, coefficients, &mut earliest);
            }
        });
        if self.looks_at_obstacles(spheres[0]) {
            cost += OBSTACLE_COST * self.predict_obstacles(spheres, aabb, &mut earliest);
        }
        for (&sphere, earliest) in spheres.iter().zip(&earliest) {
            // The spheres are among their own candidates, and a shared box has half as many again.
            self.tuning.note_prediction(sphere, cost.saturating_sub(N as u32) * 2 / (N as u32 + 1));
            self.queue.set(sphere, earliest.events());
        }
    }

    /// For a sphere whose Verlet list still holds.
    #[inline(never)]
    fn predict_from_list(&mut self, sphere: u32) {
        dispatch!(simd => self.predict_from_list_with::<_, false>(simd, sphere));
    }

    /// The same for two that have just collided.
    #[inline(never)]
    fn predict_pair_from_lists(&mut self, spheres: [u32; 2]) {
        dispatch!(simd => {
            for sphere in spheres {
                if self.neighbours.spheres.list_ends_first(&self.particles, sphere) {
                    self.predict_from_list_with::<_, true>(simd, sphere);
                } else {
                    self.predict_from_list(sphere);
                }
            }
        });
    }

    #[inline(always)]
    fn predict_from_list_with<S: Simd, const FRESH: bool>(&mut self, simd: S, sphere: u32) {
        let (particles, near) = (&self.particles, &self.neighbours.spheres);
        let present = if FRESH { &particles.flights[sphere as usize] } else { &particles.present(sphere) };
        let mut events = predict_listed::<_, FRESH>(
            simd,
            particles,
            sphere,
            near.lists.of(sphere),
            near.list_lifetime(sphere, present),
        );
        if self.looks_at_obstacles(sphere) {
            let mut earliest = [Earliest::from_events(events)];
            self.predict_obstacles(&[sphere], &self.aabb(sphere), &mut earliest);
            events = earliest[0].events();
        }
        self.queue.set(sphere, events);
    }

    /// Whether `predict_obstacles` could find anything for the body.
    #[inline(always)]
    fn looks_at_obstacles(&self, body: u32) -> bool {
        let (particles, role) = (&self.particles, self.particles.role(body));
        let any = !(self.neighbours.obstacles.is_empty() && particles.half_spaces.is_empty());
        (role == Role::Sphere && any) || (role <= Role::Obstacle && particles.sensor_count > 0)
    }

    /// Offers the events with obstacles and half-spaces, and exits from sensors, of bodies whose
    /// boxes are in `aabb`. Gives the number of obstacles near.
    #[inline(never)]
    fn predict_obstacles(&mut self, bodies: &[u32], aabb: &Aabb<f64>, earliest: &mut [Earliest]) -> u32 {
        let (particles, Neighbours { obstacles, scratch, .. }, mut count) = (&self.particles, &mut self.neighbours, 0);
        let mut predict = |partner: u32, image: Image| {
            for (&body, earliest) in bodies.iter().zip(&mut *earliest) {
                predict_pair(particles, body, partner, image, earliest);
            }
        };
        obstacles.search(aabb, &particles.periods, scratch, &mut |partner, image| {
            count += 1;
            predict(partner, image);
        });
        particles.half_spaces.iter().for_each(|&half_space| predict(half_space, [0; 3]));
        if !particles.overlaps.is_empty() {
            bodies.iter().zip(earliest).for_each(|(&body, earliest)| predict_exits(particles, body, earliest));
        }
        count
    }

    /// The bodies that could have an event with this one while it is in its box, with repeats.
    pub(super) fn neighbours_of(&mut self, body: u32) -> Vec<(u32, Image)> {
        let aabb = (self.particles.role(body) != Role::HalfSpace).then(|| self.aabb(body));
        let (particles, Neighbours { spheres, obstacles, scratch }) = (&self.particles, &mut self.neighbours);
        let mut found = Vec::new();
        let mut keep = |other: u32, image: Image| found.extend(particles.may_meet(body, other).map(|_| (other, image)));
        if let Some(aabb) = aabb {
            spheres.grid.search(&aabb, &particles.periods, scratch, &mut keep);
            if particles.sensor_count > 0 {
                obstacles.search(&aabb, &particles.periods, scratch, &mut keep);
            }
            particles.half_spaces.iter().for_each(|&other| keep(other, [0; 3]));
        } else {
            particles
                .with_role(Role::Sphere)
                .chain(particles.with_role(Role::Obstacle))
                .for_each(|other| keep(other, [0; 3]));
        }
        found
    }
}
