//! The simulations. The washer, joint grid, junkyard and large world are modelled on Box3D's benchmarks.

use rapier3d::parry::shape::TriMesh;
use rapier3d::prelude::*;
use std::f32::consts::TAU;
use sweptgrid_testkit::random::{Random, cast};

pub struct Scene {
    pub name: &'static str,
    /// Called before each step, with its number.
    pub script: fn(&mut Simulation, usize),
}

/// The scene in which 50,000 bodies move.
pub const HAIL: Scene = Scene { name: "hail", script: hail };

pub const SCENES: [Scene; 13] = [
    Scene { name: "pyramids", script: pyramids },
    Scene { name: "pile", script: |simulation, step| pile(simulation, step, 16, 5000) },
    Scene { name: "rain", script: rain },
    Scene { name: "level", script: level },
    Scene { name: "level, triangles", script: level },
    Scene { name: "small pile", script: |simulation, step| pile(simulation, step, 7, 500) },
    Scene { name: "planks", script: planks },
    Scene { name: "dominoes", script: dominoes },
    Scene { name: "washer", script: washer },
    Scene { name: "joint grid", script: joint_grid },
    Scene { name: "junkyard", script: junkyard },
    Scene { name: "large world", script: large_world },
    HAIL,
];

impl Scene {
    pub fn simulation(&self) -> &'static str {
        self.name.trim_end_matches(", triangles")
    }

    /// Whether each triangle of the mesh is replayed as a fixed body of its own.
    pub fn splits_mesh(&self) -> bool {
        self.simulation() != self.name
    }

    /// How many copies are replayed side by side, each further on in time.
    pub fn tiles(&self) -> usize {
        if self.name == HAIL.name { 10 } else { 1 }
    }
}

pub struct Simulation {
    pub world: PhysicsWorld,
    /// Every collider that there has been, by key.
    pub handles: Vec<ColliderHandle>,
    random: Random,
}

impl Default for Simulation {
    fn default() -> Self {
        let mut simulation = Self { world: PhysicsWorld::new(), handles: Vec::new(), random: Random::new(1) };
        simulation.world.integration_parameters.dt = super::DT;
        simulation.fix(Vector::NEG_Y, ColliderBuilder::cuboid(400.0, 1.0, 400.0));
        simulation
    }
}

impl Simulation {
    fn fix(&mut self, at: Vector, collider: ColliderBuilder) {
        self.handles.push(self.world.insert_collider(collider.translation(at), None));
    }

    fn add(&mut self, body: RigidBodyBuilder, collider: ColliderBuilder) -> RigidBodyHandle {
        let (body, collider) = self.world.insert(body, collider);
        self.handles.push(collider);
        body
    }

    fn within(&mut self, reach: f64) -> Vector {
        <[f32; 3]>::from(cast(self.random.point(-reach, reach))).into()
    }

    /// Off its place by a little, so that a lattice of them topples.
    fn near(&mut self, at: Vector) -> RigidBodyBuilder {
        dynamic(at + self.within(0.1))
    }

    fn mixed(&mut self) -> ColliderBuilder {
        match self.random.below(3) {
            0 => ColliderBuilder::ball(0.5),
            1 => cube(0.5),
            _ => ColliderBuilder::capsule_y(0.3, 0.3),
        }
    }

    fn rock(&mut self, radius: f32) -> ColliderBuilder {
        let points: Vec<_> = (0..10).map(|_| self.within(1.0).normalize() * radius).collect();
        ColliderBuilder::convex_hull(&points).expect("the points are not in a plane")
    }
}

fn dynamic(at: Vector) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().translation(at)
}

fn cube(half: f32) -> ColliderBuilder {
    ColliderBuilder::cuboid(half, half, half)
}

/// Layers of `across` points, from the height `base` upwards, around the y axis.
fn lattice(across: [usize; 2], spacing: f32, base: f32) -> impl Iterator<Item = Vector> {
    let [x, z] = across;
    let corner = Vector::new((x - 1) as f32, 0.0, (z - 1) as f32) / 2.0;
    let place = move |k| Vector::new((k % x) as f32, (k / x / z) as f32, (k / x % z) as f32);
    (0..).map(move |k| (place(k) - corner) * spacing + Vector::Y * base)
}

fn pyramids(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        for foot in lattice([10, 10], 12.0, 0.5).take(100) {
            for (row, k) in (0..10).flat_map(|row| (row..10).map(move |k| (row as f32, k as f32))) {
                simulation.add(dynamic(foot + Vector::new(k - row / 2.0, row, 0.0)).can_sleep(false), cube(0.5));
            }
        }
    }
}

fn pile(simulation: &mut Simulation, step: usize, side: usize, bodies: usize) {
    if step == 0 {
        for at in lattice([side; 2], 1.5, 1.0).take(bodies) {
            let (body, collider) = (simulation.near(at), simulation.mixed());
            simulation.add(body, collider);
        }
    }
}

fn rain(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        lattice([200; 2], 1.5, 0.5).take(40_000).for_each(|at| simulation.fix(at, cube(0.5)));
    }
    for _ in 0..10 {
        let (at, collider) = (simulation.within(145.0).with_y(15.0), simulation.mixed());
        simulation.add(dynamic(at), collider);
    }
}

pub const FLOOR_KEY: u32 = 0;
pub const MESH_KEY: u32 = 1;

fn hills(at: Vector) -> Vector {
    at + Vector::Y * (4.0 + 3.0 * (at.x / 7.0).sin() * (at.z / 9.0).cos() + 0.3 * (at.x + 0.7 * at.z).sin())
}

/// 200,000 triangles.
pub fn terrain() -> TriMesh {
    let vertices = lattice([401, 251], 0.6, 0.0).take(401 * 251).map(hills).collect();
    let corners = (0..250).flat_map(|z| (0..400).map(move |x| 401 * z + x));
    TriMesh::new(vertices, corners.flat_map(|k| [[k, k + 401, k + 1], [k + 1, k + 401, k + 402]]).collect())
        .expect("it has triangles")
}

fn level(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        simulation.fix(Vector::ZERO, ColliderBuilder::new(SharedShape::new(terrain())));
        let bar = |x, y, z| (Pose::IDENTITY, SharedShape::cuboid(x, y, z));
        for (k, at) in lattice([80, 50], 2.5, 5.0).take(4000).enumerate() {
            let collider = match k % 4 {
                0 => cube(0.5),
                1 => ColliderBuilder::capsule_y(0.4, 0.3),
                2 => simulation.rock(0.7),
                _ => ColliderBuilder::compound(vec![bar(0.7, 0.2, 0.2), bar(0.2, 0.7, 0.2)]),
            };
            let body = dynamic(hills(at)).linvel(simulation.within(4.0)).angvel(simulation.within(5.0));
            simulation.add(body, collider);
        }
    }
}

/// Long thin bodies, whose boxes are mostly empty and change fast as they turn.
fn planks(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        for at in lattice([16; 2], 4.2, 3.0).take(2000) {
            let body = dynamic(at).rotation(simulation.within(3.0)).angvel(simulation.within(2.0));
            simulation.add(body, ColliderBuilder::cuboid(2.0, 0.05, 0.25));
        }
    }
}

/// A wave runs along each row, and wakes the bodies as it comes.
fn dominoes(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        for (k, at) in lattice([30, 100], 0.6, 0.5).take(3000).enumerate() {
            let push = if k % 30 == 0 { -3.0 } else { 0.0 };
            let body = dynamic(at * Vector::new(1.0, 1.0, 2.0)).angvel(Vector::Z * push);
            simulation.add(body, ColliderBuilder::cuboid(0.05, 0.5, 0.25));
        }
    }
}

fn washer(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        let axle = Vector::Y * 21.0;
        let drum = RigidBodyBuilder::kinematic_velocity_based().translation(axle).angvel(Vector::Z * 0.44);
        let drum = simulation.world.insert_body(drum);
        let staves = (0..36).map(|k| (k, 17.0, ColliderBuilder::cuboid(1.0, 1.7, 10.0)));
        let paddles = (0..4).map(|k| (9 * k, 15.0, ColliderBuilder::cuboid(1.0, 1.3, 10.0)));
        for (k, radius, part) in staves.chain(paddles) {
            let turn = Rotation::from_rotation_z(k as f32 * TAU / 36.0);
            let part = part.position(Pose::from_parts(turn * Vector::X * radius, turn));
            simulation.handles.push(simulation.world.insert_collider(part, Some(drum)));
        }
        for at in lattice([20; 2], 0.8, axle.y - 8.0).take(8000) {
            simulation.add(dynamic(at), cube(0.2));
        }
    }
}

/// A net of balls that is held along one edge. It starts level, so that it swings.
fn joint_grid(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        let mut knots = Vec::new();
        for (k, at) in lattice([100; 2], 1.0, 60.0).take(10_000).enumerate() {
            let body = if k < 100 { RigidBodyBuilder::fixed().translation(at) } else { dynamic(at).can_sleep(false) };
            knots.push(simulation.add(body, ColliderBuilder::ball(0.4)));
            for (back, along) in [(1, Vector::X), (100, Vector::Z)] {
                if k >= 100 && (back > 1 || k % 100 > 0) {
                    let joint = SphericalJointBuilder::new().local_anchor1(along / 2.0).local_anchor2(-along / 2.0);
                    simulation.world.insert_impulse_joint(knots[k - back], knots[k], joint);
                }
            }
        }
    }
}

/// Rocks fall into a walled yard, and a pillar ploughs through them.
fn junkyard(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        for side in [-50.0, 50.0] {
            simulation.fix(Vector::new(side, 8.0, 0.0), ColliderBuilder::cuboid(1.0, 8.0, 50.0));
            simulation.fix(Vector::new(0.0, 8.0, side), ColliderBuilder::cuboid(50.0, 8.0, 1.0));
        }
        let arm = RigidBodyBuilder::kinematic_velocity_based().angvel(Vector::Y * 0.1);
        simulation.add(arm, ColliderBuilder::cylinder(6.0, 4.0).translation(Vector::new(35.0, 6.0, 0.0)));
        let rock = simulation.rock(1.5);
        for at in lattice([21; 2], 4.0, 14.0).take(10_000) {
            let body = dynamic(at).rotation(simulation.within(3.0));
            simulation.add(body, rock.clone());
        }
    }
}

/// 99 chunks of 600 fixed and 400 sleeping bodies, with 1,000 balls rolling through the middle.
/// Every tenth step the oldest chunk goes and a new one comes.
fn large_world(simulation: &mut Simulation, step: usize) {
    const CHUNK: usize = 1000;
    let load = |simulation: &mut Simulation, chunk: usize| {
        let middle = Vector::new((chunk % 11) as f32 - 5.0, 0.0, (chunk / 11) as f32 - 5.5) * 64.0;
        for (k, at) in lattice([32; 2], 2.0, 0.5).take(CHUNK).enumerate() {
            if k % 5 < 2 {
                simulation.add(dynamic(middle + at), cube(0.5));
            } else {
                let height = simulation.random.log_range(0.2, 3.0) as f32;
                simulation.fix((middle + at).with_y(height), ColliderBuilder::cuboid(0.6, height, 0.6));
            }
        }
    };
    if step == 0 {
        (0..99).for_each(|chunk| load(simulation, chunk));
        // They fall asleep before the recording starts.
        (0..70).for_each(|_| simulation.world.step());
        for at in lattice([40, 25], 3.0, 8.0).take(1000) {
            let body = dynamic(at).linvel(simulation.within(5.0));
            simulation.add(body, ColliderBuilder::ball(0.3).restitution(0.8));
        }
    } else if step.is_multiple_of(10) {
        let (oldest, world) = (step / 10 - 1, &mut simulation.world);
        for &handle in &simulation.handles[1 + oldest * CHUNK..][..CHUNK] {
            match world.colliders[handle].parent() {
                Some(body) => _ = world.remove_body(body),
                None => _ = world.remove_collider(handle),
            }
        }
        load(simulation, oldest + 99);
    }
}

/// Bouncing bodies that never sleep. 50,000 would take minutes to simulate, so these 5,000 are tiled.
fn hail(simulation: &mut Simulation, step: usize) {
    if step == 0 {
        for at in lattice([25; 2], 2.0, 4.0).take(5000) {
            let body = simulation.near(at).linvel(simulation.within(3.0)).can_sleep(false);
            let collider = simulation.mixed().restitution(0.7);
            simulation.add(body, collider);
        }
    }
}
