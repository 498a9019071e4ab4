//! The first root of a polynomial at which something may happen, to the tick.

use super::polynomial::{Bernstein, Polynomial, STEP, TICK_BITS};
use core::ops::Range;

/// Roots that are hard to part are put to the caller after each so many halvings, as few of them matter.
const HALVINGS_PER_TEST: u32 = 28;

pub(super) struct Roots<'a> {
    /// Not zero.
    pub polynomial: &'a Polynomial,
    /// Roots outside these ticks are of no interest.
    pub wanted: Range<i128>,
    /// Given a tick and a number of ticks after it, false only if no root in that span matters.
    pub may_matter: &'a dyn Fn(i128, i128) -> bool,
}

impl Roots<'_> {
    /// A tick that may matter, with no wanted root after 0 that matters before it. `None` if there is no such root.
    pub fn first(&self) -> Option<i128> {
        let mut whole = self.polynomial.bernstein();
        let ends_on_root = whole.end_signs()[1] == 0;
        self.first_inside(&mut whole, 0, TICK_BITS).or_else(|| self.accept(STEP, 0, ends_on_root))
    }

    fn is_wanted(&self, start: i128, end: i128) -> bool {
        start < self.wanted.end && end > self.wanted.start
    }

    fn accept(&self, tick: i128, span: i128, is_root: bool) -> Option<i128> {
        (is_root && self.wanted.contains(&tick) && (self.may_matter)(tick, span)).then_some(tick)
    }

    /// Strictly inside the `2^bits` ticks from `start`. It calls itself only on a span with fewer changes of
    /// sign, so no deeper than the degree.
    fn first_inside(&self, form: &mut Bernstein, mut start: i128, mut bits: u32) -> Option<i128> {
        loop {
            let (changes, end) = (form.sign_changes(), start + (1 << bits));
            if changes == 0 || !self.is_wanted(start, end) {
                return None;
            } else if bits == 0 {
                return self.accept(start, 1, true);
            } else if changes == 1 && !form.end_signs().contains(&0) {
                return self.close_in(start, end);
            } else if bits < TICK_BITS && bits.is_multiple_of(HALVINGS_PER_TEST) && !(self.may_matter)(start, 1 << bits)
            {
                return None;
            }
            bits -= 1;
            let (mut first, middle) = (form.split_off_first_half(), start + (1 << bits));
            if first.sign_changes() == changes {
                *form = first;
                continue;
            }
            let is_root = form.end_signs()[0] == 0;
            if let Some(tick) = self.first_inside(&mut first, start, bits).or_else(|| self.accept(middle, 0, is_root)) {
                return Some(tick);
            }
            start = middle;
        }
    }

    /// There is one root between the two ticks. Each round tries to trap it near where the chord crosses zero,
    /// and so to double the number of its bits that are known. A round that fails halves the span.
    fn close_in(&self, start: i128, end: i128) -> Option<i128> {
        let (mut ticks, mut values) = ([start, end], [self.polynomial.at(start), self.polynomial.at(end)]);
        let (sign_after, mut boldness) = (values[1].sign(), 3);
        debug_assert_eq!(values[0].sign() * sign_after, -1);
        while ticks[1] - ticks[0] > 1 && values[0].sign() != 0 {
            if !self.is_wanted(ticks[0], ticks[1]) {
                return None;
            }
            let span = ticks[1] - ticks[0];
            let (guess, radius) =
                (ticks[0] + (values[0].share(&values[1]) * span as f64) as i128, (span >> boldness).max(1));
            let mut narrow = |tick: i128| {
                if ticks[0] < tick && tick < ticks[1] {
                    let value = self.polynomial.at(tick);
                    let side = usize::from(value.sign() == sign_after);
                    (ticks[side], values[side]) = (tick, value);
                }
                (ticks[0], ticks[1] - ticks[0])
            };
            narrow(guess - radius);
            let (start, span) = narrow(guess + radius);
            if span > 2 * radius || span == 2 {
                narrow(start + span / 2);
                boldness = (boldness / 2).max(3);
            } else {
                boldness = (2 * boldness).min(48);
            }
        }
        self.accept(ticks[0], 1, true)
    }
}
