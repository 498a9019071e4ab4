//! The rows that a short stretch of a path crosses, all found at once.
//!
//! Each of a block's lanes takes one row of a patch of four by four. It clips the stretch to that row, which
//! leaves a run of cells along x. Lengths are in cells from the patch's corner, so `f32` is enough.

use super::level::Level;
use crate::geometry::{Float, Scalar};
use crate::narrow_phase::slab::Interval;
use crate::spatial::probe::Path;
use crate::support::math::{max, min};
use crate::support::simd::LANES;
use fearless_simd::{f32x16, prelude::*, u32x16};

const PATCH: f32 = 4.0;
/// Each lane's row, along y and along z.
const ROWS: [[u32; LANES]; 2] =
    [[0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3], [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]];
const ROUNDER: f32 = <f32 as Float>::ROUNDER;
/// No longer than any table, so that a run wraps around once at most.
const LONGEST_RUN: f32 = 30.0;
/// In cells. It is far more than the rounding of `f32` within a patch, and far too little to cost time.
const PAD: f64 = 1e-3;
/// A path that moves less than this on an axis is taken to move this much, which `PAD` covers.
const LEAST_MOVE: f32 = 1e-6;

/// A path in cells. At time `t` it can touch the boxes of the cells from `start + t travel` to `width` past that.
pub(crate) struct Stride {
    start: [f64; 3],
    travel: [f64; 3],
    width: [f64; 3],
    /// The level's first and last cell.
    limits: [[f64; 3]; 2],
}

/// The runs of buckets of some lanes. A run may end past the table, and then goes on from its start.
pub(crate) struct Runs {
    pub lanes: u32,
    pub first: [u32; LANES],
    pub len: [u32; LANES],
}

impl Stride {
    #[inline(always)]
    pub fn new<T: Scalar>(level: &Level<T>, path: &Path<T>) -> Self {
        let mut stride = Self { start: [0.0; 3], travel: [0.0; 3], width: [0.0; 3], limits: [[0.0; 3]; 2] };
        for a in 0..3 {
            let in_cells = |x: T| x.widen() * level.lattice.scale[a].widen();
            let (from, to) = (in_cells(path.start.min[a]), in_cells(path.end.min[a]));
            let size = max(in_cells(path.start.max[a]) - from, in_cells(path.end.max[a]) - to);
            // A cell's boxes begin up to half a cell before its centre, and reach this far past it.
            let reach = max(1.0 + level.cover.overhang[a].widen(), 0.5);
            let pad = PAD + 8.0 * T::ROUNDOFF * (from.abs() + to.abs() + size + 2.0);
            (stride.start[a], stride.travel[a]) = (from - reach - pad, to - from);
            stride.width[a] = reach + 0.5 + size + 2.0 * pad;
            stride.limits[0][a] = level.first_cell[a] as f64;
            stride.limits[1][a] = level.lattice.locate(a, level.cover.bounds.max[a]).0 as f64;
        }
        stride
    }

    /// The time in which it moves by so many cells on any one axis.
    #[inline(always)]
    pub fn time_to_cross(&self, cells: [f64; 3]) -> f64 {
        let rate = |a: usize| self.travel[a].abs() * (1.0 / cells[a]);
        1.0 / max(max(rate(0), rate(1)), rate(2))
    }

    /// They hold at least the boxes that the path touches during `stretch`. `None` if it is too long or
    /// too thick for a patch.
    #[inline(always)]
    pub fn runs<S: Simd, T: Scalar>(&self, simd: S, level: &Level<T>, stretch: Interval) -> Option<Runs> {
        let (mut corner, mut last, mut start, mut travel, mut fits) = ([0; 3], [0.0; 3], [0.0; 3], [0.0; 3], true);
        for (a, most) in [LONGEST_RUN, PATCH, PATCH].into_iter().enumerate() {
            let [from, to] = [stretch.enter, stretch.exit].map(|time| self.start[a] + time * self.travel[a]);
            // As below, this rounds to whole cells.
            let within = |cell: f64| min(max(cell, self.limits[0][a]), self.limits[1][a]) + f64::ROUNDER;
            let (low, high) = (within(min(from, to) + 0.5), within(max(from, to) + self.width[a] - 0.5));
            (corner[a], last[a]) = (low.rounded_off(), (high - low) as f32);
            (start[a], travel[a]) = ((from - (low - f64::ROUNDER)) as f32, (to - from) as f32);
            // This also fails for a NaN, from a path that overflows in cells.
            fits &= (last[a] < most) & (f64::from(start[a].abs() + travel[a].abs()) + self.width[a] < 256.0);
        }
        if !fits {
            return None;
        }
        let splat = |x: f32| f32x16::simd_from(simd, x);
        let (mut enter, mut exit, mut lanes) = (splat(0.0), splat(1.0), u32::MAX);
        let mut buckets = u32x16::simd_from(simd, level.lattice.bucket(corner));
        for (a, rows) in [(1, &ROWS[0]), (2, &ROWS[1])] {
            let rows = u32x16::from_slice(simd, rows);
            let cell = (rows + ROUNDER.to_bits()).bitcast::<f32x16<S>>() - ROUNDER;
            let pace = 1.0 / max(travel[a].abs(), LEAST_MOVE).copysign(travel[a]);
            let (near, far) = ((cell - start[a]) * pace, (cell - (start[a] + self.width[a] as f32)) * pace);
            (enter, exit) = (enter.max(near.min(far)), exit.min(near.max(far)));
            lanes &= cell.simd_le(last[a]).to_bitmask() as u32;
            buckets += rows * level.lattice.hash.strides[a - 1];
        }
        let (from, to) = (enter * travel[0] + start[0], exit * travel[0] + start[0]);
        // Rounding to nearest from half a cell further in leaves whole cells, but for ties, which `PAD` covers.
        let low = (from.min(to) + 0.5).max(splat(0.0)) + ROUNDER;
        let high = (from.max(to) + (self.width[0] as f32 - 0.5)).min(splat(last[0])) + ROUNDER;
        lanes &= (enter.simd_le(exit) & low.simd_le(high)).to_bitmask() as u32;
        let (low, high) = (low.bitcast::<u32x16<S>>(), high.bitcast::<u32x16<S>>());
        let first = (buckets + low - ROUNDER.to_bits()) & level.lattice.hash.mask;
        Some(Runs { lanes, first: first.to_array(), len: (high - low + 1).to_array() })
    }
}
