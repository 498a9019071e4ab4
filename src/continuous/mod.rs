//! From candidate pairs to dated events.

mod approach;
pub(crate) mod cast;
mod conservative;
mod event;
mod gjk;
mod impact;
pub(crate) mod nearest;
pub(crate) mod parabola;
pub(crate) mod quadratic;
mod spheres;
mod sweep;

pub use approach::{Approach, closest_approach};
pub use event::{Event, EventKind};
pub use impact::time_of_impact;
pub use sweep::Sweep;

pub(crate) use conservative::solid_of;
pub(crate) use gjk::separation;
pub(crate) use impact::pair_events;
