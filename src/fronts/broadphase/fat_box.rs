//! A box with room to move in. While a body stays in it, none of its candidates changes.
//!
//! Every length here is a share of the body's own size or of its last move, so there is no unit.
//! The constants trade escapes against candidates, and were set by the `recorded` benchmark.

use super::corners::Corners;
use crate::geometry::{Aabb, Lanes, Scalar};
use crate::spatial::soa::fours;
use crate::support::math;
use crate::support::simd::baseline;
use fearless_simd::prelude::*;

/// The room on every side, as a share of the body's shortest side.
const SKIN: f64 = 0.04;
/// A body's size is its shortest side, and at least this share of its longest.
const THINNEST: f64 = 0.22;
/// The room ahead is so many of its last moves, up to a share of its size for all three axes together.
const MOVES_AHEAD: f64 = 6.0;
const MOST_AHEAD: f64 = 0.38;
/// A box that serves only queries makes no candidates, and can look so many times as far ahead.
const LOOSENESS: f64 = 4.0;

/// Its corners, with half its longest side in the spare lane of the low one. Its body's sides may be
/// short of its own by that much, so it is never farther from the body's box than that box is long.
/// The other spare lane is infinite, so that the spare lanes never keep two fat boxes from overlapping.
#[derive(Clone, Copy, Debug)]
pub(super) struct FatBox<T>(Corners<T>);

impl<T: Scalar> FatBox<T> {
    /// Holds nothing.
    pub fn none() -> Self {
        Self(Corners::unknown())
    }

    #[inline]
    pub fn new(aabb: &Aabb<T>) -> Self {
        baseline!(simd => Self::from_lanes(simd, Corners::of(aabb).load(simd)))
    }

    #[inline(always)]
    fn from_lanes<S: Simd>(simd: S, [low, high]: Lanes<S, T>) -> Self {
        let mut corners = Corners::from_lanes(simd, [low, high]);
        corners.min[3] = (high * T::narrow(0.5) - low * T::narrow(0.5)).reduce_max();
        corners.max[3] = T::narrow(f64::INFINITY);
        Self(corners)
    }

    /// Holds and overlaps nothing, and only says where a body is filed.
    #[inline]
    pub fn marker(mut corners: Corners<T>) -> Self {
        corners.min[3] = T::narrow(f64::NAN);
        Self(corners)
    }

    /// Holds only the very same box.
    #[inline]
    pub fn without_room(mut self) -> Self {
        self.0.min[3] = T::NIL;
        self
    }

    /// Around a box whose corners have just moved by `last_move`. A `loose` one may be farther from it.
    #[inline(always)]
    pub fn around<S: Simd>(simd: S, swept: &Corners<T>, last_move: &Corners<T>, loose: bool) -> Self {
        let splat = |x: T| T::Four::<S>::simd_from(simd, x);
        let (looseness, zero, largest) =
            (T::narrow(if loose { LOOSENESS } else { 1.0 }), splat(T::NIL), splat(T::LARGEST));
        let [low, high] = swept.load(simd);
        let sides = (high - low).min(largest);
        // A flat body takes its skin from its other sides.
        let longest = sides.reduce_max();
        let shortest = sides.simd_gt(zero).select(sides, splat(longest)).reduce_min();
        let size = math::max(shortest, longest * T::narrow(THINNEST));
        // How far each face has moved outward. Room that the next move would use up at once only makes candidates.
        let [below, above] = last_move.load(simd);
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
        let mut fat = Self::from_lanes(simd, [low, high]);
        if loose {
            // Its body may be as short as an eighth of it.
            fat.0.min[3] *= T::narrow(1.75);
        }
        fat
    }

    #[inline(always)]
    pub fn corners(&self) -> &Corners<T> {
        &self.0
    }

    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        self.0.aabb()
    }

    /// Whether it contains the box and isn't far larger. It holds no box that is inverted or not finite.
    #[inline(always)]
    pub fn holds(&self, aabb: &Aabb<T>) -> bool {
        // The spare lanes aren't read, so they take whatever is cheapest to load.
        let corners = Corners { min: fours(aabb)[0], ..Corners::of(aabb) };
        baseline!(simd => self.holds_lanes(simd, corners.load(simd)))
    }

    #[inline(always)]
    pub fn holds_lanes<S: Simd>(&self, simd: S, [low, high]: Lanes<S, T>) -> bool {
        let [floor, ceiling] = self.0.load(simd);
        let (below, above) = (low - floor, ceiling - high);
        let fits = below.min(above).simd_ge(T::NIL) & (below + above).simd_le(self.0.min[3]) & low.simd_le(high);
        fits.to_bitmask() & 7 == 7
    }
}
