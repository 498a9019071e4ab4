//! parry's tree, updated in place.

use super::{Contender, sorted};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use sweptgrid::Aabb;
use sweptgrid_testkit::brute::Pairs;

pub fn parry_box(aabb: &Aabb<f32>) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(<[f32; 3]>::from(aabb.min()).into(), <[f32; 3]>::from(aabb.max()).into())
}

pub struct Parry {
    strategy: BvhBuildStrategy,
    boxes: Vec<parry3d::bounding_volume::Aabb>,
    tree: Bvh,
    workspace: BvhWorkspace,
    pub pairs: Vec<(u32, u32)>,
}

impl Parry {
    pub fn new(boxes: &[Aabb<f32>], strategy: BvhBuildStrategy) -> Self {
        let boxes: Vec<_> = boxes.iter().map(parry_box).collect();
        let (mut tree, mut workspace) = (Bvh::from_leaves(strategy, &boxes), BvhWorkspace::default());
        // This puts the nodes in depth-first order, which the frames then keep.
        tree.refit(&mut workspace);
        Self { strategy, boxes, tree, workspace, pairs: Vec::new() }
    }
}

impl Contender for Parry {
    fn name(&self) -> &'static str {
        match self.strategy {
            BvhBuildStrategy::Binned => "parry binned",
            BvhBuildStrategy::Ploc => "parry PLOC",
        }
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        self.boxes.clear();
        self.boxes.extend(boxes.iter().map(parry_box));
    }

    fn frame(&mut self) {
        for (leaf, &aabb) in self.boxes.iter().enumerate() {
            self.tree.insert_or_update_partially(aabb, leaf as u32, 0.0);
        }
        // No `optimize_incremental`: on a tree at most `FRAMES` frames old, it costs more than it saves.
        // The tree therefore keeps its shape, and a full `refit` would reorder the nodes for nothing.
        self.tree.refit_without_opt();
        self.pairs.clear();
        self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| self.pairs.push((a, b)));
    }

    fn pairs(&mut self) -> Pairs {
        sorted(self.pairs.iter().copied())
    }
}
