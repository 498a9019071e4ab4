//! A distance function that shares no code or method with the crate's.

use crate::random::{Random, Vec3, wide};
use sweptgrid::nalgebra::{Point3, UnitQuaternion};
use sweptgrid::{RigidBody, Scalar, Shape};

fn turn<T: Scalar>(body: &RigidBody<T>) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(body.rotation().coords.map(Into::<f64>::into).into())
}

/// The corners of the body's core, relative to its position, and the radius around that.
pub fn core<T: Scalar>(body: &RigidBody<T>) -> (Vec<Vec3>, f64) {
    let around = |points: &[Point3<T>], pivot: RigidBody<T>| {
        points.iter().map(|&point| wide(point) - wide(pivot.position())).collect()
    };
    let (corners, radius): (Vec<Vec3>, T) = match *body.shape() {
        Shape::Sphere { radius, .. } => (vec![Vec3::zeros()], radius),
        Shape::Cuboid { half_extents, .. } => (
            (0..8)
                .map(|k| wide(half_extents).map_with_location(|a, _, x| if k >> a & 1 == 0 { x } else { -x }))
                .collect(),
            T::zero(),
        ),
        Shape::Capsule { ends: [a, b], radius, .. } => (around(&[a, b], RigidBody::capsule(a, b, radius)), radius),
        Shape::Triangle { vertices: [a, b, c], .. } => (around(&[a, b, c], RigidBody::triangle(a, b, c)), T::zero()),
        _ => (vec![Vec3::zeros()], T::zero()),
    };
    (corners.iter().map(|corner| turn(body) * corner).collect(), radius.into())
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

fn to_segment(a: Vec3, b: Vec3, point: Vec3) -> f64 {
    let along = if a == b { 0.0 } else { ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0) };
    (a + (b - a) * along - point).norm()
}

/// The signed distance to the body from a point given relative to its position.
pub fn to_body<T: Scalar>(body: &RigidBody<T>) -> impl Fn(Vec3) -> f64 {
    let ((corners, radius), shape, turn) = (core(body), body.shape().clone(), turn(body));
    move |point| match shape {
        Shape::HalfSpace { normal, .. } => (turn * (wide(normal) / wide(normal).amax()).normalize()).dot(&point),
        Shape::Cuboid { half_extents, .. } => {
            let past = turn.inverse_transform_vector(&point).abs() - wide(half_extents);
            past.sup(&Vec3::zeros()).norm() + past.max().min(0.0)
        }
        // A triangle is a fan of segments, and the distance is convex along the fan's parallels.
        Shape::Triangle { .. } => {
            minimise(|t| to_segment(corners[0].lerp(&corners[1], t), corners[0].lerp(&corners[2], t), point)).0
        }
        _ => to_segment(corners[0], corners[corners.len() - 1], point) - radius,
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
