//! Finds the pairs of the bodies that keep no links, afresh at each update. Those are the ones that
//! are too fast for a fat box or, while it [rebuilds](super::pace), all that aren't fixed.
//!
//! Among themselves they use the sorted grid, which takes out the velocity that they share. Through
//! the other bodies each follows its path. Only those that pass the swept test are linked.

use super::footprint::is_fast;
use super::proxies::{FAST_TREE, Home};
use super::scratch::{Edits, Scratch, Worker};
use super::search::Step;
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Bounded, Filter, Pair, Scalar, Tag};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::probe::{Path, ShapeCast};
use crate::spatial::scene::frame::Frame;
use crate::support::arena::SHARED;
use crate::support::buffer;
use crate::support::collect::{batched, collect};
use crate::support::simd::inlined;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use nalgebra::Vector3;

const BODIES_PER_TASK: usize = threshold(256, 2);
/// What following a path costs, in the units of [`Threads::for_work`].
const PATH_COST: usize = 10;
/// How many pairs ahead memory is fetched.
const AHEAD: usize = 12;
/// Scanning a list for each of its pairs is quadratic, so longer ones are sorted.
const LONGEST_SCANNED: usize = threshold(256, 4);

/// A body as the grid takes it.
struct Mover<'a, T> {
    moving: MovingBox<T>,
    tag: &'a Tag,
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
    /// `bounds` gives what stands for a body in the swept test.
    #[inline(never)]
    pub fn search_fast(&self, bounds: &dyn Fn(u32) -> SweptBounds<T>, scratch: &mut Scratch<T>) -> Result<()> {
        self.list_movers(bounds, scratch);
        let Scratch { workers, fast, fast_boxes, grid, fast_pairs, near, .. } = scratch;
        let (proxies, dt) = (self.proxies, self.dt.widen());
        // Those that aren't fast come first, and mostly have one tag.
        let slow = fast.len() - fast_boxes.len();
        let usual = proxies.trees[0].root().filter(|root| !root.mixed).map(|root| &root.tag);
        let mover = inlined(
            #[inline(always)]
            |at: usize| match at.checked_sub(slow) {
                Some(fast_at) => Mover { moving: fast_boxes[fast_at], tag: &proxies.tags[fast[at]] },
                None => Mover {
                    moving: proxies.moving_box(fast[at]),
                    tag: usual.unwrap_or_else(|| &proxies.tags[fast[at]]),
                },
            },
        );
        if self.still {
            grid.populate_with(fast.len(), mover)
        } else {
            grid.populate_swept_with(fast.len(), mover, self.dt)
        }?;
        // Sleepers may be among them, whose pairs a predicate has refused.
        let most_pairs = if proxies.pace.rebuilds { usize::MAX } else { self.budget.most_pairs };
        grid.query_pairs_capped(fast_pairs, most_pairs.min(self.budget.most_links))?;
        buffer::reserve_generously(&mut workers.first.edits.kept, fast_pairs.len() + near.len());
        let threads = Threads::for_work(2 * fast_pairs.len());
        if fast.iter().zip(0..).any(|(&slot, at)| slot != at) {
            fast_pairs.iter_mut().for_each(|pair| *pair = Pair { i: fast[pair.i as usize], j: fast[pair.j as usize] });
        }
        workers.share(threads, fast_pairs.len(), &|worker, range| self.look_up(&fast_pairs[range], &mut worker.edits));

        let roots = proxies.slow_trees().iter().filter_map(|tree| tree.root());
        let around = roots.map(|root| root.bounds).reduce(|a, b| a.union(&b));
        let tasks = around.map_or(0, |_| fast.len().div_ceil(BODIES_PER_TASK));
        let is_near = |&at: &usize| !self.still || around.is_some_and(|around| around.overlaps(&mover(at).moving.aabb));
        collect(Threads::for_work(PATH_COST * fast.len()), tasks, self.budget.most_links, near, &|task, sink| {
            let mut range = (task * BODIES_PER_TASK..fast.len().min((task + 1) * BODIES_PER_TASK)).filter(is_near);
            batched([0; 2], sink, |emit| {
                range.try_for_each(|at| self.follow(&mover(at), &mut |slot| emit([at as u32, slot])))
            })
        })?;
        let edits = &mut workers.first.edits;
        for &[at, slot] in near.iter() {
            if SweptBounds::Box(mover(at as usize).moving).overlap(&bounds(slot), dt).is_some() {
                self.keep([fast[at as usize], slot], edits);
            }
        }
        for half_space in &proxies.half_spaces {
            let reaches = |&at: &usize| {
                mover(at).tag.allows(&half_space.tag) && half_space.plane.overlap(&mover(at).moving, dt).is_some()
            };
            (0..fast.len()).filter(reaches).for_each(|at| self.keep([fast[at], half_space.id], edits));
            if proxies.homes[half_space.id] == Home::MovingPlane || (proxies.pace.rebuilds && half_space.id < SHARED) {
                self.under_plane(half_space, &mut |slot| {
                    if SweptBounds::Plane(half_space.plane).overlap(&bounds(slot), dt).is_some() {
                        self.keep([half_space.id, slot], edits);
                    }
                });
            }
            if edits.touching.len() + edits.apart.len() + edits.crowded.len() > self.budget.most_links {
                return Err(Error::CapExceeded { cap: self.budget.most_links });
            }
        }
        self.look_up_crowded(&mut workers.first);
        self.drop_the_rest(scratch);
        Ok(())
    }

    fn list_movers(
        &self,
        bounds: &dyn Fn(u32) -> SweptBounds<T>,
        Scratch { leaves, fast, fast_boxes, .. }: &mut Scratch<T>,
    ) {
        let proxies = self.proxies;
        fast.clear();
        fast_boxes.clear();
        if proxies.pace.rebuilds {
            buffer::reserve(fast, proxies.homes.own().len());
            fast.extend((0..).zip(proxies.homes.own()).filter(|(_, home)| **home == Home::Slow).map(|(slot, _)| slot));
        }
        for slot in proxies.fast.iter() {
            if let SweptBounds::Box(moving) = bounds(slot) {
                fast.push(slot);
                fast_boxes.push(moving);
                leaves[FAST_TREE].insert(proxies.trees[FAST_TREE].place(slot).node);
            }
        }
    }

    fn look_up(&self, slots: &[Pair], edits: &mut Edits) {
        for (at, pair) in slots.iter().enumerate() {
            if let Some(far) = slots.get(at + 2 * AHEAD) {
                self.links.prefetch_head(far.i);
                self.links.prefetch_list(slots[at + AHEAD].i);
            }
            self.keep([pair.i, pair.j], edits);
        }
    }

    #[inline(always)]
    fn keep(&self, slots: [u32; 2], edits: &mut Edits) {
        if slots.iter().all(|&slot| self.links.count(slot) > LONGEST_SCANNED) {
            edits.crowded.push(slots);
        } else {
            self.note(slots, self.links.between(slots[0], slots[1]), edits);
        }
    }

    /// Sorts each long list once, for all the pairs that start with its body.
    fn look_up_crowded(&self, Worker { edits, sorted, .. }: &mut Worker) {
        let mut crowded = core::mem::take(&mut edits.crowded);
        crowded.sort_unstable();
        for pairs in crowded.chunk_by(|a, b| a[0] == b[0]) {
            sorted.clear();
            sorted.extend(self.links.of(pairs[0][0]));
            sorted.sort_unstable();
            for &slots in pairs {
                let place = sorted.binary_search_by_key(&slots[1], |&(partner, _)| partner);
                self.note(slots, place.ok().map(|at| sorted[at].1), edits);
            }
        }
        edits.crowded = crowded;
    }

    #[inline(always)]
    fn note(&self, slots: [u32; 2], link: Option<u32>, edits: &mut Edits) {
        match link {
            Some(link) => edits.kept.push(link),
            None if self.is_awake(slots) => edits.touching.push(slots),
            None => edits.apart.push(slots),
        }
    }

    /// Those with a removed body are left to the update.
    fn drop_the_rest(&self, Scratch { workers, marked_links: kept, .. }: &mut Scratch<T>) {
        let (edits, links, homes) = (&mut workers.first.edits, self.links, &self.proxies.homes);
        kept.clear();
        edits.kept.iter().for_each(|&link| kept.insert(link));
        let is_live = |&link: &u32| {
            let [a, b] = links.all[link as usize].slots;
            a != b && homes[a] != Home::None && homes[b] != Home::None
        };
        if self.proxies.pace.rebuilds {
            edits.dropped.extend(kept.others_below(links.all.len() as u32).filter(is_live));
        } else {
            edits.dropped.extend(links.of_any(&self.proxies.fast).filter(|&link| !kept.contains(link)).filter(is_live));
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
        let mut near = trees.iter().filter(|tree| tree.root().is_some_and(|root| root.bounds.overlaps(&swept)));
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
