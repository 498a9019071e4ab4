//! The extreme points of a cloud, by Quickhull (Barber, Dobkin and Huhdanpaa).
//!
//! The points are snapped to a grid of 2^40 steps across the cloud on each axis. Every test is then
//! exact in 128 bits, so flat, collinear and repeated points need no tolerance and can't break the mesh.

use super::vertex_tree::corners_of;
use crate::support::math::{Vec3, unit_scale};
use alloc::{vec, vec::Vec};
use nalgebra::Vector3;

type Site = Vector3<i128>;

/// The corners and the neighbours of each face, as in `Face`, if the last corner is under the first face.
pub(crate) const TETRAHEDRON: [([u8; 3], [u8; 3]); 4] =
    [([0, 1, 2], [1, 2, 3]), ([1, 0, 3], [0, 3, 2]), ([2, 1, 3], [0, 1, 3]), ([0, 2, 3], [0, 2, 1])];

struct Face {
    /// Anticlockwise from outside.
    corners: [usize; 3],
    /// Across the edge from each corner to the next.
    neighbours: [usize; 3],
    normal: Site,
    /// Points above it that no other face has claimed.
    outside: Vec<usize>,
    is_live: bool,
}

struct Mesh {
    sites: Vec<Site>,
    faces: Vec<Face>,
}

/// The indices of the hull's vertices, in order. There must be a point, and all must be in range.
pub(super) fn extreme_points(points: &[Vec3]) -> Vec<usize> {
    let [low, high] = corners_of(points);
    let scale = (high - low).map(unit_scale);
    let snap = |p: &Vec3| (p - low).component_mul(&scale).map(|x| i128::from((x * (1u64 << 39) as f64 + 0.5) as i64));
    let mut sites: Vec<_> = points.iter().map(snap).collect();

    let by_place = |&k: &usize| <[i128; 3]>::from(sites[k]);
    let (a, b) = ((0..sites.len()).min_by_key(by_place), (0..sites.len()).rev().max_by_key(by_place));
    let (a, b) = (a.unwrap_or(0), b.unwrap_or(0));
    let normal_with = |k: usize| (sites[b] - sites[a]).cross(&(sites[k] - sites[a]));
    let c = farthest(0..sites.len(), |k| normal_with(k).abs().sum());
    let normal = normal_with(c);
    if normal == Site::zeros() {
        return if sites[a] == sites[b] { vec![a] } else { vec![a.min(b), a.max(b)] };
    }
    let mut d = farthest(0..sites.len(), |k| normal.dot(&(sites[k] - sites[a])).abs());
    if normal.dot(&(sites[d] - sites[a])) == 0 {
        // A flat cloud is made the base of a pyramid, whose apex is left out again.
        d = sites.len();
        sites.push(sites[a] + Site::ith(farthest(0..3, |axis| normal[axis].abs()), 1));
    }
    let (b, c) = if normal.dot(&(sites[d] - sites[a])) < 0 { (b, c) } else { (c, b) };
    let mut mesh = Mesh { sites, faces: Vec::new() };
    for (corners, neighbours) in TETRAHEDRON {
        mesh.add(corners.map(|corner| [a, b, c, d][usize::from(corner)]), neighbours.map(usize::from));
    }
    mesh.share_out(0..points.len(), 0);
    mesh.grow();
    mesh.creases().iter().take(points.len()).enumerate().filter(|(_, count)| **count >= 3).map(|(k, _)| k).collect()
}

/// The first of those with the greatest measure.
fn farthest(among: impl DoubleEndedIterator<Item = usize>, measure: impl Fn(usize) -> i128) -> usize {
    among.rev().max_by_key(|&k| measure(k)).unwrap_or(0)
}

impl Mesh {
    fn add(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let [a, b, c] = corners.map(|k| self.sites[k]);
        let normal = (b - a).cross(&(c - a));
        debug_assert!(normal != Site::zeros(), "a face has an area");
        self.faces.push(Face { corners, neighbours, normal, outside: Vec::new(), is_live: true });
    }

    fn height(&self, face: usize, point: usize) -> i128 {
        let Face { corners, normal, .. } = &self.faces[face];
        normal.dot(&(self.sites[point] - self.sites[corners[0]]))
    }

    /// Gives each point to a face from `first` on that it is above. The others are inside.
    fn share_out(&mut self, points: impl Iterator<Item = usize>, first: usize) {
        for point in points {
            if let Some(face) = (first..self.faces.len()).find(|&face| self.height(face, point) > 0) {
                self.faces[face].outside.push(point);
            }
        }
    }

    /// Replaces the faces that an outside point sees with a cone from it, until none is outside.
    fn grow(&mut self) {
        let (mut seen, mut orphans, mut cone_face_from) = (Vec::new(), Vec::new(), vec![0; self.sites.len()]);
        let mut next = 0;
        while next < self.faces.len() {
            let (start, first_new) = (next, self.faces.len());
            next += 1;
            if self.faces[start].outside.is_empty() {
                continue;
            }
            let apex = farthest(self.faces[start].outside.iter().copied(), |point| self.height(start, point));
            self.faces[start].is_live = false;
            seen.push(start);
            while let Some(face) = seen.pop() {
                orphans.extend(core::mem::take(&mut self.faces[face].outside));
                let Face { corners, neighbours, .. } = self.faces[face];
                for (edge, other) in neighbours.into_iter().enumerate() {
                    if !self.faces[other].is_live {
                        continue;
                    } else if self.height(other, apex) > 0 {
                        self.faces[other].is_live = false;
                        seen.push(other);
                        continue;
                    }
                    let (from, to, new) = (corners[edge], corners[(edge + 1) % 3], self.faces.len());
                    let back = self.faces[other].corners.iter().position(|&corner| corner == to);
                    self.faces[other].neighbours[back.expect("neighbours share an edge")] = new;
                    cone_face_from[from] = new;
                    self.add([from, to, apex], [other; 3]);
                }
            }
            for face in first_new..self.faces.len() {
                let following = cone_face_from[self.faces[face].corners[1]];
                self.faces[face].neighbours[1] = following;
                self.faces[following].neighbours[2] = face;
            }
            self.share_out(orphans.drain(..), first_new);
        }
    }

    /// How many edges that aren't flat end at each point. One that has come to lie in a face or an
    /// edge of the hull has under three.
    fn creases(&self) -> Vec<u32> {
        let mut counts = vec![0; self.sites.len()];
        for (at, face) in self.faces.iter().enumerate().filter(|(_, face)| face.is_live) {
            for (corner, other) in face.corners.into_iter().zip(face.neighbours) {
                counts[corner] += u32::from(self.faces[other].corners.iter().any(|&far| self.height(at, far) != 0));
            }
        }
        counts
    }
}
