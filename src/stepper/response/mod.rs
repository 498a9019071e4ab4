//! Collisions of two bodies: the impulse, and the guards that keep their number finite.

pub(super) mod collision;
pub(crate) mod guards;
pub(super) mod rub;
pub(crate) mod rules;
