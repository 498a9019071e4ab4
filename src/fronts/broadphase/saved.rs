//! A world as plain lists: all that decides what it does next, and none of its trees or tables.

use super::broad_phase::BroadPhase;
use super::keyed_event::KeyedEvent;
use super::pairs::Changes;
use super::proxies::Pairing;
use super::sensors::Watch;
use crate::error::check_count;
use crate::geometry::{Aabb, Bounded, Scalar, check_step};
use crate::narrow_phase::tolerances::Tolerances;
use crate::support::arena::{NONE, SHARED};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

pub(crate) struct SavedBody<K, T, B> {
    pub key: K,
    /// `None` if it was removed, and its pairs have yet to end.
    pub body: Option<B>,
    /// Whether it took part in the last update, and whether it has changed since.
    pub awake: bool,
    pub changed: bool,
    /// Only where it decides pairs.
    pub fat_box: Option<Aabb<T>>,
}

/// A body's *index* is its position in `bodies`.
pub(crate) struct Saved<K, T: Scalar, B> {
    pub fat_boxes: bool,
    pub own_fat_boxes: bool,
    pub cap: u64,
    pub tolerances: Tolerances,
    pub dt: T,
    pub longest_dt: T,
    /// In the order of `iter`, with the gaps that later bodies will fill. The fixed ones are last.
    pub bodies: Vec<Option<SavedBody<K, T, B>>>,
    pub first_fixed: u32,
    /// The indices of the gaps, in the order in which they will be filled.
    pub gaps: Vec<u32>,
    /// By id, two indices.
    pub pairs: Vec<Option<[u32; 2]>>,
    /// In the order in which they will be used.
    pub free_ids: Vec<u32>,
    pub began: Vec<((K, K), u32)>,
    pub ended: Vec<((K, K), u32)>,
    /// In order of id, those of which anything is remembered.
    pub watches: Vec<Watch<T>>,
    pub unread: Vec<KeyedEvent<K, T>>,
}

fn require(ok: bool, fault: &str) -> Result<(), String> {
    if ok { Ok(()) } else { Err(fault.into()) }
}

/// Whether `listed` has the index of each `None`, once, and no other.
fn lists_the_gaps<E>(listed: &[u32], of: &[Option<E>]) -> bool {
    let mut listed = listed.to_vec();
    listed.sort_unstable();
    listed.into_iter().eq((0..).zip(of).filter(|(_, entry)| entry.is_none()).map(|(at, _)| at))
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    pub(crate) fn save(&self) -> Saved<K, T, &B> {
        let first_fixed = self.bodies.values.end(0);
        let index = |slot: u32| if slot < SHARED { slot } else { first_fixed + (slot - SHARED) };
        let body = |slot: u32| {
            let body = self.bodies.values[slot].as_ref();
            (body.is_some() || self.links.count(slot) > 0).then(|| SavedBody {
                key: self.bodies.keys[slot],
                body,
                awake: self.awake.contains(slot),
                changed: self.changed.contains(slot),
                fat_box: self.fat_box_at(slot).filter(|_| !self.proxies.is_exact()),
            })
        };
        let list = |changes: &Changes<K>| changes.keys.iter().copied().zip(changes.ids.iter().map(|id| id.0)).collect();
        let mut watches: Vec<_> =
            self.sensors.watches.iter().copied().filter(|watch| watch.inside || watch.foreseen).collect();
        watches.sort_unstable_by_key(|watch| watch.id);
        Saved {
            fat_boxes: !self.proxies.is_exact(),
            own_fat_boxes: self.proxies.pairing == Pairing::OwnFat,
            cap: self.cap as u64,
            tolerances: self.tolerances,
            dt: self.dt,
            longest_dt: self.longest_dt,
            bodies: self.bodies.values.indices().map(body).collect(),
            first_fixed,
            gaps: self.bodies.table.vacancies().map(index).collect(),
            pairs: self.pairs.slots.iter().map(|slots| (slots[0] != NONE).then(|| slots.map(index))).collect(),
            free_ids: self.pairs.free.iter().rev().copied().collect(),
            began: list(&self.began),
            ended: list(&self.ended),
            watches,
            unread: self.sensors.unread.clone(),
        }
    }

    /// Every body counts as escaped, so the next update finds the candidates that are no pairs.
    pub(crate) fn restore(saved: Saved<K, T, B>) -> Result<Self, String> {
        let Saved { first_fixed, dt, longest_dt, .. } = saved;
        let checked = check_step(dt).and(check_step(longest_dt)).and(check_count(saved.bodies.len() / 2));
        checked.map_err(|error| error.to_string())?;
        require(dt <= longest_dt && first_fixed as usize <= saved.bodies.len(), "the world's settings don't agree")?;
        // Fixed bodies never pair, and a free link names the first slot of the others.
        require(first_fixed > 0 || saved.pairs.is_empty(), "the world's settings don't agree")?;
        require(lists_the_gaps(&saved.gaps, &saved.bodies), "the gaps are not those between the bodies")?;
        require(lists_the_gaps(&saved.free_ids, &saved.pairs), "the free ids are not those that no pair has")?;
        let has_key: Vec<_> = saved.bodies.iter().map(Option::is_some).collect();
        let slot = |index: u32| if index < first_fixed { index } else { SHARED + (index - first_fixed) };

        let mut world =
            Self::new().with_cap(saved.cap.try_into().unwrap_or(usize::MAX)).with_tolerances(saved.tolerances);
        (world.dt, world.longest_dt) = (dt, longest_dt);
        if saved.fat_boxes {
            world.proxies.pairing = if saved.own_fat_boxes { Pairing::OwnFat } else { Pairing::Fat };
        }
        let mut unfiled = Vec::new();
        for (index, entry) in (0..).zip(saved.bodies) {
            let slot = world.bodies.table.append(slot(index) & SHARED);
            world.bodies.values.extend_to(slot, || None);
            world.proxies.make_room(slot);
            let Some(SavedBody { key, body, awake, changed, fat_box }) = entry else { continue };
            if let Some(body) = &body {
                Self::check(key, body).map_err(|error| error.to_string())?;
                require(!world.contains(key), "two bodies have one key")?;
                world.sensors.count(slot, false, body.is_sensor());
                world.awake.set(slot, awake);
                world.changed.set(slot, changed);
                unfiled.push((slot, fat_box));
            } else {
                world.removed.push(slot);
            }
            world.bodies.occupy(slot, key, body);
        }
        saved.gaps.iter().rev().for_each(|&index| world.bodies.table.release(slot(index)));

        let mut sorted: Vec<_> = saved.pairs.iter().flatten().collect();
        sorted.sort_unstable();
        require(sorted.windows(2).all(|two| two[0] != two[1]), "a pair is there twice")?;
        for (id, indices) in (0..).zip(saved.pairs) {
            let known = indices.iter().flatten().all(|&index| has_key.get(index as usize) == Some(&true));
            require(known, "a pair names a body that isn't there")?;
            let slots = indices.map(|indices| indices.map(slot));
            if let Some([a, b]) = slots {
                require(world.bodies.keys[a] < world.bodies.keys[b], "a pair hasn't the smaller key first")?;
                let link = world.links.add([a, b]);
                world.links.all[link as usize].id = id;
            }
            world.pairs.slots.push(slots.unwrap_or([NONE; 2]));
        }
        require(world.removed.iter().all(|&slot| world.links.count(slot) > 0), "a removed body has no pair")?;
        world.pairs.free.extend(saved.free_ids.iter().rev());
        saved.began.into_iter().for_each(|(keys, id)| world.began.push(keys, id));
        saved.ended.into_iter().for_each(|(keys, id)| world.ended.push(keys, id));
        for watch in saved.watches {
            let is_pair = world.pairs.slots.get(watch.id as usize).is_some_and(|slots| slots[0] != NONE);
            require(is_pair, "a sensor's visit names a pair that isn't there")?;
            *world.sensors.watch(watch.id) = watch;
        }
        world.sensors.unread = saved.unread;
        unfiled.into_iter().for_each(|(slot, fat_box)| world.refile_as_saved(slot, fat_box));
        world.proxies.end_load();
        Ok(world)
    }
}
