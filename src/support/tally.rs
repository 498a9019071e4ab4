//! A count of the work that searches do, which tests read in place of a clock.

#[cfg(feature = "internals")]
std::thread_local! {
    pub(crate) static WORK: core::cell::Cell<u64> = const { core::cell::Cell::new(0) };
}

/// A unit is a few nanoseconds: a row, a block of boxes or a move in a list. It compiles to nothing
/// without the `internals` feature.
#[inline(always)]
pub(crate) fn tally(_units: usize) {
    #[cfg(feature = "internals")]
    WORK.set(WORK.get() + _units as u64);
}
