//! Finds the links of all the slow bodies afresh, when [so many move](super::pace) that it is cheaper.
//!
//! Those that aren't fixed go through the sorted grid, and search the fixed ones in batches.

use super::corners::Corners;
use super::footprint::swept_box;
use super::proxies::{Home, Proxies};
use super::scratch::{Scratch, Worker, Workers};
use super::step::Step;
use crate::error::Result;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Aabb, Bounded, Filter, Scalar, Tag};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::dynamic_bvh::gather::BATCH;
use crate::spatial::probe::Probe;
use crate::support::arena::{SHARED, part_of};
use crate::support::buffer;
use crate::support::simd::{baseline, dispatch, inlined, passing};
use crate::support::threads::Threads;
use alloc::vec::Vec;
use fearless_simd::prelude::*;
use nalgebra::Vector3;

/// What a search of the fixed bodies costs, in the units of [`Threads::for_work`].
const SEARCH_COST: usize = 4;

/// A body as the grid takes it.
pub(super) struct Mover<'a, T> {
    pub moving: MovingBox<T>,
    pub tag: &'a Tag,
}

impl<T: Scalar> Bounded<T> for Mover<'_, T> {
    #[inline(always)]
    fn aabb(&self) -> Aabb<T> {
        self.moving.aabb
    }

    #[inline(always)]
    fn velocity(&self) -> Vector3<T> {
        self.moving.velocity.into()
    }

    #[inline(always)]
    fn filter(&self) -> Filter {
        self.tag.filter
    }

    #[inline(always)]
    fn is_fixed(&self) -> bool {
        self.tag.fixed
    }
}

impl<T: Scalar> Step<'_, T> {
    /// Lists the slow bodies that aren't fixed.
    pub fn list_slow(&self, slots: &mut Vec<u32>) {
        let homes = self.proxies.homes.own();
        slots.clear();
        buffer::reserve(slots, homes.len());
        slots.extend((0..).zip(homes).filter(|(_, home)| **home == Home::Slow).map(|(slot, _)| slot));
    }

    /// The tag of all the slow bodies that aren't fixed, if it is known that they have one.
    pub fn usual_tag(&self) -> Option<&Tag> {
        self.proxies.trees[0].kept()?.root().filter(|root| !root.mixed).map(|root| &root.tag)
    }

    /// For pairs of fat boxes. With exact pairs the slow bodies join the [fast ones](super::fast).
    #[inline(never)]
    pub fn rebuild_fat(&self, Scratch { workers, movers, grid, grid_pairs, .. }: &mut Scratch<T>) -> Result<()> {
        let proxies = self.proxies;
        self.list_slow(movers);
        self.populate_still(grid, movers)?;
        self.offer_grid_pairs(grid, movers, self.budget.most_links, grid_pairs, workers)?;
        self.search_fixed(movers, workers)?;
        for half_space in proxies.half_spaces.iter().filter(|plane| proxies.homes[plane.id] == Home::StillPlane) {
            self.under_plane(half_space, &mut |slot| self.offer([slot, half_space.id], &mut workers.first.edits));
            self.check_room(&workers.first.edits)?;
        }
        Ok(())
    }

    /// Fills the grid with the pairing boxes of these slow bodies.
    #[inline(never)]
    pub fn populate_still(&self, grid: &mut SpatialHashGrid<T>, slots: &[u32]) -> Result<()> {
        let (proxies, usual) = (self.proxies, self.usual_tag());
        let mover = inlined(
            #[inline(always)]
            |at: usize| Mover {
                moving: MovingBox::still(proxies.pairing_box(slots[at]).aabb()),
                tag: usual.unwrap_or_else(|| &proxies.tags[slots[at]]),
            },
        );
        grid.populate_with(slots.len(), mover)
    }

    /// Offers the links of these slow bodies with fixed ones.
    pub fn search_fixed(&self, slots: &[u32], workers: &mut Workers) -> Result<()> {
        let proxies = self.proxies;
        let Some(root) = proxies.tree(part_of(SHARED)).root() else { return Ok(()) };
        // A body whose box is as it was has a new partner only if a fixed one's box has changed.
        let moved = if proxies.is_exact() { self.awake } else { &proxies.escaped };
        let all = moved.part(SHARED).chain(proxies.escaped.part(SHARED)).next().is_some();
        workers.share(Threads::for_work(SEARCH_COST * slots.len()), slots.len(), &|worker, range| {
            for slots in slots[range].chunks(BATCH) {
                // Neighbouring slots are often neighbours in space too, and all clear of the fixed bodies.
                let around = baseline!(simd => self.around(simd, slots));
                if baseline!(simd => around.test(simd, root.block(), root.block())) == 0 {
                    continue;
                }
                let (mut seekers, mut boxes, mut len) = ([0; BATCH], [Aabb::empty(); BATCH], 0);
                for at in passing(slots.iter(), |&slot| all | moved.contains(slot) | proxies.escaped.contains(slot)) {
                    (seekers[len], boxes[len]) = (slots[at], self.reach(slots[at]));
                    len += 1;
                }
                let before = worker.edits.found();
                dispatch!(simd => self.fixed_batch(simd, &seekers[..len], &boxes[..len], worker));
                if self.budget.spend_links(worker.edits.found() - before) {
                    return;
                }
            }
        });
        self.check_room(&workers.first.edits)
    }

    /// The box that a slow body's partners overlap.
    #[inline(always)]
    fn reach(&self, slot: u32) -> Aabb<T> {
        match (self.proxies.is_exact(), self.still) {
            (false, _) => self.proxies.fat[slot].aabb(),
            (true, true) => self.proxies.tight[slot].aabb(),
            (true, false) => swept_box(&self.proxies.moving_box(slot), self.dt),
        }
    }

    /// Holds the `reach` of them all.
    #[inline(always)]
    fn around<S: Simd>(&self, simd: S, slots: &[u32]) -> Aabb<T> {
        let Proxies { fat, tight, .. } = self.proxies;
        // A fat box holds all that its body sweeps, but with exact pairs it may be loose.
        let is_tight = self.proxies.is_exact() && self.still;
        let [mut low, mut high] = Corners::<T>::of(&Aabb::empty()).load(simd);
        for &slot in slots {
            let [own_low, own_high] = if is_tight { &tight[slot] } else { fat[slot].corners() }.load(simd);
            (low, high) = (low.min(own_low), high.max(own_high));
        }
        Corners::from_lanes(simd, [low, high]).aabb()
    }

    #[inline(always)]
    fn fixed_batch<S: Simd>(&self, simd: S, slots: &[u32], boxes: &[Aabb<T>], worker: &mut Worker) {
        let (proxies, tree, usual) = (self.proxies, self.proxies.tree(part_of(SHARED)), self.usual_tag());
        let mut tags = [Tag::OPEN; BATCH];
        slots.iter().zip(&mut tags).for_each(|(&slot, tag)| *tag = *usual.unwrap_or_else(|| &proxies.tags[slot]));
        let Worker { finds: [finds, _], edits, nodes_opened, .. } = worker;
        *nodes_opened += tree.gather(simd, boxes, &tags, finds);
        let mixed = tree.root().is_some_and(|root| root.mixed);
        for (seeker, other) in finds.all() {
            let pair = [slots[seeker], other];
            let may_meet = || !mixed || proxies.tags[other].allows(&tags[seeker]);
            if !self.was_with_fixed(simd, pair) && may_meet() && proxies.touch(pair, self.dt) {
                self.offer(pair, edits);
            }
        }
    }
}
