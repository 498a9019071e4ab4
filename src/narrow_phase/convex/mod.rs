//! Any two bounded convex shapes, through their support maps alone.
//!
//! Two shapes touch when the offset between them lies in their Minkowski [`difference`], so each
//! question is one about a point and a convex set. [`gjk`] answers it from outside, and [`epa`]
//! from inside. Both keep two bounds: a support plane, which the shapes are surely apart by, and a
//! [`simplex`] of real points, which they are surely within. Rounding can keep the bounds from
//! meeting, but can't make either wrong. Time only ever advances to a plane, so nothing is late.

pub(super) mod difference;
mod epa;
pub(super) mod gap;
pub(super) mod gjk;
pub(super) mod simplex;
