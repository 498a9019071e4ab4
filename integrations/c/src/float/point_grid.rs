//! The grid of points: making it and filling it.

use super::Real;
use super::values::{swgf_boundary, swgf_vec3};
use crate::boundary::handle::{Object, create, free, read, write};
use crate::boundary::memory::{Buffer, Column, Out, read_optional};
use crate::boundary::payloads::{Payloads, Source};
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::swg_column;
use sweptgrid::PointGrid;

/// A grid of points, each with a payload of yours beside it, in open or periodic space. In periodic space each point
/// counts once, at its nearest image. Radii are inclusive, and may be infinite.
pub struct swgf_point_grid {
    /// Each point carries its rank in the grid's order, which finds its payload. So the library is compiled once for
    /// payloads of every size, and those of neighbours still lie side by side.
    pub(super) grid: PointGrid<Real, u32>,
    pub(super) payloads: Payloads,
    positions: Vec<swgf_vec3>,
    /// Zeros, which stand in for the ranks until the grid has an order.
    unranked: Vec<u32>,
}

impl Object for swgf_point_grid {
    const NAME: &str = "point_grid";
}

/// An empty grid. Any radius is right at any cell size, and one near the usual radius is fastest. A null boundary is
/// open space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_new(
    cell_size: Real,
    boundary: *const swgf_boundary,
    point_grid: *mut *mut swgf_point_grid,
) -> swg_status {
    guard(|| unsafe {
        create(point_grid, || {
            let grid = PointGrid::periodic(cell_size, read_optional(boundary).unwrap_or_default())?;
            Ok(swgf_point_grid { grid, payloads: Payloads::default(), positions: Vec::new(), unranked: Vec::new() })
        })
    })
}

/// Frees a point grid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_free(point_grid: *mut swgf_point_grid) -> swg_status {
    guard(|| unsafe { free(point_grid) })
}

/// Changes the box from the next rebuild on. Null is open space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_set_boundary(
    point_grid: *mut swgf_point_grid,
    boundary: *const swgf_boundary,
) -> swg_status {
    guard(|| unsafe { write(point_grid, |it| Ok(it.grid.set_boundary(read_optional(boundary).unwrap_or_default())?)) })
}

/// Replaces the points, which are a column of `swgf_vec3`, and copies a payload of `payload_size` bytes for each. The
/// size is at most 65,536, and with 0 there are none. The copies are as aligned as their type, up to 64 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_rebuild(
    point_grid: *mut swgf_point_grid,
    positions: swg_column,
    count: usize,
    payloads: swg_column,
    payload_size: usize,
) -> swg_status {
    guard(|| unsafe {
        write(point_grid, |points| {
            let positions = Column::<swgf_vec3>::new(positions, count, "positions")?;
            let payloads = Source::new(payloads, payload_size, count)?;
            points.positions.clear();
            points.positions.extend(positions.iter());
            points.unranked.resize(count, 0);
            points.grid.rebuild_with_data(&points.positions, &points.unranked)?;
            points.grid.payloads_mut().iter_mut().zip(0..).for_each(|(payload, rank)| *payload = rank);
            points.payloads.gather(&payloads, points.grid.order());
            Ok(())
        })
    })
}

/// How many points it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_count(point_grid: *const swgf_point_grid, count: *mut usize) -> swg_status {
    guard(|| unsafe { read(point_grid, |points| Out::new(count, "count")?.give(points.grid.len())) })
}

/// Each point's index once, in the grid's own order, in which neighbours are mostly close. Sorting your arrays this
/// way now and then makes queries and rebuilds faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_point_grid_order(
    point_grid: *const swgf_point_grid,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::new(indices, capacity, count)?;
        read(point_grid, |points| buffer.fill(points.grid.order().map(|index| index as u32)))
    })
}
