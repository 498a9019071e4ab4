//! A filter together with being fixed.

use super::bounded::Bounded;
use super::filter::Filter;
use super::scalar::Scalar;

/// All that decides whether a body may meet another, half-spaces aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tag {
    pub filter: Filter,
    pub fixed: bool,
}

impl Tag {
    pub const OPEN: Self = Self { filter: Filter::ALL, fixed: false };

    #[inline(always)]
    pub fn of<T: Scalar>(body: &impl Bounded<T>) -> Self {
        Self { filter: body.filter(), fixed: body.is_fixed() }
    }

    #[inline(always)]
    pub fn allows(&self, other: &Self) -> bool {
        self.filter.allows(&other.filter) & !(self.fixed & other.fixed)
    }

    /// The tag without its owner: what a crowd has in common.
    #[inline(always)]
    pub fn class(&self) -> Self {
        Self { filter: Filter::new(self.filter.layers(), self.filter.meets()), fixed: self.fixed }
    }

    /// Like `either`, and keeps an owner that both have.
    #[inline]
    pub fn merged(&self, other: &Self) -> Self {
        let Self { filter, fixed } = self.either(other);
        let owner = self.filter.owner().filter(|_| self.filter.owner() == other.filter.owner());
        Self { filter: owner.map_or(filter, |owner| filter.part_of(owner)), fixed }
    }

    /// A class that allows whatever either does.
    #[inline]
    pub fn either(&self, other: &Self) -> Self {
        let (a, b) = (self.filter, other.filter);
        Self { filter: Filter::new(a.layers() | b.layers(), a.meets() | b.meets()), fixed: self.fixed && other.fixed }
    }
}
