//! A set of an arena's indices, with a bit for each.

use super::arena::{SHARED, clone_by_field, part_of};
use super::buffer;
use alloc::vec::Vec;

/// Each part ends near the last word that was used, so an empty set costs nothing to read or copy.
#[derive(Debug, Default)]
pub(crate) struct BitSet {
    parts: [Vec<u64>; 2],
}

clone_by_field!([] BitSet: parts);

#[derive(Clone)]
pub(crate) struct Members<'a> {
    words: core::slice::Iter<'a, u64>,
    /// What is left of the last word read, and the index after that word.
    bits: u64,
    end: u32,
}

impl Iterator for Members<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        while self.bits == 0 {
            (self.bits, self.end) = (*self.words.next()?, self.end.wrapping_add(64));
        }
        let index = self.end.wrapping_sub(64) + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(index)
    }
}

#[inline(always)]
fn word_of(index: u32) -> usize {
    (index & !SHARED) as usize / 64
}

impl BitSet {
    #[inline(always)]
    pub fn contains(&self, index: u32) -> bool {
        self.parts[part_of(index)].get(word_of(index)).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn insert(&mut self, index: u32) {
        match self.parts[part_of(index)].get_mut(word_of(index)) {
            Some(word) => *word |= 1 << (index % 64),
            None => self.insert_past_the_end(index),
        }
    }

    /// For an index that isn't shared.
    #[inline(always)]
    pub fn insert_own(&mut self, index: u32) {
        match self.parts[0].get_mut(index as usize / 64) {
            Some(word) => *word |= 1 << (index % 64),
            None => self.insert_past_the_end(index),
        }
    }

    #[cold]
    fn insert_past_the_end(&mut self, index: u32) {
        let words = &mut self.parts[part_of(index)];
        // A few words at once, as indices mostly come in order.
        words.resize(word_of(index) + 1, 0);
        words.resize(words.capacity().min(words.len() + 32), 0);
        words[word_of(index)] = 1 << (index % 64);
    }

    #[inline]
    pub fn remove(&mut self, index: u32) {
        if let Some(word) = self.parts[part_of(index)].get_mut(word_of(index)) {
            *word &= !(1 << (index % 64));
        }
    }

    #[inline]
    pub fn set(&mut self, index: u32, member: bool) {
        if member { self.insert(index) } else { self.remove(index) }
    }

    pub fn clear(&mut self) {
        self.parts.iter_mut().for_each(Vec::clear);
    }

    /// Makes room for the indices below these ends of the two parts.
    pub fn reserve(&mut self, ends: [u32; 2]) {
        self.parts.iter_mut().zip(ends).for_each(|(words, end)| buffer::reserve(words, word_of(end) + 1));
    }

    pub fn add_all(&mut self, other: &Self) {
        for (words, others) in self.parts.iter_mut().zip(&other.parts) {
            words.resize(words.len().max(others.len()), 0);
            words.iter_mut().zip(others).for_each(|(word, other)| *word |= other);
        }
    }

    pub fn len(&self) -> usize {
        self.parts.iter().map(|words| words.iter().map(|word| word.count_ones() as usize).sum::<usize>()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.parts.iter().all(|words| words.iter().fold(0, |any, word| any | word) == 0)
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone + '_ {
        self.part(0).chain(self.part(SHARED))
    }

    /// Those of the part that starts at `base`, in rising order.
    #[inline(always)]
    pub fn part(&self, base: u32) -> Members<'_> {
        Members { words: self.parts[part_of(base)].iter(), bits: 0, end: base }
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(buffer::bytes).sum()
    }
}
