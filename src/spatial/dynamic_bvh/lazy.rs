//! A tree that is not edited while building it anew is cheaper.
//!
//! It then *lapses*, and whoever needs it next builds it. That happens in three cases:
//!
//! - It is being *loaded*: it was small, has doubled, and no query has read it for many steps.
//! - Nobody has read it for several steps, and no query for many.
//! - Many members *leap* far from their leaves in step after step, as in a convoy. A leap costs several
//!   times a member's share of a build.
//!
//! One step's edits never make a large tree lapse, so queries after a sudden change find it ready.

use super::tree::{DynamicBvh, Tags};
use crate::geometry::{Aabb, Scalar};
use crate::support::arena::{SHARED, clone_by_field};
use crate::support::lapsing::Lapsing;
use crate::support::threshold::threshold;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A build costs as much as a leap of one member in so many.
const MEMBERS_PER_LEAP: usize = 6;
const FEWEST_LEAPS: usize = threshold(32, 1);
/// A build costs as much as so many steps in which a good share of the members shift.
const STEPS_AFTER_SEARCH: u8 = threshold(5, 2) as u8;
/// A build is a hitch for a game, which asks now and then.
const STEPS_AFTER_QUERY: u8 = threshold(251, 3) as u8;
/// A smaller tree is always kept.
const FEWEST_MEMBERS: usize = threshold(512, 2);

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Search,
    Query,
}

pub(crate) struct LazyBvh<T> {
    tree: Lapsing<DynamicBvh<T>>,
    /// Whether it has lapsed for a load that has not been finished.
    loading: bool,
    /// Since the step began, or since they last came to the cost of a build.
    leaps: usize,
    /// Whether they did in this step, and in the last.
    stormy: bool,
    was_stormy: bool,
    /// How many steps, with this one, may end before it lapses.
    steps_left: Countdown,
}

struct Countdown(AtomicU8);

impl Clone for Countdown {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

clone_by_field!([T: Clone] LazyBvh<T>: tree, loading, leaps, stormy, was_stormy, steps_left);

impl<T: Scalar> LazyBvh<T> {
    pub fn new(base: u32) -> Self {
        let (loading, leaps, stormy, was_stormy) = Default::default();
        let steps_left = Countdown(STEPS_AFTER_SEARCH.into());
        Self { tree: Lapsing::new(DynamicBvh::new(base)), loading, leaps, stormy, was_stormy, steps_left }
    }

    /// `None` while it has lapsed. Edits need not be made then.
    #[inline(always)]
    pub fn kept(&self) -> Option<&DynamicBvh<T>> {
        self.tree.current()
    }

    #[inline(always)]
    pub fn kept_mut(&mut self) -> Option<&mut DynamicBvh<T>> {
        self.tree.current_mut()
    }

    /// If it has lapsed, `refill` is called first.
    #[inline(always)]
    pub fn get(&self, reader: Reader, refill: impl FnOnce(&mut DynamicBvh<T>)) -> &DynamicBvh<T> {
        let steps = match reader {
            Reader::Search => STEPS_AFTER_SEARCH,
            Reader::Query => STEPS_AFTER_QUERY,
        };
        // Threads share the line for as long as none writes to it.
        if self.steps_left.0.load(Relaxed) < steps {
            self.steps_left.0.fetch_max(steps, Relaxed);
        }
        self.tree.get(refill)
    }

    pub fn insert(&mut self, id: u32, aabb: &Aabb<T>, tags: &Tags) {
        let Some(tree) = self.tree.current_mut() else { return };
        tree.insert(id, aabb, tags);
        let is_loaded = tree.settled < FEWEST_MEMBERS && tree.len >= FEWEST_MEMBERS && tree.is_new(2);
        if is_loaded && *self.steps_left.0.get_mut() <= STEPS_AFTER_SEARCH {
            self.loading = true;
            self.tree.lapse();
        }
        if let Some(tree) = self.tree.current_mut() {
            // Queries may come before the update does.
            tree.rebuild_if_new(2, tags);
        }
    }

    /// Says whether it was being loaded. The caller then builds it, so that no later step or clone has to.
    pub fn end_load(&mut self) -> bool {
        core::mem::take(&mut self.loading)
    }

    #[inline(always)]
    pub fn shift(&mut self, id: u32, aabb: &Aabb<T>, tags: &Tags) {
        if let Some(tree) = self.tree.current_mut()
            && !tree.shift(id, aabb)
        {
            self.leap(id, aabb, tags);
        }
    }

    #[inline(never)]
    fn leap(&mut self, id: u32, aabb: &Aabb<T>, tags: &Tags) {
        let Some(tree) = self.tree.current_mut() else { return };
        tree.leap(id, aabb, tags);
        self.leaps += 1;
        if self.leaps > tree.len / MEMBERS_PER_LEAP + FEWEST_LEAPS {
            (self.leaps, self.stormy) = (0, true);
            if self.was_stormy {
                self.lapse();
            }
        }
    }

    fn lapse(&mut self) {
        // Clones would each have to build a shared tree for themselves.
        if self.kept().is_some_and(|tree| tree.len >= FEWEST_MEMBERS && tree.base != SHARED) {
            self.tree.lapse();
        }
    }

    pub fn end_step(&mut self) {
        let steps_left = self.steps_left.0.get_mut();
        *steps_left = steps_left.saturating_sub(1);
        if *steps_left == 0 {
            self.lapse();
        }
        self.was_stormy = self.stormy;
        (self.leaps, self.stormy) = (0, self.kept().is_none());
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes(DynamicBvh::bytes)
    }
}
