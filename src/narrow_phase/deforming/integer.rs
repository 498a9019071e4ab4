//! Signed integers of up to 1,536 bits, on the stack.

use core::cmp::Ordering;

/// The greatest number is a polynomial's value: a term of 762 bits, times the sixth power of a 112-bit time.
const LIMBS: usize = 24;

/// Exact arithmetic, so that a formula is written once for numbers and for polynomials.
pub(super) trait Ring: Sized {
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
}

pub(super) fn dot<R: Ring>(a: &[R; 3], b: &[R; 3]) -> R {
    a[0].times(&b[0]).plus(&a[1].times(&b[1])).plus(&a[2].times(&b[2]))
}

pub(super) fn cross<R: Ring>(a: &[R; 3], b: &[R; 3]) -> [R; 3] {
    let across = |i: usize, j: usize| a[i].times(&b[j]).minus(&a[j].times(&b[i]));
    [across(1, 2), across(2, 0), across(0, 1)]
}

/// A sign and a magnitude. The limbs from `len` on are zero, and the one before isn't.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    limbs: [u64; LIMBS],
    len: usize,
    negative: bool,
}

impl From<i128> for Integer {
    #[inline]
    fn from(value: i128) -> Self {
        let (mut integer, magnitude) = (Self { len: 2, negative: value < 0, ..Self::ZERO }, value.unsigned_abs());
        (integer.limbs[0], integer.limbs[1]) = (magnitude as u64, (magnitude >> 64) as u64);
        integer.trim();
        integer
    }
}

impl Integer {
    pub const ZERO: Self = Self { limbs: [0; LIMBS], len: 0, negative: false };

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

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.add_with_sign(other, other.negative);
    }

    #[inline]
    pub fn subtract(&mut self, other: &Self) {
        self.add_with_sign(other, !other.negative);
    }

    fn add_with_sign(&mut self, other: &Self, negative: bool) {
        let (len, mut carry) = (self.len.max(other.len), false);
        if self.negative == negative {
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
    #[inline]
    fn plus(&self, other: &Self) -> Self {
        let mut sum = *self;
        sum.add(other);
        sum
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        let mut difference = *self;
        difference.subtract(other);
        difference
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        let mut product = Self { len: self.len + other.len, negative: self.negative ^ other.negative, ..Self::ZERO };
        for (at, &factor) in other.limbs[..other.len].iter().enumerate() {
            let mut carry = 0;
            for (sum, &limb) in product.limbs[at..at + self.len].iter_mut().zip(&self.limbs) {
                (*sum, carry) = limb.carrying_mul_add(factor, carry, *sum);
            }
            product.limbs[at + self.len] = carry;
        }
        product.trim();
        product
    }
}
