//! What a broadphase looks like inside, for finding out why a scene is slow.

use super::broad_phase::BroadPhase;
use super::proxies::FAST_TREE;
use crate::fronts::debug_box::{DebugBox, DebugBoxKind};
use crate::geometry::{Bounded, Scalar};
use crate::spatial::dynamic_bvh::lazy::{LazyBvh, Reader};
use crate::support::buffer;
use crate::support::flow::Flow;
use crate::support::simd::LANES;
use core::fmt::{self, Debug};
use core::hash::Hash;

/// How a broadphase holds its bodies, and what its last update cost. It prints as a short report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BroadPhaseStats {
    /// How many bodies it holds.
    pub bodies: usize,
    /// Those that are fixed and still, which clones share.
    pub fixed_bodies: usize,
    /// Those that took part in the last update.
    pub awake_bodies: usize,
    /// Those that were new at the last update, or had left their fat box.
    pub escaped_bodies: usize,
    /// Those that are too fast for a fat box, and are followed along their paths at each update.
    pub fast_bodies: usize,
    /// Whether it now puts all the bodies that aren't fixed through a grid, as it does when many are
    /// new or move briskly.
    pub rebuilt: bool,
    /// Half-spaces, which are kept in a list.
    pub half_spaces: usize,
    /// The nodes of its trees. One that is [not kept up](BroadPhase::query) has none.
    pub nodes: usize,
    /// How many times the last update tested one box against another in a tree. The grid's tests don't count.
    pub boxes_tested: u64,
    /// How many pairs there are.
    pub pairs: u64,
    /// The pairs, and the other bodies that are near enough to be tested again when one is awake.
    pub candidates: u64,
    /// The heap memory that it holds, with spare room and what it shares with clones, and without
    /// what the bodies own.
    pub bytes: usize,
}

impl fmt::Display for BroadPhaseStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bodies, fixed_bodies, awake_bodies, escaped_bodies, fast_bodies, half_spaces, .. } = self;
        write!(f, "{bodies} bodies: {fixed_bodies} fixed, {awake_bodies} awake, {escaped_bodies} escaped, ")?;
        writeln!(f, "{fast_bodies} fast, {half_spaces} half-spaces{}", if self.rebuilt { ", rebuilt" } else { "" })?;
        let Self { nodes, boxes_tested, pairs, candidates, bytes, .. } = self;
        write!(f, "{pairs} pairs of {candidates} candidates, {boxes_tested} boxes tested, {nodes} nodes, {bytes} bytes")
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Describes the broadphase. It walks the trees to count their nodes.
    pub fn stats(&self) -> BroadPhaseStats {
        let mut nodes = 0;
        self.proxies.trees.iter().filter_map(LazyBvh::kept).for_each(|tree| tree.for_each_node(&mut |_| nodes += 1));
        let parts = self.bodies.bytes() + self.proxies.bytes() + self.links.bytes() + self.pairs.bytes();
        let output = self.began.bytes() + self.ended.bytes() + self.sensors.bytes() + buffer::bytes(&self.events);
        let sets: usize = [&self.changed, &self.moving, &self.awake, &self.active].map(|set| set.bytes()).iter().sum();
        let lists = buffer::bytes(&self.beginning) + buffer::bytes(&self.ending) + buffer::bytes(&self.removed);
        let spare = self.scratch.bytes() + buffer::bytes(&self.replacements) + buffer::bytes(&self.outgrown);
        BroadPhaseStats {
            bodies: self.len(),
            fixed_bodies: self.bodies.table.shared_len(),
            awake_bodies: self.awake.len(),
            escaped_bodies: self.effort.0,
            fast_bodies: self.proxies.fast.len(),
            rebuilt: self.proxies.pace.rebuilds,
            half_spaces: self.proxies.half_spaces.len(),
            nodes,
            boxes_tested: (self.effort.1 * LANES) as u64,
            pairs: self.pairs.len() as u64,
            candidates: self.links.len as u64,
            bytes: parts + output + sets + lists + spare,
        }
    }

    /// Visits the box of each node of its trees, parents first, and each fat box: for debug drawing.
    /// It counts as a [query](Self::query).
    pub fn for_each_debug_box<R: Flow>(&self, mut visit: impl FnMut(DebugBox<T>) -> R) {
        let _ = (0..=FAST_TREE).try_for_each(|number| {
            let tree = self.proxies.tree_for(Reader::Query, number);
            let top = tree.root().map_or(0, |root| usize::from(root.height));
            tree.try_for_each_node(&mut |node| {
                let depth = top - usize::from(node.height);
                visit(DebugBox { aabb: node.bounds, kind: DebugBoxKind::Node, depth }).flow()?;
                let mut lanes = (0..node.len.into()).filter(|_| node.height == 0 && number != FAST_TREE);
                let fat_box = |lane| DebugBox { aabb: node.aabb(lane), kind: DebugBoxKind::FatBox, depth: depth + 1 };
                lanes.try_for_each(|lane| visit(fat_box(lane)).flow())
            })
        });
    }
}
