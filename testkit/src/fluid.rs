//! The hard-sphere fluid, with kT, mass and diameter 1.

use crate::layouts::side;
use crate::random::{Random, Vec3};
use sweptgrid::{Report, RigidBody, Stepper};

/// Volume fraction, `PV/NkT`, and collisions a sphere a unit of time, from the equation of state
/// of Kolafa, Labík and Malijevský.
pub const PUBLISHED: [(f64, f64, f64); 3] =
    [(0.10, 1.52165, 1.7658), (0.30, 3.98398, 10.1012), (0.49, 12.17033, 37.8131)];

pub struct Fluid {
    pub bodies: Vec<RigidBody<f64>>,
    pub side: f64,
}

/// Gaussian velocities with no total momentum and kT exactly 1.
pub fn thermal_velocities(masses: &[f64], seed: u64) -> Vec<Vec3> {
    let mut random = Random::new(seed);
    let velocities: Vec<_> = masses.iter().map(|mass| random.gaussian3() / mass.sqrt()).collect();
    if masses.len() < 2 {
        return velocities;
    }
    let drift = velocities.iter().zip(masses).map(|(v, &mass)| v * mass).sum::<Vec3>() / masses.iter().sum::<f64>();
    let twice_energy: f64 = velocities.iter().zip(masses).map(|(v, mass)| mass * (v - drift).norm_squared()).sum();
    velocities.iter().map(|v| (v - drift) * (3.0 * masses.len() as f64 / twice_energy).sqrt()).collect()
}

/// `count` sites of a cubic lattice in a periodic box: simple cubic if that leaves room, as it
/// melts at once, and else face-centred.
fn sites(count: usize, side: f64) -> Vec<Vec3> {
    let simple = (count as f64).cbrt().ceil();
    let basis = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];
    let (cells, basis) = if side / simple > 1.001 {
        (simple, &basis[..1])
    } else {
        (((count as f64 / 4.0).cbrt() - 1e-9).ceil(), &basis[..])
    };
    let (across, total) = (cells as usize, cells.powi(3) as usize * basis.len());
    let site = |k: usize| {
        let cell = k / basis.len();
        (Vec3::from(basis[k % basis.len()])
            + Vec3::new((cell % across) as f64, (cell / across % across) as f64, (cell / across / across) as f64))
        .add_scalar(0.25)
    };
    (0..count).map(|k| site(k * total / count) * side / cells).collect()
}

impl Fluid {
    /// Equal spheres on a lattice, with thermal velocities.
    pub fn new(count: usize, volume_fraction: f64, seed: u64) -> Self {
        let side = side(count, volume_fraction);
        Self::thermal(sites(count, side).into_iter().map(|site| RigidBody::sphere(site, 0.5)).collect(), side, seed)
    }

    /// Spheres of diameter 1 and 10, each filling about half of the volume fraction.
    pub fn mixture(count: usize, volume_fraction: f64, seed: u64) -> Self {
        let (side, large) = (side(2 * count, volume_fraction), count / 1000);
        let centres: Vec<_> = sites(large, side / 10.0).iter().map(|site| site * 10.0).collect();
        let is_clear = |site: &Vec3| {
            centres.iter().all(|centre| (centre - site).map(|x| x - side * (x / side).round()).norm() > 5.501)
        };
        let small = sites((count as f64 / (1.0 - 0.665 * volume_fraction)) as usize, side).into_iter().filter(is_clear);
        let large = centres.iter().map(|&centre| RigidBody::sphere(centre, 5.0).with_mass(1000.0));
        Self::thermal(small.map(|site| RigidBody::sphere(site, 0.5)).chain(large).collect(), side, seed)
    }

    fn thermal(bodies: Vec<RigidBody<f64>>, side: f64, seed: u64) -> Self {
        let velocities = thermal_velocities(&bodies.iter().map(RigidBody::mass).collect::<Vec<_>>(), seed);
        Self {
            bodies: bodies.into_iter().zip(velocities).map(|(body, velocity)| body.with_velocity(velocity)).collect(),
            side,
        }
    }

    pub fn stepper(self) -> Stepper<f64> {
        Stepper::builder().periodic([self.side; 3]).build(self.bodies).expect("the fluid is valid")
    }
}

/// `PV/NkT` and the collisions a sphere a unit of time, over a run.
pub fn measure(stepper: &Stepper<f64>, report: &Report) -> (f64, f64) {
    let compressibility = 1.0 + report.virial / report.elapsed / (2.0 * stepper.kinetic_energy());
    (compressibility, 2.0 * report.collisions as f64 / report.elapsed / stepper.len() as f64)
}
