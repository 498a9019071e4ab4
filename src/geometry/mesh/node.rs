//! Sixteen boxes in two cache lines, and the tests on them.
//!
//! A box is six bytes: steps from the node's own lowest corner, rounded outward by `MARGIN` more than
//! need be. That covers each rounding below that is relative to the size of the node.

use crate::geometry::aabb::Aabb;
use crate::geometry::scalar::sealed::Float;
use crate::support::math::{max, min};
use crate::support::simd::{LANES, first_lanes};
use core::array::from_fn;
use fearless_simd::{f32x4, f32x16, i32x4, prelude::*, u8x16};

/// In steps.
const MARGIN: f32 = 0.01;
const TOP: f32 = 255.0;

#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Node {
    origin: [f32; 3],
    /// Of its children, which lie side by side: a node, or in a leaf the offset of a triangle.
    pub first: u32,
    step: [f32; 3],
    /// A bit for each child.
    lanes: u16,
    pub is_leaf: bool,
    /// It aligns each row of the sides for a vector load.
    _padding: u8,
    /// The low sides and then the high sides, by axis.
    sides: [[u8; LANES]; 6],
}

/// A box in straight motion, ready for the slab test.
pub(super) struct Slabs {
    /// Its leading and trailing sides at time 0.
    pub front: [f32; 3],
    pub back: [f32; 3],
    /// One over the velocity, which is never zero.
    pub slowness: [f32; 3],
    /// Whether it meets the high sides first.
    pub is_falling: [bool; 3],
}

impl Node {
    /// With the box around them all.
    pub fn new(boxes: &[Aabb<f32>], first: u32, is_leaf: bool) -> (Self, Aabb<f32>) {
        debug_assert!((1..=LANES).contains(&boxes.len()));
        let all = boxes.iter().fold(Aabb::empty(), |all, aabb| all.union(aabb));
        let step: [f32; 3] = from_fn(|a| max((all.max[a] - all.min[a]) / (TOP - 0.5), 1e-25));
        let mut node =
            Self { origin: all.min, first, step, lanes: first_lanes(boxes.len()) as u16, is_leaf, ..Self::default() };
        let byte = |steps: f32| (min(max(steps, 0.0), TOP) + f32::ROUNDER).low_bits() as u8;
        for (a, per_step) in step.map(f32::recip).into_iter().enumerate() {
            for (lane, aabb) in boxes.iter().enumerate() {
                node.sides[a][lane] = byte((aabb.min[a] - all.min[a]) * per_step - (0.5 + MARGIN));
                node.sides[a + 3][lane] = byte((aabb.max[a] - all.min[a]) * per_step + (0.5 + MARGIN));
            }
        }
        (node, all)
    }

    pub fn len(&self) -> usize {
        self.lanes.count_ones() as usize
    }

    pub fn child(&self, lane: usize) -> Aabb<f64> {
        let side = |a: usize, row: usize| {
            f64::from(self.origin[a]) + f64::from(self.step[a]) * f64::from(self.sides[row][lane])
        };
        Aabb { min: from_fn(|a| side(a, a)), max: from_fn(|a| side(a, a + 3)) }
    }

    /// At least the lanes whose box overlaps the one between these corners, which is brought to steps.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, [low, high]: [f32x4<S>; 2]) -> u32 {
        let four = |[x, y, z]: [f32; 3]| f32x4::simd_from(simd, [x, y, z, z]);
        let (origin, step) = (four(self.origin), four(self.step));
        let whole = |steps: f32x4<S>| i32x4::truncate_from(steps.max(0.0).min(TOP)).to_array();
        // Counting the low side from the top rounds it up.
        let (under_top, high) = (whole(f32x4::splat(simd, TOP) - (low - origin) / step), whole((high - origin) / step));
        let row = |row: usize| u8x16::simd_from(simd, self.sides[row]);
        let along = |a: usize| row(a).simd_le(high[a] as u8) & row(a + 3).simd_ge(!(under_top[a] as u8));
        (along(0) & along(1) & along(2)).to_bitmask() as u32 & u32::from(self.lanes)
    }

    /// At least the lanes whose box is reached by `until`, and when. The times are out by a few
    /// roundings of themselves.
    #[inline(always)]
    pub fn crossed<S: Simd>(&self, simd: S, slabs: &Slabs, until: f32) -> (u32, f32x16<S>) {
        let (mut enter, mut exit) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, until));
        for a in 0..3 {
            let slowness = slabs.slowness[a];
            let (near, far) = if slabs.is_falling[a] { (a + 3, a) } else { (a, a + 3) };
            let (near, far) = (widened(simd, &self.sides[near]), widened(simd, &self.sides[far]));
            let per_step = self.step[a] * slowness;
            enter = enter.max(near * per_step + (self.origin[a] - slabs.front[a]) * slowness);
            exit = exit.min(far * per_step + (self.origin[a] - slabs.back[a]) * slowness);
        }
        let lanes = enter.simd_le(exit * (1.0 + 16.0 * f32::EPSILON)).to_bitmask() as u32;
        (lanes & u32::from(self.lanes), enter)
    }
}

#[inline(always)]
fn widened<S: Simd>(simd: S, bytes: &[u8; LANES]) -> f32x16<S> {
    let mut floats = [0.0; LANES];
    for (float, &byte) in floats.iter_mut().zip(bytes) {
        *float = byte.into();
    }
    f32x16::simd_from(simd, floats)
}
