//! Boxes as unsorted records, and as the sorted columns that kernels read.

use crate::geometry::{Aabb, Scalar};
use crate::support::buffer;
use crate::support::simd::{self, LANES, dispatch, lanes_at};
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;
use fearless_simd::prelude::*;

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

/// Turns each lane's box into a block, four at a time.
#[inline(always)]
pub(super) fn transpose<'a, S: Simd, T: Scalar>(
    simd: S,
    mut boxes: impl FnMut(usize) -> &'a Aabb<T>,
) -> [[T; LANES]; 6] {
    let mut block = [[T::NIL; LANES]; 6];
    for at in (0..LANES).step_by(4) {
        let mut fronts = [T::Four::<S>::simd_from(simd, T::NIL); 4];
        let mut backs = fronts;
        for k in 0..4 {
            let Aabb { min, max } = boxes(at + k);
            fronts[k] = T::Four::<S>::from_slice(simd, &[min[0], min[1], min[2], max[0]]);
            backs[k] = T::Four::<S>::from_slice(simd, &[min[2], max[0], max[1], max[2]]);
        }
        let ((ac_low, ac_high), (bd_low, bd_high)) = (fronts[0].interleave(fronts[2]), fronts[1].interleave(fronts[3]));
        let ((x, y), (z, far_x)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        let (far_y, far_z) = backs[0].zip_high(backs[2]).interleave(backs[1].zip_high(backs[3]));
        for (column, four) in block.iter_mut().zip([x, y, z, far_x, far_y, far_z]) {
            four.store_slice(&mut column[at..at + 4]);
        }
    }
    block
}

/// So that two blocks can be read at any position.
const PADDING: usize = 2 * LANES;

/// Six coordinate columns and an id column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns<T> {
    coords: [Vec<T>; 6],
    ids: Vec<u32>,
}

impl<T: Scalar> Columns<T> {
    pub fn resize(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|column| buffer::resize(column, len + PADDING, T::NIL));
        buffer::resize(&mut self.ids, len + PADDING, 0);
    }

    pub fn reserve(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|column| buffer::reserve(column, len + PADDING));
        buffer::reserve(&mut self.ids, len + PADDING);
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

    /// Replaces each id with the item at that position of `items`.
    #[inline(never)]
    pub fn gather(mut self, items: &[Item<T>]) {
        let mut blocks = self.take(self.ids.len() / LANES * LANES);
        let far = size_of::<Item<T>>() * blocks.ids.len() > 1 << 19;
        dispatch!(simd => {
                for at in (0..blocks.ids.len()).step_by(LANES) {
        for &id in blocks.ids.get(at + 2 * LANES..at + 3 * LANES).filter(|_| far).unwrap_or_default() {
            simd::prefetch(items.as_ptr().wrapping_add(id as usize));
        }
        let ids = &mut blocks.ids[at..at + LANES];
                    let block = transpose(simd, #[inline(always)] |lane| {
                    let item = &items[ids[lane] as usize];
                    ids[lane] = item.id;
                    &item.aabb
                });
                for (column, lanes) in blocks.coords.iter_mut().zip(block) {
                    column[at..at + LANES].copy_from_slice(&lanes);
                    }
                }
            });
        self.fill(|_, at| (items[at as usize].aabb, items[at as usize].id));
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
