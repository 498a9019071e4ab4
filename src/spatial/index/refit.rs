//! Moves the boxes of an index that is one still BVH, keeping the BVH's shape.

use super::sections::{Index, Kind, Section};
use crate::geometry::{Aabb, Scalar};
use crate::spatial::bvh::nodes::{Bvh, enclose};

impl<T: Scalar> Index<T> {
    fn only_bvh(&self) -> Option<Bvh> {
        if let [Section { kind: Kind::Bvh(bvh), .. }] = &self.sections[..] { Some(bvh.clone()) } else { None }
    }

    /// `boxes` are by id.
    pub fn refit(&mut self, boxes: &[Aabb<T>]) {
        let Some(bvh) = self.only_bvh() else { return };
        self.boxes.range_mut(0..boxes.len()).fill(|_, id| (boxes[id as usize], id));
        enclose(&self.bvh_nodes.nodes, &mut self.bvh_nodes.bounds, self.boxes.view(), &bvh.leaves);
        self.sections[0].bounds = self.bvh_nodes.bounds.view().bounds(bvh.top);
    }

    /// The sum of the sides of each leaf's bounds.
    pub fn leaf_sizes(&self) -> impl Iterator<Item = f64> {
        let leaves = self.only_bvh().into_iter().flat_map(|bvh| bvh.leaves);
        leaves.map(|leaf| self.bvh_nodes.bounds.view().aabb(leaf).size().sum())
    }
}
