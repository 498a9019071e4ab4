//! Run-time choice of instruction set, and lane helpers.
//!
//! Kernels work on blocks of [`LANES`] whatever the register width, so every instruction set gives
//! the same output in the same order. Everything that a kernel calls under `dispatch!` must be
//! `#[inline(always)]`, or it is compiled for the baseline and runs many times slower.

use fearless_simd::{Level, prelude::*, u32x16};

pub(crate) const LANES: usize = 16;

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = *FORCED.read().unwrap() {
        return level;
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(test)]
pub(crate) static FORCED: std::sync::RwLock<Option<Level>> = std::sync::RwLock::new(None);

/// A mask of the first `count` lanes, or of all of them.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u32 {
    (1 << count.min(LANES)) - 1
}

#[inline(always)]
pub(crate) fn lanes_at<E>(column: &[E], at: usize) -> &[E; LANES] {
    column[at..at + LANES].try_into().expect("the slice is one block long")
}

/// The lanes set in a mask, lowest first.
pub(crate) struct SetLanes(pub u32);

impl Iterator for SetLanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// Packs the lanes in `mask` into the front of `out` and counts them. Overwrites a whole block.
#[inline(always)]
pub(crate) fn compress<S: Simd>(simd: S, values: &[u32; LANES], mask: u32, out: &mut [u32]) -> usize {
    let (width, out) = (S::u32s::LEN, &mut out[..LANES]);
    let mut count = 0;
    if width < 8 {
        // Narrow instruction sets have no shuffle that beats a loop.
        for lane in SetLanes(mask) {
            out[count % LANES] = values[lane];
            count += 1;
        }
        return count;
    }
    for part in 0..LANES / width {
        let bits = mask >> (part * width) & first_lanes(width);
        let keep = S::mask32s::from_bitmask(simd, bits.into());
        let lanes = S::u32s::from_slice(simd, &values[part * width..][..width]);
        lanes.compress(keep).store_slice(&mut out[count..count + width]);
        count += bits.count_ones() as usize;
    }
    count
}

/// `start`, `start + 1` and so on.
#[inline(always)]
pub(crate) fn counting_from<S: Simd>(simd: S, start: u32) -> [u32; LANES] {
    (u32x16::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + start).to_array()
}

/// The lanes whose value exceeds `bound`.
#[inline(always)]
pub(crate) fn above<S: Simd>(simd: S, values: &[u32; LANES], bound: u32) -> u32 {
    let width = S::u32s::LEN;
    let mut mask = 0;
    for part in 0..LANES / width {
        let lanes = S::u32s::from_slice(simd, &values[part * width..][..width]);
        mask |= (lanes.simd_gt(bound).to_bitmask() as u32) << (part * width);
    }
    mask
}

/// Starts loading a cache line, where the target has a way to ask. Any address is harmless.
#[inline(always)]
#[allow(unused_variables)]
pub(crate) fn prefetch<E>(address: *const E) {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            line(sse2, address.cast());
        }
    }
}

/// Like `prefetch`, for the first few lines of a larger value.
#[inline(always)]
pub(crate) fn prefetch_all<E>(address: *const E) {
    for offset in (0..size_of::<E>().min(256)).step_by(64) {
        prefetch(address.cast::<u8>().wrapping_add(offset));
    }
}
