//! Builds wide trees over ordered columns.
//!
//! A node has up to one block of children, which lie side by side in columns of their own, so the
//! kernels that test boxes also test nodes. All leaves are at one depth.

use super::columns::{Columns, Item, View};
use super::split::{DEEPEST, INSIDE_LEAF};
use crate::geometry::Scalar;
use crate::support::buffer;
use crate::support::simd::LANES;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::ops::Range;

/// Each tier takes in at least four depths of splits.
pub(super) const MOST_TIERS: usize = DEEPEST / 4 + 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// A box position for a leaf, else a node.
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
pub(crate) struct Tree {
    pub(super) leaves: Range<usize>,
    /// The top tier: at most one block.
    pub(super) top: Range<usize>,
    /// Whether its boxes differ at the end of the step.
    pub moving: bool,
}

/// The nodes of all of an index's trees.
#[derive(Clone, Debug, Default)]
pub(super) struct Forest<T> {
    pub nodes: Vec<Node>,
    /// A node's id is one past the position of its last box.
    pub starts: Columns<T>,
    pub ends: Columns<T>,
}

impl<T: Scalar> Forest<T> {
    /// Makes room for a tree with leaves half full, so that drift between frames allocates nothing.
    pub fn reserve(&mut self, boxes: usize) -> usize {
        let room = self.nodes.len() + boxes / 7 + LANES;
        buffer::reserve(&mut self.nodes, room);
        self.starts.reserve(room);
        room
    }

    /// Builds a tree over `items` as `split::order` left them, which are at `base` in the columns.
    pub fn plant(&mut self, items: &[Item<T>], base: usize, starts: View<T>, ends: Option<View<T>>) -> Tree {
        let first_leaf = self.nodes.len();
        let room = self.reserve(items.len());
        let mut at = 0;
        while at < items.len() {
            let len = 1 + items[at + 1..].iter().take_while(|item| item.key == INSIDE_LEAF).count();
            self.nodes.push(Node { first: (base + at) as u32, len: len as u16, depth: items[at].key as u16 });
            at += len;
        }
        let leaves = first_leaf..self.nodes.len();
        let mut top = leaves.clone();
        while top.len() > LANES {
            self.group(top.clone());
            top = top.end..self.nodes.len();
        }
        enclose(&self.nodes, &mut self.starts, starts, &leaves);
        if let Some(ends) = ends {
            self.ends.reserve(room);
            enclose(&self.nodes, &mut self.ends, ends, &leaves);
        }
        Tree { leaves, top, moving: ends.is_some() }
    }

    /// Adds a parent for each largest subtree of `range` that fits a block.
    fn group(&mut self, range: Range<usize>) {
        if range.len() <= LANES {
            let depth = self.nodes[range.start].depth;
            return self.nodes.push(Node { first: range.start as u32, len: range.len() as u16, depth });
        }
        let cut = (range.start + 1..range.end).min_by_key(|&at| self.nodes[at].depth).unwrap_or(range.end);
        self.group(range.start..cut);
        self.group(cut..range.end);
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.nodes) + self.starts.bytes() + self.ends.bytes()
    }
}

/// Sets the bounds of the leaves and of all the nodes after them.
pub(super) fn enclose<T: Scalar>(nodes: &[Node], bounds: &mut Columns<T>, boxes: View<T>, leaves: &Range<usize>) {
    const CHUNK: usize = 1024;
    bounds.resize(nodes.len());
    let chunks = bounds.range_mut(leaves.clone()).chunks(CHUNK).zip(nodes[leaves.clone()].chunks(CHUNK));
    Threads::for_work(8 * leaves.len()).for_each(chunks, |(out, leaves)| {
        out.fill(|at, _| (boxes.bounds(leaves[at].children()), leaves[at].children().end as u32));
    });
    for (at, node) in nodes.iter().enumerate().skip(leaves.end) {
        let view = bounds.view();
        let parent = (view.bounds(node.children()), view.ids[node.children().end - 1]);
        bounds.range_mut(at..at + 1).fill(|_, _| parent);
    }
}
