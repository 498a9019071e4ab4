//! Growth with headroom, so that a step much like the last one allocates nothing.

use alloc::vec::Vec;

/// Makes room for `len` elements in all, and an eighth more if it has to grow.
pub(crate) fn reserve<E>(buffer: &mut Vec<E>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 8 + 16 - buffer.len());
    }
}

/// Sets the length. Elements that were there keep their old values.
pub(crate) fn resize<E: Clone>(buffer: &mut Vec<E>, len: usize, fill: E) {
    reserve(buffer, len);
    buffer.resize(len, fill);
}

/// Like `resize`, for a length that has its headroom already.
pub(crate) fn resize_exact<E: Clone>(buffer: &mut Vec<E>, len: usize, fill: E) {
    buffer.reserve_exact(len.saturating_sub(buffer.len()));
    buffer.resize(len, fill);
}

/// Like `reserve`, for a length that swings widely from step to step.
pub(crate) fn reserve_generously<E>(buffer: &mut Vec<E>, len: usize) {
    if len + len / 8 + 16 > buffer.capacity() {
        reserve(buffer, 2 * len + 64);
    }
}

/// For buffers filled by pushing, whose length drifts from step to step: a buffer that has just
/// grown gets room to spare, and one that has not is left alone.
pub(crate) fn keep_headroom<E>(buffer: &mut Vec<E>, capacity_before: usize) {
    if buffer.capacity() != capacity_before || capacity_before == 0 {
        buffer.reserve(buffer.len() / 2 + 64);
    }
}

pub(crate) fn bytes<E>(buffer: &Vec<E>) -> usize {
    buffer.capacity() * size_of::<E>()
}

/// Sets an element, padding the buffer up to it if it is too short.
#[inline(always)]
pub(crate) fn set_padded<E: Clone>(values: &mut Vec<E>, at: usize, value: E, padding: E) {
    if at >= values.len() {
        resize(values, at + 1, padding);
    }
    values[at] = value;
}
