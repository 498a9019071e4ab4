//! The earliest two of the things that a prediction finds.

use super::calendar::{Action, Target};
use crate::support::math::{max, min};
use core::hint::select_unpredictable;

#[derive(Clone, Copy)]
pub(super) struct Best {
    pub delays: [f64; 2],
    pub targets: [Target; 2],
}

impl Best {
    #[inline(always)]
    pub fn new(body: u32, horizon: f64) -> Self {
        Self { delays: [horizon; 2], targets: [Target::new(Action::Renew, body, [0; 3]); 2] }
    }

    /// Nothing later than this matters.
    #[inline(always)]
    pub fn horizon(&self) -> f64 {
        self.delays[1]
    }

    /// Of two meetings at one time, the one with the lower partner is the lower pair.
    #[inline(always)]
    pub fn offer(&mut self, delay: f64, target: Target) {
        let ([first, second], [leader, follower]) = (self.delays, self.targets);
        let beats_first = (delay < first) | ((delay == first) & (target < leader));
        let beats_second = (delay < second) | ((delay == second) & (target < follower));
        self.targets[0] = select_unpredictable(beats_first, target, leader);
        self.targets[1] =
            select_unpredictable(beats_first, leader, select_unpredictable(beats_second, target, follower));
        self.delays = [min(delay, first), min(max(delay, first), second)];
    }
}
