//! Hands out slots, and finds them by the hash of their key.
//!
//! It grows by linear hashing (Litwin, 1980): each insertion splits at most one bucket, so there is
//! never a rehash of the whole. Each part of the slots has buckets of its own, so the fixed bodies'
//! are shared between clones.

use crate::support::arena::{Arena, NONE, SHARED, clone_by_field, part_of};

#[derive(Clone, Copy)]
struct Chained {
    hash: u32,
    /// The next slot in its bucket, or the next vacant one.
    next: u32,
}

pub(super) struct KeyTable {
    buckets: Arena<u32>,
    /// By slot.
    chains: Arena<Chained>,
    /// By part: how many slots can be found, and the first vacant one.
    lens: [u32; 2],
    vacant: [u32; 2],
}

clone_by_field!([] KeyTable: buckets, chains, lens, vacant);

impl Default for KeyTable {
    fn default() -> Self {
        Self { buckets: Arena::default(), chains: Arena::default(), lens: [0; 2], vacant: [NONE; 2] }
    }
}

impl KeyTable {
    pub fn len(&self) -> usize {
        self.lens[0] as usize + self.lens[1] as usize
    }

    pub fn shared_len(&self) -> usize {
        self.lens[1] as usize
    }

    /// A bucket that has not been split off yet is still a part of the one that it will come from.
    #[inline(always)]
    fn bucket(&self, hash: u32, base: u32) -> u32 {
        let count = self.buckets.end(base) - base;
        let mask = u32::MAX >> count.leading_zeros();
        base + (hash & (mask >> u32::from(hash & mask >= count)))
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        for base in [0, SHARED] {
            let mut slot = if self.lens[part_of(base)] > 0 { self.buckets[self.bucket(hash, base)] } else { NONE };
            while slot != NONE {
                if is_match(slot) {
                    return Some(slot);
                }
                slot = self.chains[slot].next;
            }
        }
        None
    }

    /// A vacant slot of the part that starts at `base`.
    pub fn allocate(&mut self, base: u32) -> u32 {
        let slot = self.vacant[part_of(base)];
        if slot == NONE {
            return self.append(base);
        }
        self.vacant[part_of(base)] = self.chains[slot].next;
        slot
    }

    /// A slot that was never used.
    pub fn append(&mut self, base: u32) -> u32 {
        let slot = self.chains.end(base);
        self.chains.extend_to(slot, || Chained { hash: 0, next: NONE });
        slot
    }

    /// The slot must not be listed. It is the next that its part hands out.
    pub fn release(&mut self, slot: u32) {
        self.chains[slot].next = core::mem::replace(&mut self.vacant[part_of(slot)], slot);
    }

    /// In the order in which they will be handed out.
    #[cfg(any(feature = "serde", feature = "internals"))]
    pub fn vacancies(&self) -> impl Iterator<Item = u32> + '_ {
        let listed = |slot: u32| (slot != NONE).then_some(slot);
        let from = move |first| core::iter::successors(listed(first), move |&slot| listed(self.chains[slot].next));
        self.vacant.into_iter().flat_map(from)
    }

    /// Lets the slot be found.
    pub fn list(&mut self, slot: u32, hash: u32) {
        let base = slot & SHARED;
        self.lens[part_of(slot)] += 1;
        if self.buckets.end(base) - base < self.lens[part_of(slot)] {
            self.split(base);
        }
        self.push(slot, hash);
    }

    pub fn unlist(&mut self, slot: u32) {
        let Chained { hash, next } = self.chains[slot];
        let bucket = self.bucket(hash, slot & SHARED);
        let mut before = self.buckets[bucket];
        if before == slot {
            self.buckets[bucket] = next;
        } else {
            while self.chains[before].next != slot {
                before = self.chains[before].next;
            }
            self.chains[before].next = next;
        }
        self.lens[part_of(slot)] -= 1;
    }

    fn push(&mut self, slot: u32, hash: u32) {
        let bucket = self.bucket(hash, slot & SHARED);
        self.chains[slot] = Chained { hash, next: core::mem::replace(&mut self.buckets[bucket], slot) };
    }

    /// Adds a bucket, and deals out the one that has the same number but for the top bit.
    fn split(&mut self, base: u32) {
        let new = self.buckets.end(base) - base;
        self.buckets.extend_to(base + new, || NONE);
        let Some(top) = new.checked_ilog2() else { return };
        let mut slot = core::mem::replace(&mut self.buckets[base + (new ^ 1 << top)], NONE);
        while slot != NONE {
            let Chained { hash, next } = self.chains[slot];
            self.push(slot, hash);
            slot = next;
        }
    }

    pub fn bytes(&self) -> usize {
        self.buckets.bytes() + self.chains.bytes()
    }
}
