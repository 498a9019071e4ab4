//! The two number types.

use crate::support::math::Vec3;

/// `f32` or `f64`. The trait is sealed.
pub trait Scalar: nalgebra::RealField + Copy + Default + Into<f64> + sealed::Float {}

impl Scalar for f32 {}
impl Scalar for f64 {}

pub(crate) mod sealed {
    use crate::support::transpose;
    use core::panic::{RefUnwindSafe, UnwindSafe};
    use fearless_simd::{SimdFloatElement, f32x16, f64x8, prelude::*, u32x16, u64x8};

    pub trait Float: SimdFloatElement + UnwindSafe + RefUnwindSafe {
        /// One register of this type.
        type Wide<S: Simd>: SimdFloat<S, Element = Self>;
        /// Four of this type.
        type Four<S: Simd>: SimdFloat<S, Element = Self>;
        /// Eight of this type, in as many registers as that takes.
        type Eight<S: Simd>: SimdFloat<S, Element = Self>;
        const NIL: Self;
        const LARGEST: Self;
        const ROUNDOFF: f64;
        const SMALLEST_NORMAL: f64;
        /// The largest length that a body may have or travel. Sums of a few such stay finite.
        const RANGE: Self;
        const IN_RANGE: &'static str;
        /// Adding this rounds a number to an integer, which lands in the low bits of the sum.
        const ROUNDER: Self;
        /// How far from zero `ROUNDER` works.
        const CELL_RANGE: Self;

        fn widen(self) -> f64;
        fn narrow(x: f64) -> Self;

        fn bits(self) -> u64;
        fn low_bits(self) -> u32;
        /// A word in the form of a number, to be moved about and never computed with.
        fn from_low_bits(word: u32) -> Self;
        fn transposed<S: Simd>(simd: S, rows: [&[Self; 8]; 8]) -> [[Self; 8]; 8];
        fn low_bits_of<S: Simd>(simd: S, lanes: &[Self; 16]) -> u32x16<S>;
        /// The integer in a sum with `ROUNDER`.
        fn rounded_off(self) -> i64;
        /// The next number up if `yes`. Must not be given -0 or infinity with `yes`.
        fn step_up_if(self, yes: bool) -> Self;
        fn narrow_up(x: f64) -> Self;
        fn narrow_down(x: f64) -> Self;
        /// The sum, rounded up only if it is inexact.
        fn add_up(self, other: Self) -> Self;
        /// The sum, rounded down only if it is inexact.
        fn add_down(self, other: Self) -> Self;
    }

    macro_rules! float {
        ($float:ty, $int:ty, $wide:ident, $four:ident, $eight:ident, $range:literal, $cell_bits:literal, $low_bits:ident, $transposed:expr) => {
            impl Float for $float {
                type Wide<S: Simd> = S::$wide;
                type Four<S: Simd> = fearless_simd::$four<S>;
                type Eight<S: Simd> = fearless_simd::$eight<S>;
                const NIL: Self = 0.0;
                const LARGEST: Self = <$float>::MAX;
                const ROUNDOFF: f64 = <$float>::EPSILON as f64;
                const SMALLEST_NORMAL: f64 = <$float>::MIN_POSITIVE as f64;
                const RANGE: Self = $range;
                const IN_RANGE: &'static str = concat!("finite, and within the limit of ", stringify!($range));
                const ROUNDER: Self = (3u64 << $cell_bits) as $float;
                const CELL_RANGE: Self = ((1u64 << $cell_bits) - 4) as $float;

                #[inline(always)]
                fn widen(self) -> f64 {
                    self as f64
                }
                #[inline(always)]
                fn narrow(x: f64) -> Self {
                    x as $float
                }
                #[inline(always)]
                fn bits(self) -> u64 {
                    self.to_bits().into()
                }
                #[inline(always)]
                fn low_bits(self) -> u32 {
                    self.to_bits() as u32
                }
                #[inline(always)]
                fn from_low_bits(word: u32) -> Self {
                    Self::from_bits(word.into())
                }
                #[inline(always)]
                fn transposed<S: Simd>(simd: S, rows: [&[Self; 8]; 8]) -> [[Self; 8]; 8] {
                    $transposed(simd, rows)
                }
                #[inline(always)]
                fn low_bits_of<S: Simd>(simd: S, lanes: &[Self; 16]) -> u32x16<S> {
                    $low_bits(simd, lanes)
                }
                #[inline(always)]
                fn rounded_off(self) -> i64 {
                    (self.to_bits() as $int).wrapping_sub(Self::ROUNDER.to_bits() as $int).into()
                }
                #[inline(always)]
                fn step_up_if(self, yes: bool) -> Self {
                    let bits = self.to_bits() as $int;
                    let step = (bits >> (<$int>::BITS - 1) | 1) & -(yes as $int);
                    Self::from_bits(bits.wrapping_add(step) as _)
                }
                #[inline(always)]
                fn narrow_up(x: f64) -> Self {
                    let near = x as $float;
                    near.step_up_if((near as f64) < x)
                }
                #[inline(always)]
                fn narrow_down(x: f64) -> Self {
                    -Self::narrow_up(-x)
                }
                #[inline(always)]
                fn add_up(self, other: Self) -> Self {
                    // Taking the larger term back off the sum is exact, and shows which way it went.
                    let sum = self + other;
                    sum.step_up_if((sum - self < other) | (sum - other < self))
                }
                #[inline(always)]
                fn add_down(self, other: Self) -> Self {
                    0.0 - (-self).add_up(-other)
                }
            }
        };
    }

    float!(f32, i32, f32s, f32x4, f32x8, 1e37, 22, bits_of_singles, transpose::singles);
    float!(f64, i64, f64s, f64x4, f64x8, 1e300, 51, low_bits_of_doubles, transpose::by_fours::<_, _, Self::Four<_>>);

    #[inline(always)]
    fn bits_of_singles<S: Simd>(simd: S, lanes: &[f32; 16]) -> u32x16<S> {
        f32x16::load_array_ref(simd, lanes).bitcast()
    }

    #[inline(always)]
    fn low_bits_of_doubles<S: Simd>(simd: S, lanes: &[f64; 16]) -> u32x16<S> {
        let front: u64x8<S> = f64x8::from_slice(simd, &lanes[..8]).bitcast();
        front.narrow(f64x8::from_slice(simd, &lanes[8..]).bitcast())
    }
}

#[inline(always)]
pub(crate) fn widen3<T: Scalar>(v: impl Into<[T; 3]>) -> Vec3 {
    let [x, y, z] = v.into();
    Vec3::new(x.widen(), y.widen(), z.widen())
}

#[inline(always)]
pub(crate) fn narrow3<T: Scalar, V: From<[T; 3]>>(v: Vec3) -> V {
    [T::narrow(v.x), T::narrow(v.y), T::narrow(v.z)].into()
}

/// The greatest `f64` that narrows to at most `limit`. Answers are narrowed on their way out, so
/// with this a caller who passes one back as an inclusive limit gets it again.
#[inline]
pub(crate) fn widen_limit<T: Scalar>(limit: T) -> f64 {
    if size_of::<T>() == size_of::<f64>() || !(T::NIL..T::LARGEST).contains(&limit) {
        return limit.widen();
    }
    let halfway = 0.5 * (limit.widen() + (limit + T::NIL).step_up_if(true).widen());
    if T::narrow(halfway) > limit { halfway.next_down() } else { halfway }
}
