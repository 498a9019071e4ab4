//! Pairs and events.

use super::{Converted, in_versions, store_as};
use crate::fronts::broadphase::keyed_event::KeyedEvent;
use crate::fronts::broadphase::pairs::PairId;
use crate::geometry::{Pair, Scalar};
use crate::narrow_phase::event::{Event, EventKind, Triangles};
use serde::{Deserialize, Serialize};

store_as!(PairForm: Pair, []);
store_as!(EventForm<T>: Event<T>, [T: Scalar]);
store_as!(KeyedForm<K, T>: KeyedEvent<K, T>, [K: Copy, T: Scalar]);

fn checked_pair([i, j]: [u32; 2]) -> Converted<Pair> {
    if i < j { Ok(Pair { i, j }) } else { Err("a pair's first index must be below its second".into()) }
}

fn checked_triangles(indices: [Option<u32>; 2]) -> Converted<Triangles> {
    let is_good = indices.iter().flatten().all(|&index| index < 1 << 30);
    if is_good { Ok(Triangles::new(indices)) } else { Err("a triangle's index must be below 2^30".into()) }
}

/// Of either kind of event.
fn version_and_indices(stopped_early: bool, triangles: Triangles) -> (u8, [Option<u32>; 2]) {
    let version = if triangles == Triangles::NONE { 1 + u8::from(stopped_early) } else { 3 };
    (version, triangles.indices().map(|index| index.map(|index| index as u32)))
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pair", rename_all = "snake_case", deny_unknown_fields)]
enum PairForm {
    V1([u32; 2]),
}

impl PairForm {
    fn of(pair: &Pair) -> Converted<Self> {
        Ok(Self::V1([pair.i, pair.j]))
    }

    fn restore(self) -> Converted<Pair> {
        let Self::V1(indices) = self;
        checked_pair(indices)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "EventKind", rename_all = "snake_case")]
enum KindForm {
    Impact,
    Enter,
    Leave,
}

in_versions!("Event", EventForm, EventFields<T: Scalar> 1 V1 {
    time: f64,
    pair: [u32; 2],
    point: [T; 3],
    normal: [T; 3],
    #[serde(with = "KindForm")]
    kind: EventKind,
    conservative: bool,
    impulse: T,
} 2 V2 {
    stopped_early: bool,
} 3 V3 {
    triangles: [Option<u32>; 2],
} 4 V4 {
    tangential_impulse: [T; 3],
    angular_velocities: [[T; 3]; 2],
});

impl<T: Scalar> EventForm<T> {
    fn of(event: &Event<T>) -> Converted<Self> {
        let (version, triangles) = version_and_indices(event.stopped_early, event.triangles);
        let is_smooth = event.angular_velocities.iter().chain([&event.tangential_impulse]).flatten().all(T::is_zero);
        let fields = EventFields {
            time: event.time,
            pair: [event.pair.i, event.pair.j],
            point: event.point.into(),
            normal: event.normal.into(),
            kind: event.kind,
            conservative: event.conservative,
            impulse: event.impulse,
            stopped_early: event.stopped_early,
            triangles,
            tangential_impulse: event.tangential_impulse.into(),
            angular_velocities: event.angular_velocities.map(Into::into),
        };
        Ok(Self::new(fields, if is_smooth { version } else { 4 }))
    }

    fn restore(self) -> Converted<Event<T>> {
        let fields = self.fields();
        Ok(Event {
            time: fields.time,
            pair: checked_pair(fields.pair)?,
            point: fields.point.into(),
            normal: fields.normal.into(),
            kind: fields.kind,
            conservative: fields.conservative,
            stopped_early: fields.stopped_early,
            impulse: fields.impulse,
            tangential_impulse: fields.tangential_impulse.into(),
            angular_velocities: fields.angular_velocities.map(Into::into),
            triangles: checked_triangles(fields.triangles)?,
        })
    }
}

in_versions!("KeyedEvent", KeyedForm, KeyedFields<K, T> 1 V1 {
    time: f64,
    keys: (K, K),
    id: u32,
    point: [T; 3],
    normal: [T; 3],
    #[serde(with = "KindForm")]
    kind: EventKind,
    conservative: bool,
} 2 V2 {
    stopped_early: bool,
} 3 V3 {
    triangles: [Option<u32>; 2],
});

impl<K: Copy, T: Scalar> KeyedForm<K, T> {
    fn of(
        &KeyedEvent { time, keys, id, point, normal, kind, conservative, stopped_early, triangles }: &KeyedEvent<K, T>,
    ) -> Converted<Self> {
        let (id, point, normal) = (id.0, point.into(), normal.into());
        let (version, triangles) = version_and_indices(stopped_early, triangles);
        Ok(Self::new(
            KeyedFields { time, keys, id, point, normal, kind, conservative, stopped_early, triangles },
            version,
        ))
    }

    fn restore(self) -> Converted<KeyedEvent<K, T>> {
        let KeyedFields { time, keys, id, point, normal, kind, conservative, stopped_early, triangles } = self.fields();
        let (id, point, normal) = (PairId(id), point.into(), normal.into());
        Ok(KeyedEvent {
            time,
            keys,
            id,
            point,
            normal,
            kind,
            conservative,
            stopped_early,
            triangles: checked_triangles(triangles)?,
        })
    }
}
