//! The event loop, in `f64` and on checked input.

mod edit;
pub(super) mod event_loop;
pub(super) mod parts;
mod scheduling;
#[cfg(feature = "internals")]
pub(crate) mod validate;
