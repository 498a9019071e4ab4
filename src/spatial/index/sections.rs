//! The index type: its sections, and searching them.

use super::spare_trees::SpareTrees;
use crate::geometry::{Aabb, Scalar};
use crate::spatial::bvh::nodes::{Bvh, BvhNodes};
use crate::spatial::bvh::traverse::BvhView;
use crate::spatial::probe::{Found, Path, Probe, Ranking, Search};
use crate::spatial::soa::{SoaBoxes, SoaSlice};
use crate::spatial::sorted_grid::bands::Bands;
use crate::spatial::sorted_grid::level::{Level, LevelView};
use crate::spatial::sorted_grid::plan::Planner;
use crate::support::buffer;
use crate::support::simd::{dispatch, set_lanes};
use alloc::vec::Vec;
use core::ops::ControlFlow;
use core::ops::Range;

#[derive(Clone, Debug)]
pub(crate) enum Kind<T> {
    Level(Level<T>),
    Bvh(Bvh),
}

#[derive(Clone, Debug)]
pub(crate) struct Section<T> {
    /// Never empty.
    pub range: Range<usize>,
    /// Over the whole step.
    pub bounds: Aabb<T>,
    pub group: usize,
    pub kind: Kind<T>,
}

impl<T> Section<T> {
    pub fn is_moving(&self) -> bool {
        matches!(&self.kind, Kind::Bvh(bvh) if bvh.moving)
    }

    pub fn level(&self) -> Option<&Level<T>> {
        match &self.kind {
            Kind::Level(level) => Some(level),
            Kind::Bvh(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index<T> {
    pub sections: Vec<Section<T>>,
    /// Moving sections come first, so that `end_boxes` is no longer than they are.
    pub(super) boxes: SoaBoxes<T>,
    pub(super) end_boxes: SoaBoxes<T>,
    /// The bucket starts of all levels.
    pub(super) table: Vec<u32>,
    pub(super) table_len: usize,
    /// Whether every box is a point, in which case searches read only its min corner.
    pub points_only: bool,
    pub(super) bvh_nodes: BvhNodes<T>,
    pub(super) spare_trees: SpareTrees<T>,
    pub(super) planner: Planner,
    pub(super) bands: Bands<T>,
}

impl<T: Scalar> Index<T> {
    pub fn len(&self) -> usize {
        self.sections.last().map_or(0, |section| section.range.end)
    }

    /// The boxes at the start of the step.
    #[inline(always)]
    pub fn boxes(&self) -> SoaSlice<'_, T> {
        let SoaSlice { coords: [x, y, z, ..], ids } = self.boxes.view();
        if self.points_only { SoaSlice { coords: [x, y, z, x, y, z], ids } } else { self.boxes.view() }.equalised()
    }

    pub fn bounds(&self) -> Aabb<T> {
        self.sections.iter().fold(Aabb::empty(), |all, section| all.union(&section.bounds))
    }

    /// The path of the box at an offset of a moving section.
    #[inline]
    pub fn path(&self, at: usize) -> Path<T> {
        Path { start: self.boxes.view().aabb(at), end: self.end_boxes.view().aabb(at) }
    }

    /// The offset of each of the level's buckets, then the end.
    #[inline(always)]
    pub fn buckets(&self, level: &Level<T>) -> &[u32] {
        &self.table[level.table..level.table + level.lattice.hash.buckets() + 1]
    }

    #[inline(always)]
    pub(super) fn level_view<'a>(&'a self, level: &'a Level<T>) -> LevelView<'a, T> {
        LevelView { level, bucket_starts: self.buckets(level), boxes: self.boxes() }
    }

    #[inline(always)]
    pub(super) fn bvh_view<'a>(&'a self, bvh: &'a Bvh) -> BvhView<'a, T> {
        let (bounds, boxes) = (self.bvh_nodes.bounds.view(), self.boxes());
        let (end_bounds, end_boxes) =
            if bvh.moving { (self.bvh_nodes.end_bounds.view(), self.end_boxes.view()) } else { (bounds, boxes) };
        BvhView {
            bvh,
            nodes: &self.bvh_nodes.nodes,
            tags: &self.bvh_nodes.tags,
            bounds: [bounds, end_bounds],
            boxes: [boxes, end_boxes],
        }
    }

    /// Finds the section's boxes that pass the probe's test, each once.
    #[inline(never)]
    pub fn search<P: Probe<T>>(
        &self,
        section: &Section<T>,
        probe: &P,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        match &section.kind {
            Kind::Level(level) => {
                dispatch!(simd => self.level_view(level).search(simd, probe, search, found))
            }
            Kind::Bvh(bvh) => {
                dispatch!(simd => self.bvh_view(bvh).search(simd, probe, search, found))
            }
        }
    }

    /// Like `search`, by reading a run of a level's boxes.
    #[inline(never)]
    pub fn read<P: Probe<T>>(
        &self,
        level: &Level<T>,
        run: Range<usize>,
        probe: &P,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        dispatch!(simd => self.level_view(level).test_run(simd, probe, run, None, search, found))
    }

    /// Visits the id of each box that passes the probe's test, and adds the boxes tested to `tested`.
    #[inline]
    pub fn for_each_id(
        &self,
        probe: &impl Probe<T>,
        tested: &mut u64,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (ids, mut search) = (self.boxes().ids, Search::default());
        let mut found = |block: usize, mask: u32| set_lanes(mask).try_for_each(|lane| visit(ids[block + lane]));
        let outcome = self.sections.iter().try_for_each(|section| self.search(section, probe, &mut search, &mut found));
        *tested += search.tested;
        outcome
    }

    /// Like `search`, for a probe whose limit falls as it finds things.
    #[inline(never)]
    pub fn search_nearest<P: Ranking<T>>(&self, section: &Section<T>, probe: &P, found: Found) -> ControlFlow<()> {
        match &section.kind {
            Kind::Level(_) => self.search(section, probe, &mut Search::default(), found),
            Kind::Bvh(bvh) => {
                dispatch!(simd => self.bvh_view(bvh).search_nearest(simd, probe, found))
            }
        }
    }

    /// Tests one block of still boxes again, after the probe's limit has fallen.
    #[inline(never)]
    pub fn retest<P: Probe<T>>(&self, at: usize, probe: &P) -> u32 {
        let block = self.boxes().block(at);
        dispatch!(simd => probe.test(simd, block, block))
    }

    /// Finds at least the level's boxes that `path` touches, each at most once.
    #[inline(never)]
    fn walk(&self, level: &Level<T>, path: &Path<T>, search: &mut Search, found: Found) -> ControlFlow<()> {
        dispatch!(simd => self.level_view(level).walk(simd, path, search, found))
    }

    /// Finds at least the section's boxes that `path` overlaps at one same time, each at most once.
    /// Where nothing moves it finds exactly those.
    #[inline]
    pub fn follow(&self, section: &Section<T>, path: &Path<T>, search: &mut Search, found: Found) -> ControlFlow<()> {
        if path.start == path.end && !section.is_moving() {
            self.search(section, &path.start, search, found)
        } else if let Some(level) = section.level() {
            self.walk(level, path, search, found)
        } else {
            self.search(section, path, search, found)
        }
    }

    /// Visits the bounds over the step and the depth of each node of its BVHs, parents first.
    pub fn for_each_node(&self, visit: &mut dyn FnMut(Aabb<T>, usize) -> ControlFlow<()>) -> ControlFlow<()> {
        self.sections.iter().try_for_each(|section| {
            let Kind::Bvh(bvh) = &section.kind else { return ControlFlow::Continue(()) };
            visit(section.bounds, 0)?;
            self.bvh_view(bvh).for_each_node(bvh.top.clone(), 1, visit)
        })
    }

    pub fn bytes(&self) -> usize {
        let lists = buffer::bytes(&self.table) + buffer::bytes(&self.sections);
        lists
            + self.boxes.bytes()
            + self.end_boxes.bytes()
            + self.bvh_nodes.bytes()
            + self.spare_trees.bytes()
            + self.bands.bytes()
            + self.planner.bytes()
    }
}
