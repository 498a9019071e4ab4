//! Points as particle codes have them.

use crate::random::{Random, Vec3};
use sweptgrid::Boundary;

/// The density of the usual Lennard-Jones benchmark.
pub const LIQUID_DENSITY: f64 = 0.8442;

/// `4 n³` points in a periodic cube at that density, and its side. They are shaken well off a face-centred lattice.
pub fn liquid(n: usize, seed: u64) -> (Vec<[f64; 3]>, f64) {
    let (random, spacing) = (&mut Random::new(seed), (4.0 / LIQUID_DENSITY).cbrt());
    let basis = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]].map(Vec3::from);
    let side = spacing * n as f64;
    let mut place = |site: Vec3| (site * spacing + random.point(-0.3, 0.3)).map(|x| x.rem_euclid(side)).into();
    (cells(n).flat_map(|cell| basis.map(|site| cell + site)).map(&mut place).collect(), side)
}

/// A crystal of `n³` cells with these edges, each with these points, and its periodic box.
pub fn crystal(edges: [[f64; 3]; 3], basis: &[[f64; 3]], n: usize) -> (Vec<[f64; 3]>, Boundary<f64>) {
    let corners = cells(n).map(|cell| (0..3).map(|a| Vec3::from(edges[a]) * cell[a]).sum::<Vec3>());
    let points = corners.flat_map(|corner| basis.iter().map(move |&site| (corner + Vec3::from(site)).into()));
    (points.collect(), Boundary::triclinic([0.0; 3], edges.map(|edge| Some(edge.map(|x| x * n as f64)))))
}

/// The slanted cell of four carbon atoms from vesin's tests (GitHub `Luthaf/vesin`, BSD-3-Clause), `n³` times.
pub fn carbon(n: usize) -> (Vec<[f64; 3]>, Boundary<f64>) {
    let edges = [[2.460394, 0.0, 0.0], [-1.26336, 2.044166, 0.0], [-0.139209, -0.407369, 6.809714]];
    let basis = [
        [-0.03480225, -0.10184225, 1.7024285],
        [-0.10440675, -0.30552675, 5.1072855],
        [-0.05691216, 1.26093576, 1.7024285],
        [1.11473716, 0.37586124, 5.1072855],
    ];
    crystal(edges, &basis, n)
}

fn cells(n: usize) -> impl Iterator<Item = Vec3> {
    (0..n * n * n).map(move |k| Vec3::new((k / n / n) as f64, (k / n % n) as f64, (k % n) as f64))
}
