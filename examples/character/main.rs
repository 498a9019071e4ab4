//! A capsule character gets out of a barrel, slides along a wall, takes stairs, falls, crosses rough
//! ground and is stopped by a steep bank. `controller.rs` is the part to copy.

mod controller;
mod level;

use controller::{Controller, Stance, World};
use sweptgrid::nalgebra::{Point3, Vector3};

const DT: f32 = 1.0 / 60.0;
const SPEED: f32 = 3.0;
const GRAVITY: f32 = 9.81;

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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    for (key, body) in level::bodies()?.into_iter().enumerate() {
        world.set(key, body)?;
    }
    world.update(DT)?;

    let controller = Controller::default();
    let (mut stance, mut rise) = (Stance { centre: Point3::new(0.0, 1.5, 0.0), ground: None }, 0.0);
    for (name, goal, falls) in LEGS {
        let (mut moves, mut in_air, mut aside) = (0, 0, 0f32);
        let to_goal = |stance: Stance| Vector3::new(goal - stance.centre.x, 0.0, -stance.centre.z);
        let arrived = |stance: Stance| to_goal(stance).norm() < 0.01 && stance.ground.is_some();
        while !arrived(stance) && moves < 600 {
            rise = if stance.ground.is_some() { 0.0 } else { rise } - GRAVITY * DT;
            let motion = to_goal(stance).cap_magnitude(SPEED * DT) + Vector3::y() * rise * DT;
            stance = controller.advance(&world, stance, motion);

            (moves, in_air) = (moves + 1, in_air + usize::from(stance.ground.is_none()));
            aside = aside.max(stance.centre.z.abs());
            let mut inside = None;
            world.query().for_each_overlap(&controller.capsule(stance.centre, 0.0), |key| inside = Some(key));
            if let Some(key) = inside {
                return Err(format!("{name}: inside body {key} at {}", stance.centre).into());
            }
        }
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
