//! The part of a collision that is across its normal: Walton's model, and rolling resistance.
//!
//! Friction reverses the slip and keeps the tangential restitution's share of it, unless that would take more than
//! Coulomb's limit (Walton, *Numerical simulation of inelastic, frictional particle-particle interactions*, 1993).
//! A solid sphere's moment of inertia is `2/5 m r^2`, so an impulse `p` at its surface changes the speed of
//! that surface by `p/m` through its centre and by `5/2 p/m` through its spin.

use crate::geometry::Material;
use crate::support::math::{Vec3, length, min};

/// Under this radius a sphere is a point, which has no spin to give or take.
pub(crate) const LEAST_RADIUS: f64 = 1e-60;

/// Arrays hold the first and the second body of a collision.
#[derive(Clone, Debug)]
pub(crate) struct Rub {
    pub material: Material,
    /// From each centre to the contact. It is zero for an obstacle whose velocity is that of its surface.
    pub radii: [f64; 2],
    pub before: [Vec3; 2],
    pub after: [Vec3; 2],
}

/// The radius that rolling resistance is measured by, given the curvatures of the spheres.
#[inline]
pub(crate) fn rolling_radius([first, second]: [f64; 2]) -> f64 {
    if first + second > 0.0 { 1.0 / (first + second) } else { 0.0 }
}

impl Rub {
    /// Sets the spins after an impact, and adds friction to the velocities. `push` is the impulse along the normal,
    /// and `lightness` one over each mass, in any unit of mass.
    #[inline(never)]
    pub fn apply(&mut self, normal: &Vec3, lightness: [f64; 2], push: f64, velocities: &mut [Vec3; 2]) {
        self.after = self.before;
        if !self.material.is_rough() || push <= 0.0 {
            return;
        }
        let curvatures =
            [0, 1].map(|k| if self.radii[k] > LEAST_RADIUS && lightness[k] > 0.0 { 1.0 / self.radii[k] } else { 0.0 });
        let twist = [0, 1].map(|k| if curvatures[k] > 0.0 { 2.5 * lightness[k] } else { 0.0 });
        let limited = |wanted: Vec3, most: f64| wanted * min(most / length(&wanted), 1.0);

        let rims = self.before[0] * self.radii[0] + self.before[1] * self.radii[1];
        let relative = velocities[1] - velocities[0] - rims.cross(normal);
        let slip = relative - normal * normal.dot(&relative);
        let reversal =
            (1.0 + self.material.tangential_restitution) / (lightness[0] + lightness[1] + twist[0] + twist[1]);
        let friction = limited(slip * -reversal, self.material.friction * push);
        for (k, side) in [(0, -1.0), (1, 1.0)] {
            velocities[k] += friction * (side * lightness[k]);
            self.after[k] -= normal.cross(&friction) * (twist[k] * curvatures[k]);
        }

        let agility = [0, 1].map(|k| twist[k] * curvatures[k] * curvatures[k]);
        let most = self.material.rolling_resistance * push * rolling_radius(curvatures);
        if most > 0.0 {
            let torque = limited((self.after[0] - self.after[1]) / (agility[0] + agility[1]), most);
            self.after = [self.after[0] - torque * agility[0], self.after[1] + torque * agility[1]];
        }
    }
}
