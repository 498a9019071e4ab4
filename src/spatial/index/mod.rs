//! The index behind every front.
//!
//! All boxes share one set of SoA arrays, cut into *sections*. A section is a level of the sorted
//! grid or a BVH.

mod balls;
pub(crate) mod build;
pub(crate) mod march;
pub(crate) mod nearby;
mod nearest_list;
mod radii;
#[cfg(feature = "structures")]
mod refit;
pub(crate) mod schedule;
pub(crate) mod sections;
mod spare_trees;
#[cfg(feature = "internals")]
mod validate;
mod voids;
