//! The points, and their images around the periodic box, sorted into cubic cells at least as wide as the longest reach.
//!
//! Each has a *slot*: first the points in order of cell, then the images in order of cell. A row of three cells is
//! then one run of slots of each kind, and nothing that scans them need know of the periodic box.

use super::listing::{Listing, Shift};
use crate::geometry::{Aabb, Float, Scalar};
use crate::support::buffer;
use crate::support::counting_sort::permute;
use crate::support::math::Vec3;
use crate::support::simd::LANES;
use crate::support::threads::{CHUNK, Threads};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;
use nalgebra::Vector3;

/// Coordinates are whole numbers of *steps*, of which a cell has 2 to this power. They wrap at 2^32, which spoils no
/// difference between neighbours.
pub(super) const STEP_BITS: u32 = 20;
const STEPS: f64 = (1u32 << STEP_BITS) as f64;
/// A distance in steps is off by less than this: a step on each axis, and the rounding of `f32`.
pub(super) const DOUBT: f64 = 4.0;
/// On each axis, so that `f64` resolves a small part of a step.
const MOST_CELLS: f64 = (1 << 27) as f64;
/// The first two shifts are zero. They mark a point as near enough a face to have images for neighbours, or not.
pub(super) const BY_FACE: u32 = 0;
const INSIDE: usize = 1;
const FIRST_IMAGE: usize = 2;
/// What thin points are given cells for, and how many pairs that share one, for each point, are too many.
const POINTS_PER_CELL: f64 = 3.0;
const MOST_CROWDED: u64 = threshold(8, 2) as u64;
/// The longest reach may be this many times the shortest. Small points test the cube of that in vain.
const WIDEST_RATIO: f64 = 3.0;
/// A table has at most so many cells for each point, or is small.
const SPARSEST: u64 = 16;
const FEW_CELLS: u64 = threshold(4096, 128) as u64;

#[derive(Clone, Copy, Debug, Default)]
struct Site {
    key: u64,
    steps: [u32; 3],
    /// In the grid.
    offset: u32,
    shift: u32,
}

/// The points, or the images.
#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    pub slots: Range<usize>,
    /// The first slot of each cell, then the end. Empty where most cells are.
    starts: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// By slot. A key counts cells along x, then y, then z.
    pub keys: Vec<u64>,
    /// By slot, with a block to spare.
    pub steps: [Vec<u32>; 3],
    /// By slot: the offset in the grid, and the number of the shift.
    pub sources: Vec<[u32; 2]>,
    pub indices: Vec<u32>,
    /// By slot, if there are radii: in steps, with a block to spare.
    pub radii: Vec<f32>,
    /// By slot, if ids say which list a pair goes in.
    pub precedences: Vec<u128>,
    pub shifts: Vec<Shift>,
    pub layers: [Layer; 2],
    /// From a cell's key to the next one's on y and on z.
    pub strides: [u64; 2],
    pub steps_per_length: f64,
    sites: Vec<Site>,
    buckets: Vec<u32>,
    order: Vec<u32>,
}

/// Where the cells are.
struct Layout {
    /// The least corner of the points' bounds.
    corner: Vec3,
    steps_per_length: f64,
    counts: Vector3<u64>,
}

impl Layout {
    fn new(bounds: &Aabb<f64>, width: f64) -> Self {
        let steps_per_length = (STEPS - 4.0 * DOUBT) / width;
        // An empty cell on each side gives every point all its neighbouring cells.
        let counts = bounds.size().map(|size| (size * steps_per_length / STEPS + 0.01) as u64 + 3);
        Self { corner: bounds.min().coords, steps_per_length, counts }
    }

    /// How many cells the points can be in.
    fn inner_cells(&self) -> f64 {
        self.counts.map(|count| count - 2).product() as f64
    }

    /// The site of an image of a point, and whether it is in a cell.
    #[inline(always)]
    fn site<T: Scalar>(&self, listing: &Listing<T>, offset: usize, (number, shift): (usize, Vec3)) -> (Site, bool) {
        let (from_corner, counts) = ((listing.point(offset) - self.corner) + shift, self.counts);
        let steps = from_corner.map(|x| (x * self.steps_per_length + 1.005 * STEPS + f64::ROUNDER).rounded_off());
        let cell = steps.map(|steps| (steps >> STEP_BITS) as u64);
        let key = cell.x.wrapping_add(counts.x.wrapping_mul(cell.y.wrapping_add(counts.y.wrapping_mul(cell.z))));
        let site =
            Site { key, steps: steps.map(|steps| steps as u32).into(), offset: offset as u32, shift: number as u32 };
        (site, (cell.x < counts.x) & (cell.y < counts.y) & (cell.z < counts.z))
    }
}

impl Cells {
    /// Sorts the points, whose bounds these are. Says false if they don't suit such cells.
    pub fn fill<T: Scalar>(&mut self, listing: &Listing<T>, bounds: &Aabb<f64>, forward_only: bool) -> bool {
        let (periods, reach, len) = (listing.periods, listing.longest_reach(), listing.len as f64);
        let rounding = periods.rounding_in::<T>(bounds);
        let reaches = listing.image_reaches(reach).add_scalar(rounding);
        let near =
            reaches.zip_map(&periods.sides, |reach, side| if side > 0.0 { (reach + rounding) / side } else { 0.0 });
        let cells = bounds.size().map(|size| size / reach + 4.0);
        let suits = listing.is_moderate()
            && reach <= WIDEST_RATIO * listing.reach([listing.radius_range[0]; 2])
            && cells.max().max(periods.sides.max() / reach) < MOST_CELLS
            && cells.product() < 1e18
            && len * near.map(|near| 1.0 + 2.0 * near).product() <= (32.0 * len).clamp(1e6, 1e9);
        if !suits {
            return false;
        }
        let farthest = near.map(|near| if near > 0.0 { (near + 1e-6) as i32 + 1 } else { 0 });
        let mut fill = |layout: &Layout| {
            self.sites.truncate(listing.len);
            buffer::resize(&mut self.sites, listing.len, Site::default());
            let threads = Threads::for_work(listing.len);
            threads.fill(&mut self.sites, |offset| layout.site(listing, offset, (INSIDE, Vec3::zeros())).0);
            self.add_images(listing, layout, (reaches, farthest), forward_only);
            self.sort(listing, layout)
        };
        // A cell costs as much as several points do. So thin points get wider ones, unless those turn out crowded.
        let (narrowest, mut width) = (Layout::new(bounds, reach), reach);
        let mut layout = Layout::new(bounds, reach);
        while narrowest.inner_cells() > len && layout.inner_cells() > (len / POINTS_PER_CELL).max(8.0) {
            width *= 1.125;
            layout = Layout::new(bounds, width);
        }
        if fill(&layout) > MOST_CROWDED * listing.len as u64 && width > reach {
            fill(&narrowest);
        }
        self.arrange(listing);
        true
    }

    /// Adds the images that are within `reaches` of the periodic box's faces, which are at most `farthest` periods away.
    fn add_images<T: Scalar>(
        &mut self,
        listing: &Listing<T>,
        layout: &Layout,
        (reaches, farthest): (Vec3, Vector3<i32>),
        forward_only: bool,
    ) {
        let (periods, widths, capacity) = (listing.periods, farthest.map(|count| 2 * count + 1), self.sites.capacity());
        let number = |[i, j, k]: [i32; 3]| {
            (((i + farthest.x) * widths.y + j + farthest.y) * widths.z + k + farthest.z) as usize + FIRST_IMAGE
        };
        let image = |n: i32| {
            [n / widths.z / widths.y - farthest.x, n / widths.z % widths.y - farthest.y, n % widths.z - farthest.z]
        };
        self.shifts.clear();
        self.shifts.resize(FIRST_IMAGE, Shift::default());
        self.shifts.extend((0..widths.product()).map(|n| listing.shift(image(n))));
        let (none, room) = (
            number([0; 3]),
            periods
                .sides
                .zip_map(&reaches, |side, reach| if side > 0.0 { 0.499 * side - reach } else { f64::INFINITY }),
        );
        for offset in (0..listing.len).filter(|_| !periods.is_open()) {
            let point = listing.point(offset);
            let from_middle = periods.heights(point - periods.origin) - periods.sides * 0.5;
            if (0..3).fold(true, |all, a| all & (from_middle[a].abs() < room[a])) {
                continue;
            }
            self.sites[offset].shift = BY_FACE;
            let ranges = periods.images_near(&point, &reaches);
            let [x, y, z] = core::array::from_fn(|a| {
                [(*ranges[a].start()).max(-farthest[a]), (*ranges[a].end()).min(farthest[a]) + 1]
            });
            for i in x[0]..x[1] {
                for j in y[0]..y[1] {
                    for number in number([i, j, z[0]])..number([i, j, z[1]]) {
                        let (site, is_in_cells) = layout.site(listing, offset, (number, self.shifts[number].vector));
                        if is_in_cells && (number > none || (number < none && !forward_only)) {
                            self.sites.push(site);
                        }
                    }
                }
            }
        }
        buffer::keep_headroom(&mut self.sites, capacity);
    }

    /// Finds the order of the sites. Gives how many pairs share a cell, if there is a table.
    fn sort<T: Scalar>(&mut self, listing: &Listing<T>, layout: &Layout) -> u64 {
        let (counts, mut meetings) = (layout.counts, 0);
        let cells = counts.product();
        (self.strides, self.steps_per_length) = ([counts.x, counts.x * counts.y], layout.steps_per_length);
        let (len, total) = (listing.len, self.sites.len());
        let (threads, is_dense) =
            (Threads::for_work(total), cells <= (SPARSEST * total as u64).clamp(FEW_CELLS, 1 << 31));
        buffer::resize(&mut self.order, total, 0);
        for (layer, slots) in self.layers.iter_mut().zip([0..len, len..total]) {
            let (sites, order) = (&mut self.sites[slots.clone()], &mut self.order[slots.clone()]);
            let numbers = slots.start as u32..slots.end as u32;
            let starts = if is_dense && !slots.is_empty() { cells as usize + 1 } else { 0 };
            // The count of cells jumps as the bounds move.
            buffer::reserve_generously(&mut layer.starts, starts);
            layer.starts.resize(starts, 0);
            if let Some((first, ends)) = layer.starts.split_first_mut() {
                buffer::resize(&mut self.buckets, sites.len(), 0);
                self.buckets.iter_mut().zip(sites).for_each(|(bucket, site)| *bucket = site.key as u32);
                *first = numbers.start;
                meetings += permute(&self.buckets, numbers, ends, order, slots.start);
            } else {
                threads.sort_by_key(sites, |site| (site.key, site.offset, site.shift));
                order.iter_mut().zip(numbers).for_each(|(out, number)| *out = number);
            }
            layer.slots = slots;
        }
        meetings
    }

    /// Puts all that is by slot in that order.
    fn arrange<T: Scalar>(&mut self, listing: &Listing<T>) {
        let (total, threads) = (self.sites.len(), Threads::for_work(self.sites.len()));
        buffer::resize(&mut self.keys, total, 0);
        self.steps.iter_mut().for_each(|steps| buffer::resize(steps, total + LANES, 0));
        buffer::resize(&mut self.sources, total, [0; 2]);
        buffer::resize(&mut self.indices, total, 0);
        let ([x, y, z], sites, ids) =
            (self.steps.each_mut().map(|steps| steps.chunks_mut(CHUNK)), &self.sites[..], listing.points.ids);
        let rest = self.keys.chunks_mut(CHUNK).zip(self.sources.chunks_mut(CHUNK)).zip(self.indices.chunks_mut(CHUNK));
        threads.for_each(
            self.order.chunks(CHUNK).zip(x.zip(y).zip(z)).zip(rest),
            |((order, ((x, y), z)), ((keys, sources), indices))| {
                for (at, site) in order.iter().map(|&number| &sites[number as usize]).enumerate() {
                    ([x[at], y[at], z[at]], keys[at]) = (site.steps, site.key);
                    (sources[at], indices[at]) = ([site.offset, site.shift], ids[site.offset as usize]);
                }
            },
        );
        let radii = listing.rules.radii.unwrap_or_default();
        buffer::resize(&mut self.radii, if radii.is_empty() { 0 } else { total + LANES }, 0.0);
        for (out, &index) in self.radii.iter_mut().zip(&self.indices) {
            *out = (radii[index as usize].widen() * self.steps_per_length) as f32;
        }
        self.precedences.clear();
        if let Some(ghosts) = listing.halving_ghosts() {
            buffer::reserve(&mut self.precedences, total);
            self.precedences.extend(self.indices.iter().map(|&index| ghosts.precedence(index as usize)));
        }
    }

    /// Finds the layer's slots in the nine rows of three cells around a cell, from row `first` on, and counts them.
    /// `lowest` is the least of their keys. `rows` has the answers for an earlier cell, or zeros.
    #[inline(always)]
    pub fn find_rows(&self, layer: &Layer, lowest: u64, first: usize, rows: &mut [Range<usize>]) -> usize {
        let (starts, rows, mut len) = (&layer.starts[..], &mut rows[..9], 0);
        for (at, row) in rows.iter_mut().enumerate().skip(first) {
            let key = lowest + (at / 3) as u64 * self.strides[1] + (at % 3) as u64 * self.strides[0];
            *row = match starts.get(key as usize..) {
                Some(&[start, _, _, end, ..]) => start as usize..end as usize,
                _ => self.search_row(layer, key, row),
            };
            len += row.end - row.start;
        }
        len
    }

    #[inline(never)]
    fn search_row(&self, layer: &Layer, key: u64, last: &Range<usize>) -> Range<usize> {
        let first_from = |from: usize, key: u64| {
            let (keys, mut width) = (&self.keys[from..layer.slots.end], 1);
            while keys.get(width - 1).is_some_and(|&other| other < key) {
                width *= 2;
            }
            from + width / 2 + keys[width / 2..keys.len().min(width - 1)].partition_point(|&other| other < key)
        };
        let start = first_from(last.start.max(layer.slots.start), key);
        start..first_from(last.end.max(start), key + 3)
    }
}
