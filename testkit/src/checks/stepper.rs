//! The stepper's invariants, in a box of obstacles and under edits.

use crate::random::{Random, Vec3};
use crate::stepping::{Outcome, Room, Rules, Space, Watched};
use sweptgrid::{BodyKind, RigidBody, Stepper};

const TOLERANCE: f64 = 1e-9;
/// For the rest height below, and the largest spheres.
const BAND: f64 = 0.06;
const KINDS: [BodyKind; 4] = [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed, BodyKind::Fixed];

pub fn check(random: &mut Random) {
    if random.sized(false, true) && random.chance(0.2) {
        slanted(random)
    } else {
        run(random)
    };
}

/// Like [`run`], in a slanted box.
pub fn slanted(random: &mut Random) -> Outcome {
    let mut rooms = std::iter::repeat_with(|| Room::new(random).slanted(random)).take(8);
    let room = rooms.find(|room| room.space.tilts != [0.0; 3]).unwrap_or_else(|| Room::new(random));
    run_in(random, room)
}

/// Like [`check`], saying what the case reached.
pub fn run(random: &mut Random) -> Outcome {
    let room = Room::new(random);
    run_in(random, room)
}

fn run_in(random: &mut Random, room: Room) -> Outcome {
    let bodies = room.bodies(random);
    let rules = Rules {
        space: room.space,
        gravity: room.gravity,
        growth_rate: room.growth_rate,
        band: BAND,
        elastic: room.elastic,
        tolerance: TOLERANCE,
        budget: random.pick(random.sized(&[1, 40, 3000], &[3, 10, 20])),
        allowance: random.sized(40_000, 20),
    };
    let mut watched = Watched::new(Stepper::builder().stall_limit(10_000).rest_height(1e-3), rules, bodies);
    for _ in 0..random.sized(6, 2) {
        edit(random, &room, &mut watched);
        let dt = random.range(0.0, room.duration);
        let restitution = random.pick(&[None, None, None, None, Some(0.3)]);
        if !watched.advance(random, dt, restitution) {
            break;
        }
    }
    watched.outcome()
}

/// A burst of edits to bodies of one kind: all alike, so that their number swings, or mixed.
fn edit(random: &mut Random, room: &Room, watched: &mut Watched<f64>) {
    let (kind, mut action, mixed) = (random.pick(&KINDS), random.below(5), random.chance(0.3));
    if action == 4 {
        let body = room.body(random, kind);
        return watched.try_corrupted(random, &body, 0.1 * room.duration);
    }
    for _ in 0..random.pick(&[1, room.burst / 2, room.burst]) {
        action = if mixed { random.below(4) } else { action };
        // The walls stay.
        let editable = watched
            .bodies()
            .filter(|(_, placed)| placed.body.kind() == kind && (placed.body.is_sensor() || !placed.is_half_space()));
        let chosen = editable.clone().nth(random.below(editable.count()));
        match (action, chosen.map(|(index, placed)| (index, placed.body.clone()))) {
            (0, Some((index, _))) => watched.remove(index),
            (1, Some((index, _))) if kind != BodyKind::Fixed && room.spins && random.chance(0.5) => {
                watched.set_angular_velocity(index, random.gaussian3() * random.pick(&[0.0, 2.0]));
            }
            (1, Some((index, _))) if kind != BodyKind::Fixed => watched.set_velocity(index, random.gaussian3()),
            (1 | 2, Some((index, body))) => {
                let place = room.place(random);
                if watched.fits(&body.with_position(place), Some(index)) {
                    watched.teleport(index, place).unwrap();
                }
            }
            _ => {
                let new = room.body(random, kind);
                if watched.fits(&new, None) {
                    watched.add(&new);
                }
            }
        }
    }
}

/// A row of spheres between a piston and a wall, or between two blocks in periodic space. One must be
/// crushed when the gaps are gone, and taking any one out gives the rest room.
pub fn vice(random: &mut Random) -> Outcome {
    let (count, periodic) = (1 + random.below(3), random.chance(0.5));
    let space = Space::upright(Vec3::repeat(8.0), [periodic; 3]);
    let (start, restitution) = (random.range(0.0, 8.0), random.pick(&[1.0, 0.5]));
    let at = |x: f64| Vec3::new(start + x, 4.0, 4.0);
    let jaw = |x: f64, facing: f64| {
        let block = RigidBody::cuboid(at(x - facing), [1.0; 3]).fixed();
        if periodic { block } else { RigidBody::half_space(at(x), Vec3::x() * facing) }
    };
    let length = 1.1 * count as f64;
    let mut bodies = vec![jaw(0.0, 1.0).kinematic().with_velocity(Vec3::x()), jaw(length, -1.0)];
    bodies.extend((0..count).map(|k| {
        let sphere = RigidBody::sphere(at(1.1 * (k as f64 + 0.5)), 0.5).with_restitution(restitution);
        sphere.with_velocity(Vec3::x() * random.gaussian()).with_mass(random.log_range(0.5, 2.0))
    }));
    let (gravity, elastic) = (Vec3::zeros(), restitution == 1.0);
    let rules = Rules {
        space,
        gravity,
        growth_rate: 0.0,
        band: 0.0,
        elastic,
        tolerance: TOLERANCE,
        budget: 3000,
        allowance: 1_000_000,
    };
    let mut watched = Watched::new(Stepper::builder().stall_limit(10_000), rules, bodies);
    for (dt, crushes) in [(0.1 * count as f64 - 0.01, 0), (0.02, 1)] {
        assert!(watched.advance(random, dt, None));
        assert_eq!(watched.outcome().crushes, crushes);
    }
    watched.outcome()
}
