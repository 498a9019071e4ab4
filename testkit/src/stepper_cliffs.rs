//! Scenes in which a stepper could spend far more than its events and bodies call for.

use crate::fluid::Fluid;
use crate::granular::{GRAVITY, floor};
use crate::random::{Random, Vec3};
use sweptgrid::{Boundary, RigidBody, Stepper, StepperBuilder, TriangleMesh};

pub struct Scene {
    pub builder: StepperBuilder<f64>,
    pub bodies: Vec<RigidBody<f64>>,
    /// It is run for `FRAMES` frames of this length.
    pub frame: f64,
    /// Called before each frame, with its number.
    pub steer: fn(&mut Stepper<f64>, u32),
}

pub const FRAMES: u32 = 100;

/// For about so many spheres.
type Maker = fn(usize) -> Scene;

/// By name. The first is a plain gas, to compare the rest with.
pub const SCENES: [(&str, Maker); 20] = [
    ("gas", |count| periodic(count, Vec3::zeros())),
    ("shared velocity", |count| periodic(count, Vec3::repeat(300.0))),
    ("shared velocity, open", |count| open(gas(count, Vec3::repeat(300.0)).bodies)),
    ("shared velocity, channel", channel),
    ("free fall", |count| with_gravity(periodic(count, Vec3::zeros()))),
    ("free fall, open", |count| {
        let ground = floor().with_position([0.0, -1e6, 0.0]);
        with_gravity(open(gas(count, Vec3::zeros()).bodies.into_iter().chain([ground]).collect()))
    }),
    ("far clouds", |count| clouds(count, 0.0)),
    ("passing clouds", |count| clouds(count, 300.0)),
    ("clouds that meet", meeting_clouds),
    ("scattering clouds", scattering_clouds),
    ("cloud falling to a gas", |count| {
        let Fluid { mut bodies, side } = gas(count / 2, Vec3::zeros());
        let high = bodies.clone().into_iter().map(|body| body.translated([0.0, 3000.0 + side, 0.0]));
        bodies.extend(high.chain([floor().with_position([0.0, -0.5, 0.0])]));
        with_gravity(open(bodies))
    }),
    ("expanding gas", |count| Scene { frame: 1e4, ..open(gas(count, Vec3::zeros()).bodies) }),
    ("explosion", explosion),
    ("dust beside boulders", |count| dust(count, 0.4, false)),
    ("dust among boulders", |count| dust(count, 0.999, true)),
    ("long rods", |count| rods(count, RigidBody::fixed)),
    ("long moving rods", |count| rods(count, |rod| rod.kinematic().with_velocity([0.1, 0.2, 0.0]))),
    ("moving mesh", |count| sheet(count, true)),
    ("moving triangles", |count| sheet(count, false)),
    ("vibrating floor", vibrating),
];

impl Scene {
    pub fn stepper(&self) -> Stepper<f64> {
        self.builder.clone().build(self.bodies.clone()).expect("the scene is valid")
    }

    pub fn run(&self, stepper: &mut Stepper<f64>) {
        for frame in 0..FRAMES {
            (self.steer)(stepper, frame);
            stepper.advance(self.frame).expect("the scene steps");
        }
    }
}

fn gas(count: usize, drift: Vec3) -> Fluid {
    let Fluid { bodies, side } = Fluid::new(count, 0.2, 1);
    Fluid { bodies: bodies.iter().map(|body| body.clone().with_velocity(body.velocity() + drift)).collect(), side }
}

fn open(bodies: Vec<RigidBody<f64>>) -> Scene {
    Scene { builder: Stepper::builder(), bodies, frame: 0.05, steer: |_, _| {} }
}

fn periodic(count: usize, drift: Vec3) -> Scene {
    let Fluid { bodies, side } = gas(count, drift);
    Scene { builder: Stepper::builder().periodic([side; 3]), ..open(bodies) }
}

fn with_gravity(scene: Scene) -> Scene {
    Scene { builder: scene.builder.gravity(GRAVITY.map(|pull| 10.0 * pull)), ..scene }
}

fn channel(count: usize) -> Scene {
    let Fluid { mut bodies, side } = gas(count, Vec3::new(300.0, 0.0, 300.0));
    bodies
        .extend([RigidBody::half_space(Vec3::y() * (side + 0.5), -Vec3::y()), floor().with_position([0.0, -0.5, 0.0])]);
    Scene {
        builder: Stepper::builder().periodic(Boundary::new([0.0; 3], [Some(side), None, Some(side)])),
        ..open(bodies)
    }
}

fn clouds(count: usize, speed: f64) -> Scene {
    let far = gas(count / 2, Vec3::x() * speed).bodies.into_iter().map(|body| body.translated([3000.0; 3]));
    open(gas(count / 2, Vec3::zeros()).bodies.into_iter().chain(far).collect())
}

/// Head on, late in the run.
fn meeting_clouds(count: usize) -> Scene {
    let cloud = |sign: f64| {
        let bodies = gas(count / 2, Vec3::repeat(-100.0 * sign)).bodies;
        bodies.into_iter().map(move |body| body.translated([400.0 * sign; 3]))
    };
    open(cloud(1.0).chain(cloud(-1.0)).collect())
}

fn scattering_clouds(count: usize) -> Scene {
    let random = &mut Random::new(3);
    let cloud = |_| {
        let (bodies, shift) = (gas(count / 5, random.direction() * 300.0).bodies, random.point(0.0, 3000.0));
        bodies.into_iter().map(move |body| body.translated(shift))
    };
    open((0..5).flat_map(cloud).collect())
}

fn explosion(count: usize) -> Scene {
    let Fluid { bodies, side } = gas(count, Vec3::zeros());
    let blown = |body: RigidBody<f64>| {
        let velocity = body.velocity() + (body.position().coords.add_scalar(-0.5 * side)) * 10.0;
        body.with_velocity(velocity)
    };
    open(bodies.into_iter().map(blown).collect())
}

/// Dust of diameter 1 makes up this share of the spheres, and the rest are of diameter 100.
fn dust(count: usize, share: f64, is_among: bool) -> Scene {
    let grains = (count as f64 * share) as usize;
    let Fluid { mut bodies, side } = gas(grains, Vec3::zeros());
    if is_among {
        let radius = 0.25 * side;
        let centres = [0.25, 0.75].map(|along| Vec3::repeat(along * side));
        bodies.retain(|body| centres.iter().all(|centre| (body.position().coords - centre).norm() > radius + 0.5));
        bodies.extend(centres.map(|centre| RigidBody::sphere(centre, radius).with_mass(8.0 * radius.powi(3))));
        return Scene { builder: Stepper::builder().periodic([side; 3]), ..open(bodies) };
    }
    let boulder = |body: &RigidBody<f64>| {
        RigidBody::sphere(body.position() * 100.0 + Vec3::repeat(side + 60.0), 50.0)
            .with_mass(1e6)
            .with_velocity(body.velocity())
    };
    bodies.extend(gas(count - grains, Vec3::zeros()).bodies.iter().map(boulder));
    open(bodies)
}

/// Hairs that run askew through the whole gas, as thick on the ground at any size.
fn rods(count: usize, kind: fn(RigidBody<f64>) -> RigidBody<f64>) -> Scene {
    let (Fluid { mut bodies, side }, random) = (gas(count, Vec3::zeros()), &mut Random::new(2));
    for _ in 0..(side * side / 8.0) as usize {
        let (middle, half) = (random.point(0.0, side), random.direction() * (0.5 * side));
        bodies.push(kind(RigidBody::capsule(middle - half, middle + half, 0.01)));
    }
    open(bodies)
}

/// A rippled sheet, with a triangle for every other sphere, that sweeps into the gas.
fn sheet(count: usize, is_one_body: bool) -> Scene {
    let Fluid { mut bodies, side } = gas(count, Vec3::zeros());
    let across = (count as f64 / 4.0).sqrt() as u32;
    let vertex = |k: u32| {
        let [x, z] = [k % (across + 1), k / (across + 1)].map(|step| f64::from(step) * side / f64::from(across));
        [x, -1.0 + 0.3 * x.sin() * z.cos(), z]
    };
    let vertices: Vec<_> = (0..(across + 1).pow(2)).map(vertex).collect();
    let corners = (0..across * across).map(|k| k + k / across);
    let faces: Vec<_> =
        corners.flat_map(|a| [[a, a + 1, a + across + 2], [a, a + across + 2, a + across + 1]]).collect();
    let parts = if is_one_body {
        vec![RigidBody::mesh([0.0; 3], &TriangleMesh::new(&vertices, &faces).expect("the mesh is valid"))]
    } else {
        faces
            .iter()
            .map(|face| face.map(|at| vertices[at as usize]))
            .map(|[a, b, c]| RigidBody::triangle(a, b, c))
            .collect()
    };
    bodies.extend(parts.into_iter().map(|part| part.kinematic().with_velocity([0.3, 0.5, 0.0])));
    open(bodies)
}

/// The floor is the last body, and turns round at every frame.
fn vibrating(count: usize) -> Scene {
    let mut bodies = gas(count, Vec3::zeros()).bodies;
    bodies.push(floor().with_position([0.0, -0.3, 0.0]).kinematic());
    let steer = |stepper: &mut Stepper<f64>, frame: u32| {
        let speed = if frame.is_multiple_of(2) { 1.0 } else { -1.0 };
        stepper.set_velocity(stepper.len() - 1, [0.0, speed, 0.0]).expect("the floor is kinematic");
    };
    Scene { frame: 0.02, steer, ..open(bodies) }
}
