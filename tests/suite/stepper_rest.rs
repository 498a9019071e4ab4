//! Lasting contacts and the guards, against statics and the ideal model's limits.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sweptgrid::internals::{Validate, search_work, stepper_caches};
use sweptgrid::{Contact, ConvexHull, Error, HeightField, RigidBody, Stepper, TriangleMesh, closest_approach};
use sweptgrid_testkit::granular::{Bin, GRAVITY, falling, floor};
use sweptgrid_testkit::random::{Random, Vec3};

type Body = RigidBody<f64>;

fn ball(x: f64, y: f64) -> Body {
    RigidBody::sphere([x, y, 0.0], 0.5)
}

fn dead(x: f64, y: f64, mass: f64) -> Body {
    ball(x, y).with_restitution(0.0).with_mass(mass)
}

fn ceiling(y: f64) -> Body {
    RigidBody::half_space([0.0, y, 0.0], [0.0, -1.0, 0.0])
}

fn position(stepper: &Stepper<f64>, index: usize) -> Vec3 {
    stepper.body(index).unwrap().position().coords
}

/// Fails unless a long time passes with no work but a few predictions that were pending.
#[track_caller]
fn assert_sleeps(stepper: &mut Stepper<f64>) {
    let (work, before) = (search_work(), stepper.clone());
    assert_eq!((stepper.kinetic_energy(), stepper.advance(1e6).unwrap().collisions), (0.0, 0));
    assert!(
        search_work() - work < 500
            && stepper.bodies().map(|body| body.position()).eq(before.bodies().map(|body| body.position()))
    );
}

/// The greatest height of a sphere from time `from` to `until`.
fn highest(stepper: &mut Stepper<f64>, index: usize, [from, until]: [f64; 2]) -> f64 {
    let mut height = |step: u32| {
        stepper.advance_to(from + (until - from) * f64::from(step) / 500.0).map(|_| position(stepper, index).y).unwrap()
    };
    (0..=500).map(&mut height).fold(f64::MIN, f64::max)
}

/// A level top at y = 0 that reaches from -40 to 40, of every kind of shape.
fn tables() -> Vec<Vec<Body>> {
    let corners: Vec<_> = (0..8).map(|k| [0, 1, 2].map(|a| if k >> a & 1 == 0 { -40.0 } else { 40.0 })).collect();
    let field = HeightField::new(&[0.0; 101 * 101], 101, [0.8; 2]).unwrap();
    let tile =
        |k: u32| RigidBody::cuboid([f64::from(k % 40) * 2.0 - 39.0, -1.0, f64::from(k / 40) * 2.0 - 39.0], [1.0; 3]);
    let mesh = RigidBody::height_field([-40.0, 0.0, -40.0], &field);
    let triangles =
        (0..20_000).map(|at| mesh.world_triangle(at).unwrap()).map(|[a, b, c]| RigidBody::triangle(a, b, c));
    let tables = [
        vec![floor()],
        vec![RigidBody::cuboid([0.0, -1.0, 0.0], [40.0, 1.0, 40.0])],
        vec![RigidBody::cylinder([0.0, -1.0, 0.0], [0.0; 3], 40.0)],
        vec![RigidBody::convex([0.0, -40.0, 0.0], &ConvexHull::new(&corners).unwrap())],
        (0..1600).map(tile).collect(),
        triangles.collect(),
        vec![mesh],
    ];
    tables.map(|table| table.into_iter().map(Body::fixed).collect()).into()
}

#[test]
fn a_ball_slides_and_rolls_over_any_flat_top_without_a_hop() {
    for (table, friction) in tables().into_iter().flat_map(|table| [(table.clone(), 0.0), (table, 0.3)]) {
        let start = ball(0.1, 0.5).with_velocity([2.8, 0.0, 1.4]).with_friction(friction);
        let mut stepper = falling([start].into_iter().chain(table));
        for _ in 0..500 {
            assert_eq!(stepper.advance(0.02).unwrap().collisions, 0);
            assert_abs_diff_eq!(position(&stepper, 0).y, 0.5, epsilon = 1e-9);
        }
        let kept = if friction > 0.0 { 5.0 / 7.0 } else { 1.0 };
        assert_abs_diff_eq!(stepper.body(0).unwrap().velocity(), Vec3::new(2.8, 0.0, 1.4) * kept, epsilon = 1e-7);
    }
}

#[test]
fn a_ball_falls_off_the_end_of_a_table() {
    for table in tables().into_iter().skip(1) {
        let mut stepper = falling([ball(37.0, 0.5).with_velocity([3.0, 0.0, 0.0])].into_iter().chain(table));
        assert_eq!(stepper.advance(2.0).unwrap().collisions, 0);
        assert_abs_diff_eq!(position(&stepper, 0), Vec3::new(43.0, 0.5 + 0.5 * GRAVITY[1], 0.0), epsilon = 5e-3);
    }
}

/// A smooth sphere leaves another where the cosine of its angle from the top is 2/3, and a rolling one at 10/17.
#[test]
fn a_ball_leaves_a_dome_where_the_textbook_says() {
    for (friction, cosine) in [(0.0, 2.0 / 3.0), (1e4, 10.0 / 17.0)] {
        let mut stepper = falling([ball(1e-7, 4.0).with_friction(friction), RigidBody::sphere([0.0; 3], 3.5).fixed()]);
        while position(&stepper, 0).y > 0.0 {
            assert!(stepper.time() < 30.0, "it sleeps on top");
            stepper.advance(0.1).unwrap();
        }
        let speed = (-GRAVITY[1] * 4.0 * cosine).sqrt();
        assert_relative_eq!(stepper.body(0).unwrap().velocity().x, speed * cosine, max_relative = 0.01);
    }
}

#[test]
fn a_bouncing_ball_comes_to_rest_when_its_series_ends() {
    let mut stepper = falling([ball(0.0, 1.5).with_restitution(0.5), floor()]);
    let mut last = 0.0;
    stepper.advance_with(10.0, |event| last = event.time).unwrap();
    assert_relative_eq!(last, 3.0 * (2.0 / -GRAVITY[1]).sqrt(), max_relative = 0.01);
    assert_sleeps(&mut stepper);
}

#[test]
fn a_slow_ball_is_not_put_to_sleep() {
    for speed in [1e-3, 1e-6] {
        let mut stepper = falling([ball(0.0, 0.5).with_restitution(0.0).with_velocity([speed, 0.0, 0.0]), floor()]);
        stepper.advance(1e4).unwrap();
        assert_relative_eq!(position(&stepper, 0).x, 1e4 * speed, max_relative = 1e-12);
    }
}

#[test]
fn stacks_and_poured_piles_settle_and_then_cost_nothing() {
    let mut stack = falling((0..30).map(|k| ball(0.0, 0.5 + f64::from(k))).chain([floor()]));
    assert_eq!(stack.advance(1.0).unwrap().collisions, 0);
    assert!((0..30).all(|k| (position(&stack, k).y - 0.5 - k as f64).abs() < 1e-12));
    assert_sleeps(&mut stack);

    for (count, friction, seed) in [(20, 0.4, 1), (150, 0.4, 2), (150, 1.0, 3), (100, 0.0, 4)] {
        let mut pile = falling(Bin { friction, ..Bin::poured(count, 4.0, seed) }.bodies());
        pile.advance(120.0).unwrap();
        pile.validate();
        assert!(pile.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-10));
        // Each has something under it within the clearance, or is gripped between two things.
        let bodies: Vec<_> = pile.bodies().collect();
        for own in &bodies[..count] {
            let near =
                bodies.iter().filter(|&other| other != own).map(|other| closest_approach(own, other, 0.0).unwrap());
            let normals: Vec<_> = near.filter(|near| near.distance < 2e-3).map(|near| near.normal()).collect();
            assert!(normals.len() > 1 || normals.iter().any(|normal| normal.y < -0.99), "{own:?} has {normals:?}");
        }
        assert_sleeps(&mut pile);
    }
}

#[test]
fn sleepers_wake_when_struck_and_when_their_support_moves_or_goes() {
    type Edit = fn(&mut Stepper<f64>);
    let edits: [(usize, Edit); 6] = [
        (0, |stepper| _ = stepper.remove(0)),
        (0, |stepper| stepper.teleport(0, [90.0; 3]).unwrap()),
        (0, |stepper| stepper.set_velocity(0, [0.0, -100.0, 0.0]).unwrap()),
        (1, |stepper| _ = stepper.remove(1)),
        (1, |stepper| stepper.teleport(1, [90.0; 3]).unwrap()),
        (1, |stepper| {
            _ = stepper.add(
                RigidBody::sphere([-1.1, 0.5, 0.0], 0.3)
                    .with_restitution(0.0)
                    .with_mass(1e3)
                    .with_velocity([1e3, 0.0, 0.0]),
            )
        }),
    ];
    for (height, (support, edit)) in [1, 2, 60].into_iter().flat_map(|height| edits.map(|edit| (height, edit))) {
        let shelf = RigidBody::cuboid([0.0, -1.0, 0.0], [3.0, 1.0, 3.0]).kinematic();
        let mut stepper =
            falling([shelf].into_iter().chain((0..height + support).map(|k| dead(0.0, 0.5 + k as f64, 1.0))));
        stepper.advance(5.0).unwrap();
        assert_sleeps(&mut stepper);
        let (top, before) = (height + support, position(&stepper, height + support));
        edit(&mut stepper);
        stepper.advance(0.4).unwrap();
        assert_abs_diff_eq!(position(&stepper, top).y - before.y, 0.08 * GRAVITY[1], epsilon = 0.02);
    }
}

#[test]
fn a_stack_that_loses_its_floor_falls_as_a_lone_ball_does() {
    let mut stepper = falling(vec![dead(0.0, 0.5, 1.0), dead(0.0, 1.5, 1.0), floor()]);
    stepper.advance(2.0).unwrap();
    stepper.remove(2);
    stepper.advance(1.0).unwrap();
    assert_abs_diff_eq!(position(&stepper, 0).y, 0.5 + 0.5 * GRAVITY[1], epsilon = 1e-9);
}

#[test]
fn a_pile_rides_a_lift_asleep_and_the_lift_does_the_work() {
    let lift = floor().kinematic().with_velocity([0.0, 2.0, 0.0]);
    let riders = [ball(0.0, 0.5), ball(0.0, 1.5), ball(3.0, 0.5)].map(|rider| rider.with_velocity([0.0, 2.0, 0.0]));
    let mut stepper = falling(riders.into_iter().chain([lift]));
    let report = stepper.advance(100.0).unwrap();
    assert_eq!((report.collisions, stepper_caches(&stepper).resting), (0, [1, 0, 2]));
    assert_relative_eq!(report.kinematic_work, 3.0 * 200.0 * -GRAVITY[1], max_relative = 1e-6);
    assert_abs_diff_eq!(position(&stepper, 1).y, 201.5, epsilon = 1e-9);
}

#[test]
fn a_dead_ball_stays_dead_at_any_mass_ratio() {
    for (mass, height) in [1e2, 1e6, 1e12, 1e30].into_iter().flat_map(|mass| [1, 2, 12].map(|height| (mass, height))) {
        let stack = (0..height).map(|k| dead(0.0, 0.5 + f64::from(k), 1.0));
        let mut stepper = falling([dead(0.0, 1.5 + f64::from(height), mass), floor()].into_iter().chain(stack));
        assert!(highest(&mut stepper, 0, [0.452, 2.0]) < 0.5 + f64::from(height) + 1e-4, "{mass} on {height}");
        assert!(stepper.totals().collisions < 1000);
        assert_sleeps(&mut stepper);

        // With no gravity, against a wall.
        let mut stepper = Stepper::new(vec![
            dead(0.0, 2.5, mass).with_velocity([0.3, -4.0, 0.0]).with_position([-0.075, 2.5, 0.0]),
            dead(0.0, 0.5, 1.0),
            floor(),
        ])
        .unwrap();
        stepper.advance(1.0).unwrap();
        assert_abs_diff_eq!(stepper.body(0).unwrap().velocity(), Vec3::new(0.3, 0.0, 0.0), epsilon = 1e-6);
    }
}

#[test]
fn a_heavy_dead_ball_stays_on_a_pile() {
    let mut stepper = falling(Bin { restitution: 0.0, friction: 1.0, ..Bin::poured(100, 4.0, 1) }.bodies());
    stepper.advance(10.0).unwrap();
    let heavy = stepper.add(RigidBody::sphere([2.5, 8.0, 2.5], 2.0).with_mass(1e4).with_restitution(0.0)).unwrap();
    let mut lowest = f64::MAX;
    for _ in 0..200 {
        stepper.advance(0.01).unwrap();
        lowest = lowest.min(position(&stepper, heavy).y);
        assert!(position(&stepper, heavy).y < lowest + 0.02);
    }
    assert!(lowest < 7.0 && stepper.deepest_overlap().is_none_or(|(_, depth)| depth < 1e-9));
}

#[test]
fn a_dead_ball_stays_dead_in_any_wedge() {
    let random = &mut Random::new(1);
    for (degrees, walls) in
        [15.0, 5.0, 1.0, 0.1, 0.01].into_iter().flat_map(|degrees: f64| [2, 3, 5].map(|walls| (degrees, walls)))
    {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let wall = |k: u32| {
            let (z, x) = (std::f64::consts::TAU * f64::from(k) / f64::from(walls)).sin_cos();
            RigidBody::half_space([0.0; 3], [x * cosine, sine, z * cosine * f64::from(walls > 2)])
        };
        let dropped = dead(random.range(-0.3, 0.3) * sine, 0.5 / sine + 1.0, 1.0);
        let mut stepper = falling([dropped].into_iter().chain((0..walls).map(wall)));
        assert_abs_diff_eq!(highest(&mut stepper, 0, [0.6, 2.0]), 0.5 / sine, epsilon = 1e-4);
        assert_sleeps(&mut stepper);
    }
}

#[test]
fn what_only_fits_tightly_is_not_crushed() {
    for (restitution, gravity) in
        [0.0, 0.5, 1.0].into_iter().flat_map(|restitution| [[0.0; 3], GRAVITY].map(|gravity| (restitution, gravity)))
    {
        for (count, rising) in [(1, 0.0), (1, 0.3), (3, 0.0), (3, 0.3)] {
            // Tenths don't add up exactly, so the fit is out by a rounding.
            let sphere = |k: u32| {
                RigidBody::sphere([0.0, 0.05 + 0.1 * f64::from(k), 0.0], 0.05)
                    .with_restitution(restitution)
                    .with_velocity([1.0, rising, 0.0])
            };
            let bodies = (0..count).map(sphere).chain([floor(), ceiling(0.1 * f64::from(count))]).collect();
            let mut stepper = Stepper::builder().gravity(gravity).build(bodies).unwrap();
            assert!(stepper.advance(1.0).unwrap().collisions < 1000);
            assert_abs_diff_eq!(position(&stepper, 0), Vec3::new(1.0, 0.05, 0.0), epsilon = 1e-6);
        }
    }
}

#[test]
fn a_real_crush_is_reported_at_once() {
    for (restitution, count) in
        [0.0, 0.5, 0.9].into_iter().flat_map(|restitution| [1, 4].map(|count| (restitution, count)))
    {
        let press = ceiling(f64::from(count) + 1.0).kinematic().with_velocity([0.0, -1.0, 0.0]);
        let stack = (0..count).map(|k| ball(0.0, 0.5 + f64::from(k)).with_restitution(restitution));
        let mut stepper = falling(stack.chain([floor(), press]));
        let Err(Error::Crushed { time, .. }) = stepper.advance(2.0) else { panic!("it was not crushed") };
        assert_abs_diff_eq!(time, 1.0, epsilon = 1e-5);
        assert!(stepper.totals().collisions < 500 * count as u64, "{:?}", stepper.totals());
    }
}

fn textbook(contact: &mut Contact<f64>, restitution: f64) {
    let ([a, b], normal, lightness) =
        (contact.velocities_before(), contact.normal(), contact.masses().map(|mass| 1.0 / mass));
    let impulse = normal * (1.0 + restitution) * normal.dot(&(a - b)) / (lightness[0] + lightness[1]);
    contact.set_velocities(a - impulse * lightness[0], b + impulse * lightness[1]);
}

#[test]
fn the_guards_hold_under_the_callers_response() {
    let stack = |restitution: f64| {
        falling((0..8).map(|k| ball(0.0, 0.6 + 1.1 * f64::from(k)).with_restitution(restitution)).chain([floor()]))
    };
    let mut built_in = stack(0.3);
    let collisions = built_in.advance(5.0).unwrap().collisions;
    for mut own in [stack(0.3), stack(1.0)] {
        assert!(
            own.advance_with_response(5.0, |contact| textbook(contact, 0.3), |_| {}).unwrap().collisions
                < 3 * collisions
        );
        (0..8).for_each(|k| assert_abs_diff_eq!(position(&own, k), position(&built_in, k), epsilon = 1e-9));
        assert_sleeps(&mut own);
    }

    let mut heavy = falling([ball(0.0, 2.5).with_mass(1e6), ball(0.0, 0.5), floor()]);
    assert!(heavy.advance_with_response(0.6, |contact| textbook(contact, 0.0), |_| {}).unwrap().collisions < 100);
    assert_abs_diff_eq!(position(&heavy, 0).y, 1.5, epsilon = 1e-9);
}

/// Coulomb's law from each hop's impulse, as a program with its own friction has it.
#[test]
fn a_ball_that_moves_along_a_surface_goes_on_reaching_the_response() {
    let rub = |contact: &mut Contact<f64>| {
        let (mut velocities, is_floor) = (contact.velocities(), contact.masses()[1].is_infinite());
        let push = velocities[0].y - contact.velocities_before()[0].y;
        velocities[0].x = (velocities[0].x - 0.2 * push * f64::from(is_floor)).max(0.0);
        contact.set_velocities(velocities[0], velocities[1]);
    };
    let mut stepper = falling([ball(0.0, 0.5).with_velocity([2.0, 0.0, 0.0]), floor()]);
    stepper.advance(1.0).unwrap();
    let hops = stepper.advance_with_response(5.0, rub, |event| assert!(event.impulse > 0.0)).unwrap().collisions;
    assert_relative_eq!(position(&stepper, 0).x - 2.0, 2.0 * 2.0 / (2.0 * 0.2 * -GRAVITY[1]), max_relative = 0.01);
    assert_relative_eq!(
        hops as f64,
        2.0 / (0.2 * -GRAVITY[1]) * (-GRAVITY[1] / (8.0 * 0.5 * 1e-4)).sqrt(),
        max_relative = 0.02
    );
    assert_eq!(stepper.advance_with_response(1e6, rub, |_| {}).unwrap().collisions, 0);

    // So does one that carries another.
    let pair = [ball(0.0, 0.5), ball(0.0, 1.5)].map(|body| body.with_velocity([2.0, 0.0, 0.0]));
    let (mut stepper, mut borne) = (falling(pair.into_iter().chain([floor()])), 0.0);
    stepper.advance_with_response(1.0, |_| {}, |event| borne += event.impulse).unwrap();
    assert_relative_eq!(borne, 2.0 * -GRAVITY[1], max_relative = 0.02);
}

#[test]
fn spheres_that_start_in_each_other_are_accepted_and_measured() {
    let mut stepper =
        Stepper::new(vec![floor(), ball(0.0, 0.4), ball(5.0, 2.0), ball(5.3, 2.0).with_velocity([1.0, 0.0, 0.0])])
            .unwrap();
    for (pair, depth) in [((2, 3), 0.7), ((0, 1), 0.1)] {
        let deepest = stepper.deepest_overlap().unwrap();
        assert!(deepest.0.indices() == pair && (deepest.1 - depth).abs() < 1e-14, "{deepest:?}");
        stepper.advance(1.0).unwrap();
    }
    stepper.remove(1);
    assert_eq!(stepper.deepest_overlap(), None);
}

#[test]
fn rest_is_the_same_in_any_units_and_in_f32() {
    for scale in [1e-6f32, 1.0, 1e5] {
        let up = Vec3::new(0.6, 0.8, 0.0).cast::<f32>();
        let sphere = |k: u8| {
            RigidBody::sphere(up * scale * (0.6 + 1.1 * f32::from(k)), 0.5 * scale)
                .with_restitution(0.3)
                .with_friction(0.5)
                .with_rolling_resistance(0.1)
        };
        let bodies = (0..3).map(sphere).chain([RigidBody::half_space([0.0; 3], up)]).collect();
        let mut stepper = Stepper::builder().gravity(up * -9.81 * scale).build(bodies).unwrap();
        assert!(stepper.advance(5.0).unwrap().collisions < 200 && stepper.kinetic_energy() == 0.0);
        assert_relative_eq!(stepper.body(2).unwrap().position().coords, up * 2.5 * scale, epsilon = 1e-3 * scale);
    }
}

#[test]
fn a_pile_rolls_away_when_its_gate_goes_whoever_responds() {
    let slope = RigidBody::half_space([0.0; 3], [0.35, 1.0, 0.0]);
    let mut bodies = Bin::poured(100, 3.0, 1).bodies();
    bodies[100] = slope;
    let mut settled = falling(bodies);
    settled.advance(20.0).unwrap();
    settled.remove(103);
    for responds in [false, true] {
        let mut stepper = settled.clone();
        if responds { stepper.advance_with_response(5.0, |_| {}, |_| {}) } else { stepper.advance(5.0) }.unwrap();
        assert!(stepper.bodies().take(100).all(|ball| ball.velocity().x > 2.0));
    }
}

#[test]
fn a_pile_sleeps_on_while_nothing_changes_and_falls_with_its_table() {
    for kind in [Body::fixed, Body::kinematic] {
        let mut bodies = Bin::poured(100, 4.0, 1).bodies();
        bodies[100] = kind(RigidBody::cuboid([2.5, -1.0, 2.5], [4.0, 1.0, 4.0]));
        let mut stepper = falling(bodies);
        stepper.advance(60.0).unwrap();
        stepper.set_velocity(100, [0.0; 3]).unwrap();
        assert_sleeps(&mut stepper);
        stepper.remove(100);
        stepper.advance(3.0).unwrap();
        assert!(stepper.bodies().take(100).filter(|ball| ball.position().y < -10.0).count() > 50);
    }
}

/// Each count of collisions is tried, as a guard marks a sphere at some of them.
#[test]
fn a_heavy_ball_rebounds_off_a_light_one_on_a_wall_however_rough() {
    for (count, friction) in (250..264).flat_map(|count| [0.0, 0.3].map(|friction| (count, friction))) {
        let mass = (std::f64::consts::PI / (f64::from(count) + 0.5)).tan().powi(-2);
        let heavy = ball(0.0, 2.5).with_mass(mass).with_velocity([0.0, -1.0, 0.0]).with_friction(friction);
        let mut stepper =
            Stepper::new(vec![heavy, ball(0.0, 0.5).with_friction(friction), floor(), ceiling(4.0)]).unwrap();
        stepper.advance(8.0).unwrap();
        assert_relative_eq!(stepper.kinetic_energy(), 0.5 * mass, max_relative = 1e-9);
    }
}

#[test]
fn a_fast_ball_in_a_slot_that_drifts_is_not_crushed() {
    let walls = [floor(), ceiling(1.0 + 5e-6)].map(|wall| wall.kinematic().with_velocity([0.0, 1e-5, 0.0]));
    let mut stepper =
        Stepper::new([ball(0.0, 0.500002).with_velocity([0.0, 1.0, 0.0])].into_iter().chain(walls).collect()).unwrap();
    assert_relative_eq!(stepper.advance(0.05).unwrap().collisions as f64, 1e4, max_relative = 1e-3);
}

#[test]
fn a_ball_that_is_sunk_in_a_mesh_still_stops_at_its_wall() {
    let corners = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [3.0, 0.0, -9.0], [3.0, 0.0, 9.0], [3.0, 9.0, 0.0]];
    let room = RigidBody::mesh([0.0; 3], &TriangleMesh::new(&corners, &[[0, 1, 2], [1, 2, 3], [2, 3, 4]]).unwrap());
    let mut stepper = falling([ball(-5.0, 0.3).with_velocity([1.0, 0.0, 0.0]), room.fixed()]);
    let event = stepper.next_event(10.0).unwrap().unwrap();
    assert!(event.triangles() == [None, Some(2)] && (event.time - 7.5).abs() < 1e-6, "{event:?}");
}
