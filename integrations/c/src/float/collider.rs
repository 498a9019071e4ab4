//! A body as the library holds it: a rigid body, or a plain box.

use super::Real;
use crate::boundary::status::{Failure, Result, SWG_UNSUPPORTED};
use std::borrow::Borrow;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Aabb, Bounded, Filter, RigidBody};

#[derive(Clone, Copy)]
pub(super) struct PlainBox {
    pub aabb: Aabb<Real>,
    pub velocity: Vector3<Real>,
    pub margin: Real,
    pub filter: Filter,
    pub fixed: bool,
    pub sensor: bool,
}

impl PlainBox {
    #[inline(always)]
    pub fn new(aabb: Aabb<Real>) -> Self {
        Self { aabb, velocity: Vector3::zeros(), margin: 0.0, filter: Filter::ALL, fixed: false, sensor: false }
    }
}

/// One type for both, so that a scene may mix them and the library is compiled once for it.
#[derive(Clone)]
pub(super) enum Collider<R = RigidBody<Real>> {
    Rigid(R),
    Plain(PlainBox),
}

impl Collider {
    pub fn into_rigid(self) -> Result<RigidBody<Real>> {
        match self {
            Self::Rigid(body) => Ok(body),
            Self::Plain(_) => {
                Err(Failure::new(SWG_UNSUPPORTED, "this call needs a shape, which SWG_SHAPE_AABB is not"))
            }
        }
    }

    pub fn translated(&self, offset: Vector3<Real>) -> Self {
        match self {
            Self::Rigid(body) => Self::Rigid(body.translated(offset)),
            Self::Plain(plain) => Self::Plain(PlainBox {
                aabb: Aabb::new(plain.aabb.min() + offset, plain.aabb.max() + offset),
                ..*plain
            }),
        }
    }
}

/// Implements getters by asking the rigid body, or else reading the box.
macro_rules! either {
    ($($method:ident -> $output:ty = |$plain:ident| $value:expr;)*) => {
        $(#[inline(always)]
        fn $method(&self) -> $output {
            match self {
                Self::Rigid(body) => body.borrow().$method(),
                Self::Plain($plain) => $value,
            }
        })*
    };
}

impl<R: Borrow<RigidBody<Real>>> Bounded<Real> for Collider<R> {
    either! {
        aabb -> Aabb<Real> = |plain| plain.aabb;
        velocity -> Vector3<Real> = |plain| if plain.fixed { Vector3::zeros() } else { plain.velocity };
        margin -> Real = |plain| plain.margin;
        filter -> Filter = |plain| plain.filter;
        is_fixed -> bool = |plain| plain.fixed;
        is_sensor -> bool = |plain| plain.sensor;
    }

    #[inline(always)]
    fn as_rigid_body(&self) -> Option<&RigidBody<Real>> {
        if let Self::Rigid(body) = self { Some(body.borrow()) } else { None }
    }
}
