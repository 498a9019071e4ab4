//! The lasting pairs: their ids, and each body's list of them.

use super::lookup::{Lookup, NONE};
use crate::geometry::Pair;
use crate::support::simd::prefetch;
use alloc::vec::Vec;

/// Names a pair for as long as it lasts. It isn't reused before the update after the one that
/// ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PairId(pub(crate) u32);

impl PairId {
    /// A small number, fit to index your own table of contacts: ids are reused, so it stays below
    /// the most pairs that two updates in a row have had.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One end of a pair, in its body's list. Links name ends: twice the id, plus the side.
#[derive(Clone, Copy, Debug)]
struct End {
    slot: u32,
    previous: u32,
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PairTable {
    pub ids: Lookup,
    /// By id. The slots of a free id are `NONE`.
    ends: Vec<[End; 2]>,
    /// By slot.
    heads: Vec<u32>,
    free: Vec<u32>,
}

impl PairTable {
    pub fn len(&self) -> usize {
        self.ids.len
    }

    pub fn id_end(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn id(&self, slots: Pair) -> Option<u32> {
        self.ids.get(slots)
    }

    #[inline(always)]
    pub fn slots(&self, id: u32) -> Option<[u32; 2]> {
        self.ends.get(id as usize).filter(|ends| ends[0].slot != NONE).map(|ends| [ends[0].slot, ends[1].slot])
    }

    /// The ids of a body's pairs, and its partners.
    pub fn of(&self, slot: u32) -> impl Iterator<Item = (u32, u32)> + '_ {
        let (ends, live) = (self.ends.as_flattened(), |end: &u32| *end != NONE);
        let list = core::iter::successors(self.heads.get(slot as usize).copied().filter(live), move |&end| {
            Some(ends[end as usize].next).filter(live)
        });
        list.map(|end| (end / 2, ends[end as usize ^ 1].slot))
    }

    /// Starts loading what inserting these pairs will touch.
    pub fn prepare_inserts(&self, pairs: impl Iterator<Item = [u32; 2]> + Clone) {
        for ([a, b], &id) in pairs.clone().zip(self.free.iter().rev().chain(core::iter::repeat(&0))) {
            self.ids.prefetch(Pair::new(a, b));
            prefetch(self.ends.as_ptr().wrapping_add(id as usize));
        }
        pairs.flatten().filter_map(|slot| self.heads.get(slot as usize)).for_each(|&head| self.prefetch_end(head));
    }

    /// Starts loading what removing these pairs will touch.
    pub fn prepare_removals(&self, ids: impl Iterator<Item = u32>) {
        for [a, b] in ids.map(|id| self.ends[id as usize]) {
            self.ids.prefetch(Pair::new(a.slot, b.slot));
            for End { slot, previous, next } in [a, b] {
                prefetch(self.heads.as_ptr().wrapping_add(slot as usize));
                self.prefetch_end(previous);
                self.prefetch_end(next);
            }
        }
    }

    #[inline(always)]
    fn prefetch_end(&self, end: u32) {
        prefetch(self.ends.as_flattened().as_ptr().wrapping_add(if end == NONE { 0 } else { end as usize }));
    }

    pub fn insert(&mut self, slots: [u32; 2]) -> u32 {
        debug_assert_ne!(slots[0], slots[1]);
        let id = self.free.pop().unwrap_or(self.ends.len() as u32);
        if id as usize == self.ends.len() {
            self.ends.push([End { slot: NONE, previous: NONE, next: NONE }; 2]);
        }
        for (end, slot) in (2 * id..).zip(slots) {
            if self.heads.len() <= slot as usize {
                self.heads.resize(slot as usize + 1, NONE);
            }
            let (ends, next) = (self.ends.as_flattened_mut(), core::mem::replace(&mut self.heads[slot as usize], end));
            ends[end as usize] = End { slot, previous: NONE, next };
            if let Some(next) = ends.get_mut(next as usize) {
                next.previous = end;
            }
        }
        self.ids.insert(Pair::new(slots[0], slots[1]), id);
        id
    }

    /// The id can be given out again at once.
    pub fn remove(&mut self, id: u32) {
        let [a, b] = self.ends[id as usize];
        self.ids.remove(Pair::new(a.slot, b.slot));
        for End { slot, previous, next } in [a, b] {
            let ends = self.ends.as_flattened_mut();
            *ends.get_mut(previous as usize).map_or(&mut self.heads[slot as usize], |previous| &mut previous.next) =
                next;
            if let Some(next) = ends.get_mut(next as usize) {
                next.previous = previous;
            }
        }
        self.ends[id as usize][0].slot = NONE;
        self.free.push(id);
    }

    /// Grows ahead of need, so that a step much like the last allocates nothing.
    pub fn keep_headroom(&mut self, slots: usize) {
        let room = self.len() / 4 + 64;
        if self.ends.capacity() < self.ends.len() + room / 2 {
            self.ends.reserve(2 * room);
        }
        self.free.reserve(self.ends.capacity() - self.free.len());
        self.heads.reserve(slots.saturating_sub(self.heads.len()));
        if self.ids.is_nearly_full() || self.ids.len == self.ends.len() {
            self.ids.make_room(self.len() + self.len() / 8 + 16);
        }
    }
}

#[cfg(feature = "internals")]
impl PairTable {
    /// Panics unless the lookup, the ids in use and the bodies' lists all hold the same pairs.
    pub fn validate(&self) {
        let live = (0..self.id_end() as u32).filter_map(|id| Some((id, self.slots(id)?)));
        assert!(live.clone().count() == self.len() && self.len() + self.free.len() == self.id_end());
        assert!(live.clone().all(|(id, [a, b])| self.id(Pair::new(a, b)) == Some(id)), "the lookup has lost a pair");
        assert!(self.free.iter().all(|&id| self.slots(id).is_none()), "a free id is in use");
        let listed =
            (0..self.heads.len() as u32).flat_map(|slot| self.of(slot).map(move |(id, partner)| (slot, id, partner)));
        let listed = listed.inspect(|&(slot, id, partner)| assert_eq!(self.id(Pair::new(slot, partner)), Some(id)));
        assert_eq!(listed.count(), 2 * self.len(), "a body's list has lost a pair");
    }
}
