//! When two bodies' bounds overlap: both their moving boxes and their bounding spheres.

use super::event::Touch;
use super::quadratic::{Graze, Passage};
use crate::geometry::{Aabb, Bounded, Extent, Scalar, Solid, widen3};
use crate::support::math::{Vec3, direction, length, max, max_norm, min, unit_scale};

/// The solid that the body is known to fill at time 0.
pub(crate) fn solid_of<T: Scalar>(body: &impl Bounded<T>) -> Solid {
    body.as_rigid_body().map_or_else(|| Solid::of_box(&body.aabb()), Solid::of)
}

/// A ball that holds the body however it turns. A half-space stands for itself unless it turns.
pub(super) fn envelope<T: Scalar>(body: &impl Bounded<T>, dt: T) -> Option<Solid> {
    let (solid, centre) = match body.as_rigid_body() {
        Some(rigid) if rigid.is_half_space() => return (!rigid.spins()).then(|| Solid::of(rigid)),
        Some(rigid) => (Solid::of(rigid), widen3(rigid.position())),
        None => (Solid::of_box(&body.aabb_during(dt)), body.aabb_during(dt).centre()),
    };
    let radius = (solid.core_reach(&centre) + solid.rounding()) * (1.0 + 8.0 * T::ROUNDOFF)
        + 4.0 * f64::EPSILON * max_norm(&centre);
    (radius < 1e305).then_some(Solid::Ball { centre, radius })
}

/// The first and last fraction of `travel`, which is that of `b` against `a`, rounded outward.
fn envelopes_overlap(a: &Solid, b: &Solid, travel: &Vec3) -> Option<(f64, f64)> {
    const SLACK: f64 = 32.0 * f64::EPSILON;
    let offset = b.anchor() - a.anchor();
    let reach = a.rounding() + b.rounding() + SLACK * length(&offset);
    let scale = unit_scale(max_norm(&offset) + reach + max_norm(travel));
    let (offset, reach, travel) = (offset * scale, reach * scale + 1e-150, travel * scale);
    let (first, last) = match (a, b) {
        (Solid::HalfSpace { normal, .. }, _) | (_, Solid::HalfSpace { normal, .. }) => {
            let up = if matches!(a, Solid::HalfSpace { .. }) { *normal } else { -normal };
            let (gap, rise) = (up.dot(&offset) - reach, up.dot(&travel) - SLACK * up.abs().dot(&travel.abs()));
            if gap > 0.0 {
                ((rise < 0.0).then(|| gap / -rise)?, 1.0)
            } else {
                (0.0, if rise > 0.0 { -gap / rise } else { 1.0 })
            }
        }
        _ => {
            let passage = Passage::new(&offset, &travel, reach);
            (if passage.starts_inside() { 0.0 } else { passage.entry(Graze::Hits)? }, passage.exit())
        }
    };
    Some((first * (1.0 - SLACK), last * (1.0 + SLACK)))
}

/// The start of the overlap, and its end if that is within the step.
pub(super) fn bounds_contact<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    step: T,
) -> Option<(Touch, Option<Touch>)> {
    let (extents, dt) = ([Extent::without_margin(a, step), Extent::without_margin(b, step)], step.widen());
    let (mut first, mut last) = extents[0].overlap(&extents[1], dt)?;
    if let Some((around_a, around_b)) = envelope(a, step).zip(envelope(b, step)) {
        let (enter, leave) =
            envelopes_overlap(&around_a, &around_b, &((widen3(b.velocity()) - widen3(a.velocity())) * dt))?;
        (first, last) = (max(first, enter), min(last, leave));
    }
    (first <= last).then(|| (rough_touch(&extents, first * dt), (last < 1.0).then(|| rough_touch(&extents, last * dt))))
}

/// The middle of the boxes' overlap, and the axis along which they overlap least.
fn rough_touch<T: Scalar>(extents: &[Extent<T>; 2], time: f64) -> Touch {
    match extents {
        [Extent::Box(a), Extent::Box(b)] => {
            let (a, b) = (a.moved(time), b.moved(time));
            let shared: Aabb<f64> = a.intersection(&b);
            let depth = |axis: usize| min(a.max[axis] - b.min[axis], b.max[axis] - a.min[axis]);
            let axis = (1..3).fold(0, |least, axis| if depth(axis) < depth(least) { axis } else { least });
            let normal = direction(&Vec3::ith(axis, b.centre()[axis] - a.centre()[axis])).unwrap_or_default();
            Touch { time, point: shared.centre(), normal }
        }
        [Extent::Plane(plane), Extent::Box(moving)] => {
            Touch { time, point: Solid::of_box(&moving.moved(time)).support(&-plane.normal), normal: plane.normal }
        }
        [first @ Extent::Box(_), second] => rough_touch(&[*second, *first], time).reversed(),
        [Extent::Plane(plane), _] => Touch { time, point: plane.point, normal: plane.normal },
    }
}
