//! Searches and scans of a tree: the home of boxes that suit no level.

use super::columns::View;
use super::hits::{Hits, QUEUE};
use super::nodes::{MOST_TIERS, Node, Tree};
use super::probe::{Probe, Ranking};
use super::{Found, Search};
use crate::geometry::{Pair, Scalar};
use crate::support::collect::Sink;
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::{LANES, above, compress, counting_from, first_lanes, lanes_at, set_lanes};
use core::ops::Range;
use fearless_simd::Simd;

/// A tree with its storage. Columns come in twos: at the start and at the end of the step.
pub(super) struct Branches<'a, T> {
    pub tree: &'a Tree,
    pub nodes: &'a [Node],
    pub bounds: [View<'a, T>; 2],
    pub boxes: [View<'a, T>; 2],
}

/// A depth-first search that yields, a block at a time, the leaves that a probe touches.
struct Descent {
    /// For each tier, a block of nodes and the lanes still to open.
    stack: [(u32, u32); MOST_TIERS],
    depth: usize,
    next: Option<Range<usize>>,
}

impl Descent {
    #[inline(always)]
    fn new(tree: &Tree) -> Self {
        Self { stack: [(0, 0); MOST_TIERS], depth: 0, next: Some(tree.top.clone()) }
    }

    /// Leaves with no box from position `from` on are left out.
    #[inline(always)]
    fn leaves<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        of: &Branches<T>,
        probe: &impl Probe<T>,
        from: usize,
    ) -> Option<(usize, u32)> {
        loop {
            let block = match self.next.take() {
                Some(block) => block,
                None => {
                    let (first, lanes) = &mut self.stack[self.depth.checked_sub(1)?];
                    let node = (*first + lanes.trailing_zeros()) as usize;
                    *lanes &= *lanes - 1;
                    self.depth -= usize::from(*lanes == 0);
                    of.nodes[node].children()
                }
            };
            let lanes = probe.test(simd, of.bounds[0].block(block.start), of.bounds[1].block(block.start))
                & above(simd, lanes_at(of.bounds[0].ids, block.start), from as u32)
                & first_lanes(block.len());
            if block.start < of.tree.leaves.end {
                return Some((block.start, lanes));
            }
            self.stack[self.depth] = (block.start as u32, lanes);
            self.depth += usize::from(lanes != 0);
        }
    }
}

impl<T: Scalar> Branches<'_, T> {
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: &impl Probe<T>, search: &mut Search, found: Found) -> Step {
        let mut descent = Descent::new(self.tree);
        while let Some((first, lanes)) = descent.leaves(simd, self, probe, search.from) {
            for lane in set_lanes(lanes) {
                self.test_leaf(simd, probe, first + lane, search, found)?;
            }
        }
        GO_ON
    }

    #[inline(always)]
    fn test_leaf<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        leaf: usize,
        search: &mut Search,
        found: Found,
    ) -> Step {
        let run = self.nodes[leaf].children();
        let at = run.start.max(search.from);
        let mask = probe.test(simd, self.boxes[0].block(at), self.boxes[1].block(at)) & first_lanes(run.end - at);
        search.tested += (run.end - at) as u64;
        if mask == 0 { GO_ON } else { found(at, mask) }
    }

    /// Like `search`, opening the nearer nodes first so that the probe's limit falls quickly.
    #[inline(always)]
    pub fn search_nearest<S: Simd>(&self, simd: S, probe: &impl Ranking<T>, found: Found) -> Step {
        let mut ranks = [[T::NIL; LANES]; MOST_TIERS];
        let (mut stack, mut depth, mut block) = ([(0, 0); MOST_TIERS], 0, self.tree.top.clone());
        loop {
            let lanes = probe.rank(
                simd,
                self.bounds[0].block(block.start),
                self.bounds[1].block(block.start),
                &mut ranks[depth],
            );
            stack[depth] = (block.start, lanes & first_lanes(block.len()));
            block = loop {
                let ((first, lanes), ranks) = (&mut stack[depth], &ranks[depth]);
                let nearest =
                    set_lanes(*lanes).reduce(|best, lane| if ranks[lane] < ranks[best] { lane } else { best });
                let Some(lane) = nearest.filter(|&lane| ranks[lane] <= probe.limit()) else {
                    if depth == 0 {
                        return GO_ON;
                    }
                    depth -= 1;
                    continue;
                };
                *lanes &= !(1 << lane);
                if *first >= self.tree.leaves.end {
                    break self.nodes[*first + lane].children();
                }
                self.test_leaf(simd, probe, *first + lane, &mut Search::default(), found)?;
            };
            depth += 1;
        }
    }

    /// Finds each pair within a still tree whose first box is in a leaf that starts in `range`.
    ///
    /// Each leaf lists the boxes from its own on that reach its bounds, and tests them as a batch.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> Step {
        let (boxes, bounds, leaves) =
            (self.boxes[0].equalised(), self.bounds[0], &self.nodes[self.tree.leaves.clone()]);
        let leaf_at =
            |position: usize| self.tree.leaves.start + leaves.partition_point(|leaf| (leaf.first as usize) < position);
        let (mut hits, mut found, mut visitors) = (Hits::new(), 0, [0; 2 * LANES * LANES]);
        for leaf in leaf_at(range.start)..leaf_at(range.end) {
            let own = self.nodes[leaf].children();
            visitors[..LANES].copy_from_slice(&counting_from(simd, own.start as u32 + 1));
            let (mut descent, probe, mut len) = (Descent::new(self.tree), bounds.aabb(leaf), own.len() - 1);
            loop {
                let next = descent.leaves(simd, self, &probe, own.end);
                if next.is_none() || len > LANES * LANES {
                    if found + len > QUEUE {
                        hits.expand::<LANES>(core::mem::take(&mut found), boxes.ids, sink)?;
                    }
                    *tested += (len * own.len()) as u64;
                    found = visit_leaf(simd, &boxes, &own, &visitors[..core::mem::take(&mut len)], &mut hits, found);
                }
                let Some((first, lanes)) = next else { break };
                for lane in set_lanes(lanes) {
                    let other = self.nodes[first + lane].children();
                    let block = boxes.block(other.start);
                    let near = probe.test(simd, block, block) & first_lanes(other.len());
                    len += compress(simd, &counting_from(simd, other.start as u32), near, &mut visitors[len..]);
                }
            }
        }
        hits.expand::<LANES>(found, boxes.ids, sink)
    }
}

/// Tests each visitor against the boxes of the leaf that come before it. Gives the hits' new count.
#[inline(always)]
fn visit_leaf<S: Simd, T: Scalar>(
    simd: S,
    boxes: &View<T>,
    leaf: &Range<usize>,
    visitors: &[u32],
    hits: &mut Hits,
    mut found: usize,
) -> usize {
    // A copy, which can stay in registers.
    let [a, b, c, d, e, f] = boxes.block(leaf.start);
    let block = [&{ *a }, &{ *b }, &{ *c }, &{ *d }, &{ *e }, &{ *f }];
    for &visitor in visitors {
        let before = (visitor as usize).min(leaf.end) - leaf.start;
        let mask = boxes.aabb(visitor as usize).test(simd, block, block) & ((1 << before) - 1);
        let slot = found % QUEUE;
        (hits.own[slot], hits.block[slot], hits.mask[slot]) = (visitor, leaf.start as u32, mask);
        found += usize::from(mask != 0);
    }
    found
}
