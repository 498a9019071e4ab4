//! The physical state: all that the future of a run depends on.

pub(super) mod clock;
pub(super) mod flight;
pub(super) mod sensors;
pub(super) mod state;
