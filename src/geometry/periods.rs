//! A checked boundary: wrapping, images and their shifts.
//!
//! A slanted box is handled by *heights*: how far a point is along the normals of its three pairs of faces. In those
//! the box is upright again, an image is a whole number of `sides` away on each, and no height of a vector is more
//! than its length. So a bound that holds for an upright box holds for a slanted one.

use super::aabb::Aabb;
use super::scalar::{Scalar, narrow3};
use super::slant::{Edges, Slant};
use crate::support::math::{Vec3, max, max_norm, min, round};
use alloc::sync::Arc;
use core::ops::RangeInclusive;
use nalgebra::Matrix3;

/// A periodic image, as a count of periods on each axis.
pub(crate) type Image = [i8; 3];

/// The image of the first body as seen from the second, given the reverse.
#[inline(always)]
pub(crate) fn opposite(image: Image) -> Image {
    image.map(i8::wrapping_neg)
}

/// Every count of periods that is within these on each axis, in ascending order.
#[inline(always)]
pub(crate) fn images_in([x, y, z]: [RangeInclusive<i32>; 3]) -> impl Iterator<Item = [i32; 3]> {
    x.flat_map(move |i| {
        let z = z.clone();
        y.clone().flat_map(move |j| z.clone().map(move |k| [i, j, k]))
    })
}

/// In `f64`. Unless a method says otherwise, a slanted box is its reduced one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Periods {
    pub origin: Vec3,
    /// From each face to the opposite one. Zero on an open axis.
    pub sides: Vec3,
    pub slant: Option<Arc<Slant>>,
}

impl Periods {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.sides == Vec3::zeros()
    }

    /// Of the periodic axes, or `f64::MAX` if there is none.
    #[inline]
    pub fn shortest_side(&self) -> f64 {
        self.sides.iter().filter(|&&side| side > 0.0).fold(f64::MAX, |least, &side| least.min(side))
    }

    /// `None` for an upright box.
    #[inline(always)]
    pub fn slanted(&self) -> Option<&Edges> {
        self.slant.as_ref().map(|slant| &slant.reduced)
    }

    /// As columns. An open one is zero.
    pub fn edges(&self) -> Matrix3<f64> {
        self.slanted().map_or_else(|| Matrix3::from_diagonal(&self.sides), |edges| edges.vectors)
    }

    /// Likewise, as the caller gave them.
    pub fn given_edges(&self) -> Matrix3<f64> {
        self.slant.as_ref().map_or_else(|| self.edges(), |slant| slant.given.vectors)
    }

    /// Takes a count of periods to one of the caller's edges.
    pub fn to_given(&self) -> Matrix3<f64> {
        self.slant.as_ref().map_or_else(Matrix3::identity, |slant| slant.to_given)
    }

    /// 1 on each of the world's axes that no edge runs along at all, else 0.
    pub fn open_axes(&self) -> Vec3 {
        let edges = self.edges();
        Vec3::from_fn(|a, _| f64::from(edges.row(a).iter().all(|&x| x == 0.0)))
    }

    /// The reduced edges, if the open directions are not along the world's axes.
    pub fn tilted(&self) -> Option<&Edges> {
        let open = self.sides.iter().filter(|&&side| side == 0.0).count();
        self.slanted().filter(|_| self.open_axes().sum() != open as f64)
    }

    /// The part of a vector that is at right angles to every edge. It is exact unless the box is tilted.
    pub fn open_part(&self, vector: Vec3) -> Vec3 {
        self.tilted().map_or_else(|| vector.component_mul(&self.open_axes()), |edges| edges.open_part(vector))
    }

    /// The rest of it, or zero if that is only rounding.
    pub fn periodic_part(&self, vector: Vec3) -> Vec3 {
        let Some(edges) = self.tilted() else { return vector.component_mul(&self.open_axes().map(|open| 1.0 - open)) };
        let part = edges.periodic_part(vector);
        part * f64::from(max_norm(&part) > 64.0 * f64::EPSILON * max_norm(&vector))
    }

    /// A vector's heights. Those of open axes mean nothing.
    #[inline(always)]
    pub fn heights(&self, vector: Vec3) -> Vec3 {
        self.slanted().map_or(vector, |edges| edges.normals * vector)
    }

    /// How far a point is beyond the faces of the box, less what can be rounding.
    #[inline]
    pub fn distance_outside(&self, point: &Vec3) -> f64 {
        let beyond = |height: f64, side: f64| if side > 0.0 { max(-height, height - side) } else { 0.0 };
        let farthest = self.heights(point - self.origin).zip_map(&self.sides, beyond).max();
        let rounding = if self.slant.is_some() { 64.0 * f64::EPSILON * max_norm(point) } else { 0.0 };
        max(farthest - rounding, 0.0)
    }

    /// Holds the heights of every point in the box.
    #[inline(always)]
    pub fn span(&self, aabb: &Aabb<f64>) -> Aabb<f64> {
        self.span_within(aabb, f64::INFINITY)
    }

    /// The same for the box of a body that reaches at most `overhang` out of the periodic box. The box of a long flight
    /// that runs askew has corners far beyond that, and so has that of a body so far off that it is rounded by periods.
    #[inline(always)]
    pub fn span_within(&self, aabb: &Aabb<f64>, overhang: f64) -> Aabb<f64> {
        if self.slant.is_none() && overhang == f64::INFINITY { *aabb } else { self.cut_span(*aabb, overhang) }
    }

    #[cold]
    #[inline(never)]
    fn cut_span(&self, aabb: Aabb<f64>, overhang: f64) -> Aabb<f64> {
        let (corner, farthest) =
            (self.heights(self.origin), max(max_norm(&aabb.min.into()), max_norm(&aabb.max.into())));
        let room = self.sides.map(|side| {
            if side > 0.0 { overhang + min(256.0 * f64::EPSILON * farthest, side / 64.0) } else { f64::INFINITY }
        });
        let span = self.slanted().map_or(aabb, |edges| edges.span(&aabb));
        span.intersection(&Aabb::new(corner - room, corner + self.sides + room))
    }

    /// For an upright box. A coordinate that is already inside keeps its bits.
    #[inline(always)]
    fn wrap_axis(&self, axis: usize, x: f64) -> f64 {
        let (origin, side) = (self.origin[axis], self.sides[axis]);
        if side == 0.0 || (x >= origin && x < origin + side) {
            return x;
        }
        let mut offset = x - origin;
        if offset.abs() >= side {
            offset = libm::fmod(offset, side);
        }
        let wrapped = origin + if offset < 0.0 { offset + side } else { offset };
        if wrapped >= origin + side { origin } else { wrapped }
    }

    /// For an upright box. Wraps and narrows, staying below the far face even where narrowing rounds up to it.
    #[inline(always)]
    pub fn wrap_axis_as<T: Scalar>(&self, axis: usize, x: f64) -> T {
        let (x, origin, side) = (T::narrow(self.wrap_axis(axis, x)), self.origin[axis], self.sides[axis]);
        if side > 0.0 && x.widen() >= origin + side { T::narrow(origin) } else { x }
    }

    /// A point that is already inside keeps its bits. A slanted box's faces are a few roundings thick.
    #[inline(always)]
    pub fn wrap(&self, point: Vec3) -> Vec3 {
        match self.slanted() {
            None => Vec3::new(self.wrap_axis(0, point.x), self.wrap_axis(1, point.y), self.wrap_axis(2, point.z)),
            Some(edges) => edges.wrap(point, &self.origin),
        }
    }

    #[inline(always)]
    pub fn wrap_as<T: Scalar>(&self, point: Vec3) -> [T; 3] {
        match self.slanted() {
            None => core::array::from_fn(|a| self.wrap_axis_as(a, point[a])),
            Some(edges) => narrow3(edges.wrap(point, &self.origin)),
        }
    }

    /// Holds only points that `wrap_as` leaves as they are. Empty for a slanted box.
    pub fn surely_inside<T: Scalar>(&self) -> Aabb<T> {
        let mut inside = if self.slant.is_some() { return Aabb::empty() } else { Aabb::everything() };
        for a in (0..3).filter(|&a| self.sides[a] > 0.0) {
            inside.min[a] = T::narrow_up(self.origin[a]);
            inside.max[a] = T::narrow_down((self.origin[a] + self.sides[a]).next_down());
        }
        inside
    }

    /// On each axis, the counts of periods that take a point to within `reach` of the box's faces, and a little more.
    #[inline(always)]
    pub fn images_near(&self, point: &Vec3, reach: &Vec3) -> [RangeInclusive<i32>; 3] {
        let heights = self.heights(point - self.origin);
        core::array::from_fn(|a| {
            let (side, reach) = (self.sides[a], reach[a] + 1e-9 * self.sides[a]);
            // A cast rounds towards zero, so the point itself is always among them.
            let side_or_endless = if side > 0.0 { side } else { f64::INFINITY };
            let count = |room: f64| match room < 2.0 * side_or_endless {
                true => i32::from(room >= side_or_endless),
                false => (room / side_or_endless) as i32,
            };
            -count(reach + heights[a])..=count(side + reach - heights[a])
        })
    }

    /// A bound on how far narrowing to `T` moves a point in the box near this one, or an image of it next to the box.
    pub fn rounding<T: Scalar>(&self, point: &Vec3) -> f64 {
        let crossed = self.open_axes().map(|open| 1.0 - open);
        4.0 * T::ROUNDOFF * (point.abs().dot(&crossed) + 2.0 * self.edges().abs().sum())
    }

    /// The same for any point in these bounds.
    pub fn rounding_in<T: Scalar>(&self, bounds: &Aabb<f64>) -> f64 {
        self.rounding::<T>(&bounds.min().coords.abs().sup(&bounds.max().coords.abs()))
    }

    /// Into the box as the caller gave it.
    #[inline(always)]
    pub fn wrap_for_caller<T: Scalar>(&self, point: Vec3) -> [T; 3] {
        match &self.slant {
            None => self.wrap_as(point),
            Some(slant) => narrow3(slant.wrap_into_given(point, &self.origin)),
        }
    }

    /// From a point to this image of it.
    #[inline(always)]
    pub fn shift(&self, image: Image) -> Vec3 {
        self.shift_by(Vec3::new(image[0].into(), image[1].into(), image[2].into()))
    }

    /// The same for any counts of periods. Opposite counts give exactly opposite shifts.
    #[inline(always)]
    pub fn shift_by(&self, turns: Vec3) -> Vec3 {
        self.slanted().map_or_else(|| turns.component_mul(&self.sides), |edges| edges.vectors * turns)
    }

    /// The counts of periods in a shift, which may have been rounded.
    #[inline]
    pub fn turns_in(&self, shift: Vec3) -> Vec3 {
        self.heights(shift).zip_map(&self.sides, |height, side| if side > 0.0 { round(height / side) } else { 0.0 })
    }

    /// What is left of a vector without its whole periods, on the periodic axes only.
    #[inline]
    pub fn remainder(&self, vector: Vec3) -> Vec3 {
        match self.slanted() {
            None => vector.zip_map(&self.sides, |x, side| if side > 0.0 { libm::fmod(x, side) } else { 0.0 }),
            Some(edges) => {
                let corner = edges.vectors.column_sum() * -0.5;
                edges.periodic_part(edges.wrap(vector, &corner))
            }
        }
    }

    /// How many periods to take from an offset to make it shortest. An opposite offset gives the opposite.
    #[inline]
    pub fn turns_to_nearest(&self, offset: Vec3) -> Vec3 {
        self.slanted().map_or_else(|| self.turns_in(offset), |edges| edges.turns_to_nearest(offset))
    }

    /// For an offset of less than one and a half periods.
    #[inline]
    pub fn nearest_image(&self, offset: Vec3) -> Vec3 {
        match self.slanted() {
            None => offset.zip_map(&self.sides, |x, side| if x.abs() > 0.5 * side { x - side.copysign(x) } else { x }),
            Some(edges) => offset - edges.vectors * edges.turns_to_nearest(offset),
        }
    }
}
