//! The size of things in a scene.

use crate::spatial::sorted_grid::hash::bulk_extent;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::support::math::{max, median, min, sample};
use alloc::vec::Vec;

/// A first box is at most this many diameters long. How far apart the spheres are on the whole says nothing of a
/// cloud, and a box that is too short costs only a few renewals.
pub(super) const LONGEST_FIRST_BOX: f64 = 4.0;

/// From a sample of the spheres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// Positive, even if the spheres have no size.
    pub diameter: f64,
    /// A first guess at the length of a box.
    pub(super) travel: f64,
}

/// Some of the spheres, chosen by their number alone.
pub(super) fn sample_of_spheres(particles: &Particles) -> Vec<u32> {
    let spheres: Vec<_> = particles.with_role(Role::Sphere).collect();
    sample(spheres.len(), 128).map(|at| spheres[at]).collect()
}

impl Scale {
    pub fn of(particles: &Particles) -> Self {
        let (count, sampled) = (particles.sphere_count, sample_of_spheres(particles));
        let mut radii: Vec<_> = sampled.iter().map(|&body| particles.radius(body)).collect();
        let diameter = if count == 0 { 1.0 } else { 2.0 * median(&mut radii) };
        let centres = sampled.iter().map(|&body| particles.present(body).position().into());
        let extent = if count == 0 { [0.0; 3] } else { bulk_extent(centres) };
        let spacing = libm::cbrt(extent.iter().map(|side| side + diameter).product::<f64>() / count.max(1) as f64);
        let travel = max(min(2.2 * (spacing - 0.92 * diameter), 1.6 * spacing), 0.25 * diameter);
        let travel = if travel > 0.0 { travel } else { 1.0 };
        if diameter > 0.0 {
            Self { diameter, travel: min(travel, LONGEST_FIRST_BOX * diameter) }
        } else {
            Self { diameter: travel, travel }
        }
    }
}
