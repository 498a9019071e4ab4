//! The engine's parts, and putting them together.

use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::stepper::guards::Guards;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::batch::Coefficients;
use crate::stepper::queue::event_queue::EventQueue;
use crate::stepper::response::Response;
use crate::stepper::tuning::{Scale, Tuning};

#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub particles: Particles,
    pub(in crate::stepper) response: Response,
    pub(super) neighbours: Neighbours,
    pub(super) queue: EventQueue,
    pub(super) tuning: Tuning,
    /// Scratch space, which would otherwise be cleared for each prediction.
    pub(super) coefficients: Coefficients,
}

impl Engine {
    /// An engine at time 0. Sensor pairs that start inside have no event for that.
    pub(in crate::stepper) fn new(mut particles: Particles, guards: Guards) -> Self {
        let scale = Scale::of(&particles);
        particles.set_default_size(scale.diameter);
        let mut engine = Self {
            response: Response::new(guards, &particles.gravity),
            neighbours: Neighbours {
                spheres: Spheres::default(),
                obstacles: Obstacles::new(&particles, scale.diameter),
                scratch: Candidates::default(),
            },
            queue: EventQueue::default(),
            tuning: Tuning::new(scale),
            coefficients: Coefficients::default(),
            particles,
        };
        engine.make_room();
        let horizons = engine.box_everything();
        for body in 0..engine.particles.index_end() as u32 {
            if engine.particles.records[body as usize].sensor {
                engine.start_inside(body);
            }
        }
        engine.predict_everything(horizons);
        engine
    }

    pub(super) fn make_room(&mut self) {
        self.queue.make_room(self.particles.index_end());
        self.tuning.make_room(self.particles.index_end());
    }
}
