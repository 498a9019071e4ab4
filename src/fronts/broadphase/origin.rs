//! Moving the origin of a large world.

use super::broad_phase::BroadPhase;
use crate::error::{Fault, Result};
use crate::geometry::{Aabb, Bounded, Scalar};
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;
use nalgebra::Vector3;

impl<K: Copy + Ord + Hash + Debug, T: Scalar> BroadPhase<K, T> {
    /// Makes the point at `offset` the origin, by taking it off every position.
    ///
    /// Pairs, their ids and what is inside each sensor are kept, and triangles that share a vertex
    /// still do. Every body is awake for the next update, which begins or ends the few pairs that
    /// rounding has changed.
    ///
    /// # Errors
    /// If the offset isn't finite, or takes a body out of range. Nothing is moved then.
    pub fn shift_origin(&mut self, offset: impl Into<Vector3<T>>) -> Result<()> {
        let offset = offset.into();
        self.shift_origin_with(offset, |body| body.translated(-offset))
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar> BroadPhase<K, T, Aabb<T>> {
    /// The same for plain boxes.
    ///
    /// # Errors
    /// If the offset isn't finite, or takes a box out of range. Nothing is moved then.
    pub fn shift_origin(&mut self, offset: impl Into<Vector3<T>>) -> Result<()> {
        let offset = offset.into();
        self.shift_origin_with(offset, |aabb| Aabb::new(aabb.min() - offset, aabb.max() - offset))
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Like [`shift_origin`](BroadPhase::shift_origin), for your own type. `shifted` gives each body
    /// with `offset` taken off, as [`translated`](crate::RigidBody::translated) does with its negative.
    ///
    /// # Errors
    /// If the offset isn't finite, or a new body is bad. Nothing is moved then.
    pub fn shift_origin_with(&mut self, offset: impl Into<Vector3<T>>, mut shifted: impl FnMut(&B) -> B) -> Result<()> {
        let offset = offset.into();
        let finite = |x: &T| Fault::unless(x.is_finite(), "the offset", x.widen(), "finite");
        offset.iter().try_for_each(finite).map_err(Fault::argument)?;
        let checked = self.bodies.iter().map(|(slot, body)| {
            let (body, fat) = (shifted(body), self.fat_box_at(slot));
            let fat = fat.map(|fat| Aabb::new(fat.min() - offset, fat.max() - offset));
            Self::check(self.bodies.keys[slot], &body).map(|()| (slot, body, fat))
        });
        let bodies = checked.collect::<Result<Vec<_>>>()?;
        self.reset_proxies(self.proxies.pairing);
        for (slot, body, fat) in bodies {
            self.sensors.count(slot, self.bodies.get(slot).is_sensor(), body.is_sensor());
            *self.bodies.value_mut(slot) = Some(body);
            self.changed.insert(slot);
            self.refile(slot, fat);
        }
        self.proxies.end_load();
        self.sensors.watches.iter_mut().for_each(|watch| watch.point -= offset);
        self.sensors.unread.iter_mut().for_each(|event| event.point -= offset);
        Ok(())
    }
}
