//! Questions about bodies: what is here, what is nearest, and what a ray hits.

mod casts;
mod grid;
pub(crate) mod query;
pub(crate) mod ray;
pub(crate) mod regions;
