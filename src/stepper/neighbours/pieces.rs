//! Several boxes for a long, thin obstacle that lies askew, whose own box would be nearly empty.

use crate::geometry::{Aabb, frame_around};
use crate::stepper::particles::obstacle::Obstacle;
use crate::support::math::{Vec3, direction, max};
use alloc::vec::Vec;

/// Bounds the memory of one obstacle.
const MOST_PIECES: f64 = 128.0;

/// Boxes around the flight's position that together hold the obstacle. There are none unless they are worth it to
/// boxes of this size.
pub(super) fn pieces(obstacle: &Obstacle, size: f64) -> Vec<Aabb<f64>> {
    let (collider, mut sides) = (&obstacle.collider, <[f64; 3]>::from(obstacle.bounds.size()));
    sides.sort_unstable_by(f64::total_cmp);
    if sides[1] < 4.0 * size {
        return Vec::new();
    }
    // Its longest chord along a diagonal or an axis is near its own axis, if it has one.
    let chord = |way: Vec3| collider.support(&way) - collider.support(&-way);
    let ways = [
        [1.0, 1.0, 1.0],
        [1.0, 1.0, -1.0],
        [1.0, -1.0, 1.0],
        [1.0, -1.0, -1.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
    ];
    let longest =
        ways.map(|way| chord(way.into())).into_iter().max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    let Some(frame) = longest.as_ref().and_then(direction).map(|axis| frame_around(&axis)) else { return Vec::new() };
    let reach = |side: f64| {
        Vec3::from_fn(|a, _| {
            frame.column(a).dot(&collider.support(&(frame.column(a) * side))) + side * collider.shape.radius
        })
    };
    let (low, high) = (reach(-1.0), reach(1.0));
    let count = libm::floor(0.5 * sides[1] / (max(high.x - low.x, high.z - low.z) + size)).min(MOST_PIECES);
    if count < 2.0 {
        return Vec::new();
    }
    let half = (high - low).component_div(&Vec3::new(2.0, 2.0 * count, 2.0));
    let extents = (frame.abs() * half).add_scalar(1e-7 * sides[2]);
    let piece = |k: u32| {
        let middle = frame * (low + half + Vec3::y() * (2.0 * half.y * f64::from(k))) + obstacle.offset;
        Aabb::at(middle.into()).grown(extents.into())
    };
    (0..count as u32).map(piece).collect()
}
