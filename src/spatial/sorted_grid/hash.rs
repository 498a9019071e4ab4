//! The linear cell hash, `(x + A y + B z) mod M`.
//!
//! A neighbouring cell is a constant offset away, and a row of cells along x is one run of
//! buckets. With `3 <= A`, `3 A <= B` and `3 B <= M` (or y and z swapped) the 27 offsets around a
//! cell are distinct, so no pair is seen twice however the cells collide.

use crate::support::math::{max, median, min, rough_cbrt, sqrt};

#[derive(Clone, Copy, Debug)]
pub(crate) struct CellHash {
    /// Of y and z.
    pub strides: [u32; 2],
    pub mask: u32,
}

impl CellHash {
    pub const FEWEST_BUCKETS: usize = 32;

    /// Lays a region of `cells` on each axis out without collisions if it fits, and else folds it
    /// evenly. `buckets` is a power of two.
    pub fn new(cells: [f64; 3], buckets: usize) -> Self {
        debug_assert!(buckets.is_power_of_two() && buckets >= Self::FEWEST_BUCKETS);
        let room = buckets as f64;
        let mut sorted = cells;
        sorted.sort_unstable_by(f64::total_cmp);
        let window = max(max(rough_cbrt(room), sqrt(room / sorted[0])), room / (sorted[0] * sorted[1]));
        // The longer of y and z takes the shorter stride, so that a sheet fills the table.
        let middle = if cells[1] >= cells[2] { 1 } else { 2 };
        let [row, rows] = [0, middle].map(|a| min(cells[a], window) as u64 + 1);
        // Odd strides keep a lattice from landing on a few buckets.
        let odd_within = |stride: u64, low: u64, high: u64| (stride | 1).clamp(low, (high - 1) | 1);
        let long_limit = (buckets as u64 / 3 - 1) | 1;
        let short = odd_within(row, 3, long_limit / 3);
        let long = odd_within(short * rows + short / 3, 3 * short, long_limit);
        debug_assert!(3 <= short && 3 * short <= long && 3 * long <= buckets as u64, "the 27 offsets are distinct");
        let strides = if middle == 1 { [short, long] } else { [long, short] };
        Self { strides: strides.map(|stride| stride as u32), mask: buckets as u32 - 1 }
    }

    #[inline(always)]
    pub fn buckets(&self) -> usize {
        self.mask as usize + 1
    }

    #[inline(always)]
    pub fn of(&self, [x, y, z]: [u32; 3]) -> u32 {
        x.wrapping_add(y.wrapping_mul(self.strides[0])).wrapping_add(z.wrapping_mul(self.strides[1])) & self.mask
    }

    /// Whether a block of so many cells on each axis surely has a bucket for each cell.
    #[inline(always)]
    pub fn separates(&self, counts: [u64; 3]) -> bool {
        let order = if self.strides[0] < self.strides[1] { [0, 1] } else { [1, 0] };
        let (mut span, mut apart) = (counts[0], true);
        for a in order {
            let (stride, steps) = (u64::from(self.strides[a]), counts[a + 1] - 1);
            apart &= (steps == 0) | (span <= stride);
            span = span.saturating_add(stride * steps);
        }
        apart & (span <= self.buckets() as u64)
    }
}

/// How far the bulk of some points stretches on each axis. Strays don't count: it is the median
/// range of groups of eight, which for even spread is 0.82 of the whole.
pub(crate) fn bulk_extent(points: impl Iterator<Item = [f64; 3]>) -> [f64; 3] {
    const GROUPS: usize = 16;
    let (mut low, mut high, mut count) = ([[f64::MAX; GROUPS]; 3], [[f64::MIN; GROUPS]; 3], 0);
    for point in points.take(8 * GROUPS) {
        for a in 0..3 {
            low[a][count / 8] = min(point[a], low[a][count / 8]);
            high[a][count / 8] = max(point[a], high[a][count / 8]);
        }
        count += 1;
    }
    let groups = (count / 8).max(1);
    core::array::from_fn(|a| {
        ((median(&mut high[a][..groups]) - median(&mut low[a][..groups])) / 0.82).clamp(0.0, f64::MAX)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn the_27_offsets_differ_for_any_extent() {
        let extents = [1.0, 2.0, 3.0, 8.0, 31.0, 64.0, 1000.0, 1e9, f64::INFINITY];
        for buckets in (5..31).map(|bits| 1 << bits) {
            for k in 0..extents.len().pow(3) {
                let hash = CellHash::new([k % 9, k / 9 % 9, k / 81].map(|e| extents[e]), buckets);
                let offsets: BTreeSet<_> = (0..27).map(|c| hash.of([c % 3, c / 3 % 3, c / 9])).collect();
                assert_eq!(offsets.len(), 27, "{hash:?}");
                assert!(hash.separates([3; 3]));
            }
        }
    }
}
