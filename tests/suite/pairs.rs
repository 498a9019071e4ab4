//! Candidate pairs: the cases that break other libraries.

use std::ops::ControlFlow;
use sweptgrid::{Aabb, Bounded, Error, Filter, Pair, RigidBody, Scalar, SpatialHashGrid, swept_overlap};
use sweptgrid_testkit::brute::{self, Pairs, assert_same, sorted};
use sweptgrid_testkit::layouts::{HOSTILE, USUAL, boxes, layout};

fn at(x: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, 0.0, 0.0], 0.5)
}

fn pairs<T: Scalar, B: Bounded<T> + Sync>(mut grid: SpatialHashGrid<T>, bodies: &[B]) -> Pairs {
    grid.populate(bodies).unwrap();
    sorted(&grid.query_pairs())
}

/// With cells of its own choosing, and with cells that force a level.
fn assert_pairs(bodies: &[RigidBody<f64>], expected: &[(usize, usize)]) {
    assert_eq!(pairs(SpatialHashGrid::default(), bodies), expected);
    assert_eq!(pairs(SpatialHashGrid::new(2.0).unwrap(), bodies), expected);
}

#[test]
fn a_body_may_be_larger_than_a_cell() {
    assert_pairs(&[1.9, 4.1].map(|x| RigidBody::sphere([x, 0.0, 0.0], 1.5)), &[(0, 1)]);
}

#[test]
fn a_half_space_pairs_with_the_boxes_that_reach_it() {
    let floor = RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]);
    let bodies = [
        floor,
        RigidBody::sphere([10.0, 0.25, 0.0], 0.5),
        RigidBody::sphere([10.0, 2.0, 0.0], 0.5),
        RigidBody::sphere([20.0, 0.5, 0.0], 0.5),
    ];
    assert_pairs(&bodies, &[(0, 1), (0, 3)]);
    let mut grid = SpatialHashGrid::default();
    grid.populate(&bodies).unwrap();
    assert!(grid.stats().bytes < 20_000, "{}", grid.stats());
}

#[test]
fn far_bodies_do_not_alias() {
    assert_pairs(&[1e10, 1e10 + 0.75, -1e10, 0.0, 2f64.powi(21)].map(at), &[(0, 1)]);
}

#[test]
fn touching_counts_and_one_rounding_step_more_does_not() {
    assert_pairs(&[0.0, 1.0, 2f64.next_up()].map(at), &[(0, 1)]);
    let chain: Vec<_> = (0..3000)
        .map(|k| Aabb::new([10_000.0 + k as f32 * 0.7, 0.0, 0.0], [10_000.0 + (k + 1) as f32 * 0.7, 0.7, 0.7]))
        .collect();
    assert_eq!(pairs(SpatialHashGrid::new(0.7).unwrap(), &chain).len(), 2999);
}

#[test]
fn a_bad_body_is_named_and_changes_nothing() {
    let mut grid = SpatialHashGrid::default();
    grid.populate(&[0.0, 0.75].map(at)).unwrap();
    let faults = [
        (at(f64::NAN), "position is NaN"),
        (at(0.0).with_velocity([0.0, f64::INFINITY, 0.0]), "velocity is inf"),
        (RigidBody::sphere([0.0; 3], -0.1), "radius is -0.1"),
        (at(0.0).with_mass(0.0), "mass is 0"),
        (at(0.0).with_restitution(1.5), "restitution is 1.5"),
        (RigidBody::half_space([0.0; 3], [0.0; 3]), "normal is 0"),
        (at(1e305), "limit of 1e300"),
    ];
    for (body, message) in faults {
        let error = grid.populate(&[at(5.0), at(9.0), body]).unwrap_err().to_string();
        assert!(error.starts_with("body 2: ") && error.contains(message), "{error}");
        assert_eq!(sorted(&grid.query_pairs()), [(0, 1)]);
    }
    assert!(grid.populate(&[Aabb::new([1.0; 3], [0.0; 3])]).unwrap_err().to_string().starts_with("body 0: min.x is 1"));
    assert!(grid.populate_swept(&[at(0.0)], -1.0).is_err());
    assert!([0.0, -1.0, f64::NAN, f64::INFINITY].into_iter().all(|size| grid.set_cell_size(size).is_err()));
}

#[test]
fn a_thousand_at_one_point_all_pair() {
    assert_pairs(&vec![at(3.0); 1000], &brute::pairs_where(1000, |_, _| true));
}

#[test]
fn a_million_at_one_point_can_be_streamed_or_capped() {
    let (mut grid, mut pairs, mut seen) = (SpatialHashGrid::default(), Vec::new(), 0);
    grid.populate(&vec![Aabb::new([0.0f32; 3], [1.0; 3]); 1_000_000]).unwrap();
    assert!(matches!(grid.query_pairs_capped(&mut pairs, 100_000), Err(Error::CapExceeded { cap: 100_000, .. })));
    grid.for_each_pair(|_, _| {
        seen += 1;
        if seen == 5000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((pairs.len(), seen), (0, 5000));
}

#[test]
fn nothing_one_body_and_no_radius() {
    assert_pairs(&[], &[]);
    assert_pairs(&[at(0.0)], &[]);
    assert_pairs(&[0.0, 0.0, 1e-300].map(|x| RigidBody::sphere([x, 0.0, 0.0], 0.0)), &[(0, 1)]);
    assert_eq!(size_of::<Pair>(), 8);
}

#[test]
fn cells_that_share_a_bucket_give_each_pair_once() {
    // Tight knots, far apart, fold many cells onto each bucket of a small table.
    let knots: Vec<_> = layout("dense", 60, 3)
        .into_iter()
        .enumerate()
        .map(|(k, (centre, half))| (centre.add_scalar(1e3 * (k % 3) as f64), half))
        .collect();
    assert_eq!(pairs(SpatialHashGrid::<f64>::new(1.0).unwrap(), &boxes(&knots)), brute::pairs(&boxes::<f64>(&knots)));
}

#[test]
fn every_layout_matches_brute_force() {
    for kind in USUAL.iter().chain(&HOSTILE) {
        let bodies = boxes::<f32>(&layout(kind, 3000, 1));
        assert_same(&pairs(SpatialHashGrid::default(), &bodies), &brute::pairs(&bodies), kind);
    }
}

#[test]
fn small_layouts_match_brute_force_on_both_sides_of_each_change_of_method() {
    for count in [1, 15, 16, 17, 128, 129, 257, 512, 513, 1200, 1201] {
        for kind in USUAL.iter().chain(&HOSTILE) {
            let placed = layout(kind, count, count as u64);
            let (single, double) = (boxes::<f32>(&placed), boxes::<f64>(&placed));
            assert_same(&pairs(SpatialHashGrid::default(), &single), &brute::pairs(&single), (kind, count));
            assert_same(&pairs(SpatialHashGrid::default(), &double), &brute::pairs(&double), (kind, count));
        }
    }
}

/// The scans look at the sign of a difference, and that of two zeros can be negative.
#[test]
fn boxes_touch_at_a_zero_of_either_sign() {
    for (count, axis) in [2, 200, 3000].into_iter().flat_map(|count| (0..3).map(move |axis| (count, axis))) {
        let touching = |k: usize| {
            let (place, zero) = (3.0 * (k / 2) as f32, if k.is_multiple_of(6) || k % 6 == 3 { -0.0 } else { 0.0 });
            let (mut min, mut max) = ([place; 3], [place + 1.0; 3]);
            (min[axis], max[axis]) = if k.is_multiple_of(2) { (-1.0, zero) } else { (zero, 1.0) };
            Aabb::new(min, max)
        };
        let (bodies, expected) = (Vec::from_iter((0..count).map(touching)), (0..count / 2).map(|k| (2 * k, 2 * k + 1)));
        // Cells that no box fits leave them all to a BVH.
        for grid in [Ok(SpatialHashGrid::default()), SpatialHashGrid::new(50.0), SpatialHashGrid::new(0.01)] {
            assert_same(&pairs(grid.unwrap(), &bodies), &Vec::from_iter(expected.clone()), (count, axis));
        }
    }
}

/// Large enough for threads, and in `f64` for the sort that moves its proxies.
#[test]
fn large_layouts_match_a_sweep_on_any_thread_count_and_after_any_other_scene() {
    for kind in ["dense", "mixed", "strays", "nested", "giants"] {
        check_large::<f32>(kind, 70_000);
    }
    for kind in ["sparse", "mixed"] {
        check_large::<f64>(kind, 135_001);
    }
}

/// The oracle is a sweep along one axis.
fn check_large<T: Scalar>(kind: &str, count: usize) {
    let bodies = boxes::<T>(&layout(kind, count, 2));
    let mut order: Vec<_> = (0..bodies.len()).collect();
    order.sort_by(|&a, &b| bodies[a].min().x.partial_cmp(&bodies[b].min().x).unwrap());
    let along: Vec<_> = order.iter().map(|&at| bodies[at]).collect();
    let mut expected = Vec::new();
    for (a, aabb) in along.iter().enumerate() {
        let near = (a + 1..along.len())
            .take_while(|&b| along[b].min().x <= aabb.max().x)
            .filter(|&b| aabb.overlaps(&along[b]));
        expected.extend(near.map(|b| (order[a].min(order[b]), order[a].max(order[b]))));
    }
    expected.sort_unstable();

    let (mut grid, mut reused, mut runs) = (SpatialHashGrid::default(), Vec::new(), Vec::new());
    for threads in [1, 2, 7] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            // After a plain scene the next is read straight into its bands, and after an empty one it is not.
            grid.populate(&bodies[..0]).unwrap();
            for _ in 0..2 {
                grid.populate(&bodies).unwrap();
                reused.truncate(1000 * threads);
                grid.query_pairs_into(&mut reused);
                runs.push(reused.clone());
            }
        });
    }
    assert_same(&sorted(&runs[0]), &expected, kind);
    assert!(runs.iter().all(|run| *run == runs[0]), "{kind}: the order depends on the threads or on the last scene");
}

#[test]
fn one_odd_body_among_many_is_noticed_after_a_plain_scene() {
    let plain: Vec<_> = (0..135_000).map(|k| at(f64::from(k / 2) * 3.0)).collect();
    let floor = RigidBody::half_space([0.0, -5.0, 0.0], [0.0, 1.0, 0.0]);
    for place in [0, 70_001, 134_999] {
        for odd in [floor.clone(), plain[place].clone().with_filter(Filter::new(0, 0)), at(f64::NAN)] {
            let (mut grid, mut bodies) = (SpatialHashGrid::default(), plain.clone());
            grid.populate(&bodies).unwrap();
            bodies[place] = odd;
            // A refused scene leaves the last one.
            let lost = grid.populate(&bodies).ok().map(|()| place / 2);
            assert_eq!(lost.is_none(), bodies[place].position().x.is_nan());
            let expected = (0..plain.len() / 2).filter(|&k| Some(k) != lost).map(|k| (2 * k, 2 * k + 1));
            assert_same(&sorted(&grid.query_pairs()), &Vec::from_iter(expected), place);
        }
    }
}

#[test]
fn crowds_that_cannot_meet_are_not_tested() {
    let crowds: [&dyn Fn(usize) -> RigidBody<f64>; 3] =
        [&|_| at(0.0).fixed(), &|k| at(0.0).with_filter(Filter::new(1 << (k % 63), 1 << 63)), &|k| {
            at(0.0).with_filter(Filter::new(1, 2)).with_velocity([k as f64, (k % 300) as f64, 0.0])
        }];
    for crowd in crowds {
        let (bodies, mut grid) =
            ((0..100_000).map(crowd).chain([at(0.5)]).collect::<Vec<_>>(), SpatialHashGrid::default());
        grid.populate_swept(&bodies, 1.0).unwrap();
        let stats = grid.stats();
        assert!(stats.pairs == 100_000 && stats.tests_per_pair() < 20.0, "{stats}");
    }
}

#[test]
fn paths_that_cross_at_different_times_are_no_pair() {
    let along_x = at(-10.0).with_velocity([100.0, 0.0, 0.0]);
    let along_y = |start: f64| RigidBody::sphere([0.0, start, 0.0], 0.5).with_velocity([0.0, 100.0, 0.0]);
    let mut grid = SpatialHashGrid::default();
    grid.populate_swept(&[along_x.clone(), along_y(-10.0), along_y(-50.0)], 1.0).unwrap();
    assert_eq!(sorted(&grid.query_pairs()), [(0, 1)]);
    assert!(!swept_overlap(&along_x, &along_y(-50.0), 1.0));
    assert!(swept_overlap(&at(0.0).with_margin(0.25), &at(1.25), 0.0) && !swept_overlap(&at(0.0), &at(1.25), 0.0));
}

#[test]
fn the_callers_own_type_joins_by_trait_or_closure() {
    struct Drone(f32);
    impl Bounded<f32> for Drone {
        fn aabb(&self) -> Aabb<f32> {
            Aabb::new([self.0, 0.0, 0.0], [self.0 + 1.0, 1.0, 1.0])
        }
    }
    let (places, mut grid) = ([0.0, 7.0, 0.5], SpatialHashGrid::new(2.0).unwrap());
    grid.populate_with(3, |at| Drone(places[at])).unwrap();
    assert_eq!(sorted(&grid.query_pairs()), [(0, 2)]);
    assert_eq!((grid.cell_size(), grid.inv_cell_size(), grid.entries().count()), (2.0, 0.5, 3));
    assert_eq!(pairs(grid, &places.map(Drone)), [(0, 2)]);
}

#[test]
fn cells_allow_for_rounding_far_from_the_origin() {
    let mut grid = SpatialHashGrid::default();
    grid.populate(&boxes::<f32>(&layout("far away", 10_000, 1))).unwrap();
    let stats = grid.stats();
    assert!(stats.levels.len() == 1 && stats.levels[0].bodies == 10_000, "{stats}");
}
