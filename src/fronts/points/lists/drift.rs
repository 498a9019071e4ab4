//! How far the points and the box have gone since the lists were built.

use super::listing::Listing;
use crate::geometry::{Boundary, Periods, Scalar, narrow3, widen3};
use crate::support::buffer;
use crate::support::math::{Vec3, length, max};
use alloc::vec::Vec;
use nalgebra::Point3;

#[derive(Clone, Debug, Default)]
pub(super) struct Drift<T> {
    /// By index. They are wrapped, unless the lists have shifts: those hold only for the positions as given.
    pub positions: Vec<[T; 3]>,
    is_wrapped: bool,
    periods: Periods,
    /// On each axis, how many periods apart two points that could come to be listed are at most.
    spread: Vec3,
}

impl<T: Scalar> Drift<T> {
    /// `unwrapped` is empty if wrapping moved no point.
    pub fn start(&mut self, listing: &Listing<T>, unwrapped: &[[T; 3]]) {
        (self.is_wrapped, self.periods) = (!listing.settings.every_image, listing.periods.clone());
        buffer::resize(&mut self.positions, listing.len, [T::NIL; 3]);
        let mut heights = self.periods.sides;
        if self.is_wrapped || unwrapped.is_empty() {
            (0..listing.len)
                .for_each(|at| self.positions[listing.points.ids[at] as usize] = narrow3(listing.point(at)));
        } else {
            self.positions.copy_from_slice(unwrapped);
            // From the box's middle, so that it holds for a pair of which another process has one point.
            let (periods, middle) = (&self.periods, self.periods.sides * 0.5);
            let from_middle = |&position: &[T; 3]| (periods.heights(widen3(position) - periods.origin) - middle).abs();
            heights = unwrapped.iter().map(from_middle).fold(middle, |most, heights| most.zip_map(&heights, max)) * 2.0;
        }
        let apart = heights.add_scalar(listing.longest_reach());
        self.spread = apart.zip_map(&self.periods.sides, |apart, side| if side > 0.0 { apart / side } else { 0.0 });
    }

    /// `None` if it is bad.
    pub fn checked(&self, boundary: Boundary<T>) -> Option<Periods> {
        if boundary == Boundary::of(&self.periods) { Some(self.periods.clone()) } else { boundary.checked().ok() }
    }

    /// Infinite if the positions are bad, or not those of the same points.
    pub fn largest<V: Copy + Into<Point3<T>>>(&self, positions: &[V], now: &Periods) -> f64 {
        let (is_wrapped, mut largest, mut valid) = (self.is_wrapped && !now.is_open(), 0.0, true);
        // A move of less than this is its own nearest image.
        let short = 0.5 * now.shortest_side();
        for (&position, &before) in positions.iter().zip(&self.positions) {
            let position = widen3(position.into());
            let mut moved = length(&(position - widen3(before)));
            if is_wrapped && moved > short {
                moved = length(&now.nearest_image(widen3(now.wrap_as::<T>(position)) - widen3(before)));
            }
            valid &= position.iter().fold(true, |all, x| all & (x.abs() <= T::RANGE.widen()));
            largest = max(moved, largest);
        }
        if valid && positions.len() == self.positions.len() { largest } else { f64::INFINITY }
    }

    /// How much nearer the change of the box can have brought two points that weren't listed.
    pub fn of_box(&self, now: &Periods) -> f64 {
        let then = &self.periods;
        if (0..3).any(|a| (now.sides[a] > 0.0) != (then.sides[a] > 0.0)) {
            return f64::INFINITY;
        } else if self.is_wrapped && now.slant.is_none() && then.slant.is_none() {
            return 3.0 * length(&(now.sides - then.sides));
        }
        let change = (now.given_edges() - then.given_edges()) * then.to_given();
        let by_edge = (0..3).map(|a| (length(&change.column(a).into()), self.spread[a]));
        by_edge.filter(|(change, _)| *change > 0.0).map(|(change, spread)| change * spread).sum()
    }
}
