//! sweptgrid's bodies as parry's shapes, for the programs that use parry as a narrow phase or race it.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::NonlinearRigidMotion;
use parry3d::shape::SharedShape;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, QueryPipeline};
use sweptgrid::{RigidBody, Shape};

pub fn vector(v: impl Into<[f32; 3]>) -> Vector {
    v.into().into()
}

/// Where the body's [`shape`] is.
pub fn pose(body: &RigidBody<f32>) -> Pose {
    let mut rotation = Rotation::from_array(body.rotation().coords.into());
    // parry's cylinders all stand along y.
    if let Shape::Cylinder { ends: [a, b], .. } = *body.shape() {
        rotation *= Rotation::from_rotation_arc(Vector::Y, vector(b - a).normalize_or(Vector::Y));
    }
    Pose::from_parts(vector(body.position()), rotation)
}

pub fn motion(body: &RigidBody<f32>) -> NonlinearRigidMotion {
    let pivot = pose(body).inverse_transform_point(vector(body.pivot()));
    NonlinearRigidMotion::new(pose(body), pivot, vector(body.velocity()), vector(body.angular_velocity()))
}

/// In the body's own frame. `None` for a custom shape, or a hull that parry can't build.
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
        Shape::Cylinder { ends: [a, b], radius, .. } => SharedShape::cylinder((b - a).norm() / 2.0, radius),
        Shape::Hull { ref hull, .. } => {
            SharedShape::convex_hull(&hull.vertices().iter().copied().map(vector).collect::<Vec<_>>())?
        }
        _ => return None,
    })
}

pub fn collider(body: &RigidBody<f32>) -> ColliderBuilder {
    ColliderBuilder::new(shape(body).expect("parry has the shape")).position(pose(body))
}

/// Fixed colliders for rapier's queries, in a tree that is built whole, and so better than its broadphase's.
pub struct Scenery {
    world: PhysicsWorld,
    tree: Bvh,
}

impl Scenery {
    pub fn new(colliders: impl IntoIterator<Item = ColliderBuilder>) -> Self {
        let mut world = PhysicsWorld::new();
        colliders.into_iter().for_each(|collider| _ = world.insert_collider(collider, None));
        let boxes: Vec<_> = world.colliders.iter().map(|(_, collider)| collider.compute_aabb()).collect();
        Self { world, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes) }
    }

    pub fn queries(&self) -> QueryPipeline<'_> {
        QueryPipeline { bvh: &self.tree, ..self.world.query_pipeline() }
    }
}
