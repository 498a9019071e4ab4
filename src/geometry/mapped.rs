//! A shape that is known only by its support map: a hull's vertices, or the caller's function.

use super::vertex_tree::{SCAN_ERROR, VertexTree, corners_of};
use crate::support::math::{Vec3, direction, length, max, max_norm, min, unit_scale};
use alloc::{boxed::Box, vec::Vec};
use core::fmt;
use core::panic::AssertUnwindSafe;

pub(super) type Function = Box<dyn Fn(&Vec3) -> Vec3 + Send + Sync>;

#[allow(clippy::large_enum_variant)] // It is behind an `Arc`, and a box would be one more wait for memory.
enum Source {
    /// From the centre and in multiples of `unit`, so that no product with a direction overflows.
    Vertices { tree: VertexTree, unit: f64 },
    /// The wrapper keeps bodies unwind safe. No state of this crate's depends on the function.
    Function(AssertUnwindSafe<Function>),
}

/// Its own frame has its origin at the centre of its box.
#[repr(C)] // The fields that every query reads lie together, and next to the vertices.
pub(crate) struct Mapped {
    /// The lowest and highest corner of its box, in the frame of the body.
    pub corners: [Vec3; 2],
    pub centre: Vec3,
    pub half_extents: Vec3,
    /// Of a ball around the centre that holds it.
    pub radius: f64,
    /// Likewise around the origin of the body.
    pub arm: f64,
    /// How far short of the farthest a support point can be, or from where it should be.
    pub noise: f64,
    source: Source,
}

impl Mapped {
    fn new(source: Source, corners: [Vec3; 2], noise: f64) -> Self {
        let (centre, half_extents) = ((corners[0] + corners[1]) * 0.5, (corners[1] - corners[0]) * 0.5);
        Self {
            source,
            corners,
            centre,
            half_extents,
            radius: length(&half_extents),
            arm: length(&centre) + length(&half_extents),
            noise,
        }
    }

    /// There must be a point.
    pub(super) fn of_vertices(vertices: &[Vec3]) -> Self {
        let corners = corners_of(vertices);
        let (centre, scale) = ((corners[0] + corners[1]) * 0.5, unit_scale(max_norm(&(corners[1] - corners[0]))));
        let centred: Vec<_> = vertices.iter().map(|vertex| (vertex - centre) * scale).collect();
        let radius = centred.iter().fold(0.0, |far, vertex| max(length(vertex), far)) / scale;
        let source = Source::Vertices { tree: VertexTree::new(centred), unit: 1.0 / scale };
        Self {
            radius,
            arm: vertices.iter().fold(0.0, |far, vertex| max(length(vertex), far)),
            ..Self::new(source, corners, SCAN_ERROR * radius)
        }
    }

    /// `extremes` are some of its answers, those along the axes among them.
    pub(super) fn of_function(function: Function, extremes: &[Vec3], roundoff: f64) -> Self {
        let corners = corners_of(extremes);
        let noise = 2.0 * roundoff * max(max_norm(&corners[0]), max_norm(&corners[1]));
        Self::new(Source::Function(AssertUnwindSafe(function)), corners, noise)
    }

    pub fn is_curved(&self) -> bool {
        matches!(self.source, Source::Function(_))
    }

    /// In its own frame.
    #[inline(always)]
    pub fn support(&self, toward: &Vec3) -> Vec3 {
        match &self.source {
            Source::Vertices { tree, unit } => tree.farthest(toward) * *unit,
            Source::Function(function) => self.ask(function, toward),
        }
    }

    /// Whatever it answers, NaN included, is brought into the box that it first gave.
    #[inline(never)]
    fn ask(&self, function: &Function, toward: &Vec3) -> Vec3 {
        let point = function(&direction(toward).unwrap_or_else(Vec3::x));
        Vec3::from_fn(|a, _| min(max(point[a], self.corners[0][a]), self.corners[1][a])) - self.centre
    }
}

impl fmt::Debug for Mapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mapped").field("corners", &self.corners).finish_non_exhaustive()
    }
}
