//! Searches the tree for a batch of boxes at once.
//!
//! One search is a chain of cache misses and of loops whose length is a coin toss. So a batch goes
//! down together, a level at a time, as one list of *visits*: a node and the seeker that reached it.
//!
//! ```text
//! for each level:
//!     for each visit: mask = the lanes of its node that overlap its seeker's box
//!     for each visit: append those lanes' ids, and as many copies of its seeker
//! ```
//!
//! The first loop has all the misses, and nothing in it depends on an earlier turn, so they overlap.
//! It is apart from the second because some processors hold back every load behind a store whose
//! address is unknown. The list stays in order of seeker, so at the end each one's finds lie together.

use super::tree::DynamicBvh;
use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::probe::Probe;
use crate::support::arena::NONE;
use crate::support::buffer;
use crate::support::simd::{LANES, compress, prefetch};
use alloc::vec::Vec;
use core::ops::Range;
use fearless_simd::Simd;

/// The most seekers in a batch.
pub(crate) const BATCH: usize = 32;

/// The ids of one level, and who found each. Both have a block of room after `len`.
#[derive(Debug, Default)]
struct Visits {
    ids: Vec<u32>,
    seekers: Vec<u8>,
    len: usize,
}

impl Visits {
    #[inline(always)]
    fn make_room(&mut self, len: usize) {
        if self.ids.len() < len + LANES {
            let room = 2 * len + 16 * BATCH * LANES;
            buffer::resize(&mut self.ids, room, NONE);
            buffer::resize(&mut self.seekers, room, 0);
        }
    }
}

/// What a batch found in one tree.
#[derive(Debug, Default)]
pub(crate) struct Finds {
    now: Visits,
    next: Visits,
    masks: Vec<u16>,
    /// Where each seeker's finds start, and then their end.
    starts: Vec<usize>,
}

impl Finds {
    /// The ids of all, with a block of room after them, and the range that this seeker found.
    #[inline(always)]
    pub fn of(&self, seeker: usize) -> (&[u32], Range<usize>) {
        (&self.now.ids, self.starts[seeker]..self.starts[seeker + 1])
    }

    pub fn bytes(&self) -> usize {
        let visits = |visits: &Visits| buffer::bytes(&visits.ids) + buffer::bytes(&visits.seekers);
        visits(&self.now) + visits(&self.next) + buffer::bytes(&self.masks) + buffer::bytes(&self.starts)
    }
}

impl<T: Scalar> DynamicBvh<T> {
    /// Finds the members that overlap each box, which must be finite, and gives how many nodes it
    /// opened. A leaf that can't meet a seeker's tag is left out, but members aren't judged by theirs.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, boxes: &[Aabb<T>], tags: &[Tag], finds: &mut Finds) -> usize {
        let Finds { now, next, masks, starts } = finds;
        starts.clear();
        starts.resize(BATCH + 1, 0);
        now.make_room(BATCH);
        let Some(root) = self.root() else { return 0 };
        now.len = 0;
        for (seeker, (aabb, tag)) in (0..).zip(boxes.iter().zip(tags)) {
            (now.ids[now.len], now.seekers[now.len]) = (self.root, seeker);
            let meets = root.tag.allows(tag) && (!root.mixed || self.census.any(|class| class.allows(tag)));
            now.len += usize::from(meets & root.bounds.overlaps(aabb));
        }
        let mut opened = 0;
        for height in (0..=root.height).rev() {
            let (ids, seekers) = (&now.ids[..now.len], &now.seekers[..now.len]);
            if masks.len() < ids.len() {
                buffer::resize(masks, now.ids.len(), 0);
            }
            let mut count = 0;
            for ((&id, &seeker), mask) in ids.iter().zip(seekers).zip(masks.iter_mut()) {
                let (node, seeker) = (&self.nodes[id], usize::from(seeker));
                prefetch(&node.ids);
                let allowed = !root.mixed || node.tag.allows(&tags[seeker]);
                *mask = boxes[seeker].test(simd, node.block(), node.block()) as u16 * u16::from(allowed);
                count += mask.count_ones() as usize;
            }
            next.make_room(count);
            let (out, owners, mut len) = (&mut next.ids[..], &mut next.seekers[..], 0);
            for ((&id, &seeker), &mask) in ids.iter().zip(seekers).zip(masks.iter()) {
                owners[len..len + LANES].fill(seeker);
                len += compress(simd, &self.nodes[id].ids, mask.into(), &mut out[len..]);
                if height == 0 {
                    starts[usize::from(seeker) + 1] = len;
                }
            }
            (opened, next.len) = (opened + ids.len(), len);
            core::mem::swap(now, next);
        }
        // A seeker that reached no leaf ends where the one before it does.
        (1..=boxes.len()).for_each(|at| starts[at] = starts[at].max(starts[at - 1]));
        opened
    }
}
