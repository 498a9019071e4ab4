//! Where a shape's own frame lies in the world.

use super::scalar::{Scalar, widen3};
use crate::support::math::{Vec3, sqrt};
use nalgebra::{Matrix3, Quaternion, UnitQuaternion};

/// Takes a point `p` of a shape's own frame to `translation + rotation * p`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub translation: Vec3,
    /// `None` for no rotation, which must stay exact.
    pub rotation: Option<Matrix3<f64>>,
}

impl Pose {
    #[inline]
    pub fn at(translation: Vec3) -> Self {
        Self { translation, rotation: None }
    }

    /// The quaternion is normalised afresh, as one in `f32` is far from unit in `f64`.
    pub fn new<T: Scalar>(translation: Vec3, rotation: &UnitQuaternion<T>) -> Self {
        let rotation = (widen3(rotation.imag()) != Vec3::zeros()).then(|| {
            let wide = rotation.coords.map(T::widen);
            let unit = Quaternion::from(wide / sqrt(wide.norm_squared()));
            UnitQuaternion::new_unchecked(unit).to_rotation_matrix().into_inner()
        });
        Self { translation, rotation }
    }

    #[inline]
    pub fn vector_to_world(&self, local: &Vec3) -> Vec3 {
        self.rotation.as_ref().map_or(*local, |rotation| rotation * local)
    }

    #[inline]
    pub fn vector_to_local(&self, world: &Vec3) -> Vec3 {
        self.rotation.as_ref().map_or(*world, |rotation| rotation.tr_mul(world))
    }

    #[inline]
    pub fn point_to_world(&self, local: &Vec3) -> Vec3 {
        self.translation + self.vector_to_world(local)
    }

    /// It subtracts first, so the error is relative to the distance from the shape.
    #[inline]
    pub fn point_to_local(&self, world: &Vec3) -> Vec3 {
        self.vector_to_local(&(world - self.translation))
    }
}
