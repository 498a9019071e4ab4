//! Dated events: the cases that break other libraries, and tunnelling.

use approx::assert_abs_diff_eq;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{
    Aabb, Bounded, Error, Event, EventKind, Filter, RigidBody, Scalar, SpatialHashGrid, Sweep, closest_approach,
    time_of_impact,
};
use sweptgrid_testkit::random::{Random, Vec3, cast, wide};

fn ball(position: [f64; 3], velocity: [f64; 3]) -> RigidBody<f64> {
    RigidBody::sphere(position, 0.5).with_velocity(velocity)
}

fn on_x(x: f64, speed: f64) -> RigidBody<f64> {
    ball([x, 0.0, 0.0], [speed, 0.0, 0.0])
}

fn events<T: Scalar>(bodies: &[RigidBody<T>]) -> Vec<Event<T>> {
    Sweep::default().events(bodies, T::one()).unwrap().to_vec()
}

#[track_caller]
fn assert_times(bodies: &[RigidBody<f64>], expected: &[f64]) {
    let times: Vec<_> = events(bodies).iter().map(|event| event.time).collect();
    assert_abs_diff_eq!(&times[..], expected, epsilon = 1e-14);
}

#[test]
fn sphere_pairs() {
    assert_times(
        &[on_x(-10.0, 100.0), ball([0.0, -10.0, 0.0], [0.0, 100.0, 0.0])],
        &[0.1 - 1.0 / (100.0 * 2f64.sqrt())],
    );
    assert_times(&[on_x(0.0, 0.0), on_x(1.1, 0.0)], &[]);
    assert_times(&[on_x(0.0, 5.0), on_x(1.1, 5.0)], &[]);
    assert_times(&[on_x(0.0, 10.0), on_x(10.0, 0.0)], &[0.9]);
    assert_times(&[ball([-5.0, 1.01, 0.0], [10.0, 0.0, 0.0]), on_x(0.0, 0.0)], &[]);
    let glancing = events(&[ball([-5.0, 0.6, 0.0], [10.0, 0.0, 0.0]), on_x(0.0, 0.0)])[0];
    assert_abs_diff_eq!(glancing.time, 0.42, epsilon = 1e-15);
    assert_abs_diff_eq!(glancing.normal, Vector3::new(0.8, -0.6, 0.0), epsilon = 1e-15);
    assert_abs_diff_eq!(glancing.point.coords, Vector3::new(-0.4, 0.3, 0.0), epsilon = 1e-15);
}

#[test]
fn an_exact_event_needs_approach() {
    assert_times(&[on_x(0.0, 1.0), on_x(0.75, 0.0)], &[0.0]);
    assert_times(&[on_x(0.0, -1.0), on_x(0.75, 0.0)], &[]);
    assert_times(&[ball([0.0; 3], [0.0, 1.0, 0.0]), on_x(1.0, 0.0)], &[]);
    assert_times(&[ball([0.0; 3], [1e-9, 1.0, 0.0]), on_x(1.0, 0.0)], &[0.0]);
    assert_times(&[on_x(0.0, 1.0), on_x(0.0, 0.0)], &[]);
    assert_times(&[ball([-4.0, 1.0, 0.0], [8.0, 0.0, 0.0]), on_x(0.0, 0.0)], &[]);
    assert_times(&[ball([-4.0, 1.5, 0.0], [8.0, 0.0, 0.0]), RigidBody::cuboid([0.0; 3], [1.0; 3])], &[]);
}

#[test]
fn a_filtered_body_hides_nothing() {
    assert_times(&[on_x(0.0, 10.0), on_x(3.0, 0.0).with_filter(Filter::new(1, 0)), on_x(6.0, 0.0)], &[0.5]);
}

#[test]
fn a_sensor_is_entered_and_left() {
    let crossing = [on_x(0.0, 100.0), on_x(50.0, 0.0).sensor()];
    assert_times(&crossing, &[0.49, 0.51]);
    assert!(events(&crossing).iter().map(|event| event.kind).eq([EventKind::Enter, EventKind::Leave]));
    assert_times(&[on_x(0.0, 10.0), on_x(0.5, 0.0).sensor()], &[0.15]);
    let sheet = RigidBody::triangle([5.0, -1.0, -1.0], [5.0, 1.0, -1.0], [5.0, 0.0, 1.0]).sensor();
    assert_times(&[RigidBody::sphere([0.0; 3], 0.0).with_velocity([10.0, 0.0, 0.0]), sheet], &[0.5, 0.5]);
}

#[test]
fn a_near_miss_at_a_corner_is_a_miss() {
    let cuboid = RigidBody::cuboid([0.0; 3], [1.0; 3]);
    assert_times(&[ball([-5.0, 1.36, 1.36], [10.0, 0.0, 0.0]), cuboid.clone()], &[]);
    assert_times(&[ball([-5.0, 1.3, 0.0], [10.0, 0.0, 0.0]), cuboid.clone()], &[0.36]);
    assert_times(&[ball([-5.0, 1.3, 1.3], [10.0, 0.0, 0.0]), cuboid], &[0.4 - 0.07f64.sqrt() / 10.0]);
}

#[test]
fn the_hook_is_asked_where_the_bounds_first_overlap() {
    let flipper =
        RigidBody::capsule([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], 0.25).kinematic().with_angular_velocity([0.0, 0.0, -6.0]);
    let cube = |y: f64| RigidBody::cuboid([0.0, y, 0.0], [0.5; 3]);
    for bodies in [[flipper, ball([1.5, 0.75, 0.0], [0.0; 3])], [cube(0.0), cube(1.0).with_velocity([0.0, 1.0, 0.0])]] {
        let event = Sweep::default().refined_events(&bodies, 1.0, Some).unwrap()[0];
        assert!(event.conservative && event.time == 0.0);
    }
}

#[test]
fn the_hook_refines_or_rejects_conservative_events() {
    let block = |x: f64, speed: f64| RigidBody::cuboid([x, 0.0, 0.0], [0.5; 3]).with_velocity([speed, 0.0, 0.0]);
    let (bodies, mut sweep) = ([block(0.0, 10.0), block(3.0, 0.0), block(6.0, 0.0), on_x(5.0, 0.0)], Sweep::default());
    let refine = |time: f64| {
        move |mut event: Event<f64>| {
            event.time = time;
            (event.pair.indices() == (0, 1)).then_some(event)
        }
    };
    let refined = sweep.refined_events(&bodies, 1.0, refine(0.75)).unwrap();
    assert!(refined.iter().map(|event| (event.time, event.pair.indices())).eq([(0.4, (0, 3)), (0.75, (0, 1))]));
    assert!(sweep.refined_events(&bodies, 1.0, refine(f64::NAN)).is_err());
    assert!(matches!(sweep.with_cap(2).events(&bodies, 1.0), Err(Error::CapExceeded { .. })));
    let boxes = [Aabb::new([0.0; 3], [1.0; 3]); 2];
    assert!(Sweep::<f32>::default().events(&boxes, 1.0).unwrap()[0].conservative);
}

#[test]
fn closest_approach_of_two_rods() {
    let rod = RigidBody::capsule([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], 0.25);
    let post = RigidBody::cuboid([-6.0, 3.0, 2.0], [0.5; 3]).with_velocity([0.0, -4.0, 0.0]);
    let approach = closest_approach(&rod, &post, 1.0).unwrap();
    assert_abs_diff_eq!(approach.distance, 4.5f64.hypot(1.5) - 0.25, epsilon = 1e-12);
    assert_abs_diff_eq!(approach.time, 0.625, epsilon = 1e-6);
}

/// An overlap check at both ends of the step sees nothing, and the sweep sees this time.
#[track_caller]
fn assert_caught<T: Scalar>(bodies: [RigidBody<T>; 2], time: f64) {
    let mut grid = SpatialHashGrid::default();
    for moved in
        [bodies.clone(), bodies.clone().map(|body| body.clone().with_position(body.position() + body.velocity()))]
    {
        grid.populate(&moved).unwrap();
        assert!(grid.query_pairs().is_empty(), "{bodies:?} is no tunnelling case");
    }
    let found = events(&bodies);
    assert!(found.len() == 1 && (found[0].time / time - 1.0).abs() < 1e-6, "{found:?} for {time}: {bodies:?}");
}

fn nothing_tunnels<T: Scalar>() {
    for (speed, origin, radius) in [1e2, 1e5, 1e9]
        .into_iter()
        .flat_map(|speed| [(speed, 0.0, 0.5), (speed, 65_536.0, 0.5), (speed, 0.0, 1e-6), (speed, 0.0, 0.0)])
    {
        let point = |x: f64, y: f64, z: f64| cast::<T>(Vec3::new(x, origin + y, origin + z));
        let bullet = RigidBody::sphere(point(-0.25 * speed, 0.0, 0.0), convert(radius))
            .with_velocity(cast::<T>(Vec3::x() * speed));
        let targets = [
            (RigidBody::cuboid(point(0.0, 0.0, 0.0), cast(Vec3::new(5e-7, 1e3, 1e3))).fixed(), 5e-7),
            (RigidBody::triangle(point(0.0, -1.0, -1.0), point(0.0, 1.0, -1.0), point(0.0, 0.0, 1.0)), 0.0),
            (RigidBody::capsule(point(0.0, -1.0, 0.0), point(0.0, 1.0, 0.0), convert(0.125)), 0.125),
            (RigidBody::capsule(point(0.0, 0.0, 0.0), point(0.0, 0.0, 0.0), convert(0.125)), 0.125),
            (RigidBody::sphere(point(0.0, 0.0, 0.0), convert(1.0)), 1.0),
            (RigidBody::triangle(point(0.0, -1.0, 0.0), point(0.0, 0.0, 0.0), point(0.0, 1.0, 0.0)), 0.0),
        ];
        // Two things of no thickness can only graze.
        for (target, half_thickness) in targets.into_iter().take(if radius == 0.0 { 5 } else { 6 }) {
            assert_caught([bullet.clone(), target], 0.25 - (radius + half_thickness) / speed);
        }
        let oncoming =
            RigidBody::sphere(point(0.25 * speed, 0.0, 0.0), convert(0.5)).with_velocity(cast::<T>(-Vec3::x() * speed));
        assert_caught([bullet, oncoming], 0.25 - (radius + 0.5) / (2.0 * speed));
    }
}

#[test]
fn nothing_tunnels_at_any_speed() {
    nothing_tunnels::<f32>();
    nothing_tunnels::<f64>();
    for scale in [1e-200, 1e200] {
        assert_caught(
            [
                RigidBody::sphere([-10.0 * scale, 0.0, 0.0], scale).with_velocity([40.0 * scale, 0.0, 0.0]),
                RigidBody::sphere([0.0; 3], scale),
            ],
            0.2,
        );
    }
}

#[test]
fn a_mesh_is_watertight_at_radius_zero() {
    let random = &mut Random::new(5);
    for _ in 0..3000 {
        let (hub, turn) = (random.point(-9.0, 9.0), random.rotation::<f64>());
        let rim: Vec<_> = (0..5)
            .map(|k| k as f64 * 1.2566)
            .map(|angle| hub + turn * Vec3::new(angle.cos(), angle.sin(), random.range(-0.1, 0.1)))
            .collect();
        let mut bodies: Vec<_> = (0..5).map(|k| RigidBody::triangle(hub, rim[k], rim[(k + 1) % 5]).fixed()).collect();
        let (target, heading) = (
            hub.lerp(&rim[0], random.pick(&[0.0, 0.37])),
            turn * (Vec3::z() + random.point(-0.5, 0.5)) * random.log_range(1.0, 1e6),
        );
        bodies.push(RigidBody::sphere(target - heading * 0.5, 0.0).with_velocity(heading));
        assert!(events(&bodies).first().is_some_and(|event| wide(event.normal).dot(&heading) < 0.0), "{bodies:?}");
    }
}

#[test]
fn a_type_that_wraps_a_body_answers_as_the_body_does() {
    struct Entity(RigidBody<f64>);
    impl Bounded<f64> for Entity {
        fn aabb(&self) -> Aabb<f64> {
            self.0.aabb()
        }

        fn as_rigid_body(&self) -> Option<&RigidBody<f64>> {
            Some(&self.0)
        }
    }
    let mut sweep = Sweep::new();
    let found = sweep.events(&[on_x(0.0, 10.0), on_x(5.0, 0.0)].map(Entity), 1.0).unwrap();
    assert!(found.iter().map(|event| event.time).eq([0.4]));

    let rod = RigidBody::capsule([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], 0.1).with_angular_velocity([0.0, 0.0, 3.0]);
    for body in [rod.with_margin(0.5).with_filter(Filter::new(1, 2)).sensor(), on_x(0.0, 1.0).fixed()] {
        let answers = |body: &dyn Bounded<f64>| {
            (body.aabb_during(1.0), body.velocity(), body.margin(), body.filter(), body.is_fixed(), body.is_sensor())
        };
        assert_eq!(answers(&Entity(body.clone())), answers(&body));
    }
}

#[test]
fn a_point_in_a_sensors_plane_enters_and_leaves_at_its_edges() {
    let sheet = RigidBody::triangle([0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]).sensor();
    let point = RigidBody::sphere([0.0, 5.0, 0.0], 0.0).with_velocity([2.0, -8.0, 0.0]);
    assert_times(&[sheet, point], &[1.0 / 6.0, 0.625]);
}

#[test]
fn a_ball_does_not_slip_in_where_rounding_hides_a_cuboids_edge() {
    let block = RigidBody::cuboid([0.0; 3], [1.0; 3]);
    let time = |from: [f64; 3], radius, velocity: [f64; 3]| {
        time_of_impact(&RigidBody::sphere(from, radius).with_velocity(velocity), &block, 2e8).unwrap().unwrap().time
    };
    assert_abs_diff_eq!(time([2.0, 1.100_000_01, 0.0], 0.1, [-1.0, -1e-8, 0.0]), 1.0, epsilon = 1e-7);
    assert_abs_diff_eq!(
        time([110_000_001.000_000_01, 130_000_001.0, 0.0], 1e-8, [-1.1, -1.3, 0.0]),
        1e8,
        epsilon = 1e-6
    );
}

#[test]
fn spheres_meet_where_the_quadratics_products_vanish() {
    for (offset, radius, speed, time) in [(1e-300, 0.5, 1e-50, 0.0), (1.0, 1e-105, 1e-59, 1e59)] {
        let bodies = [
            RigidBody::sphere([0.0; 3], radius).with_velocity([speed, 0.0, 0.0]),
            RigidBody::sphere([offset, 0.0, 0.0], radius),
        ];
        let found = Sweep::<f64>::new().events(&bodies, 1e60).unwrap().to_vec();
        assert!(found.len() == 1 && (found[0].time - time).abs() <= 1e-12 * time, "{found:?}");
    }
}
