//! The calls that are made between updates.

use super::World;
use super::subjects::Subject;
use crate::checks::stored::Storable;
use std::collections::BTreeMap;
use sweptgrid::nalgebra::Vector3;

#[derive(Debug)]
pub enum Edit<T: Storable, B> {
    Set(u16, B),
    /// Keys that have no body are passed over.
    SetAll(BTreeMap<u16, B>),
    Remove(u16),
    Wake(u16),
    /// The predicate changes its mind about some of the body's pairs, so it is woken.
    Rejoin(u16),
    Clear,
    ShiftOrigin(Vector3<T>),
    Fatten,
}

impl<T: Storable, B: Subject<T>> Edit<T, B> {
    /// Says whether the world took it, or had the key.
    pub fn apply(&self, world: &mut World<T, B>) -> bool {
        self.apply_scaled(world, T::one())
    }

    pub fn apply_scaled(&self, world: &mut World<T, B>, factor: T) -> bool {
        match self {
            Self::Set(key, body) => {
                let names_it = |error: &sweptgrid::Error| {
                    assert!(error.to_string().starts_with(&format!("body {key}: ")), "{error}");
                };
                world.set(*key, body.scaled(factor)).inspect_err(names_it).is_ok()
            }
            Self::SetAll(bodies) => world.set_all(|key, _| bodies.get(&key).map(|body| body.scaled(factor))).is_ok(),
            Self::Remove(key) => {
                let held = world.get(*key).map(B::copy);
                assert_eq!(world.remove(*key), held);
                held.is_some()
            }
            Self::Wake(key) | Self::Rejoin(key) => world.wake(*key),
            Self::Clear => {
                world.clear();
                true
            }
            Self::ShiftOrigin(offset) => B::shift_origin(world, offset * factor).is_ok(),
            Self::Fatten => {
                *world = std::mem::take(world).with_fat_boxes();
                true
            }
        }
    }
}
