//! Spheres in a closed mesh, in the stepper.

use super::model::{Model, pieces};
use crate::random::{Random, Vec3};
use sweptgrid::internals::{Validate, retune};
use sweptgrid::{Event, EventKind, Ray, RigidBody, Stepper, closest_approach};

fn run(stepper: &mut Stepper<f64>, until: f64, events: &mut Vec<Event<f64>>) {
    stepper.advance_to_with(until, |event| events.push(*event)).unwrap();
    stepper.validate();
}

#[inline(never)]
pub fn check(random: &mut Random) {
    let (drift, gravity) =
        (random.gaussian3() * random.pick(&[0.0, 0.1]), random.direction() * random.pick(&[0.0, 3.0]));
    let model =
        if random.chance(0.5) { Model::cube(random.pick(&[1, 2])) } else { Model::lump(random) }.exported(random);
    let shell = model.body().with_rotation(random.rotation::<f64>()).with_velocity(drift).kinematic();
    let gate =
        Model::cube(1).mapped(|vertex| vertex * 0.2).body().with_rotation(random.rotation::<f64>()).fixed().sensor();
    let mut bodies = vec![shell, gate];
    for x in [-0.2, 0.0, 0.2] {
        let ball = RigidBody::sphere([x, 0.0, 0.0], random.pick(&[0.0, 0.02, 0.09]));
        bodies.push(ball.with_velocity(random.gaussian3()).with_restitution(random.pick(&[1.0, 1.0, 0.8])));
    }
    let build = |bodies: Vec<_>| Stepper::builder().gravity(gravity).build(bodies).unwrap();
    let (mut stepper, mut twin, mut events, mut seen) =
        (build(bodies.clone()), build(bodies.clone()), Vec::new(), Vec::new());
    let touches_gate = |stepper: &Stepper<f64>, k: usize| {
        closest_approach(&stepper.body(1).unwrap(), &stepper.body(k).unwrap(), 0.0).unwrap().distance
    };
    let starts_inside = [0, 1, 2, 3, 4].map(|k| touches_gate(&stepper, k) <= 0.0);
    for frame in 1..=8 {
        run(&mut stepper, 0.25 * f64::from(frame), &mut events);
        let shell = stepper.body(0).unwrap();
        for (k, ball) in stepper.bodies().enumerate().skip(2) {
            // The shell is in plain sight from its own origin.
            let sight = Ray::new(shell.position(), ball.position() - shell.position()).hit(&shell);
            assert!(sight.is_none_or(|hit| hit.time > 1.0 - 1e-9), "sphere {k} got out");
            assert!(closest_approach(&shell, &ball, 0.0).unwrap().distance > -1e-9, "sphere {k} sank in");
        }
        for k in [0, 2, 3, 4] {
            let crossings = events.iter().filter(|event| {
                event.kind != EventKind::Impact
                    && [event.pair.indices(), (event.pair.indices().1, event.pair.indices().0)].contains(&(1, k))
            });
            let (is_inside, gap) = (starts_inside[k] ^ (crossings.count() % 2 == 1), touches_gate(&stepper, k));
            assert!(gap.abs() < 1e-9 || is_inside == (gap < 0.0), "body {k} is {gap} from the gate");
        }
    }
    run(&mut twin, random.range(0.0, 2.0), &mut seen);
    retune(&mut twin, random.log_range(0.1, 10.0), false);
    run(&mut twin, 2.0, &mut seen);
    assert!(seen == events, "the events depend on the frames or on a cache");

    // Until chaos parts them, the triangles as bodies give the same bounces.
    let (triangles, mut apart) = (pieces(&bodies[0]), Vec::new());
    run(
        &mut build(bodies[2..].iter().cloned().chain(triangles.iter().cloned().map(RigidBody::kinematic)).collect()),
        2.0,
        &mut apart,
    );
    for (event, right) in events.iter().filter(|event| event.kind == EventKind::Impact).zip(&apart).take(3) {
        assert!(
            (event.time - right.time).abs() < 1e-7 && (event.point - right.point).norm() < 1e-6,
            "{event:?} for {right:?}"
        );
        if let Some(index) = event.triangles()[0] {
            let there = RigidBody::sphere(event.point - drift * event.time, 0.0);
            assert!(closest_approach(&triangles[index], &there, 0.0).unwrap().distance < 1e-9);
        }
        assert_eq!(event.triangles().map(|index| index.is_some()), [event.pair.indices().0 == 0, false]);
    }
    assert!(
        drift != Vec3::zeros()
            || gravity != Vec3::zeros()
            || stepper.kinetic_energy() <= build(bodies).kinetic_energy() * (1.0 + 1e-9)
    );
}
