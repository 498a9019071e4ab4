//! All pairs of points within a distance.
//!
//! Each point looks only at the half of its neighbourhood that follows it in the sorted order.

use super::near::{offset_to, point_at};
use super::point_grid::PointGrid;
use crate::error::{Fault, Result};
use crate::geometry::{Scalar, images_in, narrow3, widen3};
use crate::spatial::probe::{Ball, Ranking};
use crate::support::flow::Flow;
use crate::support::simd::set_lanes;
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Break, Continue};
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use nalgebra::Vector3;

/// Enough to hide a task's overhead, and few enough to share out evenly.
pub(super) const POINTS_PER_TASK: usize = threshold(1024, 8);
/// The images to search grow as the cube of this.
const MOST_PERIODS: f64 = 64.0;

/// Puts the lower index first.
#[inline(always)]
fn ordered<T: Scalar>(own: u32, other: u32, offset: [T; 3]) -> (usize, usize, Vector3<T>) {
    let sign = core::hint::select_unpredictable(own <= other, T::one(), -T::one());
    (own.min(other) as usize, own.max(other) as usize, Vector3::from(offset) * sign)
}

impl<T: Scalar, P: Copy + Send + Sync> PointGrid<T, P> {
    #[inline(always)]
    fn reports(&self, i: usize, j: usize) -> bool {
        self.ghosts.as_ref().is_none_or(|ghosts| ghosts.reports(i, j))
    }

    #[inline(always)]
    fn pairs_from<R: Flow>(
        &self,
        range: Range<usize>,
        cutoff: T,
        mut visit: impl FnMut(usize, usize, Vector3<T>) -> R,
    ) -> ControlFlow<()> {
        if self.ghosts.is_none() {
            return self.all_pairs_from(range, cutoff, visit);
        }
        self.reported_pairs_from(range, cutoff, &mut |i, j, offset| visit(i, j, offset).flow())
    }

    #[inline(never)]
    fn reported_pairs_from(
        &self,
        range: Range<usize>,
        cutoff: T,
        visit: &mut dyn FnMut(usize, usize, Vector3<T>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.all_pairs_from(
            range,
            cutoff,
            |i, j, offset| if self.reports(i, j) { visit(i, j, offset) } else { Continue(()) },
        )
    }

    #[inline(always)]
    fn all_pairs_from<R: Flow>(
        &self,
        mut range: Range<usize>,
        cutoff: T,
        mut visit: impl FnMut(usize, usize, Vector3<T>) -> R,
    ) -> ControlFlow<()> {
        let points = self.index.boxes();
        let mut pair = |own: usize, at: usize, centre: &[T; 3]| {
            let (i, j, offset) = ordered(points.ids[own], points.ids[at], offset_to(&points, at, centre));
            visit(i, j, offset).flow()
        };
        if self.spans_half_a_period(cutoff) {
            return range.try_for_each(|own| {
                self.around(point_at(&points, own), cutoff, own + 1, |at, centre| pair(own, at, centre))
            });
        }
        self.index.scan_balls(range.clone(), cutoff, &mut |[owns, blocks, masks]| {
            for ((&own, &block), &mask) in owns.iter().zip(blocks).zip(masks) {
                let centre = point_at(&points, own as usize);
                set_lanes(mask).try_for_each(|lane| pair(own as usize, block as usize + lane, &centre))?;
            }
            Continue(())
        })?;
        // What is left are the pairs across the faces of a periodic box.
        range.filter(|_| !self.periods.is_open()).try_for_each(|own| {
            let centre = point_at(&points, own);
            self.for_each_image(centre, cutoff, |ball, _| {
                let found =
                    |block: usize, mask| set_lanes(mask).try_for_each(|lane| pair(own, block + lane, &ball.centre));
                if ball.centre == centre { Continue(()) } else { self.search((ball, None), own + 1, found) }
            })
        })
    }

    /// Visits each `i < j` within `cutoff` once, with the offset from `i` to `j`'s nearest image.
    pub fn for_each_pair_within<R: Flow>(&self, cutoff: T, visit: impl FnMut(usize, usize, Vector3<T>) -> R) {
        let _ = self.pairs_from(0..self.len(), cutoff, visit);
    }

    /// Like [`for_each_pair_within`](Self::for_each_pair_within), from the threads of the current
    /// rayon pool and in no fixed order. After a break the other threads stop soon.
    pub fn par_for_each_pair_within<R: Flow>(&self, cutoff: T, visit: impl Fn(usize, usize, Vector3<T>) -> R + Sync) {
        let stopped = AtomicBool::new(false);
        Threads::for_work(4 * self.len()).for_each((0..self.len()).step_by(POINTS_PER_TASK), |first| {
            if !stopped.load(Relaxed)
                && self.pairs_from(first..self.len().min(first + POINTS_PER_TASK), cutoff, &visit).is_break()
            {
                stopped.store(true, Relaxed);
            }
        });
    }

    /// Like [`for_each_pair_within`](Self::for_each_pair_within), for pairs within the sum of
    /// their own radii, which `radius` gives from a point's index and payload. A point with a NaN
    /// or negative radius matches nothing.
    pub fn for_each_pair_touching<R: Flow>(
        &self,
        radius: impl Fn(usize, &P) -> T,
        mut visit: impl FnMut(usize, usize, Vector3<T>) -> R,
    ) {
        let points = self.index.boxes();
        let radius_at = |at: usize| radius(points.ids[at] as usize, &self.payloads[at]);
        // The larger point finds the pair, so one giant makes no other search wider.
        let _ = (0..self.len()).try_for_each(|own| {
            let own_radius = radius_at(own);
            self.around(point_at(&points, own), own_radius + own_radius, 0, |at, centre| {
                let (other, offset) = (radius_at(at), offset_to(&points, at, centre));
                let smaller = other >= T::NIL && (other, at) < (own_radius, own);
                if !smaller
                    || Ball::new(*centre, own_radius + other).is_none_or(|ball| ball.measure(offset) > ball.limit())
                {
                    return Continue(());
                }
                let (i, j, offset) = ordered(points.ids[own], points.ids[at], offset);
                if self.reports(i, j) { visit(i, j, offset).flow() } else { Continue(()) }
            })
        });
    }

    /// Like [`for_each_pair_within`](Self::for_each_pair_within), with every image within the cutoff, for
    /// cutoffs above half a period. A point meets its own images too, as `i == j`, once for each
    /// two opposite offsets.
    ///
    /// # Errors
    /// If the cutoff is more than 64 periods.
    pub fn for_each_image_pair_within<R: Flow>(
        &self,
        cutoff: T,
        mut visit: impl FnMut(usize, usize, Vector3<T>) -> R,
    ) -> Result<()> {
        let (points, sides) = (self.index.boxes(), self.periods.sides);
        let periods = sides.map(|side| if side > 0.0 && cutoff >= T::NIL { cutoff.widen() / side } else { -1.0 });
        Fault::unless(periods.max() <= MOST_PERIODS, "the cutoff", cutoff.widen(), "within the limit of 64 periods")
            .map_err(Fault::argument)?;
        let farthest = <[f64; 3]>::from(periods).map(|periods| (periods + 1.0) as i32);
        let _ = images_in(farthest.map(|count| -count..=count)).try_for_each(|image| {
            let shift = self.periods.shift_by(image.map(f64::from).into());
            (0..self.len()).try_for_each(|own| {
                let Some(ball) = Ball::new(narrow3(widen3(point_at(&points, own)) + shift), cutoff) else {
                    return Break(());
                };
                self.search((&ball, None), own + usize::from(image <= [0; 3]), |block, mask| {
                    set_lanes(mask).try_for_each(|lane| {
                        let (i, j, offset) = ordered(
                            points.ids[own],
                            points.ids[block + lane],
                            offset_to(&points, block + lane, &ball.centre),
                        );
                        if self.reports(i, j) { visit(i, j, offset).flow() } else { Continue(()) }
                    })
                })
            })
        });
        Ok(())
    }
}
