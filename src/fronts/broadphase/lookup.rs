//! From two slots to the id of their pair.
//!
//! An update looks up every pair that it finds, nearly always missing the cache. This table is
//! open-addressed so that the place of a key is known, and can be fetched, well ahead.

use crate::geometry::Pair;
use crate::support::simd::prefetch;
use alloc::vec::Vec;

/// No id, slot or link.
pub(super) const NONE: u32 = u32::MAX;
const VACANT: (Pair, u32) = (Pair::FILLER, NONE);

/// At most three quarters full, with a length that is zero or a power of two.
#[derive(Clone, Debug, Default)]
pub(super) struct Lookup {
    entries: Vec<(Pair, u32)>,
    pub len: usize,
}

impl Lookup {
    #[inline(always)]
    fn home(&self, slots: Pair) -> usize {
        let mixed = slots.packed().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize & self.entries.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.entries.len() - 1)
    }

    /// Where the pair is, or would go.
    #[inline(always)]
    fn place(&self, slots: Pair) -> usize {
        let mut at = self.home(slots);
        while self.entries[at].0 != slots && self.entries[at].1 != NONE {
            at = self.after(at);
        }
        at
    }

    #[inline(always)]
    pub fn prefetch(&self, slots: Pair) {
        prefetch(self.entries.as_ptr().wrapping_add(self.home(slots)));
    }

    #[inline(always)]
    pub fn get(&self, slots: Pair) -> Option<u32> {
        (self.len > 0).then(|| self.entries[self.place(slots)].1).filter(|&id| id != NONE)
    }

    /// Keeps the table at most half full for this many pairs.
    pub fn make_room(&mut self, pairs: usize) {
        if 2 * pairs > self.entries.len() {
            let old =
                core::mem::replace(&mut self.entries, alloc::vec![VACANT; (2 * pairs).next_power_of_two().max(64)]);
            for entry in old.into_iter().filter(|entry| entry.1 != NONE) {
                let at = self.place(entry.0);
                self.entries[at] = entry;
            }
        }
    }

    /// The pair must be new.
    #[inline]
    pub fn insert(&mut self, slots: Pair, id: u32) {
        if 4 * (self.len + 1) > 3 * self.entries.len() {
            self.make_room(self.len + 1);
        }
        let at = self.place(slots);
        debug_assert_eq!(self.entries[at].1, NONE, "the pair is new");
        self.entries[at] = (slots, id);
        self.len += 1;
    }

    /// The pair must be there. Later entries close the gap, so churn leaves nothing behind.
    #[inline]
    pub fn remove(&mut self, slots: Pair) {
        let (mut gap, mask) = (self.place(slots), self.entries.len() - 1);
        debug_assert_ne!(self.entries[gap].1, NONE, "the pair is there");
        let mut at = self.after(gap);
        while self.entries[at].1 != NONE {
            if at.wrapping_sub(self.home(self.entries[at].0)) & mask >= at.wrapping_sub(gap) & mask {
                self.entries[gap] = self.entries[at];
                gap = at;
            }
            at = self.after(at);
        }
        self.entries[gap] = VACANT;
        self.len -= 1;
    }

    pub fn is_nearly_full(&self) -> bool {
        8 * (self.len + 16) > 5 * self.entries.len()
    }
}
