//! The closest approach of one pair.

use super::conservative::envelope;
use super::distance::distance;
use super::impact::check_pair;
use crate::error::Result;
use crate::geometry::{Bounded, Collider, Scalar, widen3};
use crate::support::math::{direction, length, max, min};

/// When two bodies are nearest, and how near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approach<T> {
    /// In `[0, dt]`.
    pub time: f64,
    /// Between the surfaces. Zero or negative where they overlap; with a sphere or a half-space
    /// it is then minus the depth.
    pub distance: T,
    /// If set, a body spins or is known only by its box, and the distance is a lower bound.
    pub conservative: bool,
}

/// When in `[0, dt]` two bodies come nearest, were both to keep their velocities and pass through
/// each other. Filters are ignored, and two half-spaces count as overlapping.
///
/// ```
/// use sweptgrid::{RigidBody, closest_approach};
///
/// let passer = RigidBody::sphere([-5.0, 3.0, 0.0], 0.5).with_velocity([10.0, 0.0, 0.0]);
/// let approach = closest_approach(&passer, &RigidBody::sphere([0.0; 3], 0.5), 1.0)?;
/// assert_eq!((approach.time, approach.distance), (0.5, 2.0));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
///
/// # Errors
/// If a body or `dt` is bad.
pub fn closest_approach<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<Approach<T>> {
    check_pair(a, b, dt)?;
    let ((first, rough_a), (second, rough_b)) = (stand_in(a, dt), stand_in(b, dt));
    let (Some(first), Some(second)) = (first, second) else { return Ok(overlapping()) };
    let (velocity, dt) = (widen3(b.velocity()) - widen3(a.velocity()), dt.widen());
    let heading = direction(&velocity).unwrap_or_default();
    let gap_at = |time: f64| distance(&first, &second.relative_to(&(-velocity * time), 1.0), &heading);
    let falling = |time: f64| gap_at(time).normal.dot(&heading) < 0.0;
    let time = match (first.plane_normal(), second.plane_normal()) {
        (Some(_), Some(_)) => return Ok(overlapping()),
        // The quadratic's `-b / a`, by a unit heading so that no square overflows.
        _ if first.is_ball() && second.is_ball() => {
            min(max((first.origin() - second.origin()).dot(&heading) / length(&velocity), 0.0), dt)
        }
        _ if !falling(0.0) => 0.0,
        _ if falling(dt) => dt,
        // The gap is convex in time. Halving the bit patterns ends on neighbouring numbers.
        _ => {
            let (mut before, mut after) = (0, dt.to_bits());
            while after - before > 1 {
                let middle = u64::midpoint(before, after);
                *if falling(f64::from_bits(middle)) { &mut before } else { &mut after } = middle;
            }
            f64::from_bits(after)
        }
    };
    Ok(Approach { time, distance: T::narrow(gap_at(time).distance), conservative: rough_a || rough_b })
}

fn overlapping<T: Scalar>() -> Approach<T> {
    Approach { time: 0.0, distance: T::NIL, conservative: true }
}

/// A shape that holds the body throughout, if there is one, and whether it is more than the body.
fn stand_in<T: Scalar>(body: &impl Bounded<T>, dt: T) -> (Option<Collider>, bool) {
    match body.as_rigid_body() {
        Some(rigid) if rigid.spins() => (envelope(body, dt), true),
        Some(rigid) => (Some(rigid.collider()), false),
        None => (Some(Collider::of_box(&body.aabb_during(dt))), true),
    }
}
