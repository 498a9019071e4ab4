//! The boxes of many bodies: a table for each size, and periodic images.

use super::candidates::Candidates;
use super::state::{Image, World};
use super::table::{Slot, Table};
use crate::geometry::{Aabb, Periods};
use crate::support::math::{floor_to_int, max};
use crate::support::simd::dispatch;
use crate::support::{buffer, simd};
use alloc::vec::Vec;
use fearless_simd::Simd;

#[derive(Clone, Copy, Debug)]
struct Place {
    slot: Slot,
    class: i16,
}

#[derive(Clone, Debug)]
pub(super) struct Space {
    /// Class `k` holds sizes up to `unit * 4^k`. No table is empty.
    tables: Vec<(i16, Table)>,
    unit: f64,
    /// By body.
    places: Vec<Option<Place>>,
    /// Holds every box.
    bounds: Aabb<f64>,
    /// Whether it is searched so seldom that it should save memory.
    compact: bool,
}

impl Space {
    /// Sizes from half to twice the `typical` one share a table.
    pub fn new(typical: f64) -> Self {
        Self {
            tables: Vec::new(),
            unit: 2.0 * max(typical, 1e-100),
            places: Vec::new(),
            bounds: Aabb::empty(),
            compact: false,
        }
    }

    pub fn emptied(&self, compact: bool) -> Self {
        Self {
            tables: Vec::new(),
            places: alloc::vec![None; self.places.len()],
            bounds: Aabb::empty(),
            compact,
            ..*self
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    pub fn make_room(&mut self, bodies: usize) {
        if bodies > self.places.len() {
            buffer::resize(&mut self.places, bodies, None);
        }
    }

    /// Adds or moves a body's box. `size` should change only when the kind of box does.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, simd: S, world: &World, body: u32, aabb: &Aabb<f64>, size: f64) {
        // Boxes far smaller than the typical one gain nothing from a table of their own.
        let class = ((((size / self.unit).to_bits() >> 52) as i16 - 1021) >> 1).max(-3);
        let old = self.places[body as usize].filter(|place| place.class == class);
        if old.is_none() {
            self.remove(world, body);
        }
        let at = self.tables.iter().position(|(known, _)| *known == class).unwrap_or_else(|| self.open(class));
        let slot = self.tables[at].1.put(simd, body, aabb, old.map(|place| place.slot));
        self.places[body as usize] = Some(Place { slot, class });
        if !self.bounds.contains(aabb) {
            self.bounds = self.bounds.union(aabb);
        }
        if self.tables[at].1.is_due() {
            self.refit(world, at);
        }
    }

    #[inline(never)]
    pub fn remove(&mut self, world: &World, body: u32) {
        let Some(place) = self.places.get_mut(body as usize).and_then(Option::take) else { return };
        let Some(at) = self.tables.iter().position(|(class, _)| *class == place.class) else { return };
        self.tables[at].1.remove(place.slot);
        if self.tables[at].1.len == 0 {
            self.tables.remove(at);
        } else if self.tables[at].1.is_due() {
            self.refit(world, at);
        }
    }

    #[cold]
    fn open(&mut self, class: i16) -> usize {
        self.tables.push((class, Table::fitted(self.size_of(class), false, &[], &|_| Aabb::empty())));
        self.tables.len() - 1
    }

    fn size_of(&self, class: i16) -> f64 {
        libm::scalbn(self.unit, 2 * i32::from(class))
    }

    #[inline(never)]
    fn refit(&mut self, world: &World, at: usize) {
        let (class, mut members) = (self.tables[at].0, self.tables[at].1.members());
        members.sort_unstable();
        let mut table = Table::fitted(self.size_of(class), self.compact, &members, &|body| world.path_box(body));
        dispatch!(simd => {
            for body in members {
                self.places[body as usize] = Some(Place { slot: table.put(simd, body, &world.path_box(body), None), class });
            }
        });
        self.tables[at].1 = table;
    }

    pub fn refit_all(&mut self, world: &World) {
        (0..self.tables.len()).for_each(|at| self.refit(world, at));
    }

    /// The images of the bodies that could overlap `aabb`.
    #[inline(always)]
    pub fn images(&self, aabb: &Aabb<f64>, periods: &Periods) -> Images {
        let (mut first, mut last) = ([0; 3], [0; 3]);
        for a in 0..3 {
            let side = if periods.sides[a] > 0.0 { periods.sides[a] } else { f64::INFINITY };
            let (back, on) = (self.bounds.max[a] - aabb.min[a], aabb.max[a] - self.bounds.min[a]);
            (first[a], last[a]) = (-i8::from(back >= side), i8::from(on >= side));
            if max(back, on) >= 2.0 * side {
                let periods = |length: f64| floor_to_int(length / side).clamp(0, 64) as i8;
                (first[a], last[a]) = (-periods(back), periods(on));
            }
        }
        Images { first, last, next: (!self.is_empty()).then_some(first) }
    }

    /// Replaces `out` with at least the bodies whose boxes, at this image, overlap `aabb`.
    #[inline(always)]
    pub fn search_with<S: Simd>(&self, simd: S, world: &World, aabb: &Aabb<f64>, image: Image, out: &mut Candidates) {
        let (shift, mut shifted) = (world.shift(image), *aabb);
        for a in 0..3 {
            shifted.min[a] -= shift[a];
            shifted.max[a] -= shift[a];
        }
        out.clear();
        for (_, table) in &self.tables {
            table.search(simd, &shifted, out);
        }
    }

    #[inline(never)]
    pub fn search(&self, world: &World, aabb: &Aabb<f64>, image: Image, out: &mut Candidates) {
        dispatch!(simd => self.search_with(simd, world, aabb, image, out));
    }

    #[inline(never)]
    pub fn prefetch_around(&self, aabb: &Aabb<f64>) {
        if let [(_, table)] = &self.tables[..] {
            dispatch!(simd => table.prefetch(simd, aabb));
        }
    }

    #[inline(always)]
    pub fn prefetch_place(&self, body: u32) {
        simd::prefetch(self.places.as_ptr().wrapping_add(body as usize));
    }
}

pub(super) struct Images {
    first: Image,
    last: Image,
    next: Option<Image>,
}

impl Iterator for Images {
    type Item = Image;

    #[inline(always)]
    fn next(&mut self) -> Option<Image> {
        let image = self.next?;
        self.next = (0..3).find(|&a| image[a] < self.last[a]).map(|axis| {
            core::array::from_fn(|a| if a < axis { self.first[a] } else { image[a] + i8::from(a == axis) })
        });
        Some(image)
    }
}
