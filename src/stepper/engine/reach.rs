//! How far ahead a body's box reaches.
//!
//! A longer box is renewed less often but has more neighbours. All bodies share one length, which
//! follows the counts of both. A body that flies on and on earns a longer box of its own, so that
//! crossing empty space takes a logarithmic number of events.

use super::state::Record;
use crate::grid::index::bulk_extent;
use crate::support::math::{Vec3, max, max_norm, median, min, sample, sqrt};
use alloc::vec::Vec;

/// What a prediction costs before its first candidate, in candidates.
const FIXED_COST: f64 = 20.0;

#[derive(Clone, Debug)]
pub(super) struct Reach {
    /// Along the axis on which a body moves most.
    pub travel: f64,
    pub typical_diameter: f64,
    predictions: u64,
    renewals: u64,
    candidates: u64,
}

impl Reach {
    /// A first guess from the spacing of the spheres.
    pub fn guess(count: usize, sphere: impl Fn(usize) -> (Vec3, f64)) -> Self {
        let mut radii: Vec<_> = sample(count, 128).map(|at| sphere(at).1).collect();
        let diameter = if count == 0 { 1.0 } else { 2.0 * median(&mut radii) };
        let extent = if count == 0 { [0.0; 3] } else { bulk_extent(sample(count, 128).map(|at| sphere(at).0.into())) };
        let spacing = libm::cbrt(extent.iter().map(|side| side + diameter).product::<f64>() / count.max(1) as f64);
        let travel = max(min(2.2 * (spacing - 0.92 * diameter), 1.6 * spacing), 0.25 * diameter);
        let travel = if travel > 0.0 { travel } else { 1.0 };
        Self {
            travel,
            typical_diameter: if diameter > 0.0 { diameter } else { travel },
            predictions: 0,
            renewals: 0,
            candidates: 0,
        }
    }

    #[inline(always)]
    pub fn of(&self, record: &Record, radius: f64) -> f64 {
        max(self.travel, 0.125 * radius) * f64::from_bits((1023 + 2 * u64::from(record.boost)) << 52)
    }

    /// Notes a prediction, and lengthens or shortens the body's next box.
    #[inline(always)]
    pub fn note(&mut self, record: &mut Record, candidates: u32) {
        if record.boost == 0 {
            self.predictions += 1;
            self.renewals += u64::from(record.streak > 0);
            self.candidates += u64::from(candidates);
        }
        Self::earn_boost(record, candidates);
    }

    /// A longer box is earned once renewals have cost as much as its extra candidates might.
    #[inline(always)]
    pub fn earn_boost(record: &mut Record, candidates: u32) {
        if record.streak >= candidates.saturating_mul(2).saturating_add(6) {
            record.boost = (record.boost + 1).min(100);
        } else if record.boost > 0 && candidates > record.streak {
            record.boost -= 1;
        }
    }

    #[inline(always)]
    pub fn is_due(&self, bodies: usize) -> bool {
        self.predictions + self.candidates / 32 > 4 * bodies as u64 + 1024
    }

    /// Moves the length towards the cheapest. Says whether it changed.
    pub fn adjust(&mut self) -> bool {
        let predictions = self.predictions as f64;
        let (renewed, candidates) =
            ((self.renewals as f64 / predictions).clamp(1e-4, 0.999), self.candidates as f64 / predictions);
        (self.predictions, self.renewals, self.candidates) = (0, 0, 0);

        // The share of the cost that a slightly longer box saves, and the share that it adds.
        let saving = -libm::log(renewed) * renewed / (1.0 - renewed);
        let growth = 2.0 * self.travel / (self.travel + 2.0 * self.typical_diameter);
        let adding = growth * (candidates + 0.1) / (candidates + FIXED_COST) * 1.5;
        let (ratio, before) = (saving / adding, self.travel);
        if !(0.55..1.8).contains(&ratio) {
            let factor = sqrt(sqrt(ratio)).clamp(0.5, 2.0) * min(200.0 / max(candidates, 1.0), 1.0);
            self.travel = (self.travel * factor).clamp(0.05 * self.typical_diameter, 1e12 * self.typical_diameter);
        }
        self.travel != before
    }
}

/// How long a body can fly before it has gone `travel` along an axis, or half way round one.
#[inline(always)]
pub(super) fn horizon(velocity: &Vec3, gravity: &Vec3, travel: f64, sides: &Vec3) -> f64 {
    if *gravity == Vec3::zeros() && sides.iter().all(|&side| (side == 0.0) | (side >= 2.0 * travel)) {
        return travel / max_norm(velocity);
    }
    let mut rate: f64 = 0.0;
    for a in 0..3 {
        let limit = if sides[a] > 0.0 { min(travel, 0.5 * sides[a]) } else { travel };
        let speed = velocity[a].abs();
        let mean_speed = if gravity[a] == 0.0 {
            speed
        } else {
            0.5 * (speed + sqrt(speed * speed + 2.0 * gravity[a].abs() * limit))
        };
        rate = max(mean_speed / limit, rate);
    }
    1.0 / rate
}
