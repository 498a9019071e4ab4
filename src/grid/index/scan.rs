//! The 14-cell half-neighbourhood scan of a level.
//!
//! The 14 cells are five runs of buckets: the rest of a box's own cell with the next along x, and
//! three cells in each of four rows. A box skips the rows and cells that it cannot share a box
//! with, which in wide cells is most of them. Runs are queued under a mask, so that skipping
//! takes no branch.

use super::hits::{QUEUE, Runs, Tester};
use super::level::Cells;
use crate::geometry::Scalar;
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::{LANES, SetLanes, above, compress, counting_from, first_lanes};
use core::ops::Range;
use fearless_simd::{prelude::*, u32x16};

/// A block queues five runs for each box, and five more where they wrap around the table.
const MOST_RUNS_OF_A_BLOCK: usize = 10 * LANES;

/// From this load on, runs are long enough to test a whole block at a time.
const WIDE_LOAD: f64 = 6.0;
/// In place of a bucket: the run starts right after its own box.
const OWN_ROW: u32 = 1 << 31;

impl<T: Scalar> Cells<'_, T> {
    /// Finds each pair within the level that is owned by a box in `range`.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, range: Range<usize>, tester: &mut Tester<T>) -> Step {
        let mut queued = 0;
        for at in range.clone().step_by(LANES) {
            queued = self.queue_block(simd, at, first_lanes(range.end - at), &mut tester.runs, queued);
            if queued > QUEUE - MOST_RUNS_OF_A_BLOCK || at + LANES >= range.end {
                self.buckets_to_positions(&mut tester.runs, queued);
                let len = core::mem::take(&mut queued);
                if self.level.load < WIDE_LOAD {
                    tester.drain::<{ LANES / 2 }>(len)?
                } else {
                    tester.drain::<LANES>(len)?
                }
            }
        }
        GO_ON
    }

    /// Queues runs of buckets.
    #[inline(always)]
    fn queue_block<S: Simd>(&self, simd: S, at: usize, present: u32, runs: &mut Runs, mut queued: usize) -> usize {
        let (hash, own) = (self.level.lattice.hash, counting_from(simd, at as u32));
        let place = self.level.lattice.place(simd, self.boxes.block(at), &self.level.cover.reach);
        let ([ahead_x, ahead_y, ahead_z], [behind_x, behind_y, _], [y, z]) = (place.ahead, place.behind, hash.strides);
        let (mut first, mut width, mut end) = ([0; LANES], [0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let (behind, ahead) = (behind_x >> lane & 1, ahead_x >> lane & 1);
            first[lane] = place.buckets[lane].wrapping_sub(behind);
            width[lane] = behind + 1 + ahead;
            end[lane] = place.buckets[lane] + 1 + ahead;
        }
        queued = runs.queue(simd, queued, present, [own, [OWN_ROW; LANES], end], hash.mask + 1);
        let rows = [(y, ahead_y), (z.wrapping_sub(y), ahead_z & behind_y), (z, ahead_z), (z + y, ahead_z & ahead_y)];
        for (offset, needed) in rows {
            let mut start = [0; LANES];
            for lane in 0..LANES {
                start[lane] = first[lane].wrapping_add(offset) & hash.mask;
                end[lane] = start[lane] + width[lane];
            }
            queued = runs.queue(simd, queued, present & needed, [own, start, end], hash.mask + 1);
        }
        queued
    }

    #[inline(always)]
    fn buckets_to_positions(&self, runs: &mut Runs, len: usize) {
        let mask = self.level.lattice.hash.mask;
        let starts = &self.starts[..mask as usize + 2];
        for ((start, end), own) in runs.start[..len].iter_mut().zip(&mut runs.end).zip(&runs.own) {
            *start = core::hint::select_unpredictable(*start == OWN_ROW, own + 1, starts[(*start & mask) as usize]);
            *end = starts[(end.wrapping_sub(1) & mask) as usize + 1];
        }
    }
}

impl Runs {
    /// Appends the runs in `lanes`, and the part of each that wraps past the last bucket.
    #[inline(always)]
    fn queue<S: Simd>(
        &mut self,
        simd: S,
        mut len: usize,
        lanes: u32,
        [own, start, end]: [[u32; LANES]; 3],
        buckets: u32,
    ) -> usize {
        compress(simd, &own, lanes, &mut self.own[len..]);
        compress(simd, &start, lanes, &mut self.start[len..]);
        len += compress(simd, &u32x16::simd_from(simd, end).min(buckets).to_array(), lanes, &mut self.end[len..]);
        for lane in SetLanes(above(simd, &end, buckets) & lanes) {
            (self.own[len], self.start[len], self.end[len]) = (own[lane], 0, end[lane] - buckets);
            len += 1;
        }
        len
    }
}
