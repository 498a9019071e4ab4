//! Polynomials in time with integer terms, up to the sixth degree.

use super::integer::{Integer, Ring};

/// Exact time is counted in ticks, of which the step has two to this power.
pub(super) const TICK_BITS: u32 = 112;
pub(super) const STEP: i128 = 1 << TICK_BITS;

const MOST_TERMS: usize = 7;

/// In powers of time, the constant first. The terms from `len` on are zero, and the one before isn't.
pub(super) struct Polynomial {
    terms: [Integer; MOST_TERMS],
    len: usize,
}

impl Polynomial {
    /// From each start at time 0 to its end at time 1.
    #[inline(always)]
    pub fn lines<const N: usize>(starts: [i128; N], ends: [i128; N]) -> [Self; N] {
        let mut lines = [Self::ZERO; N];
        for ((line, start), end) in lines.iter_mut().zip(starts).zip(ends) {
            line.terms[0].set(start);
            line.terms[1].set(end - start);
            line.trim(2);
        }
        lines
    }

    fn trim(&mut self, len: usize) {
        self.len = self.terms[..len].iter().rposition(|term| term.sign() != 0).map_or(0, |last| last + 1);
    }

    pub fn is_zero(&self) -> bool {
        self.len == 0
    }

    /// The value at a tick, times a positive number that is the same for all ticks.
    pub fn at(&self, tick: i128) -> Integer {
        let mut value = Integer::ZERO;
        for (term, power) in self.terms[..self.len].iter().rev().zip(0..) {
            let mut term = *term;
            term.shift(power * TICK_BITS);
            value.multiply(tick.cast_unsigned());
            value.add(&term);
        }
        value
    }

    /// Over the whole step. It must not be zero.
    pub fn bernstein(&self) -> Bernstein {
        // Term i is the sum over j of `C(i, j) / C(n, j)` of power j. Taking `n!` of it clears the fractions.
        const FACTORIALS: [u128; MOST_TERMS] = [1, 1, 2, 6, 24, 120, 720];
        let (mut terms, degree) = (self.terms, self.len - 1);
        for (power, term) in terms[..self.len].iter_mut().enumerate() {
            term.multiply(FACTORIALS[power] * FACTORIALS[degree - power]);
        }
        for at in (0..degree).flat_map(|round| (round..degree).rev()) {
            let (before, after) = terms.split_at_mut(at + 1);
            after[0].add(&before[at]);
        }
        Bernstein { terms, len: self.len }
    }
}

impl Ring for Polynomial {
    const ZERO: Self = Self { terms: [Integer::ZERO; MOST_TERMS], len: 0 };

    fn accumulate(&mut self, a: &Self, b: &Self, subtracts: bool) {
        for (i, a) in a.terms[..a.len].iter().enumerate() {
            for (j, b) in b.terms[..b.len].iter().enumerate() {
                self.terms[i + j].accumulate(a, b, subtracts);
            }
        }
        self.trim(MOST_TERMS);
    }
}

/// A positive multiple of a polynomial over a span of time, in Bernstein form.
#[derive(Clone)]
pub(super) struct Bernstein {
    terms: [Integer; MOST_TERMS],
    len: usize,
}

impl Bernstein {
    /// Of the values at the span's start and end.
    pub fn end_signs(&self) -> [i8; 2] {
        [self.terms[0].sign(), self.terms[self.len - 1].sign()]
    }

    /// By Descartes' rule this is the number of roots strictly inside the span, or an even number more.
    /// The two halves of a span have no more together than the whole.
    pub fn sign_changes(&self) -> usize {
        let signs = self.terms[..self.len].iter().map(Integer::sign).filter(|&sign| sign != 0);
        signs.fold((0, 0), |(count, last), sign| (count + usize::from(last == -sign), sign)).0
    }

    /// Gives the first half of the span, and keeps the second. It is de Casteljau's scheme, with sums for means.
    pub fn split_off_first_half(&mut self) -> Self {
        let (mut first, degree) = (self.clone(), self.len - 1);
        for round in 1..=degree {
            for at in 0..=degree - round {
                let (before, after) = self.terms.split_at_mut(at + 1);
                before[at].add(&after[0]);
            }
            first.terms[round] = self.terms[0];
        }
        for at in 0..degree {
            first.terms[at].shift((degree - at) as u32);
            self.terms[degree - at].shift((degree - at) as u32);
        }
        first
    }
}
