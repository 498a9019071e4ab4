//! Two bodies.

/// Two indices into the input, the smaller first. Eight bytes, ordered by `(i, j)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    pub(crate) i: u32,
    pub(crate) j: u32,
}

impl Pair {
    pub(crate) const FILLER: Self = Self { i: 0, j: 0 };

    #[inline(always)]
    pub(crate) fn new(a: u32, b: u32) -> Self {
        Self { i: a.min(b), j: a.max(b) }
    }

    /// The two indices, with `i < j`.
    #[inline(always)]
    pub fn indices(self) -> (usize, usize) {
        (self.i as usize, self.j as usize)
    }

    /// Orders as the pair does.
    #[inline(always)]
    pub(crate) fn packed(self) -> u64 {
        u64::from(self.i) << 32 | u64::from(self.j)
    }
}
