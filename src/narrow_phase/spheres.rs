//! Solid spheres, the common case: a SIMD batch rejects most candidates, and the rest are solved
//! without rescaling.

use super::event::Touch;
use super::quadratic::{Graze, Quadratic};
use super::tolerances::slop_within;
use crate::geometry::{Bounded, Scalar, widen3};
use crate::support::math::{Vec3, max, max_norm, min, sqrt};
use crate::support::simd::{LANES, dispatch, inlined};
use core::ops::Range;
use fearless_simd::{f64x8, prelude::*};

/// The range of squares whose products neither overflow nor vanish.
const MODERATE: [f64; 2] = [1e-120, 1e120];

/// Likewise for the sum of the radii, whose square is multiplied by that of the speed.
const CONTACT_DISTANCES: Range<f64> = 1e-90..1e60;

#[derive(Clone, Copy)]
pub(crate) struct Sphere {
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
    pub fn of<T: Scalar>(body: &impl Bounded<T>) -> Option<Self> {
        let body = body.as_rigid_body()?;
        let radius = body.plain_radius()?;
        Some(Self { centre: widen3(body.position()), velocity: widen3(body.velocity()), radius: radius.widen() })
    }

    #[inline(always)]
    pub fn solid<T: Scalar>(body: &impl Bounded<T>) -> Option<Self> {
        Self::of(body).filter(|_| !body.is_sensor())
    }

    #[inline(always)]
    pub fn is_moderate_with(&self, other: &Self) -> bool {
        let squares = [(other.centre - self.centre).norm_squared(), (other.velocity - self.velocity).norm_squared()];
        is_moderate(squares[0]) & is_moderate(squares[1]) & CONTACT_DISTANCES.contains(&(self.radius + other.radius))
    }

    /// For a pair with an impact.
    #[inline(always)]
    pub fn goes_deeper(&self, other: &Self, dt: f64, slop: f64) -> bool {
        slop == 0.0 || {
            let (offset, velocity) = (other.centre - self.centre, other.velocity - self.velocity);
            let nearest = offset + velocity * min(-offset.dot(&velocity) / velocity.dot(&velocity), dt);
            let reach = self.radius + other.radius;
            reach - sqrt(nearest.dot(&nearest)) > slop_within(slop, 2.0 * reach)
        }
    }

    #[inline(always)]
    pub fn impact(&self, other: &Self, dt: f64) -> Option<Touch> {
        let (offset, velocity, contact_distance) =
            (other.centre - self.centre, other.velocity - self.velocity, self.radius + other.radius);
        let quadratic = Quadratic::new(&offset, &velocity, contact_distance);
        let time = quadratic.entry(Graze::Misses).filter(|&time| time <= dt)?;
        let (normal, depth) = if time == 0.0 {
            let distance = sqrt(offset.norm_squared());
            (offset / distance, max(contact_distance - distance, 0.0))
        } else {
            (quadratic.entry_normal(&velocity), 0.0)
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

/// A block of pairs, in SoA form: offset, relative velocity and contact distance.
pub(crate) struct Batch([[f64; LANES]; 7]);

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

    /// The lanes that surely have no impact.
    #[inline(never)]
    pub fn misses(&self, dt: f64) -> u32 {
        dispatch!(simd => self.misses_with(simd, dt))
    }

    #[inline(always)]
    fn misses_with<S: Simd>(&self, simd: S, dt: f64) -> u32 {
        let mut misses = 0;
        for at in [0, 8] {
            let load = inlined(
                #[inline(always)]
                |row: usize| f64x8::from_slice(simd, &self.0[row][at..at + 8]),
            );
            let moderate = inlined(
                #[inline(always)]
                |x: f64x8<S>| x.simd_gt(MODERATE[0]) & x.simd_lt(MODERATE[1]),
            );
            let (velocity, contact_distance) = ([load(3), load(4), load(5)], load(6));
            let quadratic = Quadratic::of_lanes([load(0), load(1), load(2)], velocity, contact_distance);
            let in_range = moderate(quadratic.a)
                & moderate(quadratic.c.abs())
                & quadratic.b.abs().simd_gt(0.0)
                & contact_distance.simd_gt(CONTACT_DISTANCES.start)
                & contact_distance.simd_lt(CONTACT_DISTANCES.end);
            let still = velocity[0].simd_eq(0.0) & velocity[1].simd_eq(0.0) & velocity[2].simd_eq(0.0);
            misses |= ((still | (in_range & quadratic.entries().simd_gt(dt))).to_bitmask() as u32) << at;
        }
        misses
    }
}
