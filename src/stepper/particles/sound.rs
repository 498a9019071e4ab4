//! What holds in every state that a run can reach, and so must in one that is read.

use super::motion::MOST_TURN;
use super::particle::Role;
use super::rest::Mode;
use super::state::Particles;
use crate::support::math::Vec3;
use alloc::{format, string::String, vec::Vec};

impl Particles {
    pub fn check(&self) -> Result<(), String> {
        let require = |holds: bool, fault: &str| if holds { Ok(()) } else { Err(String::from(fault)) };
        let sorted = |mut indices: Vec<u32>| {
            indices.sort_unstable();
            indices
        };
        require(
            self.with_role(Role::Removed).eq(sorted(self.free_bodies.clone())),
            "the free indices must be those with no body",
        )?;
        let sleepers = self.with_role(Role::Sphere).filter(|&sphere| self.rest(sphere).mode == Mode::Asleep);
        let next = sorted(sleepers.clone().map(|sphere| self.rest(sphere).next_sleeper).collect());
        require(sleepers.eq(next), "each sleeper must be the next of just one")?;
        let rounding = if self.periods.tilted().is_some() { 1e-9 } else { 0.0 };
        let is_along_periods = |motion: Vec3| self.periods.open_part(motion).amax() <= rounding * motion.amax();
        require(
            self.frame.start <= self.now
                && [self.frame.velocity, self.frame.acceleration].into_iter().all(is_along_periods),
            "the frame must move only along periodic axes",
        )?;
        require(self.obstacle_count() == 0 || !self.frame.moves(), "the frame must stand still beside obstacles")?;
        require(self.default_size > 0.0, "the default size must be positive")?;
        for body in (0..self.index_end() as u32).filter(|&body| self.contains(body as usize)) {
            let (flight, rest) = (&self.flights[body as usize], self.rest(body));
            let require =
                |holds: bool, fault: &str| require(holds, fault).map_err(|fault| format!("body {body}: {fault}"));
            require(
                flight.0.iter().all(|x| x.is_finite()) && flight.start() <= self.now,
                "its flight must have begun",
            )?;
            require(
                self.expiry(body, 0.0).is_none_or(|expiry| expiry >= self.now),
                "its flight must not have expired",
            )?;
            let turned = self.first_spin(body).velocity.amax() * flight.start().rounded;
            require(
                !self.turns(body) || turned <= 1e3 * MOST_TURN,
                "it must not spin faster than the clock can follow",
            )?;
            require(
                rest.mode != Mode::Held || rest.deadline.rounded.is_finite(),
                "it is held, and must have a deadline",
            )?;
            let is_still = flight.velocity() == Vec3::zeros() && self.is_as_given(body);
            require(is_still || !self.tag(body).fixed, "it is fixed, and must be still")?;
            require(rest.mode == Mode::Free || self.gravity != Vec3::zeros(), "it can't rest without gravity")?;
            require(
                rest.loads.iter().all(|load| (load.partner as usize) < self.index_end()),
                "its loads must be on bodies",
            )?;
        }
        Ok(())
    }
}
