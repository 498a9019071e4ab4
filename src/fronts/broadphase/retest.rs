//! Finds the old links that may have become pairs, or stopped being pairs.

use super::links::Link;
use super::proxies::Home;
use super::scratch::{Scratch, Worker};
use super::search::Step;
use crate::geometry::Scalar;
use crate::support::arena::NONE;
use crate::support::simd::baseline;
use crate::support::threads::Threads;
use fearless_simd::Simd;

/// Links that are sifted at a time.
const BATCH: usize = 256;
/// Following a body's list costs as much for each link, and for the body, as sifting so many links.
const LIST_COST: usize = 5;

impl<T: Scalar> Step<'_, T> {
    /// With `asks`, every pair with an awake body is in doubt, as a predicate must hear of it.
    /// `still` says that no body travels.
    #[inline(never)]
    pub fn retest(&self, asks: bool, still: bool, scratch: &mut Scratch<T>) {
        let (all, slots) = (&self.links.all, self.proxies.homes.end(0).max(1) as usize);
        if self.awake.len().saturating_mul(LIST_COST * (1 + 2 * self.links.len / slots)) < all.len() {
            return self.links.of_any(self.awake).for_each(|link| self.judge(link, asks, &mut scratch.workers.first));
        }
        scratch.workers.share(Threads::for_work(all.len() / 2), all.len(), &|worker, range| {
            let mut unsure = [0; BATCH];
            for (first, links) in range.clone().step_by(BATCH).zip(all[range].chunks(BATCH)) {
                let count = baseline!(simd => self.sift(simd, links, asks, still, &mut unsure));
                unsure[..count].iter().for_each(|&at| self.judge(first as u32 + u32::from(at), asks, worker));
            }
        });
    }

    /// Lists the links whose boxes at time 0 don't settle that they stay as they are. Few are such,
    /// but which is a coin toss, so the loop has no branch on it.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, links: &[Link], asks: bool, still: bool, unsure: &mut [u8; BATCH]) -> usize {
        let (tight, mut count) = (&self.proxies.tight, 0);
        for (at, &Link { slots: [a, b], id, .. }) in links.iter().enumerate() {
            let (overlap, apart) = if self.proxies.exact { tight[a].compare(simd, &tight[b]) } else { (true, false) };
            let settled = ((id != NONE) & overlap & !asks) | ((id == NONE) & apart & still);
            unsure[count % BATCH] = at as u8;
            count += usize::from(!settled);
        }
        count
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
