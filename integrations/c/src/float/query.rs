//! What a query searches, and which bodies it skips.

use super::broad_phase::swgf_broad_phase;
use super::grid::swgf_grid;
use super::stepper::swgf_snapshot;
use crate::boundary::memory::{grows, read_sized};
use crate::boundary::status::{Failure, Result, SWG_INVALID_ARGUMENT};
use crate::boundary::types::{Flag, swg_predicate, swg_tolerances};
use std::ffi::c_void;

/// The bodies that a query is about. Start from `swgf_grid_query` or one of its like. Queries see them at time 0 and
/// without margins, and a plain box as that box. Radii and times are inclusive, and may be infinite.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_query {
    /// `sizeof(swgf_query)`.
    pub size: u32,
    /// Whether to skip sensors.
    pub without_sensors: Flag,
    /// Exactly one of these three isn't null.
    pub grid: *const swgf_grid,
    pub broad_phase: *const swgf_broad_phase,
    pub snapshot: *const swgf_snapshot,
    /// It skips the bodies that are in none of these layers. `UINT64_MAX` skips none.
    pub layers: u64,
    /// It skips the bodies that fail this, unless it is null.
    pub accept: swg_predicate,
    /// Goes to `accept`.
    pub user: *mut c_void,
    /// Those of a shape cast. Null is the defaults, or those of the broadphase.
    pub tolerances: *const swg_tolerances,
}

grows!(swgf_query, tolerances);

pub(super) unsafe fn checked_query(query: *const swgf_query) -> Result<swgf_query> {
    let query = unsafe { read_sized(query, "query") }?;
    let sources = [query.grid.cast::<()>(), query.broad_phase.cast(), query.snapshot.cast()];
    match sources.iter().filter(|source| !source.is_null()).count() {
        0 => Err(Failure::null("each of the query's grid, broad_phase and snapshot")),
        1 => Ok(query),
        _ => Err(Failure::new(SWG_INVALID_ARGUMENT, "a query has one of grid, broad_phase and snapshot, not several")),
    }
}

/// Evaluates `$call` with the library's `Query` for a `*const swgf_query`. It is a macro, as each source has its own
/// type of `Query`. It needs an `unsafe` block.
macro_rules! with_query {
    ($given:expr, |$query:ident| $call:expr) => {{
        use $crate::boundary::handle::read;
        let given = super::query::checked_query($given)?;
        if !given.grid.is_null() {
            read(given.grid, |grid| with_query!(given, grid.grid.query_with(|at| grid.bodies.get(at)), $query, $call))
        } else if !given.broad_phase.is_null() {
            read(given.broad_phase, |broad_phase| {
                super::world::with_world!(&broad_phase.world, |world| with_query!(given, world.query(), $query, $call))
            })
        } else {
            read(given.snapshot, |snapshot| with_query!(given, snapshot.0.query(), $query, $call))
        }
    }};
    ($given:ident, $all:expr, $query:ident, $call:expr) => {{
        let mut all = $all;
        if $given.layers != u64::MAX {
            all = all.in_layers($given.layers);
        }
        if $given.without_sensors != 0 {
            all = all.without_sensors();
        }
        if let Some(tolerances) = $crate::boundary::memory::read_optional($given.tolerances) {
            all = all.with_tolerances(tolerances.checked()?);
        }
        let (accept, user) = ($given.accept, $crate::boundary::types::SharedUser::new($given.user));
        let $query = all.matching(move |id| accept.is_none_or(|accept| accept(user.get(), super::hit::Id::wide(id))));
        $call
    }};
}
pub(super) use with_query;
