//! Coordinates in which any periodic box is upright, and boxes in them.

use std::array::from_fn;
use sweptgrid::nalgebra::{Matrix3, Point3, Vector3};
use sweptgrid::{Boundary, Scalar};

/// Well above the relative error of the scalar's arithmetic, here and in the search.
pub(crate) fn rounding<T: Scalar>() -> f64 {
    32.0 * T::default_epsilon().into()
}

/// All that a body may touch. A NaN touches nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

impl Span {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };
    pub const EVERYTHING: Self = Self { low: Self::EMPTY.high, high: Self::EMPTY.low };

    pub fn union(self, other: &Self) -> Self {
        Self { low: from_fn(|a| self.low[a].min(other.low[a])), high: from_fn(|a| self.high[a].max(other.high[a])) }
    }

    pub fn longest_side(&self) -> f64 {
        (0..3).map(|a| self.high[a] - self.low[a]).fold(0.0, f64::max)
    }
}

/// Each coordinate is a height above one pair of the box's faces, or a distance along an open direction.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Space {
    origin: Vector3<f64>,
    /// As rows, of unit length.
    normals: Matrix3<f64>,
    /// Zero where open.
    periods: [f64; 3],
    /// How many times the rounding of a position its heights may be off.
    distortion: f64,
    size: f64,
}

impl Space {
    pub fn new<T: Scalar>(boundary: &Boundary<T>) -> Self {
        let edges = boundary.edges().map(|edge| edge.map(|edge| edge.map(Into::<f64>::into)));
        let mut along = edges.map(|edge| edge.map(|edge| (edge / edge.amax()).normalize()));
        // An open direction is the axis that is least along the others, made square to them.
        while let Some(open) = along.iter().position(Option::is_none) {
            let [b, c] = [along[(open + 1) % 3], along[(open + 2) % 3]];
            along[open] = Some(match (b.zip(c), b.or(c)) {
                (Some((b, c)), _) => b.cross(&c).normalize(),
                (None, Some(other)) => other.cross(&Vector3::ith(other.iamin(), 1.0)).normalize(),
                (None, None) => Vector3::ith(open, 1.0),
            });
        }
        // With no normals every body is at one place: slow, but nothing is missed.
        let duals = Matrix3::from_columns(&along.map(Option::unwrap_or_default)).try_inverse();
        let duals = duals.filter(|duals| duals.iter().all(|x| x.abs() < 1e12)).unwrap_or_default();
        let normals = Matrix3::from_rows(&from_fn::<_, 3, _>(|a| duals.row(a).try_normalize(0.0).unwrap_or_default()));
        let origin = boundary.origin().coords.map(Into::into);
        Self {
            origin,
            normals,
            periods: from_fn(|a| edges[a].map_or(0.0, |edge| normals.row(a).transpose().dot(&edge))),
            distortion: duals.amax().max(1.0),
            size: origin.amax() + edges.iter().flatten().map(Vector3::amax).sum::<f64>(),
        }
    }

    /// A point's wrapped coordinates, and a span that holds the ball around it.
    pub fn ball<T: Scalar>(&self, centre: Point3<T>, radius: f64) -> ([f64; 3], Span) {
        let centre: Vector3<f64> = centre.coords.map(Into::into);
        let heights = self.normals * (centre - self.origin);
        let place: [f64; 3] =
            from_fn(|a| if self.periods[a] > 0.0 { heights[a].rem_euclid(self.periods[a]) } else { heights[a] });
        let reach =
            radius + (rounding::<T>() + rounding::<f64>() * self.distortion) * (radius + centre.amax() + self.size);
        (place, Span { low: place.map(|x| x - reach), high: place.map(|x| x + reach) })
    }

    /// Whether any images of the two overlap. Each must hold a wrapped place.
    pub fn overlap(&self, a: &Span, b: &Span) -> bool {
        (0..3).all(|k| {
            let overlap = |shift: f64| a.low[k] + shift <= b.high[k] && b.low[k] <= a.high[k] + shift;
            overlap(0.0) || overlap(self.periods[k]) || overlap(-self.periods[k])
        })
    }
}
