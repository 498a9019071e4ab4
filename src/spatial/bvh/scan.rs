//! Finds the pairs within a still BVH. In plain words:
//!
//! ```text
//! for each leaf
//!     go down the tree to the later leaves that overlap its bounds
//!     list their boxes that overlap its bounds, and its own: the visitors
//!     test each visitor against those of the leaf's boxes that come before it
//! ```
//!
//! Going down for one leaf is a chain of short loops, each of which ends in a missed branch. So many leaves
//! go down together, a tier at a time, and each tier is one long loop from one list to the next. The lists
//! stay in order of leaf, so at the bottom a leaf's boxes can stay in registers for all its visitors.

use super::nodes::MOST_TIERS;
use super::traverse::BvhView;
use crate::geometry::{Pair, Scalar};
use crate::spatial::gaps::{lanes_of, overlaps, spread};
use crate::spatial::hits::Hits;
use crate::spatial::probe::Probe;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, dispatch, first_lanes, lanes_at, offsets_of};
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::{prelude::*, u32x16};

/// A list is worked off once it is so long.
const ENOUGH: usize = threshold(256, 4);
/// So many blocks of nodes are tested before any is listed.
const GROUP: usize = threshold(16, 2);

/// Leaves, each with a node that overlaps it.
struct Meetings {
    leaves: [u32; ENOUGH + GROUP * LANES],
    nodes: [u32; ENOUGH + GROUP * LANES],
}

impl Meetings {
    const EMPTY: Self = Self { leaves: [0; _], nodes: [0; _] };
}

/// What the bottom of the descent works with.
struct Output<'a> {
    sink: Sink<'a, Pair>,
    hits: Hits,
    found: usize,
    tested: u64,
    visitors: [u32; ENOUGH + 2 * LANES],
    /// For each visitor, the lanes that it overlaps.
    masks: [u32; ENOUGH + 2 * LANES],
}

impl<T: Scalar> BvhView<'_, T> {
    /// Finds each pair whose first box is in a leaf that starts in `range`.
    #[inline(never)]
    pub fn scan(&self, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let all = &self.nodes[self.bvh.leaves.clone()];
        let leaf_at =
            |offset: usize| self.bvh.leaves.start + all.partition_point(|leaf| (leaf.first as usize) < offset);
        let leaves = leaf_at(range.start)..leaf_at(range.end);
        if self.bvh.in_slabs { self.scan_tiles(leaves, tested, sink) } else { self.scan_tiers(leaves, tested, sink) }
    }

    #[inline(never)]
    fn scan_tiers(&self, leaves: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let (visitors, masks) = ([0; _], [0; _]);
        let mut out = Output { sink, hits: Hits::new(), found: 0, tested: 0, visitors, masks };
        let tops = leaves.map(|leaf| (leaf, self.bvh.top.clone()));
        let outcome = self.descend(tops, 0, &mut out);
        *tested += out.tested;
        outcome?;
        out.hits.expand(out.found, self.boxes[0].ids, out.sink)
    }

    /// Takes leaves, each with a block of nodes of one tier.
    #[inline(never)]
    fn descend(
        &self,
        mut blocks: impl Iterator<Item = (usize, Range<usize>)>,
        tier: usize,
        out: &mut Output,
    ) -> ControlFlow<()> {
        debug_assert!(tier < MOST_TIERS);
        let mut next = Meetings::EMPTY;
        loop {
            let len = dispatch!(simd => self.meet(simd, &mut blocks, &mut next));
            let (leaves, nodes) = (&next.leaves[..len], &next.nodes[..len]);
            match nodes.first() {
                None => return Continue(()),
                Some(&node) if (node as usize) < self.bvh.leaves.end => {
                    dispatch!(simd => self.visit(simd, leaves, nodes, out))?
                }
                Some(_) => self.descend_from(leaves, nodes, tier + 1, out)?,
            }
        }
    }

    fn descend_from(&self, leaves: &[u32], nodes: &[u32], tier: usize, out: &mut Output) -> ControlFlow<()> {
        let blocks =
            leaves.iter().zip(nodes).map(|(&leaf, &node)| (leaf as usize, self.nodes[node as usize].children()));
        self.descend(blocks, tier, out)
    }

    /// Lists the nodes that each leaf meets, itself and its parents included, until there are enough.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        mut blocks: impl Iterator<Item = (usize, Range<usize>)>,
        next: &mut Meetings,
    ) -> usize {
        // Testing and listing are loops of their own, as a long chain from one to the other would stall both.
        let (bounds, mut met) = (self.bounds[0].equalised(), [[0; 3]; GROUP]);
        let (view, mut len) = (Self { bounds: [bounds; 2], ..*self }, 0);
        while len < ENOUGH {
            let mut count = 0;
            for (met, (leaf, block)) in met.iter_mut().zip(&mut blocks) {
                let limits = (self.nodes[leaf].first as usize, self.tags.get(leaf));
                *met = [leaf as u32, block.start as u32, view.open(simd, &bounds.aabb(leaf), block, limits)];
                count += 1;
            }
            for &[leaf, first, lanes] in &met[..count] {
                next.leaves[len..][..LANES].fill(leaf);
                len += offsets_of(simd, first as usize, lanes, &mut next.nodes[len..]);
            }
            if count < GROUP {
                break;
            }
        }
        len
    }

    /// Takes leaves, each with another that it meets.
    #[inline(always)]
    fn visit<S: Simd>(&self, simd: S, leaves: &[u32], others: &[u32], out: &mut Output) -> ControlFlow<()> {
        let (boxes, others, mut at, mut found) = (self.boxes[0].equalised(), &others[..leaves.len()], 0, out.found);
        while let Some(&leaf) = leaves.get(at) {
            let (own, bounds, mut len) = (self.nodes[leaf as usize].children(), self.bounds[0].aabb(leaf as usize), 0);
            while leaves.get(at) == Some(&leaf) && len < ENOUGH {
                let other = self.nodes[others[at] as usize].children();
                let block = boxes.block(other.start);
                let near = bounds.test(simd, block, block) & first_lanes(other.len());
                len += offsets_of(simd, other.start, near, &mut out.visitors[len..]);
                at += 1;
            }
            out.tested += (len * own.len()) as u64;
            #[cfg(feature = "internals")]
            trace::batch(boxes.ids, out.visitors[..len].iter().map(|&visitor| (visitor as usize, own.clone())));

            // A register's worth of the leaf at a time, which then needs no loads.
            let (block, visitors, masks) = (boxes.slices(own.start), &out.visitors[..len], &mut out.masks[..len]);
            for lane in (0..own.len().min(LANES)).step_by(T::Wide::<S>::LEN) {
                let held = lanes_of::<_, _, T::Wide<S>>(simd, block, lane);
                for (mask, &visitor) in masks.iter_mut().zip(visitors) {
                    let lanes = overlaps(simd, held, spread(simd, boxes.coords, visitor as usize));
                    *mask = if lane == 0 { 0 } else { *mask } | (lanes as u32) << lane;
                }
            }
            for at in (0..len).step_by(LANES) {
                let visitors = u32x16::load_array_ref(simd, lanes_at(&out.visitors, at));
                let before = (visitors - own.start as u32).min(u32x16::splat(simd, own.len() as u32));
                let masks =
                    u32x16::load_array_ref(simd, lanes_at(&out.masks, at)) & ((u32x16::splat(simd, 1) << before) - 1);
                if out.hits.push_lanes(&mut found, visitors, own.start, masks, first_lanes(len - at)) {
                    out.hits.expand(core::mem::take(&mut found), boxes.ids, out.sink)?;
                }
            }
        }
        out.found = found;
        Continue(())
    }
}
