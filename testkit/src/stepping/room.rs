//! Random scenes for the stepper: spheres and obstacles in a box with walls or periods.

use super::{Placed, Space};
use crate::bodies::{filter, shape};
use crate::random::{Random, Vec3};
use sweptgrid::{BodyKind, RigidBody, Shape};

/// How the bodies of one case are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub space: Space,
    pub gravity: Vec3,
    pub growth_rate: f64,
    /// Whether all bodies are elastic and smooth.
    pub elastic: bool,
    /// Whether bodies spin.
    pub spins: bool,
    /// The share of the bodies that are rough, unless all are elastic.
    rough: f64,
    /// Whether its open axes have walls.
    walled: bool,
    /// The radii of the spheres.
    radii: &'static [f64],
    /// The longest round.
    pub duration: f64,
    /// The most edits between two rounds.
    pub burst: usize,
    /// How many fixed obstacles, kinematic obstacles and spheres to start with.
    counts: [usize; 3],
    /// The shares of the bodies that are sensors, and that have a filter.
    sensors: f64,
    filtered: f64,
    /// The size of the largest sensors.
    widest: f64,
    /// How many kinds of shape obstacles have, spheres first. The fifth is a half-space as a sensor.
    shapes: usize,
    /// A velocity that the spheres and the kinematic sensors share.
    drift: Vec3,
}

/// An obstacle may turn about a pivot. A half-space doesn't, as few of its spins suit periodic space.
fn spinning(random: &mut Random, body: RigidBody<f64>) -> RigidBody<f64> {
    if matches!(body.shape(), Shape::HalfSpace { .. }) {
        return body;
    }
    let arm = random.gaussian3() * if body.kind() == BodyKind::Kinematic { random.pick(&[0.0, 0.3]) } else { 0.0 };
    let pivot = body.position() + arm;
    body.with_pivot(pivot).with_angular_velocity(random.gaussian3() * 2.0)
}

impl Room {
    pub fn new(random: &mut Random) -> Self {
        match random.below(11) {
            0 | 1 => Self::circuit(random),
            8 | 9 => Self::heap(random),
            10 => Self::cloud(random),
            2..=4 if random.sized(true, false) => Self::crowded(random),
            _ => Self::small(random),
        }
    }

    /// The same with a slanted box, if two axes are periodic. Some lean by several periods.
    pub fn slanted(mut self, random: &mut Random) -> Self {
        let (Space { sides, periodic, .. }, most) = (self.space, random.pick(&[0.5, 2.5]));
        let mut tilt =
            |(a, b): (usize, usize)| sides[a] * random.range(-most, most) * f64::from(periodic[a] && periodic[b]);
        self.space.tilts = [(0, 1), (0, 2), (1, 2)].map(&mut tilt);
        self
    }

    fn small(random: &mut Random) -> Self {
        let (periodic, side) =
            ([0; 3].map(|_| random.chance(0.4)), random.pick(random.sized(&[3.0, 6.0, 12.0], &[3.0; 3])));
        let (gravity, round_periods) = (random.gaussian3() * random.pick(&[0.0, 5.0]), random.chance(0.3));
        let (spheres, obstacles) = random.sized(([2, 8, 30], [0, 1, 6]), ([1, 2, 5], [0, 0, 2]));
        Self {
            space: Space::upright(Vec3::repeat(side), periodic),
            gravity: gravity.map_with_location(|a, _, g| if periodic[a] && !round_periods { 0.0 } else { g }),
            growth_rate: random.pick(&[0.0, 0.0, 0.0, 0.0, 0.05]),
            elastic: random.chance(0.5),
            spins: random.chance(0.4),
            rough: random.pick(&[0.0, 0.5]),
            walled: true,
            radii: &[0.0, 0.05, 0.4, 0.4, 0.4, 0.9],
            duration: random.sized(1.0, 0.4),
            burst: random.sized(4, 2),
            counts: [obstacles, obstacles, spheres].map(|counts| random.pick(&counts)),
            sensors: random.pick(&[0.0, 0.1, 0.3]),
            filtered: random.pick(&[0.0, 0.1]),
            widest: 1.0,
            shapes: 5,
            drift: Vec3::zeros(),
        }
    }

    /// Enough bodies of each kind for their indices to hash, and enough edits to rebuild those.
    fn crowded(random: &mut Random) -> Self {
        let (small, sides) = (Self::small(random), random.point(12.0, 18.0));
        Self {
            space: Space { sides, ..small.space },
            duration: 0.4,
            burst: 150,
            counts: [random.pick(&[5, 120, 200]), random.pick(&[0, 5, 70, 130]), 100 + random.below(301)],
            sensors: random.pick(&[0.0, 0.05]),
            // Each event of a half-space costs a visit to every body.
            shapes: 4,
            ..small
        }
    }

    /// Inelastic spheres that have time to pile up and fall asleep.
    fn heap(random: &mut Random) -> Self {
        let (small, periodic) = (Self::small(random), [random.chance(0.3), false, random.chance(0.3)]);
        Self {
            space: Space::upright(Vec3::new(2.6, random.sized(8.0, 2.6), 2.6), periodic),
            gravity: Vec3::y() * -random.sized(200.0, 1000.0),
            growth_rate: 0.0,
            elastic: false,
            rough: random.pick(&[0.0, 1.0, 1.0]),
            radii: &[0.3, 0.4, 0.4],
            burst: 2,
            counts: [random.below(3), random.pick(&[0, 0, 1]), random.pick(random.sized(&[3, 12, 70], &[1, 3, 5]))],
            ..small
        }
    }

    /// Spheres that share a high velocity or fall, in periodic space or with no walls.
    fn cloud(random: &mut Random) -> Self {
        let small = Self::small(random);
        let drift = random.direction() * random.pick(&[0.0, 100.0]);
        if random.chance(0.4) {
            let space = Space::upright(Vec3::repeat(7.0), [true, random.chance(0.5), true]);
            return Self { space, drift, duration: 0.2, counts: [0, 0, random.sized(50, 3)], ..small };
        }
        Self {
            space: Space { periodic: [false; 3], ..small.space },
            gravity: small.gravity * 10.0,
            walled: false,
            drift,
            ..small
        }
    }

    /// A few bodies that go round hundreds of times, through sensors that are wider than the period.
    fn circuit(random: &mut Random) -> Self {
        let (small, along, side) = (Self::small(random), random.below(3), random.range(2.0, 3.0));
        let periodic = [0, 1, 2].map(|a| a == along || random.chance(0.4));
        // Leaving any other shape is costly to foresee, so only spheres go the whole distance.
        let (shapes, duration) = random.pick(random.sized(&[(1, 3.0), (5, 0.2)], &[(1, 0.04), (5, 0.01)]));
        Self {
            space: Space::upright(Vec3::repeat(side), periodic),
            gravity: Vec3::ith(along, random.pick(&[0.0, -30.0, 30.0])),
            duration,
            burst: 1,
            shapes,
            counts: [random.below(2), random.below(2), 1 + random.below(2)],
            sensors: 0.8,
            // Each periodic axis multiplies the images that overlap.
            widest: side * random.sized(2.0, 1.0) / periodic.map(f64::from).iter().sum::<f64>(),
            drift: Vec3::ith(along, random.pick(&[0.0, -100.0, 100.0])),
            ..small
        }
    }

    /// Walls, obstacles and spheres, with none that block each other overlapping.
    pub fn bodies(&self, random: &mut Random) -> Vec<RigidBody<f64>> {
        let mut placed: Vec<_> = self.space.walls().filter(|_| self.walled).map(Placed::new).collect();
        for (kind, count) in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic].into_iter().zip(self.counts) {
            for _ in 0..count {
                let mut tries = (0..random.sized(8, 2)).map(|_| Placed::new(self.body(random, kind)));
                placed.extend(tries.find(|new| self.space.fits(new, &placed)));
            }
        }
        // No kind of body should always have the lesser index.
        random.shuffle(&mut placed);
        placed.into_iter().map(|placed| placed.body).collect()
    }

    /// A point of the box, or at times of one of its images.
    pub fn place(&self, random: &mut Random) -> Vec3 {
        let turns = random.pick(&[0.0, 0.0, 0.0, -1.0, 300.0]);
        let share =
            |a: usize, _| if self.space.periodic[a] { turns + random.range(0.0, 1.0) } else { random.range(0.1, 0.9) };
        Vec3::from_fn(share).component_mul(&self.space.sides)
    }

    pub fn body(&self, random: &mut Random, kind: BodyKind) -> RigidBody<f64> {
        let (place, is_sensor) = (self.place(random), random.chance(self.sensors));
        let size = if is_sensor && random.chance(0.5) { self.widest } else { 1.0 };
        let body = match kind {
            BodyKind::Dynamic => RigidBody::sphere(place, size * random.pick(self.radii))
                .with_velocity(self.drift + random.gaussian3() * random.pick(&[0.0, 1.0, 1.0, 20.0]))
                .with_mass(random.log_range(0.1, 10.0)),
            BodyKind::Fixed => self.obstacle(random, place, size, is_sensor).fixed(),
            _ => {
                let velocity = if is_sensor { random.gaussian3() * 2.0 - self.drift } else { random.gaussian3() * 0.3 };
                self.obstacle(random, place, size, is_sensor).kinematic().with_velocity(velocity)
            }
        };
        let body = if self.elastic { body } else { self.inelastic(random, body) };
        let body = if self.spins && random.chance(0.5) { spinning(random, body) } else { body };
        let body = if random.chance(self.filtered) { body.with_filter(filter(random, 2)) } else { body };
        if is_sensor { body.sensor() } else { body }
    }

    fn inelastic(&self, random: &mut Random, body: RigidBody<f64>) -> RigidBody<f64> {
        let body = body.with_restitution(random.pick(&[0.0, 0.5, if self.radii[0] > 0.0 { 0.3 } else { 1.0 }]));
        if !random.chance(self.rough) {
            return body;
        }
        body.with_friction(random.pick(&[0.1, 0.5, 10.0]))
            .with_tangential_restitution(random.pick(&[0.0, 0.5, 1.0]))
            .with_rolling_resistance(random.pick(&[0.0, 0.1]))
    }

    fn obstacle(&self, random: &mut Random, place: Vec3, size: f64, is_sensor: bool) -> RigidBody<f64> {
        let kind = random.below(self.shapes);
        if kind == 4 && is_sensor && self.space.periodic.contains(&false) {
            let normal = random.direction().map_with_location(|a, _, x| if self.space.periodic[a] { 0.0 } else { x });
            return RigidBody::half_space(place, normal);
        }
        // Drawn at the origin, so that a far place does not round the shape.
        shape(random, kind % 4, Vec3::zeros(), size).with_position(place)
    }
}
