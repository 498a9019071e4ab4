//! A broadphase. A body's *index* is its position in `bodies`.

use super::in_versions;
use crate::fronts::broadphase::broad_phase::BroadPhase;
use crate::fronts::broadphase::keyed_event::KeyedEvent;
use crate::fronts::broadphase::saved::{Saved, SavedBody};
use crate::fronts::broadphase::sensors::Watch;
use crate::geometry::{Aabb, Bounded, Scalar};
use crate::narrow_phase::tolerances::Tolerances;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// It is no `Option`, as the caller's type may itself be stored as a null.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Presence", rename_all = "snake_case")]
enum PresenceForm<B> {
    Present(B),
    Removed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Body", deny_unknown_fields)]
struct BodyForm<K, T: Scalar, B> {
    key: K,
    body: PresenceForm<B>,
    awake: bool,
    changed: bool,
    fat_box: Option<Aabb<T>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Visit", deny_unknown_fields)]
struct VisitForm<T> {
    id: u32,
    inside: bool,
    foreseen: bool,
    point: [T; 3],
    normal: [T; 3],
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Tolerances", deny_unknown_fields)]
struct TolerancesForm {
    slop: f64,
    tolerance: Option<f64>,
}

impl TolerancesForm {
    fn restore(self) -> crate::error::Result<Tolerances> {
        self.tolerance.into_iter().try_fold(Tolerances::new().with_slop(self.slop)?, Tolerances::with_tolerance)
    }
}

in_versions!("BroadPhase", WorldForm, WorldFields<K: Copy, T: Scalar, B> 1 V1 {
    fat_boxes: bool,
    own_fat_boxes: bool,
    cap: u64,
    dt: T,
    longest_dt: T,
    bodies: Vec<Option<BodyForm<K, T, B>>>,
    first_fixed: u32,
    gaps: Vec<u32>,
    pairs: Vec<Option<[u32; 2]>>,
    free_ids: Vec<u32>,
    began: Vec<((K, K), u32)>,
    ended: Vec<((K, K), u32)>,
    visits: Vec<VisitForm<T>>,
    sensor_events: Vec<KeyedEvent<K, T>>,
} 2 V2 {
    tolerances: TolerancesForm,
});

impl<K, T, B> Serialize for BroadPhase<K, T, B>
where
    K: Copy + Ord + Hash + Debug + Serialize,
    T: Scalar + Serialize,
    B: Bounded<T> + Sync + Serialize,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Saved {
            fat_boxes,
            own_fat_boxes,
            cap,
            dt,
            longest_dt,
            bodies,
            first_fixed,
            gaps,
            pairs,
            free_ids,
            began,
            ended,
            watches,
            unread,
            tolerances,
        } = self.save();
        let body = |SavedBody { key, body, awake, changed, fat_box }: SavedBody<K, T, _>| BodyForm {
            key,
            body: body.map_or(PresenceForm::Removed, PresenceForm::Present),
            awake,
            changed,
            fat_box,
        };
        let visit = |Watch { id, inside, foreseen, point, normal }: Watch<T>| VisitForm {
            id,
            inside,
            foreseen,
            point: point.into(),
            normal: normal.into(),
        };
        let fields = WorldFields {
            fat_boxes,
            own_fat_boxes,
            cap,
            dt,
            longest_dt,
            bodies: bodies.into_iter().map(|entry| entry.map(body)).collect(),
            first_fixed,
            gaps,
            pairs,
            free_ids,
            began,
            ended,
            visits: watches.into_iter().map(visit).collect(),
            sensor_events: unread,
            tolerances: TolerancesForm { slop: tolerances.slop(), tolerance: tolerances.tolerance() },
        };
        WorldForm::new(fields, if tolerances == Tolerances::new() { 1 } else { 2 }).serialize(serializer)
    }
}

impl<'de, K, T, B> Deserialize<'de> for BroadPhase<K, T, B>
where
    K: Copy + Ord + Hash + Debug + Deserialize<'de>,
    T: Scalar + Deserialize<'de>,
    B: Bounded<T> + Sync + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let WorldFields {
            tolerances,
            fat_boxes,
            own_fat_boxes,
            cap,
            dt,
            longest_dt,
            bodies,
            first_fixed,
            gaps,
            pairs,
            free_ids,
            began,
            ended,
            visits,
            sensor_events,
        } = WorldForm::<K, T, B>::deserialize(deserializer)?.fields();
        let body = |BodyForm { key, body, awake, changed, fat_box }| {
            let body = if let PresenceForm::Present(body) = body { Some(body) } else { None };
            SavedBody { key, body, awake, changed, fat_box }
        };
        let watch = |VisitForm { id, inside, foreseen, point, normal }: VisitForm<T>| Watch {
            id,
            inside,
            foreseen,
            point: point.into(),
            normal: normal.into(),
        };
        Self::restore(Saved {
            fat_boxes,
            own_fat_boxes,
            cap,
            dt,
            longest_dt,
            bodies: bodies.into_iter().map(|entry| entry.map(body)).collect(),
            first_fixed,
            gaps,
            pairs,
            free_ids,
            began,
            ended,
            watches: visits.into_iter().map(watch).collect(),
            unread: sensor_events,
            tolerances: tolerances.restore().map_err(serde::de::Error::custom)?,
        })
        .map_err(serde::de::Error::custom)
    }
}
