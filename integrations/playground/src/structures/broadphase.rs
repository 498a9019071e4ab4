//! Whichever of the crate's structures was chosen, and its parts for drawing.

use crate::support::array::Array;
use serde::{Deserialize, Serialize};
use sweptgrid::internals::{bvh_nodes, octree_nodes, sorted_axis};
use sweptgrid::structures::{BruteForce, Bvh, LooseOctree, Structure, SweepAndPrune};
use sweptgrid::{Aabb, DebugBoxKind, Result, SpatialHashGrid};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    /// The size of its cells is in diameters. With none it chooses.
    Grid {
        cell: Option<f32>,
    },
    Brute {},
    Prune {},
    Octree {},
    Bvh {
        rebuild: bool,
    },
}

pub enum Broadphase {
    Grid(Box<SpatialHashGrid<f32>>),
    Brute(BruteForce<f32>),
    Prune(SweepAndPrune<f32>),
    Octree(LooseOctree<f32>),
    Bvh { bvh: Box<Bvh<f32>>, rebuild: bool },
}

/// `Structure` has generic methods, so it can't be a trait object.
macro_rules! with_structure {
    ($broadphase:expr, $structure:ident => $call:expr) => {
        match $broadphase {
            Broadphase::Grid($structure) => $call,
            Broadphase::Brute($structure) => $call,
            Broadphase::Prune($structure) => $call,
            Broadphase::Octree($structure) => $call,
            Broadphase::Bvh { bvh: $structure, .. } => $call,
        }
    };
}

/// Cells and nodes are five numbers each: the min corner, the max corner, and the level or the depth.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Parts {
    cells: Array<f32>,
    nodes: Array<f32>,
    /// Of the grid, finest first.
    levels: Vec<Level>,
    /// Of sweep and prune.
    sorted_axis: Option<usize>,
}

#[derive(Serialize)]
struct Level {
    cell: [f64; 2],
    bodies: usize,
}

impl Broadphase {
    pub fn new(choice: Choice, diameter: f32) -> Result<Self> {
        Ok(match choice {
            Choice::Grid { cell: Some(cell) } => Self::Grid(Box::new(SpatialHashGrid::new(cell * diameter)?)),
            Choice::Grid { cell: None } => Self::Grid(Box::default()),
            Choice::Brute {} => Self::Brute(BruteForce::new()),
            Choice::Prune {} => Self::Prune(SweepAndPrune::new()),
            Choice::Octree {} => Self::Octree(LooseOctree::new()),
            Choice::Bvh { rebuild } => Self::Bvh { bvh: Box::default(), rebuild },
        })
    }

    pub fn update(&mut self, boxes: &[Aabb<f32>]) -> Result<()> {
        if let Self::Bvh { bvh, rebuild: true } = self {
            // An empty one has nothing to refit, and keeps its memory.
            bvh.update(&[])?;
        }
        with_structure!(self, structure => structure.update(boxes))
    }

    pub fn find_pairs(&self, visit: impl FnMut(usize, usize)) -> u64 {
        with_structure!(self, structure => structure.find_pairs(visit))
    }

    pub fn find_in_aabb(&self, aabb: &Aabb<f32>, visit: impl FnMut(usize)) -> u64 {
        with_structure!(self, structure => structure.find_in_aabb(aabb, visit))
    }

    pub fn parts(&self) -> Parts {
        let (mut cells, mut nodes, mut levels, mut axis) = (Vec::new(), Vec::new(), Vec::new(), None);
        match self {
            Self::Grid(grid) => {
                grid.for_each_debug_box(|part| {
                    let list = if part.kind == DebugBoxKind::Cell { &mut cells } else { &mut nodes };
                    list.push((part.aabb, part.depth));
                });
                for level in grid.stats().levels {
                    levels.push(Level { cell: [level.cell_size[0], level.cell_size[1]], bodies: level.bodies });
                }
            }
            Self::Brute(_) => {}
            Self::Prune(prune) => axis = Some(sorted_axis(prune)),
            Self::Octree(octree) => nodes = octree_nodes(octree),
            Self::Bvh { bvh, .. } => nodes = bvh_nodes(bvh),
        }
        Parts { cells: flattened(&cells), nodes: flattened(&nodes), levels, sorted_axis: axis }
    }

    /// The min and max corner of the cell that a body is in, unless it is in none.
    pub fn cell_of(&self, body: usize, aabb: &Aabb<f32>) -> Option<[f32; 4]> {
        let Self::Grid(grid) = self else { return None };
        // The high half of a hash counts the grid's sections, of which the levels come first.
        let level = grid.entries().find(|&(_, index)| index == body)?.0 >> 32;
        let (corner, mut cell) = (Aabb::new(aabb.min(), aabb.min()), None);
        grid.for_each_debug_box(|part| {
            if part.kind == DebugBoxKind::Cell && part.depth as u64 == level && part.aabb.contains(&corner) {
                cell = Some(corners(&part.aabb));
            }
        });
        cell
    }
}

fn corners(aabb: &Aabb<f32>) -> [f32; 4] {
    [aabb.min().x, aabb.min().y, aabb.max().x, aabb.max().y]
}

fn flattened(parts: &[(Aabb<f32>, usize)]) -> Array<f32> {
    parts.iter().flat_map(|(aabb, depth)| corners(aabb).into_iter().chain([*depth as f32])).collect()
}
