//! Runs hard spheres through the whole pipeline: pairs, dated events, and the stepper.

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
use scene::Scene;
use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use sweptgrid::{PointGrid, SpatialHashGrid, Stepper, Sweep};

/// Runs hard spheres from collision to collision, and draws them.
#[derive(Parser)]
struct Options {
    /// An XYZ or extended XYZ file. Without one, a built-in scene runs.
    file: Option<PathBuf>,
    /// Stop after this many collisions [default: a million for a file].
    #[arg(long)]
    collisions: Option<u64>,
    /// Stop at this time [default: when the fastest sphere has flown a million diameters].
    #[arg(long)]
    time: Option<f64>,
    /// The radius of spheres that the file gives none [default: just clear of the closest pair].
    #[arg(long)]
    radius: Option<f64>,
    /// Seeds the thermal velocities, where the file has none.
    #[arg(long, default_value_t = 1)]
    seed: u64,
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

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let scene = match &options.file {
        Some(path) => {
            let frame = std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| xyz::read(&bytes));
            Scene::from_frame(
                frame.map_err(|error| format!("{}: {error}", path.display()))?,
                options.radius,
                options.seed,
            )?
        }
        None => Scene::built_in(options.seed)?,
    };
    show_pairs_and_events(&scene)?;

    let mut stepper = Stepper::builder().periodic(scene.frame.boundary).build(scene.bodies.clone())?;
    let energy = stepper.kinetic_energy();
    let busy = record(&mut stepper, &scene, options)?;
    let collisions = stepper.totals().collisions;
    println!("collisions: {collisions} up to time {:.6e}", stepper.time());
    println!("collisions a second: {:.0}", collisions as f64 / busy.as_secs_f64());
    println!(
        "relative energy drift: {:.1e}",
        if energy > 0.0 { (stepper.kinetic_energy() / energy - 1.0).abs() } else { 0.0 }
    );
    println!("deepest overlap: {:.1e}", deepest_overlap(&stepper, &scene)?);
    println!("wrote {}", options.picture.display());
    Ok(())
}

fn show_pairs_and_events(scene: &Scene) -> sweptgrid::Result<()> {
    let (mut grid, mut sweep, dt) = (SpatialHashGrid::default(), Sweep::default(), 2.0 * scene.crossing_time);
    grid.populate(&scene.bodies)?;
    let overlapping = grid.stats().pairs;
    grid.populate_swept(&scene.bodies, dt)?;
    println!(
        "spheres: {}\ncandidate pairs: {overlapping} now, and {} within {dt:.3e} (by their boxes, periodic images aside)",
        scene.radii.len(),
        grid.stats().pairs
    );
    let events = sweep.events(&scene.bodies, dt)?;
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

/// Runs to the end, writing the frames. Gives the time spent stepping.
fn record(stepper: &mut Stepper<f64>, scene: &Scene, options: &Options) -> Result<Duration, Box<dyn Error>> {
    let (frames, end) = (options.frames, options.time.or(scene.duration.filter(|_| options.collisions.is_none())));
    let collisions = options.collisions.unwrap_or(if end.is_some() { u64::MAX } else { 1_000_000 });
    let mut film = Film::new(&options.picture, scene.low.xy().into(), scene.high.xy().into(), 480)?;
    let create =
        |path: &PathBuf| File::create(path).map(BufWriter::new).map_err(|error| format!("{}: {error}", path.display()));
    let mut trajectory = options.trajectory.as_ref().map(create).transpose()?;
    let progress =
        ProgressBar::new(frames.into()).with_style(ProgressStyle::with_template("{bar:40} {percent}% {eta} left")?);
    let (mut busy, mut done) = (Duration::ZERO, 0);
    for frame in 1..=frames {
        scene.draw(stepper, &mut film);
        film.cut()?;
        trajectory
            .iter_mut()
            .try_for_each(|out| trajectory::write(out, &scene.frame, stepper.bodies(), stepper.time()))?;
        let share = f64::from(frame) / f64::from(frames);
        let (start, due) = (Instant::now(), (collisions as f64 * share) as u64);
        if done < due {
            stepper.advance_to_with(end.unwrap_or(1e6 * scene.crossing_time) * share, |_| {
                done += 1;
                if done < due { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
        }
        busy += start.elapsed();
        progress.inc(1);
    }
    progress.finish_and_clear();
    trajectory.iter_mut().try_for_each(|out| out.flush())?;
    Ok(busy)
}

fn deepest_overlap(stepper: &Stepper<f64>, scene: &Scene) -> sweptgrid::Result<f64> {
    let positions: Vec<_> = stepper.bodies().take(scene.radii.len()).map(|body| body.position()).collect();
    let (mut points, mut deepest) = (PointGrid::periodic(f64::MIN_POSITIVE, scene.frame.boundary)?, 0.0f64);
    points.rebuild(&positions)?;
    points.for_each_pair_touching(
        |at, _| scene.radii[at],
        |i, j, offset| deepest = deepest.max(scene.radii[i] + scene.radii[j] - offset.norm()),
    );
    Ok(deepest)
}
