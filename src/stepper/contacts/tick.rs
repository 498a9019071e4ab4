//! One step of an island's lasting contacts.
//!
//! It is a leapfrog step with Moreau's contact law. Each sphere gets gravity up to the middle of the step, the solver adds
//! the impulses that keep every gap open until its end, and the spheres fly straight from there. Between convex bodies in
//! straight motion a gap is convex in time, so it is enough that its tangent stays positive.
//!
//! A small island is solved exactly, and its contacts close. A large one is solved roughly, from the last tick's loads
//! and half as often, and is *loose*: it keeps a clearance at each contact, which takes up the solver's error.

use super::cluster::Scene;
use super::solver::{Effort, GROUND, Verdict};
use super::touch::Touch;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::{Hop, Load, Mode, Wrench};
use crate::stepper::response::guards::FLUNG;
use crate::support::math::{Vec3, length, max, max_norm, min};

/// Islands of more contacts than this are large.
const SMALL: usize = 48;
/// The sweeps of a loose island. More cost time, and fewer cost collisions. Set by the `settling` benchmark.
const LOOSE_SWEEPS: usize = 16;
/// The share of a missing clearance that one tick makes up.
const RECOVERY: f64 = 0.4;
/// A friction that seldom locks.
const SAFE_FRICTION: f64 = 0.5;

impl Scene<'_> {
    /// The time between the ticks of an island with spheres of this size: about a hop's. Intervals differ by powers of
    /// two, so that islands which meet are in step.
    pub(super) fn interval(&self, size: f64) -> f64 {
        let typical = 0.5 * self.particles.default_size;
        let octaves = libm::round(0.5 * libm::log2(size / typical)).clamp(-200.0, 200.0);
        libm::scalbn(self.guards.hop_time(typical, length(&self.particles.gravity)), octaves as i32)
    }

    /// The first multiple of the interval that is more than `least` from now.
    pub(super) fn next_tick(&self, interval: f64, least: f64) -> Instant {
        let (now, count) = (self.particles.now, libm::floor((self.particles.now.rounded + least) / interval) + 1.0);
        let due = Instant::at(count * interval);
        if count < 1e12 && due > now { due } else { now.after(max(interval, 1e-24 * now.rounded)) }
    }

    /// A little after `due`, and differently for each sphere, as the queue is slow to break ties.
    pub(super) fn staggered(&self, due: Instant, sphere: u32, interval: f64) -> Instant {
        due.after(min(2.0 * f64::EPSILON * due.rounded * f64::from(sphere), 1e-4 * interval))
    }

    /// Steps the cluster. It gives false and changes nothing if its spheres bear none of each other's load.
    pub(super) fn tick(&mut self) -> bool {
        let (now, gravity, members) = (self.particles.now, length(&self.particles.gravity), &self.cluster.members);
        let size = members.iter().map(|&sphere| self.particles.size(sphere)).sum::<f64>() / members.len() as f64;
        let is_large = self.cluster.touches.len() > SMALL;
        let (interval, hop_speed) =
            (self.interval(size) * if is_large { 2.0 } else { 1.0 }, self.guards.hop_speed(size, gravity));
        let due = match members.len() {
            1 => now.after(max(self.guards.hop_time(size, gravity), 1e-24 * now.rounded)),
            _ => self.next_tick(interval, 0.5 * interval),
        };
        let span = due.since(now);
        let is_loose =
            is_large && members.iter().any(|&sphere| self.particles.records[sphere as usize].flags.has(Flags::LOOSE));
        if is_large {
            self.cluster.interleave();
        }
        let effort = match (is_loose, is_large) {
            (true, _) => Effort { sweeps: LOOSE_SWEEPS, tolerance: 0.02 * hop_speed, steps: 0 },
            (false, true) => Effort { steps: 256, ..Effort::full(0) },
            (false, false) => Effort::full(self.cluster.touches.len()),
        };
        let verdict = self.solve_tick(span, hop_speed, is_loose, effort);
        let is_shared = self.cluster.solver.rows.iter().any(|row| row.bodies[1] != GROUND && row.impulse.push > 0.0);
        if self.cluster.members.len() > 1 && !is_shared {
            return false;
        }

        *self.totals = self.totals.plus(&self.cluster.tally(self.particles));
        self.cluster.steer(self.particles);
        for &sphere in &self.cluster.members {
            let deadline = self.staggered(due, sphere, interval);
            let record = &mut self.particles.records[sphere as usize];
            record.calm();
            record.flags.set(Flags::LOOSE, is_large || record.flags.has(Flags::LOOSE));
            self.particles.change_rest(sphere, |rest| {
                (rest.mode, rest.deadline, rest.paid_until) = (Mode::Held, deadline, now.after(0.5 * span));
                rest.loads.clear();
            });
        }
        // A crush is reported by the collisions that follow.
        if verdict != Verdict::Crushed {
            self.keep_loads(1.0 / span);
            let slow = if is_loose { hop_speed } else { hop_speed / 16.0 };
            self.sleep_if_still(slow, if verdict == Verdict::Exact { 1e-9 * hop_speed } else { 0.0 });
            if self.particles.hopping {
                self.queue_hops(1.0, slow);
            }
        }
        true
    }

    /// Spheres that are wedged can be flung out by a clearance that there is no room for, or by a friction that locks
    /// them against a moving surface and so has no bounded force (Painlevé's paradox). Then each gives way in turn.
    fn solve_tick(&mut self, span: f64, hop_speed: f64, is_loose: bool, effort: Effort) -> Verdict {
        let mut recovery = Some(if is_loose { self.recovery(hop_speed) } else { RECOVERY });
        let (mut most_friction, kick) = (f64::INFINITY, length(&self.particles.gravity) * span);
        loop {
            self.load_rows(span, is_loose, recovery, most_friction);
            let (solver, touches) = (&mut self.cluster.solver, &self.cluster.touches);
            let usual = solver.fastest() + FLUNG * hop_speed;
            let verdict = solver.solve(kick, effort);
            let fastest = if verdict == Verdict::Crushed { f64::INFINITY } else { solver.fastest() };
            if fastest <= usual {
                return verdict;
            }
            let driving = touches.iter().map(|touch| length(&touch.surface.velocity)).fold(0.0, max);
            let friction = solver.rows.iter().map(|row| row.friction).fold(0.0, max);
            if recovery.is_some()
                && (is_loose || touches.iter().any(|touch| self.particles.turns(touch.meeting.target)))
            {
                recovery = None;
            } else if driving > 0.0 && friction > 0.0 && fastest > usual + driving {
                most_friction = if friction > SAFE_FRICTION { SAFE_FRICTION } else { 0.0 };
            } else if verdict == Verdict::Crushed {
                // The search for a way out has left speeds that mean nothing.
                self.load_rows(span, is_loose, None, 0.0);
                self.cluster.solver.solve(kick, Effort { sweeps: 1, tolerance: 0.0, steps: 0 });
                return verdict;
            } else {
                return verdict;
            }
        }
    }

    /// A packing can't have the same clearance everywhere, and trying keeps it trembling. So it tries less as it calms down.
    fn recovery(&self, hop_speed: f64) -> f64 {
        let (members, flights) = (&self.cluster.members, &self.particles.flights);
        let velocities = members.iter().map(|&sphere| flights[sphere as usize].velocity());
        let mean = velocities.clone().sum::<Vec3>() / members.len() as f64;
        let agitation = velocities.map(|velocity| max_norm(&(velocity - mean))).sum::<f64>() / members.len() as f64;
        RECOVERY * (agitation / (8.0 * hop_speed)).clamp(0.01, 1.0)
    }

    /// With no `recovery`, the contacts ask for no room at all.
    fn load_rows(&mut self, span: f64, is_loose: bool, recovery: Option<f64>, most_friction: f64) {
        let particles = &*self.particles;
        self.cluster.load(particles, |sphere| {
            let rest = particles.rest(sphere);
            0.5 * span + if rest.mode == Mode::Held { particles.now.since(rest.paid_until) } else { 0.0 }
        });
        for (row, touch) in self.cluster.solver.rows.iter_mut().zip(&self.cluster.touches) {
            let (mover, target) = (touch.meeting.mover, touch.meeting.target);
            let size = particles.size(mover);
            let size = if particles.role(target) == Role::Sphere { min(size, particles.size(target)) } else { size };
            let clearance =
                self.guards.clearance(size) * if is_loose { 1.0 } else { 0.125 * f64::from(particles.turns(target)) };
            let lacks = clearance - max(touch.gap, 0.0);
            let load = particles
                .rest(mover)
                .loads
                .iter()
                .find(|load| load.partner == target && load.triangle == touch.triangle);
            row.least += recovery.map_or(-max(touch.gap, 0.0) / span, |recovery| {
                let share = if lacks > 0.0 || (is_loose && load.is_some()) { recovery } else { 1.0 };
                share * lacks / span + 0.5 * touch.swing * span
            });
            row.friction = min(row.friction, most_friction);
            if let Some(load) = load {
                let friction = load.force.friction - row.normal * row.normal.dot(&load.force.friction);
                row.impulse = Wrench { friction, ..load.force }.times(span);
            }
        }
    }

    /// Notes the solver's impulses, times this, as the members' loads.
    pub(super) fn keep_loads(&mut self, factor: f64) {
        for (row, touch) in
            self.cluster.solver.rows.iter().zip(&self.cluster.touches).filter(|(row, _)| row.impulse.push > 0.0)
        {
            let load =
                Load { partner: touch.meeting.target, triangle: touch.triangle, force: row.impulse.times(factor) };
            self.particles.add_load(touch.meeting.mover, load);
        }
    }

    /// Queues a hop for each contact that pushes and moves along its surface faster than `slow`. Its impulse is the
    /// solver's times `factor`.
    pub(super) fn queue_hops(&mut self, factor: f64, slow: f64) {
        for (row, &Touch { meeting, triangle, normal, surface, .. }) in
            self.cluster.solver.rows.iter().zip(&self.cluster.touches)
        {
            let velocity = |body: u32| self.particles.flights[body as usize].velocity();
            let relative: Vec3 = velocity(meeting.mover)
                - if row.bodies[1] == GROUND { surface.velocity } else { velocity(meeting.target) };
            if row.impulse.push > 0.0 && length(&relative.cross(&normal)) > slow {
                let impulse = row.impulse.push * factor;
                self.particles.hops.push_back(Hop {
                    sphere: meeting.mover,
                    partner: meeting.target,
                    triangle,
                    normal,
                    impulse,
                });
            }
        }
    }
}
