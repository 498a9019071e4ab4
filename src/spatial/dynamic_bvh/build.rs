//! Builds the whole tree afresh, which gives a better one than insertions do.

use super::census::Census;
use super::node::Entry;
use super::tree::{DynamicBvh, NOWHERE, Tags};
use crate::geometry::{Aabb, Scalar};
use crate::spatial::bvh::nodes::FAN_OUT;
use crate::spatial::bvh::split::{self, INSIDE_LEAF};
use crate::spatial::proxy::Proxy;
use crate::support::arena::NONE;
use crate::support::buffer;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;

impl<T: Scalar> DynamicBvh<T> {
    /// Whether one member in `share` has come since the last `tidy` or rebuild.
    #[inline]
    pub(super) fn is_new(&self, share: usize) -> bool {
        share * (self.len - self.settled) > self.len + threshold(256, 4)
    }

    /// The cost is in proportion to the edits that made it new.
    #[inline]
    pub fn rebuild_if_new(&mut self, share: usize, tags: &Tags) {
        if self.is_new(share) {
            self.rebuild(tags);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self, tags: &Tags) {
        let mut tier = self.empty_tier();
        self.for_each_node(&mut |node| {
            let members = node.children().iter().enumerate().filter(|_| node.height == 0);
            tier.extend(members.map(|(lane, &id)| Proxy::new(node.aabb(lane), id)));
        });
        split::order(&mut tier);
        self.build(&mut tier, tags);
        self.scratch = tier;
    }

    /// Replaces the members with ones of the part that starts at `base`. Nothing of the old tree shows in the new one.
    #[inline(never)]
    pub fn refill(
        &mut self,
        base: u32,
        order: fn(&mut [Proxy<T>]),
        members: &mut dyn Iterator<Item = (u32, Aabb<T>)>,
        tags: &Tags,
    ) {
        let mut tier = self.empty_tier();
        self.places.clear();
        self.strays.clear();
        (self.base, self.census, self.moves) = (base, Census::default(), 0);
        for (id, aabb) in members {
            self.places.extend_to(id, || NOWHERE);
            self.census.add(&tags[id]);
            tier.push(Proxy::new(aabb, id));
        }
        order(&mut tier);
        self.build(&mut tier, tags);
        self.scratch = tier;
    }

    fn empty_tier(&mut self) -> Vec<Proxy<T>> {
        self.scratch.clear();
        buffer::reserve(&mut self.scratch, self.len);
        core::mem::take(&mut self.scratch)
    }

    /// From all the members, in the order of the leaves.
    fn build(&mut self, tier: &mut [Proxy<T>], tags: &Tags) {
        self.nodes.clear();
        (self.free, self.len, self.settled) = (NONE, tier.len(), tier.len());
        // Each tier's nodes are written over the front of the tier below, with the depth of the
        // split before their first child.
        let (mut read, mut written) = (0, 0);
        while read < tier.len() {
            let len = 1 + tier[read + 1..].iter().take_while(|proxy| proxy.split_depth() == INSIDE_LEAF).count();
            self.group(tier, read..read + len, 0, &mut written, tags);
            read += len;
        }
        let mut height = 0;
        while written > 1 {
            height += 1;
            self.group(tier, 0..core::mem::take(&mut written), height, &mut written, tags);
        }
        self.root = tier.first().map_or(NONE, |root| root.id());
    }

    /// Adds a parent for each largest subtree of `range` that fits a node.
    fn group(&mut self, tier: &mut [Proxy<T>], range: Range<usize>, height: u8, written: &mut usize, tags: &Tags) {
        if range.len() > FAN_OUT {
            let cut = (range.start + 1..range.end).min_by_key(|&at| tier[at].split_depth()).unwrap_or(range.end);
            self.group(tier, range.start..cut, height, written, tags);
            return self.group(tier, cut..range.end, height, written, tags);
        }
        let (node, depth) = (self.allocate(height), tier[range.start].split_depth());
        let parent =
            self.fill(node, tier[range].iter().map(|proxy| Entry { aabb: proxy.aabb(), id: proxy.id() }), None, tags);
        tier[*written] = Proxy::new(parent.aabb, parent.id);
        tier[*written].set_split_depth(depth);
        *written += 1;
    }
}
