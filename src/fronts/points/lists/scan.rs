//! Finds the entries among sorted cells: the lists' inner loop. For each cell:
//!
//! 1. Copy the slots around it into one buffer, as `f32` steps from its corner. They are exact there, whatever the
//!    scalar, and the copy has no gaps, so the loop that follows has full blocks and a steady length.
//! 2. For each of its points, test the buffer a block at a time, and pack the slots that pass.
//! 3. If one passed by less than the steps' rounding, put that point's hits to the listing's own test.
//!
//! For half lists a point sees only the slots after its own: half of its neighbourhood among the points, and all of it
//! among the images, of which only the forward ones have slots.

use super::cells::{Cells, DOUBT, STEP_BITS};
use super::listing::{Listing, is_held_by};
use super::table::Table;
use crate::error::{Error, Result};
use crate::fronts::points::pairs::POINTS_PER_TASK;
use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::collect::retain;
use crate::support::simd::{LANES, above, compress, counting_from, dispatch, equal, join_bits, lanes_at};
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

/// Pads a buffer. Its square is still finite.
const FAR: f32 = 1e18;

/// What one task found.
#[derive(Clone, Debug, Default)]
struct Hits {
    /// Slots, or their indices if the table wants no more. It has room to spare.
    found: Vec<u32>,
    /// Where each of the task's points' hits start, then the end.
    starts: Vec<usize>,
}

/// The slots around a cell.
#[derive(Clone, Debug, Default)]
struct Around {
    steps: [Vec<f32>; 3],
    slots: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scan {
    cells: Cells,
    tasks: Vec<Hits>,
    around: Around,
    /// By index.
    slots: Vec<u32>,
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
        let run = |around: &mut Around, (task, hits): (usize, &mut Hits)| {
            let own = task * POINTS_PER_TASK..len.min((task + 1) * POINTS_PER_TASK);
            if is_half {
                dispatch!(simd => scan::<_, _, true>(simd, (listing, cells), own, total, around, hits));
            } else {
                dispatch!(simd => scan::<_, _, false>(simd, (listing, cells), own, total, around, hits));
            }
        };
        Threads::for_work(4 * len).reduce_with(self.tasks.iter_mut().enumerate(), &mut self.around, run, |(), ()| ());
        Some(if total.load(Relaxed) > cap { Err(Error::CapExceeded { cap }) } else { Ok(()) })
    }

    pub fn write<T: Scalar>(&mut self, listing: &Listing<T>, wraps: &[[i32; 3]], table: &mut Table<T>) {
        let Self { cells, tasks, slots, .. } = self;
        buffer::resize(slots, listing.len, 0);
        (0..).zip(&cells.indices[..listing.len]).for_each(|(slot, &index)| slots[index as usize] = slot);
        let hits_of = |index: usize| {
            let (task, at) = (&tasks[slots[index] as usize / POINTS_PER_TASK], slots[index] as usize % POINTS_PER_TASK);
            &task.found[task.starts[at]..task.starts[at + 1]]
        };
        table.write(listing, (0..listing.len).map(|index| hits_of(index).len()), |index, row| {
            let hits = hits_of(index);
            if wants_only_indices(listing) {
                return row.indices.copy_from_slice(hits);
            }
            row.indices.iter_mut().zip(hits).for_each(|(out, &slot)| *out = cells.indices[slot as usize]);
            let sources = hits.iter().map(|&slot| cells.sources[slot as usize]);
            let neighbours = sources.map(|[offset, shift]| (offset as usize, &cells.shifts[shift as usize]));
            row.describe(listing, wraps, cells.sources[slots[index] as usize][0] as usize, neighbours);
        });
    }
}

/// The part of a buffer from its first cache line on, once it has room for `len` there.
#[inline(always)]
fn aligned<E: Copy + Default>(buffer: &mut Vec<E>, len: usize) -> &mut [E] {
    if buffer.len() < len + LANES {
        buffer.resize(2 * len + LANES, E::default());
    }
    let skipped = buffer.as_ptr().align_offset(64).min(LANES);
    &mut buffer[skipped..skipped + len]
}

/// Finds the hits of these slots, and adds their number to `total`. It gives up once that is past the cap.
#[inline(always)]
fn scan<S: Simd, T: Scalar, const HALF: bool>(
    simd: S,
    (listing, cells): (&Listing<T>, &Cells),
    range: Range<usize>,
    total: &AtomicUsize,
    around: &mut Around,
    hits: &mut Hits,
) {
    let (mut rows, mut used, mut counted): ([Range<usize>; 18], _, _) = (from_fn(|_| 0..0), 0, 0);
    let limits = |reach: f64| {
        let [sure, most] = [-DOUBT, DOUBT].map(|doubt| reach * cells.steps_per_length + doubt);
        [if listing.rules.radii.is_some() { -1.0 } else { (sure * sure) as f32 }, (most * most) as f32]
    };
    let (plain_limits, [row_stride, plane_stride]) = (limits(listing.settings.list_radius().widen()), cells.strides);
    let is_filtered = listing.rules.excluded.is_some() || listing.halving_ghosts().is_some();
    hits.starts.clear();
    hits.starts.push(0);
    let mut first = range.start;
    while first < range.end && total.load(Relaxed) <= listing.settings.cap {
        let key = cells.keys[first];
        let cell = first..first + cells.keys[first..range.end].iter().take_while(|&&other| other == key).count();
        first = cell.end;

        let (lowest, mut len) = (key - plane_stride - row_stride - 1, 0);
        let wanted = if HALF { 4 } else { 0 }..if cells.layers[1].slots.is_empty() { 9 } else { 18 };
        for at in wanted.clone() {
            let key = lowest + (at % 9 / 3) as u64 * plane_stride + (at % 3) as u64 * row_stride;
            rows[at] = cells.row(&cells.layers[at / 9], key, &rows[at]);
            len += rows[at].len();
        }
        let [x, y, z] = &mut around.steps;
        let steps = [aligned(x, len + LANES), aligned(y, len + LANES), aligned(z, len + LANES)];
        let slots = aligned(&mut around.slots, len + LANES);
        let corner: [u32; 3] = from_fn(|a| cells.steps[a][cell.start] >> STEP_BITS << STEP_BITS);
        len = 0;
        for at in wanted {
            let row = if HALF && at == 4 { cell.start + 1..rows[at].end } else { rows[at].clone() };
            let mut slot = row.start;
            while slot < row.end {
                for a in 0..3 {
                    let near: i32x16<S> =
                        (u32x16::simd_from(simd, *lanes_at(&cells.steps[a], slot)) - corner[a]).bitcast();
                    near.to_float::<f32x16<S>>().store_slice(&mut steps[a][len..len + LANES]);
                }
                slots[len..len + LANES].copy_from_slice(&counting_from(simd, slot as u32));
                (slot, len) = (slot + LANES, len + LANES.min(row.end - slot));
            }
        }
        steps[0][len..len + LANES].fill(FAR);
        let blocks = len.div_ceil(LANES);
        let ([x, y, z], slots) = (&steps, &slots.as_chunks().0[..blocks]);
        let steps = [&x.as_chunks().0[..blocks], &y.as_chunks().0[..blocks], &z.as_chunks().0[..blocks]];

        for own in cell {
            if listing.has_list(cells.indices[own]) {
                if hits.found.len() < used + len + LANES {
                    hits.found.resize(used + used / 4 + len + LANES, 0);
                }
                let offset = cells.sources[own][0] as usize;
                let limits = match listing.rules.radii {
                    None => plain_limits,
                    Some(_) => limits(listing.reach([listing.radius(offset).widen(), listing.radius_range[1]])),
                };
                let centre = from_fn(|a| cells.steps[a][own].wrapping_sub(corner[a]) as f32);
                let out = &mut hits.found[used..];
                let (mut count, is_doubtful) = test::<_, HALF>(simd, (steps, slots), (own as u32, centre), limits, out);
                if is_doubtful || is_filtered {
                    count = sift((listing, cells), own, is_doubtful, &mut out[..count]);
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
    if wants_only_indices(listing) {
        name(&cells.indices, &mut hits.found[..used]);
    }
}

#[inline(never)]
fn name(indices: &[u32], slots: &mut [u32]) {
    slots.iter_mut().for_each(|slot| *slot = indices[*slot as usize]);
}

/// Packs the slots whose squared distance from the centre is at most `most`. Gives how many there are, and whether one
/// is beyond `sure`.
#[inline(always)]
fn test<S: Simd, const HALF: bool>(
    simd: S,
    ([x, y, z], slots): ([&[[f32; LANES]]; 3], &[[u32; LANES]]),
    (own, centre): (u32, [f32; 3]),
    [sure, most]: [f32; 2],
    out: &mut [u32],
) -> (usize, bool) {
    let (width, mut count, none) = (S::f32s::LEN, 0, S::f32s::simd_from(simd, -1.0));
    let mut farthest = none;
    for (((x, y), z), slots) in x.iter().zip(y).zip(z).zip(slots) {
        let mut mask = 0;
        for at in (0..LANES / width).map(|part| part * width) {
            let x = S::f32s::from_slice(simd, &x[at..at + width]) - centre[0];
            let y = S::f32s::from_slice(simd, &y[at..at + width]) - centre[1];
            let z = S::f32s::from_slice(simd, &z[at..at + width]) - centre[2];
            // Whether this is fused changes only which hits are doubted.
            let squared = x.mul_add(x, y.mul_add(y, z * z));
            let is_near = squared.simd_le(most);
            farthest = farthest.max(is_near.select(squared, none));
            mask = join_bits(mask, is_near.to_bitmask(), at);
        }
        mask &= if HALF { above(simd, slots, own) } else { !equal(simd, slots, own) };
        count += compress(simd, slots, mask, &mut out[count..]);
    }
    (count, farthest.simd_gt(sure).any_true())
}

/// Keeps the hits that are entries, and counts them.
#[inline(never)]
fn sift<T: Scalar>(
    (listing, cells): (&Listing<T>, &Cells),
    own: usize,
    is_doubtful: bool,
    mut hits: &mut [u32],
) -> usize {
    let (offset, index) = (cells.sources[own][0] as usize, cells.indices[own]);
    let shift = |slot: u32| &cells.shifts[cells.sources[slot as usize][1] as usize];
    if let Some(ghosts) = listing.halving_ghosts() {
        hits = retain(hits, |slot| is_held_by(ghosts, index, cells.indices[slot as usize], shift(slot)));
    }
    if is_doubtful {
        hits = retain(hits, |slot| listing.is_near(offset, cells.sources[slot as usize][0] as usize, shift(slot)));
    }
    if listing.rules.excluded.is_some() {
        hits = retain(hits, |slot| !listing.is_excluded(index, cells.indices[slot as usize]));
    }
    hits.len()
}
