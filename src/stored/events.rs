//! Pairs and events.

use super::{Restored, store_as};
use crate::fronts::broadphase::keyed_event::KeyedEvent;
use crate::fronts::broadphase::pairs::PairId;
use crate::geometry::{Pair, Scalar};
use crate::narrow_phase::event::{Event, EventKind};
use serde::{Deserialize, Serialize};

store_as!(PairForm: Pair, []);
store_as!(EventForm<T>: Event<T>, [T: Scalar]);
store_as!(KeyedForm<K, T>: KeyedEvent<K, T>, [K: Copy, T: Scalar]);

fn checked_pair([i, j]: [u32; 2]) -> Restored<Pair> {
    if i < j { Ok(Pair { i, j }) } else { Err("a pair's first index must be below its second") }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pair", rename_all = "snake_case", deny_unknown_fields)]
enum PairForm {
    V1([u32; 2]),
}

impl PairForm {
    fn from(pair: &Pair) -> Self {
        Self::V1([pair.i, pair.j])
    }

    fn restore(self) -> Restored<Pair> {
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

#[derive(Serialize, Deserialize)]
#[serde(rename = "Event", rename_all = "snake_case", deny_unknown_fields)]
enum EventForm<T> {
    V1 {
        time: f64,
        pair: [u32; 2],
        point: [T; 3],
        normal: [T; 3],
        #[serde(with = "KindForm")]
        kind: EventKind,
        conservative: bool,
        impulse: T,
    },
}

impl<T: Scalar> EventForm<T> {
    fn from(&Event { time, pair, point, normal, kind, conservative, impulse }: &Event<T>) -> Self {
        Self::V1 {
            time,
            pair: [pair.i, pair.j],
            point: point.into(),
            normal: normal.into(),
            kind,
            conservative,
            impulse,
        }
    }

    fn restore(self) -> Restored<Event<T>> {
        let Self::V1 { time, pair, point, normal, kind, conservative, impulse } = self;
        Ok(Event {
            time,
            pair: checked_pair(pair)?,
            point: point.into(),
            normal: normal.into(),
            kind,
            conservative,
            impulse,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "KeyedEvent", rename_all = "snake_case", deny_unknown_fields)]
enum KeyedForm<K, T> {
    V1 {
        time: f64,
        keys: (K, K),
        id: u32,
        point: [T; 3],
        normal: [T; 3],
        #[serde(with = "KindForm")]
        kind: EventKind,
        conservative: bool,
    },
}

impl<K: Copy, T: Scalar> KeyedForm<K, T> {
    fn from(&KeyedEvent { time, keys, id, point, normal, kind, conservative }: &KeyedEvent<K, T>) -> Self {
        Self::V1 { time, keys, id: id.0, point: point.into(), normal: normal.into(), kind, conservative }
    }

    fn restore(self) -> Restored<KeyedEvent<K, T>> {
        let Self::V1 { time, keys, id, point, normal, kind, conservative } = self;
        Ok(KeyedEvent { time, keys, id: PairId(id), point: point.into(), normal: normal.into(), kind, conservative })
    }
}
