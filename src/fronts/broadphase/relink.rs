//! Squares the links with pairs that were found afresh.
//!
//! Most of those were linked already, and two tests of boxes show it without a lookup:
//!
//! - Two bodies that may meet, and whose boxes overlapped at the last update, are linked.
//! - A link whose boxes overlap now lasts, unless one of its bodies has changed its kind.
//!
//! What is left is looked up in a body's list, or judged in full.

use super::links::{CACHED_SLOTS, Link};
use super::proxies::Home;
use super::scratch::{Edits, Scratch, Worker, Workers};
use super::step::Step;
use crate::error::Result;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Pair, Scalar};
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::scene::contents::HalfSpace;
use crate::support::collect::{batched, collect};
use crate::support::simd::{SetBits, baseline, passing, prefetch};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;
use core::ops::Range;
use fearless_simd::Simd;

/// How many pairs ahead memory is fetched.
const AHEAD: usize = 8;
/// Scanning a list for each of its pairs is quadratic, so longer ones are sorted.
const LONGEST_SCANNED: usize = threshold(256, 4);

/// Gives what stands for a body in the swept test.
pub(super) type BoundsOf<'a, T> = &'a dyn Fn(u32) -> SweptBounds<T>;

impl<T: Scalar> Step<'_, T> {
    /// Offers the pairs of the grid, which holds the movers, unless more than `cap` need a lookup.
    pub fn offer_grid_pairs(
        &self,
        grid: &SpatialHashGrid<T>,
        movers: &[u32],
        cap: usize,
        grid_pairs: &mut Vec<Pair>,
        workers: &mut Workers,
    ) -> Result<()> {
        let is_by_slot = movers.iter().zip(0..).all(|(&slot, at)| slot == at);
        collect(grid.scene.threads(), grid.scene.tasks(), cap, grid_pairs, &|task, sink| {
            grid.run(task, &mut 0, &mut |batch| {
                if !is_by_slot {
                    batch
                        .iter_mut()
                        .for_each(|pair| *pair = Pair { i: movers[pair.i as usize], j: movers[pair.j as usize] });
                }
                sink(baseline!(simd => self.without_old_pairs(simd, batch)))
            })
        })?;
        workers.share(Threads::for_work(4 * grid_pairs.len()), grid_pairs.len(), &|worker, range| {
            let pairs = &grid_pairs[range];
            for (at, pair) in pairs.iter().enumerate() {
                if let Some(far) = pairs.get(at + 2 * AHEAD) {
                    self.links.prefetch_head(far.i);
                    self.links.prefetch_list(pairs[at + AHEAD].i);
                }
                self.offer([pair.i, pair.j], &mut worker.edits);
            }
        });
        Ok(())
    }

    #[inline(always)]
    fn without_old_pairs<'b, S: Simd>(&self, simd: S, pairs: &'b mut [Pair]) -> &'b mut [Pair] {
        let (before, mut len) = (&self.proxies.before[..], 0);
        if before.len() > CACHED_SLOTS {
            for pair in pairs.iter() {
                [pair.i, pair.j].into_iter().for_each(|slot| prefetch(before.as_ptr().wrapping_add(slot as usize)));
            }
        }
        for first in (0..pairs.len()).step_by(64) {
            let unsure = passing(
                pairs[first..].iter().take(64),
                #[inline(always)]
                |pair| match (before.get(pair.i as usize), before.get(pair.j as usize)) {
                    (Some(a), Some(b)) => !a.overlaps(simd, b),
                    _ => true,
                },
            );
            for at in unsure {
                pairs[len] = pairs[first + at];
                len += 1;
            }
        }
        &mut pairs[..len]
    }

    /// True only if the body, which isn't fixed, is linked with the fixed one, which it may meet.
    #[inline(always)]
    pub fn was_with_fixed<S: Simd>(&self, simd: S, [own, fixed]: [u32; 2]) -> bool {
        let is_unmoved = !self.awake.contains(fixed) && !self.proxies.escaped.contains(fixed);
        let before = self.proxies.before.get(own as usize);
        is_unmoved && before.is_some_and(|before| before.overlaps(simd, self.proxies.pairing_box(fixed)))
    }

    /// Links the two unless they are linked. No two may be offered twice.
    #[inline(always)]
    pub fn offer(&self, slots: [u32; 2], edits: &mut Edits) {
        if slots.iter().all(|&slot| self.links.count(slot) > LONGEST_SCANNED) {
            edits.crowded.push(slots);
        } else if self.links.between(slots[0], slots[1]).is_none() {
            self.add(slots, edits);
        }
    }

    #[inline(always)]
    fn add(&self, slots: [u32; 2], edits: &mut Edits) {
        if self.is_awake(slots) { &mut edits.touching } else { &mut edits.apart }.push(slots);
    }

    /// Follows the last `offer`. It sorts each long list once, for all the pairs that start with its body.
    pub fn look_up_crowded(&self, Worker { edits, sorted, .. }: &mut Worker) {
        let mut crowded = core::mem::take(&mut edits.crowded);
        crowded.sort_unstable();
        for pairs in crowded.chunk_by(|a, b| a[0] == b[0]) {
            self.links.sort_into(pairs[0][0], sorted);
            let is_new = |slots: &&[u32; 2]| sorted.binary_search_by_key(&slots[1], |&(partner, _)| partner).is_err();
            pairs.iter().filter(is_new).for_each(|&slots| self.add(slots, edits));
        }
        edits.crowded = crowded;
    }

    /// Drops the fast bodies' links that have ended, unless `drop_ended` does. Both leave those with a
    /// removed body to the update.
    #[inline(never)]
    pub fn drop_parted_fast(&self, bounds: BoundsOf<T>, prefetch_bounds: &dyn Fn(u32), dropped: &mut Vec<u32>) {
        let (proxies, links) = (self.proxies, self.links);
        if proxies.all_are_movers() {
            return;
        }
        let slots = |link: &u32| links.all[*link as usize].slots;
        let have_parted = |link: &u32| {
            let [a, b] = slots(link);
            let meet =
                || proxies.tags[a].allows(&proxies.tags[b]) && bounds(a).overlap(&bounds(b), self.dt.widen()).is_some();
            proxies.homes[a] != Home::None && proxies.homes[b] != Home::None && !meet()
        };
        // The loads of a batch overlap, where those of one link each wait for the last.
        let mut judge = |batch: &mut [u32]| {
            for slot in batch.iter().flat_map(slots) {
                prefetch(&proxies.tags[slot]);
                prefetch_bounds(slot);
            }
            dropped.extend(batch.iter().copied().filter(have_parted));
            Continue(())
        };
        let _ = batched(0, &mut judge, |emit| {
            if self.lists_are_cheaper(&proxies.fast) {
                return links.of_any(&proxies.fast).try_for_each(emit);
            }
            let is_fast = |[a, b]: [u32; 2]| a != b && (proxies.fast.contains(a) || proxies.fast.contains(b));
            (0..links.all.len() as u32).filter(|link| is_fast(slots(link))).try_for_each(emit)
        });
    }

    /// Drops the links that have ended, while it rebuilds.
    #[inline(never)]
    pub fn drop_ended(&self, Scratch { workers, .. }: &mut Scratch<T>) {
        let (proxies, links) = (self.proxies, self.links);
        if !proxies.pace.rebuilds {
            return;
        }
        workers.share(Threads::for_work(links.all.len() / 2), links.all.len(), &|worker, range| {
            for first in range.clone().step_by(64) {
                for at in baseline!(simd => self.parted(simd, first..range.end.min(first + 64))) {
                    if self.has_ended(first + at) {
                        worker.edits.dropped.push((first + at) as u32);
                    }
                }
            }
        });
        let overlaps = |&link: &u32| {
            let [a, b] = links.all[link as usize].slots.map(|slot| proxies.pairing_box(slot));
            baseline!(simd => a.overlaps(simd, b))
        };
        workers
            .first
            .edits
            .dropped
            .extend(links.of_any(&proxies.newcomers).filter(overlaps).filter(|&link| self.has_ended(link as usize)));
    }

    /// The links whose boxes don't overlap. A free one may be among them.
    #[inline(always)]
    fn parted<S: Simd>(&self, simd: S, range: Range<usize>) -> SetBits {
        let (links, tight, fat) = (self.links.all[range.clone()].iter(), &self.proxies.tight, &self.proxies.fat);
        if self.proxies.is_exact() {
            self.links.prefetch_ends(range, tight);
            passing(
                links,
                #[inline(always)]
                |&Link { slots: [a, b], .. }| !tight[a].overlaps(simd, &tight[b]),
            )
        } else {
            self.links.prefetch_ends(range, fat);
            passing(
                links,
                #[inline(always)]
                |&Link { slots: [a, b], .. }| !fat[a].corners().overlaps(simd, fat[b].corners()),
            )
        }
    }

    /// For a link that was rebuilt.
    #[inline(always)]
    fn has_ended(&self, link: usize) -> bool {
        let (proxies, [a, b]) = (self.proxies, self.links.all[link].slots);
        let plane = |slot| &HalfSpace::find(&proxies.half_spaces, slot).expect("its home says so").plane;
        let meet = match (proxies.homes[a], proxies.homes[b]) {
            _ if a == b => return false,
            (Home::None, _) | (_, Home::None) => return false,
            _ if proxies.is_exact() => proxies.touch([a, b], self.dt),
            (Home::Slow, Home::Slow) => proxies.fat[a].aabb().overlaps(&proxies.fat[b].aabb()),
            (Home::Slow, Home::StillPlane) => self.reaches(plane(b), &proxies.fat[a].aabb()),
            (Home::StillPlane, Home::Slow) => self.reaches(plane(a), &proxies.fat[b].aabb()),
            (Home::StillPlane, Home::StillPlane) => false,
            _ => return false,
        };
        !(meet && proxies.tags[a].allows(&proxies.tags[b]))
    }
}
