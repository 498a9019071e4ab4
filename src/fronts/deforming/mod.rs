//! Times of impact for meshes that deform, such as cloth.
//!
//! Each point moves in a straight line from its start at time 0 to its end at time 1. [`vertex_face`] and
//! [`edge_edge`] date one pair of elements, and a [`MeshSweep`] all those of a mesh. Touching counts.
//!
//! **No contact is missed and no time is late,** for any finite input: coplanar, parallel and degenerate elements
//! included. A time is early by at most a billionth of itself, plus 1e-30. Elements that come within 1e-30 of
//! their size of touching may count as touching. Their size is the greatest distance between their points at
//! either time, or the separation if that is more.
//!
//! ```
//! use sweptgrid::deforming::vertex_face;
//!
//! let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let time = vertex_face([[0.2, 0.2, 1.0], a, b, c], [[0.2, 0.2, -3.0], a, b, c])?;
//! assert!(time.is_some_and(|time| 0.249_999_999 < time && time <= 0.25));
//! # Ok::<(), sweptgrid::Error>(())
//! ```

mod candidates;
mod impact;
mod job;
mod mesh;
mod mesh_sweep;
mod pairs;

pub use impact::{ElementPair, Impact};
pub use mesh_sweep::MeshSweep;
pub use pairs::{edge_edge, edge_edge_within, vertex_face, vertex_face_within};
