//! Every box against every other.

use super::contract::{Entry, Sealed, Structure, check, counting, in_order, test_each};
use crate::error::Result;
use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::flow::Flow;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;

/// Tests every pair. It suits a few dozen boxes.
#[derive(Clone, Debug, Default)]
pub struct BruteForce<T: Scalar> {
    entries: Vec<Entry<T>>,
}

impl<T: Scalar> BruteForce<T> {
    /// An empty one, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: Scalar> Sealed for BruteForce<T> {}

impl<T: Scalar> Structure<T> for BruteForce<T> {
    fn name(&self) -> &'static str {
        "brute force"
    }

    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()> {
        check(boxes)?;
        self.entries.clear();
        self.entries.extend(boxes.iter().copied().zip(0..));
        Ok(())
    }

    fn find_pairs<R: Flow>(&self, mut visit: impl FnMut(usize, usize) -> R) -> u64 {
        counting(|tested| {
            self.entries.iter().try_for_each(|&(aabb, own)| {
                test_each(&aabb, &self.entries[own as usize + 1..], tested, in_order(own, &mut visit))
            })
        })
    }

    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) -> u64 {
        counting(|tested| test_each(aabb, if aabb.is_ordered() { &self.entries } else { &[] }, tested, visit))
    }

    fn bytes(&self) -> usize {
        buffer::bytes(&self.entries)
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for BruteForce<T> {
    fn validate(&self) {
        assert!((0..).zip(&self.entries).all(|(at, (aabb, index))| *index == at && aabb.is_valid()));
    }
}
