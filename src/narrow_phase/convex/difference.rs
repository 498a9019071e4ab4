//! The Minkowski difference of two shapes.

use super::simplex::Vertex;
use crate::geometry::{Collider, Convex, Core};
use crate::support::math::{Vec3, max, min, sqrt};
use nalgebra::Matrix3;

/// How near the bounds on a curved shape are brought, as a share of the smaller shape's size. Each
/// factor of four costs about a step, so bodies in `f32` stop well short of those in `f64`.
pub(crate) const CURVED_PRECISION: [f64; 2] = [6e-8, 1e-12];

/// The points of the first core less those of the second, in the frame of the first. The shapes
/// touch when the origin of the second's frame is within `radius` of it. Lengths must be moderate.
#[derive(Clone, Copy)]
pub(crate) struct Difference<'a> {
    pub first: &'a Core<'a>,
    pub second: &'a Core<'a>,
    /// Of the second's frame.
    pub rotation: Matrix3<f64>,
    pub radius: f64,
    /// The magnitudes of the two shapes, with their radii: added, and the lesser.
    pub magnitude: f64,
    pub smaller: f64,
    /// Bounds on a distance that are this near have met.
    pub precision: f64,
}

impl<'a> Difference<'a> {
    /// `distance` bounds the coordinates of the points that will be asked about.
    #[inline(always)]
    pub fn new([first, second]: [&'a Convex<'a>; 2], rotation: Matrix3<f64>, distance: f64, curved: f64) -> Self {
        let sizes = [first, second].map(|shape| shape.core.magnitude() + shape.radius);
        let (magnitude, smaller) = (sizes[0] + sizes[1], min(sizes[0], sizes[1]));
        let mut precision =
            f64::EPSILON * (16.0 * magnitude + 2.0 * distance) + 1e-40 + first.core.noise() + second.core.noise();
        if first.core.is_curved() | second.core.is_curved() {
            precision += max(curved * smaller, 1e-13 * magnitude);
        }
        let radius = first.radius + second.radius;
        Self { first: &first.core, second: &second.core, rotation, radius, magnitude, smaller, precision }
    }

    /// For a ball at `centre`, to the precision of an `f64`.
    pub fn with_ball(shape: &'a Convex<'a>, radius: f64, centre: &Vec3) -> Self {
        static POINT: Convex = Convex { core: Core::Point, radius: 0.0 };
        let set = Self::new([shape, &POINT], Matrix3::identity(), centre.abs().sum() + 8.0 * radius, 0.0);
        Self { radius: set.radius + radius, ..set }
    }

    /// With the origin of the second's frame in that of the first.
    #[inline(always)]
    pub fn between(a: &'a Collider<'a>, b: &'a Collider<'a>, curved: f64) -> (Self, Vec3) {
        let pose = b.pose.within(&a.pose);
        (Self::new([&a.shape, &b.shape], pose.matrix(), pose.translation.abs().sum(), curved), pose.translation)
    }

    #[inline(always)]
    pub fn support(&self, toward: &Vec3) -> Vertex {
        let on_first = self.first.support(toward);
        Vertex { point: on_first - self.rotation * self.second.support(&-self.rotation.tr_mul(toward)), on_first }
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        self.first.centre() - self.rotation * self.second.centre()
    }

    /// Of the rounded set, along a unit vector.
    pub fn width(&self, along: &Vec3) -> f64 {
        along.dot(&(self.support(along).point - self.support(&-along).point)) + 2.0 * self.radius
    }

    /// More than its width in any direction.
    pub fn span(&self) -> f64 {
        4.0 * (self.magnitude + self.precision)
    }

    /// How far a normal can be out, as an angle. A curved surface stays within the precision of its
    /// tangent for much longer than a face stays within that of a plane across it.
    pub fn normal_error(&self) -> f64 {
        let share = self.precision / max(self.smaller, 1e-3 * self.magnitude + self.precision);
        if self.first.is_curved() | self.second.is_curved() { 2.0 * sqrt(share) } else { min(4.0 * share, 1e-6) }
    }
}
