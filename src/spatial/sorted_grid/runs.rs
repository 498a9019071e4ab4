//! Tests boxes against their runs in one row of the half-neighbourhood.

use super::level::LevelView;
use super::placements::{BATCH, Row};
use crate::geometry::{Pair, Scalar};
use crate::spatial::gaps::{lanes_of, overlaps, spread};
use crate::spatial::hits::Hits;
use crate::spatial::soa::SoaSlice;
use crate::support::bitmap::{LIST, list_bits};
use crate::support::collect::Sink;
use crate::support::simd::{LANES, dispatch, first_lanes, join_bits};
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::prelude::*;

/// So many boxes after each are tested apart from the runs, whatever their cells.
pub(super) const STEPS: usize = threshold(8, 2);

/// A scan's scratch space and counts.
pub(super) struct Runs {
    pub places: [u16; LIST],
    /// The offset of a box, and the start and the end of a run. A run that wraps around the table is two.
    runs: [[u32; 3]; 2 * BATCH],
    pub hits: Hits,
    pub found: usize,
    pub tested: u64,
}

impl Runs {
    #[inline(always)]
    pub fn new() -> Self {
        Self { places: [0; _], runs: [[0; 3]; _], hits: Hits::new(), found: 0, tested: 0 }
    }

    /// For each box that needs the row, in the batch that starts at offset `first`.
    #[inline(never)]
    pub fn test<T: Scalar>(
        &mut self,
        level: &LevelView<T>,
        first: usize,
        row: &Row,
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        dispatch!(simd => {
            let len = self.look_up(simd, first, row, level.bucket_starts);
            self.test_with(simd, len, level.boxes.equalised(), sink)
        })
    }

    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S, first: usize, row: &Row, bucket_starts: &[u32]) -> usize {
        // Copies of these stay in registers, as no store can reach them.
        let (buckets, row, runs, mut len) = (bucket_starts.len() - 1, *row, &mut self.runs, 0);
        let _ = list_bits(
            simd,
            &{ row.needed },
            &mut self.places,
            #[inline(always)]
            |places| {
                for &place in places {
                    let (own, run) = ((first + usize::from(place)) as u32, row.buckets(place.into(), buckets));
                    let start = bucket_starts[run.start];
                    if let Some(&end) = bucket_starts.get(run.end) {
                        runs[len % (2 * BATCH)] =
                            if start > own + STEPS as u32 { [own, start, end] } else { clipped(own, start..end) };
                        len += 1;
                    } else {
                        runs[len % (2 * BATCH)] = clipped(own, start..bucket_starts[buckets]);
                        runs[(len + 1) % (2 * BATCH)] =
                            clipped(own, bucket_starts[0]..bucket_starts[run.end - buckets]);
                        len += 2;
                    }
                }
                Continue(())
            },
        );
        len
    }

    /// Most runs are one block, so the inner loop's branch is seldom missed.
    #[inline(always)]
    fn test_with<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        len: usize,
        boxes: SoaSlice<T>,
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        #[cfg(feature = "internals")]
        trace::batch(
            boxes.ids,
            self.runs[..len].iter().map(|&[own, start, end]| (own as usize, start as usize..end as usize)),
        );
        let (mut found, mut tested) = (self.found, 0);
        for &[own, start, end] in &self.runs[..len] {
            let (mut at, end) = (start as usize, end as usize);
            tested += (end - at) as u64;
            loop {
                let (spread, block) = (spread::<_, _, T::Wide<S>>(simd, boxes.coords, own as usize), boxes.slices(at));
                let mut mask = 0;
                for lane in (0..LANES).step_by(T::Wide::<S>::LEN) {
                    mask = join_bits(mask, overlaps(simd, spread, lanes_of(simd, block, lane)), lane);
                }
                let mask = mask & first_lanes(end - at);
                if self.hits.push(&mut found, [own as usize, at], mask) {
                    expand(&mut self.hits, core::mem::take(&mut found), boxes.ids, sink)?;
                }
                at += LANES;
                if at >= end {
                    break;
                }
            }
        }
        (self.found, self.tested) = (found, self.tested + tested);
        Continue(())
    }
}

/// Leaves out the boxes within `STEPS` of its own, as the steps of the earlier of the two find those.
/// A run that holds its own box is of its own row, where it only looks ahead.
#[inline(always)]
fn clipped(own: u32, Range { start, end }: Range<u32>) -> [u32; 3] {
    if end > own {
        [own, start.max(own + 1 + STEPS as u32).min(end), end]
    } else {
        [own, start, end.min(own.saturating_sub(STEPS as u32)).max(start)]
    }
}

/// As a cold call, it leaves the loop around it its registers.
#[cold]
fn expand(hits: &mut Hits, len: usize, ids: &[u32], sink: Sink<Pair>) -> ControlFlow<()> {
    hits.expand(len, ids, sink)
}
