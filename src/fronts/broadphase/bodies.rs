//! The caller's keys and bodies, by slot.
//!
//! A fixed body that doesn't move has a slot in the part that clones share. A removed body keeps its
//! slot and key until its pairs have ended.

use super::key_table::KeyTable;
use crate::support::arena::{Arena, NONE, SHARED, clone_by_field};
use crate::support::buffer;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use hashbrown::DefaultHashBuilder;

pub(super) struct Bodies<K, B> {
    pub keys: Arena<K>,
    pub values: Arena<Option<B>>,
    pub table: KeyTable,
    hasher: DefaultHashBuilder,
    /// Callers mostly set their bodies in one order. These are the slot that was set last, and for
    /// each slot the one that was once set after it, other than the next.
    last: u32,
    successors: Vec<u32>,
}

clone_by_field!([K: Clone, B: Clone] Bodies<K, B>: keys, values, table, hasher, last, successors);

impl<K, B> Default for Bodies<K, B> {
    fn default() -> Self {
        let (keys, values, table, hasher, successors) = Default::default();
        Self { keys, values, table, hasher, last: NONE, successors }
    }
}

impl<K: Copy + Eq + Hash, B> Bodies<K, B> {
    #[inline(always)]
    fn hash(&self, key: K) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline]
    pub fn find(&self, key: K) -> Option<u32> {
        self.table.find(self.hash(key), |slot| self.keys[slot] == key)
    }

    /// Like `find`, with no hashing if the keys come in the order that they did before.
    #[inline(always)]
    pub fn find_next(&mut self, key: K) -> Option<u32> {
        let next = self.last.wrapping_add(1);
        if self.is_at(next, key) {
            self.last = next;
            Some(next)
        } else {
            self.find_out_of_turn(key)
        }
    }

    #[inline(always)]
    fn is_at(&self, slot: u32, key: K) -> bool {
        self.keys.own().get(slot as usize) == Some(&key)
            && matches!(self.values.own().get(slot as usize), Some(Some(_)))
    }

    #[inline(never)]
    fn find_out_of_turn(&mut self, key: K) -> Option<u32> {
        let guess = self.successors.get(self.last as usize).copied().filter(|&slot| self.is_at(slot, key));
        let slot = guess.or_else(|| self.find(key))?;
        if slot < SHARED {
            if let Some(successor) = self.successors.get_mut(self.last as usize) {
                *successor = slot;
            }
            self.last = slot;
        }
        Some(slot)
    }

    /// The slot must have a body.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> &B {
        self.values[slot].as_ref().expect("the slot has a body")
    }

    /// The slots that have a body, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &B)> {
        self.values.indices().filter_map(|slot| Some((slot, self.values[slot].as_ref()?)))
    }

    /// The two slots, that of the smaller key first, and their keys.
    #[inline(always)]
    pub fn in_order(&self, [a, b]: [u32; 2]) -> ([u32; 2], (K, K))
    where
        K: Ord,
    {
        let (first, second) = (self.keys[a], self.keys[b]);
        core::hint::select_unpredictable(first < second, ([a, b], (first, second)), ([b, a], (second, first)))
    }

    /// Gives a slot of the table's its key, and its body unless that was removed.
    pub fn occupy(&mut self, slot: u32, key: K, body: Option<B>) {
        self.keys.extend_to(slot, || key);
        self.values.extend_to(slot, || None);
        if slot < SHARED {
            self.successors.resize(self.keys.own().len(), NONE);
        }
        if body.is_some() {
            self.table.list(slot, self.hash(key));
        }
        (self.keys[slot], self.values[slot]) = (key, body);
    }

    /// The slot keeps its key until it is released.
    pub fn take(&mut self, slot: u32) -> B {
        self.table.unlist(slot);
        self.values[slot].take().expect("the slot has a body")
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.values.bytes() + self.table.bytes() + buffer::bytes(&self.successors)
    }
}
