//! The event-driven stepper: the last stage of the pipeline.
//!
//! | part | owns |
//! |---|---|
//! | `particles` | the physical state: time, flights, masses, shapes, sensor overlaps |
//! | `response` | the guards' settings and the totals |
//! | `neighbours` | boxes, Verlet lists and the index of fixed obstacles |
//! | `queue` | the next two events of each body |
//! | `tuning` | how long boxes are, and whether to use Verlet lists |
//!
//! The last three are caches: they can be rebuilt from the first at any time, and no bit of a run
//! depends on them. `prediction` reads the parts, and `engine` runs them.

mod admit;
mod bodies;
pub(crate) mod builder;
pub(crate) mod contact;
pub(crate) mod engine;
mod guards;
mod neighbours;
mod particles;
mod prediction;
mod queue;
pub(crate) mod report;
mod response;
#[expect(clippy::module_inception, reason = "each front is in a file of its own name")]
pub(crate) mod stepper;
mod tuning;
