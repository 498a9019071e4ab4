//! Boxes in straight motion.

use super::slab::{Interval, slab_test};
use crate::geometry::{Aabb, Bounded, Scalar, widen3};
use crate::support::math::{max, min};

/// The relative error allowed for in a time of overlap: a few roundings.
pub(super) const SLACK: f64 = 8.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MovingBox<T> {
    pub aabb: Aabb<T>,
    pub velocity: [T; 3],
}

impl<T: Scalar> MovingBox<T> {
    #[inline(always)]
    pub fn still(aabb: Aabb<T>) -> Self {
        Self { aabb, velocity: [T::NIL; 3] }
    }

    /// Grown for spin and margin.
    #[inline(always)]
    pub fn of(body: &impl Bounded<T>, dt: T) -> Self {
        Self::with_margin(body.aabb_during(dt), body)
    }

    #[inline(always)]
    pub fn with_margin(mut aabb: Aabb<T>, body: &impl Bounded<T>) -> Self {
        if body.margin() > T::NIL {
            aabb = aabb.grown([body.margin(); 3]).intersection(&Aabb::everything());
        }
        Self { aabb, velocity: body.velocity().into() }
    }

    /// The fractions of the step during which the boxes overlap, rounded outward.
    ///
    /// Every quantity is one subtraction of inputs and then products and quotients, so its error
    /// is relative, however far away or fast the boxes are.
    #[inline(always)]
    pub fn overlap(&self, other: &Self, dt: f64) -> Option<Interval> {
        let (a, b) = (self.aabb.widened(), other.aabb.widened());
        let travel = (widen3(self.velocity) - widen3(other.velocity)) * dt;
        let apart = Aabb::new(widen3(b.min) - widen3(a.max), widen3(b.max) - widen3(a.min));
        // A quotient that underflows loses its sign. This test of the whole way has no quotient.
        let way = travel * (1.0 + SLACK);
        let possible = apart.overlaps(&Aabb::new(way.map(|x| min(x, 0.0)), way.map(|x| max(x, 0.0))));
        let Interval { enter, exit } = slab_test(&apart, &travel, Interval::STEP).inside;
        let (enter, exit) = (enter * (1.0 - SLACK), min(exit * (1.0 + SLACK), 1.0));
        (possible & (enter <= exit + f64::MIN_POSITIVE)).then_some(Interval { enter, exit: max(enter, exit) })
    }

    #[inline]
    pub fn moved(&self, time: f64) -> Aabb<f64> {
        self.aabb.translated(&(widen3(self.velocity) * time))
    }
}
