//! A checked copy of the caller's mesh, with its edges.

use super::pairs::track;
use crate::error::{Fault, Result};
use crate::geometry::Scalar;
use crate::narrow_phase::deforming::elements::Track;
use crate::support::buffer;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use nalgebra::Point3;

#[derive(Clone, Default)]
pub(super) struct Mesh {
    pub tracks: Vec<Track>,
    /// The indices of the vertices, but for those that are welded to an earlier one.
    pub vertices: Vec<u32>,
    pub faces: Vec<[u32; 3]>,
    /// Each once, in order, and with its smaller index first.
    pub edges: Vec<[u32; 2]>,
    /// A number for each vertex, for welding and then for sorting the edges.
    scratch: Vec<u32>,
}

impl Mesh {
    pub fn read<T: Scalar, P: Copy + Into<Point3<T>>>(
        &mut self,
        start: &[P],
        end: &[P],
        faces: &[[u32; 3]],
        welds: bool,
    ) -> Result<()> {
        let count = |ok, name, count: usize, expected| Fault::unless(ok, name, count as f64, expected);
        count(end.len() == start.len(), "the number of vertices at the end", end.len(), "the same as at the start")
            .and(count(start.len() <= 1 << 30, "the number of vertices", start.len(), "within the limit of 2^30"))
            .and(count(faces.len() <= 1 << 28, "the number of faces", faces.len(), "within the limit of 2^28"))
            .map_err(Fault::argument)?;
        refill(&mut self.tracks, start.iter().zip(end).map(|(&start, &end)| track(start, end)));
        self.connect(faces, welds)
    }

    fn connect(&mut self, faces: &[[u32; 3]], welds: bool) -> Result<()> {
        self.check(faces)?;
        refill(&mut self.faces, faces.iter().copied());
        refill(&mut self.vertices, 0..self.tracks.len() as u32);
        if welds {
            self.weld();
        }
        self.find_edges();
        Ok(())
    }

    fn check(&self, faces: &[[u32; 3]]) -> Result<()> {
        let finite = |track: &Track, name| {
            track.as_flattened().iter().try_for_each(|&x| Fault::unless(x.is_finite(), name, x, "finite"))
        };
        let stray = self.tracks.iter().enumerate().try_for_each(|(vertex, track)| {
            finite(track, "a coordinate of a vertex in no face").map_err(|fault| fault.at(vertex))
        });
        let check_corner = |&index: &u32| match self.tracks.get(index as usize) {
            None => Fault::unless(false, "a vertex index", index.into(), "less than the number of vertices"),
            Some(track) if stray.is_err() => finite(track, "a vertex's coordinate"),
            Some(_) => Ok(()),
        };
        for (face, corners) in faces.iter().enumerate() {
            corners.iter().try_for_each(check_corner).map_err(|fault| fault.in_face(face))?;
        }
        stray
    }

    /// Puts the first of the vertices with one track in the place of the others.
    fn weld(&mut self) {
        let Self { tracks, vertices, faces, scratch: first_copy, .. } = self;
        // Adding 0 makes -0 into 0.
        let key = |vertex: u32| tracks[vertex as usize].map(|ends| ends.map(|x| (x + 0.0).to_bits()));
        Threads::for_work(4 * vertices.len()).sort_by_key(vertices, |&vertex| (key(vertex), vertex));
        buffer::resize(first_copy, tracks.len(), 0);
        for copies in vertices.chunk_by(|&a, &b| key(a) == key(b)) {
            copies.iter().for_each(|&copy| first_copy[copy as usize] = copies[0]);
        }
        faces.as_flattened_mut().iter_mut().for_each(|corner| *corner = first_copy[*corner as usize]);
        vertices.clear();
        vertices.extend((0..).zip(first_copy.iter()).filter(|(vertex, first)| vertex == *first).map(|both| both.0));
    }

    /// A counting sort by the first vertex, and then a sort of each vertex's few edges.
    fn find_edges(&mut self) {
        let Self { tracks, faces, edges, scratch: starts, .. } = self;
        let sides = || {
            let sides = faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            sides.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)])
        };
        refill(starts, core::iter::repeat_n(0, tracks.len()));
        sides().for_each(|[first, _]| starts[first as usize] += 1);
        let count = starts.iter_mut().fold(0, |sum, start| sum + core::mem::replace(start, sum));
        buffer::resize(edges, count as usize, [0; 2]);
        sides().for_each(|edge| {
            let next = &mut starts[edge[0] as usize];
            edges[*next as usize] = edge;
            *next += 1;
        });
        edges.chunk_by_mut(|a, b| a[0] == b[0]).for_each(|edges| edges.sort_unstable_by_key(|edge| edge[1]));
        edges.dedup();
    }
}

fn refill<E>(buffer: &mut Vec<E>, values: impl ExactSizeIterator<Item = E>) {
    buffer.clear();
    buffer::reserve(buffer, values.len());
    buffer.extend(values);
}
