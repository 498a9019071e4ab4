//! Walks the same 200 walkers over rough ground with the character example's controller and with
//! rapier's. Prints how many get stuck, fall through or sink into something, and what a move costs.
//! `--seed=N` chooses the ground and the walks.

#[path = "../../../examples/character/controller.rs"]
mod controller;
mod ground;

use controller::{Controller, Stance, World};
use ground::{Ground, SIDE};
use parry3d::math::Pose;
use parry3d::shape::Capsule;
use rapier3d::control::{CharacterAutostep, CharacterLength::Absolute, KinematicCharacterController};
use std::f64::consts::TAU;
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid_benches::narrow::{Scenery, collider, vector};
use sweptgrid_benches::timing::{flag, time};
use sweptgrid_testkit::random::{Random, Vec3, cast};

const WALKERS: u64 = 200;
const DT: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.81;
/// A walk is made of legs of half a second, after each of which its progress is judged.
const LEGS: usize = 30;
const MOVES: usize = 30;
/// Less than this share of a leg is no progress.
const HALT: f32 = 0.1;
/// Halts in a row, each with a new heading, after which not even a tall obstacle is an excuse.
const TRAPPED: usize = 8;

/// What the walks are judged by, with parry's static queries.
struct Course {
    seed: u64,
    ground: Ground,
    body: Controller,
    everything: Scenery,
    tall: Scenery,
}

impl Course {
    fn touches(&self, scenery: &Scenery, centre: Point3<f32>, margin: f32) -> bool {
        let capsule = Capsule::new_y(self.body.half_height, self.body.radius + margin);
        scenery.queries().intersect_shape(Pose::from_translation(vector(centre)), &capsule).next().is_some()
    }

    /// One walker's share of each column. It keeps its heading until it is halted or nears the rim.
    fn walk(&self, walker: u64, advance: &impl Fn(Stance, Vector3<f32>) -> Stance) -> Tally {
        let (random, side) = (&mut Random::new(self.seed * WALKERS + walker), SIDE as f64);
        let above = Vec3::y() * f64::from(self.body.half_height + self.body.radius + 0.3);
        let spot = || cast(self.ground.at(random.range(5.0, side - 5.0), random.range(5.0, side - 5.0)) + above).into();
        let clear = std::iter::repeat_with(spot).find(|&centre| !self.touches(&self.everything, centre, 0.05));
        let mut stance = Stance { centre: clear.expect("the search is endless"), ground: None };
        let (speed, mut heading) = (random.range(1.5, 6.0), random.range(0.0, TAU));
        let (mut tally, mut rise, mut halts) = (Tally::default(), 0.0, 0);
        for _ in 0..LEGS {
            let (start, mut path) = (stance.centre, [stance.centre; MOVES]);
            let inward = Vec3::repeat(side / 2.0) - start.coords.cast();
            if halts == 0 && inward.xz().amax() > side / 2.0 - 5.0 {
                heading = inward.z.atan2(inward.x);
            }
            let stride = cast::<f32>(Vec3::new(heading.cos(), 0.0, heading.sin()) * speed) * DT;
            tally.seconds += time(|| {
                for centre in &mut path {
                    rise = if stance.ground.is_some() { 0.0 } else { rise } - GRAVITY * DT;
                    stance = advance(stance, stride + Vector3::y() * rise * DT);
                    *centre = stance.centre;
                }
            });
            let progress = (stance.centre - start).dot(&stride) / stride.norm_squared() / MOVES as f32;
            halts = if progress < HALT { halts + 1 } else { 0 };
            if halts > 0 {
                tally.stuck |= halts >= TRAPPED || !self.touches(&self.tall, stance.centre, 0.1);
                heading += random.range(0.25, 0.5) * TAU;
            }
            tally.progress += f64::from(progress) / LEGS as f64;
            tally.inside |= path.iter().any(|&centre| self.touches(&self.everything, centre, -0.01));
            tally.fell |= f64::from(stance.centre.y) < self.ground.at(stance.centre.x.into(), stance.centre.z.into()).y;
        }
        tally
    }

    /// Gives the number that got stuck.
    fn print_row(&self, name: &str, advance: impl Fn(Stance, Vector3<f32>) -> Stance) -> usize {
        let tallies: Vec<_> = (0..WALKERS).map(|walker| self.walk(walker, &advance)).collect();
        let count = |failed: fn(&Tally) -> bool| tallies.iter().filter(|tally| failed(tally)).count();
        let mean = |of: fn(&Tally) -> f64| tallies.iter().map(of).sum::<f64>() / WALKERS as f64;
        let (stuck, fell, inside) = (count(|t| t.stuck), count(|t| t.fell), count(|t| t.inside));
        let (progress, micros) = (mean(|t| t.progress) * 100.0, mean(|t| t.seconds) * 1e6 / (LEGS * MOVES) as f64);
        println!("| {name} | {stuck} | {fell} | {inside} | {progress:.0}% | {micros:.1} |");
        stuck
    }
}

#[derive(Default)]
struct Tally {
    /// Was halted with nothing tall beside it, or trapped.
    stuck: bool,
    fell: bool,
    /// Was more than 1 cm into something.
    inside: bool,
    progress: f64,
    seconds: f64,
}

fn main() -> sweptgrid::Result<()> {
    let seed = flag("seed").map_or(1, |seed| seed.parse().expect("the seed is given as --seed=N"));
    let (ground, body) = (Ground::new(&mut Random::new(seed)), Controller::default());
    let mut world = World::new();
    let bodies = || ground.triangles().chain(ground.low.iter().chain(&ground.tall).cloned());
    bodies().enumerate().try_for_each(|(key, body)| world.set(key, body))?;
    world.update(DT)?;
    // rapier's controller is faster on loose triangles than on a mesh, and no more often stuck.
    let everything = Scenery::new(bodies().map(|body| collider(&body)));
    let course = Course { seed, tall: Scenery::new(ground.tall.iter().map(collider)), everything, ground, body };

    println!("| {WALKERS} walkers | stuck | fell through | inside something | of the way made | us a move |");
    println!("|---|{}", "--:|".repeat(5));
    let ours = course.print_row("sweptgrid", |stance, motion| body.advance(&world, stance, motion));
    let (queries, capsule) = (course.everything.queries(), Capsule::new_y(body.half_height, body.radius));
    let rapier = |nudge: f32| {
        let controller = KinematicCharacterController {
            offset: Absolute(body.offset),
            autostep: Some(CharacterAutostep {
                max_height: Absolute(body.step_height),
                // At a third of this it often fails to step up, and at three times it sinks into things.
                min_width: Absolute(body.radius / 3.0),
                include_dynamic_bodies: true,
            }),
            max_slope_climb_angle: body.max_slope,
            min_slope_slide_angle: body.max_slope,
            snap_to_ground: Some(Absolute(body.snap)),
            normal_nudge_factor: nudge,
            ..Default::default()
        };
        course.print_row(&format!("rapier, nudge {nudge}"), |stance, motion| {
            let pose = Pose::from_translation(vector(stance.centre));
            let moved = controller.move_shape(DT, &queries, &capsule, &pose, vector(motion), |_| {});
            let centre = stance.centre + Vector3::from(moved.translation.to_array());
            Stance { centre, ground: moved.grounded.then_some(centre.y - body.half_height - body.radius) }
        })
    };
    // Its default nudge, and the larger ones that it advises for a character that gets stuck.
    let theirs = [1e-4, 1e-3, 1e-2].map(rapier);
    assert!(theirs.iter().all(|&theirs| ours <= theirs), "more walkers got stuck than with rapier");
    Ok(())
}
