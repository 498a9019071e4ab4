//! The shapes of obstacles and half-spaces.
//!
//! An obstacle's flight is that of its position as it would be had it never turned. Its pivot is at a
//! constant arm from there, and all its turning is one rotation about that. So the shape keeps its bits.

use super::particle::BodyDefinition;
use crate::geometry::{Aabb, Collider, Core, Pose, Surface};
use crate::narrow_phase::mesh::pair::Placed;
use crate::support::math::{Vec3, length_and_direction, max_norm};
use alloc::{boxed::Box, sync::Arc};
use nalgebra::UnitQuaternion;

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// With its frame at the origin.
    pub collider: Collider<'static>,
    /// With its pose, as seen from there. The collider is then its box.
    pub mesh: Option<Box<(Arc<Surface>, Pose)>>,
    /// From the flight's position to that frame.
    pub offset: Vec3,
    /// From the flight's position to the pivot.
    pub arm: Vec3,
    /// From the flight's position.
    pub bounds: Aabb<f64>,
}

/// An obstacle after a turn. The fields are as an `Obstacle`'s.
pub(crate) struct Placement<'a> {
    pub collider: Collider<'a>,
    pub mesh: Option<Placed<'a>>,
    pub offset: Vec3,
}

impl Obstacle {
    pub fn new(BodyDefinition { collider, mesh, position, pivot, .. }: BodyDefinition) -> Self {
        let seen = |pose: Pose| Pose { translation: pose.translation - collider.origin(), ..pose };
        Self {
            collider: collider.relative_to(&collider.origin(), 1.0).detached(),
            mesh: mesh.map(|(surface, pose)| Box::new((surface, seen(pose)))),
            offset: collider.origin() - position,
            arm: pivot - position,
            bounds: collider.relative_to(&position, 1.0).rough_bounds(),
        }
    }

    /// Whether no turn changes the space that it fills.
    #[inline(always)]
    pub fn is_round(&self) -> bool {
        self.collider.is_ball() && self.arm == Vec3::zeros()
    }

    /// Whether it is a solid of revolution about this axis through its pivot, as a roller or a turntable is.
    pub fn is_round_about(&self, axis: &Vec3) -> bool {
        let (Collider { shape, pose }, axis) = (&self.collider, length_and_direction(axis).1.unwrap_or_default());
        let is_along = |line: Vec3, scale: f64| max_norm(&line.cross(&axis)) <= 16.0 * f64::EPSILON * scale;
        let is_centred = || is_along(self.offset - self.arm, max_norm(&self.bounds.size()));
        match shape.core {
            Core::HalfSpace { normal } => is_along(normal, 1.0),
            Core::Point => is_centred(),
            Core::Segment { end } => is_along(pose.vector_to_world(&end), max_norm(&end)) && is_centred(),
            Core::Cylinder { .. } => is_along(pose.vector_to_world(&Vec3::y()), 1.0) && is_centred(),
            _ => false,
        }
    }

    #[inline(never)]
    pub fn turned(&self, turn: &UnitQuaternion<f64>) -> Placement<'_> {
        let collider = self.collider.relative_to(&Vec3::zeros(), 1.0);
        let mesh = self.mesh.as_deref().map(|(surface, pose)| Placed { surface, pose: *pose });
        let Some(rotation) = Pose::new(Vec3::zeros(), turn).rotation.filter(|_| !self.is_round()) else {
            return Placement { collider, mesh, offset: self.offset };
        };
        let turned =
            |pose: Pose| Pose { translation: rotation * pose.translation, rotation: Some(rotation * pose.matrix()) };
        Placement {
            collider: collider.rotated(rotation),
            mesh: mesh.map(|mesh| Placed { pose: turned(mesh.pose), ..mesh }),
            offset: self.arm + rotation * (self.offset - self.arm),
        }
    }

    /// From the flight's position to the body's, after a turn.
    pub fn swing(&self, turn: &UnitQuaternion<f64>) -> Vec3 {
        self.arm - turn * self.arm
    }
}
