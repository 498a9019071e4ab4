//! The dynamic grid: a table for each size of box.

use super::candidates::Candidates;
use super::table::{Slot, Table};
use crate::geometry::{Aabb, Image, Periods};
use crate::spatial::periodic::Images;
use crate::spatial::proxy::BoxOf;
use crate::support::buffer;
use crate::support::math::{Vec3, max};
use crate::support::simd::{dispatch, prefetch};
use alloc::vec::Vec;
use fearless_simd::Simd;

#[derive(Clone, Copy, Debug)]
struct Place {
    slot: Slot,
    class: i16,
}

/// Boxes under small ids. It keeps only coarse copies, so a call that may have to rehash takes a
/// `box_of` that gives any member's box. That may be smaller than the one that was put.
#[derive(Clone, Debug)]
pub(crate) struct DynamicGrid {
    /// Class `k` holds sizes up to `unit * 4^k`. No table is empty.
    tables: Vec<(i16, Table)>,
    unit: f64,
    /// By id.
    places: Vec<Option<Place>>,
    /// Holds the span of every box.
    bounds: Aabb<f64>,
    periods: Periods,
    /// For the spans of the boxes that are put from now on.
    pub overhang: f64,
    /// Whether it is searched so seldom that it should save memory.
    compact: bool,
    /// How many boxes it has put into fresh tables: the work that rehashing has to amortise.
    #[cfg(feature = "internals")]
    pub rehashed: usize,
}

impl Default for DynamicGrid {
    fn default() -> Self {
        Self::new(1.0, false, &Periods::default())
    }
}

impl DynamicGrid {
    /// Sizes from half to twice the `typical` one share a table.
    pub fn new(typical: f64, compact: bool, periods: &Periods) -> Self {
        let unit = 2.0 * max(typical, 1e-100);
        Self {
            tables: Vec::new(),
            unit,
            places: Vec::new(),
            bounds: Aabb::empty(),
            periods: periods.clone(),
            overhang: f64::INFINITY,
            compact,
            #[cfg(feature = "internals")]
            rehashed: 0,
        }
    }

    /// Fills an empty grid with ids, for which it has room, and their sizes.
    pub fn fill(&mut self, members: impl Iterator<Item = (u32, f64)>, box_of: BoxOf) {
        debug_assert!(self.is_empty());
        let mut members: Vec<_> = members.map(|(id, size)| (self.class_of(size), id)).collect();

        members.sort_unstable();
        for members in members.chunk_by(|a, b| a.0 == b.0) {
            let ids: Vec<_> = members.iter().map(|&(_, id)| id).collect();
            self.bounds = ids
                .iter()
                .fold(self.bounds, |all, &id| all.union(&self.periods.span_within(&box_of(id), self.overhang)));
            let table = self.table_of(members[0].0, &ids, box_of);
            self.tables.push((members[0].0, table));
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// For the ids below `end`.
    pub fn make_room(&mut self, end: usize) {
        if end > self.places.len() {
            buffer::resize(&mut self.places, end, None);
        }
    }

    /// Half the exponent, rounded up. The floor bounds the number of tables.
    #[inline(always)]
    fn class_of(&self, size: f64) -> i16 {
        ((((size / self.unit).to_bits() >> 52) as i16 - 1021) >> 1).max(-16)
    }

    /// Adds or moves a box. `size` should change only when the kind of box does.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, simd: S, id: u32, aabb: &Aabb<f64>, size: f64, box_of: BoxOf) {
        debug_assert!(aabb.is_valid(), "{aabb:?}");
        let class = self.class_of(size);
        let old = self.places[id as usize].filter(|place| place.class == class);
        if old.is_none() {
            self.remove(id, box_of);
        }
        let at = self.tables.iter().position(|(known, _)| *known == class).unwrap_or_else(|| self.open(class, box_of));
        let slot = self.tables[at].1.put(simd, id, aabb, old.map(|place| place.slot));
        self.places[id as usize] = Some(Place { slot, class });
        let span = self.periods.span_within(aabb, self.overhang);
        if !self.bounds.contains(&span) {
            self.bounds = self.bounds.union(&span);
        }
        if self.tables[at].1.is_due() {
            self.rehash(at, box_of);
        }
    }

    /// Does nothing if it is no member.
    #[inline(never)]
    pub fn remove(&mut self, id: u32, box_of: BoxOf) {
        let Some(place) = self.places.get_mut(id as usize).and_then(Option::take) else { return };
        let at = self.tables.iter().position(|(class, _)| *class == place.class).expect("a member's table is open");
        self.tables[at].1.remove(place.slot);
        if self.tables[at].1.len == 0 {
            self.tables.remove(at);
        } else if self.tables[at].1.is_due() {
            self.rehash(at, box_of);
        }
    }

    #[cold]
    fn open(&mut self, class: i16, box_of: BoxOf) -> usize {
        let table = self.table_of(class, &[], box_of);
        self.tables.push((class, table));
        self.tables.len() - 1
    }

    #[inline(never)]
    fn table_of(&mut self, class: i16, members: &[u32], box_of: BoxOf) -> Table {
        #[cfg(feature = "internals")]
        {
            self.rehashed += members.len();
        }
        let size = libm::scalbn(self.unit, 2 * i32::from(class));
        Table::new(size, self.compact, members, box_of, &mut |id, slot| {
            self.places[id as usize] = Some(Place { slot, class })
        })
    }

    #[cold]
    fn rehash(&mut self, at: usize, box_of: BoxOf) {
        let mut members = self.tables[at].1.members();
        members.sort_unstable();
        self.tables[at].1 = self.table_of(self.tables[at].0, &members, box_of);
    }

    /// Chooses all cells afresh.
    pub fn rehash_all(&mut self, box_of: BoxOf) {
        (0..self.tables.len()).for_each(|at| self.rehash(at, box_of));
    }

    /// The images of the members that could overlap a box with this span.
    #[inline(always)]
    pub fn images(&self, span: &Aabb<f64>) -> Images {
        Images::new(span, (!self.is_empty()).then_some(&self.bounds), &self.periods)
    }

    /// Replaces `out` with at least the members that overlap `aabb` once they are moved by `shift`.
    #[inline(always)]
    pub fn search_with<S: Simd>(&self, simd: S, aabb: &Aabb<f64>, shift: &Vec3, out: &mut Candidates) {
        let shifted = aabb.translated(&-shift);
        out.clear();
        for (_, table) in &self.tables {
            table.search(simd, &shifted, out);
        }
    }

    /// Visits at least each member and image that overlaps `aabb`, perhaps more than once.
    #[inline]
    pub fn search(&self, aabb: &Aabb<f64>, scratch: &mut Candidates, visit: &mut dyn FnMut(u32, Image)) {
        self.search_span([aabb, &self.periods.span(aabb)], scratch, visit);
    }

    /// The same for only the part of a box that is in a span.
    #[inline(never)]
    pub fn search_span(
        &self,
        [aabb, span]: [&Aabb<f64>; 2],
        scratch: &mut Candidates,
        visit: &mut dyn FnMut(u32, Image),
    ) {
        for image in self.images(span) {
            dispatch!(narrow simd => self.search_with(simd, aabb, &self.periods.shift(image), scratch));
            scratch.ids().iter().for_each(|&id| visit(id, image));
        }
    }

    #[inline(never)]
    pub fn prefetch_around(&self, aabb: &Aabb<f64>) {
        if let [(_, table)] = &self.tables[..] {
            dispatch!(narrow simd => table.prefetch(simd, aabb));
        }
    }

    #[inline(always)]
    pub fn prefetch_place(&self, id: u32) {
        prefetch(self.places.as_ptr().wrapping_add(id as usize));
    }
}

#[cfg(feature = "internals")]
impl DynamicGrid {
    pub fn is_hashed(&self) -> bool {
        self.tables.iter().any(|(_, table)| table.is_hashed())
    }

    /// Panics unless it holds just these members, and a search at either corner of each finds it.
    pub fn validate(&self, members: &[u32], box_of: BoxOf) {
        let placed = (0..).zip(&self.places).filter_map(|(id, place)| place.map(|_| id));
        assert!(placed.eq(members.iter().copied()), "the grid holds other bodies than it should");
        assert_eq!(self.tables.iter().map(|(_, table)| table.len).sum::<usize>(), members.len());
        for (class, table) in &self.tables {
            table.validate(|id| {
                self.places[id as usize].filter(|place| place.class == *class).expect("it is placed").slot
            });
        }
        let mut scratch = Candidates::default();
        for (&id, aabb) in members.iter().map(|id| (id, box_of(*id))) {
            for corner in [aabb.min, aabb.max].map(Aabb::at) {
                dispatch!(narrow simd => self.search_with(simd, &corner, &Vec3::zeros(), &mut scratch));
                let is_bounded = self.bounds.overlaps(&self.periods.span(&aabb))
                    && (self.overhang < f64::INFINITY || self.bounds.overlaps(&self.periods.span(&corner)));
                assert!(scratch.ids().contains(&id) && is_bounded, "body {id} is not found at {corner:?}");
            }
        }
    }
}
