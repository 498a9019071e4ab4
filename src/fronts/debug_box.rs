//! The boxes of a structure, for drawing.

use crate::geometry::Aabb;

/// What a [`DebugBox`] outlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugBoxKind {
    /// A cell of a grid that holds the min corner of some body's box.
    Cell,
    /// A node of a tree.
    Node,
    /// The room that a body of a [`BroadPhase`](crate::BroadPhase) has before it must search again.
    FatBox,
}

/// A part of a grid or a broadphase. Which parts there are may change with any release.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugBox<T> {
    /// Where it is.
    pub aabb: Aabb<T>,
    /// What it is.
    pub kind: DebugBoxKind,
    /// For a cell, the index of its level in [`GridStats::levels`](crate::GridStats::levels).
    /// Else how many nodes are above it.
    pub depth: usize,
}
