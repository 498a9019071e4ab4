//! Working out a collision, and applying it.
//!
//! The ideal rebound is the restitution times the approach. These guards change it, or mark a sphere for `contacts`:
//!
//! | guard | when | what it does |
//! |---|---|---|
//! | parting | always | makes the rebound large enough to survive rounding, or the pair would collide again at once |
//! | rest | the rebound would be pressed shut within the rest height | makes the contact a lasting one |
//! | creep | a sphere is held | keeps the approach up to a creep, so that the solver's error rings on until the next tick |
//! | lift | the obstacle turns | parts them by a hop, as no flight can follow its surface |
//! | collapse | a sphere's rattles have taken all but a trace of their speed | marks it as collapsing |
//! | tight | a sphere has stalled a few times, and each time that doubles | marks it as stalling |
//! | crush | a sphere has stalled up to the limit, or has been pumped up | reports an error and applies nothing |
//!
//! A *rattle* and a *stall* are collisions after a very short flight and after next to none. All the guards go by
//! the outcome, so they also hold for one that the caller has set.

use super::collision::Collision;
use super::guards::{CREEP, CRUSH_SPEED, Guards, LEAST_MASS, STALL};
use super::rub::Rub;
use crate::error::Error;
use crate::geometry::Material;
use crate::narrow_phase::event::{EventKind, Triangles};
use crate::stepper::particles::particle::{Flags, Particle, Role};
use crate::stepper::particles::rest::{Hop, Mode};
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::meeting::{Meeting, Place};
use crate::stepper::report::Report;
use crate::support::math::{Vec3, length, length_and_direction, max, max_norm, min};

/// A few quick collisions are a knock passing along a row, and keep their restitution. They are a collapse once
/// their number, times the share of the approach that each loses, is this.
pub(crate) const COLLAPSE_RATTLES: u16 = 16;
/// A wall crushes a sphere that has rattled this often and is `CRUSH_SPEED` times its speed. Growth does so only
/// at a hundred times that, as a jamming run keeps its spheres far faster than they grow.
const CRUSH_RATTLES: u16 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub guards: Guards,
    /// Since the caller last took them.
    pub totals: Report,
}

/// What a collision leaves to be done.
#[derive(Clone, Copy)]
pub(crate) struct Aftermath {
    /// How far each sphere that it deflected had flown since its last.
    pub flown: [f64; 2],
    /// Whether the two stay in contact.
    pub lasts: bool,
}

/// The velocity of a body that is no sphere, at a point this far from its pivot, in the spheres' frame.
#[inline]
pub(crate) fn surface_velocity(particles: &Particles, obstacle: u32, arm: &Vec3) -> Vec3 {
    particles.flights[obstacle as usize].velocity() + particles.first_spin(obstacle).velocity.cross(arm)
        - particles.frame.velocity_at(particles.now)
}

impl Response {
    /// Measures a collision, changing nothing. `None` if two spheres turn out not to be closing.
    #[inline(always)]
    pub fn prepare(&self, particles: &Particles, meeting: &Meeting) -> Option<Collision> {
        let &Meeting { mover: body, target: partner, image } = meeting;
        let pair = [&particles.records[body as usize], &particles.records[partner as usize]];
        let flights = [particles.present(body), particles.present(partner)];
        let (mut before, radius) = ([flights[0].velocity(), flights[1].velocity()], particles.radius(body));
        let (between_spheres, mut swell) =
            (pair[1].role == Role::Sphere, particles.growth(body) + particles.growth(partner));
        let is_bound = pair[0].flags.has(Flags::BOUND) | pair[1].flags.has(Flags::BOUND);
        let (normal, approach, distance);
        let mut triangles = Triangles::NONE;
        if between_spheres {
            let offset = (flights[1].position() - flights[0].position()) + particles.periods.shift(image);
            let (apart, along) = length_and_direction(&offset);
            (distance, normal) = (apart, along?);
            // The sign is that of the quadratic's `b`, so a pair that is refused here is not predicted again.
            let grown = min(distance, radius + particles.radius(partner)) * swell;
            approach = (grown - offset.dot(&(before[1] - before[0]))) / distance;
            if approach <= 0.0 && !is_bound {
                return None;
            }
            swell = if swell > 0.0 { grown / distance } else { 0.0 };
        } else {
            Place { normal, triangles, .. } = meeting.contact(particles, EventKind::Impact);
            let turning = particles
                .is_spinning_shape(partner)
                .then(|| meeting.arm_to(particles, &(flights[0].position() + normal * radius)));
            before[1] = surface_velocity(particles, partner, &turning.unwrap_or_default());
            (approach, distance) = (swell - normal.dot(&(before[1] - before[0])), 0.0);
        }
        let (masses, total) = ([pair[0].mass, pair[1].mass], pair[0].mass + pair[1].mass);
        Some(Collision {
            time: particles.now.rounded,
            bodies: [body, partner],
            point: flights[0].position() + normal * radius,
            normal,
            triangles,
            masses,
            shares: if between_spheres { [masses[1] / total, masses[0] / total] } else { [1.0, 0.0] },
            before,
            after: before,
            rub: None,
            restitution: min(pair[0].restitution, pair[1].restitution),
            overridden: false,
            grain: 0.0,
            quiet: false,
            crushed: None,
            lasting_below: -1.0,
            approach,
            swell,
            kept: 0.0,
            lift: 0.0,
            floor: 16.0 * f64::EPSILON * (max_norm(&before[0]) + max_norm(&before[1]) + swell),
            distance,
            positions: [flights[0].position(), flights[1].position()],
            flight_times: [particles.since_hit(body), particles.since_hit(partner)],
        })
    }

    /// Follows `prepare`, and sets the outcome. It is a step of its own so that the collision is never moved.
    #[inline(always)]
    pub fn decide(&self, particles: &Particles, meeting: &Meeting, collision: &mut Collision) {
        let pair = collision.bodies.map(|body| &particles.records[body as usize]);
        let is_bound = pair[0].flags.has(Flags::BOUND) | pair[1].flags.has(Flags::BOUND);
        if particles.has_spins() {
            collision.rub = Some(rub(particles, collision.bodies));
        }
        if is_bound || pair[1].role != Role::Sphere {
            self.guard_rest(particles, meeting, collision);
        }
        if pair[0].rattles.max(pair[1].rattles) >= CRUSH_RATTLES
            || pair[0].stalls.max(pair[1].stalls) >= self.guards.stall_limit
        {
            collision.crushed = self.crushed(particles, collision);
        }
        collision.bounce();
    }

    /// For a pair whose accelerations may differ.
    #[inline(never)]
    fn guard_rest(&self, particles: &Particles, meeting: &Meeting, collision: &mut Collision) {
        let (&mut Collision { bodies: [body, partner], normal, approach, before, .. }, guards) =
            (&mut *collision, &self.guards);
        let (is_obstacle, modes) =
            (collision.spheres().len() == 1, [body, partner].map(|body| particles.rest(body).mode));
        let size = if is_obstacle { particles.size(body) } else { min(particles.size(body), particles.size(partner)) };
        let gravity = length(&particles.gravity);
        let hop_speed = guards.hop_speed(size, gravity);

        // A guided sphere falls freely after the collision, and a held one would but for its contacts.
        let driven = normal.dot(&(particles.acceleration(body) - particles.acceleration(partner)));
        let press = if is_obstacle { max(driven, normal.dot(&particles.gravity)) } else { driven };
        let is_held = modes.iter().any(|mode| matches!(mode, Mode::Held | Mode::Asleep));
        let is_among_held = is_held && modes[0] != Mode::Free && (is_obstacle || modes[1] != Mode::Free);
        let is_pressed = press > 1e-9 * gravity && gravity > 0.0;
        let flown = collision
            .spheres()
            .iter()
            .zip(collision.flight_times)
            .fold(f64::INFINITY, |least, (_, time)| min(time, least));
        // An elastic sphere that grazes the floor in passing keeps its energy.
        let rests = collision.restitution < 1.0 || flown * gravity <= 4.0 * hop_speed || approach <= CREEP * hop_speed;
        if is_among_held {
            collision.lasting_below = 2.0 * hop_speed;
        } else if is_pressed && rests {
            collision.lasting_below = max(guards.hop_speed(size, press), 4.0 * collision.floor);
        }
        // In a large pile, a knock that rang on only at a creep would take hundreds of collisions to spread.
        let is_loose = particles.records[body as usize].flags.has(Flags::LOOSE) && is_among_held;
        collision.kept = if is_held { min(approach, hop_speed * if is_loose { 8.0 } else { CREEP }) } else { 0.0 };
        collision.quiet = approach
            <= if is_among_held {
                2.0 * hop_speed
            } else if is_pressed {
                CREEP * hop_speed
            } else {
                0.0
            }
            || (particles.rest(body).solved && approach <= 1e3 * collision.floor);
        if particles.turns(partner) {
            let (spin, arm) =
                (particles.first_spin(partner).velocity, meeting.arm_to(particles, &collision.positions[0]));
            let sweep = 2.0 * length(&(before[0] - particles.flights[partner as usize].velocity()))
                + length(&spin) * length(&arm);
            collision.lift = guards.hop_speed(size, length(&spin.cross(&normal)) * sweep);
        }
    }

    /// The counts are of earlier collisions. If a sphere has flown freely since, it has room again.
    #[cold]
    fn crushed(&self, particles: &Particles, collision: &Collision) -> Option<u32> {
        let Collision { normal, before, approach, swell, .. } = *collision;
        let wall_speed = if collision.spheres().len() == 1 { -normal.dot(&before[1]) } else { 0.0 };
        let speed = max_norm(&(before[1] - before[0])) + swell;
        collision.spheres().iter().copied().find(|&sphere| {
            let (particle, size) = (&particles.records[sphere as usize], particles.size(sphere));
            let least = 100.0 * self.guards.hop_speed(size, length(&particles.gravity));
            let is_pumped =
                |by: f64, rattles| by > 0.0 && particle.rattles >= rattles && approach > max(CRUSH_SPEED * by, least);
            let is_pressed = is_pumped(wall_speed, CRUSH_RATTLES)
                || is_pumped(100.0 * swell, u16::MAX / 2)
                || particle.stalls >= self.guards.stall_limit;
            is_pressed && particles.since_hit(sphere) * speed <= self.guards.rattle_length(size)
        })
    }

    /// Changes the velocities and counts the collision.
    #[inline(always)]
    pub fn apply(&mut self, particles: &mut Particles, collision: &mut Collision) -> Aftermath {
        debug_assert!(collision.crushed.is_none());
        let (mut unlifted, mut restitution) = (collision.unlifted_rebound(), collision.restitution);
        if collision.overridden {
            // Bodies that were left closing would collide again at once, for ever.
            let floor =
                16.0 * f64::EPSILON * (max_norm(&collision.after[0]) + max_norm(&collision.after[1]) + collision.swell);
            let parting = collision.parting();
            collision.push_apart(collision.after, max(max(floor, collision.lift) - parting, 0.0));
            // A lift that the caller has only passed on is still the guard's.
            let is_lifted =
                collision.lift > unlifted && (parting - collision.lift).abs() <= floor * collision.grain / f64::EPSILON;
            unlifted = if is_lifted { unlifted } else { max(parting, 0.0) };
            restitution = min(unlifted / collision.approach, 1.0);
        }
        if collision.lift > unlifted {
            self.totals.guard_energy +=
                0.5 * collision.reduced_mass() * (collision.lift * collision.lift - unlifted * unlifted);
        }
        let lasts = unlifted <= collision.lasting_below;
        if lasts && collision.spheres().len() == 1 && collision.kept <= 0.0 && collision.lift == 0.0 {
            collision.push_apart(collision.after, -collision.parting());
            self.totals.guard_energy -= 0.5 * collision.masses[0] * unlifted * unlifted * f64::from(restitution == 1.0);
        }
        self.totals.collisions += u64::from(!collision.quiet);
        self.account(particles, collision);
        let speed = max_norm(&(collision.before[1] - collision.before[0])) + collision.swell;
        let mut flown = [0.0; 2];
        for (k, &sphere) in collision.spheres().iter().enumerate() {
            flown[k] = collision.flight_times[k] * speed;
            let (size, particle) = (particles.size(sphere), &mut particles.records[sphere as usize]);
            let rattled = flown[k] <= self.guards.rattle_length(size);
            particle.stalls = if flown[k] <= STALL * size { particle.stalls.saturating_add(1) } else { 0 };
            particle.rattles = if rattled { particle.rattles.checked_add(1).unwrap_or(1 << 15) } else { 0 };
            particle.flags.set(Flags::TIGHT, rattled & particle.flags.has(Flags::TIGHT));
            if particle.rattles > COLLAPSE_RATTLES / 2 {
                mark(particle, collision, restitution, flown[k] <= self.guards.collapse_length(size));
            }
            if let Some(rub) = &collision.rub {
                if !particles.rough && rub.after[k] != rub.before[k] {
                    particles.make_rough();
                }
                particles.respin(sphere, Some(rub.after[k]));
            }
            particles.deflect(sphere, collision.positions[k], collision.after[k]);
        }
        Aftermath { flown, lasts }
    }

    /// Adds the change from `before` to `after` to the virial or the work.
    #[inline(always)]
    fn account(&mut self, particles: &Particles, collision: &Collision) {
        if collision.spheres().len() == 2 {
            self.totals.virial += collision.impulse() * collision.distance;
            return;
        }
        let (mass, gained) = (collision.masses[0], collision.after[0] - collision.before[0]);
        self.totals.kinematic_work +=
            mass * (collision.before[1] + particles.frame.velocity_at(particles.now)).dot(&gained);
        if let Some(Rub { radii, before, after, .. }) = &collision.rub {
            // The obstacle's spin works through the torque about the contact, and on its rim if that isn't in `before`.
            let lever = collision.normal.cross(&gained) * mass;
            let torque = (after[0] - before[0]) * (0.4 * mass * radii[0] * radii[0]) - lever * radii[0];
            self.totals.kinematic_work += before[1].dot(&(torque - lever * radii[1]));
        }
    }

    /// The hop that a lasting contact stands for: an elastic bounce with its impulse. Only what the caller changes
    /// about it is applied.
    pub fn prepare_hop(&self, particles: &Particles, hop: &Hop) -> Collision {
        let (bodies, normal) = ([hop.sphere, hop.partner], hop.normal);
        let [own, other] = bodies.map(|body| particles.records[body as usize]);
        let (flights, between_spheres) = (bodies.map(|body| particles.present(body)), other.role == Role::Sphere);
        let point = flights[0].position() + normal * particles.radius(hop.sphere);
        let total = own.mass + other.mass;
        let shares = if between_spheres { [other.mass / total, own.mass / total] } else { [1.0, 0.0] };
        let mut after = flights.map(|flight| flight.velocity());
        if !between_spheres {
            let arm = Meeting { mover: hop.sphere, target: hop.partner, image: [0; 3] }.arm_to(particles, &point);
            let arm = if particles.is_spinning_shape(hop.partner) {
                particles.periods.nearest_image(arm)
            } else {
                Vec3::zeros()
            };
            after[1] = surface_velocity(particles, hop.partner, &arm);
        }
        let approach = 0.5 * hop.impulse / max(own.mass * shares[0], LEAST_MASS);
        let closer = approach + normal.dot(&(after[1] - after[0]));
        // The lasting contact's own friction is not the hop's.
        let smooth = || Rub { material: Material::SMOOTH, ..rub(particles, bodies) };
        let mut collision = Collision {
            time: particles.now.rounded,
            bodies,
            point,
            normal,
            triangles: Triangles::new([None, hop.triangle]),
            masses: [own.mass, other.mass],
            before: [after[0] + normal * (closer * shares[0]), after[1] - normal * (closer * shares[1])],
            after,
            rub: particles.has_spins().then(smooth),
            restitution: min(own.restitution, other.restitution),
            overridden: false,
            grain: 0.0,
            quiet: false,
            crushed: None,
            lasting_below: -1.0,
            shares,
            approach,
            swell: 0.0,
            kept: approach,
            lift: 0.0,
            floor: 0.0,
            distance: 0.0,
            positions: flights.map(|flight| flight.position()),
            flight_times: [0.0; 2],
        };
        collision.bounce();
        collision
    }

    /// Gives the spheres what the caller has changed about a hop. Of a change along the normal, only a throw above
    /// the rest height counts. Says whether there was any.
    pub fn apply_hop(&mut self, particles: &mut Particles, collision: &mut Collision) -> bool {
        self.totals.collisions += 1;
        let [spins_before, spins] = collision.spins();
        let mut standard = collision.clone();
        standard.bounce();
        if collision.overridden {
            let hop_speed = self.guards.hop_speed(particles.size(collision.bodies[0]), length(&particles.gravity));
            let extra = collision.parting() - standard.parting();
            collision.push_apart(collision.after, if extra > hop_speed { 0.0 } else { -extra });
        }
        // What rounding does to the standard outcome is no change.
        let speed = max_norm(&standard.after[0])
            + max_norm(&standard.after[1])
            + max_norm(&particles.frame.velocity_at(particles.now));
        let noise = 4.0 * collision.grain * (speed + collision.approach);
        let changes = [0, 1].map(|k| collision.after[k] - standard.after[k]);
        if changes.iter().all(|change| max_norm(change) <= noise) && spins == spins_before {
            return false;
        }
        if spins != spins_before {
            particles.make_rough();
        }
        self.account(particles, &Collision { before: standard.after, ..collision.clone() });
        for (k, &sphere) in collision.spheres().iter().enumerate() {
            let spin = collision.rub.is_some().then_some(spins[k]);
            particles.steer(sphere, particles.present(sphere).velocity() + changes[k], spin);
        }
        true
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

/// Marks a sphere that has just rattled. Each mark waits for twice as many collisions as the last, which pay for a
/// solve twice as large.
#[inline(always)]
fn mark(particle: &mut Particle, collision: &Collision, restitution: f64, is_short: bool) {
    let (rattles, stalls) = (u32::from(particle.rattles), particle.stalls);
    // Where a guard or friction has a hand in the rebound, it need never come to an end by itself.
    let is_guarded = collision.kept >= collision.approach || collision.lift > 0.0;
    let rubs = |&Rub { material, .. }: &Rub| {
        let (across, along) = (length(&collision.tangential_impulse()), collision.impulse());
        across > 0.01 * along && (material.tangential_restitution < 1.0 || across > 0.999 * material.friction * along)
    };
    let lost = if is_guarded {
        1.0
    } else {
        max(1.0 - restitution, f64::from(collision.rub.as_ref().is_some_and(rubs)) / 16.0)
    };
    let was_losing = particle.flags.has(Flags::LOSING) && rattles > u32::from(COLLAPSE_RATTLES / 2 + 1);
    let is_losing = was_losing || f64::from(rattles.next_power_of_two()) * lost >= f64::from(COLLAPSE_RATTLES);
    particle.flags.set(Flags::LOSING, is_losing && !rattles.is_power_of_two());
    particle.flags.set(Flags::COLLAPSING, is_losing && rattles.is_power_of_two() && is_short);
    particle.flags.set(Flags::STALLING, stalls >= COLLAPSE_RATTLES.into() && stalls.is_power_of_two());
}

#[inline(never)]
fn rub(particles: &Particles, bodies: [u32; 2]) -> Rub {
    let radius = |body: u32| match particles.obstacle(body) {
        None => particles.radius(body),
        Some(obstacle) if obstacle.is_round() => obstacle.collider.shape.radius,
        Some(_) => 0.0,
    };
    let before = bodies.map(|body| particles.angular_velocity(body));
    let material = particles.material(bodies[0]).with(particles.material(bodies[1]));
    Rub { material, radii: bodies.map(radius), before, after: before }
}
