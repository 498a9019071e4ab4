//! A body's shape placed in the world, in `f64`: the form that all exact work uses.

use super::shape::pivot;
use super::{Aabb, RigidBody, Scalar, Shape, widen3};
use crate::support::math::{Vec3, direction, length, max, max_norm, min, sqrt};
use core::array::from_fn;
use nalgebra::{Matrix3, Point3, UnitQuaternion};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cuboid {
    pub centre: Vec3,
    /// Its own axes, as columns.
    pub axes: Matrix3<f64>,
    pub half: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Solid {
    Ball { centre: Vec3, radius: f64 },
    HalfSpace { point: Vec3, normal: Vec3 },
    Cuboid(Cuboid),
    Capsule { ends: [Vec3; 2], radius: f64 },
    Triangle([Vec3; 3]),
}

/// `None` for no rotation, which must stay exact.
fn rotation_matrix<T: Scalar>(rotation: &UnitQuaternion<T>) -> Option<Matrix3<f64>> {
    (widen3(rotation.imag()) != Vec3::zeros()).then(|| {
        let wide = rotation.coords.map(T::widen);
        let unit = nalgebra::Quaternion::from(wide / sqrt(wide.norm_squared()));
        UnitQuaternion::new_unchecked(unit).to_rotation_matrix().into_inner()
    })
}

fn placed<T: Scalar, const N: usize>(body: &RigidBody<T>, points: &[Point3<T>; N]) -> [Vec3; N] {
    let (from, to) = (widen3(pivot(points)), widen3(body.position));
    match rotation_matrix(&body.rotation) {
        Some(turn) => points.map(|point| to + turn * (widen3(point) - from)),
        None if from == to => points.map(widen3),
        None => points.map(|point| to + (widen3(point) - from)),
    }
}

impl Solid {
    #[inline]
    pub fn of<T: Scalar>(body: &RigidBody<T>) -> Self {
        let centre = widen3(body.position);
        match &body.shape {
            Shape::Sphere { radius } => Self::Ball { centre, radius: radius.widen() },
            Shape::HalfSpace { normal } => {
                let unit = direction(&widen3(*normal)).unwrap_or_else(Vec3::x);
                Self::HalfSpace {
                    point: centre,
                    normal: rotation_matrix(&body.rotation).map_or(unit, |turn| turn * unit),
                }
            }
            Shape::Cuboid { half_extents } => {
                let axes = rotation_matrix(&body.rotation).unwrap_or_else(Matrix3::identity);
                Self::Cuboid(Cuboid { centre, axes, half: widen3(*half_extents) })
            }
            Shape::Capsule { ends, radius } => Self::Capsule { ends: placed(body, ends), radius: radius.widen() },
            Shape::Triangle { vertices } => Self::Triangle(placed(body, vertices)),
        }
    }

    pub fn of_box<T: Scalar>(aabb: &Aabb<T>) -> Self {
        let half = widen3(aabb.max) * 0.5 - widen3(aabb.min) * 0.5;
        Self::Cuboid(Cuboid { centre: aabb.centre(), axes: Matrix3::identity(), half })
    }

    /// Exact for an unturned solid.
    pub fn bounds(&self) -> Aabb<f64> {
        let hull =
            |points: &[Vec3]| points.iter().fold(Aabb::empty(), |all, &point| all.union(&Aabb::at(point.into())));
        match self {
            Self::Ball { centre, radius } => Aabb::at((*centre).into()).grown([*radius; 3]),
            Self::HalfSpace { .. } => Aabb::everything(),
            Self::Cuboid(Cuboid { centre, axes, half }) => Aabb::at((*centre).into()).grown((axes.abs() * half).into()),
            Self::Capsule { ends, radius } => hull(ends).grown([*radius; 3]),
            Self::Triangle(vertices) => hull(vertices),
        }
    }

    pub fn bounds_of<T: Scalar>(body: &RigidBody<T>) -> Aabb<T> {
        let solid = Self::of(body);
        let moved = match &body.shape {
            Shape::HalfSpace { .. } => return Aabb::everything(),
            Shape::Capsule { ends, .. } => pivot(ends) != body.position,
            Shape::Triangle { vertices } => pivot(vertices) != body.position,
            _ => false,
        };
        let bounds = solid.bounds();
        if !moved && widen3(body.rotation.imag()) == Vec3::zeros() {
            return Aabb::around(&bounds);
        }
        // Covers the rounding of the pose, here and in the caller's own arithmetic.
        let slack = 8.0 * T::ROUNDOFF * max_norm(&bounds.size());
        Aabb::around(&bounds.grown([slack + f64::MIN_POSITIVE; 3]))
    }

    /// A box that holds the body however far it turns in `dt`, leaving its velocity aside.
    pub fn spun_bounds<T: Scalar>(body: &RigidBody<T>, dt: f64) -> Aabb<T> {
        let (still, solid) = (Self::bounds_of(body), Self::of(body));
        let (spin, centre) = (widen3(body.angular_velocity()), widen3(body.position));
        let Some(axis) = direction(&spin).filter(|_| dt > 0.0 && !body.is_half_space()) else { return still };
        // A point moves along a chord, across the axis, and stays in the ball around the pivot.
        let safely = 1.0 + 16.0 * T::ROUNDOFF;
        let arm = solid.core_reach(&centre) * safely;
        let chord = min(length(&spin) * dt, 2.0) * arm;
        let across = from_fn(|a| chord * length(&Vec3::new(axis[(a + 1) % 3], axis[(a + 2) % 3], 0.0)));
        let ball = Aabb::at(centre.into()).grown([arm + solid.rounding() * safely; 3]);
        Aabb::around(&still.widened().grown(across).intersection(&ball)).union(&still)
    }

    /// The radius by which its core (a point, segment or polytope) is rounded.
    #[inline]
    pub fn rounding(&self) -> f64 {
        match self {
            Self::Ball { radius, .. } | Self::Capsule { radius, .. } => *radius,
            _ => 0.0,
        }
    }

    /// How far its core reaches from `from`.
    pub fn core_reach(&self, from: &Vec3) -> f64 {
        let farthest = |points: &[Vec3]| points.iter().fold(0.0, |far, point| max(length(&(point - from)), far));
        match self {
            Self::Ball { centre, .. } => length(&(centre - from)),
            Self::HalfSpace { .. } => f64::INFINITY,
            Self::Cuboid(cuboid) => length(&(cuboid.centre - from)) + length(&cuboid.half),
            Self::Capsule { ends, .. } => farthest(ends),
            Self::Triangle(vertices) => farthest(vertices),
        }
    }

    /// Some point of its core.
    #[inline]
    pub fn anchor(&self) -> Vec3 {
        match self {
            Self::Ball { centre: point, .. }
            | Self::HalfSpace { point, .. }
            | Self::Cuboid(Cuboid { centre: point, .. })
            | Self::Capsule { ends: [point, _], .. }
            | Self::Triangle([point, ..]) => *point,
        }
    }

    /// The point of its core that lies farthest along `toward`. Not for half-spaces.
    pub fn support(&self, toward: &Vec3) -> Vec3 {
        let farther = |best: Vec3, point: &Vec3| if (point - best).dot(toward) > 0.0 { *point } else { best };
        match self {
            Self::Cuboid(Cuboid { centre, axes, half }) => {
                // A face or edge square to the direction answers with its middle.
                let side = |x: f64| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0));
                centre + axes * axes.tr_mul(toward).map(side).component_mul(half)
            }
            Self::Capsule { ends, .. } => ends.iter().fold(ends[0], farther),
            Self::Triangle(vertices) => vertices.iter().fold(vertices[0], farther),
            _ => self.anchor(),
        }
    }

    /// The solid as seen from `origin`, with all lengths times `scale`.
    #[inline]
    pub fn relative_to(&self, origin: &Vec3, scale: f64) -> Self {
        let seen = |point: Vec3| (point - origin) * scale;
        match *self {
            Self::Ball { centre, radius } => Self::Ball { centre: seen(centre), radius: radius * scale },
            Self::HalfSpace { point, normal } => Self::HalfSpace { point: seen(point), normal },
            Self::Cuboid(Cuboid { centre, axes, half }) => {
                Self::Cuboid(Cuboid { centre: seen(centre), axes, half: half * scale })
            }
            Self::Capsule { ends, radius } => Self::Capsule { ends: ends.map(seen), radius: radius * scale },
            Self::Triangle(vertices) => Self::Triangle(vertices.map(seen)),
        }
    }

    /// The largest length in the solid as seen from `origin`, within a small factor.
    pub fn magnitude_from(&self, origin: &Vec3) -> f64 {
        let farthest = |points: &[Vec3]| points.iter().fold(0.0, |far, point| max(max_norm(&(point - origin)), far));
        self.rounding()
            + match self {
                Self::Cuboid(cuboid) => farthest(&[cuboid.centre]) + max_norm(&cuboid.half),
                Self::Capsule { ends, .. } => farthest(ends),
                Self::Triangle(vertices) => farthest(vertices),
                _ => farthest(&[self.anchor()]),
            }
    }
}
