//! A dense fluid, for which the stepper keeps Verlet lists, under edits and custom responses.

use super::stored::Storable;
use crate::random::{Random, Vec3, cast, wide};
use crate::stepping::{Outcome, Rules, Space, Watched};
use sweptgrid::nalgebra::convert;
use sweptgrid::{Filter, RigidBody, Stepper};

pub fn check(random: &mut Random) {
    run(random);
}

/// Like [`check`], saying what the case reached.
pub fn run(random: &mut Random) -> Outcome {
    if random.chance(0.5) { run_with::<f32>(random, 1e-4) } else { run_with::<f64>(random, 2e-12) }
}

fn run_with<T: Storable>(random: &mut Random, tolerance: f64) -> Outcome {
    // Verlet lists need a period of five spheres, so a small case is a row, a slab or walled in.
    let mut across =
        random.pick(random.sized(&[[4; 3], [5; 3], [6; 3]], &[[5, 1, 1], [5, 1, 1], [3, 1, 1], [2, 2, 1]]));
    across.rotate_left(random.below(3));
    let (count, pitch) = (across.iter().product::<usize>(), random.pick(&[1.002, 1.03, 1.08]));
    let sides = wide(cast::<T>(Vec3::from(across.map(|spheres| spheres as f64 * pitch))));
    let space = Space::upright(sides, across.map(|spheres| spheres >= 4 && random.chance(0.8)));
    let (smallest, walled) =
        (random.pick(&[0.5, 0.47]), random.chance(random.sized(0.9, 0.4)) && space.periodic.contains(&false));
    // A drift carries spheres out of their lists' reach and round the periods.
    let drift = Vec3::from(space.periodic.map(f64::from)) * random.pick(&[0.0, 2.0]);
    // With no walls, a row or a slab stays dense only if it stays flat.
    let moves = Vec3::from(across.map(|spheres| f64::from(walled || spheres > 1)));
    let sphere = |k: usize| {
        let site = [k % across[0], k / across[0] % across[1], k / across[0] / across[1]];
        let centre = Vec3::from(site.map(|step| (step as f64 + 0.5) * pitch));
        RigidBody::sphere(cast::<T>(centre), convert(random.range(smallest, 0.5)))
            .with_velocity(cast(drift + random.gaussian3().component_mul(&moves)))
    };
    let bodies = (0..count).map(sphere).chain(space.walls().filter(|_| walled)).collect();
    let (budget, allowance) = (random.pick(random.sized(&[300, 20_000], &[10, 40])), random.sized(200_000, 40));
    // It uses up at most a third of the gaps.
    let growth_rate = random.pick(&[0.0, 0.0, 0.005]) * (pitch - 1.0) / (pitch - smallest - 0.5);
    let rules =
        Rules { space, gravity: Vec3::zeros(), growth_rate, band: 0.0, elastic: true, tolerance, budget, allowance };
    let mut watched = Watched::new(Stepper::builder().collapse_distance(1e-5), rules, bodies);

    // A sphere collides a few times while it flies the width of a gap.
    let gap = pitch - smallest - 0.5;
    for _ in 0..random.sized(8, 2) {
        let (energy, momentum) = (watched.stepper().kinetic_energy(), watched.stepper().momentum());
        let (dt, restitution) = (
            gap * random.range(0.0, if walled { random.sized(3.0, 2.5) } else { random.sized(3.0, 8.0) }),
            random.pick(&[None, None, Some(0.9)]),
        );
        if !watched.advance(random, dt, restitution) {
            break;
        }
        let pushed = (watched.stepper().momentum() - momentum).amax();
        assert!(walled || pushed < tolerance * (1.0 + energy), "the momentum changed by {pushed}");
        edit(random, &mut watched, 0.5 * gap);
    }
    watched.outcome()
}

fn edit<T: Storable>(random: &mut Random, watched: &mut Watched<T>, dt: f64) {
    let spheres = watched.bodies().filter(|(_, placed)| placed.is_dynamic());
    let (least, _) = spheres.clone().min_by(|a, b| a.1.reach.total_cmp(&b.1.reach)).expect("a sphere is left");
    let (index, chosen) = spheres.clone().nth(random.below(spheres.count())).expect("a sphere is left");
    // A smaller sphere fits where one was, even after rounding.
    let smaller = RigidBody::sphere(chosen.body.position(), convert(0.99 * chosen.reach));
    let (place, is_solid) = (chosen.centre, !chosen.body.is_sensor());
    match random.below(12) {
        0 | 1 => watched.set_velocity(index, random.gaussian3() * 5.0),
        2 => watched.remove(index),
        kind @ 3..=7 if is_solid => {
            watched.remove(index);
            let new = match kind {
                3 => smaller.sensor(),
                4 => smaller.with_filter(Filter::new(1, 1)),
                _ => smaller,
            };
            assert_eq!(watched.add(&new), index);
        }
        8 | 9 if is_solid => {
            // The least of them takes this one's place.
            watched.remove(index);
            assert_eq!(watched.teleport(least, place).is_ok(), least != index);
        }
        _ => watched.try_corrupted(random, &smaller, dt),
    }
}
