//! Scalars, boxes, shapes, bodies and filters, and their validation.

mod aabb;
mod body;
mod boundary;
mod bounded;
mod filter;
mod motion;
mod pair;
mod plane;
mod scalar;
mod shape;
mod solid;

pub use aabb::Aabb;
pub use body::{BodyKind, RigidBody};
pub use boundary::Boundary;
pub use bounded::Bounded;
pub use filter::Filter;
pub use motion::swept_overlap;
pub use pair::Pair;
pub use scalar::Scalar;
pub use shape::Shape;

pub(crate) use boundary::Periods;
pub(crate) use bounded::{check_body, check_step, checked_aabb};
pub(crate) use filter::Tag;
pub(crate) use motion::{Extent, MovingBox};
pub(crate) use plane::MovingPlane;
pub(crate) use scalar::{narrow3, sealed::Float, widen3};
pub(crate) use solid::{Cuboid, Solid};
