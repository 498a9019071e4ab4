//! Coordinates that go with the spheres' common motion.
//!
//! Spheres that stream, fall or fly apart together cover a long way for each new neighbour. Their boxes are then kept
//! in `(x - origin) / stretch`, where the origin is on a parabola and the stretch grows in proportion to time. That map
//! takes straight flights to straight lines, and keeps a parabola within the triangle of its ends and its tangents'
//! crossing. It is a cache: boxes overlap at an instant in these coordinates just when they do in the world's.

use crate::geometry::Aabb;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::flight::Flight;
use crate::support::math::{Vec3, max_norm};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comoving {
    pub origin: Flight,
    pub acceleration: Vec3,
    /// The rate of the stretch, which is 1 at the start of the origin's flight. It is not negative.
    pub expansion: f64,
}

impl Comoving {
    #[inline]
    pub fn stretch(&self, time: Instant) -> f64 {
        1.0 + self.expansion * time.since(self.origin.start())
    }

    /// The flight as seen from the origin, but not shrunk.
    #[inline]
    pub fn relative(&self, flight: &Flight) -> Flight {
        let origin = self.origin.at(flight.start(), &self.acceleration);
        Flight::new(flight.position() - origin.position(), flight.velocity() - origin.velocity(), flight.start())
    }

    /// How fast a flight that is `relative` leaves the point that is at rest in these coordinates.
    #[inline]
    pub fn peculiar_velocity(&self, relative: &Flight) -> Vec3 {
        relative.velocity() - relative.position() * (self.expansion / self.stretch(relative.start()))
    }

    /// The same for a flight in the world, along the axis on which that is fastest.
    #[inline]
    pub fn peculiar_speed(&self, flight: &Flight) -> f64 {
        max_norm(&self.peculiar_velocity(&self.relative(flight)))
    }

    /// A box of the world at this time.
    pub fn of_box(&self, aabb: &Aabb<f64>, time: Instant) -> Aabb<f64> {
        let (origin, shrink) = (self.origin.at(time, &self.acceleration).position(), 1.0 / self.stretch(time));
        Aabb::new((aabb.min().coords - origin) * shrink, (aabb.max().coords - origin) * shrink)
    }
}
