//! One sorted grid, and range queries on it.

use super::columns::View;
use super::lattice::{Cover, Lattice};
use super::probe::Probe;
use super::{Found, Search};
use crate::geometry::{Aabb, Scalar};
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::{LANES, first_lanes, prefetch, set_lanes};
use core::ops::Range;
use fearless_simd::Simd;

#[derive(Clone, Debug)]
pub(crate) struct Level<T> {
    pub lattice: Lattice<T>,
    pub cover: Cover<T>,
    /// That of its bounds' min corner.
    pub first_cell: [i64; 3],
    /// Where its buckets begin in the index's table.
    pub table: usize,
    /// The mean size of a box's bucket.
    pub load: f64,
    /// The typical distance between neighbours.
    pub spacing: f64,
}

/// A level with its storage.
pub(super) struct Cells<'a, T> {
    pub level: &'a Level<T>,
    /// The position of each bucket, then the end.
    pub starts: &'a [u32],
    pub boxes: View<'a, T>,
}

impl<T: Scalar> Level<T> {
    /// The first and last cell on an axis whose boxes can overlap `low..=high`, which must lie
    /// within the level's bounds. A part of a range never gets a cell that the whole doesn't, which
    /// a walk relies on to see no box twice.
    #[inline(always)]
    pub fn cell_range(&self, axis: usize, low: T, high: T) -> (i64, i64) {
        let (first, offset) = self.lattice.locate(axis, low);
        let first = first - i64::from(offset <= self.cover.reach[axis]);
        (first.max(self.first_cell[axis]), self.lattice.locate(axis, high).0)
    }

    /// The first cell and the count on each axis, unless `region` misses the level.
    #[inline(always)]
    pub fn cells_in(&self, region: &Aabb<T>) -> Option<([i64; 3], [u64; 3])> {
        let region = region.intersection(&self.cover.bounds);
        let (mut first, mut counts) = ([0; 3], [0; 3]);
        if !region.is_ordered() {
            return None;
        }
        for a in 0..3 {
            let (from, to) = self.cell_range(a, region.min[a], region.max[a]);
            (first[a], counts[a]) = (from, ((to - from + 1) as u64).min(1 << 31));
        }
        Some((first, counts))
    }
}

impl<T: Scalar> Cells<'_, T> {
    #[inline(always)]
    pub fn positions(&self) -> Range<usize> {
        self.starts[0] as usize..self.starts[self.starts.len() - 1] as usize
    }

    /// Whether reading every box costs less than visiting so many rows.
    #[inline(always)]
    pub fn is_smaller_than(&self, rows: u64) -> bool {
        rows > (self.positions().len() / LANES) as u64
    }

    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: &impl Probe<T>, search: &mut Search, found: Found) -> Step {
        let Some((first, counts)) = self.level.cells_in(&probe.bounds()) else { return GO_ON };
        if self.is_smaller_than(counts[1] * counts[2]) {
            return self.test_run(simd, probe, self.positions(), None, search, found);
        }
        let shared = !self.level.lattice.hash.separates(counts);
        if self.is_out_of_cache() && search.from == 0 && counts[1] * counts[2] <= 16 {
            for z in first[2]..first[2] + counts[2] as i64 {
                (first[1]..first[1] + counts[1] as i64).for_each(|y| self.prefetch_row([first[0], y, z]));
            }
        }
        for z in first[2]..first[2] + counts[2] as i64 {
            for y in first[1]..first[1] + counts[1] as i64 {
                self.test_row(simd, probe, ([first[0], y, z], counts[0]), shared, search, found)?;
            }
        }
        GO_ON
    }

    #[inline(always)]
    pub fn is_out_of_cache(&self) -> bool {
        self.positions().len() > 20_000
    }

    /// Rows that are fetched together cost one wait, where tested in turn they would cost one each.
    #[inline(always)]
    pub fn prefetch_row(&self, first: [i64; 3]) {
        let at = self.starts[self.level.lattice.bucket(first) as usize] as usize;
        for at in [at, at + LANES - 1] {
            self.boxes.coords.iter().for_each(|column| prefetch(column.as_ptr().wrapping_add(at)));
            prefetch(self.boxes.ids.as_ptr().wrapping_add(at));
        }
    }

    /// Tests so many cells along x. Where rows may share buckets, a box counts only in its own.
    #[inline(always)]
    pub fn test_row<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        (first, count): ([i64; 3], u64),
        shared: bool,
        search: &mut Search,
        found: Found,
    ) -> Step {
        let buckets = self.starts.len() - 1;
        let mut from = self.level.lattice.bucket(first) as usize;
        let mut to = from + count.min(buckets as u64) as usize;
        let row = shared.then_some([first[1], first[2]]);
        loop {
            let run = self.starts[from] as usize..self.starts[to.min(buckets)] as usize;
            self.test_run(simd, probe, run, row, search, found)?;
            if to <= buckets {
                return GO_ON;
            }
            (from, to) = (0, to - buckets);
        }
    }

    #[inline(always)]
    pub fn test_run<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        run: Range<usize>,
        row: Option<[i64; 2]>,
        search: &mut Search,
        found: Found,
    ) -> Step {
        let mut at = run.start.max(search.from);
        search.tested += run.end.saturating_sub(at) as u64;
        while at < run.end {
            let block = self.boxes.block(at);
            let mut mask = probe.test(simd, block, block) & first_lanes(run.end - at);
            if let Some(row) = row {
                let lattice = &self.level.lattice;
                for lane in set_lanes(mask) {
                    let own_row = [lattice.locate(1, block[1][lane]).0, lattice.locate(2, block[2][lane]).0];
                    mask &= !(u32::from(own_row != row) << lane);
                }
            }
            if mask != 0 {
                found(at, mask)?;
            }
            at += LANES;
        }
        GO_ON
    }
}
