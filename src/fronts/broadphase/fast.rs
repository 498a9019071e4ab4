//! Finds the pairs of the *movers* afresh at each update. Those are the bodies that are too fast for a
//! fat box and, while exact pairs are [rebuilt](super::pace), all that aren't fixed.
//!
//! Among themselves they use the sorted grid, which takes out the velocity that they share. Through
//! the other bodies each fast one follows its path. Only those that pass the swept test are linked.

use super::footprint::is_fast;
use super::proxies::Home;
use super::rebuild::Mover;
use super::relink::BoundsOf;
use super::scratch::Scratch;
use super::step::Step;
use crate::error::Result;
use crate::geometry::Scalar;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::probe::{Path, ShapeCast};
use crate::spatial::scene::frame::Frame;
use crate::support::arena::SHARED;
use crate::support::collect::{batched, collect};
use crate::support::simd::inlined;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};

const BODIES_PER_TASK: usize = threshold(256, 2);
/// What following a path costs, in the units of [`Threads::for_work`].
const PATH_COST: usize = 10;

impl<T: Scalar> Step<'_, T> {
    #[inline(never)]
    pub fn search_fast(&self, bounds: BoundsOf<T>, scratch: &mut Scratch<T>) -> Result<()> {
        self.list_movers(bounds, scratch);
        let Scratch { workers, movers, fast_boxes, grid, grid_pairs, near, .. } = scratch;
        let (proxies, dt) = (self.proxies, self.dt.widen());
        // Those that aren't fast come first, and mostly have one tag.
        let (slow, usual) = (movers.len() - fast_boxes.len(), self.usual_tag());
        let mover = inlined(
            #[inline(always)]
            |at: usize| match at.checked_sub(slow) {
                Some(fast_at) => Mover { moving: fast_boxes[fast_at], tag: &proxies.tags[movers[at]] },
                None => Mover {
                    moving: proxies.moving_box(movers[at]),
                    tag: usual.unwrap_or_else(|| &proxies.tags[movers[at]]),
                },
            },
        );
        if self.still && fast_boxes.is_empty() {
            self.populate_still(grid, movers)
        } else if self.still {
            grid.populate_with(movers.len(), mover)
        } else {
            grid.populate_swept_with(movers.len(), mover, self.dt)
        }?;
        // Sleepers may be among them, whose pairs a predicate has refused.
        let most_pairs = if proxies.all_are_movers() { usize::MAX } else { self.budget.most_pairs };
        self.offer_grid_pairs(grid, movers, most_pairs.min(self.budget.most_links), grid_pairs, workers)?;
        self.search_fixed(&movers[..slow], workers)?;

        let has_trees = !fast_boxes.is_empty() && proxies.slow_trees().any(|tree| tree.root().is_some());
        let tasks = if has_trees { fast_boxes.len().div_ceil(BODIES_PER_TASK) } else { 0 };
        collect(
            Threads::for_work(PATH_COST * fast_boxes.len()),
            tasks,
            self.budget.most_links,
            near,
            &|task, sink| {
                let mut range = (slow + task * BODIES_PER_TASK..movers.len()).take(BODIES_PER_TASK);
                batched([0; 2], sink, |emit| {
                    range.try_for_each(|at| self.follow(&mover(at), &mut |slot| emit([at as u32, slot])))
                })
            },
        )?;
        let edits = &mut workers.first.edits;
        for &[at, slot] in near.iter() {
            if SweptBounds::Box(mover(at as usize).moving).overlap(&bounds(slot), dt).is_some() {
                self.offer([movers[at as usize], slot], edits);
            }
        }
        for half_space in &proxies.half_spaces {
            let reaches = |&at: &usize| {
                mover(at).tag.allows(&half_space.tag) && half_space.plane.overlap(&mover(at).moving, dt).is_some()
            };
            (0..movers.len()).filter(reaches).for_each(|at| self.offer([movers[at], half_space.id], edits));
            if proxies.homes[half_space.id] == Home::MovingPlane || (proxies.all_are_movers() && half_space.id < SHARED)
            {
                self.under_plane(half_space, &mut |slot| {
                    if SweptBounds::Plane(half_space.plane).overlap(&bounds(slot), dt).is_some() {
                        self.offer([half_space.id, slot], edits);
                    }
                });
            }
            self.check_room(edits)?;
        }
        Ok(())
    }

    fn list_movers(&self, bounds: BoundsOf<T>, Scratch { movers, fast_boxes, .. }: &mut Scratch<T>) {
        let proxies = self.proxies;
        movers.clear();
        fast_boxes.clear();
        if proxies.all_are_movers() {
            self.list_slow(movers);
        }
        for slot in proxies.fast.iter() {
            if let SweptBounds::Box(moving) = bounds(slot) {
                movers.push(slot);
                fast_boxes.push(moving);
            }
        }
    }

    /// Visits at least the slow bodies that may meet it, and whose fat box it passes through.
    fn follow(
        &self,
        Mover { moving, tag }: &Mover<T>,
        visit: &mut dyn FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (frame, trees) = (Frame::at_rest(self.dt), self.proxies.slow_trees());
        let swept = if self.still { moving.aabb } else { frame.sweep(moving).0 };
        let mut near = trees.filter(|tree| tree.root().is_some_and(|root| root.bounds.overlaps(&swept)));
        near.try_for_each(|tree| {
            let wanted = |other: &_| tag.allows(other);
            let mut allowed = |slot| if wanted(&self.proxies.tags[slot]) { visit(slot) } else { Continue(()) };
            if !self.still && is_fast(moving, self.dt) && Path::can_hold(&moving.aabb) {
                tree.search(&ShapeCast::new(frame.path(moving), T::one()), &wanted, &mut allowed)
            } else {
                tree.search(&swept, &wanted, &mut allowed)
            }
        })
    }
}
