//! Clouds that fly through each other, whose boxes are in several coordinates at once.

use sweptgrid::internals::{Validate, retune, stepper_caches};
use sweptgrid::{RigidBody, Stepper};
use sweptgrid_testkit::granular::{events, floor};
use sweptgrid_testkit::random::{Random, Vec3};

/// Clouds that all reach the origin at about time 1.
fn clouds(random: &mut Random, seed: u64) -> Stepper<f64> {
    let mut bodies = Vec::new();
    for _ in 0..2 + seed % 3 {
        let (velocity, spacing) = (random.direction() * random.range(30.0, 200.0), random.range(1.1, 6.0));
        let start = random.point(-3.0, 3.0) - velocity * random.range(0.9, 1.1);
        for k in 0..64 {
            let site = (Vec3::new((k % 4).into(), (k / 4 % 4).into(), (k / 16).into()).add_scalar(-1.5)) * spacing;
            let ball = RigidBody::sphere(start + site, random.range(0.2, 0.5));
            let ball = ball.with_velocity(velocity + random.gaussian3()).with_restitution(0.9).with_friction(0.2);
            bodies.push(if seed % 4 == 1 && k % 16 == 0 { ball.sensor() } else { ball });
        }
    }
    bodies.extend([floor().with_position([0.0, -250.0, 0.0]), RigidBody::sphere([0.0; 3], 1.0).fixed()]);
    let (gravity, growth) = (if seed % 5 < 2 { -10.0 } else { 0.0 }, if seed % 7 == 3 { 0.1 } else { 0.0 });
    Stepper::builder().gravity([0.0, gravity, 0.0]).growth_rate(growth).build(bodies).unwrap()
}

/// The twin is put back into the world's coordinates at every frame, with boxes too long to be reviewed.
#[test]
fn streams_lose_no_pair() {
    let mut across = 0;
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let mut stepper = clouds(random, seed);
        let mut twin = stepper.clone();
        for frame in 0..30 {
            let (sphere, place) = (random.range(0.0, 128.0) as usize, random.point(-20.0, 20.0));
            for stepper in [&mut stepper, &mut twin] {
                match (frame, seed % 6) {
                    (5 | 15, 0) => stepper.set_velocity(sphere, place * 5.0).unwrap(),
                    (5 | 15, 1) => _ = stepper.add(RigidBody::sphere(place, 2.0)).unwrap(),
                    (15, 2) => {
                        _ = stepper.add(RigidBody::sphere(place, 2.0).kinematic().with_velocity(-place)).unwrap()
                    }
                    (15, 3) => stepper.teleport(stepper.len() - 1, place * 0.1).unwrap(),
                    (15, 4) => assert!(stepper.remove(sphere).is_some()),
                    _ => {}
                }
            }
            retune(&mut twin, 30.0, false);
            let (had_streams, found) = (stepper_caches(&stepper).streams, events(&mut stepper, 0.05));
            assert_eq!(found, events(&mut twin, 0.05), "seed {seed}, frame {frame}");
            stepper.validate();
            if had_streams && stepper_caches(&stepper).streams && !stepper_caches(&twin).streams {
                across += found
                    .iter()
                    .map(|event| event.pair.indices())
                    .filter(|&(i, j)| i < 64 && (64..128).contains(&j))
                    .count();
            }
        }
    }
    assert!(across > 100, "{across}");
}
