//! Convex hulls.

use super::mapped::Mapped;
use super::quickhull::extreme_points;
use super::scalar::{Scalar, narrow3, widen3};
use crate::error::{Fault, Result};
use crate::support::math::{Vec3, length};
use alloc::{sync::Arc, vec::Vec};
use core::fmt;
use nalgebra::Point3;

/// The least convex shape that holds some points, for [`RigidBody::convex`](crate::RigidBody::convex).
/// Clones and bodies share its data.
///
/// ```
/// use sweptgrid::{ConvexHull, RigidBody};
///
/// let cloud = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.1, 0.1, 0.1]];
/// let hull = ConvexHull::new(&cloud)?;
/// assert_eq!(hull.vertices().len(), 4);
/// assert_eq!(RigidBody::convex([0.0, 9.0, 0.0], &hull).aabb().max().y, 10.0);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct ConvexHull<T: Scalar> {
    vertices: Arc<[Point3<T>]>,
    pub(crate) mapped: Arc<Mapped>,
    /// How far its exact box takes it to reach from its origin, rounded up.
    pub(super) arm: T,
}

impl<T: Scalar> ConvexHull<T> {
    /// The hull of any cloud, which may be flat, collinear or a single point, and may repeat points.
    /// They are in the frame of the body, whose position is their origin.
    ///
    /// # Errors
    /// If there are no points, or a coordinate isn't finite or is out of range.
    pub fn new<P: Into<Point3<T>> + Copy>(points: &[P]) -> Result<Self> {
        let points = checked(points.iter().map(|&point| point.into())).map_err(Fault::argument)?;
        Ok(Self::of(&extreme_points(&points).into_iter().map(|at| points[at]).collect::<Vec<_>>()))
    }

    /// Keeps every point.
    #[cfg(feature = "serde")]
    pub(crate) fn from_vertices(vertices: &[[T; 3]]) -> Result<Self, Fault> {
        Ok(Self::of(&checked::<T>(vertices.iter().map(|&vertex| vertex.into()))?))
    }

    fn of(vertices: &[Vec3]) -> Self {
        let mapped = Mapped::of_vertices(vertices);
        let arm = T::narrow_up(length(&mapped.centre) + mapped.radius);
        Self { vertices: vertices.iter().copied().map(narrow3).collect(), mapped: mapped.into(), arm }
    }

    /// The points that are its corners, in the order given. One that stands out by under 1e-12 of
    /// the cloud's width may be left out.
    pub fn vertices(&self) -> &[Point3<T>] {
        &self.vertices
    }
}

fn checked<T: Scalar>(points: impl Iterator<Item = Point3<T>>) -> Result<Vec<Vec3>, Fault> {
    let points: Vec<_> = points.map(widen3).collect();
    Fault::unless(!points.is_empty(), "the number of a hull's points", 0.0, "at least 1")?;
    let in_range =
        |&x: &f64| Fault::unless(x.abs() <= T::RANGE.widen(), "a coordinate of a hull's point", x, T::IN_RANGE);
    points.iter().flatten().try_for_each(in_range)?;
    Ok(points)
}

impl<T: Scalar> PartialEq for ConvexHull<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mapped, &other.mapped) || self.vertices == other.vertices
    }
}

impl<T: Scalar> fmt::Debug for ConvexHull<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConvexHull").field("vertices", &self.vertices).finish()
    }
}
