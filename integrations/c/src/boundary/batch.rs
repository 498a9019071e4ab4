//! Small results, handed over many at a time.
//!
//! A call through a pointer for each neighbour would cost as much as finding it, and would keep the caller's sums out
//! of registers. With a batch, the caller's loop is its own, and its compiler sees all of it.

use super::types::flow;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::ControlFlow::{self, Continue};

pub(crate) type Visitor<V> = unsafe extern "C" fn(user: *mut c_void, items: *const V, count: usize) -> bool;

/// Shows `visit` all that `search` pushes, never none at a time: up to `first` unless that is zero, and then up to `N`.
#[inline(always)]
pub(crate) unsafe fn in_batches<V, const N: usize>(
    (visit, user): (Visitor<V>, *mut c_void),
    first: usize,
    search: impl FnOnce(&mut Batch<V, N>),
) {
    let mut room = MaybeUninit::<[V; N]>::uninit();
    let start = room.as_mut_ptr().cast::<V>();
    let end = start.wrapping_add(if first == 0 { N } else { first.min(N) });
    let mut batch = Batch { start, next: start, end, visit, user };
    search(&mut batch);
    if batch.next > start {
        let _ = batch.flush();
    }
}

pub(crate) struct Batch<V, const N: usize> {
    /// Of room for `N`. Between pushes, `start <= next < end <= start + N`.
    start: *mut V,
    next: *mut V,
    end: *mut V,
    visit: Visitor<V>,
    user: *mut c_void,
}

impl<V, const N: usize> Batch<V, N> {
    /// The search must end when this breaks.
    #[inline(always)]
    pub fn push(&mut self, item: V) -> ControlFlow<()> {
        let (place, end) = (self.next, self.end);
        self.next = place.wrapping_add(1);
        // SAFETY: it is within the room.
        unsafe { place.write(item) };
        if place.wrapping_add(1) == end { self.flush() } else { Continue(()) }
    }

    #[inline(always)]
    fn flush(&mut self) -> ControlFlow<()> {
        let len = (self.next.addr() - self.start.addr()) / size_of::<V>();
        (self.next, self.end) = (self.start, self.start.wrapping_add(N));
        // SAFETY: so many are written, and `in_batches` took the caller's word for the visitor.
        flow(unsafe { (self.visit)(self.user, self.start, len) })
    }
}
