//! Turns particles into bodies, filling in what a file leaves out.

use crate::checkpoint::Setting;
use crate::film::Film;
use crate::xyz::{Frame, Particle};
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Boundary, PointGrid, Result, RigidBody, Stepper};
use sweptgrid_testkit::fluid::thermal_velocities;
use sweptgrid_testkit::granular;

/// The spheres are the stepper's first bodies. Then comes a wall at each end of each open axis.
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
    pub fn built_in(physics: Physics) -> Result<Self> {
        let jitter = thermal_velocities(&[400.0; 4096], physics.seed);
        let grain = |k: usize| {
            let position = [k % 32, k / 32 % 32, k / 1024].map(|step| 1.05 * step as f64);
            let position = [position[0] + 23.85, position[1] + 8.0, position[2] + 1.4];
            Particle { species: "A".into(), position, velocity: Some(jitter[k].into()), radius: Some(0.5), mass: None }
        };
        let ball = Particle {
            species: "B".into(),
            position: [20.6, 21.0, 3.0],
            velocity: Some([12.0, 1.0, 0.0]),
            radius: Some(2.8),
            mass: Some(1000.0),
        };
        let sides = [72.0, 48.0, 6.0];
        let frame = Frame {
            particles: (0..4096).map(grain).chain([ball]).collect(),
            boundary: Boundary::new(
                [0.0; 3],
                [Some(sides[0]), (physics.gravity == 0.0).then_some(sides[1]), Some(sides[2])],
            ),
            sides: Some(sides),
        };
        let mut scene = Self::from_frame(frame, physics)?;
        scene.setting.duration = Some(12.0);
        Ok(scene)
    }

    pub fn from_frame(frame: Frame, Physics { radius, seed, gravity, restitution, friction }: Physics) -> Result<Self> {
        let particles = &frame.particles;
        let radius = match radius {
            None if particles.iter().any(|particle| particle.radius.is_none()) => clear_radius(&frame)?,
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
        };
        let mut bodies: Vec<_> = particles.iter().enumerate().map(sphere).collect();

        let diameter =
            Some(2.0 * radii.iter().sum::<f64>() / radii.len() as f64).filter(|&mean| mean > 0.0).unwrap_or(1.0);
        let fastest = Some(bodies.iter().map(|body| body.velocity().norm()).fold(0.0, f64::max))
            .filter(|&speed| speed > 0.0)
            .unwrap_or(1.0);
        let origin = frame.boundary.origin().coords;
        let boxes = bodies.iter().map(|body| {
            (body.aabb().min().coords.add_scalar(-diameter), body.aabb().max().coords.add_scalar(diameter))
        });
        let cell = frame.sides.map(|sides| (origin, origin + Vector3::from(sides)));
        let (mut low, mut high) =
            boxes.chain(cell).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1))).unwrap_or((origin, origin.add_scalar(1.0)));
        for (a, period) in frame.boundary.periods().into_iter().enumerate() {
            match period {
                Some(period) => (low[a], high[a]) = (origin[a], origin[a] + period),
                None => bodies.extend([
                    RigidBody::half_space(low, Vector3::ith(a, 1.0)),
                    RigidBody::half_space(high, Vector3::ith(a, -1.0)),
                ]),
            }
        }
        let setting = Setting {
            species: frame.particles.into_iter().map(|particle| particle.species).collect(),
            origin: origin.into(),
            sides: frame.sides,
            periodic: frame.boundary.periods().map(|period| period.is_some()),
            low: low.into(),
            high: high.into(),
            gravity,
            crossing_time: diameter / fastest,
            // A pile has no collisions to count, so it gets a few times as long as its fall takes.
            duration: (gravity != 0.0).then(|| 5.0 * (2.0 * (high.y - low.y) / gravity.abs()).sqrt()),
        };
        Ok(Self {
            setting,
            stepper: Stepper::builder().periodic(frame.boundary).gravity([0.0, -gravity, 0.0]).build(bodies)?,
        })
    }

    pub fn spheres(&self) -> impl Iterator<Item = RigidBody<f64>> {
        self.stepper.bodies().take(self.setting.species.len())
    }

    /// Of flight, spin and height.
    pub fn energy(&self) -> f64 {
        let bottom = if self.setting.gravity < 0.0 { self.setting.high[1] } else { self.setting.low[1] };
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

    /// What a trajectory's frames have in common.
    pub fn frame(&self) -> Frame {
        let Setting { species, origin, sides, periodic, .. } = &self.setting;
        let periods = [0, 1, 2].map(|a| sides.map(|sides| sides[a]).filter(|_| periodic[a]));
        let particles =
            species.iter().map(|species| Particle { species: species.clone(), ..Particle::default() }).collect();
        Frame { particles, boundary: Boundary::new(*origin, periods), sides: *sides }
    }

    /// Seen along z, with the faster spheres warmer.
    pub fn draw(&self, film: &mut Film) {
        let (low, high) = (self.setting.low[2], self.setting.high[2]);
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

/// A radius at which no two particles quite touch.
fn clear_radius(frame: &Frame) -> Result<f64> {
    let positions: Vec<_> = frame.particles.iter().map(|particle| particle.position).collect();
    let mut points = PointGrid::periodic(f64::MIN_POSITIVE, frame.boundary)?;
    points.rebuild(&positions)?;
    let gaps = positions
        .iter()
        .filter_map(|&position| points.nearest(position, f64::INFINITY, |hit| hit.distance_squared > 0.0));
    let radius = gaps.map(|hit| 0.49 * hit.distance_squared.sqrt()).reduce(f64::min).unwrap_or(0.5);
    println!("the file gives no radius, so it is {radius:.6}, just clear of the closest pair; --radius sets another");
    Ok(radius)
}
