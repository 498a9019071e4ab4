//! One body through one sensor within a step, for every two shapes, with spin and without.

use super::World;
use super::subjects::{Own, Subject};
use crate::bodies::{half_space, shape};
use crate::checks::stored::Storable;
use crate::distance::{outward, point_of};
use crate::encounter::Verdict;
use crate::random::{Random, Vec3, cast, wide};
use crate::solid::{Solid, overlap_at, tolerance};
use sweptgrid::nalgebra::convert;
use sweptgrid::{Bounded, EventKind, RigidBody};

/// How far out the time of an event may be, as a share of the step.
pub(super) const TIMING: f64 = 1e-9;

#[inline(never)]
pub fn rigid(random: &mut Random) {
    check::<f32, RigidBody<f32>>(random);
}

/// Either of the two may be only a box.
#[inline(never)]
pub fn mixed(random: &mut Random) {
    check::<f64, Own>(random);
}

fn draw<T: Storable>(random: &mut Random, kinds: usize, size: f64) -> RigidBody<T> {
    let (at, size) = (random.gaussian3() * size, size * random.pick(&[1.0, 1.0, 0.1]));
    let mut body = match random.below(kinds) {
        4 => half_space(random, at).kinematic(),
        kind => shape(random, kind, at, size),
    };
    if random.chance(0.4) {
        body.set_angular_velocity(cast::<T>(random.direction() * random.log_range(0.01, 20.0)));
    }
    body.with_mass(convert(random.pick(&[1.0, 2.0, 2.0])))
}

fn check<T: Storable, B: Subject<T>>(random: &mut Random) {
    let (size, dt) = (random.pick(&[1.0, 1.0, 1e-6, 1e6]), random.pick(&[1.0, 0.25]));
    let (mut a, mut b) = (draw::<T>(random, 5, size), draw::<T>(random, 4, size));
    let (meeting, speed) = (random.range(-0.1, 1.1), random.pick(&[0.0, 0.5, 5.0, 5.0, 50.0, 1e4]));
    let velocity = random.direction() * speed * size / dt;
    let miss = random.direction() * size * random.pick(&[0.0, 0.0, 0.2, 1.0]);
    let offset = point_of(random, &a) - point_of(random, &b) + miss - velocity * meeting * dt;
    a.set_velocity(cast::<T>(random.direction() * size * random.pick(&[0.0, 3.0])));
    b.set_velocity(cast::<T>(wide(a.velocity()) + velocity));
    b.set_position(cast::<T>(wide(a.position()) + offset));
    let bodies = if random.chance(0.5) { [a.sensor(), b] } else { [a, b.sensor()] }.map(|body| B::of(&body));

    let (mut world, first) = (World::<T, B>::default(), random.below(2) as u16);
    if random.chance(0.5) {
        world = world.with_fat_boxes();
    }
    world.set(first, bodies[0].copy()).and_then(|()| world.set(1 - first, bodies[1].copy())).unwrap();
    world.update(convert(dt)).unwrap();
    let times = (0..=8).map(|k| f64::from(k) / 8.0).chain([meeting.clamp(0.0, 1.0)]).map(|share| share * dt);
    let events: Vec<_> = world.sensor_events().iter().map(|event| (event.kind, event.time)).collect();
    judge([&bodies[0], &bodies[1]], convert(dt), &events, &times.collect::<Vec<_>>());
}

/// Every clear overlap at one of `times` lies between the entry and the leave, and at those the
/// shapes touch.
fn judge<T: Storable>(bodies: [&dyn Bounded<T>; 2], dt: T, events: &[(EventKind, f64)], times: &[f64]) {
    let case = format!("{events:?} in {dt}: {:?}", bodies.map(|body| (body.as_rigid_body(), body.aabb())));
    let visit = match *events {
        [] => None,
        [(EventKind::Enter, enter)] => Some(enter..=dt.into()),
        [(EventKind::Enter, enter), (EventKind::Leave, leave)] if enter <= leave => Some(enter..=leave),
        _ => panic!("out of turn: {case}"),
    };
    let travel = (wide(bodies[0].velocity()) - wide(bodies[1].velocity())).norm() * dt.into();
    let sizes = bodies.map(|body| Solid::at(body, &body.aabb_during(dt), 0.0).size());
    let swing = |own: usize| {
        let Some(rigid) = bodies[own].as_rigid_body() else { return 0.0 };
        let (other, centre) = (bodies[1 - own].aabb_during(dt), wide(rigid.position()));
        let far = (wide(other.min()) - centre).abs().sup(&(wide(other.max()) - centre).abs());
        let arm = if outward(rigid).is_some() { Vec3::norm(&far) + sizes[1 - own] + travel } else { sizes[own] };
        wide(rigid.angular_velocity()).norm() * dt.into() * arm
    };
    let (rounding, tolerance) = (1e-12 * travel, tolerance(bodies, dt));
    for &time in times.iter().filter(|time| !visit.as_ref().is_some_and(|visit| visit.contains(time))) {
        assert_ne!(overlap_at(bodies, time, dt, rounding), Verdict::Hits, "unseen at {time}: {case}");
    }
    for &(_, time) in events {
        let verdict = overlap_at(bodies, time, dt, tolerance + TIMING * (travel + swing(0) + swing(1)));
        assert_ne!(verdict, Verdict::Misses, "apart at {time}: {case}");
        assert!(time == 0.0 || verdict != Verdict::Hits, "deep inside at {time}: {case}");
    }
    if events.len() == 1 {
        assert_ne!(overlap_at(bodies, dt.into(), dt, rounding + tolerance), Verdict::Misses, "never leaves: {case}");
    }
}
