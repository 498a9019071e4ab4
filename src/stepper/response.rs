//! Collisions: the impulse, and the guards that keep their number finite.
//!
//! The ideal rebound is the restitution times the approach. Five guards change it or stop the run:
//!
//! | guard | when | what it does |
//! |---|---|---|
//! | collapse | a sphere has rattled `COLLAPSE_RATTLES` times, and this flight was under the collapse distance | keeps the whole approach |
//! | rest | under gravity | keeps the approach up to the speed of a hop, and lifts a sphere that rests on an obstacle to that speed |
//! | parting | always | makes the rebound large enough to survive rounding, or the pair would collide again at once |
//! | wedge | an inelastic sphere has stalled `CRUSH_RATTLES` times against obstacles that don't advance | drops the three above, so that it stops |
//! | crush | a sphere has stalled up to the limit, or an advancing wall has pumped it up | reports an error and applies nothing |
//!
//! A *rattle* and a *stall* are collisions after a very short flight and after next to none.

use super::guards::Guards;
use super::particles::state::{Particles, Role};
use super::prediction::pair::{Meeting, Place};
use super::report::Report;
use crate::error::Error;
use crate::geometry::Pair;
use crate::narrow_phase::event::{EventKind, Triangles};
use crate::support::math::{Vec3, length, length_and_direction, max, max_norm, min, sqrt};

/// Flights shorter than these shares of the radius count as stalls and as rattles.
const STALL: f64 = 1e-9;
const RATTLE: f64 = 1e-4;
/// A few quick collisions are a knock passing along a row, and keep their restitution.
const COLLAPSE_RATTLES: u16 = 16;
/// A wall crushes a sphere that has rattled this often and is `CRUSH_SPEED` times its speed.
const CRUSH_RATTLES: u16 = 1000;
const CRUSH_SPEED: f64 = 1e4;

/// A collision that is about to be applied. The first body is a dynamic sphere.
#[derive(Clone, Debug)]
pub(crate) struct Collision {
    pub time: f64,
    pub bodies: [u32; 2],
    /// Unwrapped.
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub triangles: Triangles,
    pub masses: [f64; 2],
    pub before: [Vec3; 2],
    pub after: [Vec3; 2],
    pub restitution: f64,
    /// Whether `after` is the caller's.
    pub overridden: bool,
    /// A sphere that has no room left, in which case the collision must not be applied.
    pub crushed: Option<u32>,
    /// Of a change in relative velocity, the part that falls to each body.
    shares: [f64; 2],
    approach: f64,
    /// The guards give back at least this much of the approach.
    kept: f64,
    /// The guards make the rebound at least this, at the price of energy.
    lift: f64,
    /// The least rebound that is sure to show as parting after rounding.
    floor: f64,
    /// Between the centres of two spheres.
    distance: f64,
    positions: [Vec3; 2],
    /// How long each body has flown since its last collision.
    flight_times: [f64; 2],
}

impl Collision {
    pub fn pair(&self) -> Pair {
        Pair::new(self.bodies[0], self.bodies[1])
    }

    /// The bodies that it deflects.
    #[inline(always)]
    pub fn spheres(&self) -> &[u32] {
        &self.bodies[..if self.masses[1].is_finite() { 2 } else { 1 }]
    }

    #[inline(always)]
    fn push_apart(&mut self, from: [Vec3; 2], speed: f64) {
        let shares = self.shares;
        self.after = [from[0] - self.normal * (speed * shares[0]), from[1] + self.normal * (speed * shares[1])];
    }

    #[inline(always)]
    fn unlifted_rebound(&self) -> f64 {
        max(max(self.restitution * self.approach, self.kept), max(-self.approach, self.floor))
    }

    /// Sets `after` from the restitution and the guards.
    #[inline(always)]
    pub fn bounce(&mut self) {
        self.overridden = false;
        self.push_apart(self.before, self.approach + max(self.unlifted_rebound(), self.lift));
    }

    /// Along the normal, on the second body.
    #[inline(always)]
    pub fn impulse(&self) -> f64 {
        // The lighter body's change of velocity is the one that rounding spares.
        let (lighter, side) = if self.masses[0] <= self.masses[1] { (0, -1.0) } else { (1, 1.0) };
        side * self.masses[lighter] * self.normal.dot(&(self.after[lighter] - self.before[lighter]))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Response {
    pub guards: Guards,
    /// Since the caller last took them.
    pub totals: Report,

    gravity_strength: f64,
}

impl Response {
    pub fn new(guards: Guards, gravity: &Vec3) -> Self {
        Self { guards, totals: Report::default(), gravity_strength: length(gravity) }
    }

    /// The longest flight that ends in a rattle.
    #[inline(always)]
    fn rattle_length(&self, size: f64) -> f64 {
        max(RATTLE, self.guards.collapse_distance) * size
    }

    /// Works out a collision, changing nothing. `None` if two spheres turn out not to be closing.
    #[inline(always)]
    pub fn prepare(&self, particles: &Particles, meeting: &Meeting) -> Option<Collision> {
        let (&Meeting { mover: body, target: partner, image }, guards) = (meeting, &self.guards);
        let pair = [&particles.records[body as usize], &particles.records[partner as usize]];
        let flights = [particles.present(body), particles.present(partner)];
        let (before, radius) = ([flights[0].velocity(), flights[1].velocity()], particles.sphere_radius(body));
        let (velocity, between_spheres) = (before[1] - before[0], pair[1].role == Role::Sphere);
        let (normal, approach, distance);
        let mut triangles = Triangles::NONE;
        if between_spheres {
            let offset = (flights[1].position() - flights[0].position()) + particles.periods.shift(image);
            let (apart, along) = length_and_direction(&offset);
            (distance, normal) = (apart, along?);
            // The sign is that of the quadratic's `b`, so a pair that is refused here is not predicted again.
            approach = -offset.dot(&velocity) / distance;
            if approach <= 0.0 {
                return None;
            }
        } else {
            Place { normal, triangles, .. } = meeting.contact(particles, EventKind::Impact);
            (approach, distance) = (-normal.dot(&velocity), 0.0);
        }

        let flight_times = [particles.since_hit(body), particles.since_hit(partner)];
        let mut since_hit = flight_times[0];
        let mut size = radius;
        if between_spheres {
            since_hit = min(since_hit, flight_times[1]);
            size = min(size, particles.sphere_radius(partner));
        }
        let size = particles.size(size);
        let restitution = min(pair[0].restitution, pair[1].restitution);
        let hop_speed = if self.gravity_strength > 0.0 {
            sqrt(2.0 * self.gravity_strength * guards.rest_height * size)
        } else {
            0.0
        };
        let collapsing = (since_hit * approach < guards.collapse_distance * size)
            & (pair[0].rattles.max(pair[1].rattles) >= COLLAPSE_RATTLES);
        let mut kept = if collapsing { approach } else { min(approach, hop_speed) };
        let mut floor = 16.0 * f64::EPSILON * (max_norm(&before[0]) + max_norm(&before[1]));
        let (mut lift, mut squeezed) = (0.0, false);
        if !between_spheres {
            let pressed = normal.dot(&particles.gravity) > 0.0;
            let rests = since_hit * self.gravity_strength <= 4.0 * hop_speed || approach <= 1e-6 * hop_speed;
            lift = if pressed && rests { hop_speed } else { 0.0 };
            let wall_speed = -normal.dot(&before[1]);
            squeezed = wall_speed > 0.0
                && pair[0].rattles >= CRUSH_RATTLES
                && approach > max(CRUSH_SPEED * wall_speed, 100.0 * hop_speed);
            if restitution < 1.0 && pair[0].stalls >= CRUSH_RATTLES.into() && wall_speed <= 0.0 {
                // Wedged: endless inelastic bounces in no time would end with no motion this way.
                (kept, floor) = (0.0, 0.0);
            }
        }
        let pressed = [squeezed | (pair[0].stalls >= guards.stall_limit), pair[1].stalls >= guards.stall_limit];
        let crushed =
            if pressed == [false; 2] { None } else { self.crushed(particles, meeting, pressed, max_norm(&velocity)) };
        let (masses, total) = ([pair[0].mass, pair[1].mass], pair[0].mass + pair[1].mass);
        let mut collision = Collision {
            time: particles.now.rounded,
            bodies: [body, partner],
            point: flights[0].position() + normal * radius,
            normal,
            triangles,
            masses,
            shares: if between_spheres { [masses[1] / total, masses[0] / total] } else { [1.0, 0.0] },
            before,
            after: before,
            restitution,
            overridden: false,
            crushed,
            approach,
            kept,
            lift,
            floor,
            distance,
            positions: [flights[0].position(), flights[1].position()],
            flight_times,
        };
        collision.bounce();
        Some(collision)
    }

    /// The counts that made a sphere `pressed` are of earlier collisions. If it has flown freely since,
    /// it has room again.
    #[cold]
    fn crushed(&self, particles: &Particles, meeting: &Meeting, pressed: [bool; 2], speed: f64) -> Option<u32> {
        let is_confined = |&sphere: &u32| {
            particles.since_hit(sphere) * speed <= self.rattle_length(particles.size(particles.sphere_radius(sphere)))
        };
        [meeting.mover, meeting.target]
            .into_iter()
            .zip(pressed)
            .filter_map(|(sphere, pressed)| pressed.then_some(sphere))
            .find(is_confined)
    }

    /// Changes the velocities and counts the collision. Gives how far each sphere that it deflects
    /// had flown since its last.
    #[inline(always)]
    pub fn apply(&mut self, particles: &mut Particles, collision: &mut Collision) -> [f64; 2] {
        debug_assert!(collision.crushed.is_none());
        let reduced_mass = collision.masses[0] * collision.shares[0];
        let mut unlifted = collision.unlifted_rebound();
        if collision.overridden {
            // Bodies that were left closing would collide again at once, for ever.
            let floor = 16.0 * f64::EPSILON * (max_norm(&collision.after[0]) + max_norm(&collision.after[1]));
            let parting = collision.normal.dot(&(collision.after[1] - collision.after[0]));
            collision.push_apart(collision.after, max(max(floor, collision.lift) - parting, 0.0));
            unlifted = max(parting, 0.0);
        }
        let impulse = collision.impulse();
        self.totals.collisions += 1;
        self.totals.virial += impulse * collision.distance;
        if collision.lift > unlifted {
            self.totals.guard_energy += 0.5 * reduced_mass * (collision.lift * collision.lift - unlifted * unlifted);
        }
        if collision.spheres().len() == 1 {
            self.totals.kinematic_work +=
                collision.masses[0] * collision.before[1].dot(&(collision.after[0] - collision.before[0]));
        }
        let speed = max_norm(&(collision.before[1] - collision.before[0]));
        let mut flown = [0.0; 2];
        for (k, &sphere) in collision.spheres().iter().enumerate() {
            flown[k] = collision.flight_times[k] * speed;
            let (size, particle) =
                (particles.size(particles.sphere_radius(sphere)), &mut particles.records[sphere as usize]);
            let rattled = flown[k] <= self.rattle_length(size);
            particle.stalls = if flown[k] <= STALL * size { particle.stalls.saturating_add(1) } else { 0 };
            particle.rattles = if rattled { particle.rattles.saturating_add(1) } else { 0 };
            particles.deflect(sphere, collision.positions[k], collision.after[k]);
        }
        flown
    }

    /// After an error, a crush has to build up again before it is reported again: the caller may
    /// have freed the sphere by editing another body.
    #[cold]
    pub fn report_crush(&self, particles: &mut Particles, sphere: u32) -> Error {
        let particle = &mut particles.records[sphere as usize];
        particle.stalls = particle.stalls.min(self.guards.stall_limit / 2);
        particle.rattles = particle.rattles.min(CRUSH_RATTLES / 2);
        Error::Crushed { time: particles.now.rounded, body: sphere as usize }
    }
}
