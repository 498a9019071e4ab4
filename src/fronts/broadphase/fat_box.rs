//! A box with room to move in. While a body stays in it, none of its candidates changes.
//!
//! Every length here is a share of the body's own size or of its last move, so there is no unit.
//! The constants trade escapes against candidates, and were set by the `recorded` benchmark.

use super::footprint::THINNEST;
use crate::geometry::{Aabb, Scalar};
use crate::support::math::{max, min};
use crate::support::simd::baseline;
use core::array::from_fn;
use fearless_simd::prelude::*;

/// The room on every side, as a share of the body's shortest side.
const SKIN: f64 = 0.04;
/// The room ahead is so many of its last moves, up to a share of its size for all three axes together.
const MOVES_AHEAD: f64 = 8.0;
const MOST_AHEAD: f64 = 0.38;
/// A box that serves only queries makes no candidates, and can look so many times as far ahead.
const LOOSENESS: f64 = 4.0;

/// A box in two registers. The fourth lane repeats the third.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Corners<T> {
    min: [T; 4],
    max: [T; 4],
}

impl<T: Scalar> Corners<T> {
    #[inline(always)]
    pub fn of(&Aabb { min: a, max: b }: &Aabb<T>) -> Self {
        Self { min: [a[0], a[1], a[2], a[2]], max: [b[0], b[1], b[2], b[2]] }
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
    fn load<S: Simd>(&self, simd: S) -> (T::Four<S>, T::Four<S>) {
        (T::Four::<S>::from_slice(simd, &self.min), T::Four::<S>::from_slice(simd, &self.max))
    }

    /// Whether they overlap, and whether they are apart. With an unknown box, neither.
    #[inline(always)]
    pub fn compare<S: Simd>(&self, simd: S, other: &Self) -> (bool, bool) {
        let ((low, high), (other_low, other_high)) = (self.load(simd), other.load(simd));
        let overlap = low.simd_le(other_high) & other_low.simd_le(high);
        let apart = low.simd_gt(other_high) | other_low.simd_gt(high);
        (overlap.to_bitmask() == 15, apart.to_bitmask() != 0)
    }
}

/// Its corners, with half its longest side in the spare lane of the low one. Its body's sides may be
/// short of its own by that much, so it is never farther from the body's box than that box is long.
#[derive(Clone, Copy, Debug)]
pub(super) struct FatBox<T>(Corners<T>);

impl<T: Scalar> FatBox<T> {
    /// Holds nothing.
    pub fn none() -> Self {
        Self(Corners::unknown())
    }

    #[inline]
    pub fn new(aabb: &Aabb<T>) -> Self {
        let (mut corners, half) =
            (Corners::of(aabb), |a: usize| aabb.max[a] * T::narrow(0.5) - aabb.min[a] * T::narrow(0.5));
        corners.min[3] = max(max(half(0), half(1)), half(2));
        Self(corners)
    }

    /// Around a body that has just moved by `last_move`. A `loose` one may be any distance from it.
    #[inline]
    pub fn around(aabb: &Aabb<T>, last_move: [T; 3], loose: bool) -> Self {
        let looseness = T::narrow(if loose { LOOSENESS } else { 1.0 });
        let sides: [T; 3] = from_fn(|a| min(aabb.max[a] - aabb.min[a], T::LARGEST));
        let longest = max(max(sides[0], sides[1]), sides[2]);
        // A flat body takes its skin from its other sides.
        let shortest = sides.iter().fold(longest, |least, &side| if side > T::NIL { min(side, least) } else { least });
        let size = max(shortest, longest * T::narrow(THINNEST));
        let (most_skin, most_ahead, mut fat) =
            (size * T::narrow(SKIN), size * (T::narrow(MOST_AHEAD) * looseness), *aabb);
        // Room that the next move would use up at once only makes candidates.
        let distance = last_move[0].abs() + last_move[1].abs() + last_move[2].abs();
        let moves = min(most_ahead / distance, T::narrow(MOVES_AHEAD) * looseness);
        let (last_move, moves) = if distance <= most_ahead { (last_move, moves) } else { ([T::NIL; 3], T::NIL) };
        for a in 0..3 {
            // A thin body gets more skin than its thickness gives only once it is seen to need it.
            let ahead = last_move[a] * moves;
            let skin = max(min(sides[a], shortest) * T::narrow(SKIN), min(ahead.abs(), most_skin));
            // What it leaves behind needs less.
            let drift = min(max(ahead, -skin), skin) * T::narrow(0.5);
            fat.min[a] = max(aabb.min[a] - (skin - drift - min(ahead, T::NIL)), -T::LARGEST);
            fat.max[a] = min(aabb.max[a] + (skin + drift + max(ahead, T::NIL)), T::LARGEST);
        }
        let mut fat = Self::new(&fat);
        if loose {
            fat.0.min[3] = T::LARGEST;
        }
        fat
    }

    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        self.0.aabb()
    }

    /// Whether it contains the box and isn't far larger. It holds no box that is inverted or not finite.
    #[inline(always)]
    pub fn holds(&self, aabb: &Aabb<T>) -> bool {
        baseline!(simd => self.holds_with(simd, &Corners::of(aabb)))
    }

    #[inline(always)]
    fn holds_with<S: Simd>(&self, simd: S, inner: &Corners<T>) -> bool {
        let ((floor, ceiling), (low, high)) = (self.0.load(simd), inner.load(simd));
        let least = ceiling - floor - T::Four::<S>::simd_from(simd, self.0.min[3]);
        let fits = floor.simd_le(low) & low.simd_le(high) & high.simd_le(ceiling) & least.simd_le(high - low);
        fits.to_bitmask() & 7 == 7
    }
}
