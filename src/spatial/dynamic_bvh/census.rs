//! Which classes of tag a tree's members have.
//!
//! A node's tag is a union, so it may allow what none of its members does. Where two classes lie
//! mixed, a search that meets neither would then open every node.

use crate::geometry::Tag;

/// So many classes are told apart.
const CLASSES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    counts: [(Tag, u32); CLASSES],
    /// The members that no entry counts.
    others: u32,
}

impl Census {
    pub fn add(&mut self, tag: &Tag) {
        let class = tag.class();
        let own = self.counts.iter().position(|&(known, _)| known == class);
        match own.or_else(|| self.counts.iter().position(|&(_, count)| count == 0)) {
            Some(at) => self.counts[at] = (class, self.counts[at].1 + 1),
            None => self.others += 1,
        }
    }

    pub fn remove(&mut self, tag: &Tag) {
        let class = tag.class();
        let own = self.counts.iter_mut().find(|(known, count)| *known == class && *count > 0);
        *own.map_or(&mut self.others, |(_, count)| count) -= 1;
    }

    /// False only if no member's class passes.
    #[inline]
    pub fn any(&self, wanted: impl Fn(&Tag) -> bool) -> bool {
        self.others > 0 || self.counts.iter().any(|(class, count)| *count > 0 && wanted(class))
    }
}
