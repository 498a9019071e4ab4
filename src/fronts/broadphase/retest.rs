//! Finds the old links that may have become pairs, or stopped being pairs.

use super::corners::lanes;
use super::links::Link;
use super::proxies::{Home, Proxies};
use super::scratch::{Scratch, Worker};
use super::step::Step;
use crate::geometry::Scalar;
use crate::support::arena::NONE;
use crate::support::simd::{SetBits, baseline, inlined, passing};
use crate::support::threads::Threads;
use core::ops::Range;
use fearless_simd::Simd;

impl<T: Scalar> Step<'_, T> {
    /// With `asks`, every pair with an awake body is in doubt, as a predicate must hear of it.
    #[inline(never)]
    pub fn retest(&self, asks: bool, scratch: &mut Scratch<T>) {
        let all = &self.links.all;
        if self.lists_are_cheaper(self.awake) {
            return self.links.of_any(self.awake).for_each(|link| self.judge(link, asks, &mut scratch.workers.first));
        }
        scratch.workers.share(Threads::for_work(all.len() / 2), all.len(), &|worker, range| {
            for first in range.clone().step_by(64) {
                let unsure = baseline!(simd => self.sift(simd, first..range.end.min(first + 64), asks));
                unsure.for_each(|at| self.judge((first + at) as u32, asks, worker));
            }
        });
    }

    /// The links whose boxes don't plainly settle that they stay as they are.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, range: Range<usize>, asks: bool) -> SetBits {
        let (links, Proxies { tight, velocities, .. }) = (self.links.all[range.clone()].iter(), self.proxies);
        if !self.proxies.is_exact() {
            return passing(links, |link| asks | (link.id == NONE));
        }
        self.links.prefetch_ends(range, tight);
        let is_unsure = inlined(
            #[inline(always)]
            |&Link { slots: [a, b], id, .. }: &Link, travel| {
                let (a, b) = (&tight[a], &tight[b]);
                !core::hint::select_unpredictable(id == NONE, a.avoids(simd, b, travel), a.overlaps(simd, b) & !asks)
            },
        );
        if self.still {
            return passing(
                links,
                #[inline(always)]
                |link| is_unsure(link, None),
            );
        }
        passing(
            links,
            #[inline(always)]
            |link| {
                let [a, b] = link.slots;
                is_unsure(link, Some((lanes(simd, &velocities[a]) - lanes(simd, &velocities[b])) * self.dt))
            },
        )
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
