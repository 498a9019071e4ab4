//! A 16-wide bounding volume hierarchy, for the boxes that suit no level of cells.

pub(crate) mod nodes;
mod scan;
pub(crate) mod slabs;
pub(crate) mod split;
mod tags;
mod tiles;
pub(crate) mod traverse;
