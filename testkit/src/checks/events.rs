//! Events against exact arithmetic, an independent distance function, and planted contacts.

use super::effort::{Parts, count};
use super::impacts::judge::Judge;
use super::pairs::wild_scene;
use super::stored::{Storable, round_trip};
use super::{approach, epsilon};
use crate::bodies::{half_space, shape};
use crate::brute;
use crate::distance::{BOUND, core, gap, minimise, point_of};
use crate::exact::{Exact, Separation};
use crate::figure::Figure;
use crate::random::{Random, Vec3, cast, wide};
use std::collections::{BTreeMap, BTreeSet};
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::{UnitQuaternion, convert};
use sweptgrid::{Aabb, Bounded, Event, EventKind, RigidBody, Scalar, Sweep, closest_approach, time_of_impact};

#[inline(never)]
pub fn check<T: Storable>(random: &mut Random) {
    random.pick::<super::Check>(&[
        sphere_pair::<T>,
        exact_pair::<T>,
        planted_pair::<T>,
        approach::check::<T>,
        whole_scene::<T>,
        whole_scene::<T>,
    ])(random);
}

/// Through the whole pipeline, so that the grid is on trial too.
fn swept<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>) -> Vec<Event<T>> {
    Sweep::default().events(&[a, b], T::one()).unwrap().to_vec()
}

/// Sends `b` so that, but for rounding, its point `own` is at `a`'s point `target` at the time
/// that is returned. Speeds go up to 1e9 sizes a step.
fn aim<T: Scalar>(
    random: &mut Random,
    a: &mut RigidBody<T>,
    b: &mut RigidBody<T>,
    offset_at: impl FnOnce(f64) -> Vec3,
    size: f64,
) -> f64 {
    let time = random.range(0.0, 1.05);
    let heading = if random.chance(0.2) { Vec3::ith(random.below(3), 1.0) } else { random.direction() };
    let (relative, shared) =
        (heading * size * random.log_range(1e-2, 1e9), random.direction() * size * random.pick(&[0.0, 0.0, 1e3]));
    a.set_velocity(cast::<T>(shared));
    b.set_velocity(cast::<T>(wide(a.velocity()) + relative));
    b.set_position(cast::<T>(wide(a.position()) + offset_at(time) - (wide(b.velocity()) - wide(a.velocity())) * time));
    time
}

/// Two shapes of these kinds, where 4 is a half-space, and the size of the smaller.
pub fn two_shapes<T: Scalar>(random: &mut Random, kinds: [usize; 2]) -> (RigidBody<T>, RigidBody<T>, f64) {
    let size = random.pick(&[1.0, 1.0, 1e-6, 1e6]);
    let (place, ratio) =
        (random.direction() * size * random.pick(&[0.0, 10.0, 1e6]), random.pick(&[1.0, 1.0, 1e-3, 1e3, 1e-6, 1e6]));
    let a = if kinds[0] == 4 { half_space(random, place).kinematic() } else { shape(random, kinds[0], place, size) };
    (a, shape(random, kinds[1], Vec3::zeros(), size * ratio), size * f64::min(ratio, 1.0))
}

/// The pair's distance, sizes and travel.
pub fn magnitude<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>) -> f64 {
    let size = |body| core(body).0.iter().map(Vec3::norm).fold(0.0, f64::max) + core(body).1;
    (wide(b.position()) - wide(a.position())).norm()
        + (wide(b.velocity()) - wide(a.velocity())).norm()
        + size(a)
        + size(b)
}

/// Two spheres, often grazing, judged in exact arithmetic.
#[inline(never)]
pub fn sphere_pair<T: Scalar>(random: &mut Random) {
    let (mut a, mut b, size) = two_shapes::<T>(random, [0, 0]);
    let reach = core(&a).1 + core(&b).1;
    aim(random, &mut a, &mut b, |_| Vec3::zeros(), size);
    let across =
        (wide(b.velocity()) - wide(a.velocity())).cross(&random.direction()).try_normalize(0.0).unwrap_or_default();
    let miss = if random.chance(0.5) {
        random.range(0.0, 1.2)
    } else {
        1.0 + random.pick(&[-1.0, 1.0]) * random.log_range(1e-16, 1e-2)
    };
    b.set_position(cast::<T>(wide(b.position()) + across * reach * miss));

    let separation = Separation::new(
        [&a, &b].map(|body| wide(body.position()).into()),
        [&a, &b].map(|body| wide(body.velocity()).into()),
    );
    let (contact, slack) = (&Exact::from(core(&a).1) + &Exact::from(core(&b).1), BOUND * magnitude(&a, &b));
    let (inner, outer) = (if slack < reach { &contact - &slack.into() } else { 0.0.into() }, &contact + &slack.into());
    let starts_clear = separation.at(0.0, &outer).is_gt();
    match swept(&a, &b)[..] {
        [] => assert!(!starts_clear || separation.least(1.0, &inner).is_ge(), "missed: {a:?} {b:?}"),
        [event] => {
            assert!(separation.at(event.time, &outer).is_le() && !event.conservative, "early: {event:?} {a:?} {b:?}");
            assert!(event.time == 0.0 || separation.least(event.time, &inner).is_ge(), "late: {event:?} {a:?} {b:?}");
        }
        _ => panic!("more than one impact"),
    }
}

/// A sphere against a shape, or a shape against a half-space, solid and as a sensor.
#[inline(never)]
pub fn exact_pair<T: Scalar>(random: &mut Random) {
    let kinds = if random.chance(0.7) { [random.below(4), 0] } else { [4, random.below(4)] };
    let (mut a, mut b, size) = two_shapes::<T>(random, kinds);
    let offset =
        point_of(random, &a) - point_of(random, &b) + random.direction() * size * random.pick(&[0.0, 1e-6, 0.3]);
    aim(random, &mut a, &mut b, |_| offset, size);
    let (offset, velocity) = (wide(b.position()) - wide(a.position()), wide(b.velocity()) - wide(a.velocity()));
    let gap = gap(&a, &b);
    let gap_at = |time: f64| gap(offset + velocity * time);
    // Placing a turned or moved shape rounds its corners where they are.
    let slack = BOUND * (magnitude(&a, &b) + wide(a.position()).norm());
    let (least, _) = minimise(gap_at);

    let swap = random.chance(0.5);
    let events = if swap { swept(&b, &a) } else { swept(&a, &b) };
    match events[..] {
        [] => assert!(gap_at(0.0) <= slack || least >= -slack, "missed by {least}: {a:?} {b:?}"),
        [event] => {
            assert!(gap_at(event.time) <= slack && !event.conservative, "early: {event:?} {a:?} {b:?}");
            assert!(
                event.time == 0.0 || minimise(|share| gap_at(share * event.time)).0 >= -slack,
                "late: {event:?} {a:?} {b:?}"
            );
            let normal = wide(event.normal) * if swap { -1.0 } else { 1.0 };
            assert!((normal.norm() - 1.0).abs() < 8.0 * epsilon::<T>(), "{event:?}");
            // Backing off along the normal opens the gap by just that much.
            let (contact, step) = (offset + velocity * event.time, size);
            if event.time > 0.0 && core(&b).1 > 1e6 * slack && size > 1e6 * slack {
                assert!(gap(contact + normal * step) > step * (1.0 - 1e-4), "normal: {event:?} {a:?} {b:?}");
                let point = wide(event.point) - wide(a.position()) - wide(a.velocity()) * event.time;
                let rounding =
                    8.0 * epsilon::<T>() * (wide(event.point).norm() + wide(a.velocity()).norm()) + 1e2 * slack;
                assert!(crate::distance::to_body(&a)(point).abs() <= rounding, "point: {event:?} {a:?} {b:?}");
            }
        }
        _ => panic!("more than one impact"),
    }
    let approach = closest_approach(&a, &b, T::one()).unwrap();
    assert!(
        (approach.distance.into() - least).abs() <= slack + epsilon::<T>() * least.abs(),
        "{approach:?} for {least}: {a:?} {b:?}"
    );

    let sensed = swept(&a.clone().sensor(), &b);
    let time_of = |kind| sensed.iter().find(|event| event.kind == kind).map(|event| event.time);
    assert!(sensed.iter().all(|event| gap_at(event.time).abs() <= slack), "off the surface: {sensed:?} {a:?} {b:?}");
    if least < -slack {
        assert!(
            gap_at(0.0).abs() <= slack || time_of(EventKind::Enter).is_some() == (gap_at(0.0) > 0.0),
            "{sensed:?} {a:?} {b:?}"
        );
        assert!(
            gap_at(1.0).abs() <= slack || time_of(EventKind::Leave).is_some() == (gap_at(1.0) > 0.0),
            "{sensed:?} {a:?} {b:?}"
        );
        let middle = 0.5 * (time_of(EventKind::Enter).unwrap_or(0.0) + time_of(EventKind::Leave).unwrap_or(1.0));
        assert!(gap_at(middle) <= 0.5 * least + slack, "{sensed:?} {a:?} {b:?}");
    }
}

/// Any two shapes, perhaps spinning, made to share a point at a known time.
#[inline(never)]
pub fn planted_pair<T: Scalar>(random: &mut Random) {
    let kinds = [random.below(5), 1 + random.below(3)];
    let (mut a, mut b, size) = two_shapes::<T>(random, kinds);
    let spins = [&mut a, &mut b].map(|body| {
        body.set_angular_velocity(cast::<T>(random.direction() * random.pick(&[0.0, 0.01, 1.0, 50.0])));
        (point_of(random, body), wide(body.angular_velocity()))
    });
    let offset_at = |time: f64| {
        let [first, second] = spins.map(|(point, spin)| UnitQuaternion::from_scaled_axis(spin * time) * point);
        first - second
    };
    let time = aim(random, &mut a, &mut b, offset_at, size);
    let error =
        wide(b.position()) - wide(a.position()) + (wide(b.velocity()) - wide(a.velocity())) * time - offset_at(time);
    let slack = error.norm() + BOUND * (magnitude(&a, &b) + wide(a.position()).norm());
    let approach = closest_approach(&a, &b, T::one()).unwrap();
    if time > 1.0 {
        return;
    }
    assert!(approach.distance.into() <= 1.001 * slack + 1e-7 * magnitude(&a, &b), "{approach:?} {a:?} {b:?}");
    // The planted points coincide only within `slack`, so a ball that large stands in for one.
    let (own, position) = (spins[1].0, wide(b.position()));
    let end = cast::<T>(position + own);
    let rounding = 4.0 * epsilon::<T>() * (position.norm() + own.norm());
    let radius = 2.0 * (slack + rounding + judged(&a, &b, |judge| judge.bound));
    let rod = RigidBody::capsule(end, cast(position - own), convert(radius));
    let rod = rod.with_velocity(b.velocity()).with_angular_velocity(b.angular_velocity());
    let (events, spins) = (swept(&a, &rod), judged(&a, &rod, |judge| judge.course.spins()));
    // One that starts in contact has an event only if it gets deeper.
    let ruling = judged(&a, &rod, |judge| match judge.is_within(0.0, Vec3::x(), judge.leeway()) {
        Some(false) => {
            events.first().filter(|event| event.conservative == spins && event.time <= time).map(drop).ok_or("late")
        }
        _ => judge.impact(events.first(), time),
    });
    assert_eq!(ruling, Ok(()), "{events:?} at {time}: {a:?} {rod:?}");
}

/// Asks the judge of a step of 1. Neither body has a custom shape.
fn judged<T: Scalar, R>(a: &RigidBody<T>, b: &RigidBody<T>, ask: impl FnOnce(&Judge) -> R) -> R {
    let figures = [a, b].map(|body| Figure::new(body, None).placed());
    ask(&Judge::new([a, b], figures.each_ref(), T::one(), None))
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Impacts,
    Refinement,
    Storage,
    Boxes,
}

/// A sweep finds just what solving every pair does.
#[inline(never)]
pub fn whole_scene<T: Storable>(random: &mut Random) {
    let parts = Parts::of(random, &[Part::Impacts, Part::Impacts, Part::Refinement, Part::Storage, Part::Boxes]);
    let (count, dt) = (count(random, &[20, 150]), convert(random.pick(&[1.0, 0.016, 0.0])));
    let (bodies, mut sweep) = (wild_scene::<T>(random, count, dt), Sweep::default());
    let events = sweep.events(&bodies, dt).unwrap().to_vec();
    sweep.validate();
    assert!(events.is_sorted_by_key(|event| (event.time, event.pair, event.kind)));
    assert!(
        events
            .iter()
            .all(|event| (0.0..=dt.into()).contains(&event.time) && (wide(event.normal).norm() - 1.0).abs() < 1e-5)
    );
    if parts.has(Part::Impacts) {
        check_impacts(&bodies, dt, &events);
    }
    if parts.has(Part::Refinement) {
        check_refinement(random, &mut sweep, &bodies, dt, &events);
    }
    if parts.has(Part::Storage) {
        let some = &bodies[..random.sized(8, 2)];
        round_trip(&(some.to_vec(), bodies[0].aabb(), events.first().map(|event| (*event, event.pair))));
    }
    if parts.has(Part::Boxes) {
        check_boxes(&mut sweep, &bodies, dt);
    }
}

fn check_impacts<T: Scalar>(bodies: &[RigidBody<T>], dt: T, events: &[Event<T>]) {
    let mut impacts: Vec<_> = events
        .iter()
        .filter(|event| event.kind == EventKind::Impact)
        .map(|event| (event.pair.indices(), event.time.to_bits()))
        .collect();
    impacts.sort_unstable();
    // A lone pair may be solved to touch where its boxes, which are exact, just don't.
    impacts.retain(|&((i, j), _)| sweptgrid::swept_overlap(&bodies[i], &bodies[j], dt));
    let solid =
        brute::swept_pairs(bodies, dt).into_iter().filter(|&(i, j)| !bodies[i].is_sensor() && !bodies[j].is_sensor());
    let expected =
        solid.filter_map(|(i, j)| Some(((i, j), time_of_impact(&bodies[i], &bodies[j], dt).unwrap()?.time.to_bits())));
    brute::assert_same(&impacts, &expected.collect::<Vec<_>>(), "impacts");
}

/// The cap holds, and a narrow phase can drop conservative events but not date them out of the step.
fn check_refinement<T: Scalar>(
    random: &mut Random,
    sweep: &mut Sweep<T>,
    bodies: &[RigidBody<T>],
    dt: T,
    events: &[Event<T>],
) {
    assert!(events.is_empty() || Sweep::default().with_cap(events.len() - 1).events(bodies, dt).is_err());
    let loose = sweep.refined_events(bodies, dt, Some).unwrap().to_vec();
    let exact = loose.iter().filter(|event| !event.conservative);
    assert!(sweep.refined_events(bodies, dt, |_| None).unwrap().iter().eq(exact.clone()));
    let is_impact = |event: &&Event<T>| event.kind == EventKind::Impact;
    assert_eq!(exact.filter(is_impact).find(|event| !events.contains(event)), None, "is only among the loose events");
    // Bounds touch whenever their shapes clearly do.
    let pairs: BTreeSet<_> = loose.iter().map(|event| event.pair).collect();
    for event in events.iter().filter(is_impact).filter(|event| !event.conservative && !pairs.contains(&event.pair)) {
        let (i, j) = event.pair.indices();
        let is_clear = judged(&bodies[i], &bodies[j], |judge| judge.is_clear([0.0, dt.into()], Vec3::x()));
        assert_ne!(is_clear, Some(false), "{event:?} has no loose event: {:?} {:?}", bodies[i], bodies[j]);
    }
    let time = random.raw::<f64>();
    let dated = |mut event: Event<T>| {
        event.time = time;
        Some(event)
    };
    let refused = loose.iter().any(|event| event.conservative) && !(0.0..=dt.into()).contains(&time);
    assert_eq!(sweep.refined_events(bodies, dt, dated).is_err(), refused);
}

/// Known only by their boxes, the bodies meet no later.
fn check_boxes<T: Scalar>(sweep: &mut Sweep<T>, bodies: &[RigidBody<T>], dt: T) {
    let solid: Vec<_> = bodies
        .iter()
        .filter(|body| !body.is_sensor() && !matches!(body.shape(), sweptgrid::Shape::HalfSpace { .. }))
        .collect();
    let rough = sweep.events_with(solid.len(), |at| Opaque(solid[at]), dt).unwrap();
    let rough: BTreeMap<_, _> = rough.iter().map(|event| (event.pair.indices(), event.time)).collect();
    for (i, j) in brute::swept_pairs(&solid, dt) {
        let (exact, boxes) = (time_of_impact(solid[i], solid[j], dt).unwrap(), [i, j].map(|at| Opaque(solid[at])));
        if let Some(exact) =
            exact.filter(|event| !event.conservative && sweptgrid::swept_overlap(&boxes[0], &boxes[1], dt))
        {
            // The bound is on distance, so the exact time may be early by as long as it takes to close that.
            let speed = (wide(solid[i].velocity()) - wide(solid[j].velocity())).dot(&wide(exact.normal)).abs();
            let slack = BOUND * (magnitude(solid[i], solid[j]) + wide(solid[i].position()).norm());
            let is_late = |time: f64| (time - exact.time) * speed > slack;
            assert!(
                !rough
                    .get(&(i, j))
                    .map_or(slack < 1e-6 * core(solid[i]).1.min(core(solid[j]).1), |&time| is_late(time)),
                "{exact:?} {:?} {:?}",
                solid[i],
                solid[j]
            );
        }
    }
}

/// A caller's own type, which shows only its box and its motion.
struct Opaque<'a, T: Scalar>(&'a RigidBody<T>);

impl<T: Scalar> Bounded<T> for Opaque<'_, T> {
    fn aabb(&self) -> Aabb<T> {
        self.0.aabb()
    }

    fn velocity(&self) -> sweptgrid::nalgebra::Vector3<T> {
        self.0.velocity()
    }
}
