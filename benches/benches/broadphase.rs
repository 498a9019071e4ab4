//! All pairs, under criterion, beside the peers. The `leads` binary prints the table.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use std::time::Duration;
use sweptgrid_benches::contenders::{Contender, FRAMES, Rapier, exact_contenders};
use sweptgrid_benches::timing::{pool, time};
use sweptgrid_testkit::scenes::{Scene, names};

fn all_pairs(criterion: &mut Criterion) {
    let pool = pool(1);
    for name in names() {
        let mut group = criterion.benchmark_group(&name);
        group.sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        // The meshes are left out without their data.
        let Some(scene) = Scene::named(&name) else { continue };
        let frames = std::cell::LazyCell::new(|| (0..=FRAMES).map(|frame| scene.boxes(frame)).collect::<Vec<_>>());
        group.throughput(Throughput::Elements(scene.bodies.len() as u64));
        for peer in ["sweptgrid", "parry binned", "parry PLOC", "obvhs", "hash map", "rapier"]
            .into_iter()
            .take(if name.starts_with("sparse") || name.starts_with("dense") { 6 } else { 4 })
        {
            group.bench_function(BenchmarkId::from_parameter(peer), |bencher| {
                let frames = &*frames;
                let fresh = || -> Box<dyn Contender> {
                    let exact = exact_contenders(&frames[0]).into_iter().find(|contender| contender.name() == peer);
                    match peer {
                        "rapier" => Box::new(Rapier::new(&frames[0], |_| false)),
                        _ => exact.expect("the peer takes this scene"),
                    }
                };
                // Each contender starts afresh every few frames, outside the clock.
                let run = |count: usize| {
                    let mut contender = fresh();
                    contender.load(&frames[0]);
                    contender.frame();
                    frames[1..=count]
                        .iter()
                        .map(|boxes| (contender.load(boxes), time(|| contender.frame())).1)
                        .sum::<f64>()
                };
                bencher.iter_custom(|iterations| {
                    let rounds =
                        (0..iterations as usize).step_by(FRAMES).map(|done| FRAMES.min(iterations as usize - done));
                    Duration::from_secs_f64(pool.install(|| rounds.map(run).sum()))
                });
            });
        }
    }
}

criterion_group!(benches, all_pairs);
criterion_main!(benches);
