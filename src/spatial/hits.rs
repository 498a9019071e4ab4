//! A queue of the blocks in which a search found something, and its way to pairs.
//!
//! Nothing here branches on a mask: the ids under it are compressed to the end of a list.

use crate::geometry::Pair;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, above, compress, dispatch, lanes_at};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::{prelude::*, u32x16};

/// A queue is worked off once it has so many hits.
pub(crate) const QUEUE: usize = threshold(128, 4);
/// Pairs for one call of the sink: more hide the call, and fewer stay in the nearest cache.
const BATCH: usize = threshold(15, 1) * LANES;

/// Boxes, each with a block and the lanes of it that overlap the box. The caller keeps their count, so
/// that it can stay in a register.
pub(crate) struct Hits {
    own: [u32; QUEUE + LANES],
    block: [u32; QUEUE + LANES],
    mask: [u32; QUEUE + LANES],
    firsts: [u32; BATCH + LANES],
    seconds: [u32; BATCH + LANES],
    pairs: [Pair; BATCH + LANES],
}

impl Hits {
    #[inline(always)]
    pub fn new() -> Self {
        Self { own: [0; _], block: [0; _], mask: [0; _], firsts: [0; _], seconds: [0; _], pairs: [Pair::FILLER; _] }
    }

    pub fn arrays(&self, len: usize) -> [&[u32]; 3] {
        [&self.own[..len], &self.block[..len], &self.mask[..len]]
    }

    /// Adds a hit unless its mask is empty. Says whether the queue is due.
    #[inline(always)]
    pub fn push(&mut self, len: &mut usize, [own, block]: [usize; 2], mask: u32) -> bool {
        debug_assert!(*len < QUEUE);
        let at = *len % QUEUE;
        (self.own[at], self.block[at], self.mask[at]) = (own as u32, block as u32, mask);
        *len += usize::from(mask != 0);
        *len >= QUEUE
    }

    /// The same for each of these lanes.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(
        &mut self,
        len: &mut usize,
        own: u32x16<S>,
        block: usize,
        mask: u32x16<S>,
        lanes: u32,
    ) -> bool {
        let (simd, lanes) = (own.simd, above(own.simd, mask.as_array(), 0) & lanes);
        compress(simd, own.as_array(), lanes, &mut self.own[*len..]);
        self.block[*len..][..LANES].fill(block as u32);
        *len += compress(simd, mask.as_array(), lanes, &mut self.mask[*len..]);
        *len >= QUEUE
    }

    /// Gives the pairs of the first `len` hits to `sink`.
    #[inline(never)]
    pub fn expand(&mut self, len: usize, ids: &[u32], sink: Sink<Pair>) -> ControlFlow<()> {
        dispatch!(simd => self.expand_with(simd, len, ids, sink))
    }

    #[inline(always)]
    fn expand_with<S: Simd>(&mut self, simd: S, len: usize, ids: &[u32], sink: Sink<Pair>) -> ControlFlow<()> {
        let mut hits = self.own[..len].iter().zip(&self.block).zip(&self.mask);
        loop {
            let mut held = 0;
            while held < BATCH
                && let Some(((&own, &block), &mask)) = hits.next()
            {
                self.firsts[held..][..LANES].fill(ids[own as usize]);
                held += compress(simd, lanes_at(ids, block as usize), mask, &mut self.seconds[held..]);
            }
            if held == 0 {
                return Continue(());
            }
            let ids = self.firsts.as_chunks::<LANES>().0.iter().zip(self.seconds.as_chunks::<LANES>().0);
            for (pairs, (a, b)) in self.pairs.as_chunks_mut::<LANES>().0.iter_mut().zip(ids).take(held.div_ceil(LANES))
            {
                let (a, b) = (u32x16::load_array_ref(simd, a), u32x16::load_array_ref(simd, b));
                let (low, high, mut words) = (a.min(b), a.max(b), [0; 2 * LANES]);
                low.zip_low(high).store_slice(&mut words[..LANES]);
                low.zip_high(high).store_slice(&mut words[LANES..]);
                for (pair, &[i, j]) in pairs.iter_mut().zip(words.as_chunks().0) {
                    *pair = Pair { i, j };
                }
            }
            sink(&mut self.pairs[..held])?;
        }
    }
}
