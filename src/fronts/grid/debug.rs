//! The grid's cells and nodes, for drawing.

use super::spatial_hash_grid::SpatialHashGrid;
use crate::fronts::debug_box::{DebugBox, DebugBoxKind};
use crate::geometry::{Aabb, Scalar};
use crate::support::flow::Flow;
use core::array::from_fn;

impl<T: Scalar> SpatialHashGrid<T> {
    /// Visits each occupied cell once, and the box of each node of its trees: for debug drawing.
    /// After a swept populate they are as seen from the velocity that most bodies share.
    pub fn for_each_debug_box<R: Flow>(&self, mut visit: impl FnMut(DebugBox<T>) -> R) {
        let (index, boxes) = (&self.scene.index, self.scene.index.boxes());
        let mut levels = index.sections.iter().filter_map(|section| section.level()).enumerate();
        let cells = levels.try_for_each(|(depth, level)| {
            let cell_of =
                |at: u32| -> [i64; 3] { from_fn(|a| level.lattice.locate(a, boxes.coords[a][at as usize]).0) };
            let edges = level.lattice.edges();
            // Several cells may share a bucket. The first box of each stands for it.
            let firsts = |ends: &[u32]| {
                let start = ends[0];
                (start..ends[1]).filter(move |&at| (start..at).all(|earlier| cell_of(earlier) != cell_of(at)))
            };
            index.buckets(level).windows(2).flat_map(firsts).map(cell_of).try_for_each(|cell| {
                let corner = |side: f64| from_fn(|a| (cell[a] as f64 + side) * edges[a]);
                let aabb =
                    Aabb::around(&Aabb { min: corner(-0.5), max: corner(0.5) }).intersection(&Aabb::everything());
                visit(DebugBox { aabb, kind: DebugBoxKind::Cell, depth }).flow()
            })
        });
        if cells.is_continue() {
            let _ = index
                .for_each_node(&mut |aabb, depth| visit(DebugBox { aabb, kind: DebugBoxKind::Node, depth }).flow());
        }
    }
}
