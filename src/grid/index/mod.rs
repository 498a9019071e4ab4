//! The sorted structure behind every front: boxes in, overlaps out. It knows nothing of bodies.
//!
//! All boxes share one set of columns, cut into *layers*. A layer is a level of cells or a tree.

mod balls;
mod build;
mod columns;
mod hash;
mod hits;
mod jobs;
mod lattice;
mod level;
mod nearby;
mod nodes;
mod partition;
mod plan;
mod probe;
#[cfg(feature = "structures")]
mod refit;
mod scan;
mod sort;
mod split;
mod tree;
mod walk;

pub(crate) use columns::{Item, View};
pub(crate) use hash::{CellHash, bulk_extent};
pub(crate) use jobs::Schedule;
pub(crate) use partition::partition;
pub(crate) use plan::{CellSize, Planner};
pub(crate) use probe::{Ball, Beam, Path, Probe, Ranking};

use crate::geometry::{Aabb, Scalar};
use crate::support::flow::Step;
use crate::support::simd::dispatch;
use crate::support::{buffer, simd};
use alloc::vec::Vec;
use columns::Columns;
use core::ops::Range;
use level::{Cells, Level};
use nodes::{Forest, Tree};
use tree::Branches;
use walk::Stretch;

/// Takes the position of a block and a mask of its lanes, which is never empty.
pub(crate) type Found<'a> = &'a mut dyn FnMut(usize, u32) -> Step;

#[derive(Default)]
pub(crate) struct Search {
    /// Boxes before this position are left out.
    pub from: usize,
    pub tested: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Structure<T> {
    Level(Level<T>),
    Tree(Tree),
}

#[derive(Clone, Debug)]
pub(crate) struct Layer<T> {
    /// Never empty.
    pub positions: Range<usize>,
    /// Over the whole step.
    pub bounds: Aabb<T>,
    pub group: usize,
    pub structure: Structure<T>,
}

impl<T> Layer<T> {
    pub fn is_moving(&self) -> bool {
        matches!(&self.structure, Structure::Tree(tree) if tree.moving)
    }

    pub fn level(&self) -> Option<&Level<T>> {
        match &self.structure {
            Structure::Level(level) => Some(level),
            Structure::Tree(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index<T> {
    pub layers: Vec<Layer<T>>,
    /// Moving layers come first, so that `ends` is no longer than they are.
    starts: Columns<T>,
    ends: Columns<T>,
    /// The bucket starts of all levels.
    table: Vec<u32>,
    table_len: usize,
    /// Whether every box is a point, in which case searches read only its min corner.
    pub points_only: bool,
    forest: Forest<T>,
    planner: Planner,
    sorter: sort::Sorter<T>,
}

impl<T: Scalar> Index<T> {
    pub fn len(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.positions.end)
    }

    /// The boxes at the start of the step.
    #[inline(always)]
    pub fn boxes(&self) -> View<'_, T> {
        let View { coords: [x, y, z, ..], ids } = self.starts.view();
        if self.points_only { View { coords: [x, y, z, x, y, z], ids } } else { self.starts.view() }.equalised()
    }

    pub fn bounds(&self) -> Aabb<T> {
        self.layers.iter().fold(Aabb::empty(), |all, layer| all.union(&layer.bounds))
    }

    /// The path of the box at a position of a moving layer.
    #[inline]
    pub fn path(&self, at: usize) -> Path<T> {
        Path { start: self.starts.view().aabb(at), end: self.ends.view().aabb(at) }
    }

    /// The position of each of the level's buckets, then the end.
    #[inline(always)]
    pub fn buckets(&self, level: &Level<T>) -> &[u32] {
        &self.table[level.table..level.table + level.lattice.hash.buckets() + 1]
    }

    #[inline(always)]
    fn cells<'a>(&'a self, level: &'a Level<T>) -> Cells<'a, T> {
        Cells { level, starts: self.buckets(level), boxes: self.boxes() }
    }

    #[inline(always)]
    fn branches<'a>(&'a self, tree: &'a Tree) -> Branches<'a, T> {
        let (bounds, boxes) = (self.forest.starts.view(), self.boxes());
        let (end_bounds, end_boxes) =
            if tree.moving { (self.forest.ends.view(), self.ends.view()) } else { (bounds, boxes) };
        Branches { tree, nodes: &self.forest.nodes, bounds: [bounds, end_bounds], boxes: [boxes, end_boxes] }
    }

    /// Finds the layer's boxes that pass the probe's test, each once.
    #[inline(never)]
    pub fn search<P: Probe<T>>(&self, layer: &Layer<T>, probe: &P, search: &mut Search, found: Found) -> Step {
        match &layer.structure {
            Structure::Level(level) => {
                dispatch!(simd => self.cells(level).search(simd, probe, search, found))
            }
            Structure::Tree(tree) => {
                dispatch!(simd => self.branches(tree).search(simd, probe, search, found))
            }
        }
    }

    /// Visits the id of each box that passes the probe's test, and adds the boxes tested to `tested`.
    #[inline]
    pub fn for_each_id(&self, probe: &impl Probe<T>, tested: &mut u64, mut visit: impl FnMut(u32) -> Step) -> Step {
        let (ids, mut search) = (self.boxes().ids, Search::default());
        let mut found = |block: usize, mask: u32| simd::set_lanes(mask).try_for_each(|lane| visit(ids[block + lane]));
        let outcome = self.layers.iter().try_for_each(|layer| self.search(layer, probe, &mut search, &mut found));
        *tested += search.tested;
        outcome
    }

    /// Like `search`, for a probe whose limit falls as it finds things.
    #[inline(never)]
    pub fn search_nearest<P: Ranking<T>>(&self, layer: &Layer<T>, probe: &P, found: Found) -> Step {
        match &layer.structure {
            Structure::Level(_) => self.search(layer, probe, &mut Search::default(), found),
            Structure::Tree(tree) => {
                dispatch!(simd => self.branches(tree).search_nearest(simd, probe, found))
            }
        }
    }

    /// Tests one block of still boxes again, after the probe's limit has fallen.
    #[inline(never)]
    pub fn retest<P: Probe<T>>(&self, at: usize, probe: &P) -> u32 {
        let block = self.boxes().block(at);
        dispatch!(simd => probe.test(simd, block, block))
    }

    /// Finds at least the level's boxes that `path` touches during `stretch`, each at most once.
    #[inline(never)]
    pub fn walk<P: Probe<T>>(
        &self,
        level: &Level<T>,
        path: (&Path<T>, &P),
        stretch: Stretch,
        search: &mut Search,
        found: Found,
    ) -> Step {
        dispatch!(simd => self.cells(level).walk(simd, path, stretch, search, found))
    }

    /// Finds at least the layer's boxes that `path` overlaps at one same time, each at most once.
    /// Where nothing moves it finds exactly those.
    #[inline]
    pub fn follow(&self, layer: &Layer<T>, path: &Path<T>, search: &mut Search, found: Found) -> Step {
        if path.start == path.end && !layer.is_moving() {
            self.search(layer, &path.start, search, found)
        } else if let Some(level) = layer.level() {
            self.walk(level, (path, path), (0.0, 1.0), search, found)
        } else {
            self.search(layer, path, search, found)
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = buffer::bytes(&self.table) + buffer::bytes(&self.layers);
        lists
            + self.starts.bytes()
            + self.ends.bytes()
            + self.forest.bytes()
            + self.sorter.bytes()
            + self.planner.bytes()
    }
}
