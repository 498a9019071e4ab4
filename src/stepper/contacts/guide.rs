//! One sphere on flat obstacles.
//!
//! While its contacts stick or slip in one direction, their forces are constant and its flight is a parabola. It is
//! found in two solves: one of the impulses that stop it closing on them, and one of the forces, in which accelerations
//! stand for velocities. It holds until a slip or a roll ends or swerves, or the sphere comes off a face.

use super::cluster::Scene;
use super::solver::{Effort, Motion, Row, Verdict};
use super::touch::Touch;
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::distance::distance_to_point;
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::{Mode, Power};
use crate::stepper::prediction::meeting::Room;
use crate::support::math::{Vec3, length, max, max_norm, min, sqrt};

/// A sphere is on an obstacle within this share of its size,
const SNUG: f64 = 1e-9;
/// and that is flat if the sphere stays on it for this share, or for a hop's time.
const FLAT: f64 = 1e-3;
/// Speeds and accelerations under this share of those around them are rounding.
const NOISE: f64 = 1e-12;
/// The direction of a friction is taken afresh when it has swerved by this angle.
const SWERVE: f64 = 0.005;

/// How the sphere leaves the obstacles that bear it.
enum Exit {
    After(f64),
    /// One of them curves away at once, and so fast that it is left behind if this is set.
    Curved(bool),
}

impl Scene<'_> {
    /// Gives the cluster's one sphere a guided or a free flight. It gives false and changes nothing if it takes a tick.
    /// `is_due` if its deadline has come.
    pub(super) fn guide(&mut self, is_due: bool) -> bool {
        let all = self.cluster.touches.clone();
        let is_done = self.try_to_guide(self.cluster.members[0], is_due);
        self.cluster.touches = all;
        is_done
    }

    fn try_to_guide(&mut self, sphere: u32, is_due: bool) -> bool {
        let (particles, cluster) = (&*self.particles, &mut *self.cluster);
        let (now, size, gravity, rest) =
            (particles.now, particles.size(sphere), length(&particles.gravity), particles.rest(sphere));
        let (hop_speed, hop_time) = (self.guards.hop_speed(size, gravity), self.guards.hop_time(size, gravity));
        let (is_near, is_held) = (!cluster.touches.is_empty(), rest.mode == Mode::Held);
        let tolerance = |touch: &Touch| touch.meeting.at(particles, now, &mut Room::default()).encounter.tolerance;
        cluster.touches.retain(|touch| touch.gap <= SNUG * size || touch.gap <= 8.0 * tolerance(touch));
        if (is_held && is_near && cluster.touches.is_empty())
            || cluster.touches.iter().any(|touch| touch.surface.spin != Vec3::zeros())
        {
            return false;
        }

        cluster.load(particles, |_| if is_held { now.since(rest.paid_until) } else { 0.0 });
        if cluster.solver.solve(hop_speed, Effort::full(cluster.touches.len())) != Verdict::Exact {
            return false;
        }
        let (mut report, solved) = (cluster.tally(particles), cluster.solver.motions[1]);
        let (radius, mass) = (particles.radius(sphere), particles.records[sphere as usize].mass);
        let speeds = [
            particles.flights[sphere as usize].velocity(),
            solved.velocity,
            particles.first_spin(sphere).velocity * radius,
        ];
        let noise = NOISE * (speeds.iter().map(max_norm).sum::<f64>() + hop_speed);
        // What a pile leaves creeping on its floor would take for ever to find a place.
        let is_loose = particles.records[sphere as usize].flags.has(Flags::LOOSE);
        let is_steady = cluster.touches.windows(2).all(|two| two[0].surface.velocity == two[1].surface.velocity);
        let slow = match is_loose && is_steady && rest.mode != Mode::Guided {
            true => 2.0 * hop_speed,
            false if particles.hopping => max(1e-6 * hop_speed, noise),
            false => noise,
        };
        let mut motion = solved;
        let bears = |touch: &&Touch| touch.normal.dot(&particles.gravity) > 0.0 && particles.growth_rate == 0.0;
        if let Some(floor) = cluster
            .touches
            .iter()
            .find(bears)
            .filter(|floor| length(&(solved.velocity - floor.surface.velocity)) <= slow)
        {
            let stops = particles.rough && length(&solved.spin) * radius <= 4.0 * slow;
            motion = Motion { velocity: floor.surface.velocity, spin: if stops { Vec3::zeros() } else { solved.spin } };
            report.guard_energy += 0.5 * mass * (motion.velocity.norm_squared() - solved.velocity.norm_squared());
        }

        let lasts = self.solve_forces(motion, noise, hop_time / 16.0);
        let (particles, cluster) = (&*self.particles, &*self.cluster);
        let Some(lasts) = lasts else { return false };
        let denoised = |vector: Vec3, scale: f64| {
            if max_norm(&vector) * scale <= 10.0 * NOISE * gravity { Vec3::zeros() } else { vector }
        };
        let change = cluster.solver.motions[1];
        let change = Motion { velocity: denoised(change.velocity, 1.0), spin: denoised(change.spin, radius) };
        // A sphere that grows as it rolls starts to slip.
        let grows = particles.growth_rate != 0.0 && particles.rough && motion.spin != Vec3::zeros();
        let lasts = if grows { min(FLAT * particles.swelling(now) / particles.growth_rate, lasts) } else { lasts };
        let (mut is_borne, mut lasts, mut moves) = (false, lasts, false);
        let mut power = Power::default();
        for (row, touch) in cluster
            .solver
            .rows
            .iter()
            .zip(&cluster.touches)
            .filter(|(row, _)| row.impulse.push > NOISE * mass * gravity)
        {
            match self.exit(touch, motion.velocity, change.velocity, lasts) {
                Exit::After(time) => lasts = min(time, lasts),
                Exit::Curved(true) if is_due && cluster.touches.len() == 1 => continue,
                Exit::Curved(_) => return false,
            }
            let velocity = touch.surface.velocity + particles.frame.velocity_at(now);
            power.kinematic -= (row.normal * row.impulse.push + row.impulse.friction).dot(&velocity);
            moves |= motion.velocity != touch.surface.velocity || change.velocity != Vec3::zeros();
            is_borne = true;
        }

        let rest = particles.rest(sphere);
        let since_hop = if rest.mode == Mode::Guided { now.since(rest.paid_until) } else { 0.0 };
        let hops = is_due && particles.hopping && since_hop >= 0.999 * hop_time;
        let last_hop = if hops || rest.mode != Mode::Guided { now } else { rest.paid_until };
        let mut deadline = now.after(max(lasts, 1e-24 * now.rounded));
        if particles.hopping && moves {
            deadline =
                deadline.earlier(last_hop.after(hop_time).later(now.after(max(1e-3 * hop_time, 1e-24 * now.rounded))));
        }
        *self.totals = self.totals.plus(&report);
        self.cluster.solver.motions[1] = motion;
        self.cluster.steer(self.particles);
        let is_slow = self
            .cluster
            .touches
            .iter()
            .all(|touch| length(&(motion.velocity - touch.surface.velocity)) < 16.0 * hop_speed);
        self.particles.records[sphere as usize].flags.set(Flags::LOOSE, is_loose && is_slow);
        let is_touching = !self.cluster.touches.is_empty();
        self.particles.change_rest(sphere, |rest| {
            (rest.mode, rest.solved) = (if is_borne { Mode::Guided } else { Mode::Free }, is_touching);
            (rest.acceleration, rest.spin_acceleration, rest.power) = (change.velocity, change.spin, power);
            (rest.deadline, rest.paid_until, rest.slow_ticks) = (deadline, last_hop, 0);
            rest.loads.clear();
        });
        if is_borne {
            self.keep_loads(1.0);
            if hops {
                self.queue_hops(min(since_hop, hop_time), 0.0);
            }
        }
        true
    }

    /// Leaves the forces in the solver's rows and the accelerations in its motions, and gives how long they hold. A slip or
    /// roll that they can end within `moment` is taken to end just then.
    fn solve_forces(&mut self, motion: Motion, noise: f64, moment: f64) -> Option<f64> {
        let (particles, cluster) = (&*self.particles, &mut *self.cluster);
        let (gravity, radius) = (length(&particles.gravity), particles.radius(cluster.members[0]));
        let (solver, motions) = (&mut cluster.solver, [Motion::default(), motion]);
        let denoised =
            |vector: Vec3, scale: f64| if max_norm(&vector) * scale <= noise { Vec3::zeros() } else { vector };
        for at in 0..solver.rows.len() {
            let row = solver.rows[at];
            let Motion { velocity, spin } = solver.relative(&row, &motions);
            let parting = row.normal.dot(&velocity);
            let surface = Motion {
                velocity: denoised(velocity - row.normal * parting, 1.0) / moment,
                spin: denoised(spin, radius) / moment,
            };
            // One that it is leaving has no force.
            let least = if parting - row.least > noise { f64::MIN } else { row.normal.dot(&surface.velocity) };
            solver.rows[at] = Row { surface, least, impulse: Default::default(), ..row };
        }
        solver.motions[1] = Motion { velocity: particles.gravity, spin: Vec3::zeros() };
        (solver.solve(gravity, Effort::full(solver.rows.len())) == Verdict::Exact).then_some(())?;

        let lasts = |now: Vec3, rate: Vec3, scale: f64| {
            let (speed, along) = (length(&now), now.dot(&rate) / now.dot(&now));
            let swerve = length(&(rate - now * along));
            let ends = if along < 0.0 { -1.0 / along } else { f64::INFINITY };
            // The second bound keeps a direction that is settling from overshooting.
            let turns = if swerve * scale > 1e-9 * gravity {
                speed * min(SWERVE / swerve, 0.5 * scale / gravity)
            } else {
                f64::INFINITY
            };
            if speed > 0.0 { max(min(ends, turns), moment) } else { f64::INFINITY }
        };
        let each = |row: &Row| {
            let rates = solver.relative(&Row { surface: Motion::default(), ..*row }, &solver.motions);
            let slip = if row.friction > 0.0 { row.surface.velocity * moment } else { Vec3::zeros() };
            let roll = if row.rolling_resistance > 0.0 { row.surface.spin * moment } else { Vec3::zeros() };
            min(lasts(slip, rates.velocity, 1.0), lasts(roll, rates.spin, radius))
        };
        Some(solver.rows.iter().filter(|row| row.impulse.push > 0.0).map(each).fold(f64::INFINITY, min))
    }

    /// For the sphere with this velocity and acceleration. It need not look past the horizon.
    fn exit(&self, touch: &Touch, velocity: Vec3, acceleration: Vec3, horizon: f64) -> Exit {
        let (particles, target) = (&*self.particles, touch.meeting.target);
        let (velocity, size) = (velocity - touch.surface.velocity, particles.size(touch.meeting.mover));
        if particles.role(target) == Role::HalfSpace || (velocity == Vec3::zeros() && acceleration == Vec3::zeros()) {
            return Exit::After(horizon);
        }
        let room = &mut Room::default();
        let sight = touch.meeting.at(particles, particles.now, room);
        let triangle = sight.mesh(0).zip(touch.triangle).map(|(mesh, index)| mesh.collider_of(index));
        let face = triangle.as_ref().unwrap_or(sight.encounter.target);
        let radius = sight.encounter.path.radius + max(touch.gap, 0.0);
        let path =
            Parabola { velocity, acceleration, radius: radius + sight.encounter.tolerance, ..sight.encounter.path };
        let (speed, pull) = (length(&velocity), length(&acceleration));
        let time_to_go = |way: f64| min(2.0 * way / (speed + sqrt(speed * speed + 2.0 * pull * way)), 1e61);
        let soon = min(time_to_go(FLAT * size), self.guards.hop_time(size, length(&particles.gravity)));
        let is_clear = |path: &Parabola, time: f64| {
            distance_to_point(face, &path.at(time), &velocity).distance > path.radius_at(time)
        };
        if is_clear(&path, soon) {
            let falling = Parabola { acceleration: particles.gravity, ..path };
            return Exit::Curved(is_clear(&falling, soon));
        }
        let horizon = min(time_to_go(4.0 * particles.radii[target as usize] + size), horizon);
        match path.exit(face, horizon) {
            TimeOfImpact::Clear => Exit::After(horizon),
            found => Exit::After(max(found.time(), soon)),
        }
    }
}
