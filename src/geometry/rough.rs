//! Quick boxes around a rigid body, for when a little too large does no harm.
//!
//! The exact box is worked out in `f64` and rounded outward at each step. This has the same formulas
//! in the body's own scalar with an axis in each lane, and adds one slack for all the rounding.

use super::aabb::Aabb;
use super::body::RigidBody;
use super::hull::ConvexHull;
use super::scalar::{Scalar, sealed::Float};
use super::shape::Shape;
use fearless_simd::prelude::*;

/// Within these lengths no square overflows, and what underflows is within the slack.
const SHORTEST: f64 = 1e-9;
const LONGEST: f64 = 1e9;
/// How far the rotation's squared norm may be from 1.
const MOST_SKEW: f64 = 1e-4;

/// With more vertices than this, a hull's exact box is the quicker.
const MOST_VERTICES: usize = 48;

/// The lowest and the highest corner. The fourth lanes repeat the third.
pub(crate) type Lanes<S, T> = [<T as Float>::Four<S>; 2];

pub(crate) struct RoughBounds<S: Simd, T: Scalar> {
    /// Holds the body's box during the step, with its margin.
    pub during: Lanes<S, T>,
    /// Holds that box all the way along its travel.
    pub swept: Lanes<S, T>,
    /// Whether it has a velocity, or a spin that matters.
    pub moves: bool,
}

#[inline(always)]
pub(crate) fn aabb_of<S: Simd, T: Scalar>([low, high]: Lanes<S, T>) -> Aabb<T> {
    let (low, high) = (low.as_slice(), high.as_slice());
    Aabb { min: [low[0], low[1], low[2]], max: [high[0], high[1], high[2]] }
}

/// Lane `a` has the value for axis `a + turn`.
#[inline(always)]
fn axes<S: Simd, T: Scalar>(simd: S, v: &[T], turn: usize) -> T::Four<S> {
    T::Four::<S>::from_slice(simd, &[v[turn % 3], v[(turn + 1) % 3], v[(turn + 2) % 3], v[(turn + 2) % 3]])
}

#[inline(always)]
fn sum<S: Simd, T: Scalar>(simd: S, v: T::Four<S>) -> T::Four<S> {
    v + axes::<S, T>(simd, v.as_slice(), 1) + axes::<S, T>(simd, v.as_slice(), 2)
}

/// The box of a hull's vertices, given the rotation as in `RoughBounds::of`.
#[inline(never)]
fn turned_vertices<S: Simd, T: Scalar>(simd: S, hull: &ConvexHull<T>, rows: [T::Four<S>; 3]) -> Lanes<S, T> {
    let (mut low, mut high) = (T::Four::<S>::simd_from(simd, T::LARGEST), T::Four::<S>::simd_from(simd, -T::LARGEST));
    for vertex in hull.vertices() {
        let v = axes::<S, T>(simd, vertex.coords.as_slice(), 0);
        let turned = rows[0] * v + rows[1] * axes(simd, v.as_slice(), 1) + rows[2] * axes(simd, v.as_slice(), 2);
        (low, high) = (low.min(turned), high.max(turned));
    }
    [low, high]
}

impl<S: Simd, T: Scalar> RoughBounds<S, T> {
    /// `None` unless the body is a good sphere, cuboid, capsule or small hull of ordinary size that turns at
    /// most a radian in the step. So it needn't be checked first.
    #[inline(always)]
    pub fn of(simd: S, body: &RigidBody<T>, dt: T) -> Option<Self> {
        let splat = |x: f64| T::Four::<S>::simd_from(simd, T::narrow(x));
        let (zero, eps) = (splat(0.0), T::ROUNDOFF);
        let (centre, velocity) =
            (axes(simd, body.position.coords.as_slice(), 0), axes(simd, body.velocity.as_slice(), 0));
        let (spin, q) = (body.angular_velocity.as_slice(), body.rotation.coords.as_slice());
        let step = T::Four::<S>::simd_from(simd, if body.is_fixed() { T::NIL } else { dt });

        // The diagonal of the rotation matrix, and the entries one and two to the right of it.
        let (q0, q1, q2, w) =
            (axes(simd, q, 0), axes(simd, q, 1), axes(simd, q, 2), T::Four::<S>::simd_from(simd, q[3]));
        let across = q1 * q1 + q2 * q2;
        let skew = (q0 * q0 + w * w + across - splat(1.0)).abs();
        let rows = [splat(1.0) - (across + across), (q0 * q1 - w * q2) * splat(2.0), (q0 * q2 + w * q1) * splat(2.0)];

        // Half the sides of the core in the world, the vector to its farthest point, the radius around
        // it, and a length that must not be negative. A hull's box is off centre, and any vector that long serves.
        let mut middle = None;
        let (core, arm, radius, least) = match body.shape() {
            &Shape::Sphere { radius } => {
                let radius = T::Four::<S>::simd_from(simd, radius);
                (zero, zero, radius, radius)
            }
            Shape::Cuboid { half_extents } => {
                let h = half_extents.as_slice();
                let (h0, h1, h2) = (axes(simd, h, 0), axes(simd, h, 1), axes(simd, h, 2));
                (rows[0].abs() * h0 + rows[1].abs() * h1 + rows[2].abs() * h2, h0, zero, h0)
            }
            Shape::Capsule { ends: [a, b], radius } => {
                let (a, radius) = (axes(simd, a.coords.as_slice(), 0), T::Four::<S>::simd_from(simd, *radius));
                let d = (axes(simd, b.coords.as_slice(), 0) - a) * splat(0.5);
                let core = rows[0] * d + rows[1] * axes(simd, d.as_slice(), 1) + rows[2] * axes(simd, d.as_slice(), 2);
                // It turns about the mean of its ends as that was rounded.
                (core.abs(), d, radius + sum::<S, T>(simd, a.abs()) * splat(8.0 * eps), radius)
            }
            Shape::Hull { hull } if hull.vertices().len() <= MOST_VERTICES => {
                let [low, high] = turned_vertices::<S, T>(simd, hull, rows);
                middle = Some((low + high) * splat(0.5));
                ((high - low) * splat(0.5), T::Four::<S>::simd_from(simd, hull.arm) * splat(0.577_351), zero, zero)
            }
            _ => return None,
        };

        // A point moves along a chord across the axis of the spin, and stays in the ball around the pivot.
        let is_sphere = body.plain_radius().is_some();
        let (spin0, turn1, turn2) = (axes(simd, spin, 0), axes(simd, spin, 1) * step, axes(simd, spin, 2) * step);
        let turn_squared = if is_sphere { zero } else { turn1 * turn1 + turn2 * turn2 };
        let arm_length = sum::<S, T>(simd, arm * arm).sqrt();
        let (size, margin) = (sum::<S, T>(simd, arm.abs()) + radius, T::Four::<S>::simd_from(simd, body.margin()));
        let (mut centre, mut size) = (centre, size);
        let core = if let Some(pivot) = body.own_pivot() {
            let pivot = axes(simd, pivot.as_slice(), 0);
            let offset = sum::<S, T>(simd, pivot * pivot).sqrt();
            size += offset;
            centre = middle.map_or(centre, |middle| centre + middle);
            core + turn_squared.sqrt() * (arm_length + offset)
        } else if let Some(middle) = middle {
            let core = core + turn_squared.sqrt() * arm_length;
            let (low, high) = ((middle - core).max(-arm_length), (middle + core).min(arm_length));
            centre += (low + high) * splat(0.5);
            (high - low) * splat(0.5)
        } else {
            (core + turn_squared.sqrt() * arm_length).min(arm_length)
        };
        let slack = size * (skew * splat(8.0) + splat(96.0 * eps + 1e-10)) + (centre.abs() + margin) * splat(4.0 * eps);
        // The exact box measures the shape where it stands, so one axis's rounding reaches the others.
        let far = sum::<S, T>(simd, centre.abs()) * splat(8.0 * f64::EPSILON);
        let half = core + (radius + margin + (slack + far));
        let (during, travel) = ([centre - half, centre + half], velocity * step * splat(1.0 + 64.0 * eps));

        let rest = T::Four::<S>::from_slice(simd, &[body.mass(), body.restitution(), body.margin(), body.margin()]);
        let floor = T::Four::<S>::from_slice(simd, &[T::narrow(T::SMALLEST_NORMAL), T::NIL, T::NIL, T::NIL]);
        let ceiling = T::Four::<S>::from_slice(simd, &[T::LARGEST, T::one(), T::RANGE, T::RANGE]);
        let lengths = centre.abs() + velocity.abs() + spin0.abs() + travel.abs();
        let is_good = rest.simd_ge(floor) & rest.simd_le(ceiling) & least.simd_ge(zero) & lengths.simd_le(T::RANGE);
        let is_ordinary = size.simd_ge(splat(SHORTEST)) & size.simd_le(splat(LONGEST)) & skew.simd_le(splat(MOST_SKEW));
        if (is_good & is_ordinary & turn_squared.simd_le(splat(1.0))).to_bitmask() != 15 {
            return None;
        }
        let is_still = (velocity.simd_eq(zero) & if is_sphere { zero } else { spin0 }.simd_eq(zero)).to_bitmask() == 15;
        let swept = [during[0] + travel.min(zero), during[1] + travel.max(zero)];
        Some(Self { during, swept, moves: !(is_still | body.is_fixed()) })
    }
}
