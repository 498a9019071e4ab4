//! Run-time choice of instruction set, and lane helpers.
//!
//! Kernels work on blocks of [`LANES`] whatever the register width, so every instruction set gives
//! the same output in the same order. Everything that a kernel calls under `dispatch!` must be
//! `#[inline(always)]`, or it is compiled for the baseline and runs many times slower.

use fearless_simd::{Level, mask32x8, prelude::*, u32x8, u32x16};

pub(crate) const LANES: usize = 16;

#[inline]
pub(crate) fn level() -> Level {
    let best = Level::try_detect().unwrap_or(Level::baseline());
    #[cfg(all(feature = "internals", target_arch = "x86_64"))]
    let best = match WIDEST.load(core::sync::atomic::Ordering::Relaxed) {
        ..256 => best.as_sse2().map_or(best, Simd::level),
        256..512 => best.as_avx2().map_or(best, Simd::level),
        _ => best,
    };
    best
}

/// Runs the expression with the token of the best instruction set.
///
/// Each set is another copy to compile. So SSE4.2 shares the SSE2 kernels, and code that fills no
/// more than 256 bits says `narrow` and shares the AVX2 ones with AVX-512.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! dispatch {
    (@below_avx512 $level:expr, $simd:pat => $kernel:expr) => {
        if let Some(token) = $level.as_avx2() {
            dispatch!(@with token, $simd => $kernel)
        } else {
            let token = fearless_simd::Level::baseline().as_sse2().expect("the target has SSE2");
            dispatch!(@with token, $simd => $kernel)
        }
    };
    (@with $token:ident, $simd:pat => $kernel:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $kernel)
    }};
    (narrow $simd:pat => $kernel:expr) => {
        dispatch!(@below_avx512 $crate::support::simd::level(), $simd => $kernel)
    };
    ($simd:pat => $kernel:expr) => {{
        let level = $crate::support::simd::level();
        if let Some(token) = level.as_avx512() {
            dispatch!(@with token, $simd => $kernel)
        } else {
            dispatch!(@below_avx512 level, $simd => $kernel)
        }
    }};
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
macro_rules! dispatch {
    (narrow $simd:pat => $kernel:expr) => {
        dispatch!($simd => $kernel)
    };
    ($simd:pat => $kernel:expr) => {
        fearless_simd::dispatch!($crate::support::simd::level(), $simd => $kernel)
    };
}

/// Like `dispatch!`, with the instruction set that every machine of the target has. It costs no
/// call, so it suits a few instructions in the middle of scalar code.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! baseline {
    ($simd:pat => $kernel:expr) => {{
        let $simd = fearless_simd::Level::baseline().as_sse2().expect("the target has SSE2");
        $kernel
    }};
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
macro_rules! baseline {
    ($simd:pat => $kernel:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $kernel)
    };
}

pub(crate) use {baseline, dispatch};

/// In bits. Tests lower it, to run each instruction set in turn.
#[cfg(feature = "internals")]
pub(crate) static WIDEST: core::sync::atomic::AtomicU16 = core::sync::atomic::AtomicU16::new(u16::MAX);

/// A mask of the first `count` lanes, or of all of them.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u32 {
    (1 << count.min(LANES)) - 1
}

#[inline(always)]
pub(crate) fn lanes_at<E>(array: &[E], at: usize) -> &[E; LANES] {
    array[at..at + LANES].try_into().expect("the slice is one block long")
}

/// The bits set in a mask, lowest first.
#[derive(Clone)]
pub(crate) struct SetBits(pub u64);

/// A bit for each of up to 64 values that passes. Where few do and it is a coin toss which, this is
/// faster than a branch for each, or than a store whose address depends on the last test.
#[inline(always)]
pub(crate) fn passing<V>(values: impl DoubleEndedIterator<Item = V>, mut passes: impl FnMut(V) -> bool) -> SetBits {
    let mut bits = 0;
    for value in values.rev() {
        bits = bits << 1 | u64::from(passes(value));
    }
    SetBits(bits)
}

/// The lanes set in a mask, lowest first.
#[inline(always)]
pub(crate) fn set_lanes(mask: u32) -> SetBits {
    SetBits(mask.into())
}

impl Iterator for SetBits {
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
    debug_assert_eq!(mask >> LANES, 0);
    let out = &mut out[..LANES];
    if S::u32s::LEN < 8 {
        // Narrow instruction sets have no shuffle that beats a loop.
        let mut count = 0;
        for lane in set_lanes(mask) {
            out[count % LANES] = values[lane];
            count += 1;
        }
        return count;
    } else if S::u32s::LEN == LANES {
        let keep = S::mask32s::from_bitmask(simd, mask.into());
        S::u32s::from_slice(simd, values).compress(keep).store_slice(out);
        return mask.count_ones() as usize;
    }
    let mut count = 0;
    for at in (0..LANES).step_by(8) {
        let bits = (mask >> at) as u8;
        compress_eight(simd, u32x8::from_slice(simd, &values[at..at + 8]), bits)
            .store_slice(&mut out[count..count + 8]);
        count += bits.count_ones() as usize;
    }
    count
}

/// Like `compress`, for the offsets from `first` on.
#[inline(always)]
pub(crate) fn offsets_of<S: Simd>(simd: S, first: usize, mask: u32, out: &mut [u32]) -> usize {
    if S::u32s::LEN != 8 {
        return compress(simd, &counting_from(simd, first as u32), mask, out);
    }
    let (out, mut count) = (&mut out[..LANES], 0);
    for at in [0, 8] {
        let bits = (mask >> at) as u8;
        let lanes = compress_eight(simd, u32x8::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7]), bits);
        (lanes + (first as u32 + at)).store_slice(&mut out[count..count + 8]);
        count += bits.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn compress_eight<S: Simd>(simd: S, values: u32x8<S>, mask: u8) -> u32x8<S> {
    // The portable form goes from bits to a vector and back, to look up the same table.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use core::arch::x86_64::{__m256i, _mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_epi32};
        static SET_LANES: [i64; 256] = {
            let (mut table, mut at) = ([0; 256], 256 * 8);
            while at > 0 {
                at -= 1;
                if (at / 8) >> (at % 8) & 1 != 0 {
                    table[at / 8] = table[at / 8] << 8 | (at % 8) as i64;
                }
            }
            table
        };
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(avx2: Avx2, values: __m256i, lanes: i64) -> __m256i {
                _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(lanes)))
            }
        );
        return permute(avx2, values.into(), SET_LANES[usize::from(mask)]).simd_into(simd);
    }
    values.compress(mask32x8::from_bitmask(simd, mask.into()))
}

/// `start`, `start + 1` and so on.
#[inline(always)]
pub(crate) fn counting_from<S: Simd>(simd: S, start: u32) -> [u32; LANES] {
    (u32x16::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + start).to_array()
}

/// The lanes whose value exceeds `bound`.
#[inline(always)]
pub(crate) fn above<S: Simd>(simd: S, values: &[u32; LANES], bound: u32) -> u32 {
    lanes_where(
        simd,
        values,
        #[inline(always)]
        |lanes| lanes.simd_gt(bound).to_bitmask(),
    )
}

/// The lanes that have this value.
#[inline(always)]
pub(crate) fn equal<S: Simd>(simd: S, values: &[u32; LANES], value: u32) -> u32 {
    lanes_where(
        simd,
        values,
        #[inline(always)]
        |lanes| lanes.simd_eq(value).to_bitmask(),
    )
}

#[inline(always)]
fn lanes_where<S: Simd>(simd: S, values: &[u32; LANES], test: impl Fn(S::u32s) -> u64) -> u32 {
    let width = S::u32s::LEN;
    let mut mask = 0;
    for part in 0..LANES / width {
        mask = join_bits(mask, test(S::u32s::from_slice(simd, &values[part * width..][..width])), part * width);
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
    let size = size_of::<E>().clamp(1, 256);
    for line in 0..size.div_ceil(64) {
        prefetch(address.cast::<u8>().wrapping_add(64 * line));
    }
    prefetch(address.cast::<u8>().wrapping_add(size - 1));
}

/// Gives the elements of a slice that is mostly read in order. It fetches a page ahead, which the hardware won't.
#[inline(always)]
pub(crate) fn reading_ahead<'a, E>(elements: &'a [E]) -> impl Fn(usize) -> &'a E + Copy {
    #[inline(always)]
    move |at| {
        let later = elements.as_ptr().wrapping_add(at).cast::<u8>().wrapping_add(4096);
        (0..size_of::<E>().min(256)).step_by(64).for_each(|line| prefetch(later.wrapping_add(line)));
        &elements[at]
    }
}

/// Gives a closure a place where `#[inline(always)]` may be written on it.
#[inline(always)]
pub(crate) fn inlined<F>(closure: F) -> F {
    closure
}

/// Adds the bits of the lanes from `at` on to a block's mask. Parts must come in order.
#[inline(always)]
pub(crate) fn join_bits(mask: u32, bits: u64, at: usize) -> u32 {
    // As a plain shift and or, the compiler packs the two vectors together first, which is slower.
    if at == 0 { bits as u32 } else { (mask.rotate_right(at as u32) | bits as u32).rotate_left(at as u32) }
}
