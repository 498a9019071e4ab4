//! The pairs of points that are near each other.

use super::Real;
use super::point_grid::swgf_point_grid;
use super::values::{not_negative, swgf_vec3};
use crate::boundary::batch::in_batches;
use crate::boundary::handle::read;
use crate::boundary::memory::Column;
use crate::boundary::status::{Failure, guard, swg_status};
use crate::boundary::types::{required, swg_column};
use std::ffi::c_void;
use sweptgrid::nalgebra::Vector3;

/// So many stay in the first-level cache.
const BATCH: usize = 256;

/// Two points that are near each other.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_point_pair {
    /// From `a` to the image of `b` that is near it.
    pub offset: swgf_vec3,
    /// The smaller index.
    pub a: u32,
    /// The larger.
    pub b: u32,
}

/// Is shown some of the pairs, at least one. It returns false to stop.
pub type swgf_point_pair_visitor =
    Option<unsafe extern "C" fn(user: *mut c_void, pairs: *const swgf_point_pair, count: usize) -> bool>;

#[inline(always)]
fn pair(a: usize, b: usize, offset: Vector3<Real>) -> swgf_point_pair {
    swgf_point_pair { offset: offset.into(), a: a as u32, b: b as u32 }
}

/// Visits each pair within `cutoff` once, at its nearest image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_for_each_pair_within(
    point_grid: *const swgf_point_grid,
    cutoff: Real,
    visit: swgf_point_pair_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (cutoff, visit) = (not_negative(cutoff, "cutoff")?, required(visit, "visit")?);
        read(point_grid, |points| {
            in_batches::<_, BATCH>((visit, user), 0, |batch| {
                points.grid.for_each_pair_within(cutoff, |a, b, offset| batch.push(pair(a, b, offset)));
            });
            Ok(())
        })
    })
}

/// The same for pairs within the sum of their own radii, which are a column of scalars with a row for each point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_for_each_pair_touching(
    point_grid: *const swgf_point_grid,
    radii: swg_column,
    count: usize,
    visit: swgf_point_pair_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (radii, visit) = (Column::<Real>::new(radii, count, "radii")?, required(visit, "visit")?);
        read(point_grid, |points| {
            if count != points.grid.len() {
                let expected = format_args!("that of the points, {}", points.grid.len());
                return Err(Failure::argument("the number of radii", count, expected));
            }
            // A copy, as the visitor may write to the structs that they are in.
            let checked = |(at, radius)| not_negative(radius, "radius").map_err(|failure| failure.of_body(at));
            let radii = (0..).zip(radii.iter()).map(checked).collect::<Result<Vec<_>, _>>()?;
            in_batches::<_, BATCH>((visit, user), 0, |batch| {
                points.grid.for_each_pair_touching(|at, _| radii[at], |a, b, offset| batch.push(pair(a, b, offset)));
            });
            Ok(())
        })
    })
}

/// The same with every image within the cutoff, which may be up to 64 periods. A point meets its own images too, as
/// `a == b`, once for each two opposite offsets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_for_each_image_pair_within(
    point_grid: *const swgf_point_grid,
    cutoff: Real,
    visit: swgf_point_pair_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        let (cutoff, visit) = (not_negative(cutoff, "cutoff")?, required(visit, "visit")?);
        read(point_grid, |points| {
            let mut result = Ok(());
            in_batches::<_, BATCH>((visit, user), 0, |batch| {
                result = points.grid.for_each_image_pair_within(cutoff, |a, b, offset| batch.push(pair(a, b, offset)));
            });
            Ok(result?)
        })
    })
}
