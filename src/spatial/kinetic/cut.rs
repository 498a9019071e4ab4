//! Chooses how to divide a set of tracks: by a moving plane, by time, or not at all.
//!
//! A plane moves with the middle of the set, so bodies that fly together, spread out or close in
//! stay on their sides of it. A track goes to each side that it reaches, and since both move evenly,
//! it reaches a side only if it does so at the first or the last time. Where many go to both because
//! they cross the plane, halving the time halves their number, unless they all cross at about one time.

use super::tracks::{CENTRE, HALF, SLACK, TRAVEL, Tracks};
use crate::geometry::Scalar;
use crate::spatial::probe::{load, splat};
use crate::support::buffer;
use crate::support::math::sample;
use crate::support::simd::{LANES, first_lanes, join_bits, lanes_at};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::array::from_fn;
use fearless_simd::prelude::*;

/// The middle of a smaller set is its mean. A larger one takes the mean of the middle half of a sample,
/// which a few strays can't drag off.
const TRIMMED_FROM: usize = threshold(1024, 12);
/// A set of up to so many is tested whole. Larger leaves mean fewer cuts and copies, and more tests.
pub(super) const LEAF: usize = threshold(128, 3);
/// The share of tracks that may cross the last plane above a leaf. More means fewer slices of time, and
/// more copies in each. This and `LEAF` are set by the `sweep` and `cliffs` benchmarks.
const MOST_CROSSING: f64 = 0.4;
/// As a share of the time. Halving gets down to any longer one about as soon.
const LONGEST_RUSH: f64 = 0.125;

pub(super) enum Cut<T> {
    /// So many tracks go below the plane, and above it.
    Space {
        axis: usize,
        counts: [usize; 2],
    },
    /// With the plane of each axis.
    Time([Plane<T>; 3]),
    Nowhere,
}

/// For each axis and block of tracks, the lanes that go below the plane, and those that go above it.
pub(super) type Sides = [[Vec<u16>; 2]; 3];

/// Where the plane is at the first and at the last time.
pub(super) type Plane<T> = [T; 2];

impl<T: Scalar> Tracks<T> {
    /// Fills `sides` for a cut in space.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, simd: S, times: [T; 2], sides: &mut Sides) -> Cut<T> {
        let planes = [self.middle(0, times), self.middle(1, times), self.middle(2, times)];
        let (mut best, mut best_work, mut time_helps) = (None, 1.0, false);
        for (axis, [belows, aboves]) in sides.iter_mut().enumerate() {
            let (plane, mut counts, mut crossing) = (planes[axis], [0; 2], 0);
            [&mut *belows, &mut *aboves].into_iter().for_each(|side| buffer::resize(side, self.len.div_ceil(LANES), 0));
            for ((at, below_out), above_out) in (0..self.len).step_by(LANES).zip(belows).zip(aboves) {
                let [below, above, crosses] = self.sides_of(simd, at, axis, times, plane);
                (*below_out, *above_out) = (below as u16, above as u16);
                counts[0] += below.count_ones() as usize;
                counts[1] += above.count_ones() as usize;
                crossing += crosses.count_ones() as usize;
            }
            // The share of all pairs that is left to test.
            let [below, above] = [counts[0] as f64 / self.len as f64, counts[1] as f64 / self.len as f64];
            let work = below * below + above * above;
            if work < best_work {
                (best, best_work) = (Some((axis, counts, crossing)), work);
            }
            // No shorter time takes these off the plane.
            let lying = (counts[0] + counts[1]).saturating_sub(self.len + crossing);
            time_helps |= crossing > lying && 5 * lying < 2 * self.len;
        }
        // The share that cross doubles with every three cuts, and their copies multiply. So time is halved
        // as soon as the leaves are seen to need it, before any copy is made.
        let crossing_at_leaves = |crossing: usize| {
            let (share, len) = (crossing as f64 / self.len as f64, self.len as f64);
            share * share * share * len / LEAF as f64
        };
        match best {
            Some((axis, counts, crossing))
                if !time_helps || crossing_at_leaves(crossing) <= MOST_CROSSING * MOST_CROSSING * MOST_CROSSING =>
            {
                Cut::Space { axis, counts }
            }
            _ if time_helps => Cut::Time(planes),
            _ => Cut::Nowhere,
        }
    }

    /// Where to cut time if most tracks cross the planes in a short *rush*, as when two crowds fly through each
    /// other. Halving down to that would search each crowd again in every half that it left behind, so the
    /// longer wait before or after the rush is cut off at once.
    ///
    /// Not inlined, so that its sample is in no frame of the recursion.
    #[inline(never)]
    pub(super) fn edge_of_rush(&self, [from, until]: [T; 2], planes: &[Plane<T>; 3]) -> Option<T> {
        const SAMPLES: usize = threshold(48, 4);
        if self.len < TRIMMED_FROM {
            return None;
        }
        // The shares of the time at which sampled tracks reach a plane, and leave it.
        let (mut shares, mut count) = ([0.0; 6 * SAMPLES], 0);
        for (at, axis) in sample(self.len, SAMPLES).flat_map(|at| (0..3).map(move |axis| (at, axis))) {
            let [centre, travel, half] = [CENTRE, TRAVEL, HALF].map(|value| self.values[value + axis][at]);
            let (first, last) = (centre + travel * from - planes[axis][0], centre + travel * until - planes[axis][1]);
            if (first < T::NIL) != (last < T::NIL) {
                for side in [-half, half] {
                    shares[count] = (first + side).widen() / (first - last).widen();
                    count += 1;
                }
            }
        }
        // So few could be close together by chance.
        if count < SAMPLES / 4 {
            return None;
        }
        shares[..count].sort_unstable_by(f64::total_cmp);
        // The middle half of the crossings, widened to take in the rest.
        let (early, late) = (shares[count / 4], shares[3 * count / 4]);
        let (start, end) = (early - 2.0 * (late - early), late + 2.0 * (late - early));
        let cut = from + (until - from) * T::narrow(if start + end > 1.0 { start } else { end });
        (end - start < LONGEST_RUSH && from < cut && cut < until).then_some(cut)
    }

    #[inline(always)]
    fn middle(&self, axis: usize, times: [T; 2]) -> Plane<T> {
        let (centres, travels) = (&self.values[CENTRE + axis][..self.len], &self.values[TRAVEL + axis][..self.len]);
        if self.len >= TRIMMED_FROM {
            return times.map(|time| trimmed_mean(centres, travels, time));
        }
        let (centre, travel) = (mean(centres), mean(travels));
        [centre + travel * times[0], centre + travel * times[1]]
    }

    /// The lanes of a block that go below the plane, those that go above it, and those that go to both
    /// although they are clear of it at some time.
    #[inline(always)]
    fn sides_of<S: Simd>(&self, simd: S, at: usize, axis: usize, times: [T; 2], plane: Plane<T>) -> [u32; 3] {
        let (centres, travels) = (lanes_at(&self.values[CENTRE + axis], at), lanes_at(&self.values[TRAVEL + axis], at));
        let (halves, width, mut masks) = (lanes_at(&self.values[HALF + axis], at), T::Wide::<S>::LEN, [0; 3]);
        for lane in (0..LANES).step_by(width) {
            let (centre, travel, half) =
                (load(simd, centres, lane), load(simd, travels, lane), load(simd, halves, lane));
            // A pair is on one side at the time of entry that a leaf works out, however that is rounded.
            let half = half + (centre.abs() + travel.abs() + half) * T::narrow(SLACK * T::ROUNDOFF);
            let (first, last) = (centre + travel * times[0] - plane[0], centre + travel * times[1] - plane[1]);
            let (low, high) = (first.min(last), first.max(last));
            let (below, above) = (low.simd_le(half), (high + half).simd_gt(splat(simd, T::NIL)));
            masks[0] = join_bits(masks[0], below.to_bitmask(), lane);
            masks[1] = join_bits(masks[1], above.to_bitmask(), lane);
            masks[2] = join_bits(masks[2], (high - low).simd_gt(half).to_bitmask(), lane);
        }
        let present = first_lanes(self.len - at);
        [masks[0] & present, masks[1] & present, masks[0] & masks[1] & masks[2] & present]
    }
}

fn trimmed_mean<T: Scalar>(centres: &[T], travels: &[T], time: T) -> T {
    const QUARTER: usize = threshold(12, 2);
    let mut places = sample(centres.len(), 4 * QUARTER).map(|at| (centres[at] + travels[at] * time).widen());
    let mut places: [_; 4 * QUARTER] = from_fn(|_| places.next().unwrap_or_default());
    places.sort_unstable_by(f64::total_cmp);
    T::narrow(places[QUARTER..3 * QUARTER].iter().sum::<f64>() / (2 * QUARTER) as f64)
}

/// Summed by lane, so that every instruction set rounds it alike.
#[inline(always)]
fn mean<T: Scalar>(values: &[T]) -> T {
    let (blocks, mut sums) = (values.as_chunks::<LANES>().0, [T::NIL; LANES]);
    let Some(count) = core::num::NonZero::new(blocks.len()) else { return values[0] };
    let share = T::narrow(1.0 / (count.get() * LANES) as f64);
    for block in blocks {
        for lane in 0..LANES {
            sums[lane] += block[lane] * share;
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}
