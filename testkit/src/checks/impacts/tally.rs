//! Counts of what became of many pairs.

use std::fmt::{Display, Formatter, Result};
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub pairs: u64,
    pub events: u64,
    pub stopped_early: u64,
    /// Events at which the two are more than the tolerance apart. Only those that stopped early may be.
    pub loose: u64,
    /// Pairs of which it is not known whether they were missed, late or loose.
    pub no_verdict: u64,
    /// Pairs that were put to a further rule, and those of them that got no verdict there.
    pub further: u64,
    pub further_open: u64,
    pub failed: u64,
}

impl Tally {
    pub const HEADER: &str = "     pairs    events   stopped     loose  no verd.   further  no verd.    failed";
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.events += other.events;
        self.stopped_early += other.stopped_early;
        self.loose += other.loose;
        self.no_verdict += other.no_verdict;
        self.further += other.further;
        self.further_open += other.further_open;
        self.failed += other.failed;
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { pairs, events, stopped_early, loose, no_verdict, further, further_open, failed } = self;
        let counts = [pairs, events, stopped_early, loose, no_verdict, further, further_open, failed];
        counts.iter().try_for_each(|count| write!(f, "{count:10}"))
    }
}
