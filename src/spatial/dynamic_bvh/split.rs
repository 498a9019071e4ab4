//! Shares out the entries of a node that overflows.

use super::node::{Entry, girth};
use crate::geometry::{Aabb, Scalar};
use crate::spatial::bvh::nodes::FAN_OUT;
use core::array::from_fn;

pub(super) const ENTRIES: usize = FAN_OUT + 1;
/// The fewest entries in a half. Fewer would allow tighter halves, and more nodes.
const FEWEST: usize = ENTRIES.div_ceil(4);

/// Orders the entries and gives the length of the first half. Of the cuts across each axis, it is
/// the one whose halves have the least girth.
pub(super) fn split<T: Scalar>(entries: &mut [Entry<T>; ENTRIES]) -> usize {
    let (mut least, mut best) = (None, ([0; ENTRIES], 0));
    for a in 0..3 {
        let centres: [T; ENTRIES] =
            from_fn(|k| entries[k].aabb.min[a] * T::narrow(0.5) + entries[k].aabb.max[a] * T::narrow(0.5));
        // Counting ranks has no branch to mispredict, as a sort does. Ties take the next free rank.
        let (mut order, mut taken) = ([0; ENTRIES], 0u32);
        for (k, &centre) in centres.iter().enumerate() {
            let below = centres.iter().map(|&other| u32::from(other < centre)).sum::<u32>();
            let rank = below + (taken >> below).trailing_ones();
            (order[rank as usize], taken) = (k, taken | 1 << rank);
        }
        let (mut after, mut bounds) = ([T::NIL; ENTRIES], Aabb::empty());
        for rank in (FEWEST..ENTRIES).rev() {
            bounds = bounds.union(&entries[order[rank]].aabb);
            after[rank] = girth(&bounds);
        }
        bounds = Aabb::empty();
        for cut in 1..=ENTRIES - FEWEST {
            bounds = bounds.union(&entries[order[cut - 1]].aabb);
            // Weighting by the counts favours even halves where the girths don't decide.
            let cost = girth(&bounds) * T::narrow(cut as f64) + after[cut] * T::narrow((ENTRIES - cut) as f64);
            if cut >= FEWEST && least.is_none_or(|least| cost < least) {
                (least, best) = (Some(cost), (order, cut));
            }
        }
    }
    *entries = best.0.map(|k| entries[k]);
    best.1
}
