//! Verlet neighbour lists.
//!
//! `listing` says which entries there are. `cells`, `scan` and `around` find them where the points suit one size of cell, and
//! `links` does anywhere else. `table` lays them out, and `drift` says how long they last.

mod around;
mod cells;
mod drift;
mod links;
mod listing;
pub(crate) mod neighbour_lists;
pub(crate) mod rules;
mod scan;
mod table;
