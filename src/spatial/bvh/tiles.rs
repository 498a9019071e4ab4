//! Finds the pairs within a BVH of slabs.
//!
//! Slabs are full, and two that overlap do so along most of their boxes. So there is nothing to gain by going
//! down the tree or by picking visitors: each two leaves that overlap are tested whole, as one *tile*.

use super::traverse::BvhView;
use crate::geometry::{Pair, Scalar};
use crate::spatial::gaps::{gaps, lanes_of, spread, top_bit};
use crate::spatial::hits::Hits;
use crate::spatial::probe::Probe;
use crate::support::collect::Sink;
use crate::support::simd::{LANES, counting_from, dispatch, first_lanes, set_lanes};
#[cfg(feature = "internals")]
use crate::support::trace;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::{prelude::*, u32x16};

impl<T: Scalar> BvhView<'_, T> {
    /// Finds each pair whose first box is in one of these leaves.
    #[inline(never)]
    pub(super) fn scan_tiles(&self, leaves: Range<usize>, tested: &mut u64, sink: Sink<Pair>) -> ControlFlow<()> {
        let mut hits = Hits::new();
        let found = dispatch!(simd => self.test_tiles(simd, leaves, &mut hits, tested, sink))?;
        hits.expand(found, self.boxes[0].ids, sink)
    }

    /// Gives how many hits are still in the queue.
    #[inline(always)]
    fn test_tiles<S: Simd>(
        &self,
        simd: S,
        leaves: Range<usize>,
        hits: &mut Hits,
        tested: &mut u64,
        sink: Sink<Pair>,
    ) -> ControlFlow<(), usize> {
        let (boxes, bounds, end) = (self.boxes[0].equalised(), self.bounds[0].equalised(), self.bvh.leaves.end);
        let (later_lanes, mut found) = (u32x16::splat(simd, !1) << u32x16::simd_from(simd, counting_from(simd, 0)), 0);
        for leaf in leaves {
            let own = self.nodes[leaf].children();
            let offsets = u32x16::simd_from(simd, counting_from(simd, own.start as u32));
            for first in (leaf..end).step_by(LANES) {
                let near = bounds.aabb(leaf).test(simd, bounds.block(first), bounds.block(first));
                for lane in set_lanes(near & first_lanes(end - first)) {
                    let other = self.nodes[first + lane].children();
                    let wanted = if first + lane == leaf { later_lanes } else { u32x16::splat(simd, !0) };
                    let masks = tile(simd, boxes.slices(own.start), boxes.slices(other.start), other.len());
                    let masks = masks & wanted & first_lanes(other.len());
                    *tested += (own.len() * other.len()) as u64;
                    #[cfg(feature = "internals")]
                    trace::batch(boxes.ids, own.clone().map(|at| (at, other.clone())));
                    if hits.push_lanes(&mut found, offsets, other.start, masks, first_lanes(own.len())) {
                        hits.expand(core::mem::take(&mut found), boxes.ids, sink)?;
                    }
                }
            }
        }
        Continue(found)
    }
}

/// For each of one block's boxes, which of the first `len` of another it overlaps. Higher bits mean nothing.
#[inline(always)]
fn tile<S: Simd, T: Scalar>(simd: S, own: [&[T]; 6], others: [&[T]; 6], len: usize) -> u32x16<S> {
    let (mut apart, width, top) = ([T::NIL; LANES], T::Wide::<S>::LEN, top_bit::<S, T, T::Wide<S>>(simd));
    let half = len.div_ceil(2).clamp(1, LANES / 2);
    for lane in (0..LANES).step_by(width) {
        // Each test's bit comes in at the top, and the later ones push it down. Two such chains run side by side.
        let (own, zero) = (lanes_of::<_, _, T::Wide<S>>(simd, own, lane), T::Wide::<S>::splat(simd, T::NIL).to_bits());
        let (mut front, mut back) = (zero, zero);
        for other in 0..half {
            front = front >> 1 | gaps(own, spread(simd, others, other)) & top;
            back = back >> 1 | gaps(own, spread(simd, others, other + half)) & top;
        }
        let bits = (front >> half as u32 | back) >> (8 * size_of::<T>() - 2 * half) as u32;
        T::Wide::<S>::from_bits(bits).store_slice(&mut apart[lane..lane + width]);
    }
    !T::low_bits_of(simd, &apart)
}
