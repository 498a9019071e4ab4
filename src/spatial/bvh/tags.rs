//! What the bodies under each node of a BVH may meet, so that a search skips a crowd that it can't.

use super::nodes::{Bvh, BvhNodes};
use crate::geometry::{Scalar, Tag};
use crate::support::buffer;
use crate::support::threads::Threads;

impl<T: Scalar> BvhNodes<T> {
    /// Tags the nodes of the last BVH that was built. `ids` are by offset, and `tags` by id.
    pub fn tag(&mut self, bvh: &Bvh, ids: &[u32], tags: &[Tag]) {
        debug_assert!(self.tags.len() == bvh.leaves.start && bvh.top.end == self.nodes.len());
        let merge = |all: Tag, tag: Tag| all.merged(&tag);
        buffer::reserve(&mut self.tags, self.nodes.capacity());
        self.tags.resize(self.nodes.len(), Tag::OPEN);
        let leaves = &self.nodes[bvh.leaves.clone()];
        Threads::for_work(8 * leaves.len()).fill(&mut self.tags[bvh.leaves.clone()], |leaf| {
            ids[leaves[leaf].children()].iter().map(|&id| tags[id as usize]).reduce(merge).unwrap_or_default()
        });
        for node in bvh.leaves.end..bvh.top.end {
            self.tags[node] = self.tags[self.nodes[node].children()].iter().copied().reduce(merge).unwrap_or_default();
        }
    }
}
