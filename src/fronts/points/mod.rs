//! Points with payloads: neighbours, pairs within a cutoff, and crowds.

pub(crate) mod crowd;
pub(crate) mod key;
pub(crate) mod lists;
pub(crate) mod near;
mod nearest;
mod pairs;
pub(crate) mod point_grid;
mod regions;
mod slanted;
