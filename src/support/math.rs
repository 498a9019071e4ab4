//! Arithmetic that gives the same bits on every platform, with or without `std`.

pub(crate) type Vec3 = nalgebra::Vector3<f64>;

#[inline(always)]
pub(crate) fn sqrt(x: f64) -> f64 {
    #[cfg(feature = "std")]
    return x.sqrt();
    #[cfg(not(feature = "std"))]
    libm::sqrt(x)
}

/// One instruction, unlike `f64::min`. Gives `b` if either is NaN.
#[inline(always)]
pub(crate) fn min<N: PartialOrd>(a: N, b: N) -> N {
    if a < b { a } else { b }
}

/// One instruction, unlike `f64::max`. Gives `b` if either is NaN.
#[inline(always)]
pub(crate) fn max<N: PartialOrd>(a: N, b: N) -> N {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn max_norm(v: &Vec3) -> f64 {
    max(max(v.x.abs(), v.y.abs()), v.z.abs())
}

/// The power of two that brings `magnitude` near 1. Scaling by it is exact.
#[inline]
pub(crate) fn unit_scale(magnitude: f64) -> f64 {
    let exponent = (magnitude.to_bits() >> 52 & 0x7ff).clamp(23, 2023);
    f64::from_bits((2046 - exponent) << 52)
}

/// `x` to a power from 0 to 1, within 7%, and exact at 1. The bits of a float are nearly its logarithm.
#[inline]
pub(crate) fn rough_power(x: f64, power: f64) -> f64 {
    const ONE: i64 = 1f64.to_bits() as i64;
    f64::from_bits((ONE + ((x.abs().to_bits() as i64 - ONE) as f64 * power) as i64) as u64)
}

#[inline]
pub(crate) fn rough_cbrt(x: f64) -> f64 {
    rough_power(x, 1.0 / 3.0)
}

/// The length, and the unit vector along `v` unless it is zero. Nothing overflows or vanishes on the way.
#[inline(always)]
pub(crate) fn length_and_direction(v: &Vec3) -> (f64, Option<Vec3>) {
    let squared = v.dot(v);
    if (1e-200..1e200).contains(&squared) {
        let length = sqrt(squared);
        return (length, Some(v / length));
    }
    let scale = unit_scale(max_norm(v));
    let length = sqrt((v * scale).norm_squared());
    (length / scale, (length > 0.0).then(|| v * scale / length))
}

#[inline]
pub(crate) fn length(v: &Vec3) -> f64 {
    length_and_direction(v).0
}

#[inline]
pub(crate) fn direction(v: &Vec3) -> Option<Vec3> {
    length_and_direction(v).1
}

/// `floor`, saturating, without the library call that baseline x86-64 needs.
#[inline(always)]
pub(crate) fn floor_to_int(x: f64) -> i64 {
    let truncated = x as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > x))
}

/// To the nearest whole number, and to the even one from halfway. It needs no library call either.
#[inline(always)]
pub(crate) fn round(x: f64) -> f64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    if x.abs() < (1u64 << 51) as f64 { (x + ROUNDER) - ROUNDER } else { libm::rint(x) }
}

/// `count` independent random indices below `len`, the same on every call, or each index
/// once if that is no more. Even strides would mislead on input that is sorted by place.
pub(crate) fn sample(len: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count.min(len)).map(move |k| {
        let mixed = (k as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let random = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32;
        if count >= len { k } else { ((random * len as u64) >> 32) as usize }
    })
}

/// The middle value. Reorders `values`, which must not be empty.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
