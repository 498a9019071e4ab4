//! Eight rows of eight numbers, turned into columns.

use fearless_simd::{SimdFloatElement, f32x4, prelude::*};

/// In quarters, with vectors of four.
#[inline(always)]
pub(crate) fn by_fours<S: Simd, T: SimdFloatElement, V: SimdFloat<S, Element = T>>(
    simd: S,
    rows: [&[T; 8]; 8],
) -> [[T; 8]; 8] {
    let mut columns = [*rows[0]; 8];
    for row in [0, 4] {
        for column in [0, 4] {
            let (a, b) =
                (V::from_slice(simd, &rows[row][column..][..4]), V::from_slice(simd, &rows[row + 1][column..][..4]));
            let (c, d) = (
                V::from_slice(simd, &rows[row + 2][column..][..4]),
                V::from_slice(simd, &rows[row + 3][column..][..4]),
            );
            let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
            let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
            for (out, four) in columns[column..].iter_mut().zip([first, second, third, fourth]) {
                four.store_slice(&mut out[row..row + 4]);
            }
        }
    }
    columns
}

#[inline(always)]
pub(crate) fn singles<S: Simd>(simd: S, rows: [&[f32; 8]; 8]) -> [[f32; 8]; 8] {
    // Two quarters at a time, one in each half of a register. The portable shuffles all cross those halves.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use core::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        use fearless_simd::f32x8;
        fearless_simd::kernel!(
            #[inline(always)]
            fn quarters(avx2: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
                let (ab_low, ab_high) = (_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[0], rows[1]));
                let (cd_low, cd_high) = (_mm256_unpacklo_ps(rows[2], rows[3]), _mm256_unpackhi_ps(rows[2], rows[3]));
                [
                    _mm256_shuffle_ps::<0b01_00_01_00>(ab_low, cd_low),
                    _mm256_shuffle_ps::<0b11_10_11_10>(ab_low, cd_low),
                    _mm256_shuffle_ps::<0b01_00_01_00>(ab_high, cd_high),
                    _mm256_shuffle_ps::<0b11_10_11_10>(ab_high, cd_high),
                ]
            }
        );
        let mut columns = [[0.0; 8]; 8];
        for column in [0, 4] {
            let mut halves = [f32x8::splat(simd, 0.0).into(); 4];
            for (row, halves) in halves.iter_mut().enumerate() {
                let low = f32x4::from_slice(simd, &rows[row][column..][..4]);
                *halves = low.combine(f32x4::from_slice(simd, &rows[row + 4][column..][..4])).into();
            }
            for (out, eight) in columns[column..].iter_mut().zip(quarters(avx2, halves)) {
                f32x8::simd_from(simd, eight).store_array(out);
            }
        }
        return columns;
    }
    by_fours::<_, _, f32x4<S>>(simd, rows)
}
