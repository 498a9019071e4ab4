//! Bitmaps that a kernel fills from its masks, and the way from one to a list of its set bits.
//!
//! Where few lanes pass a test, it is cheaper to note them all and to list them in one long loop, than to
//! branch on each mask or to compress every array under it.

use core::ops::ControlFlow::{self, Continue};
use fearless_simd::{prelude::*, u16x8};

/// The most places in one list.
pub(crate) const LIST: usize = 320;

/// For each byte, the places of its set bits.
static PLACES: [[u16; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() as u16;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Sets `count` bits from `at` on. Both are multiples of eight.
#[inline(always)]
pub(crate) fn store_bits(bitmap: &mut [u8], at: usize, count: usize, bits: u64) {
    bitmap[at / 8..][..count / 8].copy_from_slice(&bits.to_le_bytes()[..count / 8]);
}

/// Clears the bits from `count` on.
#[inline(always)]
pub(crate) fn keep_first(bitmap: &mut [u8], count: usize) {
    if let Some([cut, rest @ ..]) = bitmap.get_mut(count / 8..) {
        *cut &= (1 << (count % 8)) - 1;
        rest.fill(0);
    }
}

/// Gives `each` the places of the set bits in order, a list at a time. The bitmap is of whole words.
#[inline(always)]
pub(crate) fn list_bits<S: Simd>(
    simd: S,
    bitmap: &[u8],
    list: &mut [u16; LIST],
    mut each: impl FnMut(&[u16]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    debug_assert!(bitmap.len().is_multiple_of(8) && 8 * bitmap.len() <= 1 << 16);
    let (mut words, mut first) = (bitmap.as_chunks::<8>().0, u16x8::splat(simd, 0));
    let mut wide = S::u16s::from_fn(simd, |lane| lane as u16);
    while !words.is_empty() {
        let mut len = 0;
        while let Some(room) = list.get_mut(len..len + 64)
            && let Some(&word) = words.split_off_first()
        {
            let mut count = 0;
            if S::u16s::LEN == 32 {
                for half in word.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)) {
                    wide.compress(S::mask16s::from_bitmask(simd, half.into()))
                        .store_slice(&mut room[count..count + 32]);
                    (count, wide) = (count + half.count_ones() as usize, wide + 32);
                }
            } else {
                for byte in word {
                    let places = u16x8::load_array_ref(simd, &PLACES[usize::from(byte)]) + first;
                    places.store_slice(&mut room[count..count + 8]);
                    (count, first) = (count + byte.count_ones() as usize, first + 8);
                }
            }
            len += count;
        }
        each(&list[..len])?;
    }
    Continue(())
}
