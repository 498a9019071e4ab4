//! Searches of a BVH: the home of boxes that suit no level.

use super::nodes::{Bvh, MOST_TIERS, Node};
use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::probe::{Found, Probe, Ranking, Search};
use crate::spatial::soa::SoaSlice;
use crate::support::simd::{LANES, above, first_lanes, lanes_at, set_lanes};
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::Simd;

/// A BVH with its storage. Bounds and boxes come in twos: at the start and at the end of the step.
pub(crate) struct BvhView<'a, T> {
    pub bvh: &'a Bvh,
    pub nodes: &'a [Node],
    pub tags: &'a [Tag],
    pub bounds: [SoaSlice<'a, T>; 2],
    pub boxes: [SoaSlice<'a, T>; 2],
}

/// Nodes with no box from this offset on are left out, as are those that may not meet the tag.
type Limits<'a> = (usize, Option<&'a Tag>);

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

    #[inline(always)]
    fn leaves<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        of: &BvhView<T>,
        probe: &impl Probe<T>,
        limits: Limits,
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
            let lanes = of.open(simd, probe, block.clone(), limits);
            if block.start < of.bvh.leaves.end {
                return Some((block.start, lanes));
            }
            self.stack[self.depth] = (block.start as u32, lanes);
            self.depth += usize::from(lanes != 0);
        }
    }
}

impl<T: Scalar> BvhView<'_, T> {
    /// The lanes of a block of nodes that the probe touches.
    #[inline(always)]
    pub(super) fn open<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        block: Range<usize>,
        (from, meets): Limits,
    ) -> u32 {
        let lanes = probe.test(simd, self.bounds[0].block(block.start), self.bounds[1].block(block.start))
            & above(simd, lanes_at(self.bounds[0].ids, block.start), from as u32)
            & first_lanes(block.len());
        let Some((own, tags)) = meets.zip(self.tags.get(block)) else { return lanes };
        set_lanes(lanes).fold(0, |kept, lane| kept | u32::from(own.allows(&tags[lane])) << lane)
    }

    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let mut descent = Descent::new(self.bvh);
        while let Some((first, lanes)) = descent.leaves(simd, self, probe, (search.from, search.meets.as_ref())) {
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
        #[cfg(feature = "internals")]
        trace::tests((at..run.end).map(|at| self.boxes[0].ids[at]));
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
