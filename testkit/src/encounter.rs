//! Whether a ball on a straight course touches a body, as far as the documented error bound decides.

use crate::distance::{BOUND, core, length, outward, placement};
use crate::polytope::{Polytope, box_corners};
use crate::random::{Vec3, wide};
use sweptgrid::{Bounded, Scalar};

/// Lengths beyond this are past the documented limits, and get no verdict.
const RANGE: f64 = 1e301;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// They stay farther apart than the bound.
    Misses,
    Unsure,
    /// They touch wherever the body is moved within the bound. For a shape of no thickness, that
    /// is a clear crossing of its interior.
    Hits,
}

/// Lengths are from the ball's start, in `unit`s, so that no square overflows or vanishes.
pub struct Encounter {
    origin: Vec3,
    /// Of the body's core. For a half-space, a point of its plane.
    corners: Vec<Vec3>,
    /// The normal, if the body is a half-space.
    plane: Option<Vec3>,
    /// A ball that holds the core.
    centre: Vec3,
    size: f64,
    body_radius: f64,
    ball_radius: f64,
    heading: Vec3,
    /// The speed as two factors, since it may overflow.
    speed: [f64; 2],
    /// The distance between the two plus their sizes, or infinity beyond the range.
    unit: f64,
    /// The error bound before any travel.
    least_slack: f64,
}

impl Encounter {
    /// A body that is no rigid body counts as its box.
    pub fn new<T: Scalar>(body: &dyn Bounded<T>, origin: Vec3, direction: Vec3, radius: f64) -> Self {
        let rigid = body.as_rigid_body();
        let (centre, (mut corners, body_radius)) = match rigid {
            Some(rigid) => (wide(rigid.position()) - origin, core(rigid)),
            None => {
                let [min, max] = [body.aabb().min(), body.aabb().max()].map(|corner| wide(corner) - origin);
                (0.5 * (min + max), (box_corners(0.5 * (min - max), 0.5 * (max - min)), 0.0))
            }
        };
        let size = corners.iter().map(|&corner| length(corner)).fold(0.0, f64::max);
        let (extent, radius) = (length(centre) + size + body_radius, radius.min(4.0 * RANGE));
        let unit = if extent < RANGE { extent + radius + f64::MIN_POSITIVE } else { f64::INFINITY };
        corners.iter_mut().for_each(|corner| *corner = (centre + *corner) / unit);
        let largest = direction.amax();
        let way = if largest > 0.0 { direction / largest } else { direction };
        Self {
            origin,
            corners,
            plane: rigid.and_then(outward),
            centre: centre / unit,
            size: size / unit,
            body_radius: body_radius / unit,
            ball_radius: radius / unit,
            heading: way.try_normalize(0.0).unwrap_or_default(),
            speed: [largest, way.norm()],
            unit,
            least_slack: BOUND + (BOUND * rigid.map_or(0.0, placement) + f64::MIN_POSITIVE) / unit,
        }
    }

    /// A ball that stays where it is.
    pub fn still<T: Scalar>(body: &dyn Bounded<T>, centre: Vec3, radius: f64) -> Verdict {
        Self::new(body, centre, Vec3::zeros(), radius).between(0.0, 0.0)
    }

    pub fn heading(&self) -> Vec3 {
        self.heading
    }

    /// After one unit the ball is past any bounded body, and it is followed little farther.
    fn travel(&self, time: f64) -> f64 {
        let [largest, stretch] = self.speed;
        let units =
            if (time * largest).is_finite() { time * largest / self.unit } else { time * (largest / self.unit) };
        (units * stretch).min(if self.plane.is_some() { RANGE } else { 1.125 })
    }

    fn slack_after(&self, travel: f64) -> f64 {
        self.least_slack + BOUND * travel
    }

    /// The error bound at this time, in the caller's lengths.
    pub fn slack(&self, time: f64) -> f64 {
        let travel = self.travel(time);
        if self.unit.is_finite() && travel < RANGE { self.slack_after(travel) * self.unit } else { f64::INFINITY }
    }

    /// Judges the stretch of the course between two times.
    pub fn between(&self, from: f64, to: f64) -> Verdict {
        if !self.unit.is_finite() {
            return Verdict::Unsure;
        }
        let ([from, to], reach) = ([from, to].map(|time| self.travel(time)), self.body_radius + self.ball_radius);
        let by_gap = |gap: f64, slack: f64| match gap {
            _ if gap > slack => Verdict::Misses,
            _ if gap < -slack => Verdict::Hits,
            _ => Verdict::Unsure,
        };
        if let Some(normal) = self.plane {
            let gap = |travel: f64| normal.dot(&(self.heading * travel - self.centre)) - reach;
            return match [from, to].map(|travel| by_gap(gap(travel), self.slack_after(travel))) {
                [Verdict::Hits, _] | [_, Verdict::Hits] => Verdict::Hits,
                [Verdict::Misses, Verdict::Misses] => Verdict::Misses,
                _ => Verdict::Unsure,
            };
        }
        let (slack, passing) = (self.slack_after(to), self.heading * self.centre.dot(&self.heading).max(from).min(to));
        if (self.centre - passing).norm() - self.size - reach > slack {
            return Verdict::Misses;
        }
        let course = [from, to].map(|travel| -self.heading * travel);
        let swept = Polytope::new(&self.corners).plus(&Polytope::new(&course[..if from == to { 1 } else { 2 }]));
        // The sum is convex. If it holds an octahedron's corners, it holds the ball inside them.
        let holds = |k: usize| swept.distance(Vec3::ith(k / 2, [2.0, -2.0][k % 2] * slack)) <= reach + slack / 16.0;
        match by_gap(swept.distance(Vec3::zeros()) - reach, slack) {
            Verdict::Unsure if (0..6).all(holds) => Verdict::Hits,
            verdict => verdict,
        }
    }

    /// Whether `point`, known within `error`, is where the ball touches with `normal` between two times.
    pub fn is_on_course(&self, point: Vec3, normal: Vec3, [from, to]: [f64; 2], error: f64) -> bool {
        let centre = (point - self.origin) / self.unit + normal * self.ball_radius;
        let travel = centre.dot(&self.heading).max(self.travel(from)).min(self.travel(to));
        length(centre - self.heading * travel) <= error / self.unit
    }

    /// Whether `normal` faces the ball, and the body lies behind the plane that it makes at `point`.
    /// The point is known within `error`, and the normal within the angle `rounding`.
    pub fn is_normal(&self, point: Vec3, normal: Vec3, error: f64, rounding: f64) -> bool {
        if let Some(outward) = self.plane {
            return (normal - outward).norm() <= rounding + BOUND;
        }
        // A surface of this radius stays within the bound of its tangent for this angle.
        let reach = self.body_radius + self.ball_radius;
        let angle = rounding + BOUND + if reach > 0.0 { 2.0 * (self.least_slack / reach).sqrt() } else { 0.0 };
        let point = (point - self.origin) / self.unit;
        let height = self.corners.iter().map(|corner| normal.dot(&(corner - point))).fold(f64::MIN, f64::max);
        let allowed = error / self.unit + 2.0 * angle * self.size + 2.0 * rounding * self.body_radius;
        normal.dot(&self.heading) <= angle && height + self.body_radius <= allowed
    }
}
