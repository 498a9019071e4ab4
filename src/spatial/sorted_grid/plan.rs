//! Chooses the cells of a level from a sample of its boxes, or finds that a BVH is cheaper.
//!
//! Costs are rough nanoseconds a box. They only have to rank the choices. The constants are set by the
//! `leads` benchmark.

use super::hash::{CellHash, bulk_extent};
use super::lattice::Lattice;
use crate::geometry::{Aabb, Float, Scalar, widen3};
use crate::support::buffer;
use crate::support::math::{Vec3, max, max_norm, median, min, rough_cbrt, rough_power, sample, sqrt};
use crate::support::partition::partition;
use crate::support::simd::LANES;
use alloc::vec::Vec;

/// Other boxes in a box's cell. Fewer leaves lanes idle, and more makes the runs long.
const BEST_LOAD: f64 = 3.0;
/// How much wider than long a cell may grow, for pairs and for searches of a given radius. Wide cells spare
/// most boxes the neighbouring rows.
const WIDENING: [f64; 2] = [8.0, 4.0];
/// Cells with so many times that load are not worth costing.
const HOPELESS: f64 = 30.0;
const LEVEL_COST: f64 = 16.0;
const BVH_COST: f64 = 150.0;
pub(crate) const BVH_QUERY_COST: f64 = 90.0;
const BLOCK_COST: f64 = 4.0;

/// How the finest cells are chosen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum CellSize {
    #[default]
    Automatic,
    /// The same, if a level costs less than [slabs](crate::spatial::bvh::slabs) would.
    UnlessSlabs,
    /// Cubes of this edge.
    Exactly(f64),
    /// As wide as this, or wider where the boxes are sparse.
    AtLeast(f64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    /// Min corners and sizes.
    boxes: Vec<[Vec3; 2]>,
    /// How many of them, at the front, are candidates for the level.
    kept: usize,
    /// Cell fingerprints and counts. A cell that finds its slot taken takes it over.
    seen: Vec<[u16; 2]>,
    population: usize,
    /// What rounding can add to a box's size on its way to cells, at the usual distance from the origin.
    rounding: Vec3,
}

/// The sampled boxes up to some size, as a candidate for the level.
struct Share {
    widest: Vec3,
    mean: Vec3,
    fraction: f64,
}

impl Planner {
    pub fn most_buckets(boxes: usize) -> usize {
        boxes.next_power_of_two().max(CellHash::FEWEST_BUCKETS)
    }

    pub fn samples(boxes: usize) -> usize {
        (boxes / 12).min(6 * boxes.isqrt()).max(64)
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.boxes) + buffer::bytes(&self.seen)
    }

    /// Gives the extent of the bulk of the boxes.
    fn take_sample<T: Scalar>(&mut self, population: usize, aabb: impl Fn(usize) -> Aabb<T>) -> Vec3 {
        let count = Self::samples(population);
        self.population = population;
        self.boxes.clear();
        buffer::reserve(&mut self.boxes, count);
        self.boxes.extend(sample(population, count).map(aabb).map(|aabb| [widen3(aabb.min), aabb.size()]));
        self.kept = self.boxes.len();
        let distances =
            |a: usize| [0, 1, 2, 3, 4].map(|k| self.boxes.get(k).map_or(0.0, |[corner, _]| corner[a].abs()));
        self.rounding = Vec3::from_fn(|a, _| 3.0 * T::ROUNDOFF * median(&mut distances(a)));
        bulk_extent(self.boxes.iter().map(|[corner, _]| (*corner).into())).into()
    }

    /// The edge of cubes with about this load, and how many the boxes stretch over on each axis.
    pub fn cubes(
        &mut self,
        population: usize,
        aabb: impl Fn(usize) -> Aabb<f64>,
        least: f64,
        load: f64,
    ) -> (f64, Vec3) {
        let extent = self.take_sample(population, aabb);
        let least = max(max_norm(&self.share_up_to(f64::INFINITY).mean), least);
        let mut edge = max(libm::cbrt(extent.add_scalar(least).product() * load / population as f64), least);
        for _ in 0..6 {
            let ratio = load / max(self.load(&Vec3::repeat(edge)), 0.5);
            if (0.85..1.15).contains(&ratio) {
                break;
            }
            edge = max(edge * libm::cbrt(ratio), least);
        }
        (edge, (extent * 1.1 / edge).add_scalar(1.0))
    }

    pub fn plan<T: Scalar>(
        &mut self,
        population: usize,
        aabb: impl Fn(usize) -> Aabb<T>,
        setting: CellSize,
    ) -> Option<Lattice<T>> {
        let extent = self.take_sample(population, aabb);
        let edges = match setting {
            CellSize::Exactly(edge) => Vec3::repeat(edge),
            CellSize::AtLeast(edge) => self.cheapest_edges(&extent, edge, BVH_COST)?,
            CellSize::Automatic => self.cheapest_edges(&extent, 0.0, BVH_COST)?,
            CellSize::UnlessSlabs => self.cheapest_edges(&extent, 0.0, slab_cost(population))?,
        };
        let cells = (extent * 1.1).component_div(&edges).add_scalar(1.0);
        let wanted = min(0.8 * cells.product(), 0.7 * population as f64) as usize;
        let buckets = Self::most_buckets(wanted.max(population / 4));
        Some(Lattice::new(edges.into(), CellHash::new(cells.into(), buckets)))
    }

    /// Tries leaving ever more of the largest boxes to later levels.
    fn cheapest_edges(&mut self, extent: &Vec3, least_width: f64, ceiling: f64) -> Option<Vec3> {
        let (mut best, mut best_cost, mut size_limit) = (None, ceiling, f64::INFINITY);
        loop {
            let share = self.share_up_to(size_limit);
            if share.fraction < 0.3 || (1.0 - share.fraction) * BVH_COST + LEVEL_COST > best_cost {
                return best;
            }
            let (edges, load, widened) = self.tune(&share, extent, least_width);
            let hopeless = load > HOPELESS * BEST_LOAD;
            let cost = if hopeless { f64::MAX } else { self.cost(&share, &edges, load, extent) };
            if cost < best_cost {
                (best, best_cost) = (Some(edges), cost);
            }
            let largest = max_norm(&share.widest);
            if widened || largest == 0.0 {
                return best;
            }
            size_limit =
                min(largest, f64::MAX) * if hopeless { max(rough_cbrt(4.0 * BEST_LOAD / load), 0.25) } else { 0.7 };
            // A subnormal size does not shrink.
            if size_limit >= largest {
                return best;
            }
        }
    }

    /// Keeps the boxes up to a size, which must be no more than the last.
    fn share_up_to(&mut self, size_limit: f64) -> Share {
        if size_limit < f64::INFINITY {
            self.kept = partition(&mut self.boxes[..self.kept], &|[_, size]| max_norm(size) <= size_limit);
        }
        let (mut widest, mut total, count) = (Vec3::zeros(), Vec3::zeros(), self.kept as f64);
        for [_, size] in &self.boxes[..self.kept] {
            widest = widest.zip_map(size, max);
            total += size;
        }
        Share { widest, mean: total / max(count, 1.0), fraction: count / self.boxes.len() as f64 }
    }

    /// Widens the cells towards `BEST_LOAD`. Gives them, their load, and whether there was room.
    fn tune(&mut self, share: &Share, extent: &Vec3, least_width: f64) -> (Vec3, f64, bool) {
        // The allowance absorbs the rounding in boxes of one nominal size.
        let (tight, widening) =
            ((share.widest * 1.02).sup(&(share.widest + self.rounding)), WIDENING[usize::from(least_width > 0.0)]);
        let edges = |width: f64| tight.zip_map(&Vec3::new(width / widening, width, width), max);
        let narrowest = max(max(min(min(tight.x * widening, tight.y), tight.z), least_width), 1e-300);
        let even_load = |width: f64| {
            let cells = extent.component_div(&edges(width)).map(|cells| max(cells, 1.0));
            share.fraction * self.population as f64 / cells.product()
        };
        let mut width = max(narrowest, max_norm(extent) / self.population as f64);
        for _ in 0..5 {
            width = max(narrowest, width * rough_cbrt(BEST_LOAD / even_load(width)));
        }
        let mut load = self.load(&edges(width));
        for _ in 0..6 {
            let too_full = load > 1.5 * BEST_LOAD && width > narrowest;
            if !too_full && (load > BEST_LOAD / 2.0 || width > max_norm(extent)) {
                break;
            }
            width = max(narrowest, width * rough_power(BEST_LOAD / max(load, 0.2), 0.4));
            load = self.load(&edges(width));
        }
        (edges(width), load, width > max_norm(&tight))
    }

    /// The mean number of other boxes in a box's cell, from how often samples share a cell.
    fn load(&mut self, edges: &Vec3) -> f64 {
        let slots = 4 * self.boxes.len();
        self.seen.clear();
        buffer::resize(&mut self.seen, slots, [0; 2]);
        let scale = edges.map(|edge| 1.0 / edge);
        let (mut meetings, kept) = (0u64, self.kept);
        for [corner, _] in &self.boxes[..kept] {
            let print = (0..3).fold(0u64, |print, a| {
                let cell = (corner[a] * scale[a] + f64::ROUNDER).to_bits();
                (print.rotate_left(26) ^ cell).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            let (slot, print) = (&mut self.seen[(((print >> 32) * slots as u64) >> 32) as usize], (print >> 24) as u16);
            let earlier = core::hint::select_unpredictable(slot[0] == print, slot[1], 0);
            meetings += u64::from(earlier);
            *slot = [print, earlier.saturating_add(1)];
        }
        let (sampled, population) = (self.boxes.len() as f64, self.population as f64);
        // A box that is drawn twice meets itself.
        let itself = if sampled < population { 1.0 } else { 0.0 };
        max(2.0 * meetings as f64 / max(kept as f64, 1.0) * population / sampled - itself, 0.0)
    }

    fn cost(&self, share: &Share, edges: &Vec3, load: f64, extent: &Vec3) -> f64 {
        let (ahead, behind) = (share.mean.component_div(edges), share.widest.component_div(edges));
        let runs = 1.0 + ahead.y + ahead.z * (1.0 + ahead.y + behind.y);
        let scan = runs * run_cost((1.0 + ahead.x + behind.x) * load);
        let members = share.fraction * self.population as f64;
        let queries: f64 = (self.boxes[self.kept..].iter())
            .map(|[_, size]| {
                query_cost(
                    &(size.zip_map(extent, min) + share.widest).component_div(edges).add_scalar(1.0),
                    load,
                    members,
                )
            })
            .sum();
        let across = min(queries / self.boxes.len() as f64, share.fraction * BVH_QUERY_COST);
        share.fraction * (LEVEL_COST + scan) + (1.0 - share.fraction) * BVH_COST + across
    }
}

/// For a scene that is hard on a grid, and so has much overlap along any axis.
fn slab_cost(boxes: usize) -> f64 {
    LEVEL_COST + boxes as f64 / 20.0
}

fn run_cost(boxes: f64) -> f64 {
    // A run of more than one block ends in a branch that is hard to predict.
    BLOCK_COST * (1.0 + boxes / LANES as f64 + min(sqrt(max(boxes - 9.0, 0.0)) / 3.0, 1.0))
}

/// Of a range query over so many cells on each axis.
pub(crate) fn query_cost(cells: &Vec3, load: f64, members: f64) -> f64 {
    30.0 + min(cells.y * cells.z * run_cost(cells.x * load), run_cost(members))
}
