//! Turns masks of lanes into pairs, and hands those on in batches.
//!
//! Nothing here branches on a mask: the ids under it are compressed to the end of a list.

use crate::geometry::Pair;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, compress_first, dispatch};
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::Simd;

/// Pairs for one call of the sink: more hide the call, and fewer stay in the nearest cache.
const BATCH: usize = 256;
/// How many pairs may be added between two looks at `is_full`.
pub(crate) const BURST: usize = 128;
const ROOM: usize = BATCH + BURST;

/// The caller keeps the count of the pairs held, so that it can stay in a register.
pub(crate) struct Emitter<'a, 'sink> {
    firsts: [u32; ROOM + LANES],
    seconds: [u32; ROOM + LANES],
    pairs: [Pair; ROOM],
    sink: &'a mut (dyn FnMut(&mut [Pair]) -> ControlFlow<()> + 'sink),
}

#[inline(always)]
pub(crate) fn is_full(held: usize) -> bool {
    held >= BATCH
}

impl<'a> Emitter<'a, 'a> {
    #[inline(always)]
    pub fn new(sink: Sink<'a, Pair>) -> Self {
        Self { firsts: [0; ROOM + LANES], seconds: [0; ROOM + LANES], pairs: [Pair::FILLER; ROOM], sink }
    }
}

impl Emitter<'_, '_> {
    /// Pairs one id with the others in `mask`, which lies in the first `WIDTH` lanes.
    #[inline(always)]
    pub fn add<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        held: &mut usize,
        id: u32,
        others: &[u32; LANES],
        mask: u32,
    ) {
        self.firsts[*held..][..WIDTH].fill(id);
        *held += compress_first::<_, WIDTH>(simd, others, mask, &mut self.seconds[*held..]);
    }

    /// Leaves room for a burst.
    #[inline(always)]
    pub fn make_room(&mut self, held: &mut usize) -> ControlFlow<()> {
        if is_full(*held) { self.flush(core::mem::take(held)) } else { Continue(()) }
    }

    #[inline(never)]
    pub fn flush(&mut self, held: usize) -> ControlFlow<()> {
        let (pairs, firsts, seconds) = (&mut self.pairs[..held], &self.firsts[..held], &self.seconds[..held]);
        dispatch!(narrow _ => for (pair, (&a, &b)) in pairs.iter_mut().zip(firsts.iter().zip(seconds)) {
            *pair = Pair::new(a, b);
        });
        if held == 0 { Continue(()) } else { (self.sink)(pairs) }
    }
}
