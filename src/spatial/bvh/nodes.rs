//! Builds wide BVHs over ordered arrays.
//!
//! A node has up to one block of children, which lie side by side in arrays of their own, so the
//! kernels that test boxes also test nodes. All leaves are at one depth.

use super::split::{DEEPEST, LEAF};
use crate::geometry::{Scalar, Tag};
use crate::spatial::soa::{SoaBoxes, SoaSlice};
use crate::support::buffer;
use crate::support::simd::{LANES, dispatch};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;

/// The most children of a node: one block.
pub(crate) const FAN_OUT: usize = threshold(LANES, 4);
/// Each tier takes in at least as many depths of splits as it takes to fill a node.
pub(crate) const MOST_TIERS: usize = DEEPEST / FAN_OUT.ilog2() as usize + 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    /// A box offset for a leaf, else a node.
    pub first: u32,
    pub len: u16,
    /// Of the split between this node and the one before it.
    depth: u16,
}

impl Node {
    #[inline(always)]
    pub fn children(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.len as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    pub(crate) leaves: Range<usize>,
    /// The top tier: at most one block.
    pub(crate) top: Range<usize>,
    /// Whether its boxes differ at the end of the step.
    pub moving: bool,
    /// Whether its leaves are slabs along one axis.
    pub in_slabs: bool,
}

/// The nodes of all of an index's BVHs.
#[derive(Clone, Debug, Default)]
pub(crate) struct BvhNodes<T> {
    pub nodes: Vec<Node>,
    /// A node's id is one past the offset of its last box.
    pub bounds: SoaBoxes<T>,
    pub end_bounds: SoaBoxes<T>,
    /// For each node, a tag that allows whatever a body under it does. Empty where bodies don't differ.
    pub tags: Vec<Tag>,
}

impl<T: Scalar> BvhNodes<T> {
    /// Makes room for a BVH with leaves half full, so that a small change between steps allocates nothing.
    pub fn reserve(&mut self, boxes: usize) -> usize {
        let room = self.nodes.len() + boxes / 7 + LANES;
        buffer::reserve(&mut self.nodes, room);
        self.bounds.reserve(room);
        room
    }

    /// Builds a BVH over a range of the arrays. `leaves` gives the length of each, and the depth of the split
    /// before it.
    pub fn build(
        &mut self,
        range: Range<usize>,
        leaves: impl Iterator<Item = (usize, u32)>,
        boxes: SoaSlice<T>,
        end_boxes: Option<SoaSlice<T>>,
    ) -> Bvh {
        let (first_leaf, room, mut at) = (self.nodes.len(), self.reserve(range.len()), range.start);
        for (len, depth) in leaves {
            debug_assert!(len <= LEAF);
            self.nodes.push(Node { first: at as u32, len: len as u16, depth: depth as u16 });
            at += len;
        }
        debug_assert_eq!(at, range.end, "the leaves tile the range");
        let leaves = first_leaf..self.nodes.len();
        let mut top = leaves.clone();
        while top.len() > FAN_OUT {
            self.group(top.clone());
            top = top.end..self.nodes.len();
        }
        enclose(&self.nodes, &mut self.bounds, boxes, &leaves);
        if let Some(end_boxes) = end_boxes {
            self.end_bounds.reserve(room);
            enclose(&self.nodes, &mut self.end_bounds, end_boxes, &leaves);
        }
        Bvh { leaves, top, moving: end_boxes.is_some(), in_slabs: false }
    }

    /// Adds a parent for each largest subtree of `range` that fits a block.
    fn group(&mut self, range: Range<usize>) {
        if range.len() <= FAN_OUT {
            let depth = self.nodes[range.start].depth;
            return self.nodes.push(Node { first: range.start as u32, len: range.len() as u16, depth });
        }
        let cut = (range.start + 1..range.end).min_by_key(|&at| self.nodes[at].depth).unwrap_or(range.end);
        self.group(range.start..cut);
        self.group(cut..range.end);
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.nodes) + buffer::bytes(&self.tags) + self.bounds.bytes() + self.end_bounds.bytes()
    }
}

/// Sets the bounds of the leaves and of all the nodes after them.
pub(crate) fn enclose<T: Scalar>(nodes: &[Node], bounds: &mut SoaBoxes<T>, boxes: SoaSlice<T>, leaves: &Range<usize>) {
    const CHUNK: usize = threshold(1024, 4);
    bounds.resize(nodes.len());
    let chunks = bounds.range_mut(leaves.clone()).chunks(CHUNK).zip(nodes[leaves.clone()].chunks(CHUNK));
    Threads::for_work(8 * leaves.len()).for_each(chunks, |(out, leaves)| {
        dispatch!(narrow simd => {
            let boxes = boxes.equalised();
            out.fill(#[inline(always)] |at, _| {
                (boxes.block_bounds(simd, leaves[at].children()), leaves[at].children().end as u32)
            });
        });
    });
    for (at, node) in nodes.iter().enumerate().skip(leaves.end) {
        let view = bounds.view();
        let parent = (view.bounds(node.children()), view.ids[node.children().end - 1]);
        bounds.range_mut(at..at + 1).fill(|_, _| parent);
    }
}
