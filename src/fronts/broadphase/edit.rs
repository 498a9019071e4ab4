//! Setting, waking and removing bodies.

use super::broad_phase::BroadPhase;
use super::footprint::{differ, move_between, moves};
use crate::error::{BodyName, Result, check_count};
use crate::geometry::{Bounded, Scalar, Tag, check_fields, is_valid};
use crate::support::arena::NONE;
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    #[inline]
    pub(super) fn check(key: K, body: &B) -> Result<()> {
        if is_valid(body) { Ok(()) } else { check_fields(body, None).map_err(|fault| fault.of(BodyName::key(key))) }
    }

    /// Inserts or replaces a body. Queries see it at once, and pairs from the next update. Setting
    /// a sleeping body to the same place doesn't wake it.
    ///
    /// # Errors
    /// If the body is bad. Any body that had the key stays.
    #[inline(always)]
    pub fn set(&mut self, key: K, body: B) -> Result<()> {
        if let Some(slot) = self.bodies.guess(key)
            && let Some(place) = self.nudge(slot, &body)
        {
            *place = body;
            return Ok(());
        }
        self.set_slowly(key, body)
    }

    #[inline(never)]
    fn set_slowly(&mut self, key: K, body: B) -> Result<()> {
        Self::check(key, &body)?;
        let guess = self.bodies.guess(key).filter(|&slot| self.bodies.values[slot].is_some());
        if let Some(slot) = guess.or_else(|| self.bodies.find_and_learn(key)) {
            self.replace(slot, body);
        } else {
            check_count(self.len() + self.removed.len() + 1)?;
            let slot = self.bodies.table.allocate(Self::base_for(&body));
            self.sensors.count(slot, false, body.is_sensor());
            self.bodies.occupy(slot, key, Some(body));
            self.proxies.make_room(slot);
            self.changed.insert(slot);
            self.file(slot, None);
        }
        Ok(())
    }

    /// The body must be good.
    pub(super) fn replace(&mut self, slot: u32, body: B) {
        let old = self.bodies.get(slot);
        let (was_moving, was_sensor) = (self.moving.contains(slot), old.is_sensor());
        let same = !(was_moving || moves(&body, self.longest_dt) || differ(old, &body))
            && (Tag::of(old), was_sensor) == (Tag::of(&body), body.is_sensor());
        if same {
            *self.bodies.value_mut(slot) = Some(body);
            return;
        }
        let last_move = move_between(old, &body);
        self.sensors.count(slot, was_sensor, body.is_sensor());
        *self.bodies.value_mut(slot) = Some(body);
        self.changed.insert(slot);
        self.file(slot, Some(last_move));
    }

    /// Replaces each body for which `change` returns a new one, with no lookups by key.
    ///
    /// # Errors
    /// If any new body is bad. None is replaced then.
    pub fn set_all(&mut self, mut change: impl FnMut(K, &B) -> Option<B>) -> Result<()> {
        let mut replacements = core::mem::take(&mut self.replacements);
        let checked = self.bodies.iter().try_for_each(|(slot, body)| {
            let key = self.bodies.keys[slot];
            let Some(new) = change(key, body) else { return Ok(()) };
            Self::check(key, &new).map(|()| replacements.push((slot, new)))
        });
        for (slot, body) in replacements.drain(..).filter(|_| checked.is_ok()) {
            match self.nudge(slot, &body) {
                Some(place) => *place = body,
                None => self.replace(slot, body),
            }
        }
        self.replacements = replacements;
        checked
    }

    /// Has the next update judge the body's pairs again, as it must when your
    /// [predicate](Self::update_with) changes its mind about one. Says whether there is such a body.
    pub fn wake(&mut self, key: K) -> bool {
        self.bodies.find(key).inspect(|&slot| self.changed.insert(slot)).is_some()
    }

    /// Takes a body out and gives it back. Its pairs end at the next update, even if the key is
    /// set again by then.
    pub fn remove(&mut self, key: K) -> Option<B> {
        self.bodies.find(key).map(|slot| self.take_out(slot))
    }

    /// Takes every body out, as [`remove`](Self::remove) would: their pairs end at the next update.
    /// The settings and the memory are kept.
    pub fn clear(&mut self) {
        for slot in self.bodies.values.indices() {
            if self.bodies.values[slot].is_some() {
                self.take_out(slot);
            }
        }
    }

    /// Whether the slot is kept until the next update must not depend on the candidates that are
    /// no pairs, as a restored world has other ones.
    fn take_out(&mut self, slot: u32) -> B {
        let body = self.vacate(slot);
        if self.links.of(slot).any(|(_, link)| self.links.all[link as usize].id != NONE) {
            self.removed.push(slot);
        } else {
            while let Some(&end) = self.links.lists(slot).1.last() {
                self.links.remove(end / 2);
            }
            self.bodies.table.release(slot);
        }
        body
    }
}
