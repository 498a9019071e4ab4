//! Pairs of deforming elements, drawn to be hard.

use crate::random::{Random, Vec3};
use std::array::from_fn;
use sweptgrid::deforming::{edge_edge_within, vertex_face_within};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    VertexFace,
    EdgeEdge,
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub kind: Kind,
    pub start: [[f64; 3]; 4],
    pub end: [[f64; 3]; 4],
    pub separation: f64,
}

type Points = [[Vec3; 4]; 2];

impl Query {
    /// The crate's answer.
    #[inline]
    pub fn ask(&self) -> sweptgrid::Result<Option<f64>> {
        match self.kind {
            Kind::VertexFace => vertex_face_within(self.start, self.end, self.separation),
            Kind::EdgeEdge => edge_edge_within(self.start, self.end, self.separation),
        }
    }

    pub fn coordinates(&mut self) -> impl Iterator<Item = &mut f64> {
        self.start.iter_mut().chain(&mut self.end).flatten()
    }

    /// Most are degenerate or within a few roundings of it. Every number is finite.
    pub fn draw(random: &mut Random) -> Self {
        let kind = random.pick(&[Kind::VertexFace, Kind::EdgeEdge]);
        let (mut points, separation) = match random.below(6) {
            0 | 1 => (on_a_lattice(random), random.pick(&[0.0, 0.0, 0.0, 0.25, 0.5, 1.0])),
            2 => (from_fn(|_| from_fn(|_| random.point(-1.0, 1.0))), any_separation(random)),
            3 => aimed(random, kind),
            4 => sliding(random, kind),
            _ => (grazing(random, kind), random.pick(&[0.0, 0.0, 0.0, 1e-17, 1e-40])),
        };
        distort(random, &mut points);
        let [start, end] = points.map(|points| points.map(Into::into));
        let mut query = Self { kind, start, end, separation };
        query.nudge(random);
        if random.chance(0.25) {
            let unit = if random.chance(0.5) {
                2f64.powi(random.below(1990) as i32 - 1022)
            } else {
                random.log_range(1e-300, 1e290)
            };
            let unit = if random.chance(0.1) { random.pick(&[1e-310, 1e-321, 1e300, 5e307]) } else { unit };
            query.coordinates().for_each(|x| *x = (*x * unit).clamp(f64::MIN, f64::MAX));
            query.separation = (separation * unit).min(f64::MAX);
        }
        query
    }

    /// Moves a few numbers by a rounding or so.
    fn nudge(&mut self, random: &mut Random) {
        for _ in 0..random.pick(&[0, 0, 0, 1, 1, 4]) {
            let (by, at) = (random.pick(&[0.0, 0.0, 1e-9, 1e-14, 1e-19, 1e-27, 1e-45]), random.below(24));
            let x = self.coordinates().nth(at).expect("there are 24");
            let (up, down) = if by == 0.0 && *x != 0.0 { (x.next_up(), x.next_down()) } else { (*x + by, *x - by) };
            *x = random.pick(&[up, down]);
        }
    }
}

fn any_separation(random: &mut Random) -> f64 {
    let least = random.pick(&[1e-20, 1e-3]);
    if random.chance(0.5) { 0.0 } else { random.log_range(least, 0.5) }
}

/// Small whole numbers, in space, in a plane or on a line. Points often stand still or coincide.
fn on_a_lattice(random: &mut Random) -> Points {
    let (axes, reach) = (random.pick(&[1, 2, 2, 2, 3, 3, 3]), random.pick(&[1, 2, 5]));
    let mut point =
        || Vec3::from_fn(|axis, _| if axis < axes { random.below(2 * reach + 1) as f64 - reach as f64 } else { 0.0 });
    let mut points: Points = from_fn(|_| from_fn(|_| point()));
    for _ in 0..random.below(4) {
        let (point, other) = (random.below(4), random.below(4));
        match random.below(4) {
            0 => points.iter_mut().for_each(|points| points[point] = points[other]),
            1 => points.iter_mut().for_each(|points| points[3] = points[2] + (points[1] - points[0]) * 0.5),
            _ => points[1][point] = points[0][point],
        }
    }
    points
}

/// At some time a point of one is a separation from a point of the other, often on its border.
fn aimed(random: &mut Random, kind: Kind) -> (Points, f64) {
    let mut weight = || if random.chance(0.5) { random.pick(&[0.0, 1.0]) } else { random.range(0.0, 1.0) };
    let (a, b, time, separation) = (weight(), weight(), weight(), any_separation(random));
    let mut then: [Vec3; 4] = from_fn(|_| random.point(-1.0, 1.0));
    let offset = random.direction() * separation;
    match kind {
        Kind::VertexFace => then[0] = then[1].lerp(&then[2].lerp(&then[3], a), b) + offset,
        Kind::EdgeEdge => {
            let shift = then[2].lerp(&then[3], a) - then[0].lerp(&then[1], b) + offset;
            then[..2].iter_mut().for_each(|point| *point += shift);
        }
    }
    let speed = random.pick(&[1.0, 1.0, 1.0, 1e-6, 1e-13, 1e4, 1e12]);
    let velocities: [Vec3; 4] = from_fn(|_| random.point(-speed, speed));
    ([-time, 1.0 - time].map(|dt| from_fn(|k| then[k] + velocities[k] * dt)), separation)
}

/// The elements move in two parallel planes that are a separation apart, or nearly.
fn sliding(random: &mut Random, kind: Kind) -> (Points, f64) {
    let (separation, first) = (any_separation(random), if kind == Kind::VertexFace { 1 } else { 2 });
    let height = separation + random.pick(&[0.0, 0.0, 1e-6, 1e-12, 1e-16, 1e-24]) * random.pick(&[-1.0, 1.0]);
    let mut point =
        |k: usize| Vec3::new(random.range(-1.0, 1.0), random.range(-1.0, 1.0), if k < first { height } else { 0.0 });
    (from_fn(|_| from_fn(&mut point)), separation)
}

/// The first element meets the second's plane at a double root, at a time that is no binary fraction.
fn grazing(random: &mut Random, kind: Kind) -> Points {
    // With s = n t - m, the point is at x = s and z = 0, and the other element in the plane z = s x.
    let n = random.pick(&[3.0, 5.0, 7.0]);
    let m = 1.0 + random.below(n as usize - 1) as f64;
    let y = random.pick(&[0.0, 0.5, 1.0, 2.0, -1.0]);
    [-m, n - m].map(|s| {
        let on_plane = |x: f64, y: f64| Vec3::new(x, y, s * x);
        match kind {
            Kind::VertexFace => [Vec3::new(s, y, 0.0), on_plane(-8.0, 0.0), on_plane(8.0, 0.0), on_plane(0.0, 2.0)],
            Kind::EdgeEdge => {
                [Vec3::new(s, y, 0.0), Vec3::new(s, y - 1.0, 0.0), on_plane(-8.0, 0.0), on_plane(8.0, 0.0)]
            }
        }
    })
}

/// A shear of whole numbers keeps what is degenerate just so, and a turn or a far shift nearly so.
fn distort(random: &mut Random, points: &mut Points) {
    for _ in 0..random.pick(&[0, 0, 1, 3]) {
        let (axis, by, factor) = (random.below(3), 1 + random.below(2), random.pick(&[-2.0, -1.0, 1.0, 3.0]));
        points.as_flattened_mut().iter_mut().for_each(|point| point[axis] += factor * point[(axis + by) % 3]);
    }
    let first = random.below(3);
    points.as_flattened_mut().iter_mut().for_each(|point| point.as_mut_slice().rotate_left(first));
    if random.chance(0.25) {
        let turn = random.rotation::<f64>();
        points.as_flattened_mut().iter_mut().for_each(|point| *point = turn * *point);
    }
    if random.chance(0.15) {
        let (shift, from) = (random.direction() * random.log_range(1.0, 1e15), random.below(2));
        points[from..].as_flattened_mut().iter_mut().for_each(|point| *point += shift);
    }
}
