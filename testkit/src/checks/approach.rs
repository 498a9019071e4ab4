//! The closest approach of two cuboids, capsules or triangles, against every pair of their features.

use super::epsilon;
use super::events::{magnitude, two_shapes};
use crate::course::Course;
use crate::distance::{BOUND, core, point_of};
use crate::figure::Figure;
use crate::polytope::Polytope;
use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::nalgebra::convert;
use sweptgrid::{RigidBody, Scalar, closest_approach};

/// How far out the crate's iteration may be, as a share of the shapes' sizes.
const CONVERGENCE: f64 = 1e-12;

/// Two shapes that cross, touch, pass closely or stay far apart, often with edges or faces parallel.
#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let kinds = [0; 2].map(|_| 1 + random.below(3));
    let (mut a, mut b, size) = two_shapes::<T>(random, kinds);
    if random.chance(0.2) {
        b.set_rotation(a.rotation());
    }
    let along_a = (point_of(random, &a) - point_of(random, &a)).try_normalize(0.0).unwrap_or_default();
    let headings = [random.direction(), random.direction(), Vec3::ith(random.below(3), 1.0), along_a];
    let speeds = [0.0, random.log_range(1e-2, 1e2), random.log_range(1e-2, 1e2), random.log_range(1e2, 1e9)];
    let velocity = random.pick(&headings) * random.pick(&speeds) * size;
    let miss = random.direction() * size * random.pick(&[0.0, 1e-9, 1e-4, 0.3, 1.0, 3.0, 1e3]);
    let offset = point_of(random, &a) - point_of(random, &b) + miss - velocity * random.range(-0.2, 1.2);
    a.set_velocity(cast::<T>(random.direction() * size * random.pick(&[0.0, 0.0, 1e3])));
    b.set_velocity(cast::<T>(wide(a.velocity()) + velocity));
    b.set_position(cast::<T>(wide(a.position()) + offset));
    let (dt, swap) = (convert(random.pick(&[1.0, 1.0, 0.3, 0.0])), random.chance(0.5));
    if swap { judge(&b, &a, dt) } else { judge(&a, &b, dt) }
}

/// The distance is the least gap of the step, and the gap at the time is that too. Features
/// tell no depth, so an overlap counts as a gap of 0. They also put the other oracle's bounds on trial.
pub fn judge<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>, dt: T) {
    let (offset, velocity) = (wide(b.position()) - wide(a.position()), wide(b.velocity()) - wide(a.velocity()));
    let ((first, first_radius), (second, second_radius)) = (core(a), core(b));
    let mirrored: Vec<_> = second.iter().map(|corner| -corner).collect();
    let difference = Polytope::new(&first).plus(&Polytope::new(&mirrored));
    let gap = |polytope: &Polytope, point| (polytope.distance(point) - first_radius - second_radius).max(0.0);
    let least = gap(&difference.plus(&Polytope::new(&[Vec3::zeros(), -velocity * dt.into()])), offset);

    let approach = closest_approach(a, b, dt).unwrap();
    assert!((0.0..=dt.into()).contains(&approach.time) && !approach.conservative, "{approach:?} {a:?} {b:?}");
    let sizes: f64 = [first, second].iter().map(|corners| corners.iter().map(Vec3::norm).fold(0.0, f64::max)).sum();
    let slack = 4.0 * BOUND * (magnitude(a, b) + wide(a.position()).norm()) + CONVERGENCE * sizes;
    // A gap counts as above a level that it equals, so even two points at the origin need some.
    let slack = slack.max(f64::MIN_POSITIVE);
    let figures = [a, b].map(|body| Figure::new(body, None));
    let course = Course::new(&figures[0], &figures[1]);
    let proven = |level: f64| course.swept([0.0, dt.into()], Vec3::x(), level).is_above(level);
    let is_sound = proven(least + slack) != Some(true) && (least <= slack || proven(least - slack) != Some(false));
    assert!(is_sound, "the oracles differ on {least} in {dt}: {a:?} {b:?}");
    let (found, rounding) = (approach.distance.into().max(0.0), epsilon::<T>() * least);
    let (then, most) = (gap(&difference, offset + velocity * approach.time), least + slack);
    assert!(found >= least - slack - rounding, "too near: {approach:?} for {least} in {dt}: {a:?} {b:?}");
    assert!(found <= most + rounding, "too far: {approach:?} for {least} in {dt}: {a:?} {b:?}");
    assert!(then <= most, "{then} apart at the time: {approach:?} for {least} in {dt}: {a:?} {b:?}");
}
