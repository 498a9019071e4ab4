//! Fills a scene from the caller's bodies.

use super::contents::{HalfSpace, Scene};
use super::fast::{Found, is_smearing_wasteful};
use super::frame::{Frame, PLANE, SMEARED};
use super::groups::for_each_group;
use super::planes::MANY_HALF_SPACES;
use super::stage::{Census, Reader, first_error, read, stage, stage_in_bands};
use crate::error::{Result, check_count};
use crate::geometry::{Bounded, Ghosts, Scalar, Tag, check_step};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::bvh::slabs::{ALWAYS_IN_SLABS, MOST_IN_SLABS};
use crate::spatial::index::build::Banded;
use crate::spatial::kinetic::tracks::Moving;
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::bands::needs_bands;
use crate::spatial::sorted_grid::plan::{CellSize, Planner};
use crate::support::buffer;
use crate::support::math::sample;
use crate::support::partition::partition;
use crate::support::threads::Threads;
use core::hint::black_box;

impl<T: Scalar> Scene<T> {
    /// On an error, only scratch space has changed.
    pub fn populate<B: Bounded<T>>(
        &mut self,
        len: usize,
        body: &(impl Fn(usize) -> B + Sync),
        dt: Option<T>,
        cells: CellSize,
    ) -> Result<()> {
        dt.map_or(Ok(()), check_step)?;
        let frame = dt.map(|dt| Frame::fit(len, body, dt));
        check_count(len)?;
        Ghosts::check(self.next_ghosts.as_ref(), len)?;
        if self.expects_bands(len) {
            // In so short a loop the misses of the planner's sample overlap.
            sample(len, Planner::samples(len)).for_each(|at| _ = black_box(body(at).aabb()));
        }
        let (census, banded) = self.stage(len, &|first, proxies| read(proxies, first, body, frame), cells);
        if census.invalid {
            return Err(first_error(len, body, dt));
        }
        (self.len, self.frame, self.ghosts) = (len, frame, self.next_ghosts.clone());
        buffer::resize(&mut self.tags, if census.varied { len } else { 0 }, Tag::OPEN);
        Threads::for_work(self.tags.len()).fill(&mut self.tags, |id| Tag::of(&body(id)));
        let half_space = |id: u32| {
            let body = body(id as usize);
            Some(HalfSpace { id, plane: MovingPlane::of(&body, dt)?, tag: Tag::of(&body) })
        };
        self.build(&census, (cells, banded), &half_space, &|id| MovingBox::of(&body(id), dt.unwrap_or_default()));
        Ok(())
    }

    /// The last scene's being plain says which way to try first. The index comes out the same either way.
    fn expects_bands(&self, len: usize) -> bool {
        self.was_plain && len > MOST_IN_SLABS && needs_bands::<T>(len)
    }

    #[inline(never)]
    fn stage(&mut self, len: usize, read: Reader<T>, cells: CellSize) -> (Census, Option<Banded<T>>) {
        buffer::resize(&mut self.proxies, len, Proxy::FILLER);
        if self.expects_bands(len)
            && let Some((census, banded)) = stage_in_bands(&mut self.proxies, read, &mut self.index, cells)
        {
            return (census, Some(banded));
        }
        (stage(&mut self.proxies, read), None)
    }

    /// Sorts the staged proxies into the index. It is compiled once, whatever the caller's type.
    #[inline(never)]
    fn build(
        &mut self,
        census: &Census,
        cells: (CellSize, Option<Banded<T>>),
        half_space: &dyn Fn(u32) -> Option<HalfSpace>,
        moving: Moving<T>,
    ) {
        self.filter = census.tag.filter(|_| !census.filters_vary).map(|tag| tag.filter);
        let boxes =
            if census.planes == 0 { self.len } else { partition(&mut self.proxies, &|proxy| proxy.motion() != PLANE) };
        let (proxies, planes) = self.proxies.split_at_mut(boxes);
        self.half_spaces.clear();
        self.half_spaces.extend(planes.iter().filter_map(|proxy| half_space(proxy.id())));
        self.half_spaces.sort_unstable_by_key(|half_space| half_space.id);

        let mut fast = census.fast;
        if let Some(frame) = &mut self.frame
            && is_smearing_wasteful(proxies, census.smeared, frame.dt, moving)
        {
            (fast, frame.paths_from) = (fast + census.smeared, SMEARED);
        }
        if census.varied {
            self.groups.choose(proxies, &self.tags);
        } else {
            self.groups.set_single(census.tag.unwrap_or_default());
        }
        let crowd = self.pair_fast_crowd(boxes, fast, moving);
        let is_done = self.pairs_only && census.planes == 0 && crowd == Some(Found::All);
        self.fill_index(if is_done { 0 } else { boxes }, fast > 0, cells, moving);
        self.was_plain = census.is_plain() && self.index.sections.first().is_some_and(|first| first.level().is_some());
        let found = crowd.unwrap_or_else(|| self.pair_paths(fast, moving));
        self.schedule.plan(&self.index, &|a, b| self.groups.meet(a.group, b.group) && !found.covers(a, b));
    }

    /// Takes the first so many proxies.
    fn fill_index(
        &mut self,
        boxes: usize,
        has_paths: bool,
        (cells, banded): (CellSize, Option<Banded<T>>),
        moving: Moving<T>,
    ) {
        let (index, proxies, tags) = (&mut self.index, &mut self.proxies[..boxes], &self.tags[..]);
        let frame = self.frame.filter(|_| has_paths);
        let slow = frame.map_or(boxes, |frame| partition(proxies, &|proxy| proxy.motion() < frame.paths_from));
        self.groups.label(proxies, tags);
        let ((slow, fast), groups) = (proxies.split_at_mut(slow), 0..self.groups.tags.len());
        index.reset(boxes, fast.len());
        if let Some(frame) = frame {
            let path = |id: usize| frame.path(&moving(id));
            for_each_group(fast, groups.clone(), &mut |group, proxies| index.add_paths(proxies, group, tags, &path));
        }
        let wants_bvh = self.half_spaces.len() >= MANY_HALF_SPACES;
        if fast.is_empty() && groups.len() == 1 && matches!(cells, CellSize::Automatic) {
            // Slabs find all of a heap's forbidden pairs before those are dropped, so they take fewer with tags.
            if boxes <= ALWAYS_IN_SLABS / if tags.is_empty() { 1 } else { 2 } {
                return index.add_slabs(slow, tags);
            } else if boxes <= MOST_IN_SLABS && tags.is_empty() && !wants_bvh {
                let rest = index.add_levels(slow, 0, CellSize::UnlessSlabs, None);
                return if rest.len() == boxes { index.add_slabs(rest, tags) } else { index.add_bvh(rest, 0) };
            }
        }
        for_each_group(slow, groups, &mut |group, proxies| {
            let rest = if wants_bvh { proxies } else { index.add_levels(proxies, group, cells, banded) };
            index.add_tagged_bvh(rest, group, tags);
        });
        debug_assert_eq!(index.len(), boxes, "each box is in one section");
    }
}
