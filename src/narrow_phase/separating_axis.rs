//! One plane that stays between two bodies for the whole step. Most candidates miss, and this settles
//! most of those from the bodies' own fields, with no matrix made.

use crate::geometry::{ConvexHull, RigidBody, Scalar, Shape, any_mesh, widen3};
use crate::support::math::{Vec3, max, max_norm, min, sqrt};

/// By the body's rotation, or with a `sense` of -1 by its inverse.
#[inline(always)]
fn turned<T: Scalar>(body: &RigidBody<T>, vector: &Vec3, sense: f64) -> Vec3 {
    let (axis, w) = (widen3(body.rotation.imag()), body.rotation.w.widen());
    let twist = axis.cross(vector);
    vector + (twist * (sense * w) + axis.cross(&twist)) * (2.0 / (axis.dot(&axis) + w * w))
}

/// More than how far the body reaches from its position along a direction at any time in the step,
/// times the length of that. It is infinite for a half-space, a support function, and a swing about a pivot.
#[inline(always)]
fn reach<T: Scalar>(body: &RigidBody<T>, toward: &Vec3, length: f64, dt: f64) -> f64 {
    let own = turned(body, toward, -1.0);
    // The height of the core, its farthest point, its radius, and how far off its points were given.
    let (mut height, corner, radius, far) = match body.shape() {
        Shape::Sphere { radius } => (0.0, Vec3::zeros(), radius.widen(), 0.0),
        Shape::Cuboid { half_extents: half } => (own.abs().dot(&widen3(*half)), widen3(*half), 0.0, 0.0),
        Shape::Capsule { ends: [a, b], radius } => {
            let half = (widen3(*b) - widen3(*a)) * 0.5;
            (own.dot(&half).abs(), half.abs(), radius.widen(), max_norm(&widen3(*a)))
        }
        Shape::Cylinder { ends: [a, b], radius } => {
            let (half, radius) = ((widen3(*b) - widen3(*a)) * 0.5, radius.widen());
            let (along, squared) = (own.dot(&half), half.dot(&half));
            // The square root of a difference has the root of its rounding, and a disc counts as a ball.
            let lengthways = if squared > 1e-100 { along * along / squared } else { 0.0 };
            let across = sqrt(max(length * length * (1.0 + 1e-12) - lengthways, 0.0));
            (along.abs() + radius * across, Vec3::new(sqrt(squared), radius, 0.0), 0.0, max_norm(&widen3(*a)))
        }
        Shape::Triangle { vertices: [a, b, c] } => {
            let (a, b, c) = (widen3(*a), widen3(*b), widen3(*c));
            let centre = (a + b + c) * (1.0 / 3.0);
            let (a, b, c) = (a - centre, b - centre, c - centre);
            (
                max(max(own.dot(&a), own.dot(&b)), own.dot(&c)),
                a.abs().sup(&b.abs()).sup(&c.abs()),
                0.0,
                max_norm(&centre),
            )
        }
        Shape::Hull { hull: ConvexHull { mapped, .. } } => {
            (own.dot(&(mapped.support(&own) + mapped.centre)), Vec3::x() * mapped.arm, 0.0, 0.0)
        }
        any_mesh!(surface) => {
            let (centre, half) = (surface.tree.bounds.centre(), surface.tree.bounds.size() * 0.5);
            (own.dot(&centre) + own.abs().dot(&half), centre.abs() + half, 0.0, 0.0)
        }
        Shape::HalfSpace { .. } | Shape::Custom { .. } => return f64::INFINITY,
    };
    if body.spins() {
        let (swing, arm) = (widen3(body.angular_velocity).cross(toward), sqrt(corner.dot(&corner)));
        let farthest = if body.own_pivot().is_some() { return f64::INFINITY } else { arm * length };
        height = min(height + arm * sqrt(swing.dot(&swing)) * dt, farthest) + 1e-4 * (arm + radius) * length;
    }
    // The mean of a shape's points was rounded to the scalar.
    height + (radius + (4.0 * T::ROUNDOFF + 1e-9) * (far + corner.x + corner.y + corner.z + radius)) * length
}

/// Whether checked bodies surely stay over `tolerance`, and over any default one, apart. A NaN from
/// lengths that overflow gives false.
#[inline(never)]
pub(crate) fn stay_apart<T: Scalar>([a, b]: [&RigidBody<T>; 2], velocity: &Vec3, dt: f64, tolerance: f64) -> bool {
    let (a, b, travel) = if b.is_half_space() { (b, a, velocity * -dt) } else { (a, b, velocity * dt) };
    let offset = widen3(b.position) - widen3(a.position);
    let toward = match a.shape() {
        Shape::HalfSpace { .. } if a.spins() => return false,
        Shape::HalfSpace { normal } => turned(a, &widen3(*normal), 1.0),
        // It faces the closest approach of the two positions.
        _ => offset + travel * min(max(-offset.dot(&travel) / travel.dot(&travel), 0.0), 1.0),
    };
    let length = sqrt(toward.dot(&toward));
    let reaches = if a.is_half_space() { 0.0 } else { reach(a, &toward, length, dt) } + reach(b, &-toward, length, dt);
    let gap = toward.dot(&offset) + min(toward.dot(&travel), 0.0) - reaches;
    let far = (offset.abs() + travel.abs() + widen3(a.position).abs()).sum();
    (gap > (1e-11 * far + tolerance) * length) & (length > 1e-50) & (length < 1e50) & (far > 1e-30)
}
