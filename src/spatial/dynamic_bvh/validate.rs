//! The tree's invariants.

use super::node::Place;
use super::tree::{DynamicBvh, Tags};
use crate::geometry::{Aabb, Scalar};
use crate::support::arena::NONE;
use crate::support::simd::LANES;
use alloc::vec::Vec;

impl<T: Scalar> DynamicBvh<T> {
    /// Panics unless each node covers what is below it and knows its place. Gives the members.
    pub fn validate(&self, tags: &Tags) -> Vec<(u32, Aabb<T>)> {
        assert!(self.root().is_none_or(|root| root.parent == NONE));
        let (mut members, mut waiting, mut used) = (Vec::new(), Vec::from_iter(self.root().map(|_| self.root)), 0);
        while let Some(at) = waiting.pop() {
            let node = &self.nodes[at];
            assert!(node.len > 0 && (node.len.into()..LANES).all(|lane| !node.aabb(lane).is_ordered()));
            used += 1;
            for (lane, &id) in node.children().iter().enumerate() {
                let (aabb, place) = (node.aabb(lane), Place { node: at, lane: lane as u8 });
                let (tag, mixed) = self.tag_of(node.height, id, tags);
                assert!(aabb.is_valid() && node.bounds.contains(&aabb), "node {at} is too small");
                assert!(node.tag.merged(&tag) == node.tag && (node.mixed || (tag == node.tag && !mixed)), "node {at}");
                if node.height == 0 {
                    assert_eq!(self.places[id], place);
                    members.push((id, aabb));
                } else {
                    let child = &self.nodes[id];
                    assert_eq!(Place { node: child.parent, lane: child.lane }, place);
                    assert!(child.bounds == aabb && child.height + 1 == node.height, "node {id} is out of step");
                    waiting.push(id);
                }
            }
        }
        let in_use = |at: &u32| *at != NONE;
        let free =
            core::iter::successors(Some(self.free).filter(in_use), |&at| Some(self.nodes[at].parent).filter(in_use));
        assert_eq!(used + free.count(), self.node_count(), "a node has leaked");
        assert_eq!(members.len(), self.len);
        members
    }
}
