//! Which cell a box is in.
//!
//! A box is binned by its min corner, and *fits* if its max corner is at most one cell further on
//! each axis, as computed. The cell function is monotone, so two fitting boxes that overlap are
//! at most one cell apart. No tolerance is involved, at any distance from the origin.

use super::hash::CellHash;
use crate::geometry::{Aabb, Scalar};
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::{Block, transpose};
use crate::support::math::{max, min};
use crate::support::simd::{LANES, dispatch, first_lanes, set_lanes};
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

/// Where the boxes of a block are, and which neighbours each must look at.
pub(crate) struct Placement<S: Simd> {
    pub buckets: u32x16<S>,
    /// By axis, the lanes that reach into the next cell.
    pub ahead: [u32; 3],
    /// By axis, the lanes that a box from the previous cell could reach.
    pub behind: [u32; 3],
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
    fn buckets_of<S: Simd>(&self, simd: S, [x, y, z]: &[[T; LANES]; 3]) -> u32x16<S> {
        let CellHash { strides, mask } = self.hash;
        (T::low_bits_of(simd, x) + T::low_bits_of(simd, y) * strides[0] + T::low_bits_of(simd, z) * strides[1]) & mask
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, block: Block<T>, overhang: &[T; 3]) -> Placement<S> {
        let width = T::Wide::<S>::LEN;
        let (mut rounded, mut ahead, mut behind) = ([[T::NIL; LANES]; 3], [0; 3], [0; 3]);
        for a in 0..3 {
            for part in 0..LANES / width {
                let at = part * width;
                let low = T::Wide::<S>::from_slice(simd, &block[a][at..at + width]) * self.scale[a];
                let high = T::Wide::<S>::from_slice(simd, &block[a + 3][at..at + width]) * self.scale[a];
                let cell = low + T::ROUNDER;
                cell.store_slice(&mut rounded[a][at..at + width]);
                ahead[a] |= ((high + T::ROUNDER).simd_gt(cell).to_bitmask() as u32) << at;
                let reachable = (low - (cell - T::ROUNDER)).simd_le(T::Wide::<S>::simd_from(simd, overhang[a]));
                behind[a] |= (reachable.to_bitmask() as u32) << at;
            }
        }
        Placement { buckets: self.buckets_of(simd, &rounded), ahead, behind }
    }

    /// Sets each proxy's bucket, which is the bucket count if it does not fit.
    pub fn assign(&self, proxies: &mut [Proxy<T>]) -> Cover<T> {
        dispatch!(simd => self.assign_with(simd, proxies))
    }

    #[inline(always)]
    fn assign_with<S: Simd>(&self, simd: S, proxies: &mut [Proxy<T>]) -> Cover<T> {
        let mut extremes = [[T::Wide::<S>::simd_from(simd, -T::LARGEST); 3]; 3];
        let (blocks, tail) = proxies.as_chunks_mut::<LANES>();
        for block in blocks {
            self.assign_block(simd, block, &mut extremes);
        }
        if let Some(&first) = tail.first() {
            let mut block = [first; LANES];
            block[..tail.len()].copy_from_slice(tail);
            self.assign_block(simd, &mut block, &mut extremes);
            tail.copy_from_slice(&block[..tail.len()]);
        }
        let mut cover = Cover { bounds: Aabb::empty(), overhang: [-T::one(); 3] };
        for (a, [low, high, overhang]) in extremes.iter().enumerate() {
            for lane in 0..T::Wide::<S>::LEN {
                cover.bounds.min[a] = min(-low[lane], cover.bounds.min[a]);
                cover.bounds.max[a] = max(high[lane], cover.bounds.max[a]);
                cover.overhang[a] = max(overhang[lane], cover.overhang[a]);
            }
        }
        cover
    }

    /// `extremes` holds, by axis, the greatest negated min, max and overhang of the boxes that fit.
    #[inline(always)]
    fn assign_block<S: Simd>(&self, simd: S, proxies: &mut [Proxy<T>; LANES], extremes: &mut [[T::Wide<S>; 3]; 3]) {
        let width = T::Wide::<S>::LEN;
        let coords = transpose(
            simd,
            #[inline(always)]
            |lane| &proxies[lane].aabb,
        );
        let (one, range) = (T::Wide::<S>::simd_from(simd, T::one()), T::Wide::<S>::simd_from(simd, T::CELL_RANGE));
        let lowest = T::Wide::<S>::simd_from(simd, -T::LARGEST);
        let (mut rounded, mut fitting) = ([[T::NIL; LANES]; 3], 0);
        for part in 0..LANES / width {
            let at = part * width;
            let (mut fits, mut found) = (one.simd_eq(one), [[lowest; 3]; 3]);
            for a in 0..3 {
                let low = T::Wide::<S>::from_slice(simd, &coords[a][at..at + width]);
                let high = T::Wide::<S>::from_slice(simd, &coords[a + 3][at..at + width]);
                let (scaled_low, scaled_high) = (low * self.scale[a], high * self.scale[a]);
                let (first, last) = (scaled_low + T::ROUNDER, scaled_high + T::ROUNDER);
                first.store_slice(&mut rounded[a][at..at + width]);
                fits = fits & scaled_low.abs().simd_le(range) & (last - first).simd_le(one);
                found[a] = [-low, high, scaled_high - (first - (T::ROUNDER - T::one()))];
            }
            if !fits.all_true() {
                for value in found.as_flattened_mut() {
                    *value = fits.select(*value, lowest);
                }
            }
            for (extreme, value) in extremes.as_flattened_mut().iter_mut().zip(found.as_flattened()) {
                *extreme = extreme.max(*value);
            }
            fitting |= (fits.to_bitmask() as u32) << at;
        }
        for (proxy, bucket) in proxies.iter_mut().zip(self.buckets_of(simd, &rounded).to_array()) {
            proxy.set_bucket(bucket);
        }
        for lane in set_lanes(!fitting & first_lanes(LANES)) {
            proxies[lane].set_bucket(self.hash.mask + 1);
        }
    }
}
