//! When a body next meets another.
//!
//! A pair is always solved from the later of the times at which its two flights began, never from
//! the present. So its time is a function of the two flights alone, whenever and by whom it is asked.

pub(super) mod batch;
pub(super) mod meeting;
pub(super) mod pair;
mod turning_sensors;
