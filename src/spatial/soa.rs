//! Boxes in SoA (structure of arrays) form, as the kernels read them.
//!
//! A box is named by its *offset* in the arrays, and its owner by the *id* stored there. Each
//! coordinate has zero added on its way in, so none is a negative zero.

use super::proxy::Proxy;
use crate::geometry::{Aabb, Scalar};
use crate::support::simd::{LANES, dispatch, first_lanes, lanes_at};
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

/// So that two blocks can be read at any offset.
const PADDING: usize = 2 * LANES;

/// Six coordinate arrays and an id array.
#[derive(Clone, Debug, Default)]
pub(crate) struct SoaBoxes<T> {
    /// The six, `stride` apart.
    coords: Vec<T>,
    stride: usize,
    ids: Vec<u32>,
}

impl<T: Scalar> SoaBoxes<T> {
    /// Boxes that were there keep their values.
    pub fn resize(&mut self, len: usize) {
        self.reserve(len);
        self.ids.resize(len + PADDING, 0);
    }

    pub fn reserve(&mut self, len: usize) {
        buffer::reserve(&mut self.ids, len + PADDING);
        if self.ids.capacity() <= self.stride {
            return;
        }
        let stride = skewed(self.ids.capacity() * size_of::<T>()) / size_of::<T>();
        let mut coords = alloc::vec![T::NIL; 6 * stride];
        for (new, old) in coords.chunks_mut(stride).zip(self.view().coords) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.coords, self.stride) = (coords, stride);
    }

    #[inline(always)]
    pub fn view(&self) -> SoaSlice<'_, T> {
        let array = |k: usize| &self.coords[k * self.stride..][..self.ids.len()];
        SoaSlice { coords: [array(0), array(1), array(2), array(3), array(4), array(5)], ids: &self.ids }
    }

    pub fn range_mut(&mut self, range: Range<usize>) -> SoaSliceMut<'_, T> {
        let mut arrays = self.coords.chunks_mut(self.stride.max(1));
        let coords = from_fn(|_| &mut arrays.next().unwrap_or_default()[range.clone()]);
        SoaSliceMut { coords, ids: &mut self.ids[range] }
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.coords) + buffer::bytes(&self.ids)
    }
}

/// The least stride of at least so many bytes that keeps the arrays apart within a page. A kernel reads all
/// six at one offset, which takes up to twice as long where they crowd into the same sets and banks of the cache.
fn skewed(bytes: usize) -> usize {
    let is_apart = |stride: &usize| *stride < 512 || (1..6).all(|k| (320..=4096 - 320).contains(&(k * stride % 4096)));
    (bytes.next_multiple_of(64) + 32..).step_by(64).find(is_apart).expect("each page has such a stride")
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

    /// The same as slices, whose length the compiler still knows.
    #[inline(always)]
    pub fn slices(&self, at: usize) -> [&'a [T]; 6] {
        let [a, b, c, d, e, f] = self.block(at);
        [a, b, c, d, e, f]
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

    /// Of one box, up to a block of them.
    #[inline(never)]
    pub fn bounds(&self, range: Range<usize>) -> Aabb<T> {
        dispatch!(narrow simd => self.block_bounds(simd, range))
    }

    #[inline(always)]
    pub fn block_bounds<S: Simd>(&self, simd: S, range: Range<usize>) -> Aabb<T> {
        debug_assert!((1..=LANES).contains(&range.len()));
        let (block, mut all) = (self.block(range.start), Aabb::empty());
        let lanes = u64::from(first_lanes(range.len()));
        let in_front = <T::Eight<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes & 0xff);
        let in_back = <T::Eight<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes >> 8);
        for (k, array) in block.into_iter().enumerate() {
            let first = T::Eight::<S>::splat(simd, array[0]);
            let front = in_front.select(T::Eight::<S>::from_slice(simd, &array[..8]), first);
            let back = in_back.select(T::Eight::<S>::from_slice(simd, &array[8..]), first);
            if k < 3 {
                all.min[k] = front.min(back).reduce_min();
            } else {
                all.max[k - 3] = front.max(back).reduce_max();
            }
        }
        all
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

    /// Sets each box and id to those of the proxy whose offset the first array holds, as low bits.
    #[inline(never)]
    pub fn gather(self, proxies: &[Proxy<T>]) {
        dispatch!(narrow simd => self.gather_with(simd, proxies));
    }

    #[inline(always)]
    fn gather_with<S: Simd>(self, simd: S, proxies: &[Proxy<T>]) {
        let (len, [a, b, c, d, e, f]) = (self.ids.len(), self.coords);
        let mut arrays = [&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len], &mut e[..len], &mut f[..len]];
        let is_far = size_of_val(proxies) > 1 << 18;
        for at in (0..len / 8).map(|eight| 8 * eight) {
            if is_far && let Some(later) = arrays[0].get(at + 4 * LANES..at + 4 * LANES + 8) {
                later.iter().for_each(|from| simd::prefetch(proxies.as_ptr().wrapping_add(from.low_bits() as usize)));
            }
            let mut rows = [&proxies[0].lanes; 8];
            for (row, from) in rows.iter_mut().zip(&arrays[0][at..at + 8]) {
                *row = &proxies[from.low_bits() as usize].lanes;
            }
            let columns = T::transposed(simd, rows);
            for (array, column) in arrays.iter_mut().zip(&columns) {
                (T::Eight::<S>::from_slice(simd, column) + T::NIL).store_slice(&mut array[at..at + 8]);
            }
            for (id, word) in self.ids[at..at + 8].iter_mut().zip(columns[6]) {
                *id = word.low_bits();
            }
        }
        for at in len / 8 * 8..len {
            let proxy = &proxies[arrays[0][at].low_bits() as usize];
            arrays.iter_mut().zip(proxy.lanes).for_each(|(array, value)| array[at] = value + T::NIL);
            self.ids[at] = proxy.id();
        }
    }

    /// Sets each box and id, given its offset and its present id.
    #[inline(always)]
    pub fn fill(self, mut value: impl FnMut(usize, u32) -> (Aabb<T>, u32)) {
        let (len, [a, b, c, d, e, f]) = (self.ids.len(), self.coords);
        let (a, b, c, d, e, f) =
            (&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len], &mut e[..len], &mut f[..len]);
        for at in 0..len {
            let (aabb, id) = value(at, self.ids[at]);
            [a[at], b[at], c[at]] = aabb.min.map(|x| x + T::NIL);
            [d[at], e[at], f[at]] = aabb.max.map(|x| x + T::NIL);
            self.ids[at] = id;
        }
    }
}
