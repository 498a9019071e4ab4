//! Rigid meshes and height fields.

use sweptgrid::nalgebra::{UnitQuaternion, Vector3};
use sweptgrid::{BroadPhase, Error, EventKind, HeightField, Ray, RigidBody, Stepper, Sweep, Tolerances, TriangleMesh};
use sweptgrid::{closest_approach, time_of_impact};
use sweptgrid_testkit::checks::meshes::model::Model;
use sweptgrid_testkit::random::{Random, Vec3};

/// From -8 to 8, in cells of 1, as a tool might export it.
fn floor() -> Model {
    let mut model = Model::default();
    model.add_sheet(16, [Vec3::new(-8.0, 0.0, -8.0), Vec3::x() * 16.0, Vec3::z() * 16.0]);
    model.exported(&mut Random::new(3))
}

/// A sphere, a capsule and a box that stand on the origin.
fn sliders() -> [RigidBody<f64>; 3] {
    let up = [0.0, 0.5, 0.0];
    [
        RigidBody::sphere(up, 0.5),
        RigidBody::capsule([-0.4, 0.5, 0.0], [0.4, 0.5, 0.0], 0.5),
        RigidBody::cuboid(up, [0.5; 3]),
    ]
}

#[test]
fn rays_down_the_seams_of_a_moved_terrain_all_hit() {
    let heights: Vec<f32> = (0..33 * 33).map(|k| (0.37 * k as f32).sin()).collect();
    let field = HeightField::new(&heights, 33, [0.3, 0.7]).unwrap();
    let corners: Vec<_> = (0..field.triangle_count()).flat_map(|index| field.triangle(index).unwrap()).collect();
    let faces: Vec<_> = (0..2048).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    let (mesh, at) = (TriangleMesh::new(&corners, &faces).unwrap(), [1024.0, 0.0, 1024.0]);
    for body in [RigidBody::mesh(at, &mesh), RigidBody::height_field(at, &field)] {
        for body in [body.clone(), body.with_rotation(UnitQuaternion::new(Vector3::y() * 0.3))] {
            let is_inner = |index: &usize| (1..31).contains(&(index / 64)) && (1..31).contains(&(index / 2 % 32));
            for [a, b, c] in (0..2048).filter(is_inner).map(|index| body.world_triangle(index).unwrap()) {
                for on_seam in [a, a.lerp(&b, 0.5), b.lerp(&c, 0.3)] {
                    let hit = Ray::new(on_seam + Vector3::y() * 5.0, -Vector3::y()).hit(&body).unwrap();
                    assert!((hit.time - 5.0).abs() < 1e-2 && hit.normal.y > 0.0, "{hit:?}");
                }
            }
        }
    }
}

#[test]
fn a_sunk_shape_slides_over_a_flat_mesh() {
    let floor = floor().body::<f64>().fixed();
    for (body, velocity) in
        sliders().iter().flat_map(|body| [[5.0, 0.0, 0.0], [3.0, 0.0, 3.0], [0.01, 0.0, -4.0]].map(|v| (body, v)))
    {
        let sunk = body.translated([0.0, -0.005, 0.0]).with_velocity(velocity);
        assert_eq!(time_of_impact(&floor, &sunk, 1.0), Ok(None));
        let turning = sunk.clone().with_angular_velocity([0.0, 3.0, 0.0]);
        assert_eq!(time_of_impact(&floor, &turning, 1.0), Ok(None));
        let sinking = sunk.clone().with_velocity(Vec3::from(velocity) - Vec3::y() * 0.01);
        let event = time_of_impact(&floor, &sinking, 1.0).unwrap().unwrap();
        assert_eq!((event.time, event.normal), (0.0, Vec3::y()));
        let way_out = closest_approach(&floor, &sunk, 0.0).unwrap();
        assert!((way_out.distance + 0.005).abs() < 1e-12 && way_out.normal() == Vec3::y(), "{way_out:?}");
    }
}

#[test]
fn real_ridges_keep_their_normals() {
    let mut roof = Model::default();
    for side in [-1.0, 1.0] {
        roof.add_sheet(2, [Vec3::new(0.0, 0.0, -1.0), Vec3::new(side, -1.0, 0.0), Vec3::z() * 2.0]);
    }
    let ball = RigidBody::sphere([0.3, 2.4, 0.0], 0.5).with_velocity([0.0, -4.0, 0.0]);
    let event = time_of_impact(&roof.body(), &ball, 1.0).unwrap().unwrap();
    assert!((event.time - 0.5).abs() < 1e-12 && (event.normal - Vec3::new(0.6, 0.8, 0.0)).norm() < 1e-12, "{event:?}");

    // The far side of a gap in a floor is a ridge too, even to a box that has come over the near side.
    let mut gapped = floor();
    gapped.add_sheet(4, [Vec3::new(10.0, 0.0, -8.0), Vec3::x() * 4.0, Vec3::z() * 16.0]);
    let sunk = RigidBody::cuboid([5.5, 0.495, 0.3], [0.5; 3]).with_velocity([8.0, 0.0, 0.0]);
    let event = time_of_impact(&gapped.body(), &sunk, 1.0).unwrap().unwrap();
    assert!((event.time - 0.5).abs() < 1e-12 && (event.normal + Vec3::x()).norm() < 1e-12, "{event:?}");
}

#[test]
fn a_sunk_shape_meets_a_kerb_and_leaves_a_table() {
    let mut kerbed = floor();
    kerbed.add_sheet(1, [Vec3::new(2.5, 0.0, -8.0), Vec3::y() * 0.001, Vec3::z() * 16.0]);
    let table = Model::cube(2).mapped(|vertex| vertex * 2.0 - Vec3::y() * 2.0).body::<f64>();
    for body in sliders().map(|body| body.translated([0.0, -0.005, 0.0]).with_velocity([4.0, 0.0, 0.0])) {
        let event = time_of_impact(&kerbed.body(), &body, 1.0).unwrap().unwrap();
        assert!((event.point.x - 2.5).abs() < 1e-9 && event.normal.x < -0.1, "{event:?}");
        assert_eq!(time_of_impact(&table, &body, 1.0), Ok(None));
    }
}

#[test]
fn a_slop_silences_the_seam_between_two_meshes() {
    let tile = Model::cube(1).body::<f64>().with_position([2.0, -1.0, 0.0]);
    let crate_of_triangles = Model::cube(1).mapped(|vertex| vertex * 0.5 + Vec3::y() * 0.5).body();
    for body in sliders().into_iter().chain([crate_of_triangles]) {
        let (body, slop) = (body.with_velocity([2.0, 0.0, 0.0]), Tolerances::new().with_slop(1e-3).unwrap());
        let [shallow, deep] = [1e-4, 1e-2].map(|depth| body.translated([0.0, -depth, 0.0]));
        assert!(time_of_impact(&tile, &shallow, 1.0).unwrap().is_some());
        assert_eq!(slop.time_of_impact(&tile, &shallow, 1.0), Ok(None));
        assert_eq!(
            slop.time_of_impact(&tile, &deep, 1.0).unwrap().unwrap().time,
            time_of_impact(&tile, &deep, 1.0).unwrap().unwrap().time
        );
    }
}

#[test]
fn a_mesh_that_is_sunk_into_another_sees_its_surface() {
    let cube = Model::cube(1).mapped(|vertex| vertex * 0.5).body::<f64>();
    let ball = Model::cube(16).mapped(|vertex| vertex.normalize() * 0.5).body::<f64>();
    let (under, floor) = (cube.translated([0.0, -0.5, 0.0]), floor().body());
    for (ground, body, aside) in [(&under, &cube, 0.0), (&under, &cube, 0.001), (&floor, &ball, 0.13)] {
        let sunk = body.translated([aside, 0.495, 0.5 * aside]);
        let way_out = closest_approach(ground, &sunk, 0.0).unwrap();
        assert!((way_out.distance + 0.005).abs() < 1e-9 && way_out.normal().y > 1.0 - 1e-9, "{way_out:?}");
        let event = |velocity: [f64; 3]| time_of_impact(ground, &sunk.clone().with_velocity(velocity), 0.5).unwrap();
        assert!(event([0.0, -1.0, 0.0]).is_some_and(|event| event.time == 0.0 && event.normal.y > 1.0 - 1e-9));
        assert_eq!([event([0.0, 1.0, 0.0]), event([1.0, 0.0, 0.3])], [None; 2]);
    }
    let (landing, slop) = (
        ball.translated([0.1, 0.502, 0.2]).with_velocity([0.0, -0.005, 0.0]),
        Tolerances::new().with_slop(0.01).unwrap(),
    );
    assert_eq!([1.0, 3.0].map(|dt| slop.time_of_impact(&floor, &landing, dt).unwrap().is_some()), [false, true]);
}

#[test]
fn a_resting_mesh_meets_a_slope_that_comes_up_through_the_floor() {
    for yaw in (0..20).map(|k| UnitQuaternion::new(Vec3::y() * 0.35 * f64::from(k))) {
        let (mut level, foot) = (floor(), |k: u32| yaw * [Vec3::x(), Vec3::z(), -Vec3::x(), -Vec3::z()][k as usize]);
        let tip = level.vertices.len() as u32;
        level
            .vertices
            .extend([Vec3::y() * 0.3].into_iter().chain((0..4).map(foot)).map(|at| at + Vec3::new(2.0, -0.1, 0.0)));
        level.faces.extend((0..4).map(|k| [tip, tip + 1 + k, tip + 1 + (k + 1) % 4]));
        let [hollow, solid] =
            [Model::cube(1).mapped(|vertex| vertex * 0.5).body(), RigidBody::cuboid([0.0; 3], [0.5; 3])].map(|body| {
                let sliding = body.translated([0.0, 0.5, 0.5]).with_velocity([2.0, 0.0, 0.0]);
                time_of_impact(&level.body(), &sliding, 1.0).unwrap().unwrap().time
            });
        assert!((hollow - solid).abs() < 1e-8, "{hollow} for {solid}");
    }
}

#[test]
fn a_spinning_mesh_strikes_at_the_time_that_its_angle_gives() {
    let mut blade = Model::default();
    blade.add_sheet(8, [Vec3::new(0.0, -1.0, 0.0), Vec3::x() * 4.0, Vec3::y() * 2.0]);
    let ball = RigidBody::sphere([0.0, 0.1, -3.0], 0.3).fixed();
    for rate in [2.0, 2e3] {
        let blade = blade.body::<f64>().with_angular_velocity([0.0, rate, 0.0]);
        let event = Sweep::default().events(&[ball.clone(), blade.clone()], 1.0).unwrap()[0];
        let early = std::f64::consts::FRAC_PI_2 - 0.1f64.asin() - event.time * rate;
        assert!(event.conservative && (0.0..1e-5).contains(&early), "{event:?}");
        let [a, b, c] = blade.world_triangle(event.triangles()[1].unwrap()).unwrap();
        assert!([a, b, c].iter().all(|corner| (2.5..=3.0).contains(&corner.x) && (0.0..=0.25).contains(&corner.y)));
    }
}

#[test]
fn bad_input_names_the_face() {
    let (mut vertices, faces) =
        ([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [[0, 1, 2], [0, 1, 3]]);
    let message = |vertices: &[[f32; 3]], faces: &[_]| TriangleMesh::new(vertices, faces).unwrap_err().to_string();
    assert!(message(&vertices, &[[0, 1, 2], [0, 4, 2]]).starts_with("face 1: the index of a vertex is 4"));
    assert!(message(&vertices, &[]).contains("the number of triangles is 0"));
    vertices[3][1] = f32::NAN;
    assert!(matches!(TriangleMesh::new(&vertices, &faces), Err(Error::InvalidFace { face: 1, .. })));
    assert!(message(&vertices, &faces[..1]).contains("a vertex that no face uses is NaN"));

    let good = HeightField::new(&[0.0; 12], 4, [1.0; 2]).unwrap();
    for at in 0..12 {
        let heights: [f64; 12] = std::array::from_fn(|k| if k == at { f64::INFINITY } else { 0.0 });
        let has_it =
            |&face: &usize| good.triangle(face).unwrap().contains(&[(at % 4) as f64, 0.0, (at / 4) as f64].into());
        let first = (0..12).find(has_it).unwrap();
        assert!(
            matches!(HeightField::new(&heights, 4, [1.0; 2]), Err(Error::InvalidFace { face, .. }) if face == first)
        );
    }
    for (len, columns, spacing, cause) in
        [(4, 0, 1.0, "columns"), (7, 3, 1.0, "whole rows"), (3, 3, 1.0, "whole rows"), (4, 2, 0.0, "spacing")]
    {
        assert!(HeightField::new(&vec![0.0; len], columns, [1.0, spacing]).unwrap_err().to_string().contains(cause));
    }
    let (level, ball) = (RigidBody::height_field([0.0; 3], &good), RigidBody::sphere([0.0; 3], 1.0));
    assert!(level.for_each_triangle_near(&ball, -1.0, |_| {}).is_err());
    assert!(level.for_each_triangle_near(&ball.with_velocity([f64::NAN; 3]), 1.0, |_| {}).is_err());
}

#[test]
fn any_unit_and_a_stray_vertex_leave_the_tree_as_sharp() {
    for (unit, offset, stray) in [(1e-200, 0.0, 1.0), (1e200, 0.0, 1.0), (1.0, 1e9, 1.0), (1.0, 0.0, 1e9)] {
        let mut model = Model::default();
        model.add_sheet(64, [Vec3::zeros(), Vec3::x() * 64.0, Vec3::z() * 64.0]);
        model.add_sheet(1, [Vec3::repeat(stray * 100.0), Vec3::x(), Vec3::z()]);
        let level = model.mapped(|vertex| vertex.add_scalar(offset) * unit).body::<f64>();
        let ball = RigidBody::sphere(Vec3::new(20.25, 9.0, 30.25).add_scalar(offset) * unit, 0.125 * unit);
        let (ball, mut near) = (ball.with_velocity([0.0, -17.75 * unit, 0.0]), 0);
        level.for_each_triangle_near(&ball, 1.0, |_| near += 1).unwrap();
        let event = time_of_impact(&level, &ball, 1.0).unwrap().unwrap();
        assert!(
            near == 2 && (event.time - 0.5).abs() < 1e-12 && event.triangles()[0] == Some(2 * (64 * 30 + 20)),
            "{near}, {event:?}"
        );
        let hit = Ray::new(ball.position(), ball.velocity()).hit(&level).unwrap();
        assert_eq!((hit.triangle(), hit.normal), (event.triangles()[0], Vec3::y()));
        assert!((closest_approach(&level, &ball, 0.0).unwrap().distance / unit - 8.875).abs() < 1e-9);
    }
}

#[test]
fn a_mesh_sensor_is_entered_and_left_once() {
    let mut world = BroadPhase::<u32, f64>::default();
    world.set(0, floor().body().fixed().sensor()).unwrap();
    let mut kinds = Vec::new();
    for step in 0..40 {
        let ball = RigidBody::sphere([f64::from(step) - 20.0, 0.1, 0.2], 0.3).with_velocity([1.0, 0.0, 0.0]);
        world.set(1, ball).and_then(|()| world.update(1.0)).unwrap();
        kinds.extend(world.sensor_events().iter().map(|event| (step, event.kind, event.triangles()[0].is_some())));
    }
    assert_eq!(kinds, [(11, EventKind::Enter, true), (28, EventKind::Leave, true)]);
}

#[test]
fn the_stepper_rolls_a_sunk_sphere_straight_and_bounces_one_out_of_a_corner() {
    let sunk = RigidBody::sphere([-5.0, 0.495, 0.1], 0.5).with_velocity([1.0, 0.0, 0.3]);
    let mut stepper = Stepper::new(vec![floor().body().fixed(), sunk.clone()]).unwrap();
    assert_eq!(stepper.advance(10.0).unwrap().collisions, 0);
    let random = &mut Random::new(1);
    for _ in 0..200 {
        let heading = random.pick(&[0.0, 1.0, 0.5]) + random.pick(&[0.0, 1e-9, 1e-3, 1.0]) * random.range(-0.2, 0.2);
        let ball = RigidBody::sphere([-4.0, random.range(0.3, 0.5), -4.0], 0.5).with_velocity([1.0, 0.0, heading]);
        assert_eq!(Stepper::new(vec![floor().body().fixed(), ball]).unwrap().advance(8.0).unwrap().collisions, 0);
    }

    let mut stepper = Stepper::builder()
        .gravity([0.0, -9.81, 0.0])
        .build(vec![sunk.with_restitution(0.0), floor().body().fixed()])
        .unwrap();
    let respond = |contact: &mut sweptgrid::Contact<f64>| {
        assert!(contact.triangles()[0].is_none() && contact.triangles()[1].is_some())
    };
    assert!(
        stepper
            .advance_with_response(3.0, respond, |event| assert!(event.normal.y < -1.0 + 1e-9, "{event:?}"))
            .unwrap()
            .collisions
            > 100
    );
    assert!((stepper.body(0).unwrap().position().x + 2.0).abs() < 1e-6);

    let shot = RigidBody::sphere([0.0; 3], 0.25).with_velocity([1.0; 3]);
    let mut stepper = Stepper::new(vec![Model::cube(2).body().fixed(), shot]).unwrap();
    assert_eq!(stepper.advance(1.5).unwrap().collisions, 3);
    assert!((stepper.body(1).unwrap().velocity() + Vec3::repeat(1.0)).norm() < 1e-12);
}
