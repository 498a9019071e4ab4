//! A stepper whose physics can change as it runs.

use crate::support::host::now;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow::{Break, Continue};
use sweptgrid::nalgebra::Point3;
use sweptgrid::{Result, RigidBody, Stepper};

const STEP: f64 = 1.0 / 60.0;
/// A step is cut short when it has taken so long. A costly pile then goes in slow motion, and the page gets its frames.
const BUDGET_MS: f64 = 25.0;
/// The clock is read after so many collisions, and after each slice of a step, as lasting contacts have no events.
const COLLISIONS_A_READING: usize = 256;
const SLICES: u32 = 16;
/// These guards are far coarser than by default, which makes piles and clumps cheap. Both are well under a pixel.
const REST_HEIGHT: f64 = 1e-2;
const COLLAPSE_DISTANCE: f64 = 1e-3;
const KICK_RADIUS: f64 = 0.16;
const KICK_SPEED: f64 = 1.2;

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Physics {
    pub gravity: f64,
    pub restitution: f64,
    pub friction: f64,
}

#[derive(Serialize)]
pub struct Energy {
    kinetic: f64,
    rotational: f64,
    /// Above the floor.
    potential: f64,
}

pub struct Run {
    pub stepper: Stepper<f64>,
    physics: Physics,
    /// These two go on counting where the stepper is replaced.
    pub time: f64,
    pub collisions: u64,
}

impl Run {
    pub fn new(bodies: Vec<RigidBody<f64>>, physics: Physics) -> Result<Self> {
        Ok(Self { stepper: build(bodies.into_iter(), physics)?, physics, time: 0.0, collisions: 0 })
    }

    /// A stepper's gravity and materials are fixed, so a new one takes over the bodies as they are.
    pub fn set_physics(&mut self, physics: Physics) -> Result<()> {
        if physics != self.physics {
            (self.stepper, self.physics) = (build(self.stepper.bodies(), physics)?, physics);
        }
        Ok(())
    }

    /// Drives the spheres around a point away from it.
    pub fn kick(&mut self, [x, y]: [f64; 2]) -> Result<()> {
        for (index, body) in self.stepper.bodies().enumerate().collect::<Vec<_>>() {
            let offset = body.position() - Point3::new(x, y, 0.0);
            if !body.is_fixed() && offset.norm() < KICK_RADIUS {
                self.stepper.set_velocity(index, body.velocity() + offset * (KICK_SPEED / KICK_RADIUS))?;
            }
        }
        Ok(())
    }

    /// Gives where the step's collisions were.
    pub fn advance(&mut self) -> Result<Vec<[f64; 2]>> {
        let (deadline, mut points) = (now() + BUDGET_MS, Vec::new());
        for _ in 0..SLICES {
            let slice = STEP / f64::from(SLICES);
            let report = self.stepper.advance_with(slice, |event| {
                points.push(event.point.xy().into());
                if points.len().is_multiple_of(COLLISIONS_A_READING) && now() > deadline {
                    Break(())
                } else {
                    Continue(())
                }
            })?;
            self.time += report.elapsed;
            self.collisions += report.collisions;
            if now() > deadline {
                break;
            }
        }
        Ok(points)
    }

    pub fn energy(&self) -> Energy {
        let spheres = self.stepper.bodies().filter(|body| !body.is_fixed());
        Energy {
            kinetic: self.stepper.kinetic_energy(),
            rotational: self.stepper.rotational_energy(),
            potential: spheres.map(|sphere| sphere.mass() * self.physics.gravity * sphere.position().y).sum(),
        }
    }
}

fn build(bodies: impl Iterator<Item = RigidBody<f64>>, physics: Physics) -> Result<Stepper<f64>> {
    // Without some resistance to rolling, a rough pile would never come to rest.
    let material = |body: RigidBody<f64>| {
        body.with_restitution(physics.restitution)
            .with_friction(physics.friction)
            .with_rolling_resistance(0.2 * physics.friction)
    };
    Stepper::builder()
        .gravity([0.0, -physics.gravity, 0.0])
        .rest_height(REST_HEIGHT)
        .collapse_distance(COLLAPSE_DISTANCE)
        .build(bodies.map(material).collect())
}
