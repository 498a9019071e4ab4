//! The event-driven stepper: the last stage of the pipeline.
//!
//! | part | owns |
//! |---|---|
//! | `particles` | the physical state: time, flights, spins, masses, shapes, lasting contacts, sensor overlaps |
//! | `response` | the guards' settings and the totals |
//! | `neighbours` | boxes, Verlet lists, envelopes and the index of fixed obstacles |
//! | `queue` | the next two events of each body |
//! | `tuning` | how long boxes are, their coordinates, and whether to use Verlet lists |
//!
//! The last three are caches: they can be rebuilt from the first at any time, and no bit of a run
//! depends on them. `prediction` reads the parts, `contacts` solves what lasts, and `engine` runs them.

pub(crate) mod admit;
mod bodies;
pub(crate) mod builder;
pub(crate) mod contact;
mod contacts;
pub(crate) mod engine;
mod neighbours;
pub(crate) mod particles;
mod prediction;
mod queue;
pub(crate) mod report;
pub(crate) mod response;
pub(crate) mod snapshot;
#[expect(clippy::module_inception, reason = "each front is in a file of its own name")]
pub(crate) mod stepper;
mod tuning;
