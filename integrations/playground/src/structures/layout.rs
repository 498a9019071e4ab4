//! Circles in the unit square. Each is a function of the step alone, so a fresh module can take over at any step.

use fastrand::Rng;
use serde::Deserialize;
use std::f64::consts::{PI, TAU};
use sweptgrid::Aabb;

const CLUSTERS: usize = 9;
const GIANTS: usize = 6;
const COLUMN_WIDTH: f64 = 0.12;
/// In radii a step.
const SPEED: f64 = 0.12;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Layout {
    Even,
    Clustered,
    Column,
    Giants,
}

#[derive(Clone, Copy)]
pub struct Circle {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

impl Circle {
    /// It is flat, so that the structures work in the plane that is drawn.
    pub fn aabb(&self) -> Aabb<f32> {
        let Self { x, y, radius } = *self;
        Aabb::new([x - radius, y - radius, 0.0], [x + radius, y + radius, 0.0])
    }

    /// For circles whose boxes overlap.
    pub fn touches(&self, other: &Self) -> bool {
        let (x, y, reach) = (self.x - other.x, self.y - other.y, self.radius + other.radius);
        x * x + y * y <= reach * reach
    }
}

enum Motion {
    /// From side to side of a strip of this width, down the middle of the square.
    Bouncing {
        start: [f64; 2],
        velocity: [f64; 2],
        width: f64,
    },
    Orbiting {
        centre: [f64; 2],
        distance: f64,
        phase: f64,
        rate: f64,
    },
}

struct Body {
    radius: f64,
    motion: Motion,
}

impl Body {
    fn at(&self, step: f64) -> Circle {
        let [x, y] = match self.motion {
            Motion::Bouncing { start, velocity, width } => [(0, width), (1, 1.0)].map(|(axis, side)| {
                let room = side - 2.0 * self.radius;
                let laps = start[axis] + 0.5 * velocity[axis] * step / room;
                0.5 + room * ((2.0 * (laps - laps.floor()) - 1.0).abs() - 0.5)
            }),
            Motion::Orbiting { centre, distance, phase, rate } => {
                let (sin, cos) = (phase + rate * step).sin_cos();
                [centre[0] + distance * cos, centre[1] + distance * sin]
            }
        };
        Circle { x: x as f32, y: y as f32, radius: self.radius as f32 }
    }
}

pub struct Crowd {
    bodies: Vec<Body>,
    /// The largest radius, giants aside.
    pub radius: f64,
}

impl Crowd {
    /// More circles are smaller, so that each has about as many neighbours.
    pub fn new(layout: Layout, count: usize) -> Self {
        let area = match layout {
            Layout::Even => 0.26,
            Layout::Clustered => 0.14,
            Layout::Column => 0.45 * COLUMN_WIDTH,
            Layout::Giants => 0.2,
        };
        let (largest, mut random) = ((area / (PI * count as f64)).sqrt(), Rng::with_seed(1));
        let body = |index: usize| {
            let (radius, speed) = (largest * (0.65 + 0.35 * random.f64()), SPEED * largest * (0.4 + random.f64()));
            match layout {
                Layout::Giants if index < GIANTS => {
                    let radius = 0.05 + 0.016 * index as f64;
                    Body { radius, motion: bouncing(&mut random, 1.0, 0.0004) }
                }
                Layout::Even | Layout::Giants => Body { radius, motion: bouncing(&mut random, 1.0, speed) },
                Layout::Column => Body { radius, motion: bouncing(&mut random, COLUMN_WIDTH, speed) },
                Layout::Clustered => Body { radius, motion: orbiting(&mut random, index % CLUSTERS, speed) },
            }
        };
        Self { bodies: (0..count).map(body).collect(), radius: largest }
    }

    pub fn at(&self, step: u32) -> Vec<Circle> {
        self.bodies.iter().map(|body| body.at(step.into())).collect()
    }
}

fn bouncing(random: &mut Rng, width: f64, speed: f64) -> Motion {
    let (sin, cos) = (TAU * random.f64()).sin_cos();
    Motion::Bouncing { start: [random.f64(), random.f64()], velocity: [speed * cos, speed * sin], width }
}

/// The first cluster is in the middle, and the others lie along the sides. Each thins out towards its rim.
fn orbiting(random: &mut Rng, cluster: usize, speed: f64) -> Motion {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let (sin, cos) = (GOLDEN_ANGLE * cluster as f64).sin_cos();
    let size = 0.2 - 0.013 * cluster as f64;
    let from_middle = if cluster == 0 { 0.0 } else { (0.49 - size) / cos.abs().max(sin.abs()) };
    let distance = size * random.f64().powf(0.8);
    let sense = if cluster.is_multiple_of(2) { 1.0 } else { -1.0 };
    Motion::Orbiting {
        centre: [0.5 + from_middle * cos, 0.5 + from_middle * sin],
        distance,
        phase: TAU * random.f64(),
        rate: sense * speed / distance.max(0.1 * size),
    }
}
