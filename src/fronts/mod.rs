//! What users call, each a thin front on the spatial structures and the narrow phase.

pub(crate) mod broadphase;
pub(crate) mod debug_box;
pub mod deforming;
pub(crate) mod grid;
pub(crate) mod points;
pub(crate) mod queries;
#[cfg(feature = "structures")]
pub mod structures;
pub(crate) mod sweep;
