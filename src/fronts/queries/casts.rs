//! Casting a ray or a sphere through many bodies.

use super::query::{Query, Searchable};
use super::ray::{Ray, RayHit, WideRay};
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::Scalar;
use crate::spatial::dynamic_bvh::search::{Visit, Wanted};
use crate::spatial::dynamic_bvh::tree::DynamicBvh;
use crate::spatial::index::march::Caster;
use crate::spatial::probe::ShapeCast;
use crate::support::flow::Flow;
use crate::support::math::min;
use core::cell::Cell;
use core::ops::ControlFlow::{self, Break, Continue};

/// The share of the way from `first` to `last` that is within the limit, rounded up.
#[inline]
fn share_until<T: Scalar>(limit: Option<&Cell<f64>>, first: f64, last: f64) -> T {
    let share = |time: f64| T::narrow_up(min((time - first) / (last - first) * (1.0 + 1e-9) + 1e-9, 1.0));
    limit.filter(|limit| first < last && limit.get() < last).map_or(T::one(), |limit| share(limit.get()))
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
    fn along(
        &self,
        line: &WideRay,
        limit: Option<&Cell<f64>>,
        (fetch, meanwhile): (&dyn Fn(u32), &dyn Fn()),
        wanted: Wanted,
        visit: Visit,
    ) -> ControlFlow<()> {
        for section in self.scene.sections(wanted) {
            let Some((first, last, path)) = line.path_through(&section.bounds) else { continue };
            let cast = ShapeCast::new(path, share_until(limit, first, last));
            let visit = &mut |id| {
                visit(id)?;
                cast.until.set(share_until(limit, first, last));
                Continue(())
            };
            self.scene.index.cast(section, &cast, limit.is_some(), Caster { fetch, meanwhile, visit })?;
        }
        Continue(())
    }
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    /// The earliest of what `test` finds, given a handle and the time to beat. `meanwhile` may be called
    /// while a body is being fetched.
    pub(super) fn earliest<X>(
        &self,
        line: &WideRay,
        meanwhile: &dyn Fn(),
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
            |grid, wanted, found| {
                grid.along(line, Some(&limit), (&|handle| self.fetch(handle), meanwhile), wanted, found)
            },
            |tree, wanted, found| tree.along(line, Some(&limit), wanted, found),
            consider,
        );
        best
    }

    /// The first exact shape that the ray touches. A body that is no rigid body counts as its box.
    /// Of hits at one time it gives the lowest.
    pub fn first_hit(&self, ray: &Ray<T>) -> Option<RayHit<T, S::Id>> {
        self.first_hit_while(ray, &|| ())
    }

    pub(super) fn first_hit_while(&self, ray: &Ray<T>, meanwhile: &dyn Fn()) -> Option<RayHit<T, S::Id>> {
        let line = WideRay::of(ray)?;
        let test = |handle, until| {
            let (id, body) = self.admit(handle)?;
            line.hit(&body, until).map(|(time, normal, triangle)| (time, id, (handle, normal, triangle)))
        };
        let (time, id, (handle, normal, triangle)) = self.earliest(&line, meanwhile, test)?;
        Some(line.report(id, &self.source.body(handle)?.1, (time, normal, triangle)))
    }

    /// The first hit on your own shapes, as the body and the time. `cast` is given each body whose
    /// box may be in the way and the time to beat, perhaps more than once, and returns its time.
    pub fn first_hit_with(&self, ray: &Ray<T>, mut cast: impl FnMut(S::Id, T) -> Option<T>) -> Option<(S::Id, T)> {
        let test = |handle, limit| {
            let (id, _) = self.admit(handle)?;
            cast(id, T::narrow(limit)).filter(|&time| time >= T::NIL).map(|time| (time.widen(), id, time))
        };
        self.earliest(&WideRay::of(ray)?, &|| (), test).map(|(_, id, time)| (id, time))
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
            |grid, wanted, found| grid.along(&line, None, (&|handle| self.fetch(handle), &|| ()), wanted, found),
            |tree, wanted, found| tree.along(&line, None, wanted, found),
            test,
        );
    }
}
