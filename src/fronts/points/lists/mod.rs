//! Verlet neighbour lists.
//!
//! `listing` says which entries there are. `cells` and `scan` find them where the points suit one size of cell, and
//! `links` does anywhere else. `table` lays them out, and `drift` says how long they last.

mod cells;
mod drift;
mod links;
mod listing;
pub(crate) mod neighbour_lists;
pub(crate) mod rules;
mod scan;
mod table;
