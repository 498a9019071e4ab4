//! Spheres that would collide endlessly in no time.
//!
//! An inelastic collapse ends with its contacts no longer closing, and with the momentum that it had in every
//! direction that they leave free. That is the solver's answer, so it is taken at once. Elastic spheres that fit tightly
//! never get there by themselves, and are given the same end.

use super::cluster::{Scene, Spread};
use super::solver::{Effort, GROUND, Motion, Row, Verdict};
use super::touch::Touch;
use crate::stepper::particles::particle::{Flags, Particle};
use crate::stepper::particles::rest::Mode;
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::meeting::Meeting;
use crate::stepper::response::guards::{FLUNG, STALL};
use crate::stepper::response::rules::COLLAPSE_RATTLES;
use crate::support::math::{Vec3, length, max, max_norm, min};
use core::cell::Cell;

/// After this many rattles, a collapse takes in every contact, however elastic.
const ALL_FROM: u32 = 256;

impl Scene<'_> {
    /// For the next collision of a sphere that a guard has marked. It says whether that is done away with, or names a
    /// sphere that is crushed.
    pub fn collapse(&mut self, meeting: &Meeting) -> Result<bool, u32> {
        let [own, other] = [meeting.mover, meeting.target].map(|body| self.particles.records[body as usize]);
        let (sphere, particle) =
            if own.flags.has(Flags::GUARDED) { (meeting.mover, own) } else { (meeting.target, other) };
        self.particles.records[sphere as usize].flags.set(Flags::GUARDED, false);
        // The mark is of earlier collisions. If the sphere has flown freely since, they have come to an end.
        let [velocity, other] = [meeting.mover, meeting.target].map(|body| self.particles.present(body).velocity());
        if self.particles.since_hit(sphere) * max_norm(&(other - velocity))
            > self.guards.rattle_length(self.particles.size(sphere))
        {
            return Ok(false);
        }
        let near = if particle.flags.has(Flags::COLLAPSING) { self.guards.collapse_length(1.0) } else { 4.0 * STALL };
        if particle.flags.has(Flags::COLLAPSING) {
            // In a pile the clearances would close one after another, so they count as closed. But they are room, in
            // a crush, and so is the hop by which a sphere keeps clear of what turns.
            let clearance = 2.0 * self.guards.clearance(1.0);
            let wide = (self.particles.gravity != Vec3::zeros() && clearance > near).then_some(clearance);
            for within in wide.into_iter().chain([near]) {
                if let Ok(is_done) = self.resolve(meeting, sphere, &particle, within, true) {
                    return Ok(is_done);
                }
            }
        }
        self.resolve(meeting, sphere, &particle, near, false)
    }

    /// For the marked sphere and its record, with the contacts up to this share of the size apart.
    fn resolve(
        &mut self,
        meeting: &Meeting,
        sphere: u32,
        particle: &Particle,
        within: f64,
        lifts: bool,
    ) -> Result<bool, u32> {
        let is_collapsing = particle.flags.has(Flags::COLLAPSING);
        let count = if is_collapsing { particle.rattles.into() } else { particle.stalls };
        let (guards, gravity) = (self.guards, length(&self.particles.gravity));
        let has_all = Cell::new(true);
        let counts = |particles: &Particles, &Touch { meeting: Meeting { mover, target, .. }, parting, .. }: &Touch| {
            let restitution =
                min(particles.records[mover as usize].restitution, particles.records[target as usize].restitution);
            let is_spent = f64::from(count) * (1.0 - restitution) >= 0.5 * f64::from(COLLAPSE_RATTLES);
            // A caller's response may be any restitution.
            let counts = !is_collapsing
                || is_spent
                || count >= ALL_FROM
                || particles.hopping
                || -parting <= guards.hop_speed(particles.size(mover), gravity);
            has_all.set(has_all.get() && counts);
            counts
        };
        let spread = Spread { within, most_spheres: count as usize / 2, joins: &|_, _| true, counts: &counts };
        let is_whole = self.cluster.gather(self.particles, self.neighbours, sphere, &spread) && has_all.get();
        let is_this = |touch: &Touch| (touch.meeting.mover, touch.meeting.target) == (meeting.mover, meeting.target);
        if !(if is_collapsing { self.cluster.touches.iter().any(is_this) } else { self.keep_tight_contacts() }) {
            return Ok(false);
        }

        // In a narrow gap a whole lift could only be had by shooting out of it.
        let leverage = if lifts { self.leverage() } else { f64::INFINITY };
        if lifts && leverage == f64::INFINITY {
            return Err(sphere);
        }
        let is_tight = leverage > FLUNG * FLUNG && within <= guards.collapse_length(1.0).max(4.0 * STALL);
        self.cluster.load(self.particles, |_| 0.0);
        let solver = &mut self.cluster.solver;
        for (row, touch) in solver.rows.iter_mut().zip(&self.cluster.touches) {
            row.least +=
                guards.hop_speed(self.particles.size(touch.meeting.mover), touch.sway) * min(FLUNG / leverage, 1.0);
        }
        let speed = solver.fastest();
        let sweeps = if particle.flags.has(Flags::LOOSE) { 16 } else { 200 };
        let verdict = solver.solve(0.0, Effort { sweeps, ..Effort::full(solver.rows.len().min(256)) });
        if verdict == Verdict::Crushed {
            let hardest = solver.rows.iter().max_by(|a, b| a.impulse.push.total_cmp(&b.impulse.push));
            return Err(hardest.map_or(sphere, |row| self.cluster.members[row.bodies[0] as usize - 1]));
        }
        // Left as it is, the rounding of a dead stop would creep on for ever.
        for motion in solver.motions.iter_mut().filter(|motion| max_norm(&motion.velocity) <= 1e-12 * speed) {
            motion.velocity = Vec3::zeros();
        }
        *self.totals = self.totals.plus(&self.cluster.tally(self.particles));
        let members = self.cluster.members.clone();
        let is_borne = gravity > 0.0
            && (self.cluster.solver.rows.iter().any(|row| row.bodies[1] == GROUND)
                || members.iter().any(|&sphere| self.particles.rest(sphere).mode != Mode::Free));
        members.iter().for_each(|&sphere| self.wake(sphere, None));
        self.cluster.steer(self.particles);
        for &member in &members {
            let record = &mut self.particles.records[member as usize];
            record.flags.set(Flags::GUARDED, false);
            record.rattles = if is_whole && verdict == Verdict::Exact { 0 } else { particle.rattles };
        }
        for touch in self.cluster.touches.iter().filter(|touch| is_tight && touch.sway > 0.0) {
            self.particles.records[touch.meeting.mover as usize].flags.set(Flags::TIGHT, true);
        }
        if is_borne {
            self.hold(&members);
        }
        Ok(true)
    }

    /// For a sphere that rattles very fast. Says whether it is sure to have a way out, if only by keeping still.
    pub fn has_room(&mut self, sphere: u32) -> bool {
        let spread = Spread {
            within: 4.0 * self.guards.rattle_length(1.0),
            most_spheres: 64,
            joins: &|_, _| true,
            counts: &|_, _| true,
        };
        let is_whole = self.cluster.gather(self.particles, self.neighbours, sphere, &spread);
        let speed = self.cluster.touches.iter().map(|touch| max_norm(&touch.surface.velocity)).fold(0.0, max);
        is_whole
            && self.solve_geometry(speed, |row, _| Row { friction: 0.0, rolling_resistance: 0.0, ..row })
                == Verdict::Exact
    }

    /// How fast a sphere of the cluster must move for all to part from what turns at a speed of 1.
    fn leverage(&mut self) -> f64 {
        if self.cluster.touches.iter().all(|touch| touch.sway == 0.0) {
            return 1.0;
        }
        match self.solve_geometry(1.0, |row, touch| parting_at(row, f64::from(touch.sway > 0.0))) {
            Verdict::Crushed => f64::INFINITY,
            _ => self.cluster.solver.fastest(),
        }
    }

    /// Solves the cluster for spheres that are alike and at rest, with its rows changed so.
    fn solve_geometry(&mut self, speed: f64, change: fn(Row, &Touch) -> Row) -> Verdict {
        let cluster = &mut *self.cluster;
        cluster.solver.clear();
        cluster.members.iter().for_each(|_| _ = cluster.solver.add_sphere(Motion::default(), 1.0, 0.0));
        for touch in &cluster.touches {
            cluster.solver.rows.push(change(cluster.row(self.particles, touch), touch));
        }
        cluster.solver.solve(speed, Effort { sweeps: 1, ..Effort::full(cluster.touches.len().min(256)) })
    }

    /// Drops the contacts that could all part at once, and says whether any are left. The rest oppose each other.
    fn keep_tight_contacts(&mut self) -> bool {
        let verdict = self.solve_geometry(1.0, |row, _| parting_at(row, 1.0));
        let cluster = &mut *self.cluster;
        let mut pushes = cluster.solver.rows.iter().map(|row| row.impulse.push);
        let hardest = pushes.clone().fold(0.0, max);
        cluster.touches.retain(|_| pushes.next().is_some_and(|push| push > 1e-3 * hardest));
        verdict == Verdict::Crushed
    }
}

/// The contact as if it were smooth and its surface still, and had to part at this speed.
fn parting_at(Row { bodies, normal, .. }: Row, least: f64) -> Row {
    Row { bodies, normal, least, ..Row::default() }
}
