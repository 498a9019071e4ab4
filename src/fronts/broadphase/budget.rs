//! Stops a search that has found too much, before it fills the memory.
//!
//! Every count only grows. So once one worker has given up, the update is sure to hear of it, and
//! whether a count passes its limit doesn't depend on the order of the work.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// So many new links that are no pairs, for each that is one, are no waste.
const MISSES_PER_PAIR: usize = 8;

pub(super) struct Budget {
    pub most_pairs: usize,
    pub most_links: usize,
    most_waste: usize,
    pairs: AtomicUsize,
    links: AtomicUsize,
    waste: AtomicUsize,
}

impl Budget {
    pub fn new(most_pairs: usize, most_links: usize, most_waste: usize) -> Self {
        let (pairs, links, waste) = Default::default();
        Self { most_pairs, most_links, most_waste, pairs, links, waste }
    }

    /// Counts links that were found afresh, and says whether they are too many.
    pub fn spend_links(&self, links: usize) -> bool {
        self.links.fetch_add(links, Relaxed) + links > self.most_links
    }

    /// Counts the new links of one batch of searches: those that are pairs, and those that aren't.
    pub fn spend(&self, pairs: usize, misses: usize) {
        self.pairs.fetch_add(pairs, Relaxed);
        self.links.fetch_add(pairs + misses, Relaxed);
        self.waste.fetch_add(misses.saturating_sub(pairs.saturating_mul(MISSES_PER_PAIR)), Relaxed);
    }

    /// Whether the fat boxes are no use here, as with thin plates in a stack that moves as one.
    pub fn is_wasted(&self) -> bool {
        self.waste.load(Relaxed) > self.most_waste
    }

    pub fn has_too_many_links(&self) -> bool {
        self.links.load(Relaxed) > self.most_links
    }

    pub fn is_spent(&self) -> bool {
        self.pairs.load(Relaxed) > self.most_pairs || self.has_too_many_links() || self.is_wasted()
    }
}
