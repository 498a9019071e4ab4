//! Searches and scans of a tree: the home of boxes that suit no level.

use super::columns::View;
use super::hits::{QUEUE, Tester};
use super::nodes::{MOST_TIERS, Node, Tree};
use super::probe::{Probe, Ranking};
use super::{Found, Search};
use crate::geometry::Scalar;
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::{LANES, SetLanes, above, compress, counting_from, first_lanes, lanes_at};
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
            for lane in SetLanes(lanes) {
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
                let nearest = SetLanes(*lanes).reduce(|best, lane| if ranks[lane] < ranks[best] { lane } else { best });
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
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, range: Range<usize>, tester: &mut Tester<T>) -> Step {
        let (boxes, bounds, leaves) = (self.boxes[0], self.bounds[0], &self.nodes[self.tree.leaves.clone()]);
        let leaf_at =
            |position: usize| self.tree.leaves.start + leaves.partition_point(|leaf| (leaf.first as usize) < position);
        let mut queued = 0;
        for leaf in leaf_at(range.start)..leaf_at(range.end) {
            let own = self.nodes[leaf].children();
            let (block, positions) = (boxes.block(own.start), counting_from(simd, own.start as u32));
            let runs = &mut tester.runs;
            runs.own[queued..queued + LANES].copy_from_slice(&positions);
            runs.start[queued..queued + LANES].copy_from_slice(&counting_from(simd, own.start as u32 + 1));
            runs.end[queued..queued + LANES].fill(own.end as u32);
            queued += own.len() - 1;
            let (mut descent, probe) = (Descent::new(self.tree), bounds.aabb(leaf));
            loop {
                if queued > QUEUE - LANES * (LANES + 1) {
                    tester.drain::<LANES>(core::mem::take(&mut queued))?;
                }
                let Some((first, lanes)) = descent.leaves(simd, self, &probe, own.end) else { break };
                for lane in SetLanes(lanes) {
                    let (other, runs) = (self.nodes[first + lane].children(), &mut tester.runs);
                    let near = bounds.aabb(first + lane).test(simd, block, block) & first_lanes(own.len());
                    runs.start[queued..queued + LANES].fill(other.start as u32);
                    runs.end[queued..queued + LANES].fill(other.end as u32);
                    queued += compress(simd, &positions, near, &mut runs.own[queued..]);
                }
            }
        }
        tester.drain::<LANES>(queued)
    }
}
