//! A broadphase that keeps its bodies and pairs from step to step.

pub(crate) mod broad_phase;
mod events;
pub(crate) mod keyed_event;
mod lookup;
pub(crate) mod pairs;
mod queries;
mod scratch;
mod tiers;
mod update;
#[cfg(feature = "internals")]
mod validate;
