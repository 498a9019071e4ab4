//! When a pair next touches or parts, with no end to the step and perhaps under gravity.

use super::advancement::{Parabola, TimeOfImpact, closing_time, shapes_entry, shapes_exit};
use super::distance::{distance, distance_to_point};
use super::point_distance::Separation;
use super::quadratic::{Graze, Quadratic};
use super::sphere_cast::SphereCast;
use crate::geometry::Collider;
use crate::support::math::Vec3;

/// A mover as seen from a target that stands still. Lengths and speeds are within 1e60.
pub(crate) struct Encounter<'a> {
    /// With its frame at the origin.
    pub target: &'a Collider<'a>,
    /// The mover's shape, likewise, unless it is a ball. It is no half-space, and only a ball may accelerate
    /// or grow.
    pub mover: Option<&'a Collider<'a>>,
    /// Of the origin of the mover's frame.
    pub path: Parabola,
    /// More than the rounding of a gap.
    pub tolerance: f64,
}

impl Encounter<'_> {
    /// The gap between the surfaces after `delay` of straight motion, and the normal to the mover.
    pub fn gap(&self, delay: f64) -> Separation {
        let Parabola { from, velocity, radius, .. } = self.path;
        let at = from + velocity * delay;
        match self.mover {
            Some(mover) => distance(self.target, &mover.relative_to(&-at, 1.0), &velocity),
            None => {
                let found = distance_to_point(self.target, &at, &velocity);
                Separation { distance: found.distance - radius, ..found }
            }
        }
    }

    /// When they next touch and are closing. It may or may not report a time past the horizon, which
    /// must be near enough that no position overflows on the way.
    #[inline(always)]
    pub fn entry(&self, horizon: f64) -> TimeOfImpact {
        let Parabola { from, velocity, acceleration, radius, growth } = self.path;
        let time = if self.mover.is_some() {
            return shapes_entry(|time| self.gap(time), &velocity, 0.25 * self.tolerance, horizon);
        } else if let Some(normal) = self.target.plane_normal() {
            closing_time(normal.dot(&from) - radius, normal.dot(&velocity) - growth, normal.dot(&acceleration))
        } else if acceleration != Vec3::zeros() || (growth > 0.0 && !self.target.is_ball()) {
            return self.path.entry(self.target, horizon);
        } else if self.target.is_ball() {
            let distance = radius + self.target.shape.radius;
            let quadratic = if growth > 0.0 {
                Quadratic::of_growing_lanes(from.into(), velocity.into(), distance, growth)
            } else {
                Quadratic::new(&from, &velocity, distance)
            };
            quadratic.entry(Graze::Misses)
        } else {
            SphereCast::new(self.target, &from, radius, &velocity, Graze::Misses).entry().map(|hit| hit.time)
        };
        time.map_or(TimeOfImpact::Clear, TimeOfImpact::At)
    }

    /// For a sensor pair that is held to be apart.
    pub fn sensor_entry(&self, horizon: f64) -> TimeOfImpact {
        let distance = self.gap(0.0).distance;
        if distance < -self.tolerance || (self.mover.is_some() && distance <= 0.0) {
            TimeOfImpact::At(0.0)
        } else {
            self.entry(horizon)
        }
    }

    /// For a sensor pair that is held to overlap. Leaving takes a gap of the tolerance, so that
    /// rounding cannot make a pair enter and leave for ever. Under acceleration or growth the horizon must be
    /// finite, and the time is found to a rounding of it.
    pub fn sensor_exit(&self, horizon: f64) -> TimeOfImpact {
        let Parabola { from, velocity, acceleration, radius, growth } = self.path;
        let wider = Parabola { radius: radius + self.tolerance, ..self.path };
        if self.gap(0.0).distance > 2.0 * self.tolerance {
            TimeOfImpact::At(0.0)
        } else if acceleration != Vec3::zeros() || growth > 0.0 {
            wider.exit(self.target, horizon)
        } else if self.mover.is_none() {
            let exit = SphereCast::new(self.target, &from, wider.radius, &velocity, Graze::Hits).exit();
            exit.map_or(TimeOfImpact::Clear, |hit| TimeOfImpact::At(hit.time))
        } else {
            shapes_exit(|time| self.gap(time), &velocity, self.tolerance)
        }
    }

    /// Where they touch, from the origin of the mover's frame, given the normal to the mover.
    pub fn contact_offset(&self, normal: &Vec3) -> Vec3 {
        match self.mover {
            Some(_) if self.target.is_ball() => normal * self.target.shape.radius - self.path.from,
            Some(mover) => mover.support(&-normal) - normal * mover.shape.radius,
            None => -normal * self.path.radius,
        }
    }
}
