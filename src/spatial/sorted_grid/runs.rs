//! A queue of boxes, each with a run of a level to be tested against.
//!
//! It is worked off in short loops with no data-dependent branch: look up where each run starts and ends;
//! test the first few boxes of every run; keep the hits, and what is left of the long runs; go again.

use crate::geometry::{Pair, Scalar};
use crate::spatial::hits::{Hits, QUEUE};
use crate::spatial::probe::Probe;
use crate::spatial::soa::SoaSlice;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, above, compress, dispatch, first_lanes, lanes_at};
use core::ops::ControlFlow;
use fearless_simd::{prelude::*, u32x16};

/// The queue is worked off once it has so many runs.
const ENOUGH: usize = 160;
/// Each box of a block may add five runs, and five more where they wrap around the table.
const ROOM: usize = ENOUGH + 10 * LANES;

/// So many boxes after each are tested without the queue.
pub(super) const STEPS: usize = 8;
/// Added to the offset of a box whose run is the rest of its own row, and so starts after those.
pub(super) const OWN_ROW: u32 = 1 << 31;
/// A run is queued as its first bucket, with the number of its buckets above that.
const WIDTH_SHIFT: u32 = 30;

/// The caller keeps the counts of the runs and the hits, so that they can stay in registers.
pub(super) struct Runs {
    own: [u32; ROOM + LANES],
    start: [u32; ROOM + LANES],
    end: [u32; ROOM + LANES],
    /// The lanes from `start` on that overlap the box, those past `end` included.
    overlaps: [u32; ROOM + LANES],
    pub hits: Hits,
    pub tested: u64,
}

impl Runs {
    #[inline(always)]
    pub fn new() -> Self {
        const EMPTY: [u32; ROOM + LANES] = [0; ROOM + LANES];
        Self { own: EMPTY, start: EMPTY, end: EMPTY, overlaps: EMPTY, hits: Hits::new(), tested: 0 }
    }

    /// Queues up to three buckets from `first` on, for the boxes in `lanes`. `last` is the table's last bucket.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, queued: &mut usize, [own, first, width]: [u32x16<S>; 3], lanes: u32, last: u32) {
        let (simd, first) = (own.simd, first & last);
        let end = first + width;
        let inside = end.min(u32x16::splat(simd, last + 1));
        compress(simd, own.as_array(), lanes, &mut self.own[*queued..]);
        *queued +=
            compress(simd, (first | (inside - first) << WIDTH_SHIFT).as_array(), lanes, &mut self.start[*queued..]);
        let wrapping = end.simd_gt(inside).to_bitmask() as u32 & lanes;
        if wrapping != 0 {
            compress(simd, (own & !OWN_ROW).as_array(), wrapping, &mut self.own[*queued..]);
            *queued += compress(simd, ((end - inside) << WIDTH_SHIFT).as_array(), wrapping, &mut self.start[*queued..]);
        }
    }

    #[inline(always)]
    pub fn is_enough(queued: usize, found: usize) -> bool {
        queued >= ENOUGH || found > QUEUE - LANES
    }

    /// Takes the first `len` runs to their ends, `WIDTH` boxes at a time: a block or half a block. Then
    /// gives out the pairs of their hits, and of those `found` before.
    #[inline(never)]
    pub fn drain<T: Scalar, const WIDTH: usize>(
        &mut self,
        [len, found]: [usize; 2],
        (boxes, bucket_starts): (&SoaSlice<T>, &[u32]),
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        dispatch!(simd => {
            self.look_up(len, bucket_starts);
            self.test::<_, _, WIDTH>(simd, len, found, boxes.equalised(), sink)
        })
    }

    #[inline(always)]
    fn look_up(&mut self, len: usize, bucket_starts: &[u32]) {
        let (owns, starts, ends) = (&mut self.own[..len], &mut self.start[..len], &mut self.end[..len]);
        for (start, end) in starts.iter_mut().zip(ends.iter_mut()) {
            let first = *start as usize & ((1 << WIDTH_SHIFT) - 1);
            *end = bucket_starts[first + (*start >> WIDTH_SHIFT) as usize];
            *start = bucket_starts[first];
        }
        // No bucket is so full that this overflows.
        let mut tested = 0u32;
        for ((own, start), &end) in owns.iter_mut().zip(starts).zip(&*ends) {
            *start = if *own >= OWN_ROW { end.min(own.wrapping_add(OWN_ROW + 1 + STEPS as u32)) } else { *start };
            *own &= !OWN_ROW;
            tested = tested.wrapping_add(end.wrapping_sub(*start));
        }
        self.tested += u64::from(tested);
    }

    #[inline(always)]
    fn test<S: Simd, T: Scalar, const WIDTH: usize>(
        &mut self,
        simd: S,
        mut len: usize,
        mut found: usize,
        boxes: SoaSlice<T>,
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        while len > 0 {
            for ((overlaps, &own), &start) in self.overlaps[..len].iter_mut().zip(&self.own).zip(&self.start) {
                let (aabb, block) = (boxes.aabb(own as usize), boxes.block(start as usize));
                *overlaps = if WIDTH == LANES { aabb.test(simd, block, block) } else { aabb.test_half(simd, block) };
            }
            // What is left of the runs is written at or behind where they are read.
            let mut unfinished = 0;
            for at in (0..len).step_by(LANES) {
                if found > QUEUE - LANES {
                    self.hits.expand(core::mem::take(&mut found), boxes.ids, sink)?;
                }
                let [own, start, end, overlaps] = [
                    u32x16::load_array_ref(simd, lanes_at(&self.own, at)),
                    u32x16::load_array_ref(simd, lanes_at(&self.start, at)),
                    u32x16::load_array_ref(simd, lanes_at(&self.end, at)),
                    u32x16::load_array_ref(simd, lanes_at(&self.overlaps, at)),
                ];
                let (lens, present) = (end - start, first_lanes(len - at));
                let in_run = (u32x16::splat(simd, 1) << lens.min(u32x16::splat(simd, WIDTH as u32))) - 1;
                self.hits.push(&mut found, [own, start, overlaps & in_run], present);
                let long = above(simd, lens.as_array(), WIDTH as u32) & present;
                compress(simd, own.as_array(), long, &mut self.own[unfinished..]);
                compress(simd, (start + WIDTH as u32).as_array(), long, &mut self.start[unfinished..]);
                unfinished += compress(simd, end.as_array(), long, &mut self.end[unfinished..]);
            }
            len = unfinished;
        }
        self.hits.expand(found, boxes.ids, sink)
    }
}
