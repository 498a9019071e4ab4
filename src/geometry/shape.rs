//! The shapes that a rigid body can have.

use super::{Scalar, narrow3, widen3};
use nalgebra::{Point3, Vector3};

/// The shape of a [`RigidBody`](crate::RigidBody), as it was given to the constructor.
///
/// Capsules and triangles keep the very points that they were given, so triangles that share a
/// vertex leave no crack. Moving or turning the body moves and turns them about their mean.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<T: Scalar> {
    /// A ball around the body's position.
    #[non_exhaustive]
    Sphere {
        /// May be zero.
        radius: T,
    },
    /// Everything behind a plane through the body's position.
    #[non_exhaustive]
    HalfSpace {
        /// Points out of the solid. Of any length but zero.
        normal: Vector3<T>,
    },
    /// A box around the body's position.
    #[non_exhaustive]
    Cuboid {
        /// Half of each side.
        half_extents: Vector3<T>,
    },
    /// Everything within a radius of a segment.
    #[non_exhaustive]
    Capsule {
        /// The ends of the segment.
        ends: [Point3<T>; 2],
        /// May be zero.
        radius: T,
    },
    /// A triangle of no thickness, solid from both sides.
    #[non_exhaustive]
    Triangle {
        /// The corners.
        vertices: [Point3<T>; 3],
    },
}

/// Where a body made of these points starts out.
pub(super) fn pivot<T: Scalar>(points: &[Point3<T>]) -> Point3<T> {
    narrow3(points.iter().map(|&point| widen3(point)).sum::<Vector3<f64>>() / points.len() as f64)
}
