//! Runs the grid and the classic structures on the same boxes, and charts their times.

mod boxes;
mod chart;
#[path = "../support/output.rs"]
mod output;
mod race;
#[path = "../support/text.rs"]
mod text;
#[path = "../support/xyz/mod.rs"]
#[allow(dead_code, reason = "only positions and radii are needed here")]
mod xyz;

use clap::Parser;
use output::Output;
use race::Outcome;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use sweptgrid::{Aabb, RigidBody};
use sweptgrid_testkit::layouts::{HOSTILE, USUAL};
use sweptgrid_testkit::scenes::Scene;

/// Compares broadphase structures, on one thread. Each box moves a tenth of its radius a frame.
#[derive(Parser)]
struct Options {
    /// Files (XYZ, or boxes as CSV) or scenes (a layout and a count, as in "dense 100k").
    #[arg(default_values = ["sparse 10k", "dense 10k", "column 10k", "mixed 10k", "nested 10k"])]
    inputs: Vec<String>,
    /// How many frames are timed.
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    frames: u16,
    /// The radius of particles that an XYZ file gives none.
    #[arg(long, default_value_t = 0.5)]
    radius: f64,
    /// Run brute force above 20,000 boxes too, and sweep and prune above 300,000.
    #[arg(long)]
    all: bool,
    /// Where the chart goes.
    #[arg(long, default_value = "compare.svg")]
    chart: PathBuf,
}

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(options: &Options) -> Result<(), Box<dyn std::error::Error>> {
    let (pool, mut scenes) = (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, Vec::new());
    let mut file = Output::create(&options.chart)?;
    for input in &options.inputs {
        let (count, outcomes) =
            pool.install(|| race_on(input, options)).map_err(|error| format!("{input}: {error}"))?;
        println!("{input}: {count} boxes, {} pairs, and all agree\n", outcomes[0].found);
        println!(
            "| structure | build, ms | pairs, ms | box query, µs | boxes tested | memory, kB |\n|---|--:|--:|--:|--:|--:|"
        );
        for Outcome { name, build, pairs, query, tested, bytes, .. } in &outcomes {
            println!(
                "| {name} | {:.3} | {:.3} | {:.2} | {tested} | {} |",
                build * 1e3,
                pairs * 1e3,
                query * 1e6,
                bytes.div_ceil(1000)
            );
        }
        println!();
        scenes.push((input.clone(), outcomes));
    }
    file.write_all(chart::draw(&scenes)?.as_bytes())?;
    file.finish()?;
    println!("wrote {}", options.chart.display());
    Ok(())
}

fn race_on(input: &str, options: &Options) -> Result<(usize, Vec<Outcome>), String> {
    let frames = 0..=usize::from(options.frames);
    if let Some(scene) = Scene::named(input).filter(|_| !Path::new(input).exists()) {
        let frames: Vec<_> = frames.map(|frame| scene.boxes(frame)).collect();
        return Ok((scene.bodies.len(), race::run(&frames, options.all)?));
    }
    let boxes = read(input, options.radius)?;
    let steps = Scene::of_boxes(&boxes).steps;
    let moved = |frame: usize| {
        let shifted = |(aabb, step): (&Aabb<f64>, _)| Aabb::new(aabb.min() + step, aabb.max() + step);
        boxes.iter().zip(steps.iter().map(|step| step * frame as f64)).map(shifted).collect()
    };
    Ok((boxes.len(), race::run(&frames.map(moved).collect::<Vec<_>>(), options.all)?))
}

fn read(path: &str, radius: f64) -> Result<Vec<Aabb<f64>>, String> {
    let layouts = || [&USUAL[..], &HOSTILE].concat().join(", ");
    let bytes =
        std::fs::read(path).map_err(|error| format!("{error}; a scene is a count after one of: {}", layouts()))?;
    if !path.to_lowercase().ends_with("xyz") {
        return boxes::read(&bytes);
    }
    let xyz::Frame { particles, notes, .. } = xyz::read(&bytes)?;
    notes.iter().for_each(|note| println!("{note}"));
    if particles.iter().any(|particle| particle.radius.is_none()) {
        println!("the file gives no radius, so it is {radius}; --radius sets another");
    }
    Ok(particles
        .iter()
        .map(|particle| RigidBody::sphere(particle.position, particle.radius.unwrap_or(radius)).aabb())
        .collect())
}
