//! Chooses between keeping links and rebuilding, for exact pairs.
//!
//! Where most bodies leave their fat boxes every few steps, it is cheaper to put them all through the
//! sorted grid at each update. The trees then serve only queries. Pairs, ids and events are the
//! same either way.

use crate::geometry::{Aabb, Scalar};
use crate::support::threshold::threshold;

/// A body is *brisk* if a move takes it over this share of its mean side, which means an escape in
/// every seven steps or fewer. Set by the `persistent` and `recorded` benchmarks, as the rest are.
const BRISK_MOVE: f64 = 0.05;
/// The shares of brisk bodies at which rebuilding starts and stops.
const START: f64 = 0.6;
const STOP: f64 = 0.3;
/// Stopping has every body search, so it waits for so many calm updates in a row.
const PATIENCE: u8 = threshold(4, 1) as u8;
/// While rebuilding, each body searches the fixed ones at each update. They count so many times over.
const FIXED_WEIGHT: usize = threshold(4, 0);
/// The grid's fixed costs are worth so many bodies.
const OVERHEAD: usize = threshold(64, 0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace {
    pub rebuilds: bool,
    /// Whether moves within a fat box are counted too. In a calm world they aren't worth it.
    pub counts_all: bool,
    brisk: usize,
    /// What the count was a share of at the last update.
    weight: usize,
    calm_updates: u8,
}

impl Pace {
    /// Says whether the move was brisk.
    #[inline(always)]
    pub fn count<T: Scalar>(&mut self, old: &Aabb<T>, new: &Aabb<T>) -> bool {
        let excess =
            |a: usize| (new.min[a] - old.min[a]).abs() - (new.max[a] - new.min[a]) * T::narrow(BRISK_MOVE / 3.0);
        let is_brisk = excess(0) + excess(1) + excess(2) > T::NIL;
        self.brisk += usize::from(is_brisk);
        is_brisk
    }

    /// Whether so many bodies have been brisk since the last update that the next is likely to
    /// rebuild. Those that follow then take loose boxes at once, which spares each an escape.
    #[inline]
    pub fn may_start(&self) -> bool {
        !self.counts_all && self.brisk > self.weight / 8
    }

    /// Rebuilds for a while, however calm the world is.
    pub fn start(&mut self) {
        (self.rebuilds, self.counts_all, self.calm_updates) = (true, true, 0);
    }

    /// Ends a step of a world with so many bodies that aren't fixed, and so many that are.
    pub fn choose(&mut self, bodies: usize, fixed: usize) {
        self.weight = (bodies + FIXED_WEIGHT * fixed + OVERHEAD).max(1);
        let share = core::mem::take(&mut self.brisk) as f64 / self.weight as f64;
        self.calm_updates = if share < STOP { self.calm_updates.saturating_add(1) } else { 0 };
        self.rebuilds = share > START || (self.rebuilds && self.calm_updates < PATIENCE);
        self.counts_all = self.rebuilds || share > START / 8.0;
    }
}
