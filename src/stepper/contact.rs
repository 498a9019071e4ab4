//! What a custom collision response sees.

use super::admit::in_range;
use super::particles::frame::View;
use super::response::collision::Collision;
use crate::error::{Fault, Result};
use crate::geometry::{Pair, Scalar, narrow3, widen3};
use core::marker::PhantomData;
use nalgebra::{Point3, Vector3};

/// A collision that is about to happen, with the standard outcome filled in. Arrays hold body `i`
/// and then body `j`.
///
/// A response cannot let bodies pass through each other: if it leaves them closing, that part of
/// their motion is taken away. Filters and sensors are for passing through.
///
/// A sphere that moves along a surface in lasting contact comes here at each tick, as a *hop*: a small
/// bounce with the impulse that the surface has given it since the last. So friction can be applied there.
/// A touch that is too slow to bounce, and the creep of a pile that is about to sleep, don't come here.
#[derive(Debug)]
pub struct Contact<'a, T: Scalar> {
    collision: &'a mut Collision,
    view: &'a View<'a>,
    scalar: PhantomData<T>,
}

impl<'a, T: Scalar> Contact<'a, T> {
    /// Lets `respond` at the collision, and checks what it left.
    pub(super) fn offer(
        collision: &'a mut Collision,
        view: &'a View<'a>,
        respond: &mut impl FnMut(&mut Contact<T>),
    ) -> Result<()> {
        let mut contact = Self { collision, view, scalar: PhantomData };
        respond(&mut contact);
        let Collision { restitution, after, bodies, .. } = *contact.collision;
        let spins = contact.collision.spins()[1];
        Fault::unless((0.0..=1.0).contains(&restitution), "the response's restitution", restitution, "from 0 to 1")
            .map_err(Fault::argument)?;
        (0..2).try_for_each(|k| {
            in_range("the response's velocity", after[k].as_slice())
                .and(in_range("the response's angular velocity", spins[k].as_slice()))
                .map_err(|fault| fault.at(bodies[k] as usize))
        })
    }

    fn in_pair_order<V>(&self, [first, second]: [V; 2]) -> [V; 2] {
        if self.collision.bodies[0] < self.collision.bodies[1] { [first, second] } else { [second, first] }
    }

    /// From the stepper's creation.
    pub fn time(&self) -> f64 {
        self.collision.time
    }

    /// The two bodies.
    pub fn pair(&self) -> Pair {
        self.collision.pair()
    }

    /// Where they touch. In periodic space it is wrapped, as the event's point is.
    pub fn point(&self) -> Point3<T> {
        self.view.point(&self.collision.point)
    }

    /// A unit vector from body `i` to body `j`.
    pub fn normal(&self) -> Vector3<T> {
        narrow3(self.in_pair_order([self.collision.normal, -self.collision.normal])[0])
    }

    /// The index of the triangle that is struck, for a body that is a mesh or a height field.
    pub fn triangles(&self) -> [Option<usize>; 2] {
        self.in_pair_order(self.collision.triangles.indices())
    }

    /// Infinite for a body that isn't dynamic.
    pub fn masses(&self) -> [T; 2] {
        self.in_pair_order(self.collision.masses).map(T::narrow)
    }

    /// The velocities that the bodies come in with. That of an obstacle that turns is the one of its surface at the point.
    pub fn velocities_before(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.before).map(|velocity| narrow3(velocity + self.view.velocity))
    }

    /// The velocities that the bodies will leave with.
    pub fn velocities(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.after).map(|velocity| narrow3(velocity + self.view.velocity))
    }

    /// Sets the velocities that the bodies leave with. One that isn't dynamic keeps its own.
    pub fn set_velocities(&mut self, i: impl Into<Vector3<T>>, j: impl Into<Vector3<T>>) {
        let [first, second] =
            self.in_pair_order([i.into(), j.into()]).map(|velocity| widen3(velocity) - self.view.velocity);
        let collision = &mut *self.collision;
        collision.after = [first, if collision.masses[1].is_finite() { second } else { collision.before[1] }];
        (collision.overridden, collision.grain) = (true, T::default_epsilon().widen());
    }

    /// The spins that the bodies come in with.
    pub fn angular_velocities_before(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.spins()[0]).map(narrow3)
    }

    /// The spins that the bodies will leave with.
    pub fn angular_velocities(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.spins()[1]).map(narrow3)
    }

    /// Sets the spins that the bodies leave with. One that isn't dynamic keeps its own.
    pub fn set_angular_velocities(&mut self, i: impl Into<Vector3<T>>, j: impl Into<Vector3<T>>) {
        self.collision.set_spins(self.in_pair_order([widen3(i.into()), widen3(j.into())]));
    }

    /// All the momentum that body `j` will get, and body `i` lose.
    pub fn whole_impulse(&self) -> Vector3<T> {
        let impulse = self.collision.whole_impulse();
        narrow3(self.in_pair_order([impulse, -impulse])[0])
    }

    /// The smaller of the two bodies' restitutions, unless it has been set.
    pub fn restitution(&self) -> T {
        T::narrow(self.collision.restitution)
    }

    /// Goes back to the standard outcome, guards and friction included, for this restitution.
    pub fn set_restitution(&mut self, restitution: T) {
        self.collision.restitution = restitution.widen();
        self.collision.bounce();
    }
}
