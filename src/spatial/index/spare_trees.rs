//! Trees over an index's own boxes, for the queries that its sections serve badly.
//!
//! A level has no way to skip empty space, and a BVH none to skip coincident points. Most scenes never
//! need to, so a rebuild does nothing here, and the trees are built by a query. Without `std` there is
//! no lock to build them under, and so there are none.

use crate::geometry::{Scalar, Tag};
use crate::spatial::bvh::split;
use crate::spatial::dynamic_bvh::tree::{DynamicBvh, Tags};
use crate::spatial::probe::{Probe, Ranking};
use crate::spatial::soa::SoaSlice;
use crate::support::buffer;
use crate::support::lapsing::Lapsing;
use crate::support::tally::tally;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What building costs for each box, in blocks tested. Queries waste this much before they build, so
/// together they cost a small multiple of what they would with foresight.
const BUILD_COST: usize = threshold(8, 1);
/// A bucket with more points than this is sorted to find those that coincide. Fewer cost a search little.
const SMALLEST_PILE: usize = threshold(32, 2);

/// Takes the offsets of a member: one box, or points that coincide, by rising id.
pub(super) type VisitPile<'a> = &'a mut dyn FnMut(&[u32]) -> ControlFlow<()>;

/// The boxes of one section.
#[derive(Default)]
pub(super) struct SpareTree<T> {
    bvh: DynamicBvh<T>,
    /// Where each member begins in `offsets`, then the end.
    starts: Vec<u32>,
    offsets: Vec<u32>,
    tags: Tags,
}

impl<T: Scalar> SpareTree<T> {
    /// `buckets` cuts the section's offsets so that points that coincide are not parted.
    pub fn refill(&mut self, boxes: SoaSlice<T>, buckets: &[u32], are_points: bool) {
        let Self { bvh, starts, offsets, tags } = self;
        let all = buckets[0]..buckets[buckets.len() - 1];
        tally(BUILD_COST * all.len());
        for list in [&mut *starts, offsets] {
            list.clear();
            buffer::reserve(list, all.len() + 1);
        }
        offsets.extend(all.clone());
        let place = |at: u32| [0, 1, 2].map(|a| boxes.coords[a][at as usize].bits());
        for bucket in buckets.windows(2).map(|ends| ends[0] - all.start..ends[1] - all.start) {
            if are_points && bucket.len() > SMALLEST_PILE {
                let own = &mut offsets[bucket.start as usize..bucket.end as usize];
                own.sort_unstable_by_key(|&at| (place(at), boxes.ids[at as usize]));
                let is_first = |k: usize| k == 0 || place(own[k]) != place(own[k - 1]);
                starts.extend((0..own.len()).filter(|&k| is_first(k)).map(|k| bucket.start + k as u32));
            } else {
                starts.extend(bucket);
            }
        }
        tags.extend_to(all.len() as u32, || Tag::OPEN);
        let mut members = (0..).zip(starts.iter().map(|&start| boxes.aabb(offsets[start as usize] as usize)));
        bvh.refill(0, split::order_alone, &mut members, tags);
        starts.push(all.len() as u32);
    }

    fn pile(&self, member: u32) -> &[u32] {
        &self.offsets[self.starts[member as usize] as usize..self.starts[member as usize + 1] as usize]
    }

    pub fn search(&self, probe: &impl Probe<T>, visit: VisitPile) -> ControlFlow<()> {
        self.bvh.search(probe, &|_| true, &mut |member| visit(self.pile(member)))
    }

    pub fn search_nearest(&self, probe: &impl Ranking<T>, visit: VisitPile) -> ControlFlow<()> {
        self.bvh.search_nearest(probe, &|_| true, &mut |member| visit(self.pile(member)))
    }

    fn bytes(&self) -> usize {
        self.bvh.bytes() + buffer::bytes(&self.starts) + buffer::bytes(&self.offsets) + self.tags.bytes()
    }
}

/// A tree for each section. They keep their memory from one rebuild to the next, and a clone starts without.
pub(super) struct SpareTrees<T> {
    trees: Lapsing<Vec<SpareTree<T>>>,
    /// In blocks tested since the last rebuild.
    wasted: AtomicUsize,
}

impl<T> Default for SpareTrees<T> {
    fn default() -> Self {
        let mut trees = Lapsing::new(Vec::new());
        trees.lapse();
        Self { trees, wasted: AtomicUsize::new(0) }
    }
}

impl<T> Clone for SpareTrees<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for SpareTrees<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpareTrees").finish_non_exhaustive()
    }
}

impl<T: Scalar> SpareTrees<T> {
    /// For when the boxes change.
    pub fn forget(&mut self) {
        self.trees.lapse();
        *self.wasted.get_mut() = 0;
    }

    pub fn note_waste(&self, blocks: u64) {
        if blocks > 0 {
            self.wasted.fetch_add(blocks as usize, Relaxed);
        }
    }

    /// Whether they are built, or trees over so many boxes would have paid for themselves.
    pub fn are_due(&self, boxes: usize) -> bool {
        self.trees.current().is_some() || self.wasted.load(Relaxed) / BUILD_COST >= boxes
    }

    /// `build` runs on the calling thread, while other readers wait. Without `std` it gives no trees.
    pub fn get(&self, build: impl FnOnce(&mut Vec<SpareTree<T>>)) -> &[SpareTree<T>] {
        self.trees.get(build)
    }

    pub fn bytes(&self) -> usize {
        self.trees.bytes(|trees| buffer::bytes(trees) + trees.iter().map(SpareTree::bytes).sum::<usize>())
    }
}
