//! Friction and spin, against Walton's model, mechanics and kinetic theory.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sweptgrid::{Boundary, Contact, RigidBody, Stepper, Sweep};
use sweptgrid_testkit::fluid::Fluid;
use sweptgrid_testkit::granular::{GRAVITY, falling, floor};
use sweptgrid_testkit::random::{Random, Vec3};

const G: f64 = -GRAVITY[1];

fn rough(body: RigidBody<f64>, [friction, restitution, tangential]: [f64; 3]) -> RigidBody<f64> {
    body.with_friction(friction).with_restitution(restitution).with_tangential_restitution(tangential)
}

/// The velocity and spin after a ball with this speed along the floor has hit it at 1.
fn after_bounce(along: f64, material: [f64; 3]) -> [Vec3; 2] {
    let ball = RigidBody::sphere([0.0, 1.0, 0.0], 0.5).with_velocity([along, -1.0, 0.0]).with_mass(2.0);
    // The larger of the two frictions counts, so either body may have it.
    let mut results = [[rough(ball.clone(), material), floor()], [ball, rough(floor(), material)]].map(|bodies| {
        let mut stepper = Stepper::new(bodies.into()).unwrap();
        let (event, ball) = (stepper.next_event(1.0).unwrap().unwrap(), stepper.body(0).unwrap());
        assert_abs_diff_eq!(
            event.whole_impulse(),
            (Vec3::new(along, -1.0, 0.0) - ball.velocity()) * 2.0,
            epsilon = 1e-14
        );
        assert_eq!(event.angular_velocities, [ball.angular_velocity(), Vec3::zeros()]);
        [ball.velocity(), ball.angular_velocity()]
    });
    assert_eq!(results[0], results[1]);
    std::mem::take(&mut results[0])
}

#[test]
fn a_bounce_sticks_or_slides_as_waltons_model_says() {
    for (tangential, kept) in [(0.0, 5.0 / 7.0), (1.0, 3.0 / 7.0)] {
        let [velocity, spin] = after_bounce(2.0, [100.0, 0.8, tangential]);
        assert_abs_diff_eq!(velocity, Vec3::new(2.0 * kept, 0.8, 0.0), epsilon = 1e-14);
        assert_abs_diff_eq!(spin, Vec3::z() * -2.5 * 2.0 * (1.0 - kept) / 0.5, epsilon = 1e-14);

        let (friction, restitution) = (0.2, 0.8);
        let critical = 3.5 * friction * (1.0 + restitution) / (1.0 + tangential);
        let lost = |along: f64| along - after_bounce(along, [friction, restitution, tangential])[0].x;
        assert_abs_diff_eq!(lost(1.01 * critical), friction * (1.0 + restitution), epsilon = 1e-14);
        assert_abs_diff_eq!(lost(9.0 * critical), friction * (1.0 + restitution), epsilon = 1e-14);
        assert_abs_diff_eq!(lost(0.99 * critical), 0.99 * critical * (1.0 - kept), epsilon = 1e-14);
    }
}

#[test]
fn on_a_slope_a_ball_rolls_slips_or_is_held() {
    let (sine, cosine) = 0.3f64.sin_cos();
    let (normal, down) = (Vec3::new(sine, cosine, 0.0), Vec3::new(cosine, -sine, 0.0));
    for (friction, resistance, expected) in [
        (0.5, 0.0, 5.0 / 7.0 * G * sine),
        (0.05, 0.0, G * (sine - 0.05 * cosine)),
        (0.0, 0.0, G * sine),
        (0.5, 0.1, 5.0 / 7.0 * G * (sine - 0.1 * cosine)),
        (0.5, 0.4, 0.0),
    ] {
        let ball = RigidBody::sphere(normal * 0.5, 0.5).with_friction(friction).with_rolling_resistance(resistance);
        let mut stepper = falling([ball, RigidBody::half_space([0.0; 3], normal)]);
        assert_eq!(stepper.advance(3.0).unwrap().collisions, 0);
        assert_abs_diff_eq!(
            stepper.body(0).unwrap().position().coords,
            normal * 0.5 + down * (4.5 * expected),
            epsilon = 1e-9
        );
    }
}

/// Whatever the friction does on the way, the angular momentum about the contact changes only by gravity's torque.
#[test]
fn a_ball_thrown_across_a_slope_ends_up_rolling_as_momentum_says() {
    let random = &mut Random::new(1);
    for _ in 0..20 {
        let normal = (Vec3::y() + random.direction() * 0.3).normalize();
        let (velocity, spin) = (random.gaussian3().cross(&normal) * 3.0, random.gaussian3() * 5.0);
        let ball =
            RigidBody::sphere(normal * 0.5, 0.5).with_friction(0.4).with_velocity(velocity).with_angular_velocity(spin);
        let mut stepper = falling([ball, RigidBody::half_space([0.0; 3], normal)]);
        stepper.advance(8.0).unwrap();
        let (ball, pull) = (stepper.body(0).unwrap(), Vec3::from(GRAVITY) + normal * (G * normal.y));
        let expected = (velocity + pull * 8.0) * (5.0 / 7.0) + spin.cross(&normal) * (0.5 * 2.0 / 7.0);
        assert_abs_diff_eq!(ball.velocity(), expected, epsilon = 1e-8);
        assert_abs_diff_eq!(ball.angular_velocity().cross(&normal) * 0.5, expected, epsilon = 1e-8);
    }
}

#[test]
fn rolling_resistance_stops_a_ball_which_has_turned_as_far_as_it_rolled() {
    let ball =
        RigidBody::sphere([0.0, 0.5, 0.0], 0.5).with_velocity([2.0, 0.0, 0.0]).with_angular_velocity([0.0, 0.0, -4.0]);
    let mut stepper = falling([ball, floor().with_friction(0.5).with_rolling_resistance(0.02)]);
    assert_relative_eq!(stepper.rotational_energy(), 0.4 * stepper.kinetic_energy(), max_relative = 1e-15);
    stepper.advance(100.0).unwrap();
    let (ball, distance) = (stepper.body(0).unwrap(), 2.0 * 2.0 / (2.0 * 5.0 / 7.0 * 0.02 * G));
    assert_abs_diff_eq!(ball.position().x, distance, epsilon = 1e-9);
    assert_abs_diff_eq!(
        ball.rotation() * Vec3::y(),
        Vec3::new((distance / 0.5).sin(), (distance / 0.5).cos(), 0.0),
        epsilon = 1e-8
    );
    assert_eq!((stepper.kinetic_energy(), stepper.rotational_energy()), (0.0, 0.0));
}

#[test]
fn perfectly_rough_spheres_conserve_energy_and_angular_momentum() {
    let random = &mut Random::new(1);
    let inward = |body: RigidBody<f64>| {
        let velocity = body.velocity() + (Vec3::repeat(5.0) - body.position().coords);
        rough(body, [1e9, 1.0, 1.0])
            .with_velocity(velocity)
            .with_mass(random.log_range(0.2, 5.0))
            .with_angular_velocity(random.gaussian3())
    };
    let mut stepper = Stepper::new(Fluid::new(500, 0.25, 1).bodies.into_iter().map(inward).collect()).unwrap();
    let conserved = |stepper: &Stepper<f64>| {
        let own = |body: RigidBody<f64>| {
            (body.position().coords.cross(&body.velocity()) + body.angular_velocity() * 0.1) * body.mass()
        };
        (stepper.kinetic_energy() + stepper.rotational_energy(), stepper.bodies().map(own).sum::<Vec3>())
    };
    let before = conserved(&stepper);
    assert!(stepper.advance(5.0).unwrap().collisions > 5000 && stepper.rotational_energy() > 0.05 * before.0);
    assert_relative_eq!(conserved(&stepper).0, before.0, max_relative = 1e-12);
    assert_abs_diff_eq!(conserved(&stepper).1, before.1, epsilon = 1e-8);
}

/// The ratios are those of kinetic theory.
#[test]
fn a_cooling_gas_shares_its_energy_between_spin_and_flight() {
    for (tangential, expected) in [(0.9, 1.08), (0.5, 0.86)] {
        let mut fluid = Fluid::new(4000, 0.01, 1);
        fluid.bodies = fluid.bodies.into_iter().map(|body| rough(body, [1e3, 0.9, tangential])).collect();
        let (mut stepper, mut ratios) = (fluid.stepper(), Vec::new());
        for collisions in (20_000..50_000).step_by(1000) {
            while stepper.totals().collisions < collisions {
                stepper.next_event(1e9).unwrap();
            }
            ratios.push(stepper.rotational_energy() / stepper.kinetic_energy());
        }
        assert_relative_eq!(ratios.iter().sum::<f64>() / ratios.len() as f64, expected, max_relative = 0.03);
    }
}

#[test]
fn a_response_sees_and_sets_spins() {
    let mover = RigidBody::sphere([0.0; 3], 0.5).with_velocity([1.0, 0.0, 0.0]).with_angular_velocity([0.0, 0.0, 7.0]);
    let respond = |contact: &mut Contact<f64>| {
        assert_eq!(contact.angular_velocities_before(), [Vec3::zeros(), Vec3::z() * 7.0]);
        assert_abs_diff_eq!(contact.whole_impulse(), Vec3::new(-1.0, -0.5, 0.0), epsilon = 1e-14);
        assert_abs_diff_eq!(contact.angular_velocities()[0], Vec3::z() * -2.5, epsilon = 1e-14);
        contact.set_angular_velocities([1.0, 2.0, 3.0], [0.0; 3]);
    };
    let mut stepper = Stepper::new(vec![RigidBody::sphere([2.0, 0.0, 0.0], 0.5), mover.with_friction(1.0)]).unwrap();
    let spoil = |contact: &mut Contact<f64>| contact.set_angular_velocities([f64::NAN; 3], [0.0; 3]);
    assert!(stepper.advance_with_response(2.0, spoil, |_| {}).unwrap_err().to_string().contains("angular velocity"));
    assert_eq!(stepper.advance_with_response(2.0, respond, |_| {}).unwrap().collisions, 1);
    assert!(stepper.bodies().map(|body| body.angular_velocity()).eq([Vec3::new(1.0, 2.0, 3.0), Vec3::zeros()]));
}

#[test]
fn a_belt_and_a_roller_drag_a_ball_along() {
    let ball = RigidBody::sphere([0.0, 0.5, 0.0], 0.5).with_friction(0.5);
    let belt = floor().kinematic().with_velocity([7.0, 0.0, 0.0]);
    let channel = Boundary::new([0.0; 3], [Some(9.0), None, Some(9.0)]);
    let mut stepper = Stepper::builder().gravity(GRAVITY).periodic(channel).build(vec![ball.clone(), belt]).unwrap();
    let work = stepper.advance(1000.0).unwrap().kinematic_work;
    assert_abs_diff_eq!(&[stepper.body(0).unwrap().velocity().x, work][..], &[2.0, 14.0][..], epsilon = 1e-9);

    let roller = RigidBody::sphere([0.0, -3.0, 0.0], 2.0).kinematic().with_angular_velocity([0.0, 0.0, -3.5]);
    let mut stepper = Stepper::new(vec![ball.with_velocity([0.0, -9.0, 0.0]), roller]).unwrap();
    let work = stepper.advance(1.0).unwrap().kinematic_work;
    assert_abs_diff_eq!(&[stepper.body(0).unwrap().velocity().x, work][..], &[2.0, 14.0][..], epsilon = 1e-12);
}

#[test]
fn roughness_is_checked_and_changes_nothing_outside_the_stepper() {
    let ball =
        RigidBody::sphere([0.0f32; 3], 0.5).with_velocity([4.0, 0.0, 0.0]).with_angular_velocity([0.0, 9.0, 0.0]);
    for (bad, field) in [
        (ball.clone().with_friction(-1.0), "friction"),
        (ball.clone().with_friction(f32::NAN), "friction"),
        (ball.clone().with_tangential_restitution(1.5), "tangential restitution"),
        (ball.clone().with_rolling_resistance(f32::INFINITY), "rolling resistance"),
    ] {
        assert!(Stepper::new(vec![bad.clone()]).unwrap_err().to_string().contains(field));
        assert!(Sweep::default().events(&[bad], 1.0).unwrap_err().to_string().contains(field));
    }
    let smooth = [
        ball,
        RigidBody::sphere([2.0, 0.1, 0.0], 0.5),
        RigidBody::triangle([3.0, -1.1, -1.0], [3.0, 1.3, -1.0], [3.1, 0.0, 1.0]),
    ];
    let events = |bodies: [RigidBody<f32>; 3]| {
        Sweep::default().events(&bodies.map(|body| body.translated([0.1; 3])), 1.0).unwrap().to_vec()
    };
    assert_eq!(events(smooth.clone().map(|body| body.with_friction(0.3))), events(smooth.clone()));
    assert!(events(smooth.clone()).len() == 2 && smooth[0].clone().with_friction(0.3).with_friction(0.0) == smooth[0]);
    assert_eq!(size_of::<RigidBody<f32>>(), 128);
}
