//! Scenes and oracles shared by sweptgrid's tests, benchmarks, examples and fuzz targets.

pub mod brute;
pub mod data;
pub mod fluid;
pub mod layouts;
pub mod random;
pub mod scenes;
