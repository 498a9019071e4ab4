//! obvhs's tree, rebuilt and walked against itself.

use super::{Contender, sorted};
use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use sweptgrid::Aabb;
use sweptgrid_testkit::brute::Pairs;

pub fn obvhs_box(aabb: &Aabb<f32>) -> obvhs::aabb::Aabb {
    obvhs::aabb::Aabb::new(<[f32; 3]>::from(aabb.min()).into(), <[f32; 3]>::from(aabb.max()).into())
}

pub struct Obvhs {
    boxes: Vec<obvhs::aabb::Aabb>,
    builder: PlocBuilder,
    tree: Bvh2,
    pairs: Vec<(u32, u32)>,
}

impl Obvhs {
    pub fn new() -> Self {
        Self { boxes: Vec::new(), builder: PlocBuilder::new(), tree: Bvh2::default(), pairs: Vec::new() }
    }

    /// The two nodes overlap.
    fn walk(tree: &Bvh2, a: usize, b: usize, pairs: &mut Vec<(u32, u32)>) {
        let (first, second) = (&tree.nodes[a], &tree.nodes[b]);
        let children = |at: usize| {
            let node = &tree.nodes[at];
            if node.is_leaf() { at..at + 1 } else { node.first_index as usize..node.first_index as usize + 2 }
        };
        if first.is_leaf() && second.is_leaf() {
            return pairs.push((
                tree.primitive_indices[first.first_index as usize],
                tree.primitive_indices[second.first_index as usize],
            ));
        }
        for left in children(a) {
            for right in children(b) {
                if tree.nodes[left].aabb().intersect_aabb(tree.nodes[right].aabb()) {
                    Self::walk(tree, left, right, pairs);
                }
            }
        }
    }
}

impl Contender for Obvhs {
    fn name(&self) -> &'static str {
        "obvhs"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        self.boxes.clear();
        self.boxes.extend(boxes.iter().map(obvhs_box));
    }

    fn frame(&mut self) {
        let mut indices = std::mem::take(&mut self.tree.primitive_indices);
        indices.clear();
        indices.extend(0..self.boxes.len() as u32);
        self.builder.build_with_bvh(
            &mut self.tree,
            PlocSearchDistance::Minimum,
            &self.boxes,
            indices,
            SortPrecision::U64,
            0,
        );
        self.pairs.clear();
        for node in self.tree.nodes.iter().filter(|node| !node.is_leaf()) {
            let left = node.first_index as usize;
            if self.tree.nodes[left].aabb().intersect_aabb(self.tree.nodes[left + 1].aabb()) {
                Self::walk(&self.tree, left, left + 1, &mut self.pairs);
            }
        }
    }

    fn pairs(&mut self) -> Pairs {
        sorted(self.pairs.iter().copied())
    }
}
