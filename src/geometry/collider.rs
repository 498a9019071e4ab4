//! A shape with a pose: the form that the narrow phase works on.

use super::aabb::Aabb;
use super::convex::{Convex, Core};
use super::mapped::Mapped;
use super::pose::{Pose, frame_around, rotation_about};
use super::scalar::{Scalar, widen3};
use super::shape::{Shape, any_mesh, place};
use crate::support::math::{Vec3, direction, length_and_direction, max_norm};
use crate::support::simd::inlined;
use alloc::{borrow::Cow, sync::Arc};
use core::array::from_fn;
use nalgebra::Matrix3;

/// A shape in its own frame, and where that frame lies. A query is taken into the frame, and its
/// answer back out.
#[derive(Clone, Debug)]
pub(crate) struct Collider<'a> {
    pub shape: Convex<'a>,
    pub pose: Pose,
}

impl<'a> Collider<'a> {
    /// `body` is the pose of the body that has this shape. A mesh isn't convex, and gives its box.
    #[inline(always)]
    pub fn new<T: Scalar>(shape: &'a Shape<T>, body: &Pose) -> Self {
        let from_first = inlined(
            #[inline(always)]
            |points: &[_], at: usize| widen3(points[at]) - widen3(points[0]),
        );
        let at_first = inlined(
            #[inline(always)]
            |points| Pose { translation: place(points, body)(0), ..*body },
        );
        match shape {
            Shape::Sphere { radius } => Self::ball(body.translation, radius.widen()),
            // The normal is turned here, once, so that every test sees the very same plane.
            Shape::HalfSpace { normal } => {
                let normal = body.vector_to_world(&direction(&widen3(*normal)).unwrap_or_else(Vec3::x));
                Self::half_space(body.translation, normal)
            }
            Shape::Cuboid { half_extents } => {
                Self { shape: Convex::sharp(Core::Cuboid { half_extents: widen3(*half_extents) }), pose: *body }
            }
            Shape::Capsule { ends, radius } => Self {
                shape: Convex { core: Core::Segment { end: from_first(ends, 1) }, radius: radius.widen() },
                pose: at_first(ends),
            },
            Shape::Triangle { vertices } => Self {
                shape: Convex::sharp(Core::Triangle([Vec3::zeros(), from_first(vertices, 1), from_first(vertices, 2)])),
                pose: at_first(vertices),
            },
            Shape::Cylinder { ends, radius } => {
                let (height, axis) = length_and_direction(&from_first(ends, 1));
                let frame = frame_around(&axis.unwrap_or_else(Vec3::y));
                let middle = place(ends, body)(0) + body.vector_to_world(&from_first(ends, 1)) * 0.5;
                Self {
                    shape: Convex::sharp(Core::Cylinder { half_height: 0.5 * height, radius: radius.widen() }),
                    pose: Pose { translation: middle, rotation: Some(body.rotation.map_or(frame, |own| own * frame)) },
                }
            }
            Shape::Hull { hull } => Self::mapped(&hull.mapped, body),
            Shape::Custom { support_map } => Self::mapped(&support_map.mapped, body),
            any_mesh!(surface) => Self::around(&surface.tree.bounds, body),
        }
    }

    /// A cuboid that holds a box of the frame with this pose, rounding included.
    #[inline]
    pub fn around(aabb: &Aabb<f64>, pose: &Pose) -> Self {
        let (centre, half) = (aabb.centre(), aabb.size() * 0.5);
        let translation = pose.point_to_world(&centre);
        let slack = 8.0 * f64::EPSILON * (max_norm(&centre) + max_norm(&half) + max_norm(&translation));
        let core = Core::Cuboid { half_extents: half.add_scalar(slack) };
        Self { shape: Convex::sharp(core), pose: Pose { translation, ..*pose } }
    }

    #[inline(always)]
    fn mapped(mapped: &'a Arc<Mapped>, body: &Pose) -> Self {
        Self {
            shape: Convex::sharp(Core::Mapped { mapped: Cow::Borrowed(mapped), scale: 1.0 }),
            pose: Pose { translation: body.point_to_world(&mapped.centre), ..*body },
        }
    }

    /// One that doesn't borrow from its body.
    pub fn detached(&self) -> Collider<'static> {
        Collider { shape: self.shape.detached(), pose: self.pose }
    }

    #[inline]
    pub fn ball(centre: Vec3, radius: f64) -> Self {
        Self { shape: Convex { core: Core::Point, radius }, pose: Pose::at(centre) }
    }

    #[inline]
    pub fn half_space(point: Vec3, normal: Vec3) -> Self {
        Self { shape: Convex::sharp(Core::HalfSpace { normal }), pose: Pose::at(point) }
    }

    pub fn of_box<T: Scalar>(aabb: &Aabb<T>) -> Self {
        let half_extents = widen3(aabb.max) * 0.5 - widen3(aabb.min) * 0.5;
        Self { shape: Convex::sharp(Core::Cuboid { half_extents }), pose: Pose::at(aabb.centre()) }
    }

    /// The origin of its frame: a ball's centre, and some point in the box of any other core.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.pose.translation
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        matches!(self.shape.core, Core::Point)
    }

    /// In the world, if it is a half-space.
    #[inline]
    pub fn plane_normal(&self) -> Option<Vec3> {
        if let Core::HalfSpace { normal } = self.shape.core { Some(normal) } else { None }
    }

    /// The point of its core that lies farthest along `toward`.
    #[inline]
    pub fn support(&self, toward: &Vec3) -> Vec3 {
        self.pose.point_to_world(&self.shape.core.central_support(&self.pose.vector_to_local(toward)))
    }

    /// The radius of a ball around `centre` that holds it.
    pub fn bounding_radius(&self, centre: &Vec3) -> f64 {
        self.shape.core.bounding_radius(&self.pose.point_to_local(centre)) + self.shape.radius
    }

    /// Its box, within a few roundings. Not for a half-space.
    pub fn rough_bounds(&self) -> Aabb<f64> {
        let side = |sign: f64| from_fn(|a| self.support(&Vec3::ith(a, sign))[a] + sign * self.shape.radius);
        Aabb { min: side(-1.0), max: side(1.0) }
    }

    /// As seen from `origin`, with every length times `scale`.
    #[inline]
    pub fn relative_to(&self, origin: &Vec3, scale: f64) -> Collider<'_> {
        Collider {
            shape: self.shape.scaled(scale),
            pose: Pose { translation: (self.origin() - origin) * scale, ..self.pose },
        }
    }

    /// Turned about the origin by a rotation vector.
    pub fn turned(&self, turn: &Vec3) -> Self {
        let (angle, Some(axis)) = length_and_direction(turn) else { return self.clone() };
        self.rotated(rotation_about(&axis, angle))
    }

    /// Turned about the origin.
    pub fn rotated(&self, rotation: Matrix3<f64>) -> Self {
        let translation = rotation * self.origin();
        match self.plane_normal() {
            Some(normal) => Self::half_space(translation, rotation * normal),
            None => {
                let rotation = Some(self.pose.rotation.map_or(rotation, |own| rotation * own));
                Self { shape: self.shape.clone(), pose: Pose { translation, rotation } }
            }
        }
    }

    /// The largest length in it as seen from `origin`, within a small factor.
    #[inline(always)]
    pub fn magnitude_from(&self, origin: &Vec3) -> f64 {
        max_norm(&(self.origin() - origin)) + self.shape.core.magnitude() + self.shape.radius
    }
}
