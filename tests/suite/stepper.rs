//! The stepper against known answers and physics.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sweptgrid::internals::{retune, stepper_caches};
use sweptgrid::{Boundary, Error, Event, EventKind, RigidBody, Stepper};
use sweptgrid_testkit::fluid::{Fluid, PUBLISHED, measure};
use sweptgrid_testkit::naive::Naive;
use sweptgrid_testkit::random::{Random, Vec3};

const GRAVITY: [f64; 3] = [0.0, -10.0, 0.0];

fn on_x(x: f64, speed: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, 0.0, 0.0], 0.5).with_velocity([speed, 0.0, 0.0])
}

fn wall(x: f64, facing: f64) -> RigidBody<f64> {
    RigidBody::half_space([x, 0.0, 0.0], [facing, 0.0, 0.0])
}

fn floor() -> RigidBody<f64> {
    RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])
}

fn run(stepper: &mut Stepper<f64>, until: f64) -> Vec<Event<f64>> {
    let mut log = Vec::new();
    stepper.advance_to_with(until, |event| log.push(*event)).unwrap();
    log
}

fn xs(stepper: &Stepper<f64>) -> Vec<f64> {
    stepper.bodies().map(|body| body.position().x).collect()
}

#[test]
fn a_struck_sphere_goes_on_to_one_that_was_no_candidate() {
    let mut stepper = Stepper::new(vec![on_x(0.0, 10.0), on_x(3.0, 0.0), on_x(6.0, 0.0)]).unwrap();
    let log = run(&mut stepper, 1.0);
    assert_abs_diff_eq!(
        &log.iter().flat_map(|event| [event.time, event.impulse]).collect::<Vec<_>>()[..],
        &[0.2, 10.0, 0.4, 10.0][..],
        epsilon = 1e-14
    );
    assert_abs_diff_eq!(&xs(&stepper)[..], &[2.0, 5.0, 12.0][..], epsilon = 1e-13);
}

#[test]
fn inelastic_collapse_finishes() {
    for restitution in [0.05, 0.0] {
        let mut stepper = Stepper::new(
            [on_x(-2.0, 1.0), on_x(0.0, 0.0), on_x(3.0, -1.0)].map(|body| body.with_restitution(restitution)).into(),
        )
        .unwrap();
        stepper.advance(4.0).unwrap();
        assert!(stepper.momentum().norm() < 1e-14 && stepper.kinetic_energy() < 0.01);
        assert!(xs(&stepper).windows(2).all(|two| two[1] - two[0] > 1.0 - 1e-12));
    }
}

#[test]
fn galperins_billiard_counts_the_digits_of_pi() {
    for (k, count) in [3, 31, 314, 3141, 31415, 314_159].into_iter().enumerate() {
        let mut stepper =
            Stepper::new(vec![wall(0.0, 1.0), on_x(2.0, 0.0), on_x(5.0, -1.0).with_mass(100f64.powi(k as i32))])
                .unwrap();
        assert_eq!(stepper.advance(1e6).unwrap().collisions, count);
    }
}

#[test]
fn newtons_cradle_sends_out_as_many_as_come_in() {
    for movers in 1..5 {
        let mut stepper =
            Stepper::new((0..7).map(|k| on_x(1.001 * f64::from(k), f64::from(k < movers))).collect()).unwrap();
        stepper.advance(1.0).unwrap();
        assert!(
            stepper.bodies().zip(0..).all(|(body, k)| (body.velocity().x - f64::from(k >= 7 - movers)).abs() < 1e-12)
        );
    }
}

#[test]
fn the_fluid_follows_the_published_equation_of_state() {
    for (fraction, compressibility, rate) in PUBLISHED {
        let mut stepper = Fluid::new(1960, fraction, 1).stepper();
        let energy = stepper.kinetic_energy();
        stepper.advance(300.0 / rate).unwrap();
        let report = stepper.advance(1100.0 / rate).unwrap();
        assert_relative_eq!(measure(&stepper, &report).0, compressibility, max_relative = 0.01);
        assert_relative_eq!(measure(&stepper, &report).1, rate, max_relative = 0.01);
        assert!(report.collisions > 1_000_000 && stepper.momentum().norm() < 1e-10);
        assert_relative_eq!(stepper.kinetic_energy(), energy, max_relative = 1e-10);
    }
}

#[test]
fn a_cooling_gas_follows_haffs_law() {
    let ((fraction, _, rate), restitution) = (PUBLISHED[0], 0.9);
    let mut fluid = Fluid::new(4000, fraction, 2);
    let mut mixed = Fluid::new(4000, fraction, 2).stepper();
    mixed.advance(5.0).unwrap();
    fluid.bodies = mixed.bodies().map(|body| body.with_restitution(restitution)).collect();
    let (mut stepper, start) = (fluid.stepper(), mixed.kinetic_energy());
    for time in [2.0, 5.0, 10.0, 20.0] {
        stepper.advance_to(time).unwrap();
        assert_relative_eq!(
            stepper.kinetic_energy() / start,
            (1.0 + (1.0 - restitution * restitution) * rate * time / 6.0).powi(-2),
            max_relative = 0.04
        );
    }
}

#[test]
fn small_scenes_agree_with_a_naive_stepper_event_by_event() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let (side, periodic, is_rough) = (random.pick(&[1.3, 2.5, 6.0]), random.chance(0.4), random.chance(0.5));
        let gravity = if periodic { Vec3::zeros() } else { Vec3::from(GRAVITY) * random.pick(&[0.0, 0.1, 0.1]) };
        let has_sleepers = gravity != Vec3::zeros() && random.chance(0.7);
        let growth_rate = if has_sleepers { 0.0 } else { random.pick(&[0.0, 0.1]) / side };
        let walls = (0..if periodic { 0 } else { 6 }).map(|k| {
            RigidBody::half_space(Vec3::repeat((k % 2) as f64 * side), Vec3::ith(k / 2, 1.0 - 2.0 * (k % 2) as f64))
        });
        let mut bodies: Vec<_> = walls.collect();
        for corner in 0..8 {
            let (place, radius) =
                (Vec3::from_fn(|a, _| 0.25 + 0.5 * f64::from(corner >> a & 1)) * side, side * random.range(0.05, 0.22));
            let sphere = match has_sleepers && corner & 2 == 0 {
                true => RigidBody::sphere([place.x, radius, place.z], radius),
                false => RigidBody::sphere(place, radius)
                    .with_velocity(random.gaussian3() * 3.0)
                    .with_angular_velocity(random.gaussian3() * 5.0),
            };
            let sphere = sphere.with_mass(random.log_range(0.2, 5.0)).with_restitution(random.pick(&[0.9, 1.0]));
            let friction = if is_rough { random.pick(&[0.1, 1.0]) } else { 0.0 };
            bodies.push(sphere.with_friction(friction).with_tangential_restitution(random.range(0.0, 1.0)));
        }
        let naive =
            Naive { bodies: bodies.clone(), side: if periodic { side } else { 0.0 }, gravity, growth_rate, time: 0.0 };
        let boundary = if periodic { Boundary::from([side; 3]) } else { Boundary::open() };
        let builder = Stepper::builder().periodic(boundary).gravity(gravity).growth_rate(growth_rate);
        let mut stepper = builder.rest_height(1e-12).build(bodies).unwrap();
        for expected in naive.take(15) {
            stepper = serde_json::from_str(&serde_json::to_string(&stepper).unwrap()).unwrap();
            let event = stepper.next_event(1e4).unwrap().unwrap();
            let [first, second] = [0, 1].map(|k| event.angular_velocities[k] - expected.spins[k]);
            let errors = [(event.whole_impulse() - expected.impulse).norm(), first.norm(), second.norm()];
            assert!(
                event.pair.indices() == expected.pair
                    && (event.time - expected.time).abs() < 1e-7
                    && errors.iter().all(|&error| error < 1e-4),
                "seed {seed}: {event:?} for {expected:?}"
            );
        }
        assert_eq!(stepper.totals().collisions, 15);
    }
}

#[test]
fn frames_and_clones_change_no_bit() {
    let (mut whole, random) = (Fluid::mixture(1000, 0.3, 3).stepper(), &mut Random::new(1));
    let (mut cut, mut log) = (whole.clone(), Vec::new());
    while cut.time() < 4.0 {
        let until = (cut.time() + random.log_range(1e-6, 0.5)).min(4.0);
        log.extend(run(&mut cut, until));
        cut = cut.clone();
    }
    assert!(log.len() > 5000 && log == run(&mut whole, 4.0) && cut.bodies().eq(whole.bodies()));
}

#[test]
fn contacts_are_as_exact_after_a_billion_units_of_time() {
    let mut stepper = Stepper::new(vec![
        wall(-3.0, 1.0),
        wall(3.0, -1.0),
        on_x(-1.0, 0.0),
        on_x(1.0, 0.0),
        RigidBody::sphere([0.0, 9.0, 0.0], 0.5).with_velocity([0.0, 1.0, 0.0]),
    ])
    .unwrap();
    stepper.advance(1e9).unwrap();
    stepper.set_velocity(2, [std::f64::consts::E, 0.0, 0.0]).unwrap();
    for _ in 0..100 {
        let (i, j) = stepper.next_event(10.0).unwrap().unwrap().pair.indices();
        assert_abs_diff_eq!((xs(&stepper)[i] - xs(&stepper)[j]).abs(), if i < 2 { 0.5 } else { 1.0 }, epsilon = 1e-14);
    }
}

#[test]
fn no_speed_is_capped_and_no_flight_is_too_long() {
    let sheet = RigidBody::triangle([1e3, -1.0, -1.0], [1e3, 1.0, -1.0], [1e3, 0.0, 1.0]).fixed();
    let mut stepper = Stepper::new(vec![on_x(0.0, 1e9), sheet, on_x(-1e8, 0.0)]).unwrap();
    assert_eq!(stepper.advance(1.0).unwrap().collisions, 2);
    assert_abs_diff_eq!(xs(&stepper)[0], 1.0 - 1e8, epsilon = 1e-7);
    let flock = (0..100).map(|k| on_x(2.0 * f64::from(k), 1e9));
    assert_eq!(Stepper::builder().gravity(GRAVITY).build(flock.collect()).unwrap().advance(1e3).unwrap().collisions, 0);
}

#[test]
fn a_ball_falls_on_a_peg_at_the_root_of_the_quartic() {
    let peg = RigidBody::capsule([0.0, 0.0, -1.0], [0.0, 0.0, 1.0], 0.5).fixed();
    let ball = RigidBody::sphere([-1.4, 5.8, 0.0], 0.5).with_velocity([2.0, 0.0, 0.0]);
    let event = Stepper::builder().gravity(GRAVITY).build(vec![peg, ball]).unwrap().next_event(5.0).unwrap().unwrap();
    assert_abs_diff_eq!(event.time, 1.0, epsilon = 1e-14);
    assert_abs_diff_eq!(event.normal, Vec3::new(0.6, 0.8, 0.0), epsilon = 1e-14);
}

#[test]
fn balls_stay_on_a_level_of_a_hundred_thousand_triangles() {
    let corner = |x: u32, z: u32| [f64::from(x), (0.3 * f64::from(x)).sin() * (0.2 * f64::from(z)).cos(), f64::from(z)];
    let squares = (0..224 * 224).map(|k| (k % 224, k / 224));
    let level = squares.flat_map(|(x, z)| {
        [(x + 1, z), (x, z + 1)]
            .map(|(a, b)| RigidBody::triangle(corner(x, z), corner(a, b), corner(x + 1, z + 1)).fixed())
    });
    let balls = (0..100).map(|k| {
        RigidBody::sphere([60.0 + f64::from(k), 4.0, 100.0], 0.3).with_restitution(0.6).with_velocity([
            0.0,
            -30.0 * f64::from(k % 3),
            1.0,
        ])
    });
    let mut stepper = Stepper::builder().gravity(GRAVITY).build(balls.chain(level).collect()).unwrap();
    assert!(stepper.advance(4.0).unwrap().collisions > 200);
    assert!(stepper.bodies().take(100).all(|ball| ball.position().y > -0.71));
}

#[test]
fn a_crush_is_an_error_that_can_be_undone() {
    let piston = wall(3.0, -1.0).kinematic().with_velocity([-1.0, 0.0, 0.0]);
    let mut stepper = Stepper::new(vec![wall(0.0, 1.0), piston, on_x(1.0, 0.0)]).unwrap();
    let Err(Error::Crushed { time, body: 2, .. }) = stepper.advance(5.0) else { panic!("it was not crushed") };
    assert!(time == stepper.time() && (1.99..=2.0).contains(&time));
    assert_relative_eq!(stepper.kinetic_energy(), stepper.totals().kinematic_work, max_relative = 1e-9);
    stepper.set_velocity(1, [1.0, 0.0, 0.0]).unwrap();
    stepper.advance_to(5.0).unwrap();
}

#[test]
fn a_spent_budget_keeps_its_progress() {
    let bodies = vec![wall(0.0, 1.0), wall(2.0, -1.0), on_x(1.0, 1.0)];
    let (mut stepper, mut stops) = (Stepper::builder().event_budget(10).build(bodies).unwrap(), 0);
    while let Err(error) = stepper.advance_to(100.0) {
        assert!(matches!(error, Error::BudgetSpent { time, .. } if time == stepper.time()));
        assert_eq!(stepper.time(), f64::from(stops) * 10.0 + 10.5, "it stops just before the next event");
        stops += 1;
    }
    assert_eq!((stops, stepper.totals().collisions), (9, 100));
}

#[test]
fn sensors_report_spheres_and_kinematic_bodies() {
    let gate = RigidBody::cuboid([5.0, 0.0, 0.0], [0.5, 9.0, 9.0]).fixed().sensor();
    let cart = RigidBody::cuboid([-1.0, 3.0, 0.0], [0.5; 3]).kinematic().with_velocity([1.0, 0.0, 0.0]);
    let mut stepper = Stepper::new(vec![gate, on_x(0.0, 1.0), cart]).unwrap();
    let log: Vec<_> = run(&mut stepper, 10.0)
        .iter()
        .map(|event| ((event.time * 1e6).round() / 1e6, event.pair.indices().1, event.kind))
        .collect();
    assert_eq!(
        log,
        [
            (4.0, 1, EventKind::Enter),
            (5.0, 2, EventKind::Enter),
            (6.0, 1, EventKind::Leave),
            (7.0, 2, EventKind::Leave)
        ]
    );
    stepper.teleport(1, [5.0, 0.0, 0.0]).unwrap();
    assert_eq!(stepper.next_event(0.0).unwrap().map(|event| event.kind), Some(EventKind::Enter));
}

#[test]
fn edits_keep_indices_and_responses_rule() {
    let mut stepper =
        Stepper::new(vec![on_x(0.0, 1.0), on_x(2.0, 0.0), on_x(4.0, 0.0).with_angular_velocity([0.0, 2.0, 0.0])])
            .unwrap();
    assert!(stepper.remove(1).is_some() && stepper.remove(1).is_none() && stepper.teleport(1, [0.0; 3]).is_err());
    assert!(
        stepper
            .clone()
            .advance_with_response(5.0, |contact| contact.set_velocities([f64::NAN; 3], [0.0; 3]), |_| {})
            .is_err()
    );
    let sticky = |contact: &mut sweptgrid::Contact<f64>| contact.set_velocities([0.5, 0.0, 0.0], [0.5, 0.0, 0.0]);
    stepper.advance_with_response(5.0, sticky, |event| assert_eq!(event.pair.indices(), (0, 2))).unwrap();
    assert_abs_diff_eq!(&xs(&stepper)[..], &[4.0, 5.0][..], epsilon = 1e-12);
    assert_eq!((stepper.body(2).unwrap().angular_velocity().y, stepper.add(on_x(9.0, 0.0)).unwrap()), (2.0, 1));
}

#[test]
fn what_cannot_be_stepped_exactly_is_refused() {
    let cuboid = RigidBody::cuboid([0.0f32; 3], [1.0; 3]);
    for body in [cuboid, RigidBody::sphere([1.0; 3], 0.5).with_pivot([0.0; 3]).with_angular_velocity([0.0, 1.0, 0.0])] {
        assert!(Stepper::new(vec![body]).unwrap_err().to_string().contains("Sweep"));
    }
    assert!(Stepper::builder().periodic([9.0; 3]).build(vec![floor()]).unwrap_err().to_string().contains("periodic"));
    assert!(
        Stepper::builder().periodic(Boundary::new([0.0; 3], [Some(9.0), None, Some(9.0)])).build(vec![floor()]).is_ok()
    );
    assert!(
        [-1.0, f64::NAN, f64::INFINITY].into_iter().all(|dt| Stepper::new(vec![floor()]).unwrap().advance(dt).is_err())
    );
}

#[test]
fn a_contacts_point_is_wrapped_as_the_events_is() {
    let mut stepper = Stepper::builder().periodic([10.0; 3]).build(vec![on_x(9.25, 1.0), on_x(0.75, 0.0)]).unwrap();
    let (mut contacts, mut events) = (Vec::new(), Vec::new());
    stepper
        .advance_with_response(1.0, |contact| contacts.push(contact.point().x), |event| events.push(event.point.x))
        .unwrap();
    assert_eq!((contacts, events), (vec![0.25], vec![0.25]));
}

#[test]
fn short_steps_add_up_on_a_late_clock() {
    let mut stepper = Stepper::new(vec![on_x(0.0, 0.0)]).unwrap();
    stepper.advance(1e9).unwrap();
    stepper.set_velocity(0, [1.0, 0.0, 0.0]).unwrap();
    let elapsed: f64 = (0..100_000).map(|_| stepper.advance(1e-8).unwrap().elapsed).sum();
    assert_abs_diff_eq!(&[xs(&stepper)[0], elapsed][..], &[1e-3; 2][..], epsilon = 1e-14);
    assert_eq!(stepper.time(), 1e9 + 1e-3);

    // Ordinary frames keep time with the caller's own sum.
    let mut stepper = Stepper::new(vec![on_x(0.0, 1.0)]).unwrap();
    (0..1000).for_each(|_| _ = stepper.advance(0.1).unwrap());
    assert_eq!(
        [stepper.time(), xs(&stepper)[0]].map(|x| (x - (0..1000).map(|_| 0.1).sum::<f64>()).abs() < 1e-13),
        [true; 2]
    );
}

/// Long, thin triangles crowd every cell, whatever its size.
#[test]
fn a_ball_stays_in_a_pipe_of_eight_thousand_triangles() {
    let rim = |k: u32, z: f64| {
        let (sin, cos) = (f64::from(k % 4000) * std::f64::consts::TAU / 4000.0).sin_cos();
        [cos, sin, z]
    };
    let pipe = (0..4000).flat_map(|k| {
        [rim(k + 1, 0.0), rim(k, 10.0)].map(|corner| RigidBody::triangle(rim(k, 0.0), corner, rim(k + 1, 10.0)))
    });
    let ball = RigidBody::sphere([0.0, 0.0, 5.0], 0.5).with_velocity([1.0, 0.0, 0.0]);
    for (kind, indexed) in [(RigidBody::fixed as fn(_) -> _, 8000), (RigidBody::kinematic, 0)] {
        let mut stepper = Stepper::new([ball.clone()].into_iter().chain(pipe.clone().map(kind)).collect()).unwrap();
        let caches = stepper_caches(&stepper);
        assert!(caches.indexed_obstacles == indexed && caches.rehashed <= 3 * 8000, "{caches:?}");
        assert_abs_diff_eq!(stepper.next_event(1.0).unwrap().unwrap().time, 0.5, epsilon = 1e-6);
        assert!(
            stepper.advance(5.0).unwrap().collisions >= 5
                && stepper.body(0).unwrap().position().xy().coords.norm() <= 0.5
        );
    }
}

#[test]
fn a_half_space_sensor_is_not_entered_again_at_each_wrap() {
    let bodies = vec![floor().sensor(), RigidBody::sphere([1.0, -5.0, 0.0], 0.5).with_velocity([1.0, 0.0, 0.0])];
    let mut stepper =
        Stepper::builder().periodic(Boundary::new([0.0; 3], [Some(4.0), None, None])).build(bodies).unwrap();
    assert_eq!(run(&mut stepper, 20.0), []);
}

#[test]
fn a_crush_ends_when_either_sphere_is_taken_out() {
    for (side, bodies, removed) in [
        (2.2, [on_x(0.55, 0.0), on_x(1.65, 0.0).with_mass(2.0)], 3),
        (2.25, [on_x(0.5625, -1.0), on_x(1.625, -1.0)], 2),
    ] {
        let vice = [wall(0.0, 1.0).kinematic().with_velocity([1.0, 0.0, 0.0]), wall(side, -1.0)];
        let mut stepper = Stepper::new(vice.into_iter().chain(bodies).collect()).unwrap();
        assert!(matches!(stepper.advance_to(0.3), Err(Error::Crushed { .. })));
        stepper.remove(removed).unwrap();
        assert!(stepper.advance_to(0.3).unwrap().collisions > 0);
    }
}

#[test]
fn a_speck_falls_any_distance() {
    for radius in [0.0, 1e-300, 1e-80] {
        let mut stepper = Stepper::builder().gravity(GRAVITY).build(vec![RigidBody::sphere([0.0; 3], radius)]).unwrap();
        stepper.advance(1e3).unwrap();
        assert_relative_eq!(stepper.body(0).unwrap().position().y, -5e6, max_relative = 1e-12);
    }
}

#[test]
fn no_cache_shows_in_the_bits_of_a_run() {
    for fraction in [0.01, 0.3, 0.49] {
        let mut plain = Fluid::new(500, fraction, 4).stepper();
        let (mut retuned, random) = (plain.clone(), &mut Random::new(2));
        for frame in 1..=20 {
            retune(&mut retuned, random.log_range(0.1, 10.0), frame % 2 == 0);
            let until = f64::from(frame) * 0.02 / fraction;
            assert!(run(&mut plain, until) == run(&mut retuned, until), "at {fraction}, frame {frame}");
        }
        assert!(plain.totals().collisions > 1000 && plain.bodies().eq(retuned.bodies()));
    }
}

#[test]
fn a_point_at_the_origin_falls_and_bounces_at_little_cost() {
    let low_floor = floor().with_position([0.0, -1.0, 0.0]);
    let builder = Stepper::builder().gravity(GRAVITY).event_budget(10_000);
    let mut stepper = builder.clone().build(vec![RigidBody::sphere([5.0, 0.5, 0.0], 0.5), low_floor]).unwrap();
    // These leave the clock between two numbers.
    (0..2).for_each(|_| assert!(stepper.next_event(10.0).unwrap().is_some()));
    let point = stepper.add(RigidBody::sphere([0.0; 3], 0.0)).unwrap();
    stepper.advance(0.1).unwrap();
    assert_abs_diff_eq!(stepper.body(point).unwrap().position().y, -0.05, epsilon = 1e-14);

    let mut stepper = builder.build(vec![RigidBody::sphere([0.0, 1.0, 0.0], 0.0), floor()]).unwrap();
    assert_eq!(stepper.advance(6000.0).unwrap().collisions, 6708);
    let faint = Stepper::builder().gravity([0.0, -1e-180, 0.0]).event_budget(1);
    faint.build(vec![RigidBody::sphere([0.0; 3], 1e-200)]).unwrap().advance(1.0).unwrap();
}

#[test]
fn centres_that_all_but_coincide_collide_once() {
    let mut stepper = Stepper::builder().event_budget(9).build(vec![on_x(0.0, 1.0), on_x(1e-170, 0.0)]).unwrap();
    assert_eq!((stepper.advance(1.0).unwrap().collisions, xs(&stepper)), (1, vec![0.0, 1.0]));
}

#[test]
fn the_callers_own_sum_of_the_steps_is_never_in_the_past() {
    let (mut stepper, mut sum) = (Stepper::new(vec![floor()]).unwrap(), 0.0);
    for _ in 0..300_000 {
        stepper.advance(0.001).unwrap();
        sum += 0.001;
        stepper.advance_to(sum).unwrap();
    }
    assert!(stepper.advance_to(sum - 1e-6).is_err());
}
