//! Pairs in which a body is a mesh or a height field.
//!
//! The other body is taken into the mesh's frame, so the triangles keep their bits at any pose and no
//! crack can open. That is a [`pair`]. [`near`] finds its *parts*: a triangle, with the other shape or
//! with one of its triangles. [`axes`] rules most of those out, and the rest are convex pairs like any
//! other. What is left for [`impact`] is to keep the cuts between triangles from showing, which
//! matters from a contact: [`start`] and [`sunk`] see to that for a convex shape, and [`retreat`] for two meshes.

mod apart;
mod axes;
mod ball;
mod candidates;
mod distance;
pub(crate) mod encounter;
mod feature;
mod impact;
mod near;
pub(crate) mod overlap;
pub(crate) mod pair;
mod passage;
pub(crate) mod ray;
mod retreat;
mod seam;
mod start;
mod sunk;
mod triangle;
mod visit;
