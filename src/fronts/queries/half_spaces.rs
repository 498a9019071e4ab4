//! A probe for what several half-spaces have in common.

use crate::geometry::{Aabb, Scalar, narrow3};
use crate::spatial::probe::{Probe, load, splat};
use crate::spatial::soa::Block;
use crate::support::math::{Vec3, max, min};
use crate::support::simd::{LANES, join_bits};
use fearless_simd::prelude::*;
use nalgebra::Matrix3;

/// The box comes from each three of so many planes. Any more only make it looser than it could be.
const MOST_FOR_BOUNDS: usize = 10;

/// The boxes that reach behind each plane.
pub(super) struct HalfSpaces<'a, T> {
    /// A point that the scalar can hold, and a unit normal.
    planes: &'a [(Vec3, Vec3)],
    bounds: Aabb<T>,
}

impl<'a, T: Scalar> HalfSpaces<'a, T> {
    /// If an axis is a sum of three normals with no negative weight, the same sum of their planes'
    /// heights bounds the region along it. A region that is open that way has no such three.
    pub fn new(planes: &'a [(Vec3, Vec3)]) -> Self {
        let (mut bounds, count) = (Aabb::<T>::everything().widened(), planes.len().min(MOST_FOR_BOUNDS));
        for three in
            (0..count).flat_map(|k| (0..k).flat_map(move |j| (0..j).map(move |i| [i, j, k].map(|at| planes[at]))))
        {
            let normals = Matrix3::from_columns(&three.map(|(_, normal)| normal));
            let Some(inverse) = normals.try_inverse().filter(|_| normals.determinant().abs() > 1e-4) else { continue };
            let heights = Vec3::from(three.map(|(point, normal)| normal.dot(&point)));
            let far = three.iter().map(|(point, _)| point.abs().sum()).sum::<f64>();
            for (a, weights) in inverse.column_iter().enumerate() {
                let (height, slack) = (weights.dot(&heights), 1e-10 * weights.abs().sum() * far);
                if weights.min() >= 0.0 {
                    bounds.max[a] = min(height + slack, bounds.max[a]);
                } else if weights.max() <= 0.0 {
                    bounds.min[a] = max(height - slack, bounds.min[a]);
                }
            }
        }
        Self { planes, bounds: Aabb::around(&bounds) }
    }
}

impl<T: Scalar> Probe<T> for HalfSpaces<'_, T> {
    /// Conservative.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        let (width, mut mask) = (T::Wide::<S>::LEN, self.bounds.test(simd, boxes, end_boxes));
        for &(point, normal) in self.planes {
            let (point, normal, mut beyond): ([T; 3], [T; 3], _) = (narrow3(point), narrow3(normal), 0);
            for part in 0..LANES / width {
                let (at, mut height, mut size) = (part * width, splat(simd, T::NIL), splat(simd, T::NIL));
                for a in 0..3 {
                    let lowest = load(simd, boxes[if normal[a] < T::NIL { a + 3 } else { a }], at) - point[a];
                    (height, size) = (height + lowest * normal[a], size + lowest.abs());
                }
                beyond = join_bits(beyond, height.simd_gt(size * T::narrow(8.0 * T::ROUNDOFF)).to_bitmask(), at);
            }
            mask &= !beyond;
        }
        mask
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        self.bounds
    }
}
