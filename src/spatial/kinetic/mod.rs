//! Pairs of fast bodies, by cutting space and time until few are left in each piece.
//!
//! It is a kinetic k-d tree that is walked as it is made, and never stored. Each cut is chosen from
//! counts of the very bodies that it divides, so no speed or spacing stands for the whole scene.

mod cut;
mod kin;
mod leaf;
pub(crate) mod search;
pub(crate) mod tracks;
