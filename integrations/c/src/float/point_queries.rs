//! The points near a place.

use super::Real;
use super::point_grid::swgf_point_grid;
use super::values::{not_negative, swgf_aabb, swgf_vec3};
use crate::boundary::batch::in_batches;
use crate::boundary::handle::read;
use crate::boundary::memory::{Buffer, Out};
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::required;
use std::ffi::c_void;
use sweptgrid::PointHit;

/// More save calls, and waste more of the search when the visitor stops unexpectedly.
const BATCH: usize = 64;
/// A search for up to so many nearest points allocates nothing.
const FEW_NEAREST: usize = 32;

/// A point that a query found.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_point_hit {
    /// From the centre of the query to the point's nearest image.
    pub offset: swgf_vec3,
    /// The squared length of that.
    pub distance_squared: Real,
    /// The grid's copy of its payload, until the next rebuild. It is null if there are none.
    pub payload: *const c_void,
    /// Its row in the input.
    pub index: usize,
}

/// Is shown some of the hits, at least one. It returns false to stop.
pub type swgf_point_visitor =
    Option<unsafe extern "C" fn(user: *mut c_void, hits: *const swgf_point_hit, count: usize) -> bool>;

/// Says whether a point counts. It may be asked about one more than once.
pub type swgf_point_predicate = Option<unsafe extern "C" fn(user: *mut c_void, hit: *const swgf_point_hit) -> bool>;

impl swgf_point_grid {
    #[inline(always)]
    fn hit_maker(&self) -> impl Fn(PointHit<Real, u32>) -> swgf_point_hit + Copy {
        let payload_of = self.payloads.finder();
        move |PointHit { offset, distance_squared, payload, index, .. }| swgf_point_hit {
            offset: offset.into(),
            distance_squared,
            payload: payload_of(payload),
            index,
        }
    }
}

/// Visits the points within `radius` of `centre`. If the visitor is likely to stop after so many, give that as
/// `expected`, and the search won't run ahead of it. Else give 0. It changes only the speed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_for_each_in_radius(
    point_grid: *const swgf_point_grid,
    centre: swgf_vec3,
    radius: Real,
    expected: usize,
    visit: swgf_point_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (centre, radius, visit) =
            (centre.finite("centre")?, not_negative(radius, "radius")?, required(visit, "visit")?);
        read(point_grid, |points| {
            let hit = points.hit_maker();
            in_batches::<_, BATCH>((visit, user), expected, |batch| {
                points.grid.for_each_in_radius(centre, radius, move |found| batch.push(hit(found)));
            });
            Ok(())
        })
    })
}

/// Writes the points within `radius` of `centre` to a buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_in_radius(
    point_grid: *const swgf_point_grid,
    centre: swgf_vec3,
    radius: Real,
    hits: *mut swgf_point_hit,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let mut buffer = Buffer::new(hits, capacity, count)?;
        let (centre, radius) = (centre.finite("centre")?, not_negative(radius, "radius")?);
        read(point_grid, |points| {
            let hit = points.hit_maker();
            points.grid.for_each_in_radius(centre, radius, |found| buffer.push(hit(found)));
            buffer.finish()
        })
    })
}

/// How many points are within `radius` of `centre`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_count_in_radius(
    point_grid: *const swgf_point_grid,
    centre: swgf_vec3,
    radius: Real,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let (centre, radius, out) =
            (centre.finite("centre")?, not_negative(radius, "radius")?, Out::new(count, "count")?);
        read(point_grid, |points| out.give(points.grid.count_in_radius(centre, radius)))
    })
}

/// Visits the points that have an image in `aabb`. Offsets are from its centre, or from zero where it is endless.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_for_each_in_aabb(
    point_grid: *const swgf_point_grid,
    aabb: swgf_aabb,
    visit: swgf_point_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (aabb, visit) = (aabb.ordered("aabb")?, required(visit, "visit")?);
        read(point_grid, |points| {
            let hit = points.hit_maker();
            in_batches::<_, BATCH>((visit, user), 0, |batch| {
                points.grid.for_each_in_aabb(&aabb, move |found| batch.push(hit(found)))
            });
            Ok(())
        })
    })
}

/// Writes up to `k` of the nearest points within `max_radius`, nearest first, and how many that is. Of equally near
/// ones the lowest comes first. `accept` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_nearest(
    point_grid: *const swgf_point_grid,
    centre: swgf_vec3,
    max_radius: Real,
    accept: swgf_point_predicate,
    user: *mut c_void,
    hits: *mut swgf_point_hit,
    k: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::new(hits, k, count)?;
        let (centre, max_radius) = (centre.finite("centre")?, not_negative(max_radius, "max_radius")?);
        read(point_grid, |points| {
            let (hit, k) = (points.hit_maker(), k.min(points.grid.len()));
            let (mut few, mut many);
            let best: &mut [_] = if k <= FEW_NEAREST {
                few = [PointHit::default(); FEW_NEAREST];
                &mut few[..k]
            } else {
                many = vec![PointHit::default(); k];
                &mut many
            };
            let accept = |found: &PointHit<Real, u32>| accept.is_none_or(|accept| accept(user, &hit(*found)));
            let len = points.grid.k_nearest(centre, max_radius, best, accept);
            buffer.fill(best[..len].iter().copied().map(hit))
        })
    })
}
