//! The caller's own convex shapes.

use super::mapped::Mapped;
use super::scalar::{Scalar, narrow3, widen3};
use crate::error::{Fault, Result};
use crate::support::math::{Vec3, direction};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::marker::PhantomData;
use nalgebra::{Point3, Vector3};

/// Your own convex shape, for [`RigidBody::custom`](crate::RigidBody::custom), given by its support
/// function. Clones and bodies share it, and only they are equal to it.
///
/// ```
/// use sweptgrid::{RigidBody, SupportMap, nalgebra::Vector3};
///
/// let radii = Vector3::new(2.0, 1.0, 1.0);
/// let ellipsoid = SupportMap::new(move |d: Vector3<f64>| d.component_mul(&radii).normalize().component_mul(&radii))?;
/// assert!((RigidBody::custom([5.0, 0.0, 0.0], &ellipsoid).aabb().min().x - 3.0).abs() < 1e-12);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SupportMap<T> {
    pub(super) mapped: Arc<Mapped>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> SupportMap<T> {
    /// `support` is given a unit direction in the frame of the body, and answers with a point of the
    /// shape that lies farthest that way. Its answers must not change.
    ///
    /// # Errors
    /// It is tried in 26 directions, the axes among them. It is an error if an answer isn't finite
    /// or in range, or if another answer lies clearly farther in its direction.
    pub fn new<P: Into<Point3<T>>>(support: impl Fn(Vector3<T>) -> P + Send + Sync + 'static) -> Result<Self> {
        let function = move |toward: &Vec3| widen3(support(narrow3(*toward)).into());
        let step = |k: usize| Vec3::new((k % 3) as f64, (k / 3 % 3) as f64, (k / 9) as f64).add_scalar(-1.0);
        let directions: Vec<_> = (0..27).filter_map(|k| direction(&step(k))).collect();
        let answers: Vec<_> = directions.iter().map(&function).collect();
        for &x in answers.iter().flatten() {
            Fault::unless(x.abs() <= T::RANGE.widen(), "a coordinate of a support point", x, T::IN_RANGE)
                .map_err(Fault::argument)?;
        }
        let mapped = Mapped::of_function(Box::new(function), &answers, T::ROUNDOFF);
        for (toward, answer) in directions.iter().zip(&answers) {
            for beyond in answers.iter().map(|other| toward.dot(&(other - answer))) {
                let (field, allowed) = ("the distance of a support point short of the farthest", 1e-3 * mapped.radius);
                Fault::unless(beyond <= allowed + 8.0 * mapped.noise, field, beyond, "zero")
                    .map_err(Fault::argument)?;
            }
        }
        Ok(Self { mapped: mapped.into(), scalar: PhantomData })
    }

    /// A point that lies farthest along `direction`, which needn't be a unit vector.
    pub fn support(&self, direction: impl Into<Vector3<T>>) -> Point3<T> {
        narrow3(self.mapped.support(&widen3(direction.into())) + self.mapped.centre)
    }
}

impl<T> PartialEq for SupportMap<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mapped, &other.mapped)
    }
}
