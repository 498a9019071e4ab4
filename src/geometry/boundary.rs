//! Open and periodic space.

use super::scalar::{Scalar, narrow3, widen3};
use crate::error::{Fault, Result};
use crate::support::math::Vec3;
use nalgebra::{Point3, Vector3};

/// An origin, and an optional period on each axis.
///
/// `[T; 3]` converts to a box from zero to those sides that is periodic on all three axes.
///
/// ```
/// use sweptgrid::Boundary;
///
/// let channel = Boundary::new([-5.0, 0.0, -5.0], [Some(10.0), None, Some(10.0)]);
/// assert_eq!(channel.periods()[1], None);
/// assert_eq!(Boundary::from([20.0; 3]).periods(), [Some(20.0); 3]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary<T> {
    origin: [T; 3],
    periods: [Option<T>; 3],
}

impl<T: Scalar> Boundary<T> {
    /// Each axis with a period wraps into `[origin, origin + period)`. The others are open.
    pub fn new(origin: impl Into<Point3<T>>, periods: [Option<T>; 3]) -> Self {
        Self { origin: origin.into().into(), periods }
    }

    /// Open on all axes. The default.
    pub fn open() -> Self {
        Self::new([T::NIL; 3], [None; 3])
    }

    /// The lowest corner of the periodic box.
    pub fn origin(&self) -> Point3<T> {
        self.origin.into()
    }

    /// The period of each axis that has one.
    pub fn periods(&self) -> [Option<T>; 3] {
        self.periods
    }

    pub(crate) fn checked(&self) -> Result<Periods> {
        let in_range = |name, x: T| Fault::unless(x.abs() <= T::RANGE, name, x.widen(), T::IN_RANGE);
        for (origin, period) in self.origin.into_iter().zip(self.periods) {
            in_range("the boundary's origin", origin).map_err(Fault::argument)?;
            if let Some(period) = period {
                let resolved = origin + period * T::narrow(1.0 / 1024.0) > origin;
                Fault::unless_positive("the period", period.widen())
                    .and(in_range("the period", period))
                    .and(Fault::unless(
                        resolved,
                        "the period",
                        period.widen(),
                        "above the limit of 1024 rounding steps of its origin",
                    ))
                    .map_err(Fault::argument)?;
            }
        }
        Ok(Periods { origin: widen3(self.origin), sides: widen3(self.periods.map(|period| period.unwrap_or(T::NIL))) })
    }
}

impl<T: Scalar> Default for Boundary<T> {
    fn default() -> Self {
        Self::open()
    }
}

impl<T: Scalar> From<[T; 3]> for Boundary<T> {
    fn from(sides: [T; 3]) -> Self {
        Self::new([T::NIL; 3], sides.map(Some))
    }
}

impl<T: Scalar> From<Vector3<T>> for Boundary<T> {
    fn from(sides: Vector3<T>) -> Self {
        <[T; 3]>::from(sides).into()
    }
}

/// A periodic image, as a count of periods on each axis.
pub(crate) type Image = [i8; 3];

/// The image of the first body as seen from the second, given the reverse.
#[inline(always)]
pub(crate) fn opposite(image: Image) -> Image {
    image.map(i8::wrapping_neg)
}

/// A checked boundary, in `f64`. The side of an open axis is zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Periods {
    pub origin: Vec3,
    pub sides: Vec3,
}

impl Periods {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.sides == Vec3::zeros()
    }

    /// A coordinate that is already inside keeps its bits.
    #[inline(always)]
    pub fn wrap_axis(&self, axis: usize, x: f64) -> f64 {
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

    #[inline(always)]
    pub fn wrap(&self, point: Vec3) -> Vec3 {
        Vec3::new(self.wrap_axis(0, point.x), self.wrap_axis(1, point.y), self.wrap_axis(2, point.z))
    }

    /// From a point to this image of it.
    #[inline(always)]
    pub fn shift(&self, image: Image) -> Vec3 {
        Vec3::new(image[0].into(), image[1].into(), image[2].into()).component_mul(&self.sides)
    }

    /// For an offset of less than one and a half periods.
    #[inline]
    pub fn nearest_image(&self, offset: Vec3) -> Vec3 {
        offset.zip_map(&self.sides, |x, side| if x.abs() > 0.5 * side { x - side.copysign(x) } else { x })
    }

    pub fn boundary<T: Scalar>(&self) -> Boundary<T> {
        let periods = core::array::from_fn(|a| (self.sides[a] > 0.0).then(|| T::narrow(self.sides[a])));
        Boundary { origin: narrow3(self.origin), periods }
    }

    /// Wraps and narrows, staying below the far face even where narrowing rounds up to it.
    #[inline(always)]
    pub fn wrap_as<T: Scalar>(&self, point: Vec3) -> [T; 3] {
        core::array::from_fn(|a| {
            let x = T::narrow(self.wrap_axis(a, point[a]));
            if self.sides[a] > 0.0 && x.widen() >= self.origin[a] + self.sides[a] {
                T::narrow(self.origin[a])
            } else {
                x
            }
        })
    }
}
