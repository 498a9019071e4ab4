//! A body as the library holds it: a rigid body, or a plain box.

use super::Real;
use crate::boundary::status::{Failure, Result, SWG_UNSUPPORTED};
use crate::boundary::types::SWG_NONE;
use std::borrow::Borrow;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Aabb, Bounded, Filter, RigidBody, Shape};

/// It has no padding and no `Filter`, so that it is moved field by field and not through memory.
#[derive(Clone, Copy)]
pub(super) struct PlainBox {
    pub aabb: Aabb<Real>,
    pub velocity: Vector3<Real>,
    pub margin: Real,
    pub layers: u64,
    pub meets: u64,
    pub owner: u32,
    pub fixed: u16,
    pub sensor: u16,
}

impl PlainBox {
    #[inline(always)]
    pub fn new(aabb: Aabb<Real>) -> Self {
        let (layers, meets) = (u64::MAX, u64::MAX);
        Self { aabb, velocity: Vector3::zeros(), margin: 0.0, layers, meets, owner: SWG_NONE, fixed: 0, sensor: 0 }
    }
}

#[inline(always)]
pub(super) fn filter_of(layers: u64, meets: u64, owner: u32) -> Filter {
    let filter = Filter::new(layers, meets);
    if owner == SWG_NONE { filter } else { filter.part_of(owner) }
}

/// One type for both, so that a scene may mix them and the library is compiled once for it.
#[derive(Clone)]
pub(super) enum Collider<R = RigidBody<Real>> {
    Rigid(R),
    Plain(PlainBox),
}

impl Default for Collider {
    #[inline(always)]
    fn default() -> Self {
        Self::Plain(PlainBox::new(Aabb::new([0.0; 3], [0.0; 3])))
    }
}

impl Collider {
    /// Whether it may keep a geometry alive.
    #[inline(always)]
    pub fn shares_geometry(&self) -> bool {
        self.as_rigid_body().is_some_and(|body| {
            matches!(
                body.shape(),
                Shape::Hull { .. } | Shape::Custom { .. } | Shape::Mesh { .. } | Shape::HeightField { .. }
            )
        })
    }

    pub fn into_rigid(self) -> Result<RigidBody<Real>> {
        match self {
            Self::Rigid(body) => Ok(body),
            Self::Plain(_) => {
                Err(Failure::new(SWG_UNSUPPORTED, "this call needs a shape, which SWG_SHAPE_AABB is not"))
            }
        }
    }
}

impl Bounded<Real> for PlainBox {
    #[inline(always)]
    fn aabb(&self) -> Aabb<Real> {
        self.aabb
    }

    #[inline(always)]
    fn velocity(&self) -> Vector3<Real> {
        if self.is_fixed() { Vector3::zeros() } else { self.velocity }
    }

    #[inline(always)]
    fn margin(&self) -> Real {
        self.margin
    }

    #[inline(always)]
    fn filter(&self) -> Filter {
        filter_of(self.layers, self.meets, self.owner)
    }

    #[inline(always)]
    fn is_fixed(&self) -> bool {
        self.fixed != 0
    }

    #[inline(always)]
    fn is_sensor(&self) -> bool {
        self.sensor != 0
    }
}

/// Implements getters by asking whichever it is.
macro_rules! either {
    ($($method:ident: $output:ty),*) => {
        $(#[inline(always)]
        fn $method(&self) -> $output {
            match self {
                Self::Rigid(body) => body.borrow().$method(),
                Self::Plain(plain) => plain.$method(),
            }
        })*
    };
}

impl<R: Borrow<RigidBody<Real>>> Bounded<Real> for Collider<R> {
    either!(aabb: Aabb<Real>, velocity: Vector3<Real>, margin: Real, filter: Filter, is_fixed: bool, is_sensor: bool);

    #[inline(always)]
    fn as_rigid_body(&self) -> Option<&RigidBody<Real>> {
        if let Self::Rigid(body) = self { Some(body.borrow()) } else { None }
    }
}
