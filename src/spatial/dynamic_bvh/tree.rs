//! The tree, and its edits.

use super::census::Census;
use super::node::{Entry, Node, Place, girth};
use super::split::{ENTRIES, split};
use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::proxy::Proxy;
use crate::support::arena::{Arena, NONE, clone_by_field};
use crate::support::buffer;
use crate::support::simd::dispatch;
use crate::support::threshold::threshold;
use alloc::vec::Vec;

/// A node that is left with fewer children hands them back.
const FEWEST_CHILDREN: usize = threshold(4, 2);
/// A move that would stretch its leaf's girth by more than this factor goes to another leaf at once.
const MOST_STRETCH: f64 = 1.25;
/// One in so many of the moves that stretch a leaf is inserted afresh by `tidy`. That keeps the
/// leaves compact while bodies mix, for a share of the cost. Set by the `recorded` benchmark.
const MOVES_PER_REINSERTION: u32 = 4;

/// The tag of each id. A member's must not change while it is in the tree.
pub(crate) type Tags = Arena<Tag>;

/// Boxes under ids, which all lie in the part of an arena that starts at `base`, as its nodes do.
pub(crate) struct DynamicBvh<T> {
    pub(super) nodes: Arena<Node<T>>,
    /// By id. Only a member's means anything.
    pub(super) places: Arena<Place>,
    /// `NONE` if it is empty.
    pub(super) root: u32,
    pub(super) free: u32,
    pub(super) base: u32,
    pub(super) len: usize,
    /// The least `len` since the last `tidy` or rebuild.
    pub(super) settled: usize,
    /// The ids that `tidy` is to insert afresh, and the moves since the last was chosen.
    pub(super) strays: Vec<u32>,
    pub(super) moves: u32,
    pub(super) census: Census,
    pub(super) scratch: Vec<Proxy<T>>,
}

clone_by_field!([T: Clone] DynamicBvh<T>: nodes, places, root, free, base, len, settled, strays, moves, census; scratch);

pub(super) const NOWHERE: Place = Place { node: NONE, lane: 0 };

impl<T> Default for DynamicBvh<T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<T> DynamicBvh<T> {
    pub fn new(base: u32) -> Self {
        let (nodes, places, strays, census, scratch) = Default::default();
        Self { nodes, places, root: NONE, free: NONE, base, len: 0, settled: 0, strays, moves: 0, census, scratch }
    }
}

impl<T: Scalar> DynamicBvh<T> {
    #[inline(always)]
    pub fn root(&self) -> Option<&Node<T>> {
        (self.root != NONE).then(|| &self.nodes[self.root])
    }

    #[inline(always)]
    pub fn node(&self, node: u32) -> &Node<T> {
        &self.nodes[node]
    }

    /// One past the last node, counted from `base`.
    pub fn node_count(&self) -> usize {
        (self.nodes.end(self.base) - self.base) as usize
    }

    /// Of a member.
    #[inline(always)]
    pub fn place(&self, id: u32) -> Place {
        self.places[id]
    }

    /// The box must be finite, and the id no member.
    #[inline(never)]
    pub fn insert(&mut self, id: u32, aabb: &Aabb<T>, tags: &Tags) {
        debug_assert!(aabb.is_valid(), "{aabb:?}");
        self.places.extend_to(id, || NOWHERE);
        self.len += 1;
        self.census.add(&tags[id]);
        if self.root == NONE {
            self.root = self.allocate(0);
            self.nodes[self.root].tag = tags[id];
        }
        self.insert_at(0, &Entry { aabb: *aabb, id }, tags);
    }

    #[inline(never)]
    pub fn remove(&mut self, id: u32, tags: &Tags) {
        let place = core::mem::replace(&mut self.places[id], NOWHERE);
        self.len -= 1;
        self.census.remove(&tags[id]);
        self.settled = self.settled.min(self.len);
        self.detach(place, tags);
    }

    /// Gives a member another box, unless that is so far from its leaf that it must `leap`. Nodes only
    /// grow here, and are shrunk once a step.
    #[inline(always)]
    pub(super) fn shift(&mut self, id: u32, aabb: &Aabb<T>) -> bool {
        debug_assert!(aabb.is_valid(), "{aabb:?}");
        let place = self.places[id];
        let leaf = &mut self.nodes[place.node];
        let stretched = leaf.bounds.union(aabb);
        if girth(&stretched) > girth(&leaf.bounds) * T::narrow(MOST_STRETCH) {
            return false;
        }
        // Whether the leaf grows is a coin toss that is settled late, so few moves branch on it.
        leaf.set_aabb(place.lane, aabb);
        self.moves = (self.moves + 1) % MOVES_PER_REINSERTION;
        if self.moves == 0 && !leaf.bounds.contains(aabb) && self.strays.len() < self.len {
            self.strays.push(id);
        }
        let parent = self.set_bounds(place.node, stretched);
        self.enlarge(parent, aabb);
        true
    }

    pub(super) fn leap(&mut self, id: u32, aabb: &Aabb<T>, tags: &Tags) {
        self.detach(self.places[id], tags);
        self.len -= 1;
        self.census.remove(&tags[id]);
        self.insert(id, aabb, tags);
    }

    /// Starts loading what a `shift` of this member reads.
    #[inline(always)]
    pub fn prefetch_leaf(&self, id: u32) {
        if let Some(place) = self.places.own().get(id as usize) {
            Node::prefetch_at(self.nodes.own().as_ptr().wrapping_add(place.node as usize));
        }
    }

    /// Shrinks these leaves, in which members have shifted, and the nodes above them.
    #[inline(never)]
    pub fn shrink(&mut self, leaves: impl Iterator<Item = u32> + Clone) {
        let mut ahead = leaves.clone().skip(4);
        for leaf in leaves {
            ahead.next().inspect(|&later| Node::prefetch_at(&self.nodes[later]));
            self.refit(leaf);
        }
    }

    /// Shrinks every node, of a tree that isn't shared.
    #[inline(never)]
    pub fn shrink_all(&mut self) {
        let is_at = |node: &Node<T>, height| node.height == height && node.len > 0;
        dispatch!(narrow simd => {
            for at in 0..self.nodes.end(0) {
                if is_at(&self.nodes[at], 0) {
                    self.set_bounds(at, self.nodes[at].enclosure(simd));
                }
            }
        });
        for at in 0..self.nodes.end(0) {
            if is_at(&self.nodes[at], 1) {
                self.refit(at);
            }
        }
    }

    /// Finds better leaves for some of the members that have stretched theirs.
    #[inline(never)]
    pub fn tidy(&mut self, tags: &Tags) {
        while let Some(id) = self.strays.pop() {
            let place = self.places[id];
            if place != NOWHERE && self.len > 1 {
                let entry = self.nodes[place.node].entry(place.lane.into());
                self.detach(place, tags);
                self.insert_at(0, &entry, tags);
            }
        }
        self.settled = self.len;
        if self.base == 0 {
            // Room for leaves that are a third full, and for a build, so that a warm step allocates nothing.
            self.nodes.reserve(self.len / 5);
            buffer::reserve(&mut self.scratch, self.len);
            buffer::reserve(&mut self.strays, self.len / MOVES_PER_REINSERTION as usize);
        }
    }

    pub(super) fn allocate(&mut self, height: u8) -> u32 {
        let mut at = self.free;
        if at == NONE {
            at = self.nodes.end(self.base);
            self.nodes.extend_to(at, || Node::new(0));
        } else {
            self.free = self.nodes[at].parent;
        }
        self.nodes[at] = Node::new(height);
        at
    }

    fn release(&mut self, at: u32) {
        let node = &mut self.nodes[at];
        (node.parent, node.len) = (core::mem::replace(&mut self.free, at), 0);
    }

    /// The tag of an entry of a node of this height, and whether it stands for several.
    #[inline(always)]
    pub(super) fn tag_of(&self, height: u8, id: u32, tags: &Tags) -> (Tag, bool) {
        if height == 0 { (tags[id], false) } else { (self.nodes[id].tag, self.nodes[id].mixed) }
    }

    /// Adds the entry to the best node of this height, which the tree must have.
    fn insert_at(&mut self, height: u8, entry: &Entry<T>, tags: &Tags) {
        let mut at = self.root;
        dispatch!(narrow simd => {
            while self.nodes[at].height > height {
                at = self.nodes[at].best_child(simd, &entry.aabb);
            }
        });
        self.enlarge(at, &entry.aabb);
        let ((tag, mixed), mut above) = (self.tag_of(height, entry.id, tags), at);
        while above != NONE {
            let node = &self.nodes[above];
            let merged = (node.tag.merged(&tag), node.mixed || mixed || node.tag != tag);
            if merged == (node.tag, node.mixed) {
                break;
            }
            let node = &mut self.nodes[above];
            ((node.tag, node.mixed), above) = (merged, node.parent);
        }
        self.attach(at, entry, tags);
    }

    /// The node's bounds and tag, and those above it, already cover the entry.
    fn attach(&mut self, at: u32, entry: &Entry<T>, tags: &Tags) {
        let node = &self.nodes[at];
        if !node.is_full() {
            return self.adopt(at, entry);
        }
        let mut entries: [_; ENTRIES] = core::array::from_fn(|k| if k + 1 < ENTRIES { node.entry(k) } else { *entry });
        let (cut, Node { parent, lane, height, tag, mixed, .. }) = (split(&mut entries), *node);
        let sibling = self.allocate(height);
        let node = &mut self.nodes[at];
        *node = Node::new(height);
        (node.parent, node.lane) = (parent, lane);
        let halves = [(at, &entries[..cut]), (sibling, &entries[cut..])]
            .map(|(half, entries)| self.fill(half, entries.iter().copied(), (!mixed).then_some(tag), tags));
        if parent == NONE {
            self.root = self.allocate(height + 1);
            self.fill(self.root, halves.into_iter(), None, tags);
        } else {
            self.nodes[parent].set_aabb(lane, &halves[0].aabb);
            self.attach(parent, &halves[1], tags);
        }
    }

    /// Gives an empty node its entries, which may be known to have one tag, and gives its own entry.
    pub(super) fn fill(
        &mut self,
        at: u32,
        entries: impl Iterator<Item = Entry<T>>,
        tag: Option<Tag>,
        tags: &Tags,
    ) -> Entry<T> {
        let aabb = entries.fold(Aabb::empty(), |all, entry| {
            self.adopt(at, &entry);
            all.union(&entry.aabb)
        });
        let summary = tag.map_or_else(|| self.summary(at, tags), |tag| (tag, false));
        let node = &mut self.nodes[at];
        (node.bounds, (node.tag, node.mixed)) = (aabb, summary);
        Entry { aabb, id: at }
    }

    #[inline(always)]
    fn adopt(&mut self, at: u32, entry: &Entry<T>) {
        let node = &mut self.nodes[at];
        let (lane, height) = (node.push(entry), node.height);
        self.record(height, entry.id, Place { node: at, lane });
    }

    /// Tells an entry of a node of this height where it is.
    #[inline(always)]
    fn record(&mut self, height: u8, id: u32, place: Place) {
        if height == 0 {
            self.places[id] = place;
        } else {
            let child = &mut self.nodes[id];
            (child.parent, child.lane) = (place.node, place.lane);
        }
    }

    fn detach(&mut self, place: Place, tags: &Tags) {
        let at = place.node;
        let node = &mut self.nodes[at];
        let (moved, len, height) = (node.swap_remove(place.lane), usize::from(node.len), node.height);
        let (above, first) = (Place { node: node.parent, lane: node.lane }, node.ids[0]);
        if let Some(id) = moved {
            self.record(height, id, place);
        }
        if above.node == NONE && (len == 0 || (len == 1 && height > 0)) {
            self.release(at);
            self.root = if len == 0 { NONE } else { first };
            if len == 1 {
                self.nodes[first].parent = NONE;
            }
        } else if above.node != NONE && (len == 0 || (len < FEWEST_CHILDREN && self.nodes[above.node].len > 1)) {
            // The parent keeps a child, and the root loses at most one level. So the tree still has
            // a node of this height for the orphans.
            let orphans: [_; FEWEST_CHILDREN] = core::array::from_fn(|lane| self.nodes[at].entry(lane));
            self.release(at);
            self.detach(above, tags);
            orphans[..len].iter().for_each(|orphan| self.insert_at(height, orphan, tags));
        } else {
            self.refit(at);
            self.retag(at, tags);
        }
    }

    /// Grows the node, and those above it, to hold the box.
    #[inline(always)]
    fn enlarge(&mut self, mut at: u32, aabb: &Aabb<T>) {
        while at != NONE && !self.nodes[at].bounds.contains(aabb) {
            at = self.set_bounds(at, self.nodes[at].bounds.union(aabb));
        }
    }

    /// Shrinks the node, and those above it, to what they hold.
    fn refit(&mut self, mut at: u32) {
        dispatch!(narrow simd => {
            while at != NONE {
                let bounds = self.nodes[at].enclosure(simd);
                if bounds.contains(&self.nodes[at].bounds) {
                    break;
                }
                at = self.set_bounds(at, bounds);
            }
        });
    }

    /// Gives the parent.
    #[inline(always)]
    fn set_bounds(&mut self, at: u32, bounds: Aabb<T>) -> u32 {
        let node = &mut self.nodes[at];
        node.bounds = bounds;
        let (parent, lane) = (node.parent, node.lane);
        if parent != NONE {
            self.nodes[parent].set_aabb(lane, &bounds);
        }
        parent
    }

    /// The tag that the node should have, and whether it is mixed.
    fn summary(&self, at: u32, tags: &Tags) -> (Tag, bool) {
        let node = &self.nodes[at];
        let children = node.children().iter().map(|&id| self.tag_of(node.height, id, tags));
        children.reduce(|a, b| (a.0.merged(&b.0), a.1 || b.1 || a.0 != b.0)).expect("a node has a child")
    }

    /// Narrows the tag of the node, and of those above it, after it has lost a child.
    fn retag(&mut self, mut at: u32, tags: &Tags) {
        while at != NONE && self.nodes[at].mixed {
            let summary = self.summary(at, tags);
            if summary == (self.nodes[at].tag, true) {
                break;
            }
            let node = &mut self.nodes[at];
            ((node.tag, node.mixed), at) = (summary, node.parent);
        }
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.places.bytes() + buffer::bytes(&self.strays) + buffer::bytes(&self.scratch)
    }
}
