//! The candidate pairs, and each body's list of them.
//!
//! A list is one block of a shared pool: its partners side by side, and then its *ends*, each twice
//! the link plus the side that the body is on. A search
//! compares what it finds with the partners, so there is no table of pairs to look anything up in.

use crate::support::arena::{Arena, NONE, SHARED, clone_by_field};
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::simd::{baseline, prefetch};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;
use fearless_simd::{prelude::*, u32x8};
use hashbrown::HashMap;

/// The entries in the smallest block, which fill a cache line. Each class has twice the last's.
const SMALLEST: usize = 8;
/// The boxes of so many bodies stay in the cache.
pub(super) const CACHED_SLOTS: usize = threshold(12_000, 8);

/// Two bodies that may be a pair, that of the smaller key first. A free link joins slot 0 to itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub slots: [u32; 2],
    /// `NONE` unless they are a pair.
    pub id: u32,
    /// Where it is in each one's list.
    places: [u32; 2],
}

/// An empty list has no block.
#[derive(Clone, Copy, Debug, Default)]
struct List {
    /// In smallest blocks.
    block: u32,
    len: u32,
    capacity: u32,
}

impl List {
    #[inline(always)]
    fn partners(self) -> usize {
        self.block as usize * 2 * SMALLEST
    }

    #[inline(always)]
    fn ends(self) -> usize {
        self.partners() + self.capacity as usize
    }
}

pub(super) struct Links {
    pub all: Vec<Link>,
    pub len: usize,
    free: Vec<u32>,
    /// By slot. Few fixed bodies have a partner, and a clone must not pay for the rest.
    lists: Vec<List>,
    fixed_lists: HashMap<u32, List>,
    pool: Vec<u32>,
    /// By the logarithm of their capacity. A free block starts with the next one.
    free_blocks: [u32; 32],
}

clone_by_field!([] Links: all, len, free, lists, fixed_lists, pool, free_blocks);

impl Default for Links {
    fn default() -> Self {
        let (all, free, lists, fixed_lists, pool) = Default::default();
        Self { all, len: 0, free, lists, fixed_lists, pool, free_blocks: [NONE; 32] }
    }
}

impl Links {
    #[inline(always)]
    fn list(&self, slot: u32) -> List {
        let fixed = || if slot >= SHARED { self.fixed_lists.get(&slot) } else { None };
        self.lists.get(slot as usize).or_else(fixed).copied().unwrap_or_default()
    }

    #[inline(always)]
    fn set_list(&mut self, slot: u32, list: List) {
        if slot < SHARED {
            buffer::set_padded(&mut self.lists, slot as usize, list, List::default());
        } else if list.len > 0 {
            self.fixed_lists.insert(slot, list);
        } else {
            self.fixed_lists.remove(&slot);
        }
    }

    /// The body's partners, and its end of the link with each.
    #[inline(always)]
    pub fn lists(&self, slot: u32) -> (&[u32], &[u32]) {
        let list = self.list(slot);
        (&self.pool[list.partners()..][..list.len as usize], &self.pool[list.ends()..][..list.len as usize])
    }

    #[inline(always)]
    pub fn count(&self, slot: u32) -> usize {
        self.list(slot).len as usize
    }

    /// The body's partners, and its link with each.
    #[inline(always)]
    pub fn of(&self, slot: u32) -> impl Iterator<Item = (u32, u32)> + '_ {
        let (partners, ends) = self.lists(slot);
        partners.iter().copied().zip(ends.iter().map(|end| end / 2))
    }

    /// Like `of`, in order of partner.
    pub fn sort_into(&self, slot: u32, sorted: &mut Vec<(u32, u32)>) {
        sorted.clear();
        sorted.extend(self.of(slot));
        sorted.sort_unstable();
    }

    /// Each link with an end in the set, once.
    pub fn of_any<'a>(&'a self, set: &'a BitSet) -> impl Iterator<Item = u32> + 'a {
        let own = move |slot| self.of(slot).filter(move |&(partner, _)| slot < partner || !set.contains(partner));
        set.iter().flat_map(own).map(|(_, link)| link)
    }

    /// It reads the first body's list, unless that is long and the other's shorter.
    #[inline(always)]
    pub fn between(&self, a: u32, b: u32) -> Option<u32> {
        let (mut list, mut other) = (self.list(a), b);
        if list.len as usize > 2 * SMALLEST && self.list(b).len < list.len {
            (list, other) = (self.list(b), a);
        }
        // Whole runs are compared at once, as where the partner is in one is a coin toss. What lies
        // past the end comes after any true match.
        let runs =
            self.pool[list.partners()..][..(list.len as usize).next_multiple_of(SMALLEST)].as_chunks::<SMALLEST>().0;
        for (run, partners) in runs.iter().enumerate() {
            let lanes = baseline!(simd => u32x8::from_slice(simd, partners).simd_eq(other).to_bitmask());
            if lanes != 0 {
                let at = run * SMALLEST + lanes.trailing_zeros() as usize;
                return (at < list.len as usize).then(|| self.pool[list.ends() + at] / 2);
            }
        }
        None
    }

    #[inline(always)]
    pub fn prefetch_head(&self, slot: u32) {
        prefetch(self.lists.as_ptr().wrapping_add(slot as usize));
    }

    #[inline(always)]
    pub fn prefetch_list(&self, slot: u32) {
        if let Some(list) = self.lists.get(slot as usize) {
            prefetch(self.pool.as_ptr().wrapping_add(list.partners()));
            prefetch(self.pool.as_ptr().wrapping_add(list.ends() + list.len as usize));
        }
    }

    /// Starts loading what both bodies have in `by_slot`, for the range that follows this one.
    #[inline(always)]
    pub fn prefetch_ends<E>(&self, range: Range<usize>, by_slot: &Arena<E>) {
        if by_slot.len().min(self.len) > CACHED_SLOTS {
            // The processor's own prefetching stops at the end of each page.
            range.clone().step_by(3).for_each(|at| prefetch(self.all.as_ptr().wrapping_add(at + 3 * range.len())));
            for link in self.all.iter().skip(range.end).take(range.len()) {
                link.slots.iter().for_each(|&slot| prefetch(&by_slot[slot]));
            }
        }
    }

    /// The two must not be linked. The link has no id.
    #[inline]
    pub fn add(&mut self, slots: [u32; 2]) -> u32 {
        debug_assert!(slots[0] != slots[1], "a body is no partner of its own");
        let link = self.free.pop().unwrap_or(self.all.len() as u32);
        let places = [self.push(slots[0], slots[1], 2 * link), self.push(slots[1], slots[0], 2 * link + 1)];
        match self.all.get_mut(link as usize) {
            Some(free) => *free = Link { slots, id: NONE, places },
            None => self.all.push(Link { slots, id: NONE, places }),
        }
        self.len += 1;
        link
    }

    #[inline]
    pub fn remove(&mut self, link: u32) {
        let Link { slots, places, .. } = self.all[link as usize];
        debug_assert_ne!(slots[0], slots[1], "a link is removed once");
        self.swap_remove(slots[0], places[0]);
        self.swap_remove(slots[1], places[1]);
        self.all[link as usize] = Link { slots: [0; 2], id: 0, places };
        self.free.push(link);
        self.len -= 1;
    }

    /// Gives the entry's place.
    #[inline(always)]
    fn push(&mut self, slot: u32, partner: u32, end: u32) -> u32 {
        let mut list = self.list(slot);
        if list.len == list.capacity {
            list = self.resized(list, (2 * list.capacity).max(SMALLEST as u32));
        }
        let place = list.len as usize;
        (self.pool[list.partners() + place], self.pool[list.ends() + place]) = (partner, end);
        self.set_list(slot, List { len: list.len + 1, ..list });
        list.len
    }

    #[inline(always)]
    fn swap_remove(&mut self, slot: u32, place: u32) {
        let mut list = self.list(slot);
        list.len -= 1;
        let (last, at) = (list.len as usize, place as usize);
        let (partner, end) = (self.pool[list.partners() + last], self.pool[list.ends() + last]);
        (self.pool[list.partners() + at], self.pool[list.ends() + at]) = (partner, end);
        self.all[end as usize / 2].places[end as usize % 2] = place;
        if list.len <= list.capacity / 8 && (list.len == 0 || list.capacity > 2 * SMALLEST as u32) {
            list = self.resized(list, if list.len == 0 { 0 } else { list.capacity / 2 });
        }
        self.set_list(slot, list);
    }

    /// Moves the list to a block of this capacity, or for 0 to none.
    #[inline(never)]
    fn resized(&mut self, old: List, capacity: u32) -> List {
        let mut new = List { block: 0, capacity, ..old };
        if let Some(class) = capacity.checked_ilog2() {
            new.block = self.free_blocks[class as usize];
            if new.block == NONE {
                new.block = (self.pool.len() / (2 * SMALLEST)) as u32;
                self.pool.resize(self.pool.len() + 2 * capacity as usize, 0);
            } else {
                self.free_blocks[class as usize] = self.pool[new.partners()];
            }
        }
        if let Some(class) = old.capacity.checked_ilog2() {
            for (from, to) in [(old.partners(), new.partners()), (old.ends(), new.ends())] {
                self.pool.copy_within(from..from + old.len as usize, to);
            }
            self.pool[old.partners()] = core::mem::replace(&mut self.free_blocks[class as usize], old.block);
        }
        new
    }

    /// Hands a body's links to its new slot, which has none.
    pub fn relabel(&mut self, old: u32, new: u32) {
        let list = self.list(old);
        self.set_list(old, List::default());
        self.set_list(new, list);
        for at in 0..list.len as usize {
            let end = self.pool[list.ends() + at] as usize;
            let (link, side) = (&mut self.all[end / 2], end % 2);
            link.slots[side] = new;
            let (partner, place) = (link.slots[1 - side], link.places[1 - side]);
            let entry = self.list(partner).partners() + place as usize;
            self.pool[entry] = new;
        }
    }

    /// Grows ahead of need, so that a step much like the last allocates nothing. Candidates can
    /// double within a few steps of a start, as the fat boxes learn which way their bodies go.
    pub fn keep_headroom(&mut self, slots: usize) {
        let (links, words) = (self.all.len() + slots / 2, self.pool.len() + slots * SMALLEST);
        buffer::reserve_generously(&mut self.all, links);
        buffer::reserve(&mut self.free, self.all.capacity());
        buffer::reserve_generously(&mut self.pool, words);
        buffer::reserve(&mut self.lists, slots);
        if self.fixed_lists.capacity() < 2 * self.fixed_lists.len() {
            self.fixed_lists.reserve(3 * self.fixed_lists.len());
        }
    }

    pub fn bytes(&self) -> usize {
        let fixed = self.fixed_lists.allocation_size();
        buffer::bytes(&self.all)
            + buffer::bytes(&self.free)
            + buffer::bytes(&self.lists)
            + buffer::bytes(&self.pool)
            + fixed
    }
}

#[cfg(feature = "internals")]
impl Links {
    /// Panics unless the links and the bodies' lists say the same, with no two bodies linked twice.
    pub fn validate(&self) {
        let mut seen = alloc::collections::BTreeSet::new();
        for (at, &Link { slots: [a, b], places, .. }) in
            (0..).zip(&self.all).filter(|(_, link)| link.slots[0] != link.slots[1])
        {
            assert!(seen.insert((a.min(b), a.max(b))), "{a} and {b} are linked twice");
            for (own, partner, place) in [(a, b, places[0] as usize), (b, a, places[1] as usize)] {
                let (partners, ends) = self.lists(own);
                assert_eq!(
                    (partners[place], ends[place]),
                    (partner, 2 * at + u32::from(own == b)),
                    "a list has lost a link"
                );
            }
        }
        let listed: u32 = self.lists.iter().chain(self.fixed_lists.values()).map(|list| list.len).sum();
        assert!(seen.len() == self.len && listed as usize == 2 * self.len, "a list has a link that has ended");
    }
}
