//! All the impacts of a mesh in a step.

use super::candidates::Candidates;
use super::impact::Impact;
use super::job::Job;
use super::mesh::Mesh;
use crate::error::{Fault, Result};
use crate::geometry::Scalar;
use crate::support::collect::{DEFAULT_CAP, batched, collect};
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::ops::ControlFlow::Continue;
use nalgebra::Point3;

/// Finds when the elements of a deforming mesh first touch: each vertex and face, and each two edges, that share
/// no vertex. The times are those of [`vertex_face`](super::vertex_face) and [`edge_edge`](super::edge_edge).
///
/// Several objects go in as one mesh. A face of no area is the segment or point that it covers, and a vertex in no
/// face is a particle that can hit the faces. Keep the value between steps, and it keeps its buffers.
///
/// ```
/// use sweptgrid::deforming::{ElementPair, MeshSweep};
///
/// let start = [[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.2, 0.2, 1.0]];
/// let end = [start[0], start[1], start[2], [0.2, 0.2, -1.0]];
/// let mut sweep = MeshSweep::new();
/// let impacts = sweep.impacts(&start, &end, &[[0, 1, 2]])?;
/// assert_eq!(impacts[0].elements(), ElementPair::VertexFace { vertex: 3, face: 0 });
/// assert!((0.499_999..=0.5).contains(&impacts[0].time()));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct MeshSweep {
    mesh: Mesh,
    candidates: Candidates,
    impacts: Vec<Impact>,
    cap: usize,
    separation: f64,
    welds: bool,
}

impl Default for MeshSweep {
    fn default() -> Self {
        let (mesh, candidates, impacts) = Default::default();
        Self { mesh, candidates, impacts, cap: DEFAULT_CAP, separation: 0.0, welds: false }
    }
}

impl fmt::Debug for MeshSweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MeshSweep");
        fields.field("cap", &self.cap).field("separation", &self.separation).field("welds", &self.welds);
        fields.finish_non_exhaustive()
    }
}

impl MeshSweep {
    /// A sweep with no separation and the default cap, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many impacts one call may hold. The default is 2^25.
    #[must_use]
    pub fn with_cap(mut self, cap: usize) -> Self {
        self.cap = cap;
        self
    }

    /// Makes an impact the first time that two elements are within this Euclidean distance. Neighbours that share
    /// no vertex count too, so keep it under the least height of a face.
    ///
    /// # Errors
    /// If it is negative or isn't finite.
    pub fn with_separation(mut self, separation: impl Into<f64>) -> Result<Self> {
        self.separation = separation.into();
        Fault::if_negative("the separation", self.separation).map_err(Fault::argument)?;
        Ok(self)
    }

    /// Takes vertices that have the same start and the same end for one, which goes by the least of their indices.
    /// Without this, the two sides of a seam touch at time 0.
    #[must_use]
    pub fn with_welding(mut self) -> Self {
        self.welds = true;
        self
    }

    /// Each pair's first impact, sorted by time and then by elements. `start` and `end` are the vertices at times
    /// 0 and 1.
    ///
    /// # Errors
    /// Names the first face with a bad index or a vertex that isn't finite, or else such a vertex in no face. Also
    /// if `start` and `end` differ in length, or there are more impacts than the cap.
    pub fn impacts<T: Scalar, P: Copy + Into<Point3<T>>>(
        &mut self,
        start: &[P],
        end: &[P],
        faces: &[[u32; 3]],
    ) -> Result<&[Impact]> {
        self.mesh.read(start, end, faces, self.welds)?;
        self.find_all()
    }

    /// The first of [`impacts`](Self::impacts), found without holding the others.
    ///
    /// # Errors
    /// As for `impacts`, but there is no cap.
    pub fn earliest<T: Scalar, P: Copy + Into<Point3<T>>>(
        &mut self,
        start: &[P],
        end: &[P],
        faces: &[[u32; 3]],
    ) -> Result<Option<Impact>> {
        self.mesh.read(start, end, faces, self.welds)?;
        self.find_earliest()
    }

    fn find_all(&mut self) -> Result<&[Impact]> {
        let job = Job::new(&self.mesh, &mut self.candidates, self.separation)?;
        collect(job.threads(), job.tasks(), self.cap, &mut self.impacts, &|task, sink| {
            batched(Impact::of_vertex(0.0, 0, 0), sink, |emit| job.run(task, &Cell::new(1.0), emit))
        })?;
        Threads::for_work(4 * self.impacts.len()).sort_by_key(&mut self.impacts, Impact::rank);
        Ok(&self.impacts)
    }

    fn find_earliest(&mut self) -> Result<Option<Impact>> {
        let job = Job::new(&self.mesh, &mut self.candidates, self.separation)?;
        let earlier = |a: Option<Impact>, b: Option<Impact>| a.into_iter().chain(b).min_by_key(Impact::rank);
        // The earliest so far goes from task to task on a thread, and spares the later pairs their costly stages.
        let run = |earliest: &mut Option<Impact>, task: usize| {
            let until = Cell::new(earliest.map_or(1.0, |impact| impact.time()));
            let _ = job.run(task, &until, &mut |impact| {
                *earliest = earlier(*earliest, Some(impact));
                until.set(until.get().min(impact.time()));
                Continue(())
            });
            *earliest
        };
        Ok(job.threads().reduce_with(0..job.tasks(), &mut None, run, earlier).flatten())
    }
}
