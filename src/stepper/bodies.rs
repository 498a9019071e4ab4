//! Reading and editing the stepper's bodies.

use super::admit::{check, definition, needs_template};
use super::particles::state::{Particle, Role};
use super::stepper::Stepper;
use crate::error::{BodyName, Error, Fault, Result, check_count};
use crate::geometry::{RigidBody, Scalar, narrow3, widen3};
use crate::support::math::Vec3;
use nalgebra::{Point3, Vector3};

impl<T: Scalar> Stepper<T> {
    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.engine.particles.len()
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The body with this index, as it is at [`time`](Self::time). A sphere keeps the rotation and
    /// the spin that it was given.
    pub fn body(&self, index: usize) -> Option<RigidBody<T>> {
        let particles = &self.engine.particles;
        particles.contains(index).then_some(())?;
        let body = self.templates.get(&index).cloned().unwrap_or_else(|| {
            let Particle { mass, restitution, sensor, .. } = particles.records[index];
            let sphere = RigidBody::sphere([T::NIL; 3], T::narrow(particles.radii[index])).with_mass(T::narrow(mass));
            let sphere =
                sphere.with_restitution(T::narrow(restitution)).with_filter(particles.tag(index as u32).filter);
            if sensor { sphere.sensor() } else { sphere }
        });
        let present = particles.present(index as u32);
        let velocity: [T; 3] = narrow3(present.velocity());
        Some(body.with_position(particles.periods.wrap_as::<T>(present.position())).with_velocity(velocity))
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
            .map(|sphere| (particles.records[sphere as usize].mass, particles.present(sphere).velocity()))
    }

    /// Of the dynamic spheres' motion, spin aside. It visits every body.
    pub fn kinetic_energy(&self) -> f64 {
        self.masses_and_velocities().map(|(mass, velocity)| 0.5 * mass * velocity.norm_squared()).sum()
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
        check(&body, index, &self.engine.particles.periods)?;
        self.engine.add(definition(&body));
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

    /// Sets the velocity of a dynamic or kinematic body.
    ///
    /// # Errors
    /// If there is no such body, it is fixed, or the velocity is bad.
    pub fn set_velocity(&mut self, index: usize, velocity: impl Into<Vector3<T>>) -> Result<()> {
        let velocity = velocity.into();
        let (body, wide) = (self.existing(index)?.with_velocity(velocity), widen3(velocity));
        check(&body, index, &self.engine.particles.periods)?;
        Fault::unless(body.velocity() == velocity, "velocity", wide[wide.iamax()], "zero for a fixed body")
            .map_err(|fault| fault.at(index))?;
        self.engine.redirect(index as u32, None, Some(wide));
        Ok(())
    }

    /// Moves a body at once, through anything. The sensors that it thereby enters and leaves have
    /// their events at the start of the next run.
    ///
    /// # Errors
    /// If there is no such body, or the position is bad.
    pub fn teleport(&mut self, index: usize, position: impl Into<Point3<T>>) -> Result<()> {
        let body = self.existing(index)?.with_position(position);
        check(&body, index, &self.engine.particles.periods)?;
        self.engine.redirect(index as u32, Some(widen3(body.position())), None);
        Ok(())
    }

    fn existing(&self, index: usize) -> Result<RigidBody<T>> {
        self.body(index).ok_or(Error::UnknownBody { body: BodyName::Index(index) })
    }
}
