//! The stepper's spheres among hulls, cylinders and custom shapes.

use crate::course::Course;
use crate::figure::Figure;
use crate::random::{Random, Vec3, wide};
use crate::specimen::{Kind, Specimen};
use sweptgrid::{RigidBody, Stepper};

const SIDE: f64 = 3.0;
const TOLERANCE: f64 = 1e-8;

/// Follows one elastic scene from event to event. Returns how many of them were with an obstacle.
#[inline(never)]
pub fn run(random: &mut Random) -> usize {
    let (gravity, drift) = (random.gaussian3() * random.pick(&[0.0, 5.0]), random.pick(&[0.0, 0.0, 0.2]));
    // Obstacles share one velocity with the walls, so that nothing is crushed.
    let drift = random.direction() * drift;
    let settled = |body: RigidBody<f64>| {
        if drift == Vec3::zeros() { body.fixed() } else { body.kinematic().with_velocity(drift) }
    };
    let (mut bodies, mut figures) = (Vec::new(), Vec::new());
    for _ in 0..random.pick(&[1, 3, 6]) {
        let (kind, place) = (random.pick(&[Kind::Hull, Kind::Cylinder, Kind::Custom]), random.point(0.0, SIDE));
        let Specimen { body, custom } = Specimen::new(random, kind, place, 1.0);
        bodies.push(settled(body));
        figures.push(Figure::new(&bodies[figures.len()], custom.as_ref()));
    }
    for (axis, (at, facing)) in (0..3).flat_map(|axis| [(axis, (0.0, 1.0)), (axis, (SIDE, -1.0))]) {
        bodies.push(settled(RigidBody::half_space(Vec3::ith(axis, at), Vec3::ith(axis, facing))));
    }
    let first_sphere = bodies.len();
    for cell in 0..random.pick(&[2, 8]) {
        let centre =
            Vec3::from_fn(|axis, _| SIDE * (0.25 + 0.5 * f64::from(cell >> axis & 1))) + random.point(-0.3, 0.3);
        let radius = random.pick(&[1e-3, 0.05, 0.4]);
        let ball = Figure::ball(centre, radius);
        if figures.iter().all(|figure| Course::new(figure, &ball).at(0.0).is_above(Vec3::x(), 1e-3) == Some(true)) {
            bodies
                .push(RigidBody::sphere(centre, radius).with_velocity(random.gaussian3() * random.pick(&[1.0, 20.0])));
        }
    }

    let mut stepper = Stepper::builder().gravity(gravity).build(bodies.clone()).unwrap();
    // In the frame of the walls, the guards alone may change it.
    let energy = |stepper: &Stepper<f64>| {
        let own = |body: RigidBody<f64>| {
            0.5 * (body.velocity() - drift).norm_squared()
                - gravity.dot(&(body.position().coords - drift * stepper.time()))
        };
        stepper.bodies().skip(first_sphere).map(own).sum::<f64>()
    };
    let (start, mut hits) = (energy(&stepper), 0);
    for _ in 0..random.sized(60, 10) {
        let (before, from): (Vec<_>, _) = (stepper.bodies().collect(), stepper.time());
        let event = stepper.next_event(0.2).unwrap_or_else(|error| panic!("{error}: {bodies:?}"));
        let span = stepper.time() - from;
        for (index, sphere) in before.iter().enumerate().skip(first_sphere) {
            let flight = |time: f64| sphere.position().coords + (sphere.velocity() + gravity * (0.5 * time)) * time;
            for (at, figure) in figures.iter().enumerate() {
                let require =
                    |holds: bool, fault| assert!(holds, "{fault}: {at} and {index} after {from}, {event:?} {bodies:?}");
                let placed = Figure { position: figure.position + drift * from, ..figure.clone() };
                // The flight sags below its chord by no more than this.
                let sag = gravity.norm() * (span / 8.0).powi(2) / 8.0;
                let mut ball = Figure::new(sphere, None);
                for [early, late] in (0..8).map(|k| [k, k + 1].map(|k| span * f64::from(k) / 8.0)) {
                    ball.velocity = sphere.velocity() + gravity * (0.5 * (early + late));
                    ball.position = flight(early) - ball.velocity * early;
                    let (course, level) = (Course::new(&placed, &ball), -TOLERANCE - sag);
                    require(course.swept([early, late], Vec3::x(), level).upper >= level, "through an obstacle");
                    require(course.at(late).is_above(Vec3::x(), -TOLERANCE) != Some(false), "inside an obstacle");
                }
                if let Some(event) = event.filter(|event| event.pair.indices() == (at, index)) {
                    let (course, normal) = (Course::new(&placed, &ball), wide(event.normal));
                    require(course.at(span).is_above(normal, TOLERANCE) != Some(true), "no contact");
                    require(course.at(span).separation(normal) > -1e-4, "normal");
                    hits += 1;
                }
            }
        }
    }
    let allowed = 1e-9 * (1.0 + start.abs() + stepper.kinetic_energy()) + 2.0 * stepper.totals().guard_energy.abs();
    assert!((energy(&stepper) - start).abs() <= allowed, "{} from {start}: {bodies:?}", energy(&stepper));
    hits
}
