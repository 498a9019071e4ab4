//! The body nearest a point, against the independent distance function.

use super::casts::{around, rounding_of};
use crate::distance::length;
use crate::encounter::{Encounter, Verdict};
use crate::random::{Vec3, wide};
use std::fmt::Debug;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Bounded, Query, Scalar, Searchable};

/// `bodies` are the ones that `query` admits, and `ids` their names in order.
pub fn judge<T: Scalar, S: Searchable<T, Id: Debug>, B: Bounded<T> + Debug>(
    query: &Query<T, S, impl Fn(S::Id) -> bool>,
    ids: &[S::Id],
    bodies: &[B],
    (centre, reach): (Vector3<T>, T),
) {
    let (found, from) = (query.nearest(centre, reach), wide(centre));
    if !(centre.iter().all(|x| x.is_finite()) && reach >= T::zero()) {
        return assert!(found.is_none(), "{found:?} within {reach} of {centre:?}");
    }
    let clear = found.map_or(reach.into(), |found| around(found.distance)[0]);
    for (&id, body) in ids.iter().zip(bodies) {
        // Of the bodies that hold the point, the lowest wins.
        let wins_tie = found.is_some_and(|found| found.distance == T::zero() && found.index <= id);
        assert!(
            wins_tie || Encounter::still(body, from, clear) != Verdict::Hits,
            "{found:?} within {reach} of {centre:?}, but {id:?} is nearer: {body:?}"
        );
    }
    let Some(found) = found else { return };
    let body = &bodies[ids.binary_search(&found.index).expect("the nearest body is one that the query admits")];
    let ([least, most], point) = (around(found.distance), wide(found.point));
    let encounter = Encounter::new(body, from, Vec3::zeros(), most);
    assert!(
        found.distance >= T::zero() && found.distance <= reach && encounter.between(0.0, 0.0) != Verdict::Misses,
        "too near: {found:?} within {reach} of {centre:?}: {body:?}"
    );
    let error = encounter.slack(0.0) + rounding_of(found.point);
    assert!(
        error.is_infinite()
            || ((least - error..=most + error).contains(&length(point - from))
                && Encounter::still(body, point, error) != Verdict::Misses),
        "point: {found:?} from {centre:?}: {body:?}"
    );
    assert_eq!(query.nearest(centre, found.distance), Some(found), "within its own distance of {centre:?}: {body:?}");
}
