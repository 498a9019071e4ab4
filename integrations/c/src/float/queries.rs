//! Regions, rays and shape casts.

use super::Real;
use super::body::{checked_body, swgf_body};
use super::hit::{Id, swgf_hit};
use super::query::{checked_query, swgf_query, with_query};
use super::values::{not_negative, swgf_aabb, swgf_plane, swgf_ray, swgf_vec3};
use crate::boundary::handle::pin;
use crate::boundary::memory::{Buffer, Column, Out};
use crate::boundary::status::{Failure, Result, guard, swg_status};
use crate::boundary::types::{flow, required, swg_column, swg_visitor};
use std::ffi::c_void;
use std::ops::ControlFlow;
use sweptgrid::{RigidBody, check_body};

/// Is shown a hit. It returns false to stop.
pub type swgf_hit_visitor = Option<unsafe extern "C" fn(user: *mut c_void, hit: *const swgf_hit) -> bool>;

/// Casts the ray at your own shape. `*time` comes in as the time to beat. For a hit by then, it writes the time there
/// and returns true. It may be asked about a body more than once.
pub type swgf_cast = Option<unsafe extern "C" fn(user: *mut c_void, id: u64, time: *mut Real) -> bool>;

unsafe fn visitor(visit: swg_visitor, user: *mut c_void) -> Result<impl Fn(u64) -> ControlFlow<()>> {
    let visit = required(visit, "visit")?;
    Ok(move |id| flow(unsafe { visit(user, id) }))
}

/// Visits the bodies whose box overlaps `aabb`, each once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_in_aabb(
    query: *const swgf_query,
    aabb: swgf_aabb,
    visit: swg_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (aabb, visit) = (aabb.ordered("aabb")?, visitor(visit, user)?);
        with_query!(query, |query| {
            query.for_each_in_aabb(&aabb, |id| visit(id.wide()));
            Ok(())
        })
    })
}

/// Visits the bodies whose box is within `radius` of `centre`. With a radius of zero, those whose box contains it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_in_radius(
    query: *const swgf_query,
    centre: swgf_vec3,
    radius: Real,
    visit: swg_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (centre, radius, visit) =
            (centre.finite("centre")?, not_negative(radius, "radius")?, visitor(visit, user)?);
        with_query!(query, |query| {
            query.for_each_in_radius(centre, radius, |id| visit(id.wide()));
            Ok(())
        })
    })
}

/// Visits the bodies whose exact shape overlaps or touches that of `probe`, whose filter is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_overlaps(
    query: *const swgf_query,
    probe: *const swgf_body,
    visit: swg_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (probe, visit) = (checked_body(probe, "probe")?, visitor(visit, user)?);
        with_query!(query, |query| {
            query.for_each_overlap(&probe, |id| visit(id.wide()));
            Ok(())
        })
    })
}

/// Visits the bodies in a convex region, such as a camera's frustum. None that touches it is left out, and none is
/// visited whose exact shape lies wholly beyond one of the planes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_in_convex_region(
    query: *const swgf_query,
    planes: *const swgf_plane,
    count: usize,
    visit: swg_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let planes = Column::<swgf_plane>::new(swg_column { data: planes.cast(), stride: 0 }, count, "planes")?;
        let checked = |(at, swgf_plane { point, normal })| match check_body(&RigidBody::half_space(point, normal)) {
            Ok(()) => Ok((point, normal)),
            Err(error) => Err(Failure::from(error).in_row("plane", at)),
        };
        let (planes, visit) =
            (planes.iter().enumerate().map(checked).collect::<Result<Vec<_>>>()?, visitor(visit, user)?);
        with_query!(query, |query| {
            query.for_each_in_convex_region(&planes, |id| visit(id.wide()));
            Ok(())
        })
    })
}

/// The body whose exact shape is nearest `point` and within `max_radius`. Of equally near ones it gives the lowest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_nearest(
    query: *const swgf_query,
    point: swgf_vec3,
    max_radius: Real,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let (point, max_radius) = (point.finite("point")?, not_negative(max_radius, "max_radius")?);
        let out = Out::sized(hit, hit_size, "hit")?;
        let found = with_query!(query, |query| Ok(query.nearest(point, max_radius).map(swgf_hit::of_nearest)))?;
        out.give(found.unwrap_or_else(swgf_hit::miss))
    })
}

/// The first exact shape that the ray touches. Of hits at one time it gives the lowest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_first_hit(
    query: *const swgf_query,
    ray: swgf_ray,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let (ray, out) = (ray.checked()?, Out::sized(hit, hit_size, "hit")?);
        let found = with_query!(query, |query| Ok(query.first_hit(&ray).map(swgf_hit::of_ray)))?;
        out.give(found.unwrap_or_else(swgf_hit::miss))
    })
}

/// Writes the first hit of each of `count` rays, which are a column of `swgf_ray`, to as many `hits`. A large batch is
/// traced in an order that suits the cache, and on many threads, from which `accept` is then called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_first_hits(
    query: *const swgf_query,
    rays: swg_column,
    count: usize,
    hits: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let mut written = 0;
        let buffer = Buffer::sized(hits, hit_size, count, &mut written)?;
        let rays = Column::<swgf_ray>::new(rays, count, "rays")?.iter().enumerate();
        let rays =
            rays.map(|(at, ray)| ray.checked().map_err(|bad| bad.in_row("ray", at))).collect::<Result<Vec<_>>>()?;
        let given = checked_query(query)?;
        let _pins = (pin(given.grid), pin(given.broad_phase), pin(given.snapshot));
        with_query!(query, |query| {
            let mut hits = Vec::new();
            query.first_hits(&rays, &mut hits);
            buffer.fill(hits.into_iter().map(|hit| hit.map_or_else(swgf_hit::miss, swgf_hit::of_ray)))
        })
    })
}

/// The first hit on your own shapes. `cast` is given each body whose box may be in the way. The hit has only the body
/// and the time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_first_hit_with(
    query: *const swgf_query,
    ray: swgf_ray,
    cast: swgf_cast,
    user: *mut c_void,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let (ray, cast, out) = (ray.checked()?, required(cast, "cast")?, Out::sized(hit, hit_size, "hit")?);
        let mut checked = Ok(());
        let mut cast = |id, mut time| {
            let is_hit = checked.is_ok() && cast(user, id, &mut time);
            if is_hit {
                checked = not_negative(time, "the time that cast gave").map(drop);
            }
            is_hit.then_some(time)
        };
        let found = with_query!(query, |query| {
            let found = query.first_hit_with(&ray, |id, time| cast(id.wide(), time));
            Ok(found.map(|(id, time)| swgf_hit { time, ..swgf_hit::on(id) }))
        })?;
        checked.and_then(|()| out.give(found.unwrap_or_else(swgf_hit::miss)))
    })
}

/// Some hit, if there is any: for lines of sight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_any_hit(
    query: *const swgf_query,
    ray: swgf_ray,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let (ray, out) = (ray.checked()?, Out::sized(hit, hit_size, "hit")?);
        let found = with_query!(query, |query| Ok(query.any_hit(&ray).map(swgf_hit::of_ray)))?;
        out.give(found.unwrap_or_else(swgf_hit::miss))
    })
}

/// Visits every body that the ray touches, once and in no order of time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_all_hits(
    query: *const swgf_query,
    ray: swgf_ray,
    visit: swgf_hit_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (ray, visit) = (ray.checked()?, required(visit, "visit")?);
        with_query!(query, |query| {
            query.for_each_hit(&ray, |hit| flow(visit(user, &swgf_hit::of_ray(hit))));
            Ok(())
        })
    })
}

/// The first body that `mover` hits by `max_time`, at its own velocity and spin, while the others stand still. One
/// that it starts in contact with is a hit only if it is heading deeper, so it can slide along a floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_query_cast_shape(
    query: *const swgf_query,
    mover: *const swgf_body,
    max_time: Real,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let (mover, max_time) = (checked_body(mover, "mover")?.into_rigid()?, not_negative(max_time, "max_time")?);
        let out = Out::sized(hit, hit_size, "hit")?;
        let found = with_query!(query, |query| Ok(query.cast_shape(&mover, max_time).map(swgf_hit::of_cast)))?;
        out.give(found.unwrap_or_else(swgf_hit::miss))
    })
}
