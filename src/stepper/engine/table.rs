//! A hashed grid of boxes of about one size, which move one at a time.
//!
//! It bins by min corner under the grid's linear hash, but keeps its boxes in buckets, not in one
//! sorted array. Boxes are cut down to 16-bit coordinates that wrap every 256 cells. That and
//! hash collisions only add candidates, and the stepper can stand both those and repeats.

use super::bucket::{Bucket, Query, SLOTS};
use super::candidates::Candidates;
use crate::geometry::{Aabb, Float};
use crate::grid::index::{CellHash, Planner};
use crate::support::buffer;
use crate::support::math::{Vec3, max};
use crate::support::simd::{LANES, compress, dispatch, first_lanes, prefetch, set_lanes};
use alloc::vec::Vec;
use core::num::NonZeroU32;
use fearless_simd::{f64x4, prelude::*, u64x4};

const STEP_BITS: u32 = 8;
const LOAD: f64 = 7.5;
/// Up to this many boxes are kept in one chain of buckets.
const FEW: usize = 4 * SLOTS;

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
    /// Steps per unit of length.
    scale: f64,
    /// In steps: the least and greatest min corner, and the greatest width.
    extremes: [[f64; 4]; 3],
    /// From a bucket to those of the three by three by three cells that start at it.
    offsets: [u32; 32],
    pub len: usize,
    /// `len` when the cells were chosen.
    fitted_len: usize,
    /// Changes until the cells are chosen again.
    credit: isize,
}

impl Table {
    /// An empty table for boxes up to about `size`, with cells that suit those of `members`.
    pub fn fitted(size: f64, compact: bool, members: &[u32], box_of: &impl Fn(u32) -> Aabb<f64>) -> Self {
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
        let scale = f64::from(1 << STEP_BITS) / max(edge, 1e-290);
        let credit = 32 * members.len() as isize + 1024;
        let offsets = core::array::from_fn(|cell| hash.of([cell % 3, cell / 3 % 3, cell / 9].map(|step| step as u32)));
        Self {
            buckets,
            hash,
            scale,
            extremes: [[f64::MAX; 4], [f64::MIN; 4], [0.0; 4]],
            offsets,
            len: 0,
            fitted_len: members.len(),
            credit,
        }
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

    /// The box's corners, each coordinate rounded to a whole step and biased by `ROUNDER`, so that
    /// its low bits count the steps. Any monotone rounding would do.
    #[inline(always)]
    fn steps<S: Simd>(&self, simd: S, aabb: &Aabb<f64>) -> [f64x4<S>; 2] {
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
        let [low, high] = self.steps(simd, aabb);
        let head = self.head((bits(low) >> STEP_BITS).to_array());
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

    #[inline]
    fn claim(&mut self, head: u32, id: u32) -> Slot {
        let mut at = head as usize;
        while u32::from(self.buckets[at].width[0][SLOTS]) == first_lanes(SLOTS) {
            if self.buckets[at].ids[SLOTS] == 0 {
                self.buckets[at].ids[SLOTS] = self.buckets.len() as u32;
                let len = self.buckets.len() + 1;
                buffer::resize(&mut self.buckets, len, Bucket::default());
            }
            at = self.buckets[at].ids[SLOTS] as usize;
            self.credit -= 8;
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
        self.buckets[bucket].width[0][SLOTS] &= !(1 << lane);
        self.len -= 1;
        // An emptied second bucket is unlinked, so that a passing crowd does not slow its cell.
        if bucket != slot.head as usize && self.buckets[slot.head as usize].ids[SLOTS] as usize == bucket {
            let Bucket { ids, width, .. } = &self.buckets[bucket];
            if width[0][SLOTS] == 0 {
                self.buckets[slot.head as usize].ids[SLOTS] = ids[SLOTS];
                self.credit -= 256;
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
        let first = bits(from) >> STEP_BITS;
        Some([first.to_array(), ((bits(to) >> STEP_BITS) - first).to_array()])
    }

    /// The cells of a range of at most three on each axis, as a mask of `offsets`.
    #[inline(always)]
    fn nearby(more: [u64; 4]) -> Option<u32> {
        const ROWS: [[u32; 3]; 3] = [[0o1, 0o3, 0o7], [0o1, 0o11, 0o111], [0o1, 0o1_001, 0o1_001_001]];
        Some(ROWS[0].get(more[0] as usize)? * ROWS[1].get(more[1] as usize)? * ROWS[2].get(more[2] as usize)?)
    }

    /// Appends at least the ids of the boxes that overlap `aabb`.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, aabb: &Aabb<f64>, out: &mut Candidates) {
        let [low, high] = self.steps(simd, aabb);
        let Some([first, more]) = self.cells([low, high]) else { return };
        let (high, width) = (bits(high), short_width(low, high));
        let query =
            [[high[0] as u16, width[0] as u16], [high[1] as u16, width[1] as u16], [high[2] as u16, width[2] as u16]];
        let Some(mut cells) = Self::nearby(more.map(|more| more.min(3))).filter(|_| self.hash.mask > 0) else {
            return self.search_far(first, more, query, out);
        };
        out.reserve(27 * LANES);
        let (base, buckets, ids, mut len, mut chained) =
            (self.head(first), &self.buckets[..], &mut out.ids[..], out.len, 0);
        let (mut hits, mut found) = ([(0, 0); 32], 0);
        let all = cells;
        while cells != 0 {
            let head = (base + self.offsets[cells.trailing_zeros() as usize % 32]) & self.hash.mask;
            let bucket = &buckets[head as usize];
            let mask = bucket.overlaps(simd, query);
            hits[found % 32] = (head, mask);
            found += usize::from(mask != 0);
            chained |= bucket.ids[SLOTS];
            cells &= cells - 1;
        }
        for &(head, mask) in &hits[..found] {
            len += compress(simd, &buckets[head as usize].ids, mask, &mut ids[len..]);
        }
        out.len = len;
        if chained != 0 {
            self.search_overflow(base, all, query, out);
        }
    }

    #[inline(never)]
    fn search_overflow(&self, base: u32, mut cells: u32, query: Query, out: &mut Candidates) {
        while cells != 0 {
            let next = self.buckets[((base + self.offsets[cells.trailing_zeros() as usize]) & self.hash.mask) as usize]
                .ids[SLOTS];
            if next != 0 {
                dispatch!(simd => self.search_chain(simd, next, query, out));
            }
            cells &= cells - 1;
        }
    }

    #[inline(never)]
    fn search_far(&self, first: [u64; 4], more: [u64; 4], query: Query, out: &mut Candidates) {
        dispatch!(simd => {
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
        let Some([first, more]) = self.cells(self.steps(simd, aabb)) else { return };
        let (base, mut cells) = (self.head(first), Self::nearby(more.map(|more| more.min(2))).unwrap_or(0));
        while cells != 0 {
            let head = (base + self.offsets[cells.trailing_zeros() as usize % 32]) & self.hash.mask;
            let bucket = self.buckets.as_ptr().wrapping_add(head as usize).cast::<[u8; 64]>();
            (0..4).for_each(|line| prefetch(bucket.wrapping_add(line)));
            cells &= cells - 1;
        }
    }
}

#[inline(always)]
fn bits<S: Simd>(steps: f64x4<S>) -> u64x4<S> {
    steps.bitcast()
}

/// In the low bits. The largest width overlaps everything.
#[inline(always)]
fn short_width<S: Simd>(low: f64x4<S>, high: f64x4<S>) -> u64x4<S> {
    bits((high - low).min(f64::from(u16::MAX)) + f64::ROUNDER)
}
