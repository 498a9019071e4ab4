//! The classic broadphases beside the grid, behind one trait, so that you can choose by measuring.
//!
//! They take plain boxes, and all give the same pairs and box queries.
//!
//! ```
//! use std::ops::ControlFlow;
//! use sweptgrid::structures::{Bvh, Structure, SweepAndPrune};
//! use sweptgrid::{Aabb, SpatialHashGrid};
//!
//! let boxes = [0.0f32, 0.5, 9.0].map(|x| Aabb::new([x; 3], [x + 1.0; 3]));
//! let all: [Box<dyn Structure<f32>>; 3] =
//!     [Box::new(SpatialHashGrid::default()), Box::new(SweepAndPrune::default()), Box::new(Bvh::default())];
//! for mut structure in all {
//!     structure.update(&boxes)?;
//!     let tested = structure.find_pairs(&mut |i, j| ControlFlow::Continue(assert_eq!((i, j), (0, 1))));
//!     println!("{} tested {tested} boxes", structure.name());
//! }
//! # Ok::<(), sweptgrid::Error>(())
//! ```

mod brute;
mod bvh;
mod contract;
mod grid;
mod octree;
mod prune;

pub use brute::BruteForce;
pub use bvh::Bvh;
pub use contract::Structure;
pub use octree::LooseOctree;
pub use prune::SweepAndPrune;
