//! The scene type, and what it holds.

use super::frame::Frame;
use super::groups::Groups;
use crate::geometry::{Filter, Ghosts, Scalar, Tag};
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::index::schedule::Schedule;
use crate::spatial::index::sections::{Index, Section};
use crate::spatial::kinetic::search::Kinetic;
use crate::spatial::proxy::Proxy;
use crate::support::buffer;
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub(crate) struct HalfSpace {
    pub id: u32,
    pub plane: MovingPlane,
    pub tag: Tag,
}

impl HalfSpace {
    /// In a list that is in order of id.
    pub fn find(list: &[Self], id: u32) -> Option<&Self> {
        list.binary_search_by_key(&id, |half_space| half_space.id).ok().map(|at| &list[at])
    }
}

/// A body of a scene.
#[derive(Clone, Copy)]
pub(crate) enum Member<'a> {
    Box { offset: usize, id: u32 },
    HalfSpace(&'a HalfSpace),
}

impl Member<'_> {
    #[inline(always)]
    pub fn id(self) -> u32 {
        match self {
            Self::Box { id, .. } => id,
            Self::HalfSpace(half_space) => half_space.id,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scene<T> {
    pub index: Index<T>,
    /// In order of id.
    pub half_spaces: Vec<HalfSpace>,
    pub len: usize,
    /// Whether nothing but its own pairs is asked of it, so that it may leave its index empty.
    pub pairs_only: bool,
    /// For the next populate, and those of the last.
    pub next_ghosts: Option<Ghosts>,
    pub ghosts: Option<Ghosts>,
    pub(super) frame: Option<Frame<T>>,
    /// By id. Empty if the one group's tag is that of every body in the index.
    pub(super) tags: Vec<Tag>,
    /// The filter of every body in the index, if they all have the same.
    pub(super) filter: Option<Filter>,
    pub(super) groups: Groups<T>,
    pub(super) schedule: Schedule,
    pub(super) kinetic: Kinetic<T>,
    /// Whether its bodies went straight into a level, as the next are likely to.
    pub(super) was_plain: bool,
    pub(super) proxies: Vec<Proxy<T>>,
}

impl<T: Scalar> Scene<T> {
    /// The sections that may hold a body whose tag is wanted.
    #[inline]
    pub fn sections<'a>(&'a self, wanted: &'a dyn Fn(&Tag) -> bool) -> impl Iterator<Item = &'a Section<T>> {
        self.index.sections.iter().filter(move |section| wanted(&self.groups.tags[section.group]))
    }

    pub fn dt(&self) -> Option<T> {
        self.frame.map(|frame| frame.dt)
    }

    /// Of a body in the index.
    #[inline(always)]
    pub fn tag(&self, id: u32) -> &Tag {
        self.tags.get(id as usize).unwrap_or_else(|| &self.groups.tags[0])
    }

    /// Whether it holds only boxes, and every one may meet every box of `other`.
    pub fn meets_all_of(&self, other: &Self) -> bool {
        let none_fixed = |scene: &Self| scene.tags.is_empty() && scene.groups.tags.iter().all(|tag| !tag.fixed);
        let allowed = self.filter.zip(other.filter).is_some_and(|(own, other)| own.allows(&other));
        allowed && self.half_spaces.is_empty() && (none_fixed(self) || none_fixed(other))
    }

    pub fn bytes(&self) -> usize {
        let lists = buffer::bytes(&self.proxies) + buffer::bytes(&self.tags) + buffer::bytes(&self.half_spaces);
        lists + self.index.bytes() + self.groups.bytes() + self.schedule.bytes() + self.kinetic.bytes()
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Scene<T> {
    /// Panics unless each body is held once, in a group whose tag allows whatever its own does.
    pub fn validate(&self) {
        self.index.validate();
        if self.pairs_only && self.index.len() == 0 && self.half_spaces.is_empty() {
            return;
        }
        assert!(self.half_spaces.is_sorted_by_key(|half_space| half_space.id));
        let mut ids = self.index.boxes().ids[..self.index.len()].to_vec();
        ids.extend(self.half_spaces.iter().map(|half_space| half_space.id));
        ids.sort_unstable();
        assert!(ids.into_iter().eq(0..self.len as u32), "the scene doesn't hold each body once");
        for section in &self.index.sections {
            let group = self.groups.tags[section.group].class();
            for tag in self.index.boxes().ids[section.range.clone()].iter().map(|&id| self.tag(id)) {
                assert!(group.either(tag) == group, "{tag:?} is in the group of {group:?}");
                assert!(self.filter.is_none_or(|filter| filter == tag.filter));
            }
        }
    }
}
