//! Moving boxes in SoA form, as the kinetic search reads and divides them.

use crate::geometry::{Scalar, widen3};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::probe::load;
use crate::support::buffer;
use crate::support::math::Vec3;
use crate::support::simd::{LANES, compress, dispatch, lanes_at, set_lanes};
use crate::support::threads::{CHUNK, Threads};
use alloc::vec::Vec;
use core::array::from_fn;
use fearless_simd::prelude::*;

/// The first of the three arrays of each quantity.
pub(super) const CENTRE: usize = 0;
pub(super) const TRAVEL: usize = 3;
pub(super) const HALF: usize = 6;

/// A bound on every rounding on the way to a time of entry or a side of a plane, in roundoffs of a
/// track's centre, travel and half extent together. About five are needed.
pub(super) const SLACK: f64 = 8.0;

/// A body's box over the step, by id.
pub(crate) type Moving<'a, T> = &'a (dyn Fn(usize) -> MovingBox<T> + Sync);

/// What is taken out of every track, so that the rest fits the scalar finely.
pub(crate) struct Origin {
    pub place: Vec3,
    pub velocity: Vec3,
    pub dt: f64,
}

/// Each array has a block to spare.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tracks<T> {
    pub(super) len: usize,
    /// The greatest that `len` has been.
    pub(super) most: usize,
    pub(super) values: [Vec<T>; 9],
    pub(super) ids: Vec<u32>,
    /// Two tracks that share a mark are no pair here, as they are found elsewhere.
    pub(super) marks: Vec<u32>,
}

impl<T: Scalar> Tracks<T> {
    fn resize(&mut self, len: usize) {
        (self.len, self.most) = (len, self.most.max(len));
        if self.ids.len() < len + LANES {
            self.reserve(len + len / 4 + 3 * LANES);
        }
    }

    /// The arrays never shrink, so a search of about the same size allocates nothing.
    pub(super) fn reserve(&mut self, len: usize) {
        let room = self.ids.len().max(len + LANES);
        self.values.iter_mut().for_each(|array| buffer::resize_exact(array, room, T::NIL));
        [&mut self.ids, &mut self.marks].into_iter().for_each(|array| buffer::resize_exact(array, room, 0));
    }

    /// `member` gives each one's id, and whether it is slow. Two slow ones are no pair.
    pub fn fill(&mut self, len: usize, member: impl Fn(usize) -> (u32, bool), origin: &Origin, moving: Moving<T>) {
        self.resize(len);
        for (at, (id, marks)) in self.ids[..len].iter_mut().zip(&mut self.marks).enumerate() {
            let is_slow;
            (*id, is_slow) = member(at);
            *marks = is_slow.into();
        }
        let mut arrays = self.values.each_mut().map(|array| array.chunks_mut(CHUNK));
        let chunks = self.ids[..len].chunks(CHUNK);
        let jobs = chunks.map(|ids| (ids, from_fn::<_, 9, _>(|k| arrays[k].next().unwrap_or_default())));
        Threads::for_work(4 * len).for_each(jobs, |(ids, out)| {
            for (at, &id) in ids.iter().enumerate() {
                let MovingBox { aabb, velocity } = moving(id as usize);
                let (low, high) = (0.5 * (widen3(aabb.min) - origin.place), 0.5 * (widen3(aabb.max) - origin.place));
                let (centre, half, travel) = (low + high, high - low, (widen3(velocity) - origin.velocity) * origin.dt);
                for a in 0..3 {
                    let slack = SLACK * T::ROUNDOFF * (centre[a].abs() + travel[a].abs() + half[a]);
                    out[CENTRE + a][at] = T::narrow(centre[a]);
                    out[TRAVEL + a][at] = T::narrow(travel[a]);
                    out[HALF + a][at] = T::narrow(half[a] + slack + SLACK * T::SMALLEST_NORMAL);
                }
            }
        });
    }

    /// Keeps its first `kept` tracks, and adds those of `from` that have a bit in `lanes`. Those with one
    /// in `marked` get `mark`.
    #[inline(never)]
    pub(super) fn select(&mut self, kept: usize, from: &Self, [lanes, marked]: [&[u16]; 2], mark: u32) {
        dispatch!(simd => self.select_with(simd, kept, from, [lanes, marked], mark));
    }

    #[inline(always)]
    fn select_with<S: Simd>(&mut self, simd: S, kept: usize, from: &Self, [lanes, marked]: [&[u16]; 2], mark: u32) {
        self.resize(kept + lanes.iter().map(|lanes| lanes.count_ones() as usize).sum::<usize>());
        for (out, array) in self.values.iter_mut().zip(&from.values) {
            let mut count = kept;
            for (block, &lanes) in array.as_chunks().0.iter().zip(lanes) {
                count += compress_values(simd, block, lanes.into(), &mut out[count..count + LANES]);
            }
        }
        let mut count = kept;
        for (block, (&lanes, &marked)) in lanes.iter().zip(marked).enumerate() {
            let mut marks = *lanes_at(&from.marks, block * LANES);
            for (lane, marks) in marks.iter_mut().enumerate() {
                *marks |= if u32::from(marked) & 1 << lane == 0 { 0 } else { mark };
            }
            compress(simd, &marks, lanes.into(), &mut self.marks[count..]);
            count += compress(simd, lanes_at(&from.ids, block * LANES), lanes.into(), &mut self.ids[count..]);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.iter().map(buffer::bytes).sum::<usize>() + buffer::bytes(&self.ids) + buffer::bytes(&self.marks)
    }
}

#[inline(always)]
fn compress_values<S: Simd, T: Scalar>(simd: S, values: &[T; LANES], lanes: u32, out: &mut [T]) -> usize {
    let width = T::Wide::<S>::LEN;
    if S::u32s::LEN < 8 {
        // As in `compress`.
        out.iter_mut().zip(set_lanes(lanes)).for_each(|(out, lane)| *out = values[lane]);
        return lanes.count_ones() as usize;
    }
    let mut count = 0;
    for at in (0..LANES).step_by(width) {
        let bits = lanes >> at & ((1 << width) - 1);
        let keep = <T::Wide<S> as SimdBase<S>>::Mask::from_bitmask(simd, bits.into());
        load(simd, values, at).compress(keep).store_slice(&mut out[count..count + width]);
        count += bits.count_ones() as usize;
    }
    count
}
