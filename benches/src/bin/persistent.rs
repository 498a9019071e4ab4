//! Prints what a step of `BroadPhase` costs beside rapier's broadphase, on one thread.
//!
//! rapier's boxes are fattened, so it does next to nothing in some frames and a lot in others. Its
//! cost is therefore its mean frame, and so is ours.

use sweptgrid::{BroadPhase, RigidBody, SpatialHashGrid};
use sweptgrid_benches::contenders::{Contender, Ours, Rapier};
use sweptgrid_benches::timing::{pool, race, time};
use sweptgrid_testkit::brute::{self, assert_same};
use sweptgrid_testkit::random::cast;
use sweptgrid_testkit::scenes::Scene;

const FRAMES: usize = 20;

struct Solver<'a> {
    scene: &'a Scene,
    movers: usize,
    world: BroadPhase<u32, f32>,
    /// The seconds that it took to set every body and update once.
    load: f64,
}

impl<'a> Solver<'a> {
    fn new(scene: &'a Scene, movers: usize) -> Self {
        let mut solver = Self { scene, movers, world: BroadPhase::default(), load: 0.0 };
        solver.load = time(|| {
            for key in movers..scene.bodies.len() {
                solver.world.set(key as u32, solver.sphere(key, 0).fixed()).expect("the body is valid");
            }
            solver.step(0)
        });
        (0..2).for_each(|_| _ = solver.step(0));
        solver
    }

    fn sphere(&self, key: usize, frame: usize) -> RigidBody<f32> {
        RigidBody::sphere(cast::<f32>(self.scene.bodies[key].0 + self.scene.steps[key] * frame as f64), 0.5)
    }

    /// Moves the bodies, updates, and reads the changes.
    fn step(&mut self, frame: usize) -> u32 {
        (0..self.movers)
            .for_each(|key| self.world.set(key as u32, self.sphere(key, frame)).expect("the body is valid"));
        self.world.update(0.0).expect("the step is valid");
        self.world.began().iter().chain(self.world.ended()).fold(0, |sum, (a, b)| sum ^ a ^ b)
    }
}

fn beside_rapier(name: &str, scene: &Scene, movers: usize) {
    let frames: Vec<_> = (0..=FRAMES).map(|frame| scene.boxes(frame)).collect();
    let (mut solver, mut grid, mut rapier) =
        (Solver::new(scene, movers), Ours::default(), Rapier::new(&frames[0], |key| key >= movers));
    let ours: f64 = (1..=FRAMES).map(|frame| time(|| solver.step(frame))).sum();
    let [rebuilt, theirs] = [&mut grid as &mut dyn Contender, &mut rapier].map(|contender| {
        contender.load(&frames[0]);
        contender.frame();
        frames[1..].iter().map(|boxes| (contender.load(boxes), time(|| contender.frame())).1).collect::<Vec<_>>()
    });

    let mut check = SpatialHashGrid::default();
    check
        .populate_with(scene.bodies.len(), |key| solver.world.get(key as u32).expect("it was set"))
        .expect("the scene is valid");
    let mut pairs: Vec<_> = solver.world.pairs().map(|(a, b)| (a as usize, b as usize)).collect();
    pairs.sort_unstable();
    assert_same(&pairs, &brute::sorted(&check.query_pairs()), name);
    let superset = rapier.pairs();
    // The two round their boxes differently.
    let missing = pairs
        .iter()
        .filter(|&&(i, j)| superset.binary_search(&(i, j)).is_err() && frames[FRAMES][i].overlaps(&frames[FRAMES][j]));
    assert!(movers < scene.bodies.len() || missing.count() == 0, "{name}: rapier's pairs are no superset");

    let [ours, rebuilt, mean] =
        [ours, rebuilt.iter().sum(), theirs.iter().sum()].map(|total: f64| total * 1e3 / FRAMES as f64);
    let least = theirs.iter().copied().fold(f64::MAX, f64::min) * 1e3;
    println!(
        "| {name} | {mean:.1} | {least:.1} | {ours:.2} | {:.1}x | {rebuilt:.2} | {:.1}x | {:.0} |",
        mean / ours,
        mean / rebuilt,
        solver.load * 1e3
    );
}

fn main() {
    let scene = |name| Scene::named(name).expect("the scene exists");
    pool(1).install(|| {
        println!("| scene | rapier | its idlest frame | `BroadPhase` | lead | `SpatialHashGrid` | lead | load |\n|---|--:|--:|--:|--:|--:|--:|--:|");
        beside_rapier("sparse 100k", &scene("sparse 100k"), 100_000);
        beside_rapier("dense 100k", &scene("dense 100k"), 100_000);
        beside_rapier("mostly fixed", &scene("dense 100k"), 5000);
        let mut convoy = scene("sparse 100k");
        convoy.steps.iter_mut().for_each(|step| step.x += 10.0);
        beside_rapier("convoy", &convoy, 100_000);
        let scenes = [scene("dense 11k"), scene("dense 1001k")];
        let [mut few, mut many] = scenes.each_ref().map(|scene| {
            let (mut solver, mut frame) = (Solver::new(scene, 1000), 0);
            move || {
                frame += 1;
                solver.step(frame);
            }
        });
        let [few, many] = race(10, [&mut few, &mut many]).map(|seconds| seconds * 1e3);
        println!("\n1,000 movers: {few:.2} ms among 10,000 fixed bodies and {many:.2} ms among 1,000,000, or {:.1} times", many / few);
    });
}
