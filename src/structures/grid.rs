//! The grid, as one structure among the others.

use super::contract::{Sealed, Structure, counting};
use crate::error::Result;
use crate::geometry::{Aabb, Scalar};
use crate::grid::SpatialHashGrid;
use crate::support::flow::{Flow, GO_ON};

impl<T: Scalar> Sealed for SpatialHashGrid<T> {}

impl<T: Scalar> Structure<T> for SpatialHashGrid<T> {
    fn name(&self) -> &'static str {
        "grid"
    }

    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()> {
        self.populate(boxes)
    }

    fn find_pairs<R: Flow>(&self, visit: impl FnMut(usize, usize) -> R) -> u64 {
        counting(|tested| self.stream_pairs(tested, visit))
    }

    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) -> u64 {
        counting(|tested| if aabb.is_ordered() { self.for_each_in(aabb, tested, visit) } else { GO_ON })
    }

    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}
