//! The lists as flat arrays, in the caller's order.

use super::listing::{Listing, Shift};
use crate::error::{Fault, Result};
use crate::geometry::{Scalar, widen3};
use crate::spatial::probe::{load, splat};
use crate::support::buffer;
use crate::support::math::{Vec3, length, max_norm};
use crate::support::simd::{LANES, dispatch};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use alloc::{vec, vec::Vec};
use core::array::from_fn;
use fearless_simd::prelude::*;

/// Their distances stay in the cache until the job ends.
const POINTS_PER_JOB: usize = threshold(256, 4);

#[derive(Clone, Debug)]
pub(super) struct Table<T> {
    /// Where each list starts, then the end.
    pub offsets: Vec<usize>,
    pub indices: Vec<u32>,
    /// Each is empty unless it was asked for.
    pub shifts: Vec<[i32; 3]>,
    pub distances: Vec<T>,
}

/// An image of a point, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Placed {
    index: u32,
    /// How many of the caller's edges it is from the caller's position.
    counts: [i32; 3],
    /// The point itself, in the periodic box.
    wrapped: Vec3,
    shift: Vec3,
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
        let jobs = (0..listing.len).step_by(POINTS_PER_JOB).map(|first| {
            let last = listing.len.min(first + POINTS_PER_JOB);
            (first..last, rest.take(offsets[last] - offsets[first]))
        });
        Threads::for_work(listing.len + end / 8).for_each(jobs, |(points, Row { indices, shifts, distances })| {
            let mut rows = Row { indices, shifts, distances: &mut *distances };
            points.for_each(|index| fill(index, rows.take(offsets[index + 1] - offsets[index])));
            take_roots(distances);
        });
    }
}

impl<'a, T: Scalar> Row<'a, T> {
    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        #[inline(always)]
        fn front<'a, E>(rest: &mut &'a mut [E], len: usize) -> &'a mut [E] {
            rest.split_off_mut(..len).unwrap_or_default()
        }
        Self {
            indices: front(&mut self.indices, len),
            shifts: front(&mut self.shifts, len),
            distances: front(&mut self.distances, len),
        }
    }

    /// Writes all that is wanted of each neighbour of a point. Roots are several times cheaper side by side, so in place
    /// of a distance it leaves `take_roots` the square, or minus the distance unless the listing is moderate.
    #[inline(always)]
    pub fn describe<const MODERATE: bool>(self, own: &Placed, neighbours: impl Iterator<Item = Placed>) {
        let own = *own;
        let counts_to = |other: &Placed| from_fn(|a| other.counts[a].wrapping_sub(own.counts[a]));
        let square_to = |other: &Placed| {
            let offset = (other.wrapped - own.wrapped) + other.shift;
            T::narrow(if MODERATE { offset.norm_squared() } else { -length(&offset) })
        };
        let entries = self.indices.iter_mut().zip(neighbours);
        match (self.shifts.is_empty(), self.distances.is_empty()) {
            (true, true) => entries.for_each(|(index, other)| *index = other.index),
            (false, true) => {
                for ((index, other), counts) in entries.zip(self.shifts) {
                    (*index, *counts) = (other.index, counts_to(&other));
                }
            }
            (true, false) => {
                for ((index, other), square) in entries.zip(self.distances) {
                    (*index, *square) = (other.index, square_to(&other));
                }
            }
            (false, false) => {
                for (((index, other), counts), square) in entries.zip(self.shifts).zip(self.distances) {
                    (*index, *counts, *square) = (other.index, counts_to(&other), square_to(&other));
                }
            }
        }
    }
}

#[inline(never)]
fn take_roots<T: Scalar>(squares: &mut [T]) {
    #[inline(always)]
    fn of_block<S: Simd, T: Scalar>(simd: S, block: &mut [T; LANES]) {
        for at in (0..LANES).step_by(T::Wide::<S>::LEN) {
            let squares = load(simd, block, at);
            let lengths = squares.simd_gt(splat(simd, T::NIL)).select(squares.abs().sqrt(), squares.abs());
            lengths.store_slice(&mut block[at..at + T::Wide::<S>::LEN]);
        }
    }
    let ((blocks, rest), mut last) = (squares.as_chunks_mut(), [T::NIL; LANES]);
    last[..rest.len()].copy_from_slice(rest);
    dispatch!(narrow simd => {
        for block in blocks.iter_mut().chain([&mut last]) {
            of_block(simd, block);
        }
    });
    rest.copy_from_slice(&last[..rest.len()]);
}

impl Placed {
    /// An image of the point at this offset in the grid.
    #[inline(always)]
    pub fn new<T: Scalar>(listing: &Listing<T>, wraps: &[[i32; 3]], offset: usize, shift: &Shift) -> Self {
        let counts = wraps.get(offset).map_or(shift.counts, |wraps| from_fn(|a| shift.counts[a] - wraps[a]));
        Self { index: listing.points.ids[offset], counts, wrapped: listing.point(offset), shift: shift.vector }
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
    let alike = 0.1 * periods.shortest_side();
    let (mut first_fault, mut last) = (None::<(u32, f64)>, (Vec3::zeros(), [0; 3], 0.0));
    for ((at, wrap), &index) in wraps.iter_mut().enumerate().zip(listing.points.ids) {
        let back = widen3(unwrapped[index as usize]) - listing.point(at);
        // Neighbours in the grid were mostly wrapped alike.
        if max_norm(&(back - last.0)) >= alike {
            let counts = to_given * periods.turns_in(back);
            last = (back, counts.map(|count| count as i32).into(), counts.amax());
        }
        if last.2 > LIMIT && first_fault.is_none_or(|(first, _)| index < first) {
            first_fault = Some((index, last.2));
        }
        *wrap = last.1;
    }
    first_fault.map_or(Ok(()), |(index, value)| {
        Err(Fault { field: "distance from the periodic box", value, expected: EXPECTED }.at(index as usize))
    })
}
