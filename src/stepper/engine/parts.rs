//! The engine's parts, and putting them together.

use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::stepper::contacts::cluster::{Cluster, Scene};
use crate::stepper::neighbours::boxes::FlightBox;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::neighbours::spheres::Spheres;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::batch::Coefficients;
#[cfg(feature = "serde")]
use crate::stepper::queue::event::Action;
use crate::stepper::queue::event_queue::EventQueue;
use crate::stepper::report::Report;
use crate::stepper::response::guards::Guards;
use crate::stepper::response::rules::Response;
use crate::stepper::tuning::lengths::Tuning;
use crate::stepper::tuning::scale::Scale;
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub particles: Particles,
    pub response: Response,
    pub(in crate::stepper) neighbours: Neighbours,
    pub(super) queue: EventQueue,
    pub(in crate::stepper) tuning: Tuning,
    /// Scratch space, which would otherwise be cleared for each prediction or made for each solve.
    pub(super) coefficients: Coefficients,
    pub(super) cluster: Cluster,
    pub(super) boxes: Vec<FlightBox>,
}

impl Engine {
    /// With no caches yet.
    fn around(particles: Particles, guards: Guards, scale: Scale) -> Self {
        let mut engine = Self {
            response: Response { guards, totals: Report::default() },
            neighbours: Neighbours {
                spheres: Spheres::default(),
                obstacles: Obstacles::new(&particles, scale.diameter),
                scratch: Candidates::default(),
                near: Vec::new(),
            },
            queue: EventQueue::default(),
            tuning: Tuning::new(scale),
            coefficients: Coefficients::default(),
            cluster: Cluster::default(),
            boxes: Vec::new(),
            particles,
        };
        engine.make_room();
        engine
    }

    /// An engine at time 0. Sensor pairs that start inside have no event for that.
    pub(in crate::stepper) fn new(mut particles: Particles, guards: Guards) -> Self {
        let scale = Scale::of(&particles);
        particles.set_default_size(scale.diameter);
        particles.review_frame();
        let mut engine = Self::around(particles, guards, scale);
        engine.tuning.review_coordinates(&engine.particles, &engine.neighbours);
        let horizons = engine.box_everything();
        for body in 0..engine.particles.index_end() as u32 {
            if engine.particles.records[body as usize].is_sensor() {
                engine.start_inside(body);
            }
        }
        engine.predict_everything(horizons);
        engine
    }

    /// An engine that goes on from this state.
    #[cfg(any(feature = "serde", feature = "internals"))]
    pub fn resume(particles: Particles, guards: Guards) -> Self {
        let scale = Scale::of(&particles);
        let mut engine = Self::around(particles, guards, scale);
        engine.rebuild();
        engine
    }

    /// Whether a meeting lies in the past, as none does in a state that a run has reached.
    #[cfg(feature = "serde")]
    pub fn is_late(&self) -> bool {
        let mut events = (0..self.particles.index_end() as u32).map(|body| self.queue.event(body));
        events.any(|event| matches!(event.code.action(), Action::Meet(_)) && event.time < self.particles.now)
    }

    pub(super) fn make_room(&mut self) {
        self.queue.make_room(self.particles.index_end());
        self.tuning.make_room(self.particles.index_end());
    }

    /// What is changed through it must be followed by `reschedule_changed`.
    pub(super) fn contacts(&mut self) -> Scene<'_> {
        let Self { particles, neighbours, response: Response { guards, totals }, cluster, .. } = self;
        Scene { particles, neighbours, guards, totals, cluster }
    }
}
