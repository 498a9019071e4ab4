//! Times this plugin against Avian's own broadphase: `cargo run --release --example race [rounds] [scene]`.
//!
//! The two worlds take their steps in turn, so both meet the same load and the same cold caches.
//! Every round repeats the same steps, and each step's least time is kept, which sheds interruptions.
//! The time is `CollisionDiagnostics::broad_phase`, to which the plugin adds that of its observers.
//! Avian keeps its trees under either, and that is counted for neither. Avian has one thread here,
//! so set `RAYON_NUM_THREADS=1` to hold sweptgrid to the same.

use avian3d::collider_tree::MovedProxies;
use avian3d::collision::CollisionDiagnostics;
use avian3d::math::{Scalar, Vector};
use avian3d::prelude::*;
use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use std::time::{Duration, Instant};
use sweptgrid_avian::WithSweptGrid;

struct Scene {
    name: &'static str,
    spawn: fn(&mut World),
    untimed_steps: usize,
    steps: usize,
}

const SCENES: [Scene; 2] = [
    Scene { name: "pile", spawn: pile, untimed_steps: 0, steps: 180 },
    Scene { name: "asleep", spawn: mostly_asleep, untimed_steps: 60, steps: 240 },
];

fn shape(k: usize) -> Collider {
    match k % 3 {
        0 => Collider::sphere(0.45),
        1 => Collider::cuboid(0.8, 0.6, 0.7),
        _ => Collider::capsule(0.25, 0.5),
    }
}

/// 5,000 mixed bodies fall in five layers. The first step, which finds every pair, is timed too.
fn pile(world: &mut World) {
    for k in 0..5000 {
        let place =
            Vec3::new((k % 35) as f32, 0.6 + (k / 1225) as f32, (k / 35 % 35) as f32) * 1.15 + 0.05 * (k as f32).sin();
        let pose = Transform::from_translation(place).with_rotation(Quat::from_rotation_z(k as f32));
        world.spawn((RigidBody::Dynamic, shape(k), pose, LinearDamping(1.0), AngularDamping(3.0)));
    }
}

/// 10,000 crates sleep in rows, and 200 balls bounce along the aisles.
fn mostly_asleep(world: &mut World) {
    for k in 0..10_000 {
        let pose = Transform::from_xyz((k % 100) as f32 * 1.5 - 75.0, 0.5, (k / 100) as f32 * 2.0 - 100.0);
        world.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), pose));
    }
    for k in 0..200 {
        let (along, aside) = (k as f32 * 37.0 % 100.0 - 50.0, (k / 2) as f32 * 2.0 - 99.0);
        world.spawn((
            RigidBody::Dynamic,
            Collider::sphere(0.4),
            Transform::from_xyz(along, 1.0 + (k % 7) as f32 * 0.2, aside),
            LinearVelocity(Vector::new(if k % 2 == 0 { 5.0 } else { -5.0 }, 0.0, 0.05 * (k as Scalar).sin())),
            Restitution::new(0.6),
        ));
    }
}

/// What the last step took.
#[derive(Resource, Clone, Copy, Default)]
struct Step {
    broadphase: Duration,
    whole: Duration,
    moved: usize,
}

fn app(physics: PluginGroupBuilder, scene: &Scene) -> App {
    let (mut app, step) = (App::new(), Duration::from_secs_f64(1.0 / 60.0));
    app.add_plugins((MinimalPlugins, TransformPlugin, physics)).init_resource::<Step>();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step)).insert_resource(Time::<Fixed>::from_duration(step));
    let count = |moved: Res<MovedProxies>, spent: Res<CollisionDiagnostics>, mut step: ResMut<Step>| {
        step.moved = moved.proxies().len();
        step.broadphase = spent.broad_phase;
    };
    app.add_systems(PhysicsSchedule, count.in_set(BroadPhaseSystems::Last)).finish();
    let floor = (RigidBody::Static, Collider::cuboid(400.0, 1.0, 400.0), Transform::from_xyz(0.0, -0.5, 0.0));
    app.world_mut().spawn(floor);
    (scene.spawn)(app.world_mut());
    // No time passes in the first update.
    (0..=scene.untimed_steps).for_each(|_| app.update());
    app
}

fn race(scene: &Scene, rounds: usize) {
    let slowest = Step { broadphase: Duration::MAX, whole: Duration::MAX, moved: 0 };
    let (mut least, mut asleep) = ([(); 2].map(|()| vec![slowest; scene.steps]), [0; 2]);
    for round in 0..rounds {
        let physics = PhysicsPlugins::default;
        let mut apps = [physics().build(), physics().with_sweptgrid()].map(|physics| app(physics, scene));
        for turn in 0..2 * scene.steps {
            let (side, start) = ((turn + round) % 2, Instant::now());
            apps[side].update();
            let (step, least) = (apps[side].world().resource::<Step>(), &mut least[side][turn / 2]);
            least.whole = least.whole.min(start.elapsed());
            least.broadphase = least.broadphase.min(step.broadphase);
            least.moved = step.moved;
        }
        asleep = apps.map(|mut app| app.world_mut().query::<&Sleeping>().iter(app.world()).count());
    }
    let mean = |side: usize, of: fn(&Step) -> f64| least[side].iter().map(of).sum::<f64>() / scene.steps as f64;
    let broadphase = |side| mean(side, |step| step.broadphase.as_secs_f64() * 1e6);
    for (side, name) in ["Avian's", "sweptgrid"].into_iter().enumerate() {
        println!(
            "| {} | {name} | {:.0} | {} | {:.0} | {:.1} | {:.2}x |",
            scene.name,
            mean(side, |step| step.moved as f64),
            asleep[side],
            broadphase(side),
            mean(side, |step| step.whole.as_secs_f64() * 1e3),
            broadphase(0) / broadphase(side),
        );
    }
}

fn main() {
    let mut args = std::env::args().skip(1);
    let (rounds, name) = (args.next().map_or(Ok(3), |rounds| rounds.parse()), args.next());
    let scenes: Vec<_> = SCENES.iter().filter(|scene| name.as_ref().is_none_or(|name| name == scene.name)).collect();
    let (Ok(rounds @ 1..), false) = (rounds, scenes.is_empty()) else {
        eprintln!("usage: race [rounds] [pile | asleep]");
        std::process::exit(2);
    };
    println!("Means of a step.\n");
    println!("| scene | broadphase | moved | asleep at the end | broadphase, us | whole step, ms | lead |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    scenes.into_iter().for_each(|scene| race(scene, rounds));
}
