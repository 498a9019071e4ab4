//! Keeps each body's slot and proxy in step with the body, and with the kind of pairs.

use super::broad_phase::BroadPhase;
use super::corners::Corners;
use super::fat_box::FatBox;
use super::footprint::{Footprint, moves};
use super::proxies::{Pairing, Proxies};
use crate::geometry::{Aabb, Bounded, Scalar, Tag};
use crate::support::arena::{NONE, SHARED};
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Makes the pairs those of *fat boxes*, which is faster where bodies move little.
    ///
    /// A body's fat box holds all the space that it sweeps in a step, with room to spare, and stays
    /// put until the body leaves it. So the pairs are a superset of the exact ones, and begin and
    /// end less often. No face of a fat box is farther from the swept box than that box is long,
    /// rounding aside, and there is nothing to tune at any unit of length. A body that sweeps
    /// several times its own volume has exact pairs. Events and queries are the same either way.
    ///
    /// Any bodies that it holds already are awake for the next update.
    #[must_use]
    pub fn with_fat_boxes(self) -> Self {
        self.with_pairing(Pairing::Fat)
    }

    /// Like [`with_fat_boxes`](Self::with_fat_boxes), for an engine that fattens its boxes itself and
    /// sets one only when it has been left. It adds no room, so the pairs of boxes that stand still
    /// are exact, and every change to a box costs a search.
    #[must_use]
    pub fn with_own_fat_boxes(self) -> Self {
        self.with_pairing(Pairing::OwnFat)
    }

    fn with_pairing(mut self, pairing: Pairing) -> Self {
        if self.proxies.pairing != pairing {
            self.reset_proxies(pairing);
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
        self.bodies.find(key).filter(|_| !self.proxies.is_exact()).and_then(|slot| self.fat_box_at(slot))
    }

    /// Where the part of the slots that is for such a body starts. It doesn't depend on the steps
    /// so far, as a refused one must not move a body to another slot.
    #[inline]
    pub(super) fn base_for(body: &B) -> u32 {
        if body.is_fixed() && !moves(body, T::one()) { SHARED } else { 0 }
    }

    /// Brings the body's proxy up to date, and gives its slot, which may be a new one.
    pub(super) fn file(&mut self, mut slot: u32, mut last_move: Option<Corners<T>>) -> u32 {
        let base = Self::base_for(self.bodies.get(slot));
        if slot & SHARED != base {
            (slot, last_move) = (self.relocate(slot, base), None);
        }
        let body = self.bodies.get(slot);
        let moving = moves(body, self.longest_dt);
        self.moving.set(slot, moving);
        self.proxies.put(slot, &self.footprint(slot), Tag::of(body), moving, last_move, self.dt);
        slot
    }

    /// A fixed body is filed seldom and may be vast, so it is worth its exact box.
    #[inline]
    fn footprint(&self, slot: u32) -> Footprint<T> {
        Footprint::of(
            self.bodies.get(slot),
            self.moving.contains(slot),
            self.dt,
            !self.proxies.is_exact() && slot < SHARED,
        )
    }

    /// Forgets where every body is filed. Each must then be filed again.
    pub(super) fn reset_proxies(&mut self, pairing: Pairing) {
        self.proxies = Proxies::new(pairing);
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
        if matches!(self.footprint(slot), Footprint::Box { swept, .. } if fat.contains(&swept)) {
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

    pub(super) fn vacate(&mut self, slot: u32) -> B {
        self.proxies.take(slot);
        self.changed.remove(slot);
        self.moving.remove(slot);
        self.awake.remove(slot);
        let body = self.bodies.take(slot);
        self.sensors.count(slot, body.is_sensor(), false);
        body
    }
}
