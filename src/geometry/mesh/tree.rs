//! A 16-wide tree of boxes over a mesh's triangles, and the three ways to search it.
//!
//! It is in `f32` whatever the mesh's scalar, measured from a point among the triangles and scaled to
//! a size near 1. Each search rounds outward, so it may visit a triangle too many and never one too few.

use super::build::build;
use super::node::{Node, Slabs};
use crate::geometry::aabb::Aabb;
use crate::geometry::scalar::sealed::Float;
use crate::support::math::{Vec3, max, max_norm, median, min, sample, unit_scale};
use crate::support::simd::{LANES, dispatch, prefetch, set_lanes};
use alloc::{boxed::Box, vec::Vec};
use core::array::from_fn;
use core::cell::Cell;
use core::hint::select_unpredictable;
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::{f32x4, prelude::*};
use smallvec::SmallVec;

/// The nodes that wait in a search: up to 15 for each level. Only a tree of over 17 levels can allocate.
type Stack<E> = SmallVec<[E; 256]>;

/// Takes the offset of a triangle, and a time or distance that its box is no nearer than.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(u32, f64) -> ControlFlow<()>;

pub(crate) struct Tree {
    /// Of the triangles, exactly.
    pub bounds: Aabb<f64>,
    centre: Vec3,
    /// A power of two, and one over it.
    scale: f64,
    unit: f64,
    nodes: Box<[Node]>,
}

/// A box in straight motion from time 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub centre: Vec3,
    pub half_extents: Vec3,
    pub velocity: Vec3,
}

/// A lane can't be read soon after a store that straddles two cache lines.
#[repr(align(64))]
struct Aligned([f32; LANES]);

/// Some of the triangles of a leaf.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leaf {
    first: u32,
    lanes: u32,
}

impl Leaf {
    #[inline(always)]
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        set_lanes(self.lanes).map(|lane| self.first + lane as u32)
    }
}

impl Tree {
    /// With the index of the triangle at each offset. `bounds` is the box of all `len` of them.
    pub(super) fn new(len: usize, bounds: Aabb<f64>, triangle: &impl Fn(u32) -> [Vec3; 3]) -> (Self, Vec<u32>) {
        // A stray vertex would drag the middle of the box away from everything else.
        let corners: Vec<_> = sample(len, 31).map(|index| triangle(index as u32)[0]).collect();
        let centre = Vec3::from_fn(|a, _| median(&mut corners.iter().map(|corner| corner[a]).collect::<Vec<_>>()));
        let scale = unit_scale(max_norm(&bounds.size()));
        let mut tree = Self { bounds, centre, scale, unit: 1.0 / scale, nodes: Box::default() };
        let (nodes, indices) = build(len, &|index| {
            let [a, b, c] = triangle(index);
            let (low, high) = (from_fn(|k| min(min(a[k], b[k]), c[k])), from_fn(|k| max(max(a[k], b[k]), c[k])));
            tree.own_box(&Aabb { min: low, max: high })
        });
        tree.nodes = nodes.into();
        (tree, indices)
    }

    /// In the tree's coordinates. It is wider by more than the rounding to `f32`.
    #[inline(always)]
    fn own_box(&self, aabb: &Aabb<f64>) -> Aabb<f32> {
        let side = |x: f64, a: usize, outward: f64| {
            let x = (x - self.centre[a]) * self.scale;
            (x + outward * (x.abs() * f32::ROUNDOFF + 1e-30)) as f32
        };
        Aabb { min: from_fn(|a| side(aabb.min[a], a, -1.0)), max: from_fn(|a| side(aabb.max[a], a, 1.0)) }
    }

    /// Visits at least the triangles whose box overlaps `aabb`, with a bound of 0.
    #[inline(never)]
    pub fn in_box(&self, aabb: &Aabb<f64>, visit: Visit) -> ControlFlow<()> {
        self.leaves_in_box(aabb, &|_| {}, &mut |leaves| {
            leaves.iter().flat_map(Leaf::offsets).try_for_each(|offset| visit(offset, 0.0))
        })
    }

    /// The same, some leaves at a time. `fetch` is told of each one's first offset some time before.
    #[inline(always)]
    pub fn leaves_in_box(
        &self,
        aabb: &Aabb<f64>,
        fetch: &impl Fn(u32),
        visit: &mut dyn FnMut(&[Leaf]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !self.bounds.overlaps(aabb) {
            return Continue(());
        }
        let (own, mut stack) = (self.own_box(&aabb.intersection(&self.bounds)), Stack::new());
        let (mut leaves, mut len) = ([Leaf::default(); 8], 0);
        dispatch!(narrow simd => {
            let corners = [own.min, own.max].map(|[x, y, z]| f32x4::simd_from(simd, [x, y, z, z]));
            let mut node = &self.nodes[0];
            loop {
                let mut lanes = set_lanes(node.overlapping(simd, corners));
                if node.is_leaf {
                    fetch(node.first);
                    leaves[len % 8] = Leaf { first: node.first, lanes: lanes.0 as u32 };
                    len += usize::from(lanes.0 != 0);
                    if len == leaves.len() {
                        visit(&leaves[..core::mem::take(&mut len)])?;
                    }
                } else if let Some(first) = lanes.next() {
                    for child in lanes.map(|lane| node.first + lane as u32) {
                        self.fetch(child);
                        stack.push(child);
                    }
                    node = &self.nodes[node.first as usize + first];
                    continue;
                }
                let Some(next) = stack.pop() else { break Continue(()) };
                node = &self.nodes[next as usize];
            }
        })?;
        visit(&leaves[..len])
    }

    #[inline(always)]
    fn fetch(&self, node: u32) {
        let lines = self.nodes.as_ptr().wrapping_add(node as usize).cast::<[u8; 64]>();
        prefetch(lines);
        prefetch(lines.wrapping_add(1));
    }

    /// Visits at least the triangles whose box the path reaches by the limit, roughly in order of
    /// time. The visitor may lower the limit.
    #[inline(never)]
    pub fn along(&self, path: &Path, limit: &Cell<f64>, visit: Visit) -> ControlFlow<()> {
        let Path { centre, half_extents, velocity } = path;
        let speed = max_norm(velocity);
        if speed * limit.get() <= 0.5 * max_norm(half_extents) || speed == 0.0 {
            let travel = if speed == 0.0 { *velocity } else { velocity * limit.get() };
            let half = half_extents + (centre.abs() + half_extents) * (8.0 * f64::EPSILON);
            let zero = &Vec3::zeros();
            return self.in_box(&Aabb::new(centre - half + travel.inf(zero), centre + half + travel.sup(zero)), visit);
        }
        // A path from outside starts afresh where it comes near the tree, so that `f32` can hold it. Its
        // own time is the way that it has gone since, along its fastest axis.
        let (per_speed, mut from, mut skipped) = (1.0 / speed, *centre, 0.0);
        if !self.bounds.contains(&Aabb::at(from.into())) {
            let ahead = |a: usize| {
                let gap = if velocity[a] < 0.0 { from[a] - self.bounds.max[a] } else { self.bounds.min[a] - from[a] };
                if velocity[a].abs() == speed { gap - half_extents[a] } else { 0.0 }
            };
            skipped = max(max(ahead(0), ahead(1)), max(ahead(2), 0.0)) * (1.0 - 1e-12);
            from += velocity / speed * skipped;
        }
        let half = half_extents + (centre.abs() + half_extents).add_scalar(skipped) * (16.0 * f64::EPSILON);
        let half = half.add_scalar(1e-15 * self.unit);
        let own = self.own_box(&Aabb::new(from - half, from + half));
        if !(0..3).fold(speed > 1e-300, |all, a| all & (own.min[a].abs() + own.max[a].abs() < 1e3)) {
            // It is far to one side, or vast.
            return self.by_bound(&|aabb| path.entry(aabb), limit, visit);
        }
        let slowness: [f32; 3] =
            from_fn(|a| (min(speed / velocity[a].abs(), 1e19) as f32).copysign(velocity[a] as f32));
        let is_falling = slowness.map(|slowness| slowness < 0.0);
        let ends = |lead: bool| from_fn(|a| select_unpredictable(is_falling[a] == lead, own.min[a], own.max[a]));
        let slabs = Slabs { front: ends(true), back: ends(false), slowness, is_falling };
        let own_time = |time: f64| (min((time * speed * (1.0 + 1e-12) - skipped) * self.scale, 4e3) * 1.00001) as f32;
        let (start, per_own_time) = (skipped * per_speed * (1.0 - 1e-12), 0.99999 * self.unit * per_speed);
        let (mut until, mut stack) = (own_time(limit.get()), Stack::<(f32, u32)>::new());
        dispatch!(simd => {
            let (mut node, slabs) = (&self.nodes[0], slabs);
            loop {
                let (lanes, times) = node.crossed(simd, &slabs, until);
                if lanes.is_power_of_two() && !node.is_leaf {
                    node = &self.nodes[(node.first + lanes.trailing_zeros()) as usize];
                    continue;
                }
                let (times, waiting) = (Aligned(times.to_array()), stack.len());
                let children = set_lanes(lanes).map(|lane| (times.0[lane % LANES], node.first + lane as u32));
                if node.is_leaf {
                    for (time, offset) in children {
                        if time <= until {
                            let before = limit.get();
                            visit(offset, start + f64::from(time) * per_own_time)?;
                            until = if limit.get() < before { own_time(limit.get()) } else { until };
                        }
                    }
                } else {
                    for (time, child) in children {
                        self.fetch(child);
                        push_in_order(&mut stack, waiting, (time, child));
                    }
                }
                node = loop {
                    match stack.pop() {
                        Some((time, next)) if time <= until => break &self.nodes[next as usize],
                        Some(_) => {}
                        None => return Continue(()),
                    }
                };
            }
        })
    }

    /// Visits the triangles whose box has a bound within the limit, roughly from the least on. No box
    /// within another may deserve less than that one's bound. The visitor may lower the limit.
    #[inline(never)]
    pub fn by_bound(&self, bound: &dyn Fn(&Aabb<f64>) -> f64, limit: &Cell<f64>, visit: Visit) -> ControlFlow<()> {
        // A child is named by its parent and its lane.
        let (mut stack, mut parent) = (Stack::<(f64, (u32, u8))>::new(), 0);
        loop {
            let (node, waiting) = (&self.nodes[parent as usize], stack.len());
            for lane in 0..node.len() {
                let own = node.child(lane);
                let corner = |own: [f64; 3]| from_fn(|a| own[a] * self.unit + self.centre[a]);
                let bound = bound(&Aabb { min: corner(own.min), max: corner(own.max) }.intersection(&self.bounds));
                // A NaN says nothing, and keeps the child.
                let bound = max(bound, f64::MIN);
                if bound <= limit.get() {
                    push_in_order(&mut stack, waiting, (bound, (parent, lane as u8)));
                }
            }
            parent = loop {
                let Some((bound, (parent, lane))) = stack.pop() else { return Continue(()) };
                let node = &self.nodes[parent as usize];
                match (bound <= limit.get(), node.first + u32::from(lane)) {
                    (true, offset) if node.is_leaf => visit(offset, bound)?,
                    (true, child) => break child,
                    (false, _) => {}
                }
            };
        }
    }

    /// Panics unless each triangle is under one leaf, and within the box of each node on the way there.
    #[cfg(feature = "internals")]
    pub fn validate(&self, len: usize, triangle_at: &dyn Fn(u32) -> [Vec3; 3]) {
        let (mut seen, mut waiting) = (alloc::vec![0; len], alloc::vec![(0, Aabb::everything())]);
        while let Some((node, around)) = waiting.pop() {
            let node: &Node = &self.nodes[node as usize];
            for (child, aabb) in (node.first..).zip((0..node.len()).map(|lane| node.child(lane).intersection(&around)))
            {
                if !node.is_leaf {
                    waiting.push((child, aabb));
                    continue;
                }
                seen[child as usize] += 1;
                let holds = |corner: &Vec3| aabb.contains(&Aabb::at(((corner - self.centre) * self.scale).into()));
                assert!(triangle_at(child).iter().all(holds), "the triangle at {child} is outside a box");
            }
        }
        assert!(seen.iter().all(|&times| times == 1));
    }
}

impl Path {
    /// No later than it first touches the box. Infinite if it never does.
    pub fn entry(&self, aabb: &Aabb<f64>) -> f64 {
        let (mut enter, mut exit) = (0.0, f64::MAX);
        for a in 0..3 {
            let (low, high) = (aabb.min[a] - self.centre[a], aabb.max[a] - self.centre[a]);
            let half = self.half_extents[a] + 8.0 * f64::EPSILON * (low.abs() + high.abs() + self.half_extents[a]);
            let (low, high, speed) = (low - half, high + half, self.velocity[a]);
            if speed != 0.0 {
                let (first, second) = (low / speed, high / speed);
                (enter, exit) = (max(min(first, second), enter), min(max(first, second), exit));
            } else if low > 0.0 || high < 0.0 {
                return f64::INFINITY;
            }
        }
        if enter <= exit { enter } else { f64::INFINITY }
    }
}

/// Keeps the entries from `from` on in falling order, so that the least comes off first.
#[inline(always)]
fn push_in_order<K: PartialOrd + Copy, E: Copy>(stack: &mut Stack<(K, E)>, from: usize, entry: (K, E)) {
    stack.push(entry);
    let entries = &mut stack[from..];
    let mut at = entries.len() - 1;
    while at > 0 && entries[at - 1].0 < entry.0 {
        entries[at] = entries[at - 1];
        at -= 1;
    }
    entries[at] = entry;
}
