//! Z-order keys.

use crate::geometry::{Scalar, widen3};
use crate::support::math::floor_to_int;
use nalgebra::Point3;

/// The Z-order (Morton) code of the cell that holds `point`. Sorting by it puts neighbours close
/// together in memory.
///
/// Each axis has 21 bits, with the origin in the middle, and wraps beyond them.
///
/// ```
/// let mut points = [[9.0f32, 9.0, 9.0], [0.1, 0.0, 0.0], [9.5, 9.0, 9.0], [1.1, 0.0, 0.0]];
/// points.sort_by_key(|&point| sweptgrid::spatial_key(point, 1.0));
/// assert_eq!(points.map(|point| point[0]), [0.1, 1.1, 9.0, 9.5]);
/// ```
pub fn spatial_key<T: Scalar>(point: impl Into<Point3<T>>, cell_size: T) -> u64 {
    const SPREADS: [(u32, u64); 5] = [
        (32, 0x1f_0000_0000_ffff),
        (16, 0x1f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    let cells = widen3(point.into()) / cell_size.widen();
    (0..3).fold(0, |key, a| {
        let cell = floor_to_int(cells[a]).wrapping_add(1 << 20) as u64 & 0x1f_ffff;
        key | SPREADS.iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask) << a
    })
}
