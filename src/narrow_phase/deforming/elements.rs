//! The two kinds of pair, as one problem.
//!
//! The differences between a point of one element and a point of the other fill a flat *patch*,
//! `r + a u + b v`. It is a triangle for a vertex and a face, and a parallelogram for two edges. The
//! elements are as far from each other as the patch is from the origin.

/// Each coordinate of a point, at times 0 and 1.
pub(crate) type Track = [[f64; 2]; 3];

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
pub(crate) struct Elements<'a> {
    pub kind: Kind,
    /// The vertex and the face's corners, or one edge's ends and the other's.
    pub tracks: [&'a Track; 4],
    pub separation: f64,
}

impl Elements<'_> {
    /// Whether a point of one starts just where a point of the other does.
    pub fn start_at_one_point(&self) -> bool {
        let (first, second) = self.tracks.split_at(if self.kind == Kind::VertexFace { 1 } else { 2 });
        first.iter().any(|a| second.iter().any(|b| (0..3).all(|axis| a[axis][0] == b[axis][0])))
    }
}
