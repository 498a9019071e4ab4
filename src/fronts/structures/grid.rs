//! The grid, as one structure among the others.

use super::contract::{Sealed, Structure, counting};
use crate::error::Result;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Aabb, Scalar};
use crate::support::flow::Flow;
use core::ops::ControlFlow::Continue;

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
        counting(|tested| if aabb.is_ordered() { self.for_each_in(aabb, Some(tested), visit) } else { Continue(()) })
    }

    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}
