//! Seeded random cases against independent oracles. `SWEPTGRID_EFFORT` multiplies their number.

use std::cell::RefCell;
use sweptgrid::{Aabb, PointGrid, RigidBody};
use sweptgrid_testkit::checks::casts::Shot;
use sweptgrid_testkit::checks::impacts::{self, tally::Tally};
use sweptgrid_testkit::checks::meshes::{bouncing, pieces, seams, sliding, sunk};
use sweptgrid_testkit::checks::{self, approach, events, for_seeds, hulls, obstacles, pairs, points, queries, rays};
use sweptgrid_testkit::checks::{lists, shapes, structures};
use sweptgrid_testkit::random::Random;

macro_rules! in_both_scalars {
    ($($name:ident: $seeds:literal times $module:ident::$check:ident;)*) => {$(
        #[test]
        fn $name() {
            for_seeds($seeds, $module::$check::<f32>);
            for_seeds($seeds, $module::$check::<f64>);
        }
    )*};
}

in_both_scalars! {
    pairs_match_brute_force: 400 times pairs::check;
    sphere_pairs_match_exact_arithmetic: 20_000 times events::sphere_pair;
    exact_pairs_match_the_distance_function: 3_000 times events::exact_pair;
    planted_contacts_are_never_late: 5_000 times events::planted_pair;
    closest_approaches_match_every_pair_of_features: 3_000 times approach::check;
    a_sweep_matches_solving_every_pair: 300 times events::whole_scene;
    proofs_about_gaps_hold_at_samples: 300 times impacts::proofs_are_sound;
    scenes_of_every_shape_match_proven_gaps: 150 times shapes::check;
    a_level_tile_is_no_impact: 1_000 times shapes::level_tile;
    hulls_keep_just_the_extreme_points: 1_000 times hulls::check;
    queries_match_a_scan: 200 times queries::whole_scene;
    queries_on_plain_boxes_match_a_scan: 100 times queries::plain_boxes;
    aimed_casts_keep_the_error_bound: 10_000 times rays::aimed;
    rays_on_a_lattice_match_integer_arithmetic: 10_000 times rays::on_a_lattice;
    a_mesh_meets_a_body_as_its_triangles_do: 1_000 times pieces::pair;
    a_mesh_answers_queries_as_its_triangles_do: 1_000 times pieces::queries;
    nothing_gets_through_a_seam: 1_000 times seams::check;
    a_flat_mesh_is_as_smooth_as_a_half_space: 4_000 times sliding::check;
    a_sunk_shape_gets_no_deeper_without_an_event: 1_000 times sunk::check;
    structures_match_brute_force: 500 times structures::check;
    points_match_a_scan: 300 times points::check;
    lists_match_every_image_of_every_pair: 500 times lists::check;
}

#[test]
fn impacts_of_any_two_shapes_match_proven_gaps() {
    let total = RefCell::new(Tally::default());
    for passed in [impacts::passed::<f32>, impacts::passed::<f64>] {
        for_seeds(15_000, |random| *total.borrow_mut() += passed(random, 0.2));
    }
    let total = total.into_inner();
    assert!(total.events > total.pairs / 2 && total.stopped_early < total.events / 1000, "{total:?}");
    assert!(total.loose < total.events / 1000, "{total:?}");
    assert!(total.no_verdict < total.pairs / 200 && total.further_open < total.further / 50, "{total:?}");
}

#[test]
fn spheres_bounce_off_hulls_cylinders_and_custom_shapes() {
    let hits = RefCell::new(0);
    for_seeds(150, |random| *hits.borrow_mut() += obstacles::run(random));
    assert!(*hits.borrow() > 300, "{hits:?}");
}

#[test]
fn a_corner_of_a_mesh_is_no_inner_edge_by_rounding() {
    [202_376, 226_747].into_iter().for_each(|seed| sliding::check::<f64>(&mut Random::new(seed)));
}

#[test]
fn spheres_stay_in_a_closed_mesh() {
    for_seeds(200, bouncing::check);
}

#[test]
fn larger_scenes_match_brute_force() {
    for_seeds(8, |random| pairs::check_with::<f32>(random, 2500));
}

/// In these, a path runs along the low edge of a level whose rows lie end to end in the table.
#[test]
fn a_path_along_the_edge_of_a_level_sees_each_body_once() {
    events::whole_scene::<f32>(&mut Random::new(1677));
    queries::whole_scene::<f32>(&mut Random::new(737));
}

#[test]
fn a_shallow_pass_by_a_triangles_edge_or_corner_keeps_the_error_bound() {
    events::exact_pair::<f32>(&mut Random::new(514_574));
    events::exact_pair::<f64>(&mut Random::new(469_388));
}

fn endless(origin: [f64; 3], direction: [f64; 3], radius: f64) -> Shot<f64> {
    Shot { origin: origin.into(), direction: direction.into(), radius, max_time: f64::INFINITY }
}

#[test]
fn a_hit_at_a_subnormal_time_keeps_the_error_bound() {
    let wall = RigidBody::half_space([4.3e-8, 2.2e-8, 5.2e-8], [-0.05, -0.94, 0.33]);
    let time = rays::judge_alone(&wall, &endless([2.5e-8, 1.4e-8, 2.9e-8], [-3.3e-9, f64::MAX, 2.7e-9], 0.0));
    assert!(time.is_some_and(f64::is_subnormal), "{time:?}");
}

#[test]
fn a_ball_that_grazes_a_face_touches_at_its_edge() {
    let shot = endless([3.0, 2.0, 0.0], [-1.0, 0.0, 0.0], 1.0);
    assert_eq!(rays::judge_alone(&RigidBody::cuboid([0.0; 3], [1.0; 3]), &shot), Some(2.0));
}

/// It crosses the line of the edges long before it gets to them, and passes them at 1.2 radii.
#[test]
fn a_far_ball_that_runs_almost_along_an_edge_misses_it() {
    let sliver = RigidBody::<f32>::triangle(
        [8.523168e-6, -5.5158023e-7, 5.6929784e-6],
        [8.182879e-6, -7.541605e-7, 5.363543e-6],
        [8.399912e-6, -6.249569e-7, 5.5736537e-6],
    );
    let (origin, direction) = ([-462160.38, -275133.78, -447421.28].into(), [1659.0482, 987.66626, 1606.1383].into());
    assert_eq!(rays::judge_alone(&sliver, &Shot { origin, direction, radius: 0.001, max_time: f32::INFINITY }), None);
}

#[test]
fn a_sphere_cast_at_a_far_box_keeps_the_error_bound() {
    let aabb = Aabb::new([1e9, -1.0, -1.0], [(1e9 + 1.0f64).next_up(), 1.0, 1.0]);
    assert_eq!(rays::judge_alone(&aabb, &endless([1e9 - 2.0, 0.0, 0.0], [1.0, 0.0, 0.0], 0.5)), Some(1.5));
}

/// At the scale of the stray point, the squared distances of points 1 and 2 are subnormal, and round
/// to the wrong order.
#[test]
fn a_far_stray_point_does_not_hide_the_nearest() {
    let cloud: [[f32; 3]; 18] = [
        [8.68, 4.7, 3.61],
        [3.28, 5.4, 2.0],
        [4.91, 5.22, 3.4],
        [7.07e22, 7.36, 7.2],
        [3.33, 5.88, 6.57],
        [6.27, 0.57, 1.41],
        [3.23, 0.04, 2.46],
        [8.16, 4.75, 8.38],
        [0.84, 5.52, 7.53],
        [3.44, 1.3, 2.82],
        [6.21, 3.99, 4.51],
        [2.69, 1.96, 6.09],
        [0.47, 6.16, 0.33],
        [2.84, 7.49, 3.42],
        [7.99, 0.83, 1.73],
        [2.79, 8.15, 5.33],
        [1.52, 3.42, 4.05],
        [6.05, 5.66, 7.41],
    ];
    let mut grid = PointGrid::<f32>::new(1.0).unwrap();
    grid.rebuild(&cloud).unwrap();
    assert_eq!(grid.nearest([3.83, 3.85, 3.0], f32::INFINITY, |_| true).map(|hit| hit.index), Some(2));
}

#[test]
fn the_fuzz_corpus_replays() {
    for (target, _) in checks::TARGETS {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(target);
        let inputs: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
        assert!(!inputs.is_empty(), "{target} has no corpus");
        inputs.iter().for_each(|bytes| checks::fuzz(target, bytes));
    }
}
