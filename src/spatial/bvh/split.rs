//! Orders proxies for a BVH.
//!
//! A box is taken as a point in six dimensions, and the points are split at the middle of their
//! widest one. That separates boxes by size and shape as readily as by place, so giants and long
//! thin bodies end up among their own kind.

use crate::geometry::{Scalar, Tag};
use crate::spatial::proxy::Proxy;
use crate::support::math::{max, median, min, sqrt};
use crate::support::partition::{partition_by, partition_on};
use crate::support::simd::{LANES, dispatch};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use core::array::from_fn;
use core::cmp::Ordering;
use fearless_simd::prelude::*;

/// The most boxes in a leaf: one block.
pub(crate) const LEAF: usize = threshold(LANES, 3);
/// Halves smaller than this are not worth handing to another thread.
const SMALLEST_SHARED: usize = threshold(2048, 8);

/// The split depth of a proxy that is not the first of its leaf.
pub(crate) const INSIDE_LEAF: u32 = u32::MAX;
/// From this depth on, splits are at the median, so no BVH is deeper than this plus 30.
const UNEVEN_DEPTH: u32 = 60;
pub(crate) const DEEPEST: usize = UNEVEN_DEPTH as usize + 30;

/// Puts the proxies in the order of the leaves, and sets their split depths.
pub(crate) fn order<T: Scalar>(proxies: &mut [Proxy<T>]) {
    order_tagged(proxies, &[]);
}

/// The same, parting a heap by its filters. `tags` are by id, or none.
pub(crate) fn order_tagged<T: Scalar>(proxies: &mut [Proxy<T>], tags: &[Tag]) {
    split(proxies, [1, 0], tags, Threads::for_work(4 * proxies.len()));
}

/// The same on the calling thread alone.
pub(crate) fn order_alone<T: Scalar>(proxies: &mut [Proxy<T>]) {
    split(proxies, [1, 0], &[], Threads::for_work(0));
}

/// The length of each leaf that `order` made, and the depth of the split before it.
pub(crate) fn leaves<T: Scalar>(proxies: &[Proxy<T>]) -> impl Iterator<Item = (usize, u32)> {
    proxies.chunk_by(|_, next| next.split_depth() == INSIDE_LEAF).map(|leaf| (leaf.len(), leaf[0].split_depth()))
}

#[inline(always)]
fn coordinate<T: Scalar>(proxy: &Proxy<T>, dimension: usize) -> T {
    proxy.lanes[dimension % 8]
}

fn split<T: Scalar>(proxies: &mut [Proxy<T>], [depth, depth_before]: [u32; 2], tags: &[Tag], threads: Threads) {
    debug_assert!(depth as usize <= DEEPEST + 1);
    if proxies.len() <= LEAF {
        proxies
            .iter_mut()
            .enumerate()
            .for_each(|(at, proxy)| proxy.set_split_depth(if at == 0 { depth_before } else { INSIDE_LEAF }));
        return;
    }
    let [low, high] = ranges(proxies, threads);
    let (mut widest, mut half_width) = (0, 0.0);
    for dimension in 0..6 {
        let half = 0.5 * high[dimension].widen() - 0.5 * low[dimension].widen();
        (widest, half_width) =
            (core::hint::select_unpredictable(half > half_width, dimension, widest), max(half, half_width));
    }
    let middle = T::narrow(low[widest].widen() + half_width);
    let huddle = (proxies.len() > 3 * LEAF)
        .then(|| huddle_of(proxies, |proxy| coordinate(proxy, widest) < middle, half_width))
        .flatten();
    let is_heap = !tags.is_empty() && (0..3).all(|a| high[a] <= low[a + 3]);
    let by_class = if is_heap && depth < UNEVEN_DEPTH { part_by_class(proxies, tags, threads) } else { 0 };
    let mut cut = match huddle {
        _ if depth >= UNEVEN_DEPTH => 0,
        _ if by_class > 0 => by_class,
        Some([low, high]) => partition_by(threads, proxies, &|proxies| {
            dispatch!(narrow simd => {
                let (low, high) = (eight(simd, &low), eight(simd, &high));
                part(simd, proxies, #[inline(always)] |proxy| {
                    let own = eight(simd, proxy);
                    (low.simd_le(own) & own.simd_le(high)).to_bitmask() & 0b11_1111 == 0b11_1111
                })
            })
        }),
        None => partition_by(
            threads,
            proxies,
            &|proxies| dispatch!(narrow simd => part(simd, proxies, #[inline(always)] move |proxy| coordinate(proxy, widest) < middle)),
        ),
    };
    if cut == 0 || cut == proxies.len() {
        cut = proxies.len() / 2;
        if low[widest] < high[widest] {
            let by = |a: &Proxy<T>, b: &Proxy<T>| {
                coordinate(a, widest).partial_cmp(&coordinate(b, widest)).unwrap_or(Ordering::Equal)
            };
            proxies.select_nth_unstable_by(cut, |a, b| by(a, b).then(a.id().cmp(&b.id())));
        }
    }
    let threads = if proxies.len() > SMALLEST_SHARED { threads } else { Threads::for_work(0) };
    let (left, right) = proxies.split_at_mut(cut);
    threads.join(
        || split(left, [depth + 1, depth_before], tags, threads),
        || split(right, [depth + 1, depth], tags, threads),
    );
}

/// Boxes that share a point can't be told apart by place, and a node of mixed classes seems to meet more
/// than any of them does. Gives how many go first, or 0 if a sample finds one class.
fn part_by_class<T: Scalar>(proxies: &mut [Proxy<T>], tags: &[Tag], threads: Threads) -> usize {
    const SAMPLES: usize = 9;
    let class = |proxy: &Proxy<T>| {
        let Tag { filter, fixed } = &tags[proxy.id() as usize];
        (*fixed, filter.layers(), filter.meets())
    };
    let mut classes: [_; SAMPLES] = from_fn(|k| class(&proxies[(2 * k + 1) * proxies.len() / (2 * SAMPLES)]));
    classes.sort_unstable();
    let pivot = classes[SAMPLES / 2..].iter().find(|&&class| class != classes[0]);
    pivot.map_or(0, |pivot| partition_on(threads, proxies, &|proxy| class(proxy) < *pivot))
}

/// Where most proxies huddle in a corner of their range, halving that would shed only a few at a
/// time. This gives the least and greatest box of a region around the huddle, to be split off at
/// once. It goes first, as a scan is cheaper from the leaves with the tighter bounds.
fn huddle_of<T: Scalar>(
    proxies: &[Proxy<T>],
    is_low: impl Fn(&Proxy<T>) -> bool,
    half_width: f64,
) -> Option<[Proxy<T>; 2]> {
    const SAMPLES: usize = 7;
    let samples: [&Proxy<T>; SAMPLES] = from_fn(|k| &proxies[(2 * k + 1) * proxies.len() / (2 * SAMPLES)]);
    if (2..SAMPLES - 1).contains(&samples.iter().filter(|proxy| is_low(proxy)).count()) {
        return None;
    }
    let distance = |a: &Proxy<T>, b: &Proxy<T>| {
        (0..6).fold(0.0, |far, d| max((coordinate(a, d).widen() - coordinate(b, d).widen()).abs(), far))
    };
    let gaps: [f64; SAMPLES - 1] = from_fn(|k| distance(samples[k], samples[k + 1]));
    let centre = samples[(1..gaps.len()).fold(0, |best, k| if gaps[k] < gaps[best] { k } else { best })];
    let spread = median(&mut samples.map(|proxy| distance(proxy, centre)));
    let shifted =
        |by: f64| Proxy { lanes: from_fn(|d| if d < 6 { T::narrow(centre.lanes[d].widen() + by) } else { T::NIL }) };
    let half_side = sqrt(spread) * sqrt(half_width);
    (4.0 * spread < half_width).then(|| [shifted(-half_side), shifted(half_side)])
}

#[inline(always)]
fn eight<S: Simd, T: Scalar>(simd: S, proxy: &Proxy<T>) -> T::Eight<S> {
    T::Eight::<S>::from_slice(simd, &proxy.lanes)
}

/// Lomuto's partition. It moves every proxy, as one vector, and so has no branch but that of its loop.
#[inline(always)]
fn part<S: Simd, T: Scalar>(simd: S, proxies: &mut [Proxy<T>], is_first: impl Fn(&Proxy<T>) -> bool) -> usize {
    let mut cut = 0;
    for at in 0..proxies.len() {
        let goes_first = is_first(&proxies[at]);
        let (own, other) = (eight(simd, &proxies[at]), eight(simd, &proxies[cut]));
        other.store_slice(&mut proxies[at].lanes);
        own.store_slice(&mut proxies[cut].lanes);
        cut += usize::from(goes_first);
    }
    cut
}

/// The least and greatest value in each of the six dimensions.
fn ranges<T: Scalar>(proxies: &[Proxy<T>], threads: Threads) -> [[T; 6]; 2] {
    const CHUNK: usize = threshold(1 << 14, 8);
    if proxies.len() <= CHUNK {
        return chunk_ranges(proxies);
    }
    let merge = |a: [[T; 6]; 2], b: [[T; 6]; 2]| {
        [core::array::from_fn(|d| min(a[0][d], b[0][d])), core::array::from_fn(|d| max(a[1][d], b[1][d]))]
    };
    threads.for_part(proxies.len() / 2).reduce(proxies.chunks(CHUNK), chunk_ranges, merge).expect("there are proxies")
}

#[inline]
fn chunk_ranges<T: Scalar>(proxies: &[Proxy<T>]) -> [[T; 6]; 2] {
    dispatch!(narrow simd => {
        let mut low = eight(simd, &proxies[proxies.len() - 1]);
        let mut high = low;
        // Taking two boxes at a time halves the chain of dependent steps.
        for [first, second] in proxies.as_chunks().0 {
            let (first, second) = (eight(simd, first), eight(simd, second));
            (low, high) = (low.min(first.min(second)), high.max(first.max(second)));
        }
        [from_fn(|d| low[d]), from_fn(|d| high[d])]
    })
}
