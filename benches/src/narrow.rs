//! sweptgrid's bodies as parry's shapes, for the examples that use parry as a narrow phase.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;
use sweptgrid::{RigidBody, Shape};

pub fn vector(v: impl Into<[f32; 3]>) -> Vector {
    v.into().into()
}

pub fn pose(body: &RigidBody<f32>) -> Pose {
    Pose::from_parts(vector(body.position()), Rotation::from_array(body.rotation().coords.into()))
}

/// In the body's own frame. `None` for a shape that came after this was written.
pub fn shape(body: &RigidBody<f32>) -> Option<SharedShape> {
    Some(match *body.shape() {
        Shape::Sphere { radius, .. } => SharedShape::ball(radius),
        Shape::HalfSpace { normal, .. } => SharedShape::halfspace(vector(normal).normalize()),
        Shape::Cuboid { half_extents: half, .. } => SharedShape::cuboid(half.x, half.y, half.z),
        Shape::Capsule { ends: [a, b], radius, .. } => {
            SharedShape::capsule(vector(a - b) / 2.0, vector(b - a) / 2.0, radius)
        }
        Shape::Triangle { vertices, .. } => {
            let [a, b, c] = vertices.map(vector);
            let centroid = (a + b + c) / 3.0;
            SharedShape::triangle(a - centroid, b - centroid, c - centroid)
        }
        _ => return None,
    })
}
