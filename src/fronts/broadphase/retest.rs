//! Finds the old links that may have become pairs, or stopped being pairs.

use super::links::Link;
use super::proxies::Home;
use super::scratch::{Scratch, Worker};
use super::search::Step;
use crate::geometry::Scalar;
use crate::support::arena::NONE;
use crate::support::simd::{SetBits, baseline, prefetch};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::Range;
use fearless_simd::Simd;

/// How many links ahead memory is fetched, once the boxes are too many for the cache.
const AHEAD: usize = 64;
const CACHED_BOXES: usize = threshold(12_000, 8);
/// Following a body's list costs as much for each link, and for the body, as sifting so many links.
const LIST_COST: usize = 5;

impl<T: Scalar> Step<'_, T> {
    /// With `asks`, every pair with an awake body is in doubt, as a predicate must hear of it.
    #[inline(never)]
    pub fn retest(&self, asks: bool, scratch: &mut Scratch<T>) {
        let (all, slots) = (&self.links.all, self.proxies.homes.end(0).max(1) as usize);
        if self.awake.len().saturating_mul(LIST_COST * (1 + 2 * self.links.len / slots)) < all.len() {
            return self.links.of_any(self.awake).for_each(|link| self.judge(link, asks, &mut scratch.workers.first));
        }
        scratch.workers.share(Threads::for_work(all.len() / 2), all.len(), &|worker, range| {
            for first in range.clone().step_by(64) {
                let unsure = baseline!(simd => self.sift(simd, first..range.end.min(first + 64), asks));
                SetBits(unsure).for_each(|at| self.judge((first + at) as u32, asks, worker));
            }
        });
    }

    /// A bit for each link whose boxes at time 0 don't settle that it stays as it is. Few are such,
    /// but which is a coin toss, so the loop has no branch on it.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, range: Range<usize>, asks: bool) -> u64 {
        let (all, tight, mut unsure) = (&self.links.all, &self.proxies.tight, 0);
        if !self.proxies.exact {
            return all[range].iter().rev().fold(0, |bits, link| bits << 1 | u64::from(asks | (link.id == NONE)));
        }
        let own = tight.own();
        if own.len() > CACHED_BOXES {
            for link in all.iter().skip(range.start + AHEAD).take(range.len()) {
                link.slots.iter().for_each(|&slot| prefetch(own.as_ptr().wrapping_add(slot as usize)));
            }
        }
        for &Link { slots: [a, b], id, .. } in all[range].iter().rev() {
            let (overlap, apart) = tight[a].compare(simd, &tight[b]);
            let settled = core::hint::select_unpredictable(id == NONE, apart & self.still, overlap & !asks);
            unsure = unsure << 1 | u64::from(!settled);
        }
        unsure
    }

    #[inline(always)]
    fn judge(&self, link: u32, asks: bool, worker: &mut Worker) {
        let Link { slots, id, .. } = self.links.all[link as usize];
        let is_present = |slot: u32| self.proxies.homes[slot] != Home::None;
        if slots[0] != slots[1] && self.is_awake(slots) && is_present(slots[0]) && is_present(slots[1]) {
            let touch = self.proxies.touch(slots, self.dt);
            if touch != (id != NONE) || (touch && asks) {
                worker.edits.doubtful.push((link, touch));
            }
        }
    }
}
