//! The events of one pair.

use super::conservative::bounds_contact;
use super::distance::distance;
use super::event::{Event, EventKind, Passage, Touch};
use super::quadratic::Graze;
use super::sphere_cast::{Hit, SphereCast};
use super::spheres::Sphere;
use crate::error::Result;
use crate::geometry::{Bounded, Collider, Pair, RigidBody, Scalar, check_body, check_step, collider_of, widen3};
use crate::support::math::{Vec3, max, max_norm};

/// The first impact of two bodies in `[0, dt]`, were both to keep their velocities.
///
/// It is the event that [`Sweep`](crate::Sweep) would give for them as bodies 0 and 1, except that
/// filters are ignored and sensors count as solid.
///
/// ```
/// use sweptgrid::{RigidBody, time_of_impact};
///
/// let ball = RigidBody::sphere([0.0, 0.0, 0.0], 0.5).with_velocity([10.0, 0.0, 0.0]);
/// let wall = RigidBody::cuboid([6.0, 0.0, 0.0], [0.5, 9.0, 9.0]);
/// assert_eq!(time_of_impact(&ball, &wall, 1.0)?.map(|event| event.time), Some(0.5));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
///
/// # Errors
/// If a body or `dt` is bad.
pub fn time_of_impact<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<Option<Event<T>>> {
    check_pair(a, b, dt)?;
    let mut first = None;
    events(a, b, Pair::new(0, 1), dt, false, &mut |event| first = Some(event));
    Ok(first)
}

pub(super) fn check_pair<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<()> {
    check_step(dt)?;
    check_body(a, Some(dt)).map_err(|fault| fault.at(0))?;
    check_body(b, Some(dt)).map_err(|fault| fault.at(1))
}

/// Emits at most two events for checked bodies, `a` being the pair's first.
#[inline(always)]
pub(crate) fn pair_events<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    pair: Pair,
    dt: T,
    emit: &mut impl FnMut(Event<T>),
) {
    events(a, b, pair, dt, a.is_sensor() || b.is_sensor(), emit);
}

#[inline(always)]
fn events<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    pair: Pair,
    dt: T,
    sensor: bool,
    emit: &mut impl FnMut(Event<T>),
) {
    match Sphere::of(a).zip(Sphere::of(b)).filter(|(a, b)| !sensor && a.is_moderate_with(b)) {
        Some((a, b)) => {
            if let Some(Touch { time, point, normal }) = a.impact(&b, dt.widen()) {
                emit(Event::new(pair, EventKind::Impact, time, point, normal));
            }
        }
        None => general_events(a, b, pair, dt, sensor, emit),
    }
}

/// These pairs cost enough to hide indirect calls, so it is compiled once, whatever the caller's types.
#[inline(never)]
fn general_events<T: Scalar>(
    a: &dyn Bounded<T>,
    b: &dyn Bounded<T>,
    pair: Pair,
    dt: T,
    sensor: bool,
    emit: &mut dyn FnMut(Event<T>),
) {
    let (a, b) = (&a, &b);
    let exact = a.as_rigid_body().zip(b.as_rigid_body()).and_then(|(a, b)| exact_contact(a, b, dt.widen(), sensor));
    let [first, last] = exact.map(|passage| [passage.enter, passage.leave]).unwrap_or_else(|| {
        let Some((first, last)) = bounds_contact(a, b, dt) else { return [None; 2] };
        let inside =
            sensor && first.time == 0.0 && distance(&collider_of(a), &collider_of(b), &Vec3::zeros()).distance <= 0.0;
        [(!inside).then_some(first), last.filter(|_| sensor)]
    });
    for (touch, kind) in [(first, if sensor { EventKind::Enter } else { EventKind::Impact }), (last, EventKind::Leave)]
    {
        if let Some(Touch { time, point, normal }) = touch {
            emit(Event { conservative: exact.is_none(), ..Event::new(pair, kind, time, point, normal) });
        }
    }
}

/// The impact, or for a sensor the entry and exit. `None` if the pair has no exact solution.
pub(super) fn exact_contact<T: Scalar>(a: &RigidBody<T>, b: &RigidBody<T>, dt: f64, sensor: bool) -> Option<Passage> {
    if a.spins() || b.spins() {
        return None;
    }
    let (first, second) = ((&a.collider(), widen3(a.velocity())), (&b.collider(), widen3(b.velocity())));
    // The mover is cast at the target, so it must be a ball unless the target is a half-space.
    let swapped = match (a.is_half_space(), b.is_half_space()) {
        (true, true) => return Some(Passage::default()),
        (plane, _) if plane || second.0.is_ball() => false,
        (_, plane) if plane || first.0.is_ball() => true,
        _ => return None,
    };
    let ((target, target_velocity), (mover, velocity)) = if swapped { (second, first) } else { (first, second) };
    // Against a half-space, a shape is as good as the ball at its lowest point.
    let centre = target.plane_normal().map_or(mover.origin(), |normal| mover.support(&-normal));
    let (radius, graze) = (mover.shape.radius, if sensor { Graze::Hits } else { Graze::Misses });
    let cast = SphereCast::new(target, &centre, radius, &(velocity - target_velocity), graze);
    let entry = if sensor && cast.starts_inside() { None } else { cast.entry().filter(|hit| hit.time <= dt) };
    let exit = if sensor && (cast.starts_inside() || entry.is_some()) { cast.exit() } else { None };
    let exit = exit
        .map(|hit| Hit { time: max(hit.time, entry.map_or(0.0, |entry| entry.time)), ..hit })
        .filter(|hit| hit.time < dt);
    let touch = |Hit { time, normal }: Hit| {
        let depth = if time == 0.0 { max(-cast.gap(), 0.0) } else { 0.0 };
        // The slower ball has the more accurate position.
        let point = if target.is_ball() && max_norm(&target_velocity) < max_norm(&velocity) {
            target.origin() + target_velocity * time + normal * (target.shape.radius - 0.5 * depth)
        } else {
            centre + velocity * time - normal * (radius - 0.5 * depth)
        };
        let touch = Touch { time, point, normal };
        if swapped { touch.reversed() } else { touch }
    };
    let inside = (sensor && cast.starts_inside()).then(|| {
        let normal = distance(target, &Collider::ball(centre, radius), &Vec3::zeros()).normal;
        touch(Hit { time: 0.0, normal })
    });
    Some(Passage { inside, enter: entry.map(touch), leave: exit.map(touch), conservative: false })
}
