//! When lasting contacts are taken up and solved again.

use super::cluster::{Scene, Spread};
use super::touch::Touch;
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::Mode;
use crate::stepper::particles::state::Particles;
use crate::stepper::response::guards::CREEP;
use crate::support::math::{length, min};

impl Scene<'_> {
    /// Follows a collision that has started these spheres' flights. `lasts` if its contact does, and `is_soon` if
    /// the flights that it ended had only just been solved.
    pub fn after_collision(&mut self, spheres: &[u32], lasts: bool, is_soon: bool) {
        let was_guided = self.particles.rest(spheres[0]).mode == Mode::Guided;
        let is_loose = spheres.iter().any(|&sphere| self.particles.records[sphere as usize].flags.has(Flags::LOOSE));
        for &sphere in spheres {
            self.particles.records[sphere as usize].flags.set(Flags::LOOSE, is_loose);
            match self.particles.rest(sphere).mode {
                Mode::Held => self.particles.change_rest(sphere, |rest| rest.solved = false),
                _ => self.particles.unbind(sphere),
            }
        }
        match *spheres {
            _ if !lasts => {}
            [sphere] if self.particles.rest(sphere).mode == Mode::Held => {}
            // A sphere that rocks in a crease would cross it ever more often.
            [sphere] => self.settle_alone(sphere, false, !(was_guided && is_soon)),
            _ => self.hold(spheres),
        }
    }

    /// Makes spheres that have just started flights wait for a tick: that of one of them that does already.
    pub(super) fn hold(&mut self, spheres: &[u32]) {
        let (particles, now) = (&*self.particles, self.particles.now);
        if spheres.iter().all(|&sphere| particles.rest(sphere).mode == Mode::Held) {
            return;
        }
        let interval = self.interval(spheres.iter().map(|&sphere| particles.size(sphere)).fold(0.0, f64::max));
        let held = spheres.iter().map(|&sphere| particles.rest(sphere)).find(|rest| rest.mode == Mode::Held);
        let due = held.map_or_else(|| self.next_tick(interval, 0.0), |rest| rest.deadline);
        for &sphere in spheres {
            if self.particles.rest(sphere).mode != Mode::Held {
                let deadline = self.staggered(due, sphere, interval);
                self.particles.change_rest(sphere, |rest| {
                    (rest.mode, rest.deadline, rest.paid_until) = (Mode::Held, deadline, now)
                });
                self.cluster.changed.push(sphere);
            }
        }
    }

    /// For a sphere whose deadline has come.
    pub fn settle(&mut self, sphere: u32) {
        if self.particles.rest(sphere).mode == Mode::Guided {
            return self.settle_alone(sphere, true, true);
        }
        self.gather_lasting(sphere, usize::MAX);
        for at in 0..self.cluster.members.len() {
            self.wake(self.cluster.members[at], Some(self.particles.now));
        }
        if let [_] = self.cluster.members[..] {
            _ = self.guide(true) || self.tick();
        } else if !self.tick() {
            self.cluster.members.clone().into_iter().for_each(|sphere| self.settle_alone(sphere, true, true));
        }
    }

    /// For a sphere whose velocity the caller's response to a hop has changed.
    pub fn after_hop(&mut self, sphere: u32) {
        match self.particles.rest(sphere).mode {
            Mode::Guided => self.settle_alone(sphere, false, true),
            _ => self.particles.change_rest(sphere, |rest| rest.solved = false),
        }
        self.cluster.changed.push(sphere);
    }

    /// Against obstacles alone.
    fn settle_alone(&mut self, sphere: u32, is_due: bool, may_guide: bool) {
        self.gather_lasting(sphere, 1);
        _ = (may_guide && self.guide(is_due)) || self.tick();
    }

    /// A contact that closes fast enough to be seen bouncing is left to its impact.
    fn gather_lasting(&mut self, sphere: u32, most_spheres: usize) {
        let (guards, gravity) = (self.guards, length(&self.particles.gravity));
        let is_held =
            |particles: &Particles, sphere: u32| matches!(particles.rest(sphere).mode, Mode::Held | Mode::Asleep);
        let counts = |particles: &Particles, touch: &Touch| {
            let (mover, target, approach) = (touch.meeting.mover, touch.meeting.target, -touch.parting);
            let size = particles.size(mover);
            let size = if particles.role(target) == Role::Sphere { min(size, particles.size(target)) } else { size };
            let hop_speed = guards.hop_speed(size, gravity);
            if approach <= CREEP * hop_speed {
                return true;
            }
            let swung = 2.0 * touch.swing * guards.hop_time(particles.size(mover), gravity);
            let restitution =
                min(particles.records[mover as usize].restitution, particles.records[target as usize].restitution);
            let share = match is_held(particles, mover) {
                true if particles.records[mover as usize].flags.has(Flags::LOOSE) => 1.0 / 16.0,
                true => restitution.max(0.25),
                false => 1.0,
            };
            (approach - swung) * share <= hop_speed
                && (is_held(particles, mover) || touch.normal.dot(&particles.gravity) > 0.0)
        };
        let spread = Spread { within: guards.band(), most_spheres, joins: &is_held, counts: &counts };
        self.cluster.gather(self.particles, self.neighbours, sphere, &spread);
    }
}
