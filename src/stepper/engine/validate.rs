//! What tests may ask of the engine.

use super::parts::Engine;
use crate::stepper::neighbours::structures::Neighbours;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::rest::Mode;
use crate::stepper::tuning::lengths::Advice;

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
    /// Whether its boxes are in coordinates that go with the spheres.
    pub comoving: bool,
    /// Whether they are in those of several streams.
    pub streams: bool,
    /// How many spheres are guided, held and asleep.
    pub resting: [usize; 3],
}

impl Engine {
    /// Panics unless every part is sound, and every moving body has an event to come.
    pub fn validate(&self) {
        let Self { particles, neighbours, queue, .. } = self;
        particles.validate();
        neighbours.spheres.validate(particles);
        neighbours.obstacles.validate(particles);
        queue.validate();
        assert!(neighbours.spheres.ends.streams.is_empty() || neighbours.obstacles.are_all_indexed(particles));
        for body in 0..particles.index_end() as u32 {
            let (event, exists) = (queue.event(body), particles.contains(body as usize));
            let expiry = exists.then(|| particles.expiry(body, f64::INFINITY)).flatten().unwrap_or(Instant::NEVER);
            assert!(
                event.time <= expiry && (exists || event.time == Instant::NEVER),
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
            comoving: self.tuning.comoving().is_some(),
            streams: !spheres.ends.streams.is_empty(),
            resting: [Mode::Guided, Mode::Held, Mode::Asleep].map(|mode| {
                self.particles
                    .with_role(Role::Sphere)
                    .filter(|&sphere| self.particles.rest(sphere).mode == mode)
                    .count()
            }),
        }
    }

    /// Throws every cache away and builds another, with boxes of this share of the usual length,
    /// or with Verlet lists if they are wanted and the scene allows them.
    pub fn retune(&mut self, box_length: f64, verlet_lists: bool) {
        *self = Self::resume(self.particles.clone(), self.response.guards);
        self.tuning.travel *= box_length;
        self.rebuild();
        if verlet_lists {
            self.follow(Advice::UseVerletLists);
        }
    }
}
