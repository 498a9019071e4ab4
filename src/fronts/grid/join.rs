//! Pairs between two grids.

use super::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::Scalar;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::scene::contents::Member;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};

/// Enough to hide a task's overhead, and few enough to share out evenly.
const BOXES_PER_TASK: usize = threshold(1024, 8);

/// The bodies of one grid, in its sorted order, each looking in another.
pub(crate) struct Join<'a, T: Scalar> {
    seekers: &'a SpatialHashGrid<T>,
    target: &'a SpatialHashGrid<T>,
    swapped: bool,
    dt: T,
}

impl<'a, T: Scalar> Join<'a, T> {
    pub fn new(first: &'a SpatialHashGrid<T>, second: &'a SpatialHashGrid<T>) -> Self {
        // Over a step longer than its own, a seeker's travel could be out of range.
        let swapped = match (first.scene.dt(), second.scene.dt()) {
            (Some(a), Some(b)) if a != b => b > a,
            _ => second.len() < first.len(),
        };
        let (seekers, target) = if swapped { (second, first) } else { (first, second) };
        Self { seekers, target, swapped, dt: target.scene.dt().or(seekers.scene.dt()).unwrap_or(T::NIL) }
    }

    fn box_tasks(&self) -> usize {
        self.seekers.scene.index.len().div_ceil(BOXES_PER_TASK)
    }

    pub fn threads(&self) -> Threads {
        Threads::for_work(8 * self.seekers.len())
    }

    pub fn tasks(&self) -> usize {
        self.box_tasks() + self.seekers.scene.half_spaces.len()
    }

    pub fn run(&self, task: usize, visit: &mut dyn FnMut((usize, usize)) -> ControlFlow<()>) -> ControlFlow<()> {
        let (scene, target) = (&self.seekers.scene, self.target);
        let still = target.scene.dt().is_none() && self.dt == T::NIL;
        let mut seek = |id: u32, bounds: SweptBounds<T>, tag| {
            target.scene.near(&bounds, tag, self.dt, &mut |member| {
                let (i, j) = if self.swapped { (member.id(), id) } else { (id, member.id()) };
                let other = match member {
                    Member::Box { .. } if still => return visit((i as usize, j as usize)),
                    Member::Box { offset, .. } => target.swept_bounds_at(offset),
                    Member::HalfSpace(half_space) => SweptBounds::Plane(half_space.plane),
                };
                if bounds.overlap(&other, self.dt.widen()).is_some() {
                    visit((i as usize, j as usize))
                } else {
                    Continue(())
                }
            })
        };
        if let Some(half_space) = task.checked_sub(self.box_tasks()).map(|at| &scene.half_spaces[at]) {
            return seek(half_space.id, SweptBounds::Plane(half_space.plane), &half_space.tag);
        }
        let (ids, first) = (scene.index.boxes().ids, task * BOXES_PER_TASK);
        let mut range = first..scene.index.len().min(first + BOXES_PER_TASK);
        if !(still && scene.dt().is_none() && target.scene.meets_all_of(scene)) {
            return range.try_for_each(|at| seek(ids[at], self.seekers.swept_bounds_at(at), scene.tag(ids[at])));
        }
        // Every overlap is a pair.
        let boxes = scene.index.boxes();
        range.try_for_each(|at| {
            let own = ids[at] as usize;
            target.search(&boxes.aabb(at), |other| {
                visit(if self.swapped { (other as usize, own) } else { (own, other as usize) })
            })
        })
    }
}
