//! The pairs of a mesh's elements that may touch, from the grid.
//!
//! Each element is a box that moves with it. So the grid takes out the travel that most of the mesh shares, and
//! follows the parts that move far from the rest along their paths.

use super::mesh::Mesh;
use crate::error::Result;
use crate::geometry::{Aabb, Bounded, Float, Pair, Tag};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::scene::contents::Scene;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::collect::{Sink, batched};
use crate::support::math::{max, min, unit_scale};
use crate::support::threshold::threshold;
use core::array::from_fn;
use core::ops::ControlFlow;
use nalgebra::Vector3;

/// Enough to hide a task's overhead, and few enough to share out evenly.
const VERTICES_PER_TASK: usize = threshold(512, 4);

#[derive(Clone, Default)]
pub(super) struct Candidates {
    faces: Scene<f64>,
    edges: Scene<f64>,
    /// A power of two that brings the mesh into the grid's range.
    scale: f64,
    /// Half the separation, scaled, and with room for what scaling loses to underflow.
    margin: f64,
}

impl Candidates {
    pub fn populate(&mut self, mesh: &Mesh, separation: f64) -> Result<()> {
        let size = mesh.tracks.as_flattened().as_flattened().iter().fold(separation, |size, x| max(x.abs(), size));
        // Scaling down any further could flush the rest of a mesh that has one far stray.
        self.scale = if size < 1e280 { max(unit_scale(size), 1.0) } else { unit_scale(1e30) };
        self.margin = (separation * self.scale * 0.5).add_up(f64::MIN_POSITIVE);
        let (scale, margin) = (self.scale, self.margin);
        let face = |at: usize| Carrier::of(mesh, mesh.faces[at], scale, margin);
        self.faces.populate(mesh.faces.len(), &face, Some(1.0), CellSize::Automatic)?;
        let edge = |at: usize| Carrier::of(mesh, mesh.edges[at], scale, margin);
        self.edges.populate(mesh.edges.len(), &edge, Some(1.0), CellSize::Automatic)
    }

    pub fn vertex_tasks(&self, mesh: &Mesh) -> usize {
        mesh.vertices.len().div_ceil(VERTICES_PER_TASK)
    }

    pub fn edge_tasks(&self) -> usize {
        self.edges.tasks()
    }

    /// Gives the index of a vertex and that of a face.
    pub fn vertices_and_faces(&self, mesh: &Mesh, task: usize, sink: Sink<[u32; 2]>) -> ControlFlow<()> {
        batched([0; 2], sink, |emit| {
            mesh.vertices[task * VERTICES_PER_TASK..].iter().take(VERTICES_PER_TASK).try_for_each(|&vertex| {
                let bounds = SweptBounds::Box(Carrier::of(mesh, [vertex], self.scale, self.margin).0);
                self.faces.near(&bounds, &Tag::OPEN, 1.0, &mut |face| emit([vertex, face.id()]))
            })
        })
    }

    /// Gives positions in the mesh's list of edges.
    pub fn pairs_of_edges(&self, task: usize, sink: Sink<Pair>) -> ControlFlow<()> {
        self.edges.run(task, &mut 0, sink)
    }
}

/// A moving box that holds an element at all times.
struct Carrier(MovingBox<f64>);

impl Carrier {
    /// Seen from the box each corner moves in a straight line, so the box need only hold both ends of that.
    #[inline(always)]
    fn of<const N: usize>(mesh: &Mesh, corners: [u32; N], scale: f64, margin: f64) -> Self {
        let tracks = corners.map(|corner| &mesh.tracks[corner as usize]);
        let along = |axis: usize| {
            let range = |time: usize| {
                let values = tracks.iter().map(|track| track[axis][time] * scale);
                values.fold((f64::MAX, f64::MIN), |(low, high), x| (min(x, low), max(x, high)))
            };
            let (start, end) = (range(0), range(1));
            let velocity = 0.5 * ((end.0 - start.0) + (end.1 - start.1));
            let (low, high) = (min(end.0.add_down(-velocity), start.0), max(end.1.add_up(-velocity), start.1));
            [low.add_down(-margin), high.add_up(margin), velocity]
        };
        let axes = [along(0), along(1), along(2)];
        let [min, max, velocity] = from_fn(|k| from_fn(|axis| axes[axis][k]));
        Self(MovingBox { aabb: Aabb { min, max }, velocity })
    }
}

impl Bounded<f64> for Carrier {
    #[inline(always)]
    fn aabb(&self) -> Aabb<f64> {
        self.0.aabb
    }

    #[inline(always)]
    fn velocity(&self) -> Vector3<f64> {
        self.0.velocity.into()
    }
}
