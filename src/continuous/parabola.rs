//! A ball on a parabola against a still solid.

use super::nearest::nearest;
use super::quadratic::closing_time;
use crate::geometry::Solid;
use crate::support::math::{Vec3, max, max_norm};

/// Enough to converge on a graze, where each step only halves the distance.
const MOST_STEPS: usize = 96;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola {
    pub from: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Forecast {
    /// Nothing happens before the horizon.
    Clear,
    At(f64),
    /// Nothing happens before this time; ask again from there.
    ClearUntil(f64),
}

impl Parabola {
    fn at(&self, time: f64) -> Vec3 {
        self.from + (self.velocity + self.acceleration * (0.5 * time)) * time
    }

    /// The first time at which the ball touches the solid and is not leaving it.
    ///
    /// A convex solid lies behind the tangent plane at its nearest point, so the ball can safely
    /// be advanced to that plane. On a face that is the root. At an edge, corner or ball, whose
    /// equation is a quartic, the steps converge on its first root from below as Newton's do.
    pub fn entry(&self, solid: &Solid, horizon: f64) -> Forecast {
        let mut time = 0.0;
        for _ in 0..MOST_STEPS {
            let (centre, velocity) = (self.at(time), self.velocity + self.acceleration * time);
            let found = nearest(solid, &centre, &velocity);
            let (gap, rate, pull) =
                (found.distance - self.radius, found.normal.dot(&velocity), found.normal.dot(&self.acceleration));
            let Some(step) = closing_time(gap, rate, pull) else { return Forecast::Clear };
            let rounding = 4.0 * f64::EPSILON * (solid.magnitude_from(&centre) + max_norm(&centre) + self.radius);
            let converged = gap <= rounding && (rate < 0.0 || step * max_norm(&velocity) <= rounding);
            let stalled = time + step == time;
            time += step;
            if time > horizon {
                return Forecast::Clear;
            } else if converged || stalled || matches!(solid, Solid::HalfSpace { .. }) {
                return Forecast::At(time);
            }
        }
        Forecast::ClearUntil(time)
    }

    /// The first time at which a ball that overlaps the solid is clear of it.
    ///
    /// An arc lies in the triangle of its ends and its tangents' crossing. If those three are in
    /// the grown solid, which is convex, so is the arc.
    pub fn exit(&self, solid: &Solid, horizon: f64) -> Forecast {
        let gap = |centre: Vec3| nearest(solid, &centre, &self.velocity).distance - self.radius;
        // A ball that has just come in may be outside by a rounding.
        let level = max(gap(self.from), 0.0);
        let (mut time, mut step) = (0.0, horizon);
        for _ in 0..4 * MOST_STEPS {
            let crossing = self.at(time) + (self.velocity + self.acceleration * time) * (0.5 * step);
            if gap(self.at(time + step)) <= level && gap(crossing) <= level {
                time += step;
                step *= 2.0;
                if time >= horizon {
                    return Forecast::Clear;
                }
            } else if step <= f64::EPSILON * horizon {
                return Forecast::At(time + step);
            } else {
                step *= 0.25;
            }
        }
        Forecast::ClearUntil(time)
    }
}
