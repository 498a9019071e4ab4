//! A collision between being worked out and being applied.

use super::rub::Rub;
use crate::geometry::{Material, Pair};
use crate::narrow_phase::event::Triangles;
use crate::support::math::{Vec3, max};

/// The first body is a dynamic sphere.
#[derive(Clone, Debug)]
pub(crate) struct Collision {
    pub time: f64,
    pub bodies: [u32; 2],
    /// Unwrapped.
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub triangles: Triangles,
    pub masses: [f64; 2],
    /// That of an obstacle that turns is the velocity of its surface at the point.
    pub before: [Vec3; 2],
    pub after: [Vec3; 2],
    /// `None` where no body spins or is rough.
    pub rub: Option<Rub>,
    pub restitution: f64,
    /// Whether `after` is the caller's.
    pub overridden: bool,
    /// The machine epsilon of the scalar that the caller gave it in.
    pub grain: f64,
    /// Whether it only takes up a lasting contact, and so is no event.
    pub quiet: bool,
    /// A sphere that has no room left, in which case the collision must not be applied.
    pub crushed: Option<u32>,
    /// A slower rebound would be pressed shut again within the rest height, and so makes a lasting contact. It is
    /// negative if none can.
    pub(super) lasting_below: f64,
    /// Of a change in relative velocity, the part that falls to each body.
    pub(super) shares: [f64; 2],
    /// Of the surfaces, so with `swell`.
    pub(super) approach: f64,
    /// How fast the radii grow together.
    pub(super) swell: f64,
    /// The guards give back at least this much of the approach.
    pub(super) kept: f64,
    /// The guards make the rebound at least this, at the price of energy.
    pub(super) lift: f64,
    /// The least rebound that is sure to show as parting after rounding.
    pub(super) floor: f64,
    /// Between the centres of two spheres.
    pub(super) distance: f64,
    pub(super) positions: [Vec3; 2],
    /// How long each body has flown since its last collision.
    pub(super) flight_times: [f64; 2],
}

impl Collision {
    pub fn pair(&self) -> Pair {
        Pair::new(self.bodies[0], self.bodies[1])
    }

    /// Whether a slow rebound would make a lasting contact of it.
    #[inline(always)]
    pub fn may_last(&self) -> bool {
        self.lasting_below >= 0.0 && (self.overridden || self.unlifted_rebound() <= self.lasting_below)
    }

    /// The bodies that it deflects.
    #[inline(always)]
    pub fn spheres(&self) -> &[u32] {
        &self.bodies[..if self.masses[1].is_finite() { 2 } else { 1 }]
    }

    #[inline(always)]
    pub(super) fn push_apart(&mut self, from: [Vec3; 2], speed: f64) {
        let shares = self.shares;
        self.after = [from[0] - self.normal * (speed * shares[0]), from[1] + self.normal * (speed * shares[1])];
    }

    #[inline(always)]
    pub(super) fn unlifted_rebound(&self) -> f64 {
        max(max(self.restitution * self.approach, self.kept), max(-self.approach, self.floor))
    }

    /// How fast the surfaces part with the velocities in `after`.
    #[inline(always)]
    pub(super) fn parting(&self) -> f64 {
        self.normal.dot(&(self.after[1] - self.after[0])) - self.swell
    }

    #[inline(always)]
    pub(super) fn reduced_mass(&self) -> f64 {
        self.masses[0] * self.shares[0]
    }

    /// Sets the outcome from the materials and the guards.
    #[inline(always)]
    pub fn bounce(&mut self) {
        self.overridden = false;
        let change = self.approach + max(self.unlifted_rebound(), self.lift);
        self.push_apart(self.before, change);
        if let Some(rub) = &mut self.rub {
            rub.apply(&self.normal, self.shares, change, &mut self.after);
        }
    }

    /// On the second body.
    #[inline(always)]
    pub fn whole_impulse(&self) -> Vec3 {
        // The lighter body's change of velocity is the one that rounding spares.
        let (lighter, side) = if self.masses[0] <= self.masses[1] { (0, -1.0) } else { (1, 1.0) };
        (self.after[lighter] - self.before[lighter]) * (side * self.masses[lighter])
    }

    /// Along the normal, on the second body.
    #[inline(always)]
    pub fn impulse(&self) -> f64 {
        self.normal.dot(&self.whole_impulse())
    }

    /// Across the normal, on the second body. Between smooth bodies it is exactly zero.
    #[inline]
    pub fn tangential_impulse(&self) -> Vec3 {
        let is_smooth = !self.overridden && self.rub.as_ref().is_none_or(|rub| rub.material.friction == 0.0);
        if is_smooth { Vec3::zeros() } else { self.whole_impulse() - self.normal * self.impulse() }
    }

    /// Before and after.
    pub fn spins(&self) -> [[Vec3; 2]; 2] {
        self.rub.as_ref().map_or_else(Default::default, |rub| [rub.before, rub.after])
    }

    /// An obstacle keeps its own.
    pub fn set_spins(&mut self, [first, second]: [Vec3; 2]) {
        let none = || Rub {
            material: Material::SMOOTH,
            radii: [0.0; 2],
            before: [Vec3::zeros(); 2],
            after: [Vec3::zeros(); 2],
        };
        let rub = self.rub.get_or_insert_with(none);
        rub.after = [first, if self.masses[1].is_finite() { second } else { rub.before[1] }];
    }
}
