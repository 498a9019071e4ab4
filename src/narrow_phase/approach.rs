//! The closest approach of one pair.

use super::event::{Nearest, Triangles};
use super::impact::check_pair;
use super::mesh::pair::{MeshPair, Placed};
use super::mover::{Course, Mover};
use super::tolerances::Tolerances;
use crate::error::Result;
use crate::geometry::{Bounded, Scalar, narrow3};
use crate::support::math::{Vec3, min};
use nalgebra::{Point3, Vector3};

/// When two bodies are nearest, how near, and where.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approach<T> {
    /// In `[0, dt]`.
    pub time: f64,
    /// Between the surfaces. Where they overlap it is minus the depth.
    pub distance: T,
    /// If set, the distance is a lower bound. It is within the tolerance for a body that spins, and
    /// that of its box for one that is no rigid body.
    pub conservative: bool,
    /// As [`Event::stopped_early`](crate::Event::stopped_early): the bound may be well under the distance.
    pub stopped_early: bool,
    points: [[T; 3]; 2],
    normal: [T; 3],
    triangles: Triangles,
}

impl<T: Scalar> Approach<T> {
    /// The point of each body that is nearest the other at that time, or deepest in it.
    pub fn points(&self) -> [Point3<T>; 2] {
        self.points.map(Into::into)
    }

    /// A unit vector from the first body to the second: the way to move the second to part them
    /// fastest. It is +x where there is no such direction.
    pub fn normal(&self) -> Vector3<T> {
        self.normal.into()
    }

    /// For each body that is a mesh, the index of the triangle that has its point.
    pub fn triangles(&self) -> [Option<usize>; 2] {
        self.triangles.indices()
    }
}

/// When in `[0, dt]` two bodies come nearest, were both to keep their velocities and spins and pass
/// through each other. Filters are ignored, and two half-spaces count as overlapping. With a `dt` of
/// zero it is their distance, or their depth and the way out.
///
/// ```
/// use sweptgrid::{RigidBody, closest_approach};
///
/// let passer = RigidBody::sphere([-5.0, 3.0, 0.0], 0.5).with_velocity([10.0, 0.0, 0.0]);
/// let approach = closest_approach(&passer, &RigidBody::sphere([0.0; 3], 0.5), 1.0)?;
/// assert_eq!((approach.time, approach.distance), (0.5, 2.0));
/// assert_eq!((approach.points()[0].y, approach.normal().y), (2.5, -1.0));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
///
/// # Errors
/// If a body or `dt` is bad.
pub fn closest_approach<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<Approach<T>> {
    Tolerances::new().closest_approach(a, b, dt)
}

impl Tolerances {
    /// [`closest_approach`] with this tolerance.
    ///
    /// # Errors
    /// If a body or `dt` is bad.
    pub fn closest_approach<T: Scalar>(&self, a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<Approach<T>> {
        check_pair(a, b, dt)?;
        let (first, second) = (Mover::holding(a, dt), Mover::holding(b, dt));
        let course = Course::new::<T>([&first, &second], dt.widen(), self);
        let (Nearest { time, distance, points, normal, stopped_early }, triangles) =
            match MeshPair::of(course.movers, [Placed::of(a), Placed::of(b)]) {
                Some(pair) => pair.closest_approach(&course),
                None => (course.closest_approach(), Triangles::NONE),
            };
        let is_rough = a.as_rigid_body().is_none() || b.as_rigid_body().is_none() || course.planes() == [true; 2];
        Ok(Approach {
            time: min(time, dt.widen()),
            distance: T::narrow(distance),
            conservative: is_rough || course.spins(),
            stopped_early,
            points: points.map(narrow3),
            normal: narrow3(if normal == Vec3::zeros() { Vec3::x() } else { normal }),
            triangles,
        })
    }
}
