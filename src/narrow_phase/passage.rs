//! When during a step two shapes overlap, as a trigger needs to know it.
//!
//! Where there is no closed form it uses conservative advancement. The gap along the normal that
//! separates the shapes can close no faster than their relative velocity along it plus what their
//! spins can add, so it is safe to skip that long. From the start of the step that finds the entry,
//! and backwards from its end the leave.

use super::conservative::rough_touch;
use super::distance::distance;
use super::event::Passage;
use super::impact::exact_contact;
use super::moving_box::MovingBox;
use super::point_distance::Separation;
use super::swept_bounds::{SweptBounds, swept_overlap};
use crate::geometry::{Aabb, Bounded, Collider, RigidBody, Scalar, widen3};
use crate::support::math::{Vec3, length, max, max_norm, min};

/// Shapes this near, as a share of their sizes, overlap. It is the accuracy of GJK.
const TOLERANCE: f64 = 1e-7;
/// Each skip is lengthened by this share of the step's spin, which bounds the work for shapes that
/// spin close by each other. An overlap that is shallower than that, and ends within the step, can
/// go unseen.
const SPIN_SLOP: f64 = 1.0 / 256.0;
const MOST_SKIPS: usize = 1024;

/// Of checked bodies. One that is no rigid body counts as its box.
#[inline(never)]
pub(crate) fn passage<T: Scalar>(a: &dyn Bounded<T>, b: &dyn Bounded<T>, step: T) -> Passage {
    let (a, b, dt) = (&a, &b, step.widen());
    if !swept_overlap(a, b, step) {
        return Passage::default();
    }
    let bounds = [SweptBounds::without_margin(a, step), SweptBounds::without_margin(b, step)];
    let rigid = [a.as_rigid_body(), b.as_rigid_body()];
    if let [Some(a), Some(b)] = rigid
        && let Some(passage) = exact_contact(a, b, dt, true)
    {
        return passage;
    }
    let (inside, enter, leave) = if let ([None, None], [SweptBounds::Box(a), SweptBounds::Box(b)]) = (rigid, &bounds) {
        let Some(overlap) = a.overlap(b, dt) else { return Passage::default() };
        let inside = a.aabb.overlaps(&b.aabb);
        (inside, (!inside).then_some(overlap.enter * dt), (overlap.exit < 1.0).then_some(overlap.exit * dt))
    } else {
        let Some(pair) = Advancement::new(rigid, &bounds, dt) else { return Passage::default() };
        let inside = pair.overlap_at(0.0);
        let enter = if inside { None } else { pair.first_overlap(0.0, dt) };
        let leaves = (inside || enter.is_some()) && pair.moves() && !pair.overlap_at(dt);
        let entered = enter.unwrap_or(0.0);
        (inside, enter, leaves.then(|| pair.first_overlap(dt, entered).unwrap_or(entered)))
    };
    let touch = |time: f64| rough_touch(&bounds, time);
    Passage { inside: inside.then(|| touch(0.0)), enter: enter.map(touch), leave: leave.map(touch), conservative: true }
}

struct Mover {
    collider: Collider,
    pivot: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl Mover {
    fn of<T: Scalar>(body: &RigidBody<T>) -> Self {
        let spin = if body.spins() { widen3(body.angular_velocity()) } else { Vec3::zeros() };
        Self { collider: body.collider(), pivot: widen3(body.position()), velocity: widen3(body.velocity()), spin }
    }

    /// Only the part of the box that `other` can reach is used, so a vast one loses no precision.
    fn of_box<T: Scalar>(moving: &MovingBox<T>, other: &SweptBounds<T>, dt: f64) -> Self {
        let (mut aabb, velocity) = (moving.aabb.widened(), widen3(moving.velocity));
        if let SweptBounds::Box(other) = other {
            let way = other.aabb.widened().union(&other.aabb.translated(&((widen3(other.velocity) - velocity) * dt)));
            let near = way.grown([max_norm(&way.size()); 3]);
            aabb = Aabb { min: aabb.nearest_point(near.min), max: aabb.nearest_point(near.max) };
        }
        Self { collider: Collider::of_box(&aabb), pivot: aabb.centre(), velocity, spin: Vec3::zeros() }
    }

    /// As seen from a frame that moves at `velocity`.
    fn at(&self, time: f64, velocity: &Vec3) -> Collider {
        let mut collider = self.collider.turned(&self.pivot, &(self.spin * time));
        collider.pose.translation += (self.velocity - velocity) * time;
        collider
    }
}

struct Advancement {
    movers: [Mover; 2],
    /// The most that the spins can add to the speed of any point that matters.
    spin_speed: f64,
    tolerance: f64,
}

impl Advancement {
    fn new<T: Scalar>(rigid: [Option<&RigidBody<T>>; 2], bounds: &[SweptBounds<T>; 2], dt: f64) -> Option<Self> {
        let mover = |k: usize| match (rigid[k], &bounds[k]) {
            (Some(body), _) => Some(Mover::of(body)),
            (None, SweptBounds::Box(moving)) => Some(Mover::of_box(moving, &bounds[1 - k], dt)),
            (None, SweptBounds::Plane(_)) => None,
        };
        let movers = [mover(0)?, mover(1)?];
        let travel = length(&(movers[1].velocity - movers[0].velocity)) * dt;
        let spin_speed = |own: &Mover, other: &Mover| {
            let arm = match own.collider.plane_normal() {
                Some(_) => length(&(other.pivot - own.pivot)) + other.collider.bounding_radius(&other.pivot) + travel,
                None => own.collider.bounding_radius(&own.pivot),
            };
            if own.spin == Vec3::zeros() { 0.0 } else { length(&own.spin) * arm }
        };
        let [a, b] = &movers;
        let spin_speed = min(spin_speed(a, b) + spin_speed(b, a), f64::MAX);
        let size = |mover: &Mover| mover.collider.shape.core.magnitude() + mover.collider.shape.radius;
        let tolerance = TOLERANCE * size(a) + TOLERANCE * size(b) + 64.0 * f64::EPSILON * travel;
        Some(Self { movers, spin_speed, tolerance })
    }

    fn moves(&self) -> bool {
        self.spin_speed > 0.0 || self.movers[0].velocity != self.movers[1].velocity
    }

    fn gap(&self, time: f64) -> Separation {
        let [a, b] = &self.movers;
        distance(&a.at(time, &a.velocity), &b.at(time, &a.velocity), &Vec3::zeros())
    }

    fn overlap_at(&self, time: f64) -> bool {
        self.gap(time).distance <= self.tolerance
    }

    /// Going from `start`, where they are apart, to `end`, which may be earlier: a time just short
    /// of the first overlap.
    fn first_overlap(&self, start: f64, end: f64) -> Option<f64> {
        let (span, sign) = ((end - start).abs(), if end < start { -1.0 } else { 1.0 });
        let velocity = (self.movers[1].velocity - self.movers[0].velocity) * sign;
        let slop = min(self.spin_speed * (span * SPIN_SLOP), f64::MAX);
        let time_at = |gone: f64| if gone >= span { end } else { max(start + sign * gone, 0.0) };
        let (mut apart, mut gone) = (0.0, 0.0);
        for _ in 0..MOST_SKIPS {
            let Separation { distance, normal } = self.gap(time_at(gone));
            if distance <= self.tolerance {
                // Only the slop can have taken it too far.
                for _ in 0..if distance < 0.0 || slop > 0.0 { 24 } else { 0 } {
                    let middle = f64::midpoint(apart, gone);
                    *if self.overlap_at(time_at(middle)) { &mut gone } else { &mut apart } = middle;
                }
                return Some(time_at(gone));
            }
            let closing = self.spin_speed - normal.dot(&velocity);
            if gone >= span || closing <= 0.0 {
                break;
            }
            (apart, gone) = (gone, min(gone + (distance + slop) / closing, span));
        }
        None
    }
}
