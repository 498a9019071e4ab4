//! Sorting triangles into a tree, from the top down.
//!
//! A large set is cut at the middle of its widest spread, which may be that of size: walls and floors
//! then part from the small triangles that they would hide. A small set is cut by count, so that its
//! leaves are full.

use super::node::Node;
use crate::geometry::aabb::Aabb;
use crate::support::math::{max, min};
use crate::support::partition::partition_on;
use crate::support::simd::LANES;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;
use smallvec::SmallVec;

/// So many cuts that take off under an eighth are allowed on the way to any leaf, which bounds the work.
const MOST_UNEVEN_CUTS: u8 = 32;
/// A spread of half sides counts so many times one of centres.
const WEIGHT_OF_SIZE: f32 = 2.0;

#[derive(Clone, Copy)]
struct Proxy {
    /// The centre of its box, and its weighted size.
    key: [f32; 4],
    index: u32,
}

#[derive(Clone)]
struct Set {
    offsets: Range<usize>,
    uneven_cuts: u8,
}

struct Builder<'a, B> {
    proxies: Vec<Proxy>,
    nodes: Vec<Node>,
    box_of: &'a B,
}

/// The nodes, of which the first is the root, and the index of the triangle at each offset.
pub(super) fn build(len: usize, box_of: &impl Fn(u32) -> Aabb<f32>) -> (Vec<Node>, Vec<u32>) {
    let proxy = |index: u32| {
        let Aabb { min: low, max: high } = box_of(index);
        let [x, y, z] = from_fn(|a| 0.5 * (low[a] + high[a]));
        let longest = max(max(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
        Proxy { key: [x, y, z, 0.5 * WEIGHT_OF_SIZE * longest], index }
    };
    let mut builder =
        Builder { proxies: (0..len as u32).map(proxy).collect(), nodes: Vec::with_capacity(len / 13 + 1), box_of };
    builder.nodes.push(Node::default());
    builder.fill(0, Set { offsets: 0..len, uneven_cuts: 0 });
    (builder.nodes, builder.proxies.iter().map(|proxy| proxy.index).collect())
}

impl<B: Fn(u32) -> Aabb<f32>> Builder<'_, B> {
    /// Gives the box of the set.
    fn fill(&mut self, node: usize, set: Set) -> Aabb<f32> {
        let (len, mut boxes) = (set.offsets.len(), [Aabb::empty(); LANES]);
        let (first, children) = if len <= LANES {
            let members = &mut self.proxies[set.offsets.clone()];
            boxes.iter_mut().zip(members).for_each(|(aabb, proxy)| *aabb = (self.box_of)(proxy.index));
            (set.offsets.start, len)
        } else {
            let (parts, first) = (self.parts(set), self.nodes.len());
            self.nodes.resize(first + parts.len(), Node::default());
            parts.iter().enumerate().for_each(|(lane, part)| boxes[lane] = self.fill(first + lane, part.clone()));
            (first, parts.len())
        };
        let all;
        (self.nodes[node], all) = Node::new(&boxes[..children], first as u32, len <= LANES);
        all
    }

    /// Cuts the largest part until the node is full, or each part needs a level less than the whole.
    fn parts(&mut self, set: Set) -> SmallVec<[Set; LANES]> {
        let most = LANES.pow((set.offsets.len() - 1).ilog(LANES));
        let mut parts = SmallVec::<[Set; LANES]>::from_elem(set, 1);
        while parts.len() < LANES
            && let Some(at) = (0..parts.len()).max_by_key(|&at| parts[at].offsets.len())
            && parts[at].offsets.len() > most
        {
            let [low, high] = self.cut(&parts[at]);
            parts[at] = low;
            parts.insert(at + 1, high);
        }
        parts
    }

    fn cut(&mut self, Set { offsets, uneven_cuts }: &Set) -> [Set; 2] {
        let (proxies, len) = (&mut self.proxies[offsets.clone()], offsets.len());
        let (mut low, mut high): ([f32; 4], [f32; 4]) = ([f32::MAX; 4], [f32::MIN; 4]);
        for proxy in proxies.iter() {
            (low, high) = (from_fn(|k| min(proxy.key[k], low[k])), from_fn(|k| max(proxy.key[k], high[k])));
        }
        let widest = (1..4).fold(0, |best: usize, k| if high[k] - low[k] > high[best] - low[best] { k } else { best });
        let (middle, mut cut) = (0.5 * (low[widest] + high[widest]), 0);
        if len > LANES * LANES && *uneven_cuts < MOST_UNEVEN_CUTS {
            cut = partition_on(Threads::for_work(0), proxies, &|proxy| proxy.key[widest] < middle);
        }
        if cut == 0 || cut == len {
            cut = LANES * (len.div_ceil(LANES) / 2);
            proxies.select_nth_unstable_by(cut, |a, b| a.key[widest].total_cmp(&b.key[widest]));
        }
        let (uneven_cuts, cut) = (uneven_cuts + u8::from(min(cut, len - cut) < len / 8), offsets.start + cut);
        [offsets.start..cut, cut..offsets.end].map(|offsets| Set { offsets, uneven_cuts })
    }
}
