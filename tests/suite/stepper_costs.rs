//! The stepper's work, counted in candidates and rows, follows its events and bodies.

use sweptgrid::internals::{Validate, search_work};
use sweptgrid::{Boundary, RigidBody, Stepper};
use sweptgrid_testkit::fluid::Fluid;
use sweptgrid_testkit::random::Vec3;
use sweptgrid_testkit::stepper_cliffs::{SCENES, Scene};

/// For each body to build, and for each body or collision to run.
fn costs(scene: &Scene) -> [f64; 2] {
    let start = search_work();
    let mut stepper = scene.stepper();
    let built = search_work();
    scene.run(&mut stepper);
    let (ran, bodies) = (search_work(), stepper.len() as f64);
    stepper.validate();
    [(built - start) as f64 / bodies, (ran - built) as f64 / (bodies + stepper.totals().collisions as f64)]
}

#[test]
fn no_scene_costs_much_more_than_a_plain_gas() {
    let [building, running] = costs(&SCENES[0].1(1000));
    for (name, scene) in SCENES {
        let (small, large) = (costs(&scene(500)), costs(&scene(4000)));
        assert!(large[0] < 8.0 * building && large[1] < 8.0 * running, "{name}: {large:?}");
        assert!(large[1] < 2.0 * small[1], "{name}: {large:?} after {small:?}");
    }
}

#[test]
fn fixed_sensors_beside_a_stream_cost_little_to_build() {
    let Fluid { bodies, side } = Fluid::new(2000, 0.2, 1);
    let stream = bodies.iter().map(|body| body.clone().with_velocity(body.velocity() - Vec3::y() * 300.0));
    let sensors = (0..200).map(|k| RigidBody::sphere([0.0, -f64::from(k), 0.0], 0.5).fixed().sensor());
    let (space, start) = (Boundary::new([0.0; 3], [Some(side), None, Some(side)]), search_work());
    let mut stepper = Stepper::builder().periodic(space).build(stream.chain(sensors).collect()).unwrap();
    assert!(search_work() - start < 500 * 2200 && stepper.advance(0.2).unwrap().sensor_events > 100);
}
