//! Searches for queries, which may have much empty space to cross.
//!
//! A long route through a level that finds little is waste. Once there has been enough of it, a spare
//! tree picks out the blocks that hold anything, and only those are visited, in the route's own order.
//! So a caller sees the same calls with the tree or without.

use super::sections::{Index, Section};
use super::spare_trees::SpareTree;
use crate::geometry::Scalar;
use crate::narrow_phase::slab::Interval;
use crate::spatial::probe::{Found, Path, Probe, Ranking, Search, ShapeCast};
use crate::spatial::sorted_grid::level::{Level, LevelView};
use crate::spatial::sorted_grid::route::{Route, Stop};
use crate::spatial::sorted_grid::walk::Walk;
use crate::support::math::{max, min};
use crate::support::simd::{LANES, dispatch, set_lanes};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Break, Continue};
use smallvec::{Array, SmallVec};

/// A route of up to this cost, in rows and blocks, is no slower than a search of a tree.
const SHORT_ROUTE: u64 = threshold(192, 2) as u64;
/// What a box that is found through a tree costs, in the same units.
const COST_PER_BOX: u64 = threshold(8, 1) as u64;
/// The stack has room for so many boxes. A search that finds more is in no void, and takes its route after all.
const MOST_PICKED: usize = threshold(1024, 8);
/// A visitor may query again, so the usual few boxes take little of the stack.
const FEW_PICKED: usize = threshold(32, 2);

impl<T: Scalar> Index<T> {
    /// A BVH of boxes needs none.
    #[inline(always)]
    pub(super) fn may_have_tree(&self, section: &Section<T>) -> bool {
        section.level().is_some() || self.points_only
    }

    /// The section's spare tree, which is built now if need be.
    pub(super) fn spare_tree(&self, section: &Section<T>) -> Option<&SpareTree<T>> {
        let build = |trees: &mut alloc::vec::Vec<SpareTree<T>>| {
            trees.resize_with(trees.len().max(self.sections.len()), SpareTree::default);
            for (tree, section) in
                trees.iter_mut().zip(&self.sections).filter(|(_, section)| self.may_have_tree(section))
            {
                let whole = [section.range.start as u32, section.range.end as u32];
                tree.refill(
                    self.boxes(),
                    section.level().map_or(&whole, |level| self.buckets(level)),
                    self.points_only,
                );
            }
        };
        let number = self.sections.partition_point(|other| other.range.start < section.range.start);
        self.may_have_tree(section).then(|| self.spare_trees.get(build).get(number))?
    }

    /// The same, if queries have earned it. That depends on earlier calls, so no caller may let it show.
    pub(super) fn earned_tree(&self, section: &Section<T>) -> Option<&SpareTree<T>> {
        self.spare_trees.are_due(self.len()).then(|| self.spare_tree(section))?
    }

    /// As `search`, with the same boxes in the same order. What it counts as tested depends on earlier calls.
    #[inline(always)]
    pub fn query<P: Probe<T>>(
        &self,
        section: &Section<T>,
        probe: &P,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let bounds = probe.bounds();
        let is_wide = |level: &&Level<T>| {
            let cells = |a: usize| (bounds.max[a] - bounds.min[a]) * level.lattice.scale[a] + T::narrow(2.0);
            (cells(0) + T::narrow(16.0)) * cells(1) * cells(2) > T::narrow(16.0 * SHORT_ROUTE as f64)
        };
        let Some(level) = section.level().filter(is_wide) else { return self.search(section, probe, search, found) };
        let Some(route) = level.cells_in(&bounds) else { return Continue(()) };
        let take = &mut |search: &mut Search, found: Found| self.search(section, probe, search, found);
        self.cross((section, &self.level_view(level)), &route, probe, search, found, take)
    }

    /// Finds at least the level's boxes that the path touches during `stretch` and the probe passes, each
    /// at most once. It says whether the way was long.
    #[inline(never)]
    pub fn query_along<P: Probe<T>>(
        &self,
        (section, level): (&Section<T>, &Level<T>),
        (path, probe): (&Path<T>, &P),
        stretch: Interval,
        found: Found,
    ) -> ControlFlow<(), bool> {
        let (cells, search) = (self.level_view(level), &mut Search::default());
        let Some(walk) = Walk::new(level, path, stretch) else { return Continue(false) };
        let is_long = cells.cost_of(&walk) > SHORT_ROUTE;
        // The probe also passes boxes off this stretch. A tree would not come upon those that share its buckets.
        let walk = if is_long { walk.keeping_to_its_rows() } else { walk };
        let take = &mut |search: &mut Search, found: Found| self.take_walk(level, &walk, probe, search, found);
        if is_long {
            self.cross((section, &cells), &walk, probe, search, found, take)?
        } else {
            take(search, found)?
        }
        Continue(is_long)
    }

    /// For a long way: until when the cast surely meets no box of the level from the start of `stretch` on. That
    /// is infinite if it meets none in the stretch, and the same with a tree or without.
    #[inline(never)]
    pub fn clear_until(
        &self,
        (section, level): (&Section<T>, &Level<T>),
        cast: &ShapeCast<T>,
        stretch: Interval,
    ) -> Option<f64> {
        let (cells, walk) = (self.level_view(level), Walk::new(level, &cast.path, stretch)?.keeping_to_its_rows());
        let waste = cells.cost_of(&walk).checked_sub(SHORT_ROUTE + 1)?;
        let (cast, mut first) = (&cast.clone(), f64::INFINITY);
        let mut weigh = |at: usize, lanes: u32| {
            let (block, mut ranks) = (cells.boxes.block(at), [T::NIL; LANES]);
            let passed = lanes & dispatch!(simd => cast.rank(simd, block, block, &mut ranks));
            // The cast also passes the boxes that it has left behind.
            for lane in set_lanes(passed).filter(|&lane| walk.touches(&cells.boxes.aabb(at + lane))) {
                first = min(ranks[lane].widen(), first);
                cast.until.set(min(ranks[lane], cast.limit()));
            }
            Continue(())
        };
        let _ = if let Some(tree) = self.earned_tree(section) {
            tree.search_nearest(cast, &mut |pile| {
                let offsets = pile.iter().map(|&at| at as usize);
                offsets.filter(|&at| cells.stop_at(&walk, at).is_some()).try_for_each(|at| weigh(at, 1))
            })
        } else {
            self.spare_trees.note_waste(waste);
            self.take_walk(level, &walk, cast, &mut Search::default(), &mut weigh)
        };
        Some(max(first, stretch.enter))
    }

    #[inline(never)]
    fn take_walk<P: Probe<T>>(
        &self,
        level: &Level<T>,
        walk: &Walk<T>,
        probe: &P,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        dispatch!(simd => walk.take(simd, &self.level_view(level), probe, search, found))
    }

    /// Does what `take` would along the route.
    #[inline(never)]
    fn cross<P: Probe<T>>(
        &self,
        (section, cells): (&Section<T>, &LevelView<T>),
        route: &impl Route,
        probe: &P,
        search: &mut Search,
        found: Found,
        take: &mut dyn FnMut(&mut Search, Found) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let cost = cells.cost_of(route);
        if cost <= SHORT_ROUTE {
            return take(search, found);
        }
        let Some(tree) = self.earned_tree(section) else {
            let (before, mut boxes) = (search.tested, 0);
            let outcome = take(search, &mut |block, mask| {
                boxes += u64::from(mask.count_ones());
                found(block, mask)
            });
            // Rows share buckets, so even those in empty space have a few boxes to test.
            let spent = if outcome.is_continue() { cost } else { cost.min((search.tested - before) / 8) };
            self.spare_trees.note_waste(spent.saturating_sub(SHORT_ROUTE + COST_PER_BOX * boxes));
            return outcome;
        };
        let (mut picked, most) =
            (SmallVec::<[u32; MOST_PICKED]>::new(), MOST_PICKED.min((cost / COST_PER_BOX) as usize));
        let mut pick = |pile: &[u32]| {
            if picked.len() + pile.len() > most {
                return Break(());
            }
            picked.extend(pile.iter().copied().filter(|&at| at as usize >= search.from));
            Continue(())
        };
        if tree.search(probe, &mut pick).is_break() {
            return take(search, found);
        }
        let visit = if picked.len() <= FEW_PICKED {
            visit_in_order::<T, [_; FEW_PICKED]>
        } else {
            visit_in_order::<T, [_; MOST_PICKED]>
        };
        visit(cells, route, &picked, &mut |block, lanes| match lanes & self.retest(block, probe) {
            0 => Continue(()),
            lanes => found(block, lanes),
        })
    }
}

/// Gives `found` these boxes in the blocks in which the route would, and in its order.
#[inline(never)]
fn visit_in_order<T: Scalar, Room: Array<Item = (Stop, u32)>>(
    cells: &LevelView<T>,
    route: &dyn Route,
    offsets: &[u32],
    found: Found,
) -> ControlFlow<()> {
    let mut stops = SmallVec::<Room>::new();
    stops.extend(offsets.iter().filter_map(|&at| Some((cells.stop_at(route, at as usize)?, at))));
    stops.sort_unstable();
    stops.chunk_by(|a, b| a.0 == b.0).try_for_each(|together| {
        let block = together[0].0.block;
        found(block as usize, together.iter().fold(0, |lanes, (_, at)| lanes | 1 << (at - block)))
    })
}
