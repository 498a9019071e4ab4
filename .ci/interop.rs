//! glam's and mint's types go in as they are, and come out with `.into()`. `.ci/package` runs it.

use sweptgrid::{PointGrid, RigidBody, time_of_impact};

macro_rules! with_glam {
    ($glam:ident, $vector:ident, $rotation:ident, $scalar:ty) => {{
        use $glam::{$rotation, $vector};
        let ball = RigidBody::<$scalar>::sphere($vector::ZERO, 0.5).with_velocity($vector::X * 4.0);
        let wall = RigidBody::cuboid($vector::X * 3.0, $vector::splat(0.5)).with_rotation($rotation::IDENTITY);
        let event = time_of_impact(&ball, &wall, 1.0).unwrap().unwrap();
        assert_eq!((event.time, event.point.into(), event.normal.into()), (0.5, $vector::X * 2.5, $vector::X));
        let mut points = PointGrid::<$scalar>::new(1.0).unwrap();
        points.rebuild(&[$vector::ZERO, $vector::ONE]).unwrap();
        assert_eq!(points.count_in_radius($vector::ONE, 1.0), 1);
    }};
}

fn main() {
    with_glam!(glam032, Vec3, Quat, f32);
    with_glam!(glam032, DVec3, DQuat, f64);
    with_glam!(glam033, Vec3, Quat, f32);
    with_glam!(glam033, DVec3, DQuat, f64);

    let (place, speed) = (mint::Point3::from([1.0f32, 2.0, 3.0]), mint::Vector3::from([4.0f32, 5.0, 6.0]));
    let ball = RigidBody::<f32>::sphere(place, 0.5).with_velocity(speed);
    assert_eq!((place, speed), (ball.position().into(), ball.velocity().into()));
    println!("glam and mint convert");
}
