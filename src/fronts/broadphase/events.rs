//! The step's dated events, by key.

use super::broad_phase::BroadPhase;
use super::keyed_event::KeyedEvent;
use super::pairs::PairId;
use crate::geometry::{Bounded, Pair, Scalar};
use crate::narrow_phase::event::Event;
use crate::narrow_phase::impact::pair_events;
use crate::support::buffer;
use core::fmt::Debug;
use core::hash::Hash;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// What [`Sweep`](crate::Sweep) would give for the last update's pairs and step, sorted by
    /// time and keys. Pairs in which nothing moves or spins are left out, and so are bodies that
    /// have changed since the update.
    pub fn events(&mut self) -> &[KeyedEvent<K, T>] {
        self.events.clear();
        buffer::reserve_generously(&mut self.events, self.scratch.found.len() / 2);
        let current = |slot: u32| self.bodies[slot as usize].as_ref().filter(|_| !self.states[slot as usize].dirty);
        let moves = |slot: u32| self.states[slot as usize].moves;
        for &pair in &self.scratch.found {
            let [first, second] = if self.keys[pair.i as usize] < self.keys[pair.j as usize] {
                [pair.i, pair.j]
            } else {
                [pair.j, pair.i]
            };
            let Some((a, b)) = current(first).zip(current(second)).filter(|_| moves(first) || moves(second)) else {
                continue;
            };
            let keys = (self.keys[first as usize], self.keys[second as usize]);
            pair_events(
                a,
                b,
                Pair::FILLER,
                self.dt,
                &mut |Event { time, point, normal, kind, conservative, .. }| {
                    self.events.extend(self.pairs.id(pair).map(|id| KeyedEvent {
                        time,
                        keys,
                        id: PairId(id),
                        point,
                        normal,
                        kind,
                        conservative,
                    }));
                },
            );
        }
        self.events.sort_unstable_by_key(|event| (event.time.to_bits(), event.keys, event.kind));
        &self.events
    }
}
