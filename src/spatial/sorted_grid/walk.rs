//! Follows a path through a level.
//!
//! Each row of cells that the path crosses is visited once, for the stretch of time that the path
//! spends there. So no box is seen twice, and the cost is that of the path's length inside the
//! level's bounds.

use super::level::LevelView;
use crate::geometry::{Aabb, Scalar};
use crate::narrow_phase::slab::Interval;
use crate::spatial::probe::{Found, Path, Probe, Search};
use crate::support::math::{max, min};
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::Simd;

/// A path in `f64`, with an allowance on each axis for every rounding in the walk.
struct Course {
    start: Aabb<f64>,
    travel: Aabb<f64>,
    /// One over `travel`.
    pace: Aabb<f64>,
    slack: [f64; 3],
}

impl Course {
    #[inline(always)]
    fn new<T: Scalar>(path: &Path<T>, bounds: &Aabb<T>) -> Self {
        let (start, end, bounds) = (path.start.widened(), path.end.widened(), bounds.widened());
        let mut course = Self { start, travel: end, pace: end, slack: [0.0; 3] };
        for a in 0..3 {
            course.travel.min[a] -= start.min[a];
            course.travel.max[a] -= start.max[a];
            (course.pace.min[a], course.pace.max[a]) = (1.0 / course.travel.min[a], 1.0 / course.travel.max[a]);
            let scale = max(start.min[a].abs(), start.max[a].abs()) + max(bounds.min[a].abs(), bounds.max[a].abs());
            course.slack[a] = 16.0 * f64::EPSILON * scale + T::SMALLEST_NORMAL;
        }
        course
    }

    /// The part of `stretch` in which the path overlaps `low..=high` on an axis.
    #[inline(always)]
    fn within(&self, axis: usize, low: f64, high: f64, mut stretch: Interval) -> Interval {
        let faces =
            [(low - self.start.max[axis], self.pace.max[axis]), (self.start.min[axis] - high, -self.pace.min[axis])];
        // A face that stands still has an infinite pace.
        for (gap, pace) in faces {
            stretch = stretch.clip((gap - self.slack[axis]) * pace, pace > 0.0);
        }
        stretch
    }

    #[inline(always)]
    fn inside<T: Scalar>(&self, bounds: &Aabb<T>, mut stretch: Interval) -> Interval {
        for a in 0..3 {
            stretch = self.within(a, bounds.min[a].widen(), bounds.max[a].widen(), stretch);
        }
        stretch
    }

    /// What the path covers of `bounds` on an axis during `stretch`.
    #[inline(always)]
    fn covered<T: Scalar>(
        &self,
        axis: usize,
        bounds: &Aabb<T>,
        Interval { enter: first, exit: last }: Interval,
    ) -> (T, T) {
        let (low_travel, high_travel) = (self.travel.min[axis], self.travel.max[axis]);
        let low = self.start.min[axis] + min(first * low_travel, last * low_travel) - self.slack[axis];
        let high = self.start.max[axis] + max(first * high_travel, last * high_travel) + self.slack[axis];
        // Rounding to nearest is monotone, so it loses no box.
        let clamp = |x: f64| min(max(T::narrow(x), bounds.min[axis]), bounds.max[axis]);
        (clamp(low), clamp(high))
    }

    #[inline(always)]
    fn region<T: Scalar>(&self, bounds: &Aabb<T>, stretch: Interval) -> Aabb<T> {
        let (x, y, z) =
            (self.covered(0, bounds, stretch), self.covered(1, bounds, stretch), self.covered(2, bounds, stretch));
        Aabb { min: [x.0, y.0, z.0], max: [x.1, y.1, z.1] }
    }
}

impl<T: Scalar> LevelView<'_, T> {
    /// Finds at least the boxes that the path touches during `stretch` and its probe passes, each at most once.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        (path, probe): (&Path<T>, &impl Probe<T>),
        stretch: Interval,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        let (level, bounds) = (self.level, &self.level.cover.bounds);
        let course = Course::new(path, bounds);
        let stretch = course.inside(bounds, stretch);
        if stretch.is_empty() {
            return Continue(());
        }
        let Some((first, counts)) = level.cells_in(&course.region(bounds, stretch)) else { return Continue(()) };
        let edges = level.lattice.edges();
        let thickness = |a: usize| (path.start.size()[a] + 4.0 * course.slack[a]) / edges[a] + 2.0;
        let rows =
            min(counts[1] as f64 * thickness(2) + counts[2] as f64 * thickness(1), (counts[1] * counts[2]) as f64);
        if self.is_smaller_than(rows as u64) {
            return self.test_run(simd, probe, self.range(), None, search, found);
        }
        let shared = !level.lattice.hash.separates(counts);
        let in_cell = |a: usize, cell: i64, stretch: Interval| {
            let (centre, overhang) = (cell as f64, max(1.0 + level.cover.overhang[a].widen(), 0.5));
            let rounding = 2.0 * T::ROUNDOFF * (centre.abs() + 2.0);
            course.within(a, (centre - 0.5 - rounding) * edges[a], (centre + overhang + rounding) * edges[a], stretch)
        };
        // Rows are taken in the direction of travel, and a few at a time so that they load together.
        let along =
            |a: usize, from: i64, to: i64, step: i64| if course.travel.min[a] < 0.0 { to - step } else { from + step };
        let (mut queue, mut queued) = ([([0; 3], 0); 12], 0);
        for step in 0..counts[2] as i64 {
            let z = along(2, first[2], first[2] + counts[2] as i64 - 1, step);
            let in_slab = in_cell(2, z, stretch);
            let (low, high) = course.covered(1, bounds, in_slab);
            let (first_y, last_y) = if in_slab.is_empty() { (1, 0) } else { level.cell_range(1, low, high) };
            for step in 0..last_y - first_y + 1 {
                let y = along(1, first_y, last_y, step);
                let in_row = in_cell(1, y, in_slab);
                if !in_row.is_empty() {
                    let (low, high) = course.covered(0, bounds, in_row);
                    let (first_x, last_x) = level.cell_range(0, low, high);
                    queue[queued] = ([first_x, y, z], (last_x - first_x + 1) as u64);
                    self.prefetch_row(queue[queued].0);
                    queued += 1;
                }
                if queued == queue.len() {
                    self.test_rows(simd, probe, &queue[..core::mem::take(&mut queued)], shared, search, found)?;
                }
            }
        }
        self.test_rows(simd, probe, &queue[..queued], shared, search, found)
    }

    #[inline(always)]
    fn test_rows<S: Simd>(
        &self,
        simd: S,
        probe: &impl Probe<T>,
        rows: &[([i64; 3], u64)],
        shared: bool,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        for &row in rows {
            self.test_row(simd, probe, row, shared, search, found)?;
        }
        Continue(())
    }
}
