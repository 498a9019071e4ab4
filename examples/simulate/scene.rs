//! Turns particles into bodies, filling in what a file leaves out.

use crate::film::Film;
use crate::xyz::{Frame, Particle};
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Boundary, PointGrid, Result, RigidBody, Stepper};
use sweptgrid_testkit::fluid::thermal_velocities;

pub struct Scene {
    pub frame: Frame,
    /// The spheres, then a wall at each end of each open axis.
    pub bodies: Vec<RigidBody<f64>>,
    pub radii: Vec<f64>,
    pub low: Vector3<f64>,
    pub high: Vector3<f64>,
    /// In which the fastest sphere flies a typical diameter.
    pub crossing_time: f64,
    /// How long it runs unless told otherwise.
    pub duration: Option<f64>,
}

impl Scene {
    /// A cannonball shatters a crystal.
    pub fn built_in(seed: u64) -> Result<Self> {
        let jitter = thermal_velocities(&[400.0; 4096], seed);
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
            boundary: Boundary::from(sides),
            sides: Some(sides),
        };
        Ok(Self { duration: Some(12.0), ..Self::from_frame(frame, None, seed)? })
    }

    pub fn from_frame(frame: Frame, radius: Option<f64>, seed: u64) -> Result<Self> {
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
        Ok(Self { frame, bodies, radii, low, high, crossing_time: diameter / fastest, duration: None })
    }

    /// Seen along z, with the faster spheres warmer.
    pub fn draw(&self, stepper: &Stepper<f64>, film: &mut Film) {
        let mut spheres: Vec<_> = stepper.bodies().zip(&self.radii).collect();
        spheres.sort_by(|a, b| (a.0.position().z + a.1).total_cmp(&(b.0.position().z + b.1)));
        let typical =
            (spheres.iter().map(|(body, _)| body.velocity().norm_squared()).sum::<f64>() / spheres.len() as f64).sqrt();
        for (body, &radius) in spheres {
            let nearness = (body.position().z + radius - self.low.z) / (self.high.z - self.low.z);
            film.disc(
                body.position().xy().into(),
                radius,
                0.5 * body.velocity().norm() / typical,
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
