//! The settings that keep the number of collisions finite, and the scales that follow from them. The builder
//! documents each.

use crate::error::{Fault, Result};
use crate::support::math::{max, min, sqrt};

/// Flights shorter than these shares of the radius count as stalls and as rattles.
pub(crate) const STALL: f64 = 1e-9;
const RATTLE: f64 = 1e-4;
/// An approach under this share of the speed of a hop is no impact, but a lasting contact that is taken up.
pub(crate) const CREEP: f64 = 0.125;
/// A guard may speed a sphere up by this many times the speed of a hop.
pub(crate) const FLUNG: f64 = 8.0;
/// In a lasting contact, a lighter sphere counts as this.
pub(crate) const LEAST_MASS: f64 = 1e-150;
/// What presses on a sphere crushes it if there is no way out at less than this many times its speed.
pub(crate) const CRUSH_SPEED: f64 = 1e4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Guards {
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

    /// The longest flight that ends in a rattle.
    #[inline(always)]
    pub fn rattle_length(&self, size: f64) -> f64 {
        max(RATTLE, self.collapse_distance) * size
    }

    /// The longest flight of a sphere that collapses.
    #[inline(always)]
    pub fn collapse_length(&self, size: f64) -> f64 {
        max(STALL, self.collapse_distance) * size
    }

    /// The speed of a *hop*: a bounce to the rest height, against this acceleration.
    #[inline(always)]
    pub fn hop_speed(&self, size: f64, acceleration: f64) -> f64 {
        if acceleration > 0.0 { sqrt(2.0 * acceleration * self.rest_height * size) } else { 0.0 }
    }

    /// How long a hop takes, which is the time between two ticks.
    pub fn hop_time(&self, size: f64, acceleration: f64) -> f64 {
        (sqrt(8.0 * self.rest_height) * sqrt(size) / sqrt(acceleration)).clamp(1e-150, 1e100)
    }

    /// The gap that a lasting contact keeps where it can't be followed exactly. Wider, it would show, and narrower, the
    /// solver's error would close it within a tick. Set by the `settling` benchmark.
    pub fn clearance(&self, size: f64) -> f64 {
        min(8.0 * self.rest_height, 1.0 / 32.0) * size
    }

    /// The widest gap of a lasting contact, as a share of the size. One sphere can roll over another no faster than
    /// opens this in a tick.
    pub fn band(&self) -> f64 {
        self.clearance(3.0)
    }
}
