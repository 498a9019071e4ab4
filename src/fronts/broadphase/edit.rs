//! Setting, waking and removing bodies.

use super::broad_phase::BroadPhase;
use super::fat_box::{FatBox, Move};
use super::footprint::{Footprint, differ, moves};
use super::proxies::{AHEAD, Proxies};
use crate::error::{BodyName, Result, check_count};
use crate::geometry::{Aabb, Bounded, Scalar, Shape, Tag, check_body, is_valid};
use crate::support::arena::{NONE, SHARED};
use crate::support::simd::{self, baseline};
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Makes the pairs those of *fat boxes*, which is several times faster where bodies move little.
    ///
    /// A body's fat box holds all the space that it sweeps in a step, with room to spare, and stays
    /// put until the body leaves it. So the pairs are a superset of the exact ones, and begin and
    /// end less often. No face of a fat box is farther from the swept box than that box is long,
    /// rounding aside, and there is nothing to tune at any unit of length. A body that sweeps
    /// several times its own volume has exact pairs. Events and queries are the same either way.
    ///
    /// Any bodies that it holds already are awake for the next update.
    #[must_use]
    pub fn with_fat_boxes(mut self) -> Self {
        if self.proxies.exact {
            self.reset_proxies(false);
            for slot in self.bodies.values.indices() {
                if self.bodies.values[slot].is_some() {
                    self.changed.insert(slot);
                    self.file(slot, None);
                }
            }
        }
        self
    }

    /// The body's [fat box](Self::with_fat_boxes). There is none without that setting, nor for a
    /// half-space or a body that is too fast for one.
    pub fn fat_box(&self, key: K) -> Option<Aabb<T>> {
        self.bodies.find(key).filter(|_| !self.proxies.exact).and_then(|slot| self.fat_box_at(slot))
    }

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
        let refused = match self.bodies.guess(key) {
            Some(slot) => self.nudge(slot, body),
            None => Some(body),
        };
        match refused {
            Some(body) => self.set_slowly(key, body),
            None => Ok(()),
        }
    }

    /// The usual case: a good body, of the same kind as the last, that is still in its fat box.
    /// Any other is given back.
    #[inline(always)]
    fn nudge(&mut self, slot: u32, body: B) -> Option<B> {
        let Self { bodies, proxies, changed, moving: were_moving, dt, longest_dt, .. } = self;
        let values = bodies.values.own_mut();
        simd::prefetch_all(values.as_ptr().wrapping_add(slot as usize + AHEAD));
        let Some(Some(old)) = values.get_mut(slot as usize) else { return Some(body) };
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
                let moving = moves(&body, *longest_dt);
                // A fat box holds no bad box, so a body that is only a box needs no other check.
                let is_good = (!moving && body.margin() == T::NIL) || is_valid(&body);
                let is_alike = (moves(old, *longest_dt), Tag::of(old), old.is_sensor())
                    == (moving, Tag::of(&body), body.is_sensor());
                if is_good && is_alike {
                    proxies.nudge(slot, &Footprint::of(&body, moving, *dt, false), moving)
                } else {
                    None
                }
            }
            _ => None,
        };
        let Some(moving) = moving else { return Some(body) };
        let is_changed = moving || differ(old, &body);
        *old = body;
        if is_changed {
            changed.insert_own(slot);
        }
        None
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
            self.bodies.values[slot] = Some(body);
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
        self.bodies.values[slot] = Some(body);
        self.changed.insert(slot);
        self.file(slot, Some(last_move));
    }

    /// Where the part of the slots that is for such a body starts. It doesn't depend on the steps
    /// so far, as a refused one must not move a body to another slot.
    #[inline]
    pub(super) fn base_for(body: &B) -> u32 {
        if body.is_fixed() && !moves(body, T::one()) { SHARED } else { 0 }
    }

    /// Brings the body's proxy up to date, and gives its slot, which may be a new one.
    pub(super) fn file(&mut self, mut slot: u32, mut last_move: Option<Move<T>>) -> u32 {
        let base = Self::base_for(self.bodies.get(slot));
        if slot & SHARED != base {
            (slot, last_move) = (self.relocate(slot, base), None);
        }
        let body = self.bodies.get(slot);
        let moving = moves(body, self.longest_dt);
        self.moving.set(slot, moving);
        let footprint = Footprint::of(body, moving, self.dt, !self.proxies.exact);
        self.proxies.put(slot, &footprint, Tag::of(body), moving, last_move, self.dt);
        slot
    }

    /// Forgets where every body is filed. Each must then be filed again.
    pub(super) fn reset_proxies(&mut self, exact: bool) {
        self.proxies = Proxies::new(exact);
        self.bodies.values.indices().for_each(|slot| self.proxies.make_room(slot));
    }

    /// Files a body that has no proxy, in this fat box if that holds it.
    pub(super) fn refile(&mut self, slot: u32, fat: Option<Aabb<T>>) -> u32 {
        if let Some(fat) = fat.filter(Aabb::is_valid) {
            self.proxies.tags[slot] = Tag::of(self.bodies.get(slot));
            self.proxies.give_fat_box(slot, FatBox::new(&fat));
        }
        self.file(slot, None)
    }

    /// Like `refile`, keeping any fat box that contains the body. `holds` would be too strict: one
    /// that was just made for a flat body, or for one far out, may fail it.
    #[cfg(feature = "serde")]
    pub(super) fn refile_as_saved(&mut self, slot: u32, fat: Option<Aabb<T>>) {
        let slot = self.refile(slot, fat);
        let Some(fat) = fat.filter(|fat| fat.is_valid() && self.fat_box_at(slot) != Some(*fat)) else { return };
        let footprint = Footprint::of(self.bodies.get(slot), self.moving.contains(slot), self.dt, !self.proxies.exact);
        if matches!(footprint, Footprint::Box { swept, .. } if fat.contains(&swept)) {
            self.proxies.give_fat_box(slot, FatBox::new(&fat));
        }
    }

    /// Moves a body that has become fixed, or stopped being so, to the other part, with its pairs.
    #[cold]
    fn relocate(&mut self, old: u32, base: u32) -> u32 {
        let (key, new) = (self.bodies.keys[old], self.bodies.table.allocate(base));
        let body = self.vacate(old);
        self.sensors.count(new, false, body.is_sensor());

        self.bodies.table.release(old);
        self.bodies.occupy(new, key, Some(body));
        self.proxies.make_room(new);
        self.changed.insert(new);
        self.links.relabel(old, new);
        for id in self.links.of(new).map(|(_, link)| self.links.all[link as usize].id).filter(|&id| id != NONE) {
            let slots = &mut self.pairs.slots[id as usize];
            slots[usize::from(slots[1] == old)] = new;
        }
        new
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
            if let Some(body) = self.nudge(slot, body) {
                self.replace(slot, body);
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

    fn vacate(&mut self, slot: u32) -> B {
        self.proxies.take(slot);
        self.changed.remove(slot);
        self.moving.remove(slot);
        self.awake.remove(slot);
        let body = self.bodies.take(slot);
        self.sensors.count(slot, body.is_sensor(), false);
        body
    }
}
