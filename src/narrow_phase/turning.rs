//! A ball on a parabola against a shape that turns: conservative advancement once more.
//!
//! The shape lies behind the tangent plane at its nearest point, and that plane turns with it. With `n`
//! its normal, `w` the spin, and `x`, `v` and `a` the ball's motion as seen from the pivot, the gap to the
//! plane has the second derivative `n.a + 2 (w x n).v + (w x (w x n)).x`. The gap and its rate are exact, so
//! a bound on that gives safe steps that converge as Newton's do. Every term but `n.a` has the factor
//! `|w x n|`, which is constant. So a turntable, which spins about its normal, costs one step.

use super::advancement::{Parabola, TimeOfImpact, closing_time};
use super::distance::distance_to_point;
use crate::geometry::{Collider, Pose, rotation_about};
use crate::support::math::{Vec3, length, length_and_direction, max, max_norm};

/// A ball that has skimmed the shape for this many steps, within `SKIMMING` of the lengths involved, touches it.
const PATIENCE: usize = 64;
const SKIMMING: f64 = 1e-10;

/// How a target turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turning {
    pub pivot: Vec3,
    /// Not zero.
    pub spin: Vec3,
}

impl Turning {
    /// As seen from a frame.
    pub fn within(&self, frame: &Pose) -> Self {
        Self { pivot: frame.point_to_local(&self.pivot), spin: frame.vector_to_local(&self.spin) }
    }

    /// The ball's centre and velocity at this time, as seen from the target.
    pub fn seen(&self, path: &Parabola, time: f64) -> [Vec3; 2] {
        let Parabola { from, velocity, .. } = path.after(time);
        let (rate, axis) = length_and_direction(&self.spin);
        let (turn, arm) = (rotation_about(&axis.unwrap_or_default(), rate * time), from - self.pivot);
        [self.pivot + turn.tr_mul(&arm), turn.tr_mul(&(velocity - self.spin.cross(&arm)))]
    }

    /// Up to this time, a bound on `2 |v| + |w| |x|`.
    pub fn sweep(&self, path: &Parabola, time: f64) -> f64 {
        let (speed, gained) = (length(&path.velocity), length(&path.acceleration) * time);
        let arm = length(&(path.from - self.pivot)) + (speed + 0.5 * gained) * time;
        2.0 * (speed + gained) + length(&self.spin) * arm
    }

    /// When the ball first touches the target and is not leaving it. Both keep their motion for `window`. The
    /// horizon is no later, and only decides when to give up: it changes no time.
    pub fn entry(&self, path: &Parabola, target: &Collider, window: f64, horizon: f64) -> TimeOfImpact {
        let (rate, axis) = length_and_direction(&self.spin);
        let (mut time, mut skimmed) = (0.0, 0);
        loop {
            let (now, left) = (path.after(time), max(window - time, 0.0));
            let (turn, arm) = (rotation_about(&axis.unwrap_or_default(), rate * time), now.from - self.pivot);
            let (centre, velocity) = (self.pivot + turn.tr_mul(&arm), now.velocity - self.spin.cross(&arm));
            let found = distance_to_point(target, &centre, &turn.tr_mul(&velocity));
            let (normal, gap) = (turn * found.normal, found.distance - now.radius);
            let bend = length(&self.spin.cross(&normal)) * (self.sweep(&now, left) + length(&now.acceleration) * left);
            let opening = normal.dot(&velocity) - now.growth;
            let Some(step) = closing_time(gap, opening, normal.dot(&now.acceleration) - bend) else {
                return TimeOfImpact::Clear;
            };
            let lengths = target.magnitude_from(&centre) + max_norm(&arm) + now.radius;
            skimmed = if gap <= SKIMMING * lengths { skimmed + 1 } else { 0 };
            let converged = gap <= 4.0 * f64::EPSILON * lengths && opening < 0.0;
            let stalled = time + step == time;
            time += step;
            if time > horizon {
                return TimeOfImpact::Clear;
            } else if converged || stalled || skimmed > PATIENCE {
                return TimeOfImpact::At(time);
            }
        }
    }
}
