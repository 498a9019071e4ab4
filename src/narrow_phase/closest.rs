//! When two convex movers are nearest.

use super::distance::nearest;
use super::event::Nearest;
use super::mover::Course;
use super::spin::march;
use crate::support::math::{direction, length, max, min};

impl Course<'_> {
    pub(super) fn closest_approach(&self) -> Nearest {
        let ([a, b], velocity, dt) = (self.movers, self.velocity(), self.dt);
        match (self.planes(), self.spins() && dt > 0.0) {
            ([true, true], _) => return Nearest { points: [a.pivot, b.pivot], ..Nearest::default() },
            ([_, true], true) => return self.swapped().closest_approach().reversed(),
            (_, true) => return self.moderately(march::closest_approach),
            (_, false) => {}
        }
        let (first, second, heading) = (&a.collider, &b.collider, direction(&velocity).unwrap_or_default());
        let nearest_at = |time: f64| nearest(first, &second.relative_to(&(-velocity * time), 1.0), &heading);
        // A slope within the rounding of a normal is level, so the time is the first of a plateau.
        let falling = |time: f64| nearest_at(time).normal.dot(&heading) < -16.0 * f64::EPSILON;
        let time = if first.is_ball() && second.is_ball() {
            // The quadratic's `-b / a`, by a unit heading so that no square overflows.
            min(max((first.origin() - second.origin()).dot(&heading) / length(&velocity), 0.0), dt)
        } else if dt == 0.0 || !falling(0.0) {
            0.0
        } else if falling(dt) {
            dt
        } else {
            // The gap is convex in time. Halving the bit patterns ends on neighbouring numbers.
            let (mut before, mut after) = (0, dt.to_bits());
            while after - before > 1 {
                let middle = u64::midpoint(before, after);
                *if falling(f64::from_bits(middle)) { &mut before } else { &mut after } = middle;
            }
            f64::from_bits(after)
        };
        let found = nearest_at(time);
        Nearest { time, points: found.points.map(|point| point + a.velocity * time), ..found }
    }
}
