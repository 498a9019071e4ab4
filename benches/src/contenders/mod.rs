//! One frame of each broadphase: take the boxes, build or update, put all pairs in a reused vector.

pub mod cell_list;
mod hash_map;
mod obvhs;
mod parry;
mod rapier;

pub use self::obvhs::obvhs_box;
pub use parry::{Parry, parry_box};
pub use rapier::Rapier;

use self::obvhs::Obvhs;
use hash_map::HashGrid;
use parry3d::partitioning::BvhBuildStrategy;
use sweptgrid::{Aabb, Pair, SpatialHashGrid};
use sweptgrid_testkit::brute::{self, Pairs};

/// parry's tree decays as it is updated, so each round starts it afresh and takes its best frames.
pub const FRAMES: usize = 10;

pub trait Contender {
    fn name(&self) -> &'static str;
    /// Converts the boxes to its own type. Not timed.
    fn load(&mut self, boxes: &[Aabb<f32>]);
    fn frame(&mut self);
    /// Sorted.
    fn pairs(&mut self) -> Pairs;
}

/// Ours first. parry runs with each of its builds, as neither is the better on every layout. The hash
/// map is left out where its cells would be hopelessly many or full.
pub fn exact_contenders(boxes: &[Aabb<f32>]) -> Vec<Box<dyn Contender>> {
    let mut all: Vec<Box<dyn Contender>> = vec![
        Box::<Ours>::default(),
        Box::new(Parry::new(boxes, BvhBuildStrategy::Binned)),
        Box::new(Parry::new(boxes, BvhBuildStrategy::Ploc)),
        Box::new(Obvhs::new()),
    ];
    all.extend(HashGrid::new(boxes).map(|grid| Box::new(grid) as Box<dyn Contender>));
    all
}

fn sorted(pairs: impl IntoIterator<Item = (u32, u32)>) -> Pairs {
    let mut pairs: Pairs = pairs.into_iter().map(|(a, b)| (a.min(b) as usize, a.max(b) as usize)).collect();
    pairs.sort_unstable();
    pairs
}

#[derive(Default)]
pub struct Ours {
    boxes: Vec<Aabb<f32>>,
    grid: SpatialHashGrid<f32>,
    pairs: Vec<Pair>,
}

impl Contender for Ours {
    fn name(&self) -> &'static str {
        "sweptgrid"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        boxes.clone_into(&mut self.boxes);
    }

    fn frame(&mut self) {
        self.grid.populate(&self.boxes).expect("the scene is valid");
        self.grid.query_pairs_into(&mut self.pairs);
    }

    fn pairs(&mut self) -> Pairs {
        brute::sorted(&self.pairs)
    }
}
