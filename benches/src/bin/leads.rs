//! Prints the table of leads: all pairs, one thread each, beside the peers.
//!
//! The floor is the time to read each box once and to write as many pairs, and nothing else.
//!
//! Arguments choose scenes by a part of their name. `--stats` adds the grid's statistics.

use std::hint::black_box;
use sweptgrid::{Aabb, SpatialHashGrid};
use sweptgrid_benches::contenders::{Contender, FRAMES, exact_contenders};
use sweptgrid_benches::timing::{pool, time, wanted};
use sweptgrid_testkit::brute::{self, assert_same};
use sweptgrid_testkit::scenes::{Scene, names};

const COLUMNS: [&str; 5] = ["sweptgrid", "parry binned", "parry PLOC", "obvhs", "hash map"];

fn main() {
    println!("| scene | pairs | floor | {} | lead |", COLUMNS.join(" | "));
    println!("|---|{}", "--:|".repeat(COLUMNS.len() + 3));
    for name in names().iter().filter(|name| wanted(name)) {
        match Scene::named(name) {
            Some(scene) => pool(1).install(|| print_row(name, &scene)),
            None => println!("| {name} | skipped: SWEPTGRID_DATA is not set |"),
        }
    }
}

fn print_row(name: &str, scene: &Scene) {
    let count = scene.bodies.len();
    let frames: Vec<_> = (0..=if count < 1_000_000 { FRAMES } else { 4 }).map(|frame| scene.boxes(frame)).collect();
    let (mut least, mut pairs) = ([f64::NAN; COLUMNS.len()], Vec::new());
    for round in 0..(200_000 / count).clamp(2, 30) {
        for mut contender in exact_contenders(&frames[0]) {
            let column = column_of(contender.as_ref());
            // A peer that takes five times as long as parry is not going to be the fastest. parry's
            // builds always run, lest one interrupted frame rule out the better of them.
            let hopeless = |least: &[f64]| column > 2 && least[column] > 5.0 * least[1].min(least[2]);
            let mut finished = true;
            for boxes in &frames[1..] {
                finished = !hopeless(&least);
                if !finished {
                    break;
                }
                contender.load(boxes);
                least[column] = time(|| contender.frame()).min(least[column]);
            }
            if round == 0 && column == 0 {
                pairs = contender.pairs();
            } else if round == 0 && finished {
                assert_same(&pairs, &contender.pairs(), (name, contender.name()));
            }
        }
    }
    if count <= 10_000 {
        assert_same(&pairs, &brute::pairs(&frames[FRAMES]), name);
    }
    let cell = |seconds: f64| if seconds.is_nan() { String::new() } else { format!("{:.1}", seconds * 1e6) };
    let lead = least[1..].iter().copied().fold(f64::NAN, f64::min) / least[0];
    let floor = cell(floor(&frames, pairs.len()));
    println!("| {name} | {} | {floor} | {} | {lead:.2}x |", pairs.len(), least.map(cell).join(" | "));
    if std::env::args().any(|argument| argument == "--stats") {
        let mut grid = SpatialHashGrid::default();
        grid.populate(&frames[0]).expect("the scene is valid");
        println!("{}", grid.stats());
    }
}

fn floor(frames: &[Vec<Aabb<f32>>], count: usize) -> f64 {
    let (mut boxes, mut pairs) = (Vec::new(), vec![0u64; count]);
    let mut frame = |frame: &Vec<Aabb<f32>>| {
        frame.clone_into(&mut boxes);
        time(|| {
            let mut sums = [0u32; 6];
            for aabb in black_box(&boxes) {
                let (min, max) = (aabb.min(), aabb.max());
                let values = [min.x, min.y, min.z, max.x, max.y, max.z];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum ^= value.to_bits());
            }
            pairs.fill(sums.into_iter().map(u64::from).sum());
            black_box(&mut pairs);
        })
    };
    frames.iter().map(&mut frame).fold(f64::MAX, f64::min)
}

fn column_of(contender: &dyn Contender) -> usize {
    COLUMNS.iter().position(|&column| column == contender.name()).expect("it has a column")
}
