//! Tests every two tracks of a set.
//!
//! A pair may share many pieces of time. Its *entry*, the first time of overlap in the whole step, is
//! worked out from the same numbers in each, and only the piece that holds the entry reports it.

use super::tracks::{CENTRE, HALF, TRAVEL, Tracks};
use crate::geometry::{Pair, Scalar};
use crate::spatial::probe::{load, splat};
use crate::support::simd::{LANES, compress, equal, first_lanes, join_bits, lanes_at};
use alloc::vec::Vec;
use fearless_simd::prelude::*;

/// How many tracks are tested against a block before their hits are looked at.
const ROWS: usize = 64;

impl<T: Scalar> Tracks<T> {
    /// Adds the pairs of the block at `at` with all later tracks, whose entry is in `from..=last`.
    #[inline(always)]
    pub(super) fn pair_block<S: Simd>(&self, simd: S, at: usize, [from, last]: [T; 2], pairs: &mut Vec<Pair>) {
        let [a, b, c, d, e, f, g, h, i] = &self.values;
        let (len, ids) = (self.len, lanes_at(&self.ids, at));
        // Slices of one length need no checks, and a copy of the block can stay in registers.
        let values =
            [&a[..len], &b[..len], &c[..len], &d[..len], &e[..len], &f[..len], &g[..len], &h[..len], &i[..len]];
        let (all_ids, all_marks, mut block) = (&self.ids[..len], &self.marks[..len], [[T::NIL; LANES]; 9]);
        for (copy, array) in block.iter_mut().zip(&self.values) {
            *copy = *lanes_at(array, at);
        }
        let (marks, mut hits, mut partners) = (*lanes_at(&self.marks, at), [(0, 0); ROWS], [0; LANES]);
        for first in (at + 1..len).step_by(ROWS) {
            let mut found = 0;
            for other in (first..len).take(ROWS) {
                let (mut lanes, mut shared) = (0, marks);
                for lane in (0..LANES).step_by(T::Wide::<S>::LEN) {
                    let (mut enter, mut exit) = (splat(simd, T::NIL), splat(simd, last));
                    for a in 0..3 {
                        // Seen from the other track, and mirrored so that the travel is forward.
                        let travel = load(simd, &block[TRAVEL + a], lane) - values[TRAVEL + a][other];
                        let ahead = splat(simd, values[CENTRE + a][other]) - load(simd, &block[CENTRE + a], lane);
                        let reach = load(simd, &block[HALF + a], lane) + values[HALF + a][other];
                        let ahead = travel.simd_lt(splat(simd, T::NIL)).select(-ahead, ahead);
                        let pace = splat(simd, T::one()) / travel.abs().max(splat(simd, T::narrow(T::SMALLEST_NORMAL)));
                        (enter, exit) = (enter.max((ahead - reach) * pace), exit.min((ahead + reach) * pace));
                    }
                    let meet = enter.simd_le(exit) & enter.simd_ge(splat(simd, from));
                    lanes = join_bits(lanes, meet.to_bitmask(), lane);
                }
                shared.iter_mut().for_each(|marks| *marks &= all_marks[other]);
                lanes &= equal(simd, &shared, 0) & first_lanes(other - at);
                hits[found % ROWS] = (all_ids[other], lanes);
                found += usize::from(lanes != 0);
            }
            for &(id, lanes) in &hits[..found] {
                let count = compress(simd, ids, lanes, &mut partners);
                pairs.extend(partners[..count].iter().map(|&partner| Pair::new(id, partner)));
            }
        }
    }
}
