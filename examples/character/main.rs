//! A capsule character gets out of a barrel, slides along a wall, takes stairs, falls, crosses a rough
//! mesh and is stopped by a steep bank. Or it walks about an OBJ file. `controller.rs` is the part to copy.

mod controller;
mod explore;
mod level;
mod obj;
#[path = "../support/text.rs"]
#[expect(dead_code, reason = "the OBJ reader parses its own numbers")]
mod text;
mod walk;

use clap::Parser;
use controller::{Stance, World};
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use sweptgrid::RigidBody;
use sweptgrid::nalgebra::{Point3, Vector3};
use walk::{DT, SPEED, Walker};

/// Walks a capsule, 1.8 tall, over a level.
#[derive(Parser)]
struct Options {
    /// A level as a Wavefront OBJ file, in metres and with y up. Without one, a built-in course is run.
    file: Option<PathBuf>,
    /// Where the middle of the capsule starts [default: on the highest floor near the middle of the level].
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"], allow_negative_numbers = true)]
    #[arg(requires = "file", action = clap::ArgAction::Set)]
    from: Option<Vec<f32>>,
}

/// The name of each leg, where on the line z = 0 it ends, and whether it leaves the ground.
const LEGS: [(&str, f32, bool); 7] = [
    ("drop in, out of a barrel", 1.0, true),
    ("along a wall", 9.0, false),
    ("up the stairs", 14.0, false),
    ("down the stairs", 17.3, false),
    ("off a ledge", 23.0, true),
    ("over rough ground", 38.0, false),
    ("against a steep bank", BEYOND_THE_BANK, false),
];
const BEYOND_THE_BANK: f32 = 45.0;

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn world_of(bodies: Vec<RigidBody<f32>>) -> sweptgrid::Result<World> {
    let mut world = World::new();
    bodies.into_iter().enumerate().try_for_each(|(key, body)| world.set(key, body))?;
    world.update(DT)?;
    Ok(world)
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let Some(path) = &options.file else { return run_course(&world_of(level::bodies()?)?) };
    let from = options.from.as_deref().map(Point3::from_slice);
    if from.is_some_and(|from| !from.iter().all(|x| x.is_finite())) {
        return Err("--from must be three finite numbers".into());
    }
    let mesh = std::fs::read(path).map_err(Into::into).and_then(|bytes| obj::read(&bytes));
    let mesh = mesh.map_err(|error| format!("{}: {error}", path.display()))?;
    println!("{} triangles", mesh.triangle_count());
    let level = RigidBody::mesh([0.0; 3], &mesh).fixed();
    Ok(explore::explore(&world_of(vec![level.clone()])?, &level, from)?)
}

fn run_course(world: &World) -> Result<(), Box<dyn Error>> {
    let mut walker = Walker::at(Point3::new(0.0, 1.5, 0.0));
    for (name, goal, falls) in LEGS {
        let (mut moves, mut in_air, mut aside) = (0, 0, 0f32);
        let to_goal = |stance: Stance| Vector3::new(goal - stance.centre.x, 0.0, -stance.centre.z);
        let arrived = |stance: Stance| to_goal(stance).norm() < 0.01 && stance.ground.is_some();
        while !arrived(walker.stance) && moves < 600 {
            let velocity = (to_goal(walker.stance) / DT).cap_magnitude(SPEED);
            walker.step(world, velocity).map_err(|error| format!("{name}: {error}"))?;
            (moves, in_air) = (moves + 1, in_air + usize::from(walker.stance.ground.is_none()));
            aside = aside.max(walker.stance.centre.z.abs());
        }
        let Walker { controller, stance, .. } = walker;
        let (x, feet) = (stance.centre.x, stance.centre.y - controller.half_height - controller.radius);
        println!(
            "{name:<25} {moves:>3} moves, {in_air:>2} in the air, {aside:.1} aside, to x = {x:.2} at height {feet:.2}"
        );
        let through = if goal == BEYOND_THE_BANK { feet < controller.step_height } else { arrived(stance) };
        if !through || falls != (in_air > 0) {
            return Err(format!("{name}: that is not how it should go").into());
        }
    }
    Ok(())
}
