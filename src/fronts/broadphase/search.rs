//! Brings the links of the bodies that escaped up to date.
//!
//! Each looks for the fat boxes that overlap its own, and compares them with its list: what it found
//! and doesn't list is new, and what it lists and didn't find has ended. Where both ends of a link
//! search, the one with the lower slot speaks for both.

use super::proxies::{Home, Proxies};
use super::scratch::{Edits, Scratch, Worker};
use super::step::Step;
use crate::error::Result;
use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::dynamic_bvh::gather::BATCH;
use crate::spatial::scene::contents::HalfSpace;
use crate::support::arena::{SHARED, part_of};
use crate::support::buffer;
use crate::support::collect::retain;
use crate::support::simd::{LANES, SetBits, dispatch, equal, inlined, lanes_at, set_lanes};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use fearless_simd::Simd;

/// Up to this many found bodies are compared with the list by brute force, and more by sorting.
const MOST_COMPARED: usize = threshold(64, 4);
/// What a search costs, in the units of [`Threads::for_work`].
const SEARCH_COST: usize = 40;

impl<T: Scalar> Step<'_, T> {
    #[inline(never)]
    pub fn search_escaped(&self, scratch: &mut Scratch<T>) -> Result<()> {
        for half_space in self.proxies.half_spaces.iter().filter(|plane| self.proxies.escaped.contains(plane.id)) {
            let worker = &mut scratch.workers.first;
            worker.found.len = 0;
            self.under_plane(half_space, &mut |other| worker.found.push(other));
            self.compare_many(half_space.id, worker);
            self.check_room(&worker.edits)?;
        }
        // The batches are the same however they are shared, as waste is counted by the batch.
        let (seekers, threads) = (&scratch.seekers, Threads::for_work(SEARCH_COST * scratch.seekers.len()));
        scratch.workers.share(threads, seekers.len().div_ceil(BATCH), &|worker, range| {
            let batches = seekers.chunks(BATCH).take(range.end).skip(range.start);
            for batch in batches.take_while(|_| !self.budget.is_spent()) {
                let before = (worker.edits.touching.len(), worker.edits.apart.len());
                dispatch!(simd => self.search_batch(simd, batch, worker));
                self.budget.spend(worker.edits.touching.len() - before.0, worker.edits.apart.len() - before.1);
            }
        });
        Ok(())
    }

    /// Lists the bodies that are to search, and their leaves. They come leaf by leaf, so that each search
    /// finds most of its nodes in the cache.
    #[inline(never)]
    pub fn list_seekers(&self, Scratch { seekers, leaves, lanes, .. }: &mut Scratch<T>) {
        let Proxies { homes, escaped, pace, .. } = self.proxies;
        seekers.clear();
        buffer::reserve(seekers, homes.end(0) as usize);
        for (base, (leaves, lanes)) in [0, SHARED].into_iter().zip(leaves.iter_mut().zip(lanes)) {
            leaves.clear();
            // Room is made while rebuilding too, ready for going back.
            let (lazy, searches) = (&self.proxies.trees[part_of(base)], base == SHARED || !pace.rebuilds);
            let Some(tree) = (if searches { Some(self.proxies.tree(part_of(base))) } else { lazy.kept() }) else {
                continue;
            };
            let room = 2 * tree.node_count();
            leaves.reserve([room as u32, 0]);
            if lanes.len() < tree.node_count() {
                lanes.resize(room, 0);
            }
            if !searches {
                continue;
            }
            for slot in escaped.part(base) {
                if homes[slot] == Home::Slow {
                    let place = tree.place(slot);
                    leaves.insert_own(place.node - base);
                    lanes[(place.node - base) as usize] |= 1 << place.lane;
                }
            }
            for leaf in leaves.part(0) {
                let (ids, escaped) = (&tree.node(base + leaf).ids, core::mem::take(&mut lanes[leaf as usize]));
                set_lanes(escaped.into()).for_each(|lane| seekers.push(ids[lane % LANES]));
            }
        }
    }

    #[inline(always)]
    fn search_batch<S: Simd>(&self, simd: S, seekers: &[u32], worker: &mut Worker) {
        let Proxies { tags, fat, half_spaces, .. } = self.proxies;
        let trees = [self.proxies.tree(0), self.proxies.tree(1)];
        let (mut boxes, mut own_tags) = ([Aabb::empty(); BATCH], [Tag::OPEN; BATCH]);
        for ((&slot, aabb), tag) in seekers.iter().zip(&mut boxes).zip(&mut own_tags) {
            self.links.prefetch_head(slot);
            let root = trees[part_of(slot)].root().filter(|root| !root.mixed);
            (*aabb, *tag) = (fat[slot].aabb(), root.map_or_else(|| tags[slot], |root| root.tag));
        }
        for (tree, finds) in trees.iter().zip(&mut worker.finds) {
            worker.nodes_opened += tree.gather(simd, &boxes[..seekers.len()], &own_tags, finds);
        }
        seekers.iter().for_each(|&slot| self.links.prefetch_list(slot));
        let mixed = trees.iter().any(|tree| tree.root().is_some_and(|root| root.mixed));
        for (at, &slot) in seekers.iter().enumerate() {
            worker.found.len = 0;
            worker.finds.iter().for_each(|finds| worker.found.add(finds.of(at)));
            if mixed {
                let (len, found) = (worker.found.len, worker.found.padded());
                worker.found.len = retain(&mut found[..len], |other| tags[other].allows(&own_tags[at])).len();
            }
            if !half_spaces.is_empty() {
                self.planes_at(&boxes[at], &own_tags[at], worker);
            }
            if worker.found.len <= MOST_COMPARED {
                self.compare_few(simd, slot, worker);
            } else {
                self.compare_many(slot, worker);
            }
        }
    }

    #[inline(never)]
    fn planes_at(&self, aabb: &Aabb<T>, tag: &Tag, worker: &mut Worker) {
        for HalfSpace { id, plane, tag: own } in &self.proxies.half_spaces {
            if own.allows(tag) && self.proxies.homes[*id] == Home::StillPlane && self.reaches(plane, aabb) {
                worker.found.push(*id);
            }
        }
    }

    /// Each partner is compared with a block of found bodies at a time.
    #[inline(always)]
    fn compare_few<S: Simd>(&self, simd: S, slot: u32, worker: &mut Worker) {
        let (len, (partners, ends)) = (worker.found.len, self.links.lists(slot));

        let Worker { found, edits, .. } = worker;
        let found = found.padded();
        let all = u64::MAX.checked_shr(64 - len as u32).unwrap_or(0);
        let position = inlined(
            #[inline(always)]
            |wanted: u32| {
                let mut bits = u64::from(equal(simd, lanes_at(found, 0), wanted));
                for at in (LANES..len).step_by(LANES) {
                    bits |= u64::from(equal(simd, lanes_at(found, at), wanted)) << at;
                }
                bits & all
            },
        );
        let mut known = position(slot);
        for (partners, ends) in partners.chunks(64).zip(ends.chunks(64)) {
            let mut lost = 0;
            for (at, &partner) in partners.iter().enumerate() {
                let bits = position(partner);
                (known, lost) = (known | bits, lost | u64::from(bits == 0) << at);
            }
            for at in SetBits(lost).filter(|&at| self.speaks_for(slot, partners[at])) {
                edits.dropped.push(ends[at] / 2);
            }
        }
        for at in SetBits(all & !known) {
            self.link(slot, found[at], edits);
        }
    }

    #[inline(never)]
    fn compare_many(&self, slot: u32, Worker { found, sorted, edits, .. }: &mut Worker) {
        let len = found.len;
        let found = &mut found.padded()[..len];
        found.sort_unstable();
        self.links.sort_into(slot, sorted);
        let mut found = found.iter().copied().filter(|&other| other != slot).peekable();
        for &(partner, link) in sorted.iter() {
            while let Some(other) = found.next_if(|&other| other < partner) {
                self.link(slot, other, edits);
            }
            if found.next_if_eq(&partner).is_none() && self.speaks_for(slot, partner) {
                edits.dropped.push(link);
            }
        }
        found.for_each(|other| self.link(slot, other, edits));
    }

    /// A partner that is fast or removed sees to its own links.
    #[inline(always)]
    fn speaks_for(&self, slot: u32, partner: u32) -> bool {
        self.is_first(slot, partner) & self.proxies.homes[partner].keeps_links()
    }

    #[inline(always)]
    fn is_first(&self, slot: u32, partner: u32) -> bool {
        (slot < partner) | !self.proxies.escaped.contains(partner)
    }

    #[inline(always)]
    fn link(&self, slot: u32, other: u32, edits: &mut Edits) {
        if self.is_first(slot, other) {
            // Sleepers search only after a restore, and what was no pair between them stays none.
            let slots = [slot, other];
            if self.is_awake(slots) && self.proxies.touch(slots, self.dt) {
                &mut edits.touching
            } else {
                &mut edits.apart
            }
            .push(slots);
        }
    }
}
