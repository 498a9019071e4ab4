//! Some spheres that touch, on their way through the solver.

use super::solver::{GROUND, Motion, Row, Solver};
use super::touch::{self, Touch};
use crate::geometry::Image;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::rest::Wrench;
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::meeting::Meeting;
use crate::stepper::report::Report;
use crate::stepper::response::guards::Guards;
use crate::support::buffer;
use crate::support::math::{Vec3, max, max_norm, min};
use alloc::vec::Vec;

/// Scratch space. Nothing in it outlasts an event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cluster {
    /// The sphere at offset `k` is the solver's body `k + 1`.
    pub(super) members: Vec<u32>,
    /// One for each of the solver's rows.
    pub(super) touches: Vec<Touch>,
    pub(super) solver: Solver,
    /// By sphere, its number in the solver, or `GROUND` if it is no member.
    numbers: Vec<u32>,
    spare: Vec<Touch>,
    near: Vec<(u32, Image)>,
    /// By number: the motions that the spheres came with, and the velocity that gravity added.
    before: Vec<Motion>,
    kicks: Vec<Vec3>,
    /// The spheres that need a new flight and new events, with repeats.
    pub changed: Vec<u32>,
}

/// All that solving contacts works on.
pub(crate) struct Scene<'a> {
    pub particles: &'a mut Particles,
    pub neighbours: &'a mut Neighbours,
    pub guards: &'a Guards,
    pub totals: &'a mut Report,
    pub cluster: &'a mut Cluster,
}

/// How far a gathering goes.
pub(super) struct Spread<'a> {
    /// The widest gap of a contact, as a share of the smaller sphere's size.
    pub within: f64,
    pub most_spheres: usize,
    /// Whether a sphere may join. It is asked first, as it is cheap.
    pub joins: &'a dyn Fn(&Particles, u32) -> bool,
    pub counts: &'a dyn Fn(&Particles, &Touch) -> bool,
}

/// More than the rounding of a gap beside this sphere.
pub(super) fn rounding(particles: &Particles, sphere: u32) -> f64 {
    512.0 * f64::EPSILON * (max_norm(&particles.flights[sphere as usize].position()) + particles.size(sphere))
}

impl Cluster {
    fn admit(&mut self, sphere: u32) {
        self.members.push(sphere);
        self.numbers[sphere as usize] = self.members.len() as u32;
    }

    /// Finds the spheres that are joined to this one, and their contacts, in an order that only the physical state
    /// decides. Says whether that is all of them.
    pub(super) fn gather(
        &mut self,
        particles: &Particles,
        neighbours: &mut Neighbours,
        first: u32,
        spread: &Spread,
    ) -> bool {
        self.members.drain(..).for_each(|sphere| self.numbers[sphere as usize] = GROUND);
        self.touches.clear();
        buffer::resize(&mut self.numbers, particles.index_end(), GROUND);
        self.admit(first);
        let (mut done, mut is_whole) = (0, true);
        while let Some(&sphere) = self.members.get(done) {
            done += 1;
            let (size, rounding, from) = (particles.size(sphere), rounding(particles, sphere), self.touches.len());
            let mut near = core::mem::take(&mut self.near);
            near.clear();
            neighbours.around(
                particles,
                sphere,
                spread.within * size + rounding,
                spread.most_spheres > 1,
                &mut |other, image| {
                    let is_done = (1..=done as u32).contains(&self.numbers[other as usize]);
                    if !is_done && particles.may_meet(sphere, other) == Some(false) {
                        near.push((other, image));
                    }
                },
            );
            near.sort_unstable();
            near.dedup();
            for &(target, image) in near.iter().filter(|&&(other, _)| particles.role(other) != Role::Sphere) {
                touch::add_of_obstacle(
                    particles,
                    Meeting { mover: sphere, target, image },
                    spread.within * size,
                    &mut self.touches,
                );
            }
            touch::drop_hidden(&mut self.touches, from, particles.radius(sphere), rounding);
            self.touches.extract_if(from.., |touch| !(spread.counts)(particles, touch)).for_each(drop);
            for &(other, image) in &near {
                if particles.role(other) != Role::Sphere || !(spread.joins)(particles, other) {
                    continue;
                }
                let within = spread.within * min(size, particles.size(other)) + 0.5 * rounding;
                let found = touch::of_spheres(particles, sphere, other, image, within);
                let Some(touch) = found.filter(|touch| (spread.counts)(particles, touch)) else { continue };
                if self.numbers[other as usize] == GROUND {
                    if self.members.len() >= spread.most_spheres {
                        is_whole = false;
                        continue;
                    }
                    self.admit(other);
                }
                self.touches.push(touch);
            }
            self.near = near;
        }
        is_whole
    }

    /// Parts the contacts of each sphere, so that the solver can work on the next before the last is done.
    pub(super) fn interleave(&mut self) {
        let (stride, touches) = (self.touches.len().div_ceil(4), &self.touches);
        self.spare.clear();
        self.spare.extend((0..stride).flat_map(|first| touches[first..].iter().step_by(stride)));
        core::mem::swap(&mut self.touches, &mut self.spare);
    }

    /// A contact's row, with no impulse and nothing to do but keep its gap.
    pub(super) fn row(&self, particles: &Particles, touch: &Touch) -> Row {
        let Meeting { mover, target, .. } = touch.meeting;
        let material = particles.material(mover).with(particles.material(target));
        Row {
            bodies: [mover, target].map(|body| self.numbers[body as usize]),
            normal: touch.normal,
            surface: touch.surface,
            least: particles.growth(mover) + particles.growth(target),
            friction: material.friction,
            rolling_resistance: material.rolling_resistance,
            impulse: Wrench::default(),
        }
    }

    /// Puts the members and their rows into the solver. `owed` is how much time of gravity a sphere is to get first.
    pub(super) fn load(&mut self, particles: &Particles, owed: impl Fn(u32) -> f64) {
        self.solver.clear();
        self.before.clear();
        self.kicks.clear();
        self.before.push(Motion::default());
        self.kicks.push(Vec3::zeros());
        for &sphere in &self.members {
            let motion =
                Motion { velocity: particles.present(sphere).velocity(), spin: particles.angular_velocity(sphere) };
            let kick = particles.gravity * owed(sphere);
            let mass = particles.records[sphere as usize].mass;
            self.solver.add_sphere(
                Motion { velocity: motion.velocity + kick, ..motion },
                mass,
                particles.radius(sphere),
            );
            self.before.push(motion);
            self.kicks.push(kick);
        }
        for at in 0..self.touches.len() {
            self.solver.rows.push(self.row(particles, &self.touches[at]));
        }
    }

    /// What the solver's impulses add to the totals. The energy of a contact is its impulse times its mean
    /// motion. Where it is inelastic or rough a loss is its own, and else it is the guards' doing.
    pub(super) fn tally(&self, particles: &Particles) -> Report {
        let (mut report, mut lossy, solver) = (Report::default(), 0.0, &self.solver);
        for (&sphere, number) in self.members.iter().zip(1..) {
            let mean = (self.before[number].velocity + solver.motions[number].velocity) * 0.5;
            report.guard_energy += particles.records[sphere as usize].mass * self.kicks[number].dot(&mean);
        }
        for (row, touch) in solver.rows.iter().zip(&self.touches).filter(|(row, _)| row.impulse.push > 0.0) {
            let (Meeting { mover, target, .. }, impulse) =
                (touch.meeting, row.normal * row.impulse.push + row.impulse.friction);
            let [before, after] = [&self.before, &solver.motions].map(|motions| solver.relative(row, motions));
            let energy = 0.5
                * (impulse.dot(&(before.velocity + after.velocity))
                    + row.impulse.torque.dot(&(before.spin + after.spin)));
            let is_elastic = [mover, target].iter().all(|&body| particles.records[body as usize].restitution == 1.0);
            let is_smooth = row.friction == 0.0 && row.rolling_resistance == 0.0;
            *if is_elastic && is_smooth { &mut report.guard_energy } else { &mut lossy } += energy;
            if row.bodies[1] == GROUND {
                let velocity = row.surface.velocity + particles.frame.velocity_at(particles.now);
                report.kinematic_work -= impulse.dot(&velocity) + row.impulse.torque.dot(&row.surface.spin);
            } else {
                report.virial += row.impulse.push * (particles.radius(mover) + particles.radius(target));
            }
        }
        report.guard_energy += max(lossy, 0.0);
        report
    }

    /// Starts the members' flights with the solver's motions, and marks them as solved.
    pub(super) fn steer(&mut self, particles: &mut Particles) {
        for (&sphere, motion) in self.members.iter().zip(&self.solver.motions[1..]) {
            particles.steer(sphere, motion.velocity, particles.rough.then_some(motion.spin));
            particles.change_rest(sphere, |rest| (rest.solved, rest.sunk) = (true, 0.0));
            self.changed.push(sphere);
        }
        for touch in &self.touches {
            if touch.gap < 0.0 && particles.role(touch.meeting.target) != Role::Sphere {
                particles.change_rest(touch.meeting.mover, |rest| rest.sunk = max(-touch.gap, rest.sunk));
            }
        }
    }
}
