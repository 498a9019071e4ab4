//! The hash map that people write themselves.

use super::{Contender, sorted};
use rustc_hash::FxHashMap;
use sweptgrid::Aabb;
use sweptgrid_testkit::brute::Pairs;

/// Each body in every cell that it overlaps, with cells of four typical diameters.
pub struct HashGrid {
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
    pub fn new(boxes: &[Aabb<f32>]) -> Option<Self> {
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
