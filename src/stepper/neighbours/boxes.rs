//! The box that covers a body's flight from now up to a horizon.

use super::comoving::Comoving;
use super::streams::Streams;
use crate::geometry::{Aabb, Edges};
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::stepper::queue::event::{Action, EventCode, ScheduledEvent};
use crate::support::buffer;
use crate::support::math::{Vec3, length, max, max_norm, min, sqrt};
use crate::support::simd::prefetch;
use alloc::vec::Vec;

/// A new box, and the event that ends it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlightBox {
    pub aabb: Aabb<f64>,
    /// About its longest side, but steady from one box to the next.
    pub size: f64,
    pub horizon: ScheduledEvent,
}

/// By body, how long after the start of its flight its box ends. That is enough to give the rest
/// of the box again, so the boxes themselves aren't kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxEnds {
    ends: Vec<f64>,
    /// The coordinates of the boxes, unless they are the world's. Of several streams, it is the first.
    pub comoving: Option<Comoving>,
    pub streams: Streams,
}

impl BoxEnds {
    pub fn new(coordinates: &[Comoving]) -> Self {
        Self { ends: Vec::new(), comoving: coordinates.first().copied(), streams: Streams::new(coordinates) }
    }

    pub fn make_room(&mut self, bodies: usize) {
        buffer::resize(&mut self.ends, bodies, 0.0);
        self.streams.make_room(bodies);
    }

    /// Starts a box that is `travel` long, or shorter if the flight expires first.
    #[inline(always)]
    pub fn renew(&mut self, particles: &Particles, body: u32, travel: f64) -> FlightBox {
        // In the first branch the compiler knows all this, and drops most of the code.
        let is_free = particles.role(body) == Role::Sphere && !particles.is_bound(body);
        let (new, delay) = if is_free && particles.growth_rate == 0.0 && self.comoving.is_none() {
            next(particles, body, travel, None, f64::INFINITY)
        } else {
            self.next_out_of_line(particles, body, travel)
        };
        self.ends[body as usize] = particles.age(body) + delay;
        new
    }

    #[inline(never)]
    fn next_out_of_line(&mut self, particles: &Particles, body: u32, travel: f64) -> (FlightBox, f64) {
        if self.streams.is_empty() {
            return next(particles, body, travel, self.comoving.as_ref(), f64::INFINITY);
        }
        let (present, acceleration) = (particles.present(body), particles.acceleration(body));
        self.streams.assign(body, &present);
        let lasting = |longest| next(particles, body, travel, self.streams.coordinates_of(body), longest);
        let whole = lasting(f64::INFINITY);
        // It is to be no longer in any other coordinates that it must search.
        let near = self.streams_near(particles, body, whole.1);
        let longest = near.map(|(other, _)| time_to_travel_in(other, &present, &acceleration, travel)).reduce(min);
        let new = longest.map_or(whole, lasting);
        self.streams.note_box(body, &new.0.aabb);
        new
    }

    /// For a body that has started a flight, whose old end would stretch the new one.
    #[inline(always)]
    pub fn void(&mut self, body: u32) {
        self.ends[body as usize] = 0.0;
    }

    #[inline(always)]
    fn time_left(&self, particles: &Particles, body: u32) -> f64 {
        max(self.ends[body as usize] - particles.age(body), 0.0)
    }

    /// What is left of the body's box.
    pub fn aabb(&self, particles: &Particles, body: u32) -> Aabb<f64> {
        self.remainder(particles, body, None, 1.0)
    }

    /// Likewise, or for the part of an obstacle that is in this box around its position, and with only this share
    /// of the room for rounding.
    pub fn remainder(&self, particles: &Particles, body: u32, part: Option<&Aabb<f64>>, share: f64) -> Aabb<f64> {
        let delay = self.time_left(particles, body);
        let own = part.copied().unwrap_or_else(|| extent(particles, body, delay));
        let comoving = self.streams.coordinates_of(body).or(self.comoving.as_ref());
        cover(particles, body, &particles.present(body), &own, [delay, share], comoving)
    }

    /// What is left of the body's flight in its box, in the world's coordinates.
    pub fn in_world(&self, particles: &Particles, body: u32) -> Aabb<f64> {
        let delay = self.time_left(particles, body);
        cover(particles, body, &particles.present(body), &extent(particles, body, delay), [delay, 1.0], None)
    }

    /// The same in the coordinates of each other stream that it comes near.
    pub fn in_other_streams(&self, particles: &Particles, sphere: u32) -> impl Iterator<Item = Aabb<f64>> {
        self.streams_near(particles, sphere, self.time_left(particles, sphere)).map(|(_, aabb)| aabb)
    }

    fn streams_near(
        &self,
        particles: &Particles,
        sphere: u32,
        delay: f64,
    ) -> impl Iterator<Item = (&Comoving, Aabb<f64>)> {
        let (present, own) = (particles.present(sphere), extent(particles, sphere, delay));
        self.streams.near(sphere, move |other| cover(particles, sphere, &present, &own, [delay, 1.0], Some(other)))
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.ends.as_ptr().wrapping_add(body as usize));
    }
}

/// A box that lasts for `longest` at most, and how long it does.
#[inline(always)]
fn next(particles: &Particles, body: u32, travel: f64, comoving: Option<&Comoving>, longest: f64) -> (FlightBox, f64) {
    let (present, acceleration) = (particles.present(body), particles.acceleration(body));
    let mut radius = particles.bounding_radius(body);
    let mut lasts = match comoving {
        None => time_to_travel(&present.velocity(), &acceleration, travel),
        Some(comoving) => {
            radius /= comoving.stretch(particles.now);
            min(longest, time_to_travel_in(comoving, &present, &acceleration, travel))
        }
    };
    if particles.growth_rate != 0.0 || particles.role(body) != Role::Sphere {
        lasts = min(travel / (2.0 * swelling_speed(particles, body)), lasts);
        radius += particles.growth(body) * particles.now.rounded;
    }
    if let Some(edges) = particles.periods.slanted().filter(|_| particles.role(body) == Role::Obstacle) {
        let (velocity, pull) = comoving.map_or((present.velocity(), acceleration), |comoving| {
            (comoving.relative(&present).velocity(), acceleration - comoving.acceleration)
        });
        lasts = min(time_to_span_periods(edges, &velocity, &pull), lasts);
    }
    let (horizon, delay) = horizon(particles, body, lasts);
    // Where every axis is periodic, no box outgrows the period.
    let sides = &particles.periods.sides;
    let travel = if min(min(sides.x, sides.y), sides.z) > 0.0 { min(travel, max_norm(sides)) } else { travel };
    let aabb = cover(particles, body, &present, &extent(particles, body, delay), [delay, 1.0], comoving);
    (FlightBox { aabb, size: 2.0 * radius + travel, horizon }, delay)
}

/// A renewal after `delay`, or the expiry of the flight if that is no later, and how far off it is.
#[inline(always)]
pub(crate) fn horizon(particles: &Particles, body: u32, delay: f64) -> (ScheduledEvent, f64) {
    let renewal = particles.now.after(delay);
    match particles.expiry(body, delay).filter(|&expiry| expiry <= renewal && expiry.rounded.is_finite()) {
        Some(time) => (ScheduledEvent { time, code: EventCode::alone(Action::Restart) }, time.since(particles.now)),
        None => (ScheduledEvent { time: renewal, code: EventCode::alone(Action::Renew) }, delay),
    }
}

/// A lower bound on how long a body takes to go `travel` along an axis.
#[inline(always)]
fn time_to_travel(velocity: &Vec3, gravity: &Vec3, travel: f64) -> f64 {
    if *gravity == Vec3::zeros() {
        return travel / max_norm(velocity);
    }
    let mean_speed = |speed: f64, pull: f64| 0.5 * (speed.abs() + sqrt(speed * speed + 2.0 * pull.abs() * travel));
    travel / max_norm(&velocity.zip_map(gravity, mean_speed))
}

/// The box of a flight that runs askew crosses faces that the flight never comes to, and has an image for each.
/// A sphere's are cut off by its overhang. For an obstacle, this is how long it takes to span two periods.
#[inline(never)]
fn time_to_span_periods(edges: &Edges, velocity: &Vec3, acceleration: &Vec3) -> f64 {
    let in_periods = |vector: &Vec3| {
        (edges.normals.abs() * vector.abs()).zip_map(&edges.heights, |x, side| if side > 0.0 { x / side } else { 0.0 })
    };
    time_to_travel(&in_periods(velocity), &in_periods(acceleration), 2.0)
}

#[inline(always)]
fn time_to_travel_in(comoving: &Comoving, present: &Flight, acceleration: &Vec3, travel: f64) -> f64 {
    let velocity = comoving.peculiar_velocity(&comoving.relative(present));
    time_to_travel(&velocity, &(acceleration - comoving.acceleration), travel * comoving.stretch(present.start()))
}

/// How fast a point of the body can move away from its flight's position, by growing or turning.
#[inline]
pub(crate) fn swelling_speed(particles: &Particles, body: u32) -> f64 {
    if particles.turns(body) {
        length(&particles.first_spin(body).velocity) * particles.radii[body as usize]
    } else {
        particles.growth(body)
    }
}

/// All that the body covers from now until `delay` has passed, as seen from its flight's position.
#[inline(always)]
pub(crate) fn extent(particles: &Particles, body: u32, delay: f64) -> Aabb<f64> {
    let Some(obstacle) = particles.obstacle(body) else {
        let mut radius = particles.bounding_radius(body);
        if particles.growth_rate != 0.0 {
            radius *= particles.swelling(particles.now) + particles.growth_rate * min(delay, 1e100);
        }
        return Aabb { min: [-radius; 3], max: [radius; 3] };
    };
    if particles.is_as_given(body) { obstacle.bounds } else { turned_extent(particles, body, delay) }
}

#[inline(never)]
fn turned_extent(particles: &Particles, body: u32, delay: f64) -> Aabb<f64> {
    let obstacle = particles.obstacle(body).expect("it is an obstacle");
    let placement = obstacle.turned(&particles.spin_at(body, particles.now).turn);
    let (swing, ball) = (swelling_speed(particles, body) * min(delay, 1e100), particles.radii[body as usize]);
    let swept = placement.collider.rough_bounds().translated(&placement.offset).grown([swing; 3]);
    swept.intersection(&Aabb::at(obstacle.arm.into()).grown([ball; 3]))
}

/// All that the box `own` covers as it goes with the body from now until `delay` has passed, with a share of the room for rounding.
#[inline(always)]
pub(crate) fn cover(
    particles: &Particles,
    body: u32,
    present: &Flight,
    own: &Aabb<f64>,
    [delay, share]: [f64; 2],
    comoving: Option<&Comoving>,
) -> Aabb<f64> {
    // More than the tolerance of an encounter, wherever on the flight that is worked out.
    let extent = max_norm(&particles.flights[body as usize].position()) + max_norm(&particles.periods.sides);
    let slack = share * (1024.0 * f64::EPSILON * (extent + 32.0 * particles.flight_radius(body)) + 4e-150);
    let (delay, acceleration) = (min(delay, 1e200), particles.acceleration(body));
    if let Some(comoving) = comoving {
        return comoving_cover(comoving, present, &acceleration, &own.grown([slack; 3]), [delay, share]);
    }
    // A parabola lies between its ends and its tangents' crossing.
    let (position, velocity, mut own) = (present.position(), present.velocity(), *own);
    let (middle, end) = (velocity * (0.5 * delay), (velocity + acceleration * (0.5 * delay)) * delay);
    for a in 0..3 {
        let (back, ahead) = (min(min(middle[a], end[a]), 0.0), max(max(middle[a], end[a]), 0.0));
        // A flight that is too fast for the clock goes on far beyond its range.
        let slack = slack + share * 64.0 * f64::EPSILON * (position[a].abs() + (ahead - back));
        own.min[a] += position[a] + back - slack;
        own.max[a] += position[a] + ahead + slack;
    }
    own
}

#[inline(never)]
fn comoving_cover(
    comoving: &Comoving,
    present: &Flight,
    acceleration: &Vec3,
    own: &Aabb<f64>,
    [delay, share]: [f64; 2],
) -> Aabb<f64> {
    let (relative, stretch, delay) = (comoving.relative(present), comoving.stretch(present.start()), min(delay, 1e61));
    let (position, velocity, pull) = (relative.position(), relative.velocity(), acceleration - comoving.acceleration);
    let corner = |time: f64, bend: f64| {
        let (point, shrink) = (position + (velocity + pull * bend) * time, 1.0 / (stretch + comoving.expansion * time));
        // The origin is rounded as a flight of its own.
        let gone = max_norm(&position)
            + max_norm(&present.position())
            + max_norm(&comoving.origin.position())
            + (max_norm(&present.velocity()) + max_norm(&velocity) + (max_norm(acceleration) + max_norm(&pull)) * time)
                * time;
        let own = own.grown([share * 1024.0 * f64::EPSILON * gone; 3]);
        Aabb::new((own.min().coords + point) * shrink, (own.max().coords + point) * shrink)
    };
    corner(0.0, 0.0).union(&corner(0.5 * delay, 0.0)).union(&corner(delay, 0.5 * delay))
}
