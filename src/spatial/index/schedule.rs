//! Finding all pairs, as numbered tasks that can run in any order.

use super::sections::{Index, Kind, Section};
use crate::geometry::{Pair, Scalar, Tag};
use crate::spatial::hits::Hits;
use crate::spatial::probe::{Path, Search};
use crate::spatial::sorted_grid::plan::{BVH_QUERY_COST, query_cost};
use crate::support::buffer;
use crate::support::collect::Sink;
use crate::support::math::{Vec3, sample};
use crate::support::threads::CHUNK;
#[cfg(feature = "internals")]
use crate::support::trace;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;

/// The boxes of one section looking for partners in another, or in their own.
#[derive(Clone, Debug)]
struct Job {
    seekers: usize,
    target: usize,
    boxes_per_task: usize,
    tasks: Range<usize>,
}

type Meet<'a, T> = &'a dyn Fn(&Section<T>, &Section<T>) -> bool;

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    jobs: Vec<Job>,
}

impl Schedule {
    /// Plans a job for each two sections that `meet`, from the cheaper side.
    #[inline(never)]
    pub fn plan<T: Scalar>(&mut self, index: &Index<T>, meet: Meet<T>) {
        self.jobs.clear();
        self.jobs.reserve_exact(24);
        for (a, first) in index.sections.iter().enumerate() {
            for (b, second) in index.sections.iter().enumerate().skip(a) {
                if !meet(first, second) || !first.bounds.overlaps(&second.bounds) {
                    continue;
                }
                let swap = a != b && index.seeking_cost(second, first) < index.seeking_cost(first, second);
                let (seekers, target) = if swap { (b, a) } else { (a, b) };
                let len = index.sections[seekers].range.len();
                // A few giants or bullets can be most of the work.
                let boxes_per_task =
                    if a == b && !first.is_moving() { scan_task(len) } else { (len / 64).clamp(4, 1024) };
                let tasks = self.tasks()..self.tasks() + len.div_ceil(boxes_per_task);
                self.jobs.push(Job { seekers, target, boxes_per_task, tasks });
            }
        }
    }

    pub fn tasks(&self) -> usize {
        self.jobs.last().map_or(0, |job| job.tasks.end)
    }

    /// Gives the task's pairs to `sink`, and adds the boxes that it tested to `tested`. It may leave out
    /// pairs that `tags` forbid, which are by id, or none.
    pub fn run<T: Scalar>(
        &self,
        index: &Index<T>,
        task: usize,
        tags: &[Tag],
        tested: &mut u64,
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        let job = &self.jobs[self.jobs.partition_point(|job| job.tasks.end <= task)];
        let (seekers, target) = (&index.sections[job.seekers], &index.sections[job.target]);
        let first = seekers.range.start + (task - job.tasks.start) * job.boxes_per_task;
        let range = first..seekers.range.end.min(first + job.boxes_per_task);
        if job.seekers == job.target && !target.is_moving() {
            index.scan(target, range, tested, sink)
        } else {
            index.seek([seekers, target], range, tags, tested, sink)
        }
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.jobs)
    }
}

/// How many boxes of a section one task scans: about a chunk, in tasks that two or four threads can share evenly.
fn scan_task(boxes: usize) -> usize {
    if boxes <= CHUNK { boxes } else { boxes.div_ceil(boxes.div_ceil(CHUNK).next_multiple_of(4)) }
}

impl<T: Scalar> Index<T> {
    fn scan(&self, section: &Section<T>, range: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        match &section.kind {
            Kind::Level(level) => self.level_view(level).scan(range, tested, sink),
            Kind::Bvh(bvh) => self.bvh_view(bvh).scan(range, tested, sink),
        }
    }

    fn seek(
        &self,
        [seekers, target]: [&Section<T>; 2],
        range: Range<usize>,
        tags: &[Tag],
        tested: &mut u64,
        sink: Sink<Pair>,
    ) -> ControlFlow<()> {
        let (boxes, mut hits, mut found) = (self.boxes(), Hits::new(), 0);
        for own in range {
            let start = boxes.aabb(own);
            let path = if seekers.is_moving() { self.path(own) } else { Path { start, end: start } };
            let from = if target.range.contains(&own) { own + 1 } else { 0 };
            let mut search = Search { from, meets: tags.get(boxes.ids[own] as usize).copied(), tested: 0 };
            #[cfg(feature = "internals")]
            trace::seeker(boxes.ids[own]);
            self.follow(target, &path, &mut search, &mut |block, mask| {
                let is_due = hits.push(&mut found, [own, block], mask);
                if is_due { hits.expand(core::mem::take(&mut found), boxes.ids, sink) } else { Continue(()) }
            })?;
            *tested += search.tested;
        }
        hits.expand(found, boxes.ids, sink)
    }

    /// In rough nanoseconds. `BVH_QUERY_COST` is that of a few thousand still boxes; paths overlap so
    /// much that theirs costs some 20 times as much. A box that misses a level costs next to nothing.
    fn seeking_cost(&self, seekers: &Section<T>, target: &Section<T>) -> f64 {
        const SAMPLES: usize = 24;
        let (count, members) = (seekers.range.len(), target.range.len() as f64);
        let Some(level) = target.level() else {
            let depth = 0.25 + f64::from(target.range.len().ilog2()) / 14.0;
            return count as f64 * BVH_QUERY_COST * depth * if target.is_moving() { 20.0 } else { 1.0 };
        };
        let cost = |at: usize| {
            let cells = level.cells_in(&self.boxes().aabb(seekers.range.start + at));
            cells.map_or(20.0, |(_, counts)| query_cost(&Vec3::from(counts.map(|n| n as f64)), level.load, members))
        };
        sample(count, SAMPLES).map(cost).sum::<f64>() * count as f64 / count.min(SAMPLES) as f64
    }
}
