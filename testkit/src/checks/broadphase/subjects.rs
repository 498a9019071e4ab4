//! The types of body that a world may hold. Each is made from a rigid body, which the script edits.

use super::World;
use crate::bodies::rebuilt;
use crate::checks::stored::Storable;
use crate::distance::outward;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{Aabb, Bounded, Filter, Result, RigidBody};

pub trait Subject<T: Storable>: Bounded<T> + Debug + PartialEq + Sync + Serialize + DeserializeOwned {
    fn of(body: &RigidBody<T>) -> Self;

    /// With every length times a power of two.
    fn scaled(&self, factor: T) -> Self;

    /// With `offset` taken off.
    fn shifted(&self, offset: Vector3<T>) -> Self;

    fn shift_origin(world: &mut World<T, Self>, offset: Vector3<T>) -> Result<()>;

    /// Clones `from`, over `onto` if there is one. `None` if the type can't be cloned.
    fn clone_world(from: &World<T, Self>, onto: Option<World<T, Self>>) -> Option<World<T, Self>>;

    fn copy(&self) -> Self {
        self.scaled(T::one())
    }
}

fn cloned<W: Clone>(from: &W, onto: Option<W>) -> Option<W> {
    let Some(mut onto) = onto else { return Some(from.clone()) };
    onto.clone_from(from);
    Some(onto)
}

impl<T: Storable> Subject<T> for RigidBody<T> {
    fn of(body: &Self) -> Self {
        body.clone()
    }

    fn scaled(&self, factor: T) -> Self {
        if factor == T::one() { self.clone() } else { rebuilt(self, factor, self.is_sensor()) }
    }

    fn shifted(&self, offset: Vector3<T>) -> Self {
        self.translated(-offset)
    }

    fn shift_origin(world: &mut World<T, Self>, offset: Vector3<T>) -> Result<()> {
        world.shift_origin(offset)
    }

    fn clone_world(from: &World<T, Self>, onto: Option<World<T, Self>>) -> Option<World<T, Self>> {
        cloned(from, onto)
    }
}

impl<T: Storable> Subject<T> for Aabb<T> {
    /// A half-space becomes a point.
    fn of(body: &RigidBody<T>) -> Self {
        if outward(body).is_some() { Self::new(body.position(), body.position()) } else { body.aabb() }
    }

    fn scaled(&self, factor: T) -> Self {
        Self::new(self.min() * factor, self.max() * factor)
    }

    fn shifted(&self, offset: Vector3<T>) -> Self {
        Self::new(self.min() - offset, self.max() - offset)
    }

    fn shift_origin(world: &mut World<T, Self>, offset: Vector3<T>) -> Result<()> {
        world.shift_origin(offset)
    }

    fn clone_world(from: &World<T, Self>, onto: Option<World<T, Self>>) -> Option<World<T, Self>> {
        cloned(from, onto)
    }
}

/// A caller's own type, which can't be cloned. It keeps its velocity when it is fixed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Own {
    Wrapped(RigidBody<f64>),
    Boxed(Blob),
}

/// A box that starts to swell after a delay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    aabb: Aabb<f64>,
    velocity: [f64; 3],
    swelling: f64,
    delay: f64,
    margin: f64,
    filter: Filter,
    fixed: bool,
    sensor: bool,
}

impl Own {
    fn get<V>(&self, of_rigid: fn(&RigidBody<f64>) -> V, of_blob: impl Fn(&Blob) -> V) -> V {
        match self {
            Self::Wrapped(body) => of_rigid(body),
            Self::Boxed(blob) => of_blob(blob),
        }
    }
}

impl Bounded<f64> for Own {
    fn aabb(&self) -> Aabb<f64> {
        self.get(RigidBody::aabb, |blob| blob.aabb)
    }

    fn aabb_during(&self, dt: f64) -> Aabb<f64> {
        match self {
            Self::Wrapped(body) => body.aabb_during(dt),
            Self::Boxed(blob) if dt <= blob.delay => blob.aabb,
            Self::Boxed(blob) => {
                let swollen = Vector3::repeat(blob.swelling * (dt - blob.delay).min(3.0));
                Aabb::new(blob.aabb.min() - swollen, blob.aabb.max() + swollen)
            }
        }
    }

    fn velocity(&self) -> Vector3<f64> {
        self.get(RigidBody::velocity, |blob| blob.velocity.into())
    }

    fn margin(&self) -> f64 {
        self.get(RigidBody::margin, |blob| blob.margin)
    }

    fn filter(&self) -> Filter {
        self.get(RigidBody::filter, |blob| blob.filter)
    }

    fn is_fixed(&self) -> bool {
        self.get(RigidBody::is_fixed, |blob| blob.fixed)
    }

    fn is_sensor(&self) -> bool {
        self.get(RigidBody::is_sensor, |blob| blob.sensor)
    }

    fn as_rigid_body(&self) -> Option<&RigidBody<f64>> {
        if let Self::Wrapped(body) = self { Some(body) } else { None }
    }
}

impl Subject<f64> for Own {
    /// A half-space or a heavy body is wrapped. In any other, spin becomes swelling, and the less
    /// it bounces the later that starts.
    fn of(body: &RigidBody<f64>) -> Self {
        if outward(body).is_some() || body.mass() != 1.0 {
            return Self::Wrapped(body.clone());
        }
        let (aabb, free) = (body.aabb(), body.clone().dynamic());
        let spins = free.angular_velocity() != Vector3::zeros();
        Self::Boxed(Blob {
            aabb,
            velocity: free.velocity().into(),
            swelling: if spins { 0.2 * (aabb.max() - aabb.min()).amax() } else { 0.0 },
            delay: 4.0 * (1.0 - body.restitution()),
            margin: body.margin(),
            filter: body.filter(),
            fixed: body.is_fixed(),
            sensor: body.is_sensor(),
        })
    }

    fn scaled(&self, factor: f64) -> Self {
        match self {
            Self::Wrapped(body) => Self::Wrapped(body.scaled(factor)),
            Self::Boxed(blob) => Self::Boxed(Blob {
                aabb: blob.aabb.scaled(factor),
                velocity: blob.velocity.map(|speed| speed * factor),
                swelling: blob.swelling * factor,
                margin: blob.margin * factor,
                ..*blob
            }),
        }
    }

    fn shifted(&self, offset: Vector3<f64>) -> Self {
        match self {
            Self::Wrapped(body) => Self::Wrapped(body.shifted(offset)),
            Self::Boxed(blob) => Self::Boxed(Blob { aabb: blob.aabb.shifted(offset), ..*blob }),
        }
    }

    fn shift_origin(world: &mut World<f64, Self>, offset: Vector3<f64>) -> Result<()> {
        world.shift_origin_with(offset, |body| body.shifted(offset))
    }

    fn clone_world(_: &World<f64, Self>, _: Option<World<f64, Self>>) -> Option<World<f64, Self>> {
        None
    }
}

/// Whether the space that the body fills changes within `dt`, as far as it tells.
pub fn moves_within<T: Storable>(body: &impl Bounded<T>, dt: f64) -> bool {
    let changes = match body.as_rigid_body() {
        Some(rigid) => {
            rigid.angular_velocity() != Vector3::zeros() && !matches!(rigid.shape(), sweptgrid::Shape::Sphere { .. })
        }
        None => body.aabb_during(convert(dt)) != body.aabb(),
    };
    changes || body.velocity() != Vector3::zeros()
}
