//! Where each body is filed. Every edit is filed at once, so a query never sees a stale place.

use super::fat_box::{Corners, FatBox, Move};
use super::footprint::{Footprint, is_fast};
use super::pace::Pace;
use crate::geometry::{Aabb, RigidBody, RoughBounds, Scalar, Tag};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::dynamic_bvh::tree::{DynamicBvh, Tags};
use crate::spatial::scene::frame::Frame;
use crate::spatial::scene::populate::HalfSpace;
use crate::support::arena::{Arena, SHARED, clone_by_field, part_of};
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::simd::prefetch;
use alloc::vec::Vec;
use core::array::from_fn;
use fearless_simd::Simd;

/// Bodies are mostly set in order of slot, and memory is fetched so many ahead.
pub(super) const AHEAD: usize = 16;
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
    /// Whether its links last until it or its partner escapes. The others' are found at each update.
    #[inline(always)]
    pub fn keeps_links(self) -> bool {
        matches!(self, Self::Slow | Self::StillPlane)
    }

    fn tree(self, slot: u32) -> Option<usize> {
        match self {
            Self::Slow => Some(part_of(slot)),
            Self::Fast => Some(FAST_TREE),
            _ => None,
        }
    }
}

pub(super) struct Proxies<T> {
    /// Whether pairs are exact. Only then are `tight` and `velocities` kept.
    pub exact: bool,
    /// Whether a fat box is just its body's swept box, as the caller has fattened that already.
    pub snug: bool,
    pub pace: Pace,
    // By slot.
    pub homes: Arena<Home>,
    pub tags: Tags,
    pub fat: Arena<FatBox<T>>,
    pub tight: Arena<Corners<T>>,
    velocities: Arena<[T; 3]>,
    pub trees: [DynamicBvh<T>; 3],
    /// In order of slot.
    pub half_spaces: Vec<HalfSpace>,
    /// The slots that keep their links, and whose links are out of date.
    pub escaped: BitSet,
    /// The bodies that don't keep their links.
    pub fast: BitSet,
}

clone_by_field!([T: Clone] Proxies<T>: exact, snug, pace, homes, tags, fat, tight, velocities, trees, half_spaces, escaped, fast);

impl<T: Scalar> Proxies<T> {
    pub fn new(exact: bool, snug: bool) -> Self {
        let (homes, tags, fat, tight, velocities, half_spaces, escaped, fast) = Default::default();
        let trees = [0, SHARED, 0].map(DynamicBvh::new);
        Self {
            exact,
            snug,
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
        }
    }

    pub fn make_room(&mut self, slot: u32) {
        self.homes.extend_to(slot, || Home::None);
        self.tags.extend_to(slot, || Tag::OPEN);
        self.fat.extend_to(slot, FatBox::none);
        if self.exact {
            self.tight.extend_to(slot, Corners::unknown);
            self.velocities.extend_to(slot, || [T::NIL; 3]);
        }
    }

    /// Takes note of a footprint if it is within the fat box of a slot that isn't shared, and then
    /// gives `moves`, which must be as it was.
    #[inline(always)]
    pub fn nudge(&mut self, slot: u32, footprint: &Footprint<T>, moves: bool) -> Option<bool> {
        let Footprint::Box { moving, swept } = footprint else { return None };
        if !self.own_fat_box(slot)?.holds(swept) {
            return None;
        }
        if let Some(tight) = self.tight.own_mut().get_mut(slot as usize) {
            if self.pace.counts_all {
                self.pace.count(&tight.aabb(), &moving.aabb);
            }
            *tight = Corners::of(&moving.aabb);
            if moves {
                self.velocities.own_mut()[slot as usize] = moving.velocity;
            }
        }
        Some(moves)
    }

    #[inline(never)]
    pub fn nudge_rigid(&mut self, slot: u32, body: &RigidBody<T>, moves: bool, dt: T) -> Option<bool> {
        self.nudge(slot, &Footprint::of(body, moves, dt, false), moves)
    }

    #[inline(always)]
    fn own_fat_box(&self, slot: u32) -> Option<&FatBox<T>> {
        let fat = self.fat.own().get(slot as usize)?;
        prefetch(core::ptr::from_ref(fat).wrapping_add(AHEAD));
        Some(fat)
    }

    /// If the body is good and within the fat box of a slot that isn't shared, whether it moves.
    #[inline(always)]
    pub fn holds_roughly<S: Simd>(&self, simd: S, slot: u32, body: &RigidBody<T>, dt: T) -> Option<bool> {
        let (fat, rough) = (self.own_fat_box(slot)?, RoughBounds::of(simd, body, dt)?);
        fat.holds_lanes(simd, rough.swept).then_some(rough.moves)
    }

    /// Files a body. `last_move` is how far it has just moved, if it was here before.
    #[inline(never)]
    pub fn put(
        &mut self,
        slot: u32,
        footprint: &Footprint<T>,
        tag: Tag,
        moves: bool,
        last_move: Option<Move<T>>,
        dt: T,
    ) {
        if self.tags[slot] != tag {
            self.take(slot);
            self.tags[slot] = tag;
        }
        match footprint {
            Footprint::Box { moving, swept } => {
                let is_brisk = self.exact
                    && slot < SHARED
                    && last_move.is_some()
                    && self.pace.count(&self.tight[slot].aabb(), &moving.aabb);
                let loose = slot < SHARED && (self.pace.rebuilds || (is_brisk && self.pace.may_start()));
                if self.exact {
                    (self.tight[slot], self.velocities[slot]) = (Corners::of(&moving.aabb), moving.velocity);
                }
                if self.fat[slot].holds(swept) {
                } else if moves && is_fast(moving, dt) {
                    self.file(slot, Home::Fast, &moving.aabb);
                } else if self.snug
                    || (slot >= SHARED && last_move.is_none_or(|last_move| last_move == [[T::NIL; 3]; 2]))
                {
                    self.give_fat_box(slot, FatBox::new(swept));
                } else {
                    let last_move = last_move.unwrap_or_else(|| [from_fn(|a| moving.velocity[a] * dt); 2]);
                    self.give_fat_box(slot, FatBox::around(swept, last_move, loose));
                }
            }
            Footprint::Wild(aabb) => self.file(slot, Home::Fast, aabb),
            &Footprint::Plane(plane) => self.put_plane(slot, plane, moves),
        }
    }

    #[inline]
    pub fn give_fat_box(&mut self, slot: u32, fat: FatBox<T>) {
        self.file(slot, Home::Slow, &fat.aabb());
        self.fat[slot] = if self.snug { fat.without_room() } else { fat };
        self.escaped.insert(slot);
    }

    #[inline(always)]
    fn file(&mut self, slot: u32, home: Home, aabb: &Aabb<T>) {
        let tree = home.tree(slot).expect("a box is filed in a tree");
        if self.homes[slot] == home {
            return self.trees[tree].shift(slot, aabb, &self.tags);
        }
        self.take(slot);
        self.trees[tree].insert(slot, aabb, &self.tags);
        // Queries may come before the update does.
        self.trees[tree].rebuild_if_new(2, &self.tags);
        self.homes[slot] = home;
        self.fast.set(slot, home == Home::Fast);
    }

    fn put_plane(&mut self, slot: u32, plane: MovingPlane, moves: bool) {
        let half_space = HalfSpace { id: slot, plane, tag: self.tags[slot] };
        if self.homes[slot].tree(slot).is_some() {
            self.take(slot);
        }
        match self.half_spaces.binary_search_by_key(&slot, |half_space| half_space.id) {
            Ok(at) => self.half_spaces[at] = half_space,
            Err(at) => self.half_spaces.insert(at, half_space),
        }
        if self.exact {
            self.tight[slot] = Corners::unknown();
        }
        self.homes[slot] = if moves { Home::MovingPlane } else { Home::StillPlane };
        self.fast.set(slot, moves);
        self.escaped.set(slot, !moves);
    }

    /// Chooses how this update finds its pairs. If it goes back to keeping links, all are out of date.
    pub fn choose_method(&mut self, bodies: usize, fixed: usize, dt: T) {
        let rebuilt = self.pace.rebuilds;
        self.pace.choose(bodies, fixed);
        if rebuilt && !self.pace.rebuilds {
            for slot in 0..self.homes.end(0) {
                if self.homes[slot] == Home::Slow {
                    let moving = self.moving_box(slot);
                    let swept =
                        if moving.velocity == [T::NIL; 3] { moving.aabb } else { Frame::at_rest(dt).sweep(&moving).0 };
                    self.give_fat_box(slot, FatBox::around(&swept, [[T::NIL; 3]; 2], false));
                }
            }
            self.half_spaces
                .iter()
                .filter(|plane| !self.fast.contains(plane.id))
                .for_each(|plane| self.escaped.insert(plane.id));
        }
    }

    /// Does nothing if the slot has no home.
    pub fn take(&mut self, slot: u32) {
        match self.homes[slot] {
            Home::None => return,
            home => match home.tree(slot) {
                Some(tree) => self.trees[tree].remove(slot, &self.tags),
                None => self.half_spaces.retain(|half_space| half_space.id != slot),
            },
        }
        (self.homes[slot], self.fat[slot]) = (Home::None, FatBox::none());
        self.escaped.remove(slot);
        self.fast.remove(slot);
    }

    /// The trees of the bodies that keep their links.
    pub fn slow_trees(&self) -> &[DynamicBvh<T>] {
        &self.trees[usize::from(self.pace.rebuilds)..FAST_TREE]
    }

    pub fn half_space(&self, slot: u32) -> Option<&HalfSpace> {
        self.half_spaces.binary_search_by_key(&slot, |half_space| half_space.id).ok().map(|at| &self.half_spaces[at])
    }

    /// Pairs must be exact, and the body no half-space.
    #[inline(always)]
    pub fn moving_box(&self, slot: u32) -> MovingBox<T> {
        MovingBox { aabb: self.tight[slot].aabb(), velocity: self.velocities[slot] }
    }

    /// What stands for the body in the swept test. Pairs must be exact.
    #[inline(always)]
    pub fn bounds(&self, slot: u32) -> SweptBounds<T> {
        let moving = self.moving_box(slot);
        if moving.aabb.min[0] <= moving.aabb.max[0] {
            return SweptBounds::Box(moving);
        }
        SweptBounds::Plane(self.half_space(slot).expect("a body with no box is a half-space").plane)
    }

    /// Whether two linked bodies are a pair, unless the caller's predicate refuses them.
    #[inline(always)]
    pub fn touch(&self, [a, b]: [u32; 2], dt: T) -> bool {
        if !self.exact {
            return true;
        }
        match (self.bounds(a), self.bounds(b)) {
            (SweptBounds::Box(a), SweptBounds::Box(b)) if a.velocity == b.velocity => a.aabb.overlaps(&b.aabb),
            (a, b) => a.overlap(&b, dt.widen()).is_some(),
        }
    }

    pub fn bytes(&self) -> usize {
        let by_slot = self.homes.bytes() + self.tags.bytes() + self.fat.bytes();
        let others = buffer::bytes(&self.half_spaces) + self.escaped.bytes() + self.fast.bytes();
        let trees: usize = self.trees.iter().map(DynamicBvh::bytes).sum();
        by_slot + self.tight.bytes() + self.velocities.bytes() + trees + others
    }
}
