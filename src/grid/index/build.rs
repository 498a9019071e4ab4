//! Adds layers to the index.

use super::level::Level;
use super::plan::{CellSize, Planner};
use super::{Index, Item, Layer, Path, Structure, split};
use crate::geometry::{Aabb, Scalar, narrow3};
use crate::support::buffer;
use crate::support::math::{Vec3, max};
use crate::support::threads::Threads;

const MOST_LEVELS: usize = 4;
/// Fewer boxes than this go in a tree, which for so few is a short list.
const SMALLEST_LEVEL: usize = 96;
/// A level whose buckets turn out fuller than this is dropped for a tree: the sample missed a
/// crowd, or the layout folds badly under the hash.
const CROWDED: f64 = 64.0;
const CHUNK: usize = 4096;

impl<T: Scalar> Index<T> {
    /// Empties the index, and makes room for `boxes`, of which `moving` are paths.
    pub fn reset(&mut self, boxes: usize, moving: usize) {
        self.layers.clear();
        self.forest.nodes.clear();
        self.table_len = 0;
        self.starts.resize(boxes);
        self.ends.resize(moving);
        // Any frame may find a few misfits or need the larger table, and must not allocate then.
        buffer::reserve(&mut self.layers, 2 * MOST_LEVELS);
        buffer::reserve(&mut self.table, Planner::most_buckets(boxes - boxes / 4) + 64);
        self.forest.reserve(boxes / 16);
    }

    /// Adds boxes as levels, finest first, and a tree for what is left. Overwrites `items`.
    #[inline(never)]
    pub fn add_boxes(&mut self, mut items: &mut [Item<T>], group: usize, mut setting: CellSize) {
        for _ in 0..MOST_LEVELS {
            let chosen = matches!(setting, CellSize::Exactly(_));
            if items.is_empty() || (items.len() < SMALLEST_LEVEL && !chosen) {
                break;
            }
            let Some(lattice) = self.planner.plan(items, core::mem::take(&mut setting)) else { break };
            let (base, table) = (self.len(), self.table_len);
            let table_end = table + lattice.hash.buckets() + 1;
            if self.table.len() < table_end {
                buffer::resize(&mut self.table, table_end, 0);
            }
            let out = self.starts.range_mut(base..base + items.len());
            let sorted = self.sorter.sort(items, &lattice, &mut self.table[table..table_end], out, base);
            if sorted.len < items.len() {
                self.sorter.keep_misfits(items, &lattice);
            }
            if sorted.len == 0 || sorted.load > CROWDED {
                // The sort leaves the items in an order that depends on the threads, and the columns don't.
                let columns = self.starts.view();
                let item = |at: usize| Item { aabb: columns.aabb(base + at), id: columns.ids[base + at], key: 0 };
                Threads::for_work(sorted.len).fill(&mut items[..sorted.len], item);
                if chosen {
                    continue;
                }
                break;
            }
            let spacing = spacing(lattice.edges(), &sorted.cover.bounds.size(), sorted.load);
            let first_cell = core::array::from_fn(|a| lattice.locate(a, sorted.cover.bounds.min[a]).0);
            let structure =
                Structure::Level(Level { lattice, first_cell, cover: sorted.cover, table, load: sorted.load, spacing });
            self.layers.push(Layer {
                positions: base..base + sorted.len,
                bounds: sorted.cover.bounds,
                group,
                structure,
            });
            self.table_len = table_end;
            items = &mut items[sorted.len..];
        }
        self.add_tree(items, group);
    }

    pub fn add_tree(&mut self, items: &mut [Item<T>], group: usize) {
        if items.is_empty() {
            return;
        }
        split::order(items);
        let base = self.len();
        let chunks = self.starts.range_mut(base..base + items.len()).chunks(CHUNK).zip(items.chunks(CHUNK));
        Threads::for_work(items.len())
            .for_each(chunks, |(out, items)| out.fill(|at, _| (items[at].aabb, items[at].id)));
        self.plant(items, group, false);
    }

    /// Adds a tree of paths, ordered by where they are early and late in the step. It must come
    /// before any layer of boxes.
    #[inline(never)]
    pub fn add_paths(&mut self, items: &mut [Item<T>], group: usize, path: &(dyn Fn(usize) -> Path<T> + Sync)) {
        if items.is_empty() {
            return;
        }
        let (threads, base) = (Threads::for_work(4 * items.len()), self.len());
        threads.for_each(items.chunks_mut(CHUNK), |items| {
            for item in items {
                let Path { start, end } = path(item.id as usize);
                let at = |time: f64| narrow3::<T, [T; 3]>(start.centre() * (1.0 - time) + end.centre() * time);
                // Clamping also clears any NaN from a closure that changed its answer.
                item.aabb = Aabb { min: at(0.25), max: at(0.75) }.intersection(&Aabb::everything());
            }
        });
        split::order(items);
        let range = base..base + items.len();
        let columns = self.starts.range_mut(range.clone()).chunks(CHUNK).zip(self.ends.range_mut(range).chunks(CHUNK));
        threads.for_each(columns.zip(items.chunks(CHUNK)), |((starts, ends), items)| {
            starts.fill(|at, _| (path(items[at].id as usize).start, items[at].id));
            ends.fill(|at, _| (path(items[at].id as usize).end, items[at].id));
        });
        self.plant(items, group, true);
    }

    fn plant(&mut self, items: &[Item<T>], group: usize, moving: bool) {
        let base = self.len();
        let tree = self.forest.plant(items, base, self.starts.view(), moving.then(|| self.ends.view()));
        let [start, end] = self.branches(&tree).bounds.map(|nodes| nodes.bounds(tree.top.clone()));
        let (positions, bounds) = (base..base + items.len(), start.union(&end));
        self.layers.push(Layer { positions, bounds, group, structure: Structure::Tree(tree) });
    }
}

/// From the room that each box has in its cell, along the axes that the level spreads over.
fn spacing(edges: [f64; 3], extent: &Vec3, load: f64) -> f64 {
    let spread = (0..3).filter(|&a| extent[a] > 0.25 * edges[a]);
    let room = spread.clone().map(|a| libm::log(edges[a])).sum::<f64>() - libm::log(max(load - 1.0, 0.1));
    libm::exp(room / spread.count().max(1) as f64)
}
