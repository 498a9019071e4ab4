//! The copy of the caller's bodies that a grid or a sweep works from.
//!
//! A grid keeps it for its queries, so that C has no pointer to keep alive. Copying a whole body costs about as much
//! as sorting it, so bare boxes and spheres are kept in a fifth of the bytes.

use super::Real;
use super::collider::{Collider, PlainBox};
use super::columns::Columns;
use super::values::swgf_vec3;
use crate::boundary::status::Result;
use rayon::prelude::*;
use std::borrow::Cow;
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use sweptgrid::{Aabb, RigidBody};

/// Below this many bodies, the library keeps its own work on the calling thread too.
const WORTH_SHARING: usize = 40_000;
const CHUNK: usize = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Sphere {
    position: swgf_vec3,
    radius: Real,
    velocity: swgf_vec3,
}

impl Sphere {
    #[inline(always)]
    pub fn body(&self) -> RigidBody<Real> {
        RigidBody::sphere(self.position, self.radius).with_velocity(self.velocity)
    }
}

pub(super) enum Store {
    Boxes(Vec<Aabb<Real>>),
    Spheres(Vec<Sphere>),
    Colliders { colliders: Vec<Collider>, shares_geometry: bool },
}

impl Default for Store {
    fn default() -> Self {
        Self::Boxes(Vec::new())
    }
}

/// Evaluates `$call` with the number of bodies and a closure that gives each, in the store's own type.
macro_rules! with_bodies {
    ($store:expr, |$len:ident, $body:ident| $call:expr) => {
        match $store {
            Store::Boxes(boxes) => {
                let ($len, $body) = (boxes.len(), |at: usize| &boxes[at]);
                $call
            }
            Store::Spheres(spheres) => {
                let ($len, $body) = (spheres.len(), |at: usize| spheres[at].body());
                $call
            }
            Store::Colliders { colliders, .. } => {
                let ($len, $body) = (colliders.len(), |at: usize| &colliders[at]);
                $call
            }
        }
    };
}
pub(super) use with_bodies;

impl Store {
    /// Replaces the contents, in the same memory if they are of the same form.
    pub fn load(&mut self, columns: &Columns) -> Result {
        if let Some([mins, maxs]) = columns.bare_boxes() {
            let mut boxes = if let Self::Boxes(boxes) = take(self) { boxes } else { Vec::new() };
            boxes.resize(columns.count, Aabb::new([0.0; 3], [0.0; 3]));
            refill(&mut boxes, move |at, place| {
                *place = Aabb::new(mins.get(at), maxs.get(at));
                Ok(())
            })?;
            *self = Self::Boxes(boxes);
        } else if let Some((positions, radii)) = columns.bare_spheres() {
            let mut spheres = if let Self::Spheres(spheres) = take(self) { spheres } else { Vec::new() };
            let velocities = columns.velocities;
            spheres.resize(columns.count, Sphere::default());
            refill(&mut spheres, move |at, place| {
                let velocity = velocities.map_or_else(swgf_vec3::default, |velocities| velocities.get(at));
                *place = Sphere { position: positions.get(at), radius: radii.get(at), velocity };
                Ok(())
            })?;
            *self = Self::Spheres(spheres);
        } else {
            self.load_whole(columns)?;
        }
        Ok(())
    }

    /// The same, always as whole bodies.
    pub fn load_whole(&mut self, columns: &Columns) -> Result<&[Collider]> {
        let mut colliders = if let Self::Colliders { colliders, .. } = take(self) { colliders } else { Vec::new() };
        let shares_geometry = AtomicBool::new(false);
        colliders.resize_with(columns.count, Collider::default);
        refill(&mut colliders, |at, place| {
            columns.write(at, place)?;
            if place.shares_geometry() && !shares_geometry.load(Relaxed) {
                shares_geometry.store(true, Relaxed);
            }
            Ok(())
        })?;
        *self = Self::Colliders { colliders, shares_geometry: shares_geometry.into_inner() };
        let Self::Colliders { colliders, .. } = self else { unreachable!("it was just set") };
        Ok(colliders)
    }

    /// For a store that is only kept for its memory.
    pub fn release_geometries(&mut self) {
        if let Self::Colliders { colliders, shares_geometry: true } = self {
            colliders.clear();
        }
    }

    /// One type whatever the form, so that queries are compiled once.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Collider<Cow<'_, RigidBody<Real>>> {
        match self {
            Self::Boxes(boxes) => Collider::Plain(PlainBox::new(boxes[at])),
            Self::Spheres(spheres) => Collider::Rigid(Cow::Owned(spheres[at].body())),
            Self::Colliders { colliders, .. } => match &colliders[at] {
                Collider::Rigid(body) => Collider::Rigid(Cow::Borrowed(body)),
                Collider::Plain(plain) => Collider::Plain(*plain),
            },
        }
    }
}

/// An error names the first bad row, on any number of threads.
fn refill<V: Send>(rows: &mut [V], write: impl Fn(usize, &mut V) -> Result + Sync) -> Result {
    let fill = |(chunk, rows): (usize, &mut [V])| {
        for (at, place) in (chunk * CHUNK..).zip(rows) {
            if let Err(failure) = write(at, place) {
                return Some(failure.of_body(at as u64));
            }
        }
        None
    };
    let failure = if rows.len() >= WORTH_SHARING && rayon::current_num_threads() > 1 {
        rows.par_chunks_mut(CHUNK).enumerate().find_map_first(fill)
    } else {
        rows.chunks_mut(CHUNK).enumerate().find_map(fill)
    };
    failure.map_or(Ok(()), Err)
}
