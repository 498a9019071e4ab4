//! The box that the spheres run in, upright or slanted. Each open edge ends in two walls.

use super::xyz::Lattice;
use serde::{Deserialize, Serialize};
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Boundary, RigidBody};

type Vec3 = Vector3<f64>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cell {
    pub origin: [f64; 3],
    pub edges: [[f64; 3]; 3],
    pub periodic: [bool; 3],
}

impl Cell {
    /// The file's cell, with room for spheres of these centres and radii. Where it has no edge, or a sphere reaches
    /// through a face, the wall stands `room` clear of the spheres. Also gives whether a face had to move.
    pub fn around(lattice: &Lattice, spheres: &[(Vec3, f64)], room: f64) -> (Self, bool) {
        let given = Self::completed(lattice);
        let (mut cell, mut has_moved) = (given, false);
        for a in (0..3).filter(|&a| !lattice.periodic[a]) {
            let (normal, width) = given.across(a);
            let reach = |(centre, radius): &(Vec3, f64)| {
                let height = normal.dot(&(centre - Vec3::from(given.origin)));
                (height - radius, height + radius)
            };
            let Some((lowest, highest)) = spheres.iter().map(reach).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
                continue;
            };
            // A sphere that rests on a wall is written a rounding step inside it.
            let (is_given, slack) = (lattice.edges[a].is_some(), 1e-5 * room);
            let low = if is_given && lowest >= -slack { 0.0 } else { lowest - room };
            let high = if is_given && highest <= width + slack { width } else { highest + room };
            has_moved |= is_given && (low, high) != (0.0, width);
            cell.origin = (Vec3::from(cell.origin) + given.edge(a) * (low / width)).into();
            cell.edges[a] = (given.edge(a) * ((high - low) / width)).into();
        }
        (cell, has_moved)
    }

    /// How far inside the nearer face a point is, for each open edge that the file gives.
    pub fn depths(lattice: &Lattice, points: &[Vec3]) -> impl Iterator<Item = f64> {
        let cell = Self::completed(lattice);
        (0..3).filter(|&a| !lattice.periodic[a] && lattice.edges[a].is_some()).flat_map(move |a| {
            let (normal, width) = cell.across(a);
            let heights = points.iter().map(move |point| normal.dot(&(point - Vec3::from(cell.origin))));
            heights.map(move |height| height.min(width - height))
        })
    }

    /// Each missing edge is a unit long and square to the others, along its own axis if it can be.
    fn completed(lattice: &Lattice) -> Self {
        let mut edges = lattice.edges.map(|edge| edge.map(Vec3::from));
        for a in (0..3).filter(|&a| lattice.edges[a].is_none()) {
            let known: Vec<_> = edges.iter().flatten().copied().map(direction).collect();
            let square = |axis: usize| match (Vec3::ith(axis, 1.0), &known[..]) {
                (axis, [u]) => axis - u * u.dot(&axis),
                (axis, [u, v]) => u.cross(v) * u.cross(v).dot(&axis),
                (axis, _) => axis,
            };
            let longer = |best: Vec3, other: Vec3| if other.norm() > 2.0 * best.norm() { other } else { best };
            edges[a] = Some((0..3).map(square).fold(square(a), longer).normalize());
        }
        let edges = edges.map(|edge| edge.unwrap_or_default().into());
        Self { origin: lattice.origin, edges, periodic: lattice.periodic }
    }

    fn edge(&self, a: usize) -> Vec3 {
        self.edges[a % 3].into()
    }

    /// The normal of the two faces that an edge joins, pointing along it, and how far apart they are.
    fn across(&self, a: usize) -> (Vec3, f64) {
        let normal = direction(direction(self.edge(a + 1)).cross(&direction(self.edge(a + 2))));
        let width = normal.dot(&self.edge(a));
        (normal * width.signum(), width.abs())
    }

    pub fn boundary(&self) -> Boundary<f64> {
        Lattice { origin: self.origin, edges: self.edges.map(Some), periodic: self.periodic }.boundary()
    }

    pub fn walls(&self) -> impl Iterator<Item = RigidBody<f64>> {
        (0..3).filter(|&a| !self.periodic[a]).flat_map(|a| {
            let (origin, (normal, _)) = (Vec3::from(self.origin), self.across(a));
            [RigidBody::half_space(origin, normal), RigidBody::half_space(origin + self.edge(a), -normal)]
        })
    }

    /// False where rounding has closed an edge, or it has overflowed.
    pub fn has_room(&self) -> bool {
        (0..3).all(|a| self.across(a).1.is_normal())
    }

    pub fn volume(&self) -> f64 {
        self.edge(0).cross(&self.edge(1)).dot(&self.edge(2)).abs()
    }

    /// The low and high corners of the upright box around it.
    pub fn bounds(&self) -> [Vec3; 2] {
        [f64::min, f64::max]
            .map(|pick| (0..3).fold(self.origin.into(), |sum, a| sum + self.edge(a).map(|x| pick(x, 0.0))))
    }
}

/// Scaled first, so that no square overflows.
fn direction(vector: Vec3) -> Vec3 {
    (vector / vector.amax()).normalize()
}
