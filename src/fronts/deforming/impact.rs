//! A dated impact, and the elements that it names.

use core::fmt;

/// Two elements of a mesh, by their indices in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ElementPair {
    /// A vertex and a face.
    VertexFace {
        /// The index of the vertex.
        vertex: usize,
        /// The index of the face.
        face: usize,
    },
    /// Two edges, each as the indices of its vertices, the smaller first.
    EdgeEdge {
        /// The edge with the smallest of the four indices.
        first: [usize; 2],
        /// The other edge.
        second: [usize; 2],
    },
}

/// The first contact of two elements of a mesh.
#[derive(Clone, Copy, PartialEq)]
pub struct Impact {
    time: f64,
    /// Those of two edges, or two zeros, the vertex and the face. No edge has equal ends, so these order as
    /// `ElementPair` does.
    indices: [u32; 4],
}

impl Impact {
    pub(super) fn of_vertex(time: f64, vertex: u32, face: u32) -> Self {
        Self { time, indices: [0, 0, vertex, face] }
    }

    pub(super) fn of_edges(time: f64, [[a, b], [c, d]]: [[u32; 2]; 2]) -> Self {
        debug_assert!(a < b && a < c && c < d);
        Self { time, indices: [a, b, c, d] }
    }

    /// Orders by time, and then by elements.
    #[inline]
    pub(super) fn rank(&self) -> (u64, [u32; 4]) {
        debug_assert!(self.time.is_sign_positive());
        (self.time.to_bits(), self.indices)
    }

    /// In `[0, 1]`, and never later than the true time.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// What touches.
    pub fn elements(&self) -> ElementPair {
        match self.indices.map(|index| index as usize) {
            [0, 0, vertex, face] => ElementPair::VertexFace { vertex, face },
            [a, b, c, d] => ElementPair::EdgeEdge { first: [a, b], second: [c, d] },
        }
    }
}

impl fmt::Debug for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Impact").field("time", &self.time).field("elements", &self.elements()).finish()
    }
}
