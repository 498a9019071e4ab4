//! Boxes, filters and bodies.

use super::{Converted, in_versions, store_as};
use crate::geometry::{Aabb, BodyKind, ConvexHull, Filter, HeightField, RigidBody, Scalar, Shape, TriangleMesh, weld};
use alloc::{string::ToString, vec::Vec};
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
    fn of(&Aabb { min, max }: &Aabb<T>) -> Converted<Self> {
        Ok(Self::V1 { min, max })
    }

    fn restore(self) -> Converted<Aabb<T>> {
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
    fn of(filter: &Filter) -> Converted<Self> {
        Ok(Self::V1 { layers: filter.layers(), meets: filter.meets(), owner: filter.owner() })
    }

    fn restore(self) -> Converted<Filter> {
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
    // These came with version 2 of a body, and are written in no earlier one.
    Cylinder { ends: [[T; 3]; 2], radius: T },
    Hull { vertices: Vec<[T; 3]> },
    // And these with version 3.
    Mesh { vertices: Vec<[T; 3]>, faces: Vec<[u32; 3]> },
    HeightField { heights: Vec<T>, columns: u32, spacing: [T; 2] },
}

impl<T: Scalar> ShapeForm<T> {
    fn of(shape: &Shape<T>) -> Converted<Self> {
        Ok(match *shape {
            Shape::Sphere { radius } => Self::Sphere { radius },
            Shape::HalfSpace { normal } => Self::HalfSpace { normal: normal.into() },
            Shape::Cuboid { half_extents } => Self::Cuboid { half_extents: half_extents.into() },
            Shape::Capsule { ends, radius } => Self::Capsule { ends: ends.map(Into::into), radius },
            Shape::Triangle { vertices } => Self::Triangle { vertices: vertices.map(Into::into) },
            Shape::Cylinder { ends, radius } => Self::Cylinder { ends: ends.map(Into::into), radius },
            Shape::Hull { ref hull } => {
                Self::Hull { vertices: hull.vertices().iter().map(|&vertex| vertex.into()).collect() }
            }
            Shape::Mesh { ref mesh } => {
                let (vertices, faces) = weld(mesh.surface.triangles());
                Self::Mesh { vertices: vertices.into_iter().map(|vertex| vertex.map(T::narrow)).collect(), faces }
            }
            Shape::HeightField { ref field } => {
                let grid = field.surface.heights().expect("a height field has heights");
                let heights = grid.heights.iter().copied().map(T::narrow).collect();
                Self::HeightField { heights, columns: grid.columns, spacing: grid.spacing.map(T::narrow) }
            }
            Shape::Custom { .. } => {
                return Err(
                    "a support function can't be stored: wrap the body in a type of your own that stores what makes it"
                        .into(),
                );
            }
        })
    }

    fn restore(self) -> Converted<Shape<T>> {
        Ok(match self {
            Self::Sphere { radius } => Shape::Sphere { radius },
            Self::HalfSpace { normal } => Shape::HalfSpace { normal: normal.into() },
            Self::Cuboid { half_extents } => Shape::Cuboid { half_extents: half_extents.into() },
            Self::Capsule { ends, radius } => Shape::Capsule { ends: ends.map(Into::into), radius },
            Self::Triangle { vertices } => Shape::Triangle { vertices: vertices.map(Into::into) },
            Self::Cylinder { ends, radius } => Shape::Cylinder { ends: ends.map(Into::into), radius },
            Self::Hull { vertices } => Shape::Hull {
                hull: ConvexHull::from_vertices(&vertices)
                    .map_err(|_| "a hull must have a vertex, and all must be finite and in range")?,
            },
            Self::Mesh { vertices, faces } => {
                Shape::Mesh { mesh: TriangleMesh::new(&vertices, &faces).map_err(|error| error.to_string())? }
            }
            Self::HeightField { heights, columns, spacing } => Shape::HeightField {
                field: HeightField::new(&heights, columns as usize, spacing).map_err(|error| error.to_string())?,
            },
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "BodyKind", rename_all = "snake_case")]
enum KindForm {
    Dynamic,
    Kinematic,
    Fixed,
}

in_versions!("RigidBody", BodyForm, BodyFields<T: Scalar> 1 V1 {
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
} 2 V2 {
    /// In the body's own frame.
    pivot: [T; 3],
} 3 V3 {});

impl<T: Scalar> BodyForm<T> {
    fn of(body: &RigidBody<T>) -> Converted<Self> {
        let fields = BodyFields {
            shape: ShapeForm::of(body.shape())?,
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
            pivot: body.own_pivot().unwrap_or_default().into(),
        };
        let version = match body.shape() {
            Shape::Mesh { .. } | Shape::HeightField { .. } => 3,
            Shape::Cylinder { .. } | Shape::Hull { .. } => 2,
            _ => 1 + u8::from(body.own_pivot().is_some()),
        };
        Ok(Self::new(fields, version))
    }

    /// Like a constructor, it leaves checking to the call that takes the body.
    fn restore(self) -> Converted<RigidBody<T>> {
        let fields = self.fields();
        let mut body = RigidBody::new(fields.position.into(), fields.shape.restore()?)
            .with_rotation(UnitQuaternion::new_unchecked(Quaternion::from(fields.rotation)))
            .with_velocity(fields.velocity)
            .with_angular_velocity(fields.angular_velocity)
            .with_mass(fields.mass)
            .with_restitution(fields.restitution)
            .with_margin(fields.margin)
            .with_filter(fields.filter);
        body.set_own_pivot(fields.pivot.into());
        let body = if fields.sensor { body.sensor() } else { body };
        Ok(match fields.kind {
            KindForm::Dynamic => body,
            KindForm::Kinematic => body.kinematic(),
            KindForm::Fixed => body.fixed(),
        })
    }
}
