//! Points with payloads: neighbours, pairs within a cutoff, and crowds.

mod crowd;
mod key;
mod lists;
mod near;
mod nearest;
mod pairs;
mod rebuild;

pub use crowd::{Crowd, CrowdCell};
pub use key::spatial_key;
pub use lists::NeighbourLists;
pub use near::{Filled, PointHit};
pub use rebuild::PointGrid;
