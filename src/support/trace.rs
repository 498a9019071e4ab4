//! Which boxes a search tests, for the playground to draw. It exists only with the `internals` feature.
//!
//! A search for pairs names each *seeker*, the box whose turn it is, and then the boxes that it tests. A query has none.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ops::Range;

std::thread_local! {
    /// The seeker whose tests are wanted.
    static WANTED: Cell<Option<u32>> = const { Cell::new(None) };
    static RECORDING: Cell<bool> = const { Cell::new(false) };
    static TESTED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// The ids that `seeker` tests on this thread during `search`, or with none, those that a query does.
pub(crate) fn record(seeker: Option<u32>, search: impl FnOnce()) -> Vec<u32> {
    WANTED.set(seeker);
    RECORDING.set(seeker.is_none());
    search();
    WANTED.set(None);
    RECORDING.set(false);
    TESTED.take()
}

/// The tests from here on are those of the box with this id.
#[inline(always)]
pub(crate) fn seeker(id: u32) {
    RECORDING.set(WANTED.get() == Some(id));
}

#[inline(always)]
pub(crate) fn tests(ids: impl IntoIterator<Item = u32>) {
    if RECORDING.get() {
        keep(&mut ids.into_iter());
    }
}

/// For kernels that take many seekers at once. Each comes as the offsets in `ids` of itself and of what it tests.
#[inline(always)]
pub(crate) fn batch(ids: &[u32], seekers: impl Iterator<Item = (usize, Range<usize>)>) {
    if let Some(wanted) = WANTED.get() {
        keep(&mut seekers.filter(|(own, _)| ids[*own] == wanted).flat_map(|(_, others)| others).map(|at| ids[at]));
    }
}

#[cold]
fn keep(ids: &mut dyn Iterator<Item = u32>) {
    TESTED.with_borrow_mut(|tested| tested.extend(ids));
}
