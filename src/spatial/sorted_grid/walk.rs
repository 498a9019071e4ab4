//! Follows a path through a level.
//!
//! Each row of cells that the path crosses is visited once, for the stretch of time that the path
//! spends there. So no box is seen twice, and the cost is that of the path's length inside the
//! level's bounds.

use super::level::{Level, LevelView};
use super::route::Route;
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

/// The rows of a level that a path crosses during a stretch of time.
pub(crate) struct Walk<'a, T> {
    level: &'a Level<T>,
    course: Course,
    stretch: Interval,
    edges: [f64; 3],
    /// The cells around the whole stretch.
    first: [i64; 3],
    counts: [u64; 3],
    size: (u64, u64),
    /// Whether a box counts only in its own row, as it must where rows may share buckets.
    checks_rows: bool,
}

impl<'a, T: Scalar> Walk<'a, T> {
    /// `None` if it misses the level.
    #[inline(always)]
    pub fn new(level: &'a Level<T>, path: &Path<T>, stretch: Interval) -> Option<Self> {
        let (bounds, edges) = (&level.cover.bounds, level.lattice.edges());
        let course = Course::new(path, bounds);
        let stretch = course.inside(bounds, stretch);
        if stretch.is_empty() {
            return None;
        }
        let (first, counts) = level.cells_in(&course.region(bounds, stretch))?;
        let [x, y, z] = counts.map(|count| count as i64 as f64);
        let thickness =
            |a: usize| (path.start.size()[a] + 4.0 * course.slack[a]) * level.lattice.scale[a].widen() + 2.0;
        let rows = min(y * thickness(2) + z * thickness(1), y * z);
        let cells = min(x * min(thickness(1), y) * min(thickness(2), z) + rows * thickness(0), x * rows);
        let size = (rows as i64 as u64, cells as i64 as u64);
        let checks_rows = !level.lattice.hash.separates(counts);
        Some(Self { level, course, stretch, edges, first, counts, size, checks_rows })
    }

    /// Leaves out the boxes of other rows that happen to be in its buckets.
    #[inline(always)]
    pub fn keeping_to_its_rows(self) -> Self {
        Self { checks_rows: true, ..self }
    }

    /// Whether the path may touch a box of the level during the stretch.
    pub fn touches(&self, aabb: &Aabb<T>) -> bool {
        !self.course.inside(aabb, self.stretch).is_empty()
    }

    /// The part of `stretch` in which the path can touch a box whose cell on an axis is `cell`.
    #[inline(always)]
    fn in_cell(&self, a: usize, cell: i64, stretch: Interval) -> Interval {
        let (centre, overhang) = (cell as f64, max(1.0 + self.level.cover.overhang[a].widen(), 0.5));
        let (rounding, edge) = (2.0 * T::ROUNDOFF * (centre.abs() + 2.0), self.edges[a]);
        self.course.within(a, (centre - 0.5 - rounding) * edge, (centre + overhang + rounding) * edge, stretch)
    }

    /// The first and last cell on an axis whose boxes the path can touch during `stretch`.
    #[inline(always)]
    fn cells(&self, a: usize, stretch: Interval) -> Option<(i64, i64)> {
        if stretch.is_empty() {
            return None;
        }
        let (low, high) = self.course.covered(a, &self.level.cover.bounds, stretch);
        Some(self.level.cell_range(a, low, high))
    }

    /// Finds at least the boxes that the path touches and its probe passes, each at most once.
    #[inline(always)]
    pub fn take<S: Simd>(
        &self,
        simd: S,
        view: &LevelView<T>,
        probe: &impl Probe<T>,
        search: &mut Search,
        found: Found,
    ) -> ControlFlow<()> {
        if view.is_smaller_than(self.size) {
            return view.test_run(simd, probe, view.range(), None, search, found);
        }
        let (first, counts, [back_y, back_z]) = (self.first, self.counts, self.is_backward());
        let shared = self.checks_rows;
        // Rows are taken in the direction of travel, and a few at a time so that they load together.
        let along = |backward: bool, from: i64, to: i64, step: i64| if backward { to - step } else { from + step };
        let (mut queue, mut queued) = ([([0; 3], 0); 12], 0);
        for step in 0..counts[2] as i64 {
            let z = along(back_z, first[2], first[2] + counts[2] as i64 - 1, step);
            let in_slab = self.in_cell(2, z, self.stretch);
            let Some((first_y, last_y)) = self.cells(1, in_slab) else { continue };
            for step in 0..last_y - first_y + 1 {
                let y = along(back_y, first_y, last_y, step);
                if let Some((first_x, last_x)) = self.cells(0, self.in_cell(1, y, in_slab)) {
                    queue[queued] = ([first_x, y, z], (last_x - first_x + 1) as u64);
                    view.prefetch_row(queue[queued].0);
                    queued += 1;
                }
                if queued == queue.len() {
                    view.test_rows(simd, probe, &queue[..core::mem::take(&mut queued)], shared, search, found)?;
                }
            }
        }
        view.test_rows(simd, probe, &queue[..queued], shared, search, found)
    }
}

impl<T: Scalar> Route for Walk<'_, T> {
    #[inline(always)]
    fn size(&self) -> (u64, u64) {
        self.size
    }

    fn row(&self, y: i64, z: i64) -> Option<(i64, u64)> {
        let in_slab = self.in_cell(2, z, self.stretch);
        let ((first_y, last_y), (first_x, last_x)) =
            (self.cells(1, in_slab)?, self.cells(0, self.in_cell(1, y, in_slab))?);
        let is_crossed =
            (first_y..=last_y).contains(&y) && (self.first[2]..self.first[2] + self.counts[2] as i64).contains(&z);
        is_crossed.then_some((first_x, (last_x - first_x + 1) as u64))
    }

    #[inline(always)]
    fn is_backward(&self) -> [bool; 2] {
        [self.course.travel.min[1] < 0.0, self.course.travel.min[2] < 0.0]
    }
}

impl<T: Scalar> LevelView<'_, T> {
    /// Finds at least the boxes that the path touches, each at most once.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, simd: S, path: &Path<T>, search: &mut Search, found: Found) -> ControlFlow<()> {
        let Some(walk) = Walk::new(self.level, path, Interval::STEP) else { return Continue(()) };
        walk.take(simd, self, path, search, found)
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
