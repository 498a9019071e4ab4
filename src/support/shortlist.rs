//! The first few of many values, in a caller's buffer.

use super::tally::tally;
use super::threshold::threshold;
use core::cmp::Ordering;

/// A list with up to so many slots is kept sorted, and a longer one as a heap. Insertion moves more
/// values than a heap does, but its branches are easier to predict and it needs no sort at the end.
const LONGEST_SORTED: usize = threshold(48, 3);

pub(crate) struct Shortlist<'a, E, B> {
    /// Never empty. A heap has its last value at the root.
    slots: &'a mut [E],
    len: usize,
    /// A strict total order.
    is_before: B,
}

impl<'a, E: Copy, B: Fn(&E, &E) -> bool> Shortlist<'a, E, B> {
    #[inline(always)]
    pub fn new(slots: &'a mut [E], is_before: B) -> Self {
        debug_assert!(!slots.is_empty());
        Self { slots, len: 0, is_before }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The value to beat, once every slot is taken.
    #[inline(always)]
    pub fn last(&self) -> Option<&E> {
        (self.len == self.slots.len()).then(|| &self.slots[if self.len > LONGEST_SORTED { 0 } else { self.len - 1 }])
    }

    #[inline(always)]
    pub fn has_room_for(&self, value: &E) -> bool {
        self.last().is_none_or(|last| (self.is_before)(value, last))
    }

    /// It must have room for the value.
    #[inline(always)]
    pub fn insert(&mut self, value: E) {
        if self.slots.len() > LONGEST_SORTED {
            return self.insert_in_heap(value);
        }
        self.len = self.slots.len().min(self.len + 1);
        let mut at = self.len - 1;
        while at > 0 && (self.is_before)(&value, &self.slots[at - 1]) {
            tally(1);
            self.slots[at] = self.slots[at - 1];
            at -= 1;
        }
        self.slots[at] = value;
    }

    /// The slots become a heap only when they are all taken.
    #[inline(never)]
    fn insert_in_heap(&mut self, value: E) {
        if self.len == self.slots.len() {
            return self.sink(0, value);
        }
        self.slots[self.len] = value;
        self.len += 1;
        if self.len == self.slots.len() {
            (0..self.len / 2).rev().for_each(|at| self.sink(at, self.slots[at]));
        }
    }

    fn sink(&mut self, mut at: usize, value: E) {
        while let Some(left) = self.slots.get(2 * at + 1) {
            tally(1);
            let is_right = self.slots.get(2 * at + 2).is_some_and(|right| (self.is_before)(left, right));
            let child = 2 * at + 1 + usize::from(is_right);
            if !(self.is_before)(&value, &self.slots[child]) {
                break;
            }
            self.slots[at] = self.slots[child];
            at = child;
        }
        self.slots[at] = value;
    }

    /// The values in order, which are at the front of the buffer.
    #[inline(always)]
    pub fn into_sorted(self) -> &'a [E] {
        let Self { slots, len, is_before } = self;
        if slots.len() > LONGEST_SORTED {
            slots[..len].sort_unstable_by(|a, b| match is_before(a, b) {
                true => Ordering::Less,
                false => is_before(b, a).cmp(&false),
            });
        }
        &slots[..len]
    }
}
