//! The 14-cell half-neighbourhood scan of a level.
//!
//! The 14 cells are five runs of buckets: the rest of a box's own cell with the next along x, and
//! three cells in each of four rows. In plain words:
//!
//! ```text
//! for each box, in sorted order
//!     test the boxes after it, to the end of its cell, or of the next if it reaches into that
//!     for each of the four rows that it can share a box with
//!         test the boxes of the one to three cells that it can share one with
//! ```
//!
//! Two things make that quick. In wide cells most boxes need no other row, so a block of boxes works out
//! who needs which in lanes, and queues only those runs. And a box's own row follows it in the arrays, so
//! the block is tested against itself moved on by one, by two and so on, with no box spread over a
//! register. Only a row that goes on past those steps is queued.

use super::lattice::Placement;
use super::level::LevelView;
use super::runs::{OWN_ROW, Runs, STEPS};
use crate::geometry::{Pair, Scalar};
use crate::spatial::probe::{load, splat};
use crate::spatial::soa::SoaSlice;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, counting_from, dispatch, first_lanes, inlined, prefetch};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::{mask32x16, prelude::*, u32x16};

/// A level with more boxes than this is in no cache that is near.
const PREFETCH_FROM: usize = threshold(200_000, 32);
/// From this load on, runs are long enough to test a whole block at a time.
const WIDE_LOAD: f64 = 6.0;

impl<T: Scalar> LevelView<'_, T> {
    /// Finds each pair within the level that is owned by a box in `range`.
    #[inline(never)]
    pub fn scan(&self, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let mut runs = Runs::new();
        let outcome = dispatch!(simd => self.scan_with(simd, range, &mut runs, sink));
        *tested += runs.tested;
        outcome
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&self, simd: S, range: Range<usize>, runs: &mut Runs, sink: Sink<Pair>) -> ControlFlow<()> {
        let (boxes, last, [y, z]) =
            (self.boxes.equalised(), self.level.lattice.hash.mask, self.level.lattice.hash.strides);
        let (is_far, is_wide) = (self.range().len() > PREFETCH_FROM, self.level.load >= WIDE_LOAD);
        let (mut next, mut queued, mut found) = (self.place(simd, &boxes, range.start), 0, 0);
        let mut tested = u32x16::splat(simd, 0);
        let ones = inlined(
            #[inline(always)]
            |lanes: u32| {
                mask32x16::from_bitmask(simd, lanes.into()).select(u32x16::splat(simd, 1), u32x16::splat(simd, 0))
            },
        );
        for at in range.clone().step_by(LANES) {
            let Placement { buckets, ahead, behind } =
                core::mem::replace(&mut next, self.place(simd, &boxes, at + LANES));
            let (present, own_last) = (first_lanes(range.end - at), buckets + ones(ahead[0]));
            if is_far {
                self.prefetch_from(&boxes, buckets[0].wrapping_add(z + y) & last);
            }

            // The buckets are in order, so the boxes in the run are the first so many of the steps.
            let mut in_run = u32x16::splat(simd, 0);
            macro_rules! count {
                ($($step:literal)*) => {
                    const { assert!([$($step),*].len() == STEPS) };
                    $(in_run = buckets.slide::<$step>(next.buckets).simd_le(own_last).select(in_run + 1, in_run);)*
                };
            }
            count!(1 2 3 4 5 6 7 8);
            let overlaps = overlaps_with_next(simd, &boxes.window(at)) & ((u32x16::splat(simd, 1) << in_run) - 1);
            let own = u32x16::load_array(simd, counting_from(simd, at as u32));
            runs.hits.push(&mut found, [own, own + 1, overlaps], present);
            tested += mask32x16::from_bitmask(simd, present.into()).select(in_run, u32x16::splat(simd, 0));

            let goes_on = buckets.slide::<{ STEPS + 1 }>(next.buckets).simd_le(own_last) | own_last.simd_gt(last);
            let width = ones(ahead[0]) + 1;
            runs.push(&mut queued, [own | OWN_ROW, buckets, width], goes_on.to_bitmask() as u32 & present, last);
            let (first, width) = (buckets - ones(behind[0]), width + ones(behind[0]));
            runs.push(&mut queued, [own, first + y, width], ahead[1] & present, last);
            runs.push(&mut queued, [own, first + z.wrapping_sub(y), width], ahead[2] & behind[1] & present, last);
            runs.push(&mut queued, [own, first + z, width], ahead[2] & present, last);
            runs.push(&mut queued, [own, first + (z + y), width], ahead[2] & ahead[1] & present, last);
            if Runs::is_enough(queued, found) || at + LANES >= range.end {
                let (lens, level) = ([queued, found], (&self.boxes, self.bucket_starts));
                if is_wide {
                    runs.drain::<_, LANES>(lens, level, sink)?;
                } else {
                    runs.drain::<_, { LANES / 2 }>(lens, level, sink)?;
                }
                (queued, found) = (0, 0);
            }
        }
        runs.tested += u64::from(tested.reduce_sum());
        Continue(())
    }

    /// Of the block at `at`. Lanes past the level's end get a bucket that is in no run.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, boxes: &SoaSlice<T>, at: usize) -> Placement<S> {
        let mut placement = self.level.lattice.place(simd, boxes.block(at), &self.level.cover.overhang);
        let inside = mask32x16::from_bitmask(simd, first_lanes(self.range().end.saturating_sub(at)).into());
        placement.buckets = inside.select(placement.buckets, u32x16::splat(simd, u32::MAX));
        placement
    }

    /// The farthest row runs ahead of all the others, in more streams than the hardware follows.
    #[inline(always)]
    fn prefetch_from(&self, boxes: &SoaSlice<T>, bucket: u32) {
        let ahead = self.bucket_starts[bucket as usize] as usize + 4 * LANES;
        for line in (ahead..ahead + LANES).step_by(64 / size_of::<T>()) {
            boxes.coords.iter().for_each(|array| prefetch(array.as_ptr().wrapping_add(line)));
            prefetch(boxes.ids.as_ptr().wrapping_add(line));
        }
    }
}

/// For each box of the window's first block, which of the `STEPS` boxes after it overlap it.
#[inline(always)]
fn overlaps_with_next<S: Simd, T: Scalar>(simd: S, window: &SoaSlice<T>) -> u32x16<S> {
    let (width, own, mut sums) = (T::Wide::<S>::LEN, window.block(0), [T::NIL; LANES]);
    for at in (0..LANES).step_by(width) {
        // The bits are added up in the low end of a float, so that they stay in its lanes.
        let (mut sum, mut bit) = (splat(simd, T::ROUNDER), T::one());
        for step in 1..STEPS + 1 {
            let other = window.block(step);
            let overlap = load(simd, own[3], at).simd_ge(load(simd, other[0], at))
                & load(simd, own[4], at).simd_ge(load(simd, other[1], at))
                & load(simd, own[5], at).simd_ge(load(simd, other[2], at))
                & load(simd, own[0], at).simd_le(load(simd, other[3], at))
                & load(simd, own[1], at).simd_le(load(simd, other[4], at))
                & load(simd, own[2], at).simd_le(load(simd, other[5], at));
            sum = overlap.select(sum + bit, sum);
            bit += bit;
        }
        sum.store_slice(&mut sums[at..at + width]);
    }
    T::low_bits_of(simd, &sums)
}
