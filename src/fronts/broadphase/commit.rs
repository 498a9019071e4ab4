//! The part of an update that can't fail: editing the links, and giving out and taking back ids.

use super::broad_phase::BroadPhase;
use super::links::{Link, Links};
use super::scratch::{Edits, Scratch};
use crate::geometry::{Bounded, Scalar};
use crate::support::arena::NONE;
use crate::support::buffer;
use crate::support::simd::prefetch;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

/// How many links ahead memory is fetched.
const AHEAD: usize = 4;
/// What a link's edit or a leaf's refit costs, in the units of [`Threads::for_work`].
const EDIT_COST: usize = 16;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    pub(super) fn commit(&mut self) {
        self.list_changes();
        let Self { proxies, links, pairs, beginning, ending, began, ended, .. } = self;
        let Scratch { workers, leaves, new_links, new_pairs, .. } = &mut self.scratch;
        let edits = &workers.first.edits;
        let planes = proxies.half_spaces.iter().filter(|plane| proxies.escaped.contains(plane.id)).count();
        let escaped = proxies.escaped.len() - planes;
        let work = escaped + edits.dropped.len() + edits.touching.len() + edits.apart.len();
        let threads = Threads::for_work(EDIT_COST * work);
        // Keys may be bound to this thread, and links and proxies have none.
        threads.beside(
            || threads.join(|| apply(links, edits, new_links), || proxies.end_step(leaves)),
            || {
                // Ids are given and taken back in order of key, so they don't depend on how pairs were found.
                beginning.sort_unstable_by_key(|&(keys, _)| keys);
                ending.sort_unstable_by_key(|&(keys, _)| keys);
                began.clear(beginning.capacity());
                ended.clear(ending.capacity());
                for &(keys, number) in beginning.iter() {
                    let (slots, id) = &mut new_pairs[number as usize];
                    *id = pairs.insert(*slots);
                    began.push(keys, *id);
                }
                for (at, &(keys, id)) in ending.iter().enumerate() {
                    ending.get(at + 4 * AHEAD).inspect(|later| prefetch(&pairs.slots[later.1 as usize]));
                    pairs.remove(id);
                    ended.push(keys, id);
                }
            },
        );
        for (at, (&link, &(_, id))) in new_links.iter().zip(new_pairs.iter()).enumerate() {
            new_links.get(at + 4 * AHEAD).inspect(|&&later| prefetch(&links.all[later as usize]));
            links.all[link as usize].id = id;
        }
        self.effort = (escaped, workers.first.nodes_opened);
        self.start_next_step();
        self.follow_sensors();
    }

    /// Lists the keys of each pair that ends with its id, and of each that begins with its place in
    /// `new_pairs`. Puts the smaller key's slot first in each new link.
    fn list_changes(&mut self) {
        let Self { bodies, beginning, ending, scratch: Scratch { workers, new_links, new_pairs, .. }, .. } = self;
        let (Edits { touching, apart, dropped, doubtful, .. }, all) = (&mut workers.first.edits, &mut self.links.all);
        let keys_of = |[a, b]: [u32; 2]| (bodies.keys[a], bodies.keys[b]);
        for list in [&mut *beginning, &mut *ending] {
            list.clear();
            buffer::reserve(list, dropped.capacity() / 2);
        }
        new_links.clear();
        new_pairs.clear();
        buffer::reserve(new_links, beginning.capacity());
        buffer::reserve(new_pairs, beginning.capacity());
        for (at, &(link, touch)) in doubtful.iter().enumerate() {
            doubtful.get(at + 4 * AHEAD).inspect(|later| prefetch(&all[later.0 as usize]));
            let Link { slots, id, .. } = &mut all[link as usize];
            if touch {
                beginning.push((keys_of(*slots), new_links.len() as u32));
                new_links.push(link);
                new_pairs.push((*slots, NONE));
            } else {
                ending.push((keys_of(*slots), core::mem::replace(id, NONE)));
            }
        }
        for (at, &link) in dropped.iter().enumerate() {
            dropped.get(at + 4 * AHEAD).inspect(|&&later| prefetch(&all[later as usize]));
            let Link { slots, id, .. } = all[link as usize];
            if id != NONE {
                ending.push((keys_of(slots), id));
            }
        }
        for (number, slots) in (new_links.len() as u32..).zip(touching) {
            let keys;
            (*slots, keys) = bodies.in_order(*slots);
            beginning.push((keys, number));
            new_pairs.push((*slots, NONE));
        }
        apart.iter_mut().for_each(|slots| *slots = bodies.in_order(*slots).0);
    }

    fn start_next_step(&mut self) {
        self.removed.sort_unstable();
        self.removed.drain(..).for_each(|slot| self.bodies.table.release(slot));
        core::mem::swap(&mut self.awake, &mut self.active);
        self.changed.clear();
        let slots = self.bodies.values.end(0);
        for set in [&mut self.proxies.escaped, &mut self.proxies.newcomers, &mut self.changed, &mut self.active] {
            set.reserve([slots, 0]);
        }
        self.links.keep_headroom(slots as usize);
        self.pairs.keep_headroom(self.links.len);
        self.scratch.marked_links.reserve([self.links.all.capacity() as u32, 0]);
    }
}

/// Drops and adds links, and notes those of the new pairs.
#[inline(never)]
fn apply(links: &mut Links, edits: &Edits, new_links: &mut Vec<u32>) {
    for (at, &link) in edits.dropped.iter().enumerate() {
        // A removal follows a chain of three loads, and each is started a few removals earlier than the next.
        if let Some(&far) = edits.dropped.get(at + 3 * AHEAD) {
            prefetch(&links.all[far as usize]);
            let slots = |ahead: usize| links.all[edits.dropped[at + ahead] as usize].slots;
            slots(2 * AHEAD).into_iter().for_each(|slot| links.prefetch_head(slot));
            slots(AHEAD).into_iter().for_each(|slot| links.prefetch_list(slot));
        }
        links.remove(link);
    }
    for (new, is_pair) in [(&edits.touching, true), (&edits.apart, false)] {
        for (at, &slots) in new.iter().enumerate() {
            if let Some(far) = new.get(at + 2 * AHEAD) {
                far.iter().for_each(|&slot| links.prefetch_head(slot));
                new[at + AHEAD].into_iter().for_each(|slot| links.prefetch_list(slot));
            }
            let link = links.add(slots);
            if is_pair {
                new_links.push(link);
            }
        }
    }
}
