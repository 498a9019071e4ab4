//! Many rays at once.

use super::query::{Query, Searchable};
use super::ray::{Ray, RayHit};
use crate::geometry::{Aabb, Scalar, widen3};
use crate::support::buffer;
use crate::support::simd::prefetch_all;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::cell::Cell;

/// The rays of one job are traced in the order of their origins. The more they are, the more of what one
/// reads is still in the cache for the next, and the more of the stack their order takes.
const RAYS_PER_JOB: usize = threshold(16_384, 8);
/// Fewer rays share too little to pay for their sorting.
const FEWEST_SORTED: usize = threshold(512, 4);
/// The origins are sorted into so many bins on each axis.
const BINS: usize = 12;
/// A ray costs about as much as so many bodies do in a stage of a rebuild.
const WORK_PER_RAY: usize = 64;
/// A ray and its answer are fetched so many rays ahead.
const AHEAD: usize = 2;
/// So many rays may be under way on a thread. Only the last of them waits for memory, and each takes some stack.
const IN_FLIGHT: usize = 6;

struct Job<'a, T: Scalar, Id> {
    rays: &'a [Ray<T>],
    hits: &'a [Cell<Option<RayHit<T, Id>>>],
    /// The indices of the rays that are not yet begun.
    waiting: Cell<&'a [u16]>,
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    /// Replaces `hits` with the [`first_hit`](Self::first_hit) of each ray, in the order of the rays.
    ///
    /// A large batch is traced in an order that suits the cache, and on the threads of the current
    /// rayon pool. So a predicate is asked in no fixed order, but the hits are always the same.
    ///
    /// ```
    /// use sweptgrid::{Ray, RigidBody, SpatialHashGrid};
    ///
    /// let bodies = [RigidBody::sphere([4.0, 0.0, 0.0], 1.0), RigidBody::sphere([0.0, 9.0, 0.0], 1.0)];
    /// let mut grid = SpatialHashGrid::<f32>::default();
    /// grid.populate(&bodies)?;
    /// let rays = [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]].map(|way| Ray::new([0.0; 3], way));
    /// let mut hits = Vec::new();
    /// grid.query(&bodies).first_hits(&rays, &mut hits);
    /// let times: Vec<_> = hits.iter().map(|hit| hit.map(|hit| hit.time)).collect();
    /// assert_eq!(times, [Some(8.0), None, Some(3.0)]);
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    pub fn first_hits(&self, rays: &[Ray<T>], hits: &mut Vec<Option<RayHit<T, S::Id>>>)
    where
        Self: Sync,
        S::Id: Send,
    {
        buffer::resize(hits, rays.len(), None);
        let threads = Threads::for_work(WORK_PER_RAY.saturating_mul(rays.len()));
        let per_job = rays.len().div_ceil(threads.shares().div_ceil(2)).clamp(1, RAYS_PER_JOB);
        threads.for_each(rays.chunks(per_job).zip(hits.chunks_mut(per_job)), |(rays, hits)| {
            let (mut few, mut many);
            let order = if rays.len() < FEWEST_SORTED {
                few = [0; FEWEST_SORTED];
                (0..).zip(&mut few[..rays.len()]).for_each(|(at, turn)| *turn = at);
                &few[..rays.len()]
            } else {
                many = [0; RAYS_PER_JOB];
                sort_by_origin(rays, &mut many[..rays.len()]);
                &many[..rays.len()]
            };
            let job = Job { rays, hits: Cell::from_mut(hits).as_slice_of_cells(), waiting: Cell::new(order) };
            while !job.waiting.get().is_empty() {
                self.trace_next(&job, IN_FLIGHT - 1);
            }
        });
    }

    /// Where the ray would wait for a body to be fetched, it traces the next, and so on for `more` rays.
    fn trace_next(&self, job: &Job<T, S::Id>, more: usize) {
        let Some((&at, rest)) = job.waiting.get().split_first() else { return };
        job.waiting.set(rest);
        if let Some(&later) = rest.get(AHEAD) {
            prefetch_all(&job.rays[usize::from(later)]);
            prefetch_all(&job.hits[usize::from(later)]);
        }
        let more = Cell::new(more);
        let meanwhile = || more.take().checked_sub(1).into_iter().for_each(|more| self.trace_next(job, more));
        job.hits[usize::from(at)].set(self.first_hit_while(&job.rays[usize::from(at)], &meanwhile));
    }
}

/// Writes the rays' indices, bin by bin. Those of one bin keep their order, which may be a good one.
#[inline(never)]
fn sort_by_origin<T: Scalar>(rays: &[Ray<T>], order: &mut [u16]) {
    let origins = rays.iter().map(|ray| Aabb::at(ray.origin().into())).filter(Aabb::is_valid);
    let bounds = origins.fold(Aabb::empty(), |all, origin| all.union(&origin));
    let (low, scale) = (widen3(bounds.min), bounds.size().map(|side| BINS as f64 / side));
    // The cast takes a NaN to zero.
    let bin = |ray: &Ray<T>| {
        let place = (widen3(ray.origin()) - low).component_mul(&scale);
        place.iter().rev().fold(0, |bin, &x| bin * BINS + usize::from(x as u8).min(BINS - 1))
    };
    let (mut starts, mut total) = ([0u16; BINS * BINS * BINS], 0);
    rays.iter().for_each(|ray| starts[bin(ray)] += 1);
    starts.iter_mut().for_each(|start| (*start, total) = (total, total + *start));
    for (at, ray) in (0..).zip(rays) {
        let start = &mut starts[bin(ray)];
        order[usize::from(*start)] = at;
        *start += 1;
    }
}
