//! Conservative advancement: times of impact that have no closed form.
//!
//! A convex shape lies behind the tangent plane at its nearest point, so the other body can safely
//! be advanced until it reaches that plane, and from there again. The steps converge on the first
//! contact from below, as Newton's do.

use super::distance::distance_to_point;
use super::point_distance::Separation;
use crate::geometry::Collider;
use crate::support::math::{Vec3, length, max, max_norm, min, sqrt};

/// Many times what a graze takes, where each step only halves the distance.
const MOST_STEPS: usize = 1024;

/// A ball under constant acceleration, which may grow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola {
    pub from: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub radius: f64,
    /// Of the radius, in a unit of time. It is not negative.
    pub growth: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TimeOfImpact {
    /// Nothing happens before the horizon.
    Clear,
    At(f64),
    /// Nothing happens before this time; ask again from there.
    ClearUntil(f64),
}

impl Parabola {
    pub fn at(&self, time: f64) -> Vec3 {
        self.from + (self.velocity + self.acceleration * (0.5 * time)) * time
    }

    pub fn radius_at(&self, time: f64) -> f64 {
        self.radius + self.growth * time
    }

    /// The same motion, from a later start.
    pub fn after(&self, delay: f64) -> Self {
        let velocity = self.velocity + self.acceleration * delay;
        Self { from: self.at(delay), velocity, radius: self.radius_at(delay), ..*self }
    }

    /// The first time at which the ball touches the shape and is not leaving it. On a face one step
    /// gives the root. At an edge, corner or ball the equation is a quartic. The horizon only decides
    /// when to give up: it changes no time.
    pub fn entry(&self, target: &Collider, horizon: f64) -> TimeOfImpact {
        let mut time = 0.0;
        for _ in 0..MOST_STEPS {
            let (centre, velocity) = (self.at(time), self.velocity + self.acceleration * time);
            let found = distance_to_point(target, &centre, &velocity);
            let (gap, rate) = (found.distance - self.radius_at(time), found.normal.dot(&velocity) - self.growth);
            let pull = found.normal.dot(&self.acceleration);
            let Some(step) = closing_time(gap, rate, pull) else { return TimeOfImpact::Clear };
            let rounding = 4.0 * f64::EPSILON * (target.magnitude_from(&centre) + max_norm(&centre) + self.radius);
            let converged = gap <= rounding && (rate < 0.0 || step * (max_norm(&velocity) + self.growth) <= rounding);
            let stalled = time + step == time;
            time += step;
            if time > horizon {
                return TimeOfImpact::Clear;
            } else if converged || stalled || target.plane_normal().is_some() {
                return TimeOfImpact::At(time);
            }
        }
        TimeOfImpact::ClearUntil(time)
    }

    /// The first time at which a ball that overlaps the shape is clear of it.
    ///
    /// An arc lies in the triangle of its ends and its tangents' crossing. If those three are in
    /// the grown shape, which is convex, so is the arc.
    pub fn exit(&self, target: &Collider, horizon: f64) -> TimeOfImpact {
        let gap = |centre: Vec3, time: f64| {
            distance_to_point(target, &centre, &self.velocity).distance - self.radius_at(time)
        };
        // A ball that has just come in may be outside by a rounding.
        let level = max(gap(self.from, 0.0), 0.0);
        let (mut time, mut step) = (0.0, horizon);
        for _ in 0..MOST_STEPS {
            let crossing = self.at(time) + (self.velocity + self.acceleration * time) * (0.5 * step);
            if gap(self.at(time + step), time + step) <= level && gap(crossing, time + 0.5 * step) <= level {
                time += step;
                step *= 2.0;
                if time >= horizon {
                    return TimeOfImpact::Clear;
                }
            } else if step <= f64::EPSILON * horizon {
                return TimeOfImpact::At(time + step);
            } else {
                step *= 0.25;
            }
        }
        TimeOfImpact::ClearUntil(time)
    }
}

/// When a gap that changes at `rate`, and that rate at `acceleration`, is first closed and
/// closing. A gap that is closed but opening counts from when it stops opening.
#[inline]
pub(crate) fn closing_time(gap: f64, rate: f64, acceleration: f64) -> Option<f64> {
    if rate < 0.0 {
        let discriminant = rate * rate - 2.0 * acceleration * gap;
        if gap <= 0.0 { Some(0.0) } else { (discriminant > 0.0).then(|| 2.0 * gap / (sqrt(discriminant) - rate)) }
    } else {
        (acceleration < 0.0).then(|| (rate + sqrt(max(rate * rate - 2.0 * acceleration * gap, 0.0))) / -acceleration)
    }
}

/// When two shapes in straight motion first come within `tolerance`, given their gap at any time.
pub(super) fn shapes_entry(
    gap: impl Fn(f64) -> Separation,
    velocity: &Vec3,
    tolerance: f64,
    horizon: f64,
) -> TimeOfImpact {
    let mut time = 0.0;
    for _ in 0..MOST_STEPS {
        let Separation { distance, normal } = gap(time);
        let closing = -normal.dot(velocity);
        if distance <= tolerance && (closing > 0.0 || time > 0.0) {
            return TimeOfImpact::At(time);
        } else if closing <= 0.0 {
            return TimeOfImpact::Clear;
        }
        time += distance / closing;
        if time > horizon {
            return TimeOfImpact::Clear;
        }
    }
    TimeOfImpact::ClearUntil(time)
}

/// When two such shapes that overlap are first more than `tolerance` apart. Inside there is no
/// distance to advance by, so it brackets the time and bisects.
pub(super) fn shapes_exit(gap: impl Fn(f64) -> Separation, velocity: &Vec3, tolerance: f64) -> TimeOfImpact {
    let is_apart = |time: f64| gap(time).distance > tolerance;
    let (mut before, mut after) = (0.0, min(tolerance / length(velocity), 1e100));
    while !is_apart(after) {
        (before, after) = (after, 16.0 * after);
        if after > 1e100 {
            return TimeOfImpact::Clear;
        }
    }
    // Enough to halve the bracket down to neighbouring numbers.
    for _ in 0..60 {
        let middle = 0.5 * (before + after);
        *if is_apart(middle) { &mut after } else { &mut before } = middle;
    }
    TimeOfImpact::At(after)
}
