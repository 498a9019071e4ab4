//! The stepper's settings.

use super::response::guards::Guards;
use crate::geometry::{Boundary, Scalar};
use nalgebra::Vector3;

/// Options for a [`Stepper`](crate::Stepper). They are checked by [`build`](Self::build).
///
/// The ideal model has endlessly many collisions in a finite time when spheres collapse, rest or
/// are squeezed. The guards below bound them. Their lengths are shares of a sphere's radius, so
/// the defaults suit any units.
#[derive(Clone, Debug)]
#[must_use]
pub struct StepperBuilder<T: Scalar> {
    pub(super) boundary: Boundary<T>,
    pub(super) gravity: Vector3<T>,
    pub(super) growth_rate: f64,
    pub(crate) guards: Guards,
}

impl<T: Scalar> Default for StepperBuilder<T> {
    fn default() -> Self {
        let guards = Guards { collapse_distance: 1e-6, rest_height: 1e-4, stall_limit: 1_000_000, event_budget: None };
        Self { boundary: Boundary::open(), gravity: Vector3::zeros(), growth_rate: 0.0, guards }
    }
}

impl<T: Scalar> StepperBuilder<T> {
    /// Open space, no gravity and the default guards, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes space periodic: `[T; 3]` for a box from zero, or a [`Boundary`] for an origin or only
    /// some axes. Positions outside are wrapped.
    pub fn periodic(mut self, boundary: impl Into<Boundary<T>>) -> Self {
        self.boundary = boundary.into();
        self
    }

    /// A uniform acceleration of the dynamic spheres.
    pub fn gravity(mut self, gravity: impl Into<Vector3<T>>) -> Self {
        self.gravity = gravity.into();
        self
    }

    /// Makes the dynamic spheres grow: at time `t`, each has its first radius times `1 + rate * t`. It must not be
    /// negative. A sphere that is added later has the radius that it is given then, and grows in step with the rest.
    ///
    /// Impacts go by the speed of the surfaces, so elastic ones heat the spheres.
    pub fn growth_rate(mut self, rate: f64) -> Self {
        self.growth_rate = rate;
        self
    }

    /// Against inelastic collapse: when a run of quick collisions has taken nearly all their speed, and the flights
    /// between them are shorter than this, the spheres that touch are given its end at once. The default is 1e-6,
    /// and 0 leaves only flights of next to no length.
    pub fn collapse_distance(mut self, share_of_radius: f64) -> Self {
        self.guards.collapse_distance = share_of_radius;
        self
    }

    /// Against endless bouncing: a rebound that would not rise this high is a lasting contact. A pile is stepped
    /// in the time that such a bounce takes. The default is 1e-4. A larger value makes piles cheaper and coarser.
    pub fn rest_height(mut self, share_of_radius: f64) -> Self {
        self.guards.rest_height = share_of_radius;
        self
    }

    /// Against squeezing that no other guard resolves: a sphere is [crushed](crate::Error::Crushed) after this many
    /// collisions in a row with under 1e-9 of its radius between them. The default is a million.
    pub fn stall_limit(mut self, collisions: u32) -> Self {
        self.guards.stall_limit = collisions;
        self
    }

    /// How many events one call may take before it [gives up](crate::Error::BudgetSpent). The
    /// default is 50 million, and 10,000 more for each body.
    pub fn event_budget(mut self, events: u64) -> Self {
        self.guards.event_budget = Some(events);
        self
    }
}
