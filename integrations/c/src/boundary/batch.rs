//! Small results, handed over many at a time.
//!
//! A call through a pointer for each neighbour would cost as much as finding it, and would keep the caller's sums out
//! of registers. With a batch, the caller's loop is its own, and its compiler sees all of it.

use super::types::flow;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::ControlFlow::{self, Continue};

pub(crate) type Visitor<V> = unsafe extern "C" fn(user: *mut c_void, items: *const V, count: usize) -> bool;

/// Shows `visit` all that `search` pushes, up to `N` at a time and never none.
#[inline(always)]
pub(crate) unsafe fn in_batches<V: Copy, const N: usize>(
    visit: Visitor<V>,
    user: *mut c_void,
    search: impl FnOnce(&mut Batch<V, N>),
) {
    // The items lie apart from the count, which can then stay in a register.
    let mut items = [MaybeUninit::uninit(); N];
    let mut batch = Batch { items: &mut items, len: 0, visit, user };
    search(&mut batch);
    if batch.len > 0 {
        let _ = batch.flush();
    }
}

pub(crate) struct Batch<'a, V, const N: usize> {
    items: &'a mut [MaybeUninit<V>; N],
    /// Below `N` between pushes.
    len: usize,
    visit: Visitor<V>,
    user: *mut c_void,
}

impl<V, const N: usize> Batch<'_, V, N> {
    /// The search must end when this breaks.
    #[inline(always)]
    pub fn push(&mut self, item: V) -> ControlFlow<()> {
        self.items[self.len % N].write(item);
        self.len += 1;
        if self.len == N { self.flush() } else { Continue(()) }
    }

    #[inline(always)]
    fn flush(&mut self) -> ControlFlow<()> {
        let len = std::mem::take(&mut self.len);
        // SAFETY: so many are written, and `in_batches` took the caller's word for the visitor.
        flow(unsafe { (self.visit)(self.user, self.items.as_ptr().cast(), len) })
    }
}
