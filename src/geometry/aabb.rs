//! Axis-aligned boxes.

use super::scalar::{Scalar, widen3};
use crate::error::{Fault, Result};
use crate::support::math::{Vec3, max, min};
use core::array::from_fn;
use nalgebra::Point3;

/// A closed axis-aligned box: its faces belong to it, so boxes that touch overlap.
///
/// ```
/// use sweptgrid::Aabb;
///
/// let unit = Aabb::new([0.0f32; 3], [1.0; 3]);
/// assert!(unit.overlaps(&Aabb::new([1.0, 0.0, 0.0], [2.0, 1.0, 1.0])));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Aabb<T> {
    pub(crate) min: [T; 3],
    pub(crate) max: [T; 3],
}

impl<T: Scalar> Aabb<T> {
    /// The box between two corners. The call that takes the box checks them.
    #[inline]
    pub fn new(min: impl Into<Point3<T>>, max: impl Into<Point3<T>>) -> Self {
        Self { min: min.into().into(), max: max.into().into() }
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> Point3<T> {
        self.min.into()
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> Point3<T> {
        self.max.into()
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, a| all & (self.min[a] <= other.max[a]) & (other.min[a] <= self.max[a]))
    }

    /// Whether `other` lies wholly in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, a| all & (self.min[a] <= other.min[a]) & (other.max[a] <= self.max[a]))
    }

    /// The identity of `union`.
    pub(crate) fn empty() -> Self {
        Self { min: [T::LARGEST; 3], max: [-T::LARGEST; 3] }
    }

    pub(crate) fn everything() -> Self {
        Self { min: [-T::LARGEST; 3], max: [T::LARGEST; 3] }
    }

    #[inline(always)]
    pub(crate) fn at(point: [T; 3]) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest box that contains both.
    #[must_use]
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: from_fn(|a| min(self.min[a], other.min[a])), max: from_fn(|a| max(self.max[a], other.max[a])) }
    }

    /// Inverted if the boxes are apart.
    #[inline(always)]
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self { min: from_fn(|a| max(self.min[a], other.min[a])), max: from_fn(|a| min(self.max[a], other.max[a])) }
    }

    /// Wider by `by` on each side, rounded outward.
    #[inline(always)]
    pub(crate) fn grown(&self, by: [T; 3]) -> Self {
        Self { min: from_fn(|a| self.min[a].add_down(-by[a])), max: from_fn(|a| self.max[a].add_up(by[a])) }
    }

    #[inline(always)]
    pub(crate) fn widened(&self) -> Aabb<f64> {
        Aabb { min: from_fn(|a| self.min[a].widen()), max: from_fn(|a| self.max[a].widen()) }
    }

    /// The tightest box of this scalar around `wide`.
    #[inline(always)]
    pub(crate) fn around(wide: &Aabb<f64>) -> Self {
        Self { min: from_fn(|a| T::narrow_down(wide.min[a])), max: from_fn(|a| T::narrow_up(wide.max[a])) }
    }

    #[inline(always)]
    pub(crate) fn centre(&self) -> Vec3 {
        widen3(self.min) * 0.5 + widen3(self.max) * 0.5
    }

    #[inline(always)]
    pub(crate) fn size(&self) -> Vec3 {
        widen3(self.max) - widen3(self.min)
    }

    #[inline(always)]
    pub(crate) fn translated(&self, by: &Vec3) -> Aabb<f64> {
        Aabb::new(widen3(self.min) + by, widen3(self.max) + by)
    }

    #[inline(always)]
    pub(crate) fn nearest_point(&self, to: [T; 3]) -> [T; 3] {
        from_fn(|a| min(max(to[a], self.min[a]), self.max[a]))
    }

    /// False if it is inverted or has a NaN.
    #[inline(always)]
    pub(crate) fn is_ordered(&self) -> bool {
        (0..3).fold(true, |all, a| all & (self.min[a] <= self.max[a]))
    }

    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        self.is_ordered() & Self::everything().contains(self)
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        const MIN: [&str; 3] = ["min.x", "min.y", "min.z"];
        const MAX: [&str; 3] = ["max.x", "max.y", "max.z"];
        let Aabb { min, max } = self.widened();
        (0..3).try_for_each(|a| {
            Fault::unless(min[a].is_finite(), MIN[a], min[a], "finite")?;
            Fault::unless(max[a].is_finite(), MAX[a], max[a], "finite")?;
            Fault::unless(min[a] <= max[a], MIN[a], min[a], "at most the max on that axis")
        })
    }
}
