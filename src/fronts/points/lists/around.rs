//! The slots around one cell, and which of them are near each of its points: the lists' inner loop.
//!
//! 1. Copy the rows of slots into one buffer, as `f32` steps from the cell's corner. They are exact there, whatever the
//!    scalar. The copy has no gaps, so the loops that follow have full blocks and a steady length.
//! 2. For each point of the cell, test the buffer a block at a time, and note if any slot is within the steps'
//!    rounding of the reach.
//! 3. Pack the slots that passed.

use super::cells::{Cells, DOUBT, STEP_BITS};
use crate::support::simd::{LANES, compress, counting_from, first_lanes, join_bits, lanes_at};
use alloc::vec::Vec;
use core::ops::Range;
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

/// Pads a buffer. Its square is still finite.
const FAR: f32 = 1e18;
/// A squared distance near a reach, which is at most a cell, is off by less than this.
const DOUBTED: f32 = 2.0 * DOUBT as f32 * (1 << STEP_BITS) as f32;

#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    /// The steps on each axis, then the radii.
    lengths: Vec<f32>,
    /// The slots, then a mask for each block.
    words: Vec<u32>,
}

/// The buffer, in blocks.
pub(super) struct Around<'a> {
    steps: [&'a [[f32; LANES]]; 3],
    /// They mean nothing if the points have none.
    radii: &'a [[f32; LANES]],
    slots: &'a [[u32; LANES]],
    masks: &'a mut [u32],
}

/// The part of a buffer from its first cache line on, once it has room for `len` there.
#[inline(always)]
fn aligned<E: Copy + Default>(buffer: &mut Vec<E>, len: usize) -> &mut [E] {
    if buffer.len() < len + LANES {
        buffer.resize(2 * len + LANES, E::default());
    }
    let skipped = buffer.as_ptr().align_offset(64).min(LANES);
    &mut buffer[skipped..skipped + len]
}

impl Buffers {
    /// The rows have at most `most` slots, of which `own` is one in the middle cell.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        cells: &Cells,
        rows: &[Range<usize>],
        most: usize,
        own: usize,
    ) -> Around<'_> {
        // Slices of one length need one check of their bounds.
        let (room, total) = ((most + LANES).next_multiple_of(LANES), cells.steps[0].len());
        let (x, rest) = aligned(&mut self.lengths, 4 * room).split_at_mut(room);
        let (y, rest) = rest.split_at_mut(room);
        let (z, radii) = rest.split_at_mut(room);
        let (slots, masks) = aligned(&mut self.words, 2 * room).split_at_mut(room);
        let (from, to) = ([&cells.steps[0][..], &cells.steps[1][..total], &cells.steps[2][..total]], [x, y, z]);
        let (corner, mut len) =
            ([from[0][own], from[1][own], from[2][own]].map(|steps| steps >> STEP_BITS << STEP_BITS), 0);
        for row in rows {
            let mut slot = row.start;
            while slot < row.end {
                for a in 0..3 {
                    let near: i32x16<S> = (u32x16::simd_from(simd, *lanes_at(from[a], slot)) - corner[a]).bitcast();
                    near.to_float::<f32x16<S>>().store_slice(&mut to[a][len..len + LANES]);
                }
                if !cells.radii.is_empty() {
                    radii[len..len + LANES].copy_from_slice(lanes_at(&cells.radii, slot));
                }
                slots[len..len + LANES].copy_from_slice(&counting_from(simd, slot as u32));
                (slot, len) = (slot + LANES, len + LANES.min(row.end - slot));
            }
        }
        let ([x, y, z], blocks) = (to, len.div_ceil(LANES));
        x[len..len + LANES].fill(FAR);
        Around {
            steps: [&x.as_chunks().0[..blocks], &y.as_chunks().0[..blocks], &z.as_chunks().0[..blocks]],
            radii: &radii.as_chunks().0[..blocks],
            slots: &slots.as_chunks().0[..blocks],
            masks: &mut masks[..blocks],
        }
    }
}

impl Around<'_> {
    /// Notes the slots that may be within `reach`, and their own radii, of the one at this place in the buffer. Says
    /// whether one is in doubt.
    #[inline(always)]
    pub fn test<S: Simd, const RADII: bool>(&mut self, simd: S, place: usize, reach: f32) -> bool {
        let ([x, y, z], radii, masks) = (self.steps, self.radii, &mut *self.masks);
        let centre = [x.as_flattened()[place], y.as_flattened()[place], z.as_flattened()[place]];
        let (width, mut least) = (S::f32s::LEN, S::f32s::simd_from(simd, FAR));
        for ((((mask, x), y), z), radii) in masks.iter_mut().zip(x).zip(y).zip(z).zip(radii) {
            let mut bits = 0;
            for at in (0..LANES / width).map(|part| part * width) {
                let x = S::f32s::from_slice(simd, &x[at..at + width]) - centre[0];
                let y = S::f32s::from_slice(simd, &y[at..at + width]) - centre[1];
                let z = S::f32s::from_slice(simd, &z[at..at + width]) - centre[2];
                let reach = match RADII {
                    true => S::f32s::from_slice(simd, &radii[at..at + width]) + reach,
                    false => S::f32s::simd_from(simd, reach),
                };
                // Whether this is fused changes only which hits are doubted.
                let beyond = x.mul_add(x, y.mul_add(y, z.mul_add(z, -(reach * reach))));
                least = least.min(beyond.abs());
                bits = join_bits(bits, beyond.simd_le(DOUBTED).to_bitmask(), at);
            }
            *mask = bits;
        }
        least.simd_le(DOUBTED).any_true()
    }

    /// Packs the slots that passed and counts them, but for the one at this place, and all before it if `only_later`.
    ///
    /// It is a loop of its own because a load may have to wait for the address of every earlier store, which in `test`
    /// would put the blocks one after another.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, simd: S, place: usize, only_later: bool, out: &mut [u32]) -> usize {
        self.masks[place / LANES] &= if only_later { !1 << (place % LANES) } else { !(1 << (place % LANES)) };
        let (first, mut count) = (if only_later { place / LANES } else { 0 }, 0);
        for (slots, &mask) in self.slots[first..].iter().zip(&self.masks[first..]) {
            count += compress(simd, slots, mask & first_lanes(LANES), &mut out[count..]);
        }
        count
    }
}
