//! A block of boxes in 16-bit coordinates, and its test.

use crate::support::simd::LANES;
use fearless_simd::{prelude::*, u16x16};

/// The last lane of a bucket holds its bookkeeping.
pub(super) const SLOTS: usize = LANES - 1;

/// A box's max corner and width on each axis.
pub(super) type Query = [[u16; 2]; 3];

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(128))]
pub(super) struct Bucket {
    /// The last id is the next bucket of the chain, or 0.
    pub ids: [u32; LANES],
    pub min: [[u16; LANES]; 3],
    /// The last width along x is the mask of the slots in use.
    pub width: [[u16; LANES]; 3],
}

impl Bucket {
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, query: Query) -> u32 {
        // How far the query's max is past the box's min, beyond what their widths allow.
        let mut excess = u16x16::simd_from(simd, 0);
        for (a, [high, width]) in query.into_iter().enumerate() {
            let past = u16x16::simd_from(simd, high) - u16x16::simd_from(simd, self.min[a]);
            excess |= past.saturating_sub(u16x16::simd_from(simd, self.width[a]).saturating_add(width));
        }
        excess.simd_eq(0).to_bitmask() as u32 & u32::from(self.width[0][SLOTS])
    }
}
