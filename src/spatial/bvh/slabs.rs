//! Orders a few boxes for a BVH by one counting sort along one axis, so that its leaves are slabs.
//!
//! Scanning those is sweep and prune. It tests more boxes than a tree of proper splits would, but among
//! so few that costs less than splitting does. Any order gives a valid BVH, so the sort may be rough.

use super::split::LEAF;
use crate::geometry::{Float, Scalar};
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::SoaSliceMut;
use crate::support::counting_sort::permute;
use crate::support::math::{max, min, sample};
use crate::support::simd::dispatch;
use crate::support::threshold::threshold;

/// Among more boxes than this, it pays to look for cells. These three are set by the `leads` benchmark.
pub(crate) const ALWAYS_IN_SLABS: usize = threshold(512, 8);
/// Among more than this, proper splits pay where no cells suit.
pub(crate) const MOST_IN_SLABS: usize = threshold(1200, 16);
/// Up to so many are left as they come.
const MOST_UNSORTED: usize = threshold(128, 3);
const SAMPLES: usize = threshold(16, 4);
const BLOCK: usize = threshold(8, 2);

/// Writes the proxies to `out` in order.
pub(crate) fn sort<T: Scalar>(proxies: &[Proxy<T>], mut out: SoaSliceMut<T>) {
    debug_assert!(proxies.len() <= MOST_IN_SLABS);
    if proxies.len() <= MOST_UNSORTED {
        out.coords[0].iter_mut().zip(0..).for_each(|(from, at)| *from = T::from_low_bits(at));
    } else {
        let (ruler, mut ends) = (Ruler::fit(proxies), [0; MOST_IN_SLABS / 4]);
        let [order, lows, highs, ..] = &mut out.coords;
        for ((low, high), proxy) in lows.iter_mut().zip(highs.iter_mut()).zip(proxies) {
            (*low, *high) = (proxy.lanes[ruler.axis], proxy.lanes[ruler.axis + 3]);
        }
        dispatch!(narrow _simd => {
            // The last block overlaps the one before it, so that none is short.
            for at in (0..proxies.len()).step_by(BLOCK).map(|at| at.min(proxies.len() - BLOCK)) {
                let (lows, highs, mut buckets) = (&lows[at..at + BLOCK], &highs[at..at + BLOCK], [0; BLOCK]);
                for lane in 0..BLOCK {
                    buckets[lane] = ruler.bucket(lows[lane], highs[lane]);
                }
                out.ids[at..at + BLOCK].copy_from_slice(&buckets);
            }
        });
        permute(out.ids, (0..).map(T::from_low_bits), &mut ends[..ruler.buckets], order, 0);
    }
    out.gather(proxies);
}

/// The length of each leaf, and the depth of the split before it.
pub(crate) fn leaves(boxes: usize) -> impl Iterator<Item = (usize, u32)> {
    (0..boxes.div_ceil(LEAF)).map(move |leaf| (LEAF.min(boxes - leaf * LEAF), 16 - (leaf as u16).trailing_zeros()))
}

/// Cuts an axis into buckets that are even near the median and ever wider away from it. That suits strays and
/// nested scales as well as an even spread.
#[derive(Clone, Copy)]
struct Ruler<T> {
    axis: usize,
    buckets: usize,
    median: T,
    /// One over the width of the even part.
    per_length: T,
    /// The `log` at which the first bucket starts, and buckets for each unit of that.
    start: f32,
    scale: f32,
    /// A box over more buckets than this goes first, where it stretches no slab of ordinary ones.
    widest: f32,
}

impl<T: Scalar> Ruler<T> {
    /// Along the axis on which a sample overlaps least.
    fn fit(proxies: &[Proxy<T>]) -> Self {
        let mut sampled = [[T::NIL; SAMPLES]; 6];
        for (k, at) in sample(proxies.len(), SAMPLES).enumerate() {
            sampled.iter_mut().zip(proxies[at].lanes).for_each(|(array, value)| array[k] = value);
        }
        let count_up_to = |lows: &[T; SAMPLES], high: T| lows.iter().map(|&low| u32::from(low <= high)).sum::<u32>();
        // A box counts once with itself. Two count once, and twice if they overlap along the axis.
        let counts = [0, 1, 2].map(|a| sampled[a + 3].iter().map(|&high| count_up_to(&sampled[a], high)).sum::<u32>());
        let (axis, pairs) = ((0..3).min_by_key(|&a| counts[a]).unwrap_or_default(), SAMPLES * (SAMPLES - 1) / 2);
        let overlapping = (counts[axis] as f32 - (SAMPLES + pairs) as f32) / pairs as f32;

        // Each takes the last place that it may have in order, and then those of its equals.
        let mut places = [T::LARGEST; SAMPLES];
        sampled[axis]
            .iter()
            .for_each(|&low| places[(count_up_to(&sampled[axis], low) as usize).saturating_sub(1)] = low);
        (1..SAMPLES).rev().for_each(|k| places[k - 1] = min(places[k - 1], places[k]));
        let (median, buckets) = (places[SAMPLES / 2], proxies.len().div_ceil(4));
        let core = max((places[SAMPLES / 2 + 1] - places[SAMPLES / 2 - 2]).widen(), T::SMALLEST_NORMAL);
        let [start, end] = [0, SAMPLES - 1].map(|k| log((1.25 * (places[k] - median).widen() / core) as f32));
        let (scale, widest) = (buckets as f32 / (end - start), buckets as f32 * (0.15 + 1.2 * overlapping));
        Self { axis, buckets, median, per_length: T::narrow(1.0 / core), start, scale, widest }
    }

    #[inline(always)]
    fn bucket(self, low: T, high: T) -> u32 {
        let [first, last] = [low, high].map(
            #[inline(always)]
            |x| {
                let place = (log(((x - self.median) * self.per_length).widen() as f32) - self.start) * self.scale;
                // A NaN, from a sample that is all at one place, becomes zero.
                min(max(place, 0.0), (self.buckets - 1) as f32)
            },
        );
        (if last - first > self.widest { 0.0 } else { first } + f32::ROUNDER).rounded_off() as u32
    }
}

/// Rises with `x`, evenly within one of zero and as a logarithm beyond. The bits of a float are a logarithm.
#[inline(always)]
fn log(x: f32) -> f32 {
    (((x.abs() + 1.0).to_bits().wrapping_sub(1f32.to_bits())) as i32 as f32).copysign(x)
}
