//! A body as the question: what it hits on its way, and what it overlaps.

use super::half_spaces::HalfSpaces;
use super::query::{Query, Searchable};
use super::ray::WideRay;
use crate::geometry::{Aabb, Bounded, Collider, RigidBody, Scalar, is_valid, narrow3, widen_limit, widen3};
use crate::narrow_phase::event::{Impact, Triangles};
use crate::narrow_phase::mesh::overlap::touch;
use crate::narrow_phase::mesh::pair::{MeshPair, Placed};
use crate::narrow_phase::mover::{Course, Mover};
use crate::narrow_phase::separating_axis::stay_apart;
use crate::spatial::probe::Probe;
use crate::support::flow::Flow;
use crate::support::math::{Vec3, max_norm, min};
use core::ops::ControlFlow::Continue;
use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

/// Where a [cast shape](Query::cast_shape) first hits a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit<T: Scalar, Id = usize> {
    /// The body's index, or its key.
    pub index: Id,
    /// From the start of the cast.
    pub time: T,
    /// Where they touch, or the middle of their overlap.
    pub point: Point3<T>,
    /// A unit vector out of the body that was hit.
    pub normal: Vector3<T>,
    /// How far along the normal the shape would have to move to only touch the body. It is zero
    /// unless the cast started in contact.
    pub depth: T,
    /// Whether the shape spins, so that the time may be early by the [tolerance](crate::Tolerances).
    pub conservative: bool,
    /// As [`Event::stopped_early`](crate::Event::stopped_early).
    pub stopped_early: bool,
    triangles: Triangles,
}

impl<T: Scalar, Id> ShapeHit<T, Id> {
    /// The index of the triangle that was hit, if the body is a mesh or a height field.
    pub fn triangle(&self) -> Option<usize> {
        self.triangles.indices()[0]
    }

    /// The index of the cast shape's own triangle that touches, if it is one of those.
    pub fn mover_triangle(&self) -> Option<usize> {
        self.triangles.indices()[1]
    }
}

/// The body at rest. One that is only a box is cut down to its part near `region`.
#[inline(always)]
fn at_rest<T: Scalar>(body: &impl Bounded<T>, region: impl FnOnce(&Aabb<f64>) -> Option<Aabb<f64>>) -> Mover<'_> {
    match body.as_rigid_body() {
        Some(rigid) => Mover::still(rigid.collider()),
        None => {
            let aabb = body.aabb().widened();
            Mover::of_box(&aabb, Vec3::zeros(), region(&aabb))
        }
    }
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    /// The first body that `mover` hits by `max_time`, which may be infinite, moving at its own velocity
    /// and spin while the others stand still. Of hits at one time it gives the lowest. A body that is
    /// no rigid body counts as its box.
    ///
    /// It is the earliest [`time_of_impact`](crate::time_of_impact) with the mover as the second body, so the mover's filter is ignored,
    /// and a body that it starts in contact with is a hit only if it is heading deeper. It can slide
    /// along a floor, and walk out of a wall.
    ///
    /// ```
    /// use sweptgrid::{RigidBody, SpatialHashGrid};
    ///
    /// let bodies = [RigidBody::cuboid([0.0, -1.0, 0.0], [9.0, 1.0, 9.0]), RigidBody::cuboid([5.0, 1.0, 0.0], [1.0; 3])];
    /// let mut grid = SpatialHashGrid::<f64>::default();
    /// grid.populate(&bodies)?;
    /// let walker = RigidBody::capsule([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5).with_velocity([2.0, 0.0, 0.0]);
    /// let hit = grid.query(&bodies).cast_shape(&walker, 10.0).unwrap();
    /// assert_eq!((hit.index, hit.time, hit.normal.x), (1, 1.75, -1.0));
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    pub fn cast_shape(&self, mover: &RigidBody<T>, max_time: T) -> Option<ShapeHit<T, S::Id>> {
        (mover.is_valid() && max_time >= T::NIL).then_some(())?;
        let (own, own_mesh, dt) = (Mover::of(mover), Placed::of(mover), min(max_time.widen(), f64::MAX));
        (own.spins() || own.velocity != Vec3::zeros()).then_some(())?;
        let aabb = if own.spins() || mover.is_half_space() {
            mover.aabb_during(max_time).widened()
        } else {
            own.collider.rough_bounds()
        };
        // The index prunes by boxes, so a hit that is early by a tolerance must still be within its box.
        let half = widen3(aabb.max) * 0.5 - widen3(aabb.min) * 0.5;
        let early = if own.spins() { self.tolerances.tolerance().unwrap_or(1e-4 * max_norm(&half)) } else { 0.0 };
        let half = half.add_scalar(early + 1e-6 * max_norm(&half) + own.collider.shape.core.noise());
        let line = WideRay::of_box(aabb.centre(), half, own.velocity, widen_limit(max_time));
        let test = |handle, until| {
            let (id, body) = self.admit(handle)?;
            let (wanted, tolerance) = (min(until, dt), self.tolerances.tolerance().unwrap_or(0.0));
            if body.as_rigid_body().is_some_and(|body| stay_apart([body, mover], &own.velocity, wanted, tolerance)) {
                return None;
            }
            let target = at_rest(&body, |aabb| line.way_through(aabb));
            let course = Course { until, ..Course::new::<T>([&target, &own], dt, &self.tolerances) };
            let found = match MeshPair::of(course.movers, [Placed::of(&body), own_mesh]) {
                Some(pair) => pair.impact(&course)?,
                None => (course.impact()?, Triangles::NONE),
            };
            Some((found.0.touch.time, id, found))
        };
        let (time, index, (Impact { touch, depth, stopped_early }, triangles)) = self.earliest(&line, &|| (), test)?;
        let normal = if touch.normal == Vec3::zeros() { Vec3::x() } else { touch.normal };
        let (point, normal, depth) = (narrow3(touch.point), narrow3(normal), T::narrow(depth));
        Some(ShapeHit {
            index,
            time: T::narrow(time),
            point,
            normal,
            depth,
            conservative: own.spins(),
            stopped_early,
            triangles,
        })
    }

    /// Visits the bodies whose exact shape overlaps or touches that of `probe`, whose filter is
    /// ignored. Either counts as its box if it is no rigid body.
    pub fn for_each_overlap<R: Flow>(&self, probe: &impl Bounded<T>, mut visit: impl FnMut(S::Id) -> R) {
        if !is_valid(probe) {
            return;
        }
        let (aabb, own, own_mesh) = (probe.aabb(), at_rest(probe, |_| None), Placed::of(probe));
        let test = |handle| {
            let touching = self.admit(handle).filter(|(_, body)| match (probe.as_rigid_body(), body.as_rigid_body()) {
                (None, None) => aabb.overlaps(&body.aabb()),
                (None, Some(rigid)) => {
                    touch([&at_rest(probe, |_| bounded(rigid)), &at_rest(rigid, |_| None)], [None, Placed::of(rigid)])
                }
                (Some(rigid), _) => touch([&own, &at_rest(body, |_| bounded(rigid))], [own_mesh, Placed::of(body)]),
            });
            touching.map_or(Continue(()), |(id, _)| visit(id).flow())
        };
        match own.collider.plane_normal() {
            Some(normal) => self.for_each_candidate(&HalfSpaces::new(&[(own.collider.origin(), normal)]), test),
            None => self.for_each_candidate(&aabb, test),
        }
    }

    /// Visits the bodies in a convex region, such as a camera's frustum. Each plane is a point and a
    /// normal that points out of the region, as for [`RigidBody::half_space`]. Over 16 planes allocate.
    ///
    /// No body that touches the region is left out, and none is visited whose exact shape lies wholly
    /// beyond one of the planes. One just outside an edge, which reaches behind each plane there, may be. To
    /// leave those out, give the hull of the region's corners to [`for_each_overlap`](Self::for_each_overlap).
    pub fn for_each_in_convex_region<P, V, R: Flow>(&self, planes: &[(P, V)], mut visit: impl FnMut(S::Id) -> R)
    where
        P: Into<Point3<T>> + Copy,
        V: Into<Vector3<T>> + Copy,
    {
        let plane = |&(point, normal): &(P, V)| {
            let plane = Some(RigidBody::half_space(point, normal)).filter(RigidBody::is_valid)?;
            Some((widen3(plane.position()), plane.collider().plane_normal()?))
        };
        let Some(planes) = planes.iter().map(plane).collect::<Option<SmallVec<[_; 16]>>>() else { return };
        let region = HalfSpaces::new(&planes);
        let test = |handle| {
            let inside = self.admit(handle).filter(|(_, body)| {
                let (own, mesh) = (at_rest(body, |_| None), Placed::of(body));
                let behind = |&(point, normal): &_| Mover::still(Collider::half_space(point, normal));
                planes.iter().all(|plane| touch([&behind(plane), &own], [None, mesh]))
                    && region.bounds().overlaps(&body.aabb())
            });
            inside.map_or(Continue(()), |(id, _)| visit(id).flow())
        };
        self.for_each_candidate(&region, test);
    }
}

fn bounded<T: Scalar>(body: &RigidBody<T>) -> Option<Aabb<f64>> {
    (!body.is_half_space()).then(|| body.aabb().widened())
}
