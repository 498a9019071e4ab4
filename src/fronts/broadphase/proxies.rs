//! Where each body is filed. An edit goes into its tree at once, or the tree has lapsed and is built
//! before it is read. So a query never sees a stale place.

use super::corners::{Corners, padded};
use super::fat_box::FatBox;
use super::footprint::{Escape, Footprint};
use super::pace::Pace;
use crate::geometry::{Aabb, Scalar, Tag};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::bvh::split;
use crate::spatial::dynamic_bvh::lazy::{LazyBvh, Reader};
use crate::spatial::dynamic_bvh::tree::{DynamicBvh, Tags};
use crate::spatial::proxy::Proxy;
use crate::spatial::scene::contents::HalfSpace;
use crate::support::arena::{Arena, SHARED, clone_by_field, part_of};
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::simd::baseline;
use alloc::vec::Vec;
use fearless_simd::prelude::*;

/// The trees of fat boxes, by the part that their slots are in, come before this one.
pub(super) const FAST_TREE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    /// Vacant or removed.
    None,
    /// Its fat box is in the tree of its part.
    Slow,
    /// Its box at time 0 is in the fast tree, for queries alone.
    Fast,
    StillPlane,
    MovingPlane,
}

impl Home {
    /// Whether its links last until it or its partner escapes. The others search at each update.
    #[inline(always)]
    pub fn keeps_links(self) -> bool {
        matches!(self, Self::Slow | Self::StillPlane)
    }

    #[inline(always)]
    pub fn tree(self, slot: u32) -> Option<usize> {
        match self {
            Self::Slow => Some(part_of(slot)),
            Self::Fast => Some(FAST_TREE),
            _ => None,
        }
    }
}

/// Which boxes decide the pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pairing {
    /// The bodies' own. Only then are `tight` and `velocities` kept.
    Exact,
    Fat,
    /// Fat boxes that are just the swept ones, as the caller has fattened those already.
    OwnFat,
}

pub(super) struct Proxies<T> {
    pub pairing: Pairing,
    pub pace: Pace,
    // By slot.
    pub homes: Arena<Home>,
    pub tags: Tags,
    /// A fast body has a marker.
    pub fat: Arena<FatBox<T>>,
    pub tight: Arena<Corners<T>>,
    pub velocities: Arena<[T; 4]>,
    pub trees: [LazyBvh<T>; 3],
    /// In order of slot.
    pub half_spaces: Vec<HalfSpace>,
    /// The slots that keep their links, and whose links are out of date.
    pub escaped: BitSet,
    /// The bodies that don't keep their links.
    pub fast: BitSet,
    /// The slots that have had another home, tag or body since the last update.
    pub newcomers: BitSet,
    /// By slot, each `pairing_box` of the last update that isn't shared, if that update rebuilt. That of
    /// a box that has come since is unknown.
    pub before: Vec<Corners<T>>,
}

clone_by_field!([T: Clone] Proxies<T>: pairing, pace, homes, tags, fat, tight, velocities, trees, half_spaces, escaped, fast, newcomers, before);

impl<T: Scalar> Proxies<T> {
    pub fn new(pairing: Pairing) -> Self {
        let (homes, tags, fat, tight, velocities, half_spaces, escaped, fast, newcomers, before) = Default::default();
        let trees = [0, SHARED, 0].map(LazyBvh::new);
        Self {
            pairing,
            pace: Pace::default(),
            homes,
            tags,
            fat,
            tight,
            velocities,
            trees,
            half_spaces,
            escaped,
            fast,
            newcomers,
            before,
        }
    }

    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        self.pairing == Pairing::Exact
    }

    pub fn make_room(&mut self, slot: u32) {
        self.homes.extend_to(slot, || Home::None);
        self.tags.extend_to(slot, || Tag::OPEN);
        self.fat.extend_to(slot, FatBox::none);
        if self.is_exact() {
            self.tight.extend_to(slot, Corners::unknown);
            self.velocities.extend_to(slot, || [T::NIL; 4]);
        }
    }

    /// Files a body. `last_move` is how far it has just moved, if it was here before.
    #[inline(never)]
    pub fn put(
        &mut self,
        slot: u32,
        footprint: &Footprint<T>,
        tag: Tag,
        moves: bool,
        last_move: Option<Corners<T>>,
        dt: T,
    ) {
        if self.tags[slot] != tag {
            self.take(slot);
            self.tags[slot] = tag;
        }
        match footprint {
            Footprint::Box { moving, swept } if self.fat[slot].holds(swept) => {
                if self.is_exact() {
                    (self.tight[slot], self.velocities[slot]) = (Corners::of(&moving.aabb), padded(moving.velocity));
                }
            }
            Footprint::Box { moving, swept } => {
                let heading = || Corners::of(&Aabb::at(moving.velocity.map(|v| v * dt)));
                let is_good = self.escape(slot, &Escape::new(moving, swept, last_move.unwrap_or_else(heading)), dt);
                debug_assert!(is_good, "a checked body has a good box");
            }
            Footprint::Wild(aabb) => self.file(slot, Home::Fast, FatBox::marker(Corners::of(aabb))),
            &Footprint::Plane(plane) => self.put_plane(slot, plane, moves),
        }
    }

    /// Gives a body a new fat box, or none if it is fast. If its box is bad, does nothing and says so.
    #[inline(never)]
    pub fn escape(&mut self, slot: u32, escape: &Escape<T>, dt: T) -> bool {
        baseline!(simd => self.escape_with(simd, slot, escape, dt))
    }

    #[inline(always)]
    fn escape_with<S: Simd>(&mut self, simd: S, slot: u32, escape: &Escape<T>, dt: T) -> bool {
        let Escape { during, swept, velocity, last_move } = escape;
        if !swept.is_valid(simd) {
            return false;
        }
        self.trees[0].kept().inspect(|tree| tree.prefetch_leaf(slot));
        let mut loose = false;
        if self.is_exact() {
            if slot < SHARED {
                self.pace.count(slot, &self.tight[slot], during, true);
                loose = self.pace.rebuilds || self.pace.may_start();
            }
            (self.tight[slot], self.velocities[slot]) = (*during, *velocity);
        }
        let is_at_rest = || last_move.aabb() == Aabb::at([T::NIL; 3]);
        let (home, fat) = if escape.is_fast(simd, dt) {
            (Home::Fast, FatBox::marker(*during))
        } else if self.pairing == Pairing::OwnFat {
            (Home::Slow, FatBox::new(&swept.aabb()).without_room())
        } else if slot >= SHARED && is_at_rest() {
            (Home::Slow, FatBox::new(&swept.aabb()))
        } else {
            (Home::Slow, FatBox::around(simd, swept, last_move, loose))
        };
        self.file(slot, home, fat);
        true
    }

    #[inline(never)]
    pub fn give_fat_box(&mut self, slot: u32, fat: FatBox<T>) {
        self.file(slot, Home::Slow, if self.pairing == Pairing::OwnFat { fat.without_room() } else { fat });
    }

    #[inline(always)]
    fn file(&mut self, slot: u32, home: Home, fat: FatBox<T>) {
        if self.homes[slot] == home {
            self.trees[home.tree(slot).expect("a box is filed in a tree")].shift(slot, &fat.aabb(), &self.tags);
        } else {
            self.move_home(slot, home, fat.aabb());
        }
        self.fat[slot] = fat;
        if home == Home::Slow {
            self.escaped.insert(slot);
        }
    }

    #[inline(never)]
    fn move_home(&mut self, slot: u32, home: Home, aabb: Aabb<T>) {
        self.take(slot);
        if let Some(tree) = home.tree(slot) {
            self.trees[tree].insert(slot, &aabb, &self.tags);
        }
        self.homes[slot] = home;
        self.fast.set(slot, home == Home::Fast);
        self.newcomers.insert(slot);
        if let Some(before) = self.before.get_mut(slot as usize) {
            *before = Corners::unknown();
        }
    }

    fn put_plane(&mut self, slot: u32, plane: MovingPlane, moves: bool) {
        if self.is_exact() {
            self.tight[slot] = Corners::unknown();
        }
        let half_space = HalfSpace { id: slot, plane, tag: self.tags[slot] };
        if self.homes[slot].tree(slot).is_some() {
            self.take(slot);
        }
        match self.half_spaces.binary_search_by_key(&slot, |half_space| half_space.id) {
            Ok(at) => self.half_spaces[at] = half_space,
            Err(at) => self.half_spaces.insert(at, half_space),
        }
        self.homes[slot] = if moves { Home::MovingPlane } else { Home::StillPlane };
        self.fast.set(slot, moves);
        self.escaped.set(slot, !moves);
        self.newcomers.insert(slot);
    }

    /// Does nothing if the slot has no home.
    pub fn take(&mut self, slot: u32) {
        match self.homes[slot] {
            Home::None => return,
            home => match home.tree(slot) {
                Some(tree) => self.trees[tree].kept_mut().into_iter().for_each(|tree| tree.remove(slot, &self.tags)),
                None => self.half_spaces.retain(|half_space| half_space.id != slot),
            },
        }
        (self.homes[slot], self.fat[slot]) = (Home::None, FatBox::none());
        self.escaped.remove(slot);
        self.fast.remove(slot);
        self.newcomers.remove(slot);
    }

    /// For a search. One that has lapsed is built first.
    #[inline(always)]
    pub fn tree(&self, number: usize) -> &DynamicBvh<T> {
        self.tree_for(Reader::Search, number)
    }

    #[inline(always)]
    pub fn tree_for(&self, reader: Reader, number: usize) -> &DynamicBvh<T> {
        // The pool's other jobs may be readers that wait for this one.
        self.trees[number].get(reader, |tree| self.refill(tree, number, split::order_alone))
    }

    /// Builds the trees of fat boxes that lapsed while they were loaded.
    pub fn end_load(&mut self) {
        for number in 0..self.trees.len() {
            if self.trees[number].end_load() && number != FAST_TREE {
                // Nobody else can be reading it, so the pool may help.
                self.trees[number].get(Reader::Search, |tree| self.refill(tree, number, split::order));
            }
        }
    }

    #[inline(never)]
    fn refill(&self, tree: &mut DynamicBvh<T>, number: usize, order: fn(&mut [Proxy<T>])) {
        let base = if number == part_of(SHARED) { SHARED } else { 0 };
        let slots = (base..self.homes.end(base)).chain(self.fast.part(SHARED).filter(|_| number == FAST_TREE));
        let members = slots.filter(|&slot| self.homes[slot].tree(slot) == Some(number));
        tree.refill(base, order, &mut members.map(|slot| (slot, self.fat[slot].aabb())), &self.tags);
    }

    /// Whether the slow bodies that aren't fixed go through the grid together with the fast ones.
    #[inline(always)]
    pub fn all_are_movers(&self) -> bool {
        self.is_exact() && self.pace.rebuilds
    }

    /// The trees of the bodies that keep their links.
    #[inline(always)]
    pub fn slow_trees(&self) -> impl Iterator<Item = &DynamicBvh<T>> + Clone {
        (usize::from(self.all_are_movers())..FAST_TREE).map(|number| self.tree(number))
    }

    /// A box whose overlap with another body's is enough to link the two, if they may meet.
    #[inline(always)]
    pub fn pairing_box(&self, slot: u32) -> &Corners<T> {
        if self.is_exact() { &self.tight[slot] } else { self.fat[slot].corners() }
    }

    /// Pairs must be exact, and the body no half-space.
    #[inline(always)]
    pub fn moving_box(&self, slot: u32) -> MovingBox<T> {
        let [x, y, z, _] = self.velocities[slot];
        MovingBox { aabb: self.tight[slot].aabb(), velocity: [x, y, z] }
    }

    /// What stands for the body in the swept test. Pairs must be exact.
    #[inline(always)]
    pub fn bounds(&self, slot: u32) -> SweptBounds<T> {
        let moving = self.moving_box(slot);
        if moving.aabb.min[0] <= moving.aabb.max[0] {
            return SweptBounds::Box(moving);
        }
        SweptBounds::Plane(HalfSpace::find(&self.half_spaces, slot).expect("a body with no box is a half-space").plane)
    }

    /// Whether two linked bodies are a pair, unless the caller's predicate refuses them.
    #[inline(always)]
    pub fn touch(&self, [a, b]: [u32; 2], dt: T) -> bool {
        if !self.is_exact() {
            return true;
        }
        match (self.bounds(a), self.bounds(b)) {
            (SweptBounds::Box(a), SweptBounds::Box(b)) if a.velocity == b.velocity => a.aabb.overlaps(&b.aabb),
            (a, b) => a.overlap(&b, dt.widen()).is_some(),
        }
    }

    pub fn bytes(&self) -> usize {
        let by_slot = self.homes.bytes() + self.tags.bytes() + self.fat.bytes();
        let others = buffer::bytes(&self.half_spaces)
            + self.escaped.bytes()
            + self.fast.bytes()
            + self.newcomers.bytes()
            + buffer::bytes(&self.before);
        let trees: usize = self.trees.iter().map(LazyBvh::bytes).sum();
        by_slot + self.tight.bytes() + self.velocities.bytes() + trees + others
    }
}
