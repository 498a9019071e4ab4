//! A point inside a convex set: its depth, by van den Bergen's expanding polytope.
//!
//! A polytope of support points is grown at its face nearest the point. The set is at least as deep
//! as that face, and at most as deep as any support plane.

use super::gjk::{Bounds, Goal};
use super::simplex::{Simplex, Vertex};
use crate::geometry::{TETRAHEDRON, frame_around};
use crate::support::math::{Vec3, direction, max, min, sqrt};
use crate::support::simd::inlined;
use core::hint::select_unpredictable;
use smallvec::SmallVec;

/// Only a point near the axis or the centre of a round set takes this many. All of it is on the stack.
const MOST_VERTICES: usize = 128;

/// No vertex sees so many faces, short of the cap of a cylinder.
const MOST_SEEN: usize = 62;

pub(super) enum Depth {
    /// With the normal of the nearest face, which gave the upper bound.
    Found(Bounds, Vec3),
    /// The set has no thickness along this unit vector.
    Flat(Vec3),
}

#[derive(Clone, Copy)]
struct Face {
    normal: Vec3,
    /// Of the target, under its plane.
    depth: f64,
    /// Anticlockwise from outside.
    corners: [u8; 3],
    /// Across the edge from each corner to the next.
    neighbours: [u8; 3],
}

struct Polytope {
    target: Vec3,
    vertices: SmallVec<[Vertex; MOST_VERTICES]>,
    faces: SmallVec<[Face; 2 * MOST_VERTICES]>,
}

/// One edge is made square to the other first, so that even a sliver lies in the plane.
#[inline(always)]
fn unit_normal(first: Vec3, second: Vec3) -> Vec3 {
    let normal = first.cross(&(second * first.dot(&first) - first * first.dot(&second)));
    normal * (1.0 / sqrt(normal.dot(&normal)))
}

impl Face {
    /// Its depth is NaN if it has no area.
    #[inline(always)]
    fn new(vertices: &[Vertex], target: &Vec3, corners: [u8; 3], neighbours: [u8; 3]) -> Self {
        let at = |k: usize| vertices[usize::from(corners[k])].point;
        let normal = unit_normal(at(1) - at(0), at(2) - at(0));
        Self { normal, depth: normal.dot(&(at(0) - target)), corners, neighbours }
    }
}

impl Polytope {
    /// Replaces the faces that the vertex is over, from `start` outward, by a cone from it. It fails
    /// if rounding has made those no disc, or a new face shallower than `least`.
    #[inline(always)]
    fn expand(&mut self, start: usize, vertex: Vertex, rounding: f64, least: f64) -> bool {
        let (apex, offset, count) = (self.vertices.len() as u8, vertex.point - self.target, self.faces.len());
        self.vertices.push(vertex);
        self.faces.extend([Face { depth: f64::INFINITY, ..self.faces[start] }; 2]);
        let (vertices, faces) = (&self.vertices[..], &mut self.faces[..]);

        // A disc has at most two more edges on its rim than it has faces, so the cone
        // fits in the places of those and two new ones. A place left over stays infinitely deep.
        // Each rim edge is kept with the face beyond it.
        let (mut places, mut rim) = ([0; MOST_SEEN + 2], [[0; 3]; MOST_SEEN + 2]);
        let (mut seen, mut done, mut edges) = (1, 0, 0);
        (places[0], faces[start].depth) = (start as u8, f64::INFINITY);
        while done < seen {
            let Face { corners, neighbours, .. } = faces[usize::from(places[done])];
            done += 1;
            for (k, beyond) in neighbours.into_iter().enumerate() {
                let other = &mut faces[usize::from(beyond)];
                if other.depth == f64::INFINITY {
                    continue;
                } else if seen == MOST_SEEN || edges == rim.len() {
                    return false;
                } else if other.normal.dot(&offset) - other.depth > rounding {
                    (places[seen], other.depth) = (beyond, f64::INFINITY);
                    seen += 1;
                } else {
                    rim[edges] = [corners[k], corners[(k + 1) % 3], beyond];
                    edges += 1;
                }
            }
        }
        let rim = &rim[..edges];
        if rim.len() > seen + 2 {
            return false;
        }
        (places[seen], places[seen + 1]) = (count as u8, count as u8 + 1);
        let (mut starting_at, mut ending_at) = ([0; MOST_VERTICES], [0; MOST_VERTICES]);
        for (&[from, to, _], place) in rim.iter().zip(places) {
            (starting_at[usize::from(from)], ending_at[usize::from(to)]) = (place, place);
        }
        let mut is_convex = true;
        for (&[from, to, beyond], place) in rim.iter().zip(places) {
            let neighbours = [beyond, starting_at[usize::from(to)], ending_at[usize::from(from)]];
            faces[usize::from(place)] = Face::new(vertices, &self.target, [from, to, apex], neighbours);
            is_convex &= faces[usize::from(place)].depth >= least;
            let other = &mut faces[usize::from(beyond)];
            other.neighbours[usize::from(other.corners[1] == to) + 2 * usize::from(other.corners[2] == to)] = place;
        }
        is_convex
    }
}

/// `simplex` holds the target, within the precision, and is left with the nearest face. It also ends
/// once the depth is known to be over `enough[1]`, or at most `enough[0]`.
#[inline(always)]
pub(super) fn depth(
    support: impl Fn(&Vec3) -> Vertex,
    target: &Vec3,
    simplex: &mut Simplex,
    (goal, rounding): (Goal, f64),
    enough: [f64; 2],
) -> Depth {
    let mut polytope = Polytope { target: *target, vertices: SmallVec::new(), faces: SmallVec::new() };
    let mut bounds = Bounds { lower: f64::MIN, upper: goal.precision, normal: Vec3::x() };
    let probe = inlined(
        #[inline(always)]
        |normal: Vec3, bounds: &mut Bounds| {
            let vertex = support(&normal);
            let height = normal.dot(&(target - vertex.point));
            if height > bounds.lower {
                (bounds.lower, bounds.normal) = (height, normal);
            }
            vertex
        },
    );

    // A tetrahedron, of the vertices that each stand clear of those before them and of new ones.
    let mut given = simplex.vertices().copied();
    polytope.vertices.extend(given.next());
    while polytope.vertices.len() < 4 {
        let (origin, next) = (polytope.vertices[0].point, given.next());
        let toward = next.map_or_else(Vec3::z, |next| next.point - origin);
        let across = match &polytope.vertices[1..] {
            [] => direction(&toward).unwrap_or_else(Vec3::z),
            [b] => {
                let frame = frame_around(&direction(&(b.point - origin)).unwrap_or_else(Vec3::y));
                let (x, z) = (frame.column(0).into_owned(), frame.column(2).into_owned());
                direction(&(x * x.dot(&toward) + z * z.dot(&toward))).unwrap_or(z)
            }
            [b, c, ..] => unit_normal(b.point - origin, c.point - origin),
        };
        let height = |vertex: &Vertex| across.dot(&(vertex.point - origin)).abs();
        let vertex = next.unwrap_or_else(|| {
            let (above, below) = (probe(across, &mut bounds), probe(-across, &mut bounds));
            if height(&above) >= height(&below) { above } else { below }
        });
        if height(&vertex) > 4.0 * rounding {
            polytope.vertices.push(vertex);
        } else if next.is_none() {
            return Depth::Flat(across);
        }
    }
    drop(given);
    let edge = |corner: usize| polytope.vertices[corner].point - polytope.vertices[0].point;
    if unit_normal(edge(1), edge(2)).dot(&edge(3)) > 0.0 {
        polytope.vertices.swap(1, 2);
    }
    for (corners, neighbours) in TETRAHEDRON {
        polytope.faces.push(Face::new(&polytope.vertices, target, corners, neighbours));
    }

    loop {
        let shallower = |(least, best): (f64, usize), (at, face): (usize, &Face)| {
            (min(face.depth, least), select_unpredictable(face.depth < least, at, best))
        };
        let (depth, at) = polytope.faces.iter().enumerate().fold((f64::MAX, 0), shallower);
        let Face { normal, corners, .. } = polytope.faces[at];
        let vertex = probe(normal, &mut bounds);
        if depth >= 0.0 {
            bounds.upper = -depth;
        }
        let is_known = goal.is_met(bounds.lower, -depth) || depth > enough[1] || -bounds.lower <= enough[0];
        // Faces only get deeper, unless the target is just outside.
        let least = if depth > 0.0 { depth - 1e3 * rounding } else { f64::MIN };
        if is_known || polytope.vertices.len() == MOST_VERTICES || !polytope.expand(at, vertex, 0.25 * rounding, least)
        {
            simplex.clear();
            corners.into_iter().for_each(|corner| simplex.push(polytope.vertices[usize::from(corner)]));
            return Depth::Found(Bounds { upper: max(bounds.upper, bounds.lower), ..bounds }, normal);
        }
    }
}
