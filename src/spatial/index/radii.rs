//! The radii of a ball that widens through a level.

use crate::geometry::{Aabb, Scalar, widen3};
use crate::spatial::sorted_grid::level::Level;
use crate::support::math::{Vec3, length, max, min};

/// Growing radii around a centre, the last of which is `last`.
pub(super) struct Radii {
    outside: f64,
    step: f64,
    pub last: f64,
}

impl Radii {
    /// The first should hold about `wanted` boxes. Without a level there is only the last, as a BVH
    /// opens the nearer nodes first.
    #[inline]
    pub fn new<T: Scalar>(
        bounds: &Aabb<T>,
        level: Option<&Level<T>>,
        centre: [T; 3],
        wanted: usize,
        last: f64,
    ) -> Self {
        let (bounds, centre) = (bounds.widened(), widen3(centre));
        let (below, above) = (Vec3::from(bounds.min) - centre, centre - Vec3::from(bounds.max));
        let step = level.map_or(f64::INFINITY, |level| {
            level.spacing * if wanted == 1 { 0.95 } else { rough_cube_root(0.5 * wanted as f64 + 0.5) }
        });
        let outside = length(&below.sup(&above).sup(&Vec3::zeros()));
        Self { outside, step: max(step, 1e-6 * outside), last }
    }

    #[inline]
    pub fn next(&mut self) -> f64 {
        let radius = min(self.outside + self.step, self.last);
        self.step *= 2.0;
        radius
    }

    #[inline]
    pub fn skip_to(&mut self, radius: f64) {
        (self.outside, self.step) = (0.0, radius);
    }

    #[inline]
    pub fn skip_to_last(&mut self) {
        self.skip_to(f64::INFINITY);
    }
}

/// Within a few percent: a third of the exponent.
#[inline]
fn rough_cube_root(x: f64) -> f64 {
    f64::from_bits(x.to_bits() / 3 + (0x2a9f_7893 << 32))
}
