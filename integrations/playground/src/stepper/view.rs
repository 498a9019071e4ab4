//! The view's requests and frames.

use super::run::{Energy, Physics, Run};
use super::scene::Scene;
use crate::support::array::Array;
use crate::support::input::{Result, within};
use serde::{Deserialize, Serialize};
use sweptgrid::{RigidBody, Shape};

#[derive(Deserialize)]
pub struct Request {
    scene: Scene,
    physics: Physics,
    kick: Option<[f64; 2]>,
    restart: bool,
    advance: bool,
}

#[derive(Serialize)]
pub struct Frame {
    /// The centre, the radius, the angle and the speed of each.
    spheres: Array<f32>,
    /// The two ends and the radius of each.
    capsules: Array<f32>,
    /// The points of this step's collisions.
    impacts: Array<f32>,
    /// Both are since the start.
    time: f64,
    collisions: u64,
    energy: Energy,
}

#[derive(Default)]
pub struct View {
    running: Option<(Scene, Run)>,
}

impl View {
    pub fn frame(&mut self, &Request { scene, physics, kick, restart, advance }: &Request) -> Result<Frame> {
        within("gravity", physics.gravity, 0.0..=10.0)?;
        let kept = self.running.take().filter(|(last, _)| *last == scene && !restart);
        let run = kept.map_or_else(|| Run::new(scene.bodies(), physics), |(_, run)| Ok(run))?;
        let (_, run) = self.running.insert((scene, run));
        run.set_physics(physics)?;
        if let Some(point) = kick {
            run.kick(point)?;
        }
        let impacts = if advance { run.advance()? } else { Vec::new() };
        let bodies = run.stepper.bodies();
        Ok(Frame {
            spheres: bodies.clone().filter_map(|body| sphere(&body)).flatten().collect(),
            capsules: bodies.filter_map(|body| capsule(&body)).flatten().collect(),
            impacts: impacts.as_flattened().iter().map(|&x| x as f32).collect(),
            time: run.time,
            collisions: run.collisions,
            energy: run.energy(),
        })
    }
}

fn capsule(body: &RigidBody<f64>) -> Option<[f32; 5]> {
    let &Shape::Capsule { radius, .. } = body.shape() else { return None };
    let mut ends = body.world_points();
    let (a, b) = (ends.next()?, ends.next()?);
    Some([a.x, a.y, b.x, b.y, radius].map(|x| x as f32))
}

fn sphere(body: &RigidBody<f64>) -> Option<[f32; 5]> {
    let &Shape::Sphere { radius, .. } = body.shape() else { return None };
    let (centre, angle) = (body.position(), body.rotation().scaled_axis().z);
    Some([centre.x, centre.y, radius, angle, body.velocity().norm()].map(|x| x as f32))
}
