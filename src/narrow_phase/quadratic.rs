//! The closest-approach quadratic: when a moving point comes within a distance of the origin.
//!
//! For a point at `p + v t` and a distance `r`, that is `a t^2 + 2 b t + c = 0`, with `a = v.v`,
//! `b = p.v` and `c = p.p - r^2`. Two textbook formulas suffer from cancellation, and neither is used:
//!
//! - The discriminant `b^2 - a c` loses a small, distant target altogether. It equals
//!   `a r^2 - |p x v|^2`, in which `|p x v|` is the closest approach times the speed.
//! - The first root `(-b - sqrt(discriminant)) / a` loses a near one. It equals
//!   `c / (sqrt(discriminant) - b)`, in which both terms are positive.
//!
//! A scalar and a lane go through the same operations, and negating both `p` and `v` changes no
//! bit. So a pair gets one time, however it is batched and whichever body asks.

use crate::support::lanes::Lanes;
use crate::support::math::{Vec3, direction, max, sqrt};
use crate::support::simd::inlined;
use core::hint::select_unpredictable;
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// Whether touching without going in counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Graze {
    Misses,
    Hits,
}

impl Graze {
    /// Whether something this deep inside counts as in.
    #[inline(always)]
    pub fn admits(self, depth: f64) -> bool {
        depth > 0.0 || (depth == 0.0 && self == Self::Hits)
    }
}

/// One quadratic, or one for each lane. Products of four lengths or speeds must stay in range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quadratic<L = f64> {
    pub a: L,
    pub b: L,
    pub c: L,
    /// Negative for a miss.
    pub discriminant: L,
    /// `p x v`
    moment: [L; 3],
}

#[inline(always)]
fn dot<Kind, L: Lanes<Kind>>(a: [L; 3], b: [L; 3]) -> L {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The time of entry from the coefficients, given that it comes in. From inside it is zero.
#[inline(always)]
pub(crate) fn first_root<Kind, L: Lanes<Kind>>(b: L, c: L, discriminant: L, zero: L) -> L {
    c.greater(zero) / (discriminant.greater(zero).square_root() - b)
}

impl<L> Quadratic<L> {
    #[inline(always)]
    pub fn of_lanes<Kind>(p: [L; 3], v: [L; 3], radius: L) -> Self
    where
        L: Lanes<Kind>,
    {
        let moment = [p[1] * v[2] - p[2] * v[1], p[2] * v[0] - p[0] * v[2], p[0] * v[1] - p[1] * v[0]];
        let (a, squared) = (dot(v, v), radius * radius);
        Self { a, b: dot(p, v), c: dot(p, p) - squared, discriminant: a * squared - dot(moment, moment), moment }
    }

    /// For a distance of `r + g t`, with `g` not negative. Then `a` loses `g^2`, `b` loses `r g`, and the
    /// discriminant is `|r v - g p|^2 - |p x v|^2`. From inside, `b` takes `|p|` for `r`, so that it is
    /// still negative just when the overlap deepens. Only the time of entry may be asked for, and that only
    /// up to when the distance has doubled: a later one may have a positive `b`.
    #[inline(always)]
    pub fn of_growing_lanes<Kind>(p: [L; 3], v: [L; 3], radius: L, growth: L) -> Self
    where
        L: Lanes<Kind>,
    {
        let Self { a, b, c, moment, .. } = Self::of_lanes(p, v, radius);
        let swept = [v[0] * radius - p[0] * growth, v[1] * radius - p[1] * growth, v[2] * radius - p[2] * growth];
        let discriminant = dot(swept, swept) - dot(moment, moment);
        let b = b - dot(p, p).square_root().lesser(radius) * growth;
        Self { a: a - growth * growth, b, c, discriminant, moment }
    }
}

impl<S: Simd> Quadratic<f64x8<S>> {
    /// The lanes for which `entry(Graze::Misses)` gives a time.
    #[inline(always)]
    pub fn enters(&self) -> mask64x8<S> {
        self.b.simd_lt(0.0) & (self.c.simd_le(0.0) | self.discriminant.simd_gt(0.0))
    }

    /// That time, or infinity.
    #[inline(always)]
    pub fn entries(&self) -> f64x8<S> {
        let splat = inlined(
            #[inline(always)]
            |x: f64| f64x8::simd_from(self.b.simd, x),
        );
        self.enters().select(first_root(self.b, self.c, self.discriminant, splat(0.0)), splat(f64::INFINITY))
    }
}

impl Quadratic {
    #[inline(always)]
    pub fn new(position: &Vec3, velocity: &Vec3, radius: f64) -> Self {
        Self::of_lanes((*position).into(), (*velocity).into(), radius)
    }

    #[inline(always)]
    pub fn starts_inside(&self) -> bool {
        self.c <= 0.0
    }

    /// When it comes in. That is now if it is inside and closing, and never if it is not closing.
    #[inline(always)]
    pub fn entry(&self, graze: Graze) -> Option<f64> {
        (self.b < 0.0 && (self.starts_inside() || graze.admits(self.discriminant)))
            .then(|| first_root(self.b, self.c, self.discriminant, 0.0))
    }

    /// When it comes nearest, if that is still to come and within `distance` of the origin.
    #[inline]
    pub fn closest_within(&self, distance: f64) -> Option<f64> {
        (self.b < 0.0 && dot(self.moment, self.moment) <= self.a * (distance * distance)).then(|| -self.b / self.a)
    }

    /// When it goes out, given that it is ever in.
    #[inline(always)]
    pub fn exit(&self) -> f64 {
        if self.a == 0.0 {
            return f64::INFINITY;
        }
        let root = sqrt(max(self.discriminant, 0.0));
        // Each form adds terms of one sign. Which applies is a coin toss, so it takes no branch.
        let sum = root + self.b.abs();
        let choose = |parting: f64, closing: f64| {
            f64::from_bits(select_unpredictable(self.b > 0.0, parting.to_bits(), closing.to_bits()))
        };
        max(choose(-self.c, sum) / choose(sum, self.a), 0.0)
    }

    /// The outward direction where it comes in. Unlike the position at that time, it keeps its
    /// accuracy at any distance.
    #[inline]
    pub fn entry_normal(&self, velocity: &Vec3) -> Vec3 {
        // The point of closest approach, less half the chord, all times `a`.
        let point = velocity.cross(&Vec3::from(self.moment)) - velocity * sqrt(max(self.discriminant, 0.0));
        direction(&point).or_else(|| direction(&-velocity)).unwrap_or_default()
    }
}
