//! Runs every structure over the same frames.

use std::time::Instant;
use sweptgrid::structures::{BruteForce, Bvh, LooseOctree, Structure, SweepAndPrune};
use sweptgrid::{Aabb, Scalar, SpatialHashGrid};

const QUERIES: usize = 1000;
/// Past these sizes a frame would take minutes.
const MOST_FOR_BRUTE_FORCE: usize = 20_000;
const MOST_FOR_SWEEP_AND_PRUNE: usize = 300_000;

/// Times are the mean seconds of a frame after the first. The rest is of the first frame.
#[derive(Default)]
pub struct Outcome {
    pub name: &'static str,
    pub build: f64,
    pub pairs: f64,
    /// For each box query.
    pub query: f64,
    pub found: u64,
    pub tested: u64,
    pub bytes: usize,
}

/// A count and a hash of a set of pairs, which any order gives alike and no memory limits.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tally(u64, u64);

impl Tally {
    fn add(&mut self, i: usize, j: usize) {
        let mixed = ((i as u64) << 32 | j as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        *self = Self(self.0 + 1, self.1.wrapping_add((mixed ^ mixed >> 29).wrapping_mul(mixed | 1)));
    }
}

fn time(seconds: &mut f64, weight: f64, work: impl FnOnce()) {
    let start = Instant::now();
    work();
    *seconds += weight * start.elapsed().as_secs_f64();
}

/// There must be two frames or more. It is an error if two structures disagree.
pub fn run<T: Scalar>(frames: &[Vec<Aabb<T>>], all: bool) -> Result<Vec<Outcome>, String> {
    let (len, mut expected) = (frames[0].len(), Vec::new());
    let mut outcomes = vec![
        measure(SpatialHashGrid::default(), frames, &mut expected)?,
        measure(Bvh::default(), frames, &mut expected)?,
        measure(LooseOctree::default(), frames, &mut expected)?,
    ];
    if all || len <= MOST_FOR_SWEEP_AND_PRUNE {
        outcomes.push(measure(SweepAndPrune::default(), frames, &mut expected)?);
    }
    if all || len <= MOST_FOR_BRUTE_FORCE {
        outcomes.push(measure(BruteForce::default(), frames, &mut expected)?);
    }
    Ok(outcomes)
}

/// The first structure fills `expected` with each frame's pairs and query hits.
fn measure<T: Scalar>(
    mut structure: impl Structure<T>,
    frames: &[Vec<Aabb<T>>],
    expected: &mut Vec<[Tally; 2]>,
) -> Result<Outcome, String> {
    let mut outcome = Outcome { name: structure.name(), ..Outcome::default() };
    for (frame, boxes) in frames.iter().enumerate() {
        let weight = if frame == 0 { 0.0 } else { 1.0 / (frames.len() - 1) as f64 };
        let (mut updated, mut tested, [mut pairs, mut hits]) = (Ok(()), 0, [Tally::default(); 2]);
        time(&mut outcome.build, weight, || updated = structure.update(boxes));
        updated.map_err(|error| error.to_string())?;
        time(&mut outcome.pairs, weight, || tested = structure.find_pairs(|i, j| pairs.add(i, j)));
        let queries = boxes.iter().step_by(boxes.len().div_ceil(QUERIES).max(1)).enumerate();
        time(&mut outcome.query, weight / queries.len().max(1) as f64, || {
            queries.for_each(|(k, aabb)| _ = structure.find_in_aabb(aabb, |at| hits.add(k, at)));
        });
        if frame == 0 {
            (outcome.found, outcome.tested, outcome.bytes) = (pairs.0, tested, structure.bytes());
        }
        match expected.get(frame) {
            None => expected.push([pairs, hits]),
            Some(&known) if known == [pairs, hits] => {}
            Some(_) => return Err(format!("{} disagrees with the grid in frame {frame}", outcome.name)),
        }
    }
    Ok(outcome)
}
