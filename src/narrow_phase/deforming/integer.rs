//! Signed integers of up to 1,536 bits, on the stack.

use core::cmp::Ordering;

/// The greatest number is a polynomial's value: a term of 762 bits, times the sixth power of a 112-bit time.
const LIMBS: usize = 24;

/// Exact arithmetic, so that a formula is written once for numbers and for polynomials. Both are large to copy, so
/// sums are made in place.
pub(super) trait Ring: Sized {
    const ZERO: Self;

    /// Adds `a b`, or takes it away.
    fn accumulate(&mut self, a: &Self, b: &Self, subtracts: bool);
}

#[inline(always)]
pub(super) fn product<R: Ring>(a: &R, b: &R) -> R {
    let mut product = R::ZERO;
    product.accumulate(a, b, false);
    product
}

#[inline(always)]
pub(super) fn dot<R: Ring>(a: &[R; 3], b: &[R; 3]) -> R {
    let mut sum = R::ZERO;
    a.iter().zip(b).for_each(|(a, b)| sum.accumulate(a, b, false));
    sum
}

#[inline(always)]
pub(super) fn cross<R: Ring>(a: &[R; 3], b: &[R; 3]) -> [R; 3] {
    let mut cross = [R::ZERO; 3];
    for (sum, (i, j)) in cross.iter_mut().zip([(1, 2), (2, 0), (0, 1)]) {
        sum.accumulate(&a[i], &b[j], false);
        sum.accumulate(&a[j], &b[i], true);
    }
    cross
}

/// A sign and a magnitude. The limbs from `len` on are zero, and the one before isn't.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    limbs: [u64; LIMBS],
    len: usize,
    negative: bool,
}

impl From<i128> for Integer {
    #[inline(always)]
    fn from(value: i128) -> Self {
        let mut integer = Self::ZERO;
        integer.set(value);
        integer
    }
}

impl Integer {
    /// It must be zero.
    #[inline]
    pub fn set(&mut self, value: i128) {
        debug_assert_eq!(self.len, 0);
        let magnitude = value.unsigned_abs();
        (self.limbs[0], self.limbs[1]) = (magnitude as u64, (magnitude >> 64) as u64);
        (self.len, self.negative) = ((u128::BITS - magnitude.leading_zeros()).div_ceil(64) as usize, value < 0);
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn sign(&self) -> i8 {
        if self.negative { -i8::from(self.len > 0) } else { i8::from(self.len > 0) }
    }

    #[inline]
    fn trim(&mut self) {
        while self.len > 0 && self.limbs[self.len - 1] == 0 {
            self.len -= 1;
        }
    }

    #[inline]
    pub fn compare_magnitude(&self, other: &Self) -> Ordering {
        let limbs = || self.limbs[..self.len].iter().rev().cmp(other.limbs[..self.len].iter().rev());
        self.len.cmp(&other.len).then_with(limbs)
    }

    pub fn add(&mut self, other: &Self) {
        let (len, mut carry) = (self.len.max(other.len), false);
        if self.negative == other.negative {
            for (limb, &other) in self.limbs[..len].iter_mut().zip(&other.limbs) {
                (*limb, carry) = limb.carrying_add(other, carry);
            }
            (self.limbs[len], self.len) = (carry.into(), len + usize::from(carry));
            return;
        }
        let is_less = self.compare_magnitude(other).is_lt();
        for (limb, &other) in self.limbs[..len].iter_mut().zip(&other.limbs) {
            (*limb, carry) = if is_less { other.borrowing_sub(*limb, carry) } else { limb.borrowing_sub(other, carry) };
        }
        (self.len, self.negative) = (len, self.negative ^ is_less);
        self.trim();
    }

    /// Multiplies by a number under `2^127`.
    pub fn multiply(&mut self, factor: u128) {
        let (low, high, mut carry) = (u128::from(factor as u64), factor >> 64, 0);
        self.len += 2;
        for limb in &mut self.limbs[..self.len] {
            let sum = u128::from(*limb) * low + u128::from(carry as u64);
            (*limb, carry) = (sum as u64, u128::from(*limb) * high + (sum >> 64) + (carry >> 64));
        }
        self.trim();
    }

    /// Multiplies by `2^bits`.
    pub fn shift(&mut self, bits: u32) {
        let (whole, part, mut carry) = (bits as usize / 64, bits % 64, 0);
        for limb in &mut self.limbs[..self.len] {
            (*limb, carry) = (*limb << part | carry, *limb >> 1 >> (63 - part));
        }
        self.limbs[self.len] = carry;
        self.len += usize::from(carry > 0);
        if whole > 0 && self.len > 0 {
            self.limbs.copy_within(..self.len, whole);
            self.limbs[..whole].fill(0);
            self.len += whole;
        }
    }

    /// About `|self| / (|self| + |other|)`. They must not both be zero.
    pub fn share(&self, other: &Self) -> f64 {
        let top = self.len.max(other.len).max(2);
        let leading = |x: &Self| x.limbs[top - 1] as f64 * u64::MAX as f64 + x.limbs[top - 2] as f64;
        leading(self) / (leading(self) + leading(other))
    }
}

impl Ring for Integer {
    const ZERO: Self = Self { limbs: [0; LIMBS], len: 0, negative: false };

    /// Magnitudes of opposite signs are subtracted by way of the complement: `!(!x + p)` is `x - p`, unless the
    /// sum carries out, and then `!x + p + 1` is `p - x`.
    fn accumulate(&mut self, a: &Self, b: &Self, subtracts: bool) {
        if a.len == 0 || b.len == 0 {
            return;
        }
        let negative = a.negative ^ b.negative ^ subtracts;
        let is_opposed = self.len > 0 && self.negative != negative;
        self.len = self.len.max(a.len + b.len);
        let limbs = &mut self.limbs[..self.len];
        let complement = |limbs: &mut [u64]| limbs.iter_mut().for_each(|limb| *limb = !*limb);
        if is_opposed {
            complement(limbs);
        }
        let mut carries_out = false;
        for (at, &factor) in b.limbs[..b.len].iter().enumerate() {
            let ((row, rest), mut carry) = (limbs[at..].split_at_mut(a.len), 0);
            for (sum, &limb) in row.iter_mut().zip(&a.limbs) {
                (*sum, carry) = limb.carrying_mul_add(factor, carry, *sum);
            }
            carries_out |= carry_into(rest, carry);
        }
        match (is_opposed, carries_out) {
            (true, false) => complement(limbs),
            (true, true) => (_, self.negative) = (carry_into(limbs, 1), negative),
            (false, _) => {
                (self.limbs[self.len], self.len, self.negative) = (carries_out.into(), self.len + 1, negative)
            }
        }
        self.trim();
    }
}

/// Whether it carries out of the last limb.
#[inline(always)]
fn carry_into(limbs: &mut [u64], mut carry: u64) -> bool {
    for limb in limbs {
        let overflows;
        (*limb, overflows) = limb.overflowing_add(carry);
        if !overflows {
            return false;
        }
        carry = 1;
    }
    carry > 0
}
