//! A box in the form in which one vector instruction takes each corner.

use crate::geometry::{Aabb, Lanes, Scalar};
use core::array::from_fn;
use fearless_simd::prelude::*;

/// The fourth lanes repeat the third.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Corners<T> {
    pub min: [T; 4],
    pub max: [T; 4],
}

#[inline(always)]
pub(super) fn padded<T: Copy>([x, y, z]: [T; 3]) -> [T; 4] {
    [x, y, z, z]
}

#[inline(always)]
pub(super) fn lanes<S: Simd, T: Scalar>(simd: S, values: &[T; 4]) -> T::Four<S> {
    T::Four::<S>::from_slice(simd, values)
}

impl<T: Scalar> Corners<T> {
    #[inline(always)]
    pub fn of(aabb: &Aabb<T>) -> Self {
        Self { min: padded(aabb.min), max: padded(aabb.max) }
    }

    #[inline(always)]
    pub fn from_lanes<S: Simd>(_: S, [low, high]: Lanes<S, T>) -> Self {
        let mut corners = Self { min: [T::NIL; 4], max: [T::NIL; 4] };
        low.store_slice(&mut corners.min);
        high.store_slice(&mut corners.max);
        corners
    }

    /// No comparison with it is true.
    pub fn unknown() -> Self {
        Self::of(&Aabb::at([T::narrow(f64::NAN); 3]))
    }

    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        Aabb { min: from_fn(|a| self.min[a]), max: from_fn(|a| self.max[a]) }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S, T> {
        [lanes(simd, &self.min), lanes(simd, &self.max)]
    }

    #[inline(always)]
    pub fn is_valid<S: Simd>(&self, simd: S) -> bool {
        let [low, high] = self.load(simd);
        (low.simd_ge(-T::LARGEST) & low.simd_le(high) & high.simd_le(T::LARGEST)).to_bitmask() == 15
    }

    /// An unknown box overlaps nothing.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.load(simd), other.load(simd));
        (low.simd_le(other_high) & other_low.simd_le(high)).to_bitmask() == 15
    }

    /// Whether they surely stay apart while this one moves by `travel`, which may be off by a few
    /// roundings. An unknown box doesn't.
    #[inline(always)]
    pub fn avoids<S: Simd>(&self, simd: S, other: &Self, travel: Option<T::Four<S>>) -> bool {
        let ([low, high], [other_low, other_high]) = (self.load(simd), other.load(simd));
        let apart = match travel {
            None => low.simd_gt(other_high) | other_low.simd_gt(high),
            Some(travel) => {
                // Each gap is one subtraction, so its error is relative, as that of the travel is.
                let tiny = T::Four::<S>::simd_from(simd, T::narrow(T::SMALLEST_NORMAL));
                let way = travel * T::narrow(1.0 + 64.0 * T::ROUNDOFF);
                (low - other_high).simd_gt((-way).max(tiny)) | (other_low - high).simd_gt(way.max(tiny))
            }
        };
        apart.to_bitmask() != 0
    }
}
