//! Spatial structures: boxes in, overlaps out.
//!
//! The sorted grid and the BVH are built wholesale, as sections of one index. The dynamic BVH,
//! the dynamic grid and the Verlet lists are edited one body at a time. Only a scene knows of bodies.

pub(crate) mod bvh;
pub(crate) mod dynamic_bvh;
pub(crate) mod dynamic_grid;
mod gaps;
pub(crate) mod hits;
pub(crate) mod index;
pub(crate) mod kinetic;
pub(crate) mod periodic;
pub(crate) mod probe;
pub(crate) mod proxy;
pub(crate) mod scene;
pub(crate) mod soa;
pub(crate) mod sorted_grid;
pub(crate) mod verlet;
