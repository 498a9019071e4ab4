//! How much one case does. A seeded case is large and runs every part of its check. A fuzzer's is
//! small and runs one, and the library's thresholds are low enough under fuzzing to match.

use crate::random::Random;

/// A number of bodies: one of `seeded`, or for a fuzzer from 3 to 48 and mostly under 16.
pub fn count(random: &mut Random, seeded: &[usize]) -> usize {
    if random.sized(true, false) { random.pick(seeded) } else { random.log_range(3.0, 49.0) as usize }
}

/// The parts of a check that this case runs.
#[derive(Clone, Copy)]
pub struct Parts<P>(Option<P>);

impl<P: Copy + PartialEq> Parts<P> {
    /// Draws nothing in a seeded case.
    pub fn of(random: &mut Random, all: &[P]) -> Self {
        Self(random.sized(false, true).then(|| random.pick(all)))
    }

    pub fn has(self, part: P) -> bool {
        self.0.is_none_or(|only| only == part)
    }

    pub fn is_only(self, part: P) -> bool {
        self.0 == Some(part)
    }
}
