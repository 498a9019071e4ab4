//! The farthest of a set of points in a direction.
//!
//! A few are scanned in SIMD. Many are halved again and again, and a half is passed over if its box
//! can't hold a farther one. Unlike a climb along a hull's edges, that can't stop on a plateau.

use crate::support::buffer::set_padded;
use crate::support::math::Vec3;
use crate::support::simd::dispatch;
use alloc::vec::Vec;
use fearless_simd::{f64x8, prelude::*, u64x8};
use smallvec::SmallVec;

/// Scanning so many blocks costs about what two more boxes and a wrong guess do.
const LEAF: usize = 8;

/// A point may be taken for the farthest though another is higher by this share of the height.
pub(super) const SCAN_ERROR: f64 = (8 * LEAF) as f64 * f64::EPSILON;

/// Eight points in SoA form.
type Block = [[f64; 8]; 3];

#[derive(Debug)]
pub(super) struct VertexTree {
    /// The last is filled up with copies. A small hull's are in line, which saves a wait for memory.
    blocks: SmallVec<[Block; 4]>,
    /// The lowest and highest corners. The halves of node `k` are `2 k + 1` and `2 k + 2`.
    boxes: Vec<[Vec3; 2]>,
}

impl VertexTree {
    /// There must be a point.
    pub fn new(mut points: Vec<Vec3>) -> Self {
        points.resize(points.len().next_multiple_of(8), points[0]);
        let mut boxes = Vec::new();
        if points.len() > 8 * LEAF {
            split(&mut points, 0, &mut boxes);
        }
        let block = |eight: &[Vec3]| [0, 1, 2].map(|a| core::array::from_fn(|lane| eight[lane][a]));
        Self { blocks: points.chunks(8).map(block).collect(), boxes }
    }

    #[inline(always)]
    pub fn farthest(&self, toward: &Vec3) -> Vec3 {
        if self.boxes.is_empty() { scan(&self.blocks, toward) } else { self.search(toward) }
    }

    #[inline(never)]
    fn search(&self, toward: &Vec3) -> Vec3 {
        let mut best = scan(&self.blocks[..1], toward);
        self.descend(0, &self.blocks, toward, &mut best);
        best
    }

    fn descend(&self, node: usize, blocks: &[Block], toward: &Vec3, best: &mut Vec3) {
        if blocks.len() <= LEAF {
            let found = scan(blocks, toward);
            *best = if found.dot(toward) > best.dot(toward) { found } else { *best };
            return;
        }
        let (left, right) = blocks.split_at(blocks.len() / 2);
        // Rounding is monotone, so no point of a box measures more than its farthest corner.
        let half = |node: usize, blocks| {
            let [low, high] = &self.boxes[node];
            (Vec3::from_fn(|a, _| if toward[a] < 0.0 { low[a] } else { high[a] }).dot(toward), node, blocks)
        };
        let (left, right) = (half(2 * node + 1, left), half(2 * node + 2, right));
        for (bound, node, blocks) in if left.0 >= right.0 { [left, right] } else { [right, left] } {
            if bound > best.dot(toward) {
                self.descend(node, blocks, toward, best);
            }
        }
    }
}

pub(super) fn corners_of(points: &[Vec3]) -> [Vec3; 2] {
    points.iter().fold([points[0]; 2], |[low, high], point| [low.inf(point), high.sup(point)])
}

fn split(points: &mut [Vec3], node: usize, boxes: &mut Vec<[Vec3; 2]>) {
    let corners @ [low, high] = corners_of(points);
    set_padded(boxes, node, corners, corners);
    if points.len() > 8 * LEAF {
        let (axis, middle) = ((high - low).imax(), points.len() / 16 * 8);
        points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        split(&mut points[..middle], 2 * node + 1, boxes);
        split(&mut points[middle..], 2 * node + 2, boxes);
    }
}

#[inline(always)]
fn scan(blocks: &[Block], toward: &Vec3) -> Vec3 {
    let at = dispatch!(simd => scan_with(simd, blocks, toward));
    // A NaN direction may give any bits.
    let [x, y, z] = blocks.get(at / 8).unwrap_or(&blocks[0]);
    Vec3::new(x[at % 8], y[at % 8], z[at % 8])
}

/// Each height carries its point's index in its last bits, so one maximum finds both.
#[inline(always)]
fn scan_with<S: Simd>(simd: S, blocks: &[Block], toward: &Vec3) -> usize {
    const INDEX: u64 = 8 * LEAF as u64 - 1;
    let (mut best, mut index) = (f64x8::simd_from(simd, f64::MIN), u64x8::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
    for [x, y, z] in blocks {
        let height = f64x8::simd_from(simd, *x) * toward.x
            + f64x8::simd_from(simd, *y) * toward.y
            + f64x8::simd_from(simd, *z) * toward.z;
        best = best.max(((height.bitcast::<u64x8<S>>() & !INDEX) | index).bitcast::<f64x8<S>>());
        index += 8;
    }
    (best.reduce_max().to_bits() & INDEX) as usize
}
