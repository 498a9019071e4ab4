//! Points near a place.

use super::point_grid::PointGrid;
use super::slanted::{Claim, for_each_image};
use crate::geometry::{Aabb, Scalar, widen3};
use crate::spatial::probe::{Ball, Search, Windowed};
use crate::spatial::soa::SoaSlice;
use crate::support::flow::Flow;
use crate::support::simd::set_lanes;
use core::array::from_fn;
use core::ops::ControlFlow::{self, Break, Continue};
use nalgebra::{Point3, Vector3};

/// A point that a query found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PointHit<T: Scalar, P = ()> {
    /// Its index in the input.
    pub index: usize,
    /// The squared length of `offset`.
    pub distance_squared: T,
    /// From the centre of the query to the point's nearest image.
    pub offset: Vector3<T>,
    /// What was stored with it.
    pub payload: P,
}

/// How much of a buffer a query filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Filled {
    /// The hits are the first `len` elements.
    pub len: usize,
    /// Whether there were more than fit.
    pub overflowed: bool,
}

#[inline(always)]
pub(super) fn point_at<T: Scalar>(points: &SoaSlice<T>, at: usize) -> [T; 3] {
    [points.coords[0][at], points.coords[1][at], points.coords[2][at]]
}

#[inline(always)]
pub(super) fn offset_to<T: Scalar>(points: &SoaSlice<T>, at: usize, centre: &[T; 3]) -> [T; 3] {
    let [x, y, z] = point_at(points, at);
    [x - centre[0], y - centre[1], z - centre[2]]
}

impl<T: Scalar, P: Copy + Send + Sync> PointGrid<T, P> {
    #[inline(always)]
    pub(super) fn hit(&self, points: &SoaSlice<T>, at: usize, centre: &[T; 3]) -> PointHit<T, P> {
        let [x, y, z] = offset_to(points, at, centre);
        PointHit {
            index: points.ids[at] as usize,
            distance_squared: x * x + y * y + z * z,
            offset: [x, y, z].into(),
            payload: self.payloads[at],
        }
    }

    #[inline(always)]
    pub(super) fn wrapped(&self, centre: impl Into<Point3<T>>) -> [T; 3] {
        let centre = centre.into().into();
        if self.periods.is_open() { centre } else { self.periods.wrap_as(widen3(centre)) }
    }

    /// Searches around each image of a wrapped centre that is within `radius` of the box. Each point
    /// is left to the one image that is nearest it: by the ball's window, or by a claim.
    #[inline(always)]
    pub(super) fn for_each_image(
        &self,
        centre: [T; 3],
        radius: T,
        mut search: impl FnMut(&Ball<T>, Option<&Claim>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(mut ball) = Ball::new(centre, radius) else { return Continue(()) };
        if self.periods.is_open() {
            return search(&ball, None);
        } else if let Some(edges) = self.periods.slanted() {
            return for_each_image(&self.periods, edges, ball, self.spans_half_a_period(radius), &mut search);
        }
        // On each axis: the centre and its window, then the same for its image past the nearer face.
        let (all, mut choices, mut doubled) = ((-T::LARGEST, T::LARGEST), [[(T::NIL, (T::NIL, T::NIL)); 2]; 3], 0);
        for a in 0..3 {
            let (side, x) = (self.periods.sides[a], centre[a].widen());
            let inward = x - self.periods.origin[a];
            choices[a][0] = (centre[a], all);
            if side > 0.0 && radius.widen() + 4.0 * T::ROUNDOFF * (x.abs() + side) >= inward.min(side - inward) {
                let low_half = inward < 0.5 * side;
                let split = T::narrow(if low_half { x + 0.5 * side } else { x - 0.5 * side }) + T::NIL;
                let (below, above) = ((all.0, split), (split.step_up_if(true), all.1));
                choices[a] = if low_half {
                    [(centre[a], below), (T::narrow(x + side), above)]
                } else {
                    [(centre[a], above), (T::narrow(x - side), below)]
                };
                doubled |= 1 << a;
            }
        }
        for image in (0..8).filter(|image| image & !doubled == 0) {
            let choice: [_; 3] = from_fn(|a| choices[a][image >> a & 1]);
            ball.centre = choice.map(|(centre, _)| centre);
            ball.window = Aabb { min: choice.map(|(_, window)| window.0), max: choice.map(|(_, window)| window.1) };
            search(&ball, None)?;
        }
        Continue(())
    }

    /// Whether two images of one point could be within `radius` of a place.
    #[inline(always)]
    pub(super) fn spans_half_a_period(&self, radius: T) -> bool {
        !self.periods.is_open()
            && self.periods.sides.iter().any(|&side| side > 0.0 && radius.widen() + self.rounding > 0.49 * side)
    }

    /// Finds the points from offset `from` in the index on that are in the ball and in its window, and claimed.
    #[inline(always)]
    pub(super) fn search(
        &self,
        (ball, claim): (&Ball<T>, Option<&Claim>),
        from: usize,
        mut found: impl FnMut(usize, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if let Some(claim) = claim {
            return claim.search(&self.index, ball, from, &mut found);
        }
        let windowed = self.spans_half_a_period(ball.radius);
        self.index.sections.iter().try_for_each(|section| {
            let search = &mut Search { from, ..Search::default() };
            if windowed {
                self.index.query(section, &Windowed(ball), search, &mut found)
            } else {
                self.index.query(section, ball, search, &mut found)
            }
        })
    }

    /// Visits each point within `radius`, from offset `from` in the index on: where it is in the
    /// index, and the image of the centre that found it.
    #[inline(always)]
    pub(super) fn around(
        &self,
        centre: [T; 3],
        radius: T,
        from: usize,
        mut visit: impl FnMut(usize, &[T; 3]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.for_each_image(centre, radius, |ball, claim| {
            self.search((ball, claim), from, |block, mask| {
                set_lanes(mask).try_for_each(|lane| visit(block + lane, &ball.centre))
            })
        })
    }

    /// Visits the points within `radius` of `centre`.
    pub fn for_each_in_radius<R: Flow>(
        &self,
        centre: impl Into<Point3<T>>,
        radius: T,
        mut visit: impl FnMut(PointHit<T, P>) -> R,
    ) {
        let points = self.index.boxes();
        let _ = self.around(self.wrapped(centre), radius, 0, |at, centre| visit(self.hit(&points, at, centre)).flow());
    }

    /// How many points are within `radius` of `centre`.
    pub fn count_in_radius(&self, centre: impl Into<Point3<T>>, radius: T) -> usize {
        let mut count = 0;
        let _ = self.for_each_image(self.wrapped(centre), radius, |ball, claim| {
            self.search((ball, claim), 0, |_, mask| {
                count += mask.count_ones() as usize;
                Continue(())
            })
        });
        count
    }

    /// Writes the points within `radius` of `centre` to `buffer`, and stops if it is too small.
    pub fn in_radius_into(&self, centre: impl Into<Point3<T>>, radius: T, buffer: &mut [PointHit<T, P>]) -> Filled {
        let mut filled = Filled { len: 0, overflowed: false };
        self.for_each_in_radius(centre, radius, |hit| {
            filled.overflowed = filled.len == buffer.len();
            let Some(slot) = buffer.get_mut(filled.len) else { return Break(()) };
            *slot = hit;
            filled.len += 1;
            Continue(())
        });
        filled
    }
}
