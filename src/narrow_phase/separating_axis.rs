//! One plane that stays between two bodies for the whole step. Most candidates miss, and this settles
//! most of those from the bodies' own fields, with no matrix made.

use crate::geometry::{RigidBody, Scalar, Shape, widen3};
use crate::support::math::{Vec3, max, max_norm, min, sqrt};

/// How far a body reaches from its position.
struct Reach {
    /// Along a direction and times its length, at any time in the step.
    height: f64,
    /// What the height's errors are relative to.
    magnitude: f64,
}

/// By the body's rotation, or with a `sense` of -1 by its inverse.
#[inline(always)]
fn turned<T: Scalar>(body: &RigidBody<T>, vector: &Vec3, sense: f64) -> Vec3 {
    let (axis, w) = (widen3(body.rotation.imag()), body.rotation.w.widen());
    let twist = axis.cross(vector);
    vector + (twist * (sense * w) + axis.cross(&twist)) * (2.0 / (axis.dot(&axis) + w * w))
}

/// `None` for a half-space or a support function, and for a shape that swings about a pivot.
#[inline(always)]
fn reach<T: Scalar>(body: &RigidBody<T>, toward: &Vec3, length: f64, dt: f64) -> Option<Reach> {
    let own = || turned(body, toward, -1.0);
    // The height of the core, the square of its farthest point, its radius, and how far off its points were given.
    let (height, arm_squared, radius, far) = match &body.shape {
        Shape::Sphere { radius } => (0.0, 0.0, radius.widen(), 0.0),
        Shape::Cuboid { half_extents } => {
            let half = widen3(*half_extents);
            (own().abs().dot(&half), half.dot(&half), 0.0, 0.0)
        }
        Shape::Capsule { ends: [a, b], radius } => {
            let half = (widen3(*b) - widen3(*a)) * 0.5;
            (own().dot(&half).abs(), half.dot(&half), radius.widen(), max_norm(&widen3(*a)))
        }
        Shape::Cylinder { ends: [a, b], radius } => {
            let (half, radius) = ((widen3(*b) - widen3(*a)) * 0.5, radius.widen());
            let (along, squared) = (own().dot(&half), half.dot(&half));
            // The square root of a difference has the root of its rounding, and a disc counts as a ball.
            let across = sqrt(max(length * length * (1.0 + 1e-12) - max(along * along / squared, 0.0), 0.0));
            (along.abs() + radius * across, squared + radius * radius, 0.0, max_norm(&widen3(*a)))
        }
        Shape::Triangle { vertices } => {
            let (own, [a, b, c]) = (own(), [widen3(vertices[0]), widen3(vertices[1]), widen3(vertices[2])]);
            let (centre, far) = ((a + b + c) * (1.0 / 3.0), max_norm(&a));
            let (a, b, c) = (a - centre, b - centre, c - centre);
            (max(max(own.dot(&a), own.dot(&b)), own.dot(&c)), max(max(a.dot(&a), b.dot(&b)), c.dot(&c)), 0.0, far)
        }
        Shape::Hull { hull } => {
            let (own, mapped) = (own(), &hull.mapped);
            let arm = mapped.radius + mapped.centre.abs().sum();
            (own.dot(&(mapped.support(&own) + mapped.centre)), arm * arm, 0.0, 0.0)
        }
        Shape::HalfSpace { .. } | Shape::Custom { .. } => return None,
    };
    let (arm, mut height) = (sqrt(arm_squared), height);
    if body.spins() {
        (!body.pivoted).then_some(())?;
        let swing = widen3(body.angular_velocity).cross(toward);
        height = min(height + arm * sqrt(swing.dot(&swing)) * dt, arm * length);
    }
    // The mean of a shape's points was rounded to the scalar.
    Some(Reach { height: height + (radius + 4.0 * T::ROUNDOFF * (far + arm)) * length, magnitude: arm + radius })
}

/// Whether checked bodies surely stay well over `tolerance`, and over any default one, apart. A NaN
/// from lengths that overflow gives false.
#[inline(never)]
pub(crate) fn stay_apart<T: Scalar>([a, b]: [&RigidBody<T>; 2], velocity: &Vec3, dt: f64, tolerance: f64) -> bool {
    let (mut offset, mut travel) = (widen3(b.position) - widen3(a.position), velocity * dt);
    let (a, b) = if b.is_half_space() {
        (offset, travel) = (-offset, -travel);
        (b, a)
    } else {
        (a, b)
    };
    let toward = match &a.shape {
        Shape::HalfSpace { .. } if a.spins() => return false,
        Shape::HalfSpace { normal } => turned(a, &widen3(*normal), 1.0),
        // It faces the closest approach of the two positions.
        _ => offset + travel * min(max(-offset.dot(&travel) / travel.dot(&travel), 0.0), 1.0),
    };
    let length = sqrt(toward.dot(&toward));
    let first =
        if a.is_half_space() { Some(Reach { height: 0.0, magnitude: 0.0 }) } else { reach(a, &toward, length, dt) };
    let Some((first, second)) = first.zip(reach(b, &-toward, length, dt)) else { return false };
    let gap = toward.dot(&offset) + min(toward.dot(&travel), 0.0) - first.height - second.height;
    let magnitude = first.magnitude + second.magnitude;
    let far = max_norm(&offset) + max_norm(&travel) + max_norm(&widen3(a.position));
    gap > (1e-4 * magnitude + 1e-11 * far + tolerance) * length && (1e-50..1e50).contains(&length) && far > 1e-50
}
