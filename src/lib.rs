//! A 3D collision broadphase that never misses a contact.
//!
//! | you want | use |
//! |---|---|
//! | overlapping pairs, rebuilt each step | [`SpatialHashGrid`] |
//! | when, where and along which normal bodies first touch | [`Sweep`] |
//! | rays, shape casts, overlaps and a camera's frustum | [`Query`] |
//! | lasting pairs by key, with began and ended | [`BroadPhase`] |
//! | exact motion of hard spheres that bounce, roll, pile up and jam | [`Stepper`] |
//! | when the vertices, edges and faces of cloth first touch | [`deforming`] |
//! | neighbours of points, open or in any periodic box | [`PointGrid`], [`NeighbourLists`] |
//!
//! They take [`RigidBody`]s, plain [`Aabb`]s, or your own type through [`Bounded`], in `f32` or
//! `f64`. Points and vectors go in as `[T; 3]` or as [`nalgebra`]'s types, and come out as
//! nalgebra's. Work runs in the current rayon pool, and on the calling thread where that is faster.
//! The output is the same on any thread count and instruction set.
//!
//! ```
//! use sweptgrid::{RigidBody, SpatialHashGrid};
//!
//! let bodies = [
//!     RigidBody::sphere([0.0, 50.0, 0.0], 0.01).with_velocity([0.0, -6000.0, 0.0]),
//!     RigidBody::triangle([-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [0.0, 0.0, 1.0]).fixed(),
//! ];
//! let mut grid = SpatialHashGrid::<f32>::default();
//! grid.populate_swept(&bodies, 1.0 / 60.0)?;
//! grid.for_each_pair(|i, j| assert_eq!((i, j), (0, 1)));
//! # Ok::<(), sweptgrid::Error>(())
//! ```
//!
//! | feature | what it adds |
//! |---|---|
//! | `std` (default) | Chooses the instruction set at run time. Without it the crate is `no_std` with `alloc`, and uses the one that it was compiled for. |
//! | `parallel` (default) | Threads, through rayon. |
//! | `glam032`, `glam033`, `mint` | Their vectors go in as they are, and come out with `.into()`. |
//! | `serde` | Bodies, boxes, filters, pairs, events, and a whole `BroadPhase` or `Stepper`, in a versioned form. |
//! | `structures` | Brute force, sweep and prune, an octree and a BVH, to compare with the grid. |

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod fronts;
mod geometry;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod narrow_phase;
mod spatial;
mod stepper;
#[cfg(feature = "serde")]
mod stored;
mod support;

pub use error::{BodyName, Error, Result};
pub use fronts::broadphase::stats::BroadPhaseStats;
pub use fronts::broadphase::{broad_phase::BroadPhase, keyed_event::KeyedEvent, pairs::PairId};
pub use fronts::debug_box::{DebugBox, DebugBoxKind};
pub use fronts::deforming;
pub use fronts::grid::spatial_hash_grid::SpatialHashGrid;
pub use fronts::grid::stats::{GridStats, LevelStats};
pub use fronts::points::crowd::{Crowd, CrowdCell};
pub use fronts::points::lists::{neighbour_lists::NeighbourLists, rules::PairRules};
pub use fronts::points::near::{Filled, PointHit};
pub use fronts::points::{key::spatial_key, point_grid::PointGrid};
pub use fronts::queries::query::{Query, Searchable};
pub use fronts::queries::ray::{Ray, RayHit};
pub use fronts::queries::regions::NearestHit;
pub use fronts::queries::shapes::ShapeHit;
#[cfg(feature = "structures")]
pub use fronts::structures;
pub use fronts::sweep::Sweep;
pub use geometry::{Aabb, BodyKind, Boundary, Bounded, ConvexHull, Filter, Pair, RigidBody, Scalar, Shape, SupportMap};
pub use geometry::{Ghosts, HeightField, TriangleMesh, check_body};
pub use nalgebra;
pub use narrow_phase::approach::{Approach, closest_approach};
pub use narrow_phase::event::{Event, EventKind};
pub use narrow_phase::{impact::time_of_impact, swept_bounds::swept_overlap, tolerances::Tolerances};
pub use stepper::{builder::StepperBuilder, contact::Contact, report::Report, snapshot::Snapshot, stepper::Stepper};
pub use support::flow::Flow;

/// Runs the examples in the README and the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/deforming.md")]
    struct Deforming;
    #[doc = include_str!("../docs/meshes.md")]
    struct Meshes;
    #[doc = include_str!("../docs/particles.md")]
    struct Particles;
    #[doc = include_str!("../docs/queries.md")]
    struct Queries;
    #[doc = include_str!("../docs/shapes.md")]
    struct Shapes;
    #[doc = include_str!("../docs/solver.md")]
    struct Solver;
    #[doc = include_str!("../docs/stepper.md")]
    struct Stepper;
}
