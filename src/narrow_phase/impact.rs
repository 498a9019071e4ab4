//! The events of one pair.

use super::conservative::bounds_contact;
use super::distance::distance;
use super::event::{Event, EventKind, Passage, Touch, Triangles};
use super::mesh::overlap::touch;
use super::mesh::pair::{MeshPair, Placed};
use super::mover::{Course, Mover};
use super::separating_axis::stay_apart;
use super::spheres::Sphere;
use super::tolerances::Tolerances;
use crate::error::Result;
use crate::geometry::{Bounded, Pair, RigidBody, Scalar, Shape, check_fields, check_step, collider_of, widen3};
use crate::support::math::Vec3;

/// The first impact of two bodies in `[0, dt]`, were both to keep their velocities and spins.
///
/// It is the event that [`Sweep`](crate::Sweep) would give for them as bodies 0 and 1, except that
/// filters are ignored and sensors count as solid. It may also find a spinning near miss, within the
/// tolerance, that `Sweep` rules out by the bodies' boxes.
///
/// ```
/// use sweptgrid::{RigidBody, time_of_impact};
///
/// let block = RigidBody::cuboid([0.0, 0.0, 0.0], [0.5; 3]).with_velocity([10.0, 0.0, 0.0]);
/// let wall = RigidBody::cuboid([6.0, 0.0, 0.0], [0.5, 9.0, 9.0]);
/// assert_eq!(time_of_impact(&block, &wall, 1.0)?.map(|event| event.time), Some(0.5));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
///
/// # Errors
/// If a body or `dt` is bad.
#[inline]
pub fn time_of_impact<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<Option<Event<T>>> {
    Tolerances::new().time_of_impact(a, b, dt)
}

impl Tolerances {
    /// [`time_of_impact`] with these tolerances.
    ///
    /// # Errors
    /// If a body or `dt` is bad.
    #[inline]
    pub fn time_of_impact<T: Scalar>(
        &self,
        a: &impl Bounded<T>,
        b: &impl Bounded<T>,
        dt: T,
    ) -> Result<Option<Event<T>>> {
        check_pair(a, b, dt)?;
        let mut first = None;
        events(a, b, Pair::new(0, 1), &Rules::new(dt, *self), false, &mut |event| first = Some(event));
        Ok(first)
    }
}

#[inline(always)]
pub(super) fn check_pair<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>, dt: T) -> Result<()> {
    #[cold]
    fn find_fault<T: Scalar>(a: &dyn Bounded<T>, b: &dyn Bounded<T>, dt: T) -> Result<()> {
        check_step(dt)?;
        check_fields(&a, Some(dt)).map_err(|fault| fault.at(0))?;
        check_fields(&b, Some(dt)).map_err(|fault| fault.at(1))
    }
    #[inline(always)]
    fn is_good<T: Scalar>(body: &impl Bounded<T>, dt: T) -> bool {
        let Some(body) = body.as_rigid_body() else { return false };
        body.is_valid() & ((body.velocity.x.abs() + body.velocity.y.abs() + body.velocity.z.abs()) * dt <= T::RANGE)
    }
    if is_good(a, dt) && is_good(b, dt) && dt >= T::NIL { Ok(()) } else { find_fault(a, b, dt) }
}

/// What decides the events of a step, beside the bodies.
#[derive(Clone, Copy)]
pub(crate) struct Rules<T> {
    pub dt: T,
    pub tolerances: Tolerances,
    /// Whether the caller's narrow phase follows. Only a sphere or a half-space is then solved, if
    /// nothing spins, and any other pair gets the event of its bounds.
    pub leaves_the_rest: bool,
    /// Whether the pairs have been through `keep_apart` already.
    pub is_sifted: bool,
}

impl<T: Scalar> Rules<T> {
    /// Whether one axis shows that the shapes have no event.
    #[inline(always)]
    pub fn keep_apart(&self, a: &RigidBody<T>, b: &RigidBody<T>) -> bool {
        let velocity = widen3(b.velocity()) - widen3(a.velocity());
        stay_apart([a, b], &velocity, self.dt.widen(), self.tolerances.tolerance().unwrap_or(0.0))
    }

    pub fn new(dt: T, tolerances: Tolerances) -> Self {
        Self { dt, tolerances, leaves_the_rest: false, is_sifted: false }
    }
}

/// Emits at most two events for checked bodies, `a` being the pair's first.
#[inline(always)]
pub(crate) fn pair_events<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    pair: Pair,
    rules: &Rules<T>,
    emit: &mut impl FnMut(Event<T>),
) {
    events(a, b, pair, rules, a.is_sensor() || b.is_sensor(), emit);
}

#[inline(always)]
fn events<T: Scalar>(
    a: &impl Bounded<T>,
    b: &impl Bounded<T>,
    pair: Pair,
    rules: &Rules<T>,
    sensor: bool,
    emit: &mut impl FnMut(Event<T>),
) {
    if let Some((first, second)) = Sphere::of(a).zip(Sphere::of(b)).filter(|(a, b)| !sensor && a.is_moderate_with(b)) {
        let is_deep = |_: &Touch| first.goes_deeper(&second, rules.dt.widen(), rules.tolerances.slop());
        if let Some(Touch { time, point, normal }) = first.impact(&second, rules.dt.widen()).filter(is_deep) {
            emit(Event::new(pair, EventKind::Impact, time, point, normal));
        }
        return;
    }
    let is_simple = |body: &RigidBody<T>| matches!(body.shape(), Shape::HalfSpace { .. } | Shape::Sphere { .. });
    match a.as_rigid_body().zip(b.as_rigid_body()) {
        Some((a, b)) if !rules.leaves_the_rest || (!a.spins() && !b.spins() && (is_simple(a) || is_simple(b))) => {
            if rules.is_sifted || !rules.keep_apart(a, b) {
                shape_events(a, b, pair, rules, sensor, emit);
            }
        }
        _ => bounds_events(a, b, pair, rules.dt, sensor, emit),
    }
}

/// These pairs cost enough to hide indirect calls, so it is compiled once, whatever the caller's types.
#[inline(never)]
fn shape_events<T: Scalar>(
    a: &RigidBody<T>,
    b: &RigidBody<T>,
    pair: Pair,
    rules: &Rules<T>,
    sensor: bool,
    emit: &mut dyn FnMut(Event<T>),
) {
    let (first, second) = (Mover::of(a), Mover::of(b));
    let course = Course::new::<T>([&first, &second], rules.dt.widen(), &rules.tolerances);
    let mut emit = |kind, Touch { time, point, normal }, stopped_early, triangles| {
        let event = Event::new(pair, kind, time, point, normal);
        emit(Event { conservative: course.spins(), stopped_early, triangles, ..event });
    };
    let meshes = || MeshPair::of(course.movers, [Placed::of(a), Placed::of(b)]);
    if sensor {
        let Passage { enter, leave, stopped_early, triangles, .. } =
            meshes().map_or_else(|| course.passage(), |pair| pair.passage(&course));
        enter.into_iter().for_each(|touch| emit(EventKind::Enter, touch, stopped_early[0], triangles[0]));
        leave.into_iter().for_each(|touch| emit(EventKind::Leave, touch, stopped_early[1], triangles[1]));
    } else if a.is_mesh() | b.is_mesh() {
        if let Some((impact, triangles)) = meshes().and_then(|pair| pair.impact(&course)) {
            emit(EventKind::Impact, impact.touch, impact.stopped_early, triangles);
        }
    } else if let Some(impact) = course.impact() {
        emit(EventKind::Impact, impact.touch, impact.stopped_early, Triangles::NONE);
    }
}

#[inline(never)]
fn bounds_events<T: Scalar>(
    a: &dyn Bounded<T>,
    b: &dyn Bounded<T>,
    pair: Pair,
    dt: T,
    sensor: bool,
    emit: &mut dyn FnMut(Event<T>),
) {
    let (a, b) = (&a, &b);
    let Some((first, last)) = bounds_contact(a, b, dt) else { return };
    let overlap = || match [Placed::of(a), Placed::of(b)] {
        [None, None] => distance(&collider_of(a), &collider_of(b), &Vec3::zeros()).distance <= 0.0,
        meshes => touch([&Mover::still(collider_of(a)), &Mover::still(collider_of(b))], meshes),
    };
    let inside = sensor && first.time == 0.0 && overlap();
    let first = ((!inside).then_some(first), if sensor { EventKind::Enter } else { EventKind::Impact });
    for (touch, kind) in [first, (last.filter(|_| sensor), EventKind::Leave)] {
        if let Some(Touch { time, point, normal }) = touch {
            emit(Event { conservative: true, ..Event::new(pair, kind, time, point, normal) });
        }
    }
}
