//! The scene type, and filling it.

use super::frame::Frame;
use super::groups::{Groups, for_each_group};
use super::stage::{Census, FAST, PLANE, stage};
use crate::error::Result;
use crate::geometry::{Bounded, Filter, Scalar, Tag, check_step};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::index::schedule::Schedule;
use crate::spatial::index::sections::{Index, Section};
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::buffer;
use crate::support::partition::partition;
use crate::support::threads::Threads;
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Scene<T> {
    pub index: Index<T>,
    /// In order of id.
    pub half_spaces: Vec<HalfSpace>,
    pub len: usize,
    pub(super) frame: Option<Frame<T>>,
    /// By id. Empty if the one group's tag is that of every body in the index.
    pub(super) tags: Vec<Tag>,
    /// The filter of every body in the index, if they all have the same.
    pub(super) filter: Option<Filter>,
    pub(super) groups: Groups<T>,
    pub(super) schedule: Schedule,
    proxies: Vec<Proxy<T>>,
}

impl<T: Scalar> Scene<T> {
    /// On an error, only scratch space has changed.
    pub fn populate<B: Bounded<T>>(
        &mut self,
        len: usize,
        body: &(impl Fn(usize) -> B + Sync),
        dt: Option<T>,
        cells: CellSize,
    ) -> Result<()> {
        dt.map_or(Ok(()), check_step)?;
        let frame = dt.map(|dt| Frame::fit(len, body, dt));
        let census = stage(&mut self.proxies, len, body, frame)?;
        (self.len, self.frame) = (len, frame);
        buffer::resize(&mut self.tags, if census.varied { len } else { 0 }, Tag::OPEN);
        Threads::for_work(self.tags.len()).fill(&mut self.tags, |id| Tag::of(&body(id)));
        let half_space = |id: u32| {
            let body = body(id as usize);
            Some(HalfSpace { id, plane: MovingPlane::of(&body, dt)?, tag: Tag::of(&body) })
        };
        self.build(&census, cells, &half_space, &|id, dt| MovingBox::of(&body(id), dt));
        Ok(())
    }

    /// Sorts the staged proxies into the index. It is compiled once, whatever the caller's type.
    #[inline(never)]
    fn build(
        &mut self,
        census: &Census,
        cells: CellSize,
        half_space: &dyn Fn(u32) -> Option<HalfSpace>,
        moving: &(dyn Fn(usize, T) -> MovingBox<T> + Sync),
    ) {
        self.filter = census.tag.filter(|_| !census.filters_vary).map(|tag| tag.filter);
        let boxes =
            if census.planes == 0 { self.len } else { partition(&mut self.proxies, &|proxy| proxy.motion() != PLANE) };
        let (proxies, planes) = self.proxies.split_at_mut(boxes);
        self.half_spaces.clear();
        self.half_spaces.extend(planes.iter().filter_map(|proxy| half_space(proxy.id)));
        self.half_spaces.sort_unstable_by_key(|half_space| half_space.id);

        let slow = if census.fast == 0 { boxes } else { partition(proxies, &|proxy| proxy.motion() != FAST) };
        if census.varied {
            self.groups.assign(proxies, &self.tags);
        } else {
            self.groups.set_single(census.tag.unwrap_or_default());
        }

        let (index, groups) = (&mut self.index, &self.groups.tags);
        let (slow, fast) = proxies.split_at_mut(slow);
        index.reset(boxes, fast.len());
        if let Some(frame) = self.frame {
            let path = |id: usize| frame.path(&moving(id, frame.dt));
            for_each_group(fast, 0..groups.len(), &mut |group, proxies| index.add_paths(proxies, group, &path));
        }
        for_each_group(slow, 0..groups.len(), &mut |group, proxies| index.add_boxes(proxies, group, cells));
        debug_assert_eq!(index.len(), boxes, "each box is in one section");
        self.schedule.plan(index, &|a, b| groups[a].allows(&groups[b]));
    }

    /// The sections that may hold a body whose tag is wanted.
    #[inline]
    pub fn sections<'a>(&'a self, wanted: &'a dyn Fn(&Tag) -> bool) -> impl Iterator<Item = &'a Section<T>> {
        self.index.sections.iter().filter(move |section| wanted(&self.groups.tags[section.group]))
    }

    pub fn dt(&self) -> Option<T> {
        self.frame.map(|frame| frame.dt)
    }

    #[inline]
    pub fn half_space(&self, id: u32) -> Option<&HalfSpace> {
        HalfSpace::find(&self.half_spaces, id)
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
        lists + self.index.bytes() + self.groups.bytes() + self.schedule.bytes()
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Scene<T> {
    /// Panics unless each body is held once, in a group whose tag allows whatever its own does.
    pub fn validate(&self) {
        self.index.validate();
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
