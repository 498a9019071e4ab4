//! What bodies are: scalars, boxes, shapes, poses and filters, and the checks of their fields.

mod aabb;
mod body;
mod boundary;
mod bounded;
mod bounds;
mod collider;
mod convex;
mod filter;
mod ghosts;
mod hull;
mod mapped;
mod material;
mod mesh;
mod pair;
mod periods;
mod pose;
mod quickhull;
mod rough;
mod scalar;
mod shape;
mod slant;
mod support_map;
mod tag;
mod vertex_tree;

pub use aabb::Aabb;
pub use body::{BodyKind, RigidBody};
pub use boundary::Boundary;
pub use bounded::{Bounded, check_body};
pub use filter::Filter;
pub use ghosts::Ghosts;
pub use hull::ConvexHull;
pub use mesh::{height_field::HeightField, triangle_mesh::TriangleMesh};
pub use pair::Pair;
pub use scalar::Scalar;
pub use shape::Shape;
pub use support_map::SupportMap;

pub(crate) use bounded::{check_fields, check_step, checked_aabb, collider_of, has_valid_fields, is_valid};
pub(crate) use collider::Collider;
pub(crate) use convex::{Convex, Core};
pub(crate) use material::Material;
pub(crate) use mesh::surface::Surface;
#[cfg(feature = "serde")]
pub(crate) use mesh::surface::weld;
pub(crate) use mesh::tree::{Leaf, Path, Visit};
pub(crate) use periods::{Image, Periods, images_in, opposite};
pub(crate) use pose::{Pose, frame_around, rotation_about};
pub(crate) use quickhull::TETRAHEDRON;
pub(crate) use rough::{Lanes, RoughBounds, aabb_of};
pub(crate) use scalar::{narrow3, sealed::Float, widen_limit, widen3};
pub(crate) use shape::{any_mesh, cuboid_vertex};
pub(crate) use slant::{Edges, reduce};
pub(crate) use tag::Tag;
