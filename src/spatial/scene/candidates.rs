//! Reads a scene: its own candidate pairs, and the candidates of a body from outside.

use super::frame::{Frame, padded};
use super::populate::{HalfSpace, Scene};
use crate::geometry::{Aabb, Pair, Scalar, Tag, widen3};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::index::sections::Section;
use crate::spatial::probe::{Path, Search};
use crate::support::collect::{Sink, batched, retain};
use crate::support::simd::set_lanes;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;

/// How many boxes one task tests against one half-space.
const BOXES_PER_PLANE_TASK: usize = threshold(1 << 15, 16);

/// A body of a scene.
#[derive(Clone, Copy)]
pub(crate) enum Member<'a> {
    Box { offset: usize, id: u32 },
    HalfSpace(&'a HalfSpace),
}

impl Member<'_> {
    #[inline(always)]
    pub fn id(self) -> u32 {
        match self {
            Self::Box { id, .. } => id,
            Self::HalfSpace(half_space) => half_space.id,
        }
    }
}

impl<T: Scalar> Scene<T> {
    pub fn threads(&self) -> Threads {
        // BVHs and paths cost several times what a level does.
        let weight = |section: &Section<T>| section.range.len() * if section.level().is_some() { 1 } else { 4 };
        Threads::for_work(self.index.sections.iter().map(weight).sum())
    }

    fn tasks_per_plane(&self) -> usize {
        self.index.len().div_ceil(BOXES_PER_PLANE_TASK)
    }

    pub fn tasks(&self) -> usize {
        self.schedule.tasks() + self.half_spaces.len() * self.tasks_per_plane()
    }

    /// Whether the task's candidates each have a half-space.
    pub fn is_plane_task(&self, task: usize) -> bool {
        task >= self.schedule.tasks()
    }

    /// Gives the task's candidates to `sink`, and adds the boxes that it tested to `tested`.
    #[inline(never)]
    pub fn run(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        if let Some(task) = task.checked_sub(self.schedule.tasks()) {
            let (half_space, part) = (&self.half_spaces[task / self.tasks_per_plane()], task % self.tasks_per_plane());
            let range = part * BOXES_PER_PLANE_TASK..(part + 1) * BOXES_PER_PLANE_TASK;
            batched(Pair::FILLER, sink, |emit| {
                let mut visit = |member: Member| emit(Pair::new(half_space.id, member.id()));
                self.under_plane(&half_space.plane, &half_space.tag, &self.frame_for(T::NIL), range, tested, &mut visit)
            })
        } else if self.tags.is_empty() {
            self.schedule.run(&self.index, task, tested, sink)
        } else {
            let allowed = |pair: Pair| self.tags[pair.i as usize].allows(&self.tags[pair.j as usize]);
            self.schedule.run(&self.index, task, tested, &mut |batch| sink(retain(batch, allowed)))
        }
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
            SweptBounds::Plane(plane) => return self.under_plane(plane, tag, &frame, 0..usize::MAX, &mut 0, visit),
            SweptBounds::Box(moving) => moving,
        };
        let still = self.frame.is_none() && dt == T::NIL;
        let (swept, fast) = if still { (moving.aabb, false) } else { frame.sweep(moving) };
        let meets_all = !tag.fixed && self.filter.is_some_and(|filter| filter.allows(&tag.filter));
        let ids = self.index.boxes().ids;
        for section in self.index.sections.iter().filter(|section| self.groups.tags[section.group].allows(tag)) {
            let followed = fast || (section.is_moving() && Path::can_hold(&moving.aabb));
            let path = if followed { frame.path(moving) } else { Path { start: swept, end: swept } };
            self.index.follow(section, &path, &mut Search::default(), &mut |block, mask| {
                let members = set_lanes(mask).map(|lane| Member::Box { offset: block + lane, id: ids[block + lane] });
                members.filter(|member| meets_all || self.tag(member.id()).allows(tag)).try_for_each(&mut *visit)
            })?;
        }
        self.half_spaces
            .iter()
            .filter(|half_space| half_space.tag.allows(tag))
            .try_for_each(|half_space| visit(Member::HalfSpace(half_space)))
    }

    /// Visits the candidates of a half-space. The calls whose `range`s tile the offsets share
    /// the work between them.
    fn under_plane(
        &self,
        plane: &MovingPlane,
        tag: &Tag,
        frame: &Frame<T>,
        range: Range<usize>,
        tested: &mut u64,
        visit: &mut dyn FnMut(Member) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (boxes, dt) = (self.index.boxes(), frame.dt.widen());
        let safe = |aabb: Aabb<T>| match self.frame {
            None => aabb,
            Some(_) => padded(&aabb),
        };
        for section in self.index.sections.iter().filter(|section| self.groups.tags[section.group].allows(tag)) {
            let mut test = |at: usize| {
                *tested += 1;
                // A path, or any box under a turning plane, is left to the caller's exact test.
                let unsure = section.is_moving() || (plane.tilt > 0.0 && self.frame.is_some());
                let reaches = unsure
                    || plane
                        .overlap(&MovingBox { aabb: safe(boxes.aabb(at)), velocity: frame.reference_velocity }, dt)
                        .is_some();
                if reaches && self.tag(boxes.ids[at]).allows(tag) {
                    visit(Member::Box { offset: at, id: boxes.ids[at] })
                } else {
                    Continue(())
                }
            };
            let whole = safe(section.bounds).widened();
            let clipped = plane.clip(&whole, &widen3(frame.reference_velocity), dt);
            if section.is_moving() || (0..3).all(|a| clipped.size()[a] >= 0.25 * whole.size()[a]) {
                (range.start.max(section.range.start)..range.end.min(section.range.end)).try_for_each(test)?;
            } else if range.start == 0 && clipped.is_ordered() {
                let mut found = |block: usize, mask: u32| set_lanes(mask).try_for_each(|lane| test(block + lane));
                self.index.search(section, &Aabb::around(&clipped), &mut Search::default(), &mut found)?;
            }
        }
        Continue(())
    }
}
