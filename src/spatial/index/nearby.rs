//! The widening search that finds what is nearest.

use super::sections::Index;
use crate::geometry::{Scalar, widen3};
use crate::spatial::probe::radius_around;
use crate::support::math::{Vec3, length, max};

impl<T: Scalar> Index<T> {
    /// Growing radii around `centre`. The first should hold about `wanted` boxes, and the last is
    /// `limit` or holds every box.
    pub fn radii(&self, centre: [T; 3], wanted: usize, limit: T) -> impl Iterator<Item = T> + use<T> {
        let last = radius_around(&self.bounds(), centre, limit);
        let (bounds, centre) = (self.bounds().widened(), widen3(centre));
        let (below, above) = (Vec3::from(bounds.min) - centre, centre - Vec3::from(bounds.max));

        // A BVH needs no widening, as it opens the nearer nodes first.
        let step = self.sections.iter().find_map(|section| section.level()).map_or(f64::INFINITY, |level| {
            level.spacing * if wanted == 1 { 0.95 } else { rough_cube_root(0.5 * wanted as f64 + 0.5) }
        });
        let outside = length(&below.sup(&above).sup(&Vec3::zeros()));
        let mut next = Some(max(step, 1e-6 * outside));
        core::iter::from_fn(move || {
            let step = next?;
            next = (outside + step < last).then_some(2.0 * step);
            Some(next.map_or(T::narrow_up(last), |_| T::narrow(outside + step)))
        })
    }
}

/// Within a few percent: a third of the exponent.
#[inline]
fn rough_cube_root(x: f64) -> f64 {
    f64::from_bits(x.to_bits() / 3 + (0x2a9f_7893 << 32))
}
