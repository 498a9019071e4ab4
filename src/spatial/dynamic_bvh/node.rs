//! One node: up to a block of boxes, which are its children's or, in a leaf, the members'.

use crate::geometry::{Aabb, Scalar, Tag};
use crate::spatial::bvh::nodes::FAN_OUT;
use crate::spatial::soa::Block;
use crate::support::arena::NONE;
use crate::support::simd::{LANES, first_lanes, prefetch};
use core::array::from_fn;
use fearless_simd::prelude::*;

/// What a child's own volume counts for when a box chooses one, beside how much the child would grow.
/// Without it, a child that holds a giant would attract everything. Set by the `recorded` benchmark.
const VOLUME_WEIGHT: f64 = 1.0 / 256.0;

/// A lane of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub node: u32,
    pub lane: u8,
}

/// A box with the id of its member, or of its node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<T> {
    pub aabb: Aabb<T>,
    pub id: u32,
}

/// In `f32` it is eight cache lines: six of coordinates, one of ids, and one for the rest.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node<T> {
    /// Lanes past `len` are inverted and infinite, so no finite box overlaps them.
    coords: [[T; LANES]; 6],
    pub ids: [u32; LANES],
    /// Allows whatever any member below does.
    pub tag: Tag,
    /// Holds every lane, and is what the parent has for this node.
    pub bounds: Aabb<T>,
    /// `NONE` for the root. In a free node it is the next free one.
    pub parent: u32,
    pub lane: u8,
    /// Zero in a free node.
    pub len: u8,
    /// Zero for a leaf.
    pub height: u8,
    /// False if every member below has just `tag`.
    pub mixed: bool,
}

/// The sum of the sides. Unlike an area it is never zero for a
/// row of points, and has no square to overflow.
#[inline(always)]
pub(super) fn girth<T: Scalar>(aabb: &Aabb<T>) -> T {
    (aabb.max[0] - aabb.min[0]) + (aabb.max[1] - aabb.min[1]) + (aabb.max[2] - aabb.min[2])
}

impl<T: Scalar> Node<T> {
    #[inline(always)]
    fn nothing() -> Aabb<T> {
        Aabb { min: [T::narrow(f64::INFINITY); 3], max: [T::narrow(f64::NEG_INFINITY); 3] }
    }

    pub fn new(height: u8) -> Self {
        let bounds = Self::nothing();
        let coords = from_fn(|c| [if c < 3 { bounds.min[0] } else { bounds.max[0] }; LANES]);
        Self { coords, ids: [NONE; LANES], tag: Tag::OPEN, bounds, parent: NONE, lane: 0, len: 0, height, mixed: false }
    }

    #[inline(always)]
    pub fn block(&self) -> Block<'_, T> {
        let [a, b, c, d, e, f] = &self.coords;
        [a, b, c, d, e, f]
    }

    #[inline(always)]
    pub fn prefetch_at(node: *const Self) {
        (0..size_of::<Self>()).step_by(64).for_each(|at| prefetch(node.cast::<u8>().wrapping_add(at)));
    }

    /// The mask of the lanes in use.
    #[inline(always)]
    pub fn lanes(&self) -> u32 {
        first_lanes(self.len.into())
    }

    #[inline(always)]
    pub fn children(&self) -> &[u32] {
        &self.ids[..self.len.into()]
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        usize::from(self.len) == FAN_OUT
    }

    #[inline(always)]
    pub fn aabb(&self, lane: usize) -> Aabb<T> {
        let ([a, b, c, d, e, f], lane) = (&self.coords, lane % LANES);
        Aabb { min: [a[lane], b[lane], c[lane]], max: [d[lane], e[lane], f[lane]] }
    }

    #[inline(always)]
    pub(super) fn entry(&self, lane: usize) -> Entry<T> {
        Entry { aabb: self.aabb(lane), id: self.ids[lane % LANES] }
    }

    #[inline(always)]
    pub(super) fn set_aabb(&mut self, lane: u8, aabb: &Aabb<T>) {
        let ([a, b, c, d, e, f], lane) = (&mut self.coords, usize::from(lane) % LANES);
        [a[lane], b[lane], c[lane]] = aabb.min;
        [d[lane], e[lane], f[lane]] = aabb.max;
    }

    /// Gives the entry's lane. The bounds and the tag are left to the caller.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: &Entry<T>) -> u8 {
        debug_assert!(!self.is_full());
        self.set_aabb(self.len, &entry.aabb);
        self.ids[usize::from(self.len) % LANES] = entry.id;
        self.len += 1;
        self.len - 1
    }

    /// Fills the lane with the last one, and gives that one's id if it had to move.
    #[inline(always)]
    pub(super) fn swap_remove(&mut self, lane: u8) -> Option<u32> {
        self.len -= 1;
        let last = self.entry(self.len.into());
        self.set_aabb(lane, &last.aabb);
        self.ids[usize::from(lane) % LANES] = last.id;
        self.set_aabb(self.len, &Self::nothing());
        (lane != self.len).then_some(last.id)
    }

    #[inline(always)]
    fn half<S: Simd>(&self, simd: S, coordinate: usize, half: usize) -> T::Eight<S> {
        T::Eight::<S>::from_slice(simd, &self.coords[coordinate][8 * half..8 * half + 8])
    }

    /// The least box around its lanes.
    #[inline(always)]
    pub(super) fn enclosure<S: Simd>(&self, simd: S) -> Aabb<T> {
        let mut all = Self::nothing();
        for a in 0..3 {
            all.min[a] = self.half(simd, a, 0).min(self.half(simd, a, 1)).reduce_min();
            all.max[a] = self.half(simd, a + 3, 0).max(self.half(simd, a + 3, 1)).reduce_max();
        }
        all
    }

    /// The child whose volume the box would add least to. Sides are measured against this node's girth,
    /// so no product overflows, and lengthened by the box's own, so none is zero.
    #[inline(always)]
    pub(super) fn best_child<S: Simd>(&self, simd: S, aabb: &Aabb<T>) -> u32 {
        let most = T::Eight::<S>::simd_from(simd, T::LARGEST);
        let mut costs = [most; 2];
        let scale = T::one() / girth(&self.bounds);
        let pad = girth(aabb) * scale * T::narrow(0.25) + T::narrow(1e-4);
        for (half, cost) in costs.iter_mut().enumerate() {
            let (mut own, mut joined) = ([most; 3], [most; 3]);
            for a in 0..3 {
                let (low, high) = (self.half(simd, a, half), self.half(simd, a + 3, half));
                let around = high.max(T::Eight::<S>::simd_from(simd, aabb.max[a]))
                    - low.min(T::Eight::<S>::simd_from(simd, aabb.min[a]));
                own[a] = (high - low).abs() * scale + pad;
                joined[a] = around * scale + pad;
            }
            let (own, joined) = (own[0] * own[1] * own[2], joined[0] * joined[1] * joined[2]);
            // An unused lane costs infinity, and a girth that is zero or overflows NaN. Both become `most`.
            let raw = (joined - own * T::narrow(1.0 - VOLUME_WEIGHT)).abs();
            *cost = raw.simd_lt(most).select(raw, most);
        }
        let least = T::Eight::<S>::simd_from(simd, costs[0].min(costs[1]).reduce_min());
        let lanes = costs[0].simd_eq(least).to_bitmask() | costs[1].simd_eq(least).to_bitmask() << 8;
        self.ids[lanes.trailing_zeros() as usize % LANES]
    }
}
