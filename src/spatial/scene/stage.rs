//! Reads the caller's bodies into proxies, checking them on the way.

use super::frame::{FAST, Frame, PLANE, SLOW, SMEARED};
use crate::error::{Error, Fault, Result, check_count};
use crate::geometry::{Bounded, Scalar, Tag, check_body, has_valid_fields};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::proxy::Proxy;
use crate::spatial::soa::fours;
use crate::support::buffer;
use crate::support::simd::dispatch;
use crate::support::threads::{CHUNK, Threads};
use alloc::vec::Vec;
use fearless_simd::prelude::*;

#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    invalid: bool,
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

pub(crate) fn stage<T: Scalar, B: Bounded<T>>(
    proxies: &mut Vec<Proxy<T>>,
    len: usize,
    body: &(impl Fn(usize) -> B + Sync),
    frame: Option<Frame<T>>,
) -> Result<Census> {
    check_count(len)?;
    buffer::resize(proxies, len, Proxy::FILLER);
    let read = |(chunk, proxies): (usize, &mut [Proxy<T>])| match frame {
        None => dispatch!(narrow simd => read_chunk(simd, proxies, chunk * CHUNK, body, None)),
        Some(frame) => dispatch!(narrow simd => read_chunk(simd, proxies, chunk * CHUNK, body, Some(frame))),
    };
    let census =
        Threads::for_work(len).reduce(proxies.chunks_mut(CHUNK).enumerate(), read, Census::merge).unwrap_or_default();
    if census.invalid { Err(first_error(len, body, frame.map(|frame| frame.dt))) } else { Ok(census) }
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
fn first_error<T: Scalar, B: Bounded<T>>(len: usize, body: &impl Fn(usize) -> B, dt: Option<T>) -> Error {
    let unsteady = Fault { field: "a body", value: f64::NAN, expected: "the same each time that it is read" };
    (0..len).find_map(|at| check_body(&body(at), dt).err().map(|fault| fault.at(at))).unwrap_or(unsteady.argument())
}
