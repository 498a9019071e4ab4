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
//! Two things make that quick. In wide cells most boxes need no other row, so a batch of boxes works out
//! who needs which in lanes, and queues only those runs. And a box's own row follows it in the arrays, so
//! each block is tested against itself moved on by one, by two and so on, with no box spread over a
//! register. Those *steps* find every pair that is so near in the arrays, and the runs find all the others.

use super::level::LevelView;
use super::placements::{BATCH, Placements};
use super::runs::{Runs, STEPS};
use crate::geometry::{Pair, Scalar};
use crate::spatial::gaps::{self, lanes_of};
use crate::spatial::soa::SoaSlice;
use crate::support::bitmap::{LIST, keep_first, list_bits, store_bits};
use crate::support::collect::Sink;
use crate::support::simd::{LANES, dispatch, prefetch};
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::prelude::*;

/// A level with more boxes than this is in no cache that is near.
const PREFETCH_FROM: usize = threshold(120_000, 32);

impl<T: Scalar> LevelView<'_, T> {
    /// Finds each pair within the level that is owned by a box in `range`.
    #[inline(never)]
    pub fn scan(&self, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let mut runs = Runs::new();
        let outcome = self.scan_batches(range, &mut runs, sink);
        *tested += runs.tested;
        outcome
    }

    fn scan_batches(&self, range: Range<usize>, runs: &mut Runs, sink: Sink<Pair>) -> ControlFlow<()> {
        let (mut placements, mut pairs) = (Placements::EMPTY, [Pair::FILLER; LIST]);
        for batch in range.clone().step_by(BATCH).map(|first| first..range.end.min(first + BATCH)) {
            let rows = dispatch!(simd => {
                placements.rows(simd, (self.level, &self.boxes.equalised()), batch.clone(), STEPS)
            });
            let farthest = rows[4].buckets(0, self.bucket_starts.len() - 1).start;
            let ahead = (self.range().len() > PREFETCH_FROM).then(|| self.bucket_starts[farthest] as usize + BATCH);
            let [x, others @ ..] = self.boxes.coords;
            runs.tested += (STEPS * batch.len()) as u64;
            #[cfg(feature = "internals")]
            trace::batch(
                self.boxes.ids,
                batch.clone().map(|own| (own, own + 1..self.range().end.min(own + 1 + STEPS))),
            );
            fetch(self.boxes.ids, ahead);
            dispatch!(simd => self.step(simd, batch.clone(), &mut runs.places, &mut pairs, sink))?;
            fetch(x, ahead);
            for (row, array) in rows.iter().zip(others) {
                runs.test(self, batch.start, row, sink)?;
                fetch(array, ahead);
            }
        }
        runs.hits.expand(runs.found, self.boxes.ids, sink)
    }

    /// Pairs each box of a batch with those of the next `STEPS` that it overlaps.
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        batch: Range<usize>,
        places: &mut [u16; LIST],
        pairs: &mut [Pair; LIST],
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        let (boxes, mut overlaps) = (self.boxes.equalised(), [[0; BATCH / 8]; STEPS]);
        for at in (0..batch.len().min(BATCH)).step_by(LANES) {
            test_steps(simd, &boxes.window(batch.start + at), at, &mut overlaps);
        }
        let rest = self.range().end - batch.start;
        if batch.len() < BATCH || rest < BATCH + STEPS {
            for (step, bitmap) in (1..).zip(&mut overlaps) {
                keep_first(bitmap, batch.len().min(rest.saturating_sub(step)));
            }
        }
        let ids = &boxes.ids[batch.start..];
        list_bits(
            simd,
            overlaps.as_flattened(),
            places,
            #[inline(always)]
            |places| {
                let pairs = &mut pairs[..places.len()];
                for (pair, place) in pairs.iter_mut().zip(places.iter().map(|&place| usize::from(place))) {
                    *pair = Pair::new(ids[place % BATCH], ids[place % BATCH + place / BATCH + 1]);
                }
                if pairs.is_empty() { Continue(()) } else { sink(pairs) }
            },
        )
    }
}

/// Starts loading a batch of an array. The farthest row leads all the others, in more streams than the hardware
/// follows. One array at a time is as much as can be on its way at once.
#[inline(always)]
fn fetch<E>(array: &[E], first: Option<usize>) {
    if let Some(first) = first {
        (first..first + BATCH).step_by(64 / size_of::<E>()).for_each(|at| prefetch(array.as_ptr().wrapping_add(at)));
    }
}

#[inline(always)]
fn test_steps<S: Simd, T: Scalar>(simd: S, window: &SoaSlice<T>, at: usize, overlaps: &mut [[u8; BATCH / 8]; STEPS]) {
    if T::Wide::<S>::LEN < 8 {
        test_steps_by::<_, _, T::Eight<S>>(simd, window, at, overlaps);
    } else {
        test_steps_by::<_, _, T::Wide<S>>(simd, window, at, overlaps);
    }
}

/// Tests the window's first block, which is `at` in its batch. `V` has at least eight lanes.
#[inline(always)]
fn test_steps_by<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(
    simd: S,
    window: &SoaSlice<T>,
    at: usize,
    overlaps: &mut [[u8; BATCH / 8]; STEPS],
) {
    for lane in (0..LANES).step_by(V::LEN) {
        let (own, next) =
            (lanes_of::<_, _, V>(simd, window.coords, lane), lanes_of::<_, _, V>(simd, window.coords, lane + V::LEN));
        macro_rules! steps {
            ($($step:literal)*) => {$(
                if let Some(bitmap) = overlaps.get_mut($step - 1) {
                    // A register as wide as a cache line is slow to load across two, and quick to slide.
                    let others = if size_of::<S::u32s>() == 64 {
                        slid::<_, _, $step>(own, next)
                    } else {
                        lanes_of(simd, window.coords, lane + $step)
                    };
                    store_bits(bitmap, at + lane, V::LEN, gaps::overlaps(simd, own, others));
                }
            )*};
        }
        const { assert!(STEPS <= 8) };
        steps!(1 2 3 4 5 6 7 8);
    }
}

#[inline(always)]
fn slid<S: Simd, V: SimdFloat<S>, const BY: usize>([a, b, c, d, e, f]: [V; 6], next: [V; 6]) -> [V; 6] {
    let [u, v, w, x, y, z] = next;
    [a.slide::<BY>(u), b.slide::<BY>(v), c.slide::<BY>(w), d.slide::<BY>(x), e.slide::<BY>(y), f.slide::<BY>(z)]
}
