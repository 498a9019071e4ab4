//! The grid's pairs against brute force.

use super::effort::{Parts, count};
use crate::bodies::{corrupt, raw_box, scene};
use crate::brute::{self, assert_same, sorted};
use crate::random::Random;
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::convert;
use sweptgrid::{RigidBody, Scalar, SpatialHashGrid, swept_overlap};

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let count = count(random, &[3, 30, 130, 400, 1000]);
    check_with::<T>(random, count);
}

pub fn grid<T: Scalar>(random: &mut Random) -> SpatialHashGrid<T> {
    let size = if random.chance(0.2) { random.raw() } else { convert(random.log_range(0.1, 30.0)) };
    SpatialHashGrid::new(size).ok().filter(|_| random.chance(0.3)).unwrap_or_default()
}

/// A scene with a few fields set to raw bits, where the grid accepts those.
pub fn wild_scene<T: Scalar>(random: &mut Random, count: usize, dt: T) -> Vec<RigidBody<T>> {
    let mut bodies = scene::<T>(random, count);
    for _ in 0..random.pick(&random.sized([0, 0, 2, 8], [0, 0, 1, 3])) {
        let at = random.below(count);
        let wild = corrupt(random, &bodies[at]);
        if SpatialHashGrid::default().populate_swept(&[&wild], dt).is_ok() {
            bodies[at] = wild;
        }
    }
    bodies
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Still,
    Swept,
    Reading,
    Between,
    Refusal,
    Boxes,
}

#[inline(never)]
pub fn check_with<T: Scalar>(random: &mut Random, count: usize) {
    let parts = Parts::of(
        random,
        &[Part::Still, Part::Swept, Part::Swept, Part::Reading, Part::Between, Part::Refusal, Part::Boxes],
    );
    let dt = convert(random.pick(&[1.0, 1.0, 0.0, 0.016]));
    let (mut bodies, mut grid) = (wild_scene::<T>(random, count, dt), grid::<T>(random));

    // The plain populate always comes first, so that each part meets a grid that was used before.
    grid.populate(&bodies).unwrap();
    grid.validate();
    if parts.has(Part::Still) {
        assert_same(&sorted(&grid.query_pairs()), &brute::pairs(&bodies), "pairs");
    }
    if parts.has(Part::Reading) {
        check_reading(&grid);
    }
    if parts.has(Part::Swept) || parts.has(Part::Reading) {
        grid.populate_swept(&bodies, dt).unwrap();
        grid.validate();
    }
    if parts.has(Part::Swept) {
        assert_same(&sorted(&grid.query_pairs()), &brute::swept_pairs(&bodies, dt), "swept pairs");
    }
    if parts.has(Part::Reading) {
        check_reading(&grid);
    }
    if parts.has(Part::Between) {
        check_between(random, &bodies, dt);
    }

    let at = random.below(count);
    if parts.has(Part::Refusal) {
        let before = grid.query_pairs();
        bodies[at] = corrupt(random, &bodies[at]);
        if let Err(error) = grid.populate_swept(&bodies, dt) {
            assert!(error.to_string().starts_with(&format!("body {at}: ")), "{error}");
            assert_eq!(grid.query_pairs(), before);
        }
    }
    if parts.has(Part::Boxes) {
        let mut boxes: Vec<_> = bodies[..at].iter().map(RigidBody::aabb).collect();
        boxes.extend((0..4).map(|_| raw_box::<T>(random)).filter(|aabb| aabb.overlaps(aabb)));
        if grid.populate(&boxes).is_ok() {
            grid.validate();
            assert_same(&sorted(&grid.query_pairs()), &brute::pairs(&boxes), "boxes");
        }
    }
}

/// The pairs between two grids that share out the bodies.
fn check_between<T: Scalar>(random: &mut Random, bodies: &[RigidBody<T>], dt: T) {
    let (left, right) = bodies.split_at(random.below(bodies.len()));
    let (mut first, mut second, mut found) = (self::grid::<T>(random), self::grid::<T>(random), Vec::new());
    let swept = random.chance(0.5);
    for (grid, bodies) in [(&mut first, left), (&mut second, right)] {
        if swept { grid.populate_swept(bodies, dt) } else { grid.populate(bodies) }.unwrap();
    }
    first.query_pairs_between(&second, &mut found, usize::MAX).unwrap();
    let mut visited = Vec::new();
    first.for_each_pair_between(&second, |i, j| visited.push((i, j)));
    assert_eq!(visited, found);
    found.sort_unstable();
    let pair = |a, b| brute::may_meet(a, b) && if swept { swept_overlap(a, b, dt) } else { brute::overlap(a, b) };
    let expected =
        (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j))).filter(|&(i, j)| pair(&left[i], &right[j]));
    assert_same(&found, &expected.collect::<Vec<_>>(), "pairs between grids");
}

/// All ways to read a grid agree.
fn check_reading<T: Scalar>(grid: &SpatialHashGrid<T>) {
    let (pairs, mut visited, mut capped) = (grid.query_pairs(), Vec::new(), Vec::new());
    grid.for_each_pair(|i, j| visited.push((i, j)));
    assert!(pairs.iter().map(|pair| pair.indices()).eq(visited));
    assert!(grid.query_pairs_capped(&mut capped, pairs.len()).is_ok() && capped == pairs);
    assert!(pairs.is_empty() || grid.query_pairs_capped(&mut capped, pairs.len() - 1).is_err());
    assert!(grid.stats().to_string().contains(&format!("\n{} pairs, ", pairs.len())));
    assert!(grid.inv_cell_size() == T::one() / grid.cell_size() && grid.is_empty() == (grid.order().count() == 0));
    assert!(grid.cell_size() > T::zero() && grid.entries().is_sorted_by_key(|(hash, _)| hash));
    let mut indices: Vec<_> = grid.entries().map(|(_, index)| index).collect();
    assert!(grid.order().eq(indices.iter().copied()));
    indices.sort_unstable();
    assert!(indices.into_iter().eq(0..grid.len()));
}
