//! A short course along x, with its floor at y = 0.

use sweptgrid::nalgebra::{UnitQuaternion, Vector3};
use sweptgrid::{ConvexHull, Result, RigidBody, TriangleMesh};

/// The top of the stairs.
const LANDING: f32 = 1.5;

/// A box on the floor, from one x to another.
fn block(from: f32, to: f32, height: f32) -> RigidBody<f32> {
    RigidBody::cuboid([(from + to) / 2.0, height / 2.0, 0.0], [(to - from) / 2.0, height / 2.0, 4.0])
}

/// Bumps from x = 24 to 36, which fade out at both ends.
fn rough(x: f32, z: f32) -> [f32; 3] {
    let fade = ((x - 24.0).min(36.0 - x) / 2.0).min(1.0);
    [x, fade * (0.35 + 0.2 * (1.3 * x).sin() * (1.1 * z).cos() + 0.1 * (2.3 * x + 1.7 * z).sin()), z]
}

pub fn bodies() -> Result<Vec<RigidBody<f32>>> {
    let mut bodies = vec![
        RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]),
        // A barrel where the character starts, and a wall that slants across its way.
        RigidBody::cylinder([-0.4, 0.0, 0.0], [-0.4, 1.2, 0.0], 0.5),
        RigidBody::cuboid([4.0, 1.5, 0.0], [2.5, 1.5, 0.1]).with_rotation(UnitQuaternion::new(Vector3::y() * -0.6)),
    ];
    // Six steps up, a landing, three steps down, and a drop.
    bodies.extend((1..=6).map(|k| k as f32).map(|k| block(10.0 + 0.35 * k, 15.0, LANDING * k / 6.0)));
    bodies.extend((1..=3).map(|k| k as f32).map(|k| block(15.0, 16.0 + 0.5 * k, LANDING - 0.2 * k)));
    let vertices: Vec<_> = (24..=36).flat_map(|x| (-4..=4).map(move |z| rough(x as f32, z as f32))).collect();
    let cells = (0..12).flat_map(|x| (0..8).map(move |z| 9 * x + z));
    let faces: Vec<_> = cells.flat_map(|k| [[k, k + 9, k + 10], [k, k + 10, k + 1]]).collect();
    bodies.push(RigidBody::mesh([0.0; 3], &TriangleMesh::new(&vertices, &faces)?));
    let rock = ConvexHull::new(&[
        [-0.4, -0.2, -0.4],
        [0.4, -0.2, -0.3],
        [0.3, -0.2, 0.4],
        [-0.3, -0.2, 0.4],
        [-0.3, 0.2, 0.1],
        [0.2, 0.15, -0.2],
        [0.1, 0.2, 0.3],
    ])?;
    bodies.extend([27.0, 30.0, 33.0].map(|x| RigidBody::convex(rough(x, 0.0), &rock)));
    // A bank of 60 degrees ends the course.
    bodies.push(RigidBody::half_space([40.0, 0.0, 0.0], [-3f32.sqrt(), 1.0, 0.0]));
    Ok(bodies.into_iter().map(RigidBody::fixed).collect())
}
