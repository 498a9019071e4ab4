//! Rays and sphere casts: against one body, and as a path for the index.

use crate::continuous::cast::Cast;
use crate::continuous::quadratic::{Graze, Passage};
use crate::continuous::solid_of;
use crate::geometry::{Aabb, Bounded, RigidBody, Scalar, Shape, Solid, narrow3, widen3};
use crate::grid::index::Path;
use crate::support::math::{Vec3, direction, max, max_norm, min};
use nalgebra::{Point3, Vector3};

/// A point or a ball that travels from an origin along a direction. Time is in multiples of the
/// direction, which needn't be a unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ray<T: Scalar> {
    origin: Point3<T>,
    direction: Vector3<T>,
    max_time: T,
    radius: T,
}

/// Where a [`Ray`] first touches a body. Grazing counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<T: Scalar, Id = usize> {
    /// The body's index, or its key.
    pub index: Id,
    /// In multiples of the direction. Zero from inside.
    pub time: T,
    /// Where they touch, as exactly as an `f64` can hold the time. From inside it is the origin.
    pub point: Point3<T>,
    /// A unit vector out of the body. From inside it is against the direction.
    pub normal: Vector3<T>,
}

impl<T: Scalar> Ray<T> {
    /// An endless ray of no radius.
    pub fn new(origin: impl Into<Point3<T>>, direction: impl Into<Vector3<T>>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_time: T::narrow(f64::INFINITY), radius: T::NIL }
    }

    /// Ends the ray at this time, inclusive.
    pub fn with_max_time(self, max_time: T) -> Self {
        Self { max_time, ..self }
    }

    /// Makes it a sphere cast.
    pub fn with_radius(self, radius: T) -> Self {
        Self { radius, ..self }
    }
}

/// A ray that can hit something, in `f64`.
pub(super) struct Line {
    origin: Vec3,
    direction: Vec3,
    radius: f64,
    pub max_time: f64,
}

impl Line {
    pub fn of<T: Scalar>(ray: &Ray<T>) -> Option<Self> {
        let (origin, direction) = (widen3(ray.origin), widen3(ray.direction));
        let line = Self {
            origin,
            direction,
            radius: min(1e305, ray.radius.widen()),
            max_time: min(f64::MAX, ray.max_time.widen()),
        };
        let finite = origin.iter().chain(&direction).all(|x| x.is_finite());
        (finite && direction != Vec3::zeros() && line.radius >= 0.0 && line.max_time >= 0.0).then_some(line)
    }

    /// The time and the normal, which is zero from inside.
    #[inline]
    pub fn hit<T: Scalar>(&self, body: &impl Bounded<T>) -> Option<(f64, Vec3)> {
        let inside = Some((0.0, Vec3::zeros()));
        if let Some(&RigidBody { position, shape: Shape::Sphere { radius }, .. }) = body.as_rigid_body()
            && let (centre, radius) = (widen3(position), radius.widen())
            && [max_norm(&(self.origin - centre)) + radius + self.radius, max_norm(&self.direction)]
                .iter()
                .all(|x| (1e-50..1e50).contains(x))
        {
            let passage = Passage::new(&(self.origin - centre), &self.direction, radius + self.radius);
            return if passage.starts_inside() {
                inside
            } else {
                Some((passage.entry(Graze::Hits)?, passage.normal(&self.direction, -1.0)))
            };
        } else if body.as_rigid_body().is_none() {
            return self.hit_box(&body.aabb().widened());
        }
        let cast = Cast::new(&solid_of(body), &self.origin, self.radius, &self.direction, Graze::Hits);
        if cast.starts_inside() { inside } else { cast.entry().map(|hit| (hit.time, hit.normal)) }
    }

    /// Only the part of the box near the ray is used, so a vast one loses no precision.
    fn hit_box(&self, aabb: &Aabb<f64>) -> Option<(f64, Vec3)> {
        let (enter, leave, axis) = self.crossing(aabb, 0.0);
        if enter > leave * (1.0 + 4.0 * f64::EPSILON) {
            return None;
        } else if self.radius == 0.0 {
            return Some((enter, axis.map_or_else(Vec3::zeros, |a| Vec3::ith(a, -self.direction[a].signum()))));
        }
        let reach = 4.0 * (self.radius + max_norm(&self.direction) * enter) + 1e9 * self.radius;
        let near = aabb.intersection(&Aabb::at(self.origin.into()).grown([reach; 3]));
        let cast = Cast::new(&Solid::of_box(&near), &self.origin, self.radius, &self.direction, Graze::Hits);
        if cast.starts_inside() { Some((0.0, Vec3::zeros())) } else { cast.entry().map(|hit| (hit.time, hit.normal)) }
    }

    /// When the ray is within its radius of the box on every axis, each bound eased by a share of
    /// itself, and the axis on which it comes in last. Inverted for a miss.
    #[inline]
    fn crossing(&self, aabb: &Aabb<f64>, ease: f64) -> (f64, f64, Option<usize>) {
        let (mut enter, mut leave, mut axis) = (0.0, self.max_time, None);
        for a in 0..3 {
            let (low, high) = (aabb.min[a] - self.origin[a], aabb.max[a] - self.origin[a]);
            let (low, high) = (
                low - self.radius - ease * (low.abs() + self.radius),
                high + self.radius + ease * (high.abs() + self.radius),
            );
            if self.direction[a] == 0.0 {
                leave = if low > 0.0 || high < 0.0 { -1.0 } else { leave };
                continue;
            }
            let (near, far) = if self.direction[a] > 0.0 { (low, high) } else { (high, low) };
            if near / self.direction[a] > enter {
                (enter, axis) = (near / self.direction[a], Some(a));
            }
            leave = min(far / self.direction[a], leave);
        }
        (enter, leave, axis)
    }

    /// The stretch of the ray that is near `bounds`, as its first and last time and a path that
    /// holds it.
    #[inline]
    pub fn path_through<T: Scalar>(&self, bounds: &Aabb<T>) -> Option<(f64, f64, Path<T>)> {
        let (first, last, _) = self.crossing(&bounds.widened(), 1e-12);
        let at = |time: f64| {
            let travel = self.direction * time;
            let slack = (self.origin.abs() + travel.abs()).add_scalar(self.radius) * (32.0 * f64::EPSILON);
            let (centre, reach) = (self.origin + travel, slack.add_scalar(self.radius));
            Aabb::<T>::around(&Aabb::new(centre - reach, centre + reach))
        };
        let (start, end, limit) = (at(first), at(last), T::RANGE * T::narrow(4.0));
        let safe = Aabb { min: [-limit; 3], max: [limit; 3] };
        let path = if safe.contains(&start) && safe.contains(&end) {
            Path { start, end }
        } else {
            Path { start: *bounds, end: *bounds }
        };
        (first <= last).then_some((first, last, path))
    }

    pub fn report<T: Scalar, Id>(&self, index: Id, time: f64, normal: Vec3) -> RayHit<T, Id> {
        let point = self.origin + self.direction * time - normal * self.radius;
        let normal = if normal == Vec3::zeros() { direction(&-self.direction).unwrap_or_default() } else { normal };
        RayHit { index, time: T::narrow(max(time, 0.0)), point: narrow3(point), normal: narrow3(normal) }
    }
}
