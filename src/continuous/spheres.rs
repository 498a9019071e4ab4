//! Solid spheres, the common case: a SIMD batch rejects most candidates, and the rest are solved
//! without rescaling.

use super::event::Touch;
use super::quadratic::{Graze, Passage};
use crate::geometry::{Bounded, RigidBody, Scalar, Shape, widen3};
use crate::support::math::{Vec3, max, max_norm, min, sqrt};
use crate::support::simd::LANES;

/// The range of squares whose products neither overflow nor vanish.
const MODERATE: [f64; 2] = [1e-120, 1e120];

#[derive(Clone, Copy)]
pub(super) struct Sphere {
    centre: Vec3,
    velocity: Vec3,
    radius: f64,
}

#[inline(always)]
fn is_moderate(square: f64) -> bool {
    (square > MODERATE[0]) & (square < MODERATE[1])
}

impl Sphere {
    #[inline(always)]
    pub fn of<T: Scalar>(body: &RigidBody<T>) -> Option<Self> {
        let Shape::Sphere { radius } = body.shape else { return None };
        Some(Self { centre: widen3(body.position()), velocity: widen3(body.velocity()), radius: radius.widen() })
    }

    #[inline(always)]
    pub fn solid<T: Scalar>(body: &impl Bounded<T>) -> Option<Self> {
        body.as_rigid_body().filter(|body| !body.is_sensor()).and_then(Self::of)
    }

    #[inline(always)]
    pub fn is_moderate_with(&self, other: &Self) -> bool {
        let squares = [(other.centre - self.centre).norm_squared(), (other.velocity - self.velocity).norm_squared()];
        is_moderate(squares[0]) & is_moderate(squares[1]) & (self.radius + other.radius < 1e60)
    }

    #[inline(always)]
    pub fn impact(&self, other: &Self, dt: f64) -> Option<Touch> {
        let (offset, velocity, reach) =
            (other.centre - self.centre, other.velocity - self.velocity, self.radius + other.radius);
        let passage = Passage::new(&offset, &velocity, reach);
        let time = passage.entry(Graze::Misses).filter(|&time| time <= dt)?;
        let (normal, depth) = if time == 0.0 {
            let distance = sqrt(offset.norm_squared());
            (offset / distance, max(reach - distance, 0.0))
        } else {
            (passage.normal(&velocity, -1.0), 0.0)
        };
        // The slower sphere has the more accurate position.
        let first_is_slower = max_norm(&self.velocity) < max_norm(&other.velocity);
        let (slower, side) = core::hint::select_unpredictable(first_is_slower, (self, 1.0), (other, -1.0));
        Some(Touch {
            time,
            point: slower.centre + slower.velocity * time + normal * (side * (slower.radius - 0.5 * depth)),
            normal,
        })
    }
}

/// A block of pairs, as columns: offset, relative velocity and contact distance.
pub(super) struct Batch([[f64; LANES]; 7]);

impl Batch {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[0.0; LANES]; 7])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, a: &Sphere, b: &Sphere) {
        for axis in 0..3 {
            self.0[axis][lane] = b.centre[axis] - a.centre[axis];
            self.0[axis + 3][lane] = b.velocity[axis] - a.velocity[axis];
        }
        self.0[6][lane] = a.radius + b.radius;
    }

    /// Sets the lanes that surely have no impact. The loop is written for the vectoriser.
    #[inline(always)]
    pub fn misses(&self, dt: f64) -> [u32; LANES] {
        let (mut misses, [x, y, z, vx, vy, vz, reach]) = ([0; LANES], &self.0);
        for k in 0..LANES {
            let a = vx[k] * vx[k] + vy[k] * vy[k] + vz[k] * vz[k];
            let b = x[k] * vx[k] + y[k] * vy[k] + z[k] * vz[k];
            let c = x[k] * x[k] + y[k] * y[k] + z[k] * z[k];
            let time = min(-b / a, dt);
            let closest = [x[k] + vx[k] * time, y[k] + vy[k] * time, z[k] + vz[k] * time];
            let least = closest[0] * closest[0] + closest[1] * closest[1] + closest[2] * closest[2];
            let clear = least > reach[k] * reach[k] * (1.0 + 1e-6) + 1e-22 * c;
            let still = (vx[k] == 0.0) & (vy[k] == 0.0) & (vz[k] == 0.0);
            misses[k] = u32::from(still | (is_moderate(a) & is_moderate(c) & ((b > 0.0) | clear)));
        }
        misses
    }
}
