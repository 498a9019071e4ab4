//! A distance function that shares no code or method with the crate's.

use crate::polytope::{Polytope, box_corners};
use crate::random::{Random, Vec3, wide};
use sweptgrid::nalgebra::{Point3, UnitQuaternion};
use sweptgrid::{RigidBody, Scalar, Shape};

/// The documented bound, in `f64` epsilons of the pair's distance, sizes and travel.
pub const BOUND: f64 = 64.0 * f64::EPSILON;

/// The norm, even where its square is out of range.
pub fn length(vector: Vec3) -> f64 {
    vector.x.hypot(vector.y).hypot(vector.z)
}

pub fn turn<T: Scalar>(body: &RigidBody<T>) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(body.rotation().coords.map(Into::<f64>::into).into())
}

/// The corners of the body's core, relative to its position, and the radius around that.
pub fn core<T: Scalar>(body: &RigidBody<T>) -> (Vec<Vec3>, f64) {
    let around = |points: &[Point3<T>], pivot: RigidBody<T>| {
        points.iter().map(|&point| wide(point) - wide(pivot.position())).collect()
    };
    let (corners, radius): (Vec<Vec3>, T) = match *body.shape() {
        Shape::Sphere { radius, .. } => (vec![Vec3::zeros()], radius),
        Shape::Cuboid { half_extents, .. } => (box_corners(-wide(half_extents), wide(half_extents)), T::zero()),
        Shape::Capsule { ends: [a, b], radius, .. } => (around(&[a, b], RigidBody::capsule(a, b, radius)), radius),
        Shape::Triangle { vertices: [a, b, c], .. } => (around(&[a, b, c], RigidBody::triangle(a, b, c)), T::zero()),
        _ => (vec![Vec3::zeros()], T::zero()),
    };
    let turn = turn(body);
    (corners.iter().map(|corner| turn * corner).collect(), radius.into())
}

/// The unit normal, if the body is a half-space.
pub fn outward<T: Scalar>(body: &RigidBody<T>) -> Option<Vec3> {
    let Shape::HalfSpace { normal, .. } = *body.shape() else { return None };
    Some(turn(body) * (wide(normal) / wide(normal).amax()).normalize())
}

/// What the bound adds for a capsule, cylinder or triangle that was moved or turned.
pub fn placement<T: Scalar>(body: &RigidBody<T>) -> f64 {
    let made_at = match *body.shape() {
        Shape::Capsule { ends: [a, b], radius, .. } => RigidBody::capsule(a, b, radius).position(),
        Shape::Cylinder { ends: [a, b], radius, .. } => RigidBody::cylinder(a, b, radius).position(),
        Shape::Triangle { vertices: [a, b, c], .. } => RigidBody::triangle(a, b, c).position(),
        _ => return 0.0,
    };
    let is_as_made = made_at == body.position() && body.rotation() == UnitQuaternion::identity();
    if is_as_made { 0.0 } else { length(wide(body.position())) }
}

/// The least value of a convex function on `[0, 1]`, and where it is.
pub fn minimise(f: impl Fn(f64) -> f64) -> (f64, f64) {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..80 {
        let (left, right) = (high - GOLDEN * (high - low), low + GOLDEN * (high - low));
        if f(left) < f(right) { high = right } else { low = left }
    }
    (f(low), low)
}

/// The signed distance to the body from a point given relative to its position.
pub fn to_body<T: Scalar>(body: &RigidBody<T>) -> impl Fn(Vec3) -> f64 {
    let ((corners, radius), shape, turn) = (core(body), body.shape().clone(), turn(body));
    let (polytope, normal) = (Polytope::new(&corners), outward(body).unwrap_or_default());
    move |point| match shape {
        Shape::HalfSpace { .. } => normal.dot(&point),
        Shape::Cuboid { half_extents, .. } => {
            let past = turn.inverse_transform_vector(&point).abs() - wide(half_extents);
            past.sup(&Vec3::zeros()).norm() + past.max().min(0.0)
        }
        _ => polytope.distance(point) - radius,
    }
}

/// The signed gap between the bodies when `b` is at this offset from `a`. `b` must be a sphere, or
/// `a` a half-space.
pub fn gap<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>) -> impl Fn(Vec3) -> f64 {
    let (distance, (corners, radius)) = (to_body(a), core(b));
    move |offset| corners.iter().map(|corner| distance(offset + corner)).fold(f64::MAX, f64::min) - radius
}

/// A point of the body, relative to its position: often a corner or on an edge.
pub fn point_of<T: Scalar>(random: &mut Random, body: &RigidBody<T>) -> Vec3 {
    let (corners, radius) = core(body);
    let mut point = random.pick(&corners);
    for _ in 0..random.below(4) {
        point = point.lerp(&random.pick(&corners), random.range(0.0, 1.0));
    }
    point + random.direction() * radius * random.pick(&[0.5, 1.0])
}
