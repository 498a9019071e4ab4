//! Kinds of layout, at any body count. Spheres have radius 0.5 unless the kind says otherwise.

use crate::random::{Random, Vec3, cast};
use sweptgrid::{Aabb, Scalar};

/// A centre and half extents.
pub type Placed = (Vec3, Vec3);

/// The kinds that are typical of real use.
pub const USUAL: [&str; 6] = ["sparse", "dense", "blobs", "column", "sheet", "mixed"];
/// The kinds that were made to hurt a grid.
pub const HOSTILE: [&str; 20] = [
    "lattice",
    "wide lattice",
    "line",
    "diagonal line",
    "wall",
    "shell",
    "strays",
    "two worlds",
    "halo",
    "nested",
    "five orders",
    "two sizes",
    "rods",
    "plates",
    "giants",
    "heap",
    "cusp",
    "fractal",
    "tilted sheet",
    "far away",
];

/// A usual kind about as often as a hostile one.
pub fn any_kind(random: &mut Random) -> &'static str {
    if random.chance(0.4) { random.pick(&USUAL) } else { random.pick(&HOSTILE) }
}

/// The side of the cube in which `count` spheres fill this share of the volume.
pub fn side(count: usize, volume_fraction: f64) -> f64 {
    (count as f64 * std::f64::consts::FRAC_PI_6 / volume_fraction).cbrt()
}

/// The bodies of a layout, in random memory order.
///
/// # Panics
/// If there is no such kind.
pub fn layout(kind: &str, count: usize, seed: u64) -> Vec<Placed> {
    let random = &mut Random::new(seed);
    let (n, sparse, dense) = (count as f64, side(count, 0.05), side(count, 0.30));
    let scale = (n / 1e5).cbrt();
    let clusters: Vec<_> = (0..32).map(|_| random.point(0.0, 1000.0 * scale)).collect();
    let across = n.cbrt().ceil() as usize;
    let site = |k: usize| Vec3::new((k % across) as f64, (k / across % across) as f64, (k / across / across) as f64);
    let ball = |centre: Vec3, radius: f64| (centre, Vec3::repeat(radius));
    let mut bodies: Vec<Placed> = (0..count)
        .map(|k| match kind {
            "sparse" => ball(random.point(0.0, sparse), 0.5),
            "dense" => ball(random.point(0.0, dense), 0.5),
            "blobs" => ball(clusters[k % 32] + random.gaussian3() * 7.0 * scale, 0.5),
            "column" => ball(random.point(0.0, 1.0).component_mul(&Vec3::new(4.0, dense.powi(3) / 16.0, 4.0)), 0.5),
            "sheet" => ball(random.point(0.0, (2.6 * n).sqrt()).component_mul(&Vec3::new(1.0, 0.0, 1.0)), 0.5),
            "mixed" if k == 0 => (Vec3::new(336.0, 0.0, 336.0) * scale, Vec3::new(336.0 * scale, 1.0, 336.0 * scale)),
            "mixed" if k <= 10 => ball(random.point(0.0, 672.0 * scale), 100.0 * scale),
            "mixed" => ball(random.point(0.0, 672.0 * scale), random.log_range(0.1, 10.0)),
            "lattice" => ball(site(k), 0.5),
            "wide lattice" => ball(site(k) * 64.0, 0.5),
            "line" => ball(Vec3::z() * random.range(0.0, n), 0.5),
            "diagonal line" => ball(Vec3::repeat(random.range(0.0, n / 2.0)), 0.5),
            "wall" => ball(random.point(0.0, (2.6 * n).sqrt()).component_mul(&Vec3::new(0.0, 1.0, 1.0)), 0.5),
            "shell" => ball(random.direction() * (0.2 * n).sqrt(), 0.5),
            "strays" if k % 100 == 0 => ball(random.direction() * random.log_range(1e3, 1e12), 0.5),
            "strays" => ball(random.point(0.0, dense), 0.5),
            "two worlds" => ball(random.point(0.0, dense) + Vec3::repeat((k % 2) as f64 * 1e6), 0.5),
            "halo" => ball(random.point(-0.5, 0.5) * if k % 2 == 0 { 0.8 * dense } else { 100.0 * dense }, 0.5),
            "nested" => {
                let distance = random.log_range(1e-2, 1e3);
                ball(random.direction() * distance, 2.0 * distance / n.cbrt())
            }
            "five orders" => ball(random.point(0.0, 2e4 * scale), random.log_range(1e-3, 1e2)),
            "two sizes" => ball(random.point(0.0, 1.5 * sparse), if k % 20 == 0 { 5.0 } else { 0.1 }),
            "rods" => (random.point(0.0, 2.0 * sparse), Vec3::from_fn(|a, _| if a == k % 3 { 25.0 } else { 0.1 })),
            "plates" => (random.point(0.0, 4.0 * sparse), Vec3::from_fn(|a, _| if a == k % 3 { 0.01 } else { 5.0 })),
            "giants" => ball(random.point(0.0, sparse), if k < 100 { 0.15 * sparse } else { 0.5 }),
            "heap" if k < 3 * count.isqrt() => ball(Vec3::repeat(1.0), 0.5),
            "heap" => ball(random.point(0.0, sparse), 0.5),
            "cusp" => {
                ball(random.direction() * 0.3 * dense * (random.range(0.0, 1.0).powf(-2.0 / 3.0) - 1.0).powf(-0.5), 0.5)
            }
            "fractal" => {
                // Eight clusters of eight clusters and so on, each a third the size.
                let corner = |depth: u32| {
                    Vec3::from_fn(|a, _| (k >> (3 * depth + a as u32) & 1) as f64) * 3f64.powi(depth as i32)
                };
                ball((0..8).map(corner).sum::<Vec3>() + random.point(0.0, 0.5), 0.5)
            }
            "tilted sheet" => {
                let at = random.point(0.0, (1.5 * n).sqrt());
                ball(Vec3::new(at.x, at.y, at.x + at.y), 0.5)
            }
            "far away" => ball(random.point(0.0, 8.0 * sparse).add_scalar(3e7), 4.0),
            _ => panic!("there is no layout called {kind:?}"),
        })
        .collect();
    random.shuffle(&mut bodies);
    bodies
}

pub fn boxes<T: Scalar>(bodies: &[Placed]) -> Vec<Aabb<T>> {
    bodies.iter().map(|(centre, half)| Aabb::new(cast::<T>(centre - half), cast::<T>(centre + half))).collect()
}
