//! The lasting pairs, by id.

use crate::support::arena::{NONE, clone_by_field};
use crate::support::buffer;
use crate::support::simd::prefetch;
use alloc::vec::Vec;

/// How many ids ahead memory is fetched.
const AHEAD: usize = 16;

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

#[derive(Default)]
pub(super) struct PairTable {
    /// By id, that of the smaller key first. Those of a free id are `NONE`.
    pub slots: Vec<[u32; 2]>,
    /// The last is used first.
    pub free: Vec<u32>,
}

clone_by_field!([] PairTable: slots, free);

impl PairTable {
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, [u32; 2])> + '_ {
        (0..).zip(self.slots.iter().copied()).filter(|(_, slots)| slots[0] != NONE)
    }

    #[inline]
    pub fn insert(&mut self, slots: [u32; 2]) -> u32 {
        if let Some(&later) = self.free.get(self.free.len().wrapping_sub(AHEAD)) {
            prefetch(self.slots.as_ptr().wrapping_add(later as usize));
        }
        let id = self.free.pop().unwrap_or(self.slots.len() as u32);
        buffer::set_padded(&mut self.slots, id as usize, slots, slots);
        id
    }

    /// The id can be given out again at once.
    #[inline]
    pub fn remove(&mut self, id: u32) {
        self.slots[id as usize] = [NONE; 2];
        self.free.push(id);
    }

    /// Grows ahead of need, so that a step much like the last allocates nothing.
    pub fn keep_headroom(&mut self, links: usize) {
        let ids = self.slots.len().max(links);
        buffer::reserve_generously(&mut self.slots, ids);
        buffer::reserve_generously(&mut self.free, ids);
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.slots) + buffer::bytes(&self.free)
    }
}

/// Pairs by key, sorted, with their ids.
pub(super) struct Changes<K> {
    pub keys: Vec<(K, K)>,
    pub ids: Vec<PairId>,
}

clone_by_field!([K: Clone] Changes<K>: keys, ids);

impl<K> Default for Changes<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), ids: Vec::new() }
    }
}

impl<K> Changes<K> {
    pub fn clear(&mut self, room: usize) {
        self.keys.clear();
        self.ids.clear();
        buffer::reserve(&mut self.keys, room);
        buffer::reserve(&mut self.ids, room);
    }

    #[inline]
    pub fn push(&mut self, keys: (K, K), id: u32) {
        self.keys.push(keys);
        self.ids.push(PairId(id));
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.keys) + buffer::bytes(&self.ids)
    }
}
