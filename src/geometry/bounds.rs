//! Boxes that surely contain a body's shape, still and spinning.

use super::aabb::Aabb;
use super::collider::Collider;
use super::pose::Pose;
use super::scalar::{Scalar, widen3};
use super::shape::{Shape, is_as_given, place};
use crate::support::math::{Vec3, direction, length, max, max_norm, min};
use core::array::from_fn;
use nalgebra::Point3;

/// Exact for a shape that was never turned or moved. `body` is the pose of the body.
pub(super) fn shape_bounds<T: Scalar>(shape: &Shape<T>, body: &Pose) -> Aabb<T> {
    let hull = |points: &[Point3<T>]| {
        let points = (0..points.len()).map(place(points, body));
        points.fold(Aabb::<f64>::empty(), |all, point| all.union(&Aabb::at(point.into())))
    };
    let centre = Aabb::<f64>::at(body.translation.into());
    let (bounds, exact) = match shape {
        Shape::Sphere { radius } => (centre.grown([radius.widen(); 3]), true),
        Shape::HalfSpace { .. } => return Aabb::everything(),
        Shape::Cuboid { half_extents } => {
            let half = widen3(*half_extents);
            (centre.grown(body.rotation.map_or(half, |axes| axes.abs() * half).into()), body.rotation.is_none())
        }
        Shape::Capsule { ends, radius } => (hull(ends).grown([radius.widen(); 3]), is_as_given(ends, body)),
        Shape::Triangle { vertices } => (hull(vertices), is_as_given(vertices, body)),
    };
    if exact {
        return Aabb::around(&bounds);
    }
    // Covers the rounding of the pose, here and in the caller's own arithmetic.
    let slack = 8.0 * T::ROUNDOFF * max_norm(&bounds.size());
    Aabb::around(&bounds.grown([slack + f64::MIN_POSITIVE; 3]))
}

/// A box that holds the shape however far it turns in `dt` about the body's position.
pub(super) fn spun_bounds<T: Scalar>(shape: &Shape<T>, body: &Pose, spin: &Vec3, dt: f64) -> Aabb<T> {
    let (still, collider) = (shape_bounds(shape, body), Collider::new(shape, body));
    let Some(axis) = direction(spin).filter(|_| dt > 0.0 && collider.plane_normal().is_none()) else { return still };
    // A point moves along a chord, across the axis, and stays in the ball around the pivot.
    let safely = 1.0 + 16.0 * T::ROUNDOFF;
    let farthest = |far, point: &Vec3| max(length(&(point - body.translation)), far);
    let arm = match shape {
        Shape::Capsule { .. } | Shape::Triangle { .. } => shape.points(body).iter().fold(0.0, farthest),
        _ => collider.shape.core.bounding_radius(&Vec3::zeros()),
    } * safely;
    let chord = min(length(spin) * dt, 2.0) * arm;
    let across = from_fn(|a| chord * length(&Vec3::new(axis[(a + 1) % 3], axis[(a + 2) % 3], 0.0)));
    let ball = Aabb::at(body.translation.into()).grown([arm + collider.shape.radius * safely; 3]);
    Aabb::around(&still.widened().grown(across).intersection(&ball)).union(&still)
}
