//! Moves the boxes of an index that is one still tree, keeping the tree's shape.

use super::nodes::{Tree, enclose};
use super::{Index, Layer, Structure};
use crate::geometry::{Aabb, Scalar};

impl<T: Scalar> Index<T> {
    fn only_tree(&self) -> Option<Tree> {
        if let [Layer { structure: Structure::Tree(tree), .. }] = &self.layers[..] { Some(tree.clone()) } else { None }
    }

    /// `boxes` are by id.
    pub fn refit(&mut self, boxes: &[Aabb<T>]) {
        let Some(tree) = self.only_tree() else { return };
        self.starts.range_mut(0..boxes.len()).fill(|_, id| (boxes[id as usize], id));
        enclose(&self.forest.nodes, &mut self.forest.starts, self.starts.view(), &tree.leaves);
        self.layers[0].bounds = self.forest.starts.view().bounds(tree.top);
    }

    /// The sum of the sides of each leaf's bounds.
    pub fn leaf_sizes(&self) -> impl Iterator<Item = f64> {
        let leaves = self.only_tree().into_iter().flat_map(|tree| tree.leaves);
        leaves.map(|leaf| self.forest.starts.view().aabb(leaf).size().sum())
    }
}
