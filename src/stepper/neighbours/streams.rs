//! Spheres that go in several streams, each with comoving coordinates of its own.
//!
//! A box is kept in the coordinates in which its sphere is slowest, and all share one grid. A sphere searches it again
//! in the coordinates of each other stream whose boxes it comes near. So no choice of streams can lose a pair. Streams
//! are for open space, with every obstacle fixed and indexed.

use super::comoving::Comoving;
use crate::geometry::Aabb;
use crate::stepper::particles::flight::Flight;
use crate::support::buffer;
use alloc::vec::Vec;

/// Empty unless there are two or more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Streams {
    /// Each with the bounds of all the boxes that it has had.
    all: Vec<(Comoving, Option<Aabb<f64>>)>,
    /// By body.
    of: Vec<u8>,
}

impl Streams {
    pub fn new(coordinates: &[Comoving]) -> Self {
        let several = coordinates.iter().filter(|_| coordinates.len() > 1);
        Self { all: several.map(|&comoving| (comoving, None)).collect(), of: Vec::new() }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn make_room(&mut self, bodies: usize) {
        if !self.is_empty() {
            buffer::resize(&mut self.of, bodies, 0);
        }
    }

    pub fn coordinates(&self) -> impl Iterator<Item = &Comoving> {
        self.all.iter().map(|(comoving, _)| comoving)
    }

    /// Those of the sphere's box.
    #[inline(always)]
    pub fn coordinates_of(&self, sphere: u32) -> Option<&Comoving> {
        self.of.get(sphere as usize).map(|&stream| &self.all[usize::from(stream)].0)
    }

    #[inline(always)]
    pub fn are_alike(&self, [a, b]: [u32; 2]) -> bool {
        self.of.get(a as usize) == self.of.get(b as usize)
    }

    /// For a sphere that is about to take a box.
    pub fn assign(&mut self, sphere: u32, present: &Flight) {
        let speeds = self.coordinates().map(|comoving| comoving.peculiar_speed(present));
        self.of[sphere as usize] = (0..).zip(speeds).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(stream, _)| stream);
    }

    pub fn note_box(&mut self, sphere: u32, aabb: &Aabb<f64>) {
        let bounds = &mut self.all[usize::from(self.of[sphere as usize])].1;
        *bounds = Some(bounds.map_or(*aabb, |bounds| bounds.union(aabb)));
    }

    /// The other streams whose boxes the sphere may overlap, with the box that `cover` gives it in their coordinates.
    pub fn near(
        &self,
        sphere: u32,
        cover: impl Fn(&Comoving) -> Aabb<f64>,
    ) -> impl Iterator<Item = (&Comoving, Aabb<f64>)> {
        let others = (0..).zip(&self.all).filter(move |&(stream, _)| stream != self.of[sphere as usize]);
        others.filter_map(move |(_, (comoving, bounds))| {
            let aabb = cover(comoving);
            bounds.as_ref()?.overlaps(&aabb).then_some((comoving, aabb))
        })
    }
}
