//! Spheres that are wedged against obstacles which turn.

use approx::assert_abs_diff_eq;
use sweptgrid::internals::search_work;
use sweptgrid::{RigidBody, Stepper, TriangleMesh};
use sweptgrid_testkit::granular::{GRAVITY, floor};
use sweptgrid_testkit::random::{Random, Vec3};

type Body = RigidBody<f64>;

fn dead(centre: [f64; 3], radius: f64) -> Body {
    RigidBody::sphere(centre, radius).with_restitution(0.0).with_mass(radius.powi(3))
}

fn turning(body: Body, spin: [f64; 3]) -> Body {
    body.kinematic().with_angular_velocity(spin)
}

/// Gives the stepper at that time, and the highest speed on the way.
fn run(bodies: Vec<Body>, time: f64) -> (Stepper<f64>, f64) {
    let mut stepper = Stepper::builder().gravity(GRAVITY).event_budget(100_000).build(bodies).unwrap();
    let (mut fastest, start) = (0.0f64, search_work());
    for _ in 0..200 {
        stepper.advance(time / 200.0).unwrap();
        fastest = stepper.bodies().map(|body| body.velocity().norm()).fold(fastest, f64::max);
        assert!(stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-6));
        assert!(search_work() - start < 200_000_000);
    }
    (stepper, fastest)
}

/// Smooth, it fills the same space at all times, and so is the same as a fixed one.
#[test]
fn a_roller_lets_a_ball_through_a_gap_that_just_fits() {
    let [a, b] = [[0.0, 0.0, -4.0], [0.0, 0.0, 4.0]];
    let rollers = [RigidBody::cylinder(a, b, 1.0), RigidBody::capsule(a, b, 1.0)];
    for (roller, (x, wall)) in rollers.iter().flat_map(|roller| [(roller, (1.4, 2.0 + 1e-9)), (roller, (1.4, 2.01))]) {
        let wall = RigidBody::half_space([wall, 0.0, 0.0], -Vec3::x());
        let end = |roller| run(vec![dead([x, 1.5, 0.0], 0.5), roller, wall.clone()], 2.0).0.body(0).unwrap().position();
        let expected = end(roller.clone().fixed());
        assert!(expected.y < -2.0);
        for spin in [1e-3, -2.0, 50.0] {
            assert_abs_diff_eq!(end(turning(roller.clone(), [0.0, 0.0, spin])), expected, epsilon = 1e-6);
        }
    }
}

#[test]
fn a_roller_flings_nothing_out_of_a_gap_with_no_play() {
    for (wobble, friction) in [(0.0, 0.0), (0.0, 0.5), (1e-9, 0.0), (1e-9, 0.5), (1e-12, 0.2)] {
        let roller = turning(RigidBody::cylinder([0.0, 0.0, -4.0], [wobble, 0.0, 4.0], 1.0), [0.0, 0.0, -2.0]);
        let wall = RigidBody::half_space([2.0, 0.0, 0.0], -Vec3::x());
        let (_, fastest) = run(vec![dead([1.5, 1.5, 0.0], 0.5).with_friction(friction), roller, wall], 1.0);
        assert!(fastest < 1.01 * GRAVITY[1].abs(), "{fastest}");
    }
}

/// It is struck from rest, and then goes out as a bead on a rod does.
#[test]
fn a_ball_slides_out_along_a_turning_slot_that_it_just_fits() {
    for width in [1.0, 1.0 + 1e-9, 1.0 + 1e-6, 1.01] {
        let side = |z: f64| [[-19.0, -9.0, z], [19.0, -9.0, z], [0.0, 18.0, z]];
        let slot = TriangleMesh::new(&[side(-0.5 * width), side(0.5 * width)].concat(), &[[0, 1, 2], [3, 4, 5]]);
        let slot = turning(RigidBody::mesh([0.0; 3], &slot.unwrap()), [0.0, 1.0, 0.0]);
        let ball = dead([1.0, 0.5, 0.0], 0.5);
        let (stepper, _) = run(vec![ball.clone(), slot.clone(), floor()], 1.0);
        assert_abs_diff_eq!(stepper.body(0).unwrap().position().xz().coords.norm(), 1f64.cosh(), epsilon = 0.02);
        assert!(run(vec![ball.with_friction(0.5), slot, floor()], 1.0).1 < 2.0);
    }
}

#[test]
fn balls_that_lock_on_a_turntable_are_neither_crushed_nor_flung() {
    for (seed, friction) in (0..6).zip([1.0, 1.2, 2.0].into_iter().cycle()) {
        let random = &mut Random::new(seed);
        let ball = |k: u32| {
            let radius = if seed < 2 { 0.5 } else { random.range(0.25, 0.5) };
            let [x, z] = [k % 3, k / 3].map(|site| 1.2 * f64::from(site) + random.range(-1.29, -1.11));
            dead([x, radius, z], radius).with_friction(friction)
        };
        let fence = [Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()].map(|side| RigidBody::half_space(side * -1.9, side));
        let table = turning(RigidBody::cylinder([0.0, -1.0, 0.0], [0.0; 3], 6.0), [0.0, 1.0, 0.0]);
        let (_, fastest) = run((0..9).map(ball).chain(fence).chain([table]).collect(), 15.0);
        assert!(fastest < 6.0, "seed {seed}: {fastest}");
    }
}

#[test]
fn a_paddle_that_rides_up_on_a_rough_ball_squeezes_it_out() {
    for radius in [0.1, 0.154, 0.25] {
        let paddle = turning(RigidBody::capsule([-1.9, 0.45, 0.0], [1.9, 0.45, 0.0], 0.4), [0.0, 2.0, 0.0]);
        let ball = dead([1.0, radius, -0.8], radius).with_friction(1.2).with_rolling_resistance(0.2);
        let (stepper, fastest) = run(vec![ball, paddle, floor()], 2.0);
        assert!(fastest > 1.0 && fastest < 10.0 && stepper.totals().kinematic_work > 0.0, "{fastest}");
    }
}
