//! The edges of a slanted periodic box.
//!
//! Many sets of edges give the same images. The caller's may be as flat as a blade, so that a small ball crosses
//! thousands of its copies. All work is done in the *reduced* set, whose edges are the shortest (Minkowski's
//! reduction). Each of its heights is over half of the edge's length, so it is as good as an upright box.

use super::aabb::Aabb;
use super::scalar::sealed::Float;
use crate::error::Fault;
use crate::support::math::{Vec3, direction, length, length_and_direction, max, max_norm, min, round};
use nalgebra::Matrix3;

/// Counts of periods are whole numbers in `f64`, and exact below this.
const MOST_TURNS: f64 = (1u64 << 52) as f64;

/// One of each two opposite neighbours of a box. In a reduced one, an offset that none of these shortens is shortest.
const NEIGHBOURS: [[f64; 3]; 13] = {
    let (mut all, mut at) = ([[0.0; 3]; 13], 0);
    while at < 13 {
        let code = at as i32 + 14;
        all[at] = [(code % 3 - 1) as f64, (code / 3 % 3 - 1) as f64, (code / 9 - 1) as f64];
        at += 1;
    }
    all
};

/// Up to three edges, and the faces between them. All that belongs to an open axis is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edges {
    /// As columns.
    pub vectors: Matrix3<f64>,
    /// As rows: for each edge, the unit vector among their sums that is at right angles to the others.
    pub normals: Matrix3<f64>,
    /// Of each edge along its normal.
    pub heights: Vec3,
    per_height: Vec3,
    /// A half on each periodic axis.
    middle: Vec3,
    /// For each of `NEIGHBOURS`, its direction and its length.
    neighbours: [(Vec3, f64); 13],
}

#[derive(Clone, Debug)]
pub(crate) struct Slant {
    pub given: Edges,
    pub reduced: Edges,
    /// Each reduced edge, as a column of counts of the given ones.
    pub to_given: Matrix3<f64>,
}

impl Slant {
    /// `roundoff` is that of the numbers that the edges came in.
    pub fn new(edges: [Option<Vec3>; 3], roundoff: f64) -> Result<Self, Fault> {
        let given = Matrix3::from_columns(&edges.map(Option::unwrap_or_default));
        let flat = Fault {
            field: "the volume that the boundary's edges span",
            value: 0.0,
            expected: "above their rounding: no edge may be zero, lie along the others, or be 1e15 times another",
        };
        let (vectors, to_given) = reduce(&given, edges.map(|edge| edge.is_some())).ok_or(flat)?;
        let reduced = Edges::new(vectors);
        // Row `a` of the duals takes a vector to its count of edge `a`. Those of the given edges are sums of the
        // reduced ones', which nothing cancels in, however flat the given box is.
        let duals = to_given * Matrix3::from_diagonal(&reduced.per_height) * reduced.normals;
        // The share by which the volume can change, for each share by which the edges' numbers do.
        let sensitivity = (duals.abs() * given.abs()).trace();
        let is_solid = (0..3).all(|a| edges[a].is_none() || reduced.heights[a] > 0.0) && sensitivity * roundoff < 0.125;
        let faces = [0, 1, 2].map(|a| length_and_direction(&duals.row(a).transpose()));
        let given = Edges {
            vectors: given,
            normals: Matrix3::from_columns(&faces.map(|(_, normal)| normal.unwrap_or_default())).transpose(),
            heights: faces.map(|(per_height, _)| if per_height > 0.0 { 1.0 / per_height } else { 0.0 }).into(),
            ..Edges::default()
        };
        if is_solid { Ok(Self { given, reduced, to_given }) } else { Err(flat) }
    }

    #[inline(never)]
    pub fn wrap_into_given(&self, point: Vec3, origin: &Vec3) -> Vec3 {
        if self.given.turns_outside(&point, origin) == Vec3::zeros() {
            return point;
        }
        // From the reduced box, the counts are no larger than the slant makes them.
        let near = self.reduced.wrap(point, origin);
        near - exact_sum(&self.given.vectors, &self.given.turns_outside(&near, origin))
    }
}

impl Edges {
    /// For reduced edges.
    pub fn new(vectors: Matrix3<f64>) -> Self {
        let along = [0, 1, 2].map(|a| direction(&vectors.column(a).into()));
        let normal = |a: usize| {
            let own = along[a]?;
            let normal = match [along[(a + 1) % 3], along[(a + 2) % 3]] {
                [Some(b), Some(c)] => b.cross(&c),
                [Some(other), None] | [None, Some(other)] => other.cross(&own.cross(&other)),
                [None, None] => own,
            };
            direction(&(normal * normal.dot(&own).signum()))
        };
        let normals = Matrix3::from_columns(&[0, 1, 2].map(|a| normal(a).unwrap_or_default())).transpose();
        let neighbour = |turns: [f64; 3]| {
            let is_periodic = (0..3).all(|a| turns[a] == 0.0 || along[a].is_some());
            let (length, way) = length_and_direction(&(vectors * Vec3::from(turns)));
            (way.filter(|_| is_periodic).unwrap_or_default(), length)
        };
        let heights = Vec3::from_fn(|a, _| normals.row(a).transpose().dot(&vectors.column(a)));
        let per_height = heights.map(|height| if height > 0.0 { 1.0 / height } else { 0.0 });
        let middle = heights.map(|height| if height > 0.0 { 0.5 } else { 0.0 });
        Self { vectors, normals, heights, per_height, middle, neighbours: NEIGHBOURS.map(neighbour) }
    }

    /// The part of a vector that is a sum of the edges.
    pub fn periodic_part(&self, vector: Vec3) -> Vec3 {
        self.vectors * Matrix3::from_diagonal(&self.per_height) * (self.normals * vector)
    }

    /// The rest of it.
    pub fn open_part(&self, vector: Vec3) -> Vec3 {
        vector - self.periodic_part(vector)
    }

    /// Holds the heights of every point in the box, which may be endless.
    #[inline]
    pub fn span(&self, aabb: &Aabb<f64>) -> Aabb<f64> {
        let mut span = Aabb::at([0.0; 3]);
        for (a, k) in (0..3).flat_map(|a| (0..3).map(move |k| (a, k))) {
            let [low, high] = [max(aabb.min[k], -1e305), min(aabb.max[k], 1e305)].map(|x| x * self.normals[(a, k)]);
            let (low, high) = (min(low, high), max(low, high));
            span.min[a] += low - 8.0 * f64::EPSILON * low.abs();
            span.max[a] += high + 8.0 * f64::EPSILON * high.abs();
        }
        span
    }

    /// How many periods the point is beyond the box. Within a few roundings of a face, it is inside.
    #[inline]
    fn turns_outside(&self, point: &Vec3, origin: &Vec3) -> Vec3 {
        let (heights, sizes) = (self.normals * (point - origin), self.normals.abs() * (point.abs() + origin.abs()));
        Vec3::from_fn(|a, _| {
            let (side, rounding) = (self.heights[a], 8.0 * f64::EPSILON * (sizes[a] + self.heights[a]));
            let is_outside = side > 0.0 && (heights[a] < -rounding || heights[a] > side + rounding);
            let (count, whole) = (heights[a] / side, round(heights[a] / side));
            if is_outside { whole - f64::from(whole > count) } else { 0.0 }
        })
    }

    /// For reduced edges.
    #[inline]
    pub fn wrap(&self, point: Vec3, origin: &Vec3) -> Vec3 {
        // Most points are by the box, and clear of its faces and their copies by far more than any rounding.
        let shares = (self.normals * (point - origin)).component_mul(&self.per_height) - self.middle;
        let turns = shares.add_scalar(f64::ROUNDER).add_scalar(-f64::ROUNDER);
        let is_near = (max_norm(&point) + max_norm(origin)) * max_norm(&self.per_height) < 1e6;
        if is_near & (max_norm(&(shares - turns)) < 0.499_999) & (max_norm(&turns) <= 1.0) {
            return point - self.vectors * turns;
        }
        self.wrap_with_care(point, origin)
    }

    #[inline(never)]
    fn wrap_with_care(&self, mut point: Vec3, origin: &Vec3) -> Vec3 {
        // Each pass leaves only the rounding of the last, so this many bring in any finite point.
        for _ in 0..48 {
            let turns = self.turns_outside(&point, origin);
            if turns == Vec3::zeros() {
                break;
            } else if turns.amax() < MOST_TURNS {
                point -= if turns.amax() > 1.0 { exact_sum(&self.vectors, &turns) } else { self.vectors * turns };
            } else {
                // Its place within the box is lost in its own rounding.
                point = origin + self.open_part(point - origin);
            }
        }
        point
    }

    /// For reduced edges: how many periods to take from an offset to make it shortest. Every step is odd in the
    /// offset, so an opposite offset gives exactly the opposite.
    #[inline(never)]
    pub fn turns_to_nearest(&self, offset: Vec3) -> Vec3 {
        let count = |height: f64, side: f64| if height.abs() > 0.5 * side { round(height / side) } else { 0.0 };
        let mut turns = (self.normals * offset).zip_map(&self.heights, count);
        // Only rounding could keep this going for more than a few passes.
        for _ in 0..16 {
            let rest = offset - self.vectors * turns;
            let gain = |(way, length): &(Vec3, f64)| way.dot(&rest).abs() > (0.5 + 4.0 * f64::EPSILON) * length;
            let Some(at) = self.neighbours.iter().position(gain) else { break };
            let (way, length) = &self.neighbours[at];
            turns += Vec3::from(NEIGHBOURS[at]) * round(way.dot(&rest) / length);
        }
        turns
    }
}

/// `edges * counts`, with the error of the result's own rounding however much cancels.
fn exact_sum(edges: &Matrix3<f64>, counts: &Vec3) -> Vec3 {
    Vec3::from_fn(|k, _| {
        let (mut sum, mut lost) = (0.0, 0.0);
        for (&x, &count) in edges.row(k).iter().zip(counts) {
            let (term, before) = (x * count, sum);
            sum += term;
            let taken = sum - before;
            lost += libm::fma(x, count, -term) + ((before - (sum - taken)) + (term - taken));
        }
        sum + lost
    })
}

/// The reduced edges, and each as counts of the given ones. `None` if they span nothing.
///
/// As in Euclid's algorithm, it takes whole multiples of one edge from another while that shortens it. Once no pair
/// can, it tries the sum and the difference of two against the third. Edges that are reduced already stay as they are.
/// Checkpoints count images by the result, so it is part of their form.
pub(crate) fn reduce(given: &Matrix3<f64>, is_periodic: [bool; 3]) -> Option<(Matrix3<f64>, Matrix3<f64>)> {
    let (mut edges, mut counts) = (*given, Matrix3::<f64>::identity());
    // Each step takes a share off a length, and the counts have only so many bits.
    for _ in 0..1000 {
        let mut shortest_first = [0, 1, 2];
        shortest_first.sort_unstable_by_key(|&a| (!is_periodic[a], length(&edges.column(a).into()).to_bits(), a));
        let [a, b, _] = shortest_first.map(|a| Vec3::ith(a, 1.0));
        if is_periodic[shortest_first[0]] && edges * a == Vec3::zeros() {
            return None;
        }
        let step = [(1, a), (2, b), (2, a), (2, a + b), (2, a - b)].into_iter().find_map(|(rank, by)| {
            let target = Some(shortest_first[rank]).filter(|&target| is_periodic[target])?;
            let (length, way) = length_and_direction(&(edges * by));
            let (way, edge) = (way?, edges.column(target));
            // A tie, as in a hexagonal box, is left alone whichever way it was rounded.
            let tie = 0.500_001 * length + 8.0 * f64::EPSILON * way.abs().dot(&edge.abs());
            (way.dot(&edge).abs() > tie).then(|| (target, by * round(way.dot(&edge) / length)))
        });
        let Some((target, taken)) = step else { return Some((edges, counts)) };
        let column = counts.column(target) - counts * taken;
        (counts.abs() * taken.abs()).iter().all(|&count| count < 0.5 * MOST_TURNS).then_some(())?;
        counts.set_column(target, &column);
        edges.set_column(target, &exact_sum(given, &column));
    }
    None
}
