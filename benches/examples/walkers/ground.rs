//! Seeded rough ground, on which it is known what can be walked over.

use std::f64::consts::TAU;
use sweptgrid::nalgebra::{UnitQuaternion, Vector3};
use sweptgrid::{ConvexHull, RigidBody};
use sweptgrid_testkit::random::{Random, Vec3, cast};

/// Cells of 1 m along x and along z.
pub const SIDE: usize = 80;
/// Each square of this side has one obstacle, so there is always a way between them.
const PLOT: usize = 4;
/// The most that a low obstacle stands above the terrain: half of what a walker can step up.
const LOW: f64 = 0.2;

pub struct Ground {
    vertices: Vec<[f32; 3]>,
    /// Slabs, flat rocks and stairs, which a walker should get over from any side.
    pub low: Vec<RigidBody<f32>>,
    /// Crates and boulders, which may rightly stop it.
    pub tall: Vec<RigidBody<f32>>,
}

impl Ground {
    pub fn new(random: &mut Random) -> Self {
        let phases = random.point(0.0, TAU);
        let vertex = |k: usize| {
            let (x, z) = ((k % (SIDE + 1)) as f64, (k / (SIDE + 1)) as f64);
            let hills = 0.8 * (0.2 * x + phases.x).sin() * (0.2 * z + phases.y).sin();
            let bumps = 0.12 * (0.9 * x + 0.6 * z + phases.z).sin() + random.range(-0.08, 0.08);
            cast::<f32>(Vec3::new(x, hills + bumps, z)).into()
        };
        let vertices = (0..(SIDE + 1).pow(2)).map(vertex).collect();
        let mut ground = Self { vertices, low: Vec::new(), tall: Vec::new() };
        for plot in 0..(SIDE / PLOT).pow(2) {
            let [x, z] = [plot % (SIDE / PLOT), plot / (SIDE / PLOT)]
                .map(|k| (k as f64 + 0.5) * PLOT as f64 + random.range(-0.3, 0.3));
            ground.furnish(random, x, z);
        }
        ground
    }

    pub fn triangles(&self) -> impl Iterator<Item = RigidBody<f32>> {
        let row = SIDE + 1;
        let corners = (0..SIDE).flat_map(move |z| (0..SIDE).map(move |x| z * row + x));
        let faces = corners.flat_map(move |k| [[k, k + row, k + 1], [k + 1, k + row, k + row + 1]]);
        faces.map(|face| face.map(|k| self.vertices[k])).map(|[a, b, c]| RigidBody::triangle(a, b, c).fixed())
    }

    /// The point of the terrain over `x` and `z`.
    pub fn at(&self, x: f64, z: f64) -> Vec3 {
        let [i, j] = [x, z].map(|at| (at as usize).min(SIDE - 1));
        let height = |di: usize, dj: usize| f64::from(self.vertices[(j + dj) * (SIDE + 1) + i + di][1]);
        let (u, v) = (x - i as f64, z - j as f64);
        let (corner, u, v) = if u + v <= 1.0 { (height(0, 0), u, v) } else { (height(1, 1), 1.0 - v, 1.0 - u) };
        Vec3::new(x, corner + u * (height(1, 0) - corner) + v * (height(0, 1) - corner), z)
    }

    fn furnish(&mut self, random: &mut Random, x: f64, z: f64) {
        let (site, yaw) = (self.at(x, z), UnitQuaternion::new(Vector3::y() * random.range(0.0, TAU)));
        let cuboid = |centre: Vec3, half: Vec3| {
            RigidBody::cuboid(cast::<f32>(centre), cast(half)).with_rotation(yaw.cast::<f32>()).fixed()
        };
        let hull = |points: [Vec3; 20]| {
            let hull = ConvexHull::new(&points.map(|point| cast::<f32>(point - site))).expect("the points are finite");
            RigidBody::convex(cast::<f32>(site), &hull).fixed()
        };
        // The top of a level box that is low on every side.
        let top = |half: f64| {
            let around = (0..81).map(|k| yaw * Vec3::new(f64::from(k % 9 - 4), 0.0, f64::from(k / 9 - 4)) * half / 4.0);
            around.map(|offset| self.at(x + offset.x, z + offset.z).y).fold(f64::MAX, f64::min) + LOW
        };
        let slab = |top: f64, half: f64| cuboid(Vec3::new(x, top - 0.5, z), Vec3::new(half, 0.5, half));
        match random.below(5) {
            0 => self.tall.push(cuboid(site, random.point(0.3, 0.8) + Vec3::y() * 0.7)),
            1 => self.tall.push(hull([(); 20].map(|()| site + random.direction() * random.range(0.7, 1.2)))),
            2 => {
                let half = random.range(0.3, 0.7);
                self.low.push(slab(top(half), half));
            }
            3 => {
                let base = top(1.2);
                self.low.extend([0.0, 1.0, 2.0].map(|k| slab(base + LOW * k, 1.2 - 0.4 * k)));
            }
            _ => self.low.push(hull([(); 20].map(|()| {
                let offset = random.direction() * 0.6;
                self.at(x + offset.x, z + offset.z) + Vec3::y() * LOW * (offset.y / 0.3).min(1.0)
            }))),
        }
    }
}
