//! Points with payloads: neighbours, pairs within a cutoff, and crowds.

pub(crate) mod crowd;
pub(crate) mod key;
pub(crate) mod near;
mod nearest;
pub(crate) mod neighbour_lists;
mod pairs;
pub(crate) mod point_grid;
