//! The shapes that search the index, each with a test of one block of boxes.

use super::soa::Block;
use crate::geometry::{Aabb, Scalar, Tag, widen3};
use crate::narrow_phase::slab::Interval;
use crate::support::math::{length, max, min, unit_scale};
use crate::support::simd::{LANES, join_bits};
use crate::support::tally::tally;
use core::cell::Cell;
use core::hint::select_unpredictable;
use core::ops::ControlFlow;
use fearless_simd::prelude::*;

/// Takes the offset of a block and a mask of its lanes, which is never empty.
pub(crate) type Found<'a> = &'a mut dyn FnMut(usize, u32) -> ControlFlow<()>;

#[derive(Default)]
pub(crate) struct Search {
    /// Boxes before this offset are left out.
    pub from: usize,
    /// Nodes under which no body may meet this may be left out.
    pub meets: Option<Tag>,
    pub tested: u64,
}

pub(crate) trait Probe<T: Scalar> {
    /// The lanes that it may touch. `end_boxes` are the same boxes at the end of the step.
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32;

    /// A box that overlaps every box that it touches.
    fn bounds(&self) -> Aabb<T>;
}

/// A probe with a measure of how far off each box is, and a limit that shrinks during a search.
pub(crate) trait Ranking<T: Scalar>: Probe<T> {
    /// Like `test`, and writes a lower bound on each box's measure.
    fn rank<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>, ranks: &mut [T; LANES]) -> u32;

    fn limit(&self) -> T;
}

#[inline(always)]
pub(crate) fn load<S: Simd, T: Scalar>(simd: S, lanes: &[T; LANES], at: usize) -> T::Wide<S> {
    T::Wide::<S>::from_slice(simd, &lanes[at..at + T::Wide::<S>::LEN])
}

#[inline(always)]
pub(crate) fn splat<S: Simd, T: Scalar>(simd: S, value: T) -> T::Wide<S> {
    T::Wide::<S>::simd_from(simd, value)
}

/// Exact, against the boxes at the start of the step.
impl<T: Scalar> Probe<T> for Aabb<T> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, _: Block<T>) -> u32 {
        tally(1);
        let (width, mut mask) = (T::Wide::<S>::LEN, 0);
        for part in 0..LANES / width {
            let at = part * width;
            let overlap = splat(simd, self.max[0]).simd_ge(load(simd, boxes[0], at))
                & splat(simd, self.max[1]).simd_ge(load(simd, boxes[1], at))
                & splat(simd, self.max[2]).simd_ge(load(simd, boxes[2], at))
                & splat(simd, self.min[0]).simd_le(load(simd, boxes[3], at))
                & splat(simd, self.min[1]).simd_le(load(simd, boxes[4], at))
                & splat(simd, self.min[2]).simd_le(load(simd, boxes[5], at));
            mask = join_bits(mask, overlap.to_bitmask(), at);
        }
        mask
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        *self
    }
}

/// The boxes within a radius of a point, by `dx*dx + dy*dy + dz*dz <= r*r` in the scalar's own
/// arithmetic. A power of two keeps the squares from overflowing or vanishing.
#[derive(Debug)]
pub(crate) struct Ball<T: Copy> {
    pub centre: [T; 3],
    pub radius: T,
    scale: T,
    limit: Cell<T>,
    /// Only boxes that overlap this need be found.
    pub window: Aabb<T>,
}

impl<T: Scalar> Ball<T> {
    /// `None` if it can match nothing.
    #[inline(always)]
    pub fn new(centre: [T; 3], radius: T) -> Option<Self> {
        let scale = T::narrow(unit_scale(radius.widen()).clamp(T::SMALLEST_NORMAL, 1.0 / T::SMALLEST_NORMAL));
        let ball = Self {
            centre,
            radius,
            scale,
            limit: Cell::new((radius * scale) * (radius * scale)),
            window: Aabb::everything(),
        };
        (Aabb::at(centre).is_valid() && radius >= T::NIL).then_some(ball)
    }

    /// A ball of a lesser radius with the same measures. Its window cuts off nothing within that radius.
    pub fn narrowed(&self, radius: T) -> Self {
        let window = Self { radius: radius * T::narrow(1.001), limit: self.limit.clone(), ..*self }.bounds();
        let narrowed = Self { window, limit: self.limit.clone(), ..*self };
        narrowed.shrink_to([radius, T::NIL, T::NIL]);
        narrowed
    }

    /// The measure that `rank` gives to a box at this offset.
    #[inline(always)]
    pub fn measure(&self, offset: [T; 3]) -> T {
        let [x, y, z] = [offset[0] * self.scale, offset[1] * self.scale, offset[2] * self.scale];
        x * x + y * y + z * z
    }

    /// Whether, at about this offset, measures tie and compare just as unscaled squares do.
    pub fn keeps_order_at(&self, offset: [T; 3]) -> bool {
        let ([x, y, z], exact) = (offset, T::SMALLEST_NORMAL / (T::ROUNDOFF * T::ROUNDOFF)..T::LARGEST.widen());
        offset == [T::NIL; 3]
            || [self.measure(offset), x * x + y * y + z * z].iter().all(|x| exact.contains(&x.widen()))
    }

    /// From the centre to the nearest point of the box.
    #[inline(always)]
    pub fn offset_to(&self, aabb: &Aabb<T>) -> [T; 3] {
        let nearest = aabb.nearest_point(self.centre);
        core::array::from_fn(|a| nearest[a] - self.centre[a])
    }

    #[inline(always)]
    pub fn shrink_to(&self, offset: [T; 3]) {
        // Subnormal squares are too coarse to keep their order.
        let measure = max(self.measure(offset), T::narrow(T::SMALLEST_NORMAL));
        self.limit.set(min(measure, self.limit.get()));
    }
}

/// The radius of a ball at `centre` that holds the box, or `limit` if that is less.
pub(crate) fn radius_around<T: Scalar>(aabb: &Aabb<T>, centre: [T; 3], limit: T) -> f64 {
    let (below, above) = (widen3(aabb.min) - widen3(centre), widen3(centre) - widen3(aabb.max));
    min(1.001 * length(&below.abs().sup(&above.abs())) + T::SMALLEST_NORMAL, limit.widen())
}

impl<T: Scalar> Probe<T> for Ball<T> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        self.rank(simd, boxes, end_boxes, &mut [T::NIL; LANES])
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        // Rounding the corners to nearest is safe, because rounding is monotone.
        let (radius, [x, y, z]) = (self.radius * T::narrow(1.0 + 4.0 * T::ROUNDOFF), self.centre);
        Aabb { min: [x - radius, y - radius, z - radius], max: [x + radius, y + radius, z + radius] }
            .intersection(&self.window)
    }
}

impl<T: Scalar> Ranking<T> for Ball<T> {
    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, boxes: Block<T>, _: Block<T>, ranks: &mut [T; LANES]) -> u32 {
        tally(1);
        let (width, mut mask) = (T::Wide::<S>::LEN, 0);
        for part in 0..LANES / width {
            let at = part * width;
            let mut total = splat(simd, T::NIL);
            for a in 0..3 {
                let centre = splat(simd, self.centre[a]);
                let gap =
                    (centre.max(load(simd, boxes[a], at)).min(load(simd, boxes[a + 3], at)) - centre) * self.scale;
                total = if a == 0 { gap * gap } else { total + gap * gap };
            }
            total.store_slice(&mut ranks[at..at + width]);
            mask = join_bits(mask, total.simd_le(splat(simd, self.limit.get())).to_bitmask(), at);
        }
        mask
    }

    #[inline(always)]
    fn limit(&self) -> T {
        self.limit.get()
    }
}

/// A ball that finds nothing outside its window.
pub(crate) struct Windowed<'a, T: Copy>(pub &'a Ball<T>);

impl<T: Scalar> Probe<T> for Windowed<'_, T> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        self.rank(simd, boxes, end_boxes, &mut [T::NIL; LANES])
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        self.0.bounds()
    }
}

impl<T: Scalar> Ranking<T> for Windowed<'_, T> {
    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>, ranks: &mut [T; LANES]) -> u32 {
        self.0.rank(simd, boxes, end_boxes, ranks) & self.0.window.test(simd, boxes, end_boxes)
    }

    #[inline(always)]
    fn limit(&self) -> T {
        self.0.limit()
    }
}

/// How far each box of a block is from `own` across one of its six faces. Positive if apart.
#[inline(always)]
fn gap<S: Simd, T: Scalar>(simd: S, own: &Aabb<T>, boxes: Block<T>, face: usize, at: usize) -> T::Wide<S> {
    let side = load(simd, boxes[face], at);
    if face < 3 { side - own.max[face] } else { splat(simd, own.min[face - 3]) - side }
}

/// A box whose faces move evenly from `start` to `end` as the step goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path<T> {
    pub start: Aabb<T>,
    pub end: Aabb<T>,
}

impl<T: Scalar> Path<T> {
    /// Whether the box is far enough from overflow to be an end of a path.
    #[inline]
    pub fn can_hold(aabb: &Aabb<T>) -> bool {
        let limit = T::RANGE * T::narrow(4.0);
        Aabb { min: [-limit; 3], max: [limit; 3] }.contains(aabb)
    }
}

impl<T: Scalar> Probe<T> for Path<T> {
    /// Conservative. Each face's gap is one subtraction, so its sign is exact, and the time at
    /// which it changes sign has only a relative error.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        let (width, mut mask) = (T::Wide::<S>::LEN, 0);
        for part in 0..LANES / width {
            let at = part * width;
            let mut overlap = Interval { enter: splat(simd, T::NIL), exit: splat(simd, T::one()) };
            for face in 0..6 {
                let before = gap(simd, &self.start, boxes, face, at);
                let advance = before - gap(simd, &self.end, end_boxes, face, at);
                overlap = overlap.clip_lanes(before / advance, advance.simd_ge(splat(simd, T::NIL)));
            }
            let enter = overlap.enter * T::narrow(1.0 - 8.0 * T::ROUNDOFF) - T::narrow(T::SMALLEST_NORMAL);
            mask = join_bits(mask, enter.simd_le(overlap.exit).to_bitmask(), at);
        }
        mask
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        self.start.union(&self.end)
    }
}

/// A path through the boxes at the start of the step, of which only the part up to `until` counts.
/// The boxes stand still, so its test needs no division.
#[derive(Clone, Debug)]
pub(crate) struct ShapeCast<T: Copy> {
    pub path: Path<T>,
    pub until: Cell<T>,
    /// Whether it moves against each axis, and so comes to the boxes' max faces first.
    backward: [bool; 3],
    /// On each axis the face that leads and the one that trails.
    faces: [[Face<T>; 2]; 3],
    /// Whether just the leading faces close their gaps. That is so for most casts, and so is easy to predict.
    is_slanted: bool,
}

#[derive(Clone, Copy, Debug)]
struct Face<T> {
    start: T,
    /// One over its velocity, rounded towards more of an advance.
    pace: T,
    closing: bool,
}

impl<T: Scalar> ShapeCast<T> {
    #[inline(always)]
    pub fn new(path: Path<T>, until: T) -> Self {
        let pace = |advance: f64| {
            let advance = advance + 8.0 * T::ROUNDOFF * advance.abs();
            T::narrow(1.0 / if advance.abs() < 4.0 * T::SMALLEST_NORMAL { 4.0 * T::SMALLEST_NORMAL } else { advance })
        };
        let (mut backward, mut faces) = ([false; 3], [[Face { start: T::NIL, pace: T::NIL, closing: false }; 2]; 3]);
        for a in 0..3 {
            let (low, high) = (path.start.min[a], path.start.max[a]);
            let (up, down) =
                (pace(path.end.max[a].widen() - high.widen()), pace(low.widen() - path.end.min[a].widen()));
            backward[a] = up <= T::NIL;
            faces[a][usize::from(backward[a])] = Face { start: high, pace: up, closing: up > T::NIL };
            faces[a][usize::from(!backward[a])] = Face { start: low, pace: -down, closing: down > T::NIL };
        }
        let is_slanted = faces.iter().fold(true, |all, [leading, trailing]| all & leading.closing & !trailing.closing);
        Self { path, until: Cell::new(until), backward, faces, is_slanted }
    }

    /// Swaps the min and max sides of some boxes so that those that it comes to first are first.
    #[inline(always)]
    pub fn in_order_met<C: Copy>(&self, mut sides: [C; 6]) -> [C; 6] {
        for a in 0..3 {
            let (low, high) = (sides[a], sides[a + 3]);
            sides[a] = select_unpredictable(self.backward[a], high, low);
            sides[a + 3] = select_unpredictable(self.backward[a], low, high);
        }
        sides
    }

    /// As `rank`, for sides that are in that order.
    #[inline(always)]
    pub fn rank_in_order_met<S: Simd>(&self, simd: S, sides: Block<T>, ranks: &mut [T; LANES]) -> u32 {
        tally(1);
        let (width, mut mask) = (T::Wide::<S>::LEN, 0);
        for part in 0..LANES / width {
            let at = part * width;
            let mut overlap = Interval { enter: splat(simd, T::NIL), exit: splat(simd, self.until.get()) };
            for a in 0..3 {
                let [leading, trailing] = self.faces[a];
                let near = (load(simd, sides[a], at) - leading.start) * leading.pace;
                let far = (load(simd, sides[a + 3], at) - trailing.start) * trailing.pace;
                overlap = if self.is_slanted {
                    overlap.clip(near, true).clip(far, false)
                } else {
                    overlap.clip(near, leading.closing).clip(far, trailing.closing)
                };
            }
            let enter = overlap.enter - T::narrow(T::SMALLEST_NORMAL);
            enter.store_slice(&mut ranks[at..at + width]);
            mask = join_bits(mask, enter.simd_le(overlap.exit).to_bitmask(), at);
        }
        mask
    }
}

impl<T: Scalar> Probe<T> for ShapeCast<T> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        self.rank(simd, boxes, end_boxes, &mut [T::NIL; LANES])
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        self.path.bounds()
    }
}

impl<T: Scalar> Ranking<T> for ShapeCast<T> {
    #[inline(always)]
    fn rank<S: Simd>(&self, simd: S, boxes: Block<T>, _: Block<T>, ranks: &mut [T; LANES]) -> u32 {
        self.rank_in_order_met(simd, self.in_order_met(boxes), ranks)
    }

    #[inline(always)]
    fn limit(&self) -> T {
        self.until.get()
    }
}
