//! From boxes to candidate pairs.

pub(crate) mod join;
mod pairs;
pub(crate) mod spatial_hash_grid;
pub(crate) mod stats;
