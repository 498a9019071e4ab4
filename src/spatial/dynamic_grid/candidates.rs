//! What a search of a grid found.

use alloc::vec::Vec;

/// A growing list of ids with a block of room at its end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidates {
    pub ids: Vec<u32>,
    pub len: usize,
}

impl Candidates {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) {
        if self.ids.len() < self.len + more {
            self.ids.resize(2 * (self.len + more), 0);
        }
    }

    #[inline(always)]
    pub fn ids(&self) -> &[u32] {
        &self.ids[..self.len]
    }
}
