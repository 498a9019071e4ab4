//! The first step in sorting a large input, or in sharing a sort: the buckets are cut into *bands*, which are
//! sorted apart.
//!
//! If the input fits the last cache, the proxies stay where they are, and each thread picks out its own.
//! If not, each chunk of proxies is ordered by band. A band is then a stretch of every chunk, and small enough
//! to sort in a near cache. Either way a band has its proxies in the order of the input.

use super::lattice::{Cover, Lattice};
use crate::geometry::Scalar;
use crate::spatial::proxy::Proxy;
use crate::support::buffer;
use crate::support::counting_sort::counts_to_starts;
use crate::support::simd::{LANES, compress, dispatch, offsets_of, prefetch};
use crate::support::threads::{CHUNK, Threads};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;
use fearless_simd::{prelude::*, u32x16};

/// Up to so many bytes of proxies are gathered from where they are.
const MOST_UNMOVED: usize = threshold(8 << 20, 1024);
/// Each band of unmoved proxies reads the buckets of them all.
const MOST_PICKING: usize = threshold(16, MOST_BANDS);
/// A band's proxies and its part of the arrays fit the second-level cache together.
const BAND_PROXIES: usize = threshold(3072, 4);
/// A chunk grows until it has this many proxies of each band, so that reading them pays for the miss.
const SHORTEST_STRETCH: usize = threshold(16, 1);
/// More bands make each smaller, but their cursors must stay in the nearest cache.
const MOST_BANDS: usize = threshold(1024, 8);

/// Writes the proxies from an offset on. Without one they are there already.
pub(crate) type Source<'a, T> = Option<&'a (dyn Fn(usize, &mut [Proxy<T>]) + Sync)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bands<T> {
    scratch: Scratch<T>,
    /// Of each proxy, if they are unmoved.
    buckets: Vec<u32>,
    /// For each chunk, how many proxies are in each band and those before it. The rest are misfits.
    ends: Vec<u32>,
    chunk_len: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Default)]
struct Scratch<T> {
    proxies: Vec<Proxy<T>>,
    buckets: Vec<u32>,
}

fn are_moved<T>(proxies: usize) -> bool {
    proxies > MOST_UNMOVED / size_of::<Proxy<T>>()
}

pub(crate) fn needs_bands<T>(proxies: usize) -> bool {
    Threads::for_work(proxies).is_shared() || are_moved::<T>(proxies)
}

impl<T: Scalar> Bands<T> {
    /// Fills `proxies`, which must not be empty, from `source`, and works out their buckets.
    pub fn fill(&mut self, proxies: &mut [Proxy<T>], lattice: &Lattice<T>, source: Source<T>) -> Cover<T> {
        let (len, threads) = (proxies.len(), Threads::for_work(proxies.len()));
        let (is_moved, buckets) = (are_moved::<T>(len), lattice.hash.buckets());
        let wanted = if is_moved { (len / BAND_PROXIES).min(MOST_BANDS) } else { threads.count().min(MOST_PICKING) };
        self.count = wanted.next_power_of_two().min(buckets);
        let longest = CHUNK.max(SHORTEST_STRETCH * self.count);
        // Chunks a power of two apart would put all the stretches of a band in the same sets of the caches.
        let chunk_len = len.div_ceil(len.div_ceil(longest).next_multiple_of(4)) | 7;
        self.chunk_len = chunk_len;
        buffer::resize(&mut self.ends, len.div_ceil(chunk_len) * self.count, 0);
        // The last block is made whole with misfits.
        buffer::resize(&mut self.buckets, if is_moved { 0 } else { len.next_multiple_of(LANES) }, 0);
        self.buckets.iter_mut().skip(len).for_each(|bucket| *bucket = buckets as u32);
        let (width, mut kept) = ((buckets / self.count) as u32, self.buckets.chunks_mut(chunk_len));
        let chunks = (0..).step_by(chunk_len).zip(proxies.chunks_mut(chunk_len)).zip(self.ends.chunks_mut(self.count));
        let jobs = chunks.map(|((first, chunk), ends)| (first, chunk, ends, kept.next()));
        let run = |scratch: &mut Scratch<T>,
                   (first, chunk, ends, kept): (usize, &mut [_], &mut [_], Option<&mut [_]>)| {
            if let Some(buckets) = kept.map(|kept| &mut kept[..chunk.len()]) {
                source.inspect(|source| source(first, chunk));
                let cover = lattice.assign(chunk, buckets);
                count(buckets, width, ends);
                return cover;
            }
            if scratch.proxies.len() < chunk.len() {
                scratch.proxies.resize(chunk.len(), Proxy::FILLER);
                scratch.buckets.resize(chunk.len(), 0);
            }
            let (copy, buckets) = (&mut scratch.proxies[..chunk.len()], &mut scratch.buckets[..chunk.len()]);
            match source {
                Some(source) => source(first, copy),
                None => copy.copy_from_slice(chunk),
            }
            let cover = lattice.assign(copy, buckets);
            scatter((copy, buckets), width.trailing_zeros(), chunk, ends);
            cover
        };
        threads.reduce_with(jobs, &mut self.scratch, run, Cover::merge).expect("there are proxies")
    }

    /// Cuts the bands into runs that are each worth a job, and gives those with their numbers of proxies.
    pub fn jobs(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let (mut ends, mut band, mut before) = ([0; MOST_BANDS], 0, 0);
        for chunk in self.ends.chunks(self.count) {
            ends.iter_mut().zip(chunk).for_each(|(total, end)| *total += end);
        }
        core::iter::from_fn(move || {
            let (first, all) = (band, ends[self.count - 1]);
            let is_enough = |&last: &usize| ends[last] < all && (ends[last] - before) as usize >= BAND_PROXIES / 2;
            band = (first..self.count).find(is_enough).map_or(self.count, |last| last + 1);
            let len = ends[band - 1] - core::mem::replace(&mut before, ends[band - 1]);
            (first < band).then_some((first..band, len as usize))
        })
    }

    /// For each proxy in a run of bands of so many buckets each, writes its bucket within the run, and its offset
    /// as low bits.
    pub fn list(&self, proxies: &[Proxy<T>], bands: Range<usize>, width: usize, out: (&mut [u32], &mut [T])) {
        let (first, end) = ((bands.start * width) as u32, (bands.end * width) as u32);
        if !self.buckets.is_empty() {
            return dispatch!(simd => pick(simd, &self.buckets, first..end, out));
        }
        let mut len = 0;
        for (start, ends) in (0..).step_by(self.chunk_len).zip(self.ends.chunks(self.count)) {
            let from = if bands.start == 0 { 0 } else { ends[bands.start - 1] };
            let stretch = start + from as usize..start + ends[bands.end - 1] as usize;
            let slots = out.0[len..].iter_mut().zip(&mut out.1[len..]);
            for ((at, proxy), (bucket, offset)) in stretch.clone().zip(&proxies[stretch.clone()]).zip(slots) {
                // The next band's stretch follows this one, and is about as long.
                prefetch(proxies.as_ptr().wrapping_add(at + stretch.len()));
                (*bucket, *offset) = (proxy.bucket() - first, T::from_low_bits(at as u32));
            }
            len += stretch.len();
        }
    }

    /// Moves the proxies that are in none of so many buckets to the end of `proxies`, over the others.
    pub fn keep_misfits(&self, proxies: &mut [Proxy<T>], buckets: usize) {
        let mut end = proxies.len();
        for (number, ends) in self.ends.chunks(self.count).enumerate().rev() {
            let chunk = number * self.chunk_len..proxies.len().min((number + 1) * self.chunk_len);
            let misfits = chunk.start + ends[self.count - 1] as usize..chunk.end;
            if self.buckets.is_empty() {
                end -= misfits.len();
                proxies.copy_within(misfits, end);
            } else {
                for at in chunk.rev().filter(|&at| self.buckets[at] as usize == buckets).take(misfits.len()) {
                    end -= 1;
                    proxies[end] = proxies[at];
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = buffer::bytes(&self.buckets) + buffer::bytes(&self.ends);
        lists + buffer::bytes(&self.scratch.proxies) + buffer::bytes(&self.scratch.buckets)
    }
}

#[inline(never)]
fn count(buckets: &[u32], width: u32, ends: &mut [u32]) {
    dispatch!(_simd => for (band, end) in (1..).zip(ends) {
        *end = 0;
        for &bucket in buckets {
            *end += u32::from(bucket < band * width);
        }
    });
}

#[inline(always)]
fn pick<S: Simd, T: Scalar>(simd: S, all: &[u32], wanted: Range<u32>, (buckets, offsets): (&mut [u32], &mut [T])) {
    const BATCH: usize = 32 * LANES;
    // Compressing writes a whole block, for which the output has no room at its end.
    let (mut picked, mut places, mut done) = ([0; BATCH + LANES], [0; BATCH + LANES], 0);
    for (first, batch) in (0..).step_by(BATCH).zip(all.chunks(BATCH)) {
        let mut len = 0;
        for (at, block) in (first..).step_by(LANES).zip(batch.as_chunks().0) {
            let within = u32x16::load_array_ref(simd, block) - wanted.start;
            let lanes = within.simd_lt(wanted.end - wanted.start).to_bitmask() as u32;
            offsets_of(simd, at, lanes, &mut places[len..]);
            len += compress(simd, within.as_array(), lanes, &mut picked[len..]);
        }
        buckets[done..done + len].copy_from_slice(&picked[..len]);
        for (offset, &place) in offsets[done..done + len].iter_mut().zip(&places) {
            *offset = T::from_low_bits(place);
        }
        done += len;
    }
}

#[inline(never)]
fn scatter<T: Scalar>((proxies, buckets): (&[Proxy<T>], &[u32]), shift: u32, out: &mut [Proxy<T>], ends: &mut [u32]) {
    let mut cursors = [0u32; 2 * MOST_BANDS];
    let band = |bucket: u32| (bucket >> shift) as usize % (2 * MOST_BANDS);
    buckets.iter().for_each(|&bucket| cursors[band(bucket)] += 1);
    counts_to_starts(&mut cursors[..=ends.len()], 0);
    let next_chunk = out.as_ptr_range().end;
    for (at, (proxy, &bucket)) in proxies.iter().zip(buckets).enumerate() {
        prefetch(next_chunk.wrapping_add(at));
        let cursor = &mut cursors[band(bucket)];
        let place = &mut out[*cursor as usize];
        *cursor += 1;
        *place = *proxy;
        place.set_bucket(bucket);
    }
    ends.copy_from_slice(&cursors[..ends.len()]);
}
