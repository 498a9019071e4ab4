//! Boxes in SoA (structure of arrays) form, as the kernels read them.
//!
//! A box is named by its *offset* in the arrays, and its owner by the *id* stored there.

use super::proxy::Proxy;
use crate::geometry::{Aabb, Scalar};
use crate::support::simd::{LANES, dispatch, lanes_at};
use crate::support::{buffer, simd};
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;
use fearless_simd::prelude::*;

/// One block of boxes: min x, y, z, then max x, y, z.
pub(crate) type Block<'a, T> = [&'a [T; LANES]; 6];

/// Two overlapping fours of a box, which compile to vector instructions on every target.
#[inline(always)]
pub(crate) fn fours<T: Scalar>(Aabb { min: a, max: b }: &Aabb<T>) -> [[T; 4]; 2] {
    [[a[0], a[1], a[2], b[0]], [a[2], b[0], b[1], b[2]]]
}

/// Turns each lane's box into a block, four at a time.
#[inline(always)]
pub(crate) fn transpose<'a, S: Simd, T: Scalar>(
    simd: S,
    mut boxes: impl FnMut(usize) -> &'a Aabb<T>,
) -> [[T; LANES]; 6] {
    let mut block = [[T::NIL; LANES]; 6];
    for at in (0..LANES).step_by(4) {
        let mut fronts = [T::Four::<S>::simd_from(simd, T::NIL); 4];
        let mut backs = fronts;
        for k in 0..4 {
            let [front, back] = fours(boxes(at + k));
            (fronts[k], backs[k]) = (T::Four::<S>::from_slice(simd, &front), T::Four::<S>::from_slice(simd, &back));
        }
        let ((ac_low, ac_high), (bd_low, bd_high)) = (fronts[0].interleave(fronts[2]), fronts[1].interleave(fronts[3]));
        let ((x, y), (z, far_x)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        let (far_y, far_z) = backs[0].zip_high(backs[2]).interleave(backs[1].zip_high(backs[3]));
        for (array, four) in block.iter_mut().zip([x, y, z, far_x, far_y, far_z]) {
            four.store_slice(&mut array[at..at + 4]);
        }
    }
    block
}

/// So that two blocks can be read at any offset.
const PADDING: usize = 2 * LANES;

/// Six coordinate arrays and an id array.
#[derive(Clone, Debug, Default)]
pub(crate) struct SoaBoxes<T> {
    coords: [Vec<T>; 6],
    ids: Vec<u32>,
}

impl<T: Scalar> SoaBoxes<T> {
    pub fn resize(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|array| buffer::resize(array, len + PADDING, T::NIL));
        buffer::resize(&mut self.ids, len + PADDING, 0);
    }

    pub fn reserve(&mut self, len: usize) {
        self.coords.iter_mut().for_each(|array| buffer::reserve(array, len + PADDING));
        buffer::reserve(&mut self.ids, len + PADDING);
    }

    #[inline(always)]
    pub fn view(&self) -> SoaSlice<'_, T> {
        let [a, b, c, d, e, f] = &self.coords;
        SoaSlice { coords: [a, b, c, d, e, f], ids: &self.ids }.equalised()
    }

    pub fn range_mut(&mut self, range: Range<usize>) -> SoaSliceMut<'_, T> {
        SoaSliceMut { coords: self.coords.each_mut().map(|array| &mut array[range.clone()]), ids: &mut self.ids[range] }
    }

    pub fn bytes(&self) -> usize {
        self.coords.iter().map(buffer::bytes).sum::<usize>() + buffer::bytes(&self.ids)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SoaSlice<'a, T> {
    pub coords: [&'a [T]; 6],
    pub ids: &'a [u32],
}

impl<'a, T: Scalar> SoaSlice<'a, T> {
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

    /// The two blocks from `at` on, within which no offset needs checking.
    #[inline(always)]
    pub fn window(&self, at: usize) -> Self {
        let (range, [a, b, c, d, e, f]) = (at..at + PADDING, self.coords);
        let part = |array: &'a [T]| &array[range.clone()];
        Self { coords: [part(a), part(b), part(c), part(d), part(e), part(f)], ids: &self.ids[range] }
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

pub(crate) struct SoaSliceMut<'a, T> {
    pub coords: [&'a mut [T]; 6],
    pub ids: &'a mut [u32],
}

impl<'a, T: Scalar> SoaSliceMut<'a, T> {
    /// Splits off the first `len` boxes.
    pub fn take(&mut self, len: usize) -> Self {
        const SHORT: &str = "the arrays hold every proxy";
        Self {
            coords: from_fn(|c| self.coords[c].split_off_mut(..len).expect(SHORT)),
            ids: self.ids.split_off_mut(..len).expect(SHORT),
        }
    }

    pub fn chunks(mut self, len: usize) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || (!self.ids.is_empty()).then(|| self.take(len.min(self.ids.len()))))
    }

    /// Replaces each id with the proxy at that offset of `proxies`.
    #[inline(never)]
    pub fn gather(mut self, proxies: &[Proxy<T>]) {
        let mut blocks = self.take(self.ids.len() / LANES * LANES);
        let far = size_of::<Proxy<T>>() * blocks.ids.len() > 1 << 19;
        dispatch!(narrow simd => {
            for at in (0..blocks.ids.len()).step_by(LANES) {
                for &id in blocks.ids.get(at + 2 * LANES..at + 3 * LANES).filter(|_| far).unwrap_or_default() {
                    simd::prefetch(proxies.as_ptr().wrapping_add(id as usize));
                }
                let ids = &mut blocks.ids[at..at + LANES];
                let block = transpose(simd, #[inline(always)] |lane| {
                    let proxy = &proxies[ids[lane] as usize];
                    ids[lane] = proxy.id;
                    &proxy.aabb
                });
                for (array, lanes) in blocks.coords.iter_mut().zip(block) {
                    array[at..at + LANES].copy_from_slice(&lanes);
                }
            }
        });
        self.fill(|_, at| (proxies[at as usize].aabb, proxies[at as usize].id));
    }

    /// Sets each box and id, given its offset and its present id.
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
