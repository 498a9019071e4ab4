//! Searches of the tree. Each passes over the nodes whose tag its caller has no use for.

use super::node::Node;
use super::tree::DynamicBvh;
use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::probe::{Probe, Ranking};
use crate::support::arena::NONE;
use crate::support::buffer;
use crate::support::simd::{LANES, compress, dispatch, set_lanes};
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::Simd;
use smallvec::SmallVec;

pub(crate) type Wanted<'a> = &'a dyn Fn(&Tag) -> bool;
pub(crate) type Visit<'a> = &'a mut dyn FnMut(u32) -> ControlFlow<()>;

/// Ids that are written a block at a time. There is always a block of room after them.
#[derive(Debug, Default)]
pub(crate) struct Ids {
    values: Vec<u32>,
    pub len: usize,
}

impl Ids {
    /// Makes room for so many more.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize) {
        if self.values.len() < self.len + more + LANES {
            buffer::resize(&mut self.values, 2 * (self.len + more) + 64 * LANES, NONE);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, id: u32) {
        self.make_room(1);
        self.values[self.len] = id;
        self.len += 1;
    }

    /// The ids, and whatever lies after them.
    #[inline(always)]
    pub fn padded(&mut self) -> &mut [u32] {
        &mut self.values
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.values)
    }
}

impl<T: Scalar> DynamicBvh<T> {
    /// Adds the members that overlap a finite box to `found`, and gives the nodes that it opened.
    /// Members of leaves that can't meet `tag` are left out, but the rest aren't judged by theirs.
    ///
    /// It goes a level at a time. The nodes of a level don't depend on each other, so their cache
    /// misses overlap, and the only branch that is hard to predict is the level's end.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, aabb: &Aabb<T>, tag: &Tag, queue: &mut Ids, found: &mut Ids) -> usize {
        let Some(root) = self.root().filter(|root| root.tag.allows(tag) && root.bounds.overlaps(aabb)) else {
            return 0;
        };
        queue.len = 0;
        queue.push(self.root);
        let mut first = 0;
        for _ in 0..root.height {
            let last = queue.len;
            queue.make_room((last - first) * LANES);
            let (level, next) = queue.values.split_at_mut(last);
            queue.len += self.open(simd, &level[first..], aabb, root.mixed.then_some(tag), next);
            first = last;
        }
        let leaves = &queue.values[first..queue.len];
        found.make_room(leaves.len() * LANES);
        found.len += self.open(simd, leaves, aabb, root.mixed.then_some(tag), &mut found.values[found.len..]);
        queue.len
    }

    /// Writes the children of these nodes that overlap the box, and counts them.
    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, nodes: &[u32], aabb: &Aabb<T>, tag: Option<&Tag>, out: &mut [u32]) -> usize {
        let mut count = 0;
        for &node in nodes {
            let node = &self.nodes[node];
            if tag.is_none_or(|tag| node.tag.allows(tag)) {
                count += compress(simd, &node.ids, aabb.test(simd, node.block(), node.block()), &mut out[count..]);
            }
        }
        count
    }

    /// Visits the members whose box passes the probe's test, each once.
    #[inline(never)]
    pub fn search(&self, probe: &impl Probe<T>, wanted: Wanted, visit: Visit) -> ControlFlow<()> {
        dispatch!(simd => {
            self.descend(#[inline(always)] |node| probe.test(simd, node.block(), node.block()), wanted, visit)
        })
    }

    /// Visits the members that `test` leads to, which gives the lanes of a node to follow.
    #[inline(always)]
    pub fn descend(&self, test: impl Fn(&Node<T>) -> u32, wanted: Wanted, visit: Visit) -> ControlFlow<()> {
        let Some(root) = self.root().filter(|root| wanted(&root.tag)) else { return Continue(()) };
        let mut stack = SmallVec::<[u32; 256]>::new();
        stack.push(self.root);
        while let Some(node) = stack.pop() {
            let node = &self.nodes[node];
            if root.mixed && !wanted(&node.tag) {
                continue;
            }
            for lane in set_lanes(test(node) & node.lanes()) {
                if node.height == 0 { visit(node.ids[lane % LANES])? } else { stack.push(node.ids[lane % LANES]) }
            }
        }
        Continue(())
    }

    /// Like `search`, going to the nearer boxes first so that the probe's limit falls quickly.
    #[inline(never)]
    pub fn search_nearest(&self, probe: &impl Ranking<T>, wanted: Wanted, visit: Visit) -> ControlFlow<()> {
        let Some(root) = self.root().filter(|root| wanted(&root.tag)) else { return Continue(()) };
        // A rank, an id, and whether that is a member's. Each node's children are pushed nearest last.
        let (mut stack, mut ranks) = (SmallVec::<[(T, u32, bool); 128]>::new(), [T::NIL; LANES]);
        stack.push((-T::LARGEST, self.root, false));
        dispatch!(simd => {
            while let Some((rank, id, is_member)) = stack.pop() {
                if rank > probe.limit() {
                    continue;
                } else if is_member {
                    visit(id)?;
                    continue;
                }
                let (node, first) = (&self.nodes[id], stack.len());
                if root.mixed && !wanted(&node.tag) {
                    continue;
                }
                for lane in set_lanes(probe.rank(simd, node.block(), node.block(), &mut ranks) & node.lanes()) {
                    let child = (ranks[lane % LANES], node.ids[lane % LANES], node.height == 0);
                    stack.push(child);
                    let (siblings, mut at) = (&mut stack[first..], 0);
                    for later in (1..siblings.len()).rev() {
                        if siblings[later - 1].0 >= child.0 {
                            at = later;
                            break;
                        }
                        siblings[later] = siblings[later - 1];
                    }
                    siblings[at] = child;
                }
            }
            Continue(())
        })
    }

    /// Parents come before their children.
    pub fn try_for_each_node(&self, visit: &mut dyn FnMut(&Node<T>) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut stack = SmallVec::<[&Node<T>; 256]>::from_iter(self.root());
        while let Some(node) = stack.pop() {
            visit(node)?;
            stack.extend(node.children().iter().filter(|_| node.height > 0).map(|&child| &self.nodes[child]));
        }
        Continue(())
    }

    pub fn for_each_node(&self, visit: &mut dyn FnMut(&Node<T>)) {
        let _ = self.try_for_each_node(&mut |node| {
            visit(node);
            Continue(())
        });
    }
}
