//! Scenes and oracles shared by sweptgrid's tests, benchmarks, examples and fuzz targets.

pub mod bodies;
pub mod brute;
#[cfg(feature = "checks")]
pub mod checks;
pub mod cloth;
pub mod course;
pub mod data;
pub mod distance;
pub mod elements;
pub mod encounter;
pub mod exact;
pub mod figure;
pub mod fluid;
pub mod gap;
pub mod integer;
pub mod layouts;
pub mod naive;
pub mod outline;
pub mod polytope;
pub mod random;
pub mod scenes;
pub mod solid;
pub mod specimen;
#[cfg(feature = "checks")]
pub mod stepping;
