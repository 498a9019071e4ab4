//! What tests may ask of the engine.

use super::parts::Engine;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::state::Role;
use crate::stepper::queue::event_queue::EventQueue;
use crate::stepper::tuning::{Advice, Scale, Tuning};

/// Which methods a stepper is using.
#[derive(Clone, Copy, Debug)]
pub struct StepperCaches {
    /// Whether spheres have Verlet lists in place of boxes.
    pub verlet_lists: bool,
    /// Whether there are enough spheres of one size for a table to hash them.
    pub hashed: bool,
    /// How many fixed obstacles lie in the shared index.
    pub indexed_obstacles: usize,
    /// How many boxes its present dynamic grids have put into fresh tables.
    pub rehashed: usize,
}

impl Engine {
    /// Panics unless every part is sound, and every moving body has an event to come.
    pub fn validate(&self) {
        let Self { particles, neighbours, queue, .. } = self;
        particles.validate();
        neighbours.spheres.validate(particles);
        neighbours.obstacles.validate(particles);
        queue.validate();
        for body in 0..particles.index_end() as u32 {
            let (event, bounded) = (queue.event(body), particles.role(body) <= Role::Obstacle);
            let expiry = bounded.then(|| particles.expiry(body, f64::INFINITY)).flatten().unwrap_or(Instant::NEVER);
            assert!(
                event.time <= expiry && (bounded || event.time == Instant::NEVER),
                "body {body} waits for {event:?}"
            );
        }
    }

    pub fn caches(&self) -> StepperCaches {
        let Neighbours { spheres, obstacles, .. } = &self.neighbours;
        StepperCaches {
            verlet_lists: spheres.has_lists(),
            hashed: spheres.grid.is_hashed(),
            indexed_obstacles: obstacles.indexed_count(),
            rehashed: spheres.grid.rehashed + obstacles.rehashed(),
        }
    }

    /// Throws every cache away and builds another, with boxes of this share of the usual length,
    /// or with Verlet lists if they are wanted and the scene allows them.
    pub fn retune(&mut self, box_length: f64, verlet_lists: bool) {
        let scale = Scale::of(&self.particles);
        (self.queue, self.tuning) = (EventQueue::default(), Tuning::new(scale));
        self.neighbours.obstacles = Obstacles::new(&self.particles, scale.diameter);
        self.tuning.travel *= box_length;
        self.make_room();
        let horizons = self.box_everything();
        self.predict_everything(horizons);
        if verlet_lists {
            self.follow(Advice::UseVerletLists);
        }
    }
}
