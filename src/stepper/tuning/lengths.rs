//! The counts that tuning goes by, and its reviews.
//!
//! A longer box is renewed less often but has more neighbours. All bodies share one length, which
//! follows the counts of both. A body that flies on and on earns a longer box of its own, so that
//! crossing empty space takes a logarithmic number of events. One in a crowd of small spheres gets a shorter.

use super::flow::Flow;
use super::scale::{LONGEST_FIRST_BOX, Scale};
use crate::stepper::neighbours::comoving::Comoving;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::support::buffer;
use crate::support::math::{max, min, sqrt};
use crate::support::simd::prefetch;
use crate::support::threshold::threshold;
use alloc::vec::Vec;

/// What a prediction costs before its first candidate, in candidate spheres.
const FIXED_COST: f64 = 20.0;
/// What a candidate obstacle costs, likewise.
pub(crate) const OBSTACLE_COST: u32 = 4;
/// The skin of Verlet lists, in typical diameters. A thicker one lasts longer, but overflows them.
const SKIN: f64 = 0.61;
/// So each overflow takes off this much, a few times over.
const THINNING: f64 = 0.07;
/// Verlet lists pay while the mean free flight is under this many diameters,
const LONGEST_FLIGHT: f64 = 0.15;
/// and fewer than this share of the predictions are for a new list.
const MOST_RENEWALS: f64 = 0.3;

/// With more candidates than this, a sphere's box is halved.
const CROWD: u32 = 96;

/// How a body has fared.
#[derive(Clone, Copy, Debug, Default)]
struct History {
    /// Boxes used up since its last collision.
    streak: u32,
    /// How many times its box has been made four times longer since then.
    boost: u8,
    /// How many times it has been halved, which outlasts collisions.
    halvings: u8,
}

/// Since the length was last reviewed, over the spheres with no boost.
#[derive(Clone, Copy, Debug, Default)]
struct BoxCounts {
    predictions: u64,
    renewals: u64,
    candidates: u64,
}

/// Since Verlet lists were last reviewed.
#[derive(Clone, Copy, Debug, Default)]
struct FlightCounts {
    collisions: u64,
    /// The length of the flights before them, each counted up to a diameter.
    flown: f64,
    renewals: u64,
}

/// What a review asks for.
pub(crate) enum Advice {
    /// The length of the boxes has changed, so their cells should.
    Rehash,
    /// The boxes are to be in other coordinates.
    Rebuild,
    UseBoxes,
    UseVerletLists,
}

#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    pub scale: Scale,
    /// The length of a box, along the axis on which its body moves most.
    pub travel: f64,
    flow: Flow,
    histories: Vec<History>,
    boxes: BoxCounts,
    flights: FlightCounts,
    /// How often Verlet lists were given up, and how many reviews must pass before the next try.
    failures: u32,
    wait: u64,
    /// How often that was for a full list.
    overflows: u32,
}

impl Tuning {
    pub fn new(scale: Scale) -> Self {
        let (boxes, flights) = Default::default();
        Self {
            scale,
            travel: scale.travel,
            flow: Flow::default(),
            histories: Vec::new(),
            boxes,
            flights,
            failures: 0,
            wait: 0,
            overflows: 0,
        }
    }

    /// Starts the length of the boxes afresh.
    pub fn rescale(&mut self, scale: Scale) {
        (self.scale, self.travel, self.boxes) = (scale, scale.travel, BoxCounts::default());
    }

    pub fn make_room(&mut self, bodies: usize) {
        buffer::resize(&mut self.histories, bodies, History::default());
    }

    pub fn skin(&self) -> f64 {
        (SKIN - THINNING * f64::from(self.overflows.min(4))) * self.scale.diameter
    }

    /// For each stream, or none.
    pub fn coordinates(&self) -> &[Comoving] {
        &self.flow.coordinates
    }

    /// Those of the first stream.
    pub fn comoving(&self) -> Option<Comoving> {
        self.coordinates().first().copied()
    }

    /// Goes back to the world's coordinates if there are several streams, and says whether it did.
    pub fn drop_streams(&mut self) -> bool {
        let has_streams = self.coordinates().len() > 1;
        if has_streams {
            self.flow.coordinates.clear();
        }
        has_streams
    }

    /// Says whether the boxes are to be in other coordinates.
    pub fn review_coordinates(&mut self, particles: &Particles, neighbours: &Neighbours) -> bool {
        let stretch = self.comoving().map_or(1.0, |comoving| comoving.stretch(particles.now));
        let is_changed = self.flow.review(particles, &neighbours.obstacles);
        if is_changed {
            self.travel *= stretch;
        }
        is_changed
    }

    /// For a body that has no box yet. A sphere that is much smaller than most may be in a crowd of its like.
    pub fn note_new(&mut self, particles: &Particles, body: u32) {
        let diameter = 2.0 * particles.radii[body as usize] * particles.swelling(particles.now);
        let is_small = particles.role(body) == Role::Sphere && diameter > 0.0 && 4.0 * diameter < self.scale.diameter;
        let halvings = if is_small {
            libm::log2(2.0 * self.travel / (LONGEST_FIRST_BOX * diameter)).clamp(0.0, 40.0)
        } else {
            0.0
        };
        self.histories[body as usize] = History { halvings: halvings as u8, ..History::default() };
    }

    /// The length of the body's next box.
    #[inline(always)]
    pub fn travel_of(&self, body: u32, radius: f64) -> f64 {
        let History { boost, halvings, .. } = self.histories[body as usize];
        let power_of_two = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
        // The floor lets the boosts of a speck reach any distance.
        max(self.travel * power_of_two(-i64::from(halvings)), 0.125 * radius + 1e-90)
            * power_of_two(2 * i64::from(boost))
    }

    /// After a collision or an edit.
    #[inline(always)]
    pub fn forget(&mut self, body: u32) {
        let history = &mut self.histories[body as usize];
        (history.streak, history.boost) = (0, 0);
    }

    #[inline(always)]
    pub fn note_collision(&mut self, flown: f64) {
        self.flights.collisions += 1;
        self.flights.flown += min(flown, self.scale.diameter);
    }

    #[inline(always)]
    pub fn note_renewal(&mut self, body: u32, role: Role, has_lists: bool) {
        self.flights.renewals += u64::from(role == Role::Sphere);
        if has_lists && role == Role::Sphere {
            return;
        }
        let streak = &mut self.histories[body as usize].streak;
        *streak = streak.saturating_add(1);
    }

    /// Spheres that come to rest are a reason to review coordinates that move.
    pub fn note_solved(&mut self, spheres: usize) {
        self.flights.renewals += if self.comoving().is_some() { 4 * spheres as u64 } else { 0 };
    }

    /// Notes a sphere's prediction from a box.
    #[inline(always)]
    pub fn note_prediction(&mut self, sphere: u32, radius: f64, candidates: u32) {
        let history = self.histories[sphere as usize];
        if history.boost == 0 && (candidates > CROWD || history.halvings > 0) {
            let is_long = self.travel_of(sphere, radius) > radius;
            let history = &mut self.histories[sphere as usize];
            if candidates > CROWD && is_long {
                history.halvings = (history.halvings + 1).min(40);
            } else if history.streak > candidates / 4 + 2 && history.halvings > 0 {
                (history.halvings, history.streak) = (history.halvings - 1, 0);
            }
        }
        if history.boost == 0 && history.halvings == 0 {
            self.boxes.predictions += 1;
            self.boxes.renewals += u64::from(history.streak > 0);
            self.boxes.candidates += u64::from(candidates);
        }
        self.adjust_boost(sphere, candidates);
    }

    /// A longer box is earned once renewals have cost as much as its extra candidates might.
    #[inline(always)]
    pub fn adjust_boost(&mut self, body: u32, candidates: u32) {
        let history = &mut self.histories[body as usize];
        if history.streak >= candidates.saturating_mul(2).saturating_add(6) {
            history.boost = history.boost.saturating_add(1);
        } else if history.boost > 0 && candidates > history.streak {
            history.boost -= 1;
        }
    }

    /// A flight that expired before its box did has no use for a longer one.
    pub fn note_expiry(&mut self, body: u32) {
        self.histories[body as usize].streak = 0;
    }

    /// Waiting ever longer after each failure keeps the cost of switching amortised.
    pub fn note_verlet_failure(&mut self, is_overflow: bool) {
        self.failures += 1;
        self.overflows += u32::from(is_overflow);
        self.wait = 1 << self.failures.min(20);
    }

    /// Reviews come after work in proportion to the bodies, which is what acting on one costs.
    #[inline(always)]
    pub fn review(&mut self, particles: &Particles, neighbours: &Neighbours) -> Option<Advice> {
        let per_body =
            |times: usize, bodies: usize, least: usize| (threshold(times, 1) * bodies + threshold(least, 4)) as u64;
        if self.boxes.predictions + self.boxes.candidates / 32 > per_body(4, particles.sphere_count, 1024) {
            self.review_length()
        } else if self.flights.collisions + self.flights.renewals > per_body(2, particles.index_end(), 256) {
            let has_lists = neighbours.spheres.has_lists();
            let advice = self.review_verlet_lists(has_lists);
            if !has_lists && self.review_coordinates(particles, neighbours) { Some(Advice::Rebuild) } else { advice }
        } else {
            None
        }
    }

    /// Moves the length towards the cheapest.
    #[cold]
    fn review_length(&mut self) -> Option<Advice> {
        let (counts, diameter) = (core::mem::take(&mut self.boxes), self.scale.diameter);
        let renewed = (counts.renewals as f64 / counts.predictions as f64).clamp(1e-4, 0.999);
        let candidates = counts.candidates as f64 / counts.predictions as f64;

        // The share of the cost that a slightly longer box saves, and the share that it adds.
        let saving = -libm::log(renewed) * renewed / (1.0 - renewed);
        let growth = 2.0 * self.travel / (self.travel + 2.0 * diameter);
        let adding = growth * (candidates + 0.1) / (candidates + FIXED_COST) * 1.5;
        let (ratio, before) = (saving / adding, self.travel);
        if !(0.55..1.8).contains(&ratio) {
            let factor = sqrt(sqrt(ratio)).clamp(0.5, 2.0) * min(200.0 / max(candidates, 1.0), 1.0);
            self.travel = (self.travel * factor).clamp(0.05 * diameter, 1e12 * diameter);
        }
        (self.travel != before).then_some(Advice::Rehash)
    }

    #[cold]
    fn review_verlet_lists(&mut self, has_lists: bool) -> Option<Advice> {
        let (FlightCounts { collisions, flown, renewals }, waiting) =
            (core::mem::take(&mut self.flights), self.wait > 0);
        self.wait = self.wait.saturating_sub(1);
        let seldom_renewed = (renewals as f64) < MOST_RENEWALS * (collisions + renewals) as f64;
        if has_lists {
            return (!seldom_renewed).then_some(Advice::UseBoxes);
        }
        let dense = flown < LONGEST_FLIGHT * self.scale.diameter * collisions as f64;
        (seldom_renewed && dense && !waiting && self.comoving().is_none()).then_some(Advice::UseVerletLists)
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.histories.as_ptr().wrapping_add(body as usize));
    }
}
