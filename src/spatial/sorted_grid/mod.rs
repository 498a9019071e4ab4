//! The sorted hash grid: one level of cells, chosen, sorted, scanned and searched.

pub(crate) mod bands;
pub(crate) mod hash;
pub(crate) mod lattice;
pub(crate) mod level;
mod placements;
pub(crate) mod plan;
pub(crate) mod route;
mod runs;
mod scan;
pub(crate) mod sort;
pub(crate) mod stride;
pub(crate) mod walk;
