//! Time as the sum of two numbers, so that a short flight is as exact after 1e9 units of time as
//! at the start, and the clock never has to be rebased.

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

    #[inline(always)]
    pub fn since(self, earlier: Self) -> f64 {
        (self.rounded - earlier.rounded) + (self.residue - earlier.residue)
    }
}
