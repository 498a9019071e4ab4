//! Bodies in an index: motion, filters and half-spaces.
//!
//! A scene yields *candidates*. Without a time step they are exactly the pairs. With one they are
//! a superset, each once, and each front narrows them in its own way.

mod candidates;
pub(crate) mod contents;
mod fast;
pub(crate) mod frame;
mod groups;
mod planes;
mod populate;
mod stage;
