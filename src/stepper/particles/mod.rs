//! The physical state: all that the future of a run depends on.

pub(crate) mod clock;
pub(crate) mod flight;
pub(crate) mod frame;
pub(super) mod motion;
pub(super) mod obstacle;
pub(crate) mod particle;
pub(crate) mod rest;
pub(super) mod sensors;
#[cfg(any(feature = "internals", feature = "serde"))]
mod sound;
pub(crate) mod spin;
pub(crate) mod state;
mod windings;
