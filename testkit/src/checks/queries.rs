//! Queries on bodies against a plain scan.

use super::epsilon;
use super::pairs::{grid, wild_scene};
use crate::brute::{self, assert_same};
use crate::distance::{core, to_body};
use crate::random::{Random, Vec3, cast, wide};
use std::fmt::Debug;
use sweptgrid::nalgebra::convert;
use sweptgrid::{Aabb, Bounded, Query, Ray, RigidBody, Scalar, Searchable, Shape, SpatialHashGrid};

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let count = random.pick(&[5, 150, 600]);
    let (bodies, mut grid) = (wild_scene::<T>(random, count, T::one()), grid::<T>(random));
    if random.chance(0.5) { grid.populate(&bodies) } else { grid.populate_swept(&bodies, T::one()) }.unwrap();
    let indices: Vec<_> = (0..count).collect();
    for _ in 0..4 {
        check_query(random, &grid.query(&bodies), &indices, &bodies);
        let (centre, reach) = place(random, &bodies);
        let aabb = Aabb::new(cast::<T>(centre.add_scalar(-reach)), cast(centre.add_scalar(reach)));
        let (centre, reach) = (cast::<T>(centre), convert(reach));
        assert_eq!(
            gather(|visit| grid.for_each_in_aabb(&aabb, visit)),
            gather(|visit| grid.query(&bodies).for_each_in_aabb(&aabb, visit))
        );
        assert_eq!(
            gather(|visit| grid.for_each_in_radius(centre, reach, visit)),
            gather(|visit| grid.query(&bodies).for_each_in_radius(centre, reach, visit))
        );
    }
    let (origin, direction) = (bodies[0].position(), bodies[1].position() - bodies[2].position());
    let first = grid.query(&bodies).first_hit(&Ray::new(origin + direction, -direction).with_max_time(T::one()));
    assert_eq!(
        grid.cast_ray(&bodies, origin + direction, -direction, T::one()).map(|hit| hit.index),
        first.map(|hit| hit.index)
    );
    let at_origin = gather(|visit| grid.for_each_in_aabb(&Aabb::new(origin, origin), visit));
    assert_eq!(gather(|visit| grid.query(&bodies).for_each_at_point(origin, visit)), at_origin);
    let (ids, kept): (Vec<_>, Vec<_>) =
        bodies.iter().cloned().enumerate().filter(|(at, body)| at % 3 > 0 && body.filter().layers() & 1 != 0).unzip();
    check_query(random, &grid.query(&bodies).in_layers(1).matching(|at| at % 3 > 0), &ids, &kept);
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

/// `bodies` are the ones that `query` admits, and `ids` their names in order.
pub fn check_query<T: Scalar, S: Searchable<T, Id: Debug>>(
    random: &mut Random,
    query: &Query<T, S, impl Fn(S::Id) -> bool>,
    ids: &[S::Id],
    bodies: &[RigidBody<T>],
) {
    if bodies.is_empty() {
        return;
    }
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
    let those = |passes: &dyn Fn(&RigidBody<T>) -> bool| {
        ids.iter().zip(bodies).filter(|(_, body)| passes(body)).map(|(&id, _)| id).collect::<Vec<_>>()
    };
    let is_bounded = |body: &RigidBody<T>| !matches!(body.shape(), Shape::HalfSpace { .. });
    let valid = centre.iter().all(|x| x.is_finite()) && reach >= T::zero();

    let aabb = Aabb::new(centre.add_scalar(-reach), centre.add_scalar(reach));
    if aabb.min().iter().chain(&aabb.max().coords).all(|x| x.is_finite()) && valid {
        let touches = |body: &RigidBody<T>| brute::overlap::<T, &dyn Bounded<T>>(&(body as _), &(&aabb as _));
        assert_same(&gather(|visit| query.for_each_in_aabb(&aabb, visit)), &those(&touches), "box");
    }
    let found = gather(|visit| query.for_each_in_radius(centre, reach, visit));
    assert!(found.windows(2).all(|two| two[0] < two[1]) && (valid || found.is_empty()));
    for (id, body) in ids.iter().zip(bodies).filter(|(_, body)| is_bounded(body) && valid) {
        let distance = brute::distance(centre.into(), &body.aabb());
        let clear = (distance - reach.into()).abs() > 8.0 * epsilon::<T>() * distance;
        assert!(!clear || found.contains(id) == (distance < reach.into()), "{id:?} at {distance} for {reach}");
    }

    // Each body alone in a grid gives what the search must choose from.
    let radius = if random.chance(0.7) { T::zero() } else { reach };
    let ray = Ray::new(centre, direction).with_radius(radius);
    let ray = ray.with_max_time(convert(random.pick(&[1.0, 0.3, f64::INFINITY])));
    let (mut alone, mut hits, mut nearest) = (SpatialHashGrid::default(), Vec::new(), Vec::new());
    for (&id, body) in ids.iter().zip(bodies) {
        alone.populate(&[body]).unwrap();
        let query = alone.query_with(|_| body);
        hits.extend(query.first_hit(&ray).map(|hit| (hit.time, id)));
        nearest.extend(query.nearest(centre, reach).map(|hit| (hit.distance, id)));
    }
    // Rounding can put a hit just outside its box, where it may or may not be looked for.
    let slack = |body: &RigidBody<T>| {
        256.0
            * f64::EPSILON
            * (wide(centre).amax() + wide(body.position()).amax() + core(body).1 + core(body).0[0].amax())
    };
    let body_of = |id| &bodies[ids.binary_search(&id).unwrap()];
    let is_sure = |id| {
        let body = body_of(id);
        let starts_on_it = (to_body(body)(wide(centre) - wide(body.position())) - radius.into()).abs() <= slack(body);
        !starts_on_it && slack(body) < 1e-6 * wide(body.aabb().max() - body.aabb().min()).min()
    };
    let mut all = Vec::new();
    query.for_each_hit(&ray, |hit| all.push((hit.time, hit.index)));
    assert_eq!(all.len(), gather(|visit| all.iter().for_each(|hit| visit(hit.1))).chunk_by(|a, b| a == b).count());
    assert!(hits.iter().all(|hit| all.contains(hit) || !is_sure(hit.1)), "{ray:?}: {all:?} of {hits:?}");
    let extra = all.iter().find(|hit| !hits.contains(hit) && is_sure(hit.1));
    assert!(extra.is_none(), "{ray:?}: {:?}", extra.map(|hit| body_of(hit.1)));
    assert_eq!(query.any_hit(&ray).is_some(), !all.is_empty());
    let first = query.first_hit(&ray);
    assert!(
        all.iter().all(|hit| first.is_some_and(|first| first.time <= hit.0) || !is_sure(hit.1)),
        "{ray:?}: {first:?} of {all:?}"
    );
    let own = query.first_hit_with(&ray, |id, _| all.iter().find(|hit| hit.1 == id).map(|hit| hit.0));
    assert!(
        all.iter().all(|hit| own.is_some_and(|own| own.1 <= hit.0) || !is_sure(hit.1) || !hit.0.is_finite()),
        "{ray:?}: {own:?} of {all:?}"
    );
    if let Some(hit) =
        first.filter(|hit| hit.time > T::zero() && slack(body_of(hit.index)) < 1e100 && wide(hit.point).amax() < 1e30)
    {
        let body = body_of(hit.index);
        let rounding =
            slack(body) + 8.0 * epsilon::<T>() * wide(hit.point).amax() + 1e-12 * reach.into().abs().min(1e300) + 1e-30;
        // A subnormal time is coarse, and the point is where the ray is at that time.
        let rounding = rounding + wide(direction).amax() * f64::from_bits(2);
        assert!(to_body(body)(wide(hit.point) - wide(body.position())).abs() <= rounding, "{ray:?} {hit:?} {body:?}");
    }
    let found = query.nearest(centre, reach);
    let is_beaten = |&(distance, id): &(T, S::Id)| {
        found.is_none_or(|found| found.distance.into() > distance.into() + slack(body_of(id)))
    };
    assert!(!nearest.iter().any(is_beaten), "{found:?} of {nearest:?}");
}
