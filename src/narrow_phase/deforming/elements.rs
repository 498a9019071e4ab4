//! The two kinds of pair, as one problem.
//!
//! The differences between a point of one element and a point of the other fill a flat *patch*,
//! `r + a u + b v`. It is a triangle for a vertex and a face, and a parallelogram for two edges. The
//! elements are as far from each other as the patch is from the origin.

use crate::support::math::{max, min};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    VertexFace,
    EdgeEdge,
}

impl Kind {
    /// Each of `r`, `u` and `v` is one of the four points less another.
    #[inline(always)]
    pub fn differences(self) -> [(usize, usize); 3] {
        match self {
            Self::VertexFace => [(1, 0), (2, 1), (3, 1)],
            Self::EdgeEdge => [(0, 2), (1, 0), (2, 3)],
        }
    }

    /// The `[a, b]` at both ends of each side of the patch, in order around it.
    #[inline(always)]
    pub fn sides(self) -> &'static [[[i8; 2]; 2]] {
        match self {
            Self::VertexFace => &[[[0, 0], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [0, 0]]],
            Self::EdgeEdge => &[[[0, 0], [1, 0]], [[1, 0], [1, 1]], [[1, 1], [0, 1]], [[0, 1], [0, 0]]],
        }
    }
}

/// Every number is finite, and the separation isn't negative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Elements {
    pub kind: Kind,
    /// At times 0 and 1: the vertex and the face's corners, or one edge's ends and the other's.
    pub points: [[[f64; 3]; 4]; 2],
    pub separation: f64,
}

impl Elements {
    /// Whether one element is ahead of the other along a coordinate axis at both times, and so in between.
    /// Rounding is monotone, so a difference that comes out over the separation is over it.
    #[inline(always)]
    pub fn are_apart_along_an_axis(&self) -> bool {
        let leads = |time: usize, axis: usize| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|point| self.points[time][point][axis]);
            match self.kind {
                Kind::VertexFace => (a - max(max(b, c), d), min(min(b, c), d) - a),
                Kind::EdgeEdge => (min(a, b) - max(c, d), min(c, d) - max(a, b)),
            }
        };
        let lead = |axis: usize| {
            let (start, end) = (leads(0, axis), leads(1, axis));
            max(min(start.0, end.0), min(start.1, end.1))
        };
        max(max(lead(0), lead(1)), lead(2)) > self.separation
    }

    /// Whether a point of one starts just where a point of the other does.
    pub fn start_at_one_point(&self) -> bool {
        let (first, second) = self.points[0].split_at(if self.kind == Kind::VertexFace { 1 } else { 2 });
        first.iter().any(|point| second.contains(point))
    }
}
