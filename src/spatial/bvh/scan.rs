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
use crate::spatial::emitter::{Emitter, is_full};
use crate::spatial::probe::Probe;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, compress, counting_from, dispatch, first_lanes, lanes_at};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::Simd;

/// A list is worked off once it is so long.
const ENOUGH: usize = threshold(256, 4);

/// Leaves, each with a node that overlaps it.
struct Meetings {
    leaves: [u32; ENOUGH + LANES],
    nodes: [u32; ENOUGH + LANES],
}

impl Meetings {
    const EMPTY: Self = Self { leaves: [0; ENOUGH + LANES], nodes: [0; ENOUGH + LANES] };
}

/// What the bottom of the descent works with.
struct Output<'a> {
    emitter: Emitter<'a, 'a>,
    held: usize,
    tested: u64,
    visitors: [u32; ENOUGH + LANES],
    /// A visitor, and the lanes that it overlaps.
    hits: [(u32, u32); ENOUGH + LANES],
}

impl<T: Scalar> BvhView<'_, T> {
    /// Finds each pair whose first box is in a leaf that starts in `range`.
    #[inline(never)]
    pub fn scan(&self, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let all = &self.nodes[self.bvh.leaves.clone()];
        let leaf_at =
            |offset: usize| self.bvh.leaves.start + all.partition_point(|leaf| (leaf.first as usize) < offset);
        let (visitors, hits) = ([0; ENOUGH + LANES], [(0, 0); ENOUGH + LANES]);
        let mut out = Output { emitter: Emitter::new(sink), held: 0, tested: 0, visitors, hits };
        let tops = (leaf_at(range.start)..leaf_at(range.end)).map(|leaf| (leaf, self.bvh.top.clone()));
        let outcome = self.descend(tops, 0, &mut out);
        *tested += out.tested;
        outcome?;
        out.emitter.flush(out.held)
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
        blocks: impl Iterator<Item = (usize, Range<usize>)>,
        next: &mut Meetings,
    ) -> usize {
        let bounds = self.bounds[0].equalised();
        let (view, mut len) = (Self { bounds: [bounds; 2], ..*self }, 0);
        for (leaf, block) in blocks {
            let limits = (self.nodes[leaf].first as usize, self.tags.get(leaf));
            let lanes = view.open(simd, &bounds.aabb(leaf), block.clone(), limits);
            next.leaves[len..][..LANES].fill(leaf as u32);
            len += compress(simd, &counting_from(simd, block.start as u32), lanes, &mut next.nodes[len..]);
            if len >= ENOUGH {
                break;
            }
        }
        len
    }

    /// Takes leaves, each with another that it meets.
    #[inline(always)]
    fn visit<S: Simd>(&self, simd: S, leaves: &[u32], others: &[u32], out: &mut Output) -> ControlFlow<()> {
        let (boxes, others, mut at, mut held) = (self.boxes[0].equalised(), &others[..leaves.len()], 0, out.held);
        while let Some(&leaf) = leaves.get(at) {
            let (own, bounds, mut len) = (self.nodes[leaf as usize].children(), self.bounds[0].aabb(leaf as usize), 0);
            while leaves.get(at) == Some(&leaf) && len < ENOUGH {
                let other = self.nodes[others[at] as usize].children();
                let block = boxes.block(other.start);
                let near = bounds.test(simd, block, block) & first_lanes(other.len());
                len += compress(simd, &counting_from(simd, other.start as u32), near, &mut out.visitors[len..]);
                at += 1;
            }
            out.tested += (len * own.len()) as u64;

            // A copy, which can stay in registers.
            let [a, b, c, d, e, f] = boxes.block(own.start);
            let (block, mut found) = ([&{ *a }, &{ *b }, &{ *c }, &{ *d }, &{ *e }, &{ *f }], 0);
            for &visitor in &out.visitors[..len] {
                let before = (visitor as usize).min(own.end) - own.start;
                let mask = boxes.aabb(visitor as usize).test(simd, block, block) & ((1 << before) - 1);
                out.hits[found] = (visitor, mask);
                found += usize::from(mask != 0);
            }

            let (ids, mut hits) = (*lanes_at(boxes.ids, own.start), &out.hits[..found]);
            while !hits.is_empty() {
                out.emitter.make_room(&mut held)?;
                while !is_full(held)
                    && let Some(&(visitor, mask)) = hits.split_off_first()
                {
                    out.emitter.add::<_, LANES>(simd, &mut held, boxes.ids[visitor as usize], &ids, mask);
                }
            }
        }
        out.held = held;
        Continue(())
    }
}
