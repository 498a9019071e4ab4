//! Boxes, filters and bodies.

use super::number::Number;
use super::{Converted, in_versions, store_as};
use crate::geometry::{
    Aabb, BodyKind, ConvexHull, Filter, HeightField, Material, RigidBody, Scalar, Shape, TriangleMesh, weld,
};
use alloc::{string::ToString, vec::Vec};
use nalgebra::{Point3, Quaternion, UnitQuaternion};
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
pub(super) enum ShapeForm<T> {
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

impl<N> ShapeForm<N> {
    fn of<T: Scalar>(shape: &Shape<T>) -> Converted<Self>
    where
        N: Number<T>,
    {
        let (point, narrowed) = (|point: Point3<T>| N::all(point), |x: f64| N::of(T::narrow(x)));
        Ok(match *shape {
            Shape::Sphere { radius } => Self::Sphere { radius: N::of(radius) },
            Shape::HalfSpace { normal } => Self::HalfSpace { normal: N::all(normal) },
            Shape::Cuboid { half_extents } => Self::Cuboid { half_extents: N::all(half_extents) },
            Shape::Capsule { ends, radius } => Self::Capsule { ends: ends.map(point), radius: N::of(radius) },
            Shape::Triangle { vertices } => Self::Triangle { vertices: vertices.map(point) },
            Shape::Cylinder { ends, radius } => Self::Cylinder { ends: ends.map(point), radius: N::of(radius) },
            Shape::Hull { ref hull } => Self::Hull { vertices: hull.vertices().iter().copied().map(point).collect() },
            Shape::Mesh { ref mesh } => {
                let (vertices, faces) = weld(mesh.surface.triangles());
                Self::Mesh { vertices: vertices.into_iter().map(|vertex| vertex.map(narrowed)).collect(), faces }
            }
            Shape::HeightField { ref field } => {
                let grid = field.surface.heights().expect("a height field has heights");
                let heights = grid.heights.iter().copied().map(narrowed).collect();
                Self::HeightField { heights, columns: grid.columns, spacing: grid.spacing.map(narrowed) }
            }
            Shape::Custom { .. } => {
                return Err(
                    "a support function can't be stored: wrap the body in a type of your own that stores what makes it"
                        .into(),
                );
            }
        })
    }

    fn restore<T: Scalar>(self) -> Converted<Shape<T>>
    where
        N: Number<T>,
    {
        let point = |point: [N; 3]| Point3::from(N::values(point));
        let cloud = |points: Vec<[N; 3]>| points.into_iter().map(N::values).collect::<Vec<_>>();
        Ok(match self {
            Self::Sphere { radius } => Shape::Sphere { radius: radius.value() },
            Self::HalfSpace { normal } => Shape::HalfSpace { normal: N::values(normal).into() },
            Self::Cuboid { half_extents } => Shape::Cuboid { half_extents: N::values(half_extents).into() },
            Self::Capsule { ends, radius } => Shape::Capsule { ends: ends.map(point), radius: radius.value() },
            Self::Triangle { vertices } => Shape::Triangle { vertices: vertices.map(point) },
            Self::Cylinder { ends, radius } => Shape::Cylinder { ends: ends.map(point), radius: radius.value() },
            Self::Hull { vertices } => Shape::Hull {
                hull: ConvexHull::from_vertices(&cloud(vertices))
                    .map_err(|_| "a hull must have a vertex, and all must be finite and in range")?,
            },
            Self::Mesh { vertices, faces } => {
                Shape::Mesh { mesh: TriangleMesh::new(&cloud(vertices), &faces).map_err(|error| error.to_string())? }
            }
            Self::HeightField { heights, columns, spacing } => {
                let heights: Vec<_> = heights.into_iter().map(N::value).collect();
                let field = HeightField::new(&heights, columns as usize, N::values(spacing));
                Shape::HeightField { field: field.map_err(|error| error.to_string())? }
            }
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "BodyKind", rename_all = "snake_case")]
pub(super) enum KindForm {
    Dynamic,
    Kinematic,
    Fixed,
}

in_versions!("RigidBody", pub(super) BodyForm, BodyFields<T: Default> 1 V1 {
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
} 3 V3 {} 4 V4 {
    friction: T,
    tangential_restitution: T,
    rolling_resistance: T,
});

impl<N: Default> BodyForm<N> {
    pub(super) fn of<T: Scalar>(body: &RigidBody<T>) -> Converted<Self>
    where
        N: Number<T>,
    {
        let Material { friction, tangential_restitution, rolling_resistance } = body.material().map(N::of);
        let fields = BodyFields {
            shape: ShapeForm::of(body.shape())?,
            position: N::all(body.position),
            rotation: N::all(body.rotation.coords),
            velocity: N::all(body.velocity),
            angular_velocity: N::all(body.angular_velocity),
            kind: match body.kind() {
                BodyKind::Dynamic => KindForm::Dynamic,
                BodyKind::Kinematic => KindForm::Kinematic,
                BodyKind::Fixed => KindForm::Fixed,
            },
            sensor: body.is_sensor(),
            mass: N::of(body.mass()),
            restitution: N::of(body.restitution()),
            margin: N::of(body.margin()),
            filter: body.filter(),
            pivot: N::all(body.own_pivot().unwrap_or_default()),
            friction,
            tangential_restitution,
            rolling_resistance,
        };
        let version = match body.shape() {
            _ if body.material() != Material::SMOOTH => 4,
            Shape::Mesh { .. } | Shape::HeightField { .. } => 3,
            Shape::Cylinder { .. } | Shape::Hull { .. } => 2,
            _ => 1 + u8::from(body.own_pivot().is_some()),
        };
        Ok(Self::new(fields, version))
    }

    /// Like a constructor, it leaves checking to the call that takes the body.
    pub(super) fn restore<T: Scalar>(self) -> Converted<RigidBody<T>>
    where
        N: Number<T>,
    {
        let fields = self.fields();
        let mut body = RigidBody::new(N::values(fields.position).into(), fields.shape.restore()?)
            .with_rotation(UnitQuaternion::new_unchecked(Quaternion::from(N::values(fields.rotation))))
            .with_velocity(N::values(fields.velocity))
            .with_angular_velocity(N::values(fields.angular_velocity))
            .with_mass(fields.mass.value())
            .with_restitution(fields.restitution.value())
            .with_margin(fields.margin.value())
            .with_filter(fields.filter)
            .with_friction(fields.friction.value())
            .with_tangential_restitution(fields.tangential_restitution.value())
            .with_rolling_resistance(fields.rolling_resistance.value());
        body.set_own_pivot(N::values(fields.pivot).into());
        let body = if fields.sensor { body.sensor() } else { body };
        Ok(match fields.kind {
            KindForm::Dynamic => body,
            KindForm::Kinematic => body.kinematic(),
            KindForm::Fixed => body.fixed(),
        })
    }
}
