//! Slanted periodic boxes, in the point grid and the stepper.

use sweptgrid::internals::search_work;
use sweptgrid::nalgebra::{Matrix3, UnitQuaternion};
use sweptgrid::{Aabb, Boundary, PointGrid, Ray, RigidBody, Stepper};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::crystals::crystal;
use sweptgrid_testkit::fluid::{measure, thermal_velocities};
use sweptgrid_testkit::granular::events;
use sweptgrid_testkit::random::{Random, Vec3, cast, wide};

const FCC: [[f64; 3]; 3] = [[0.0, 2.025, 2.025], [2.025, 0.0, 2.025], [2.025, 2.025, 0.0]];

fn boundary_of(edges: Matrix3<f64>, periodic: [bool; 3]) -> Boundary<f64> {
    Boundary::triclinic([0.0; 3], [0, 1, 2].map(|a| periodic[a].then(|| edges.column(a).into())))
}

#[test]
fn a_face_centred_crystal_has_six_pairs_an_atom() {
    let (positions, boundary) = crystal(FCC, &[[0.0; 3]], 3);
    let (mut grid, mut pairs) = (PointGrid::periodic(3.1, boundary).unwrap(), 0);
    grid.rebuild(&positions).unwrap();
    grid.for_each_pair_within(3.1, |_, _, offset| {
        assert!((offset.norm() - 2.025 * 2f64.sqrt()).abs() < 1e-12);
        pairs += 1;
    });
    assert_eq!(pairs, 162);
}

#[test]
fn edges_that_span_no_volume_are_refused() {
    let (x, y) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    for edges in [
        [Some(x), Some(y), Some([1.0, 1.0, 0.0])],
        [Some(x), Some(y), Some([0.3, 0.7, 0.0])],
        [Some([0.1, 0.2, 0.3]), Some([0.4, 0.5, 0.6]), Some([0.7, 0.8, 0.9])],
        [Some(x), None, Some([-(2f64.sqrt()), 0.0, 0.0])],
        [Some([0.1, 0.2, 0.3]), Some([0.3, 0.6, 0.9]), None],
        [Some(x), Some(x), None],
        [None, Some([0.0; 3]), None],
    ] {
        let single = Boundary::triclinic([0.0; 3], edges.map(|edge| edge.map(|edge| edge.map(|x| x as f32))));
        let boundary = Boundary::triclinic([0.0; 3], edges);
        let stepper = Stepper::builder().periodic(boundary).build(Vec::new());
        for error in [
            PointGrid::<f64>::periodic(1.0, boundary).err(),
            PointGrid::<f32>::periodic(1.0, single).err(),
            stepper.err(),
        ] {
            assert!(error.is_some_and(|error| error.to_string().contains("volume")), "{edges:?}");
        }
    }
    let wild = Boundary::triclinic([0.0; 3], [Some([1.0, f64::NAN, 0.0]), None, None]);
    assert!(PointGrid::<f64>::periodic(1.0, wild).unwrap_err().to_string().contains("NaN"));
    assert_eq!(Boundary::triclinic([1.0; 3], [Some(x), None, None]), Boundary::new([1.0; 3], [Some(1.0), None, None]));
}

#[test]
fn a_box_as_flat_as_a_blade_is_the_cube_that_it_tiles_like() {
    let random = &mut Random::new(1);
    let positions: Vec<_> = (0..500).map(|_| random.point(-20.0, 20.0)).collect();
    for scale in [1e-200, 1.0, 1e200].map(|scale: f64| scale.log2().round().exp2()) {
        let pairs = |edges: [[f64; 3]; 3]| {
            let boundary = Boundary::triclinic([0.0; 3], edges.map(|edge| Some(edge.map(|x| x * scale))));
            let (mut grid, mut pairs) = (PointGrid::periodic(scale, boundary).unwrap(), Vec::new());
            grid.rebuild(&positions.iter().map(|position| position * scale).collect::<Vec<_>>()).unwrap();
            grid.for_each_pair_within(scale, |i, j, _| pairs.push((i, j)));
            pairs.sort_unstable();
            pairs
        };
        let cube = pairs([[8.0, 0.0, 0.0], [0.0, 8.0, 0.0], [0.0, 0.0, 8.0]]);
        assert!(cube.len() > 900);
        assert_eq!(pairs([[8.0, 0.0, 0.0], [8e6, 8.0, 0.0], [-24e5, 56e4, 8.0]]), cube);
        assert_eq!(
            pairs([[0.0, 0.0, -8.0], [8.0 * 6765.0, 8.0 * 4181.0, 0.0], [8.0 * 4181.0, 8.0 * 2584.0, 80.0]]),
            cube
        );
    }
}

#[test]
fn a_point_on_the_corner_of_a_box_is_in_it_wherever_it_wraps_to() {
    for_seeds(300, |random| {
        let slanted = Boundary::triclinic([0.0; 3], [Some([10.0, 1.0, 0.0]), Some([3.0, 10.0, 0.5]), None]);
        let mut grid = PointGrid::<f32>::periodic(1.0, random.pick(&[Boundary::from([10.0; 3]), slanted])).unwrap();
        let any = cast::<f32>(random.point(-30.0, 30.0));
        let point = random.pick(&[[-0.01, 1.0, 1.0].into(), [-1e-9, 10.0, -10.0].into(), any]);
        grid.rebuild(&[point]).unwrap();
        let size = random.pick(&[0.0, 1.01, 9.999_999, 10.0, 25.0]);
        for aabb in [Aabb::new(point, point.add_scalar(size)), Aabb::new(point.add_scalar(-size), point)] {
            let mut hits = 0;
            grid.for_each_in_aabb(&aabb, |_| hits += 1);
            assert_eq!(hits, 1, "{point:?} in {aabb:?}");
        }
    });
}

#[test]
fn an_endless_slice_of_a_hexagonal_box_has_its_layer() {
    let (positions, boundary) =
        crystal([[1.0, 0.0, 0.0], [-0.5, 0.75f64.sqrt(), 0.0], [0.0, 0.0, 1.0]], &[[0.0; 3]], 6);
    let mut grid = PointGrid::periodic(1.0, boundary).unwrap();
    grid.rebuild(&positions).unwrap();
    for (far, height, expected) in
        [(f64::INFINITY, 0.1, 36), (1e300, 0.1, 36), (1e4, 1.1, 108), (f64::INFINITY, f64::INFINITY, 216)]
    {
        let mut hits = Vec::new();
        grid.for_each_in_aabb(&Aabb::new([-far, -far, 14.0 - height], [far, far, 14.0 + height]), |hit| {
            hits.push(hit.index)
        });
        hits.sort_unstable();
        assert!(hits.len() == expected && hits.is_sorted_by(|a, b| a < b), "{} hits within {far}", hits.len());
    }
}

/// The same scene, turned and with its edges mixed, has the same collisions.
#[test]
fn a_turned_box_steps_as_an_upright_one() {
    for_seeds(60, |random| {
        let (periodic, sides) = ([true, random.chance(0.6), random.chance(0.5)], random.point(3.0, 7.0));
        let gravity = random.gaussian3() * random.pick(&[0.0, 1.0]);
        let mut bodies: Vec<_> = (0..8)
            .map(|k| Vec3::new(f64::from(k % 2), f64::from(k / 2 % 2), f64::from(k / 4)).add_scalar(0.5) * 0.5)
            .map(|share| RigidBody::sphere(share.component_mul(&sides), 0.5).with_velocity(random.gaussian3() * 3.0))
            .collect();
        for a in (0..3).filter(|&a| !periodic[a]) {
            bodies.extend([
                RigidBody::half_space([0.0; 3], Vec3::ith(a, 1.0)),
                RigidBody::half_space(sides, Vec3::ith(a, -1.0)),
            ]);
        }
        bodies.push(RigidBody::cuboid(sides * 0.5, [0.1, 0.2, 0.15]).fixed());
        let mut mix = Matrix3::identity();
        mix[(0, 1)] = random.pick(&[0.0, 7.0]) * f64::from(periodic[1]);
        let run = |turn: UnitQuaternion<f64>, mix: Matrix3<f64>| {
            let edges = turn.to_rotation_matrix() * Matrix3::from_diagonal(&sides) * mix;
            let turned = bodies.iter().map(|body| {
                let moved = body.clone().with_position(turn * body.position()).with_velocity(turn * body.velocity());
                moved.with_rotation(turn)
            });
            let builder = Stepper::builder().periodic(boundary_of(edges, periodic)).gravity(turn * gravity);
            let (mut stepper, mut pairs) = (builder.build(turned.collect()).unwrap(), Vec::new());
            stepper.advance_with(1.2, |event| pairs.push(event.pair)).unwrap();
            for body in (0..8).map(|index| stepper.body(index).unwrap()) {
                let shares = edges.try_inverse().unwrap() * body.position().coords;
                assert!((0..3).all(|a| !periodic[a] || (-1e-12..1.0 + 1e-12).contains(&shares[a])), "{shares:?}");
            }
            (pairs, (0..8).map(|index| turn.inverse() * stepper.unwrapped_position(index).unwrap()).collect::<Vec<_>>())
        };
        let (upright, turned) = (run(UnitQuaternion::identity(), Matrix3::identity()), run(random.rotation(), mix));
        assert_eq!(upright.0, turned.0);
        assert!(upright.1.iter().zip(&turned.1).all(|(a, b)| (a - b).norm() < 1e-6));
    });
}

#[test]
fn a_fluid_in_a_slanted_box_has_the_published_pressure() {
    for (fraction, published) in [(0.1, 1.5216), (0.45, 9.385)] {
        let spacing = (std::f64::consts::PI / 6.0 / fraction / 2.0).cbrt();
        let (positions, boundary) = crystal(FCC.map(|edge| edge.map(|x| x / 2.025 * spacing)), &[[0.0; 3]], 10);
        let velocities = thermal_velocities(&[1.0; 1000], 1);
        let spheres = positions
            .iter()
            .zip(velocities)
            .map(|(&at, velocity)| RigidBody::sphere(at, 0.5).with_mass(1.0).with_velocity(velocity));
        let mut stepper = Stepper::builder().periodic(boundary).build(spheres.collect()).unwrap();
        stepper.advance(if fraction > 0.3 { 30.0 } else { 3.0 }).unwrap();
        let report = stepper.advance(if fraction > 0.3 { 10.0 } else { 100.0 }).unwrap();
        let (pressure, _) = measure(&stepper, &report);
        assert!((pressure / published - 1.0).abs() < 0.01, "{pressure} at {fraction}");
        assert!(stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-10));
    }
}

#[test]
fn a_ball_rolls_round_a_tilted_floor_without_a_bump() {
    let turn = UnitQuaternion::from_euler_angles(0.3, 0.7, 1.1);
    let [a, b, up] = [[4.0, 0.0, 0.0], [1.5, 3.0, 0.0], [0.0, 0.0, 1.0]].map(|v| cast::<f32>(turn * Vec3::from(v)));
    let builder = || Stepper::builder().periodic(Boundary::triclinic([0.0; 3], [Some(a.into()), Some(b.into()), None]));
    let ball = RigidBody::sphere(up * 0.6, 0.5).with_velocity(a + b * 0.3).with_restitution(0.0);
    let mut stepper = builder().gravity(up * -10.0).build(vec![ball, RigidBody::half_space([0.0; 3], up)]).unwrap();
    stepper.advance(1.0).unwrap();
    assert_eq!(stepper.advance(100.0).unwrap().collisions, 0);
    let gone = wide(stepper.unwrapped_position(0).unwrap());
    assert!((gone - (wide(a) + wide(b) * 0.3) * 101.0 - wide(up) * 0.5).norm() < 0.02, "{gone:?}");

    let error = builder().build(vec![RigidBody::half_space([0.0; 3], up + a * 1e-3)]).unwrap_err();
    assert!(error.to_string().contains("zero along a periodic axis"), "{error}");
    let flat = Boundary::triclinic([0.0; 3], [None, Some([4e6, 10.0, 0.0]), Some([10.0, 0.0, 0.0])]);
    assert!(
        Stepper::<f32>::builder().periodic(flat).build(vec![RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])]).is_err()
    );
}

/// Spheres that stream, fall or escape cost as little in a tilted slab as in a level one, and can be saved on the way.
#[test]
fn a_tilted_slab_costs_by_its_collisions() {
    let (x, z, none) = (Vec3::x(), Vec3::z(), Vec3::zeros());
    for (drift, gravity, is_walled, time) in [
        (x * 1e3, none, true, 2.0),
        (none, x * 100.0, true, 5.0),
        (z * 1e3, none, false, 5.0),
        (none, (x - z) * 10.0, false, 30.0),
    ] {
        let work = |turn: UnitQuaternion<f64>| {
            let (positions, _) = crystal([[1.5, 0.0, 0.0], [0.0, 1.5, 0.0], [0.0, 0.0, 1.5]], &[[0.75; 3]], 6);
            let sphere = |(&at, velocity): (&[f64; 3], Vec3)| {
                RigidBody::sphere(turn * Vec3::from(at), 0.5).with_velocity(turn * (velocity + drift))
            };
            let mut bodies: Vec<_> = positions.iter().zip(thermal_velocities(&[1.0; 216], 1)).map(sphere).collect();
            bodies.extend(
                [(none, z), (z * 9.0, -z)]
                    .map(|(at, up)| RigidBody::half_space(turn * at, turn * up))
                    .into_iter()
                    .filter(|_| is_walled),
            );
            let edges = turn.to_rotation_matrix().into_inner() * 9.0;
            let builder = Stepper::builder().periodic(boundary_of(edges, [true, true, false])).gravity(turn * gravity);
            let (mut stepper, before) = (builder.build(bodies).unwrap(), search_work());
            stepper.advance(time).unwrap();
            let work = search_work() - before;
            let mut restored: Stepper<f64> = serde_json::from_str(&serde_json::to_string(&stepper).unwrap()).unwrap();
            assert_eq!(events(&mut restored, 0.5), events(&mut stepper, 0.5));
            assert!(
                restored.bodies().eq(stepper.bodies())
                    && stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-9)
            );
            work
        };
        let [level, tilted] = [UnitQuaternion::identity(), UnitQuaternion::from_euler_angles(0.5, 0.7, 0.3)].map(work);
        assert!(level > 0 && tilted < 5 * level, "{tilted} against {level} for {drift:?} and {gravity:?}");
    }
}

#[test]
fn a_sphere_so_far_off_that_it_is_rounded_by_periods_slows_no_other() {
    let work = |far: f64| {
        let (positions, _) = crystal([[1.5, 0.0, 0.0], [0.0, 1.5, 0.0], [0.0, 0.0, 1.5]], &[[0.75; 3]], 4);
        let sphere = |(&at, velocity): (&[f64; 3], Vec3)| RigidBody::sphere(at, 0.5).with_velocity(velocity);
        let mut bodies: Vec<_> = positions.iter().zip(thermal_velocities(&[1.0; 64], 1)).map(sphere).collect();
        bodies[0].set_position([1.0, 1.0, far]);
        let (builder, before) =
            (Stepper::builder().periodic(Boundary::new([0.0; 3], [Some(6.0), Some(6.0), None])), search_work());
        assert!(builder.build(bodies).unwrap().advance(2.0).unwrap().collisions > 30);
        search_work() - before
    };
    assert!(work(1e29) < 20 * work(1e3), "{} against {}", work(1e29), work(1e3));
}

#[test]
fn a_point_that_is_rounded_by_periods_is_found_once() {
    for_seeds(200, |random| {
        let wire = Boundary::triclinic([0.0; 3], [Some([1.0, 0.5, 0.7]), None, None]);
        let (mut grid, mut pairs) = (PointGrid::<f32>::periodic(1.0, wire).unwrap(), 0);
        let point = cast::<f32>(random.direction() * random.log_range(1e5, 1e12));
        grid.rebuild(&[point; 2]).unwrap();
        grid.for_each_pair_within(0.1, |_, _, _| pairs += 1);
        assert_eq!(
            [grid.count_in_radius(point, 0.1), grid.count_in_radius([0.0; 3], f32::INFINITY), pairs],
            [2, 2, 1],
            "{point:?}"
        );
    });
}

#[test]
fn a_snapshot_of_a_slanted_box_has_the_images_that_reach_in() {
    let boundary = Boundary::triclinic([0.0; 3], [Some([4.0, 0.0, 0.0]), Some([6.0, 4.0, 0.0]), None]);
    let stepper = Stepper::builder().periodic(boundary).build(vec![RigidBody::sphere([0.0, 0.0, 0.0], 0.5)]).unwrap();
    let within = stepper.snapshot_within(&Aabb::new([99.0, 39.0, -1.0], [101.0, 41.0, 1.0])).unwrap();
    let whole = stepper.snapshot().unwrap();
    for (snapshot, corner) in [
        (&whole, [0.0, 0.0]),
        (&whole, [4.0, 0.0]),
        (&whole, [6.0, 4.0]),
        (&whole, [10.0, 4.0]),
        (&within, [100.0, 40.0]),
    ] {
        let hit = snapshot.query().first_hit(&Ray::new([corner[0], corner[1], 1.0], [0.0, 0.0, -1.0]));
        assert!(hit.is_some(), "{corner:?}");
    }
}
