//! The bodies that a run starts from. Every centre and velocity has a z of zero, which no collision changes.

use fastrand::Rng;
use serde::Deserialize;
use std::f64::consts::TAU;
use sweptgrid::RigidBody;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scene {
    Gas,
    Pile,
}

impl Scene {
    /// The dynamic spheres have a mass of 1 in all, so that energies are those of a unit of mass.
    pub fn bodies(self) -> Vec<RigidBody<f64>> {
        let (spheres, obstacles) = match self {
            Self::Gas => (gas(), Vec::new()),
            Self::Pile => (grains(), funnel()),
        };
        let mass: f64 = spheres.iter().map(RigidBody::mass).sum();
        let spheres = spheres.iter().map(|sphere| sphere.clone().with_mass(sphere.mass() / mass));
        spheres.chain(obstacles).chain(walls()).collect()
    }
}

/// Its mass goes by its area, as that is what the eye weighs.
fn disc([x, y]: [f64; 2], radius: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, y, 0.0], radius).with_mass(radius * radius)
}

/// A hot blob in a cold lattice, with a few large spheres for it to push about.
fn gas() -> Vec<RigidBody<f64>> {
    const SIDE: usize = 27;
    const LARGE: [([f64; 2], f64); 3] = [([0.72, 0.7], 0.06), ([0.25, 0.76], 0.04), ([0.76, 0.24], 0.03)];
    let distance = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let (radius, mut random) = (0.0105, Rng::with_seed(1));
    let sites = (0..SIDE * SIDE).map(|k| [k % SIDE, k / SIDE].map(|at| (at as f64 + 0.5) / SIDE as f64));
    let free = sites.filter(|&site| LARGE.iter().all(|&(centre, large)| distance(site, centre) > large + 2.0 * radius));
    let small = free.map(|site| {
        let speed = if distance(site, [0.35, 0.35]) < 0.16 { 0.8 } else { 0.02 };
        let (sin, cos) = (TAU * random.f64()).sin_cos();
        disc(site, radius).with_velocity([speed * cos, speed * sin, 0.0])
    });
    small.chain(LARGE.map(|(centre, radius)| disc(centre, radius))).collect()
}

fn grains() -> Vec<RigidBody<f64>> {
    const COLUMNS: usize = 24;
    const PITCH: f64 = 0.034;
    let mut random = Rng::with_seed(1);
    let grain = |k: usize| {
        let x = 0.5 + PITCH * ((k % COLUMNS) as f64 - 0.5 * (COLUMNS - 1) as f64);
        let y = 0.975 - PITCH * (k / COLUMNS) as f64;
        disc([x, y], 0.011 + 0.0055 * random.f64()).with_velocity([0.1 * (random.f64() - 0.5), 0.0, 0.0])
    };
    (0..12 * COLUMNS).map(grain).collect()
}

/// Its mouth is about six grains wide, which seldom jams.
fn funnel() -> Vec<RigidBody<f64>> {
    let side = |sign: f64| RigidBody::capsule([0.5 + 0.52 * sign, 0.58, 0.0], [0.5 + 0.095 * sign, 0.38, 0.0], 0.008);
    vec![side(-1.0).fixed(), side(1.0).fixed()]
}

fn walls() -> [RigidBody<f64>; 4] {
    let sides = [(0.0, [1.0, 0.0]), (0.0, [0.0, 1.0]), (1.0, [-1.0, 0.0]), (1.0, [0.0, -1.0])];
    sides.map(|(corner, [x, y])| RigidBody::half_space([corner, corner, 0.0], [x, y, 0.0]))
}
