//! Setting, waking and removing bodies.

use super::broad_phase::BroadPhase;
use super::footprint::{Footprint, differ, moves};
use super::proxies::AHEAD;
use crate::error::{BodyName, Result, check_count};
use crate::geometry::{Bounded, Scalar, Shape, Tag, check_body, is_valid};
use crate::support::arena::NONE;
use crate::support::simd::{self, baseline};
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    #[inline]
    pub(super) fn check(key: K, body: &B) -> Result<()> {
        if is_valid(body) { Ok(()) } else { check_body(body, None).map_err(|fault| fault.of(BodyName::key(key))) }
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

    /// The usual case: a good body, of the same kind as the last, that is still in its fat box.
    /// If it is that, this does all but store the body, and gives its place.
    #[inline(always)]
    fn nudge(&mut self, slot: u32, body: &B) -> Option<&mut B> {
        let Self { bodies, proxies, changed, moving: were_moving, dt, longest_dt, .. } = self;
        let values = bodies.values.own_mut();
        let ahead = values.as_ptr().wrapping_add(slot as usize + AHEAD);
        if size_of::<B>() > 64 {
            simd::prefetch_all(ahead)
        } else {
            simd::prefetch(ahead)
        }
        let old = values.get_mut(slot as usize)?.as_mut()?;
        let moving = match (old.as_rigid_body(), body.as_rigid_body()) {
            (Some(old), Some(new)) if old.has_role_of(new) => {
                let was_moving = were_moving.contains(slot);
                if !proxies.exact {
                    baseline!(simd => proxies.holds_roughly(simd, slot, new, *dt))
                        .filter(|&moving| moving == was_moving)
                } else if !new.is_valid() || moves(new, *longest_dt) != was_moving {
                    None
                } else if let Shape::Sphere { .. } = new.shape() {
                    // A copy of its own, in which the box never leaves the registers.
                    proxies.nudge(slot, &Footprint::of(new, was_moving, *dt, false), was_moving)
                } else {
                    proxies.nudge_rigid(slot, new, was_moving, *dt)
                }
            }
            (None, None) => {
                let moving = moves(body, *longest_dt);
                // A fat box holds no bad box, so a body that is only a box needs no other check.
                let is_good = (!moving && body.margin() == T::NIL) || is_valid(body);
                let is_alike = (moves(old, *longest_dt), Tag::of(old), old.is_sensor())
                    == (moving, Tag::of(body), body.is_sensor());
                if is_good && is_alike && (!body.is_fixed() || Self::base_for(body) == 0) {
                    proxies.nudge(slot, &Footprint::of(body, moving, *dt, false), moving)
                } else {
                    None
                }
            }
            _ => None,
        }?;
        if moving || differ(old, body) {
            changed.insert_own(slot);
        }
        Some(old)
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
        let last_move = match old.as_rigid_body().zip(body.as_rigid_body()) {
            Some((old, new)) => [(new.position() - old.position()).into(); 2],
            None => {
                let (old, new) = (old.aabb(), body.aabb());
                [(new.min() - old.min()).into(), (new.max() - old.max()).into()]
            }
        };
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
