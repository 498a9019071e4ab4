//! A loose octree in a flat array.

use super::contract::{Entry, Sealed, Structure, check, counting, in_order, test_each};
use crate::error::Result;
use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::flow::Flow;
use crate::support::math::{Vec3, max_norm};
use crate::support::partition::partition;
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;

/// Larger leaves mean fewer nodes and more tests.
const LEAF: usize = threshold(12, 2);
/// Coincident boxes would otherwise split for ever.
const DEEPEST: u32 = 64;

#[derive(Clone, Debug)]
struct Node<T> {
    /// Of the boxes in it and below it. They lie within its loose cell, and are immune to rounding.
    bounds: Aabb<T>,
    own: Range<u32>,
    /// The entry and the node after the last of its subtree.
    entries_end: u32,
    nodes_end: u32,
}

/// Keeps each box in the cell that holds its centre, as deep as it fits when cells are stretched
/// to twice their size. It is rebuilt at each update.
#[derive(Clone, Debug, Default)]
pub struct LooseOctree<T: Scalar> {
    /// Both are in depth-first order, so a search needs no stack.
    nodes: Vec<Node<T>>,
    entries: Vec<Entry<T>>,
}

impl<T: Scalar> LooseOctree<T> {
    /// An empty one, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    #[cfg(feature = "internals")]
    pub(crate) fn nodes(&self) -> Vec<(Aabb<T>, usize)> {
        let mut ancestors_ends = Vec::new();
        let with_depth = |(at, node): (u32, &Node<T>)| {
            ancestors_ends.retain(|&end| end > at);
            ancestors_ends.push(node.nodes_end);
            (node.bounds, ancestors_ends.len() - 1)
        };
        (0..).zip(&self.nodes).map(with_depth).collect()
    }

    /// Adds the subtree of the cell with this centre and half side, and gives its bounds.
    fn grow(&mut self, range: Range<usize>, centre: Vec3, half: f64, depth: u32) -> Aabb<T> {
        let (node, entries) = (self.nodes.len(), &mut self.entries[range.clone()]);
        let is_leaf = entries.len() <= LEAF || depth == DEEPEST;
        let own = if is_leaf { entries.len() } else { partition(entries, &|(aabb, _)| max_norm(&aabb.size()) > half) };
        let mut bounds = entries[..own].iter().fold(Aabb::empty(), |all, (aabb, _)| all.union(aabb));
        // Octant `k` is from `cuts[k]` to `cuts[k + 1]`, and bit `a` of `k` is its side on axis `a`.
        let mut cuts = [entries.len(); 9];
        cuts[0] = own;
        for (axis, step) in [(2, 8), (1, 4), (0, 2)] {
            for k in (0..8).step_by(step) {
                let is_low = |(aabb, _): &Entry<T>| aabb.centre()[axis] < centre[axis];
                cuts[k + step / 2] = cuts[k] + partition(&mut entries[cuts[k]..cuts[k + step]], &is_low);
            }
        }
        let own = range.start as u32..(range.start + own) as u32;
        self.nodes.push(Node { bounds, own, entries_end: range.end as u32, nodes_end: 0 });
        for k in (0..8).filter(|&k| cuts[k] < cuts[k + 1]) {
            let offset = Vec3::from_fn(|a, _| if k >> a & 1 == 0 { -0.5 * half } else { 0.5 * half });
            let octant = range.start + cuts[k]..range.start + cuts[k + 1];
            bounds = bounds.union(&self.grow(octant, centre + offset, 0.5 * half, depth + 1));
        }
        (self.nodes[node].bounds, self.nodes[node].nodes_end) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Leaves out the entries before `from`.
    fn search<R: Flow>(
        &self,
        aabb: &Aabb<T>,
        from: u32,
        tested: &mut u64,
        mut visit: impl FnMut(usize) -> R,
    ) -> ControlFlow<()> {
        let mut at = 0;
        while let Some(Node { bounds, own, entries_end, nodes_end }) = self.nodes.get(at) {
            if *entries_end > from && bounds.overlaps(aabb) {
                test_each(
                    aabb,
                    &self.entries[from.clamp(own.start, own.end) as usize..own.end as usize],
                    tested,
                    &mut visit,
                )?;
                at += 1;
            } else {
                at = *nodes_end as usize;
            }
        }
        Continue(())
    }
}

impl<T: Scalar> Sealed for LooseOctree<T> {}

impl<T: Scalar> Structure<T> for LooseOctree<T> {
    fn name(&self) -> &'static str {
        "loose octree"
    }

    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()> {
        check(boxes)?;
        self.nodes.clear();
        self.entries.clear();
        self.entries.extend(boxes.iter().copied().zip(0..));
        let centres = boxes.iter().fold(Aabb::empty(), |all, aabb| all.union(&Aabb::at(aabb.centre().into())));
        let half = max_norm(&(Vec3::from(centres.max) - centres.centre()));
        self.grow(0..boxes.len(), centres.centre(), half, 0);
        Ok(())
    }

    fn find_pairs<R: Flow>(&self, mut visit: impl FnMut(usize, usize) -> R) -> u64 {
        counting(|tested| {
            (1..)
                .zip(&self.entries)
                .try_for_each(|(next, (aabb, own))| self.search(aabb, next, tested, in_order(*own, &mut visit)))
        })
    }

    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) -> u64 {
        counting(|tested| if aabb.is_ordered() { self.search(aabb, 0, tested, visit) } else { Continue(()) })
    }

    fn bytes(&self) -> usize {
        buffer::bytes(&self.nodes) + buffer::bytes(&self.entries)
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for LooseOctree<T> {
    fn validate(&self) {
        let mut end = 0;
        for (at, Node { bounds, own, entries_end, nodes_end }) in self.nodes.iter().enumerate() {
            assert!(
                own.start == end && self.nodes[*nodes_end as usize - 1].own.end == *entries_end,
                "node {at} is out of order"
            );
            let below = &self.entries[own.start as usize..*entries_end as usize];
            assert!(below.iter().all(|(aabb, _)| bounds.contains(aabb)), "node {at} is too small");
            end = own.end;
        }
        assert_eq!(end as usize, self.entries.len());
    }
}
