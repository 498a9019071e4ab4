//! A quick box around a rigid body, for when a little too large does no harm.

use super::aabb::Aabb;
use super::body::RigidBody;
use super::bounded::Bounded;
use super::scalar::Scalar;
use super::shape::Shape;
use crate::support::math::min;
use core::array::from_fn;

/// Holds `body.aabb_during(dt)`. The body must be checked, and no half-space.
///
/// The exact box is worked out in `f64` and rounded outward at each step. For a cuboid or a capsule
/// this uses the same formulas in the body's own scalar, and adds one slack for all the rounding.
#[inline(always)]
pub(crate) fn rough_aabb<T: Scalar>(body: &RigidBody<T>, dt: T) -> Aabb<T> {
    let dot = |a: [T; 3], b: [T; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let abs = |v: [T; 3]| [v[0].abs(), v[1].abs(), v[2].abs()];
    let (half, eps) = (T::narrow(0.5), T::narrow(T::ROUNDOFF));
    let rows = || rotation_rows(body.rotation.coords.into());
    // The core's half extents in the world, the vector to its farthest point, and what lies around it.
    let (core, arm, radius): ([T; 3], [T; 3], T) = match body.shape {
        Shape::Sphere { radius } => {
            let centre: [T; 3] = body.position.into();
            let half_side =
                |a: usize| radius + (centre[a].abs() + radius) * (eps + eps) + T::narrow(T::SMALLEST_NORMAL);
            return Aabb { min: from_fn(|a| centre[a] - half_side(a)), max: from_fn(|a| centre[a] + half_side(a)) };
        }
        Shape::Cuboid { half_extents } => {
            let (rows, arm) = (rows(), half_extents.into());
            (from_fn(|a| dot(abs(rows[a]), arm)), arm, T::NIL)
        }
        Shape::Capsule { ends: [first, second], radius } => {
            // It turns about the mean of its ends as that was rounded.
            let (rows, arm) = (rows(), from_fn(|a| (second[a] - first[a]) * half));
            let off_centre = dot(abs(first.into()), [eps * T::narrow(8.0); 3]);
            (from_fn(|a| dot(rows[a], arm).abs()), arm, radius + off_centre)
        }
        _ => return exact(body, dt),
    };
    let arm_squared = dot(arm, arm);
    if !(arm_squared > T::narrow(1e-18) && arm_squared < T::narrow(1e18)) {
        return exact(body, dt);
    }
    let arm = arm_squared.root();
    let turn: [T; 3] = (body.angular_velocity() * dt).into();
    let centre: [T; 3] = body.position.into();
    let half_sides: [T; 3] = from_fn(|a| {
        let (b, c) = (turn[(a + 1) % 3], turn[(a + 2) % 3]);
        let across = min((b * b + c * c).root(), T::narrow(2.0));
        let half_side = min(core[a] + across * arm, arm) + radius;
        half_side + (arm + radius) * (eps * T::narrow(96.0)) + centre[a].abs() * (eps * T::narrow(4.0))
    });
    Aabb { min: from_fn(|a| centre[a] - half_sides[a]), max: from_fn(|a| centre[a] + half_sides[a]) }
}

#[inline(never)]
fn exact<T: Scalar>(body: &RigidBody<T>, dt: T) -> Aabb<T> {
    body.aabb_during(dt)
}

/// The quaternion needn't be a unit one.
#[inline(always)]
fn rotation_rows<T: Scalar>([x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let (one, scale) = (T::one(), T::narrow(2.0) / ((x * x + y * y) + (z * z + w * w)));
    let (xs, ys, zs) = (x * scale, y * scale, z * scale);
    [
        [one - (y * ys + z * zs), x * ys - w * zs, x * zs + w * ys],
        [x * ys + w * zs, one - (x * xs + z * zs), y * zs - w * xs],
        [x * zs - w * ys, y * zs + w * xs, one - (x * xs + y * ys)],
    ]
}
