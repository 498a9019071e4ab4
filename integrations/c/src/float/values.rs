//! Vectors, boxes and the like, and the checks that turn a bad one into a status.

use super::Real;
use crate::boundary::memory::{Grows, grows};
use crate::boundary::status::{Failure, Result};
use crate::boundary::types::{SWG_DEBUG_CELL, SWG_DEBUG_FAT_BOX, SWG_DEBUG_NODE, SWG_NONE, swg_debug_kind};
use std::ffi::c_void;
use sweptgrid::nalgebra::{Point3, Quaternion, UnitQuaternion, Vector3};
use sweptgrid::{Aabb, Boundary, DebugBox, DebugBoxKind, Ray};

/// A point or a vector.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct swgf_vec3 {
    pub x: Real,
    pub y: Real,
    pub z: Real,
}

/// A rotation. Its length must be near 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_quat {
    pub x: Real,
    pub y: Real,
    pub z: Real,
    pub w: Real,
}

/// A closed axis-aligned box.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_aabb {
    pub min: swgf_vec3,
    pub max: swgf_vec3,
}

/// A plane that bounds a region.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_plane {
    pub point: swgf_vec3,
    /// It points out of the region.
    pub normal: swgf_vec3,
}

/// A point or a ball that travels along a line.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_ray {
    pub origin: swgf_vec3,
    /// Time is in multiples of it, so it needn't be a unit vector.
    pub direction: swgf_vec3,
    /// When it ends, inclusive. It may be `INFINITY`.
    pub max_time: Real,
    /// Zero unless it is a sphere cast.
    pub radius: Real,
}

/// A periodic box of any slant. All zeros are open space.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swgf_boundary {
    pub origin: swgf_vec3,
    /// Space repeats along each edge that isn't zero, and is open at right angles to those.
    pub edges: [swgf_vec3; 3],
}

/// A part of a grid or a broadphase, for debug drawing. Which parts there are may change with any release.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_debug_box {
    /// The bytes that the library filled.
    pub size: u32,
    pub kind: swg_debug_kind,
    pub aabb: swgf_aabb,
    /// A cell's level, or how many nodes are above a node.
    pub depth: u64,
}

grows!(swgf_debug_box, depth);

/// Is shown a debug box. It returns false to stop.
pub type swgf_debug_visitor = Option<unsafe extern "C" fn(user: *mut c_void, part: *const swgf_debug_box) -> bool>;

impl From<DebugBox<Real>> for swgf_debug_box {
    fn from(part: DebugBox<Real>) -> Self {
        let kind = match part.kind {
            DebugBoxKind::Cell => SWG_DEBUG_CELL,
            DebugBoxKind::Node => SWG_DEBUG_NODE,
            DebugBoxKind::FatBox => SWG_DEBUG_FAT_BOX,
            _ => SWG_NONE,
        };
        Self { size: Self::SIZE, kind, aabb: part.aabb.into(), depth: part.depth as u64 }
    }
}

impl From<swgf_vec3> for Vector3<Real> {
    #[inline(always)]
    fn from(v: swgf_vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<swgf_vec3> for Point3<Real> {
    #[inline(always)]
    fn from(v: swgf_vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<Vector3<Real>> for swgf_vec3 {
    #[inline(always)]
    fn from(v: Vector3<Real>) -> Self {
        Self { x: v.x, y: v.y, z: v.z }
    }
}

impl From<Point3<Real>> for swgf_vec3 {
    #[inline(always)]
    fn from(point: Point3<Real>) -> Self {
        point.coords.into()
    }
}

/// The library checks the length, and allows for it.
impl From<swgf_quat> for UnitQuaternion<Real> {
    #[inline(always)]
    fn from(q: swgf_quat) -> Self {
        Self::new_unchecked(Quaternion::new(q.w, q.x, q.y, q.z))
    }
}

impl From<UnitQuaternion<Real>> for swgf_quat {
    fn from(q: UnitQuaternion<Real>) -> Self {
        Self { x: q.i, y: q.j, z: q.k, w: q.w }
    }
}

impl From<Aabb<Real>> for swgf_aabb {
    fn from(aabb: Aabb<Real>) -> Self {
        Self { min: aabb.min().into(), max: aabb.max().into() }
    }
}

impl From<swgf_boundary> for Boundary<Real> {
    fn from(boundary: swgf_boundary) -> Self {
        let edge = |edge: swgf_vec3| (edge != swgf_vec3::default()).then_some(edge.to_array());
        Self::triclinic(boundary.origin, boundary.edges.map(edge))
    }
}

// In Rust a query with a bad argument matches nothing. Here it is an error, so these checks come first.

impl swgf_vec3 {
    #[inline(always)]
    pub(super) fn to_array(self) -> [Real; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub(super) fn finite(self, name: &str) -> Result<Point3<Real>> {
        let Self { x, y, z } = self;
        if x.is_finite() & y.is_finite() & z.is_finite() {
            Ok(Point3::new(x, y, z))
        } else {
            Err(refuse(name, x, y, z, "finite"))
        }
    }

    pub(super) fn direction(self, name: &str) -> Result<Vector3<Real>> {
        if self == Self::default() {
            return Err(refuse(name, self.x, self.y, self.z, "of a length other than zero"));
        }
        Ok(self.finite(name)?.coords)
    }
}

/// It takes scalars, so that a good vector never has to be in memory.
#[cold]
#[inline(never)]
fn refuse(name: &str, x: Real, y: Real, z: Real, expected: &str) -> Failure {
    Failure::argument(name, format_args!("{:?}", [x, y, z]), expected)
}

/// A radius or a time, which may be infinite.
#[inline(always)]
pub(super) fn not_negative(value: Real, name: &str) -> Result<Real> {
    if value >= 0.0 { Ok(value) } else { Err(Failure::argument(name, format_args!("{value:?}"), "zero or more")) }
}

impl swgf_aabb {
    /// A region, which may be endless.
    pub(super) fn ordered(self, name: &str) -> Result<Aabb<Real>> {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        if (0..3).all(|a| min[a] <= max[a]) {
            return Ok(Aabb::new(min, max));
        }
        Err(Failure::argument(name, format_args!("from {min:?} to {max:?}"), "ordered, and have no NaN"))
    }
}

impl swgf_ray {
    pub(super) fn checked(self) -> Result<Ray<Real>> {
        let ray = Ray::new(self.origin.finite("the ray's origin")?, self.direction.direction("the ray's direction")?);
        let ray = ray.with_max_time(not_negative(self.max_time, "the ray's max_time")?);
        Ok(ray.with_radius(not_negative(self.radius, "the ray's radius")?))
    }
}
