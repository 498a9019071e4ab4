//! Prints what queries cost beside kiddo, obvhs and parry, on one thread unless a row says otherwise.

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::RayCast;
use std::cell::Cell;
use std::num::NonZero;
use sweptgrid::{Crowd, PointGrid, PointHit, Ray, RigidBody, SpatialHashGrid};
use sweptgrid_benches::contenders::{obvhs_box, parry_box};
use sweptgrid_benches::narrow::vector;
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::layouts::side;
use sweptgrid_testkit::random::{Random, Vec3, cast};
use sweptgrid_testkit::scenes::Scene;

const QUERIES: usize = 50_000;
const RADIUS: f32 = 2.0;

/// Races two ways to work out one total, which must agree, and prints the time for each of `count`.
fn row(name: &str, peer: &str, count: usize, mut ours: impl FnMut() -> f64, mut theirs: impl FnMut() -> f64) {
    if wanted(name) {
        let totals = [Cell::new(0.0), Cell::new(0.0)];
        let [a, b] = race(2, [&mut || totals[0].set(ours()), &mut || totals[1].set(theirs())])
            .map(|seconds| seconds * 1e9 / count as f64);
        assert!((totals[0].get() / totals[1].get() - 1.0).abs() < 1e-3, "{name}: {totals:?}");
        println!("| {name} | {a:.0} | {peer} | {b:.0} | {:.1}x |", b / a);
    }
}

fn points(kind: &str, positions: &[[f32; 3]], centres: &[[f32; 3]]) {
    let build = || ImmutableKdTree::<f32, 3>::new_from_slice(positions).expect("the points are valid");
    let (mut grid, tree) = (PointGrid::new(RADIUS).expect("the size is valid"), build());
    grid.rebuild(positions).expect("the points are valid");
    let mut rebuilt = grid.clone();
    row(
        &format!("{kind}: build"),
        "kiddo",
        positions.len(),
        || rebuilt.rebuild(positions).map_or(0.0, |()| rebuilt.len() as f64),
        || build().size() as f64,
    );
    let over =
        |each: &mut dyn FnMut(&[f32; 3]) -> f32| centres.iter().map(|centre| f64::from(each(centre))).sum::<f64>();
    let within = |centre: &[f32; 3], visit: &mut dyn FnMut(usize, f32)| {
        tree.query(centre)
            .within::<SquaredEuclidean<f32>>(RADIUS * RADIUS)
            .unsorted()
            .visit(|hit| visit(hit.item as usize, hit.distance));
    };
    let ours = |centre: &[f32; 3]| {
        let mut sum = 0.0;
        grid.for_each_in_radius(*centre, RADIUS, |hit| sum += hit.distance_squared);
        sum
    };
    let theirs = |centre: &[f32; 3]| {
        let mut sum = 0.0;
        within(centre, &mut |_, distance| sum += distance);
        sum
    };
    row(&format!("{kind}: radius 2"), "kiddo", QUERIES, || over(&mut { ours }), || over(&mut { theirs }));
    let our_pairs = || {
        let mut count = 0u32;
        grid.for_each_pair_within(RADIUS, |_, _, _| count += 1);
        count.into()
    };
    // In the tree's own order, each query finds in the cache what the last one read.
    let in_tree_order: Vec<_> = tree.iter().map(|(item, point)| (item as usize, point)).collect();
    let their_pairs = || {
        let mut count = 0u32;
        in_tree_order.iter().for_each(|(i, centre)| within(centre, &mut |j, _| count += u32::from(*i < j)));
        count.into()
    };
    row(&format!("{kind}: all pairs within 2"), "kiddo", positions.len(), our_pairs, their_pairs);
    row(
        &format!("{kind}: nearest"),
        "kiddo",
        QUERIES,
        || over(&mut |centre| grid.nearest(*centre, f32::INFINITY, |_| true).map_or(0.0, |hit| hit.distance_squared)),
        || over(&mut |centre| tree.query(centre).nearest_one::<SquaredEuclidean<f32>>().execute().distance),
    );
    let (mut buffer, eight) = ([PointHit::default(); 8], NonZero::new(8).expect("it is not zero"));
    row(
        &format!("{kind}: 8 nearest"),
        "kiddo",
        QUERIES,
        || {
            over(&mut |centre| {
                (grid.k_nearest(*centre, f32::INFINITY, &mut buffer, |_| true), buffer[7].distance_squared).1
            })
        },
        || over(&mut |centre| tree.query(centre).nearest_n::<SquaredEuclidean<f32>>(eight).execute()[7].distance),
    );
}

fn rays(kind: &str, bodies: &[RigidBody<f32>], origins: &[[f32; 3]]) {
    let random = &mut Random::new(4);
    let rays: Vec<(_, [f32; 3])> =
        origins.iter().map(|&origin| (origin, cast::<f32>(random.direction()).into())).collect();
    let over = |each: &dyn Fn([f32; 3], [f32; 3]) -> Option<f32>| {
        rays.iter().filter_map(|&(origin, direction)| each(origin, direction)).map(f64::from).sum::<f64>()
    };
    let mut grid = SpatialHashGrid::default();
    grid.populate(bodies).expect("the scene is valid");
    let ours =
        || over(&|origin, direction| grid.cast_ray(bodies, origin, direction, f32::INFINITY).map(|hit| hit.time));
    let centres: Vec<_> = bodies.iter().map(|body| vector(body.position())).collect();
    let ball = |centre, origin, direction| {
        parry3d::shape::Ball::new(0.5).cast_local_ray(
            &parry3d::query::Ray::new(vector(origin) - centre, vector(direction)),
            f32::MAX,
            true,
        )
    };

    let boxes: Vec<_> = bodies.iter().map(|body| obvhs_box(&body.aabb())).collect();
    let wide = obvhs::cwbvh::builder::build_cwbvh(
        &boxes,
        obvhs::BvhBuildParams::medium_build(),
        &mut std::time::Duration::default(),
    );
    let in_tree_order: Vec<_> = wide.primitive_indices.iter().map(|&at| centres[at as usize]).collect();
    let obvhs = |origin: [f32; 3], direction: [f32; 3]| {
        let (ray, mut hit) = (obvhs::ray::Ray::new_inf(origin.into(), direction.into()), obvhs::ray::RayHit::none());
        wide.ray_traverse(ray, &mut hit, |_, at| ball(in_tree_order[at], origin, direction).unwrap_or(f32::INFINITY))
            .then_some(hit.t)
    };
    row(&format!("{kind}: first ray hit"), "obvhs", QUERIES, ours, || over(&obvhs));
    let (batch, mut hits) = (Vec::from_iter(rays.iter().map(|&(origin, way)| Ray::new(origin, way))), Vec::new());
    // No number of threads asks for as many as there are cores.
    for (name, threads) in [("one thread", pool(1)), ("all threads", pool(0))] {
        let in_a_batch = || {
            threads.install(|| grid.query(bodies).first_hits(&batch, &mut hits));
            hits.iter().flatten().map(|hit| f64::from(hit.time)).sum()
        };
        row(&format!("{kind}: first ray hits in a batch, {name}"), "obvhs", QUERIES, in_a_batch, || over(&obvhs));
    }
    let tree = Bvh::from_leaves(
        BvhBuildStrategy::Binned,
        &bodies.iter().map(|body| parry_box(&body.aabb())).collect::<Vec<_>>(),
    );
    let parry = |origin, direction| {
        let ray = parry3d::query::Ray::new(vector(origin), vector(direction));
        tree.cast_ray(&ray, f32::MAX, |at, _| ball(centres[at as usize], origin, direction)).map(|(_, time)| time)
    };
    row(&format!("{kind}: first ray hit"), "parry", QUERIES, ours, || over(&parry));
}

/// Every agent looks at those around it, in a fixed volume.
fn crowds() {
    println!(
        "\n| points in a fixed volume | approximate nearest, ns a point | all within a cell size, ns a point |\n|---|--:|--:|"
    );
    for count in [100_000, 300_000, 1_000_000] {
        let random = &mut Random::new(5);
        let positions: Vec<[f32; 3]> = (0..count).map(|_| cast::<f32>(random.point(0.0, 40.0)).into()).collect();
        let (mut grid, mut crowd) = (PointGrid::new(RADIUS).expect("the size is valid"), Crowd::default());
        grid.rebuild(&positions).and_then(|()| crowd.rebuild(&grid)).expect("the points are valid");
        let askers = || positions.iter().copied().enumerate().take(QUERIES);
        let mut approximate = || {
            assert!(askers().all(|(me, at)| crowd.approximate_nearest(at, 4.0 * RADIUS, |other| other != me).is_some()))
        };
        let mut exact = || {
            askers().for_each(|(_, at)| grid.for_each_in_radius(at, RADIUS, |hit| _ = std::hint::black_box(hit.index)))
        };
        let [approximate, exact] =
            race(1, [&mut approximate, &mut exact]).map(|seconds| seconds * 1e9 / QUERIES as f64);
        println!("| {count} | {approximate:.0} | {exact:.0} |");
    }
}

fn main() {
    pool(1).install(|| {
        println!("| 100k | sweptgrid, ns | peer | ns | lead |\n|---|--:|---|--:|--:|");
        for (kind, fraction) in [("sparse", 0.05), ("dense", 0.30)] {
            let bodies = Scene::named(&format!("{kind} 100k")).expect("the scene exists").spheres(0, |_| Vec3::zeros());
            let random = &mut Random::new(3);
            let centres: Vec<_> =
                (0..QUERIES).map(|_| cast::<f32>(random.point(0.0, side(bodies.len(), fraction))).into()).collect();
            points(kind, &bodies.iter().map(|body| body.position().into()).collect::<Vec<_>>(), &centres);
            rays(kind, &bodies, &centres);
        }
        if wanted("crowds") {
            crowds();
        }
    });
}
