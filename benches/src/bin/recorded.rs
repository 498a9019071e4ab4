//! Prints what a step of `BroadPhase` costs beside rapier's broadphase on recorded simulations, in
//! milliseconds. Any argument that is no flag chooses the recordings that have it in their name.
//!
//! | flag | effect |
//! |---|---|
//! | `--bodies` | replays shapes with velocity and spin in place of boxes |
//! | `--query` | ours casts a ray between setting and updating, as a game would |
//! | `--threads` | ours on one thread and on two |
//! | `--ours`, `--ours=fat`, `--ours=exact` | no rapier and no checks, for profiling |
//! | `--rounds=N` | takes each step's least time of N, in place of 5 |
//! | `--file=PATH` | replays a file of boxes that was recorded elsewhere |

use std::io;
use sweptgrid_benches::recordings::forms::{Bounds, Form, Motion};
use sweptgrid_benches::recordings::recording::{Change, REMOVE, Recording};
use sweptgrid_benches::recordings::replay::{Ours, Player, Rapier, audit, play};
use sweptgrid_benches::recordings::scenes::{HAIL, SCENES};
use sweptgrid_benches::timing::{flag, pool, wanted};

/// The first step, which inserts everything, counts in neither this nor `worst`.
fn mean(steps: &[f64]) -> f64 {
    steps[1..].iter().sum::<f64>() / (steps.len() - 1) as f64
}

fn worst(steps: &[f64]) -> f64 {
    steps[1..].iter().copied().fold(0.0, f64::max)
}

/// Lets each of `count` contenders play in turn, and gives its mean and worst step in milliseconds.
fn race(steps: usize, count: usize, mut play: impl FnMut(usize, &mut [f64])) -> Vec<[f64; 2]> {
    let mut least = vec![vec![f64::MAX; steps]; count];
    for _ in 0..flag("rounds").map_or(5, |rounds| rounds.parse().expect("--rounds takes a number")) {
        least.iter_mut().enumerate().for_each(|(contender, least)| play(contender, least));
    }
    least.iter().map(|least| [mean(least) * 1e3, worst(least) * 1e3]).collect()
}

fn header(columns: &str) {
    println!("| recording | {columns} |\n|---|{}", "--:|".repeat(columns.split('|').count()));
}

fn row<F: Form>(name: &str, recording: &Recording<F>, with_exact: bool) {
    let (mut fat, mut exact, mut rapiers) = (Ours::new(true), Ours::new(false), Vec::new());
    let (only, mut players) = (flag("ours"), Vec::<&mut dyn Player<F>>::new());
    if only.as_deref() != Some("exact") {
        players.push(&mut fat);
    }
    if only.as_deref().map_or(with_exact, |only| only != "fat") {
        players.push(&mut exact);
    }
    if only.is_none() {
        rapiers.extend([false, true].map(|adaptive| Rapier::new(recording, adaptive)));
    }
    players.extend(rapiers.iter_mut().map(|rapier| rapier as &mut dyn Player<F>));
    let times = race(recording.steps.len(), players.len(), |at, least| play(recording, players[at], least));
    if only.is_some() {
        let cells: Vec<_> = times.iter().map(|[mean, worst]| format!("{mean:.4} | {worst:.3}")).collect();
        return println!("| {name} | {} |", cells.join(" | "));
    }

    let mut bodies = 0;
    recording.for_each_state(|_, state| bodies = bodies.max(state.len()));
    let set = |step: &Vec<_>| step.iter().filter(|change: &&Change<F>| change.kind != REMOVE).count() as f64;
    let changed = mean(&recording.steps.iter().map(set).collect::<Vec<_>>());
    // Its mean and its worst are each the better of its two margins.
    let [rapier, rapier_worst] = [0, 1].map(|at| times[times.len() - 2][at].min(times[times.len() - 1][at]));
    let [fat, fat_worst] = times[0];
    print!("| {name} | {bodies} | {changed:.0} | {rapier:.4} | {rapier_worst:.3} ");
    print!("| {fat:.4} | {:.2}x | {fat_worst:.3} ", rapier / fat);
    if with_exact {
        print!("| {:.4} | {:.2}x ", times[1][0], rapier / times[1][0]);
    }
    let held = audit(recording, &mut players);
    let (ours, theirs) = (&held[0], &held[held.len() - 1]);
    println!("| {:.0} | {:.0} | {:.0} | {:.0} |", mean(ours), mean(theirs), worst(ours), worst(theirs));
}

fn table<F: Form>(with_bodies: bool) -> io::Result<()> {
    header(&match flag("ours").as_deref() {
        Some("") => "fat | worst | exact | worst".to_owned(),
        Some(only) => format!("{only} | worst"),
        None => format!(
            "bodies | set a step | rapier | worst | fat | lead | worst | {}fat's pairs | rapier's | fat's most | rapier's",
            if with_bodies { "" } else { "exact | lead | " }
        ),
    });
    if let Some(path) = flag("file") {
        return Recording::<F>::read(path.as_ref()).map(|recording| row(&path, &recording, !with_bodies));
    }
    for scene in SCENES.iter().filter(|scene| wanted(scene.name)) {
        row(scene.name, &Recording::<F>::of(scene)?, !with_bodies);
    }
    Ok(())
}

fn threads() -> io::Result<()> {
    let (recording, pools) = (Recording::<Bounds>::of(&HAIL)?, [pool(1), pool(2)]);
    header("one thread | two | gain");
    for (name, fat) in [("fat", true), ("exact", false)] {
        let times = race(recording.steps.len(), 2, |at, least| {
            pools[at].install(|| play(&recording, &mut Ours::new(fat), least));
        });
        let (one, two) = (times[0][0], times[1][0]);
        println!("| {}, {name} | {one:.3} | {two:.3} | {:.2}x |", HAIL.name, one / two);
    }
    Ok(())
}

fn main() -> io::Result<()> {
    if flag("threads").is_some() {
        return threads();
    }
    pool(1).install(|| if flag("bodies").is_some() { table::<Motion>(true) } else { table::<Bounds>(false) })
}
