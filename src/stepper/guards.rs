//! The settings that keep the number of collisions finite. The builder documents each.

use crate::error::{Fault, Result};

#[derive(Clone, Copy, Debug)]
pub(super) struct Guards {
    pub collapse_distance: f64,
    pub rest_height: f64,
    pub stall_limit: u32,
    pub event_budget: Option<u64>,
}

impl Guards {
    pub fn check(&self) -> Result<()> {
        let share = |name, value: f64, least| {
            Fault::unless(value >= least && value <= 1.0, name, value, "a share of the radius, above 0 and at most 1")
        };
        share("the collapse distance", self.collapse_distance, 0.0)
            .and(share("the rest height", self.rest_height, f64::MIN_POSITIVE))
            .and(Fault::unless_positive("the stall limit", self.stall_limit.into()))
            .and(Fault::unless_positive("the event budget", self.event_budget.unwrap_or(1) as f64))
            .map_err(Fault::argument)
    }
}
