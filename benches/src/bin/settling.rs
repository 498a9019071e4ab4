//! Balls that rest and balls that are poured, in the stepper and in rapier, on one thread.
//!
//! Both are advanced in frames of 1/60 until no ball moves at over a hundredth of its diameter a second.
//! Arguments choose rows by a part of their name.

use rapier3d::prelude::*;
use sweptgrid_benches::timing::{pool, race, time, wanted};
use sweptgrid_testkit::granular::{Bin, falling};
use sweptgrid_testkit::random::{Vec3, cast};

const DT: f64 = 1.0 / 60.0;
/// Neither is run for more frames than this.
const MOST_FRAMES: u32 = 3600;
const STILL: f64 = 0.01;

/// With rapier's defaults, and the stepper's rules for combining materials.
fn in_rapier(bin: &Bin) -> PhysicsWorld {
    let (mut world, vector) = (PhysicsWorld::new(), |v: Vec3| Vector::from(<[f32; 3]>::from(cast(v))));
    world.integration_parameters.dt = DT as f32;
    let rough = |collider: ColliderBuilder| collider.restitution(bin.restitution as f32).friction(bin.friction as f32);
    for &centre in &bin.centres {
        world.insert(
            RigidBodyBuilder::dynamic().translation(vector(centre)),
            rough(ColliderBuilder::ball(0.5).mass(1.0)),
        );
    }
    for [point, normal] in bin.planes() {
        world.insert_collider(
            rough(ColliderBuilder::new(SharedShape::halfspace(vector(normal)))).translation(vector(point)),
            None,
        );
    }
    world
}

/// The frames until `step` says that all is still, and their seconds.
fn settle(mut step: impl FnMut() -> (f64, bool)) -> (u32, f64) {
    let mut seconds = 0.0;
    let is_last = |_: &u32| {
        let (spent, is_still) = step();
        seconds += spent;
        is_still
    };
    ((1..MOST_FRAMES).find(is_last).unwrap_or(MOST_FRAMES), seconds)
}

fn main() {
    println!(
        "| scene | sweptgrid: still after | s | µs a frame later | rapier: still after | s | µs a frame later | ratio of s |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let poured =
        |count, depth, seed| (format!("{count} poured {depth} deep, seed {seed}"), Bin::poured(count, depth, seed));
    let scenes =
        [("1000 resting".into(), Bin::resting(1000))].into_iter().chain((1..=3).map(|seed| poured(1000, 5.0, seed)));
    for (name, bin) in scenes.chain([poured(1000, 15.0, 1), poured(10_000, 5.0, 1)]).filter(|(name, _)| wanted(name)) {
        let (mut stepper, mut world) = (falling(bin.bodies()), in_rapier(&bin));
        pool(1).install(|| {
            let own = settle(|| {
                let seconds = time(|| stepper.advance(DT).expect("the scene steps"));
                (seconds, stepper.bodies().all(|body| body.velocity().norm() < STILL))
            });
            let peer = settle(|| {
                let seconds = time(|| world.step());
                (seconds, world.bodies.iter().all(|(_, body)| f64::from(body.linvel().length()) < STILL))
            });
            // Time for whatever can to fall asleep.
            for _ in 0..300 {
                stepper.advance(DT).expect("the scene steps");
                world.step();
            }
            let mut advance = || (0..100).for_each(|_| _ = stepper.advance(DT));
            let [idle, peer_idle] = race(3, [&mut advance, &mut || (0..100).for_each(|_| world.step())]);
            let cells = |(frames, seconds): (u32, f64), idle: f64| {
                format!("{:.1} | {seconds:.3} | {:.2}", f64::from(frames) * DT, 1e4 * idle)
            };
            println!("| {name} | {} | {} | {:.1} |", cells(own, idle), cells(peer, peer_idle), own.1 / peer.1);
        });
    }
}
