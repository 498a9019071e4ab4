//! Which cell a box is in.
//!
//! A box is binned by its min corner, and *fits* if its max corner is at most one cell further on
//! each axis, as computed. The cell function is monotone, so two fitting boxes that overlap are
//! at most one cell apart. No tolerance is involved, at any distance from the origin.

use super::hash::CellHash;
use crate::geometry::{Aabb, Scalar};
use crate::spatial::proxy::Proxy;
use crate::support::math::{max, min};
use crate::support::simd::{LANES, dispatch, set_lanes};
use core::array::from_fn;
use fearless_simd::{prelude::*, u32x16};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice<T> {
    /// Cells per unit of length. Cell `c` is centred on `c / scale`.
    pub scale: [T; 3],
    pub hash: CellHash,
}

/// What the boxes of a level cover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cover<T> {
    pub bounds: Aabb<T>,
    /// How far any box reaches into the cell after its own, from -0.5 to 0.5 about that cell's
    /// centre, or less if none does.
    pub overhang: [T; 3],
}

impl<T: Scalar> Cover<T> {
    pub fn merge(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            overhang: from_fn(|a| max(self.overhang[a], other.overhang[a])),
        }
    }
}

impl<T: Scalar> Lattice<T> {
    pub fn new(edges: [f64; 3], hash: CellHash) -> Self {
        let limit = 0.25 / T::SMALLEST_NORMAL;
        Self { scale: edges.map(|edge| T::narrow((1.0 / edge).clamp(1.0 / limit, limit))), hash }
    }

    pub fn edges(&self) -> [f64; 3] {
        self.scale.map(|scale| 1.0 / scale.widen())
    }

    /// The cell of a coordinate within range, and the coordinate's offset from its centre.
    #[inline(always)]
    pub fn locate(&self, axis: usize, x: T) -> (i64, T) {
        let scaled = x * self.scale[axis];
        let cell = scaled + T::ROUNDER;
        (cell.rounded_off(), scaled - (cell - T::ROUNDER))
    }

    #[inline(always)]
    pub fn bucket(&self, cell: [i64; 3]) -> u32 {
        let bias = T::ROUNDER.low_bits();
        self.hash.of([
            bias.wrapping_add(cell[0] as u32),
            bias.wrapping_add(cell[1] as u32),
            bias.wrapping_add(cell[2] as u32),
        ])
    }

    #[inline(always)]
    pub fn buckets_of<S: Simd>(&self, simd: S, [x, y, z]: &[[T; LANES]; 3]) -> u32x16<S> {
        let CellHash { strides, mask } = self.hash;
        (T::low_bits_of(simd, x) + T::low_bits_of(simd, y) * strides[0] + T::low_bits_of(simd, z) * strides[1]) & mask
    }

    /// Writes each proxy's bucket, which is the bucket count if it does not fit.
    pub fn assign(&self, proxies: &[Proxy<T>], buckets: &mut [u32]) -> Cover<T> {
        debug_assert_eq!(proxies.len(), buckets.len());
        dispatch!(narrow simd => self.assign_with(simd, proxies, buckets))
    }

    #[inline(always)]
    fn assign_with<S: Simd>(self, simd: S, proxies: &[Proxy<T>], buckets: &mut [u32]) -> Cover<T> {
        let mut extremes = [[T::LARGEST, -T::LARGEST, -T::one()].map(|start| T::Eight::<S>::splat(simd, start)); 3];
        let ((blocks, tail), (outs, tail_out)) = (proxies.as_chunks(), buckets.as_chunks_mut());
        for (block, out) in blocks.iter().zip(outs) {
            self.assign_block(simd, block, out, &mut extremes);
        }
        if let Some(&first) = tail.first() {
            let (mut block, mut out) = ([first; LANES], [0; LANES]);
            block[..tail.len()].copy_from_slice(tail);
            self.assign_block(simd, &block, &mut out, &mut extremes);
            tail_out.copy_from_slice(&out[..tail.len()]);
        }
        let mut cover = Cover { bounds: Aabb::empty(), overhang: [-T::one(); 3] };
        for (a, [low, high, overhang]) in extremes.iter().enumerate() {
            for lane in 0..8 {
                cover.bounds.min[a] = min(low[lane], cover.bounds.min[a]);
                cover.bounds.max[a] = max(high[lane], cover.bounds.max[a]);
                cover.overhang[a] = max(overhang[lane], cover.overhang[a]);
            }
        }
        cover
    }

    /// `extremes` holds, by axis, the least min, the greatest max and the greatest overhang of the boxes that fit.
    #[inline(always)]
    fn assign_block<S: Simd>(
        &self,
        simd: S,
        proxies: &[Proxy<T>; LANES],
        buckets: &mut [u32; LANES],
        extremes: &mut [[T::Eight<S>; 3]; 3],
    ) {
        let (one, range) = (T::Eight::<S>::splat(simd, T::one()), T::Eight::<S>::splat(simd, T::CELL_RANGE));
        let (mut rounded, mut misfits) = ([[T::NIL; LANES]; 3], 0);
        for (half, [a, b, c, d, e, f, g, h]) in proxies.as_chunks().0.iter().enumerate() {
            let coords =
                T::transposed(simd, [&a.lanes, &b.lanes, &c.lanes, &d.lanes, &e.lanes, &f.lanes, &g.lanes, &h.lanes]);
            let (mut fits, mut found) = (one.simd_eq(one), *extremes);
            for a in 0..3 {
                let (low, high) =
                    (T::Eight::<S>::from_slice(simd, &coords[a]), T::Eight::<S>::from_slice(simd, &coords[a + 3]));
                let (scaled_low, scaled_high) = (low * self.scale[a], high * self.scale[a]);
                let (first, last) = (scaled_low + T::ROUNDER, scaled_high + T::ROUNDER);
                first.store_slice(&mut rounded[a][8 * half..][..8]);
                fits = fits & scaled_low.abs().simd_le(range) & (last - first).simd_le(one);
                found[a] = [low, high, scaled_high - (first - (T::ROUNDER - T::one()))];
            }
            if !fits.all_true() {
                misfits |= (!fits.to_bitmask() as u32 & 0xff) << (8 * half);
                for (value, extreme) in found.as_flattened_mut().iter_mut().zip(extremes.as_flattened()) {
                    *value = fits.select(*value, *extreme);
                }
            }
            for ([low, high, overhang], found) in extremes.iter_mut().zip(found) {
                (*low, *high, *overhang) = (low.min(found[0]), high.max(found[1]), overhang.max(found[2]));
            }
        }
        self.buckets_of(simd, &rounded).store_array(buckets);
        for lane in set_lanes(misfits) {
            buckets[lane] = self.hash.mask + 1;
        }
    }
}
