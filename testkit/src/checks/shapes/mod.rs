//! Scenes of every shape, with pivots: their boxes, events and stored forms.

mod queries;

use super::epsilon;
use super::impacts::judge::Judge;
use super::stored::{Storable, round_trip};
use crate::brute::{may_meet, pairs_where};
use crate::figure::Figure;
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::{Kind, Specimen};
use sweptgrid::nalgebra::convert;
use sweptgrid::{Aabb, Bounded, BroadPhase, Event, EventKind, RigidBody, Scalar, Shape, SpatialHashGrid, Sweep};
use sweptgrid::{ConvexHull, Tolerances, swept_overlap, time_of_impact};

/// Bodies of about size 1 in a cube.
struct Scene<T: Scalar> {
    middle: Vec3,
    half_side: f64,
    bodies: Vec<RigidBody<T>>,
    figures: Vec<Figure>,
    tolerances: Tolerances,
}

impl<T: Scalar> Scene<T> {
    fn new(random: &mut Random) -> Self {
        let count = random.pick(random.sized(&[4, 12, 40], &[3, 4, 6]));
        let (middle, half_side) = (random.direction() * random.pick(&[0.0, 0.0, 1e3]), (count as f64).cbrt());
        let tolerances = [Tolerances::new(), Tolerances::new().with_tolerance(1e-3).unwrap()];
        let tolerances = random.pick(&tolerances);
        let mut scene = Self { middle, half_side, bodies: Vec::new(), figures: Vec::new(), tolerances };
        for _ in 0..count {
            let kind = if random.chance(0.03) { Kind::HalfSpace } else { random.pick(&Kind::BOUNDED) };
            let Specimen { body, custom } = scene.specimen(random, kind);
            let body = if random.chance(0.2) { body.fixed() } else { body };
            scene.figures.push(Figure::new(&body, custom.as_ref()));
            scene.bodies.push(if random.chance(0.1) { body.sensor() } else { body });
        }
        scene
    }

    fn place(&self, random: &mut Random) -> Vec3 {
        self.middle + random.point(-1.0, 1.0) * self.half_side * random.pick(&[1.0, 1.0, 3.0])
    }

    fn specimen(&self, random: &mut Random, kind: Kind) -> Specimen<T> {
        let (place, size) = (self.place(random), random.pick(&[0.1, 1.0, 1.0, 3.0]));
        let mut new = Specimen::new(random, kind, place, size);
        new.body.set_velocity(cast::<T>(random.gaussian3() * random.pick(&[0.0, 1.0, 10.0, 100.0])));
        new.body.set_angular_velocity(cast::<T>(random.direction() * random.pick(&[0.0, 0.0, 0.01, 3.0, 60.0])));
        if random.chance(0.3) {
            new.body.set_pivot(cast::<T>(place + random.gaussian3()));
        }
        new
    }
}

#[inline(never)]
pub fn check<T: Storable>(random: &mut Random) {
    let (scene, dt) = (Scene::<T>::new(random), convert(random.pick(&[1.0 / 60.0, 0.25])));
    for (body, figure) in scene.bodies.iter().zip(&scene.figures) {
        judge_boxes(body, figure, dt);
        match body.shape() {
            Shape::Custom { .. } => assert!(serde_json::to_string(body).is_err()),
            _ => round_trip(body),
        }
    }
    let events = Sweep::default().with_tolerances(scene.tolerances).events(&scene.bodies, dt).unwrap().to_vec();
    judge_events(&scene, &events, dt);

    let world = BroadPhase::<usize, T>::default().with_tolerances(scene.tolerances);
    let mut world = if random.chance(0.5) { world.with_fat_boxes() } else { world };
    scene.bodies.iter().enumerate().for_each(|(key, body)| world.set(key, body.clone()).unwrap());
    world.update(dt).unwrap();
    let stirs = |(i, j): (usize, usize)| {
        [i, j].iter().any(|&at| scene.figures[at].spins() || scene.figures[at].velocity != Vec3::zeros())
    };
    let found = world.events().iter().filter(|event| stirs(event.keys));
    let found = found.map(|event| (event.keys, event.time, event.kind, event.point, event.normal, event.stopped_early));
    let expected = events.iter().filter(|event| stirs(event.pair.indices()));
    let expected = expected
        .map(|event| (event.pair.indices(), event.time, event.kind, event.point, event.normal, event.stopped_early));
    assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());

    let mut grid = SpatialHashGrid::default();
    if random.chance(0.5) { grid.populate(&scene.bodies) } else { grid.populate_swept(&scene.bodies, dt) }.unwrap();
    for _ in 0..random.sized(2, 1) {
        queries::judge(random, &scene, &grid.query(&scene.bodies).with_tolerances(scene.tolerances));
        queries::judge(random, &scene, &world.query().with_tolerances(scene.tolerances));
    }
}

/// The box for the step moves at the body's velocity.
fn judge_boxes<T: Scalar>(body: &RigidBody<T>, figure: &Figure, dt: T) {
    let still = Figure { velocity: Vec3::zeros(), ..figure.clone() };
    let rounding = 16.0 * f64::EPSILON * (figure.position.norm() + figure.arm.norm() + figure.reach + figure.radius);
    let slack = rounding + epsilon::<T>() * figure.rounded;
    let holds = |aabb: Aabb<T>, time: f64| {
        let side = |axis: usize, sign: f64, end: Vec3| {
            sign * (still.farthest(time, Vec3::ith(axis, sign)) - end)[axis] <= slack
        };
        (0..3).all(|axis| side(axis, -1.0, wide(aabb.min())) && side(axis, 1.0, wide(aabb.max())))
    };
    assert!(holds(body.aabb(), 0.0), "{:?} of {body:?}", body.aabb());
    let aabb = body.aabb_during(dt);
    assert!((0..=32).all(|k| holds(aabb, dt.into() * f64::from(k) / 32.0)), "{aabb:?} in {dt} of {body:?}");
}

/// Each pair's impact is its `time_of_impact`, and the oracle has no fault to find with any pair.
fn judge_events<T: Scalar>(scene: &Scene<T>, events: &[Event<T>], dt: T) {
    for (i, j) in pairs_where(scene.bodies.len(), |_, _| true) {
        let ([a, b], figures) = ([i, j].map(|at| &scene.bodies[at]), [i, j].map(|at| &scene.figures[at]));
        let own: Vec<_> = events.iter().copied().filter(|event| event.pair.indices() == (i, j)).collect();
        if !may_meet(a, b) {
            assert!(own.is_empty(), "{own:?} {a:?} {b:?}");
            continue;
        }
        let judge = Judge::new([a, b], figures, dt, scene.tolerances.tolerance());
        let ruling = if a.is_sensor() || b.is_sensor() {
            judge.passage(&own)
        } else {
            let told = |event: &Event<T>| (event.time, event.point, event.normal, event.kind == EventKind::Impact);
            // A near miss within the tolerance may be no pair.
            let alone = scene.tolerances.time_of_impact(a, b, dt).unwrap();
            let alone = alone.filter(|_| !own.is_empty() || swept_overlap(a, b, dt));
            assert!(own.iter().map(told).eq(alone.iter().map(told)), "{own:?} for {alone:?}: {a:?} {b:?}");
            judge.impact(own.first(), 0.0)
        };
        assert_eq!(ruling, Ok(()), "{own:?} in {dt}: {a:?} {b:?}");
    }
}

/// A shape slides onto a tile that is exactly level with its lowest point, which is no impact.
#[inline(never)]
pub fn level_tile<T: Scalar>(random: &mut Random) {
    let mut eighths = |least: f64, most: f64| (random.point(least, most) * 8.0).map(f64::round) / 8.0;
    let (half, tile, aside, heading) = (eighths(0.125, 1.0), eighths(0.5, 2.0), eighths(-1.0, 1.0), eighths(-1.0, 1.0));
    let at = |x: f64, y: f64| cast::<T>(Vec3::new(x - 5.0, y, aside.z));
    let (centre, radius) = (at(0.0, half.y), convert(half.y));
    let body = match random.below(7) {
        0 => RigidBody::sphere(centre, radius),
        1 => RigidBody::cuboid(centre, cast(half)),
        2 => RigidBody::capsule(centre, at(aside.x, half.y + half.z), radius),
        3 => RigidBody::cylinder(at(0.0, 0.0), at(0.0, half.x), radius),
        4 => RigidBody::cylinder(centre, centre + cast::<T>(Vec3::z() * half.z), radius),
        5 => RigidBody::triangle(at(0.0, 0.0), at(1.0, 0.0), centre + cast::<T>(Vec3::z() * half.z)),
        _ => {
            let corners = [Vec3::zeros(), Vec3::x(), Vec3::z(), half].map(cast::<T>);
            RigidBody::convex(at(0.0, 0.0), &ConvexHull::new(&corners).unwrap())
        }
    };
    let body = body.with_velocity(cast::<T>(Vec3::new(8.0, 0.0, heading.z)));
    let tile = RigidBody::cuboid(cast::<T>(-Vec3::y() * tile.y), cast(tile));
    for (a, b) in [(&tile, &body), (&body, &tile)] {
        assert_eq!(time_of_impact(a, b, T::one()).unwrap(), None, "{a:?} {b:?}");
    }
}
