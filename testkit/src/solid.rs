//! Whether two bodies of any shape overlap at one time, from every pair of their features.

use crate::distance::{core, length, outward};
use crate::encounter::Verdict;
use crate::polytope::{Polytope, box_corners};
use crate::random::{Vec3, wide};
use sweptgrid::nalgebra::UnitQuaternion;
use sweptgrid::{Aabb, Bounded, Scalar};

/// Shapes within this share of their sizes of touching get no verdict.
const DOUBT: f64 = 1e-5;
/// Beyond so many radians, the rounding of an angle is no longer small.
const MOST_TURN: f64 = 1e4;

/// The space that a body fills at one time.
pub struct Solid {
    position: Vec3,
    /// Of its core, relative to `position`.
    corners: Vec<Vec3>,
    radius: f64,
    /// The normal, if it is a half-space.
    plane: Option<Vec3>,
    /// How far rounding may have moved it.
    rounding: f64,
}

impl Solid {
    /// Where its velocities take the body by `time`. One that is no rigid body counts as `aabb`.
    pub fn at<T: Scalar>(body: &dyn Bounded<T>, aabb: &Aabb<T>, time: f64) -> Self {
        let (start, (corners, radius), plane, turn) = match body.as_rigid_body() {
            Some(rigid) => (wide(rigid.position()), core(rigid), outward(rigid), wide(rigid.angular_velocity()) * time),
            None => {
                let [min, max] = [aabb.min(), aabb.max()].map(|corner| 0.5 * wide(corner));
                (min + max, (box_corners(min - max, max - min), 0.0), None, Vec3::zeros())
            }
        };
        let (travel, rotation) = (wide(body.velocity()) * time, UnitQuaternion::from_scaled_axis(turn));
        let rounding = 256.0 * f64::EPSILON * (length(start) + length(travel));
        Self {
            position: start + travel,
            corners: corners.iter().map(|corner| rotation * corner).collect(),
            radius,
            plane: plane.map(|normal| rotation * normal),
            rounding: if length(turn) < MOST_TURN { rounding } else { f64::INFINITY },
        }
    }

    /// How far it reaches from its position. Zero for a half-space.
    pub fn size(&self) -> f64 {
        self.corners.iter().map(|&corner| length(corner)).fold(0.0, f64::max) + self.radius
    }

    /// There is a verdict only if it holds wherever one of them is moved within `leeway`.
    pub fn against(&self, other: &Self, leeway: f64) -> Verdict {
        let (offset, sizes, radii) =
            (other.position - self.position, self.size() + other.size(), self.radius + other.radius);
        let slack = leeway + DOUBT * sizes + 1e-9 * length(offset) + self.rounding + other.rounding;
        let by_gap = |gap: f64| match gap {
            _ if gap > slack => Verdict::Misses,
            _ if gap < -slack => Verdict::Hits,
            _ => Verdict::Unsure,
        };
        match (self.plane, other.plane) {
            _ if !(1e-100..1e100).contains(&slack) => Verdict::Unsure,
            (Some(_), Some(_)) => Verdict::Misses,
            (None, Some(_)) => other.against(self, leeway),
            (Some(up), None) => {
                by_gap(other.corners.iter().map(|corner| up.dot(&(offset + corner))).fold(f64::MAX, f64::min) - radii)
            }
            (None, None) if length(offset) - sizes > slack => Verdict::Misses,
            (None, None) => {
                let mirrored: Vec<_> = other.corners.iter().map(|corner| -corner).collect();
                let difference = Polytope::new(&self.corners).plus(&Polytope::new(&mirrored));
                // It is convex. If it holds an octahedron's corners, it holds the ball inside them.
                let holds = |k: usize| {
                    difference.distance(offset + Vec3::ith(k / 2, [2.0, -2.0][k % 2] * slack)) <= radii + slack / 16.0
                };
                match by_gap(difference.distance(offset) - radii) {
                    Verdict::Unsure if (0..6).all(holds) => Verdict::Hits,
                    verdict => verdict,
                }
            }
        }
    }
}

/// No less than the default tolerance of the pair, which is zero unless one of them spins.
pub fn tolerance<T: Scalar>(bodies: [&dyn Bounded<T>; 2], dt: T) -> f64 {
    let spins = |body: &&dyn Bounded<T>| {
        body.as_rigid_body().is_some_and(|body| wide(body.angular_velocity()) != Vec3::zeros())
    };
    let solids = bodies.map(|body| Solid::at(body, &body.aabb_during(dt), 0.0));
    let sizes = solids.iter().filter(|solid| solid.plane.is_none()).map(Solid::size);
    if bodies.iter().any(spins) { 1e-4 * sizes.fold(f64::MAX, f64::min) } else { 0.0 }
}

/// Whether they overlap at `time` into a step of `dt`. A body that is only a box may be anything
/// from that box to the one that it gives for the step.
pub fn overlap_at<T: Scalar>(bodies: [&dyn Bounded<T>; 2], time: f64, dt: T, leeway: f64) -> Verdict {
    let judge = |boxes: [Aabb<T>; 2]| {
        Solid::at(bodies[0], &boxes[0], time).against(&Solid::at(bodies[1], &boxes[1], time), leeway)
    };
    let least = bodies.map(|body| body.aabb());
    let most = bodies.map(|body| if body.as_rigid_body().is_some() { body.aabb() } else { body.aabb_during(dt) });
    let verdict = judge(least);
    if least == most || verdict == judge(most) { verdict } else { Verdict::Unsure }
}
