//! The event loop, in `f64` and on checked input.

mod edit;
pub(super) mod event_loop;
mod obstacles;
pub(crate) mod parts;
mod rebuild;
mod scheduling;
#[cfg(feature = "internals")]
pub(crate) mod validate;
