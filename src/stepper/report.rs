//! What a run of the stepper did.

/// Sums over a stretch of time.
///
/// The pressure in a periodic box of volume `v` is
/// `(2.0 * stepper.kinetic_energy() + report.virial / report.elapsed) / (3.0 * v)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The time that passed.
    pub elapsed: f64,
    /// How many impacts there were. One between two spheres counts once. A lasting contact is none,
    /// but for the hops that a response is shown.
    pub collisions: u64,
    /// How many times a sensor was entered or left.
    pub sensor_events: u64,
    /// The sum, over contacts between dynamic spheres, of impulse times centre distance.
    pub virial: f64,
    /// The energy that kinematic bodies gave, or took if it is negative.
    pub kinematic_work: f64,
    /// The energy that the guards added, or took from elastic contacts if it is negative.
    pub guard_energy: f64,
}

impl Report {
    /// For work that has been counted twice, by a tick and by a sleeper's power.
    pub(crate) fn reassign(&mut self, work: f64) {
        self.kinematic_work -= work;
        self.guard_energy += work;
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self {
            elapsed: self.elapsed + other.elapsed,
            collisions: self.collisions + other.collisions,
            sensor_events: self.sensor_events + other.sensor_events,
            virial: self.virial + other.virial,
            kinematic_work: self.kinematic_work + other.kinematic_work,
            guard_energy: self.guard_energy + other.guard_energy,
        }
    }
}
