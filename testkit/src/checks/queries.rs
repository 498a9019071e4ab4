//! Queries on bodies against a plain scan.

use super::casts::{self, Shot};
use super::effort::{Parts, count};
use super::pairs::{grid, wild_scene};
use super::{epsilon, nearest, rays};
use crate::bodies::raw_box;
use crate::brute::{self, assert_same};
use crate::distance::core;
use crate::random::{Random, Vec3, cast, wide};
use std::fmt::Debug;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{Aabb, Bounded, Query, Ray, RigidBody, Scalar, Searchable, Shape, SpatialHashGrid};

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    random.pick::<super::Check>(&[
        whole_scene::<T>,
        whole_scene::<T>,
        whole_scene::<T>,
        plain_boxes::<T>,
        rays::aimed::<T>,
        rays::on_a_lattice::<T>,
    ])(random);
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Everything,
    Shorthands,
    Narrowed,
}

/// Every query on a scene of rigid bodies.
#[inline(never)]
pub fn whole_scene<T: Scalar>(random: &mut Random) {
    let parts = Parts::of(random, &[Part::Everything, Part::Everything, Part::Shorthands, Part::Narrowed]);
    let count = count(random, &[5, 150, 600, 1000]);
    let (bodies, mut grid) = (wild_scene::<T>(random, count, T::one()), grid::<T>(random));
    if random.chance(0.5) { grid.populate(&bodies) } else { grid.populate_swept(&bodies, T::one()) }.unwrap();
    let indices: Vec<_> = (0..count).collect();
    for _ in 0..random.sized(4, 1) {
        if parts.has(Part::Everything) {
            check_query(random, &grid.query(&bodies), &indices, &bodies, &bodies);
        }
        if parts.has(Part::Shorthands) {
            check_shorthands(random, &grid, &bodies);
        }
    }
    if parts.has(Part::Narrowed) {
        let sensors = random.chance(0.5);
        let (ids, kept): (Vec<_>, Vec<_>) = bodies
            .iter()
            .cloned()
            .enumerate()
            .filter(|(at, body)| at % 3 > 0 && body.filter().layers() & 1 != 0 && (sensors || !body.is_sensor()))
            .unzip();
        let query = if sensors { grid.query(&bodies) } else { grid.query(&bodies).without_sensors() };
        check_query(random, &query.in_layers(1).matching(|at| at % 3 > 0), &ids, &kept, &kept);
    }
}

/// Casts and the nearest body among plain boxes: those of a scene's bodies, and a few of any size.
#[inline(never)]
pub fn plain_boxes<T: Scalar>(random: &mut Random) {
    let count = count(random, &[5, 150, 1500]);
    let (bodies, mut grid) = (wild_scene::<T>(random, count, T::one()), grid::<T>(random));
    let mut boxes: Vec<_> = bodies.iter().filter(|body| is_bounded(body)).map(RigidBody::aabb).collect();
    boxes.extend((0..random.pick(&[0, 0, 2])).map(|_| raw_box::<T>(random)));
    boxes.retain(|aabb| aabb.overlaps(aabb) && is_finite(aabb));
    grid.populate(&boxes).unwrap();
    let indices: Vec<_> = (0..boxes.len()).collect();
    for _ in 0..random.sized(4, 1) {
        let (shot, reach) = draw_shot(random, &bodies);
        casts::judge(&grid.query(&boxes), &indices, &boxes, &shot);
        nearest::judge(&grid.query(&boxes), &indices, &boxes, (shot.origin, reach));
    }
}

/// The grid's own calls answer as its query does.
fn check_shorthands<T: Scalar>(random: &mut Random, grid: &SpatialHashGrid<T>, bodies: &[RigidBody<T>]) {
    let (centre, reach) = place(random, bodies);
    let aabb = Aabb::new(cast::<T>(centre.add_scalar(-reach)), cast(centre.add_scalar(reach)));
    let (centre, reach) = (cast::<T>(centre), convert(reach));
    assert_eq!(
        gather(|visit| grid.for_each_in_aabb(&aabb, visit)),
        gather(|visit| grid.query(bodies).for_each_in_aabb(&aabb, visit))
    );
    assert_eq!(
        gather(|visit| grid.for_each_in_radius(centre, reach, visit)),
        gather(|visit| grid.query(bodies).for_each_in_radius(centre, reach, visit))
    );
    let (origin, direction) = (bodies[0].position(), bodies[1].position() - bodies[2].position());
    let first = grid.query(bodies).first_hit(&Ray::new(origin + direction, -direction).with_max_time(T::one()));
    assert_eq!(
        grid.cast_ray(bodies, origin + direction, -direction, T::one()).map(|hit| hit.index),
        first.map(|hit| hit.index)
    );
    let at_origin = gather(|visit| grid.for_each_in_aabb(&Aabb::new(origin, origin), visit));
    assert_eq!(gather(|visit| grid.query(bodies).for_each_at_point(origin, visit)), at_origin);
}

pub fn gather<Id: Ord>(search: impl FnOnce(&mut dyn FnMut(Id))) -> Vec<Id> {
    let mut found = Vec::new();
    search(&mut |id| found.push(id));
    found.sort_unstable();
    found
}

/// A point near a body, and a length of about the right scale.
fn place<T: Scalar>(random: &mut Random, bodies: &[RigidBody<T>]) -> (Vec3, f64) {
    let [a, b] = [0; 2].map(|_| &bodies[random.below(bodies.len())]);
    let size = core(a).1 + core(a).0[0].amax();
    let span = (wide(a.position()) - wide(b.position())).amax();
    let reach = random.pick(&[0.0, size, 4.0 * size, 0.2 * span, 1e30]);
    (wide(a.position()) + random.gaussian3() * random.pick(&[0.0, size, span, 1e6 * span]), reach)
}

fn is_bounded<T: Scalar>(body: &impl Bounded<T>) -> bool {
    !matches!(body.as_rigid_body().map(RigidBody::shape), Some(Shape::HalfSpace { .. }))
}

fn is_finite<T: Scalar>(aabb: &Aabb<T>) -> bool {
    aabb.min().iter().chain(&aabb.max().coords).all(|x| x.is_finite())
}

/// A cast from near one body towards another, and a reach for its origin. A few hold raw bits.
fn draw_shot<T: Scalar>(random: &mut Random, bodies: &[RigidBody<T>]) -> (Shot<T>, T) {
    let ((centre, reach), target) = (place(random, bodies), place(random, bodies).0);
    let (mut centre, mut reach) = (cast::<T>(centre), convert::<f64, T>(reach));
    let mut direction =
        cast::<T>(if random.chance(0.3) { Vec3::ith(random.below(3), -1.0) } else { target - wide(centre) });
    match random.below(20) {
        0 => centre.x = random.raw(),
        1 => reach = random.raw(),
        2 => direction.y = random.raw(),
        _ => {}
    }
    let radius = if random.chance(0.7) { T::zero() } else { reach };
    (Shot { origin: centre, direction, radius, max_time: convert(random.pick(&[1.0, 0.3, f64::INFINITY])) }, reach)
}

/// `bodies` are the ones that `query` admits, and `ids` their names in order. The questions are
/// asked around the bodies of `near`.
pub fn check_query<T: Scalar, S: Searchable<T, Id: Debug>, B: Bounded<T> + Debug>(
    random: &mut Random,
    query: &Query<T, S, impl Fn(S::Id) -> bool>,
    ids: &[S::Id],
    bodies: &[B],
    near: &[RigidBody<T>],
) {
    if near.is_empty() {
        return;
    }
    let (shot, reach) = draw_shot(random, near);
    let parts = Parts::of(random, &[Question::Regions, Question::Cast, Question::Cast, Question::Nearest]);
    if parts.has(Question::Regions) {
        check_regions(query, ids, bodies, (shot.origin, reach));
    }
    if parts.has(Question::Cast) {
        casts::judge(query, ids, bodies, &shot);
    }
    if parts.has(Question::Nearest) {
        nearest::judge(query, ids, bodies, (shot.origin, reach));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Regions,
    Cast,
    Nearest,
}

fn check_regions<T: Scalar, S: Searchable<T, Id: Debug>, B: Bounded<T>>(
    query: &Query<T, S, impl Fn(S::Id) -> bool>,
    ids: &[S::Id],
    bodies: &[B],
    (centre, reach): (Vector3<T>, T),
) {
    let those = |passes: &dyn Fn(&B) -> bool| {
        ids.iter().zip(bodies).filter(|(_, body)| passes(body)).map(|(&id, _)| id).collect::<Vec<_>>()
    };
    let valid = centre.iter().all(|x| x.is_finite()) && reach >= T::zero();

    let aabb = Aabb::new(centre.add_scalar(-reach), centre.add_scalar(reach));
    if is_finite(&aabb) && valid {
        let touches = |body: &B| brute::overlap::<T, &dyn Bounded<T>>(&(body as _), &(&aabb as _));
        assert_same(&gather(|visit| query.for_each_in_aabb(&aabb, visit)), &those(&touches), "box");
    }
    let found = gather(|visit| query.for_each_in_radius(centre, reach, visit));
    assert!(found.windows(2).all(|two| two[0] < two[1]) && (valid || found.is_empty()));
    for (id, body) in ids.iter().zip(bodies).filter(|(_, body)| is_bounded(body) && valid) {
        let distance = brute::distance(centre.into(), &body.aabb());
        let clear = (distance - reach.into()).abs() > 8.0 * epsilon::<T>() * distance;
        assert!(!clear || found.contains(id) == (distance < reach.into()), "{id:?} at {distance} for {reach}");
    }
}
