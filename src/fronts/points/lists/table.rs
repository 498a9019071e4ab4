//! The lists as flat arrays, in the caller's order.

use super::listing::{Listing, Shift};
use crate::error::{Fault, Result};
use crate::geometry::{Scalar, widen3};
use crate::support::buffer;
use crate::support::math::{Vec3, length};
use crate::support::threads::{CHUNK, Threads};
use alloc::{vec, vec::Vec};

#[derive(Clone, Debug)]
pub(super) struct Table<T> {
    /// Where each list starts, then the end.
    pub offsets: Vec<usize>,
    pub indices: Vec<u32>,
    /// Each is empty unless it was asked for.
    pub shifts: Vec<[i32; 3]>,
    pub distances: Vec<T>,
}

/// One point's part of the table.
pub(super) struct Row<'a, T> {
    pub indices: &'a mut [u32],
    shifts: &'a mut [[i32; 3]],
    distances: &'a mut [T],
}

impl<T: Scalar> Table<T> {
    pub fn new() -> Self {
        Self { offsets: vec![0], indices: Vec::new(), shifts: Vec::new(), distances: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.indices.clear();
        self.shifts.clear();
        self.distances.clear();
    }

    /// Makes room for lists of these lengths, and has `fill` write each, by its point's index.
    pub fn write(
        &mut self,
        listing: &Listing<T>,
        lengths: impl Iterator<Item = usize>,
        fill: impl Fn(usize, Row<T>) + Sync,
    ) {
        let (Self { offsets, indices, shifts, distances }, mut end) = (self, 0);
        offsets.truncate(1);
        buffer::reserve(offsets, listing.len + 1);
        offsets.extend(lengths.map(|length| {
            end += length;
            end
        }));
        buffer::resize(indices, end, 0);
        buffer::resize(shifts, if listing.settings.every_image { end } else { 0 }, [0; 3]);
        buffer::resize(distances, if listing.settings.distances { end } else { 0 }, T::NIL);
        let mut rest = Row { indices, shifts, distances };
        let jobs = (0..listing.len).step_by(CHUNK / 4).map(|first| {
            let last = listing.len.min(first + CHUNK / 4);
            (first..last, rest.take(offsets[last] - offsets[first]))
        });
        Threads::for_work(listing.len + end / 8).for_each(jobs, |(points, mut rows)| {
            points.for_each(|index| fill(index, rows.take(offsets[index + 1] - offsets[index])));
        });
    }
}

impl<'a, T: Scalar> Row<'a, T> {
    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        fn front<'a, E>(rest: &mut &'a mut [E], len: usize) -> &'a mut [E] {
            rest.split_off_mut(..len).unwrap_or_default()
        }
        Self {
            indices: front(&mut self.indices, len),
            shifts: front(&mut self.shifts, len),
            distances: front(&mut self.distances, len),
        }
    }

    /// Writes the shifts and distances, if they are wanted, from each neighbour's offset in the grid and its shift.
    #[inline(always)]
    pub fn describe<S: core::borrow::Borrow<Shift>>(
        self,
        listing: &Listing<T>,
        wraps: &[[i32; 3]],
        own: usize,
        neighbours: impl Iterator<Item = (usize, S)> + Clone,
    ) {
        for (out, (other, shift)) in self.shifts.iter_mut().zip(neighbours.clone()) {
            *out = shift.borrow().counts;
            if let (Some(own), Some(other)) = (wraps.get(own), wraps.get(other)) {
                *out = core::array::from_fn(|a| out[a] + (own[a] - other[a]));
            }
        }
        let centre = listing.point(own);
        for (out, (other, shift)) in self.distances.iter_mut().zip(neighbours) {
            *out = T::narrow(length(&((listing.point(other) - centre) + shift.borrow().vector)));
        }
    }
}

/// By offset in the grid, how many of the caller's edges each point was wrapped back by. None if `unwrapped` is empty.
///
/// # Errors
/// If a shift could be too large for its type.
pub(super) fn count_wraps<T: Scalar>(
    listing: &Listing<T>,
    unwrapped: &[[T; 3]],
    wraps: &mut Vec<[i32; 3]>,
) -> Result<()> {
    const LIMIT: f64 = (1 << 29) as f64;
    const EXPECTED: &str = "within the limit of 2^29 periods, for lists with shifts";
    let (periods, to_given) = (listing.periods, listing.periods.to_given());
    let images =
        periods.sides.map(|side| if side > 0.0 { libm::floor(listing.longest_reach() / side) + 1.0 } else { 0.0 });
    let farthest = (to_given.abs() * images).max();
    Fault::unless(farthest <= LIMIT, "the reach of the cutoff", farthest, EXPECTED).map_err(Fault::argument)?;
    buffer::resize(wraps, unwrapped.len(), [0; 3]);
    let mut first_fault = None::<(u32, f64)>;
    for ((at, wrap), &index) in wraps.iter_mut().enumerate().zip(listing.points.ids) {
        let back = widen3(unwrapped[index as usize]) - listing.point(at);
        let counts = if back == Vec3::zeros() { back } else { to_given * periods.turns_in(back) };
        if !counts.iter().all(|count| count.abs() <= LIMIT) && first_fault.is_none_or(|(first, _)| index < first) {
            first_fault = Some((index, counts.amax()));
        }
        *wrap = counts.map(|count| count as i32).into();
    }
    first_fault.map_or(Ok(()), |(index, value)| {
        Err(Fault { field: "distance from the periodic box", value, expected: EXPECTED }.at(index as usize))
    })
}
