//! Tests queued runs of boxes, and turns the hits into pairs.
//!
//! The work is three short loops with no data-dependent branch: test the first block of every
//! run; keep the blocks that had a hit and requeue what is left of long runs; look up the ids.

use super::columns::View;
use super::probe::Probe;
use crate::geometry::{Pair, Scalar};
use crate::support::collect::Sink;
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::{self, LANES, above, compress, first_lanes, lanes_at};
use fearless_simd::{Simd, dispatch};

/// How many runs or hits a queue holds.
pub(super) const QUEUE: usize = 576;
const BATCH: usize = 256;

type Lane = [u32; QUEUE + LANES];

/// Boxes, each with a run of positions to be tested against.
pub(super) struct Runs {
    pub own: Lane,
    pub start: Lane,
    pub end: Lane,
}

/// Boxes, each with a block and the lanes of it that overlap the box.
pub(super) struct Hits {
    pub own: Lane,
    pub block: Lane,
    pub mask: Lane,
}

pub(super) struct Tester<'a, 'sink, T> {
    pub runs: Runs,
    pub tested: u64,
    hits: Hits,
    boxes: View<'a, T>,
    sink: &'a mut (dyn FnMut(&mut [Pair]) -> Step + 'sink),
}

impl<'a, 'sink, T: Scalar> Tester<'a, 'sink, T> {
    #[inline(always)]
    pub fn new(boxes: View<'a, T>, sink: &'a mut (dyn FnMut(&mut [Pair]) -> Step + 'sink)) -> Self {
        const EMPTY: Lane = [0; QUEUE + LANES];
        Self { runs: Runs { own: EMPTY, start: EMPTY, end: EMPTY }, tested: 0, hits: Hits::new(), boxes, sink }
    }

    /// Tests the first `len` runs, a block or half a block at a time.
    #[inline(never)]
    pub fn drain<const WIDTH: usize>(&mut self, len: usize) -> Step {
        dispatch!(simd::level(), simd => self.drain_with::<_, WIDTH>(simd, len))
    }

    #[inline(always)]
    fn drain_with<S: Simd, const WIDTH: usize>(&mut self, simd: S, mut len: usize) -> Step {
        let (runs, hits, boxes) = (&mut self.runs, &mut self.hits, self.boxes.equalised());
        self.tested += runs.start[..len].iter().zip(&runs.end).map(|(start, end)| u64::from(end - start)).sum::<u64>();
        let mut found = 0;
        while len > 0 {
            if found + len > QUEUE {
                hits.expand(core::mem::take(&mut found), boxes.ids, self.sink)?;
            }
            let first = found;
            for (mask, (&own, &start)) in hits.mask[first..first + len].iter_mut().zip(runs.own.iter().zip(&runs.start))
            {
                let block = boxes.block(start as usize);
                let own = boxes.aabb(own as usize);
                *mask = if WIDTH == LANES { own.test(simd, block, block) } else { own.test_half(simd, block) };
            }
            // Both compressions write at or behind where they read.
            let mut unfinished = 0;
            for at in (0..len).step_by(LANES) {
                let (own, mut start, end) =
                    (*lanes_at(&runs.own, at), *lanes_at(&runs.start, at), *lanes_at(&runs.end, at));
                let (mut masks, mut lens) = (*lanes_at(&hits.mask, first + at), [0; LANES]);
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
        }
        hits.expand(found, boxes.ids, self.sink)
    }
}

impl Hits {
    #[inline(always)]
    pub fn new() -> Self {
        Self { own: [0; QUEUE + LANES], block: [0; QUEUE + LANES], mask: [0; QUEUE + LANES] }
    }

    pub fn columns(&self, len: usize) -> [&[u32]; 3] {
        [&self.own[..len], &self.block[..len], &self.mask[..len]]
    }

    /// Gives the pairs of the first `len` hits to `sink`.
    #[inline(never)]
    pub fn expand(&self, len: usize, ids: &[u32], sink: Sink<Pair>) -> Step {
        if len == 0 {
            return GO_ON;
        }
        dispatch!(simd::level(), simd => self.expand_with(simd, len.min(QUEUE), ids, sink))
    }

    #[inline(always)]
    fn expand_with<S: Simd>(&self, simd: S, len: usize, ids: &[u32], sink: Sink<Pair>) -> Step {
        let (mut firsts, mut seconds) = ([0; BATCH + LANES], [0; BATCH + LANES]);
        let mut pairs = [Pair::FILLER; BATCH + LANES];
        let mut hit = 0;
        while hit < len {
            let mut count = 0;
            while hit < len && count < BATCH {
                firsts[count..count + LANES].fill(ids[self.own[hit] as usize]);
                count += compress(simd, lanes_at(ids, self.block[hit] as usize), self.mask[hit], &mut seconds[count..]);
                hit += 1;
            }
            for (pair, (&a, &b)) in pairs[..count].iter_mut().zip(firsts.iter().zip(&seconds)) {
                *pair = Pair::new(a, b);
            }
            sink(&mut pairs[..count])?;
        }
        GO_ON
    }
}
