//! The distance to a convex polytope, as the least over every one of its features.
//!
//! The distance between two polytopes is that from the origin to their difference, and sweeping one
//! adds a segment. So vertex against face, edge against edge, an edge through a face and one solid
//! inside another are all features of a sum. Nothing iterates, and no support point is asked for.

use crate::random::Vec3;

/// A vertex, an edge, a face or a solid: a corner plus a share from 0 to 1 of each of its spans.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub corner: Vec3,
    spans: [Vec3; 3],
    dimension: usize,
    /// The first of two spans whose shares add up to at most 1.
    pub triangle: Option<usize>,
}

impl Feature {
    fn new(corner: Vec3, spans: impl IntoIterator<Item = Vec3>) -> Self {
        let mut feature = Self { corner, spans: [Vec3::zeros(); 3], dimension: 0, triangle: None };
        for span in spans {
            feature.spans[feature.dimension] = span;
            feature.dimension += 1;
        }
        feature
    }

    pub fn spans(&self) -> &[Vec3] {
        &self.spans[..self.dimension]
    }

    /// `None` if the spans are too many to be independent. Smaller features then cover the sum.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        (self.dimension + other.dimension <= 3).then(|| Self {
            triangle: self.triangle.or(other.triangle.map(|first| self.dimension + first)),
            ..Self::new(self.corner + other.corner, self.spans().iter().chain(other.spans()).copied())
        })
    }

    /// The squared distance to the foot of the perpendicular, if that is within the feature.
    ///
    /// Modified Gram-Schmidt is backward stable, so the foot is right for spans that are out by a
    /// rounding. If that moves it outside, some point of the border is as near, however thin the
    /// feature. The distance is measured to a real point of the feature, so it is never too small.
    fn squared_distance(&self, point: Vec3) -> Option<f64> {
        let (mut axes, mut rest) = (self.spans, point - self.corner);
        let (mut shares, mut leans) = ([0.0; 3], [[0.0; 3]; 3]);
        for i in 0..self.dimension {
            let (axis, squared) = (axes[i], axes[i].norm_squared());
            shares[i] = rest.dot(&axis) / squared;
            rest -= axis * shares[i];
            for j in i + 1..self.dimension {
                leans[i][j] = axes[j].dot(&axis) / squared;
                axes[j] -= axis * leans[i][j];
            }
        }
        let mut offset = point - self.corner;
        for i in (0..self.dimension).rev() {
            shares[i] -= (i + 1..self.dimension).map(|j| leans[i][j] * shares[j]).sum::<f64>();
            (0.0..=1.0).contains(&shares[i]).then_some(())?;
            offset -= self.spans[i] * shares[i];
        }
        self.triangle.is_none_or(|first| shares[first] + shares[first + 1] <= 1.0).then(|| offset.norm_squared())
    }
}

#[derive(Clone, Debug)]
pub struct Polytope(pub Vec<Feature>);

impl Polytope {
    /// A point, a segment, a triangle, or a box whose corners are numbered with a bit for each axis.
    pub fn new(corners: &[Vec3]) -> Self {
        if let [a, b, c] = *corners {
            let border = [(a, b), (b, c), (c, a)].map(|(p, q)| [Feature::new(p, []), Feature::new(p, [q - p])]);
            let face = Feature { triangle: Some(0), ..Feature::new(a, [b - a, c - a]) };
            return Self(border.into_iter().flatten().chain([face]).collect());
        }
        let spanning = |from: usize, axes: usize| {
            let spans = [1, 2, 4].into_iter().filter(|axis| axes & axis != 0);
            Feature::new(corners[from], spans.map(|axis| corners[from | axis] - corners[from]))
        };
        let choices = (0..corners.len()).flat_map(|from| (0..corners.len()).map(move |axes| (from, axes)));
        Self(choices.filter(|(from, axes)| from & axes == 0).map(|(from, axes)| spanning(from, axes)).collect())
    }

    /// The Minkowski sum.
    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|own| other.0.iter().filter_map(|feature| own.plus(feature))).collect())
    }

    /// Zero inside, but for rounding. Lengths must be such that their squares are in range.
    pub fn distance(&self, point: Vec3) -> f64 {
        self.0.iter().filter_map(|feature| feature.squared_distance(point)).fold(f64::INFINITY, f64::min).sqrt()
    }
}

/// The corners of an upright box, in the order that [`Polytope::new`] takes.
pub fn box_corners(min: Vec3, max: Vec3) -> Vec<Vec3> {
    (0..8).map(|k| Vec3::from_fn(|axis, _| if k >> axis & 1 == 0 { max[axis] } else { min[axis] })).collect()
}
