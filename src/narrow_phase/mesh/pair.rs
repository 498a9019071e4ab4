//! A mesh and another body, as seen from the mesh.

use super::triangle::Triangle;
use crate::geometry::{Aabb, Bounded, Collider, Convex, Core, Pose, Scalar, Surface, rotation_about};
use crate::narrow_phase::event::{Impact, Nearest, Touch, Triangles};
use crate::narrow_phase::mover::{Course, Mover};
use crate::narrow_phase::tolerances::TOLERANCE;
use crate::support::math::{Vec3, length_and_direction, max, max_norm, min};
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

/// A mesh, and where its frame lies.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub surface: &'a Surface,
    pub pose: Pose,
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub fn of<T: Scalar>(body: &'a impl Bounded<T>) -> Option<Self> {
        let body = body.as_rigid_body()?;
        body.shape().surface().map(|surface| Self { surface, pose: body.pose() })
    }

    /// Where the triangle at this offset lies.
    #[inline]
    pub(super) fn triangle_at(&self, offset: u32) -> Triangle {
        Triangle(self.surface.triangle_at(offset).map(|corner| self.pose.point_to_world(&corner)))
    }

    /// Along a unit vector.
    pub(super) fn width(&self, along: &Vec3) -> f64 {
        let lowest = |up: Vec3| {
            let (least, bound) =
                (Cell::new(f64::MAX), |aabb: &Aabb<f64>| up.dot(&aabb.centre()) - 0.5 * up.abs().dot(&aabb.size()));
            let _ = self.surface.tree.by_bound(&bound, &least, &mut |offset, _| {
                least.set(min(-Triangle::at(self.surface, offset).height(&Vec3::zeros(), &-up), least.get()));
                Continue(())
            });
            least.get()
        };
        -lowest(self.pose.vector_to_local(along)) - lowest(self.pose.vector_to_local(&-along))
    }
}

/// Everything is in the frame that the first mesh has at time 0, carried along at its velocity. Of
/// two meshes, the first is the one with more triangles.
#[derive(Clone)]
pub(crate) struct MeshPair<'a> {
    pub(super) surface: &'a Surface,
    pub(super) pivot: Vec3,
    pub(super) spin: Vec3,
    /// If it is a mesh too, this has its box.
    pub(super) other: Mover<'a>,
    pub(super) other_mesh: Option<Placed<'a>>,
    pub(super) frame: Pose,
    drift: Vec3,
    /// Whether the first is the caller's second.
    pub(super) swapped: bool,
}

/// A triangle of the first mesh, and the other shape or one of its triangles.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    /// The second is 0 unless the other is a mesh.
    pub offsets: [u32; 2],
    pub triangle: Triangle,
    pub other: &'a Mover<'a>,
}

/// An impact of two parts, in the frame of their pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub impact: Impact,
    pub offsets: [u32; 2],
}

/// Two normals that differ by less are those of one surface.
pub(super) const SAME_NORMAL: f64 = 1e-3;

impl<'a> MeshPair<'a> {
    /// `None` unless either is a mesh. The mover of a mesh has its box.
    #[inline(always)]
    pub fn of(movers: [&'a Mover<'a>; 2], meshes: [Option<Placed<'a>>; 2]) -> Option<Self> {
        let len = |mesh: &Option<Placed>| mesh.map_or(0, |mesh| mesh.surface.len());
        let first = usize::from(len(&meshes[1]) > len(&meshes[0]));
        Some(Self::new(meshes[first]?, [movers[first], movers[1 - first]], meshes[1 - first], first == 1))
    }

    #[inline(never)]
    fn new(mesh: Placed<'a>, [own, other]: [&'a Mover<'a>; 2], other_mesh: Option<Placed<'a>>, swapped: bool) -> Self {
        let frame = mesh.pose;
        let collider = match other.collider.plane_normal() {
            Some(normal) => {
                Collider::half_space(frame.point_to_local(&other.collider.origin()), frame.vector_to_local(&normal))
            }
            None => Collider { shape: other.collider.shape.scaled(1.0), pose: other.collider.pose.within(&frame) },
        };
        Self {
            surface: mesh.surface,
            pivot: frame.point_to_local(&own.pivot),
            spin: frame.vector_to_local(&own.spin),
            other: Mover {
                collider,
                pivot: frame.point_to_local(&other.pivot),
                velocity: frame.vector_to_local(&(other.velocity - own.velocity)),
                spin: frame.vector_to_local(&other.spin),
            },
            other_mesh: other_mesh.map(|mesh| Placed { pose: mesh.pose.within(&frame), ..mesh }),
            frame,
            drift: own.velocity,
            swapped,
        }
    }

    #[inline(always)]
    pub(super) fn first_spins(&self) -> bool {
        self.spin != Vec3::zeros()
    }

    #[inline(always)]
    pub(super) fn spins(&self) -> bool {
        self.first_spins() | self.other.spins()
    }

    /// A triangle of the first mesh.
    #[inline(always)]
    pub(super) fn mover(&self, triangle: &Triangle) -> Mover<'static> {
        // A far pivot would loosen the bounds of a march, even with no spin about it.
        let pivot = if self.first_spins() { self.pivot } else { triangle.0[0] };
        Mover { collider: triangle.collider(), pivot, velocity: Vec3::zeros(), spin: self.spin }
    }

    /// A piece of the other mesh.
    #[inline]
    pub(super) fn other_mover(&self, collider: Collider<'static>) -> Mover<'static> {
        let Mover { pivot, velocity, spin, .. } = self.other;
        Mover { pivot: if self.other.spins() { pivot } else { collider.origin() }, collider, velocity, spin }
    }

    /// Of the smaller of the two bodies.
    pub(super) fn size(&self) -> f64 {
        min(0.5 * max_norm(&self.surface.tree.bounds.size()), self.other.collider.shape.size())
    }

    /// Whether the other is a larger surface, although it has fewer triangles.
    pub(super) fn is_first_smaller(&self) -> bool {
        let is_surface = self.other_mesh.is_some() || matches!(self.other.collider.shape.core, Core::Triangle(_));
        is_surface && self.size() < self.other.collider.shape.size()
    }

    /// Whether what may be sunk into the larger body is itself a mesh.
    pub(super) fn is_hollow(&self) -> bool {
        self.other_mesh.is_some() || self.is_first_smaller()
    }

    /// With the other moved.
    pub(super) fn moved(&self, by: &Vec3) -> MeshPair<'_> {
        let mut other_mesh = self.other_mesh;
        other_mesh.iter_mut().for_each(|mesh| mesh.pose.translation += by);
        MeshPair { other: self.other.shifted(by), other_mesh, ..*self }
    }

    pub(super) fn with_parts<R>(&self, offsets: [u32; 2], visit: impl FnOnce(&Parts) -> R) -> R {
        let piece = self.other_mesh.map(|mesh| self.other_mover(mesh.triangle_at(offsets[1]).collider()));
        visit(&Parts {
            offsets,
            triangle: Triangle::at(self.surface, offsets[0]),
            other: piece.as_ref().unwrap_or(&self.other),
        })
    }

    /// The box of the first mesh at time 0.
    pub(super) fn outline(&self) -> Collider<'static> {
        Collider::around(&self.surface.tree.bounds, &self.pose_at(0.0))
    }

    /// That of the two bodies, whatever the size of their triangles. It is zero without spin.
    pub(super) fn tolerance(&self, course: &Course) -> f64 {
        if self.spins() { course.tolerance.unwrap_or_else(|| TOLERANCE * self.size()) } else { 0.0 }
    }

    /// The course of two parts, with the settings of the whole.
    #[inline]
    pub(super) fn course<'c>(&self, movers: [&'c Mover<'c>; 2], whole: &Course) -> Course<'c> {
        let Course { dt, until, slop, curved, .. } = *whole;
        Course { movers, dt, until, slop, tolerance: Some(self.tolerance(whole)), curved }
    }

    /// Of the other, as seen from the first, at a point and a time.
    pub(super) fn velocity_at(&self, point: &Vec3, time: f64) -> Vec3 {
        let Mover { pivot, velocity, spin, .. } = &self.other;
        if !self.spins() {
            return *velocity;
        }
        velocity + spin.cross(&(point - pivot - velocity * time)) - self.spin.cross(&(point - self.pivot))
    }

    /// Where the frame of the first mesh is by then.
    pub(super) fn pose_at(&self, time: f64) -> Pose {
        carried(&Pose::at(Vec3::zeros()), [&self.pivot, &Vec3::zeros(), &self.spin], time)
    }

    /// The first mesh, where it is by then.
    pub(super) fn first_at(&self, time: f64) -> Placed<'a> {
        Placed { surface: self.surface, pose: self.pose_at(time) }
    }

    /// In the caller's order.
    pub(super) fn triangles(&self, [first, second]: [u32; 2]) -> Triangles {
        let indices = [Some(self.surface.index_at(first)), self.other_mesh.map(|mesh| mesh.surface.index_at(second))];
        Triangles::new(if self.swapped { [indices[1], indices[0]] } else { indices })
    }

    fn point_to_world(&self, point: &Vec3, time: f64) -> Vec3 {
        self.frame.point_to_world(point) + self.drift * time
    }

    pub(super) fn touch_to_world(&self, Touch { time, point, normal }: Touch) -> Touch {
        let touch =
            Touch { time, point: self.point_to_world(&point, time), normal: self.frame.vector_to_world(&normal) };
        if self.swapped { touch.reversed() } else { touch }
    }

    pub(super) fn nearest_to_world(&self, found: Nearest) -> Nearest {
        let points = found.points.map(|point| self.point_to_world(&point, found.time));
        let found = Nearest { points, normal: self.frame.vector_to_world(&found.normal), ..found };
        if self.swapped { found.reversed() } else { found }
    }
}

impl Parts<'_> {
    /// More than a search of the two can be out by, given the precision of a curved shape.
    #[inline]
    pub fn rounding(&self, curved: f64) -> f64 {
        let (collider @ Collider { shape: Convex { core, radius }, .. }, corner) =
            (&self.other.collider, &self.triangle.0[0]);
        let magnitude = self.triangle.size() + collider.magnitude_from(corner);
        let of_curves = if core.is_curved() { curved * (core.magnitude() + radius) + 1e-13 * magnitude } else { 0.0 };
        f64::EPSILON * (40.0 * magnitude + 4.0 * max_norm(corner)) + 2.0 * (core.noise() + of_curves)
    }

    /// A tolerance that is no finer than a march of the two can keep.
    #[inline]
    pub fn at_least(&self, tolerance: f64) -> f64 {
        let Mover { collider, pivot, .. } = self.other;
        let magnitude = self.triangle.size() + collider.magnitude_from(pivot);
        max(tolerance, 2e-10 * magnitude + 32.0 * collider.shape.core.noise())
    }

    /// The triangle of the other, if that is a mesh.
    pub fn other_triangle(&self) -> Option<Triangle> {
        let Collider { shape: Convex { core: Core::Triangle(corners), .. }, pose } = &self.other.collider else {
            return None;
        };
        Some(Triangle(corners.map(|corner| pose.point_to_world(&corner))))
    }
}

/// Where a frame is after moving so long with a pivot, a velocity and a spin.
pub(super) fn carried(pose: &Pose, [pivot, velocity, spin]: [&Vec3; 3], time: f64) -> Pose {
    let (rate, Some(axis)) = length_and_direction(spin) else {
        return Pose { translation: pose.translation + velocity * time, ..*pose };
    };
    let turn = rotation_about(&axis, rate * time);
    let translation = pivot + velocity * time + turn * (pose.translation - pivot);
    Pose { translation, rotation: Some(pose.rotation.map_or(turn, |own| turn * own)) }
}

impl Mover<'_> {
    /// Where a frame that it carries is by then.
    pub(super) fn carry(&self, pose: &Pose, time: f64) -> Pose {
        carried(pose, [&self.pivot, &self.velocity, &self.spin], time)
    }

    /// Not for a half-space.
    pub(super) fn collider_at(&self, time: f64) -> Collider<'_> {
        Collider { shape: self.collider.shape.scaled(1.0), pose: self.carry(&self.collider.pose, time) }
    }

    pub(super) fn shifted(&self, by: &Vec3) -> Mover<'_> {
        Mover { collider: self.collider.relative_to(&-by, 1.0), pivot: self.pivot + by, ..*self }
    }
}
