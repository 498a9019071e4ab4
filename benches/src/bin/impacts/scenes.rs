//! Whole scenes of mixed shapes: casts against rapier's, and `Sweep` on threads.

use crate::DT;
use crate::judge::CLEAR;
use crate::shapes::{BOUNDED, Twin, body, moving};
use parry3d::query::ShapeCastOptions;
use std::hint::black_box;
use sweptgrid::{BroadPhase, RigidBody, SpatialHashGrid, Sweep};
use sweptgrid_benches::narrow::{Scenery, collider};
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::random::{Random, cast};

const FIXED: usize = 20_000;
const TUMBLING: usize = 10_000;
const CASTS: usize = 2000;
const LENGTHS: [(&str, f32); 2] = [("short", 1.0), ("long", 50.0)];
/// The room that there is for each body.
const VOLUME: f64 = 15.0;

/// Somewhere in the cube that holds `count` bodies.
fn scattered(body: RigidBody<f32>, random: &mut Random, count: usize) -> RigidBody<f32> {
    let half = (count as f64 * VOLUME).cbrt() / 2.0;
    body.with_position(cast::<f32>(random.point(-half, half)))
}

pub fn print_casts() {
    let rows: Vec<_> = ["sphere", "capsule", "cuboid", "hull"]
        .into_iter()
        .flat_map(|kind| LENGTHS.map(|(reach, length)| (format!("{kind}, {reach}"), kind, length)))
        .filter(|(name, ..)| wanted(&format!("cast {name}")))
        .collect();
    if rows.is_empty() {
        return;
    }
    let random = &mut Random::new(2);
    let fixed = |k: usize| scattered(body(random, BOUNDED[k % BOUNDED.len()]).fixed(), random, FIXED);
    let bodies: Vec<_> = (0..FIXED).map(fixed).collect();
    let (mut grid, mut broad_phase) = (SpatialHashGrid::default(), BroadPhase::new());
    let scenery = Scenery::new(bodies.iter().map(collider));
    grid.populate(&bodies).expect("the scene is valid");
    bodies.iter().enumerate().for_each(|(key, body)| broad_phase.set(key, body.clone()).expect("the body is valid"));
    broad_phase.update(DT).expect("the step is valid");
    let (on_grid, on_trees, pipeline) = (grid.query(&bodies), broad_phase.query(), scenery.queries());

    println!("| cast | hits | rapier, ns | grid | lead | `BroadPhase` | lead | differ |\n|---|{}", "--:|".repeat(7));
    for (name, kind, length) in rows {
        let random = &mut Random::new(3);
        let mover = || scattered(body(random, kind), random, FIXED).with_velocity(cast(random.direction()));
        let (movers, twins): (Vec<_>, Vec<_>) = std::iter::repeat_with(mover)
            .map(|mover| (mover.clone(), Twin::of(&mover)))
            .filter(|(_, twin)| pipeline.intersect_shape(twin.motion.start, &*twin.shape).next().is_none())
            .take(CASTS)
            .unzip();
        let options = ShapeCastOptions { max_time_of_impact: length, stop_at_penetration: false, ..Default::default() };
        let by_rapier = |Twin { shape, motion }: &Twin| {
            let hit = pipeline.cast_shape(&motion.start, motion.linvel, &**shape, options);
            black_box(hit).map(|(_, hit)| hit.time_of_impact)
        };
        let by_grid = |mover| black_box(on_grid.cast_shape(mover, length)).map(|hit| hit.time);
        let by_trees = |mover| black_box(on_trees.cast_shape(mover, length)).map(|hit| hit.time);
        let [mut theirs, mut ours, mut also_ours] = [const { Vec::new() }; 3];
        let [rapier, grid, trees] = race(
            3,
            [
                &mut || theirs = twins.iter().map(by_rapier).collect(),
                &mut || ours = movers.iter().map(by_grid).collect(),
                &mut || also_ours = movers.iter().map(by_trees).collect(),
            ],
        )
        .map(|seconds| seconds * 1e9 / CASTS as f64);
        assert!(ours == also_ours, "{name}: the grid and the broadphase differ");
        // At a graze, rounding decides which body is hit.
        let differ =
            ours.iter().zip(&theirs).filter(|(a, b)| (a.unwrap_or(length) - b.unwrap_or(length)).abs() > CLEAR);
        let (differ, hits) = (differ.count(), ours.iter().flatten().count() * 100 / CASTS);
        let (grid_lead, trees_lead) = (rapier / grid, rapier / trees);
        println!(
            "| {name} | {hits}% | {rapier:.0} | {grid:.0} | {grid_lead:.1}x | {trees:.0} | {trees_lead:.1}x | {differ} |"
        );
        assert!(differ * 100 <= CASTS, "{name}: rapier differs too often");
    }
    println!();
}

pub fn print_sweep() {
    if !wanted("sweep") {
        return;
    }
    let random = &mut Random::new(4);
    let tumbling = |k: usize| scattered(moving(random, BOUNDED[k % BOUNDED.len()], true), random, TUMBLING);
    let bodies: Vec<_> = (0..TUMBLING).map(tumbling).collect();
    let [mut one, mut two] = [1, 2].map(|threads| {
        let (pool, mut sweep, bodies) = (pool(threads), Sweep::default(), &bodies);
        move || pool.install(|| _ = black_box(sweep.events(bodies, DT)))
    });
    let [one, two] = race(5, [&mut one, &mut two]).map(|seconds| seconds * 1e3);
    let (mut grid, mut candidates, mut sweep) = (SpatialHashGrid::default(), 0, Sweep::default());
    grid.populate_swept(&bodies, DT).expect("the scene is valid");
    grid.for_each_pair(|_, _| candidates += 1);
    let events = sweep.events(&bodies, DT).expect("the scene is valid");
    let early = events.iter().filter(|event| event.stopped_early).count();
    println!("| `Sweep::events` | candidates | events | stopped early | one thread, ms | two | gain |");
    println!("|---|{}", "--:|".repeat(6));
    println!(
        "| {TUMBLING} tumbling | {candidates} | {} | {early} | {one:.2} | {two:.2} | {:.2}x |",
        events.len(),
        one / two
    );
}
