//! Prints how a frame scales with the body count and with threads, and how much of each stage is serial.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use sweptgrid::{Aabb, Pair, SpatialHashGrid};
use sweptgrid_benches::timing::{pool, race, wanted};
use sweptgrid_testkit::scenes::Scene;

const SCENES: [&str; 11] = [
    "sparse 5k",
    "sparse 10k",
    "dense 10k",
    "sparse 20k",
    "sparse 40k",
    "sparse 100k",
    "dense 100k",
    "sparse 1M",
    "dense 1M",
    "nested 1M",
    "sparse 10M",
];
/// Those of a scene that is one level. Each hands out its jobs once.
const STAGES: [&str; 3] = ["plan, read and band", "sort the bands", "scan"];

#[derive(Default)]
struct Frames {
    grid: SpatialHashGrid<f32>,
    pairs: Vec<Pair>,
}

impl Frames {
    fn run(&mut self, boxes: &[Aabb<f32>]) {
        self.grid.populate(boxes).expect("the scene is valid");
        self.grid.query_pairs_into(&mut self.pairs);
    }
}

fn main() {
    let boxes = |name: &str| Scene::named(name).expect("the scene exists").boxes(0);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let pools = [pool(1), pool(threads)];
    println!("| scene | ns a body, 1 thread | {threads} threads | gain | bytes a body |\n|---|--:|--:|--:|--:|");
    for name in SCENES.into_iter().filter(|name| wanted(name)) {
        let (boxes, [mut alone, mut shared]) = (boxes(name), [0; 2].map(|_| Frames::default()));
        let mut one = || pools[0].install(|| alone.run(&boxes));
        let mut all = || pools[1].install(|| shared.run(&boxes));
        let [one, all] = race((20_000_000 / boxes.len()).clamp(2, 500), [&mut one, &mut all])
            .map(|seconds| seconds * 1e9 / boxes.len() as f64);
        println!("| {name} | {one:.1} | {all:.1} | {:.2}x | {} |", one / all, alone.grid.stats().bytes / boxes.len());
    }
    println!("\n| serial share | {} |\n|---|--:|--:|--:|", STAGES.join(" | "));
    for name in ["sparse 1M", "dense 1M"].into_iter().filter(|name| wanted(name)) {
        let shares = serial_shares(&boxes(name)).map(|share| format!("{:.1}%", 100.0 * share));
        println!("| {name} | {} |", shares.join(" | "));
    }
}

/// The medians over many frames of the share of each stage's work during which a second thread finds no job.
fn serial_shares(boxes: &[Aabb<f32>]) -> [f64; STAGES.len()] {
    let (pool, mut frames, mut shares) = (pool(2), Frames::default(), STAGES.map(|_| Vec::new()));
    for _ in 0..40 {
        let spans = pool.install(|| idle_and_busy(|| frames.run(boxes)));
        // A cold frame has more stages, and one in which the second thread was held up has fewer.
        if spans.len() == STAGES.len() {
            for (shares, [idle, busy]) in shares.iter_mut().zip(spans) {
                shares.push(idle.div_duration_f64(idle + 2 * busy));
            }
        }
    }
    shares.map(|mut shares| {
        shares.sort_by(f64::total_cmp);
        *shares.get(shares.len() / 2).expect("a frame had the expected stages")
    })
}

/// For each job that the pool's other thread takes during `work`: how long it waited for it, and worked on it.
/// The last one also has the wait until the end.
fn idle_and_busy(work: impl FnOnce() + Send) -> Vec<[Duration; 2]> {
    let (is_watching, is_done) = (AtomicBool::new(false), AtomicBool::new(false));
    let watched = || {
        while !is_watching.load(Relaxed) {
            std::hint::spin_loop();
        }
        work();
        is_done.store(true, Relaxed);
    };
    let watch = || {
        let (mut spans, mut free_since) = (Vec::new(), Instant::now());
        is_watching.store(true, Relaxed);
        while !is_done.load(Relaxed) {
            let asked = Instant::now();
            if rayon::yield_now() == Some(rayon::Yield::Executed) {
                spans.push([asked - free_since, asked.elapsed()]);
                free_since = Instant::now();
            }
        }
        if let Some([idle, _]) = spans.last_mut() {
            *idle += free_since.elapsed();
        }
        spans
    };
    rayon::join(watched, watch).1
}
