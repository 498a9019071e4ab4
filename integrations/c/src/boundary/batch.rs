//! Small results, handed over many at a time.
//!
//! A call through a pointer for each neighbour would cost as much as finding it, and would keep the caller's sums out
//! of registers. With a batch, the caller's loop is its own, and its compiler sees all of it.

use super::types::flow;
use std::ffi::c_void;
use std::mem::{MaybeUninit, take};
use std::ops::ControlFlow::{self, Continue};

pub(crate) type Visitor<V> = unsafe extern "C" fn(user: *mut c_void, items: *const V, count: usize) -> bool;

/// Shows `visit` all that `search` pushes, never none at a time: up to `first` unless that is zero, and then up to `N`.
#[inline(always)]
pub(crate) unsafe fn in_batches<V: Copy, const N: usize>(
    (visit, user): (Visitor<V>, *mut c_void),
    first: usize,
    search: impl FnOnce(&mut Batch<V, N>),
) {
    let start = if first == 0 { 0 } else { N.saturating_sub(first) };
    let mut batch = Batch { items: [MaybeUninit::uninit(); N], start, end: start, visit, user };
    search(&mut batch);
    if batch.end > batch.start {
        let _ = batch.flush();
    }
}

pub(crate) struct Batch<V, const N: usize> {
    items: [MaybeUninit<V>; N],
    /// The items that are waiting. A short batch starts late, so that every batch is full at `N`.
    start: usize,
    end: usize,
    visit: Visitor<V>,
    user: *mut c_void,
}

impl<V, const N: usize> Batch<V, N> {
    /// The search must end when this breaks.
    #[inline(always)]
    pub fn push(&mut self, item: V) -> ControlFlow<()> {
        let at = self.end;
        self.items[at % N].write(item);
        self.end = at + 1;
        if at + 1 == N { self.flush() } else { Continue(()) }
    }

    #[inline(always)]
    fn flush(&mut self) -> ControlFlow<()> {
        let waiting = &self.items[take(&mut self.start)..take(&mut self.end)];
        // SAFETY: these are written, and `in_batches` took the caller's word for the visitor.
        flow(unsafe { (self.visit)(self.user, waiting.as_ptr().cast(), waiting.len()) })
    }
}
