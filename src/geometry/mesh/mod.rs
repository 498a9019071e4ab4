//! Triangle meshes and height fields, in their own frames.
//!
//! Both are a [`surface`]: triangles under a [`tree`] of boxes. A triangle's *index* is the caller's
//! number for it, and its *offset* is where it lies in the tree's order.

mod build;
pub(super) mod height_field;
mod node;
pub(super) mod surface;
pub(super) mod tree;
pub(super) mod triangle_mesh;
