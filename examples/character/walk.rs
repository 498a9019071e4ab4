//! The character under gravity, a frame at a time.

use crate::controller::{Controller, Stance, World};
use sweptgrid::nalgebra::{Point3, Vector3};

pub const DT: f32 = 1.0 / 60.0;
pub const SPEED: f32 = 3.0;
const GRAVITY: f32 = 9.81;

pub struct Walker {
    pub controller: Controller,
    pub stance: Stance,
    rise: f32,
    moves: u32,
}

impl Walker {
    pub fn at(centre: Point3<f32>) -> Self {
        Self { controller: Controller::default(), stance: Stance { centre, ground: None }, rise: 0.0, moves: 0 }
    }

    pub fn seconds(&self) -> f32 {
        self.moves as f32 * DT
    }

    /// The key of a body that it overlaps.
    pub fn is_inside(&self, world: &World) -> Option<usize> {
        let mut inside = None;
        world.query().for_each_overlap(&self.controller.capsule(self.stance.centre, 0.0), |key| inside = Some(key));
        inside
    }

    pub fn step(&mut self, world: &World, velocity: Vector3<f32>) -> Result<(), String> {
        self.rise = if self.stance.ground.is_some() { 0.0 } else { self.rise } - GRAVITY * DT;
        self.stance = self.controller.advance(world, self.stance, (velocity + Vector3::y() * self.rise) * DT);
        self.moves += 1;
        self.is_inside(world).map_or(Ok(()), |key| Err(format!("it is inside body {key} at {}", self.stance.centre)))
    }
}
