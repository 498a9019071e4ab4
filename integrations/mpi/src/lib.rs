//! sweptgrid across the ranks of an MPI job.
//!
//! Each rank holds a [`Shard`] of the bodies, each with a global id. [`Bodies`] finds their pairs and dated events, and
//! [`Particles`] their neighbour lists. Over all ranks those are exactly what one process finds with the bodies in
//! order of id, each once.
//!
//! Each search splits space by body count, moves the bodies to the ranks that own their places, and gives each rank
//! *ghosts*: copies of the others' bodies that its own may touch.
//!
//! A call that is *collective* must be made by every rank, in the same order. If it fails on one, it gives the same
//! [`Error`] on all, and every body is still on some rank.
//!
//! ```no_run
//! use mpi::traits::Communicator;
//! use sweptgrid::RigidBody;
//! use sweptgrid_mpi::{Bodies, Shard};
//!
//! let universe = mpi::initialize().expect("MPI starts once");
//! let mut shard = Shard::new(&universe.world());
//! let rank = universe.world().rank();
//! let x = 10.0 * f64::from(rank);
//! shard.insert(rank as u64, RigidBody::sphere([x, 0.0, 0.0], 0.5).with_velocity([-x, 0.0, 0.0]));
//! for event in Bodies::default().events(&mut shard, 1.0)? {
//!     println!("rank {rank} has {:?} meet at {}", event.pair.ids, event.time);
//! }
//! # Ok::<(), sweptgrid_mpi::Error>(())
//! ```

mod bodies;
mod cuts;
mod error;
mod particles;
mod ranks;
mod shard;
mod space;

pub use bodies::{Bodies, GlobalEvent, GlobalPair};
pub use error::{Error, Result};
pub use mpi;
pub use particles::{Particle, Particles};
pub use shard::Shard;
