//! The bodies that a half-space may reach.

use super::contents::{Member, Scene};
use super::frame::{Frame, padded};
use crate::geometry::{Aabb, Scalar, Tag, narrow3, widen3};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::probe::{Probe, Search, load, splat};
use crate::spatial::soa::Block;
use crate::support::math::max;
use crate::support::simd::{LANES, join_bits, set_lanes};
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;
use fearless_simd::prelude::*;

/// A half-space may have to read all of a level, but of a BVH only the nodes that its plane cuts. From so
/// many half-spaces on, that pays for putting every box in a BVH.
pub(super) const MANY_HALF_SPACES: usize = threshold(128, 3);

/// The boxes that may reach a moving half-space at the start or at the end of the step. Heights change
/// evenly, so a box that reaches it at all does so at one of those times.
struct Under<T> {
    /// Lengths are in sixteenths, so that no sum overflows.
    point: [T; 3],
    normal: [T; 3],
    /// For each unit of a coordinate's magnitude, the most that rounding adds to a height.
    rounding: [T; 3],
    /// How far the plane is above its point, at the start and at the end.
    lifts: [T; 2],
    tilt: T,
    bounds: Aabb<T>,
}

const SHRINK: f64 = 1.0 / 16.0;

impl<T: Scalar> Under<T> {
    /// It finds at least what `MovingPlane::overlap` accepts.
    fn new(plane: &MovingPlane, frame: &Frame<T>, bounds: Aabb<T>) -> Self {
        let travel = (plane.velocity - widen3(frame.reference_velocity)) * frame.dt.widen();
        let (share, normal) = (64.0 * T::ROUNDOFF, plane.normal);
        let rounding = normal.map(|x| max(share * x.abs(), T::SMALLEST_NORMAL));
        let slack = rounding.dot(&(plane.point.abs() + travel.abs())) + plane.margin * (1.0 + share);
        let rise = normal.dot(&travel) + plane.tilt * (plane.arm + travel.abs().sum()) * (1.0 + share);
        Self {
            point: narrow3(plane.point * SHRINK),
            normal: narrow3(normal),
            rounding: narrow3(rounding),
            lifts: [slack, slack + rise].map(|lift| T::narrow_up(lift * SHRINK + 8.0 * T::SMALLEST_NORMAL)),
            tilt: T::narrow_up(plane.tilt * (1.0 + share)),
            bounds,
        }
    }
}

impl<T: Scalar> Probe<T> for Under<T> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, boxes: Block<T>, end_boxes: Block<T>) -> u32 {
        let mut clear = 0;
        for at in (0..LANES).step_by(T::Wide::<S>::LEN) {
            let (mut heights, mut far) = ([splat(simd, T::NIL); 2], [splat(simd, T::NIL); 2]);
            for (time, boxes) in [boxes, end_boxes].into_iter().enumerate() {
                for a in 0..3 {
                    let low = load(simd, boxes[a], at) * T::narrow(SHRINK);
                    let high = load(simd, boxes[a + 3], at) * T::narrow(SHRINK);
                    let lowest = if self.normal[a] < T::NIL { high } else { low };
                    heights[time] += (lowest - self.point[a]) * self.normal[a] - high.max(-low) * self.rounding[a];
                    far[time] += (high - self.point[a]).max(-low + self.point[a]);
                }
            }
            // A tilt lifts the plane by at most itself times a box's distance and travel, which these bound.
            let lift = (far[0] + far[0] + far[1]) * self.tilt + self.lifts[1];
            let is_clear = heights[0].simd_gt(splat(simd, self.lifts[0])) & heights[1].simd_gt(lift);
            clear = join_bits(clear, is_clear.to_bitmask(), at);
        }
        !clear & ((1 << LANES) - 1)
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb<T> {
        self.bounds
    }
}

impl<T: Scalar> Scene<T> {
    /// Visits the candidates of a half-space. The calls whose `range`s tile the offsets share
    /// the work between them.
    pub(super) fn under_plane(
        &self,
        (plane, tag): (&MovingPlane, &Tag),
        frame: &Frame<T>,
        range: Range<usize>,
        tested: &mut u64,
        visit: &mut dyn FnMut(Member) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (boxes, dt) = (self.index.boxes(), frame.dt.widen());
        let safe = |aabb: Aabb<T>| match self.frame {
            None => aabb,
            Some(_) => padded(&aabb),
        };
        let mut search = Search { meets: Some(*tag), ..Search::default() };
        let outcome = self.sections(&|group| group.allows(tag)).try_for_each(|section| {
            let mut test = |at: usize| {
                // A path, or any box under a turning plane, is left to the caller's exact test.
                let unsure = section.is_moving() || (plane.tilt > 0.0 && self.frame.is_some());
                let reaches = unsure
                    || plane
                        .overlap(&MovingBox { aabb: safe(boxes.aabb(at)), velocity: frame.reference_velocity }, dt)
                        .is_some();
                if reaches && self.tag(boxes.ids[at]).allows(tag) {
                    visit(Member::Box { offset: at, id: boxes.ids[at] })
                } else {
                    Continue(())
                }
            };
            let mut found = |block: usize, mask: u32| set_lanes(mask).try_for_each(|lane| test(block + lane));
            let whole = safe(section.bounds).widened();
            let clipped = plane.clip(&whole, &widen3(frame.reference_velocity), dt);
            let probe = Under::new(plane, frame, Aabb::around(&clipped));
            if let Some(level) = section.level()
                && (0..3).all(|a| clipped.size()[a] >= 0.25 * whole.size()[a])
            {
                let run = range.start.max(section.range.start)..range.end.min(section.range.end);
                self.index.read(level, run, &probe, &mut search, &mut found)
            } else if range.start == 0 && clipped.is_ordered() {
                self.index.search(section, &probe, &mut search, &mut found)
            } else {
                Continue(())
            }
        });
        *tested += search.tested;
        outcome
    }
}
