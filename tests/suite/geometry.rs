//! Boxes and shapes by themselves.

use approx::assert_abs_diff_eq;
use std::f64::consts::FRAC_PI_2;
use sweptgrid::nalgebra::{Point3, UnitQuaternion};
use sweptgrid::{Aabb, RigidBody};

#[test]
fn a_union_is_the_least_box_around_both() {
    let (a, b) = (Aabb::new([0.0, 2.0, -1.0], [1.0, 3.0, 0.0]), Aabb::new([4.0, -2.0, -0.5], [5.0, 0.0, -0.25]));
    assert_eq!([a.union(&b), b.union(&a)], [Aabb::new([0.0, -2.0, -1.0], [5.0, 3.0, 0.0]); 2]);
}

#[test]
fn world_points_follow_the_pose() {
    let points = |body: RigidBody<f64>| body.world_points().collect::<Vec<_>>();
    let vertices = [[0.1, 0.2, 0.3], [3.1, 0.2, 0.3], [0.1, 3.2, 0.3]].map(Point3::from);
    let triangle = RigidBody::triangle(vertices[0], vertices[1], vertices[2]);
    assert_eq!(points(triangle.clone()), vertices);

    let turn = UnitQuaternion::from_euler_angles(0.0, 0.0, FRAC_PI_2);
    let posed = |body: RigidBody<f64>| points(body.with_rotation(turn).with_position([10.0, 0.0, 0.0]));
    let corners = posed(RigidBody::cuboid([0.0; 3], [1.0, 2.0, 3.0]));
    for (found, expected) in [
        (posed(triangle), vec![[11.0, -1.0, 0.0], [11.0, 2.0, 0.0], [8.0, -1.0, 0.0]]),
        (posed(RigidBody::capsule([0.0; 3], [2.0, 0.0, 0.0], 0.5)), vec![[10.0, -1.0, 0.0], [10.0, 1.0, 0.0]]),
        (posed(RigidBody::sphere([1.0; 3], 0.5)), vec![[10.0, 0.0, 0.0]]),
        (posed(RigidBody::half_space([1.0; 3], [0.0, 1.0, 0.0])), vec![[10.0, 0.0, 0.0]]),
        (vec![corners[0], corners[1], corners[7]], vec![[12.0, -1.0, -3.0], [12.0, 1.0, -3.0], [8.0, 1.0, 3.0]]),
    ] {
        assert_abs_diff_eq!(
            &found[..],
            &expected.into_iter().map(Point3::from).collect::<Vec<_>>()[..],
            epsilon = 1e-14
        );
    }
    assert_eq!(corners.len(), 8);
}
