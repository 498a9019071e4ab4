//! What a query says of a ray or a sphere cast, against the independent distance function.

use super::epsilon;
use crate::distance::length;
use crate::encounter::{Encounter, Verdict};
use crate::random::{Vec3, wide};
use std::fmt::Debug;
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{Bounded, Query, Ray, RayHit, Scalar, Searchable};

/// The parts of a [`Ray`].
#[derive(Clone, Copy, Debug)]
pub struct Shot<T: Scalar> {
    pub origin: Vector3<T>,
    pub direction: Vector3<T>,
    pub radius: T,
    pub max_time: T,
}

impl<T: Scalar> Shot<T> {
    pub fn ray(&self) -> Ray<T> {
        Ray::new(self.origin, self.direction).with_radius(self.radius).with_max_time(self.max_time)
    }

    fn is_valid(&self) -> bool {
        self.origin.iter().chain(&self.direction).all(|x| x.is_finite())
            && self.direction != Vector3::zeros()
            && self.radius >= T::zero()
            && self.max_time >= T::zero()
    }
}

/// The least and the most that a time or a distance can have been before it was rounded.
pub fn around<T: Scalar>(value: T) -> [f64; 2] {
    let (value, single) = (value.into(), value.into() as f32);
    match size_of::<T>() {
        4 => [f64::from(single.next_down()).max(0.0), single.next_up().into()],
        _ => [value.next_down().max(0.0), value.next_up()],
    }
}

/// How far rounding can have moved a point. Infinite if it overflowed.
pub fn rounding_of<T: Scalar>(point: Point3<T>) -> f64 {
    assert!(!wide(point).iter().any(|x| x.is_nan()), "{point:?} is no point");
    2.0 * (epsilon::<T>() * wide(point).amax() + around(T::zero())[1])
}

/// `bodies` are the ones that `query` admits, and `ids` their names in order.
pub fn judge<T: Scalar, S: Searchable<T, Id: Debug>, B: Bounded<T> + Debug>(
    query: &Query<T, S, impl Fn(S::Id) -> bool>,
    ids: &[S::Id],
    bodies: &[B],
    shot: &Shot<T>,
) {
    let (ray, mut all) = (shot.ray(), Vec::new());
    query.for_each_hit(&ray, |hit| all.push(hit));
    let (first, any) = (query.first_hit(&ray), query.any_hit(&ray));
    assert!(any.map_or(all.is_empty(), |any| all.contains(&any)), "{shot:?}: {any:?} of {all:?}");
    if !shot.is_valid() {
        return assert!(all.is_empty() && first.is_none(), "{shot:?}: {first:?} {all:?}");
    }
    all.sort_by_key(|hit| hit.index);
    assert!(all.windows(2).all(|two| two[0].index < two[1].index), "{shot:?}: a repeat in {all:?}");
    assert!(all.iter().chain(&first).all(|hit| ids.binary_search(&hit.index).is_ok()), "{shot:?}: {first:?} {all:?}");
    let hit_on = |id| all.binary_search_by_key(&id, |hit| hit.index).ok().map(|at| all[at]);
    let own = query.first_hit_with(&ray, |id, _| hit_on(id).map(|hit| hit.time));
    assert!(own.is_none_or(|(id, time)| hit_on(id).is_some_and(|hit| hit.time == time)), "{shot:?}: {own:?}");

    for (&id, body) in ids.iter().zip(bodies) {
        let encounter = Encounter::new(body, wide(shot.origin), wide(shot.direction), shot.radius.into());
        let is_sure = encounter.between(0.0, shot.max_time.into().min(f64::MAX)) == Verdict::Hits;
        let (hit, as_first) = (hit_on(id), first.filter(|first| first.index == id));
        assert!(hit.is_some() || !is_sure, "missed: {shot:?} {body:?}");
        assert!(hit.zip(as_first).is_none_or(|(hit, first)| hit == first), "{shot:?}: {first:?} is not {hit:?}");
        let Some(hit) = hit.or(as_first) else { continue };
        judge_hit(shot, &hit, body, &encounter, is_sure);
        if is_sure {
            let beats = |time: T| hit.time < time && encounter.between(0.0, around(time)[0]) == Verdict::Hits;
            let wins_tie = |first: RayHit<T, S::Id>| {
                first.time == T::zero() && id < first.index && encounter.between(0.0, 0.0) == Verdict::Hits
            };
            assert!(
                first.is_some_and(|first| !beats(first.time) && !wins_tie(first)),
                "{shot:?}: {first:?} is first, not {hit:?} {body:?}"
            );
            assert!(
                own.map_or(!hit.time.is_finite(), |(_, time)| !beats(time)),
                "{shot:?}: {own:?} is the caller's first, not {hit:?} {body:?}"
            );
        }
    }
    if let Some(first) = first {
        let (again, body) = (query.first_hit(&ray.with_max_time(first.time)), ids.binary_search(&first.index));
        assert_eq!(again, Some(first), "{shot:?} ended at its own hit: {:?}", body.map(|at| &bodies[at]));
    }
}

/// The time, point and normal of one hit. `is_sure` tells that it is more than a graze.
fn judge_hit<T: Scalar, Id: Debug, B: Bounded<T> + Debug>(
    shot: &Shot<T>,
    hit: &RayHit<T, Id>,
    body: &B,
    encounter: &Encounter,
    is_sure: bool,
) {
    let require = |holds: bool, fault: &str| assert!(holds, "{fault}: {shot:?} {hit:?} {body:?}");
    let ([before, after], point, normal) = (around(hit.time), wide(hit.point), wide(hit.normal));
    let rounding = 4.0 * epsilon::<T>();
    require(hit.time >= T::zero() && hit.time <= shot.max_time, "out of time");
    require((normal.norm() - 1.0).abs() <= 2.0 * rounding, "no unit normal");
    require(encounter.between(before, after) != Verdict::Misses, "not touching at the time");
    require(hit.time == T::zero() || encounter.between(0.0, before) != Verdict::Hits, "late");
    match encounter.between(0.0, 0.0) {
        Verdict::Hits => {
            let is_inside = hit.point.coords == shot.origin && (normal + encounter.heading()).norm() <= rounding;
            let centre = Encounter::new(body, wide(shot.origin), Vec3::zeros(), 0.0);
            let error = centre.slack(0.0) + rounding_of(hit.point) + f64::EPSILON * wide(shot.origin).amax();
            // From a centre that is outside, it is the body's nearest point, and the way back from there.
            let is_nearest = || {
                let (way, nearer) = (wide(shot.origin) - point, length(wide(shot.origin) - point) - 2.0 * error);
                Encounter::still(body, point, error) != Verdict::Misses
                    && (nearer <= 0.0 || Encounter::still(body, wide(shot.origin), nearer) != Verdict::Hits)
                    && length(way - normal * length(way)) <= 2.0 * error + rounding * length(way)
            };
            match centre.between(0.0, 0.0) {
                Verdict::Misses if shot.radius > T::zero() => {
                    require(!error.is_finite() || is_nearest(), "from contact")
                }
                Verdict::Unsure if shot.radius > T::zero() => {
                    require(is_inside || !error.is_finite() || is_nearest(), "from the surface");
                }
                _ => require(is_inside, "from inside"),
            }
        }
        Verdict::Misses => {
            // A subnormal time is coarse, and the point is where the ray is at that time.
            let coarseness = length(wide(shot.direction) * f64::from_bits(2));
            let error =
                encounter.slack(after) + rounding_of(hit.point) + f64::EPSILON * wide(shot.origin).amax() + coarseness;
            if error.is_finite() {
                require(Encounter::still(body, point, error) != Verdict::Misses, "point off the body");
                let error_across = error + rounding * shot.radius.into();
                require(encounter.is_on_course(point, normal, [before, after], error_across), "point off the ray");
                // A ray that only touches a sharp edge or corner has no one normal.
                let is_smooth = is_sure || shot.radius > T::zero();
                require(!is_smooth || encounter.is_normal(point, normal, error, rounding), "normal");
            }
        }
        Verdict::Unsure => {}
    }
}
