//! Reads the caller's bodies into proxies, checking them on the way.

use super::frame::Frame;
use crate::error::{Error, Fault, Result, check_count};
use crate::geometry::{Bounded, Scalar, Tag, check_body, checked_aabb};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::proxy::Proxy;
use crate::support::buffer;
use crate::support::simd::dispatch;
use crate::support::threads::{CHUNK, Threads};
use alloc::vec::Vec;

/// The values of `Proxy::motion`.
pub(crate) const SLOW: u32 = 0;
pub(crate) const FAST: u32 = 1;
pub(crate) const PLANE: u32 = 2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    invalid: bool,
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
    // Dispatched so that the compiler may use wider instructions for the arithmetic.
    let read = |(chunk, proxies): (usize, &mut [Proxy<T>])| match frame {
        None => dispatch!(narrow _ => read_chunk(proxies, chunk * CHUNK, body, None)),
        Some(frame) => dispatch!(narrow _ => read_chunk(proxies, chunk * CHUNK, body, Some(frame))),
    };
    let census =
        Threads::for_work(len).reduce(proxies.chunks_mut(CHUNK).enumerate(), read, Census::merge).unwrap_or_default();
    if census.invalid { Err(first_error(len, body, frame.map(|frame| frame.dt))) } else { Ok(census) }
}

#[inline(always)]
fn read_chunk<T: Scalar, B: Bounded<T>>(
    proxies: &mut [Proxy<T>],
    first: usize,
    body: &impl Fn(usize) -> B,
    frame: Option<Frame<T>>,
) -> Census {
    let is_plane = |body: &B| body.as_rigid_body().is_some_and(|body| body.is_half_space());
    let tag = (first..first + proxies.len()).map(body).find(|body| !is_plane(body)).map(|body| Tag::of(&body));
    let (mut census, usual) = (Census { tag, ..Census::default() }, tag.unwrap_or_default());
    for (id, proxy) in (first..).zip(proxies) {
        let body = body(id);
        let (mut aabb, valid) = checked_aabb(&body, frame.map(|frame| frame.dt));
        census.invalid |= !valid;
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
                let fast;
                (aabb, fast) = frame.sweep(&MovingBox::with_margin(aabb, &body));
                motion = if fast { FAST } else { SLOW };
                census.fast += usize::from(fast);
            }
        }
        *proxy = Proxy::new(aabb, id as u32);
        proxy.set_motion(motion);
    }
    census
}

#[cold]
fn first_error<T: Scalar, B: Bounded<T>>(len: usize, body: &impl Fn(usize) -> B, dt: Option<T>) -> Error {
    let unsteady = Fault { field: "a body", value: f64::NAN, expected: "the same each time that it is read" };
    (0..len).find_map(|at| check_body(&body(at), dt).err().map(|fault| fault.at(at))).unwrap_or(unsteady.argument())
}
