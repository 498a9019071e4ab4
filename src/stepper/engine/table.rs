//! A hashed grid of boxes of about one size, which move one at a time.
//!
//! It bins by min corner under the grid's linear hash, but keeps its boxes in buckets, not in one
//! sorted array. Boxes are cut down to 16-bit coordinates that wrap every 256 cells. That and
//! hash collisions only add candidates, and the stepper can stand both those and repeats.

use crate::geometry::Aabb;
use crate::grid::index::{CellHash, Planner};
use crate::support::buffer;
use crate::support::math::{Vec3, max, min};
use crate::support::simd::{LANES, SetLanes, compress, first_lanes, prefetch};
use alloc::vec::Vec;
use fearless_simd::{prelude::*, u16x16};

const STEP_BITS: u32 = 8;
/// The last lane of a bucket holds its bookkeeping.
const SLOTS: usize = LANES - 1;
const LOAD: f64 = 7.5;
/// Up to this many boxes are kept in one chain of buckets.
const FEW: usize = 4 * SLOTS;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(128))]
struct Bucket {
    /// The last id is the next bucket of the chain, or 0.
    ids: [u32; LANES],
    min: [[u16; LANES]; 3],
    /// The last width along x is the mask of the slots in use.
    width: [[u16; LANES]; 3],
}

/// Where a box is kept.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    head: u32,
    bucket: u32,
    lane: u8,
}

/// A growing list of ids with a block of room at its end.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    ids: Vec<u32>,
    len: usize,
}

impl Candidates {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn ids(&self) -> &[u32] {
        &self.ids[..self.len]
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
    extremes: [[i64; 3]; 3],
    pub len: usize,
    /// `len` when the cells were chosen.
    fitted_len: usize,
    /// Changes until the cells are chosen again.
    credit: isize,
}

impl Table {
    /// An empty table for boxes up to about `size`, with cells that suit those of `members`.
    pub fn fitted(size: f64, members: &[u32], box_of: &impl Fn(u32) -> Aabb<f64>) -> Self {
        let (mut edge, mut hash) = (size, CellHash { strides: [0; 2], mask: 0 });
        if members.len() > FEW {
            let mut planner = Planner::default();
            let cells: Vec3;
            (edge, cells) = planner.cubes(members.len(), |at| box_of(members[at]), size / 16.0, LOAD);
            let wanted = (cells.product() as usize).clamp(members.len() / 8, members.len() / 4);
            hash = CellHash::new(cells.into(), Planner::most_buckets(wanted));
        }
        let mut buckets = Vec::with_capacity(hash.buckets() + hash.buckets() / 8);
        buckets.resize(hash.buckets(), Bucket::default());
        let scale = f64::from(1 << STEP_BITS) / max(edge, 1e-290);
        let credit = 32 * members.len() as isize + 1024;
        Self { buckets, hash, scale, extremes: [[i64::MAX; 3], [i64::MIN; 3], [0; 3]], len: 0, fitted_len: members.len(), credit }
    }

    /// Whether the boxes have changed enough that choosing the cells again is worth its cost.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.credit < 0 || self.len > 2 * self.fitted_len + FEW || 4 * self.len + FEW < self.fitted_len
    }

    pub fn members(&self) -> Vec<u32> {
        self.buckets.iter().flat_map(|bucket| SetLanes(bucket.width[0][SLOTS].into()).map(|lane| bucket.ids[lane])).collect()
    }

    #[inline(always)]
    fn steps(&self, point: &[f64; 3]) -> [i64; 3] {
        // Any monotone rounding will do.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        const RANGE: f64 = (1u64 << 50) as f64;
        let step = |x: f64| (min(max(x * self.scale, -RANGE), RANGE) + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64;
        [step(point[0]), step(point[1]), step(point[2])]
    }

    #[inline(always)]
    fn head(&self, [x, y, z]: [i64; 3]) -> u32 {
        self.hash.of([x as u32, y as u32, z as u32])
    }

    /// Adds a box, or moves the one that is in `slot`.
    #[inline(always)]
    pub fn put(&mut self, id: u32, aabb: &Aabb<f64>, slot: Option<Slot>) -> Slot {
        let (low, high) = (self.steps(&aabb.min), self.steps(&aabb.max));
        let head = self.head([low[0] >> STEP_BITS, low[1] >> STEP_BITS, low[2] >> STEP_BITS]);
        let slot = match slot {
            Some(slot) if slot.head == head => slot,
            _ => {
                slot.inspect(|&slot| self.remove(slot));
                self.claim(head, id)
            }
        };
        let (bucket, lane) = (&mut self.buckets[slot.bucket as usize], slot.lane as usize % LANES);
        for a in 0..3 {
            bucket.min[a][lane] = low[a] as u16;
            bucket.width[a][lane] = (high[a] - low[a]).min(u16::MAX.into()) as u16;
            self.extremes[0][a] = self.extremes[0][a].min(low[a]);
            self.extremes[1][a] = self.extremes[1][a].max(low[a]);
            self.extremes[2][a] = self.extremes[2][a].max(high[a] - low[a]);
        }
        self.credit -= 1;
        slot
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
        Slot { head, bucket: at as u32, lane: lane as u8 }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        self.buckets[slot.bucket as usize].width[0][SLOTS] &= !(1 << slot.lane);
        self.len -= 1;
        // An emptied second bucket is unlinked, so that a passing crowd does not slow its cell.
        if slot.bucket != slot.head && self.buckets[slot.head as usize].ids[SLOTS] == slot.bucket {
            let Bucket { ids, width, .. } = &self.buckets[slot.bucket as usize];
            if width[0][SLOTS] == 0 {
                self.buckets[slot.head as usize].ids[SLOTS] = ids[SLOTS];
                self.credit -= 256;
            }
        }
    }

    /// The first and last cell that can hold a box that overlaps `low..=high`.
    #[inline(always)]
    fn cells(&self, low: [i64; 3], high: [i64; 3]) -> Option<[[i64; 3]; 2]> {
        let ([least, greatest, widest], mut cells, mut apart) = (self.extremes, [[0; 3]; 2], false);
        for a in 0..3 {
            let (from, to) = ((low[a] - widest[a]).max(least[a]), high[a].min(greatest[a]));
            apart |= from > to;
            (cells[0][a], cells[1][a]) = (from >> STEP_BITS, to >> STEP_BITS);
        }
        (!apart).then_some(cells)
    }

    /// Appends at least the ids of the boxes that overlap `aabb`.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, aabb: &Aabb<f64>, out: &mut Candidates) {
        let (low, high) = (self.steps(&aabb.min), self.steps(&aabb.max));
        let Some([first, last]) = self.cells(low, high) else { return };
        let mut query = [[u16x16::simd_from(simd, 0); 2]; 3];
        for a in 0..3 {
            query[a] = [u16x16::simd_from(simd, high[a] as u16), u16x16::simd_from(simd, (high[a] - low[a]).min(u16::MAX.into()) as u16)];
        }
        let count = |a: usize| (last[a] - first[a] + 1).min(1 << 20) as u64;
        if count(0) * count(1) * count(2) >= self.hash.buckets() as u64 {
            for head in 0..self.hash.buckets() {
                self.search_chain(simd, head, &query, out);
            }
            return;
        }
        // One flat loop has one unpredictable exit, where three nested ones would have many.
        let mut cell = first;
        for _ in 0..count(0) * count(1) * count(2) {
            self.search_chain(simd, self.head(cell) as usize, &query, out);
            let (row_ends, slab_ends) = (cell[0] == last[0], (cell[0] == last[0]) & (cell[1] == last[1]));
            cell[0] = core::hint::select_unpredictable(row_ends, first[0], cell[0] + 1);
            cell[1] = core::hint::select_unpredictable(slab_ends, first[1], cell[1] + i64::from(row_ends));
            cell[2] += i64::from(slab_ends);
        }
    }

    #[inline(always)]
    fn search_chain<S: Simd>(&self, simd: S, mut at: usize, query: &[[u16x16<S>; 2]; 3], out: &mut Candidates) {
        loop {
            let bucket = &self.buckets[at];
            let mut mask = u32::from(bucket.width[0][SLOTS]);
            for (a, &[high, width]) in query.iter().enumerate() {
                let past = high - u16x16::simd_from(simd, bucket.min[a]);
                mask &= past.simd_le(width.saturating_add(u16x16::simd_from(simd, bucket.width[a]))).to_bitmask() as u32;
            }
            if out.ids.len() < out.len + LANES {
                out.ids.resize(2 * out.len + 4 * LANES, 0);
            }
            out.len += compress(simd, &bucket.ids, mask, &mut out.ids[out.len..]);
            at = bucket.ids[SLOTS] as usize;
            if at == 0 {
                return;
            }
        }
    }

    /// Starts loading the buckets around a box.
    #[inline(always)]
    pub fn prefetch(&self, aabb: &Aabb<f64>) {
        let Some([first, last]) = self.cells(self.steps(&aabb.min), self.steps(&aabb.max)) else { return };
        for corner in 0..8 {
            let cell = core::array::from_fn(|a| if corner >> a & 1 == 0 { first[a] } else { last[a] });
            let bucket = self.buckets.as_ptr().wrapping_add(self.head(cell) as usize).cast::<[u8; 64]>();
            (0..4).for_each(|line| prefetch(bucket.wrapping_add(line)));
        }
    }
}
