//! What fat boxes promise: they hold the swept box, stay near it, and decide the pairs.

use super::model::Model;
use super::subjects::{Subject, moves_within};
use super::{Keys, World};
use crate::brute::{self, boxes_overlap, may_meet};
use crate::checks::epsilon;
use crate::checks::stored::Storable;
use crate::distance::outward;
use crate::random::{Vec3, wide};
use std::collections::BTreeSet;
use sweptgrid::{Aabb, Bounded, RigidBody, Shape};

/// Gives the pairs that the world should have, given its fat boxes.
pub fn judge<T: Storable, B: Subject<T>>(
    model: &Model<T, B>,
    world: &World<T, B>,
    exact: &BTreeSet<Keys>,
    dt: T,
) -> BTreeSet<Keys> {
    let bodies: Vec<_> = model.bodies.iter().map(|(&key, body)| (key, body, world.fat_box(key))).collect();
    for (key, body, fat) in &bodies {
        match fat {
            Some(fat) => judge_box(*body, fat, dt),
            None => assert!(plane(*body).is_some() || wide(body.velocity()) != Vec3::zeros(), "{key} has no fat box"),
        }
    }
    let is_pair = |i: usize, j: usize| {
        let ((a, first, of_first), (b, second, of_second)) = (bodies[i], bodies[j]);
        let near = match (of_first, of_second) {
            (Some(one), Some(other)) => Some(boxes_overlap(&one, &other)),
            (Some(fat), None) => still_plane(second).map(|plane| reaches(plane, &fat, world.pair_id(a, b).is_some())),
            (None, Some(fat)) => still_plane(first).map(|plane| reaches(plane, &fat, world.pair_id(a, b).is_some())),
            (None, None) => None,
        };
        near.map_or_else(|| exact.contains(&(a, b)), |near| near && may_meet(first, second) && model.allows((a, b)))
    };
    let pairs = brute::pairs_where(bodies.len(), is_pair).into_iter().map(|(i, j)| (bodies[i].0, bodies[j].0));
    let pairs = pairs.collect();
    assert_eq!(exact.difference(&pairs).next(), None, "the fat boxes miss an exact pair");
    pairs
}

fn plane<T: Storable>(body: &impl Bounded<T>) -> Option<&RigidBody<T>> {
    body.as_rigid_body().filter(|rigid| outward(rigid).is_some())
}

fn still_plane<T: Storable>(body: &impl Bounded<T>) -> Option<&RigidBody<T>> {
    plane(body).filter(|plane| !moves_within(*plane, 1.0))
}

/// Where rounding decides, it gives `if_unsure`.
fn reaches<T: Storable>(plane: &RigidBody<T>, fat: &Aabb<T>, if_unsure: bool) -> bool {
    let (up, point) = (outward(plane).expect("it is a half-space"), wide(plane.position()));
    let (min, max, margin) = (wide(fat.min()), wide(fat.max()), plane.margin().into());
    let height = up.dot(&(Vec3::from_fn(|a, _| if up[a] < 0.0 { max[a] } else { min[a] }) - point)) - margin;
    let rounding = 256.0 * epsilon::<T>() * (min.amax() + max.amax() + point.amax() + margin) + 1e-36;
    if height.abs() > rounding { height < 0.0 } else { if_unsure }
}

fn judge_box<T: Storable>(body: &impl Bounded<T>, fat: &Aabb<T>, dt: T) {
    let (during, margin) = (body.aabb_during(dt), Vec3::repeat(body.margin().into()));
    let travel = wide(body.velocity()) * dt.into();
    let min = wide(during.min()) - margin + travel.inf(&Vec3::zeros());
    let max = wide(during.max()) + margin + travel.sup(&Vec3::zeros());
    let (longest, farthest) = ((max - min).max(), min.amax().max(max.amax()));
    assert!(fat.contains(&during), "{fat:?} doesn't hold {during:?}");
    // A fat box ends where the scalar's range does.
    if farthest > if size_of::<T>() == 4 { 1e37 } else { 1e300 } {
        return;
    }
    // A capsule's ends were rounded where it was made.
    let made_at = match body.as_rigid_body().map(RigidBody::shape) {
        Some(Shape::Capsule { ends, .. }) => wide(ends[0]).amax(),
        _ => 0.0,
    };
    let rounding = epsilon::<T>() * (farthest + longest);
    let allowed = -4.0 * rounding..=longest + 256.0 * (rounding + epsilon::<T>() * made_at) + 1e-36;
    for room in (min - wide(fat.min())).iter().chain(&(wide(fat.max()) - max)) {
        assert!(allowed.contains(room), "{fat:?} has {room} of room around {min:?} to {max:?}");
    }
}
