//! When during a step two bodies of any type overlap, as a trigger needs to know it.

use super::conservative::rough_touch;
use super::event::Passage;
use super::mesh::pair::{MeshPair, Placed};
use super::mover::{Course, Mover};
use super::swept_bounds::{SweptBounds, swept_overlap};
use super::tolerances::Tolerances;
use crate::geometry::{Bounded, Scalar, widen3};

/// Of checked bodies. One that is no rigid body counts as its box.
#[inline(never)]
pub(crate) fn passage<T: Scalar>(a: &dyn Bounded<T>, b: &dyn Bounded<T>, step: T, tolerances: &Tolerances) -> Passage {
    let (a, b, dt) = (&a, &b, step.widen());
    if !swept_overlap(a, b, step) {
        return Passage::default();
    }
    let solve = |first: &Mover, second: &Mover| {
        let course = Course::new::<T>([first, second], dt, tolerances);
        let meshes = MeshPair::of(course.movers, [Placed::of(a), Placed::of(b)]);
        meshes.map_or_else(|| course.passage(), |pair| pair.passage(&course))
    };
    let rigid = [a.as_rigid_body(), b.as_rigid_body()];
    if let [Some(a), Some(b)] = rigid {
        return solve(&Mover::of(a), &Mover::of(b));
    }
    let bounds = [SweptBounds::without_margin(a, step), SweptBounds::without_margin(b, step)];
    let mover = |k: usize| match (rigid[k], &bounds[k], &bounds[1 - k]) {
        (None, SweptBounds::Box(own), other) => {
            let velocity = widen3(own.velocity);
            let way = if let SweptBounds::Box(other) = other {
                Some(other.aabb.widened().union(&other.aabb.translated(&((widen3(other.velocity) - velocity) * dt))))
            } else {
                None
            };
            Some(Mover::of_box(&own.aabb.widened(), velocity, way))
        }
        (body, ..) => body.map(Mover::of),
    };
    let passage = if let ([None, None], [SweptBounds::Box(a), SweptBounds::Box(b)]) = (rigid, &bounds) {
        let (inside, touch) = (a.aabb.overlaps(&b.aabb), |share: f64| rough_touch(&bounds, share * dt));
        a.overlap(b, dt).map(|overlap| Passage {
            inside: inside.then(|| touch(0.0)),
            enter: (!inside).then(|| touch(overlap.enter)),
            leave: (overlap.exit < 1.0).then(|| touch(overlap.exit)),
            ..Passage::default()
        })
    } else {
        mover(0).zip(mover(1)).map(|(a, b)| solve(&a, &b))
    };
    Passage { conservative: true, ..passage.unwrap_or_default() }
}
