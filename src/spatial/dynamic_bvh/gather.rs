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
use crate::support::simd::{LANES, compress, inlined, passing, prefetch};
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
    /// Where each seeker's finds end.
    ends: [usize; BATCH],
}

impl Finds {
    /// Makes room for an ordinary batch.
    #[inline(always)]
    pub fn reserve(&mut self) {
        self.now.make_room(BATCH);
        self.next.make_room(BATCH);
        buffer::reserve(&mut self.masks, self.now.ids.len());
    }

    /// The ids of all, with a block of room after them, and the range that this seeker found.
    #[inline(always)]
    pub fn of(&self, seeker: usize) -> (&[u32], Range<usize>) {
        (&self.now.ids, seeker.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[seeker])
    }

    /// Each find, after its seeker.
    #[inline(always)]
    pub fn all(&self) -> impl Iterator<Item = (usize, u32)> {
        let Visits { ids, seekers, len } = &self.now;
        seekers[..*len].iter().zip(ids).map(|(&seeker, &id)| (seeker.into(), id))
    }

    pub fn bytes(&self) -> usize {
        let visits = |visits: &Visits| buffer::bytes(&visits.ids) + buffer::bytes(&visits.seekers);
        visits(&self.now) + visits(&self.next) + buffer::bytes(&self.masks)
    }
}

impl<T: Scalar> DynamicBvh<T> {
    /// Finds the members that overlap each box, which must be finite, and gives how many nodes it
    /// opened. A leaf that can't meet a seeker's tag is left out, but members aren't judged by theirs.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, boxes: &[Aabb<T>], tags: &[Tag], finds: &mut Finds) -> usize {
        finds.reserve();
        let Finds { now, next, masks, ends } = finds;
        *ends = [0; BATCH];
        now.len = 0;
        let Some(root) = self.root() else { return 0 };

        let meets = |tag: &Tag| root.tag.allows(tag) && (!root.mixed || self.census.any(|class| class.allows(tag)));
        let reaches = inlined(
            #[inline(always)]
            |at: usize| meets(&tags[at]) & root.bounds.overlaps(&boxes[at]),
        );
        for (at, seeker) in passing(0..boxes.len(), reaches).enumerate() {
            (now.ids[at], now.seekers[at], now.len) = (self.root, seeker as u8, at + 1);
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
                    ends[usize::from(seeker) % BATCH] = len;
                }
            }
            (opened, next.len) = (opened + ids.len(), len);
            core::mem::swap(now, next);
        }
        // A seeker that reached no leaf ends where the one before it does.
        (1..boxes.len()).for_each(|at| ends[at] = ends[at].max(ends[at - 1]));
        opened
    }
}
