//! Events, from a sweep, a broadphase or a stepper.

use super::Real;
use super::values::swgf_vec3;
use crate::boundary::memory::{Grows, grows};
use crate::boundary::types::*;
use sweptgrid::{Event, EventKind, KeyedEvent};

/// A contact between two bodies, with its date.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swgf_event {
    /// The bytes that the library filled.
    pub size: u32,
    pub kind: swg_event_kind,
    /// From the start of the step, or for a stepper from its creation.
    pub time: f64,
    /// The smaller index or key.
    pub a: u64,
    /// The larger.
    pub b: u64,
    /// Where they touch.
    pub point: swgf_vec3,
    /// A unit vector from `a` to `b`.
    pub normal: swgf_vec3,
    /// For `a` and for `b`, the triangle that touches if it is a mesh or a height field. Else `SWG_NONE`.
    pub triangles: [u32; 2],
    /// The id of a broadphase's pair. Else `SWG_NONE`.
    pub pair_id: u32,
    /// If set, an impact or an entry is no later than the true one, and a leave no earlier. Shapes that spin are then
    /// within the tolerance of touching. The shapes in plain boxes may never touch.
    pub conservative: Flag,
    /// A spinning pair used up the work that it is allowed. The event is not late, but the bodies may be farther apart
    /// than the tolerance. Ask again from that time to go on.
    pub stopped_early: Flag,
    /// The momentum that a stepper gave to `b` along the normal. Like the next two, it is zero from anything else.
    pub impulse: Real,
    /// The momentum that it gave to `b` across the normal.
    pub tangential_impulse: swgf_vec3,
    /// The spins that `a` and `b` leave with.
    pub angular_velocities: [swgf_vec3; 2],
}

grows!(swgf_event, angular_velocities);

fn kind_of(kind: EventKind) -> swg_event_kind {
    match kind {
        EventKind::Impact => SWG_EVENT_IMPACT,
        EventKind::Enter => SWG_EVENT_ENTER,
        EventKind::Leave => SWG_EVENT_LEAVE,
        _ => SWG_NONE,
    }
}

impl From<&Event<Real>> for swgf_event {
    fn from(event: &Event<Real>) -> Self {
        let (a, b) = event.pair.indices();
        Self {
            size: Self::SIZE,
            kind: kind_of(event.kind),
            time: event.time,
            a: a as u64,
            b: b as u64,
            point: event.point.into(),
            normal: event.normal.into(),
            triangles: event.triangles().map(index_or_none),
            pair_id: SWG_NONE,
            conservative: event.conservative.into(),
            stopped_early: event.stopped_early.into(),
            impulse: event.impulse,
            tangential_impulse: event.tangential_impulse.into(),
            angular_velocities: event.angular_velocities.map(Into::into),
        }
    }
}

impl From<&KeyedEvent<u64, Real>> for swgf_event {
    fn from(event: &KeyedEvent<u64, Real>) -> Self {
        Self {
            size: Self::SIZE,
            kind: kind_of(event.kind),
            time: event.time,
            a: event.keys.0,
            b: event.keys.1,
            point: event.point.into(),
            normal: event.normal.into(),
            triangles: event.triangles().map(index_or_none),
            pair_id: event.id.index() as u32,
            conservative: event.conservative.into(),
            stopped_early: event.stopped_early.into(),
            ..Self::default()
        }
    }
}
