//! The continuous stage: all the geometry of one pair, from the swept test to its time of impact.
//!
//! Everything is built on three kernels: the test in [`slab`], the closest-approach [`quadratic`],
//! and the search of support maps in [`convex`]. [`course`] chooses among them. Nothing here knows of more than two bodies.

pub(crate) mod advancement;
pub(crate) mod approach;
mod ball;
mod closest;
mod conservative;
mod convex;
mod course;
pub(crate) mod deforming;
pub(crate) mod distance;
pub(crate) mod encounter;
pub(crate) mod event;
mod half_space;
pub(crate) mod impact;
pub(crate) mod mesh;
pub(crate) mod mover;
pub(crate) mod moving_box;
pub(crate) mod moving_plane;
pub(crate) mod passage;
pub(crate) mod point_distance;
pub(crate) mod quadratic;
pub(crate) mod separating_axis;
pub(crate) mod slab;
pub(crate) mod sphere_cast;
pub(crate) mod spheres;
mod spin;
pub(crate) mod swept_bounds;
pub(crate) mod tolerances;
mod translation;
pub(crate) mod turning;
