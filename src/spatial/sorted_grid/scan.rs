//! The 14-cell half-neighbourhood scan of a level.
//!
//! The 14 cells are five runs of buckets: the rest of a box's own cell with the next along x, and
//! three cells in each of four rows. A box skips the rows and cells that it cannot share a box
//! with, which in wide cells is most of them. Each row has a mask of the boxes that need it.

use super::level::LevelView;
use crate::geometry::{Aabb, Scalar};
use crate::spatial::hits::{QUEUE, Runs, Tester, overlaps};
use crate::spatial::soa::SoaSlice;
use crate::support::simd::{LANES, SetBits, above, counting_from, inlined, prefetch};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::prelude::*;

/// As many boxes as a mask has bits.
const GROUP: usize = 64;
/// Each box has five runs, and five more where they wrap around the table.
const MOST_RUNS_OF_A_GROUP: usize = 10 * GROUP;

/// A level with more boxes than this is in no cache that is near.
const PREFETCH_FROM: usize = threshold(200_000, 32);

/// From this load on, runs are long enough to test a whole block at a time.
pub(crate) const WIDE_LOAD: f64 = 6.0;

/// Consecutive boxes: the cells that each needs along x, and who needs the other rows.
struct Group<T> {
    coords: [[T; GROUP]; 6],
    first: [u32; GROUP],
    width: [u32; GROUP],
    /// The last bucket of the run in the box's own row, short of any wrap.
    own_last: [u32; GROUP],
    /// The boxes whose own run goes on into the first bucket.
    wrapping: u64,
    ahead_y: u64,
    ahead_z: u64,
    behind_y: u64,
}

impl<T: Scalar> LevelView<'_, T> {
    /// Finds each pair within the level that is owned by a box in `range`.
    #[inline(always)]
    pub fn scan<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        range: Range<usize>,
        tester: &mut Tester<T, WIDTH>,
    ) -> ControlFlow<()> {
        let (boxes, mask, [y, z]) =
            (self.boxes.equalised(), self.level.lattice.hash.mask, self.level.lattice.hash.strides);
        let (bucket_starts, mut queued) = (&self.bucket_starts[..mask as usize + 2], 0);
        let ahead = if self.range().len() > PREFETCH_FROM { GROUP } else { 0 };
        let mut group = Group {
            coords: [[T::NIL; GROUP]; 6],
            first: [0; GROUP],
            width: [0; GROUP],
            own_last: [0; GROUP],
            wrapping: 0,
            ahead_y: 0,
            ahead_z: 0,
            behind_y: 0,
        };
        for at in range.clone().step_by(GROUP) {
            let (len, runs) = (GROUP.min(range.end - at), &mut tester.runs);
            self.place::<_, WIDTH>(simd, at, len, &mut group, runs, queued);
            // The farthest row runs ahead of all the others, in more streams than the hardware follows.
            let farthest = bucket_starts[(group.first[len - 1].wrapping_add(z + y) & mask) as usize] as usize;
            for line in (farthest..farthest + ahead).step_by(64 / size_of::<T>()) {
                boxes.coords.iter().for_each(|array| prefetch(array.as_ptr().wrapping_add(line + LANES)));
                prefetch(boxes.ids.as_ptr().wrapping_add(line + LANES));
            }
            for (end, &bucket) in runs.end[queued..queued + GROUP].iter_mut().zip(&group.own_last) {
                *end = bucket_starts[(bucket & mask) as usize + 1];
            }
            queued += len;
            let mut queue = inlined(
                #[inline(always)]
                |lane: usize, start: u32, end: u32| {
                    let ([a, b, c, d, e, f], slot) = (&group.coords, queued % QUEUE);
                    let own = Aabb { min: [a[lane], b[lane], c[lane]], max: [d[lane], e[lane], f[lane]] };
                    (runs.own[slot], runs.start[slot], runs.end[slot]) = ((at + lane) as u32, start, end);
                    runs.overlaps[slot] = overlaps::<_, _, WIDTH>(simd, &own, &boxes, start);
                    queued += 1;
                },
            );
            let (&Group { ahead_y, ahead_z, behind_y, wrapping, .. }, present) = (&group, u64::MAX >> (GROUP - len));
            for lane in SetBits(wrapping & present) {
                queue(lane, bucket_starts[0], bucket_starts[1]);
            }
            for (offset, needed) in
                [(y, ahead_y), (z.wrapping_sub(y), ahead_z & behind_y), (z, ahead_z), (z + y, ahead_z & ahead_y)]
            {
                let buckets = |lane: usize| {
                    let first = (group.first[lane].wrapping_add(offset) & mask) as usize;
                    (first, first + group.width[lane] as usize)
                };
                let mut wrapping = 0;
                for lane in SetBits(needed & present) {
                    match (buckets(lane).0, bucket_starts.get(buckets(lane).1)) {
                        (first, Some(&end)) => queue(lane, bucket_starts[first], end),
                        _ => wrapping |= 1 << lane,
                    }
                }
                for lane in SetBits(wrapping) {
                    let (first, end) = buckets(lane);
                    queue(lane, bucket_starts[first], bucket_starts[mask as usize + 1]);
                    queue(lane, bucket_starts[0], bucket_starts[end & mask as usize]);
                }
            }
            debug_assert!(queued <= QUEUE, "a group's runs fit the queue");
            if queued > QUEUE - MOST_RUNS_OF_A_GROUP || at + len == range.end {
                tester.drain(core::mem::take(&mut queued))?;
            }
        }
        Continue(())
    }

    /// Fills the group from `at` on, and queues its runs in their own rows but for their ends.
    #[inline(always)]
    fn place<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        at: usize,
        len: usize,
        group: &mut Group<T>,
        runs: &mut Runs,
        queued: usize,
    ) {
        (group.ahead_y, group.ahead_z, group.behind_y, group.wrapping) = (0, 0, 0, 0);
        let mask = self.level.lattice.hash.mask;
        for from in (0..len.min(GROUP)).step_by(LANES) {
            let (block, lanes) = (self.boxes.block(at + from), from..from + LANES);
            let place = self.level.lattice.place(simd, block, &self.level.cover.overhang);
            for (copy, array) in group.coords.iter_mut().zip(block) {
                copy[lanes.clone()].copy_from_slice(array);
            }
            let (mut first, mut width, mut own_last) = ([0; LANES], [0; LANES], [0; LANES]);
            for lane in 0..LANES {
                let (behind, ahead) = (place.behind[0] >> lane & 1, place.ahead[0] >> lane & 1);
                first[lane] = place.buckets[lane].wrapping_sub(behind);
                width[lane] = behind + 1 + ahead;
                own_last[lane] = place.buckets[lane] + ahead;
            }
            group.first[lanes.clone()].copy_from_slice(&first);
            group.width[lanes.clone()].copy_from_slice(&width);
            group.wrapping |= u64::from(above(simd, &own_last, mask)) << from;
            own_last.iter_mut().for_each(|last| *last = mask.min(*last));
            group.own_last[lanes].copy_from_slice(&own_last);
            group.ahead_y |= u64::from(place.ahead[1]) << from;
            group.ahead_z |= u64::from(place.ahead[2]) << from;
            group.behind_y |= u64::from(place.behind[1]) << from;
            let (slots, own) = (queued + from..queued + from + LANES, (at + from) as u32);
            runs.own[slots.clone()].copy_from_slice(&counting_from(simd, own));
            runs.start[slots.clone()].copy_from_slice(&counting_from(simd, own + 1));
            runs.overlaps[slots].copy_from_slice(&overlaps_with_next::<_, _, WIDTH>(simd, &self.boxes, at + from));
        }
    }
}

/// For each box of a block, which of the `WIDTH` boxes after it overlap it. The whole block takes
/// one step at a time, so no box has to be spread over a register.
#[inline(always)]
fn overlaps_with_next<S: Simd, T: Scalar, const WIDTH: usize>(simd: S, boxes: &SoaSlice<T>, at: usize) -> [u32; LANES] {
    let (width, mut sums) = (T::Wide::<S>::LEN, [T::NIL; LANES]);
    let [a, b, c, d, e, f] = boxes.coords;
    let window = at..at + 2 * LANES;
    let arrays = [
        &a[window.clone()],
        &b[window.clone()],
        &c[window.clone()],
        &d[window.clone()],
        &e[window.clone()],
        &f[window],
    ];
    let load = inlined(
        #[inline(always)]
        |array: usize, at: usize| T::Wide::<S>::from_slice(simd, &arrays[array][at..at + width]),
    );
    for own in (0..LANES).step_by(width) {
        let (low, high) = ([load(0, own), load(1, own), load(2, own)], [load(3, own), load(4, own), load(5, own)]);
        // The bits are added up in the low end of a float, so that they stay in its lanes.
        let (mut sum, zero) = (T::Wide::<S>::simd_from(simd, T::ROUNDER), T::Wide::<S>::simd_from(simd, T::NIL));
        let mut bit = T::Wide::<S>::simd_from(simd, T::one());
        for next in own + 1..own + 1 + WIDTH {
            let overlap = high[0].simd_ge(load(0, next))
                & high[1].simd_ge(load(1, next))
                & high[2].simd_ge(load(2, next))
                & low[0].simd_le(load(3, next))
                & low[1].simd_le(load(4, next))
                & low[2].simd_le(load(5, next));
            sum += overlap.select(bit, zero);
            bit += bit;
        }
        sum.store_slice(&mut sums[own..own + width]);
    }
    let mut masks = [0; LANES];
    masks.iter_mut().zip(sums).for_each(|(mask, sum)| *mask = sum.low_bits());
    masks
}
