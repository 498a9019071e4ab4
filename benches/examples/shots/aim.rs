//! Shots that are sure to hit.

use parry3d::query::{ShapeCastOptions, cast_shapes, intersection_test};
use sweptgrid::RigidBody;
use sweptgrid::nalgebra::UnitQuaternion;
use sweptgrid_benches::narrow::{pose, shape, vector};
use sweptgrid_testkit::random::{Random, Vec3, cast};

pub const DT: f32 = 1.0 / 60.0;
pub const SLOWEST: f64 = 10.0;
pub const FASTEST: f64 = 1000.0;
/// Steps before the clock starts, in which rapier builds its tree and both sides size their buffers.
pub const LEAD_IN: i8 = 2;
pub const KINDS: [&str; 12] = [
    "fixed wall",
    "moving wall",
    "bullet, head on",
    "bullet, crossing",
    "plank at a wall",
    "plank at a post",
    "plank at a post, by spin alone",
    "plank at a plank",
    "plank at a plank, by spin alone",
    "box at a wall",
    "box at a post, by spin alone",
    "box at a box",
];

pub type Shot = [RigidBody<f32>; 2];

pub fn shot(random: &mut Random, kind: usize) -> Shot {
    match KINDS[kind].split_once(" at a ") {
        None => bullet(random, kind),
        Some((thrown, target)) => {
            let by_spin = target.strip_suffix(", by spin alone");
            loop {
                let shot = throw(random, [thrown, by_spin.unwrap_or(target)]);
                let starts_apart = (-LEAD_IN..=0).all(|steps| !overlap(&after(&shot, steps)));
                if starts_apart && !(by_spin.is_some() && hits_without_spin(&shot)) {
                    return shot;
                }
            }
        }
    }
}

/// A 10 cm ball at 10 to 1,000 m/s that meets its target at the origin within two steps.
fn bullet(random: &mut Random, kind: usize) -> Shot {
    let time = random.range(1.0, 2.0) * f64::from(DT);
    let ball = |velocity: Vec3, miss: Vec3| {
        RigidBody::sphere(cast::<f32>(miss - velocity * time), 0.05).with_velocity(cast(velocity))
    };
    let (speed, other_speed) = (random.log_range(SLOWEST, FASTEST), random.log_range(SLOWEST, FASTEST));
    let wall = RigidBody::cuboid([0.0; 3], [random.log_range(5e-4, 2e-2) as f32, 1.0, 1.0]);
    let target = match kind {
        0 => wall.fixed(),
        1 => wall.with_mass(100.0).with_position([time as f32, 0.0, 0.0]).with_velocity([-1.0, 0.0, 0.0]),
        2 => ball(-Vec3::x() * other_speed, Vec3::zeros()),
        _ => ball(Vec3::y() * other_speed, Vec3::zeros()),
    };
    [ball(Vec3::x() * speed, Vec3::z() * random.range(-0.04, 0.04)), target]
}

/// Bodies at 10 to 100 m/s and 10 to 100 rad/s, or a fixed target. Each is placed so that a point
/// well inside it is at the origin at one moment of the second step, and is then flown back.
fn throw(random: &mut Random, kinds: [&str; 2]) -> Shot {
    let time = random.range(1.0, 2.0) as f32 * DT;
    kinds.map(|kind| {
        let half_extents = match kind {
            "plank" => Vec3::new(random.range(0.5, 1.0), 0.01, 0.05),
            "box" => random.point(0.1, 0.3),
            "post" => Vec3::new(0.02, 2.0, 0.02),
            _ => Vec3::new(random.log_range(5e-4, 2e-2), 2.0, 2.0),
        };
        let inside = cast::<f32>(random.point(-0.8, 0.8).component_mul(&half_extents));
        let body = RigidBody::cuboid(-inside, cast(half_extents));
        if kind == "post" || kind == "wall" {
            return body.fixed();
        }
        let rotation = random.rotation::<f32>();
        let [velocity, spin] = [(); 2].map(|()| cast(random.direction() * random.log_range(10.0, 100.0)));
        let body = body.with_position(rotation * -inside).with_rotation(rotation);
        moved(&body.with_velocity(velocity).with_angular_velocity(spin), -time)
    })
}

fn hits_without_spin(shot: &Shot) -> bool {
    let [a, b] = shot.each_ref().map(|body| (pose(body), vector(body.velocity()), shape(body).expect("it is a box")));
    cast_shapes(&a.0, a.1, &*a.2, &b.0, b.1, &*b.2, ShapeCastOptions::default()).is_ok_and(|hit| hit.is_some())
}

pub fn overlap(shot: &Shot) -> bool {
    let [a, b] = shot.each_ref().map(|body| (pose(body), shape(body).expect("parry has the shape")));
    intersection_test(&a.0, &*a.1, &b.0, &*b.1).is_ok_and(|found| found.intersecting)
}

fn moved(body: &RigidBody<f32>, time: f32) -> RigidBody<f32> {
    let turn = UnitQuaternion::new(body.angular_velocity() * time);
    body.clone().with_position(body.position() + body.velocity() * time).with_rotation(turn * body.rotation())
}

pub fn flown(body: &RigidBody<f32>, steps: i8) -> RigidBody<f32> {
    moved(body, DT * f32::from(steps))
}

pub fn after(shot: &Shot, steps: i8) -> Shot {
    shot.each_ref().map(|body| flown(body, steps))
}
