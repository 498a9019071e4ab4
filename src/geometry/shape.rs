//! The shapes that a rigid body can have.

use super::hull::ConvexHull;
use super::mesh::{height_field::HeightField, surface::Surface, triangle_mesh::TriangleMesh};
use super::pose::Pose;
use super::scalar::{Scalar, narrow3, widen3};
use super::support_map::SupportMap;
use crate::support::math::Vec3;
use alloc::sync::Arc;
use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

/// The shape of a [`RigidBody`](crate::RigidBody), as it was given to the constructor.
///
/// Capsules, cylinders and triangles keep the very points that they were given, so triangles that share a
/// vertex leave no crack. Moving or turning the body moves and turns them about their mean.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<T: Scalar> {
    /// A ball around the body's position.
    #[non_exhaustive]
    Sphere {
        /// May be zero.
        radius: T,
    },
    /// Everything behind a plane through the body's position.
    #[non_exhaustive]
    HalfSpace {
        /// Points out of the half-space. Of any length but zero.
        normal: Vector3<T>,
    },
    /// A box around the body's position.
    #[non_exhaustive]
    Cuboid {
        /// Half of each side.
        half_extents: Vector3<T>,
    },
    /// Everything within a radius of a segment.
    #[non_exhaustive]
    Capsule {
        /// The ends of the segment.
        ends: [Point3<T>; 2],
        /// May be zero.
        radius: T,
    },
    /// A triangle of no thickness, which is hit from either side.
    #[non_exhaustive]
    Triangle {
        /// The corners.
        vertices: [Point3<T>; 3],
    },
    /// A cylinder with flat caps.
    #[non_exhaustive]
    Cylinder {
        /// The centres of the caps. If they are one point, it is a disc across the y axis.
        ends: [Point3<T>; 2],
        /// May be zero.
        radius: T,
    },
    /// A convex hull, whose origin is at the body's position.
    #[non_exhaustive]
    Hull {
        /// Its points.
        hull: ConvexHull<T>,
    },
    /// Your own convex shape, whose origin is at the body's position.
    #[non_exhaustive]
    Custom {
        /// Its support function.
        support_map: SupportMap<T>,
    },
    /// A triangle mesh, whose origin is at the body's position.
    #[non_exhaustive]
    Mesh {
        /// Its triangles.
        mesh: TriangleMesh<T>,
    },
    /// A height field, whose origin is at the body's position.
    #[non_exhaustive]
    HeightField {
        /// Its heights.
        field: HeightField<T>,
    },
}

/// A pattern for either kind of mesh, which binds its surface.
macro_rules! any_mesh {
    ($surface:pat) => {
        $crate::geometry::Shape::Mesh { mesh: $crate::geometry::TriangleMesh { surface: $surface, .. } }
            | $crate::geometry::Shape::HeightField { field: $crate::geometry::HeightField { surface: $surface, .. } }
    };
}
pub(crate) use any_mesh;

impl<T: Scalar> Shape<T> {
    /// The triangles of a mesh or a height field.
    #[inline(always)]
    pub(crate) fn surface(&self) -> Option<&Arc<Surface>> {
        if let any_mesh!(surface) = self { Some(surface) } else { None }
    }

    /// The points that define it, in the world, for a body with this pose.
    pub(super) fn points(&self, body: &Pose) -> SmallVec<[Vec3; 8]> {
        let placed = |points: &[_]| (0..points.len()).map(place(points, body)).collect();
        match self {
            Self::Sphere { .. } | Self::HalfSpace { .. } | Self::Custom { .. } => {
                [body.translation].into_iter().collect()
            }
            Self::Cuboid { half_extents } => {
                (0..8).map(|k| body.point_to_world(&cuboid_vertex(&widen3(*half_extents), k))).collect()
            }
            Self::Capsule { ends, .. } | Self::Cylinder { ends, .. } => placed(ends),
            Self::Hull { hull } => hull.vertices().iter().map(|&vertex| body.point_to_world(&widen3(vertex))).collect(),
            Self::Triangle { vertices } => placed(vertices),
            any_mesh!(surface) => surface.triangles().flatten().map(|corner| body.point_to_world(&corner)).collect(),
        }
    }
}

/// Bit `a` of `k` chooses the high side on axis `a`.
pub(crate) fn cuboid_vertex(half_extents: &Vec3, k: usize) -> Vec3 {
    Vec3::from_fn(|a, _| if k >> a & 1 == 0 { -half_extents[a] } else { half_extents[a] })
}

/// The position that a body made of these points starts with.
#[inline(always)]
pub(super) fn centroid<T: Scalar>(points: &[Point3<T>]) -> Point3<T> {
    narrow3(points.iter().map(|&point| widen3(point)).sum::<Vec3>() / points.len() as f64)
}

/// Whether a body made of these points is still where they were given.
#[inline(always)]
pub(super) fn is_as_given<T: Scalar>(points: &[Point3<T>], body: &Pose) -> bool {
    body.rotation.is_none() && widen3(centroid(points)) == body.translation
}

/// Where each of the points is for a body with this pose. Until it is moved they keep their bits.
#[inline(always)]
pub(super) fn place<T: Scalar>(points: &[Point3<T>], body: &Pose) -> impl Fn(usize) -> Vec3 {
    let (centroid, as_given) = (widen3(centroid(points)), is_as_given(points, body));
    move |at| if as_given { widen3(points[at]) } else { body.point_to_world(&(widen3(points[at]) - centroid)) }
}
