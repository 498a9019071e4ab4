//! One run, from the command line to its report.

use super::options::Options;
use super::recorder::Recorder;
use super::scene::{Physics, Scene};
use super::{checkpoint, xyz};
use indicatif::{ProgressBar, ProgressStyle};
use std::error::Error;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};
use sweptgrid::{SpatialHashGrid, Sweep};

fn read<V>(path: &Path, parse: impl Fn(&[u8]) -> Result<V, String>) -> Result<V, String> {
    let parsed = std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
    parsed.map_err(|error| format!("{}: {error}", path.display()))
}

/// What it finds is printed to `out`.
pub fn run(options: &Options, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut scene = load(options, out)?;
    let mut recorder = Recorder::new(options, &scene)?;
    show_pairs_and_events(&scene, out)?;

    let overlap = |scene: &Scene| scene.stepper.deepest_overlap().map_or(0.0, |(_, depth)| depth);
    let (before, energy, first_overlap) = (scene.stepper.totals(), scene.energy(), overlap(&scene));
    let Run { busy, heat } = match record(&mut scene, &mut recorder, options) {
        Err(error) if error.is::<sweptgrid::Error>() => return Err(recorder.give_up(&*error).into()),
        run => run?,
    };
    recorder.finish(&scene)?;
    let (after, last_overlap) = (scene.stepper.totals(), overlap(&scene));
    writeln!(out, "collisions: {} up to time {:.6e}", after.collisions, after.elapsed)?;
    writeln!(
        out,
        "collisions a second: {:.0}",
        (after.collisions - before.collisions) as f64 / busy.as_secs_f64().max(1e-9)
    )?;
    let left = if energy > 0.0 { scene.energy() / energy } else { 1.0 };
    if scene.spheres().all(|sphere| sphere.restitution() == 1.0 && sphere.friction() == 0.0) {
        writeln!(out, "relative energy drift: {:.1e}", (left - 1.0).abs())?;
    } else {
        writeln!(out, "share of the energy left: {left:.3}")?;
    }
    if after.elapsed > before.elapsed && heat > 0.0 {
        let virial = (after.virial - before.virial) / (after.elapsed - before.elapsed);
        writeln!(
            out,
            "mean pressure: {:.6e}, and PV/NkT {:.4}",
            (2.0 * heat + virial) / (3.0 * scene.setting.cell.volume()),
            1.0 + 0.5 * virial / heat
        )?;
    }
    writeln!(
        out,
        "deepest overlap: {:.1e} ({first_overlap:.1e} at the start, {last_overlap:.1e} at the end)",
        first_overlap.max(last_overlap)
    )?;
    for path in options.outputs() {
        writeln!(out, "wrote {}", path.display())?;
    }
    Ok(())
}

fn load(options: &Options, out: &mut impl Write) -> Result<Scene, Box<dyn Error>> {
    let &Options { radius, seed, gravity, restitution, friction, .. } = options;
    let (physics, mut notes) = (Physics { radius, seed, gravity, restitution, friction }, Vec::new());
    let scene = match (&options.resume, &options.file) {
        (Some(path), _) => read(path, checkpoint::read).map(|(setting, stepper)| Scene { setting, stepper })?,
        (None, Some(path)) => {
            let frame = read(path, |bytes| xyz::read_frame(bytes, options.from_frame))?;
            frame.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
            let scene = Scene::new(&frame.particles, &frame.lattice, physics, &mut notes);
            scene.map_err(|error| format!("{}: {error}", path.display()))?
        }
        (None, None) => Scene::built_in(physics)?,
    };
    notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    Ok(scene)
}

fn show_pairs_and_events(scene: &Scene, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let (mut grid, mut sweep, dt) = (SpatialHashGrid::default(), Sweep::default(), 2.0 * scene.setting.crossing_time);
    let bodies: Vec<_> = scene.stepper.bodies().collect();
    grid.populate(&bodies)?;
    let overlapping = grid.stats().pairs;
    grid.populate_swept(&bodies, dt)?;
    writeln!(
        out,
        "spheres: {}\ncandidate pairs: {overlapping} now, and {} within {dt:.3e} (by their boxes, periodic images aside)",
        scene.setting.species.len(),
        grid.stats().pairs
    )?;
    let events = sweep.events(&bodies, dt)?;
    writeln!(out, "events within {dt:.3e}: {}", events.len())?;
    for event in events.iter().take(5) {
        let ((i, j), p, n) = (event.pair.indices(), event.point, event.normal);
        writeln!(
            out,
            "  t = {:.3e}: {i} meets {j} at ({:.3}, {:.3}, {:.3}), normal ({:.3}, {:.3}, {:.3})",
            event.time, p.x, p.y, p.z, n.x, n.y, n.z
        )?;
    }
    Ok(())
}

struct Run {
    /// The time spent stepping.
    busy: Duration,
    /// The mean over the run's time.
    heat: f64,
}

/// Runs to the end. The last frame is the final state, and the first of several is the start.
fn record(scene: &mut Scene, recorder: &mut Recorder, options: &Options) -> Result<Run, Box<dyn Error>> {
    let (legs, first) = ((options.frames - 1).max(1), scene.stepper.time());
    let duration = scene.setting.duration.filter(|_| options.collisions.is_none());
    let end = options.time.or(duration.map(|duration| first + duration));
    if end.is_some_and(|end| end < first || !end.is_finite()) {
        return Err(format!("--time must be finite and no earlier than the start, which is {first}").into());
    }
    let collisions = options.collisions.unwrap_or(if end.is_some() { u64::MAX } else { 1_000_000 });
    let end = end.unwrap_or(first + 1e6 * scene.setting.crossing_time);
    let progress =
        ProgressBar::new(legs.into()).with_style(ProgressStyle::with_template("{bar:40} {percent}% {eta} left")?);
    let (mut busy, mut done, mut heat) = (Duration::ZERO, 0, 0.0);
    if options.frames > 1 {
        recorder.frame(scene)?;
    }
    for leg in 1..=legs {
        let (share, earlier_heat) = (f64::from(leg) / f64::from(legs), scene.heat());
        let (start, due, mut elapsed) = (Instant::now(), (collisions as f64 * share) as u64, 0.0);
        if done < due {
            let count = |_: &_| {
                done += 1;
                if done < due { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            elapsed = scene
                .stepper
                .advance_to_with(if leg == legs { end } else { first + (end - first) * share }, count)?
                .elapsed;
        }
        busy += start.elapsed();
        heat += 0.5 * (earlier_heat + scene.heat()) * elapsed;
        recorder.frame(scene)?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(Run { busy, heat: heat / (scene.stepper.time() - first) })
}
