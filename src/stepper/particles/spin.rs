//! How a body spins, and how far it has turned.

use crate::support::math::{Vec3, length_and_direction};
use nalgebra::{Quaternion, UnitQuaternion};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spin {
    /// Angular.
    pub velocity: Vec3,
    /// From the rotation that the body was given.
    pub turn: UnitQuaternion<f64>,
}

impl Spin {
    pub const NONE: Self = Self {
        velocity: Vec3::new(0.0, 0.0, 0.0),
        turn: UnitQuaternion::new_unchecked(Quaternion::new(1.0, 0.0, 0.0, 0.0)),
    };

    /// The turn is by the mean spin, which is exact while the axis stays. That of a sphere moves nothing.
    pub fn after(&self, delay: f64, acceleration: &Vec3) -> Self {
        let gained = acceleration * delay;
        let half = (self.velocity + gained * 0.5) * (0.5 * delay);
        if half == Vec3::zeros() {
            return Self { velocity: self.velocity + gained, ..*self };
        }
        // Most flights are short, and for those the series are exact to rounding.
        let squared = half.dot(&half);
        let step = if squared < 1e-4 {
            let series = |[a, b, c]: [f64; 3]| {
                1.0 - squared * (1.0 / a) * (1.0 - squared * (1.0 / b) * (1.0 - squared * (1.0 / c)))
            };
            Quaternion::from_parts(series([2.0, 12.0, 30.0]), half * series([6.0, 20.0, 42.0]))
        } else {
            let (angle, axis) = length_and_direction(&half);
            let (sine, cosine) = libm::sincos(angle);
            Quaternion::from_parts(cosine, axis.unwrap_or_default() * sine)
        };
        // One of Newton's steps keeps the norm at 1.
        let turn = step * self.turn.into_inner();
        Self {
            velocity: self.velocity + gained,
            turn: UnitQuaternion::new_unchecked(turn * (1.5 - 0.5 * turn.norm_squared())),
        }
    }
}
