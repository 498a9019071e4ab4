//! Finds the entries among sorted cells. A point's hits are put to the listing's own test only where one is in doubt.
//!
//! For half lists a point sees only the slots after its own: half of its neighbourhood among the points, and all of it
//! among the images, of which only the forward ones have slots.

use super::around::Buffers;
use super::cells::{BY_FACE, Cells};
use super::listing::{Listing, is_held_by};
use super::table::{Placed, Table};
use crate::error::{Error, Result};
use crate::fronts::points::pairs::POINTS_PER_TASK;
use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::collect::retain;
use crate::support::simd::{LANES, dispatch, inlined, prefetch, prefetch_all};
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use fearless_simd::Simd;

/// Hits are fetched so many points before they are written.
const AHEAD: usize = 8;

/// What one task found.
#[derive(Clone, Debug, Default)]
struct Hits {
    /// Slots, or their indices if the table wants no more. It has room to spare.
    found: Vec<u32>,
    /// Where each of the task's points' hits start, then the end.
    starts: Vec<usize>,
}

/// A point's slot, and its hits among its task's.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    slot: u32,
    len: u32,
    start: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scan {
    cells: Cells,
    tasks: Vec<Hits>,
    buffers: Buffers,
    /// By index.
    places: Vec<Place>,
    /// By slot.
    placed: Vec<Placed>,
}

fn wants_only_indices<T: Scalar>(listing: &Listing<T>) -> bool {
    !listing.settings.every_image && !listing.settings.distances
}

impl Scan {
    /// `None` if the points, whose bounds these are, don't suit it.
    pub fn find<T: Scalar>(&mut self, listing: &Listing<T>, bounds: &Aabb<f64>) -> Option<Result<()>> {
        let (len, cap, is_half) =
            (listing.len, listing.settings.cap, listing.settings.half && listing.ghosts.is_none());
        self.cells.fill(listing, bounds, is_half).then_some(())?;
        self.tasks.resize_with(len.div_ceil(POINTS_PER_TASK), Hits::default);
        let (cells, total) = (&self.cells, &AtomicUsize::new(0));
        let run = |buffers: &mut Buffers, (task, hits): (usize, &mut Hits)| {
            let own = task * POINTS_PER_TASK..len.min((task + 1) * POINTS_PER_TASK);
            dispatch!(simd => scan(simd, (listing, cells), (own, is_half), total, buffers, hits));
        };
        Threads::for_work(4 * len).reduce_with(self.tasks.iter_mut().enumerate(), &mut self.buffers, run, |(), ()| ());
        Some(if total.load(Relaxed) > cap { Err(Error::CapExceeded { cap }) } else { Ok(()) })
    }

    pub fn write<T: Scalar>(&mut self, listing: &Listing<T>, wraps: &[[i32; 3]], table: &mut Table<T>) {
        let Self { cells, tasks, places, placed, .. } = self;
        buffer::resize(places, listing.len, Place::default());
        for (slot, (&index, hits)) in
            cells.indices.iter().zip(tasks.iter().flat_map(|task| task.starts.windows(2))).enumerate()
        {
            places[index as usize] = Place { slot: slot as u32, len: (hits[1] - hits[0]) as u32, start: hits[0] };
        }
        let (places, tasks) = (&places[..], &tasks[..]);
        let from = inlined(
            #[inline(always)]
            |place: &Place| &tasks[place.slot as usize / POINTS_PER_TASK].found[place.start..],
        );
        // The caller's order may be far from that of the cells.
        let hits_of = inlined(
            #[inline(always)]
            |index: usize| {
                places
                    .get(index + AHEAD)
                    .inspect(|place| prefetch_all(from(place).as_ptr().cast::<[u32; 2 * LANES]>()));
                &from(&places[index])[..places[index].len as usize]
            },
        );
        let lengths = places.iter().map(|place| place.len as usize);
        if wants_only_indices(listing) {
            return table.write(listing, lengths, |index, row| row.indices.copy_from_slice(hits_of(index)));
        }
        buffer::resize(placed, cells.sources.len(), Default::default());
        Threads::for_work(placed.len()).fill(placed, |slot| {
            let [offset, shift] = cells.sources[slot].map(|number| number as usize);
            Placed::new(listing, wraps, offset, &cells.shifts[shift])
        });
        let placed = &placed[..];
        table.write(listing, lengths, |index, row| {
            if let Some(next) = places.get(index + 2) {
                prefetch(placed.as_ptr().wrapping_add(next.slot as usize));
                if let Some(slots) = from(next).first_chunk::<LANES>() {
                    slots.iter().for_each(|&slot| prefetch(placed.as_ptr().wrapping_add(slot as usize)));
                }
            }
            let own = placed[places[index].slot as usize];
            row.describe::<true>(&own, hits_of(index).iter().map(|&slot| placed[slot as usize]));
        });
    }
}

/// Finds the hits of these slots, and adds their number to `total`. It gives up once that is past the cap.
#[inline(always)]
fn scan<S: Simd, T: Scalar>(
    simd: S,
    (listing, cells): (&Listing<T>, &Cells),
    (range, is_half): (Range<usize>, bool),
    total: &AtomicUsize,
    buffers: &mut Buffers,
    hits: &mut Hits,
) {
    let (mut rows, mut used, mut counted): ([Range<usize>; 18], _, _) = (from_fn(|_| 0..0), 0, 0);
    let reach = (listing.settings.list_radius().widen() * cells.steps_per_length) as f32;
    let [row_stride, plane_stride] = cells.strides;
    let has_rivals = listing.has_rival_images();
    let is_filtered = listing.rules.excluded.is_some() || listing.halving_ghosts().is_some() || has_rivals;
    let room_before = hits.found.len();
    hits.starts.clear();
    hits.starts.push(0);
    let mut first = range.start;
    while first < range.end && total.load(Relaxed) <= listing.settings.cap {
        let key = cells.keys[first];
        let (mut cell, mut is_by_face) = (first..first, false);
        while cell.end < range.end && cells.keys[cell.end] == key {
            is_by_face |= cells.sources[cell.end][1] == BY_FACE;
            cell.end += 1;
        }
        first = cell.end;

        let (lowest, mut len) = (key - plane_stride - row_stride - 1, 0);
        let wanted = if is_half { 4 } else { 0 }..if is_by_face { 18 } else { 9 };
        let (points, images) = rows.split_at_mut(9);
        len += cells.find_rows(&cells.layers[0], lowest, wanted.start, points);
        if is_by_face {
            len += cells.find_rows(&cells.layers[1], lowest, 0, images);
        }
        if is_half {
            rows[4].start = cell.start;
        }
        let mut around = buffers.gather(simd, cells, &rows[wanted.clone()], len, cell.start);
        let own_place = rows[wanted.start..4].iter().map(Range::len).sum::<usize>() + cell.start - rows[4].start;
        for (place, own) in (own_place..).zip(cell) {
            if listing.has_list(cells.indices[own]) {
                if hits.found.len() < used + len + LANES {
                    hits.found.resize(used + used / 4 + len + LANES, 0);
                }
                let is_doubtful = match cells.radii.get(own) {
                    Some(radius) => around.test::<_, true>(simd, place, reach + radius),
                    None => around.test::<_, false>(simd, place, reach),
                };
                let out = &mut hits.found[used..];
                let mut count = around.pack(simd, place, is_half, out);
                if is_doubtful || is_filtered {
                    count = sift((listing, cells), own, [is_doubtful, has_rivals], &mut out[..count]);
                }
                used += count;
            }
            hits.starts.push(used);
            if used - counted > 1 << 16
                && total.fetch_add(used - core::mem::replace(&mut counted, used), Relaxed) > listing.settings.cap
            {
                return;
            }
        }
    }
    total.fetch_add(used - counted, Relaxed);
    if hits.found.len() > room_before {
        // So that a rebuild much like this one allocates nothing.
        buffer::resize_exact(&mut hits.found, used + used / 3 + 64 * LANES, 0);
    }
    if wants_only_indices(listing) {
        name(&cells.indices, &mut hits.found[..used]);
    }
}

#[inline(never)]
fn name(indices: &[u32], slots: &mut [u32]) {
    slots.iter_mut().for_each(|slot| *slot = indices[*slot as usize]);
}

/// Keeps the hits that are entries, and counts them.
#[inline(never)]
fn sift<T: Scalar>(
    (listing, cells): (&Listing<T>, &Cells),
    own: usize,
    [is_doubtful, has_rivals]: [bool; 2],
    mut hits: &mut [u32],
) -> usize {
    let (offset, index) = (cells.sources[own][0] as usize, cells.indices[own]);
    let shift = |slot: u32| &cells.shifts[cells.sources[slot as usize][1] as usize];
    if let Some(ghosts) = listing.halving_ghosts() {
        let (precedences, own) = (&cells.precedences[..], cells.precedences[own]);
        hits = retain(hits, |slot| match precedences[slot as usize] {
            other if other == own => is_held_by(ghosts, index, cells.indices[slot as usize], shift(slot)),
            other => own < other,
        });
    }
    if has_rivals {
        // Most offsets are too short to have a rival.
        let (periods, centre) = (listing.periods, listing.point(offset));
        let short = 0.49 * periods.shortest_side();
        let room = periods.sides.map(|side| if side > 0.0 { 0.499 * side } else { f64::INFINITY });
        hits = retain(hits, |slot| {
            let (other, shift) = (cells.sources[slot as usize][0] as usize, shift(slot));
            let offset_to = (listing.point(other) - centre) + shift.vector;
            let is_short = match periods.slanted() {
                None => (0..3).fold(true, |all, a| all & (offset_to[a].abs() < room[a])),
                Some(_) => offset_to.norm_squared() < short * short,
            };
            other != offset && (is_short || listing.nearest_image(offset, other) == shift.image)
        });
    }
    if is_doubtful {
        hits = retain(hits, |slot| listing.is_near(offset, cells.sources[slot as usize][0] as usize, shift(slot)));
    }
    if listing.rules.excluded.is_some() {
        hits = retain(hits, |slot| !listing.is_excluded(index, cells.indices[slot as usize]));
    }
    hits.len()
}
