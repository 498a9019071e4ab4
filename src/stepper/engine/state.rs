//! What the engine knows of each body.

use super::cage::Cage;
use super::clock::Instant;
use crate::geometry::{Aabb, Periods, Solid, Tag};
use crate::support::math::{Vec3, max, min};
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
    /// The world's `changes` when it last changed course.
    pub changed_at: u64,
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
    /// Bodies past its end are open to all.
    pub tags: Vec<Tag>,
    /// By body, or empty while the spheres have boxes.
    pub cages: Vec<Cage>,
    /// The radius of a cage.
    pub leeway: f64,
    /// How many times a body has changed course.
    pub changes: u64,
    /// Each with its anchor at the origin, and that anchor's offset from the body's position.
    pub solids: Vec<(Solid, Vec3)>,
    pub gravity: Vec3,
    pub periods: Periods,
}

impl World {
    #[inline(always)]
    pub fn tag(&self, body: u32) -> &Tag {
        self.tags.get(body as usize).unwrap_or(&Tag::OPEN)
    }

    #[inline(always)]
    pub fn is_caged(&self) -> bool {
        !self.cages.is_empty()
    }

    #[inline(always)]
    pub fn has_cage(&self, body: u32) -> bool {
        self.is_caged() && self.records[body as usize].role == Role::Sphere
    }

    /// The leeway, with room for rounding.
    #[inline(always)]
    pub fn roomy_leeway(&self) -> f64 {
        1.0001 * self.leeway
    }

    /// Makes every plan that has this body as its partner stale.
    #[inline(always)]
    pub fn note_change(&mut self, body: u32) {
        self.changes += 1;
        self.records[body as usize].changed_at = self.changes;
    }

    #[inline(always)]
    pub fn gravity_on(&self, body: u32) -> Vec3 {
        if self.records[body as usize].role == Role::Sphere { self.gravity } else { Vec3::zeros() }
    }

    #[inline(always)]
    pub fn flight_at(&self, body: u32, time: Instant) -> Flight {
        self.flights[body as usize].at(time, &self.gravity_on(body))
    }

    /// Brings a body's state up to `time`.
    #[inline(always)]
    pub fn advance(&mut self, body: u32, time: Instant) {
        self.records[body as usize].since_hit += time.since(self.flights[body as usize].stamp());
        self.flights[body as usize] = self.flight_at(body, time);
    }

    /// Brings a body back into the periodic box. It then needs a new box or cage.
    #[inline(always)]
    pub fn wrap(&mut self, body: u32) {
        let (flight, record) = (&mut self.flights[body as usize], &mut self.records[body as usize]);
        for a in 0..3 {
            let (x, wrapped) = (flight.0[a], self.periods.wrap_axis(a, flight.0[a]));
            if wrapped != x {
                let turns = libm::round((x - wrapped) / self.periods.sides[a]);
                (flight.0[a], record.winding[a]) = (wrapped, record.winding[a].wrapping_add(turns as i64 as i8));
            }
        }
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

    /// The image of `partner` that is nearest `body`, as of their stamps.
    #[inline(always)]
    pub fn nearest_image(&self, body: u32, partner: u32) -> Image {
        let offset = self.flights[body as usize].position() - self.flights[partner as usize].position();
        let half = self.periods.sides * 0.5;
        core::array::from_fn(|a| i8::from(offset[a] > half[a]) - i8::from(offset[a] < -half[a]))
    }

    /// All that the body covers in its cage, or from its stamp to its horizon, with room for rounding.
    #[inline(always)]
    pub fn path_box(&self, body: u32) -> Aabb<f64> {
        if self.has_cage(body) {
            let (centre, reach) = (self.cages[body as usize].centre(), self.radii[body as usize] + self.roomy_leeway());
            return Aabb::new(centre.add_scalar(-reach), centre.add_scalar(reach));
        }
        let (flight, record, radius) =
            (&self.flights[body as usize], &self.records[body as usize], self.radii[body as usize]);
        let (position, velocity, gravity) = (flight.position(), flight.velocity(), self.gravity_on(body));
        let horizon = min(record.horizon, 1e200);
        // A parabola lies between its ends and its tangents' crossing.
        let (middle, end) = (velocity * (0.5 * horizon), (velocity + gravity * (0.5 * horizon)) * horizon);
        let slack = 1024.0 * f64::EPSILON * ((position.abs() + self.periods.sides + end.abs()).sum() + radius);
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
