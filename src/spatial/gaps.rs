//! The overlap test of the scans, which have boxes of the index on both sides.
//!
//! Two boxes are apart if a max of one less a min of the other is negative. The sign of a difference is exact,
//! as the index holds finite numbers and no negative zero. Subtracting and or-ing signs is up to twice as fast as
//! comparing into AVX-512's masks, and no slower elsewhere.

use crate::geometry::Scalar;
use fearless_simd::prelude::*;

/// The top bit of each lane is set if its two boxes are apart, and the rest mean nothing. Each side is
/// min x, y, z, then max x, y, z.
#[inline(always)]
pub(crate) fn gaps<S: Simd, V: SimdFloat<S>>([a, b, c, d, e, f]: [V; 6], [u, v, w, x, y, z]: [V; 6]) -> V::Bits {
    (d - u).to_bits()
        | (e - v).to_bits()
        | (f - w).to_bits()
        | (x - a).to_bits()
        | (y - b).to_bits()
        | (z - c).to_bits()
}

/// A bit for each lane whose two boxes overlap.
#[inline(always)]
pub(crate) fn overlaps<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(simd: S, own: [V; 6], others: [V; 6]) -> u64 {
    gaps(own, others).simd_lt(top_bit::<S, T, V>(simd)).to_bitmask()
}

#[inline(always)]
pub(crate) fn top_bit<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(simd: S) -> V::Bits {
    V::splat(simd, -T::NIL).to_bits()
}

/// The lanes of a block from `at` on.
#[inline(always)]
pub(crate) fn lanes_of<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(
    simd: S,
    [a, b, c, d, e, f]: [&[T]; 6],
    at: usize,
) -> [V; 6] {
    macro_rules! each {
        ($($array:ident)*) => { [$(V::from_slice(simd, &$array[at..at + V::LEN])),*] };
    }
    each!(a b c d e f)
}

/// One box in every lane.
#[inline(always)]
pub(crate) fn spread<S: Simd, T: Scalar, V: SimdFloat<S, Element = T>>(
    simd: S,
    [a, b, c, d, e, f]: [&[T]; 6],
    at: usize,
) -> [V; 6] {
    macro_rules! each {
        ($($array:ident)*) => { [$(V::splat(simd, $array[at])),*] };
    }
    each!(a b c d e f)
}
