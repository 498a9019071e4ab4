//! One frame of each broadphase: take the boxes, build or update, put all pairs in a reused vector.

use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rapier3d::prelude as rapier;
use rustc_hash::{FxHashMap, FxHashSet};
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

/// Ours first. The hash map is left out where its cells would be hopelessly many or full.
pub fn exact_contenders(boxes: &[Aabb<f32>]) -> Vec<Box<dyn Contender>> {
    let mut all: Vec<Box<dyn Contender>> =
        vec![Box::<Ours>::default(), Box::new(Parry::new(boxes)), Box::new(Obvhs::new())];
    all.extend(HashGrid::new(boxes).map(|grid| Box::new(grid) as Box<dyn Contender>));
    all
}

fn sorted(pairs: impl IntoIterator<Item = (u32, u32)>) -> Pairs {
    let mut pairs: Pairs = pairs.into_iter().map(|(a, b)| (a.min(b) as usize, a.max(b) as usize)).collect();
    pairs.sort_unstable();
    pairs
}

pub fn parry_box(aabb: &Aabb<f32>) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(<[f32; 3]>::from(aabb.min()).into(), <[f32; 3]>::from(aabb.max()).into())
}

pub fn obvhs_box(aabb: &Aabb<f32>) -> obvhs::aabb::Aabb {
    obvhs::aabb::Aabb::new(<[f32; 3]>::from(aabb.min()).into(), <[f32; 3]>::from(aabb.max()).into())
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

struct Obvhs {
    boxes: Vec<obvhs::aabb::Aabb>,
    builder: PlocBuilder,
    tree: Bvh2,
    pairs: Vec<(u32, u32)>,
}

impl Obvhs {
    fn new() -> Self {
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

/// Each body in every cell that it overlaps, with cells of four typical diameters.
struct HashGrid {
    boxes: Vec<Aabb<f32>>,
    scale: f32,
    /// The number of each occupied cell.
    numbers: FxHashMap<[i32; 3], u32>,
    /// The members of each cell. The lists outlive the frame, so that nothing is allocated.
    members: Vec<Vec<u32>>,
    pairs: Vec<(u32, u32)>,
}

fn cell_of(point: impl Into<[f32; 3]>, scale: f32) -> [i32; 3] {
    point.into().map(|x| x * scale).map(|x| (x as i32).saturating_sub(i32::from(x as i32 as f32 > x)))
}

impl HashGrid {
    fn new(boxes: &[Aabb<f32>]) -> Option<Self> {
        let diameter =
            boxes.iter().map(|aabb| f64::from((aabb.max() - aabb.min()).max())).sum::<f64>() / boxes.len() as f64;
        let scale = (0.25 / diameter) as f32;
        let mut counts = FxHashMap::<_, f64>::default();
        boxes.iter().for_each(|aabb| *counts.entry(cell_of(aabb.min(), scale)).or_default() += 1.0);
        let tests: f64 = counts.values().map(|count| count * count).sum();
        let entries: f32 = boxes.iter().map(|aabb| ((aabb.max() - aabb.min()) * scale).add_scalar(1.0).product()).sum();
        let empty =
            Self { boxes: Vec::new(), scale, numbers: FxHashMap::default(), members: Vec::new(), pairs: Vec::new() };
        (entries < 100.0 * boxes.len() as f32 && tests < 500.0 * boxes.len() as f64).then_some(empty)
    }
}

impl Contender for HashGrid {
    fn name(&self) -> &'static str {
        "hash map"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        boxes.clone_into(&mut self.boxes);
    }

    fn frame(&mut self) {
        self.numbers.clear();
        self.members.iter_mut().for_each(Vec::clear);
        self.pairs.clear();
        for (body, aabb) in self.boxes.iter().enumerate() {
            let (low, high) = (cell_of(aabb.min(), self.scale), cell_of(aabb.max(), self.scale));
            for x in low[0]..=high[0] {
                for y in low[1]..=high[1] {
                    for z in low[2]..=high[2] {
                        let next = self.numbers.len();
                        let number = *self.numbers.entry([x, y, z]).or_insert(next as u32) as usize;
                        if number == self.members.len() {
                            self.members.push(Vec::new());
                        }
                        self.members[number].push(body as u32);
                    }
                }
            }
        }
        let mut local = Vec::new();
        for (&cell, &number) in &self.numbers {
            local.clear();
            local.extend(self.members[number as usize].iter().map(|&body| (self.boxes[body as usize], body)));
            for (at, (a, i)) in local.iter().enumerate() {
                for (b, j) in &local[..at] {
                    // The cell with the overlap's min corner reports the pair.
                    if a.overlaps(b) && cell_of(a.min().sup(&b.min()), self.scale) == cell {
                        self.pairs.push((*j, *i));
                    }
                }
            }
        }
    }

    fn pairs(&mut self) -> Pairs {
        sorted(self.pairs.iter().copied())
    }
}

/// Reports changes to the pairs of fattened boxes, so its pairs are a superset.
pub struct Rapier {
    /// The colliders that are not fixed, with their index and box.
    movers: Vec<(rapier::ColliderHandle, usize, rapier::Aabb)>,
    bodies: rapier::RigidBodySet,
    colliders: rapier::ColliderSet,
    phase: rapier::BroadPhaseBvh,
    events: Vec<rapier::BroadPhasePairEvent>,
    pairs: FxHashSet<(u32, u32)>,
}

impl Rapier {
    pub fn new(boxes: &[Aabb<f32>], is_fixed: impl Fn(usize) -> bool) -> Self {
        let (mut bodies, mut colliders, mut phase) =
            (rapier::RigidBodySet::new(), rapier::ColliderSet::new(), rapier::BroadPhaseBvh::new());
        phase.adaptive_change_detection_margin = true;
        let mut movers = Vec::new();
        for (index, aabb) in boxes.iter().map(parry_box).enumerate() {
            let body =
                if is_fixed(index) { rapier::RigidBodyBuilder::fixed() } else { rapier::RigidBodyBuilder::dynamic() };
            let parent = bodies.insert(body);
            let handle = colliders.insert_with_parent(rapier::ColliderBuilder::ball(0.5), parent, &mut bodies);
            phase.set_aabb(&rapier::IntegrationParameters::default(), handle, aabb);
            if !is_fixed(index) {
                movers.push((handle, index, aabb));
            }
        }
        let mut peer = Self { movers, bodies, colliders, phase, events: Vec::new(), pairs: FxHashSet::default() };
        peer.frame();
        peer
    }

    fn apply_events(&mut self) {
        let key = |pair: rapier::ColliderPair| {
            let [a, b] = [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0);
            (a.min(b), a.max(b))
        };
        for event in self.events.drain(..) {
            match event {
                rapier::BroadPhasePairEvent::AddPair(pair) => self.pairs.insert(key(pair)),
                rapier::BroadPhasePairEvent::DeletePair(pair) => self.pairs.remove(&key(pair)),
            };
        }
    }
}

impl Contender for Rapier {
    fn name(&self) -> &'static str {
        "rapier"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        self.apply_events();
        self.movers.iter_mut().for_each(|(_, index, aabb)| *aabb = parry_box(&boxes[*index]));
    }

    fn frame(&mut self) {
        let parameters = rapier::IntegrationParameters::default();
        self.movers.iter().for_each(|&(handle, _, aabb)| self.phase.set_aabb(&parameters, handle, aabb));
        self.phase.update(&parameters, &self.colliders, &self.bodies, &[], &[], &mut self.events);
    }

    fn pairs(&mut self) -> Pairs {
        self.apply_events();
        sorted(self.pairs.iter().copied())
    }
}
