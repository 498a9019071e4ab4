//! One shape that turns about its pivot.

use crate::geometry::{Collider, Convex, Core, Pose, cuboid_vertex, frame_around, rotation_about};
use crate::narrow_phase::mover::Mover;
use crate::support::math::{Vec3, length, length_and_direction, max};
use core::f64::consts::TAU;
use nalgebra::Matrix3;

pub(super) struct Turner<'a> {
    pub shape: &'a Convex<'a>,
    /// At time 0.
    rotation: Matrix3<f64>,
    /// In the shape's frame.
    pub pivot: Vec3,
    pub spin: Vec3,
    pub rate: f64,
    axis: Vec3,
    /// How far the core reaches from the pivot. Zero for a half-space, whose own plane is used.
    pub arm: f64,
    /// How far it reaches from the axis. It is the arm until `revolve` is called.
    pub radial: f64,
}

impl<'a> Turner<'a> {
    #[inline]
    pub fn new(Mover { collider, pivot, spin, .. }: &'a Mover<'a>) -> Self {
        let (pivot, (rate, axis)) = (collider.pose.point_to_local(pivot), length_and_direction(spin));
        let arm = if collider.plane_normal().is_some() { 0.0 } else { collider.shape.core.bounding_radius(&pivot) };
        let (shape, rotation, axis) = (&collider.shape, collider.pose.matrix(), axis.unwrap_or_else(Vec3::y));
        Self { shape, rotation, pivot, spin: *spin, rate, axis, arm, radial: arm }
    }

    #[inline]
    pub fn rotation_at(&self, time: f64) -> Matrix3<f64> {
        if self.rate * time == 0.0 {
            self.rotation
        } else {
            rotation_about(&self.axis, self.rate * time) * self.rotation
        }
    }

    /// Of the core when it is so turned, from the pivot.
    #[inline(always)]
    pub fn support(&self, rotation: &Matrix3<f64>, toward: &Vec3) -> Vec3 {
        rotation * (self.shape.core.support(&rotation.tr_mul(toward)) - self.pivot)
    }

    /// A shape that holds this one at all times, from the pivot: the least cylinder around its
    /// axis, or itself if it doesn't spin. `None` for a half-space that does. A hull or a support
    /// function is measured from so many sides.
    pub fn revolve(&mut self, sides: u16) -> Option<Collider<'a>> {
        if self.rate == 0.0 {
            let pose = Pose { translation: self.rotation * -self.pivot, rotation: Some(self.rotation) };
            return Some(Collider { shape: self.shape.scaled(1.0), pose });
        }
        let (frame, own_axis) = (frame_around(&self.axis), self.rotation.tr_mul(&self.axis));
        let height = |toward: Vec3| self.support(&self.rotation, &toward).dot(&toward);
        let off_axis = |far: f64, point: &Vec3| max(length(&(point - self.pivot).cross(&own_axis)), far);
        let farthest = |points: &[Vec3]| points.iter().fold(0.0, off_axis);
        let radial = match &self.shape.core {
            Core::HalfSpace { .. } => return None,
            Core::Point => farthest(&[Vec3::zeros()]),
            Core::Segment { end } => farthest(&[Vec3::zeros(), *end]),
            Core::Triangle(vertices) => farthest(vertices),
            Core::Cuboid { half_extents } => {
                farthest(&[0, 1, 2, 3, 4, 5, 6, 7].map(|k| cuboid_vertex(half_extents, k)))
            }
            Core::Cylinder { half_height, radius } => {
                farthest(&[-1.0, 1.0].map(|end| Vec3::y() * (end * half_height))) + radius
            }
            Core::Mapped { .. } => {
                let side = |k: u16| libm::sincos(TAU * f64::from(k) / f64::from(sides));
                let heights = (0..sides).map(side).map(|(sine, cosine)| height(frame * Vec3::new(cosine, 0.0, sine)));
                heights.fold(0.0, max) / libm::cos(0.5 * TAU / f64::from(sides))
            }
        };
        let (top, bottom) = (height(self.axis), -height(-self.axis));
        self.radial = radial.min(self.radial);
        let core = Core::Cylinder { half_height: 0.5 * (top - bottom), radius: self.radial };
        let pose = Pose { translation: self.axis * (0.5 * (top + bottom)), rotation: Some(frame) };
        Some(Collider { shape: Convex { core, radius: self.shape.radius }, pose })
    }
}
