//! The buffers of an update.

use crate::geometry::Pair;
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub(super) struct Scratch<K> {
    pub awake: Vec<u32>,
    pub resting: Vec<u32>,
    /// Pairs of slots with an awake body, as of the last update.
    pub found: Vec<Pair>,
    pub fresh: Vec<Pair>,
    /// An awake index in the high half, and a resting one in the low.
    pub part: Vec<u64>,
    /// A bit for each id, and the ids whose bit is set.
    pub seen: Vec<u64>,
    pub kept: Vec<u32>,
    /// Keys with the slots of a new pair, or with the id of an ended one.
    pub began: Vec<((K, K), [u32; 2])>,
    pub ended: Vec<((K, K), u32)>,
}

impl<K> Default for Scratch<K> {
    fn default() -> Self {
        let (awake, resting, found, fresh, part, seen, kept, began, ended) = Default::default();
        Self { awake, resting, found, fresh, part, seen, kept, began, ended }
    }
}
