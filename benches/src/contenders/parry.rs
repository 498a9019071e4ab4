//! parry's tree, updated in place.

use super::{Contender, sorted};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use sweptgrid::Aabb;
use sweptgrid_testkit::brute::Pairs;

pub fn parry_box(aabb: &Aabb<f32>) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(<[f32; 3]>::from(aabb.min()).into(), <[f32; 3]>::from(aabb.max()).into())
}

pub struct Parry {
    boxes: Vec<parry3d::bounding_volume::Aabb>,
    tree: Bvh,
    workspace: BvhWorkspace,
    pub pairs: Vec<(u32, u32)>,
}

impl Parry {
    pub fn new(boxes: &[Aabb<f32>]) -> Self {
        let boxes: Vec<_> = boxes.iter().map(parry_box).collect();
        Self {
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            boxes,
            workspace: BvhWorkspace::default(),
            pairs: Vec::new(),
        }
    }
}

impl Contender for Parry {
    fn name(&self) -> &'static str {
        "parry"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        self.boxes.clear();
        self.boxes.extend(boxes.iter().map(parry_box));
    }

    fn frame(&mut self) {
        for (leaf, &aabb) in self.boxes.iter().enumerate() {
            self.tree.insert_or_update_partially(aabb, leaf as u32, 0.0);
        }
        self.tree.optimize_incremental(&mut self.workspace);
        self.tree.refit(&mut self.workspace);
        self.pairs.clear();
        self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| self.pairs.push((a, b)));
    }

    fn pairs(&mut self) -> Pairs {
        // The tree keeps a leaf's old box where that still holds the new one.
        let overlap = |&(a, b): &(u32, u32)| {
            parry3d::bounding_volume::BoundingVolume::intersects(&self.boxes[a as usize], &self.boxes[b as usize])
        };
        sorted(self.pairs.iter().copied().filter(overlap))
    }
}
