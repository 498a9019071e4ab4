//! The way that a search takes through a level: what it costs, and when it comes to each box.

use super::level::LevelView;
use crate::geometry::Scalar;
use crate::support::simd::LANES;

/// Some rows of a level, taken slab by slab along z, or else all of its boxes in order.
pub(crate) trait Route {
    /// At most how many rows there are, and how many cells in all.
    fn size(&self) -> (u64, u64);

    /// The first cell along x and the count, if the row is on the route.
    fn row(&self, y: i64, z: i64) -> Option<(i64, u64)>;

    /// Whether it runs against y, and against z.
    fn is_backward(&self) -> [bool; 2];
}

/// The route of a range query: a first cell, and a count on each axis.
impl Route for ([i64; 3], [u64; 3]) {
    #[inline(always)]
    fn size(&self) -> (u64, u64) {
        let [x, y, z] = self.1;
        (y * z, x.saturating_mul(y * z))
    }

    fn row(&self, y: i64, z: i64) -> Option<(i64, u64)> {
        let (first, counts) = self;
        let holds = |a: usize, cell: i64| (first[a]..first[a] + counts[a] as i64).contains(&cell);
        (holds(1, y) && holds(2, z)).then_some((first[0], counts[0]))
    }

    fn is_backward(&self) -> [bool; 2] {
        [false; 2]
    }
}

/// Where a route comes to a box. Stops sort in the order of the route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stop {
    row: [i64; 2],
    /// Whether the row has run off the end of the table by then.
    wrapped: bool,
    /// The offset of the block in which the box is tested.
    pub block: u32,
}

impl<T: Scalar> LevelView<'_, T> {
    /// In rows and blocks, if the buckets on the way are as full as any.
    #[inline(always)]
    pub fn cost_of(&self, route: &impl Route) -> u64 {
        let ((rows, cells), len) = (route.size(), self.range().len() as u64);
        let boxes = (cells.saturating_mul(len) >> (self.bucket_starts.len() - 1).trailing_zeros()) / LANES as u64;
        if self.is_smaller_than((rows, cells)) { len / LANES as u64 } else { rows + boxes }
    }

    /// `None` if the route passes the box by. This mirrors `test_row` and `test_run`.
    pub fn stop_at(&self, route: &dyn Route, at: usize) -> Option<Stop> {
        let block_from = |start: usize| (at - (at - start) % LANES) as u32;
        if self.is_smaller_than(route.size()) {
            return Some(Stop { block: block_from(self.range().start), ..Stop::default() });
        }
        let (lattice, buckets) = (&self.level.lattice, self.bucket_starts.len() - 1);
        let [x, y, z] = [0, 1, 2].map(|a| lattice.locate(a, self.boxes.coords[a][at]).0);
        let (first, count) = route.row(y, z)?;
        let [from, own] = [first, x].map(|x| lattice.bucket([x, y, z]) as usize);
        let (wrapped, [back_y, back_z]) = (own < from, route.is_backward());
        (((own + buckets - from) % buckets) < count.min(buckets as u64) as usize).then(|| Stop {
            row: [if back_z { -z } else { z }, if back_y { -y } else { y }],
            wrapped,
            block: block_from(self.bucket_starts[if wrapped { 0 } else { from }] as usize),
        })
    }
}
