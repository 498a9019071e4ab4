//! Broadphase.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod geometry;
mod grid;
mod support;

pub use error::{BodyName, Error, Result};
pub use geometry::{Aabb, BodyKind, Boundary, Bounded, Filter, Pair, RigidBody, Scalar, Shape, swept_overlap};
pub use grid::{GridStats, LevelStats, SpatialHashGrid};
pub use nalgebra;
pub use support::flow::Flow;
