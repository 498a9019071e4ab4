//! Sweep and prune on one axis.

use super::contract::{Entry, Sealed, Structure, check, counting, in_order, test_each};
use crate::error::Result;
use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::flow::Flow;
use crate::support::math::{Vec3, max};
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;

/// Another axis must have this much more spread to be worth sorting afresh for.
const LOYALTY: f64 = 1.2;
/// Past this many moves a box, an insertion sort is slower than a fresh one.
const MOST_MOVES: usize = 24;

/// Keeps the boxes sorted along the axis of greatest spread, by insertion sort between updates, and
/// tests those that overlap on it. It suits worlds that are long and thin.
#[derive(Clone, Debug, Default)]
pub struct SweepAndPrune<T: Scalar> {
    axis: usize,
    /// By their min on the axis.
    entries: Vec<Entry<T>>,
    /// The greatest max up to each entry, which tells a query where to start.
    running_max: Vec<T>,
}

impl<T: Scalar> SweepAndPrune<T> {
    /// An empty one, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    #[cfg(feature = "internals")]
    pub(crate) fn axis(&self) -> usize {
        self.axis
    }

    /// Gives up, and says so, if the order has changed too much.
    fn sort_by_insertion(&mut self) -> bool {
        let (entries, axis, mut moves) = (&mut self.entries, self.axis, 0);
        for at in 1..entries.len() {
            let key = entries[at].0.min[axis];
            let passed = entries[..at].iter().rev().take_while(|(other, _)| other.min[axis] > key).count();
            entries[at - passed..=at].rotate_right(1);
            moves += passed;
            if moves > MOST_MOVES * entries.len() {
                return false;
            }
        }
        true
    }

    /// The entries from `from` on that start before `aabb` ends.
    fn until_end_of(&self, aabb: &Aabb<T>, from: usize) -> &[Entry<T>] {
        let (rest, starts) = (&self.entries[from..], |entry: &Entry<T>| entry.0.min[self.axis] <= aabb.max[self.axis]);
        &rest[..rest.iter().take_while(|entry| starts(entry)).count()]
    }
}

/// The mean distance of the centres from their mean, on each axis.
fn spread<T: Scalar>(boxes: &[Aabb<T>]) -> Vec3 {
    let share = 0.5 / boxes.len() as f64;
    let half_mean: Vec3 = boxes.iter().map(|aabb| aabb.centre() * share).sum();
    boxes.iter().map(|aabb| (aabb.centre() * 0.5 - half_mean).abs() * share).sum()
}

impl<T: Scalar> Sealed for SweepAndPrune<T> {}

impl<T: Scalar> Structure<T> for SweepAndPrune<T> {
    fn name(&self) -> &'static str {
        "sweep and prune"
    }

    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()> {
        check(boxes)?;
        let spread = spread(boxes);
        let coherent = boxes.len() == self.entries.len() && spread.max() <= LOYALTY * spread[self.axis];
        if coherent {
            self.entries.iter_mut().for_each(|(aabb, index)| *aabb = boxes[*index as usize]);
        } else {
            self.axis = spread.imax();
            self.entries.clear();
            self.entries.extend(boxes.iter().copied().zip(0..));
        }
        let axis = self.axis;
        if !(coherent && self.sort_by_insertion()) {
            self.entries.sort_unstable_by(|a, b| a.0.min[axis].widen().total_cmp(&b.0.min[axis].widen()));
        }
        let mut running_max = -T::LARGEST;
        self.running_max.clear();
        self.running_max.extend(self.entries.iter().map(|(aabb, _)| {
            running_max = max(aabb.max[axis], running_max);
            running_max
        }));
        Ok(())
    }

    fn find_pairs<R: Flow>(&self, mut visit: impl FnMut(usize, usize) -> R) -> u64 {
        counting(|tested| {
            (1..).zip(&self.entries).try_for_each(|(next, (aabb, own))| {
                test_each(aabb, self.until_end_of(aabb, next), tested, in_order(*own, &mut visit))
            })
        })
    }

    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) -> u64 {
        let from = self.running_max.partition_point(|&running_max| running_max < aabb.min[self.axis]);
        counting(|tested| {
            test_each(aabb, if aabb.is_ordered() { self.until_end_of(aabb, from) } else { &[] }, tested, visit)
        })
    }

    fn bytes(&self) -> usize {
        buffer::bytes(&self.entries) + buffer::bytes(&self.running_max)
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for SweepAndPrune<T> {
    fn validate(&self) {
        assert!(self.entries.is_sorted_by_key(|(aabb, _)| aabb.min[self.axis]) && self.running_max.is_sorted());
        assert_eq!(self.entries.len(), self.running_max.len());
        assert!(self.entries.iter().zip(&self.running_max).all(|((aabb, _), &most)| aabb.max[self.axis] <= most));
    }
}
