//! Searches and scans of a BVH: the home of boxes that suit no level.

use super::nodes::{Bvh, MOST_TIERS, Node};
use crate::geometry::{Aabb, Pair, Scalar};
use crate::spatial::hits::{Hits, QUEUE};
use crate::spatial::probe::{Found, Probe, Ranking, Search};
use crate::spatial::soa::SoaSlice;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, above, compress, counting_from, first_lanes, lanes_at, set_lanes};
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::Simd;

/// A BVH with its storage. Bounds and boxes come in twos: at the start and at the end of the step.
pub(crate) struct BvhView<'a, T> {
    pub bvh: &'a Bvh,
    pub nodes: &'a [Node],
    pub bounds: [SoaSlice<'a, T>; 2],
    pub boxes: [SoaSlice<'a, T>; 2],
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
    fn new(bvh: &Bvh) -> Self {
        Self { stack: [(0, 0); MOST_TIERS], depth: 0, next: Some(bvh.top.clone()) }
    }

    /// Leaves with no box from offset `from` on are left out.
    #[inline(always)]
    fn leaves<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        of: &BvhView<T>,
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
            if block.start < of.bvh.leaves.end {
                return Some((block.start, lanes));
            }
            self.stack[self.depth] = (block.start as u32, lanes);
            self.depth += usize::from(lanes != 0);
        }
    }
}

impl<T: Scalar> BvhView<'_, T> {
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let mut descent = Descent::new(self.bvh);
        while let Some((first, lanes)) = descent.leaves(simd, self, probe, search.from) {
            for lane in set_lanes(lanes) {
                self.test_leaf(simd, probe, first + lane, search, found)?;
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn test_leaf<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        leaf: usize,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let run = self.nodes[leaf].children();
        let at = run.start.max(search.from);
        let mask = probe.test(simd, self.boxes[0].block(at), self.boxes[1].block(at)) & first_lanes(run.end - at);
        search.tested += (run.end - at) as u64;
        if mask == 0 { Continue(()) } else { found(at, mask) }
    }

    /// Like `search`, opening the nearer nodes first so that the probe's limit falls quickly.
    #[inline(always)]
    pub fn search_nearest<S: Simd>(&self, simd: S, probe: &impl Ranking<T>, found: Found) -> ControlFlow<()> {
        let mut ranks = [[T::NIL; LANES]; MOST_TIERS];
        let (mut stack, mut depth, mut block) = ([(0, 0); MOST_TIERS], 0, self.bvh.top.clone());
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
                        return Continue(());
                    }
                    depth -= 1;
                    continue;
                };
                *lanes &= !(1 << lane);
                if *first >= self.bvh.leaves.end {
                    break self.nodes[*first + lane].children();
                }
                self.test_leaf(simd, probe, *first + lane, &mut Search::default(), found)?;
            };
            depth += 1;
        }
    }

    /// Visits the bounds of these nodes, which are at `depth`, and of all below them.
    pub fn for_each_node(
        &self,
        mut nodes: Range<usize>,
        depth: usize,
        visit: &mut dyn FnMut(Aabb<T>, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        nodes.try_for_each(|node| {
            visit(self.bounds[0].aabb(node).union(&self.bounds[1].aabb(node)), depth)?;
            if self.bvh.leaves.contains(&node) {
                Continue(())
            } else {
                self.for_each_node(self.nodes[node].children(), depth + 1, visit)
            }
        })
    }

    /// Finds each pair within a still BVH whose first box is in a leaf that starts in `range`.
    ///
    /// Each leaf lists the boxes from its own on that reach its bounds, and tests them as a batch.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let (boxes, bounds, leaves) = (self.boxes[0].equalised(), self.bounds[0], &self.nodes[self.bvh.leaves.clone()]);
        let leaf_at =
            |position: usize| self.bvh.leaves.start + leaves.partition_point(|leaf| (leaf.first as usize) < position);
        let (mut hits, mut found, mut visitors) = (Hits::new(), 0, [0; 2 * LANES * LANES]);
        for leaf in leaf_at(range.start)..leaf_at(range.end) {
            let own = self.nodes[leaf].children();
            visitors[..LANES].copy_from_slice(&counting_from(simd, own.start as u32 + 1));
            let (mut descent, probe, mut len) = (Descent::new(self.bvh), bounds.aabb(leaf), own.len() - 1);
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
    boxes: &SoaSlice<T>,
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

#[cfg(feature = "internals")]
impl<T: Scalar> BvhView<'_, T> {
    /// Panics unless the leaves tile `range` in order, and each node holds what is below it.
    pub fn validate(&self, range: Range<usize>) {
        assert_eq!(
            self.validate_nodes(self.bvh.top.clone(), range.start, 1),
            range.end,
            "the leaves don't tile the BVH"
        );
    }

    /// The boxes below these nodes must start at `from`. Gives their end.
    fn validate_nodes(&self, nodes: Range<usize>, mut from: usize, tier: usize) -> usize {
        assert!((1..=LANES).contains(&nodes.len()) && tier <= MOST_TIERS, "a search has no room for {nodes:?}");
        for node in nodes {
            let (children, is_leaf) = (self.nodes[node].children(), self.bvh.leaves.contains(&node));
            for (bounds, below) in self.bounds.iter().zip(if is_leaf { &self.boxes } else { &self.bounds }) {
                assert!(bounds.aabb(node).contains(&below.bounds(children.clone())), "node {node} is too small");
            }
            assert!(
                !is_leaf || (children.start == from && (1..=LANES).contains(&children.len())),
                "leaf {node} is out of place"
            );
            from = if is_leaf { children.end } else { self.validate_nodes(children, from, tier + 1) };
            assert_eq!(self.bounds[0].ids[node] as usize, from, "node {node} doesn't know its last box");
        }
        from
    }
}
