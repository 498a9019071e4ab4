//! The shapes whose data bodies share.

use super::Real;
use super::values::swgf_vec3;
use crate::boundary::handle::{Object, create, free};
use crate::boundary::memory::Column;
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::{SharedUser, required, swg_column};
use std::ffi::c_void;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{ConvexHull, HeightField, RigidBody, SupportMap, TriangleMesh};

/// A hull, a support function, a mesh or a height field. Whatever is given a body with it shares its data, so it may
/// be freed at any time after that.
pub struct swgf_geometry {
    /// A body of this shape, with all else at its default.
    pub(super) body: RigidBody<Real>,
}

impl Object for swgf_geometry {
    const NAME: &str = "geometry";
}

/// Gives a point of your convex shape that lies farthest along a unit direction, both in the frame of the body. Its
/// answers must not change. It is called from any thread, and must not call this library.
pub type swgf_support = Option<unsafe extern "C" fn(user: *mut c_void, direction: swgf_vec3) -> swgf_vec3>;

/// Is told that a `user` pointer will not be used again. It is called from any thread.
pub type swgf_release = Option<unsafe extern "C" fn(user: *mut c_void)>;

struct Owned(SharedUser, swgf_release);

impl Owned {
    fn user(&self) -> *mut c_void {
        self.0.get()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.1.inspect(|release| unsafe { release(self.user()) });
    }
}

/// The convex hull of any cloud of `swgf_vec3`, which may be flat, collinear or a single point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_geometry_new_hull(
    points: swg_column,
    count: usize,
    geometry: *mut *mut swgf_geometry,
) -> swg_status {
    guard(|| unsafe {
        create(geometry, || {
            let points = Vec::from_iter(Column::<swgf_vec3>::new(points, count, "points")?.iter());
            Ok(swgf_geometry { body: RigidBody::convex([0.0; 3], &ConvexHull::new(&points)?) })
        })
    })
}

/// Your own convex shape. `release` may be null. Else it is called once: when the geometry and the last body with it
/// are gone, or before this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_geometry_new_support(
    support: swgf_support,
    user: *mut c_void,
    release: swgf_release,
    geometry: *mut *mut swgf_geometry,
) -> swg_status {
    guard(|| unsafe {
        let owned = Owned(SharedUser::new(user), release);
        create(geometry, || {
            let support = required(support, "support")?;
            let map = SupportMap::new(move |direction: Vector3<Real>| support(owned.user(), direction.into()))?;
            Ok(swgf_geometry { body: RigidBody::custom([0.0; 3], &map) })
        })
    })
}

/// A surface of triangles that is hit from either side. Each vertex is a `swgf_vec3`, and each face three `uint32_t`
/// that index them. A triangle's index in events and hits is that of its face.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_geometry_new_mesh(
    vertices: swg_column,
    vertex_count: usize,
    faces: swg_column,
    face_count: usize,
    geometry: *mut *mut swgf_geometry,
) -> swg_status {
    guard(|| unsafe {
        create(geometry, || {
            let vertices = Vec::from_iter(Column::<swgf_vec3>::new(vertices, vertex_count, "vertices")?.iter());
            let faces = Vec::from_iter(Column::<[u32; 3]>::new(faces, face_count, "faces")?.iter());
            Ok(swgf_geometry { body: RigidBody::mesh([0.0; 3], &TriangleMesh::new(&vertices, &faces)?) })
        })
    })
}

/// A terrain of `count` heights along y, row after row. That in row r and column c is at `x = c * spacing_x` and
/// `z = r * spacing_z`. The cell there has the triangles `2 (r (columns - 1) + c)`, at its low corner, and the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_geometry_new_height_field(
    heights: swg_column,
    count: usize,
    columns: usize,
    spacing_x: Real,
    spacing_z: Real,
    geometry: *mut *mut swgf_geometry,
) -> swg_status {
    guard(|| unsafe {
        create(geometry, || {
            let heights = Vec::from_iter(Column::<Real>::new(heights, count, "heights")?.iter());
            let field = HeightField::new(&heights, columns, [spacing_x, spacing_z])?;
            Ok(swgf_geometry { body: RigidBody::height_field([0.0; 3], &field) })
        })
    })
}

/// Frees a geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_geometry_free(geometry: *mut swgf_geometry) -> swg_status {
    guard(|| unsafe { free(geometry) })
}
