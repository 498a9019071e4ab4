//! Boxes, filters and bodies.

use super::{Restored, store_as};
use crate::geometry::{Aabb, BodyKind, Filter, RigidBody, Scalar, Shape};
use nalgebra::{Quaternion, UnitQuaternion};
use serde::{Deserialize, Serialize};

store_as!(AabbForm<T>: Aabb<T>, [T: Scalar]);
store_as!(FilterForm: Filter, []);
store_as!(BodyForm<T>: RigidBody<T>, [T: Scalar]);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Aabb", rename_all = "snake_case", deny_unknown_fields)]
enum AabbForm<T> {
    V1 { min: [T; 3], max: [T; 3] },
}

impl<T: Scalar> AabbForm<T> {
    fn from(&Aabb { min, max }: &Aabb<T>) -> Self {
        Self::V1 { min, max }
    }

    fn restore(self) -> Restored<Aabb<T>> {
        let Self::V1 { min, max } = self;
        Ok(Aabb { min, max })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Filter", rename_all = "snake_case", deny_unknown_fields)]
enum FilterForm {
    V1 { layers: u64, meets: u64, owner: Option<u32> },
}

impl FilterForm {
    fn from(filter: &Filter) -> Self {
        Self::V1 { layers: filter.layers(), meets: filter.meets(), owner: filter.owner() }
    }

    fn restore(self) -> Restored<Filter> {
        let Self::V1 { layers, meets, owner } = self;
        Ok(owner.into_iter().fold(Filter::new(layers, meets), Filter::part_of))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "snake_case", deny_unknown_fields)]
enum ShapeForm<T> {
    Sphere { radius: T },
    HalfSpace { normal: [T; 3] },
    Cuboid { half_extents: [T; 3] },
    Capsule { ends: [[T; 3]; 2], radius: T },
    Triangle { vertices: [[T; 3]; 3] },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "BodyKind", rename_all = "snake_case")]
enum KindForm {
    Dynamic,
    Kinematic,
    Fixed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "RigidBody", rename_all = "snake_case", deny_unknown_fields)]
enum BodyForm<T> {
    V1 {
        shape: ShapeForm<T>,
        position: [T; 3],
        /// x, y, z, w.
        rotation: [T; 4],
        velocity: [T; 3],
        angular_velocity: [T; 3],
        kind: KindForm,
        sensor: bool,
        mass: T,
        restitution: T,
        margin: T,
        filter: Filter,
    },
}

impl<T: Scalar> BodyForm<T> {
    fn from(body: &RigidBody<T>) -> Self {
        Self::V1 {
            shape: match body.shape {
                Shape::Sphere { radius } => ShapeForm::Sphere { radius },
                Shape::HalfSpace { normal } => ShapeForm::HalfSpace { normal: normal.into() },
                Shape::Cuboid { half_extents } => ShapeForm::Cuboid { half_extents: half_extents.into() },
                Shape::Capsule { ends, radius } => ShapeForm::Capsule { ends: ends.map(Into::into), radius },
                Shape::Triangle { vertices } => ShapeForm::Triangle { vertices: vertices.map(Into::into) },
            },
            position: body.position.into(),
            rotation: body.rotation.coords.into(),
            velocity: body.velocity.into(),
            angular_velocity: body.angular_velocity.into(),
            kind: match body.kind() {
                BodyKind::Dynamic => KindForm::Dynamic,
                BodyKind::Kinematic => KindForm::Kinematic,
                BodyKind::Fixed => KindForm::Fixed,
            },
            sensor: body.is_sensor(),
            mass: body.mass(),
            restitution: body.restitution(),
            margin: body.margin(),
            filter: body.filter(),
        }
    }

    /// Like a constructor, it leaves checking to the call that takes the body.
    fn restore(self) -> Restored<RigidBody<T>> {
        let Self::V1 {
            shape,
            position,
            rotation,
            velocity,
            angular_velocity,
            kind,
            sensor,
            mass,
            restitution,
            margin,
            filter,
        } = self;
        let shape = match shape {
            ShapeForm::Sphere { radius } => Shape::Sphere { radius },
            ShapeForm::HalfSpace { normal } => Shape::HalfSpace { normal: normal.into() },
            ShapeForm::Cuboid { half_extents } => Shape::Cuboid { half_extents: half_extents.into() },
            ShapeForm::Capsule { ends, radius } => Shape::Capsule { ends: ends.map(Into::into), radius },
            ShapeForm::Triangle { vertices } => Shape::Triangle { vertices: vertices.map(Into::into) },
        };
        let body = RigidBody::new(position.into(), shape)
            .with_rotation(UnitQuaternion::new_unchecked(Quaternion::from(rotation)))
            .with_velocity(velocity)
            .with_angular_velocity(angular_velocity)
            .with_mass(mass)
            .with_restitution(restitution)
            .with_margin(margin)
            .with_filter(filter);
        let body = if sensor { body.sensor() } else { body };
        Ok(match kind {
            KindForm::Dynamic => body,
            KindForm::Kinematic => body.kinematic(),
            KindForm::Fixed => body.fixed(),
        })
    }
}
