//! Two elements of a deforming mesh, whose points move in straight lines.
//!
//! [`first_time`] takes a pair through the stages. [`sieve`], [`cubic`] and [`march`] work in `f64`, and answer only
//! what their error bounds prove. [`exact`] takes the rest, in integers. `docs/deforming.md` has the argument.

mod cubic;
pub(crate) mod elements;
mod exact;
pub(crate) mod first_time;
mod integer;
mod lattice;
mod march;
mod offsets;
mod polynomial;
mod roots;
pub(crate) mod sieve;
