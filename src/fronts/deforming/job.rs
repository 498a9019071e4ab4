//! From a mesh's candidates to their impacts, in numbered tasks.

use super::candidates::Candidates;
use super::impact::Impact;
use super::mesh::Mesh;
use crate::error::Result;
use crate::geometry::Pair;
use crate::narrow_phase::deforming::elements::{Elements, Kind};
use crate::narrow_phase::deforming::first_time::solve;
use crate::narrow_phase::deforming::sieve::{are_apart_along_an_axis, stay_out_of_plane, stay_side_by_side};
use crate::support::collect::retain;
use crate::support::simd::inlined;
use crate::support::threads::Threads;
use core::cell::Cell;
use core::ops::ControlFlow::{self, Continue};

/// A face's share of the candidates costs about what so many bodies do in the grid.
const COST_OF_A_FACE: usize = 32;

pub(super) struct Job<'a> {
    mesh: &'a Mesh,
    candidates: &'a Candidates,
    separation: f64,
}

impl<'a> Job<'a> {
    pub fn new(mesh: &'a Mesh, candidates: &'a mut Candidates, separation: f64) -> Result<Self> {
        candidates.populate(mesh, separation)?;
        Ok(Self { mesh, candidates, separation })
    }

    pub fn threads(&self) -> Threads {
        Threads::for_work(COST_OF_A_FACE.saturating_mul(self.mesh.faces.len().max(self.mesh.vertices.len())))
    }

    pub fn tasks(&self) -> usize {
        self.candidates.edge_tasks() + self.candidates.vertex_tasks(self.mesh)
    }

    /// It may leave out the impacts after `until`.
    pub fn run(
        &self,
        task: usize,
        until: &Cell<f64>,
        emit: &mut dyn FnMut(Impact) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { mesh, candidates, .. } = self;
        if let Some(task) = task.checked_sub(candidates.edge_tasks()) {
            let vertices = |[vertex, face]: [u32; 2]| {
                let [a, b, c] = mesh.faces[face as usize];
                ([vertex, a, b, c], (vertex == a) | (vertex == b) | (vertex == c))
            };
            return candidates.vertices_and_faces(mesh, task, &mut |batch| {
                let mut found = |[vertex, face]: [u32; 2], time| emit(Impact::of_vertex(time, vertex, face));
                self.date(Kind::VertexFace, batch, vertices, until, &mut found)
            });
        }
        let edges = |pair: Pair| [mesh.edges[pair.i as usize], mesh.edges[pair.j as usize]];
        let vertices = |pair: Pair| {
            let [[a, b], [c, d]] = edges(pair);
            ([a, b, c, d], (a == c) | (a == d) | (b == c) | (b == d))
        };
        candidates.pairs_of_edges(task, &mut |batch| {
            self.date(Kind::EdgeEdge, batch, vertices, until, &mut |pair, time| {
                emit(Impact::of_edges(time, edges(pair)))
            })
        })
    }

    /// `vertices` gives those of a candidate, and whether its elements share one.
    #[inline(always)]
    fn date<C: Copy>(
        &self,
        kind: Kind,
        batch: &mut [C],
        vertices: impl Fn(C) -> ([u32; 4], bool),
        until: &Cell<f64>,
        found: &mut dyn FnMut(C, f64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let elements = inlined(
            #[inline(always)]
            |candidate: C| self.elements(kind, vertices(candidate).0),
        );
        // It is a coin toss which candidates pass a quick test, so each test takes the batch without a branch.
        let batch = retain(
            batch,
            #[inline(always)]
            |candidate| !(vertices(candidate).1 | are_apart_along_an_axis(&elements(candidate))),
        );
        let batch = retain(
            batch,
            #[inline(always)]
            |candidate| !stay_out_of_plane(&elements(candidate)),
        );
        let batch = retain(
            batch,
            #[inline(always)]
            |candidate| !stay_side_by_side(&elements(candidate)),
        );
        for &candidate in &*batch {
            if let Some(time) = solve(&elements(candidate), until.get()) {
                found(candidate, time)?;
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn elements(&self, kind: Kind, [a, b, c, d]: [u32; 4]) -> Elements<'a> {
        let track = |vertex: u32| &self.mesh.tracks[vertex as usize];
        Elements { kind, tracks: [track(a), track(b), track(c), track(d)], separation: self.separation }
    }
}
