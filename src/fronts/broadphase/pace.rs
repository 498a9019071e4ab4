//! Chooses how an update finds its links.
//!
//! Where many bodies leave their fat boxes in a step, it is cheaper to *rebuild*: to put all that
//! aren't fixed through the sorted grid. Pairs, ids and events are the same either way.
//!
//! | pairs | the grid takes | so the choice |
//! |---|---|---|
//! | of fat boxes | the fat boxes | is free at each update |
//! | exact | the bodies' own boxes, while the fat ones grow loose and serve only queries | lasts a while |
//!
//! The constants were set by the `persistent` and `recorded` benchmarks.

use super::corners::Corners;
use crate::geometry::Scalar;
use crate::support::math::min;
use crate::support::simd::baseline;
use crate::support::threshold::threshold;
use core::mem::take;
use fearless_simd::prelude::*;

/// A body escapes once in so many of its mean sides of travel.
const RANGE: f64 = 0.4;
/// The moves of one slot in so many stand for all.
const STRIDE: u32 = threshold(7, 1) as u32;
/// Rebuilding costs as much as an escape of this share of the bodies, with fat and with exact pairs.
const FAT_SHARE: f64 = 0.42;
const EXACT_SHARE: f64 = 0.25;
/// Beyond so many bodies, testing the candidates misses the cache, and that share falls by up to half.
const CACHED_BODIES: f64 = 25_000.0;
/// Rebuilding stops at this share of the escapes at which it starts. With exact pairs that has every body
/// search, so it waits for so many calm updates in a row.
const STOP: f64 = 0.6;
const PATIENCE: u8 = threshold(4, 1) as u8;
/// While rebuilding, each body searches the fixed ones at each update. They count so many times over.
const FIXED_WEIGHT: usize = threshold(4, 0);
/// The grid's fixed costs are worth so many bodies.
const OVERHEAD: usize = threshold(256, 0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace {
    pub rebuilds: bool,
    /// Whether moves within a fat box are counted too. In a calm world they aren't worth it.
    counts_all: bool,
    /// How many moves were counted since the last update, and how many escapes a step they would lead to.
    counted: usize,
    expected: f64,
    /// How many escapes would have started rebuilding at the last update.
    enough: f64,
    calm_updates: u8,
}

/// How many bodies' worth rebuilding costs, with so many that aren't fixed and so many that are.
fn weight(bodies: usize, fixed: usize) -> f64 {
    (bodies + FIXED_WEIGHT * fixed + OVERHEAD) as f64
}

/// In the box's mean sides.
#[inline(always)]
fn sides_moved<S: Simd, T: Scalar>(simd: S, old: &Corners<T>, new: &Corners<T>) -> f64 {
    let ([old_low, _], [low, high]) = (old.load(simd), new.load(simd));
    let sum = |v: T::Four<S>| v.as_slice()[0] + v.as_slice()[1] + v.as_slice()[2];
    3.0 * (sum((low - old_low).abs()) / sum(high - low)).widen()
}

impl Pace {
    /// Takes note of a move, which `escapes` the body's fat box or not.
    #[inline(always)]
    pub fn count<T: Scalar>(&mut self, slot: u32, old: &Corners<T>, new: &Corners<T>, escapes: bool) {
        if (self.counts_all || escapes) && slot.is_multiple_of(STRIDE) {
            let sides_moved = baseline!(simd => sides_moved(simd, old, new));
            // It is NaN in a slot that has had no box.
            if sides_moved >= 0.0 {
                self.expected += min(sides_moved * RANGE.recip(), 1.0) * f64::from(STRIDE);
                self.counted += STRIDE as usize;
            }
        }
    }

    /// Whether so many bodies have escaped since the last update that the next is likely to
    /// rebuild. Those that follow then take loose boxes at once, which spares each an escape.
    #[inline]
    pub fn may_start(&self) -> bool {
        !self.counts_all && self.expected > 0.25 * self.enough
    }

    /// Rebuilds for a while, however calm the world is.
    pub fn start(&mut self) {
        (self.rebuilds, self.counts_all, self.calm_updates) = (true, true, 0);
    }

    /// For pairs of fat boxes. Without a tree to search, it is slower to stop.
    pub fn choose_by_escapes(&mut self, escaped: usize, bodies: usize, fixed: usize, has_tree: bool) {
        self.rebuilds = escaped as f64 > FAT_SHARE * weight(bodies, fixed) * if has_tree { 1.0 } else { STOP };
    }

    /// For exact pairs. It ends the count of a step.
    pub fn choose(&mut self, bodies: usize, fixed: usize) {
        self.enough = EXACT_SHARE * weight(bodies, fixed) / (bodies as f64 / CACHED_BODIES).clamp(1.0, 2.0);
        let (counted, mut share) = (take(&mut self.counted) as f64, take(&mut self.expected) / self.enough);
        if !self.counts_all && counted > 2.0 * self.enough {
            // Where so many escape, the others are likely to move as they do.
            share *= bodies as f64 / counted;
        }
        self.calm_updates = if share < STOP { self.calm_updates.saturating_add(1) } else { 0 };
        self.rebuilds = share > 1.0 || (self.rebuilds && self.calm_updates < PATIENCE);
        self.counts_all = self.rebuilds || share > 0.125;
    }
}
