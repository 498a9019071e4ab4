//! The step's dated events, by key.

use super::broad_phase::BroadPhase;
use super::keyed_event::KeyedEvent;
use super::links::Link;
use super::pairs::PairId;
use crate::geometry::{Bounded, Pair, Scalar};
use crate::narrow_phase::impact::{Rules, pair_events};
use crate::narrow_phase::swept_bounds::swept_overlap;
use crate::support::arena::NONE;
use crate::support::buffer;
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// What [`Sweep`](crate::Sweep) would give for the last update's pairs and step, sorted by
    /// time and keys. Pairs in which nothing moves or spins are left out, and so are bodies that
    /// have changed since the update.
    ///
    /// These are predictions, with no memory. For triggers, see [`sensor_events`](Self::sensor_events).
    pub fn events(&mut self) -> &[KeyedEvent<K, T>] {
        self.events.clear();
        buffer::reserve_generously(&mut self.events, self.pairs.len() / 2);
        let current = |slot: u32| self.bodies.values[slot].as_ref().filter(|_| !self.changed.contains(slot));
        for link in self.links.of_any(&self.moving) {
            let Link { slots, id, .. } = self.links.all[link as usize];
            let ([first, second], keys) = (slots, (self.bodies.keys[slots[0]], self.bodies.keys[slots[1]]));
            let Some((a, b)) = current(first).zip(current(second)).filter(|_| id != NONE) else { continue };
            let mut emit = |event| {
                if self.proxies.is_exact() || swept_overlap(a, b, self.dt) {
                    self.events.push(KeyedEvent::new(keys, PairId(id), event));
                }
            };
            pair_events(a, b, Pair::FILLER, &Rules::new(self.dt, self.tolerances), &mut emit);
        }
        self.events.sort_unstable_by_key(|event| (event.time.to_bits(), event.keys, event.kind));
        &self.events
    }
}
