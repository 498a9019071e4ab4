//! Broadphase.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod broadphase;
mod continuous;
mod error;
mod geometry;
mod grid;
#[cfg(all(test, feature = "parallel"))]
mod golden;
mod instances;
mod points;
mod query;
mod stepper;
mod support;

pub use broadphase::{BroadPhase, KeyedEvent, PairId};
pub use continuous::{Approach, Event, EventKind, Sweep, closest_approach, time_of_impact};
pub use error::{BodyName, Error, Result};
pub use geometry::{Aabb, BodyKind, Boundary, Bounded, Filter, Pair, RigidBody, Scalar, Shape, swept_overlap};
pub use grid::{GridStats, LevelStats, SpatialHashGrid};
#[doc(hidden)]
pub use instances::__instances;
pub use nalgebra;
pub use points::{Crowd, CrowdCell, Filled, NeighbourLists, PointGrid, PointHit, spatial_key};
pub use query::{NearestHit, Query, Ray, RayHit, Searchable};
pub use stepper::{Contact, Report, Stepper, StepperBuilder};
pub use support::flow::Flow;
