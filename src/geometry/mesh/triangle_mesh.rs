//! Triangle meshes.

use super::surface::Surface;
use crate::error::{Fault, Result};
use crate::geometry::aabb::Aabb;
use crate::geometry::scalar::{Scalar, narrow3};
use alloc::{sync::Arc, vec::Vec};
use core::marker::PhantomData;
use nalgebra::Point3;

/// Triangles that move as one, for [`RigidBody::mesh`](crate::RigidBody::mesh). Clones and bodies share its data.
///
/// It is a surface that is hit from either side, and has no inside. The faces may wind either way, have
/// no area, repeat vertices and meet in any number at an edge.
///
/// ```
/// use sweptgrid::{Ray, RigidBody, TriangleMesh};
///
/// let vertices = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 4.0], [0.0, 0.0, 4.0]];
/// let floor = RigidBody::mesh([0.0; 3], &TriangleMesh::new(&vertices, &[[0, 1, 2], [0, 2, 3]])?).fixed();
/// let hit = Ray::new([1.0, 5.0, 3.0], [0.0, -1.0, 0.0]).hit(&floor).unwrap();
/// assert_eq!((hit.time, hit.triangle()), (5.0, Some(1)));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TriangleMesh<T: Scalar> {
    pub(crate) surface: Arc<Surface>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> TriangleMesh<T> {
    /// Each face is three indices into `vertices`, which are in the frame of the body. A triangle's
    /// index in events and hits is its position in `faces`.
    ///
    /// # Errors
    /// If there are no faces or over 2^30, an index is out of range, or a coordinate isn't finite or is out
    /// of range. It names the first face that is at fault.
    pub fn new<P: Into<Point3<T>> + Copy>(vertices: &[P], faces: &[[u32; 3]]) -> Result<Self> {
        Self::of(&vertices.iter().map(|&vertex| vertex.into().into()).collect::<Vec<_>>(), faces)
    }

    fn of(vertices: &[[T; 3]], faces: &[[u32; 3]]) -> Result<Self> {
        check_len(faces.len())?;
        let check = |field, vertex: &[T; 3]| {
            vertex.iter().try_for_each(|&x| Fault::unless(x.abs() <= T::RANGE, field, x.widen(), T::IN_RANGE))
        };
        let (all_good, mut bounds) =
            (vertices.iter().try_for_each(|v| check("a coordinate of a vertex", v)), Aabb::empty());
        for (face, corners) in faces.iter().enumerate() {
            for &index in corners {
                let Some(vertex) = vertices.get(index as usize) else {
                    let (field, expected) = ("the index of a vertex", "below the number of vertices");
                    return Err(Fault { field, value: index.into(), expected }.in_face(face));
                };
                if all_good.is_err() {
                    check("a coordinate of a vertex", vertex).map_err(|fault| fault.in_face(face))?;
                }
                bounds = bounds.union(&Aabb::at(*vertex));
            }
        }
        all_good.map_err(|fault| Fault { field: "a coordinate of a vertex that no face uses", ..fault }.argument())?;
        Ok(Self { surface: Surface::of_faces(vertices, faces, bounds.widened()).into(), scalar: PhantomData })
    }

    /// How many faces it was given.
    pub fn triangle_count(&self) -> usize {
        self.surface.len()
    }

    /// The corners of the face with this index as they were given, in the frame of the body.
    pub fn triangle(&self, index: usize) -> Option<[Point3<T>; 3]> {
        self.surface.triangle(index).map(|corners| corners.map(narrow3))
    }
}

pub(super) fn check_len(triangles: usize) -> Result<()> {
    let is_good = (1..=1 << 30).contains(&triangles);
    Fault::unless(is_good, "the number of triangles", triangles as f64, "from 1 to the limit of 2^30")
        .map_err(Fault::argument)
}
