//! A point inside a convex set: its depth, by van den Bergen's expanding polytope.
//!
//! A polytope of support points is grown at its face nearest the point. The set is at least as deep
//! as that face, and at most as deep as any support plane.

use super::gjk::{Bounds, Goal};
use super::simplex::{Simplex, Vertex};
use crate::geometry::frame_around;
use crate::support::math::{Vec3, direction, max, sqrt};
use smallvec::SmallVec;

/// Only a point near the axis or the centre of a round set takes this many. All of it is on the stack.
const MOST_VERTICES: usize = 128;

pub(super) enum Depth {
    Found(Bounds),
    /// The set has no thickness along this unit vector.
    Flat(Vec3),
}

#[derive(Clone, Copy)]
struct Face {
    normal: Vec3,
    /// Of the point, under its plane.
    depth: f64,
    /// Anticlockwise from outside.
    corners: [u8; 3],
}

struct Polytope {
    /// From the point.
    vertices: SmallVec<[Vec3; MOST_VERTICES]>,
    faces: SmallVec<[Face; 2 * MOST_VERTICES]>,
}

/// The square to the longer edge comes first, so that even a sliver lies in the plane.
#[inline(always)]
fn unit_normal(first: Vec3, second: Vec3) -> Vec3 {
    let normal = first.cross(&(second - first * (first.dot(&second) / first.dot(&first))));
    normal / sqrt(normal.dot(&normal))
}

impl Polytope {
    /// The depth of the new face, which is NaN if it has no area.
    #[inline(always)]
    fn add(&mut self, corners: [u8; 3]) -> f64 {
        let [a, b, c] = corners.map(|corner| self.vertices[usize::from(corner)]);
        let normal = unit_normal(b - a, c - a);
        self.faces.push(Face { normal, depth: normal.dot(&a), corners });
        normal.dot(&a)
    }

    /// Replaces the faces that the vertex is over by a cone from it. It fails if rounding has made
    /// those no disc, or a new face shallower than `least`.
    fn expand(&mut self, vertex: Vec3, rounding: f64, least: f64) -> bool {
        let (mut rim, mut kept, count) = (SmallVec::<[[u8; 2]; 2 * MOST_VERTICES]>::new(), 0, self.faces.len());
        for at in 0..count {
            let face @ Face { corners: [a, b, c], .. } = self.faces[at];
            if face.normal.dot(&vertex) - face.depth <= rounding {
                self.faces[kept] = face;
                kept += 1;
                continue;
            }
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match rim.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = rim.swap_remove(shared),
                    None if rim.len() < rim.inline_size() => rim.push([from, to]),
                    None => return false,
                }
            }
        }
        self.faces.truncate(kept);
        let apex = self.vertices.len() as u8;
        self.vertices.push(vertex);
        rim.len() <= count - kept + 2 && rim.iter().all(|&[from, to]| self.add([from, to, apex]) >= least)
    }
}

/// `simplex` holds the target, within the precision. It also ends once the depth is known to be
/// over `enough[1]`, or at most `enough[0]`.
#[inline(always)]
pub(super) fn depth(
    support: impl Fn(&Vec3) -> Vertex,
    target: &Vec3,
    simplex: &Simplex,
    (goal, rounding): (Goal, f64),
    enough: [f64; 2],
) -> Depth {
    let mut polytope = Polytope { vertices: SmallVec::new(), faces: SmallVec::new() };
    let mut bounds = Bounds { lower: f64::MIN, upper: goal.precision, normal: Vec3::x() };
    let probe = |normal: Vec3, bounds: &mut Bounds| {
        let vertex = support(&normal).point - target;
        if -normal.dot(&vertex) > bounds.lower {
            (bounds.lower, bounds.normal) = (-normal.dot(&vertex), normal);
        }
        vertex
    };

    // A tetrahedron, of the vertices that each stand clear of those before them and of new ones.
    let mut given = simplex.vertices().iter().map(|vertex| vertex.point - target);
    polytope.vertices.extend(given.next());
    while polytope.vertices.len() < 4 {
        let (origin, next) = (polytope.vertices[0], given.next());
        let toward = next.map_or_else(Vec3::z, |next| next - origin);
        let across = match polytope.vertices[1..] {
            [] => direction(&toward).unwrap_or_else(Vec3::z),
            [b] => {
                let frame = frame_around(&direction(&(b - origin)).unwrap_or_else(Vec3::y));
                let (x, z) = (frame.column(0).into_owned(), frame.column(2).into_owned());
                direction(&(x * x.dot(&toward) + z * z.dot(&toward))).unwrap_or(z)
            }
            [b, c, ..] => unit_normal(b - origin, c - origin),
        };
        let height = |vertex: &Vec3| across.dot(&(vertex - origin)).abs();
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
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| polytope.vertices[corner]);
    if unit_normal(b - a, c - a).dot(&(d - a)) > 0.0 {
        polytope.vertices.swap(1, 2);
    }
    for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
        polytope.add(corners);
    }

    loop {
        let shallower = |best: Face, face: &Face| if face.depth < best.depth { *face } else { best };
        let Face { normal, depth, .. } = polytope.faces.iter().fold(polytope.faces[0], shallower);
        let vertex = probe(normal, &mut bounds);
        if depth >= 0.0 {
            bounds.upper = -depth;
        }
        let is_known = goal.is_met(bounds.lower, -depth) || depth > enough[1] || -bounds.lower <= enough[0];
        if is_known
            || polytope.vertices.len() == MOST_VERTICES
            || !polytope.expand(vertex, 0.25 * rounding, depth - 1e3 * rounding)
        {
            return Depth::Found(Bounds { upper: max(bounds.upper, bounds.lower), ..bounds });
        }
    }
}
