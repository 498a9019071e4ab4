//! A 16-wide bounding volume hierarchy, for the boxes that suit no level of cells.

pub(crate) mod nodes;
pub(crate) mod split;
pub(crate) mod traverse;
