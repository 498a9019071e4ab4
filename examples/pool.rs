//! A pool break that rolls to a stop. Writes `pool.gif`.

#[path = "support/film.rs"]
mod film;
#[path = "support/output.rs"]
mod output;

use film::Film;
use sweptgrid::{EventKind, RigidBody, Stepper};
use sweptgrid_testkit::random::Random;

/// In metres: a nine-foot table from its middle, and its balls.
const HALF: [f64; 2] = [1.27, 0.635];
const RADIUS: f64 = 0.028575;
/// A ball that comes this near a pocket's centre drops.
const POCKET: f64 = 0.05;
const BALLS: usize = 16;
const FRAME: f64 = 0.05;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A contact has the larger friction of its two bodies and the smaller restitution, so the cloth and cushions set theirs.
    let ball = |x: f64, z: f64| {
        RigidBody::sphere([x, RADIUS, z], RADIUS).with_mass(0.17).with_restitution(0.95).with_friction(0.06)
    };
    let (random, pitch) = (&mut Random::new(3), 2.002 * RADIUS);
    let mut bodies = vec![ball(-0.5 * HALF[0], 0.1).with_velocity([9.0, 0.0, -0.69])];
    for (row, place) in (0..5).flat_map(|row| (0..=row).map(move |place| (f64::from(row), f64::from(place)))) {
        let loosely = random.point(-1e-5, 1e-5);
        bodies.push(ball(
            0.5 * HALF[0] + row * pitch * 0.75f64.sqrt() + loosely.x,
            (place - 0.5 * row) * pitch + loosely.z,
        ));
    }
    bodies.push(
        RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])
            .with_restitution(0.5)
            .with_friction(0.2)
            .with_rolling_resistance(0.014),
    );
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        bodies.push(
            RigidBody::half_space([x * HALF[0], 0.0, z * HALF[1]], [-x, 0.0, -z])
                .with_restitution(0.8)
                .with_friction(0.14),
        );
    }
    let pockets: Vec<_> =
        [-1.0, 0.0, 1.0].into_iter().flat_map(|x| [-1.0, 1.0].map(|z| [x * HALF[0], z * HALF[1]])).collect();
    bodies.extend(pockets.iter().map(|&[x, z]| RigidBody::sphere([x, RADIUS, z], POCKET - RADIUS).fixed().sensor()));
    let mut stepper = Stepper::builder().gravity([0.0, -9.81, 0.0]).build(bodies)?;

    let mut film =
        Film::new("pool.gif".as_ref(), HALF.map(|half| -half - POCKET), HALF.map(|half| half + POCKET), 720)?;
    let mut trails = Vec::new();
    for frame in 1.. {
        pockets.iter().for_each(|&pocket| film.disc(pocket, POCKET, 0.0, 0.1));
        trails.iter().for_each(|&(place, warmth)| film.disc(place, 0.0, warmth, 0.5));
        let balls: Vec<_> =
            (0..BALLS).filter_map(|index| Some((stepper.body(index)?, f64::from(index == 0)))).collect();
        for (ball, warmth) in &balls {
            film.disc(ball.position().xz().into(), RADIUS, *warmth, 1.0);
            // A spot shows how it turns.
            let spot = ball.rotation() * sweptgrid::nalgebra::Vector3::y();
            film.disc(
                (ball.position() + spot * (0.7 * RADIUS * spot.y.signum())).xz().into(),
                0.25 * RADIUS,
                1.0 - warmth,
                1.0,
            );
        }
        film.cut()?;
        if stepper.kinetic_energy() + stepper.rotational_energy() == 0.0 {
            break;
        }
        for step in 1..=20 {
            let until = FRAME * (f64::from(frame - 1) + f64::from(step) / 20.0);
            while let Some(event) = stepper.next_event((until - stepper.time()).max(0.0))? {
                if event.kind == EventKind::Enter {
                    println!("ball {} drops at {:.2} s", event.pair.indices().0, event.time);
                    stepper.remove(event.pair.indices().0);
                }
            }
            let moving = (0..BALLS)
                .filter_map(|index| Some((stepper.body(index)?, index)))
                .filter(|(ball, _)| ball.velocity().norm() > 0.0);
            trails.extend(moving.map(|(ball, index)| (ball.position().xz().into(), f64::from(index == 0))));
        }
    }
    film.finish()?;
    println!("all at rest after {:.2} s and {} impacts; wrote pool.gif", stepper.time(), stepper.totals().collisions);
    assert_eq!(stepper.advance(3600.0)?.collisions, 0);
    Ok(())
}
