//! Copies of the caller's payloads, whose size is known only at run time.

use super::memory::checked_stride;
use super::status::{Failure, Result};
use super::types::swg_column;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

const LARGEST: usize = 1 << 16;

/// A type's size is a multiple of its alignment, so payloads that start on a line are all aligned, up to 64.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "it is read through pointers")] MaybeUninit<[u8; 64]>);

/// The caller's payloads, checked.
pub(crate) struct Source {
    data: *const u8,
    stride: usize,
    size: usize,
    len: usize,
}

impl Source {
    pub unsafe fn new(column: swg_column, size: usize, len: usize) -> Result<Self> {
        if size > LARGEST {
            return Err(Failure::argument("the size of a payload", size, format_args!("at most {LARGEST}")));
        } else if column.data.is_null() && size > 0 && len > 0 {
            return Err(Failure::null("payloads"));
        }
        Ok(Self { data: column.data.cast(), stride: checked_stride(column.stride, size, len, "payloads")?, size, len })
    }
}

#[derive(Default)]
pub(crate) struct Payloads {
    lines: Vec<Line>,
    size: usize,
}

impl Payloads {
    /// Keeps the source's payloads in this order.
    pub fn gather(&mut self, source: &Source, order: impl Iterator<Item = usize>) {
        self.size = source.size;
        self.lines.resize((source.len * source.size).div_ceil(size_of::<Line>()), Line(MaybeUninit::uninit()));
        let (to, order) = (self.lines.as_mut_ptr().cast::<u8>(), order.take(source.len).enumerate());
        // A copy of a known size is a move or two. A call to `memcpy` would keep the cache misses from overlapping.
        match source.size {
            0 => {}
            4 => copy(source, order, to, 4),
            8 => copy(source, order, to, 8),
            12 => copy(source, order, to, 12),
            16 => copy(source, order, to, 16),
            24 => copy(source, order, to, 24),
            32 => copy(source, order, to, 32),
            size => copy(source, order, to, size),
        }
    }

    /// Finds a payload by its place in that order. Without payloads it gives null.
    #[inline(always)]
    pub fn finder(&self) -> impl Fn(u32) -> *const c_void + Copy {
        let (first, size) =
            (if self.size == 0 { ptr::null() } else { self.lines.as_ptr().cast::<c_void>() }, self.size);
        move |rank| first.wrapping_byte_add(rank as usize * size)
    }
}

#[inline(always)]
fn copy(source: &Source, order: impl Iterator<Item = (usize, usize)>, to: *mut u8, size: usize) {
    for (rank, index) in order {
        assert!(index < source.len);
        // SAFETY: the source has this row, and `to` has room for as many as the source.
        unsafe { ptr::copy_nonoverlapping(source.data.add(index * source.stride), to.add(rank * size), size) };
    }
}
