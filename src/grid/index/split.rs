//! Orders items for a tree.
//!
//! A box is taken as a point in six dimensions, and the points are split at the middle of their
//! widest one. That separates boxes by size and shape as readily as by place, so giants and long
//! thin bodies end up among their own kind.

use super::columns::Item;
use super::partition::partition;
use crate::geometry::{Aabb, Scalar};
use crate::support::math::{max, median, min, sqrt};
use crate::support::simd::LANES;
use crate::support::threads::Threads;
use core::array::from_fn;
use core::cmp::Ordering;

/// The key of an item that is not the first of its leaf.
pub(super) const INSIDE_LEAF: u32 = u32::MAX;
/// From this depth on, splits are at the median, so no tree is deeper than this plus 30.
const UNEVEN_DEPTH: u32 = 60;
pub(super) const DEEPEST: usize = UNEVEN_DEPTH as usize + 30;

/// Leaves the first item of each leaf keyed with the depth of the split before it.
pub(super) fn order<T: Scalar>(items: &mut [Item<T>]) {
    split(items, 1, 0, Threads::for_work(4 * items.len()));
}

#[inline(always)]
fn coordinate<T: Scalar>(item: &Item<T>, dimension: usize) -> T {
    let Aabb { min, max } = &item.aabb;
    if dimension < 3 { min[dimension] } else { max[dimension - 3] }
}

fn split<T: Scalar>(items: &mut [Item<T>], depth: u32, depth_before: u32, threads: Threads) {
    if items.len() <= LANES {
        items.iter_mut().enumerate().for_each(|(at, item)| item.key = if at == 0 { depth_before } else { INSIDE_LEAF });
        return;
    }
    let [low, high] = ranges(items);
    let (mut widest, mut half_width) = (0, 0.0);
    for dimension in 0..6 {
        let half = 0.5 * high[dimension].widen() - 0.5 * low[dimension].widen();
        (widest, half_width) =
            (core::hint::select_unpredictable(half > half_width, dimension, widest), max(half, half_width));
    }
    let middle = T::narrow(low[widest].widen() + half_width);
    let core = (items.len() > 3 * LANES)
        .then(|| core_of(items, |item| coordinate(item, widest) < middle, half_width))
        .flatten();
    let mut cut = match (depth < UNEVEN_DEPTH, core, widest) {
        (false, ..) => 0,
        (true, Some([low, high]), _) => partition(items, &|item| is_between(&item.aabb, &low, &high)),
        (true, None, 0..3) => partition(items, &|item| item.aabb.min[widest] < middle),
        (true, None, _) => partition(items, &|item| item.aabb.max[widest - 3] < middle),
    };
    if cut == 0 || cut == items.len() {
        cut = items.len() / 2;
        if low[widest] < high[widest] {
            let by = |a: &Item<T>, b: &Item<T>| {
                coordinate(a, widest).partial_cmp(&coordinate(b, widest)).unwrap_or(Ordering::Equal)
            };
            items.select_nth_unstable_by(cut, |a, b| by(a, b).then(a.id.cmp(&b.id)));
        }
    }
    let threads = if items.len() > 2048 { threads } else { Threads::for_work(0) };
    let (left, right) = items.split_at_mut(cut);
    threads.join(|| split(left, depth + 1, depth_before, threads), || split(right, depth + 1, depth, threads));
}

/// Where most items huddle in a corner of their range, halving that would shed only a few at a
/// time. This gives the least and greatest box of a region around the huddle, to be split off at
/// once. It goes first, as a scan is cheaper from the leaves with the tighter bounds.
fn core_of<T: Scalar>(items: &[Item<T>], is_low: impl Fn(&Item<T>) -> bool, half_width: f64) -> Option<[Aabb<T>; 2]> {
    const SAMPLES: usize = 7;
    let samples: [&Item<T>; SAMPLES] = from_fn(|k| &items[(2 * k + 1) * items.len() / (2 * SAMPLES)]);
    if (2..SAMPLES - 1).contains(&samples.iter().filter(|item| is_low(item)).count()) {
        return None;
    }
    let distance = |a: &Item<T>, b: &Item<T>| {
        (0..6).fold(0.0, |far, d| max((coordinate(a, d).widen() - coordinate(b, d).widen()).abs(), far))
    };
    let gaps: [f64; SAMPLES - 1] = from_fn(|k| distance(samples[k], samples[k + 1]));
    let centre = samples[(1..gaps.len()).fold(0, |best, k| if gaps[k] < gaps[best] { k } else { best })];
    let spread = median(&mut samples.map(|item| distance(item, centre)));
    let shifted = |by: f64| {
        let shift = |corner: [T; 3]| corner.map(|x| T::narrow(x.widen() + by));
        Aabb { min: shift(centre.aabb.min), max: shift(centre.aabb.max) }
    };
    let reach = sqrt(spread) * sqrt(half_width);
    (4.0 * spread < half_width).then(|| [shifted(-reach), shifted(reach)])
}

#[inline(always)]
fn is_between<T: Scalar>(aabb: &Aabb<T>, low: &Aabb<T>, high: &Aabb<T>) -> bool {
    let ([low, own, high], mut between) = ([low, aabb, high].map(fours), [true; 4]);
    for half in 0..2 {
        for lane in 0..4 {
            between[lane] &= (low[half][lane] <= own[half][lane]) & (own[half][lane] <= high[half][lane]);
        }
    }
    between == [true; 4]
}

/// Two overlapping fours of a box, which compile to vector instructions on every target.
#[inline(always)]
fn fours<T: Scalar>(Aabb { min: a, max: b }: &Aabb<T>) -> [[T; 4]; 2] {
    [[a[0], a[1], a[2], b[0]], [a[2], b[0], b[1], b[2]]]
}

/// The least and greatest value in each of the six dimensions.
fn ranges<T: Scalar>(items: &[Item<T>]) -> [[T; 6]; 2] {
    const CHUNK: usize = 1 << 14;
    if items.len() <= CHUNK {
        return chunk_ranges(items);
    }
    let merge = |a: [[T; 6]; 2], b: [[T; 6]; 2]| {
        [core::array::from_fn(|d| min(a[0][d], b[0][d])), core::array::from_fn(|d| max(a[1][d], b[1][d]))]
    };
    Threads::for_work(items.len() / 2).reduce(items.chunks(CHUNK), chunk_ranges, merge).expect("there are items")
}

#[inline]
fn chunk_ranges<T: Scalar>(items: &[Item<T>]) -> [[T; 6]; 2] {
    let mut low = fours(&items[items.len() - 1].aabb);
    let mut high = low;
    // Taking two boxes at a time halves the chain of dependent steps.
    for [first, second] in items.as_chunks().0 {
        let (first, second) = (fours(&first.aabb), fours(&second.aabb));
        for half in 0..2 {
            for lane in 0..4 {
                low[half][lane] = min(low[half][lane], min(first[half][lane], second[half][lane]));
                high[half][lane] = max(high[half][lane], max(first[half][lane], second[half][lane]));
            }
        }
    }
    let (low, high) = core::hint::black_box((low, high));
    [low, high].map(|[a, b]| [a[0], a[1], a[2], b[1], b[2], b[3]])
}
