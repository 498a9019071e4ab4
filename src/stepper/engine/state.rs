//! What the engine knows of each body.

use super::clock::Instant;
use crate::geometry::{Aabb, Periods, Solid, Tag};
use crate::support::math::{Vec3, max, max_norm, min};
use alloc::vec::Vec;

/// A count of periods on each axis. Only differences matter, so it may wrap around.
pub(super) type Image = [i8; 3];

/// A body's state at its own last event. One cache line, which predictions load whole.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Flight(pub(super) [f64; 8]);

impl Flight {
    #[inline(always)]
    pub(super) fn new(position: Vec3, velocity: Vec3, stamp: Instant) -> Self {
        Self([position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, stamp.rounded, stamp.residue])
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vec3 {
        Vec3::new(self.0[3], self.0[4], self.0[5])
    }

    #[inline(always)]
    pub(super) fn stamp(&self) -> Instant {
        Instant { rounded: self.0[6], residue: self.0[7] }
    }

    #[inline(always)]
    pub(super) fn at(&self, time: Instant, gravity: &Vec3) -> Self {
        let elapsed = time.since(self.stamp());
        let gained = gravity * elapsed;
        Self::new(self.position() + (self.velocity() + gained * 0.5) * elapsed, self.velocity() + gained, time)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Removed,
    /// Dynamic.
    Sphere,
    /// Fixed or kinematic, and bounded.
    Obstacle,
    HalfSpace,
}

/// The rest of a body, which only its own events read.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Record {
    /// Infinite unless it is dynamic.
    pub mass: f64,
    pub restitution: f64,
    /// From its last collision to its stamp.
    pub since_hit: f64,
    /// From its stamp to the end of its box.
    pub horizon: f64,
    /// Changes with its trajectory.
    pub version: u32,
    /// Where its solid is, unless it is dynamic.
    pub solid: u32,
    /// Boxes used up since its last collision.
    pub streak: u32,
    /// Collisions in a row after next to no flight.
    pub stalls: u32,
    /// Collisions in a row after a very short flight.
    pub rattles: u32,
    /// How many times its box has been made four times longer.
    pub boost: u8,
    /// How many periods it has been wrapped back by.
    pub winding: Image,
    pub role: Role,
    pub sensor: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct World {
    pub flights: Vec<Flight>,
    /// Of a sphere, or of a ball around an obstacle's position that holds it.
    pub radii: Vec<f64>,
    pub records: Vec<Record>,
    pub tags: Vec<Tag>,
    /// Each with its anchor at the origin, and that anchor's offset from the body's position.
    pub solids: Vec<(Solid, Vec3)>,
    pub gravity: Vec3,
    pub periods: Periods,
}

impl World {
    #[inline(always)]
    pub fn gravity_on(&self, body: u32) -> Vec3 {
        if self.records[body as usize].role == Role::Sphere { self.gravity } else { Vec3::zeros() }
    }

    #[inline(always)]
    pub fn flight_at(&self, body: u32, time: Instant) -> Flight {
        self.flights[body as usize].at(time, &self.gravity_on(body))
    }

    /// Brings a body's state up to `time`, and back into the periodic box.
    #[inline(always)]
    pub fn advance(&mut self, body: u32, time: Instant) {
        let (flight, record) = (self.flight_at(body, time), &mut self.records[body as usize]);
        record.since_hit += time.since(self.flights[body as usize].stamp());
        let (position, wrapped) = (flight.position(), self.periods.wrap(flight.position()));
        if wrapped != position {
            for a in (0..3).filter(|&a| wrapped[a] != position[a]) {
                let turns = libm::round((position[a] - wrapped[a]) / self.periods.sides[a]);
                record.winding[a] = record.winding[a].wrapping_add(turns as i64 as i8);
            }
        }
        self.flights[body as usize] = Flight::new(wrapped, flight.velocity(), time);
    }

    /// A name for an image of `partner`, as seen from `body`, that outlasts their wrapping.
    #[inline(always)]
    pub fn lasting_image(&self, body: u32, partner: u32, image: Image) -> Image {
        let (own, other) = (self.records[body as usize].winding, self.records[partner as usize].winding);
        core::array::from_fn(|a| image[a].wrapping_sub(other[a]).wrapping_add(own[a]))
    }

    /// The inverse of `lasting_image`.
    #[inline(always)]
    pub fn present_image(&self, body: u32, partner: u32, lasting: Image) -> Image {
        self.lasting_image(partner, body, lasting)
    }

    #[inline(always)]
    pub fn shift(&self, image: Image) -> Vec3 {
        Vec3::new(image[0].into(), image[1].into(), image[2].into()).component_mul(&self.periods.sides)
    }

    /// The body's solid, with its anchor at the origin, and that anchor's offset.
    #[inline]
    pub fn solid(&self, body: u32) -> (Solid, Vec3) {
        let record = &self.records[body as usize];
        match record.role {
            Role::Sphere => (Solid::Ball { centre: Vec3::zeros(), radius: self.radii[body as usize] }, Vec3::zeros()),
            _ => self.solids[record.solid as usize],
        }
    }

    /// All that the body covers from its stamp to its horizon, with room for rounding.
    #[inline(always)]
    pub fn path_box(&self, body: u32) -> Aabb<f64> {
        let (flight, record, radius) =
            (&self.flights[body as usize], &self.records[body as usize], self.radii[body as usize]);
        let (position, velocity, gravity) = (flight.position(), flight.velocity(), self.gravity_on(body));
        let horizon = min(record.horizon, 1e200);
        // A parabola lies between its ends and its tangents' crossing.
        let (middle, end) = (velocity * (0.5 * horizon), (velocity + gravity * (0.5 * horizon)) * horizon);
        let slack =
            1024.0 * f64::EPSILON * (max_norm(&position) + max_norm(&end) + max_norm(&self.periods.sides) + radius);
        let mut own = Aabb { min: [-radius; 3], max: [radius; 3] };
        if record.role != Role::Sphere {
            let (solid, offset) = self.solid(body);
            own = solid.relative_to(&-offset, 1.0).bounds();
        }
        for a in 0..3 {
            own.min[a] += position[a] + min(min(middle[a], end[a]), 0.0) - slack;
            own.max[a] += position[a] + max(max(middle[a], end[a]), 0.0) + slack;
        }
        own
    }
}
