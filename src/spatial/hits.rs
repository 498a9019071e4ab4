//! A queue of the blocks in which a search found something, and its way to pairs.

use crate::geometry::Pair;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, above, compress, dispatch, first_lanes, lanes_at};
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::{prelude::*, u32x16};

/// How many hits a queue holds.
pub(crate) const QUEUE: usize = 256;

/// Boxes, each with a block and the lanes of it that overlap the box.
pub(crate) struct Hits {
    pub own: [u32; QUEUE + LANES],
    pub block: [u32; QUEUE + LANES],
    pub mask: [u32; QUEUE + LANES],
    pairs: [Pair; 2 * QUEUE],
}

impl Hits {
    #[inline(always)]
    pub fn new() -> Self {
        const EMPTY: [u32; QUEUE + LANES] = [0; QUEUE + LANES];
        Self { own: EMPTY, block: EMPTY, mask: EMPTY, pairs: [Pair::FILLER; 2 * QUEUE] }
    }

    pub fn arrays(&self, len: usize) -> [&[u32]; 3] {
        [&self.own[..len], &self.block[..len], &self.mask[..len]]
    }

    /// Adds those of the `lanes` whose mask isn't empty.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, len: &mut usize, [own, block, mask]: [u32x16<S>; 3], lanes: u32) {
        let (simd, lanes) = (own.simd, above(own.simd, mask.as_array(), 0) & lanes);
        compress(simd, own.as_array(), lanes, &mut self.own[*len..]);
        compress(simd, block.as_array(), lanes, &mut self.block[*len..]);
        *len += compress(simd, mask.as_array(), lanes, &mut self.mask[*len..]);
    }

    /// Gives the pairs of the first `len` hits to `sink`.
    ///
    /// Most masks have a bit or two. So each round takes one bit from every mask, with no branch, and
    /// keeps the hits that have more.
    #[inline(never)]
    pub fn expand(&mut self, mut len: usize, ids: &[u32], sink: Sink<Pair>) -> ControlFlow<()> {
        debug_assert!(len <= QUEUE && self.mask[..len].iter().all(|&mask| mask != 0 && mask >> LANES == 0));
        dispatch!(simd => {
            let mut held = 0;
            while len > 0 {
                let hits = self.own[..len].iter().zip(&self.block[..len]).zip(&self.mask[..len]);
                for (pair, ((&own, &block), &mask)) in self.pairs[held..held + len].iter_mut().zip(hits) {
                    *pair = Pair::new(ids[own as usize], ids[(block + mask.trailing_zeros()) as usize]);
                }
                held += len;
                let mut kept = 0;
                for at in (0..len).step_by(LANES) {
                    let own = u32x16::load_array_ref(simd, lanes_at(&self.own, at));
                    let block = u32x16::load_array_ref(simd, lanes_at(&self.block, at));
                    let mask = u32x16::load_array_ref(simd, lanes_at(&self.mask, at));
                    self.push(&mut kept, [own, block, mask & (mask - 1)], first_lanes(len - at));
                }
                len = kept;
                if len == 0 || held > QUEUE {
                    sink(&mut self.pairs[..core::mem::take(&mut held)])?;
                }
            }
            Continue(())
        })
    }
}
