//! Neighbour lists for dense fluids.
//!
//! Where spheres rattle among the same neighbours for many collisions, each is given a cage in
//! place of a box along its path, and searches only when it leaves that. Cages are an
//! optimisation: whenever they don't suit the scene, the engine goes back to boxes.

use super::Engine;
use super::best::Best;
use super::cage::Cage;
use super::state::Role;
use crate::continuous::quadratic::Passage;
use crate::support::math::{Vec3, max_norm};
use crate::support::simd::{dispatch, prefetch, set_lanes};
use alloc::vec::Vec;

/// A cage's radius, in typical diameters.
const LEEWAY: f64 = 0.25;
/// Cages pay while the mean free flight is under this many diameters,
const LONGEST_FLIGHT: f64 = 0.15;
/// and fewer than this share of the plans are for a new cage.
const MOST_RENEWALS: f64 = 0.3;

/// The counts that decide for or against cages.
#[derive(Clone, Debug, Default)]
pub(super) struct Caging {
    pub flights: u64,
    /// Their total length, each counted up to a diameter.
    pub flown: f64,
    pub renewals: u64,
    /// How often cages were given up, and how many reviews must pass before the next try.
    failures: u32,
    wait: u64,
}

impl Engine {
    /// Switches between boxes and cages if the other would be faster.
    #[cold]
    pub(super) fn review_cages(&mut self) {
        let Caging { flights, flown, renewals, failures, wait } = self.caging;
        self.caging = Caging { failures, wait: wait.saturating_sub(1), ..Caging::default() };
        let dense = (renewals as f64) < MOST_RENEWALS * (flights + renewals) as f64;
        if self.world.is_caged() {
            if !dense {
                self.give_up_cages();
            }
        } else if dense && wait == 0 && flown < LONGEST_FLIGHT * self.reach.typical_diameter * flights as f64 {
            self.try_cages();
        }
    }

    fn try_cages(&mut self) {
        self.world.leeway = LEEWAY * self.reach.typical_diameter;
        let len = self.index_end() as u32;
        let spheres: Vec<_> = (0..len).filter(|&body| self.world.records[body as usize].role == Role::Sphere).collect();
        if self.gravity_strength > 0.0 || !spheres.iter().all(|&body| self.suits_cages(body)) {
            return;
        }
        self.world.cages = (0..len).map(|body| Cage::new(body, Vec3::zeros())).collect();
        self.spheres = self.spheres.emptied(true);
        if spheres.into_iter().all(|body| self.take_cage(body).is_some()) {
            self.spheres.refit_all(&self.world);
            self.plan_all();
        } else {
            self.give_up_cages();
        }
    }

    /// Waiting ever longer after each failure keeps the cost of switching amortised.
    #[cold]
    pub(super) fn give_up_cages(&mut self) {
        self.caging.failures += 1;
        self.caging.wait = 1 << self.caging.failures.min(20);
        self.start_over();
        self.plan_all();
    }

    /// Cages know nothing of filters or sensors, and see only a neighbour's nearest image.
    pub(super) fn suits_cages(&self, body: u32) -> bool {
        let (radius, leeway) = (self.world.radii[body as usize], self.world.leeway);
        let roomy = self.world.periods.sides.iter().all(|&side| side == 0.0 || side > 4.0 * radius + 9.0 * leeway);
        let sized = (0.25 * leeway..8.0 * leeway).contains(&radius) && (1e-30..1e30).contains(&leeway);
        self.sensors == 0
            && !self.filtered
            && (self.world.records[body as usize].role != Role::Sphere || (roomy && sized))
    }

    /// Centres a sphere's cage on it, and brings the lists up to date. After `None` they are not.
    #[inline(never)]
    fn take_cage(&mut self, body: u32) -> Option<()> {
        let (world, at) = (&mut self.world, body as usize);
        world.advance(body, self.now);
        world.wrap(body);
        // Any farther out, and the centre would be too coarse.
        (max_norm(&world.flights[at].position()) < 1e6 * world.leeway).then_some(())?;
        let mut cage = Cage::new(body, world.flights[at].position());
        let old = core::mem::replace(&mut world.cages[at], cage);
        let (aabb, centre, radius) = (world.path_box(body), cage.centre(), world.radii[at]);
        dispatch!(simd => {
            self.spheres.put(simd, world, body, &aabb, 2.0 * (radius + world.leeway));
            let mut kept = 0;
            for image in self.spheres.images(&aabb, &world.periods) {
                self.spheres.search_with(simd, world, &aabb, image, &mut self.candidates);
                let (from, reach) = (centre - world.shift(image), radius + 2.0 * world.roomy_leeway());
                for group in self.candidates.ids().chunks(32) {
                    let is_near = |other: usize| {
                        let reach = reach + world.radii[if self.equal_radii { at } else { other }];
                        ((world.cages[other].centre() - from).norm_squared() <= reach * reach) & (other != at)
                    };
                    let near = group.iter().rev().fold(0, |mask, &other| mask << 1 | u32::from(is_near(other as usize)));
                    for other in set_lanes(near).map(|lane| group[lane]) {
                        // A search may repeat a body.
                        if cage.find(other) == 0 {
                            cage.link(other)?;
                            kept |= old.find(other);
                            if old.find(other) == 0 {
                                world.cages[other as usize].link(body)?;
                            }
                        }
                    }
                }
            }
            for other in set_lanes(!kept & ((1 << old.neighbours().len()) - 1)).map(|slot| old.slots[slot]) {
                world.cages[other as usize].unlink(other, body);
            }
            world.cages[at] = cage;
            Some(())
        })
    }

    /// Takes a sphere out of its neighbours' lists.
    pub(super) fn leave_cage(&mut self, body: u32) {
        let Some(cage) = self.world.cages.get_mut(body as usize) else { return };
        for &other in core::mem::replace(cage, Cage::new(body, Vec3::zeros())).neighbours() {
            self.world.cages[other as usize].unlink(other, body);
        }
    }

    /// Plans for a sphere that is up to now, in a new cage if it is `new` or near the old one's edge.
    #[inline(never)]
    pub(super) fn replan_caged(&mut self, body: u32, new: bool) {
        let offset = self.world.flights[body as usize].position() - self.world.cages[body as usize].centre();
        let leaving = new || offset.norm_squared() > 0.8 * self.world.leeway * self.world.leeway;
        if leaving && self.take_cage(body).is_none() {
            return self.give_up_cages();
        }
        self.predict_caged(&[body]);
    }

    /// Plans for spheres that are up to now and in their cages.
    #[inline(never)]
    pub(super) fn predict_caged(&mut self, bodies: &[u32]) {
        dispatch!(simd => {
            let mut plans = [Best::new(0, 0.0); 2];
            for (&body, best) in bodies.iter().zip(&mut plans) {
                let (flight, cage) = (&self.world.flights[body as usize], &self.world.cages[body as usize]);
                let horizon = Passage::new(&(flight.position() - cage.centre()), &flight.velocity(), self.world.leeway).exit();
                *best = Best::new(body, horizon);
                self.consider_neighbours(simd, body, cage, best);
            }
            for (&body, best) in bodies.iter().zip(&mut plans) {
                if self.has_obstacles() {
                    let mut candidates = core::mem::take(&mut self.candidates);
                    self.consider_obstacles(&[body], &self.world.path_box(body), &mut candidates, core::slice::from_mut(best));
                    self.candidates = candidates;
                    self.make_images_lasting(body, best);
                }
                self.enter_plans(body, best);
            }
        });
    }

    #[inline(always)]
    pub(super) fn prefetch_neighbours(&self, body: u32) {
        for &other in &self.world.cages[body as usize].slots[..16] {
            prefetch(self.world.flights.as_ptr().wrapping_add(other as usize));
        }
    }
}
