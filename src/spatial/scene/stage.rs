//! Reads the caller's bodies into proxies, checking them on the way.

use super::frame::{FAST, Frame, PLANE, SLOW, SMEARED};
use crate::error::{Error, Fault};
use crate::geometry::{Bounded, Scalar, Tag, check_fields, has_valid_fields};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::index::build::Banded;
use crate::spatial::index::sections::Index;
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::fours;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::simd::dispatch;
use crate::support::threads::{CHUNK, Threads};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use fearless_simd::prelude::*;

#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub invalid: bool,
    pub smeared: usize,
    pub fast: usize,
    pub planes: usize,
    /// Of the first body that is no half-space.
    pub tag: Option<Tag>,
    /// Whether another has a different tag.
    pub varied: bool,
    pub filters_vary: bool,
}

impl Census {
    /// Whether all go into the index as they are, so that nothing looks at their proxies on the way.
    pub fn is_plain(&self) -> bool {
        !self.invalid && !self.varied && self.smeared + self.fast + self.planes == 0
    }

    fn merge(self, other: Self) -> Self {
        Self {
            invalid: self.invalid | other.invalid,
            smeared: self.smeared + other.smeared,
            fast: self.fast + other.fast,
            planes: self.planes + other.planes,
            tag: self.tag.or(other.tag),
            varied: self.varied | other.varied | self.tag.zip(other.tag).is_some_and(|(a, b)| a != b),
            filters_vary: self.filters_vary
                | other.filters_vary
                | self.tag.zip(other.tag).is_some_and(|(a, b)| a.filter != b.filter),
        }
    }
}

/// Reads the bodies from an id on into as many proxies.
pub(crate) type Reader<'a, T> = &'a (dyn Fn(usize, &mut [Proxy<T>]) -> Census + Sync);

#[inline(never)]
pub(crate) fn read<T: Scalar, B: Bounded<T>>(
    proxies: &mut [Proxy<T>],
    first: usize,
    body: &impl Fn(usize) -> B,
    frame: Option<Frame<T>>,
) -> Census {
    match frame {
        None => dispatch!(narrow simd => read_chunk(simd, proxies, first, body, None)),
        Some(frame) => dispatch!(narrow simd => read_chunk(simd, proxies, first, body, Some(frame))),
    }
}

/// Leaves the proxies in order of id.
pub(crate) fn stage<T: Scalar>(proxies: &mut [Proxy<T>], read: Reader<T>) -> Census {
    let (threads, chunks) = (Threads::for_work(proxies.len()), proxies.chunks_mut(CHUNK).enumerate());
    threads.reduce(chunks, |(chunk, proxies)| read(chunk * CHUNK, proxies), Census::merge).unwrap_or_default()
}

/// Like `stage`, straight into the bands of a first level. Unless the scene is plain, and suits a level, it gives
/// nothing and leaves the proxies undefined.
pub(crate) fn stage_in_bands<T: Scalar>(
    proxies: &mut [Proxy<T>],
    read: Reader<T>,
    index: &mut Index<T>,
    cells: CellSize,
) -> Option<(Census, Banded<T>)> {
    let first = read(0, &mut [Proxy::FILLER]);
    let is_plain = AtomicBool::new(first.is_plain());
    let read = |id: usize, proxies: &mut [Proxy<T>]| {
        if !is_plain.load(Relaxed) || !first.merge(read(id, proxies)).is_plain() {
            is_plain.store(false, Relaxed);
            proxies.fill(Proxy::FILLER);
        }
    };
    let sampled = |id: usize| {
        let mut one = [Proxy::FILLER];
        read(id, &mut one);
        one[0].aabb()
    };
    let banded = index.band(proxies, cells, &sampled, Some(&read))?;
    is_plain.into_inner().then_some((first, banded))
}

#[inline(always)]
fn read_chunk<S: Simd, T: Scalar, B: Bounded<T>>(
    simd: S,
    proxies: &mut [Proxy<T>],
    first: usize,
    body: &impl Fn(usize) -> B,
    frame: Option<Frame<T>>,
) -> Census {
    let is_plane = |body: &B| body.as_rigid_body().is_some_and(|body| body.is_half_space());
    let tag = (first..first + proxies.len()).map(body).find(|body| !is_plane(body)).map(|body| Tag::of(&body));
    let (mut census, usual) = (Census { tag, ..Census::default() }, tag.unwrap_or_default());
    let zero = T::Four::<S>::splat(simd, T::NIL);
    let mut are_boxes = zero.simd_eq(zero);
    for (id, proxy) in (first..).zip(proxies) {
        let body = body(id);
        let mut aabb = if let Some(frame) = &frame { body.aabb_during(frame.dt) } else { body.aabb() };
        census.invalid |= !has_valid_fields(&body, frame.map(|frame| frame.dt));
        if body.as_rigid_body().is_none() {
            // `Aabb::is_valid`, on all axes at once. Any infinity or NaN makes the sum on the left a NaN.
            let [front, back] = fours(&aabb);
            let (low, back) = (T::Four::<S>::from_slice(simd, &front), T::Four::<S>::from_slice(simd, &back));
            let high = T::Four::<S>::from_slice(simd, &[back[1], back[2], back[3], back[1]]);
            are_boxes &= (low * zero + high * zero + low).simd_le(high);
        }
        let mut motion = SLOW;
        if is_plane(&body) {
            motion = PLANE;
            census.planes += 1;
        } else {
            if Tag::of(&body) != usual {
                census.varied = true;
                census.filters_vary |= body.filter() != usual.filter;
            }
            if let Some(frame) = &frame {
                (aabb, motion) = frame.sweep(&MovingBox::with_margin(aabb, &body));
                census.smeared += usize::from(motion == SMEARED);
                census.fast += usize::from(motion == FAST);
            }
        }
        *proxy = Proxy::new(aabb, id as u32);
        proxy.set_motion(motion);
    }
    Census { invalid: census.invalid || !are_boxes.all_true(), ..census }
}

#[cold]
pub(crate) fn first_error<T: Scalar, B: Bounded<T>>(len: usize, body: &impl Fn(usize) -> B, dt: Option<T>) -> Error {
    let unsteady = Fault { field: "a body", value: f64::NAN, expected: "the same each time that it is read" };
    (0..len).find_map(|at| check_fields(&body(at), dt).err().map(|fault| fault.at(at))).unwrap_or(unsteady.argument())
}
