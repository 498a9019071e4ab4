//! The grid that is rebuilt each step.

use super::Real;
use super::columns::{Columns, swgf_bodies};
use super::store::{Store, with_bodies};
use super::values::swgf_debug_visitor;
use crate::boundary::handle::{Object, create, free, read, write};
use crate::boundary::memory::{Buffer, Out};
use crate::boundary::status::{Result, guard, swg_status};
use crate::boundary::types::{flow, required, swg_pair, swg_pair_visitor};
use std::ffi::c_void;
use std::mem::{swap, take};
use std::sync::{Mutex, PoisonError};
use sweptgrid::{Pair, SpatialHashGrid};

/// An unbounded grid that is rebuilt each step, and finds overlapping boxes of any size and speed.
#[derive(Default)]
pub struct swgf_grid {
    pub(super) grid: SpatialHashGrid<Real>,
    /// What the grid was populated from.
    pub(super) bodies: Store,
    /// New bodies wait here until the grid has accepted them.
    staged: Store,
    pairs: Spare<Pair>,
    pairs_between: Spare<(usize, usize)>,
}

impl Object for swgf_grid {
    const NAME: &str = "grid";
}

/// Memory that one reader at a time can borrow. Any other allocates its own.
struct Spare<V>(Mutex<Vec<V>>);

impl<V> Default for Spare<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V> Spare<V> {
    fn lend<R>(&self, call: impl FnOnce(&mut Vec<V>) -> R) -> R {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut memory = take(&mut *lock());
        let result = call(&mut memory);
        *lock() = memory;
        result
    }
}

impl swgf_grid {
    unsafe fn populate(&mut self, bodies: *const swgf_bodies, dt: Option<Real>) -> Result {
        self.staged.load(&unsafe { Columns::of_bodies(bodies) }?)?;
        let populated = with_bodies!(&self.staged, |len, body| match dt {
            Some(dt) => self.grid.populate_swept_with(len, body, dt),
            None => self.grid.populate_with(len, body),
        });
        if populated.is_ok() {
            swap(&mut self.bodies, &mut self.staged);
        }
        self.staged.release_geometries();
        Ok(populated?)
    }
}

fn pair_of((a, b): (usize, usize)) -> swg_pair {
    swg_pair { a: a as u32, b: b as u32 }
}

/// An empty grid, which chooses its own cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_new(grid: *mut *mut swgf_grid) -> swg_status {
    guard(|| unsafe { create(grid, || Ok(swgf_grid::default())) })
}

/// Frees a grid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_free(grid: *mut swgf_grid) -> swg_status {
    guard(|| unsafe { free(grid) })
}

/// Sets the size of the finest cells from the next populate on. It changes speed, seldom for the better, and never
/// the set of pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_set_cell_size(grid: *mut swgf_grid, cell_size: Real) -> swg_status {
    guard(|| unsafe { write(grid, |grid| Ok(grid.grid.set_cell_size(cell_size)?)) })
}

/// The size that was set, or else the shortest edge of the finest cells that the grid chose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_cell_size(grid: *const swgf_grid, cell_size: *mut Real) -> swg_status {
    guard(|| unsafe { read(grid, |grid| Out::new(cell_size, "cell_size")?.give(grid.grid.cell_size())) })
}

/// How many bodies it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_count(grid: *const swgf_grid, count: *mut usize) -> swg_status {
    guard(|| unsafe { read(grid, |grid| Out::new(count, "count")?.give(grid.grid.len())) })
}

/// Replaces the contents. The pairs are then exactly those that may meet and whose closed boxes overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_populate(grid: *mut swgf_grid, bodies: *const swgf_bodies) -> swg_status {
    guard(|| unsafe { write(grid, |grid| grid.populate(bodies, None)) })
}

/// Replaces the contents. The pairs are then exactly those that may meet and whose moving boxes, grown for spin and
/// margin, overlap at one same time from 0 to `dt`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_populate_swept(
    grid: *mut swgf_grid,
    bodies: *const swgf_bodies,
    dt: Real,
) -> swg_status {
    guard(|| unsafe { write(grid, |grid| grid.populate(bodies, Some(dt))) })
}

/// Finds all pairs, each once, on many threads. Their order depends only on the input and the cell size that is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_pairs(
    grid: *const swgf_grid,
    pairs: *mut swg_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let mut buffer = Buffer::new(pairs, capacity, count)?;
        read(grid, |swgf_grid { grid, pairs, .. }| {
            // Those that don't fit are only counted, so the memory in use follows the caller's.
            pairs.lend(|pairs| match grid.query_pairs_capped(pairs, capacity) {
                Ok(()) => pairs.iter().for_each(|pair| buffer.push(pair_of(pair.indices()))),
                Err(_) => grid.for_each_pair(|a, b| buffer.push(pair_of((a, b)))),
            });
            buffer.finish()
        })
    })
}

/// Visits the same pairs in the same order, on the calling thread and without holding them in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_for_each_pair(
    grid: *const swgf_grid,
    visit: swg_pair_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        read(grid, |grid| {
            let visit = required(visit, "visit")?;
            grid.grid.for_each_pair(|a, b| flow(visit(user, a as u32, b as u32)));
            Ok(())
        })
    })
}

/// Finds each body `a` of one grid with each body `b` of another that it may meet and overlaps. Swept grids use the
/// swept test, over the shorter of their steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_pairs_between(
    grid: *const swgf_grid,
    other: *const swgf_grid,
    pairs: *mut swg_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let mut buffer = Buffer::new(pairs, capacity, count)?;
        read(grid, |swgf_grid { grid, pairs_between, .. }| {
            read(other, |other| {
                pairs_between.lend(|pairs| match grid.query_pairs_between(&other.grid, pairs, capacity) {
                    Ok(()) => pairs.iter().for_each(|&pair| buffer.push(pair_of(pair))),
                    Err(_) => grid.for_each_pair_between(&other.grid, |a, b| buffer.push(pair_of((a, b)))),
                });
                buffer.finish()
            })
        })
    })
}

/// Each body's index once, in the grid's own order, in which neighbours are mostly close. Sorting your arrays this way
/// now and then makes everything that follows pairs faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_order(
    grid: *const swgf_grid,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::new(indices, capacity, count)?;
        read(grid, |grid| buffer.fill(grid.grid.order().map(|index| index as u32)))
    })
}

/// Visits each occupied cell, and each node of its trees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_grid_for_each_debug_box(
    grid: *const swgf_grid,
    visit: swgf_debug_visitor,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        read(grid, |grid| {
            let visit = required(visit, "visit")?;
            grid.grid.for_each_debug_box(|part| flow(visit(user, &part.into())));
            Ok(())
        })
    })
}
