//! Tests queued runs of boxes, and turns the hits into pairs.
//!
//! The work is three short loops with no data-dependent branch: test the first block of every
//! run; keep the blocks that had a hit and requeue what is left of long runs; look up the ids.

use super::probe::Probe;
use super::soa::SoaSlice;
use crate::geometry::{Aabb, Pair, Scalar};
use crate::support::collect::Sink;
use crate::support::simd::{LANES, above, compress, compress_first, dispatch, first_lanes, lanes_at};
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::Simd;

/// How many runs or hits a queue holds.
pub(crate) const QUEUE: usize = 1024;
/// Pairs for one call of the sink: more hide the call, and fewer stay in the nearest cache.
const BATCH: usize = 256;

type Queue = [u32; QUEUE + LANES];

/// Boxes, each with a run of offsets to be tested against.
pub(crate) struct Runs {
    pub own: Queue,
    pub start: Queue,
    pub end: Queue,
    /// The lanes from `start` on that overlap the box, those past `end` included.
    pub overlaps: Queue,
}

/// Boxes, each with a block and the lanes of it that overlap the box.
pub(crate) struct Hits {
    pub own: Queue,
    pub block: Queue,
    pub mask: Queue,
}

/// Tests `WIDTH` boxes at a time: a block or half a block.
pub(crate) struct Tester<'a, 'sink, T, const WIDTH: usize> {
    pub runs: Runs,
    pub tested: u64,
    hits: Hits,
    boxes: SoaSlice<'a, T>,
    sink: &'a mut (dyn FnMut(&mut [Pair]) -> ControlFlow<()> + 'sink),
}

#[inline(always)]
pub(crate) fn overlaps<S: Simd, T: Scalar, const WIDTH: usize>(
    simd: S,
    own: &Aabb<T>,
    boxes: &SoaSlice<T>,
    start: u32,
) -> u32 {
    let block = boxes.block(start as usize);
    if WIDTH == LANES { own.test(simd, block, block) } else { own.test_half(simd, block) }
}

impl<'a, 'sink, T: Scalar, const WIDTH: usize> Tester<'a, 'sink, T, WIDTH> {
    #[inline(always)]
    pub fn new(boxes: SoaSlice<'a, T>, sink: &'a mut (dyn FnMut(&mut [Pair]) -> ControlFlow<()> + 'sink)) -> Self {
        const EMPTY: Queue = [0; QUEUE + LANES];
        let runs = Runs { own: EMPTY, start: EMPTY, end: EMPTY, overlaps: EMPTY };
        Self { runs, tested: 0, hits: Hits::new(), boxes, sink }
    }

    /// Takes the first `len` runs to their ends. Their overlaps must be set.
    #[inline(never)]
    pub fn drain(&mut self, len: usize) -> ControlFlow<()> {
        dispatch!(simd => self.drain_with(simd, len))
    }

    #[inline(always)]
    fn drain_with<S: Simd>(&mut self, simd: S, mut len: usize) -> ControlFlow<()> {
        let (runs, hits, boxes) = (&mut self.runs, &mut self.hits, self.boxes.equalised());
        debug_assert!(runs.start[..len].iter().zip(&runs.end).all(|(start, end)| start <= end), "a run goes forward");
        // No bucket is so full that this overflows.
        self.tested += u64::from(runs.start[..len].iter().zip(&runs.end).map(|(start, end)| end - start).sum::<u32>());
        let mut found = 0;
        while len > 0 {
            if found + len > QUEUE {
                hits.expand::<WIDTH>(core::mem::take(&mut found), boxes.ids, self.sink)?;
            }
            // What is left of the runs is written at or behind where they are read.
            let mut unfinished = 0;
            for at in (0..len).step_by(LANES) {
                let (own, mut start, end) =
                    (*lanes_at(&runs.own, at), *lanes_at(&runs.start, at), *lanes_at(&runs.end, at));
                let (mut masks, mut lens) = (*lanes_at(&runs.overlaps, at), [0; LANES]);
                for lane in 0..LANES {
                    lens[lane] = end[lane].wrapping_sub(start[lane]);
                    masks[lane] &= (1 << lens[lane].min(WIDTH as u32)) - 1;
                }
                let hit = above(simd, &masks, 0) & first_lanes(len - at);
                compress(simd, &own, hit, &mut hits.own[found..]);
                compress(simd, &start, hit, &mut hits.block[found..]);
                found += compress(simd, &masks, hit, &mut hits.mask[found..]);
                let long = above(simd, &lens, WIDTH as u32) & first_lanes(len - at);
                start.iter_mut().for_each(|start| *start = start.wrapping_add(WIDTH as u32));
                compress(simd, &own, long, &mut runs.own[unfinished..]);
                compress(simd, &start, long, &mut runs.start[unfinished..]);
                unfinished += compress(simd, &end, long, &mut runs.end[unfinished..]);
            }
            len = unfinished;
            for at in 0..len.min(QUEUE) {
                runs.overlaps[at] =
                    overlaps::<_, _, WIDTH>(simd, &boxes.aabb(runs.own[at] as usize), &boxes, runs.start[at]);
            }
        }
        hits.expand::<WIDTH>(found, boxes.ids, self.sink)
    }
}

impl Hits {
    #[inline(always)]
    pub fn new() -> Self {
        Self { own: [0; QUEUE + LANES], block: [0; QUEUE + LANES], mask: [0; QUEUE + LANES] }
    }

    pub fn arrays(&self, len: usize) -> [&[u32]; 3] {
        [&self.own[..len], &self.block[..len], &self.mask[..len]]
    }

    /// Gives the pairs of the first `len` hits, which lie in the first `WIDTH` lanes, to `sink`.
    #[inline(never)]
    pub fn expand<const WIDTH: usize>(&self, len: usize, ids: &[u32], sink: Sink<Pair>) -> ControlFlow<()> {
        if len == 0 {
            return Continue(());
        }
        debug_assert!(len <= QUEUE && self.mask[..len].iter().all(|mask| mask >> WIDTH == 0));
        dispatch!(simd => self.expand_with::<_, WIDTH>(simd, len.min(QUEUE), ids, sink))
    }

    #[inline(always)]
    fn expand_with<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        len: usize,
        ids: &[u32],
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        let (mut firsts, mut seconds) = ([0; BATCH + LANES], [0; BATCH + LANES]);
        let mut pairs = [Pair::FILLER; BATCH + LANES];
        let mut hit = 0;
        while hit < len {
            let mut count = 0;
            while hit < len && count < BATCH {
                let (block, out) = (lanes_at(ids, self.block[hit] as usize), &mut seconds[count..]);
                firsts[count..count + WIDTH].fill(ids[self.own[hit] as usize]);
                count += compress_first::<_, WIDTH>(simd, block, self.mask[hit], out);
                hit += 1;
            }
            for (pair, (&a, &b)) in pairs[..count].iter_mut().zip(firsts.iter().zip(&seconds)) {
                *pair = Pair::new(a, b);
            }
            sink(&mut pairs[..count])?;
        }
        Continue(())
    }
}
