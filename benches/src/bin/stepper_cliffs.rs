//! Prints what the stepper spends for each collision or body in awkward scenes, at two sizes, on one thread.
//!
//! Arguments choose rows by a part of their name.

use sweptgrid_benches::timing::{pool, time, wanted};
use sweptgrid_testkit::stepper_cliffs::SCENES;

fn main() {
    println!(
        "| scene | build, µs a body | at ten times | run, µs a collision or body | at ten times |\n|---|--:|--:|--:|--:|"
    );
    for (name, scene) in SCENES.into_iter().filter(|(name, _)| wanted(name)) {
        let costs = [4000, 40_000].map(|count| {
            let (scene, mut stepper) = (scene(count), None);
            let building = time(|| stepper = Some(scene.stepper()));
            let stepper = &mut stepper.expect("it was built");
            let running = pool(1).install(|| time(|| scene.run(stepper)));
            let bodies = stepper.len() as f64;
            [1e6 * building / bodies, 1e6 * running / (bodies + stepper.totals().collisions as f64)]
        });
        println!("| {name} | {:.2} | {:.2} | {:.2} | {:.2} |", costs[0][0], costs[1][0], costs[0][1], costs[1][1]);
    }
}
