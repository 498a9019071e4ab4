//! What a case of a stepper property reached.

/// The seeded tests add these up, so that a property cannot pass by doing little.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// Whether its allowance of events ran out before its last round did.
    pub cut_short: bool,
    /// How many dynamic spheres it started with.
    pub spheres: usize,
    /// How many fixed obstacles it started with, half-spaces aside.
    pub fixed: usize,
    /// How many kinematic obstacles it started with, half-spaces aside.
    pub kinematic: usize,
    /// Adds, removes and teleports of fixed obstacles.
    pub fixed_edits: u64,
    /// Whether the stepper took up Verlet lists by itself.
    pub used_verlet_lists: bool,
    /// Whether it had enough spheres of one size to hash them.
    pub used_hashing: bool,
    /// Whether one of it and its twin had Verlet lists while the other had boxes.
    pub twin_differed: bool,
    /// The most fixed obstacles that lay in the shared index.
    pub most_indexed: usize,
    /// Whether its boxes were ever in comoving coordinates.
    pub used_comoving: bool,
    /// The most spheres that were guided, held and asleep.
    pub most_resting: [usize; 3],
    /// How often its twin was saved and restored.
    pub restores: u64,
    pub collisions: u64,
    pub sensor_events: u64,
    /// The sensor events in which neither body was dynamic.
    pub obstacle_sensor_events: u64,
    /// The most images in which one sensor pair was seen to overlap at once.
    pub most_images: i64,
    /// Calls that ended with `BudgetSpent`.
    pub budgets_spent: u64,
    /// Calls that ended with `Crushed`.
    pub crushes: u64,
}
