//! Turns particles into bodies, filling in what a file leaves out.

use super::cell::Cell;
use super::checkpoint::Setting;
use super::film::Film;
use super::xyz::{Lattice, Particle, elements};
use std::error::Error;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{PointGrid, RigidBody, Stepper};
use sweptgrid_testkit::fluid::thermal_velocities;
use sweptgrid_testkit::granular;

/// The spheres are the stepper's first bodies. Then comes a wall at each end of each open edge.
pub struct Scene {
    pub setting: Setting,
    pub stepper: Stepper<f64>,
}

/// What the command line adds to a file.
#[derive(Clone, Copy)]
pub struct Physics {
    pub radius: Option<f64>,
    pub seed: u64,
    pub gravity: f64,
    pub restitution: f64,
    pub friction: f64,
}

impl Scene {
    /// A cannonball shatters a crystal. Under gravity it has a floor.
    pub fn built_in(physics: Physics) -> Result<Self, Box<dyn Error>> {
        let jitter = thermal_velocities(&[400.0; 4096], physics.seed);
        let particle = |species: &str, position, velocity, radius, mass| Particle {
            species: species.into(),
            atomic_number: elements::by_symbol(species).unwrap_or(0),
            position,
            velocity: Some(velocity),
            angular_velocity: None,
            radius: Some(radius),
            mass: Some(mass),
        };
        let grain = |k: usize| {
            let position = [k % 32, k / 32 % 32, k / 1024].map(|step| 1.05 * step as f64);
            let position = [position[0] + 23.85, position[1] + 8.0, position[2] + 1.4];
            particle("A", position, jitter[k].into(), 0.5, 1.0)
        };
        let ball = particle("B", [20.6, 21.0, 3.0], [12.0, 1.0, 0.0], 2.8, 1000.0);
        let lattice = Lattice {
            origin: [0.0; 3],
            edges: [[72.0, 0.0, 0.0], [0.0, 48.0, 0.0], [0.0, 0.0, 6.0]].map(Some),
            periodic: [true, physics.gravity == 0.0, true],
        };
        let particles: Vec<_> = (0..4096).map(grain).chain([ball]).collect();
        let mut scene = Self::new(&particles, &lattice, physics, &mut Vec::new())?;
        scene.setting.duration = Some(12.0);
        Ok(scene)
    }

    /// `notes` gets what had to be made up or changed.
    pub fn new(
        particles: &[Particle],
        lattice: &Lattice,
        physics: Physics,
        notes: &mut Vec<String>,
    ) -> Result<Self, Box<dyn Error>> {
        let Physics { radius, seed, gravity, restitution, friction } = physics;
        let radius = match radius {
            None if particles.iter().any(|particle| particle.radius.is_none()) => {
                let radius = clear_radius(particles, lattice)?;
                notes.push(format!(
                    "the file gives no radius, so it is {radius:.6}, just clear of touching; --radius sets another"
                ));
                radius
            }
            given => given.unwrap_or_default(),
        };
        let radii: Vec<_> = particles.iter().map(|particle| particle.radius.unwrap_or(radius)).collect();
        let masses: Vec<_> = particles.iter().map(|particle| particle.mass.unwrap_or(1.0)).collect();
        let thermal = thermal_velocities(&masses, seed);
        let sphere = |(k, particle): (usize, &Particle)| {
            RigidBody::sphere(particle.position, radii[k])
                .with_mass(masses[k])
                .with_restitution(restitution)
                .with_friction(friction)
                .with_velocity(particle.velocity.map_or(thermal[k], Vector3::from))
                .with_angular_velocity(particle.angular_velocity.unwrap_or_default())
        };
        let mut bodies: Vec<_> = particles.iter().enumerate().map(sphere).collect();

        let diameter =
            Some(2.0 * radii.iter().sum::<f64>() / radii.len() as f64).filter(|&mean| mean > 0.0).unwrap_or(1.0);
        let fastest = Some(bodies.iter().map(|body| body.velocity().norm()).fold(0.0, f64::max))
            .filter(|&speed| speed > 0.0)
            .unwrap_or(1.0);
        let spheres: Vec<_> = particles.iter().map(|particle| particle.position.into()).zip(radii).collect();
        let (cell, has_moved) = Cell::around(lattice, &spheres, diameter);
        if !cell.has_room() {
            return Err("the spheres are so far out that rounding leaves no room between their walls".into());
        }
        if has_moved {
            notes.push(
                "spheres reach through an open face of the cell, so its wall stands a diameter clear of them".into(),
            );
        }
        bodies.extend(cell.walls());
        let [low, high] = cell.bounds();
        // A pile has no collisions to count, and nor has a sphere with nothing to hit.
        let duration = if gravity != 0.0 {
            Some(5.0 * (2.0 * (high.y - low.y) / gravity.abs()).sqrt())
        } else {
            (bodies.len() < 2).then(|| 100.0 * diameter / fastest)
        };
        let setting = Setting {
            species: particles.iter().map(|particle| (particle.species.clone(), particle.atomic_number)).collect(),
            cell,
            gravity,
            crossing_time: diameter / fastest,
            duration,
        };
        Ok(Self {
            setting,
            stepper: Stepper::builder().periodic(cell.boundary()).gravity([0.0, -gravity, 0.0]).build(bodies)?,
        })
    }

    pub fn spheres(&self) -> impl Iterator<Item = RigidBody<f64>> {
        self.stepper.bodies().take(self.setting.species.len())
    }

    /// Of flight, spin and height.
    pub fn energy(&self) -> f64 {
        let bottom = self.setting.cell.bounds()[usize::from(self.setting.gravity < 0.0)].y;
        let height = |(index, body): (usize, RigidBody<f64>)| {
            self.stepper.unwrapped_position(index).map_or(0.0, |position| body.mass() * (position.y - bottom))
        };
        let lifted: f64 = self.spheres().enumerate().map(height).sum();
        self.stepper.kinetic_energy() + self.stepper.rotational_energy() + self.setting.gravity * lifted
    }

    /// The kinetic energy of the spheres' motion about their centre of mass.
    pub fn heat(&self) -> f64 {
        let mass: f64 = self.spheres().map(|body| body.mass()).sum();
        self.stepper.kinetic_energy() - 0.5 * self.stepper.momentum().norm_squared() / mass.max(f64::MIN_POSITIVE)
    }

    /// Seen along z, with the faster spheres warmer.
    pub fn draw(&self, film: &mut Film) {
        let [low, high] = self.setting.cell.bounds().map(|corner| corner.z);
        let mut spheres: Vec<_> = self.spheres().map(|body| (granular::radius(&body), body)).collect();
        spheres.sort_by(|a, b| (a.1.position().z + a.0).total_cmp(&(b.1.position().z + b.0)));
        let typical =
            (spheres.iter().map(|(_, body)| body.velocity().norm_squared()).sum::<f64>() / spheres.len() as f64).sqrt();
        for (radius, body) in spheres {
            let nearness = (body.position().z + radius - low) / (high - low);
            film.disc(
                body.position().xy().into(),
                radius,
                0.5 * body.velocity().norm() / typical.max(f64::MIN_POSITIVE),
                0.4 + 0.6 * nearness,
            );
        }
    }
}

/// A radius at which no particle quite touches another, an image of itself, or a wall.
fn clear_radius(particles: &[Particle], lattice: &Lattice) -> sweptgrid::Result<f64> {
    let positions: Vec<_> = particles.iter().map(|particle| Vector3::from(particle.position)).collect();
    let mut points = PointGrid::periodic(f64::MIN_POSITIVE, lattice.boundary())?;
    points.rebuild(&positions)?;
    let neighbours = positions
        .iter()
        .filter_map(|&position| points.nearest(position, f64::INFINITY, |hit| hit.distance_squared > 0.0));
    let periods = lattice.boundary().edges().into_iter().flatten().map(|edge| edge.norm());
    let mut gap = neighbours.map(|hit| hit.distance_squared.sqrt()).chain(periods).reduce(f64::min);
    if let Some(gap) = &mut gap {
        // In a slanted cell, a sum of edges can be shorter than any of them.
        points.rebuild(&positions[..1])?;
        points.for_each_image_pair_within(*gap, |_, _, offset| *gap = gap.min(offset.norm()))?;
    }
    let radius = gap.map_or(0.5, |gap| 0.49 * gap);
    // A centre on a face, as a slab's often is, would leave no radius at all. There the wall gives way.
    let depths = Cell::depths(lattice, &positions).filter(|&depth| depth > 0.25 * radius);
    Ok(depths.map(|depth| 0.98 * depth).fold(radius, f64::min))
}
