//! Prints what dated events cost, on one thread.

use parry3d::partitioning::BvhBuildStrategy;
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::Ball;
use sweptgrid::{Aabb, RigidBody, SpatialHashGrid, Sweep};
use sweptgrid_benches::contenders::{Contender, Parry};
use sweptgrid_benches::narrow::{pose, vector};
use sweptgrid_benches::timing::{pool, race};
use sweptgrid_testkit::random::Vec3;
use sweptgrid_testkit::scenes::Scene;

fn main() {
    let scene = Scene::named("sparse 100k").expect("the scene exists");
    let diagonal = |k: usize| Vec3::from_fn(|a, _| if k >> a & 1 == 0 { 1.0 } else { -1.0 }).normalize();
    let scenes = [
        ("sparse 100k", scene.spheres(0, |_| Vec3::zeros())),
        ("bullets", scene.spheres(0, |k| diagonal(k / 100) * if k % 100 == 0 { 100.0 } else { 0.0 })),
        ("convoy", scene.spheres(0, |_| diagonal(0) * 1000.0)),
        ("ten at speed 1e7", scene.spheres(0, |k| diagonal(k) * if k < 10 { 1e7 } else { 0.0 })),
        ("all at speed 10", scene.spheres(0, |k| scene.steps[k] * 200.0)),
    ];
    let plain = &scenes[0].1;
    let swept_box = |body: &RigidBody<f32>| {
        let (aabb, travel) = (body.aabb(), body.velocity());
        Aabb::new(aabb.min().inf(&(aabb.min() + travel)), aabb.max().sup(&(aabb.max() + travel)))
    };
    let swept: Vec<_> = plain.iter().map(swept_box).collect();
    pool(1).install(|| {
        let (mut grid, mut pairs, mut parry, mut casts) =
            (SpatialHashGrid::default(), Vec::new(), Parry::new(&swept, BvhBuildStrategy::Ploc), 0);
        let (mut counts, mut sweeps) = ([0; 5], [0; 5].map(|_| Sweep::default()));
        let mut runs = sweeps.iter_mut().zip(&scenes).zip(&mut counts).map(|((sweep, (_, bodies)), count)| {
            move || *count = sweep.events(bodies, 1.0).expect("the scene is valid").len()
        });
        let [mut a, mut b, mut c, mut d, mut e] = [0; 5].map(|_| runs.next().expect("there are five scenes"));
        let mut pairs_only =
            || grid.populate(plain).map(|()| grid.query_pairs_into(&mut pairs)).expect("the scene is valid");
        // Its boxes are those it was built from in every run, so parry's tree stays fresh.
        let mut with_parry = || {
            parry.frame();
            let options =
                ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..ShapeCastOptions::default() };
            let cast = |a: &RigidBody<f32>, b: &RigidBody<f32>| {
                cast_shapes(
                    &pose(a),
                    vector(a.velocity()),
                    &Ball::new(0.5),
                    &pose(b),
                    vector(b.velocity()),
                    &Ball::new(0.5),
                    options,
                )
            };
            casts = parry
                .pairs
                .iter()
                .filter(|&&(i, j)| matches!(cast(&plain[i as usize], &plain[j as usize]), Ok(Some(_))))
                .count();
        };
        let times = race(10, [&mut a, &mut b, &mut c, &mut d, &mut e, &mut pairs_only, &mut with_parry]);
        println!("| scene | events | ms | against sparse 100k |\n|---|--:|--:|--:|");
        let names = scenes
            .iter()
            .map(|scene| scene.0)
            .chain(["sparse 100k, pairs only", "sparse 100k, parry's tree and `cast_shapes`"]);
        for ((name, count), seconds) in names.zip(counts.into_iter().chain([0, casts])).zip(times) {
            println!("| {name} | {count} | {:.2} | {:.2} |", seconds * 1e3, seconds / times[0]);
        }
    });
}
