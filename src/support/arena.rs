//! An array of which a part is shared between clones.
//!
//! Indices below [`SHARED`] are in a plain vector, which a clone copies. Those from it on are in
//! pages that clones share until one of them writes. The vector's own bounds check tells the two
//! apart, so the first kind costs nothing extra.

use super::buffer;
use super::threshold::threshold;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// The first index of the shared part.
pub(crate) const SHARED: u32 = 1 << 31;
/// No index.
pub(crate) const NONE: u32 = u32::MAX;

/// 1 for an index in the shared part, else 0.
#[inline(always)]
pub(crate) fn part_of(index: u32) -> usize {
    (index >> 31) as usize
}

pub(crate) struct Arena<E> {
    own: Vec<E>,
    /// The last page is filled up past `shared_len`.
    pages: Option<Arc<Vec<Arc<[E]>>>>,
    shared_len: u32,
}

impl<E> Default for Arena<E> {
    fn default() -> Self {
        Self { own: Vec::new(), pages: None, shared_len: 0 }
    }
}

impl<E> Arena<E> {
    /// The first write after a clone copies one page and the list of pages. This keeps both short.
    const PAGE: usize = threshold((16_384 / (size_of::<E>() + 1) + 4).next_power_of_two(), 4);

    /// One past the last index of the part that starts at `base`.
    #[inline]
    pub fn end(&self, base: u32) -> u32 {
        if base == SHARED { SHARED + self.shared_len } else { self.own.len() as u32 }
    }

    /// Of both parts.
    #[inline]
    pub fn len(&self) -> usize {
        self.own.len() + self.shared_len as usize
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> + use<E> {
        (0..self.end(0)).chain(SHARED..self.end(SHARED))
    }

    #[inline(always)]
    pub fn own(&self) -> &[E] {
        &self.own
    }

    #[inline(always)]
    pub fn own_mut(&mut self) -> &mut [E] {
        &mut self.own
    }

    /// Lengthens its part, if need be, so that it has this index.
    #[inline]
    pub fn extend_to(&mut self, index: u32, filler: impl Fn() -> E) {
        if index < SHARED {
            if index as usize >= self.own.len() {
                self.own.resize_with(index as usize + 1, filler);
            }
        } else if index - SHARED >= self.shared_len {
            self.shared_len = index - SHARED + 1;
            while self.pages.as_ref().map_or(0, |pages| pages.len()) * Self::PAGE < self.shared_len as usize {
                Arc::make_mut(self.pages.get_or_insert_default()).push((0..Self::PAGE).map(|_| filler()).collect());
            }
        }
    }

    /// Makes room for so many elements in the part that is not shared.
    pub fn reserve(&mut self, len: usize) {
        buffer::reserve(&mut self.own, len);
    }

    /// Keeps the memory. The shared part keeps its old values too, for `extend_to` to uncover.
    pub fn clear(&mut self) {
        self.own.clear();
        self.shared_len = 0;
    }

    /// Indexing for elements that aren't `Copy`. It calls `copy` only if a clone shares the page.
    #[inline(always)]
    pub fn get_mut_with(&mut self, index: u32, copy: impl Fn(&E) -> E) -> &mut E {
        if (index as usize) < self.own.len() { &mut self.own[index as usize] } else { self.shared_mut(index, copy) }
    }

    #[inline]
    fn shared_mut(&mut self, index: u32, copy: impl Fn(&E) -> E) -> &mut E {
        let at = (index ^ SHARED) as usize;
        let page = &mut Arc::make_mut(self.pages.as_mut().expect("the index is in the arena"))[at / Self::PAGE];
        if Arc::strong_count(page) > 1 {
            *page = page.iter().map(copy).collect();
        }
        &mut Arc::get_mut(page).expect("the page is not shared")[at % Self::PAGE]
    }

    /// Gives it pages of its own.
    #[cfg(not(feature = "std"))]
    pub fn unshare(&mut self)
    where
        E: Clone,
    {
        self.pages = self.pages.as_ref().map(|pages| Arc::new(pages.iter().map(|page| page[..].into()).collect()));
    }

    /// Shared pages count in full.
    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.own) + self.pages.as_ref().map_or(0, |pages| pages.len()) * Self::PAGE * size_of::<E>()
    }
}

impl<E> Index<u32> for Arena<E> {
    type Output = E;

    #[inline(always)]
    fn index(&self, index: u32) -> &E {
        if let Some(element) = self.own.get(index as usize) {
            return element;
        }
        let at = (index ^ SHARED) as usize;
        debug_assert!(at < self.shared_len as usize, "the index is in the arena");
        &self.pages.as_ref().expect("the index is in the arena")[at / Self::PAGE][at % Self::PAGE]
    }
}

impl<E: Copy> IndexMut<u32> for Arena<E> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut E {
        self.get_mut_with(index, |element| *element)
    }
}

/// Implements `Clone` field by field, so that `clone_from` reuses each field's memory. Fields after
/// the `;` are scratch space, which is not copied.
macro_rules! clone_by_field {
    ([$($generics:tt)*] $type:ty: $($field:ident),* $(; $($scratch:ident),*)?) => {
        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($($scratch: Default::default(),)*)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
            }
        }
    };
}
pub(crate) use clone_by_field;

clone_by_field!([E: Clone] Arena<E>: own, pages, shared_len);
