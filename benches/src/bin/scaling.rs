//! Prints how a frame scales with the body count and with threads.

use sweptgrid::SpatialHashGrid;
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::scenes::Scene;

fn main() {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let pools = [pool(1), pool(threads)];
    println!("| scene | ns a body, 1 thread | {threads} threads | gain | bytes a body |\n|---|--:|--:|--:|--:|");
    for name in ["sparse 10k", "sparse 40k", "sparse 100k", "sparse 1M", "dense 1M", "nested 1M", "sparse 10M"]
        .into_iter()
        .filter(|name| wanted(name))
    {
        let boxes = Scene::named(name).expect("the scene exists").boxes(0);
        let mut states = [0; 2].map(|_| (SpatialHashGrid::default(), Vec::new()));
        let mut runs = pools.iter().zip(&mut states).map(|(pool, (grid, pairs))| {
            let boxes = &boxes;
            move || {
                pool.install(|| grid.populate(boxes).map(|()| grid.query_pairs_into(pairs)))
                    .expect("the scene is valid")
            }
        });
        let [mut one, mut all] = [0; 2].map(|_| runs.next().expect("there are two pools"));
        let [one, all] = race((10_000_000 / boxes.len()).clamp(2, 50), [&mut one, &mut all])
            .map(|seconds| seconds * 1e9 / boxes.len() as f64);
        println!("| {name} | {one:.1} | {all:.1} | {:.2}x | {} |", one / all, states[0].0.stats().bytes / boxes.len());
    }
}
