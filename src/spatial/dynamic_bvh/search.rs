//! Searches of the tree. Each passes over the nodes whose tag its caller has no use for.

use super::node::Node;
use super::tree::DynamicBvh;
use crate::geometry::{Scalar, Tag};
use crate::spatial::probe::{Probe, Ranking};
use crate::support::simd::{LANES, dispatch, set_lanes};
use core::ops::ControlFlow::{self, Continue};
use smallvec::SmallVec;

pub(crate) type Wanted<'a> = &'a dyn Fn(&Tag) -> bool;
pub(crate) type Visit<'a> = &'a mut dyn FnMut(u32) -> ControlFlow<()>;

impl<T: Scalar> DynamicBvh<T> {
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
        let is_wanted = |root: &&Node<T>| wanted(&root.tag) && (!root.mixed || self.census.any(wanted));
        let Some(root) = self.root().filter(is_wanted) else { return Continue(()) };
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
