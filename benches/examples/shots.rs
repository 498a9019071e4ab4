//! Fires the same 10,000 shots through an overlap check, rapier with its CCD on, and sweptgrid,
//! and prints how many each let through. Every shot is aimed well inside its target.

use parry3d::query::intersection_test;
use rapier3d::prelude as rapier;
use sweptgrid::{RigidBody, Sweep};
use sweptgrid_benches::narrow::{pose, shape, vector};
use sweptgrid_testkit::random::{Random, Vec3, cast};

const SHOTS_OF_A_KIND: usize = 2500;
const DT: f32 = 1.0 / 60.0;
const KINDS: [&str; 4] = ["fixed wall", "moving wall", "bullet, head on", "bullet, crossing"];

type Shot = [RigidBody<f32>; 2];

/// A 10 cm ball at 10 to 1,000 m/s that meets its target at the origin within two steps.
fn shot(random: &mut Random, kind: usize) -> Shot {
    let time = random.range(1.0, 2.0) * f64::from(DT);
    let ball = |velocity: Vec3, miss: Vec3| {
        RigidBody::sphere(cast::<f32>(miss - velocity * time), 0.05).with_velocity(cast(velocity))
    };
    let (speed, other_speed) = (random.log_range(10.0, 1000.0), random.log_range(10.0, 1000.0));
    let wall = RigidBody::cuboid([0.0; 3], [random.log_range(5e-4, 2e-2) as f32, 1.0, 1.0]);
    let target = match kind {
        0 => wall.fixed(),
        1 => wall.with_mass(100.0).with_position([time as f32, 0.0, 0.0]).with_velocity([-1.0, 0.0, 0.0]),
        2 => ball(-Vec3::x() * other_speed, Vec3::zeros()),
        _ => ball(Vec3::y() * other_speed, Vec3::zeros()),
    };
    [ball(Vec3::x() * speed, Vec3::z() * random.range(-0.04, 0.04)), target]
}

fn after(shot: &Shot, steps: u8) -> Shot {
    shot.clone().map(|body| body.clone().with_position(body.position() + body.velocity() * DT * f32::from(steps)))
}

fn overlap_catches(shot: &Shot) -> bool {
    let [first, second] = shot.each_ref().map(|body| shape(body).expect("parry has the shape"));
    (0..=3)
        .map(|steps| after(shot, steps))
        .any(|[a, b]| intersection_test(&pose(&a), &*first, &pose(&b), &*second).is_ok_and(|found| found.intersecting))
}

/// It counts as caught if the bullet is slowed, held back or deflected at all.
fn rapier_catches(shot: &Shot) -> bool {
    let mut world = rapier::PhysicsWorld { gravity: rapier::Vector::ZERO, ..Default::default() };
    world.integration_parameters.dt = DT;
    // Its default speed cap would change the shots.
    world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    let [bullet, _] = shot.each_ref().map(|body| {
        let builder =
            if body.is_fixed() { rapier::RigidBodyBuilder::fixed() } else { rapier::RigidBodyBuilder::dynamic() };
        let is_ball = matches!(body.shape(), sweptgrid::Shape::Sphere { .. });
        let builder = builder.pose(pose(body)).linvel(vector(body.velocity())).ccd_enabled(is_ball);
        world
            .insert(builder, rapier::ColliderBuilder::new(shape(body).expect("parry has the shape")).mass(body.mass()))
            .0
    });
    (0..4).for_each(|_| world.step());
    let (body, free) = (&world.bodies[bullet], &after(shot, 4)[0]);
    (body.linvel() - vector(free.velocity())).length() > 1e-3
        || (body.translation() - vector(free.position())).length() > 1e-2
}

fn sweptgrid_catches(shot: &Shot) -> bool {
    (0..3).any(|steps| !Sweep::default().events(&after(shot, steps), DT).expect("the shot is valid").is_empty())
}

fn main() {
    let random = &mut Random::new(1);
    println!("| target | shots | overlap check | rapier with CCD | sweptgrid |\n|---|--:|--:|--:|--:|");
    for (kind, name) in KINDS.iter().enumerate() {
        let shots: Vec<_> = (0..SHOTS_OF_A_KIND).map(|_| shot(random, kind)).collect();
        let [overlap, rapier, ours] = [overlap_catches, rapier_catches, sweptgrid_catches]
            .map(|catches| shots.iter().filter(|shot| !catches(shot)).count());
        println!("| {name} | {} | {overlap} | {rapier} | {ours} |", shots.len());
    }
}
