//! The closest-approach quadratic: when a moving point comes within a distance of the origin.

use crate::support::math::{Vec3, direction, max, sqrt};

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

/// A straight line's passage by a ball around the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    /// `velocity . velocity`
    a: f64,
    /// `position . velocity`
    b: f64,
    /// `position . position - radius^2`
    c: f64,
    /// The point of closest approach.
    closest: Vec3,
    /// The square of half the chord: negative for a miss, and NaN without motion.
    chord_squared: f64,
}

impl Passage {
    /// The discriminant comes from the closest approach. The textbook `b^2 - a c` cancels away
    /// for a small, distant target, and loses hits.
    #[inline(always)]
    pub fn new(position: &Vec3, velocity: &Vec3, radius: f64) -> Self {
        let (a, b, reach) = (velocity.dot(velocity), position.dot(velocity), radius * radius);
        let closest = position - velocity * (b / a);
        Self { a, b, c: position.dot(position) - reach, closest, chord_squared: reach - closest.dot(&closest) }
    }

    #[inline(always)]
    pub fn starts_inside(&self) -> bool {
        self.c <= 0.0
    }

    /// When it comes in. That is now if it is inside and closing, and never if it is not closing.
    #[inline(always)]
    pub fn entry(&self, graze: Graze) -> Option<f64> {
        if self.b >= 0.0 {
            None
        } else if self.c <= 0.0 {
            Some(0.0)
        } else {
            graze.admits(self.chord_squared).then(|| self.c / (sqrt(self.a * self.chord_squared) - self.b))
        }
    }

    /// When it goes out, given that it is ever in.
    #[inline]
    pub fn exit(&self) -> f64 {
        if self.a == 0.0 {
            return f64::INFINITY;
        }
        let root = sqrt(self.a * max(self.chord_squared, 0.0));
        max(if self.b > 0.0 { -self.c / (self.b + root) } else { (root - self.b) / self.a }, 0.0)
    }

    /// The outward direction where the line comes in (`side` -1) or goes out (`side` 1). Unlike
    /// the position at that time, it keeps its accuracy at any distance.
    #[inline]
    pub fn normal(&self, velocity: &Vec3, side: f64) -> Vec3 {
        let across = self.closest - velocity * (self.closest.dot(velocity) / self.a);
        let point = across + velocity * (side * sqrt(max(self.chord_squared, 0.0) / self.a));
        direction(&point).or_else(|| direction(&(velocity * side))).unwrap_or_default()
    }
}

/// When a gap that changes at `rate`, and that rate at `acceleration`, is first closed and
/// closing. A gap that is closed but opening counts from when it stops opening.
#[inline]
pub(crate) fn closing_time(gap: f64, rate: f64, acceleration: f64) -> Option<f64> {
    if rate < 0.0 {
        let discriminant = rate * rate - 2.0 * acceleration * gap;
        if gap <= 0.0 { Some(0.0) } else { (discriminant > 0.0).then(|| 2.0 * gap / (sqrt(discriminant) - rate)) }
    } else {
        (acceleration < 0.0).then(|| (rate + sqrt(max(rate * rate - 2.0 * acceleration * gap, 0.0))) / -acceleration)
    }
}
