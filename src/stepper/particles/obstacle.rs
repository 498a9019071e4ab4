//! The shapes of obstacles and half-spaces.
//!
//! An obstacle's flight is that of its position as it would be had it never turned. Its pivot is at a
//! constant arm from there, and all its turning is one rotation about that. So the shape keeps its bits.

use super::particle::BodyDefinition;
use crate::geometry::{Aabb, Collider, Pose, Surface};
use crate::narrow_phase::mesh::pair::Placed;
use crate::support::math::Vec3;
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
