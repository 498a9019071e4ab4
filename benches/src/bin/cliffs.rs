//! Prints what ten times the bodies cost in scenes that have few pairs, on one thread.

use sweptgrid::SpatialHashGrid;
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::cliffs::{KINDS, cliff};

fn main() {
    println!("| scene | pairs at 100k | ms at 10k | at 100k | time grows | tests grow |\n|---|{}", "--:|".repeat(5));
    for kind in KINDS.into_iter().filter(|kind| wanted(kind)) {
        let [mut small, mut large] =
            [10_000, 100_000].map(|count| (cliff::<f32>(kind, count), SpatialHashGrid::default(), Vec::new()));
        let frame = |(bodies, grid, pairs): &mut (Vec<_>, SpatialHashGrid<f32>, Vec<_>)| {
            grid.populate_swept(bodies, 1.0).expect("the scene is valid");
            grid.query_pairs_into(pairs);
        };
        // Ten small frames are as likely to be disturbed as one large one.
        let [ten, one] =
            pool(1).install(|| race(3, [&mut || (0..10).for_each(|_| frame(&mut small)), &mut || frame(&mut large)]));
        let ([few, many], small, large) = ([small.1.stats(), large.1.stats()], ten * 1e2, one * 1e3);
        let tests = many.boxes_tested as f64 / few.boxes_tested as f64;
        println!("| {kind} | {} | {small:.2} | {large:.1} | {:.1}x | {tests:.1}x |", many.pairs, large / small);
    }
}
