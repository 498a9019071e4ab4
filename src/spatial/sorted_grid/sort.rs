//! The counting sort from proxies to arrays.
//!
//! A large input is sorted in two cache-sized steps. Each chunk of proxies is first ordered, in
//! place, by the high bits of its buckets: its *band*. Each band then collects its stretch of every
//! chunk and sorts that. Both steps are stable and parallel.

use super::lattice::{Cover, Lattice};
use crate::geometry::Scalar;
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::SoaSliceMut;
use crate::support::buffer;
use crate::support::simd::prefetch;
use crate::support::threads::{CHUNK, Threads};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;

/// One thread sorts up to this much in one step. The arrays come out the same either way.
const ONE_STEP_BYTES: usize = threshold(5 << 20, 1024);
/// A band's proxies and its part of the arrays fit the second-level cache together.
const BAND_PROXIES: usize = threshold(3072, 4);
/// A chunk grows until it has this many proxies of each band, so that reading them pays for the miss.
const SHORTEST_STRETCH: usize = threshold(16, 1);
/// More bands make each smaller, but their cursors must stay in the nearest cache.
const MOST_BANDS: usize = threshold(1024, 8);

#[derive(Clone, Debug, Default)]
pub(crate) struct Sorter<T> {
    chunk_copy: Vec<Proxy<T>>,
    /// For each chunk, where each band ends. Misfits follow the last.
    band_ends: Vec<u32>,
    chunk_len: usize,
    bands: usize,
}

pub(crate) struct Sorted<T> {
    pub cover: Cover<T>,
    /// How many proxies fit.
    pub len: usize,
    /// The mean size of a proxy's bucket.
    pub load: f64,
}

impl<T: Scalar> Sorter<T> {
    /// Writes the proxies that fit to the front of `out`, which starts at offset `base`, and the
    /// offset of each bucket, then the end, to `bucket_starts`. `proxies` must not be empty.
    pub fn sort(
        &mut self,
        proxies: &mut [Proxy<T>],
        lattice: &Lattice<T>,
        bucket_starts: &mut [u32],
        mut out: SoaSliceMut<T>,
        base: usize,
    ) -> Sorted<T> {
        debug_assert!(!proxies.is_empty() && bucket_starts.len() == lattice.hash.buckets() + 1);
        let (threads, buckets) = (Threads::for_work(proxies.len()), lattice.hash.buckets());
        let (first, mut bucket_starts) = bucket_starts.split_first_mut().expect("there is an entry for each bucket");
        *first = base as u32;
        if !threads.is_shared() && size_of_val(proxies) <= ONE_STEP_BYTES {
            self.bands = 0;
            let cover = lattice.assign(proxies);
            let whole = core::iter::once(0..proxies.len());
            let squares = sort_band(proxies, whole, 0, bucket_starts, out, base);
            let len = bucket_starts[buckets - 1] as usize - base;
            return Sorted { cover, len, load: squares as f64 / len.max(1) as f64 };
        }

        let bands = (proxies.len() / BAND_PROXIES).next_power_of_two().min(MOST_BANDS).min(buckets);
        let shift = (buckets / bands).trailing_zeros();
        (self.bands, self.chunk_len) = (bands, CHUNK.max(SHORTEST_STRETCH * bands));
        buffer::resize(&mut self.band_ends, proxies.len().div_ceil(self.chunk_len) * bands, 0);
        let chunks = proxies.chunks_mut(self.chunk_len).zip(self.band_ends.chunks_mut(bands));
        let order =
            |copy: &mut Vec<_>, (chunk, ends): (&mut [_], &mut [_])| order_by_band(chunk, lattice, shift, ends, copy);
        let cover = threads.reduce_with(chunks, &mut self.chunk_copy, order, Cover::merge).expect("there are proxies");

        let (proxies, mut len) = (&*proxies, 0);
        let jobs = (0..bands).map(|band| {
            let count = self.stretches(band).map(|stretch| stretch.len()).sum();
            len += count;
            let bucket_starts = bucket_starts.split_off_mut(..1 << shift).expect("the bands tile the buckets");
            (band, bucket_starts, out.take(count), base + len - count)
        });
        let sort = |(band, bucket_starts, out, base)| {
            sort_band(proxies, self.stretches(band), (band as u32) << shift, bucket_starts, out, base)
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

    /// Moves the proxies that did not fit in the last sort to the end of `proxies`, over the others.
    pub fn keep_misfits(&self, proxies: &mut [Proxy<T>], lattice: &Lattice<T>) {
        let mut end = proxies.len();
        if self.bands == 0 {
            for at in (0..proxies.len()).rev() {
                if proxies[at].bucket() > lattice.hash.mask {
                    end -= 1;
                    proxies[end] = proxies[at];
                }
            }
            return;
        }
        for (chunk, ends) in self.band_ends.chunks(self.bands).enumerate().rev() {
            let from = chunk * self.chunk_len;
            let misfits = from + ends[self.bands - 1] as usize..proxies.len().min(from + self.chunk_len);
            end -= misfits.len();
            proxies.copy_within(misfits, end);
        }
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.chunk_copy) + buffer::bytes(&self.band_ends)
    }
}

fn order_by_band<T: Scalar>(
    chunk: &mut [Proxy<T>],
    lattice: &Lattice<T>,
    shift: u32,
    ends: &mut [u32],
    copy: &mut Vec<Proxy<T>>,
) -> Cover<T> {
    if copy.len() < chunk.len() {
        copy.resize(chunk.len(), Proxy::FILLER);
    }
    let copy = &mut copy[..chunk.len()];
    copy.copy_from_slice(chunk);
    let cover = lattice.assign(copy);
    let mut cursors = [0u32; 2 * MOST_BANDS];
    let band = |proxy: &Proxy<T>| (proxy.bucket() >> shift) as usize % (2 * MOST_BANDS);
    copy.iter().for_each(|proxy| cursors[band(proxy)] += 1);
    counts_to_starts(&mut cursors[..=ends.len()], 0);
    let next_chunk = chunk.as_ptr_range().end;
    for (at, proxy) in copy.iter().enumerate() {
        prefetch(next_chunk.wrapping_add(at));
        let cursor = &mut cursors[band(proxy)];
        chunk[*cursor as usize] = *proxy;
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

/// Sorts the proxies whose buckets fall in `ends`, and leaves each bucket's end there. Gives the sum
/// of the squared bucket sizes.
fn sort_band<T: Scalar>(
    proxies: &[Proxy<T>],
    stretches: impl Iterator<Item = Range<usize>> + Clone,
    first_bucket: u32,
    ends: &mut [u32],
    mut out: SoaSliceMut<T>,
    base: usize,
) -> u64 {
    ends.fill(0);
    for stretch in stretches.clone() {
        for proxy in &proxies[stretch] {
            if let Some(count) = ends.get_mut((proxy.bucket() - first_bucket) as usize) {
                *count += 1;
            }
        }
    }
    let (len, squares) = counts_to_starts(ends, base as u32);
    // The id array holds the permutation until the gather replaces it.
    let order = &mut *out.ids;
    for stretch in stretches {
        // The next band's stretch follows this one, and is about as long.
        if stretch.len() < proxies.len() {
            (stretch.end..stretch.end + stretch.len())
                .step_by(64 / size_of::<Proxy<T>>())
                .for_each(|at| prefetch(proxies.as_ptr().wrapping_add(at)));
        }
        for (at, proxy) in stretch.clone().zip(&proxies[stretch]) {
            if let Some(cursor) = ends.get_mut((proxy.bucket() - first_bucket) as usize) {
                let sorted_at = *cursor;
                *cursor = sorted_at + 1;
                order[sorted_at as usize - base] = at as u32;
            }
        }
    }
    out.take(len).gather(proxies);
    squares
}
