//! A tree that is not edited while building it anew is cheaper.
//!
//! It then *lapses*, and whoever needs it next builds it. That happens in two cases:
//!
//! - It has been edited for several steps, and nobody has read it.
//! - Many members *leap* far from their leaves in step after step, as in a convoy. A leap costs several
//!   times a member's share of a build.
//!
//! One step's edits never make it lapse, so queries after a sudden change find it ready.

use super::tree::{DynamicBvh, Tags};
use crate::geometry::{Aabb, Scalar};
use crate::support::arena::{SHARED, clone_by_field};
use crate::support::lapsing::Lapsing;
use crate::support::threshold::threshold;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A build costs as much as a leap of one member in so many.
const MEMBERS_PER_LEAP: usize = 6;
const FEWEST_LEAPS: usize = threshold(32, 1);
/// A build costs as much as so many steps in which a good share of the members shift.
const MOST_UNREAD_STEPS: u8 = threshold(4, 1) as u8;
/// A smaller tree is always kept.
const FEWEST_MEMBERS: usize = threshold(512, 2);

pub(crate) struct LazyBvh<T> {
    tree: Lapsing<DynamicBvh<T>>,
    /// Since the step began, or since they last came to the cost of a build.
    leaps: usize,
    /// Whether they did in this step, and in the last.
    stormy: bool,
    was_stormy: bool,
    /// Whether it was read in this step, and for how many steps before that it wasn't.
    was_read: Flag,
    unread_steps: u8,
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Clone for Flag {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

clone_by_field!([T: Clone] LazyBvh<T>: tree, leaps, stormy, was_stormy, was_read, unread_steps);

impl<T: Scalar> LazyBvh<T> {
    pub fn new(base: u32) -> Self {
        let (leaps, stormy, was_stormy, was_read, unread_steps) = Default::default();
        Self { tree: Lapsing::new(DynamicBvh::new(base)), leaps, stormy, was_stormy, was_read, unread_steps }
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

    /// If it has lapsed, it is built from `members`.
    #[inline(always)]
    pub fn get(&self, mut members: impl Iterator<Item = (u32, Aabb<T>)>, tags: &Tags) -> &DynamicBvh<T> {
        // Threads share the line for as long as none writes to it.
        if !self.was_read.0.load(Relaxed) {
            self.was_read.0.store(true, Relaxed);
        }
        self.tree.get(|tree| tree.refill(&mut members, tags))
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
        let was_read = core::mem::take(self.was_read.0.get_mut());
        self.unread_steps = if was_read { 0 } else { self.unread_steps.saturating_add(1) };
        if self.unread_steps >= MOST_UNREAD_STEPS {
            self.lapse();
        }
        self.was_stormy = self.stormy;
        (self.leaps, self.stormy) = (0, self.kept().is_none());
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes(DynamicBvh::bytes)
    }
}
