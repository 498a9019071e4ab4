//! One number or a register of them, so that a formula is written once for both.

use super::math;
use core::ops::{Add, Div, Mul, Sub};
use fearless_simd::{Simd, SimdFloat};

/// Only correctly rounded operations, so a lane gets the bits that a scalar would. `Kind` does
/// nothing but keep the two implementations apart.
pub(crate) trait Lanes<Kind>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// A scalar gives `other` if either is NaN. In a register that depends on the platform.
    fn lesser(self, other: Self) -> Self;
    /// As `lesser`.
    fn greater(self, other: Self) -> Self;
    fn square_root(self) -> Self;
}

impl Lanes<()> for f64 {
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        math::min(self, other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        math::max(self, other)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        math::sqrt(self)
    }
}

impl<S: Simd, V: SimdFloat<S>> Lanes<(S,)> for V {
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }
}
