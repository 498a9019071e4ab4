//! Questions about bodies: what is here, what is nearest, and what a ray or a shape hits.

mod batch;
mod casts;
mod grid;
mod half_spaces;
pub(crate) mod query;
pub(crate) mod ray;
pub(crate) mod regions;
pub(crate) mod shapes;
