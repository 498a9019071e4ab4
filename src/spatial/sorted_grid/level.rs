//! One sorted grid, and range queries on it.

use super::lattice::{Cover, Lattice};
use crate::geometry::{Aabb, Scalar};
use crate::spatial::probe::{Found, Probe, Search};
use crate::spatial::soa::SoaSlice;
use crate::support::simd::{LANES, first_lanes, prefetch, set_lanes};
use crate::support::tally::tally;
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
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
pub(crate) struct LevelView<'a, T> {
    pub level: &'a Level<T>,
    /// The offset of each bucket, then the end.
    pub bucket_starts: &'a [u32],
    pub boxes: SoaSlice<'a, T>,
}

impl<T: Scalar> Level<T> {
    /// The first and last cell on an axis whose boxes can overlap `low..=high`, which must lie
    /// within the level's bounds. A part of a range never gets a cell that the whole doesn't, which
    /// a walk relies on to see no box twice.
    #[inline(always)]
    pub fn cell_range(&self, axis: usize, low: T, high: T) -> (i64, i64) {
        debug_assert!(self.cover.bounds.min[axis] <= low && high <= self.cover.bounds.max[axis]);
        let (first, offset) = self.lattice.locate(axis, low);
        let first = first - i64::from(offset <= self.cover.overhang[axis]);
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

impl<T: Scalar> LevelView<'_, T> {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.bucket_starts[0] as usize..self.bucket_starts[self.bucket_starts.len() - 1] as usize
    }

    /// Whether reading every box costs less than visiting so many rows, of so many cells in all. Rows
    /// that are longer than the table read it more than once, which matters unless they are few.
    #[inline(always)]
    pub fn is_smaller_than(&self, (rows, cells): (u64, u64)) -> bool {
        rows > (self.range().len() / threshold(LANES, 1)) as u64
            || cells > self.bucket_starts.len().max(threshold(2048, 0)) as u64
    }

    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let Some((first, counts)) = self.level.cells_in(&probe.bounds()) else { return Continue(()) };
        if self.is_smaller_than((counts[1] * counts[2], counts[0].saturating_mul(counts[1] * counts[2]))) {
            return self.test_run(simd, probe, self.range(), None, search, found);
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
        Continue(())
    }

    /// Past this many boxes, fetching rows ahead saves more than it costs. Set by the `queries` benchmark.
    #[inline(always)]
    fn is_out_of_cache(&self) -> bool {
        self.range().len() > threshold(20_000, 24)
    }

    /// Rows that are fetched together cost one wait, where tested in turn they would cost one each.
    #[inline(always)]
    pub fn prefetch_row(&self, first: [i64; 3]) {
        self.prefetch_block(self.bucket_starts[self.level.lattice.bucket(first) as usize] as usize);
    }

    #[inline(always)]
    pub fn prefetch_block(&self, at: usize) {
        for at in [at, at + LANES - 1] {
            self.boxes.coords.iter().for_each(|array| prefetch(array.as_ptr().wrapping_add(at)));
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
    ) -> ControlFlow<()> {
        let buckets = self.bucket_starts.len() - 1;
        let mut from = self.level.lattice.bucket(first) as usize;
        let mut to = from + count.min(buckets as u64) as usize;
        let row = shared.then_some([first[1], first[2]]);
        loop {
            let run = self.bucket_starts[from] as usize..self.bucket_starts[to.min(buckets)] as usize;
            self.test_run(simd, probe, run, row, search, found)?;
            if to <= buckets {
                return Continue(());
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
    ) -> ControlFlow<()> {
        tally(1);
        let mut at = run.start.max(search.from);
        search.tested += run.end.saturating_sub(at) as u64;
        #[cfg(feature = "internals")]
        trace::tests((at..run.end).map(|at| self.boxes.ids[at]));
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
        Continue(())
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> LevelView<'_, T> {
    /// Panics unless the buckets tile `range`, and each box fits and is in the bucket of its min corner.
    pub fn validate(&self, range: Range<usize>) {
        let Level { lattice, cover, first_cell, .. } = self.level;
        assert!(self.range() == range && self.bucket_starts.is_sorted(), "the buckets don't tile the level");
        assert!(lattice.hash.separates([3; 3]), "two cells of a neighbourhood share a bucket");
        for (at, aabb) in range.map(|at| (at, self.boxes.aabb(at))) {
            let cell: [i64; 3] = core::array::from_fn(|a| lattice.locate(a, aabb.min[a]).0);
            let bucket = lattice.bucket(cell) as usize;
            assert!(
                (self.bucket_starts[bucket]..self.bucket_starts[bucket + 1]).contains(&(at as u32)),
                "box {at} is misfiled"
            );
            for a in 0..3 {
                let (last, offset) = lattice.locate(a, aabb.max[a]);
                let fits = last == cell[a] || (last == cell[a] + 1 && offset <= cover.overhang[a]);
                assert!(fits && cell[a] >= first_cell[a], "box {at} doesn't fit its cell");
            }
        }
    }
}
