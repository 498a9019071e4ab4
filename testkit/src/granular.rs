//! Balls under gravity, of radius 0.5 and mass 1, over a floor at y = 0.

use crate::random::{Random, Vec3};
use sweptgrid::{Event, RigidBody, Shape, Stepper};

pub const GRAVITY: [f64; 3] = [0.0, -9.81, 0.0];

pub fn floor() -> RigidBody<f64> {
    RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])
}

pub fn falling(bodies: impl IntoIterator<Item = RigidBody<f64>>) -> Stepper<f64> {
    Stepper::builder().gravity(GRAVITY).build(bodies.into_iter().collect()).expect("the scene is valid")
}

/// Balls in a square bin from the origin.
#[derive(Clone, Debug)]
pub struct Bin {
    pub centres: Vec<Vec3>,
    pub side: f64,
    pub restitution: f64,
    pub friction: f64,
}

impl Bin {
    /// One layer that lies on the floor, with gaps.
    pub fn resting(count: usize) -> Self {
        let across = (count as f64).sqrt().ceil() as usize;
        let centre = |k: usize| Vec3::new(1.0 + 1.5 * (k % across) as f64, 0.5, 1.0 + 1.5 * (k / across) as f64);
        Self {
            centres: (0..count).map(centre).collect(),
            side: 1.5 * across as f64 + 0.5,
            restitution: 0.3,
            friction: 0.4,
        }
    }

    /// A shaken lattice in the air, which falls into a pile about this many balls deep.
    pub fn poured(count: usize, depth: f64, seed: u64) -> Self {
        let (side, random) = ((count as f64 / depth).sqrt(), &mut Random::new(seed));
        let across = (side / 1.2) as usize;
        let centre = |k: usize| {
            let site = [k % across, k / across / across, k / across % across].map(|step| 0.6 + 1.2 * step as f64);
            Vec3::from(site) + random.point(-0.09, 0.09) + Vec3::y() * 0.4
        };
        Self { centres: (0..count).map(centre).collect(), side, restitution: 0.3, friction: 0.4 }
    }

    /// The floor and the walls, each as a point and a normal.
    pub fn planes(&self) -> [[Vec3; 2]; 5] {
        let (near, far) = (Vec3::zeros(), Vec3::repeat(self.side));
        [[near, Vec3::y()], [near, Vec3::x()], [near, Vec3::z()], [far, -Vec3::x()], [far, -Vec3::z()]]
    }

    /// The balls, then the planes.
    pub fn bodies(&self) -> Vec<RigidBody<f64>> {
        let ball = |&centre: &Vec3| {
            RigidBody::sphere(centre, 0.5).with_restitution(self.restitution).with_friction(self.friction)
        };
        let planes = self.planes().map(|[point, normal]| RigidBody::half_space(point, normal));
        self.centres.iter().map(ball).chain(planes).collect()
    }
}

/// Zero unless it is a sphere.
pub fn radius(body: &RigidBody<f64>) -> f64 {
    if let Shape::Sphere { radius, .. } = *body.shape() { radius } else { 0.0 }
}

/// Advances the stepper, and gives all that happened.
pub fn events(stepper: &mut Stepper<f64>, dt: f64) -> Vec<Event<f64>> {
    let mut events = Vec::new();
    stepper.advance_with(dt, |event| events.push(*event)).expect("the scene steps");
    events
}
