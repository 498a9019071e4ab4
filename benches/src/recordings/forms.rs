//! The two forms in which a collider is recorded, and what each contender makes of them.

use bytemuck::{Pod, Zeroable};
use rapier3d::prelude as rapier;
use sweptgrid::nalgebra::{Quaternion, UnitQuaternion};
use sweptgrid::{Aabb, Bounded, RigidBody};

pub trait Form: Pod + PartialEq {
    type Body: Bounded<f32> + Clone + Sync;
    const EXTENSION: &str;
    /// How far our broadphase looks ahead.
    const DT: f32;

    fn of(collider: &rapier::Collider, parent: Option<&rapier::RigidBody>) -> Self;
    fn shifted(self, by: rapier::Vector) -> Self;
    fn ours(self, fixed: bool) -> Self::Body;
    fn shape(self) -> rapier::SharedShape;
    fn theirs(self) -> Input;
}

/// What rapier is told of a collider that has changed.
pub enum Input {
    Box(rapier::Aabb),
    Pose(rapier::Pose),
}

#[derive(Clone, Copy)]
pub struct Collider {
    pub aabb: Aabb<f32>,
    pub fixed: bool,
}

impl Bounded<f32> for Collider {
    #[inline]
    fn aabb(&self) -> Aabb<f32> {
        self.aabb
    }

    #[inline]
    fn is_fixed(&self) -> bool {
        self.fixed
    }
}

/// A collider's tight box.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    min: [f32; 3],
    max: [f32; 3],
}

impl Form for Bounds {
    type Body = Collider;
    const EXTENSION: &str = "boxes";
    const DT: f32 = 0.0;

    fn of(collider: &rapier::Collider, _: Option<&rapier::RigidBody>) -> Self {
        let aabb = collider.compute_aabb();
        Self { min: aabb.mins.into(), max: aabb.maxs.into() }
    }

    fn shifted(self, by: rapier::Vector) -> Self {
        let [min, max] = [self.min, self.max].map(|corner| (rapier::Vector::from(corner) + by).into());
        Self { min, max }
    }

    fn ours(self, fixed: bool) -> Collider {
        Collider { aabb: Aabb::new(self.min, self.max), fixed }
    }

    /// rapier never looks at it.
    fn shape(self) -> rapier::SharedShape {
        rapier::SharedShape::ball(0.5)
    }

    fn theirs(self) -> Input {
        Input::Box(rapier::Aabb::new(self.min.into(), self.max.into()))
    }
}

const BALL: u32 = 0;
const CAPSULE: u32 = 1;
const CUBOID: u32 = 2;

/// A collider as a moving shape. One that `RigidBody` lacks is its oriented bounding cuboid, for both sides.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Motion {
    shape: u32,
    /// Of its box in its own frame, where a capsule lies along y.
    half_extents: [f32; 3],
    centre: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    spin: [f32; 3],
}

impl Form for Motion {
    type Body = RigidBody<f32>;
    const EXTENSION: &str = "bodies";
    const DT: f32 = super::DT;

    fn of(collider: &rapier::Collider, parent: Option<&rapier::RigidBody>) -> Self {
        let (local, pose) = (collider.shape().compute_local_aabb(), collider.position());
        let centre = pose.transform_point(local.center());
        Self {
            shape: match collider.shape().shape_type() {
                rapier::ShapeType::Ball => BALL,
                rapier::ShapeType::Capsule => CAPSULE,
                _ => CUBOID,
            },
            half_extents: local.half_extents().into(),
            centre: centre.into(),
            rotation: pose.rotation.to_array(),
            velocity: parent.map_or([0.0; 3], |body| body.velocity_at_point(centre).into()),
            spin: parent.map_or([0.0; 3], |body| body.angvel().into()),
        }
    }

    fn shifted(self, by: rapier::Vector) -> Self {
        Self { centre: (rapier::Vector::from(self.centre) + by).into(), ..self }
    }

    fn ours(self, fixed: bool) -> RigidBody<f32> {
        let [radius, height, _] = self.half_extents;
        let body = match self.shape {
            BALL => RigidBody::sphere([0.0; 3], radius),
            CAPSULE => RigidBody::capsule([0.0, radius - height, 0.0], [0.0, height - radius, 0.0], radius),
            _ => RigidBody::cuboid([0.0; 3], self.half_extents),
        };
        let body = body
            .with_position(self.centre)
            .with_rotation(UnitQuaternion::new_unchecked(Quaternion::from(self.rotation)))
            .with_velocity(self.velocity)
            .with_angular_velocity(self.spin);
        if fixed { body.fixed() } else { body }
    }

    fn shape(self) -> rapier::SharedShape {
        let [x, y, z] = self.half_extents;
        match self.shape {
            BALL => rapier::SharedShape::ball(x),
            CAPSULE => rapier::SharedShape::capsule_y(y - x, x),
            _ => rapier::SharedShape::cuboid(x, y, z),
        }
    }

    fn theirs(self) -> Input {
        Input::Pose(rapier::Pose::from_parts(self.centre.into(), rapier::Rotation::from_array(self.rotation)))
    }
}
