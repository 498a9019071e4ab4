//! Runs hard spheres through the whole pipeline: pairs, dated events, and the stepper.

mod checkpoint;
#[path = "../support/film.rs"]
mod film;
mod scene;
#[path = "../support/text.rs"]
mod text;
mod trajectory;
#[path = "../support/xyz.rs"]
mod xyz;

use clap::Parser;
use film::Film;
use indicatif::{ProgressBar, ProgressStyle};
use scene::{Physics, Scene};
use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use sweptgrid::{SpatialHashGrid, Sweep};

/// Runs hard spheres from collision to collision, and draws them.
#[derive(Parser)]
struct Options {
    /// An XYZ or extended XYZ file. Without one, a built-in scene runs.
    file: Option<PathBuf>,
    /// Stop after this many collisions [default: a million for a file, without gravity].
    #[arg(long)]
    collisions: Option<u64>,
    /// Stop at this time [default: when the fastest sphere has flown a million diameters, or under gravity
    /// after five times the fall from the top].
    #[arg(long)]
    time: Option<f64>,
    /// The radius of spheres that the file gives none [default: just clear of the closest pair].
    #[arg(long)]
    radius: Option<f64>,
    /// Seeds the thermal velocities, where the file has none.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The acceleration down the y axis.
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    gravity: f64,
    /// Of the spheres, from 0 to 1.
    #[arg(long, default_value_t = 1.0)]
    restitution: f64,
    /// Of the spheres, on each other and on the walls.
    #[arg(long, default_value_t = 0.0)]
    friction: f64,
    /// Where to save the final state, for --resume.
    #[arg(long)]
    checkpoint: Option<PathBuf>,
    /// Go on from a checkpoint. Its clock runs on, and --collisions counts from there.
    #[arg(long, conflicts_with_all = ["file", "radius", "seed", "gravity", "restitution", "friction"])]
    resume: Option<PathBuf>,
    /// How many frames the picture and the trajectory have.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where the animated picture goes.
    #[arg(long, default_value = "simulate.gif")]
    picture: PathBuf,
    /// Also write the frames as extended XYZ, which OVITO opens.
    #[arg(long)]
    trajectory: Option<PathBuf>,
}

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn read<V>(path: &Path, parse: fn(&[u8]) -> Result<V, String>) -> Result<V, String> {
    let parsed = std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
    parsed.map_err(|error| format!("{}: {error}", path.display()))
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let &Options { radius, seed, gravity, restitution, friction, .. } = options;
    let physics = Physics { radius, seed, gravity, restitution, friction };
    let mut scene = match (&options.resume, &options.file) {
        (Some(path), _) => read(path, checkpoint::read).map(|(setting, stepper)| Scene { setting, stepper })?,
        (None, Some(path)) => Scene::from_frame(read(path, xyz::read)?, physics)?,
        (None, None) => Scene::built_in(physics)?,
    };
    show_pairs_and_events(&scene)?;

    let overlap = |scene: &Scene| scene.stepper.deepest_overlap().map_or(0.0, |(_, depth)| depth);
    let (before, energy, first_overlap) = (scene.stepper.totals(), scene.energy(), overlap(&scene));
    let Run { busy, heat } = record(&mut scene, options)?;
    let (after, last_overlap) = (scene.stepper.totals(), overlap(&scene));
    println!("collisions: {} up to time {:.6e}", after.collisions, after.elapsed);
    println!(
        "collisions a second: {:.0}",
        (after.collisions - before.collisions) as f64 / busy.as_secs_f64().max(1e-9)
    );
    let left = if energy > 0.0 { scene.energy() / energy } else { 1.0 };
    if scene.spheres().all(|sphere| sphere.restitution() == 1.0 && sphere.friction() == 0.0) {
        println!("relative energy drift: {:.1e}", (left - 1.0).abs());
    } else {
        println!("share of the energy left: {left:.3}");
    }
    if after.elapsed > before.elapsed && heat > 0.0 {
        let volume: f64 = (0..3).map(|a| scene.setting.high[a] - scene.setting.low[a]).product();
        let virial = (after.virial - before.virial) / (after.elapsed - before.elapsed);
        println!(
            "mean pressure: {:.6e}, and PV/NkT {:.4}",
            (2.0 * heat + virial) / (3.0 * volume),
            1.0 + 0.5 * virial / heat
        );
    }
    println!(
        "deepest overlap: {:.1e} ({first_overlap:.1e} at the start, {last_overlap:.1e} at the end)",
        first_overlap.max(last_overlap)
    );
    println!("wrote {}", options.picture.display());
    if let Some(path) = &options.checkpoint {
        checkpoint::write(path, &scene.setting, &scene.stepper)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

fn show_pairs_and_events(scene: &Scene) -> sweptgrid::Result<()> {
    let (mut grid, mut sweep, dt) = (SpatialHashGrid::default(), Sweep::default(), 2.0 * scene.setting.crossing_time);
    let bodies: Vec<_> = scene.stepper.bodies().collect();
    grid.populate(&bodies)?;
    let overlapping = grid.stats().pairs;
    grid.populate_swept(&bodies, dt)?;
    println!(
        "spheres: {}\ncandidate pairs: {overlapping} now, and {} within {dt:.3e} (by their boxes, periodic images aside)",
        scene.setting.species.len(),
        grid.stats().pairs
    );
    let events = sweep.events(&bodies, dt)?;
    println!("events within {dt:.3e}: {}", events.len());
    for event in events.iter().take(5) {
        let ((i, j), p, n) = (event.pair.indices(), event.point, event.normal);
        println!(
            "  t = {:.3e}: {i} meets {j} at ({:.3}, {:.3}, {:.3}), normal ({:.3}, {:.3}, {:.3})",
            event.time, p.x, p.y, p.z, n.x, n.y, n.z
        );
    }
    Ok(())
}

struct Run {
    /// The time spent stepping.
    busy: Duration,
    /// The mean over the run's time.
    heat: f64,
}

/// Runs to the end, writing the frames.
fn record(scene: &mut Scene, options: &Options) -> Result<Run, Box<dyn Error>> {
    let (frames, first, [low, high]) = (options.frames, scene.stepper.time(), [scene.setting.low, scene.setting.high]);
    let duration = scene.setting.duration.filter(|_| options.collisions.is_none());
    let end = options.time.or(duration.map(|duration| first + duration));
    if end.is_some_and(|end| end < first) {
        return Err(format!("--time must be no earlier than the start, which is {first}").into());
    }
    let collisions = options.collisions.unwrap_or(if end.is_some() { u64::MAX } else { 1_000_000 });
    let end = end.unwrap_or(first + 1e6 * scene.setting.crossing_time);
    let mut film = Film::new(&options.picture, [low[0], low[1]], [high[0], high[1]], 480)?;
    let create =
        |path: &PathBuf| File::create(path).map(BufWriter::new).map_err(|error| format!("{}: {error}", path.display()));
    let (mut trajectory, header) = (options.trajectory.as_ref().map(create).transpose()?, scene.frame());
    let progress =
        ProgressBar::new(frames.into()).with_style(ProgressStyle::with_template("{bar:40} {percent}% {eta} left")?);
    let (mut busy, mut done, mut heat) = (Duration::ZERO, 0, 0.0);
    for frame in 1..=frames {
        scene.draw(&mut film);
        film.cut()?;
        trajectory
            .iter_mut()
            .try_for_each(|out| trajectory::write(out, &header, scene.spheres(), scene.stepper.time()))?;
        let (share, earlier_heat) = (f64::from(frame) / f64::from(frames), scene.heat());
        let (start, due, mut elapsed) = (Instant::now(), (collisions as f64 * share) as u64, 0.0);
        if done < due {
            let count = |_: &_| {
                done += 1;
                if done < due { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            elapsed = scene
                .stepper
                .advance_to_with(if frame == frames { end } else { first + (end - first) * share }, count)?
                .elapsed;
        }
        busy += start.elapsed();
        heat += 0.5 * (earlier_heat + scene.heat()) * elapsed;
        progress.inc(1);
    }
    progress.finish_and_clear();
    trajectory.iter_mut().try_for_each(|out| out.flush())?;
    Ok(Run { busy, heat: heat / (scene.stepper.time() - first) })
}
