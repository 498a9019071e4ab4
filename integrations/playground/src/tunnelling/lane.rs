//! What is fired in a lane, and at what. No shot can miss: it is let through only if its impact goes unseen.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;
use sweptgrid::RigidBody;
use sweptgrid::nalgebra::{UnitQuaternion, Vector3};

pub const LANES: usize = 6;
pub const LENGTH: f64 = 24.0;
/// So wide that shots in two lanes never meet.
pub const WIDTH: f64 = 3.0;
const BALL_RADIUS: f64 = 0.5;
const PLANK_HALF_EXTENTS: [f64; 3] = [1.2, 0.12, 0.5];
const WALL_X: f64 = 0.55 * LENGTH;
/// Steps from the end of a round to the next, in which to look at it.
const REST: u32 = 12;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shots {
    Balls,
    Planks,
    Both,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Targets {
    Walls,
    EachOther,
    Both,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Setup {
    pub shots: Shots,
    pub targets: Targets,
    pub speed: f64,
    /// Of the planks, in radians a step.
    pub spin: f64,
    /// The thickness of the walls.
    pub wall: f64,
}

/// A shot as it is fired.
#[derive(Clone, Copy, Serialize)]
pub struct Shot {
    /// None for a ball.
    plank: Option<[f64; 2]>,
    /// Of a circle that holds it however it turns.
    radius: f64,
    x: f64,
    y: f64,
    angle: f64,
    /// Along x.
    velocity: f64,
    spin: f64,
}

impl Shot {
    pub fn x_after(&self, time: f64) -> f64 {
        self.x + self.velocity * time
    }

    pub fn body_after(&self, time: f64) -> RigidBody<f64> {
        let centre = [self.x_after(time), self.y, 0.0];
        let body = match self.plank {
            None => RigidBody::sphere(centre, BALL_RADIUS),
            Some(_) => RigidBody::cuboid(centre, PLANK_HALF_EXTENTS)
                .with_rotation(UnitQuaternion::from_axis_angle(&Vector3::z_axis(), self.angle + self.spin * time))
                .with_angular_velocity([0.0, 0.0, self.spin]),
        };
        body.with_velocity([self.velocity, 0.0, 0.0])
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    Wall { x: f64, thickness: f64 },
    Shot(Shot),
}

/// One shot from the left, and what it is aimed at.
#[derive(Clone, Copy, Serialize)]
pub struct Round {
    /// The step at which it was fired.
    pub fired: u32,
    pub shot: Shot,
    pub target: Target,
}

impl Round {
    pub fn bodies_after(&self, time: f64) -> [RigidBody<f64>; 2] {
        let target = match self.target {
            Target::Wall { x, thickness } => {
                RigidBody::cuboid([x, self.shot.y, 0.0], [0.5 * thickness, 0.45 * WIDTH, 1.0]).fixed()
            }
            Target::Shot(shot) => shot.body_after(time),
        };
        [self.shot.body_after(time), target]
    }

    /// Whether the shot is wholly beyond its target. It asks neither detector, so it judges both alike.
    pub fn has_passed_after(&self, time: f64) -> bool {
        let far_side = match self.target {
            Target::Wall { x, thickness } => x + 0.5 * thickness,
            Target::Shot(shot) => shot.x_after(time) + shot.radius,
        };
        self.shot.x_after(time) - self.shot.radius > far_side
    }
}

/// Fires rounds at times that depend on no detector.
pub struct Lane {
    index: usize,
    random: Rng,
    due: u32,
}

impl Lane {
    pub fn new(index: usize) -> Self {
        Self { index, random: Rng::with_seed(index as u64), due: 0 }
    }

    pub fn fire_if_due(&mut self, setup: &Setup, step: u32) -> Option<Round> {
        if step < self.due {
            return None;
        }
        // A start anywhere within one step's travel gives each impact an even chance of any time in its step.
        let start = 1.5 - setup.speed * self.random.f64();
        let shot = self.shot(setup, start, setup.speed);
        let has_wall = setup.targets == Targets::Walls || (setup.targets == Targets::Both && self.index < LANES / 2);
        let target = if has_wall {
            Target::Wall { x: WALL_X, thickness: setup.wall }
        } else {
            Target::Shot(self.shot(setup, LENGTH - start, -setup.speed))
        };
        self.due = step + ((WALL_X + 5.0 - start) / setup.speed).ceil() as u32 + REST + self.random.u32(..REST);
        Some(Round { fired: step, shot, target })
    }

    fn shot(&mut self, setup: &Setup, x: f64, velocity: f64) -> Shot {
        let y = (self.index as f64 + 0.5) * WIDTH;
        let ball = Shot { plank: None, radius: BALL_RADIUS, x, y, angle: 0.0, velocity, spin: 0.0 };
        if setup.shots == Shots::Balls || (setup.shots == Shots::Both && self.index.is_multiple_of(2)) {
            return ball;
        }
        let [length, thickness, _] = PLANK_HALF_EXTENTS;
        let (angle, spin) = (PI * self.random.f64(), if self.random.bool() { setup.spin } else { -setup.spin });
        Shot { plank: Some([length, thickness]), radius: length.hypot(thickness), angle, spin, ..ball }
    }
}
