//! What a sphere in lasting contact has beside its flight.

use super::clock::Instant;
use crate::support::math::Vec3;
use alloc::vec::Vec;

/// What decides a sphere's acceleration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    /// Gravity alone.
    #[default]
    Free,
    /// Gravity and flat obstacles, on which it rolls, slides or lies. It is exact up to the deadline.
    Guided,
    /// It flies straight, and gets gravity and the forces of its contacts as one impulse at each tick.
    Held,
    /// It is of an island that stays put on its supports, and has no deadline.
    Asleep,
}

/// What a contact gives its second body: an impulse, or a force where it is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wrench {
    /// Along the normal.
    pub push: f64,
    pub friction: Vec3,
    /// Of rolling resistance.
    pub torque: Vec3,
}

impl Wrench {
    #[inline(always)]
    pub fn times(&self, factor: f64) -> Self {
        Self { push: self.push * factor, friction: self.friction * factor, torque: self.torque * factor }
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self, factor: f64) -> Self {
        Self {
            push: self.push + other.push * factor,
            friction: self.friction + other.friction * factor,
            torque: self.torque + other.torque * factor,
        }
    }
}

/// The force with which a sphere presses on an obstacle, or on a sphere of a higher index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    pub partner: u32,
    /// Its index, if the partner is a mesh.
    pub triangle: Option<u32>,
    pub force: Wrench,
}

/// Rates of the totals that change between events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Power {
    pub kinematic: f64,
    pub guard: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Rest {
    pub mode: Mode,
    /// Whether the solver set this flight. It then runs along what it touches only to within rounding, which
    /// predictions allow for.
    pub solved: bool,
    /// These two are zero unless it is guided.
    pub acceleration: Vec3,
    pub spin_acceleration: Vec3,
    /// When its contacts are solved next.
    pub deadline: Instant,
    /// A held sphere has had gravity up to this time. A guided one last hopped then.
    pub paid_until: Instant,
    /// How far it was in an obstacle when it was solved.
    pub sunk: f64,
    /// For how many ticks in a row it has been slow, and its squared speed at the first of them.
    pub slow_ticks: u32,
    pub first_slow: f64,
    /// The sleepers of an island are a ring.
    pub next_sleeper: u32,
    pub power: Power,
    pub loads: Vec<Load>,
}

impl Rest {
    pub const FREE: Self = Self {
        mode: Mode::Free,
        solved: false,
        acceleration: Vec3::new(0.0, 0.0, 0.0),
        spin_acceleration: Vec3::new(0.0, 0.0, 0.0),
        deadline: Instant::NEVER,
        paid_until: Instant::at(0.0),
        sunk: 0.0,
        slow_ticks: 0,
        first_slow: 0.0,
        next_sleeper: 0,
        power: Power { kinematic: 0.0, guard: 0.0 },
        loads: Vec::new(),
    };
}

/// A lasting contact that is still to be shown to the caller's response, as the hop that it stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub sphere: u32,
    pub partner: u32,
    pub triangle: Option<u32>,
    /// From the sphere to the partner.
    pub normal: Vec3,
    pub impulse: f64,
}

/// Adds up the spheres' powers over time, so that no call has to visit them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meter {
    since: Instant,
    sum: Power,
    /// How many spheres have a power. With none, the sum sheds its rounding.
    drawing: usize,
    energy: Power,
}

impl Meter {
    fn run_to(&mut self, now: Instant) {
        let elapsed = now.since(core::mem::replace(&mut self.since, now));
        self.energy.kinematic += self.sum.kinematic * elapsed;
        self.energy.guard += self.sum.guard * elapsed;
    }

    pub fn replace(&mut self, now: Instant, old: Power, new: Power) {
        if old == new {
            return;
        }
        self.run_to(now);
        self.drawing = self.drawing + usize::from(new != Power::default()) - usize::from(old != Power::default());
        self.sum.kinematic += new.kinematic - old.kinematic;
        self.sum.guard += new.guard - old.guard;
        if self.drawing == 0 {
            self.sum = Power::default();
        }
    }

    /// The energies since they were last taken.
    pub fn take(&mut self, now: Instant) -> Power {
        self.run_to(now);
        core::mem::take(&mut self.energy)
    }
}
