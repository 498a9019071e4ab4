//! The test that defines a swept pair.

use super::moving_box::MovingBox;
use super::moving_plane::MovingPlane;
use super::slab::Interval;
use crate::geometry::{Bounded, Scalar};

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
    SweptBounds::of(a, dt).overlap(&SweptBounds::of(b, dt), dt.widen()).is_some()
}

/// What stands for a body in the swept test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SweptBounds<T> {
    Box(MovingBox<T>),
    Plane(MovingPlane),
}

impl<T: Scalar> SweptBounds<T> {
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
    pub fn overlap(&self, other: &Self, dt: f64) -> Option<Interval> {
        match (self, other) {
            (Self::Box(a), Self::Box(b)) => a.overlap(b, dt),
            (Self::Plane(plane), Self::Box(moving)) | (Self::Box(moving), Self::Plane(plane)) => {
                plane.overlap(moving, dt)
            }
            (Self::Plane(_), Self::Plane(_)) => None,
        }
    }
}
