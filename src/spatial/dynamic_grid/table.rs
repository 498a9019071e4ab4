//! A hashed grid of boxes of about one size, which move one at a time.
//!
//! It bins by min corner under the grid's linear hash, but keeps its boxes in buckets, not in one
//! sorted array. Boxes are cut down to 16-bit coordinates in *ticks* of 1/256 of a cell, which wrap
//! every 256 cells. That and hash collisions only add candidates, and repeat some.

use super::bucket::{Bucket, Query, SLOTS};
use super::candidates::Candidates;
use crate::geometry::{Aabb, Float};
use crate::spatial::proxy::BoxOf;
use crate::spatial::sorted_grid::hash::CellHash;
use crate::spatial::sorted_grid::plan::Planner;
use crate::support::buffer;
use crate::support::math::{Vec3, max};
use crate::support::simd::{LANES, compress, dispatch, first_lanes, prefetch, set_lanes};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::num::NonZeroU32;
use fearless_simd::{f64x4, prelude::*, u64x4};

const TICK_BITS: u32 = 8;
/// Boxes in a cell: half a bucket, so that few overflow. Set by the `stepper` benchmark.
const LOAD: f64 = threshold(15, 2) as f64 / 2.0;
/// Up to this many boxes are kept in one chain of buckets.
const FEW: usize = threshold(4 * SLOTS, 3);
/// What a change costs of `Table::credit`, beyond the 1 of any move: for looking past a full bucket,
/// and for opening or closing a further one.
const OVERFLOW_COST: isize = 8;
const BUCKET_COST: isize = 128;

/// Where a box is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    head: u32,
    /// The bucket times `LANES`, plus the lane, plus one.
    place: NonZeroU32,
}

impl Slot {
    #[inline(always)]
    fn bucket_and_lane(self) -> (usize, usize) {
        let place = self.place.get() as usize - 1;
        (place / LANES, place % LANES)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The heads of the chains, then the rest.
    buckets: Vec<Bucket>,
    hash: CellHash,
    /// Ticks per unit of length.
    scale: f64,
    /// In ticks: the least and greatest min corner, and the greatest width.
    extremes: [[f64; 4]; 3],
    /// From a bucket to those of the three by three by three cells that start at it.
    offsets: [u32; 32],
    pub len: usize,
    /// `len` when the cells were chosen.
    fitted_len: usize,
    /// How much more work may go into changes before the cells are chosen again. It starts in
    /// proportion to the boxes, which is what that costs, so rehashing is amortised.
    credit: isize,
}

impl Table {
    /// A table of these members, whose boxes are up to about `size`, with cells that suit them.
    /// `placed` is told where each went.
    pub fn new(size: f64, compact: bool, members: &[u32], box_of: BoxOf, placed: &mut dyn FnMut(u32, Slot)) -> Self {
        let (mut edge, mut hash) = (size, CellHash { strides: [0; 2], mask: 0 });
        if members.len() > FEW {
            let mut planner = Planner::default();
            let cells: Vec3;
            (edge, cells) = planner.cubes(members.len(), |at| box_of(members[at]), size / 16.0, LOAD);
            let roomy = (cells.product() as usize).clamp(members.len() / 8, members.len() / 4);
            let wanted = if compact { members.len() / 10 } else { roomy };
            hash = CellHash::new(cells.into(), Planner::most_buckets(wanted.min(1 << 26)));
        }
        let mut buckets = Vec::with_capacity(hash.buckets() + hash.buckets() / 8);
        buckets.resize(hash.buckets(), Bucket::default());
        let scale = f64::from(1 << TICK_BITS) / max(edge, 1e-290);

        let offsets = core::array::from_fn(|cell| hash.of([cell % 3, cell / 3 % 3, cell / 9].map(|step| step as u32)));
        let extremes = [[f64::MAX; 4], [f64::MIN; 4], [0.0; 4]];
        let mut table = Self { buckets, hash, scale, extremes, offsets, len: 0, fitted_len: members.len(), credit: 0 };
        dispatch!(narrow simd => {
            for &id in members {
                placed(id, table.put(simd, id, &box_of(id), None));
            }
        });
        // Granted only now: however crowded the cells are, filling them is no reason to choose again.
        table.credit = (32 * members.len() + threshold(1024, 8)) as isize;
        table
    }

    /// Whether the boxes have changed enough that choosing the cells again is worth its cost.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.credit < 0 || self.len > 2 * self.fitted_len + FEW || 4 * self.len + FEW < self.fitted_len
    }

    pub fn members(&self) -> Vec<u32> {
        self.buckets
            .iter()
            .flat_map(|bucket| set_lanes(bucket.width[0][SLOTS].into()).map(|lane| bucket.ids[lane]))
            .collect()
    }

    /// The box's corners, each coordinate rounded to a whole tick and biased by `ROUNDER`, so that
    /// its low bits count the ticks. Any monotone rounding would do.
    #[inline(always)]
    fn ticks<S: Simd>(&self, simd: S, aabb: &Aabb<f64>) -> [f64x4<S>; 2] {
        const RANGE: f64 = f64::CELL_RANGE / 4.0;
        let ([a, b, c], [d, e, f]) = (aabb.min, aabb.max);
        let (low, high) =
            (f64x4::simd_from(simd, [a, b, c, c]) * self.scale, f64x4::simd_from(simd, [d, e, f, f]) * self.scale);
        [low.max(-RANGE).min(RANGE) + f64::ROUNDER, high.max(-RANGE).min(RANGE) + f64::ROUNDER]
    }

    #[inline(always)]
    fn head(&self, cell: [u64; 4]) -> u32 {
        self.hash.of([cell[0] as u32, cell[1] as u32, cell[2] as u32])
    }

    /// Adds a box, or moves the one that is in `slot`.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, simd: S, id: u32, aabb: &Aabb<f64>, slot: Option<Slot>) -> Slot {
        let [low, high] = self.ticks(simd, aabb);
        let head = self.head((bits(low) >> TICK_BITS).to_array());
        let slot = match slot {
            Some(slot) if slot.head == head => slot,
            _ => self.relocate(slot, head, id),
        };
        let (bucket, lane) = slot.bucket_and_lane();
        let bucket = &mut self.buckets[bucket];
        for a in 0..3 {
            bucket.min[a][lane] = bits(low)[a] as u16;
            bucket.width[a][lane] = short_width(low, high)[a] as u16;
        }
        let [least, greatest, widest] = self.extremes;
        self.extremes = [low.min(least).to_array(), low.max(greatest).to_array(), (high - low).max(widest).to_array()];
        self.credit -= 1;
        slot
    }

    #[inline(never)]
    fn relocate(&mut self, slot: Option<Slot>, head: u32, id: u32) -> Slot {
        slot.inspect(|&slot| self.remove(slot));
        self.claim(head, id)
    }

    /// Takes a free slot among the first buckets of the chain, or else in a new second bucket. So
    /// it costs no more in a crowd.
    #[inline]
    fn claim(&mut self, head: u32, id: u32) -> Slot {
        let (mut at, mut tried) = (head as usize, 1);
        while u32::from(self.buckets[at].width[0][SLOTS]) == first_lanes(SLOTS) {
            (at, tried) = (self.buckets[at].ids[SLOTS] as usize, tried + 1);
            self.credit -= OVERFLOW_COST;
            if at == 0 || tried > 4 {
                at = self.buckets.len();
                buffer::resize(&mut self.buckets, at + 1, Bucket::default());
                self.buckets[at].ids[SLOTS] =
                    core::mem::replace(&mut self.buckets[head as usize].ids[SLOTS], at as u32);
                self.credit -= BUCKET_COST;
            }
        }
        let bucket = &mut self.buckets[at];
        let lane = bucket.width[0][SLOTS].trailing_ones() as usize;
        bucket.width[0][SLOTS] |= 1 << lane;
        bucket.ids[lane] = id;
        self.len += 1;
        Slot { head, place: NonZeroU32::MIN.saturating_add((at * LANES + lane) as u32) }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        let (bucket, lane) = slot.bucket_and_lane();
        debug_assert!(self.buckets[bucket].width[0][SLOTS] >> lane & 1 == 1, "the slot is in use");
        self.buckets[bucket].width[0][SLOTS] &= !(1 << lane);
        self.len -= 1;
        // An emptied second bucket is unlinked, so that a passing crowd does not slow its cell.
        if bucket != slot.head as usize && self.buckets[slot.head as usize].ids[SLOTS] as usize == bucket {
            let Bucket { ids, width, .. } = &self.buckets[bucket];
            if width[0][SLOTS] == 0 {
                self.buckets[slot.head as usize].ids[SLOTS] = ids[SLOTS];
                self.credit -= BUCKET_COST;
            }
        }
    }

    /// The first cell that can hold a box that overlaps `low..=high`, and how many more there are
    /// on each axis.
    #[inline(always)]
    fn cells<S: Simd>(&self, [low, high]: [f64x4<S>; 2]) -> Option<[[u64; 4]; 2]> {
        let [least, greatest, widest] = self.extremes;
        let (from, to) = ((low - f64x4::simd_from(low.simd, widest)).max(least), high.min(greatest));
        if from.simd_gt(to).any_true() {
            return None;
        }
        let first = bits(from) >> TICK_BITS;
        Some([first.to_array(), ((bits(to) >> TICK_BITS) - first).to_array()])
    }

    /// The cells of a range of at most three on each axis, as a mask of `offsets`.
    ///
    /// Cell `(x, y, z)` is bit `x + 3 y + 9 z`, so an octal digit is one row along x. The first
    /// factor is that row. Multiplying by a sum of powers of two lays copies side by side with no
    /// carry: the second factor repeats the row for each y, and the third that plane for each z.
    #[inline(always)]
    fn nearby(more: [u64; 4]) -> Option<u32> {
        const ROWS: [[u32; 3]; 3] = [[0o1, 0o3, 0o7], [0o1, 0o11, 0o111], [0o1, 0o1_001, 0o1_001_001]];
        Some(ROWS[0].get(more[0] as usize)? * ROWS[1].get(more[1] as usize)? * ROWS[2].get(more[2] as usize)?)
    }

    /// Appends at least the ids of the boxes that overlap `aabb`.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, aabb: &Aabb<f64>, out: &mut Candidates) {
        let [low, high] = self.ticks(simd, aabb);
        let Some([first, more]) = self.cells([low, high]) else { return };
        let (high, width) = (bits(high), short_width(low, high));
        let query =
            [[high[0] as u16, width[0] as u16], [high[1] as u16, width[1] as u16], [high[2] as u16, width[2] as u16]];
        let Some(cells) = Self::nearby(more.map(|more| more.min(3))).filter(|_| self.hash.mask > 0) else {
            return self.search_far(first, more, query, out);
        };
        out.reserve(27 * LANES);
        let (base, buckets, ids, mut len, mut chained) =
            (self.head(first), &self.buckets[..], &mut out.ids[..], out.len, 0);
        let (mut hits, mut found) = ([(0, 0); 32], 0);
        for cell in set_lanes(cells) {
            let head = (base + self.offsets[cell % 32]) & self.hash.mask;
            let bucket = &buckets[head as usize];
            let mask = bucket.overlaps(simd, query);
            hits[found % 32] = (head, mask);
            found += usize::from(mask != 0);
            chained |= bucket.ids[SLOTS];
        }
        for &(head, mask) in &hits[..found] {
            len += compress(simd, &buckets[head as usize].ids, mask, &mut ids[len..]);
        }
        out.len = len;
        if chained != 0 {
            self.search_overflow(base, cells, query, out);
        }
    }

    #[inline(never)]
    fn search_overflow(&self, base: u32, cells: u32, query: Query, out: &mut Candidates) {
        for cell in set_lanes(cells) {
            let next = self.buckets[((base + self.offsets[cell]) & self.hash.mask) as usize].ids[SLOTS];
            if next != 0 {
                dispatch!(narrow simd => self.search_chain(simd, next, query, out));
            }
        }
    }

    #[inline(never)]
    fn search_far(&self, first: [u64; 4], more: [u64; 4], query: Query, out: &mut Candidates) {
        dispatch!(narrow simd => {
            if more[..3].iter().map(|more| (more + 1).min(1 << 20)).product::<u64>() > self.hash.mask.into() {
                for head in 0..=self.hash.mask {
                    self.search_chain(simd, head, query, out);
                }
                return;
            }
            for z in first[2]..first[2] + more[2] + 1 {
                for y in first[1]..first[1] + more[1] + 1 {
                    for x in first[0]..first[0] + more[0] + 1 {
                        self.search_chain(simd, self.head([x, y, z, 0]), query, out);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn search_chain<S: Simd>(&self, simd: S, mut at: u32, query: Query, out: &mut Candidates) {
        loop {
            let bucket = &self.buckets[at as usize];
            out.reserve(LANES);
            out.len += compress(simd, &bucket.ids, bucket.overlaps(simd, query), &mut out.ids[out.len..]);
            at = bucket.ids[SLOTS];
            if at == 0 {
                return;
            }
        }
    }

    /// Starts loading the buckets that a search for this box reads.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, aabb: &Aabb<f64>) {
        let Some([first, more]) = self.cells(self.ticks(simd, aabb)) else { return };
        let (base, cells) = (self.head(first), Self::nearby(more.map(|more| more.min(2))).unwrap_or(0));
        for cell in set_lanes(cells) {
            let head = (base + self.offsets[cell % 32]) & self.hash.mask;
            let bucket = self.buckets.as_ptr().wrapping_add(head as usize).cast::<[u8; 64]>();
            (0..4).for_each(|line| prefetch(bucket.wrapping_add(line)));
        }
    }
}

#[cfg(feature = "internals")]
impl Table {
    pub fn is_hashed(&self) -> bool {
        self.hash.mask > 0
    }

    /// Panics unless the chains hold each member once, in the slot that `slot_of` names.
    pub fn validate(&self, slot_of: impl Fn(u32) -> Slot) {
        let mut count = 0;
        for head in 0..=self.hash.mask {
            let next = |&at: &usize| Some(self.buckets[at].ids[SLOTS] as usize).filter(|&next| next != 0);
            for at in core::iter::successors(Some(head as usize), next) {
                for lane in set_lanes(self.buckets[at].width[0][SLOTS].into()) {
                    let slot = slot_of(self.buckets[at].ids[lane]);
                    assert!(slot.head == head && slot.bucket_and_lane() == (at, lane), "a box is in another's slot");
                    count += 1;
                }
            }
        }
        assert!(count == self.len && count == self.members().len() && count > 0, "a table miscounts its boxes");
    }
}

#[inline(always)]
fn bits<S: Simd>(ticks: f64x4<S>) -> u64x4<S> {
    ticks.bitcast()
}

/// In the low bits. The largest width overlaps everything.
#[inline(always)]
fn short_width<S: Simd>(low: f64x4<S>, high: f64x4<S>) -> u64x4<S> {
    bits((high - low).min(f64::from(u16::MAX)) + f64::ROUNDER)
}
