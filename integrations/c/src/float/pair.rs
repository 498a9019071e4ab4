//! Questions about two bodies, or a ray and a body.

use super::Real;
use super::body::{checked_body, swgf_body};
use super::event::swgf_event;
use super::hit::swgf_hit;
use super::values::{swgf_ray, swgf_vec3};
use crate::boundary::memory::{Grows, Out, grows};
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::{Flag, flow, index_or_none, required, swg_tolerances, swg_visitor};
use std::ffi::c_void;

/// When two bodies are nearest, how near, and where.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_approach {
    /// The bytes that the library filled.
    pub size: u32,
    /// If set, the distance is a lower bound: within the tolerance for a shape that spins, or that of a plain box.
    pub conservative: Flag,
    /// As in an event: the bound may be well under the distance.
    pub stopped_early: Flag,
    /// From 0 to `dt`.
    pub time: f64,
    /// Between the surfaces. Where they overlap it is minus the depth.
    pub distance: Real,
    /// The point of each body that is nearest the other at that time, or deepest in it.
    pub points: [swgf_vec3; 2],
    /// A unit vector from the first body to the second: the way to move the second to part them fastest.
    pub normal: swgf_vec3,
    /// For each body that is a mesh or a height field, the triangle that has its point. Else `SWG_NONE`.
    pub triangles: [u32; 2],
}

grows!(swgf_approach, triangles);

/// The first impact of two bodies by `dt`, as a sweep would give it for bodies 0 and 1, but that filters are ignored
/// and sensors count as solid. The event is written only if one is found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_time_of_impact(
    a: *const swgf_body,
    b: *const swgf_body,
    dt: Real,
    tolerances: swg_tolerances,
    event: *mut swgf_event,
    event_size: usize,
    found: *mut bool,
) -> swg_status {
    guard(|| unsafe {
        let (event, found) = (Out::sized(event, event_size, "event")?, Out::new(found, "found")?);
        let impact = tolerances.checked()?.time_of_impact(&checked_body(a, "a")?, &checked_body(b, "b")?, dt)?;
        found.give(impact.inspect(|impact| event.set(impact.into())).is_some())
    })
}

/// When by `dt` two bodies come nearest, were they to pass through each other. With a `dt` of zero it is their
/// distance, or their depth and the way out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_closest_approach(
    a: *const swgf_body,
    b: *const swgf_body,
    dt: Real,
    tolerances: swg_tolerances,
    approach: *mut swgf_approach,
    approach_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let out = Out::sized(approach, approach_size, "approach")?;
        let found = tolerances.checked()?.closest_approach(&checked_body(a, "a")?, &checked_body(b, "b")?, dt)?;
        out.give(swgf_approach {
            size: swgf_approach::SIZE,
            conservative: found.conservative.into(),
            stopped_early: found.stopped_early.into(),
            time: found.time,
            distance: found.distance,
            points: found.points().map(Into::into),
            normal: found.normal().into(),
            triangles: found.triangles().map(index_or_none),
        })
    })
}

/// Where a ray first touches one body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_ray_hit(
    ray: swgf_ray,
    body: *const swgf_body,
    hit: *mut swgf_hit,
    hit_size: usize,
) -> swg_status {
    guard(|| unsafe {
        let out = Out::sized(hit, hit_size, "hit")?;
        out.give(ray.checked()?.hit(&checked_body(body, "body")?).map_or_else(swgf_hit::miss, swgf_hit::of_ray))
    })
}

/// Visits each triangle of a mesh or a height field that `body` may come near by `dt`, once. None that comes within
/// the two margins is left out. Any other shape has no triangles to visit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_for_each_triangle_near(
    mesh: *const swgf_body,
    body: *const swgf_body,
    dt: Real,
    visit: swg_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (mesh, body) = (checked_body(mesh, "mesh")?.into_rigid()?, checked_body(body, "body")?);
        let visit = required(visit, "visit")?;
        Ok(mesh.for_each_triangle_near(&body, dt, |triangle| flow(visit(user, triangle as u64)))?)
    })
}
