//! Reading pairs from a populated grid.

use super::join::Join;
use super::spatial_hash_grid::SpatialHashGrid;
use crate::error::Result;
use crate::geometry::{Pair, Scalar};
use crate::spatial::scene::contents::HalfSpace;
use crate::support::collect::{Sink, batched, collect, retain};
use crate::support::flow::Flow;
use crate::support::simd::prefetch_all;
use alloc::vec::Vec;
use core::ops::ControlFlow;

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
    pub fn for_each_pair<R: Flow>(&self, visit: impl FnMut(usize, usize) -> R) {
        let _ = self.stream_pairs(&mut 0, visit);
    }

    pub(crate) fn stream_pairs<R: Flow>(
        &self,
        tested: &mut u64,
        mut visit: impl FnMut(usize, usize) -> R,
    ) -> ControlFlow<()> {
        let mut sink =
            |batch: &mut [Pair]| batch.iter().try_for_each(|pair| visit(pair.i as usize, pair.j as usize).flow());
        (0..self.scene.tasks()).try_for_each(|task| self.run(task, tested, &mut sink))
    }

    pub(crate) fn run(&self, task: usize, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let Some(dt) = self.scene.dt().map(T::widen) else { return self.scene.run(task, tested, sink) };
        let motion = |id: u32| &self.motions[id as usize];
        let half_space = self.scene.half_space_of(task);
        self.scene.run(task, tested, &mut |batch| {
            for id in batch.iter().flat_map(|pair| [pair.i, pair.j]) {
                prefetch_all(self.motions.as_ptr().wrapping_add(id as usize));
            }
            sink(match half_space {
                Some(HalfSpace { id, plane, .. }) => {
                    retain(batch, |pair| plane.overlap(motion(pair.i ^ pair.j ^ id), dt).is_some())
                }
                None => retain(batch, |pair| motion(pair.i).overlap(motion(pair.j), dt).is_some()),
            })
        })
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
        collect(join.threads(), join.tasks(), cap, pairs, &|task, sink| {
            batched((0, 0), sink, |emit| join.run(task, emit))
        })
    }
}
