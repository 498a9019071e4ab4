//! Times of impact between shapes that aren't spheres, with spin and without.

use approx::assert_abs_diff_eq;
use std::f64::consts::{FRAC_PI_4, PI};
use sweptgrid::nalgebra::{UnitQuaternion, Vector3};
use sweptgrid::{
    BroadPhase, ConvexHull, Event, EventKind, RigidBody, Scalar, SupportMap, Sweep, Tolerances, closest_approach,
    time_of_impact,
};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::random::{Random, Vec3};

fn turn(axis: [f64; 3], angle: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_scaled_axis(Vec3::from(axis) * angle)
}

/// The same in either order, and through a sweep.
#[track_caller]
fn impact<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>, dt: T) -> Option<Event<T>> {
    let (event, reversed) = (time_of_impact(a, b, dt).unwrap(), time_of_impact(b, a, dt).unwrap());
    assert_eq!(event.is_some(), reversed.is_some(), "{event:?} {reversed:?} {a:?} {b:?}");
    assert_eq!(Sweep::default().events(&[a, b], dt).unwrap().first(), event.as_ref());
    assert!(event.is_none_or(|event| !event.stopped_early), "{event:?} {a:?} {b:?}");
    event
}

fn floor() -> RigidBody<f64> {
    RigidBody::cuboid([0.0, -1.0, 0.0], [20.0, 1.0, 20.0]).fixed()
}

/// Each reaches from y = 0 to y = 1.
fn standing() -> Vec<RigidBody<f64>> {
    let cube = RigidBody::cuboid([0.0, 0.5, 0.0], [0.5; 3]);
    let hull = ConvexHull::new(&cube.world_points().collect::<Vec<_>>()).unwrap();
    let cone = |d: Vec3| {
        let rim = Vec3::new(d.x, 0.0, d.z).try_normalize(0.0).unwrap_or_default() * 0.5;
        if rim.dot(&d) > d.y { rim } else { Vec3::y() }
    };
    vec![
        cube,
        RigidBody::convex([0.0; 3], &hull),
        RigidBody::capsule([0.0, 0.25, 0.0], [0.0, 0.75, 0.0], 0.25),
        RigidBody::capsule([0.0, 0.5, -1.0], [0.0, 0.5, 1.0], 0.5),
        RigidBody::cylinder([0.0; 3], [0.0, 1.0, 0.0], 0.5),
        RigidBody::cylinder([0.0, 0.5, -1.0], [0.0, 0.5, 1.0], 0.5),
        RigidBody::triangle([-0.5, 0.0, 0.0], [0.5, 0.0, 0.25], [0.0, 1.0, 0.0]),
        RigidBody::custom([0.0; 3], &SupportMap::new(cone).unwrap()),
    ]
}

#[test]
fn a_cube_passes_a_turned_wall() {
    let wall = RigidBody::cuboid([0.0; 3], [5.0, 2.0, 0.02]).with_rotation(turn([0.0, 1.0, 0.0], FRAC_PI_4));
    let cube = RigidBody::cuboid([2.5, 0.0, 2.5], [0.25; 3]);
    assert_eq!(impact(&wall, &cube.clone().with_velocity([1.0, 0.0, 1.0]), 1.0), None);
    let event = impact(&wall, &cube.with_velocity([-4.0, 0.0, -4.0]), 1.0).unwrap();
    assert_abs_diff_eq!(event.time, (2.25 - 0.02 / 2f64.sqrt()) / 4.0, epsilon = 1e-14);
    assert_abs_diff_eq!(event.normal, Vec3::new(1.0, 0.0, 1.0).normalize(), epsilon = 1e-14);
    assert!(!event.conservative);
}

#[test]
fn every_shape_lands_rests_slides_and_jumps() {
    for body in standing() {
        let falling = body.translated([3.0, 2.0, 1.0]).with_velocity([1.0, -4.0, 0.0]);
        let event = impact(&floor(), &falling, 1.0).unwrap();
        assert_abs_diff_eq!(event.time, 0.5, epsilon = 1e-12);
        assert_abs_diff_eq!(event.normal, Vec3::y(), epsilon = 1e-6);
        assert!(event.point.y.abs() < 1e-11 && (event.point.x - 3.5).abs() <= 0.5 + 1e-9, "{event:?} {body:?}");
        for sunk in [0.0, 1e-9, 5e-3] {
            let moving = |velocity: [f64; 3]| body.translated([0.0, -sunk, 0.0]).with_velocity(velocity);
            for velocity in [[0.0; 3], [0.0, 5.0, 0.0], [3.0, 0.0, 1.0], [3.0, 1e-3, 0.0]] {
                assert_eq!(impact(&floor(), &moving(velocity), 1.0), None, "{sunk} {velocity:?} {body:?}");
            }
            let event = impact(&floor(), &moving([3.0, -1e-3, 0.0]), 1.0).unwrap();
            assert!(event.time == 0.0 && event.normal.y > 1.0 - 1e-9, "{event:?} {sunk} {body:?}");
        }
    }
}

#[test]
fn a_flat_landing_is_in_the_middle_of_the_face() {
    for body in [&standing()[0], &standing()[4]] {
        let falling = body.translated([3.0, 2.0, 1.0]).with_velocity([0.0, -4.0, 0.0]);
        for event in [impact(&floor(), &falling, 1.0), impact(&falling, &floor(), 1.0)] {
            assert_abs_diff_eq!(event.unwrap().point.coords, Vec3::new(3.0, 0.0, 1.0), epsilon = 1e-12);
        }
    }
}

#[test]
fn a_level_seam_is_a_graze_and_a_slop_hides_a_sunken_one() {
    let (tile, slop) = (RigidBody::cuboid([3.0, -1.0, 0.0], [1.0; 3]), Tolerances::new().with_slop(1e-4).unwrap());
    for body in standing() {
        let sliding = |sunk: f64| body.translated([0.0, -sunk, 0.25]).with_velocity([5.0, 0.0, 0.0]);
        assert_eq!(impact(&tile, &sliding(0.0), 1.0), None, "{body:?}");
        for spin in [0.0, 1e-6] {
            let [shallow, deep] = [5e-5, 3e-4].map(|sunk| sliding(sunk).with_angular_velocity([spin; 3]));
            assert!(impact(&tile, &shallow, 1.0).is_some() && impact(&tile, &deep, 1.0).is_some(), "{body:?}");
            assert_eq!(slop.time_of_impact(&tile, &shallow, 1.0).unwrap(), None, "{body:?}");
            assert_eq!(slop.time_of_impact(&tile, &deep, 1.0).unwrap(), impact(&tile, &deep, 1.0), "{body:?}");
        }
    }
}

#[test]
fn a_ball_rolls_over_a_seam_in_f32() {
    let tile = |x: f32| RigidBody::cuboid([x, 0.0, 0.0], [1.0; 3]);
    let bodies = [tile(0.0), tile(2.0), RigidBody::sphere([0.0, 1.3, 0.3], 0.3).with_velocity([5.0, 0.0, 0.0])];
    let slop = Tolerances::new().with_slop(1e-4).unwrap();
    assert_eq!(Sweep::default().with_tolerances(slop).events(&bodies, 1.0).unwrap(), []);
    for (tolerances, events) in [(Tolerances::new(), 1), (slop, 0)] {
        let mut world = BroadPhase::<u8, f32>::new().with_tolerances(tolerances);
        (0..).zip(&bodies[..2]).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
        assert_eq!(world.query().cast_shape(&bodies[2], 1.0).iter().count(), events);
        world.set(2, bodies[2].clone()).unwrap();
        world.update(1.0).unwrap();
        assert_eq!(world.events().len(), events);
    }
}

#[test]
fn no_slop_lets_anything_through_a_wall() {
    let (sheet, slop) =
        (RigidBody::cuboid([5.0, 0.0, 0.0], [0.0, 1.0, 1.0]), Tolerances::new().with_slop(0.1).unwrap());
    for bullet in [RigidBody::sphere([0.0; 3], 0.0), RigidBody::cuboid([0.0; 3], [1e-3; 3])] {
        for spin in [0.0, 0.5] {
            let (sheet, bullet) = (sheet.clone().with_angular_velocity([0.0, spin, 0.0]), bullet.clone());
            assert!(slop.time_of_impact(&sheet, &bullet.with_velocity([10.0, 0.0, 0.0]), 1.0).unwrap().is_some());
        }
    }
    assert!(Tolerances::new().with_slop(-1.0).is_err() && Tolerances::new().with_tolerance(0.0).is_err());
}

#[test]
fn a_bullet_misses_a_door_that_barely_turns() {
    let door = RigidBody::cuboid([0.0; 3], [1.0, 2.0, 0.05]).with_rotation(turn([0.0, 1.0, 0.0], FRAC_PI_4));
    let bullet = RigidBody::sphere([0.5, 0.0, 0.5], 0.01).with_velocity([300.0, 0.0, -300.0]);
    assert_eq!(impact(&door.with_angular_velocity([0.0, 1e-9, 0.0]), &bullet, 1.0), None);
}

#[test]
fn a_head_swings_about_its_pivot() {
    let head = RigidBody::sphere([1.0, 0.0, 0.0], 0.05).with_pivot([0.0; 3]).with_angular_velocity([0.0, 0.0, 20.0]);
    let (ball, far) = (RigidBody::sphere([0.9, 0.31, 0.0], 0.02), 0.9f64.hypot(0.31));
    let exact = (0.31f64.atan2(0.9) - ((1.0 + far * far - 0.07 * 0.07) / (2.0 * far)).acos()) / 20.0;
    let event = impact(&head, &ball, 1.0 / 60.0).unwrap();
    assert!(event.conservative && event.time <= exact);
    assert_abs_diff_eq!(event.time, 0.013_979_6, epsilon = 1e-7);
    let finer = Tolerances::new().with_tolerance(1e-10).unwrap().time_of_impact(&head, &ball, 1.0 / 60.0).unwrap();
    assert_abs_diff_eq!(finer.unwrap().time, exact, epsilon = 1e-11);

    let carried = head.with_position([0.0, 5.0, 0.0]).with_rotation(turn([0.0, 0.0, 1.0], PI / 2.0));
    assert_abs_diff_eq!(carried.pivot().coords, Vec3::new(0.0, 4.0, 0.0), epsilon = 1e-15);
    let error = time_of_impact(&carried.with_pivot([f64::NAN; 3]), &ball, 1.0).unwrap_err().to_string();
    assert!(error.contains("pivot"), "{error}");
}

#[test]
fn a_flipper_touches_parts_and_strikes() {
    let flipper = RigidBody::capsule([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], 0.25).with_angular_velocity([0.0, 0.0, -6.0]);
    let event = impact(&flipper, &RigidBody::sphere([1.5, 0.75, 0.0], 0.5), 1.0).unwrap();
    let (bearing, clearance) = (0.75f64.atan2(1.5), (0.75 / 1.5f64.hypot(0.75)).asin());
    assert_abs_diff_eq!(event.time, (PI - bearing - clearance) / 6.0, epsilon = 1e-5);
}

#[test]
fn what_rests_with_a_tremor_or_spins_like_a_top_has_no_event() {
    let plane = RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]);
    for (body, ground) in standing().iter().flat_map(|body| [(body, floor()), (body, plane.clone())]) {
        for (sunk, spin) in [0.0, 1e-7, 5e-3].into_iter().flat_map(|sunk| [(sunk, [1e-6; 3]), (sunk, [0.0, 1e4, 0.0])])
        {
            let resting = body.translated([0.0, -sunk, 0.0]).with_angular_velocity(spin);
            assert_eq!(impact(&ground, &resting.clone().with_velocity([2.0, 0.0, 0.0]), 1.0), None, "{resting:?}");
            let event = impact(&ground, &resting.with_velocity([0.0, -1e-3, 0.0]), 1.0).unwrap();
            assert!((0.01..0.16).contains(&event.time), "{event:?} {sunk} {body:?}");
        }
    }
    let wheel = RigidBody::cylinder([0.0, 0.499, -0.1], [0.0, 0.499, 0.1], 0.5).with_velocity([5.0, 0.0, 0.0]);
    assert_eq!(impact(&floor(), &wheel.with_angular_velocity([0.0, 0.0, -1e4]), 1.0), None);
}

#[test]
fn a_whirling_blade_is_dated_at_any_rate() {
    for rate in [30.0, 1e3, 1e4] {
        let blade = RigidBody::cuboid([0.0; 3], [1.0, 0.01, 0.1]).with_angular_velocity([0.0, 0.0, rate]);
        let (post, reach) = (RigidBody::cuboid([0.0, 3.0, 0.0], [0.5; 3]), 1f64.hypot(0.01));
        let event = impact(&blade, &post.clone().with_velocity([0.0, -2.0, 0.0]), 1.0).unwrap();
        let in_reach = (2.5 - reach) / 2.0;
        assert!((in_reach - 1e-4..in_reach + PI / rate).contains(&event.time), "{event:?} at {rate}");
        let passing = post.with_position([-3.0, 0.501 + reach, 0.0]).with_velocity([6.0, 0.0, 0.0]);
        assert_eq!(impact(&blade, &passing, 1.0), None);
    }
}

/// Two rods that turn in step, so that they interleave for ever.
fn gears(radius: f64, rate: f64) -> [RigidBody<f64>; 2] {
    [(0.0, -0.7, rate), (1.8, PI / 2.0 + 0.7, -rate)].map(|(x, phase, rate)| {
        let rod = RigidBody::capsule([x - 1.0, 0.0, 0.0], [x + 1.0, 0.0, 0.0], radius);
        rod.with_rotation(turn([0.0, 0.0, 1.0], phase)).with_angular_velocity([0.0, 0.0, rate])
    })
}

#[test]
fn past_its_bound_a_pair_stops_early_and_says_so() {
    let ([a, b], [c, d]) = (gears(0.05, 1e3), gears(0.05, 1e9));
    assert_eq!(impact(&a, &b, 1.0), None);
    let event = time_of_impact(&c, &d, 1.0).unwrap().unwrap();
    assert!(event.stopped_early && event.conservative && event.time > 0.0, "{event:?}");
}

#[test]
fn an_impact_that_a_slop_keeps_for_want_of_steps_says_so() {
    let ([a, b], slop) = (gears(0.0, 10.0), Tolerances::new().with_slop(0.02).unwrap());
    let brushing = 0.5 * closest_approach(&a, &b, 1.0).unwrap().distance + 0.002;
    let [slow, fast] = [10.0, 1e9].map(|rate| {
        let [a, b] = gears(brushing, rate);
        assert!(impact(&a, &b, 1.0).is_some());
        slop.time_of_impact(&a, &b, 1.0).unwrap()
    });
    assert!(slow.is_none() && fast.unwrap().stopped_early, "{slow:?} {fast:?}");
}

#[test]
fn flat_shapes_collide_within_their_plane() {
    let square = |x: f64, y: f64| RigidBody::cuboid([x, y, 0.0], [0.5, 0.5, 0.0]);
    let event = impact(&square(0.0, 0.0), &square(0.25, 0.999).with_velocity([0.0, -1.0, 0.0]), 1.0).unwrap();
    assert_abs_diff_eq!(event.normal, Vec3::y(), epsilon = 1e-14);
    assert_eq!(event.time, 0.0);
    assert_eq!(impact(&square(0.0, 0.0), &square(0.25, 0.999).with_velocity([1.0, 0.0, 0.0]), 1.0), None);
    assert_eq!(impact(&square(0.0, 0.0), &square(-3.0, 1.0).with_velocity([9.0, 0.0, 0.0]), 1.0), None);
    let event = impact(&square(0.0, 0.0), &square(3.0, 0.5).with_velocity([-4.0, 0.0, 0.0]), 1.0).unwrap();
    assert_eq!((event.time, event.normal), (0.5, Vec3::x()));
    let tipping = impact(&square(0.0, 0.0), &square(0.25, 0.999).with_angular_velocity([0.0, 0.0, 1.0]), 1.0).unwrap();
    assert!(tipping.time < 1e-3 && tipping.normal.y > 0.999, "{tipping:?}");
    assert_abs_diff_eq!(
        closest_approach(&square(0.0, 0.0), &square(0.25, 0.999), 0.0).unwrap().distance,
        -1e-3,
        epsilon = 1e-14
    );
}

#[test]
fn the_closest_approach_of_a_spinning_bar() {
    let bar = |rate: f64| RigidBody::cuboid([0.0; 3], [2.0, 0.05, 0.05]).with_angular_velocity([0.0, 0.0, rate]);
    let ball = |y: f64| RigidBody::sphere([0.0, y, 0.0], 0.1);
    let now = closest_approach(&bar(1e-6), &ball(1.5), 0.0).unwrap();
    assert_abs_diff_eq!(now.distance, 1.35, epsilon = 1e-14);
    assert_abs_diff_eq!(now.points()[0].y, 0.05, epsilon = 1e-14);
    assert_abs_diff_eq!(now.points()[1].y, 1.4, epsilon = 1e-14);
    assert_eq!(now.normal(), Vector3::y());
    for rate in [2.0, 1e4] {
        let (approach, least) = (closest_approach(&bar(rate), &ball(3.0), 1.0).unwrap(), 2.9 - 2f64.hypot(0.05));
        assert!((least - 1e-5..=least).contains(&approach.distance) && !approach.stopped_early, "{approach:?}");
    }
}

#[test]
fn a_capsule_walks_through_a_turned_sensor() {
    let sensor = RigidBody::cuboid([0.0; 3], [1.0; 3]).with_rotation(turn([0.0, 1.0, 0.0], FRAC_PI_4)).fixed().sensor();
    let (dt, edge) = (1.0 / 60.0, 2f64.sqrt() * (1.0 + 0.3) - 0.7);
    for spin in [0.0, 2.0] {
        let (mut world, mut predicted, mut remembered) = (BroadPhase::<u8, f64>::new(), Vec::new(), Vec::new());
        world.set(0, sensor.clone()).unwrap();
        for step in 0..400 {
            let (now, x) = (f64::from(step) * dt, f64::from(step) * dt - 3.0);
            let walker = RigidBody::capsule([x, -0.5, 0.7], [x, 0.5, 0.7], 0.3).with_velocity([1.0, 0.0, 0.0]);
            let walker = walker.with_angular_velocity([0.0, spin, 0.0]);
            let events = Sweep::default().events(&[&sensor, &walker], dt).unwrap().to_vec();
            predicted.extend(events.iter().map(|event| (event.kind, now + event.time)));
            world.set(1, walker).unwrap();
            world.update(dt).unwrap();
            remembered.extend(world.sensor_events().iter().map(|event| (event.kind, now + event.time)));
        }
        for events in [predicted, remembered] {
            let [(EventKind::Enter, enter), (EventKind::Leave, leave)] = events[..] else { panic!("{events:?}") };
            assert_abs_diff_eq!(&[enter, leave][..], &[3.0 - edge, 3.0 + edge][..], epsilon = 1e-12 + spin * 1e-4);
        }
    }
}

#[test]
fn no_answer_depends_on_the_unit_of_length_or_time() {
    let random = &mut Random::new(3);
    for _ in 0..200 {
        let (half, rotation) = (random.point(0.1, 1.0), random.rotation::<f64>());
        let (velocity, spin) =
            (random.point(-0.5, 0.5) - Vec3::x() * 6.0, random.gaussian3() * random.pick(&[0.0, 9.0]));
        let solve = |length: f64, time: f64| {
            let barrel = RigidBody::cylinder([0.0; 3], [0.0, length, 0.0], length);
            let block = RigidBody::cuboid([4.0 * length, 0.0, 0.0], half * length).with_rotation(rotation);
            let block = block.with_velocity(velocity * length / time).with_angular_velocity(spin / time);
            impact(&barrel, &block, time).map(|event| event.time / time)
        };
        let usual = solve(1.0, 1.0).unwrap();
        for (length, time) in [(1e-200, 1.0), (1e200, 1.0), (1.0, 1e-200), (1e100, 1e250), (1e-12, 1.0), (1e12, 1.0)] {
            assert_abs_diff_eq!(solve(length, time).unwrap(), usual, epsilon = if spin.x == 0.0 { 1e-9 } else { 1e-3 });
        }
    }
}

#[test]
fn a_broadphase_follows_a_pivot_from_step_to_step() {
    let head = RigidBody::sphere([1.0, 0.0, 0.0], 0.05).with_pivot([0.0; 3]).with_angular_velocity([0.0, 0.0, 20.0]);
    for mut world in [BroadPhase::<u8, f64>::new(), BroadPhase::new().with_fat_boxes()] {
        world.set(0, RigidBody::sphere([0.9, 0.31, 0.0], 0.02)).unwrap();
        for step in 0..4 {
            world.set(1, head.translated([0.0, 0.0, 1e-3 * f64::from(step)])).unwrap();
            world.update(1.0 / 60.0).unwrap();
            assert_eq!(world.events().len(), 1, "step {step}");
        }
    }
}

#[test]
fn thin_shapes_that_start_just_apart_do_not_pass_through() {
    let sheet = RigidBody::triangle([-2.0, 0.0, -2.0], [2.0, 0.0, -2.0], [0.0, 0.0, 2.0]);
    let sheet = sheet.with_angular_velocity([0.0, 1.0, 0.0]);
    for gap in [1e-4, 1e-6, 1e-9] {
        let card = RigidBody::cuboid([0.0, gap, 0.0], [0.5, 0.0, 0.5]);
        let event = impact(&sheet, &card.clone().with_velocity([0.0, -100.0, 0.0]), 1.0).unwrap();
        assert!(event.time <= gap / 100.0, "{event:?}");
        assert_eq!(impact(&sheet, &card.with_velocity([0.0, 100.0, 0.0]), 1.0), None);
    }
    // Nor does a slop let a bullet end the step just behind a sheet.
    let (slop, sheet) = (Tolerances::new().with_slop(1e-3).unwrap(), sheet.fixed());
    for bullet in [RigidBody::sphere([0.0, 1.0, 0.0], 1e-4), RigidBody::cuboid([0.0, 1.0, 0.0], [1e-4; 3])] {
        assert!(slop.time_of_impact(&sheet, &bullet.with_velocity([0.0, -1.0005, 0.0]), 1.0).unwrap().is_some());
    }
}

#[test]
fn a_spinning_body_that_is_barely_outside_a_sensor_has_yet_to_enter() {
    let sensor = RigidBody::cuboid([0.0; 3], [1.0; 3]).sensor();
    for (speed, kinds) in [(-1.0, &[EventKind::Enter][..]), (1.0, &[])] {
        let cube = RigidBody::cuboid([1.500_002, 0.0, 0.0], [0.5; 3]).with_velocity([speed, 0.0, 0.0]);
        let bodies = [sensor.clone(), cube.with_angular_velocity([0.1, 0.0, 0.0])];
        assert!(Sweep::default().events(&bodies, 0.1).unwrap().iter().map(|event| &event.kind).eq(kinds));
    }
}

#[test]
fn a_round_shape_of_any_kind_spins_just_clear_of_the_floor_for_ever() {
    let ball = RigidBody::custom([0.0, 1.002, 0.0], &SupportMap::new(|direction: Vec3| direction).unwrap());
    let ball = ball.with_velocity([1e-3, 0.0, 0.0]).with_angular_velocity([0.0, 0.0, 10.0]);
    assert_eq!(impact(&RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]), &ball, 1e6), None);
}

#[test]
fn a_ball_that_sinks_to_a_surface_right_at_its_rim_hits_it() {
    for_seeds(20_000, |random| {
        // In the frame of `rotation`, the top of each shape is at y = 0 and begins at x = 0.
        let (rotation, radius) = (random.rotation(), random.log_range(1e-3, 1.0));
        let at = |x: f64, y: f64, z: f64| rotation * Vec3::new(x, y, z);
        let (shape, rounding) = match random.below(3) {
            0 => (RigidBody::triangle(at(0.0, 0.0, -1.0), at(0.0, 0.0, 2.0), at(3.0, 0.0, 0.0)), 0.0),
            1 => (RigidBody::capsule(at(0.0, -0.25, 0.0), at(3.0, -0.25, 0.0), 0.25), 0.25),
            _ => (RigidBody::cuboid(at(1.5, -0.5, 0.0), [1.5, 0.5, 1.0]).with_rotation(rotation), 0.0),
        };
        let (slope, level_at) = (random.log_range(1e-11, 1e-6), -random.log_range(1e-12, 1e-4));
        let ball = RigidBody::sphere(at(level_at - 1.0, radius + slope, 0.0), radius);
        let event =
            impact(&shape, &ball.with_velocity(at(2.0, -2.0 * slope, 0.0)), 1.0).expect("it sinks by the slope");
        let (time, x) = (event.time, level_at - 1.0 + 2.0 * event.time);
        let gap = x.min(0.0).hypot(radius + rounding + slope * (1.0 - 2.0 * time)) - radius - rounding;
        assert!(gap.abs() < 2e-13, "{gap} {event:?}");
    });
}

#[test]
fn the_normal_just_over_the_corner_of_a_triangle_parts_it_from_a_point() {
    for_seeds(5_000, |random| {
        let [corner, b, c] = [(); 3].map(|()| random.point(-1.0, 1.0));
        let (up, along) = ((b - corner).cross(&(c - corner)).normalize(), (b - corner).normalize());
        let aside = along.cross(&up) * random.log_range(1e-12, 1e-6) + along * random.log_range(1e-12, 1e-6);
        let point = corner + up * random.log_range(1e-3, 1.0) + aside;
        let near = closest_approach(&RigidBody::triangle(corner, b, c), &RigidBody::sphere(point, 0.0), 0.0).unwrap();
        for vertex in [corner, b, c] {
            assert!(near.normal().dot(&(point - vertex)) > near.distance - 2e-12, "{near:?}");
        }
    });
}

#[test]
fn the_nearest_points_of_balls_with_one_centre_are_on_their_surfaces() {
    let ball = |radius: f64| RigidBody::sphere([1.0, 2.0, 3.0], radius);
    for (first, second) in [(1.0, 0.25), (0.25, 1.0)] {
        let near = closest_approach(&ball(first), &ball(second), 0.0).unwrap();
        assert_eq!((near.distance, near.normal()), (-1.25, Vec3::x()));
        assert_eq!(near.points().map(|point| point.x), [1.0 + first, 1.0 - second]);
    }
}

#[test]
fn a_point_just_inside_the_rim_of_a_cylinder_hits_the_nearer_face() {
    for_seeds(5_000, |random| {
        let (rotation, depth, more) = (random.rotation(), random.log_range(1e-8, 1e-3), random.range(1.01, 1.05));
        let at = |x: f64, y: f64| rotation * Vec3::new(x, y, 0.0);
        // It goes in by the nearer face as it comes out by the other.
        let ([x, y], sign) = random.pick(&[([depth, depth * more], -1.0), ([depth * more, depth], 1.0)]);
        let point = RigidBody::cuboid(at(0.5 - x, 0.4 - y), [0.0; 3]).with_velocity(at(sign, -sign));
        let event = impact(&RigidBody::cylinder(at(0.0, -0.4), at(0.0, 0.4), 0.5), &point, 1.0).expect("it is closing");
        assert!(event.time == 0.0 && event.normal.dot(&at(-sign, sign)) > 0.99, "{event:?}");
    });
}
