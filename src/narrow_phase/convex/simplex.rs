//! Up to four points of a Minkowski difference, and the nearest point that they span.
//!
//! The weights come from Gram-Schmidt, which is backward stable where ratios of areas are not: however
//! thin the simplex, the distance is that to one of its real points. The direction is made square to
//! the edge or face itself, so it stays accurate as the distance goes to nothing.

use crate::support::math::Vec3;

/// A foot this little outside a triangle is on it. One on the diagonal of a face must get that
/// face's normal, as the direction from the diagonal is noise when it is near.
const LEAST_WEIGHT: f64 = -16.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    /// A point of the first shape, less one of the second.
    pub point: Vec3,
    pub on_first: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Simplex {
    vertices: [Vertex; 4],
    /// Those of the nearest point, after `reduce`.
    weights: [f64; 4],
    len: usize,
}

/// The nearest point of a vertex, an edge or a face.
#[derive(Clone, Copy)]
struct Foot {
    /// Towards the target, of any length.
    away: Vec3,
    squared: f64,
    weights: [f64; 3],
    corners: [u8; 3],
    len: u8,
}

/// Two edges from a corner made square to each other, and the target's shares of them.
struct Plane {
    first: Vec3,
    second: Vec3,
    /// One over their squares.
    inverses: [f64; 2],
    /// The share of the first that was taken off the second.
    lean: f64,
}

impl Plane {
    #[inline(always)]
    fn new(first: Vec3, second: Vec3) -> Self {
        let inverse = 1.0 / first.dot(&first);
        let lean = first.dot(&second) * inverse;
        let second = second - first * lean;
        Self { first, second, inverses: [inverse, 1.0 / second.dot(&second)], lean }
    }

    /// The offset's shares of the edges as they were given, and what is left of it.
    #[inline(always)]
    fn split(&self, offset: Vec3) -> ([f64; 2], Vec3) {
        let first = offset.dot(&self.first) * self.inverses[0];
        let rest = offset - self.first * first;
        let second = rest.dot(&self.second) * self.inverses[1];
        ([first - self.lean * second, second], rest - self.second * second)
    }
}

impl Simplex {
    #[inline(always)]
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.len]
    }

    #[inline(always)]
    pub fn vertices_mut(&mut self) -> &mut [Vertex] {
        &mut self.vertices[..self.len]
    }

    #[inline(always)]
    pub fn weights(&self) -> &[f64] {
        &self.weights[..self.len]
    }

    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.len] = vertex;
        self.len += 1;
    }

    /// The nearest point, after `reduce`.
    pub fn nearest(&self) -> Vertex {
        let add = |sum: Vertex, (vertex, &weight): (&Vertex, &f64)| Vertex {
            point: sum.point + vertex.point * weight,
            on_first: sum.on_first + vertex.on_first * weight,
        };
        self.vertices().iter().zip(self.weights()).fold(Vertex::default(), add)
    }

    /// Keeps the vertices that span the point nearest `target`. Gives the direction from there to the
    /// target, of any length, and the squared distance. All four stay only if they hold the target.
    #[inline(always)]
    pub fn reduce(&mut self, target: &Vec3) -> (Vec3, f64) {
        let foot = match self.len {
            1 => self.on_vertex(0, target),
            2 => self.on_edge([0, 1], target),
            3 => self.on_face([0, 1, 2], target),
            _ => match self.on_solid(target) {
                Some(foot) => foot,
                None => return (Vec3::zeros(), 0.0),
            },
        };
        // The corners are in order, so none is overwritten before it is moved.
        for to in 0..3 {
            self.vertices[to] = self.vertices[usize::from(foot.corners[to] & 3)];
            self.weights[to] = foot.weights[to];
        }
        self.len = foot.len.into();
        (foot.away, foot.squared)
    }

    #[inline(always)]
    fn at(&self, corner: u8) -> Vec3 {
        self.vertices[usize::from(corner & 3)].point
    }

    #[inline(always)]
    fn on_vertex(&self, corner: u8, target: &Vec3) -> Foot {
        let away = target - self.at(corner);
        Foot { away, squared: away.dot(&away), weights: [1.0, 0.0, 0.0], corners: [corner, 3, 3], len: 1 }
    }

    #[inline(always)]
    fn on_edge(&self, [p, q]: [u8; 2], target: &Vec3) -> Foot {
        let (edge, offset) = (self.at(q) - self.at(p), target - self.at(p));
        let (along, squared) = (offset.dot(&edge), edge.dot(&edge));
        if !(along > 0.0 && along < squared) {
            return self.on_vertex(if along > 0.0 { q } else { p }, target);
        }
        let (share, inverse) = (along / squared, 1.0 / squared);
        let rest = offset - edge * share;
        let away = rest - edge * (rest.dot(&edge) * inverse);
        Foot { away, squared: rest.dot(&rest), weights: [1.0 - share, share, 0.0], corners: [p, q, 3], len: 2 }
    }

    #[inline(always)]
    fn on_face(&self, corners @ [p, q, r]: [u8; 3], target: &Vec3) -> Foot {
        let plane = Plane::new(self.at(q) - self.at(p), self.at(r) - self.at(p));
        let ([second, third], rest) = plane.split(target - self.at(p));
        let weights = [1.0 - second - third, second, third];
        // The nearest point is on an edge that the foot is beyond. A NaN is beyond them all.
        let beyond = beyond(weights);
        if beyond == 0 {
            let normal = plane.first.cross(&plane.second);
            let away = normal * 1f64.copysign(normal.dot(&rest));
            return Foot { away, squared: rest.dot(&rest), weights, corners, len: 3 };
        }
        let edges = [[q, r], [p, r], [p, q]];
        nearest_of(
            beyond,
            #[inline(always)]
            |k| self.on_edge(edges[k % 3], target),
        )
    }

    #[inline(always)]
    fn on_solid(&mut self, target: &Vec3) -> Option<Foot> {
        let (origin, offset) = (self.at(0), target - self.at(0));
        let plane = Plane::new(self.at(1) - origin, self.at(2) - origin);
        let ((shares, rest), (leans, up)) = (plane.split(offset), plane.split(self.at(3) - origin));
        let fourth = rest.dot(&up) / up.dot(&up);
        let [second, third] = [shares[0] - leans[0] * fourth, shares[1] - leans[1] * fourth];
        self.weights = [1.0 - second - third - fourth, second, third, fourth];
        let mut beyond = beyond(self.weights);
        if beyond == 0 {
            // If the four are in one plane, `up` is noise, and leaves much of the offset unexplained.
            let error = rest - up * fourth;
            if error.dot(&error) <= 1e-29 * (offset.dot(&offset) + plane.first.dot(&plane.first)) {
                return None;
            }
            beyond = 15;
        }
        let faces = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]];
        Some(nearest_of(
            beyond,
            #[inline(always)]
            |k| self.on_face(faces[k % 4], target),
        ))
    }
}

/// A bit for each weight that is negative or NaN.
#[inline(always)]
fn beyond<const N: usize>(weights: [f64; N]) -> u32 {
    (0..N).fold((1 << N) - 1, |bits, k| bits ^ u32::from(weights[k] >= LEAST_WEIGHT) << k)
}

/// `sides` must have a bit set.
#[inline(always)]
fn nearest_of(mut sides: u32, foot_on: impl Fn(usize) -> Foot) -> Foot {
    let mut best: Option<Foot> = None;
    loop {
        let foot = foot_on(sides.trailing_zeros() as usize);
        let nearer = best.filter(|best| best.squared <= foot.squared).unwrap_or(foot);
        sides &= sides - 1;
        if sides == 0 {
            return nearer;
        }
        best = Some(nearer);
    }
}
