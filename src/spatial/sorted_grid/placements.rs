//! Which runs of buckets each box of a batch must look at.

use super::level::Level;
use crate::geometry::Scalar;
use crate::spatial::soa::{Block, SoaSlice};
use crate::support::bitmap::{keep_first, store_bits};
use crate::support::simd::{LANES, lanes_at};
use crate::support::threshold::threshold;
use core::array::from_fn;
use core::ops::Range;
use fearless_simd::{prelude::*, u32x16};

/// How many boxes the scan takes at a time. More make its loops longer, and fewer stay in the nearest cache.
pub(super) const BATCH: usize = threshold(256, 64);
/// A run is held as its first bucket, with the number of its buckets above that.
const WIDTH_SHIFT: u32 = 30;

/// One of the five rows of the half-neighbourhood.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// A bit for each box that can share a point with a box of the row.
    pub needed: [u8; BATCH / 8],
    runs: &'a [u32; BATCH + LANES],
    /// From a box's own row, in buckets.
    stride: u32,
}

impl Row<'_> {
    /// Those of a box of the batch, in a table of so many. The end may lie past it.
    #[inline(always)]
    pub fn buckets(&self, place: usize, buckets: usize) -> Range<usize> {
        let run = self.runs[place % BATCH];
        let first = run.wrapping_add(self.stride) as usize & (buckets - 1);
        first..first + (run >> WIDTH_SHIFT) as usize
    }
}

/// Each array has a block more than the batch.
pub(super) struct Placements {
    /// A box's cell, and the next along x if it reaches into that.
    own_row: [u32; BATCH + LANES],
    /// The same, from the cell before if a box in that could reach it.
    other_rows: [u32; BATCH + LANES],
    ahead_y: [u8; (BATCH + LANES) / 8],
    behind_y: [u8; (BATCH + LANES) / 8],
    ahead_z: [u8; (BATCH + LANES) / 8],
}

impl Placements {
    pub const EMPTY: Self =
        Self { own_row: [0; _], other_rows: [0; _], ahead_y: [0; _], behind_y: [0; _], ahead_z: [0; _] };

    /// The rows of a batch of boxes. A box needs its own only if that goes on past the next `skipped` boxes.
    #[inline(always)]
    pub fn rows<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        (level, boxes): (&Level<T>, &SoaSlice<T>),
        batch: Range<usize>,
        skipped: usize,
    ) -> [Row<'_>; 5] {
        let (len, level) = (batch.len().min(BATCH), level.clone());
        for at in (0..len + LANES).step_by(LANES) {
            if T::Wide::<S>::LEN < 8 {
                self.place::<_, _, T::Eight<S>>(simd, &level, boxes.block(batch.start + at), at);
            } else {
                self.place::<_, _, T::Wide<S>>(simd, &level, boxes.block(batch.start + at), at);
            }
        }
        // What lies past the level's end may ask for a run here, which then turns out empty.
        let (last, mut goes_on) = (level.lattice.hash.mask, [0; BATCH / 8]);
        for at in (0..len).step_by(LANES) {
            let run = u32x16::load_array_ref(simd, lanes_at(&self.own_row, at));
            let next = u32x16::load_array_ref(simd, lanes_at(&self.own_row, at + 1 + skipped)) & last;
            let end = (run & last) + (run >> WIDTH_SHIFT);
            store_bits(&mut goes_on, at, LANES, (next.simd_lt(end) | end.simd_gt(last + 1)).to_bitmask());
        }
        let ([y, z], runs) = (level.lattice.hash.strides, &self.other_rows);
        let mut rows = [
            Row { needed: goes_on, runs: &self.own_row, stride: 0 },
            Row { needed: from_fn(|k| self.ahead_y[k]), runs, stride: y },
            Row { needed: from_fn(|k| self.ahead_z[k] & self.behind_y[k]), runs, stride: z.wrapping_sub(y) },
            Row { needed: from_fn(|k| self.ahead_z[k]), runs, stride: z },
            Row { needed: from_fn(|k| self.ahead_z[k] & self.ahead_y[k]), runs, stride: z + y },
        ];
        rows.iter_mut().for_each(|row| keep_first(&mut row.needed, len));
        rows
    }

    /// `V` has at least eight lanes, so that its masks are whole bytes.
    #[inline(always)]
    fn place<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(
        &mut self,
        simd: S,
        Level { lattice, cover, .. }: &Level<T>,
        block: Block<T>,
        at: usize,
    ) {
        // Cells are in the low bits of these, as in `Lattice::locate`.
        let (mut cells, [mut firsts, mut lasts]) = ([[T::NIL; LANES]; 3], [[T::NIL; LANES]; 2]);
        for part in 0..LANES / V::LEN {
            let lanes = part * V::LEN..(part + 1) * V::LEN;
            for a in 0..3 {
                let low = V::from_slice(simd, &block[a][lanes.clone()]) * lattice.scale[a];
                let high = V::from_slice(simd, &block[a + 3][lanes.clone()]) * lattice.scale[a];
                let (cell, last) = (low + T::ROUNDER, high + T::ROUNDER);
                let reachable = (low - (cell - T::ROUNDER)).simd_le(V::splat(simd, cover.overhang[a]));
                cell.store_slice(&mut cells[a][lanes.clone()]);
                if a == 0 {
                    reachable.select(cell - T::one(), cell).store_slice(&mut firsts[lanes.clone()]);
                    last.store_slice(&mut lasts[lanes.clone()]);
                } else if a == 1 {
                    store_bits(&mut self.ahead_y, at + lanes.start, V::LEN, last.simd_gt(cell).to_bitmask());
                    store_bits(&mut self.behind_y, at + lanes.start, V::LEN, reachable.to_bitmask());
                } else {
                    store_bits(&mut self.ahead_z, at + lanes.start, V::LEN, last.simd_gt(cell).to_bitmask());
                }
            }
        }
        let (buckets, x) = (lattice.buckets_of(simd, &cells), T::low_bits_of(simd, &cells[0]));
        let (first, end) = (T::low_bits_of(simd, &firsts), T::low_bits_of(simd, &lasts) + 1);
        (buckets | (end - x) << WIDTH_SHIFT).store_slice(&mut self.own_row[at..at + LANES]);
        let first_buckets = (buckets + first - x) & lattice.hash.mask;
        (first_buckets | (end - first) << WIDTH_SHIFT).store_slice(&mut self.other_rows[at..at + LANES]);
    }
}
