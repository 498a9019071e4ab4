//! The box that covers a body's flight from now up to a horizon.

use crate::geometry::Aabb;
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::state::Particles;
use crate::stepper::queue::event::{Action, EventCode, ScheduledEvent};
use crate::support::buffer;
use crate::support::math::{Vec3, max, max_norm, min, sqrt};
use crate::support::simd::prefetch;
use alloc::vec::Vec;

/// A new box, and the event that ends it.
#[derive(Clone, Copy)]
pub(crate) struct FlightBox {
    pub aabb: Aabb<f64>,
    /// About its longest side, but steady from one box to the next.
    pub size: f64,
    pub horizon: ScheduledEvent,
}

/// By body, how long after the start of its flight its box ends. That is enough to give the rest
/// of the box again, so the boxes themselves aren't kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxEnds(Vec<f64>);

impl BoxEnds {
    pub fn make_room(&mut self, bodies: usize) {
        buffer::resize(&mut self.0, bodies, 0.0);
    }

    /// Starts a box that is `travel` long, or shorter if the flight expires first.
    #[inline(always)]
    pub fn renew(&mut self, particles: &Particles, body: u32, travel: f64) -> FlightBox {
        let (present, gravity) = (particles.present(body), particles.gravity_on(body));
        let (horizon, delay) = horizon(particles, body, time_to_travel(&present.velocity(), &gravity, travel));
        self.0[body as usize] = particles.age(body) + delay;
        // Where every axis is periodic, no box outgrows the period.
        let sides = &particles.periods.sides;
        let travel = if min(min(sides.x, sides.y), sides.z) > 0.0 { min(travel, max_norm(sides)) } else { travel };
        let size = 2.0 * particles.radii[body as usize] + travel;
        FlightBox { aabb: cover(particles, body, &present, delay, 1.0), size, horizon }
    }

    /// For a body that has started a flight, whose old end would stretch the new one.
    #[inline(always)]
    pub fn void(&mut self, body: u32) {
        self.0[body as usize] = 0.0;
    }

    /// What is left of the body's box.
    pub fn aabb(&self, particles: &Particles, body: u32) -> Aabb<f64> {
        self.remainder(particles, body, 1.0)
    }

    /// Likewise, with only this share of the room for rounding.
    pub fn remainder(&self, particles: &Particles, body: u32, share: f64) -> Aabb<f64> {
        let delay = max(self.0[body as usize] - particles.age(body), 0.0);
        cover(particles, body, &particles.present(body), delay, share)
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.0.as_ptr().wrapping_add(body as usize));
    }
}

/// A renewal after `delay`, or the expiry of the flight if that is no later, and how far off it is.
#[inline(always)]
pub(crate) fn horizon(particles: &Particles, body: u32, delay: f64) -> (ScheduledEvent, f64) {
    let renewal = particles.now.after(delay);
    match particles.expiry(body, delay).filter(|&expiry| expiry <= renewal) {
        Some(time) => (ScheduledEvent { time, code: EventCode::alone(Action::Restart) }, time.since(particles.now)),
        None => (ScheduledEvent { time: renewal, code: EventCode::alone(Action::Renew) }, delay),
    }
}

/// At least how long a body takes to go `travel` along an axis.
#[inline(always)]
fn time_to_travel(velocity: &Vec3, gravity: &Vec3, travel: f64) -> f64 {
    if *gravity == Vec3::zeros() {
        return travel / max_norm(velocity);
    }
    let mean_speed = |speed: f64, pull: f64| 0.5 * (speed.abs() + sqrt(speed * speed + 2.0 * pull.abs() * travel));
    travel / max_norm(&velocity.zip_map(gravity, mean_speed))
}

/// All that the body covers from now until `delay` has passed, with room for rounding.
#[inline(always)]
fn cover(particles: &Particles, body: u32, present: &Flight, delay: f64, share: f64) -> Aabb<f64> {
    let (position, velocity, radius) = (present.position(), present.velocity(), particles.radii[body as usize]);
    // A parabola lies between its ends and its tangents' crossing.
    let delay = min(delay, 1e200);
    let (middle, end) = (velocity * (0.5 * delay), (velocity + particles.gravity_on(body) * (0.5 * delay)) * delay);
    // More than the tolerance of an encounter, wherever on the flight that is worked out.
    let extent = max_norm(&particles.flights[body as usize].position()) + max_norm(&particles.periods.sides);
    let slack = share * (1024.0 * f64::EPSILON * (extent + 32.0 * particles.flight_radius(body)) + 4e-150);
    let mut own =
        particles.obstacle(body).map_or(Aabb { min: [-radius; 3], max: [radius; 3] }, |obstacle| obstacle.bounds);
    for a in 0..3 {
        own.min[a] += position[a] + min(min(middle[a], end[a]), 0.0) - slack;
        own.max[a] += position[a] + max(max(middle[a], end[a]), 0.0) + slack;
    }
    own
}
