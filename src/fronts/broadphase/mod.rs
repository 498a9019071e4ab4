//! A broadphase that keeps its bodies and pairs from step to step.
//!
//! | stage | files | holds |
//! |---|---|---|
//! | bodies | `key_table`, `bodies`, `edit`, `nudge` | the caller's keys and values, by slot |
//! | proxies | `corners`, `footprint`, `fat_box`, `proxies`, `filing`, `upkeep` | a fat box for each slot, in a tree |
//! | candidates | `links`, `pace`, `step`, `budget`, `search`, `rebuild`, `fast`, `relink`, `retest` | a link for each two bodies that may be a pair |
//! | pairs | `pairs`, `update`, `commit` | the links that have an id |
//! | events | `events`, `sensors` | what the pairs do during the step |

mod bodies;
pub(crate) mod broad_phase;
mod budget;
mod commit;
mod corners;
mod edit;
mod events;
mod fast;
mod fat_box;
mod filing;
mod footprint;
mod key_table;
pub(crate) mod keyed_event;
mod links;
mod nudge;
mod origin;
mod pace;
pub(crate) mod pairs;
mod proxies;
mod queries;
mod rebuild;
mod relink;
mod retest;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod scratch;
mod search;
mod sensor_events;
pub(crate) mod sensors;
pub(crate) mod stats;
mod step;
mod update;
mod upkeep;
#[cfg(feature = "internals")]
mod validate;
