//! What every way of finding links reads, and the tests that they share.

use super::budget::Budget;
use super::links::Links;
use super::proxies::Proxies;
use super::scratch::Edits;
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Scalar};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::dynamic_bvh::node::Node;
use crate::spatial::scene::contents::HalfSpace;
use crate::spatial::scene::frame::padded;
use crate::support::bit_set::BitSet;
use crate::support::simd::set_lanes;
use core::ops::ControlFlow::Continue;

/// Following a body's list costs as much for each link, and for the body, as sifting so many links.
const LIST_COST: usize = 5;

/// What the stages of an update read. It has neither keys nor bodies, so threads can share it.
pub(super) struct Step<'a, T> {
    pub proxies: &'a Proxies<T>,
    pub links: &'a Links,
    pub awake: &'a BitSet,
    pub budget: &'a Budget,
    pub dt: T,
    /// Whether no body travels.
    pub still: bool,
}

impl<T: Scalar> Step<'_, T> {
    #[inline(always)]
    pub fn is_awake(&self, [a, b]: [u32; 2]) -> bool {
        self.awake.contains(a) || self.awake.contains(b)
    }

    /// Whether following these bodies' lists finds their links sooner than sifting all links does.
    #[inline]
    pub fn lists_are_cheaper(&self, bodies: &BitSet) -> bool {
        let slots = self.proxies.homes.end(0).max(1) as usize;
        bodies.len().saturating_mul(LIST_COST * (1 + 2 * self.links.len / slots)) < self.links.all.len()
    }

    /// Stops a search before it fills the memory.
    pub fn check_room(&self, edits: &Edits) -> Result<()> {
        let cap = self.budget.most_links;
        if edits.found() > cap { Err(Error::CapExceeded { cap }) } else { Ok(()) }
    }

    /// Whether a body in this fat box could touch the half-space.
    pub fn reaches(&self, plane: &MovingPlane, aabb: &Aabb<T>) -> bool {
        plane.tilt > 0.0 || plane.overlap(&MovingBox::still(padded(aabb)), self.dt.widen()).is_some()
    }

    /// Visits the slow bodies that may meet the half-space, and whose fat box it reaches.
    #[inline(never)]
    pub fn under_plane(&self, HalfSpace { plane, tag, .. }: &HalfSpace, visit: &mut dyn FnMut(u32)) {
        let test = |node: &Node<T>| {
            set_lanes(node.lanes())
                .fold(0, |mask, lane| mask | u32::from(self.reaches(plane, &node.aabb(lane))) << lane)
        };
        for tree in self.proxies.slow_trees() {
            let _ = tree.descend(test, &|other| other.allows(tag), &mut |slot| {
                if self.proxies.tags[slot].allows(tag) {
                    visit(slot);
                }
                Continue(())
            });
        }
    }
}
