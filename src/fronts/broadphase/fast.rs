//! Finds the pairs of the bodies that are too fast for a fat box, afresh at each update.
//!
//! Among themselves they use the sorted grid, which takes out the velocity that they share. Through
//! the slow bodies each follows its path. Only those that pass the swept test are linked.

use super::proxies::{FAST_TREE, Home};
use super::scratch::{FastBody, Scratch};
use super::search::Step;
use crate::error::Result;
use crate::geometry::Scalar;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::probe::{Path, ShapeCast};
use crate::spatial::scene::frame::Frame;
use crate::support::collect::{batched, collect};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};

const BODIES_PER_TASK: usize = threshold(256, 2);
/// What following a path costs, in the units of [`Threads::for_work`].
const PATH_COST: usize = 40;

impl<T: Scalar> Step<'_, T> {
    /// `bounds` gives what stands for a body in the swept test.
    #[inline(never)]
    pub fn search_fast(&self, bounds: &dyn Fn(u32) -> SweptBounds<T>, scratch: &mut Scratch<T>) -> Result<()> {
        let Scratch { workers, leaves, marked_links: kept, fast, grid, fast_pairs, near, .. } = scratch;
        let (proxies, edits, dt) = (self.proxies, &mut workers.first.edits, self.dt.widen());
        fast.clear();
        for slot in proxies.fast.iter() {
            if let SweptBounds::Box(moving) = bounds(slot) {
                fast.push(FastBody { moving, tag: proxies.tags[slot], slot });
                leaves[FAST_TREE].insert(proxies.trees[FAST_TREE].place(slot).node);
            }
        }
        grid.populate_swept(fast, self.dt)?;
        grid.query_pairs_capped(fast_pairs, self.budget.most_pairs.min(self.budget.most_links))?;
        let (threads, tasks) = (Threads::for_work(PATH_COST * fast.len()), fast.len().div_ceil(BODIES_PER_TASK));
        collect(threads, tasks, self.budget.most_links, near, &|task, sink| {
            let mut bodies = (0..).zip(&*fast).skip(task * BODIES_PER_TASK).take(BODIES_PER_TASK);
            batched([0; 2], sink, |emit| {
                bodies.try_for_each(|(at, body)| self.follow(body, &mut |slot| emit([at, slot])))
            })
        })?;

        kept.clear();
        let mut keep = |a: u32, b: u32| match self.links.between(a, b) {
            Some(link) => kept.insert(link),
            None => edits.touching.push([a, b]),
        };
        fast_pairs.iter().for_each(|pair| keep(fast[pair.i as usize].slot, fast[pair.j as usize].slot));
        for (body, slot) in near.iter().map(|&[at, slot]| (&fast[at as usize], slot)) {
            if SweptBounds::Box(body.moving).overlap(&bounds(slot), dt).is_some() {
                keep(body.slot, slot);
            }
        }
        for half_space in &proxies.half_spaces {
            let reaches = |body: &&FastBody<T>| {
                body.tag.allows(&half_space.tag) && half_space.plane.overlap(&body.moving, dt).is_some()
            };
            fast.iter().filter(reaches).for_each(|body| keep(body.slot, half_space.id));
            if proxies.homes[half_space.id] == Home::MovingPlane {
                self.under_plane(half_space, &mut |slot| {
                    if SweptBounds::Plane(half_space.plane).overlap(&bounds(slot), dt).is_some() {
                        keep(half_space.id, slot);
                    }
                });
            }
        }
        let is_present =
            |&link: &u32| self.links.all[link as usize].slots.iter().all(|&slot| proxies.homes[slot] != Home::None);
        edits.dropped.extend(self.links.of_any(&proxies.fast).filter(|&link| !kept.contains(link)).filter(is_present));
        Ok(())
    }

    /// Visits at least the slow bodies that may meet it, and whose fat box it passes through.
    fn follow(&self, body: &FastBody<T>, visit: &mut dyn FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let (frame, trees) = (Frame::at_rest(self.dt), &self.proxies.trees[..FAST_TREE]);
        let swept = frame.sweep(&body.moving).0;
        let mut near = trees.iter().filter(|tree| tree.root().is_some_and(|root| root.bounds.overlaps(&swept)));
        near.try_for_each(|tree| {
            let wanted = |tag: &_| body.tag.allows(tag);
            let mut allowed = |slot| if wanted(&self.proxies.tags[slot]) { visit(slot) } else { Continue(()) };
            if Path::can_hold(&body.moving.aabb) {
                tree.search(&ShapeCast::new(frame.path(&body.moving), T::one()), &wanted, &mut allowed)
            } else {
                tree.search(&swept, &wanted, &mut allowed)
            }
        })
    }
}
