//! Boxes in straight motion, and the test that defines a swept pair.

use super::{Aabb, Bounded, MovingPlane, Scalar, widen3};
use crate::support::math::{Vec3, max, min};

/// The relative error allowed for in a time of overlap: a few roundings.
const SLACK: f64 = 8.0 * f64::EPSILON;

/// Whether the two bodies' boxes, grown for spin and margin and moving at their velocities,
/// overlap at one same time in `[0, dt]`. It rounds outward, and ignores filters.
///
/// Among bodies that may meet, this defines the pairs of
/// [`populate_swept`](crate::SpatialHashGrid::populate_swept). A half-space stands for its own
/// box, and never overlaps another. The bodies aren't checked.
///
/// ```
/// use sweptgrid::{RigidBody, swept_overlap};
///
/// let bullet = RigidBody::sphere([-10.0, 0.0, 0.0], 0.1).with_velocity([100.0, 0.0, 0.0]);
/// let target = RigidBody::sphere([0.0, 0.0, 0.0], 0.5);
/// assert!(swept_overlap(&bullet, &target, 1.0));
/// assert!(!swept_overlap(&bullet, &target, 0.05));
/// ```
pub fn swept_overlap<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> bool {
    Extent::of(a, dt).overlap(&Extent::of(b, dt), dt.widen()).is_some()
}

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

    /// The first and last fraction of the step at which the boxes overlap, rounded outward.
    ///
    /// Every quantity is one subtraction of inputs and then products and quotients, so its error
    /// is relative, however far away or fast the boxes are.
    #[inline(always)]
    pub fn overlap(&self, other: &Self, dt: f64) -> Option<(f64, f64)> {
        let (a, b) = (self.aabb.widened(), other.aabb.widened());
        let travel = (widen3(self.velocity) - widen3(other.velocity)) * dt;
        let (mut first, mut last, mut possible) = (0.0, 1.0, true);
        for axis in 0..3 {
            let (ahead, behind) = (b.min[axis] - a.max[axis], a.min[axis] - b.max[axis]);
            let (to_close, to_clear) = if travel[axis] < 0.0 { (behind, -ahead) } else { (ahead, -behind) };
            let speed = travel[axis].abs();
            // Without motion the quotients are infinite or NaN, and `min` and `max` skip NaN.
            possible &= (to_clear >= 0.0) & (to_close <= speed * (1.0 + SLACK));
            first = max(to_close / speed, first);
            last = min(to_clear / speed, last);
        }
        let (first, last) = (first * (1.0 - SLACK), min(last * (1.0 + SLACK), 1.0));
        (possible & (first <= last + f64::MIN_POSITIVE)).then_some((first, max(first, last)))
    }

    #[inline]
    pub fn moved(&self, time: f64) -> Aabb<f64> {
        let shift: Vec3 = widen3(self.velocity) * time;
        Aabb::new(widen3(self.aabb.min) + shift, widen3(self.aabb.max) + shift)
    }
}

/// What stands for a body in the swept test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent<T> {
    Box(MovingBox<T>),
    Plane(MovingPlane),
}

impl<T: Scalar> Extent<T> {
    #[inline]
    pub fn of(body: &impl Bounded<T>, dt: T) -> Self {
        MovingPlane::of(body, Some(dt)).map_or_else(|| Self::Box(MovingBox::of(body, dt)), Self::Plane)
    }

    #[inline]
    pub fn without_margin(body: &impl Bounded<T>, dt: T) -> Self {
        match MovingPlane::of(body, Some(dt)) {
            Some(plane) => Self::Plane(MovingPlane { margin: 0.0, ..plane }),
            None => Self::Box(MovingBox { aabb: body.aabb_during(dt), velocity: body.velocity().into() }),
        }
    }

    /// As `MovingBox::overlap`.
    #[inline]
    pub fn overlap(&self, other: &Self, dt: f64) -> Option<(f64, f64)> {
        match (self, other) {
            (Self::Box(a), Self::Box(b)) => a.overlap(b, dt),
            (Self::Plane(plane), Self::Box(moving)) | (Self::Box(moving), Self::Plane(plane)) => {
                plane.overlap(moving, dt)
            }
            (Self::Plane(_), Self::Plane(_)) => None,
        }
    }
}
