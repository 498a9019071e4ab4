//! Islands that stay put.
//!
//! An island sleeps and wakes as one, so that no sleeper bears a load that it was not solved for.

use super::cluster::Scene;
use super::solver::{GROUND, Motion, Row};
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::rest::{Mode, Power};
use crate::support::math::{Vec3, length, max};

/// An island sleeps after it has been slow for this many ticks, unless it is faster than it was at the first: a
/// sphere that starts to roll off another is slow for longer than that.
const SLOW_TICKS: u32 = 32;

impl Scene<'_> {
    /// The velocity of all the obstacles that bear the cluster, if they have one.
    fn support(&self) -> Option<Vec3> {
        let rows = self.cluster.solver.rows.iter().filter(|row| row.bodies[1] == GROUND && row.impulse.push > 0.0);
        let velocity = rows.clone().next()?.surface.velocity;
        let is_steady = rows.clone().all(|row| row.surface.velocity == velocity && row.surface.spin == Vec3::zeros());
        (is_steady && self.particles.growth_rate == 0.0).then_some(velocity)
    }

    /// Follows a tick, and puts its island to sleep if that is due. Under `still` it is so at once.
    pub(super) fn sleep_if_still(&mut self, slow: f64, still: f64) {
        let (support, solver, members) = (self.support(), &self.cluster.solver, &self.cluster.members);
        let squared =
            |motion: &Motion| support.map_or(f64::INFINITY, |support| (motion.velocity - support).norm_squared());
        // A spin that no contact resists moves nothing.
        let rubbing = |row: &Row| {
            let Motion { velocity, spin } = solver.relative(row, &solver.motions);
            let radius = self.particles.radius(members[row.bodies[0] as usize - 1]);
            max(
                velocity.norm_squared() * f64::from(row.friction > 0.0),
                (spin * radius).norm_squared() * f64::from(row.rolling_resistance > 0.0),
            )
        };
        let mut fastest = solver.motions[1..].iter().map(squared).fold(0.0, max);
        if fastest <= slow * slow {
            fastest = solver.rows.iter().filter(|row| row.impulse.push > 0.0).map(rubbing).fold(fastest, max);
        }
        let rests = members.iter().map(|&sphere| self.particles.rest(sphere));
        let ticks =
            if fastest <= slow * slow { rests.clone().map(|rest| rest.slow_ticks).min().unwrap_or(0) + 1 } else { 0 };
        let has_slowed =
            || solver.motions[1..].iter().map(squared).sum::<f64>() <= rests.clone().map(|rest| rest.first_slow).sum();
        if let Some(support) = support.filter(|_| fastest <= still * still || (ticks > SLOW_TICKS && has_slowed())) {
            return self.fall_asleep(support, slow);
        }
        let ticks = if ticks > SLOW_TICKS { 1 } else { ticks };
        for (&sphere, motion) in members.iter().zip(&solver.motions[1..]) {
            if ticks > 0 || self.particles.rest(sphere).slow_ticks > 0 {
                self.particles.change_rest(sphere, |rest| {
                    (rest.slow_ticks, rest.first_slow) =
                        (ticks, if ticks == 1 { squared(motion) } else { rest.first_slow });
                });
            }
        }
    }

    fn fall_asleep(&mut self, velocity: Vec3, slow: f64) {
        let (particles, members) = (&mut *self.particles, &self.cluster.members);
        for (at, (&sphere, motion)) in members.iter().zip(&self.cluster.solver.motions[1..]).enumerate() {
            let mass = particles.records[sphere as usize].mass;
            let stops = particles.rough && length(&motion.spin) * particles.radius(sphere) <= 4.0 * slow;
            let in_world = velocity + particles.frame.velocity_at(particles.now);
            self.totals.guard_energy +=
                0.5 * mass * (velocity - motion.velocity).dot(&(in_world * 2.0 + motion.velocity - velocity));
            particles.steer(sphere, velocity, stops.then(Vec3::zeros));
            let power = Power { kinematic: -mass * particles.gravity.dot(&in_world), guard: 0.0 };
            self.totals.reassign(power.kinematic * particles.rest(sphere).paid_until.since(particles.now));
            particles.change_rest(sphere, |rest| {
                (rest.mode, rest.deadline, rest.power, rest.slow_ticks) = (Mode::Asleep, Instant::NEVER, power, 0);
                rest.next_sleeper = members[(at + 1) % members.len()];
            });
        }
    }

    /// Wakes the island of a sphere that may be asleep, for a tick at `due` or else at the next.
    pub fn wake(&mut self, mut sphere: u32, due: Option<Instant>) {
        if self.particles.rest(sphere).mode != Mode::Asleep {
            return;
        }
        let interval = self.interval(self.particles.size(sphere));
        // As if the ticks had gone on, so that the loads which it kept are about right for its first kick. A support
        // that is changed may be gone, though, and it has borne gravity up to then.
        let (due, owed) = due.map_or_else(|| (self.next_tick(interval, 0.0), 0.5 * interval), |due| (due, 0.0));
        while self.particles.rest(sphere).mode == Mode::Asleep {
            let (deadline, paid_until) = (self.staggered(due, sphere, interval), due.after(-owed));
            self.totals.reassign(self.particles.rest(sphere).power.kinematic * self.particles.now.since(paid_until));
            self.particles.change_rest(sphere, |rest| {
                (rest.mode, rest.deadline, rest.paid_until) = (Mode::Held, deadline, paid_until);
            });
            self.cluster.changed.push(sphere);
            sphere = self.particles.rest(sphere).next_sleeper;
        }
    }
}
