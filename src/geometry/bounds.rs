//! Boxes that surely contain a body's shape, still and spinning.

use super::aabb::Aabb;
use super::collider::Collider;
use super::mapped::Mapped;
use super::pose::Pose;
use super::scalar::{Scalar, sealed::Float, widen3};
use super::shape::{Shape, any_mesh, is_as_given, place};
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
        Shape::Cylinder { ends, radius } => {
            let axis = direction(&(widen3(ends[1]) - widen3(ends[0]))).unwrap_or_else(Vec3::y);
            let is_upright = axis.iter().filter(|&&x| x == 0.0).count() == 2;
            let rims = across(&body.vector_to_world(&axis), radius.widen());
            (hull(ends).grown(rims), is_upright && is_as_given(ends, body))
        }
        Shape::Hull { hull } => (mapped_bounds(&hull.mapped, body), body.rotation.is_none()),
        Shape::Custom { support_map } => (mapped_bounds(&support_map.mapped, body), body.rotation.is_none()),
        any_mesh!(surface) => (mesh_bounds(&surface.tree.bounds, body), body.rotation.is_none()),
    };
    if exact {
        return Aabb::around(&bounds);
    }
    // Covers the rounding of the pose, here and in the caller's own arithmetic.
    let slack = 8.0 * T::ROUNDOFF * max_norm(&bounds.size());
    Aabb::around(&bounds.grown([slack + f64::MIN_POSITIVE; 3]))
}

/// How far a circle around the unit `axis` reaches along each of the world's.
fn across(axis: &Vec3, radius: f64) -> [f64; 3] {
    from_fn(|a| radius * length(&Vec3::new(axis[(a + 1) % 3], axis[(a + 2) % 3], 0.0)))
}

fn mapped_bounds(mapped: &Mapped, body: &Pose) -> Aabb<f64> {
    let [low, high] = body.rotation.map_or(mapped.corners, |rotation| {
        // The shape may lie far from the origin of the body, which it is turned about.
        let slack = 2.0 * mapped.noise + 16.0 * f64::EPSILON * max_norm(&mapped.centre);
        let side = |sign: f64, a: usize| {
            let axis = rotation.row(a).transpose();
            axis.dot(&(mapped.support(&(axis * sign)) + mapped.centre)) + sign * slack
        };
        [-1.0, 1.0].map(|sign| Vec3::from_fn(|a, _| side(sign, a)))
    });
    shifted([low, high], body)
}

/// The box of its own box, so that the cost doesn't grow with the triangles.
fn mesh_bounds(own: &Aabb<f64>, body: &Pose) -> Aabb<f64> {
    let corners = body.rotation.map_or([own.min.into(), own.max.into()], |rotation| {
        let half = (rotation.abs() * own.size() * 0.5).add_scalar(16.0 * f64::EPSILON * max_norm(&own.centre()));
        [rotation * own.centre() - half, rotation * own.centre() + half]
    });
    shifted(corners, body)
}

#[inline(always)]
fn shifted([low, high]: [Vec3; 2], body: &Pose) -> Aabb<f64> {
    Aabb {
        min: from_fn(|a| low[a].add_down(body.translation[a])),
        max: from_fn(|a| high[a].add_up(body.translation[a])),
    }
}

/// A box that holds the shape however far it turns in `dt` about the pivot.
pub(super) fn spun_bounds<T: Scalar>(shape: &Shape<T>, body: &Pose, pivot: &Vec3, spin: &Vec3, dt: f64) -> Aabb<T> {
    let (still, collider) = (shape_bounds(shape, body), Collider::new(shape, body));
    let Some(axis) = direction(spin).filter(|_| dt > 0.0 && collider.plane_normal().is_none()) else { return still };
    // A point moves along a chord, across the axis, and stays in the ball around the pivot.
    let safely = 1.0 + 16.0 * T::ROUNDOFF;
    let farthest = |far, point: &Vec3| max(length(&(point - pivot)), far);
    let arm = match shape {
        Shape::Capsule { .. } | Shape::Triangle { .. } => shape.points(body).iter().fold(0.0, farthest),
        _ => collider.shape.core.bounding_radius(&collider.pose.point_to_local(pivot)),
    } * safely;
    let chord = min(length(spin) * dt, 2.0) * arm;
    let ball = Aabb::at((*pivot).into()).grown([arm + collider.shape.radius * safely; 3]);
    Aabb::around(&still.widened().grown(across(&axis, chord)).intersection(&ball)).union(&still)
}
