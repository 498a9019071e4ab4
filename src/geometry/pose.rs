//! Where a shape's own frame lies in the world.

use super::scalar::{Scalar, widen3};
use crate::support::math::Vec3;
use nalgebra::{Matrix3, UnitQuaternion};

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
    #[inline(always)]
    pub fn new<T: Scalar>(translation: Vec3, rotation: &UnitQuaternion<T>) -> Self {
        let (axis, w) = (widen3(rotation.imag()), rotation.w.widen());
        let is_turned = (axis.x != 0.0) | (axis.y != 0.0) | (axis.z != 0.0);
        Self { translation, rotation: is_turned.then(|| matrix_of(&axis, w, 2.0 / (axis.dot(&axis) + w * w))) }
    }

    #[inline(always)]
    pub fn matrix(&self) -> Matrix3<f64> {
        self.rotation.unwrap_or_else(Matrix3::identity)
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

    /// This pose as seen from `frame`.
    #[inline(always)]
    pub fn within(&self, frame: &Pose) -> Self {
        let rotation = match (&frame.rotation, &self.rotation) {
            (Some(frame), Some(own)) => Some(frame.tr_mul(own)),
            (Some(frame), None) => Some(frame.transpose()),
            (None, own) => *own,
        };
        Self { translation: frame.point_to_local(&self.translation), rotation }
    }

    /// It subtracts first, so the error is relative to the distance from the shape.
    #[inline]
    pub fn point_to_local(&self, world: &Vec3) -> Vec3 {
        self.vector_to_local(&(world - self.translation))
    }
}

/// The rotation of a quaternion, given two over its squared norm.
#[inline(always)]
fn matrix_of(axis: &Vec3, w: f64, twice: f64) -> Matrix3<f64> {
    let ([x, y, z], [sx, sy, sz]): ([f64; 3], [f64; 3]) = ((*axis).into(), (axis * twice).into());
    Matrix3::from([
        [1.0 - (y * sy + z * sz), x * sy + w * sz, x * sz - w * sy],
        [x * sy - w * sz, 1.0 - (x * sx + z * sz), y * sz + w * sx],
        [x * sz + w * sy, y * sz - w * sx, 1.0 - (x * sx + y * sy)],
    ])
}

/// A turn about a unit axis.
#[inline]
pub(crate) fn rotation_about(axis: &Vec3, angle: f64) -> Matrix3<f64> {
    // An angle that overflows says nothing of where it points.
    let (sine, cosine) = libm::sincos(0.5 * angle.clamp(-1e300, 1e300));
    matrix_of(&(axis * sine), cosine, 2.0)
}

/// A rotation that takes y to the unit vector `up`, exactly if that is an axis (Duff and others,
/// *Building an Orthonormal Basis, Revisited*).
#[inline]
pub(crate) fn frame_around(up: &Vec3) -> Matrix3<f64> {
    let sign = 1f64.copysign(up.y);
    let a = -1.0 / (sign + up.y);
    let b = up.z * up.x * a;
    Matrix3::from([
        [sign + up.x * up.x * a, -up.x, b],
        (*up).into(),
        [sign * b, -sign * up.z, 1.0 + sign * up.z * up.z * a],
    ])
}
