//! Boxes as unsorted records, and as the sorted columns that kernels read.

use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::simd::{LANES, lanes_at};
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

/// A box on its way into the index.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Item<T> {
    pub aabb: Aabb<T>,
    pub id: u32,
    /// Whatever the current stage sorts by.
    pub key: u32,
}

impl<T: Scalar> Item<T> {
    pub const FILLER: Self = Self { aabb: Aabb { min: [T::NIL; 3], max: [T::NIL; 3] }, id: 0, key: 0 };
}

/// One block of boxes: min x, y, z, then max x, y, z.
pub(crate) type Block<'a, T> = [&'a [T; LANES]; 6];

/// Six coordinate columns and an id column, padded so that a block can be read at any position.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns<T> {
    coords: [Vec<T>; 6],
    ids: Vec<u32>,
}

impl<T: Scalar> Columns<T> {
    pub fn resize(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|column| buffer::resize(column, len + LANES, T::NIL));
        buffer::resize(&mut self.ids, len + LANES, 0);
    }

    pub fn reserve(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|column| buffer::reserve(column, len + LANES));
        buffer::reserve(&mut self.ids, len + LANES);
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_, T> {
        let [a, b, c, d, e, f] = &self.coords;
        View { coords: [a, b, c, d, e, f], ids: &self.ids }.equalised()
    }

    pub fn range_mut(&mut self, range: Range<usize>) -> ViewMut<'_, T> {
        ViewMut { coords: self.coords.each_mut().map(|column| &mut column[range.clone()]), ids: &mut self.ids[range] }
    }

    pub fn bytes(&self) -> usize {
        self.coords.iter().map(buffer::bytes).sum::<usize>() + buffer::bytes(&self.ids)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct View<'a, T> {
    pub coords: [&'a [T]; 6],
    pub ids: &'a [u32],
}

impl<'a, T: Scalar> View<'a, T> {
    /// Shows the compiler that the slices have one length, so one bounds check serves a block.
    #[inline(always)]
    pub fn equalised(self) -> Self {
        let (len, [a, b, c, d, e, f]) = (self.ids.len(), self.coords);
        Self { coords: [&a[..len], &b[..len], &c[..len], &d[..len], &e[..len], &f[..len]], ids: self.ids }
    }

    #[inline(always)]
    pub fn block(&self, at: usize) -> Block<'a, T> {
        let [a, b, c, d, e, f] = self.coords;
        [lanes_at(a, at), lanes_at(b, at), lanes_at(c, at), lanes_at(d, at), lanes_at(e, at), lanes_at(f, at)]
    }

    #[inline(always)]
    pub fn aabb(&self, at: usize) -> Aabb<T> {
        let [a, b, c, d, e, f] = self.coords;
        Aabb { min: [a[at], b[at], c[at]], max: [d[at], e[at], f[at]] }
    }

    pub fn bounds(&self, range: Range<usize>) -> Aabb<T> {
        range.fold(Aabb::empty(), |all, at| all.union(&self.aabb(at)))
    }
}

pub(crate) struct ViewMut<'a, T> {
    pub coords: [&'a mut [T]; 6],
    pub ids: &'a mut [u32],
}

impl<'a, T: Scalar> ViewMut<'a, T> {
    /// Splits off the first `len` positions.
    pub fn take(&mut self, len: usize) -> Self {
        const SHORT: &str = "the columns hold every item";
        Self {
            coords: from_fn(|c| self.coords[c].split_off_mut(..len).expect(SHORT)),
            ids: self.ids.split_off_mut(..len).expect(SHORT),
        }
    }

    pub fn chunks(mut self, len: usize) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || (!self.ids.is_empty()).then(|| self.take(len.min(self.ids.len()))))
    }

    /// Sets each position from its offset and its present id.
    #[inline(always)]
    pub fn fill(self, mut value: impl FnMut(usize, u32) -> (Aabb<T>, u32)) {
        let (len, [a, b, c, d, e, f]) = (self.ids.len(), self.coords);
        let (a, b, c, d, e, f) =
            (&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len], &mut e[..len], &mut f[..len]);
        for at in 0..len {
            let (aabb, id) = value(at, self.ids[at]);
            [a[at], b[at], c[at]] = aabb.min;
            [d[at], e[at], f[at]] = aabb.max;
            self.ids[at] = id;
        }
    }
}
