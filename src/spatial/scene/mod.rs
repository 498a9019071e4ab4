//! Bodies in an index: motion, filters and half-spaces.
//!
//! A scene yields *candidates*. Without a time step they are exactly the pairs. With one they are
//! a superset, each once, and each front narrows them in its own way.

pub(crate) mod candidates;
pub(crate) mod frame;
mod groups;
pub(crate) mod populate;
mod stage;
