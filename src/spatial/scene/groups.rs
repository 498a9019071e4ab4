//! Keeps crowds that cannot meet out of each other's way.
//!
//! Bodies with different tags normally share one structure, and forbidden pairs are dropped as
//! they are found. Where a sample shows that to be wasteful, each class of tag gets a *group* of
//! sections to itself, and groups that cannot meet are never compared.

use crate::geometry::{Scalar, Tag};
use crate::spatial::proxy::Proxy;
use crate::support::buffer;
use crate::support::math::sample;
use crate::support::partition::partition;
use crate::support::threads::{CHUNK, Threads};
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::Range;

/// 64 filters, each fixed and not. Any further classes share one more group.
const MOST_CLASSES: usize = threshold(128, 4);
// Rough nanoseconds.
const SCAN_COST: f64 = 10.0;
const QUERY_COST: f64 = 50.0;
const FORBIDDEN_PAIR_COST: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Groups<T> {
    /// For each group, a tag that allows whatever any member does.
    pub tags: Vec<Tag>,
    pub by_class: bool,
    sample: Vec<Proxy<T>>,
}

impl<T: Scalar> Groups<T> {
    pub fn set_single(&mut self, tag: Tag) {
        self.by_class = false;
        self.tags.clear();
        self.tags.push(tag);
    }

    pub fn meet(&self, a: usize, b: usize) -> bool {
        self.tags[a].allows(&self.tags[b])
    }

    pub fn choose(&mut self, proxies: &[Proxy<T>], tags: &[Tag]) {
        self.by_class = self.sample_favours_classes(proxies, tags);
        if !self.by_class {
            self.set_single(Tag::OPEN);
        }
    }

    /// If the groups are by class, sets each proxy's, and adds one for the classes that the sample missed.
    pub fn label(&mut self, proxies: &mut [Proxy<T>], tags: &[Tag]) {
        if !self.by_class {
            return;
        }
        let classes = &self.tags;
        let label = |proxies: &mut [Proxy<T>]| {
            let mut rest = None::<Tag>;
            for proxy in proxies {
                let class = tags[proxy.id() as usize].class();
                let group = classes.iter().position(|known| *known == class).unwrap_or_else(|| {
                    rest = Some(rest.map_or(class, |rest| rest.either(&class)));
                    classes.len()
                });
                proxy.set_group(group as u32);
            }
            rest
        };
        let merge = |a: Option<Tag>, b: Option<Tag>| a.zip(b).map(|(a, b)| a.either(&b)).or(a).or(b);
        let rest = Threads::for_work(proxies.len()).reduce(proxies.chunks_mut(CHUNK), label, merge).flatten();
        self.tags.extend(rest);
    }

    /// Leaves the sampled classes in `self.tags`.
    fn sample_favours_classes(&mut self, proxies: &[Proxy<T>], tags: &[Tag]) -> bool {
        let count = (2 * proxies.len().isqrt()).clamp(32, 2048);
        self.sample.clear();
        buffer::reserve(&mut self.sample, count);
        self.sample.extend(sample(proxies.len(), count).map(|at| proxies[at]));
        let (weight, mut members) = (proxies.len() as f64 / self.sample.len() as f64, [0.0; MOST_CLASSES]);
        self.tags.clear();
        buffer::reserve(&mut self.tags, 8);
        for proxy in &self.sample {
            let class = tags[proxy.id() as usize].class();
            let group = self.tags.iter().position(|known| *known == class).unwrap_or(self.tags.len());
            if let Some(members) = members.get_mut(group) {
                *members += weight;
                if group == self.tags.len() {
                    self.tags.push(class);
                }
            }
        }

        let mut apart = 0.0;
        for (a, first) in self.tags.iter().enumerate() {
            for (b, _) in self.tags.iter().enumerate().skip(a).filter(|(_, second)| first.allows(second)) {
                apart += if a == b { SCAN_COST * members[a] } else { QUERY_COST * members[a].min(members[b]) };
            }
        }
        let mut together = SCAN_COST * proxies.len() as f64;
        self.sample.sort_unstable_by(|a, b| {
            a.aabb().min[0].widen().total_cmp(&b.aabb().min[0].widen()).then(a.id().cmp(&b.id()))
        });
        for (at, a) in self.sample.iter().enumerate() {
            if together > apart {
                break;
            }
            let near = self.sample[at + 1..].iter().take_while(|b| b.aabb().min[0] <= a.aabb().max[0]);
            let class = tags[a.id() as usize].class();
            let forbidden = near.filter(|b| {
                a.aabb().overlaps(&b.aabb()) && a.id() != b.id() && !class.allows(&tags[b.id() as usize].class())
            });
            together += FORBIDDEN_PAIR_COST * weight * weight * forbidden.count() as f64;
        }
        together > apart
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.tags) + buffer::bytes(&self.sample)
    }
}

/// Orders proxies by their groups, which lie in `groups`, and gives `each` the proxies of each.
pub(crate) fn for_each_group<T: Scalar>(
    proxies: &mut [Proxy<T>],
    groups: Range<usize>,
    each: &mut dyn FnMut(usize, &mut [Proxy<T>]),
) {
    if proxies.is_empty() {
        return;
    }
    if groups.len() == 1 {
        return each(groups.start, proxies);
    }
    let middle = groups.start.midpoint(groups.end);
    let cut = partition(proxies, &|proxy| (proxy.group() as usize) < middle);
    let (low, high) = proxies.split_at_mut(cut);
    for_each_group(low, groups.start..middle, each);
    for_each_group(high, middle..groups.end, each);
}
