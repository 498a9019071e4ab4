//! When two bodies' bounds overlap: both their moving boxes and their bounding spheres.

use super::event::Touch;
use super::quadratic::{Graze, Quadratic};
use super::slab::Interval;
use super::swept_bounds::SweptBounds;
use crate::geometry::{Aabb, Bounded, Collider, Scalar, widen3};
use crate::support::math::{Vec3, length, max, max_norm, min, unit_scale};

/// A ball that holds the body however it turns. A half-space stands for itself unless it turns.
fn envelope<T: Scalar>(body: &impl Bounded<T>, dt: T) -> Option<Collider<'_>> {
    let (collider, centre) = match body.as_rigid_body() {
        Some(rigid) if rigid.is_half_space() => return (!rigid.spins()).then(|| rigid.collider()),
        Some(rigid) => (rigid.collider(), rigid.pivot_at(&rigid.pose())),
        None => (Collider::of_box(&body.aabb_during(dt)), body.aabb_during(dt).centre()),
    };
    let radius = collider.bounding_radius(&centre) * (1.0 + 8.0 * T::ROUNDOFF) + 4.0 * f64::EPSILON * max_norm(&centre);
    (radius < 1e305).then(|| Collider::ball(centre, radius))
}

/// The fractions of `travel`, which is that of `b` against `a`, rounded outward.
fn envelopes_overlap(a: &Collider, b: &Collider, travel: &Vec3) -> Option<Interval> {
    const SLACK: f64 = 32.0 * f64::EPSILON;
    let offset = b.origin() - a.origin();
    let contact_distance = a.shape.radius + b.shape.radius + SLACK * length(&offset);
    let scale = unit_scale(max_norm(&offset) + contact_distance + max_norm(travel));
    let (offset, contact_distance, travel) = (offset * scale, contact_distance * scale + 1e-150, travel * scale);
    let (first, last) = match a.plane_normal().or(b.plane_normal().map(|normal| -normal)) {
        Some(up) => {
            let (gap, rise) =
                (up.dot(&offset) - contact_distance, up.dot(&travel) - SLACK * up.abs().dot(&travel.abs()));
            let Interval { enter, exit } = Interval::STEP.clip(gap / (0.0 - rise), rise <= 0.0);
            (enter, exit)
        }
        None => {
            let quadratic = Quadratic::new(&offset, &travel, contact_distance);
            (if quadratic.starts_inside() { 0.0 } else { quadratic.entry(Graze::Hits)? }, quadratic.exit())
        }
    };
    Some(Interval { enter: first * (1.0 - SLACK), exit: last * (1.0 + SLACK) })
}

/// The start of the overlap, and its end if that is within the step.
pub(super) fn bounds_contact<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    step: T,
) -> Option<(Touch, Option<Touch>)> {
    let (bounds, dt) = ([SweptBounds::without_margin(a, step), SweptBounds::without_margin(b, step)], step.widen());
    let Interval { enter: mut first, exit: mut last } = bounds[0].overlap(&bounds[1], dt)?;
    if let Some((around_a, around_b)) = envelope(a, step).zip(envelope(b, step)) {
        let Interval { enter, exit } =
            envelopes_overlap(&around_a, &around_b, &((widen3(b.velocity()) - widen3(a.velocity())) * dt))?;
        (first, last) = (max(first, enter), min(last, exit));
    }
    (first <= last).then(|| (rough_touch(&bounds, first * dt), (last < 1.0).then(|| rough_touch(&bounds, last * dt))))
}

/// The middle of the boxes' overlap, and the axis along which they overlap least.
pub(super) fn rough_touch<T: Scalar>(bounds: &[SweptBounds<T>; 2], time: f64) -> Touch {
    match bounds {
        [SweptBounds::Box(a), SweptBounds::Box(b)] => {
            let (a, b) = (a.moved(time), b.moved(time));
            let shared: Aabb<f64> = a.intersection(&b);
            let depth = |axis: usize| min(a.max[axis] - b.min[axis], b.max[axis] - a.min[axis]);
            let axis = (1..3).fold(0, |least, axis| if depth(axis) < depth(least) { axis } else { least });
            let side = b.centre()[axis] - a.centre()[axis];
            let normal = Vec3::ith(axis, f64::from(i8::from(side > 0.0) - i8::from(side < 0.0)));
            Touch { time, point: shared.centre(), normal }
        }
        [SweptBounds::Plane(plane), SweptBounds::Box(moving)] => {
            Touch { time, point: Collider::of_box(&moving.moved(time)).support(&-plane.normal), normal: plane.normal }
        }
        [first @ SweptBounds::Box(_), second] => rough_touch(&[*second, *first], time).reversed(),
        [SweptBounds::Plane(plane), _] => Touch { time, point: plane.point, normal: plane.normal },
    }
}
