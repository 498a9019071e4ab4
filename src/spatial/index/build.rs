//! Adds sections to the index.

use super::sections::{Index, Kind, Section};
use crate::geometry::{Aabb, Scalar, Tag, narrow3};
use crate::spatial::bvh::nodes::Bvh;
use crate::spatial::bvh::{slabs, split};
use crate::spatial::probe::Path;
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::bands::Source;
use crate::spatial::sorted_grid::lattice::{Cover, Lattice};
use crate::spatial::sorted_grid::level::Level;
use crate::spatial::sorted_grid::plan::{CellSize, Planner};
use crate::spatial::sorted_grid::sort::sort;
use crate::support::buffer;
use crate::support::math::{Vec3, max};
use crate::support::threads::{CHUNK, Threads};
use crate::support::threshold::threshold;

/// Each level spares the BVH some boxes, and costs a search of every other section.
const MOST_LEVELS: usize = 4;
/// Fewer boxes than this go in a BVH, which for so few is a short list.
const SMALLEST_LEVEL: usize = threshold(96, 6);
/// A level whose buckets turn out fuller than this is dropped for a BVH: the sample missed a
/// crowd, or the layout folds badly under the hash.
const CROWDED: f64 = threshold(200, 12) as f64;

/// The cells of a first level, and what the proxies cover in them.
pub(crate) type Banded<T> = (Lattice<T>, Cover<T>);

/// What a BVH's boxes were ordered as.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Boxes,
    Paths,
    Slabs,
}

impl<T: Scalar> Index<T> {
    /// Empties the index, and makes room for `boxes`, of which `moving` are paths.
    pub fn reset(&mut self, boxes: usize, moving: usize) {
        self.sections.clear();
        self.spare_trees.forget();
        self.bvh_nodes.nodes.clear();
        self.bvh_nodes.tags.clear();
        self.table_len = 0;
        self.boxes.resize(boxes);
        self.end_boxes.resize(moving);
        // Any step may find a few misfits or need the larger table, and must not allocate then.
        self.sections.reserve_exact(2 * MOST_LEVELS);
        buffer::reserve(&mut self.table, Planner::most_buckets(boxes - boxes / 4) + 64);
        self.bvh_nodes.reserve(boxes / 16);
    }

    /// Adds boxes as levels, finest first, and a BVH for what is left. Overwrites `proxies`.
    pub fn add_boxes(&mut self, proxies: &mut [Proxy<T>], group: usize, setting: CellSize) {
        let rest = self.add_levels(proxies, group, setting, None);
        self.add_bvh(rest, group);
    }

    /// Plans a first level from a sample, and fills `proxies` from `source` straight into its bands. That spares
    /// a pass over them. It changes only scratch space.
    pub fn band(
        &mut self,
        proxies: &mut [Proxy<T>],
        setting: CellSize,
        sampled: &dyn Fn(usize) -> Aabb<T>,
        source: Source<T>,
    ) -> Option<Banded<T>> {
        let lattice = self.planner.plan(proxies.len(), sampled, setting)?;
        Some((lattice, self.bands.fill(proxies, &lattice, source)))
    }

    /// Gives the boxes that suit no level. `banded` is from `band`, if that filled the proxies.
    #[inline(never)]
    pub fn add_levels<'a>(
        &mut self,
        mut proxies: &'a mut [Proxy<T>],
        group: usize,
        mut setting: CellSize,
        mut banded: Option<Banded<T>>,
    ) -> &'a mut [Proxy<T>] {
        for _ in 0..MOST_LEVELS {
            let chosen = matches!(setting, CellSize::Exactly(_));
            if proxies.is_empty() || (proxies.len() < SMALLEST_LEVEL && !chosen) {
                break;
            }
            let ((planned, cover), setting) = (banded.take().unzip(), core::mem::take(&mut setting));
            let plan = || self.planner.plan(proxies.len(), |at| proxies[at].aabb(), setting);
            let Some(lattice) = planned.or_else(plan) else { break };
            let (base, table) = (self.len(), self.table_len);
            let table_end = table + lattice.hash.buckets() + 1;
            if self.table.len() < table_end {
                buffer::resize(&mut self.table, table_end, 0);
            }
            let out = self.boxes.range_mut(base..base + proxies.len());
            let sorted =
                sort(proxies, (&mut self.bands, cover), &lattice, &mut self.table[table..table_end], (out, base));
            if sorted.len == 0 || sorted.load > CROWDED {
                // The sort leaves the proxies in an order that depends on the threads, and the arrays don't.
                let arrays = self.boxes.view();
                let proxy = |at: usize| Proxy::new(arrays.aabb(base + at), arrays.ids[base + at]);
                Threads::for_work(sorted.len).fill(&mut proxies[..sorted.len], proxy);
                if chosen {
                    continue;
                }
                break;
            }
            let spacing = spacing(lattice.edges(), &sorted.cover.bounds.size(), sorted.load);
            let first_cell = core::array::from_fn(|a| lattice.locate(a, sorted.cover.bounds.min[a]).0);
            let kind =
                Kind::Level(Level { lattice, first_cell, cover: sorted.cover, table, load: sorted.load, spacing });
            self.sections.push(Section { range: base..base + sorted.len, bounds: sorted.cover.bounds, group, kind });
            self.table_len = table_end;
            proxies = &mut proxies[sorted.len..];
        }
        proxies
    }

    pub fn add_bvh(&mut self, proxies: &mut [Proxy<T>], group: usize) {
        self.add_tagged_bvh(proxies, group, &[]);
    }

    /// `tags` are by id. They must be the same for all the BVHs of an index, and may be none.
    #[inline(never)]
    pub fn add_tagged_bvh(&mut self, proxies: &mut [Proxy<T>], group: usize, tags: &[Tag]) {
        if proxies.is_empty() {
            return;
        }
        split::order_tagged(proxies, tags);
        let base = self.len();
        let chunks = self.boxes.range_mut(base..base + proxies.len()).chunks(CHUNK).zip(proxies.chunks(CHUNK));
        Threads::for_work(proxies.len())
            .for_each(chunks, |(out, proxies)| out.fill(|at, _| (proxies[at].aabb(), proxies[at].id())));
        self.push_bvh(proxies.len(), split::leaves(proxies), (group, tags), Order::Boxes);
    }

    /// Adds a BVH of paths, ordered by where they are early and late in the step. It must come
    /// before any section of boxes.
    #[inline(never)]
    pub fn add_paths(
        &mut self,
        proxies: &mut [Proxy<T>],
        group: usize,
        tags: &[Tag],
        path: &(dyn Fn(usize) -> Path<T> + Sync),
    ) {
        if proxies.is_empty() {
            return;
        }
        debug_assert!(self.sections.iter().all(Section::is_moving), "paths come before boxes");
        let (threads, base) = (Threads::for_work(4 * proxies.len()), self.len());
        threads.for_each(proxies.chunks_mut(CHUNK), |proxies| {
            for proxy in proxies {
                let Path { start, end } = path(proxy.id() as usize);
                let at = |time: f64| narrow3::<T, [T; 3]>(start.centre() * (1.0 - time) + end.centre() * time);
                // Clamping also clears any NaN from a closure that changed its answer.
                *proxy =
                    Proxy::new(Aabb { min: at(0.25), max: at(0.75) }.intersection(&Aabb::everything()), proxy.id());
            }
        });
        split::order(proxies);
        let range = base..base + proxies.len();
        let arrays =
            self.boxes.range_mut(range.clone()).chunks(CHUNK).zip(self.end_boxes.range_mut(range).chunks(CHUNK));
        threads.for_each(arrays.zip(proxies.chunks(CHUNK)), |((boxes, end_boxes), proxies)| {
            const BATCH: usize = 32;
            let (outs, mut paths) = (
                boxes.chunks(BATCH).zip(end_boxes.chunks(BATCH)),
                [Path { start: Aabb::empty(), end: Aabb::empty() }; BATCH],
            );
            for ((boxes, end_boxes), proxies) in outs.zip(proxies.chunks(BATCH)) {
                paths.iter_mut().zip(proxies).for_each(|(out, proxy)| *out = path(proxy.id() as usize));
                boxes.fill(|at, _| (paths[at].start, proxies[at].id()));
                end_boxes.fill(|at, _| (paths[at].end, proxies[at].id()));
            }
        });
        self.push_bvh(proxies.len(), split::leaves(proxies), (group, tags), Order::Paths);
    }

    /// For a few boxes that are all of their index.
    #[inline(never)]
    pub fn add_slabs(&mut self, proxies: &[Proxy<T>], tags: &[Tag]) {
        debug_assert!(self.sections.is_empty());
        if !proxies.is_empty() {
            slabs::sort(proxies, self.boxes.range_mut(0..proxies.len()));
            self.push_bvh(proxies.len(), slabs::leaves(proxies.len()), (0, tags), Order::Slabs);
        }
    }

    fn push_bvh(
        &mut self,
        len: usize,
        leaves: impl Iterator<Item = (usize, u32)>,
        (group, tags): (usize, &[Tag]),
        order: Order,
    ) {
        let range = self.len()..self.len() + len;
        let end_boxes = (order == Order::Paths).then(|| self.end_boxes.view());
        let bvh = self.bvh_nodes.build(range.clone(), leaves, self.boxes.view(), end_boxes);
        let bvh = Bvh { in_slabs: order == Order::Slabs, ..bvh };
        if !tags.is_empty() {
            self.bvh_nodes.tag(&bvh, self.boxes.view().ids, tags);
        }
        let mut bounds = self.bvh_nodes.bounds.view().bounds(bvh.top.clone());
        if bvh.moving {
            bounds = bounds.union(&self.bvh_nodes.end_bounds.view().bounds(bvh.top.clone()));
        }
        self.sections.push(Section { range, bounds, group, kind: Kind::Bvh(bvh) });
    }
}

/// From the room that each box has in its cell, along the axes that the level spreads over.
fn spacing(edges: [f64; 3], extent: &Vec3, load: f64) -> f64 {
    let spread = (0..3).filter(|&a| extent[a] > 0.25 * edges[a]);
    let room = spread.clone().map(|a| libm::log(edges[a])).sum::<f64>() - libm::log(max(load - 1.0, 0.1));
    libm::exp(room / spread.count().max(1) as f64)
}
