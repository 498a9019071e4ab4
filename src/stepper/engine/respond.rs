//! Collisions: the impulse, and the guards that keep their number finite.

use super::Engine;
use super::meeting::Encounter;
use super::state::{Flight, Image, Role};
use crate::geometry::Pair;
use crate::support::math::{Vec3, max, max_norm, min, sqrt};

/// Flights shorter than these shares of the radius count as stalls and as rattles.
const STALL: f64 = 1e-9;
const RATTLE: f64 = 1e-4;
/// A few quick collisions are a knock passing along a row, and keep their restitution.
const COLLAPSE_RATTLES: u32 = 16;
/// A wall crushes a sphere that has rattled this often and is `CRUSH_SPEED` times its speed.
const CRUSH_RATTLES: u32 = 1000;
const CRUSH_SPEED: f64 = 1e4;

/// A collision that is about to be applied. The first body is a dynamic sphere.
#[derive(Clone, Debug)]
pub(crate) struct Collision {
    pub time: f64,
    pub bodies: [u32; 2],
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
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
}

impl Collision {
    pub fn pair(&self) -> Pair {
        Pair::new(self.bodies[0], self.bodies[1])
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

impl Engine {
    /// Works out the collision of a sphere with an image of its partner, changing nothing.
    /// `None` if two spheres turn out not to be closing.
    #[inline(always)]
    pub(super) fn prepare(&self, body: u32, partner: u32, image: Image) -> Option<Collision> {
        let (world, guards) = (&self.world, &self.guards);
        let records = [&world.records[body as usize], &world.records[partner as usize]];
        let flights = [world.flight_at(body, self.now), world.flight_at(partner, self.now)];
        let (before, radius) = ([flights[0].velocity(), flights[1].velocity()], world.radii[body as usize]);
        let (velocity, between_spheres) = (before[1] - before[0], records[1].role == Role::Sphere);
        let (normal, approach, distance);
        if between_spheres {
            let offset = (flights[1].position() - flights[0].position()) + world.shift(image);
            distance = sqrt(offset.dot(&offset));
            (normal, approach) = (offset * (1.0 / distance), -offset.dot(&velocity) * (1.0 / distance));
            if approach <= 0.0 || distance == 0.0 {
                return None;
            }
        } else {
            normal = -Encounter::new(world, body, partner, image, self.now).gap(0.0).normal;
            (approach, distance) = (-normal.dot(&velocity), 0.0);
        }

        let mut since_hit = self.since_hit(body);
        let mut size = radius;
        if between_spheres {
            since_hit = min(since_hit, self.since_hit(partner));
            size = min(size, world.radii[if self.equal_radii { body } else { partner } as usize]);
        }
        let size = if size > 0.0 { size } else { self.reach.typical_diameter };
        let restitution = min(records[0].restitution, records[1].restitution);
        let hop_speed = if self.gravity_strength > 0.0 {
            sqrt(2.0 * self.gravity_strength * guards.rest_height * size)
        } else {
            0.0
        };
        let collapsing = (since_hit * approach < guards.collapse_distance * size)
            & (records[0].rattles.max(records[1].rattles) >= COLLAPSE_RATTLES);
        let mut kept = if collapsing { approach } else { min(approach, hop_speed) };
        let mut floor = 16.0 * f64::EPSILON * (max_norm(&before[0]) + max_norm(&before[1]));
        let (mut lift, mut squeezed) = (0.0, false);
        if !between_spheres {
            let pressed = normal.dot(&world.gravity) > 0.0;
            let rests = since_hit * self.gravity_strength <= 4.0 * hop_speed || approach <= 1e-6 * hop_speed;
            lift = if pressed && rests { hop_speed } else { 0.0 };
            let wall_speed = -normal.dot(&before[1]);
            squeezed = wall_speed > 0.0
                && records[0].rattles >= CRUSH_RATTLES
                && approach > max(CRUSH_SPEED * wall_speed, 100.0 * hop_speed);
            if restitution < 1.0 && records[0].stalls >= CRUSH_RATTLES && wall_speed <= 0.0 {
                // Wedged: endless inelastic bounces in no time would end with no motion this way.
                (kept, floor) = (0.0, 0.0);
            }
        }
        let is_stalled = |k: usize| records[k].stalls >= guards.stall_limit;
        let crushed = if squeezed || is_stalled(0) { Some(body) } else { is_stalled(1).then_some(partner) };
        let (masses, total) = ([records[0].mass, records[1].mass], records[0].mass + records[1].mass);
        let mut collision = Collision {
            time: self.now.rounded,
            bodies: [body, partner],
            point: flights[0].position() + normal * radius,
            normal,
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
        };
        collision.bounce();
        Some(collision)
    }

    #[inline(always)]
    fn since_hit(&self, body: u32) -> f64 {
        self.world.records[body as usize].since_hit + self.now.since(self.world.flights[body as usize].stamp())
    }

    /// Changes the velocities, counts the collision and plans again.
    #[inline(always)]
    pub(super) fn apply(&mut self, collision: &mut Collision) {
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
        let movers = if collision.masses[1] == f64::INFINITY { 1 } else { 2 };
        if movers == 1 {
            self.totals.kinematic_work +=
                collision.masses[0] * collision.before[1].dot(&(collision.after[0] - collision.before[0]));
        }
        let speed = max_norm(&(collision.before[1] - collision.before[0]));
        for k in 0..movers {
            let (body, world) = (collision.bodies[k], &mut self.world);
            world.advance(body, self.now);
            let (flight, record) = (&mut world.flights[body as usize], &mut world.records[body as usize]);
            *flight = Flight::new(flight.position(), collision.after[k], self.now);
            let radius =
                Some(world.radii[body as usize]).filter(|&radius| radius > 0.0).unwrap_or(self.reach.typical_diameter);
            let flown = record.since_hit * speed;
            record.stalls = if flown <= STALL * radius { record.stalls.saturating_add(1) } else { 0 };
            record.rattles = if flown <= max(RATTLE, self.guards.collapse_distance) * radius {
                record.rattles.saturating_add(1)
            } else {
                0
            };
            (record.since_hit, record.streak, record.boost) = (0.0, 0, 0);
            world.note_change(body);
            self.caging.flights += 1;
            self.caging.flown += min(flown, self.reach.typical_diameter);
        }
        if movers == 2 { self.replan_pair(collision.bodies) } else { self.replan(collision.bodies[0]) }
    }
}
