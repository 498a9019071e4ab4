//! What a grid looks like inside, for finding out why a scene is slow.

use super::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::Scalar;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow::Continue;

/// How a grid holds its bodies, and what finding the pairs costs. It prints as a short report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridStats {
    /// The levels of cells. Bodies that cannot meet may have separate levels.
    pub levels: Vec<LevelStats>,
    /// Bodies too large, long, crowded or far away for a level, which are kept in a BVH.
    pub tree_bodies: usize,
    /// Bodies that are followed along their paths.
    pub fast_bodies: usize,
    /// Half-spaces, which are kept in a list.
    pub half_spaces: usize,
    /// How many times a body's box was tested against another.
    pub boxes_tested: u64,
    /// How many pairs there are.
    pub pairs: u64,
    /// The heap memory that the grid holds, spare room included.
    pub bytes: usize,
}

/// One level of cells.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelStats {
    /// The edges of a cell along x, y and z.
    pub cell_size: [f64; 3],
    /// How many bodies it holds.
    pub bodies: usize,
    /// The size of its hash table.
    pub buckets: usize,
    /// How many buckets hold a body.
    pub occupied_buckets: usize,
    /// How many bodies share the average body's bucket, itself included. About 4 is best.
    pub mean_occupancy: f64,
    /// The most bodies in a bucket.
    pub max_occupancy: usize,
}

impl GridStats {
    /// Boxes tested for each pair found. Sixteen are tested at once.
    pub fn tests_per_pair(&self) -> f64 {
        self.boxes_tested as f64 / self.pairs.max(1) as f64
    }
}

impl fmt::Display for GridStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, level) in self.levels.iter().enumerate() {
            let LevelStats { cell_size: [x, y, z], bodies, buckets, occupied_buckets, mean_occupancy, max_occupancy } =
                level;
            write!(f, "level {number}: {bodies} bodies in cells of {x:.3} x {y:.3} x {z:.3}, ")?;
            writeln!(
                f,
                "{occupied_buckets} of {buckets} buckets, occupancy {mean_occupancy:.1} (at most {max_occupancy})"
            )?;
        }
        writeln!(f, "{} in trees, {} fast, {} half-spaces", self.tree_bodies, self.fast_bodies, self.half_spaces)?;
        write!(f, "{} pairs, {:.1} boxes tested for each, {} bytes", self.pairs, self.tests_per_pair(), self.bytes)
    }
}

impl<T: Scalar> SpatialHashGrid<T> {
    /// Describes the grid. It runs the whole pair search to count its work.
    pub fn stats(&self) -> GridStats {
        let index = &self.scene.index;
        let count = |task| {
            let (mut tested, mut pairs) = (0, 0);
            let _ = self.run(task, &mut tested, &mut |batch| {
                pairs += batch.len() as u64;
                Continue(())
            });
            (tested, pairs)
        };
        let totals = self.scene.threads().reduce(0..self.scene.tasks(), count, |a, b| (a.0 + b.0, a.1 + b.1));
        let (boxes_tested, pairs) = totals.unwrap_or_default();
        let in_bvhs = |moving: bool| {
            let bvhs =
                index.sections.iter().filter(|section| section.level().is_none() && section.is_moving() == moving);
            bvhs.map(|section| section.range.len()).sum()
        };
        let levels = index.sections.iter().filter_map(|section| {
            let level = section.level()?;
            let sizes = index.buckets(level).windows(2).map(|ends| (ends[1] - ends[0]) as usize);
            Some(LevelStats {
                cell_size: level.lattice.edges(),
                bodies: section.range.len(),
                buckets: sizes.len(),
                occupied_buckets: sizes.clone().filter(|&size| size > 0).count(),
                mean_occupancy: level.load,
                max_occupancy: sizes.max().unwrap_or(0),
            })
        });
        GridStats {
            levels: levels.collect(),
            tree_bodies: in_bvhs(false),
            fast_bodies: in_bvhs(true),
            half_spaces: self.scene.half_spaces.len(),
            boxes_tested: boxes_tested + self.scene.tested(),
            pairs,
            bytes: self.heap_bytes(),
        }
    }

    /// Each body's index once, in the grid's own order, in which neighbours are mostly close.
    /// Sorting your arrays this way now and then makes everything that follows pairs faster.
    pub fn order(&self) -> impl Iterator<Item = usize> + '_ {
        let boxes = &self.scene.index.boxes().ids[..self.scene.index.len()];
        boxes.iter().copied().chain(self.scene.half_spaces.iter().map(|half_space| half_space.id)).map(|id| id as usize)
    }

    /// Each body once, as (cell hash, body index), sorted by hash. For diagnostics: the hashes
    /// aren't stable, and bodies that are in no cell share one for each structure that holds them.
    pub fn entries(&self) -> impl Iterator<Item = (u64, usize)> + '_ {
        let (index, ids) = (&self.scene.index, self.scene.index.boxes().ids);
        let boxes = index.sections.iter().enumerate().flat_map(move |(number, section)| {
            section.range.clone().map(move |at| {
                let bucket = section
                    .level()
                    .map_or(0, |level| index.buckets(level).partition_point(|&start| start as usize <= at) - 1);
                ((number as u64) << 32 | bucket as u64, ids[at] as usize)
            })
        });
        boxes.chain(self.scene.half_spaces.iter().map(|half_space| (u64::MAX, half_space.id as usize)))
    }
}
