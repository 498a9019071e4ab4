//! The counting sort from items to columns.
//!
//! A large input is sorted in two cache-sized steps. Each chunk of items is first ordered, in
//! place, by the high bits of its keys: its *band*. Each band then collects its stretch of every
//! chunk and sorts that. Both steps are stable and parallel.

use super::columns::{Item, ViewMut};
use super::lattice::{Cover, Lattice};
use crate::geometry::Scalar;
use crate::support::buffer;
use crate::support::simd::prefetch;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::ops::Range;

/// One thread sorts up to this much in one step. The columns come out the same either way.
const ONE_STEP_BYTES: usize = 5 << 20;
const BAND_ITEMS: usize = 3072;
const CHUNK_ITEMS: usize = 4096;
const MOST_BANDS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Sorter<T> {
    chunk_copy: Vec<Item<T>>,
    /// For each chunk, where each band ends. Misfits follow the last.
    band_ends: Vec<u32>,
    chunk_len: usize,
    bands: usize,
}

pub(super) struct Sorted<T> {
    pub cover: Cover<T>,
    /// How many items fit.
    pub len: usize,
    /// The mean size of an item's bucket.
    pub load: f64,
}

impl<T: Scalar> Sorter<T> {
    /// Writes the items that fit to the front of `out`, which starts at position `base`, and the
    /// position of each bucket, then the end, to `starts`. `items` must not be empty.
    pub fn sort(
        &mut self,
        items: &mut [Item<T>],
        lattice: &Lattice<T>,
        starts: &mut [u32],
        mut out: ViewMut<T>,
        base: usize,
    ) -> Sorted<T> {
        let (threads, buckets) = (Threads::for_work(items.len()), lattice.hash.buckets());
        let (first, mut starts) = starts.split_first_mut().expect("there is an entry for each bucket");
        *first = base as u32;
        if !threads.is_shared() && size_of_val(items) <= ONE_STEP_BYTES {
            self.bands = 0;
            let cover = lattice.assign(items);
            let whole = core::iter::once(0..items.len());
            let squares = sort_band(items, whole, 0, starts, out, base);
            let len = starts[buckets - 1] as usize - base;
            return Sorted { cover, len, load: squares as f64 / len.max(1) as f64 };
        }

        let bands = (items.len() / BAND_ITEMS).next_power_of_two().min(MOST_BANDS).min(buckets);
        let shift = (buckets / bands).trailing_zeros();
        (self.bands, self.chunk_len) = (bands, CHUNK_ITEMS.max(16 * bands));
        buffer::resize(&mut self.band_ends, items.len().div_ceil(self.chunk_len) * bands, 0);
        let chunks = items.chunks_mut(self.chunk_len).zip(self.band_ends.chunks_mut(bands));
        let order =
            |copy: &mut Vec<_>, (chunk, ends): (&mut [_], &mut [_])| order_by_band(chunk, lattice, shift, ends, copy);
        let cover = threads.reduce_with(chunks, &mut self.chunk_copy, order, Cover::merge).expect("there are items");

        let (items, mut len) = (&*items, 0);
        let jobs = (0..bands).map(|band| {
            let count = self.stretches(band).map(|stretch| stretch.len()).sum();
            len += count;
            let starts = starts.split_off_mut(..1 << shift).expect("the bands tile the buckets");
            (band, starts, out.take(count), base + len - count)
        });
        let sort = |(band, starts, out, base)| {
            sort_band(items, self.stretches(band), (band as u32) << shift, starts, out, base)
        };
        let squares = threads.reduce(jobs, sort, |a, b| a + b).unwrap_or(0);
        Sorted { cover, len, load: squares as f64 / len.max(1) as f64 }
    }

    fn stretches(&self, band: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        self.band_ends.chunks(self.bands).enumerate().map(move |(chunk, ends)| {
            let from = if band == 0 { 0 } else { ends[band - 1] };
            chunk * self.chunk_len + from as usize..chunk * self.chunk_len + ends[band] as usize
        })
    }

    /// Moves the items that did not fit in the last sort to the end of `items`, over the others.
    pub fn keep_misfits(&self, items: &mut [Item<T>], lattice: &Lattice<T>) {
        let mut end = items.len();
        if self.bands == 0 {
            for at in (0..items.len()).rev() {
                if items[at].key > lattice.hash.mask {
                    end -= 1;
                    items[end] = items[at];
                }
            }
            return;
        }
        for (chunk, ends) in self.band_ends.chunks(self.bands).enumerate().rev() {
            let from = chunk * self.chunk_len;
            let misfits = from + ends[self.bands - 1] as usize..items.len().min(from + self.chunk_len);
            end -= misfits.len();
            items.copy_within(misfits, end);
        }
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.chunk_copy) + buffer::bytes(&self.band_ends)
    }
}

fn order_by_band<T: Scalar>(
    chunk: &mut [Item<T>],
    lattice: &Lattice<T>,
    shift: u32,
    ends: &mut [u32],
    copy: &mut Vec<Item<T>>,
) -> Cover<T> {
    if copy.len() < chunk.len() {
        copy.resize(chunk.len(), Item::FILLER);
    }
    let copy = &mut copy[..chunk.len()];
    copy.copy_from_slice(chunk);
    let cover = lattice.assign(copy);
    let mut cursors = [0u32; 2 * MOST_BANDS];
    let band = |item: &Item<T>| (item.key >> shift) as usize % (2 * MOST_BANDS);
    copy.iter().for_each(|item| cursors[band(item)] += 1);
    counts_to_starts(&mut cursors[..=ends.len()], 0);
    let next_chunk = chunk.as_ptr_range().end;
    for (at, item) in copy.iter().enumerate() {
        prefetch(next_chunk.wrapping_add(at));
        let cursor = &mut cursors[band(item)];
        chunk[*cursor as usize] = *item;
        *cursor += 1;
    }
    ends.copy_from_slice(&cursors[..ends.len()]);
    cover
}

/// Gives the total and the sum of the squared counts.
fn counts_to_starts(counts: &mut [u32], base: u32) -> (usize, u64) {
    let (mut next, mut squares) = (base, 0);
    for slot in counts {
        let count = core::mem::replace(slot, next);
        next += count;
        squares += u64::from(count) * u64::from(count);
    }
    ((next - base) as usize, squares)
}

/// Sorts the items whose keys fall in `ends`, and leaves each bucket's end there. Gives the sum
/// of the squared bucket sizes.
fn sort_band<T: Scalar>(
    items: &[Item<T>],
    stretches: impl Iterator<Item = Range<usize>> + Clone,
    first_key: u32,
    ends: &mut [u32],
    mut out: ViewMut<T>,
    base: usize,
) -> u64 {
    ends.fill(0);
    for stretch in stretches.clone() {
        for item in &items[stretch] {
            if let Some(count) = ends.get_mut((item.key - first_key) as usize) {
                *count += 1;
            }
        }
    }
    let (len, squares) = counts_to_starts(ends, base as u32);
    // The id column holds the permutation until the gather replaces it.
    let order = &mut *out.ids;
    for stretch in stretches {
        // The next band's stretch follows this one, and is about as long.
        if stretch.len() < items.len() {
            (stretch.end..stretch.end + stretch.len())
                .step_by(64 / size_of::<Item<T>>())
                .for_each(|at| prefetch(items.as_ptr().wrapping_add(at)));
        }
        for (at, item) in stretch.clone().zip(&items[stretch]) {
            if let Some(cursor) = ends.get_mut((item.key - first_key) as usize) {
                let position = *cursor;
                *cursor = position + 1;
                order[position as usize - base] = at as u32;
            }
        }
    }
    out.take(len).gather(items);
    squares
}
