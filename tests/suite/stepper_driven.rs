//! Obstacles that turn or are steered, and spheres that grow.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use sweptgrid::internals::{Validate, retune, search_work};
use sweptgrid::nalgebra::UnitQuaternion;
use sweptgrid::{Error, EventKind, RigidBody, Shape, Stepper, TriangleMesh};
use sweptgrid_testkit::fluid::{Fluid, PUBLISHED};
use sweptgrid_testkit::granular::{Bin, GRAVITY, falling, floor};
use sweptgrid_testkit::random::{Random, Vec3};

type Body = RigidBody<f64>;

/// Blades of no thickness along x, from 0 to 4, of every kind of shape.
fn blades() -> [Body; 5] {
    let corners = [[0.0, 0.0, -1.0], [4.0, 0.0, -1.0], [4.0, 0.0, 1.0], [0.0, 0.0, 1.0]];
    [
        RigidBody::cuboid([2.0, 0.0, 0.0], [2.0, 0.0, 1.0]),
        RigidBody::capsule([0.0; 3], [4.0, 0.0, 0.0], 0.0),
        RigidBody::triangle(corners[0], [4.0, 0.0, 0.0], corners[3]),
        RigidBody::mesh([0.0; 3], &TriangleMesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap()),
        floor(),
    ]
}

#[test]
fn a_flipper_strikes_when_and_as_hard_as_geometry_says() {
    for (blade, spin) in blades().into_iter().flat_map(|blade| [0.01, 3.0, 1e4].map(|spin| (blade.clone(), spin))) {
        let flipper = blade.kinematic().with_pivot([0.0; 3]).with_angular_velocity([0.0, 0.0, spin]);
        let mut stepper = Stepper::new(vec![flipper, RigidBody::sphere([0.0, 3.0, 0.0], 0.5)]).unwrap();
        let (event, angle) = (stepper.next_event(1e3).unwrap().unwrap(), FRAC_PI_2 - (0.5f64 / 3.0).asin());
        assert_relative_eq!(event.time, angle / spin, max_relative = 1e-12);
        let expected = Vec3::new(-angle.sin(), angle.cos(), 0.0) * (2.0 * spin * (9.0f64 - 0.25).sqrt());
        assert_abs_diff_eq!(stepper.body(1).unwrap().velocity(), expected, epsilon = 1e-10 * spin);
        assert_relative_eq!(stepper.totals().kinematic_work, stepper.kinetic_energy(), max_relative = 1e-10);
        let flipper = stepper.body(0).unwrap();
        assert!(
            flipper.rotation().angle_to(&UnitQuaternion::new(Vec3::z() * angle)) < 1e-7
                && flipper.pivot().coords.norm() < 1e-12
        );
    }
}

/// A bead on a smooth rod that turns goes out as the hyperbolic cosine of the angle.
#[test]
fn a_paddle_flings_a_dead_ball_along_itself() {
    for blade in blades() {
        let paddle = blade.kinematic().with_pivot([0.0, 0.5, 0.0]).with_angular_velocity([0.0, 0.0, 2.0]);
        let ball = RigidBody::sphere([1.0, 0.5, 0.0], 0.5).with_restitution(0.0).with_velocity([0.0, 2.0, 0.0]);
        let mut stepper = Stepper::new(vec![paddle, ball]).unwrap();
        assert!(stepper.advance(0.75).unwrap().collisions < 1000);
        let seen = UnitQuaternion::new(Vec3::z() * -1.5) * (stepper.body(1).unwrap().position() - Vec3::y() * 0.5);
        assert_abs_diff_eq!(seen.coords, Vec3::x() * 1.5f64.cosh(), epsilon = 2e-3);
    }
}

/// It goes round at 2/7 of the table's rate (Weltner, 1979).
#[test]
fn a_ball_circles_on_a_turntable() {
    let table =
        RigidBody::cylinder([0.0, -1.0, 0.0], [0.0; 3], 20.0).kinematic().with_angular_velocity([0.0, 1.0, 0.0]);
    let mut stepper = falling([RigidBody::sphere([2.0, 0.5, 0.0], 0.5).with_friction(1.0), table]);
    for x in [-2.0, 2.0] {
        assert_eq!(stepper.advance(3.5 * PI).unwrap().collisions, 0);
        assert_abs_diff_eq!(stepper.body(0).unwrap().position().coords, Vec3::new(x, 0.5, 0.0), epsilon = 0.05);
    }
}

#[test]
fn a_drum_carries_its_load_up_and_lets_none_out() {
    let rim = |k: u32| {
        let (sine, cosine) = (TAU * f64::from(k / 2) / 24.0).sin_cos();
        [4.0 * cosine, 4.0 * sine, f64::from(k % 2) * 2.4]
    };
    let faces: Vec<_> = (0..48).map(|k| [k, (k + 1) % 48, (k + 2) % 48]).collect();
    let mesh = TriangleMesh::new(&(0..48).map(rim).collect::<Vec<_>>(), &faces).unwrap();
    let drum = RigidBody::mesh([0.0; 3], &mesh).kinematic().with_angular_velocity([0.0, 0.0, 0.6]).with_friction(0.8);
    let ends = [RigidBody::half_space([0.0; 3], Vec3::z()), RigidBody::half_space([0.0, 0.0, 2.4], -Vec3::z())];
    let random = &mut Random::new(1);
    let ball = |k: u32| {
        let site = Vec3::new(f64::from(k % 5) - 2.0, f64::from(k / 5 % 5) - 2.0, 0.6 + f64::from(k / 25)) * 1.1;
        RigidBody::sphere(site + random.point(-0.04, 0.04), 0.5)
            .with_restitution(0.3)
            .with_friction(0.5)
            .with_rolling_resistance(0.1)
    };
    let (mut stepper, mut lean) = (falling((0..50).map(ball).chain(ends).chain([drum])), 0.0);
    for _ in 0..100 {
        stepper.advance(0.1).unwrap();
        assert!(stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-9));
        assert!(stepper.bodies().take(50).all(|ball| ball.position().xy().coords.norm() < 3.5));
        lean += stepper.bodies().take(50).map(|ball| ball.position().x).sum::<f64>() / 5000.0;
    }
    assert!(lean > 0.3 && stepper.totals().kinematic_work > 0.0, "{lean}");
}

#[test]
fn a_turning_body_enters_and_leaves_sensors() {
    let arm =
        RigidBody::sphere([2.0, 0.0, 0.0], 0.5).kinematic().with_pivot([0.0; 3]).with_angular_velocity([0.0, 0.0, 1.0]);
    let post = RigidBody::sphere([0.0, 2.0, 0.0], 0.5);
    for bodies in [
        [arm.clone(), post.clone().fixed().sensor()],
        [arm.clone().sensor(), post.clone().fixed()],
        [arm.sensor(), post],
    ] {
        let (mut stepper, half) = (Stepper::new(bodies.into()).unwrap(), 2.0 * 0.25f64.asin());
        for turns in [0.0, TAU] {
            for (kind, time) in [(EventKind::Enter, FRAC_PI_2 - half), (EventKind::Leave, FRAC_PI_2 + half)] {
                let event = stepper.next_event(10.0).unwrap().unwrap();
                assert!(event.kind == kind && (event.time - time - turns).abs() < 1e-9, "{event:?}");
            }
        }
    }
}

#[test]
fn a_flipper_can_be_swung_and_stopped() {
    let [blade, ..] = blades();
    let mut stepper = falling([
        blade.kinematic().with_pivot([0.0; 3]),
        RigidBody::sphere([3.0, 0.5, 0.0], 0.5).with_restitution(0.0),
        floor().with_position([0.0, -9.0, 0.0]),
    ]);
    stepper.advance(1.0).unwrap();
    stepper.set_angular_velocity(0, [0.0, 0.0, 4.0]).unwrap();
    stepper.advance(0.01).unwrap();
    stepper.set_angular_velocity(0, [0.0; 3]).unwrap();
    assert_relative_eq!(stepper.body(1).unwrap().velocity().y, 12.0, max_relative = 0.01);
    stepper.advance(1.0).unwrap();
    assert_abs_diff_eq!(
        stepper.body(0).unwrap().position().coords,
        Vec3::new(0.04f64.cos(), 0.04f64.sin(), 0.0) * 2.0,
        epsilon = 1e-12
    );
    assert!(stepper.set_angular_velocity(2, [1.0, 0.0, 0.0]).unwrap_err().to_string().contains("fixed"));
    assert!(
        stepper.set_angular_velocity(0, [1e30, 0.0, 0.0]).is_err()
            && stepper.set_angular_velocity(9, [0.0; 3]).is_err()
    );
}

#[test]
fn steering_an_obstacle_costs_only_the_spheres_near_it() {
    let corners: Vec<_> = (0..8).map(|k| [0, 1, 2].map(|a| if k >> a & 1 == 0 { -1.0 } else { 41.0 })).collect();
    let tray = TriangleMesh::new(&corners, &[[0, 1, 5], [0, 5, 4], [2, 3, 7]]).unwrap();
    for obstacle in [floor().with_position([0.0, -1.0, 0.0]), RigidBody::mesh([0.0; 3], &tray)] {
        let ball = |k: u32| RigidBody::sphere([k % 20, k / 400, k / 20 % 20].map(|step| 2.0 * f64::from(step)), 0.5);
        let mut stepper =
            Stepper::new([obstacle.kinematic()].into_iter().chain((0..8000).map(ball)).collect()).unwrap();
        let mut shake = |frames: u32| {
            let before = search_work();
            for frame in 0..frames {
                stepper.set_velocity(0, [0.0, if frame % 2 == 0 { 1.0 } else { -1.0 }, 0.0]).unwrap();
                stepper.advance(0.01).unwrap();
            }
            (search_work() - before) / u64::from(frames)
        };
        let (first, later) = (shake(1), shake(50));
        assert!(later * 5 < first, "{later} after {first}");
    }
}

#[test]
fn a_vibrating_floor_heats_a_bed_by_just_its_work() {
    let bodies = Bin { restitution: 1.0, friction: 0.0, ..Bin::resting(100) }.bodies();
    let shaken = |(index, body): (usize, Body)| if index == 100 { body.kinematic() } else { body };
    let mut stepper = falling(bodies.into_iter().enumerate().map(shaken));
    for frame in 0..400 {
        stepper.set_velocity(100, [0.0, 2.0 * (0.5 * f64::from(frame)).cos(), 0.0]).unwrap();
        stepper.advance(0.01).unwrap();
        stepper.validate();
    }
    let (raised, totals) =
        (stepper.bodies().take(100).map(|ball| ball.position().y - 0.5).sum::<f64>(), stepper.totals());
    assert!(totals.kinematic_work > 100.0 && stepper.deepest_overlap().is_none());
    assert_relative_eq!(
        stepper.kinetic_energy() - raised * GRAVITY[1],
        totals.kinematic_work + totals.guard_energy,
        max_relative = 1e-9
    );
}

fn radius(body: Body) -> f64 {
    let Shape::Sphere { radius, .. } = *body.shape() else { panic!("it is no sphere") };
    radius
}

#[test]
fn growing_spheres_meet_and_part_at_the_speed_of_their_surfaces() {
    let others = [
        RigidBody::sphere([4.0, 0.0, 0.0], 1.5),
        RigidBody::half_space([1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]),
        RigidBody::cuboid([2.0, 0.0, 0.0], [1.0; 3]).fixed(),
    ];
    for (other, speed) in others.into_iter().zip([-0.2, -0.1, -0.1]) {
        let mut stepper =
            Stepper::builder().growth_rate(0.1).build(vec![RigidBody::sphere([0.0; 3], 0.5), other]).unwrap();
        assert_abs_diff_eq!(stepper.next_event(100.0).unwrap().unwrap().time, 10.0, epsilon = 1e-12);
        assert_abs_diff_eq!(stepper.body(0).unwrap().velocity().x, speed, epsilon = 1e-14);
        let late = stepper.add(RigidBody::sphere([-90.0, 0.0, 0.0], 3.0)).unwrap();
        assert_eq!(stepper.advance(20.0).unwrap().collisions, 0);
        assert_abs_diff_eq!(
            &[0, late].map(|index| radius(stepper.body(index).unwrap()))[..],
            &[2.0, 6.0][..],
            epsilon = 1e-12
        );
    }
    for rate in [-1e-3, f64::NAN, f64::INFINITY] {
        assert!(
            Stepper::<f64>::builder().growth_rate(rate).build(vec![]).unwrap_err().to_string().contains("growth rate")
        );
    }
}

#[test]
fn a_sphere_that_outgrows_its_room_is_crushed() {
    for restitution in [0.0, 0.5, 1.0] {
        let bodies = vec![
            RigidBody::sphere([0.0, 0.7, 0.0], 0.5).with_restitution(restitution),
            floor(),
            RigidBody::half_space([0.0, 2.0, 0.0], [0.0, -1.0, 0.0]),
        ];
        let mut stepper = Stepper::builder().gravity(GRAVITY).growth_rate(0.1).build(bodies).unwrap();
        let Err(Error::Crushed { time, .. }) = stepper.advance(20.0) else { panic!("it was not crushed") };
        assert_abs_diff_eq!(time, 10.0, epsilon = 1e-3);
    }
}

/// Slow growth is an adiabatic compression, in which `d ln T = 2/3 (Z - 1) d ln(fraction)`.
#[test]
fn slow_growth_heats_a_fluid_as_its_equation_of_state_says() {
    let (fraction, compressibility, _) = PUBLISHED[1];
    let Fluid { bodies, side } = Fluid::new(500, fraction * 0.995f64.powi(3), 1);
    let mut melted = Stepper::builder().periodic([side; 3]).build(bodies).unwrap();
    melted.advance(40.0).unwrap();
    let mut stepper =
        Stepper::builder().periodic([side; 3]).growth_rate(1e-3).build(melted.bodies().collect()).unwrap();
    let (energy, mut twin) = (stepper.kinetic_energy(), stepper.clone());
    stepper.advance_to(10.05).unwrap();
    assert_relative_eq!(
        (stepper.kinetic_energy() / energy).ln(),
        2.0 * (compressibility - 1.0) * 1.01005f64.ln(),
        max_relative = 0.03
    );
    assert!(stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-12));
    for frame in 1..=20 {
        retune(&mut twin, 1.0, frame % 2 == 0);
        twin.advance_to(0.5 * f64::from(frame) + 0.05).unwrap();
        twin.validate();
    }
    assert!(twin.bodies().eq(stepper.bodies()));
}

#[test]
fn a_speck_is_seen_passing_through_a_thin_sensor_that_turns() {
    let blade = RigidBody::triangle([100.0, -2.0, -2.0], [100.0, 2.0, -2.0], [100.0, 0.0, 4.0]);
    for radius in [0.0, 1e-3] {
        let speck = RigidBody::sphere([0.0; 3], radius).with_velocity([50.0, 0.0, 0.0]);
        let mut stepper =
            Stepper::new(vec![speck, blade.clone().kinematic().sensor().with_angular_velocity([0.0, 0.0, 0.5])])
                .unwrap();
        assert_eq!(stepper.advance(3.0).unwrap().sensor_events, 2);
    }
}

#[test]
fn a_ball_that_grows_as_it_rolls_goes_on_rolling() {
    let ball =
        RigidBody::sphere([0.0, 0.5, 0.0], 0.5).with_velocity([2.0, 0.0, 0.0]).with_angular_velocity([0.0, 0.0, -4.0]);
    let mut stepper = Stepper::builder()
        .gravity(GRAVITY)
        .growth_rate(0.01)
        .build(vec![ball.with_friction(0.5).with_restitution(0.0), floor()])
        .unwrap();
    stepper.advance(50.0).unwrap();
    let ball = stepper.body(0).unwrap();
    assert_abs_diff_eq!(ball.position().y, 0.75, epsilon = 1e-9);
    assert_relative_eq!(ball.angular_velocity().z * -0.75, ball.velocity().x, max_relative = 2e-3);
}

#[test]
fn growth_stops_with_an_error_at_the_limit_on_size() {
    let ball = RigidBody::sphere([0.0; 3], 0.5).with_velocity([1.0, 0.0, 0.0]);
    let grow = |ball| Stepper::builder().periodic([10.0; 3]).growth_rate(1.0).build(vec![ball]).unwrap();
    // A solid one meets its own image first.
    assert!(matches!(grow(ball.clone()).advance(1e4), Err(Error::Crushed { time: 9.0, .. })));
    let mut stepper = grow(ball.sensor());
    assert!(stepper.advance(1e4).unwrap_err().to_string().contains("8 periods"));
    assert_eq!(stepper.time(), 79.0);
    stepper.remove(0);
    stepper.advance(1e4).unwrap();
}
