//! A mesh answers as the first, or the nearest, of its triangles would as bodies.

use super::model::{Model, any_body, pieces};
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::{Kind, Specimen};
use sweptgrid::nalgebra::convert;
use sweptgrid::{
    BroadPhase, Event, EventKind, Ray, RigidBody, Scalar, SpatialHashGrid, Sweep, Tolerances, closest_approach,
};

const TOLERANCE: f64 = 1e-4;

/// Only in `f64` is it moved or spun, as in `f32` its triangles would be rounded apart from it.
fn placed<T: Scalar>(random: &mut Random, body: RigidBody<T>, centre: Vec3) -> RigidBody<T> {
    let body = body.with_velocity(cast::<T>(random.gaussian3() * random.pick(&[0.0, 0.0, 1.0])));
    if size_of::<T>() == 4 {
        return body;
    }
    let body = body.with_position(cast::<T>(centre));
    let body = if random.chance(0.7) { body.with_rotation(random.rotation::<T>()) } else { body };
    let body = if random.chance(0.2) { body.with_pivot(cast::<T>(centre + random.gaussian3())) } else { body };
    spun(random, body)
}

fn spun<T: Scalar>(random: &mut Random, body: RigidBody<T>) -> RigidBody<T> {
    let rate = if random.chance(0.3) { random.log_range(1e-3, 20.0) } else { 0.0 };
    body.with_angular_velocity(cast::<T>(random.direction() * rate))
}

/// A mesh, and any body that is more or less heading for it.
fn scene<T: Scalar>(random: &mut Random) -> [RigidBody<T>; 2] {
    let centre = if size_of::<T>() == 4 { Vec3::zeros() } else { random.direction() * random.pick(&[0.0, 1e3]) };
    let (mesh, away, size) =
        (any_body(random, 1.0), random.direction() * random.range(0.0, 4.0), random.log_range(0.02, 1.0));
    let other = if random.chance(0.15) {
        let model = if random.chance(0.5) { Model::cube(1) } else { Model::any(random) };
        let mut model = model.mapped(|vertex| vertex * size + if size_of::<T>() == 4 { away } else { Vec3::zeros() });
        model.faces.truncate(24);
        placed(random, model.body(), centre + away)
    } else {
        let kind = if random.chance(0.1) { Kind::HalfSpace } else { random.pick(&Kind::BOUNDED) };
        let body = Specimen::new(random, kind, centre + away, size).body;
        spun(random, body)
    };
    let velocity = (random.point(-0.7, 0.7) - away) * random.log_range(0.2, 5.0);
    [placed(random, mesh, centre), other.with_velocity(cast::<T>(velocity))]
}

/// Each part of the first with each part of the second, and their indices.
fn each<T: Scalar, R>(
    [a, b]: [&RigidBody<T>; 2],
    of: impl Fn(&RigidBody<T>, &RigidBody<T>) -> R,
) -> Vec<([usize; 2], R)> {
    let (first, second, mut all) = (pieces(a), pieces(b), Vec::new());
    for (i, a) in first.iter().enumerate() {
        all.extend(second.iter().enumerate().map(|(j, b)| ([i, j], of(a, b))));
    }
    all
}

fn named<T: Scalar>(bodies: [&RigidBody<T>; 2], triangles: [Option<usize>; 2]) -> [RigidBody<T>; 2] {
    assert_eq!(triangles.map(|index| index.is_some()), bodies.map(|body| body.world_triangle(0).is_some()));
    [0, 1].map(|k| pieces(bodies[k]).swap_remove(triangles[k].unwrap_or(0)))
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

/// Impacts, sensors, distances and nearby triangles, through each front.
#[inline(never)]
pub fn pair<T: Scalar>(random: &mut Random) {
    let (mut bodies, dt) = (scene::<T>(random), T::one());
    random.shuffle(&mut bodies);
    let pair @ [a, b] = [&bodies[0], &bodies[1]];
    let [usual, fine] = [TOLERANCE, 1e-2 * TOLERANCE].map(|length| Tolerances::new().with_tolerance(length).unwrap());
    let distance = |a: &RigidBody<T>, b: &RigidBody<T>, dt: f64| -> f64 {
        fine.closest_approach(a, b, convert::<_, T>(dt)).unwrap().distance.into()
    };
    let spins = usual.closest_approach(a, b, T::zero()).unwrap().conservative;
    let (slack, speed) = (if spins { 2.0 * TOLERANCE } else { 2e-5 }, wide(b.velocity() - a.velocity()).norm());

    let (gap, found) = (
        least(each(pair, |a, b| distance(a, b, 0.0)).into_iter().map(|(_, gap)| gap)),
        closest_approach(a, b, T::zero()).unwrap(),
    );
    let (found_gap, [own, other]): (f64, _) = (found.distance.into(), named(pair, found.triangles()));
    if gap > slack {
        assert!((found_gap - gap).abs() <= slack && distance(&own, &other, 0.0) <= gap + slack, "{found:?} for {gap}");
    } else {
        assert!(found_gap <= gap.max(0.0) + slack, "{found:?} for {gap}");
    }
    let times = each(pair, |a, b| fine.time_of_impact(a, b, dt).unwrap().filter(|event| !event.stopped_early));
    let first = least(times.iter().filter_map(|(_, event)| Some((*event)?.time)));
    let event = usual.time_of_impact(a, b, dt).unwrap();
    if gap > slack {
        let time = event.map_or(f64::INFINITY, |event| event.time);
        // At a graze a rounding moves the time a long way, so what counts is how deep they have got by then.
        let depth = || {
            -least(
                times
                    .iter()
                    .filter(|(_, event)| event.is_some())
                    .map(|([i, j], _)| distance(&pieces(a)[*i], &pieces(b)[*j], time.min(1.0))),
            )
        };
        assert!(
            time <= first
                || (time - first) * speed <= 1e-6
                || (time < 1.0 && depth() < 1e-6)
                || (spins && depth() < 0.0),
            "{event:?} is after {first}"
        );
        if let Some(event) = event.filter(|event| !event.stopped_early) {
            let [own, other] = named(pair, event.triangles());
            assert!(distance(&own, &other, event.time) <= slack, "{event:?} is early for {first}");
            let closing = -wide(event.normal).dot(&wide(b.velocity() - a.velocity()));
            assert!(spins || closing > -1e-5 * speed, "{event:?}");
        }
        if event.is_none() && random.chance(0.3) {
            let nearest = least(each(pair, |a, b| distance(a, b, 1.0)).into_iter().map(|(_, gap)| gap));
            assert!((distance(a, b, 1.0) - nearest).abs() <= slack, "{} for {nearest}", distance(a, b, 1.0));
        }
    }
    for (mesh, body, side) in [(a, b, 0), (b, a, 1)].into_iter().filter(|(mesh, ..)| mesh.world_triangle(0).is_some()) {
        let mut near = std::collections::BTreeSet::new();
        mesh.for_each_triangle_near(body, dt, |index| assert!(near.insert(index))).unwrap();
        for (indices, _) in times.iter().filter(|(indices, event)| event.is_some() && !near.contains(&indices[side])) {
            assert!(
                distance(&pieces(a)[indices[0]], &pieces(b)[indices[1]], 1.0) > -1e-6 && spins,
                "{indices:?} wasn't visited"
            );
        }
    }
    fronts(&bodies, usual, event);
    if !spins && gap.abs() > slack && random.chance(0.3) {
        sensor(&bodies, gap < 0.0, speed);
    }
}

/// A sweep may rule out a spinning near miss by the bodies' boxes.
fn fronts<T: Scalar>(bodies: &[RigidBody<T>; 2], tolerances: Tolerances, event: Option<Event<T>>) {
    let swept = Sweep::default().with_tolerances(tolerances).events(bodies, T::one()).unwrap().first().copied();
    assert!(
        swept == event || (swept.is_none() && event.is_some_and(|event| event.conservative)),
        "{swept:?} for {event:?}"
    );
    let mut world = BroadPhase::default().with_tolerances(tolerances);
    (0..).zip(bodies).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
    world.update(T::one()).unwrap();
    let keyed = world.events().first().map(|event| (event.time, event.normal, event.triangles()));
    assert_eq!(keyed, swept.map(|event| (event.time, event.normal, event.triangles())));
}

fn sensor<T: Scalar>([a, b]: &[RigidBody<T>; 2], starts_inside: bool, speed: f64) {
    let events = |a: &RigidBody<T>, b: &RigidBody<T>| {
        Sweep::default().events(&[a.clone().sensor(), b.clone()], T::one()).unwrap().to_vec()
    };
    let time = |events: &[Event<T>], kind| events.iter().find(|event| event.kind == kind).map(|event| event.time);
    let (whole, parts) = (events(a, b), each([a, b], events));
    let all = |kind| parts.iter().filter_map(move |(_, events)| time(events, kind));
    let at_end = |body: &RigidBody<T>| body.clone().with_position(body.position() + body.velocity());
    let end_gap: f64 = closest_approach(&at_end(a), &at_end(b), T::zero()).unwrap().distance.into();
    let is_near = |found: Option<f64>, right: Option<f64>| {
        found.zip(right).map_or(found == right, |(a, b)| (a - b).abs() * speed < 1e-4)
    };
    assert!(
        is_near(time(&whole, EventKind::Enter), all(EventKind::Enter).reduce(f64::min).filter(|_| !starts_inside)),
        "{whole:?}"
    );
    let leave = all(EventKind::Leave).reduce(f64::max).filter(|_| end_gap > 0.0);
    assert!(end_gap.abs() < 1e-4 || is_near(time(&whole, EventKind::Leave), leave), "{whole:?} for {leave:?}");
}

/// Each query, of a grid with the mesh and of one with its triangles.
#[inline(never)]
pub fn queries<T: Scalar>(random: &mut Random) {
    let [mesh, probe] = scene::<T>(random);
    let (whole, parts) = ([mesh.clone()], pieces(&mesh));
    let [mut first, mut second] = [(); 2].map(|()| SpatialHashGrid::default());
    first.populate(&whole).and_then(|()| second.populate(&parts)).unwrap();
    let (whole, split, centre) = (first.query(&whole), second.query(&parts), wide(mesh.position()));
    assert!(parts.iter().all(|part| mesh.aabb().contains(&part.aabb())));
    let is_near =
        |a: Option<T>, b: Option<T>| a.zip(b).map_or(a == b, |(a, b)| (a - b).abs().into() < 1e-5 * (1.0 + a.into()));
    for _ in 0..random.sized(8, 2) {
        let (from, to) = (centre + random.direction() * random.log_range(0.1, 100.0), centre + random.point(-1.0, 1.0));
        let direction =
            if random.chance(0.2) { Vec3::ith(random.below(3), random.pick(&[-1.0, 1.0])) } else { to - from };
        let ray = Ray::new(cast::<T>(from), cast(direction)).with_radius(convert(random.pick(&[0.0, 0.0, 0.01, 0.5])));
        let (hit, right) = (whole.first_hit(&ray), split.first_hit(&ray));
        assert!(is_near(hit.map(|hit| hit.time), right.map(|hit| hit.time)), "{hit:?} for {right:?}");
        if let Some(hit) = hit {
            let own = ray.hit(&parts[hit.triangle().unwrap()]).unwrap();
            assert!(
                is_near(Some(own.time), Some(hit.time)) && wide(own.normal - hit.normal).norm() < 1e-3,
                "{hit:?} for {own:?}"
            );
            assert_eq!(whole.first_hit(&ray.with_max_time(hit.time)), Some(hit));
            assert_eq!(whole.any_hit(&ray), Some(hit));
        }
        let radius = convert(random.pick(&[0.3, f64::INFINITY]));
        let (near, right) = (whole.nearest(cast::<T>(from), radius), split.nearest(cast::<T>(from), radius));
        assert!(is_near(near.map(|hit| hit.distance), right.map(|hit| hit.distance)), "{near:?} for {right:?}");
        assert_eq!(near.is_some(), near.and_then(|hit| hit.triangle()).is_some());

        let (plane, mut seen) = ([(cast::<T>(to), cast::<T>(random.direction()))], [false; 2]);
        whole.for_each_in_convex_region(&plane, |_| seen[0] = true);
        split.for_each_in_convex_region(&plane, |_| seen[1] = true);
        assert_eq!(seen[0], seen[1]);
    }
    let mut touched = [false; 2];
    whole.for_each_overlap(&probe, |_| touched[0] = true);
    split.for_each_overlap(&probe, |_| touched[1] = true);
    assert_eq!(touched[0], touched[1]);
    let event = sweptgrid::time_of_impact(&mesh.fixed(), &probe, T::one()).unwrap();
    let cast =
        whole.cast_shape(&probe, T::one()).map(|hit| (hit.time, hit.normal, [hit.triangle(), hit.mover_triangle()]));
    assert_eq!(cast, event.map(|event| (convert(event.time), event.normal, event.triangles())));
}
