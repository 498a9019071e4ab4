//! The counting sort from proxies to arrays.
//!
//! It sorts a permutation, and then gathers each proxy once. A large or shared input is first cut into bands,
//! which are sorted one by one, or in parallel. It is stable, so the arrays come out the same either way.

use super::bands::{Bands, needs_bands};
use super::lattice::{Cover, Lattice};
use crate::geometry::Scalar;
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::SoaSliceMut;
use crate::support::counting_sort::permute;
use crate::support::threads::Threads;
use core::ops::Range;

pub(crate) struct Sorted<T> {
    pub cover: Cover<T>,
    /// How many proxies fit.
    pub len: usize,
    /// The mean size of a proxy's bucket.
    pub load: f64,
}

/// Writes the proxies that fit to the front of `out`, which starts at offset `base`, and the offset of each
/// bucket, then the end, to `bucket_starts`. The others end up at the back of `proxies`, in their order.
/// `banded` is what the proxies cover, if they are in bands already.
pub(crate) fn sort<T: Scalar>(
    proxies: &mut [Proxy<T>],
    (bands, banded): (&mut Bands<T>, Option<Cover<T>>),
    lattice: &Lattice<T>,
    bucket_starts: &mut [u32],
    (mut out, base): (SoaSliceMut<T>, usize),
) -> Sorted<T> {
    debug_assert!(!proxies.is_empty() && bucket_starts.len() == lattice.hash.buckets() + 1);
    let (first, ends) = bucket_starts.split_first_mut().expect("there is an entry for each bucket");
    *first = base as u32;
    let (cover, meetings) = if banded.is_some() || needs_bands::<T>(proxies.len()) {
        let cover = banded.unwrap_or_else(|| bands.fill(proxies, lattice, None));
        let meetings = sort_bands(proxies, bands, ends, out, base);
        bands.keep_misfits(proxies, ends.len());
        (cover, meetings)
    } else {
        let cover = lattice.assign(proxies, out.ids);
        let meetings = permute(out.ids, (0..).map(T::from_low_bits), ends, out.coords[0], base);
        out.take(ends[ends.len() - 1] as usize - base).gather(proxies);
        for (to, from) in (0..proxies.len()).rev().zip(out.coords[0].iter().rev()) {
            proxies[to] = proxies[from.low_bits() as usize];
        }
        (cover, meetings)
    };
    let len = ends[ends.len() - 1] as usize - base;
    Sorted { cover, len, load: (len as u64 + 2 * meetings) as f64 / len.max(1) as f64 }
}

fn sort_bands<T: Scalar>(
    proxies: &[Proxy<T>],
    bands: &Bands<T>,
    mut ends: &mut [u32],
    mut out: SoaSliceMut<T>,
    base: usize,
) -> u64 {
    let (buckets, mut next) = (ends.len() / bands.count, base);
    let jobs = bands.jobs().map(|(run, len)| {
        let ends = ends.split_off_mut(..run.len() * buckets).expect("the bands tile the buckets");
        next += len;
        (run, ends, out.take(len), next - len)
    });
    let sort = |(run, ends, mut out, base): (Range<usize>, &mut [u32], SoaSliceMut<T>, usize)| {
        // Until the gather, the arrays hold the permutation, and each proxy's offset and bucket.
        let [order, offsets, ..] = &mut out.coords;
        bands.list(proxies, run, buckets, (out.ids, offsets));
        let meetings = permute(out.ids, offsets.iter().copied(), ends, order, base);
        out.gather(proxies);
        meetings
    };
    Threads::for_work(proxies.len()).reduce(jobs, sort, |a, b| a + b).unwrap_or(0)
}
