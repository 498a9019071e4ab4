//! Reading pairs from a populated grid.

use super::SpatialHashGrid;
use super::scene::Member;
use crate::error::Result;
use crate::geometry::{Extent, Pair, Scalar};
use crate::support::collect::{Sink, collect, retain};
use crate::support::flow::{Flow, GO_ON, Step};
use crate::support::threads::Threads;
use alloc::vec::Vec;

const BOXES_PER_TASK: usize = 1024;

impl<T: Scalar> SpatialHashGrid<T> {
    /// All pairs, each once. Their order depends only on the input and the cell size setting.
    ///
    /// It is uncapped, like `collect`: `n` bodies at one point make `n (n - 1) / 2` pairs. For
    /// input that you don't control, see [`query_pairs_capped`](Self::query_pairs_capped).
    pub fn query_pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        self.query_pairs_into(&mut pairs);
        pairs
    }

    /// Like [`query_pairs`](Self::query_pairs), replacing the contents of a vector that you keep.
    pub fn query_pairs_into(&self, pairs: &mut Vec<Pair>) {
        // No vector can pass this cap.
        let _ = self.query_pairs_capped(pairs, usize::MAX);
    }

    /// Like [`query_pairs_into`](Self::query_pairs_into), for at most `cap` pairs.
    ///
    /// # Errors
    /// If there are more. It stops as soon as it knows, and leaves `pairs` empty.
    pub fn query_pairs_capped(&self, pairs: &mut Vec<Pair>, cap: usize) -> Result<()> {
        collect(self.scene.threads(), self.scene.tasks(), cap, pairs, &|task, sink| self.run(task, &mut 0, sink))
    }

    /// Visits the pairs of [`query_pairs`](Self::query_pairs), in that order and with `i < j`, on
    /// the calling thread and without holding them in memory.
    pub fn for_each_pair<R: Flow>(&self, mut visit: impl FnMut(usize, usize) -> R) {
        let mut sink = |batch: &mut [Pair]| batch.iter().try_for_each(|pair| visit(pair.i as usize, pair.j as usize).flow());
        let _ = (0..self.scene.tasks()).try_for_each(|task| self.run(task, &mut 0, &mut sink));
    }

    pub(super) fn run(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> Step {
        let Some(dt) = self.scene.dt().map(T::widen) else { return self.scene.run(task, tested, sink) };
        let motion = |id: u32| &self.motions[id as usize];
        if self.scene.is_plane_task(task) {
            let extent = |id| self.scene.half_space(id).map_or(Extent::Box(*motion(id)), |found| Extent::Plane(found.plane));
            let overlap = |pair: Pair| extent(pair.i).overlap(&extent(pair.j), dt).is_some();
            self.scene.run(task, tested, &mut |batch| sink(retain(batch, overlap)))
        } else {
            let overlap = |pair: Pair| motion(pair.i).overlap(motion(pair.j), dt).is_some();
            self.scene.run(task, tested, &mut |batch| sink(retain(batch, overlap)))
        }
    }

    /// Visits each body `i` of this grid with each body `j` of `other` that it may meet and
    /// overlaps, once, as in vertices against faces.
    ///
    /// Swept grids use the swept test, over the shorter of their steps. A grid that wasn't swept
    /// stands still.
    ///
    /// ```
    /// use sweptgrid::{Aabb, SpatialHashGrid};
    ///
    /// let (mut vertices, mut faces) = (SpatialHashGrid::<f32>::default(), SpatialHashGrid::default());
    /// vertices.populate(&[Aabb::new([9.0; 3], [9.0; 3]), Aabb::new([0.5; 3], [0.5; 3])])?;
    /// faces.populate(&[Aabb::new([0.0; 3], [1.0; 3])])?;
    /// vertices.for_each_pair_between(&faces, |vertex, face| assert_eq!((vertex, face), (1, 0)));
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    pub fn for_each_pair_between<R: Flow>(&self, other: &Self, mut visit: impl FnMut(usize, usize) -> R) {
        let join = Join::new(self, other);
        let _ = (0..join.tasks()).try_for_each(|task| join.run(task, &mut |(i, j)| visit(i, j).flow()));
    }

    /// Collects what [`for_each_pair_between`](Self::for_each_pair_between) visits, in that order
    /// and in parallel, replacing the contents of `pairs`. Pass `usize::MAX` for no cap.
    ///
    /// # Errors
    /// If there are more than `cap`. It leaves `pairs` empty.
    pub fn query_pairs_between(&self, other: &Self, pairs: &mut Vec<(usize, usize)>, cap: usize) -> Result<()> {
        let join = Join::new(self, other);
        collect(Threads::for_work(8 * join.seekers.len()), join.tasks(), cap, pairs, &|task, sink| {
            let (mut batch, mut len) = ([(0, 0); 64], 0);
            join.run(task, &mut |pair| {
                batch[len] = pair;
                len = (len + 1) % batch.len();
                if len == 0 { sink(&mut batch) } else { GO_ON }
            })?;
            sink(&mut batch[..len])
        })
    }
}

/// The bodies of one grid, in its sorted order, each looking in another.
struct Join<'a, T: Scalar> {
    seekers: &'a SpatialHashGrid<T>,
    target: &'a SpatialHashGrid<T>,
    swapped: bool,
    dt: T,
}

impl<'a, T: Scalar> Join<'a, T> {
    fn new(first: &'a SpatialHashGrid<T>, second: &'a SpatialHashGrid<T>) -> Self {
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

    fn tasks(&self) -> usize {
        self.box_tasks() + self.seekers.scene.half_spaces.len()
    }

    fn run(&self, task: usize, visit: &mut dyn FnMut((usize, usize)) -> Step) -> Step {
        let (scene, target) = (&self.seekers.scene, self.target);
        let mut seek = |id: u32, extent: Extent<T>, tag| {
            target.scene.near(&extent, tag, self.dt, &mut |member| {
                let other = match member {
                    Member::Box { position, .. } => target.extent_at(position),
                    Member::HalfSpace(half_space) => Extent::Plane(half_space.plane),
                };
                let (i, j) = if self.swapped { (member.id(), id) } else { (id, member.id()) };
                if extent.overlap(&other, self.dt.widen()).is_some() { visit((i as usize, j as usize)) } else { GO_ON }
            })
        };
        if let Some(half_space) = task.checked_sub(self.box_tasks()).map(|at| &scene.half_spaces[at]) {
            return seek(half_space.id, Extent::Plane(half_space.plane), &half_space.tag);
        }
        let (ids, first) = (scene.index.boxes().ids, task * BOXES_PER_TASK);
        (first..scene.index.len().min(first + BOXES_PER_TASK)).try_for_each(|at| seek(ids[at], self.seekers.extent_at(at), scene.tag(ids[at])))
    }
}
