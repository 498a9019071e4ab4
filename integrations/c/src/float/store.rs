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
    Colliders(Vec<Collider>),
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
            Store::Colliders(colliders) => {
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
        let (old, count) = (std::mem::take(self), columns.count);
        *self = if let Some([mins, maxs]) = columns.bare_boxes() {
            let boxes = if let Self::Boxes(boxes) = old { boxes } else { Vec::new() };
            Self::Boxes(refill(boxes, count, |at| Ok(Aabb::new(mins.get(at), maxs.get(at))))?)
        } else if let Some((positions, radii)) = columns.bare_spheres() {
            let spheres = if let Self::Spheres(spheres) = old { spheres } else { Vec::new() };
            Self::Spheres(refill(spheres, count, |at| {
                let velocity = columns.velocities.map_or_else(swgf_vec3::default, |velocities| velocities.get(at));
                Ok(Sphere { position: positions.get(at), radius: radii.get(at), velocity })
            })?)
        } else {
            let colliders = if let Self::Colliders(colliders) = old { colliders } else { Vec::new() };
            Self::Colliders(load_colliders(colliders, columns)?)
        };
        Ok(())
    }

    /// For a store that is only kept for its memory.
    pub fn release_geometries(&mut self) {
        if let Self::Colliders(colliders) = self {
            colliders.clear();
        }
    }

    /// One type whatever the form, so that queries are compiled once.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Collider<Cow<'_, RigidBody<Real>>> {
        match self {
            Self::Boxes(boxes) => Collider::Plain(PlainBox::new(boxes[at])),
            Self::Spheres(spheres) => Collider::Rigid(Cow::Owned(spheres[at].body())),
            Self::Colliders(colliders) => match &colliders[at] {
                Collider::Rigid(body) => Collider::Rigid(Cow::Borrowed(body)),
                Collider::Plain(plain) => Collider::Plain(*plain),
            },
        }
    }
}

pub(super) fn load_colliders(memory: Vec<Collider>, columns: &Columns) -> Result<Vec<Collider>> {
    refill(memory, columns.count, |at| columns.collider(at))
}

/// An error names the first bad row, on any number of threads.
fn refill<V: Clone + Send>(mut rows: Vec<V>, count: usize, row: impl Fn(usize) -> Result<V> + Sync) -> Result<Vec<V>> {
    if count == 0 {
        rows.clear();
        return Ok(rows);
    }
    let row = |at: usize| row(at).map_err(|failure| failure.of_body(at as u64));
    rows.resize(count, row(0)?);
    let fill = |(chunk, rows): (usize, &mut [V])| {
        (chunk * CHUNK..).zip(rows).find_map(|(at, place)| row(at).map(|value| *place = value).err())
    };
    let failure = if count >= WORTH_SHARING && rayon::current_num_threads() > 1 {
        rows.par_chunks_mut(CHUNK).enumerate().find_map_first(fill)
    } else {
        rows.chunks_mut(CHUNK).enumerate().find_map(fill)
    };
    failure.map_or(Ok(rows), Err)
}
