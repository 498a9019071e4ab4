//! A box with room to move in. While a body stays in it, none of its candidates changes.
//!
//! Every length here is a share of the body's own size or of its last move, so there is no unit.
//! The constants trade escapes against candidates, and were set by the `recorded` benchmark.

use crate::geometry::{Aabb, Lanes, Scalar, aabb_of};
use crate::support::math::{self, max};
use crate::support::simd::baseline;
use core::array::from_fn;
use fearless_simd::prelude::*;

/// The room on every side, as a share of the body's shortest side.
const SKIN: f64 = 0.04;
/// A body's size is its shortest side, and at least this share of its longest.
const THINNEST: f64 = 0.22;
/// The room ahead is so many of its last moves, up to a share of its size for all three axes together.
const MOVES_AHEAD: f64 = 8.0;
const MOST_AHEAD: f64 = 0.38;
/// A box that serves only queries makes no candidates, and can look so many times as far ahead.
const LOOSENESS: f64 = 4.0;

/// How far the lowest and the highest corner of a box have moved.
pub(super) type Move<T> = [[T; 3]; 2];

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

    /// Holds only the very same box.
    #[inline]
    pub fn without_room(mut self) -> Self {
        self.0.min[3] = T::NIL;
        self
    }

    /// Around a body that has just moved by `last_move`. A `loose` one may be farther from it.
    #[inline]
    pub fn around(aabb: &Aabb<T>, last_move: Move<T>, loose: bool) -> Self {
        baseline!(simd => Self::around_with(simd, aabb, last_move, loose))
    }

    #[inline(always)]
    fn around_with<S: Simd>(simd: S, aabb: &Aabb<T>, [min, max]: Move<T>, loose: bool) -> Self {
        let splat = |x: T| T::Four::<S>::simd_from(simd, x);
        let (looseness, zero, largest) =
            (T::narrow(if loose { LOOSENESS } else { 1.0 }), splat(T::NIL), splat(T::LARGEST));
        let (low, high) = Corners::of(aabb).load(simd);
        let sides = (high - low).min(largest);
        // A flat body takes its skin from its other sides.
        let longest = sides.reduce_max();
        let shortest = sides.simd_gt(zero).select(sides, splat(longest)).reduce_min();
        let size = math::max(shortest, longest * T::narrow(THINNEST));
        // How far each face has moved outward. Room that the next move would use up at once only makes candidates.
        let (below, above) = Corners::of(&Aabb { min, max }).load(simd);
        let (below, above) = (zero.simd_gt(below).select(-below, zero), above.simd_gt(zero).select(above, zero));
        let (gained, most_ahead) = (below + above, size * (T::narrow(MOST_AHEAD) * looseness));
        let distance = gained.as_slice()[0] + gained.as_slice()[1] + gained.as_slice()[2];
        let moves = math::min(most_ahead / distance, T::narrow(MOVES_AHEAD) * looseness);
        let (below, above) = if distance <= most_ahead { (below * moves, above * moves) } else { (zero, zero) };
        // A thin body gets more skin than its thickness gives only once it is seen to need it.
        let skin =
            (sides.min(splat(shortest)) * T::narrow(SKIN)).max((below + above).min(splat(size * T::narrow(SKIN))));
        // What it leaves behind needs less.
        let drift = (above - below).max(-skin).min(skin) * T::narrow(0.5);
        let low = (low - (skin - drift + below)).max(-largest);
        let high = (high + (skin + drift + above)).min(largest);
        let mut fat = Self::new(&aabb_of::<S, T>([low, high]));
        if loose {
            // Its body may be as short as an eighth of it.
            fat.0.min[3] *= T::narrow(1.75);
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
        baseline!(simd => self.holds_lanes(simd, Corners::of(aabb).load(simd).into()))
    }

    #[inline(always)]
    pub fn holds_lanes<S: Simd>(&self, simd: S, [low, high]: Lanes<S, T>) -> bool {
        let (floor, ceiling) = self.0.load(simd);
        let (below, above) = (low - floor, ceiling - high);
        let fits = below.min(above).simd_ge(T::NIL) & (below + above).simd_le(self.0.min[3]) & low.simd_le(high);
        fits.to_bitmask() & 7 == 7
    }
}
