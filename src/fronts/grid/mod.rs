//! From boxes to candidate pairs.

mod debug;
mod join;
mod pairs;
pub(crate) mod spatial_hash_grid;
pub(crate) mod stats;
