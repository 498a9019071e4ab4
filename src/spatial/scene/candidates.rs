//! Reads a scene: its own candidate pairs, and the candidates of a body from outside.

use super::contents::{HalfSpace, Member, Scene};
use super::frame::{Frame, SLOW};
use super::planes::MANY_HALF_SPACES;
use crate::geometry::{Pair, Scalar, Tag};
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::index::sections::Section;
use crate::spatial::probe::{Path, Search};
use crate::support::collect::{Sink, batched, retain};
use crate::support::simd::{prefetch, set_lanes};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow;

/// How many boxes one task tests against one half-space.
const BOXES_PER_PLANE_TASK: usize = threshold(1 << 15, 16);

/// How many of the kinetic search's pairs one task hands on, and how many at a time.
const PAIRS_PER_TASK: usize = threshold(4096, 8);
const BATCH: usize = 256;

/// More are fetched ahead of their pairs.
const MOST_CACHED_TAGS: usize = threshold(20_000, 16);

impl<T: Scalar> Scene<T> {
    pub fn threads(&self) -> Threads {
        // A scan writes little, so it pays to share sooner than a build does. BVHs and paths cost several times
        // what a level does.
        let weight = |section: &Section<T>| section.range.len() * if section.level().is_some() { 4 } else { 10 };
        Threads::for_work(self.index.sections.iter().map(weight).sum::<usize>() + self.kinetic.pairs().len())
    }

    /// Many half-spaces are work enough to share out whole.
    fn tasks_per_plane(&self) -> usize {
        let most = if self.half_spaces.len() < MANY_HALF_SPACES { usize::MAX } else { 1 };
        self.index.len().div_ceil(BOXES_PER_PLANE_TASK).min(most)
    }

    /// The index's tasks come first, then those that hand on the kinetic search's pairs, then the planes'.
    fn box_tasks(&self) -> usize {
        self.schedule.tasks() + self.kinetic.pairs().len().div_ceil(PAIRS_PER_TASK)
    }

    pub fn tasks(&self) -> usize {
        self.box_tasks() + self.half_spaces.len() * self.tasks_per_plane()
    }

    /// The half-space that the task's candidates each have, if any.
    pub fn half_space_of(&self, task: usize) -> Option<&HalfSpace> {
        task.checked_sub(self.box_tasks()).map(|task| &self.half_spaces[task / self.tasks_per_plane()])
    }

    /// The boxes that were tested before any task.
    pub fn tested(&self) -> u64 {
        self.kinetic.tested()
    }

    /// Gives the task's candidates to `sink`, and adds the boxes that it tested to `tested`.
    #[inline]
    pub fn run(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let Some(ghosts) = &self.ghosts else { return self.run_all(task, tested, sink) };
        self.run_all(task, tested, &mut |batch| sink(retain(batch, |pair| ghosts.keeps(pair))))
    }

    #[inline(never)]
    fn run_all(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        if let Some(task) = task.checked_sub(self.box_tasks()) {
            let parts = self.tasks_per_plane();
            let (HalfSpace { id, plane, tag }, part) = (&self.half_spaces[task / parts], task % parts);
            let end = if part + 1 == parts { usize::MAX } else { (part + 1) * BOXES_PER_PLANE_TASK };
            batched(Pair::FILLER, sink, |emit| {
                let mut visit = |member: Member| emit(Pair::new(*id, member.id()));
                self.under_plane(
                    (plane, tag),
                    &self.frame_for(T::NIL),
                    part * BOXES_PER_PLANE_TASK..end,
                    tested,
                    &mut visit,
                )
            })
        } else if self.tags.is_empty() {
            self.run_boxes(task, tested, sink)
        } else {
            let allowed = |pair: Pair| self.tags[pair.i as usize].allows(&self.tags[pair.j as usize]);
            self.run_boxes(task, tested, &mut |batch| {
                if self.tags.len() > MOST_CACHED_TAGS {
                    for id in batch.iter().flat_map(|pair| [pair.i, pair.j]) {
                        prefetch(self.tags.as_ptr().wrapping_add(id as usize));
                    }
                }
                sink(retain(batch, allowed))
            })
        }
    }

    fn run_boxes(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let Some(task) = task.checked_sub(self.schedule.tasks()) else {
            return self.schedule.run(&self.index, task, &self.tags, tested, sink);
        };
        let (pairs, mut batch) = (&self.kinetic.pairs()[task * PAIRS_PER_TASK..], [Pair::FILLER; BATCH]);
        pairs[..pairs.len().min(PAIRS_PER_TASK)].chunks(BATCH).try_for_each(|pairs| {
            batch[..pairs.len()].copy_from_slice(pairs);
            sink(&mut batch[..pairs.len()])
        })
    }

    fn frame_for(&self, dt: T) -> Frame<T> {
        self.frame.unwrap_or(Frame::at_rest(dt))
    }

    /// Visits, each once, at least the bodies that may meet an outsider and overlap it at some
    /// time in `[0, dt]`; exactly those boxes, if neither is swept.
    /// If anything in the scene moves, `dt` must be the scene's own step.
    #[inline(never)]
    pub fn near(
        &self,
        bounds: &SweptBounds<T>,
        tag: &Tag,
        dt: T,
        visit: &mut dyn FnMut(Member) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let frame = self.frame_for(dt).over(dt);
        let moving = match bounds {
            SweptBounds::Plane(plane) => return self.under_plane((plane, tag), &frame, 0..usize::MAX, &mut 0, visit),
            SweptBounds::Box(moving) => moving,
        };
        let still = self.frame.is_none() && dt == T::NIL;
        let (swept, motion) = if still { (moving.aabb, SLOW) } else { frame.sweep(moving) };
        let meets_all = !tag.fixed && self.filter.is_some_and(|filter| filter.allows(&tag.filter));
        let ids = self.index.boxes().ids;
        for section in self.index.sections.iter().filter(|section| self.groups.tags[section.group].allows(tag)) {
            let followed = motion >= frame.paths_from || (section.is_moving() && Path::can_hold(&moving.aabb));
            let path = if followed { frame.path(moving) } else { Path { start: swept, end: swept } };
            self.index.follow(
                section,
                &path,
                &mut Search { meets: Some(*tag), ..Search::default() },
                &mut |block, mask| {
                    let members =
                        set_lanes(mask).map(|lane| Member::Box { offset: block + lane, id: ids[block + lane] });
                    members.filter(|member| meets_all || self.tag(member.id()).allows(tag)).try_for_each(&mut *visit)
                },
            )?;
        }
        self.half_spaces
            .iter()
            .filter(|half_space| half_space.tag.allows(tag))
            .try_for_each(|half_space| visit(Member::HalfSpace(half_space)))
    }
}
