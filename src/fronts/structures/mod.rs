//! The classic broadphases beside the grid, behind one trait, so that you can choose by measuring.
//!
//! They take plain boxes, and all give the same pairs and box queries.
//!
//! ```
//! use sweptgrid::structures::{Bvh, Structure, SweepAndPrune};
//! use sweptgrid::{Aabb, SpatialHashGrid};
//!
//! fn try_out(mut structure: impl Structure<f32>) -> sweptgrid::Result<()> {
//!     structure.update(&[0.0, 0.5, 9.0].map(|x| Aabb::new([x; 3], [x + 1.0; 3])))?;
//!     let tested = structure.find_pairs(|i, j| assert_eq!((i, j), (0, 1)));
//!     println!("{} tested {tested} boxes", structure.name());
//!     Ok(())
//! }
//!
//! try_out(SpatialHashGrid::default())?;
//! try_out(SweepAndPrune::default())?;
//! try_out(Bvh::default())?;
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
