//! Questions about bodies: what is here, what is nearest, and what a ray hits.

mod casts;
mod grid;
mod ray;
mod regions;
mod source;

pub use ray::{Ray, RayHit};
pub use regions::NearestHit;
pub use source::{Query, Searchable};

pub(crate) use source::sealed::Source;
