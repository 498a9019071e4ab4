//! The caller's keys and bodies, by slot.
//!
//! A fixed body that doesn't move has a slot in the part that clones share. A removed body keeps its
//! slot and key until its pairs have ended.

use super::key_table::KeyTable;
use crate::support::arena::{Arena, NONE, SHARED};
use crate::support::buffer;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash, Hasher};
use hashbrown::DefaultHashBuilder;

/// A hash that keeps the first integer of a key as it is. Most keys are indices, with or without a
/// generation, so they don't collide, and neighbours share a cache line. Others just guess wrong.
struct Digest {
    sum: u32,
    weight: u32,
}

impl Digest {
    #[inline(always)]
    fn of(key: impl Hash) -> u32 {
        let mut digest = Self { sum: 0, weight: 1 };
        key.hash(&mut digest);
        digest.sum
    }
}

impl Hasher for Digest {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        for part in bytes.chunks(4) {
            let word = part.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            self.sum = self.sum.wrapping_add(word.wrapping_mul(self.weight));
            self.weight = self.weight.wrapping_mul(0x9e37_79b9);
        }
    }

    fn finish(&self) -> u64 {
        self.sum.into()
    }
}

pub(super) struct Bodies<K, B> {
    pub keys: Arena<K>,
    pub values: Arena<Option<B>>,
    pub table: KeyTable,
    hasher: DefaultHashBuilder,
    /// Guesses at the slot of a key whose body isn't shared. The first is its [`Digest`] plus `lead`,
    /// as keys that count up mostly get slots that do. The second is in `hints`, whose length is
    /// zero or a power of two.
    lead: u32,
    hints: Vec<u32>,
    /// An edit must not need `B: Clone`, so `clone` leaves the means to copy a shared page here, in both
    /// copies. There is no such cell without `std`, and then the values are not shared.
    #[cfg(feature = "std")]
    copy: std::sync::OnceLock<fn(&B) -> B>,
}

impl<K: Clone, B: Clone> Clone for Bodies<K, B> {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.keys.clone_from(&source.keys);
        self.values.clone_from(&source.values);
        self.table.clone_from(&source.table);
        self.hints.clone_from(&source.hints);
        self.hasher.clone_from(&source.hasher);
        self.lead = source.lead;
        #[cfg(feature = "std")]
        for bodies in [source, self] {
            bodies.copy.get_or_init(|| B::clone);
        }
        #[cfg(not(feature = "std"))]
        self.values.unshare();
    }
}

impl<K, B> Default for Bodies<K, B> {
    fn default() -> Self {
        let (keys, values, table, hasher, hints) = Default::default();
        Self {
            keys,
            values,
            table,
            hasher,
            lead: 0,
            hints,
            #[cfg(feature = "std")]
            copy: std::sync::OnceLock::new(),
        }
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

    #[inline(always)]
    fn hint_for(&self, digest: u32) -> usize {
        // Each lap of the table starts one further on, which spreads keys that have a stride.
        let laps = digest.wrapping_shr(self.hints.len().trailing_zeros());
        digest.wrapping_add(laps) as usize & self.hints.len().wrapping_sub(1)
    }

    /// A slot that has or had this key, if a guess finds one.
    #[inline(always)]
    pub fn guess(&mut self, key: K) -> Option<u32> {
        let (digest, has_key) = (Digest::of(key), |slot: u32| self.keys.own().get(slot as usize) == Some(&key));
        if has_key(digest.wrapping_add(self.lead)) {
            return Some(digest.wrapping_add(self.lead));
        }
        let slot = self.hints.get(self.hint_for(digest)).copied().filter(|&slot| has_key(slot))?;
        self.lead = slot.wrapping_sub(digest);
        Some(slot)
    }

    /// The key's body, if it is where keys that count up would have it. Reading them in order then hashes nothing.
    #[inline(always)]
    pub fn in_sequence(&self, key: K) -> Option<&B> {
        let slot = Digest::of(key).wrapping_add(self.lead) as usize;
        self.keys.own().get(slot).filter(|&&held| held == key).and_then(|_| self.values.own().get(slot)?.as_ref())
    }

    /// Like `find`, and makes the next guess right.
    pub fn find_and_learn(&mut self, key: K) -> Option<u32> {
        self.find(key).inspect(|&slot| self.learn(key, slot))
    }

    fn learn(&mut self, key: K, slot: u32) {
        if slot < SHARED {
            let at = self.hint_for(Digest::of(key));
            self.hints[at] = slot;
        }
    }

    /// The slot must have a body.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> &B {
        self.values[slot].as_ref().expect("the slot has a body")
    }

    #[inline]
    pub fn value_mut(&mut self, slot: u32) -> &mut Option<B> {
        #[cfg(feature = "std")]
        let copy = |body: &B| self.copy.get().expect("only a clone shares the values")(body);
        #[cfg(not(feature = "std"))]
        let copy = |_: &B| unreachable!("the values are not shared");
        self.values.get_mut_with(slot, |value| value.as_ref().map(copy))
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
        if self.hints.len() < 2 * self.keys.own().len() {
            self.hints.resize((2 * self.keys.own().len()).next_power_of_two(), NONE);
        }
        if body.is_some() {
            self.table.list(slot, self.hash(key));
            self.learn(key, slot);
        }
        self.keys[slot] = key;
        *self.value_mut(slot) = body;
    }

    /// The slot keeps its key until it is released.
    pub fn take(&mut self, slot: u32) -> B {
        self.table.unlist(slot);
        self.value_mut(slot).take().expect("the slot has a body")
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.values.bytes() + self.table.bytes() + buffer::bytes(&self.hints)
    }
}
