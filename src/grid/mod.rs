//! From boxes to candidate pairs.

pub(crate) mod index;
pub(crate) mod join;
mod pairs;
mod populate;
pub(crate) mod scene;
mod stats;

pub use populate::SpatialHashGrid;
pub use stats::{GridStats, LevelStats};

/// How many pairs or events [`Sweep`](crate::Sweep) and [`BroadPhase`](crate::BroadPhase) hold
/// unless told otherwise.
pub(crate) const DEFAULT_CAP: usize = 1 << 25;
