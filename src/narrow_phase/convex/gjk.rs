//! A point outside a convex set: its distance, by the method of Gilbert, Johnson and Keerthi, and
//! when it reaches the set, by van den Bergen's ray cast on that method.

use super::difference::Difference;
use super::simplex::{Simplex, Vertex};
use crate::support::math::{Vec3, max, min, sqrt};

/// Polytopes end in a few steps, and curved shapes in a few dozen, or that for each jump of a graze.
const MOST_STEPS: usize = 1024;
/// So many steps in a row that get no nearer are a cycle of rounding.
const MOST_STALLS: u32 = 3;

/// Bounds on the signed distance from a set to a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    /// The height of the point over the support plane of `normal`.
    pub lower: f64,
    pub upper: f64,
    /// A unit vector.
    pub normal: Vec3,
}

/// When a search has gone far enough.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub precision: f64,
    /// Only the height over this level is wanted, and that to a sixteenth. Infinite for none.
    pub level: f64,
}

impl Goal {
    #[inline(always)]
    pub fn is_met(&self, lower: f64, upper: f64) -> bool {
        upper - lower <= max(self.precision, (upper - self.level) / 16.0)
    }
}

/// It starts from what is in `simplex`, or else along `guess`, and leaves there the nearest point.
/// If the upper bound is within the precision, the point may be inside.
#[inline(always)]
pub(super) fn distance(
    support: impl Fn(&Vec3) -> Vertex,
    target: &Vec3,
    guess: &Vec3,
    simplex: &mut Simplex,
    goal: Goal,
) -> Bounds {
    if simplex.is_empty() {
        simplex.push(support(guess));
    }
    let (mut bounds, mut stalls) = (Bounds { lower: f64::MIN, upper: f64::MAX, normal: Vec3::x() }, 0);
    for step in 0.. {
        let (away, squared) = simplex.reduce(target);
        let (upper, length) = (sqrt(squared), sqrt(away.dot(&away)));
        stalls = if upper < bounds.upper { 0 } else { stalls + 1 };
        bounds.upper = min(upper, bounds.upper);
        if upper <= goal.precision || length == 0.0 {
            break;
        }
        let vertex = support(&away);
        let lower = away.dot(&(target - vertex.point)) / length;
        if lower >= bounds.lower {
            (bounds.lower, bounds.normal) = (lower, away / length);
        }
        if goal.is_met(bounds.lower, upper) || stalls == MOST_STALLS || step == MOST_STEPS {
            break;
        }
        simplex.push(vertex);
    }
    bounds
}

/// Where a point in straight motion first comes within the precision of the set.
pub(crate) struct Arrival {
    pub time: f64,
    pub at: Vec3,
    /// Out of the set, of any length. Zero if it is there from the start.
    pub normal: Vec3,
}

/// The point jumps ahead to each support plane that it is outside of, and misses if it isn't heading
/// for one, or gets there after `until`. The first plane faces where it comes near the set, or nearest,
/// within `horizon`. `simplex` must be empty, and is left with the point of contact.
pub(crate) fn cast(
    set: &Difference,
    from: &Vec3,
    velocity: &Vec3,
    [horizon, until]: [f64; 2],
    simplex: &mut Simplex,
) -> Option<Arrival> {
    let (speed_squared, offset) = (velocity.dot(velocity), from - set.centre());
    let closest = max(-offset.dot(velocity) / speed_squared, 0.0);
    let passing = offset + velocity * min(closest, horizon);
    let short = sqrt(max(set.magnitude * set.magnitude - passing.dot(&passing), 0.0) / speed_squared);
    let mut away = offset + velocity * max(min(closest - short, horizon), 0.0);
    if away.dot(&away) <= 1e-6 * offset.dot(&offset) {
        away = offset + Vec3::x() * set.precision;
    }
    let touching = (set.radius + set.precision) * (set.radius + set.precision);
    let mut arrival = Arrival { time: 0.0, at: *from, normal: Vec3::zeros() };
    let (mut last_plane, mut nearest, mut stalls) = (0.0, f64::MAX, 0);
    for _ in 0..MOST_STEPS {
        let (vertex, length) = (set.support(&away), sqrt(away.dot(&away)));
        let height = away.dot(&(arrival.at - vertex.point)) - set.radius * length;
        if height > 0.5 * set.precision * length {
            let closing = -away.dot(velocity);
            let step = min(height / closing, max(horizon, until) - arrival.time);
            // What is left over at the end of the step may be only a rounding.
            if !(closing > 0.0 && height - closing * (until - arrival.time) <= 0.5 * set.precision * length) {
                return None;
            }
            arrival = Arrival { time: arrival.time + step, at: arrival.at + velocity * step, normal: away };
            (last_plane, nearest) = (away.dot(&(from - vertex.point)) - set.radius * length, f64::MAX);
        }
        // A vertex that is no higher than the simplex would only flatten it.
        let is_new = |first: &Vertex| away.dot(&(vertex.point - first.point)) > 0.25 * set.precision * length;
        if simplex.vertices().next().is_none_or(is_new) {
            simplex.push(vertex);
        }
        let squared;
        (away, squared) = simplex.reduce(&arrival.at);
        stalls = if squared < nearest { 0 } else { stalls + 1 };
        nearest = min(squared, nearest);
        if squared <= touching || stalls == MOST_STALLS || away == Vec3::zeros() {
            break;
        }
    }
    if arrival.time > 0.0 {
        // From the last plane alone the time has one rounding, in place of one for each jump.
        let time = last_plane / -arrival.normal.dot(velocity);
        let shift = time - arrival.time;
        let is_alike = shift * shift * speed_squared <= set.precision * set.precision && time > 0.0;
        arrival.time = min(if is_alike { time } else { arrival.time }, max(horizon, until));
        // Around a rounded shape the simplex knows the normal better than the plane before it did.
        if set.radius > 16.0 * set.precision && away.dot(velocity) < 0.0 {
            arrival.normal = away;
        }
    }
    Some(arrival)
}
