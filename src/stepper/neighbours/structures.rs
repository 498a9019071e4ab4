//! The structures that bounded bodies are kept in.

use super::obstacles::Obstacles;
use super::spheres::Spheres;
use crate::geometry::{Aabb, Image};
use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::stepper::particles::state::Particles;
use alloc::vec::Vec;

#[derive(Clone, Debug)]
pub(crate) struct Neighbours {
    pub spheres: Spheres,
    pub obstacles: Obstacles,
    /// What the last search of a grid found.
    pub scratch: Candidates,
    /// The obstacles near the body that was last predicted.
    pub near: Vec<(u32, Image)>,
}

impl Neighbours {
    /// Visits at least each body and image that is in this box now, with repeats. Spheres are left out unless wanted.
    pub fn in_box(
        (spheres, obstacles): (&Spheres, &Obstacles),
        particles: &Particles,
        (aabb, with_spheres): (&Aabb<f64>, bool),
        scratch: &mut Candidates,
        visit: &mut dyn FnMut(u32, Image),
    ) {
        let comoving = spheres.ends.comoving.map_or(*aabb, |comoving| comoving.of_box(aabb, particles.now));
        if with_spheres {
            spheres.grid.search(&comoving, scratch, visit);
            for stream in spheres.ends.streams.coordinates().skip(1) {
                spheres.grid.search(&stream.of_box(aabb, particles.now), scratch, visit);
            }
        }
        if !obstacles.is_empty() {
            obstacles.search(&[*aabb, comoving], (&particles.periods, f64::INFINITY), scratch, visit);
        }
        particles
            .half_spaces
            .iter()
            .filter(|&&body| !is_clear_of(particles, body, aabb))
            .for_each(|&body| visit(body, [0; 3]));
    }

    /// The same for those within a gap of a sphere.
    pub fn around(
        &mut self,
        particles: &Particles,
        sphere: u32,
        gap: f64,
        with_spheres: bool,
        visit: &mut dyn FnMut(u32, Image),
    ) {
        let aabb = Aabb::at(particles.present(sphere).position().into()).grown([particles.radius(sphere) + gap; 3]);
        Self::in_box((&self.spheres, &self.obstacles), particles, (&aabb, with_spheres), &mut self.scratch, visit);
    }
}

/// Whether a half-space is still, and the box is clear of it by more than any rounding.
#[inline]
pub(crate) fn is_clear_of(particles: &Particles, half_space: u32, aabb: &Aabb<f64>) -> bool {
    let flight = &particles.flights[half_space as usize];
    let normal =
        particles.obstacle(half_space).and_then(|obstacle| obstacle.collider.plane_normal()).unwrap_or_default();
    let (offset, half) = (aabb.centre() - flight.position(), 0.5 * normal.abs().dot(&aabb.size()));
    let rounding = 1e-12 * (flight.position().amax() + offset.amax() + half);
    normal.dot(&offset) > half + rounding && normal.dot(&flight.velocity()) == 0.0 && particles.is_as_given(half_space)
}
