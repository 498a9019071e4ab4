//! An account of the images in which each sensor pair overlaps, by the events and by geometry.

use super::{Placed, Space};
use std::collections::BTreeMap;
use sweptgrid::{Event, EventKind, Scalar};

/// Bounds on a number of images. They differ only where a gap is within rounding of zero, or the
/// shapes have no oracle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    pub least: i64,
    pub most: i64,
}

impl Count {
    /// The images that overlap now.
    pub fn measure<T: Scalar>(space: &Space, a: &Placed<T>, b: &Placed<T>, tolerance: f64) -> Self {
        space.offsets(a, b, tolerance).map(|offset| a.gap(b, offset)).fold(Self::default(), |count, gap| Self {
            least: count.least + i64::from(gap.is_some_and(|gap| gap < -tolerance)),
            most: count.most + i64::from(gap.is_none_or(|gap| gap <= tolerance)),
        })
    }
}

/// A count for each pair of indices, the lesser first. A pair that is absent has none.
#[derive(Debug, Default)]
pub struct Ledger(BTreeMap<(usize, usize), Count>);

impl Ledger {
    pub fn set(&mut self, i: usize, j: usize, count: Count) {
        if count.most > 0 {
            self.0.insert((i.min(j), i.max(j)), count);
        }
    }

    pub fn forget(&mut self, index: usize) {
        self.0.retain(|&(i, j), _| i != index && j != index);
    }

    pub fn record<T: Scalar>(&mut self, event: &Event<T>) {
        let change = if event.kind == EventKind::Enter { 1 } else { -1 };
        let count = self.0.entry(event.pair.indices()).or_default();
        *count = Count { least: (count.least + change).max(0), most: count.most + change };
        assert!(count.most >= 0, "a sensor was left more often than entered: {event:?}");
    }

    /// Checks the account against geometry, and keeps the bounds that both allow.
    pub fn reconcile(&mut self, mut measured: Self) {
        for (pair, told) in &self.0 {
            assert!(
                told.least == 0 || measured.0.contains_key(pair),
                "sensor pair {pair:?} is apart, but told {told:?}"
            );
        }
        for (pair, count) in &mut measured.0 {
            let told = self.0.get(pair).copied().unwrap_or_default();
            let both = Count { least: count.least.max(told.least), most: count.most.min(told.most) };
            assert!(both.least <= both.most, "sensor pair {pair:?} overlaps in {count:?} images, but told {told:?}");
            *count = both;
        }
        *self = measured;
    }

    /// The most images in which one pair is sure to overlap.
    pub fn most_images(&self) -> i64 {
        self.0.values().map(|count| count.least).max().unwrap_or(0)
    }
}
