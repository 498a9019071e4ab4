//! Reading and editing the stepper's bodies.

use super::admit::{check, definition, needs_template};
use super::particles::particle::Role;
use super::stepper::Stepper;
use crate::error::{BodyName, Error, Fault, Result, check_count};
use crate::geometry::{RigidBody, Scalar, narrow3, widen3};
use crate::support::math::Vec3;
use nalgebra::{Point3, Quaternion, UnitQuaternion, Vector3};

impl<T: Scalar> Stepper<T> {
    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.engine.particles.len()
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The body with this index, as it is at [`time`](Self::time). Spheres keep the rotation that they
    /// were given until there is a rough body. From then on they turn with their spins.
    pub fn body(&self, index: usize) -> Option<RigidBody<T>> {
        let (particles, at) = (&self.engine.particles, index as u32);
        let mut body = particles.contains(index).then(|| self.template(at))?;
        if particles.role(at) == Role::Sphere && particles.growth_rate != 0.0 {
            body = body.with_radius(T::narrow(particles.radius(at)));
        }
        if !particles.is_as_given(at) || body.angular_velocity() != Vector3::zeros() || particles.is_bound(at) {
            let spin = particles.spin_at(at, particles.now);
            if spin.turn != UnitQuaternion::identity() {
                let rotation = spin.turn.into_inner() * Quaternion::from(body.rotation().coords.map(T::widen));
                body.set_rotation(UnitQuaternion::new_unchecked(rotation.coords.map(T::narrow).into()));
            }
            body.set_angular_velocity(narrow3::<T, Vector3<T>>(spin.velocity));
            // A dynamic sphere spins about its centre.
            if particles.role(at) == Role::Sphere && body.spins() {
                body.set_own_pivot(Vector3::zeros());
            }
        }
        let [position, velocity] = particles.in_world(at);
        let velocity: [T; 3] = narrow3(velocity);
        Some(body.with_position(particles.periods.wrap_for_caller::<T>(position)).with_velocity(velocity))
    }

    /// The body as it was given, but for the position and motion of a plain sphere.
    pub(crate) fn template(&self, body: u32) -> RigidBody<T> {
        self.templates.get(&(body as usize)).cloned().unwrap_or_else(|| {
            let (particles, particle) = (&self.engine.particles, &self.engine.particles.records[body as usize]);
            let sphere = RigidBody::sphere([T::NIL; 3], T::narrow(particles.radii[body as usize]))
                .with_mass(T::narrow(particle.mass))
                .with_restitution(T::narrow(particle.restitution))
                .with_filter(particles.tag(body).filter)
                .with_material(particles.material(body).map(T::narrow));
            if particle.is_sensor() { sphere.sensor() } else { sphere }
        })
    }

    /// The indices in use, in order.
    pub fn indices(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.engine.particles.index_end()).filter(|&index| self.engine.particles.contains(index))
    }

    /// The bodies in the order of their [`indices`](Self::indices), which is the order given, as
    /// they are at [`time`](Self::time).
    pub fn bodies(&self) -> impl Iterator<Item = RigidBody<T>> + Clone + '_ {
        self.indices().filter_map(|index| self.body(index))
    }

    fn masses_and_velocities(&self) -> impl Iterator<Item = (f64, Vec3)> {
        let particles = &self.engine.particles;
        particles
            .with_role(Role::Sphere)
            .map(|sphere| (particles.records[sphere as usize].mass, particles.in_world(sphere)[1]))
    }

    /// Of the dynamic spheres' motion, spin aside. It visits every body.
    pub fn kinetic_energy(&self) -> f64 {
        self.masses_and_velocities().map(|(mass, velocity)| 0.5 * mass * velocity.norm_squared()).sum()
    }

    /// Of the dynamic spheres' spins, as solid and uniform. It visits every body.
    pub fn rotational_energy(&self) -> f64 {
        let particles = &self.engine.particles;
        let energy = |sphere: u32| {
            let rim = particles.angular_velocity(sphere) * particles.radius(sphere);
            0.2 * particles.records[sphere as usize].mass * rim.norm_squared()
        };
        particles.with_role(Role::Sphere).map(energy).sum::<f64>() + 0.0
    }

    /// Where the body would be had it never been wrapped into the periodic box: the position that it was given or
    /// last teleported to, plus all that it has moved since.
    pub fn unwrapped_position(&self, index: usize) -> Option<Point3<f64>> {
        let particles = &self.engine.particles;
        particles.contains(index).then(|| particles.unwrapped_position(index as u32).into())
    }

    /// Of the dynamic spheres. It visits every body.
    pub fn momentum(&self) -> Vector3<f64> {
        self.masses_and_velocities().map(|(mass, velocity)| velocity * mass).sum()
    }

    /// Adds a body and gives its index, which may be that of one removed earlier.
    ///
    /// # Errors
    /// As for [`StepperBuilder::build`](crate::StepperBuilder::build).
    pub fn add(&mut self, body: RigidBody<T>) -> Result<usize> {
        let index = self.engine.particles.vacancy();
        check_count(index + 1)?;
        check(&body, index, &self.engine.particles)?;
        self.engine.add(definition(&body, &self.engine.particles.periods));
        if needs_template(&body) {
            self.templates.insert(index, body);
        }
        Ok(index)
    }

    /// Takes a body out and gives it back. No other index shifts, and no sensor is told.
    pub fn remove(&mut self, index: usize) -> Option<RigidBody<T>> {
        let body = self.body(index)?;
        self.engine.remove(index as u32);
        self.templates.remove(&index);
        Some(body)
    }

    /// Sets the spin of a dynamic sphere, or of a kinematic body about its pivot.
    ///
    /// # Errors
    /// If there is no such body, it is fixed, or the spin is bad.
    pub fn set_angular_velocity(&mut self, index: usize, angular_velocity: impl Into<Vector3<T>>) -> Result<()> {
        let spin = angular_velocity.into();
        let (body, wide) = (self.existing(index)?.with_angular_velocity(spin), widen3(spin));
        check(&body, index, &self.engine.particles)?;
        Fault::unless(body.angular_velocity() == spin, "angular velocity", wide[wide.iamax()], "zero for a fixed body")
            .map_err(|fault| fault.at(index))?;
        self.engine.redirect(index as u32, None, None, Some(wide));
        Ok(())
    }

    /// Sets the velocity of a dynamic or kinematic body. For an obstacle that is steered again and again, this and
    /// [`set_angular_velocity`](Self::set_angular_velocity) cost time only for the spheres that are near it.
    ///
    /// # Errors
    /// If there is no such body, it is fixed, or the velocity is bad.
    pub fn set_velocity(&mut self, index: usize, velocity: impl Into<Vector3<T>>) -> Result<()> {
        let velocity = velocity.into();
        let (body, wide) = (self.existing(index)?.with_velocity(velocity), widen3(velocity));
        check(&body, index, &self.engine.particles)?;
        Fault::unless(body.velocity() == velocity, "velocity", wide[wide.iamax()], "zero for a fixed body")
            .map_err(|fault| fault.at(index))?;
        self.engine.redirect(index as u32, None, Some(wide), None);
        Ok(())
    }

    /// Moves a body at once, through anything. The sensors that it thereby enters and leaves have
    /// their events at the start of the next run.
    ///
    /// # Errors
    /// If there is no such body, or the position is bad.
    pub fn teleport(&mut self, index: usize, position: impl Into<Point3<T>>) -> Result<()> {
        let body = self.existing(index)?.with_position(position);
        check(&body, index, &self.engine.particles)?;
        self.engine.redirect(index as u32, Some(widen3(body.position())), None, None);
        Ok(())
    }

    fn existing(&self, index: usize) -> Result<RigidBody<T>> {
        self.body(index).ok_or(Error::UnknownBody { body: BodyName::Index(index) })
    }
}
