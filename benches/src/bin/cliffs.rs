//! Prints what ten times the bodies cost in scenes that have few pairs, on one thread.

use sweptgrid::SpatialHashGrid;
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::cliffs::{KINDS, cliff};

fn main() {
    println!("| scene | pairs at 100k | ms at 10k | at 100k | time grows | tests grow |\n|---|{}", "--:|".repeat(5));
    for kind in KINDS.into_iter().filter(|kind| wanted(kind)) {
        let [(small, few), (large, many)] = [10_000, 100_000].map(|count| {
            let (bodies, mut grid, mut pairs) = (cliff::<f32>(kind, count), SpatialHashGrid::default(), Vec::new());
            let mut frame = || {
                grid.populate_swept(&bodies, 1.0).expect("the scene is valid");
                grid.query_pairs_into(&mut pairs);
            };
            (pool(1).install(|| race(100_000 / count, [&mut frame]))[0] * 1e3, grid.stats())
        });
        let tests = many.boxes_tested as f64 / few.boxes_tested as f64;
        println!("| {kind} | {} | {small:.2} | {large:.1} | {:.1}x | {tests:.1}x |", many.pairs, large / small);
    }
}
