//! A broadphase's sensor events: the cases in which a trigger misses an entry or repeats one.

use crate::broadphase::exact_and_fat;
use sweptgrid::EventKind::{self, Enter, Leave};
use sweptgrid::nalgebra::UnitQuaternion;
use sweptgrid::{BroadPhase, Filter, RigidBody};
use sweptgrid_testkit::random::{Random, Vec3};

type World = BroadPhase<u64, f64>;
type Body = RigidBody<f64>;

const DT: f64 = 1.0 / 60.0;

fn gate(x: f64) -> Body {
    Body::cuboid([x, 0.0, 0.0], [0.5; 3]).fixed().sensor()
}

fn kinds(world: &mut World) -> Vec<EventKind> {
    world.sensor_events().iter().map(|event| event.kind).collect()
}

/// The events, with their times since the start, of a body that its caller moves after each update.
fn visits(sensor: &Body, body: &Body, steps: u32, advance: impl Fn(&mut Body)) -> Vec<(EventKind, f64)> {
    let [exact, fat] = exact_and_fat().map(|mut world| {
        let (mut body, mut events) = (body.clone(), Vec::new());
        world.set(1, sensor.clone()).unwrap();
        for step in 0..steps {
            world.set(0, body.clone()).and_then(|()| world.update(DT)).unwrap();
            events.extend(world.sensor_events().iter().map(|event| (event.kind, f64::from(step) * DT + event.time)));
            advance(&mut body);
        }
        events
    });
    assert_eq!(exact, fat);
    exact
}

fn coast(body: &mut Body) {
    body.set_position(body.position() + body.velocity() * DT);
    body.set_rotation(UnitQuaternion::from_scaled_axis(body.angular_velocity() * DT) * body.rotation());
}

#[track_caller]
fn assert_one_visit(events: &[(EventKind, f64)], times: [f64; 2], error: f64) {
    let near = |time: f64, k: usize| (time - times[k]).abs() <= error;
    assert!(matches!(*events, [(Enter, a), (Leave, b)] if near(a, 0) && near(b, 1)), "{events:?} for {times:?}");
}

#[test]
fn a_body_that_arrives_just_as_a_step_ends_enters_once_and_leaves_once() {
    let shapes = [
        Body::sphere([0.0; 3], 0.5),
        Body::cuboid([0.0; 3], [0.5; 3]),
        Body::capsule([-0.25, 0.0, 0.0], [0.25, 0.0, 0.0], 0.25),
    ];
    for (shape, speed) in shapes.iter().flat_map(|shape| [0.5, 2.0, 3.0, 60.0, 6000.0].map(|speed| (shape, speed))) {
        let events = visits(&gate(2.0), &shape.clone().with_velocity([speed, 0.0, 0.0]), 400, coast);
        assert_one_visit(&events, [1.0 / speed, 3.0 / speed], 1e-5);
    }
}

#[test]
fn a_falling_sphere_enters_once_and_leaves_once_whenever_gravity_is_added() {
    let mut random = Random::new(1);
    for trial in 0..400 {
        let height = random.range(1.0, 6.0);
        let fall = |body: &mut Body| {
            // Each of these puts the body somewhere other than where the update saw it heading.
            let (before, after) = [(1.0, 0.0), (0.5, 0.5), (-1.0, 2.0)][trial % 3];
            body.set_velocity(body.velocity() - Vec3::y() * 9.81 * DT * before);
            coast(body);
            body.set_velocity(body.velocity() - Vec3::y() * 9.81 * DT * after);
        };
        let events = visits(&gate(0.0), &Body::sphere([0.0, height, 0.0], 0.25), 100, fall);
        assert_one_visit(&events, [-0.75, 0.75].map(|past: f64| (2.0 * (height + past) / 9.81).sqrt()), 3.0 * DT);
    }
}

#[test]
fn a_capsule_through_a_turned_sensor_enters_once_and_leaves_once() {
    let sensor = gate(3.0).with_rotation(UnitQuaternion::from_euler_angles(0.0, 0.0, std::f64::consts::FRAC_PI_4));
    // It passes off centre, so its lower end meets a slanted face long after the boxes overlap.
    let (capsule, reach) = (Body::capsule([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.1), 0.6 * 2f64.sqrt() - 0.5);
    for (speed, spin) in [(1.0, 0.0), (2.0, 0.0), (600.0, 0.0), (2.0, 3.0)] {
        let capsule = capsule.clone().with_velocity([speed, 0.0, 0.0]).with_angular_velocity([0.0, spin, 0.0]);
        assert_one_visit(&visits(&sensor, &capsule, 300, coast), [(3.0 - reach) / speed, (3.0 + reach) / speed], 1e-5);
    }
}

#[test]
fn a_spinning_rod_enters_and_leaves_once_for_each_pass() {
    let rod = Body::capsule([0.0, -2.0, 0.0], [0.0, 2.0, 0.0], 0.05);
    for steps in [8, 60, 600] {
        let rod = rod.clone().with_angular_velocity([0.0, 0.0, std::f64::consts::TAU / (f64::from(steps) * DT)]);
        let events = visits(&gate(2.0), &rod, steps, coast);
        assert!(events.iter().map(|event| event.0).eq([Enter, Leave, Enter, Leave]), "{events:?}");
    }
}

#[test]
fn whatever_takes_a_body_out_gives_one_leave() {
    let ball = || Body::sphere([0.0; 3], 0.1);
    let ways: [&dyn Fn(&mut World); 8] = [
        &|world| _ = world.remove(0),
        &|world| _ = world.remove(1),
        &|world| world.clear(),
        &|world| world.set(0, ball().with_position([0.61, 0.0, 0.0])).unwrap(),
        &|world| world.set(0, ball().with_position([99.0; 3])).unwrap(),
        &|world| world.set(0, ball().with_filter(Filter::new(1, 0))).unwrap(),
        &|world| world.set(0, ball().fixed()).unwrap(),
        &|world| world.set(1, Body::cuboid([0.0; 3], [0.5; 3]).fixed()).unwrap(),
    ];
    for way in ways {
        for mut world in exact_and_fat() {
            world.set(0, ball()).and_then(|()| world.set(1, gate(0.0))).unwrap();
            (0..3).for_each(|_| world.update(DT).unwrap());
            assert!(kinds(&mut world) == [Enter] && world.is_asleep(0) && world.is_inside(1, 0));
            way(&mut world);
            (0..3).for_each(|_| world.update(DT).unwrap());
            assert!(kinds(&mut world) == [Leave] && !world.is_inside(0, 1));
        }
    }
}

#[test]
fn a_key_that_is_removed_and_set_again_leaves_before_it_enters() {
    for mut world in exact_and_fat() {
        world.set(1, gate(0.0)).unwrap();
        for _ in 0..2 {
            world.remove(0);
            world.set(0, Body::sphere([0.0; 3], 0.1)).and_then(|()| world.update(DT)).unwrap();
        }
        assert_eq!(kinds(&mut world), [Enter, Leave, Enter]);
    }
}

#[test]
fn an_entry_that_was_foreseen_and_never_came_is_taken_back() {
    let ball = Body::sphere([-1.01, 0.0, 0.0], 0.5).with_velocity([6.0, 0.0, 0.0]);
    let events = visits(&gate(0.0), &ball, 5, |ball| ball.set_velocity([0.0; 3]));
    assert_one_visit(&events, [0.01 / 6.0, DT], 1e-9);
}

#[test]
fn unread_events_are_kept_up_to_a_limit_and_then_still_alternate() {
    const BALLS: u64 = 256;
    const LIMIT: u64 = 65_536;
    for steps in [LIMIT / BALLS, 4 * LIMIT / BALLS + 1] {
        let mut world = World::new();
        world.set(BALLS, Body::cuboid([0.0; 3], [1e3, 1.0, 1.0]).fixed().sensor()).unwrap();
        for step in 0..steps {
            let ball = |key| Body::sphere([key as f64, 1.2 * (step % 2) as f64, 0.0], 0.1);
            (0..BALLS).for_each(|key| world.set(key, ball(key)).unwrap());
            world.update(DT).unwrap();
        }
        let (events, mut inside) = (world.sensor_events().to_vec(), [false; BALLS as usize]);
        for event in &events {
            let inside = &mut inside[event.keys.0 as usize];
            assert_eq!(std::mem::replace(inside, event.kind == Enter), event.kind == Leave);
        }
        assert!(
            (0..BALLS).all(|key| inside[key as usize] == (steps % 2 == 1) && inside[0] == world.is_inside(key, BALLS))
        );
        assert!(events.len() as u64 == steps * BALLS || (steps * BALLS > LIMIT && events.len() as u64 <= LIMIT));
    }
}
