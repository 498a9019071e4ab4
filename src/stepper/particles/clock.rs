//! Time as the sum of two numbers, so that a short flight is as exact after 1e9 units of time as
//! at the start.

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[repr(C)]
pub(crate) struct Instant {
    /// The nearest `f64`.
    pub rounded: f64,
    pub residue: f64,
}

impl Instant {
    pub const NEVER: Self = Self::at(f64::INFINITY);

    pub const fn at(time: f64) -> Self {
        Self { rounded: time, residue: 0.0 }
    }

    #[inline(always)]
    pub fn after(self, delay: f64) -> Self {
        if delay > 1e200 {
            return Self::NEVER;
        }
        // Knuth's two-sum.
        let sum = self.rounded + delay;
        let carried = sum - self.rounded;
        let error = (self.rounded - (sum - carried)) + (delay - carried) + self.residue;
        let rounded = sum + error;
        Self { rounded, residue: error - (rounded - sum) }
    }

    /// A number that orders as times do, so that they can be compared and chosen without a branch.
    #[inline(always)]
    pub fn to_key(self) -> u128 {
        debug_assert!(self.rounded.is_sign_positive() && !self.rounded.is_nan());
        let residue = self.residue.to_bits();
        u128::from(self.rounded.to_bits()) << 64 | u128::from(residue ^ ((residue as i64 >> 63) as u64 | 1 << 63))
    }

    #[inline(always)]
    pub fn from_key(key: u128) -> Self {
        let residue = key as u64 ^ ((!key as i64 >> 63) as u64 | 1 << 63);
        Self { rounded: f64::from_bits((key >> 64) as u64), residue: f64::from_bits(residue) }
    }

    #[inline(always)]
    pub fn later(self, other: Self) -> Self {
        Self::from_key(self.to_key().max(other.to_key()))
    }

    #[inline(always)]
    pub fn earlier(self, other: Self) -> Self {
        Self::from_key(self.to_key().min(other.to_key()))
    }

    #[inline(always)]
    pub fn since(self, earlier: Self) -> f64 {
        (self.rounded - earlier.rounded) + (self.residue - earlier.residue)
    }
}
