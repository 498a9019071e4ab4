//! What a custom collision response sees.

use super::admit::in_range;
use super::response::Collision;
use crate::error::{Fault, Result};
use crate::geometry::{Pair, Periods, Scalar, narrow3, widen3};
use core::marker::PhantomData;
use nalgebra::{Point3, Vector3};

/// A collision that is about to happen, with the standard outcome filled in. Arrays hold body `i`
/// and then body `j`.
///
/// A response cannot let bodies pass through each other: if it leaves them closing, that part of
/// their motion is taken away. Filters and sensors are for passing through.
#[derive(Debug)]
pub struct Contact<'a, T: Scalar> {
    collision: &'a mut Collision,
    periods: &'a Periods,
    scalar: PhantomData<T>,
}

impl<'a, T: Scalar> Contact<'a, T> {
    /// Lets `respond` at the collision, and checks what it left.
    pub(super) fn offer(
        collision: &'a mut Collision,
        periods: &'a Periods,
        respond: &mut impl FnMut(&mut Contact<T>),
    ) -> Result<()> {
        let mut contact = Self { collision, periods, scalar: PhantomData };
        respond(&mut contact);
        let Collision { restitution, after, bodies, .. } = *contact.collision;
        Fault::unless((0.0..=1.0).contains(&restitution), "the response's restitution", restitution, "from 0 to 1")
            .map_err(Fault::argument)?;
        (0..2).try_for_each(|k| {
            in_range("the response's velocity", after[k].as_slice()).map_err(|fault| fault.at(bodies[k] as usize))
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
        self.periods.wrap_as(self.collision.point).into()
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

    /// The velocities that the bodies come in with.
    pub fn velocities_before(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.before).map(narrow3)
    }

    /// The velocities that the bodies will leave with.
    pub fn velocities(&self) -> [Vector3<T>; 2] {
        self.in_pair_order(self.collision.after).map(narrow3)
    }

    /// Sets the velocities that the bodies leave with. One that isn't dynamic keeps its own.
    pub fn set_velocities(&mut self, i: impl Into<Vector3<T>>, j: impl Into<Vector3<T>>) {
        let [first, second] = self.in_pair_order([widen3(i.into()), widen3(j.into())]);
        let collision = &mut *self.collision;
        collision.after = [first, if collision.masses[1].is_finite() { second } else { collision.before[1] }];
        collision.overridden = true;
    }

    /// The smaller of the two bodies' restitutions, unless it has been set.
    pub fn restitution(&self) -> T {
        T::narrow(self.collision.restitution)
    }

    /// Goes back to the standard outcome, guards included, for this restitution.
    pub fn set_restitution(&mut self, restitution: T) {
        self.collision.restitution = restitution.widen();
        self.collision.bounce();
    }
}
