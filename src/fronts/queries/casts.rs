//! Casting a ray or a sphere through many bodies.

use super::query::{Query, Searchable};
use super::ray::{Ray, RayHit, WideRay};
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::Scalar;
use crate::narrow_phase::slab::Interval;
use crate::spatial::dynamic_bvh::search::{Visit, Wanted};
use crate::spatial::dynamic_bvh::tree::DynamicBvh;
use crate::spatial::probe::ShapeCast;
use crate::support::flow::Flow;
use crate::support::math::{max, max_norm, min};
use crate::support::simd::set_lanes;
use core::cell::Cell;
use core::ops::ControlFlow::{self, Break, Continue};

/// The first stretch of a first-hit walk, in spacings between bodies. Each next one is twice that.
const FIRST_STRETCH: f64 = 3.0;
/// After a long stretch with no hit the next is this much longer, as each may cost a search of a tree.
const GROWTH_IN_A_VOID: f64 = 16.0;

/// The share of the way from `first` to `last` that is within the limit, rounded up.
#[inline]
fn share_until<T: Scalar>(limit: Option<&Cell<f64>>, first: f64, last: f64) -> T {
    let share = |time: f64| T::narrow_up(min((time - first) / (last - first) * (1.0 + 1e-9) + 1e-9, 1.0));
    limit.filter(|_| first < last).map_or(T::one(), |limit| share(limit.get()))
}

impl<T: Scalar> DynamicBvh<T> {
    /// As the grid's `along`. No box comes twice.
    fn along(&self, line: &WideRay, limit: Option<&Cell<f64>>, wanted: Wanted, visit: Visit) -> ControlFlow<()> {
        let Some((first, last, path)) = self.root().and_then(|root| line.path_through(&root.bounds)) else {
            return Continue(());
        };
        let cast = ShapeCast::new(path, share_until(limit, first, last));
        self.search_nearest(&cast, wanted, &mut |handle| {
            visit(handle)?;
            cast.until.set(share_until(limit, first, last));
            Continue(())
        })
    }
}

impl<T: Scalar> SpatialHashGrid<T> {
    /// Visits at least the boxes on the line. With `limit`, it goes roughly from near to far,
    /// may repeat a box, and stops at that time, which the visitor may lower. Else each comes once.
    ///
    /// In a level, `fetch` is told of each box some time before its visit.
    fn along(
        &self,
        line: &WideRay,
        limit: Option<&Cell<f64>>,
        fetch: &dyn Fn(u32),
        wanted: Wanted,
        visit: Visit,
    ) -> ControlFlow<()> {
        let (index, ids) = (&self.scene.index, self.scene.index.boxes().ids);
        for section in self.scene.sections(wanted) {
            let Some((first, last, path)) = line.path_through(&section.bounds) else { continue };
            let until = || share_until(limit, first, last);
            let cast = ShapeCast::new(path, until());
            // `tested_until` is how far the cast reached when it found these lanes.
            let mut open = |block: usize, mut lanes: u32, mut tested_until: T| loop {
                if lanes != 0 && cast.until.get() < core::mem::replace(&mut tested_until, cast.until.get()) {
                    lanes &= index.retest(block, &cast);
                }
                if lanes == 0 {
                    return Continue(());
                }
                // A block runs along x, so this is roughly from near to far.
                let lane = if path.end.min[0] < path.start.min[0] { lanes.ilog2() } else { lanes.trailing_zeros() };
                let before = limit.map(Cell::get);
                visit(ids[block + lane as usize])?;
                lanes &= !(1 << lane);
                if limit.map(Cell::get) != before {
                    cast.until.set(until());
                }
            };
            let Some(level) = section.level() else {
                index.search_nearest(section, &cast, &mut |block, lanes| open(block, lanes, cast.until.get()))?;
                continue;
            };
            let length = max_norm(&(path.end.centre() - path.start.centre()));
            let (mut from, mut step) =
                (0.0, if limit.is_some() { max(FIRST_STRETCH * level.spacing / length, 1e-6) } else { 1.0 });
            let (mut waiting, mut len) = ([(0, 0, T::NIL); 4], 0);
            while from < 1.0 && from <= cast.until.get().widen() {
                let to = min(from + step, cast.until.get().widen());
                let mut flush =
                    |waiting: &[_]| waiting.iter().try_for_each(|&(block, lanes, until)| open(block, lanes, until));
                let was_long = index.query_along(
                    (section, level),
                    (&path, &cast),
                    Interval { enter: from, exit: to },
                    &mut |block, lanes| {
                        set_lanes(lanes).for_each(|lane| fetch(ids[block + lane]));
                        waiting[len] = (block, lanes, cast.until.get());
                        len = (len + 1) % waiting.len();
                        if len == 0 { flush(&waiting) } else { Continue(()) }
                    },
                )?;
                flush(&waiting[..core::mem::take(&mut len)])?;
                (from, step) = (from + step, step * if was_long { GROWTH_IN_A_VOID } else { 2.0 });
            }
        }
        Continue(())
    }
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    /// The earliest of what `test` finds, given a handle and the time to beat.
    pub(super) fn earliest<X>(
        &self,
        line: &WideRay,
        mut test: impl FnMut(u32, f64) -> Option<(f64, S::Id, X)>,
    ) -> Option<(f64, S::Id, X)> {
        let (limit, mut best) = (Cell::new(line.max_time), None::<(f64, S::Id, X)>);
        let consider = |handle| {
            if let Some(hit) = test(handle, limit.get())
                && (hit.0 < limit.get() || (hit.0 == limit.get() && best.as_ref().is_none_or(|best| hit.1 < best.1)))
            {
                limit.set(hit.0);
                best = Some(hit);
            }
            Continue(())
        };
        let _ = self.candidates(
            |grid, wanted, found| grid.along(line, Some(&limit), &|handle| self.fetch(handle), wanted, found),
            |tree, wanted, found| tree.along(line, Some(&limit), wanted, found),
            consider,
        );
        best
    }

    /// The first exact shape that the ray touches. A body that is no rigid body counts as its box.
    /// Of hits at one time it gives the lowest.
    pub fn first_hit(&self, ray: &Ray<T>) -> Option<RayHit<T, S::Id>> {
        let line = WideRay::of(ray)?;
        let test = |handle, until| {
            let (id, body) = self.admit(handle)?;
            line.hit(&body, until).map(|(time, normal, triangle)| (time, id, (handle, normal, triangle)))
        };
        let (time, id, (handle, normal, triangle)) = self.earliest(&line, test)?;
        Some(line.report(id, &self.source.body(handle)?.1, (time, normal, triangle)))
    }

    /// The first hit on your own shapes, as the body and the time. `cast` is given each body whose
    /// box may be in the way and the time to beat, perhaps more than once, and returns its time.
    pub fn first_hit_with(&self, ray: &Ray<T>, mut cast: impl FnMut(S::Id, T) -> Option<T>) -> Option<(S::Id, T)> {
        let test = |handle, limit| {
            let (id, _) = self.admit(handle)?;
            cast(id, T::narrow(limit)).filter(|&time| time >= T::NIL).map(|time| (time.widen(), id, time))
        };
        self.earliest(&WideRay::of(ray)?, test).map(|(_, id, time)| (id, time))
    }

    /// Some hit, if there is any: for lines of sight.
    pub fn any_hit(&self, ray: &Ray<T>) -> Option<RayHit<T, S::Id>> {
        let mut any = None;
        self.for_each_hit(ray, |hit| {
            any = Some(hit);
            Break(())
        });
        any
    }

    /// Visits every body that the ray touches, once and in no order of time.
    pub fn for_each_hit<R: Flow>(&self, ray: &Ray<T>, mut visit: impl FnMut(RayHit<T, S::Id>) -> R) {
        let Some(line) = WideRay::of(ray) else { return };
        let test = |handle| {
            let hit = self.admit(handle).and_then(|(id, body)| {
                Some(line.report(id, &body, line.hit(&body, line.max_time).filter(|hit| hit.0 <= line.max_time)?))
            });
            hit.map_or(Continue(()), |hit| visit(hit).flow())
        };
        let _ = self.candidates(
            |grid, wanted, found| grid.along(&line, None, &|handle| self.fetch(handle), wanted, found),
            |tree, wanted, found| tree.along(&line, None, wanted, found),
            test,
        );
    }
}
