//! The parts that an impact must look at. It goes over them a few times.

use super::near::VisitParts;
use super::pair::{MeshPair, Parts};
use super::triangle::Triangle;
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::tolerances::CONTACT;
use crate::support::math::Vec3;
use crate::support::threshold::threshold;
use core::cell::Cell;
use core::ops::ControlFlow::{Break, Continue};

/// A body that is near more triangles than this, or may touch more, gains from taking them in order of time.
const MOST_NEAR: usize = threshold(64, 8);
const MOST_LISTED: usize = threshold(24, 4);

pub(super) enum Candidates {
    /// The offsets of the few triangles that no axis keeps apart from a convex shape.
    Listed([u32; MOST_LISTED], usize),
    /// The tree is searched each time.
    Many,
}

impl MeshPair<'_> {
    /// How near parts must come to count.
    pub(super) fn reach(&self, course: &Course) -> f64 {
        let core = &self.other.collider.shape.core;
        CONTACT * self.tolerance(course) + if core.is_curved() { 4.0 * course.curved * core.magnitude() } else { 0.0 }
    }

    pub(super) fn candidates(&self, course: &Course) -> Candidates {
        let (reach, mut offsets, mut len, mut near) = (self.reach(course), [0; MOST_LISTED], 0, 0);
        let list = &mut |parts: &Parts| {
            near += 1;
            if near > MOST_NEAR || len == MOST_LISTED {
                return Break(());
            }
            offsets[len] = parts.offsets[0];
            len += usize::from(!self.stay_apart(parts, None, course.dt, reach));
            Continue(())
        };
        let is_slow = self.other.velocity.amax() * course.dt <= 4.0 * self.other.collider.shape.size();
        if self.other_mesh.is_none()
            && is_slow
            && self.for_each_near(&Vec3::repeat(reach), &Cell::new(course.dt), list).is_continue()
        {
            Candidates::Listed(offsets, len)
        } else {
            Candidates::Many
        }
    }

    /// As `for_each_near`, less those that stay apart for all of `dt`.
    pub(super) fn for_each_of(
        &self,
        candidates: &Candidates,
        [reach, dt]: [f64; 2],
        limit: &Cell<f64>,
        visit: VisitParts,
    ) {
        let _ = match candidates {
            Candidates::Listed(offsets, len) => offsets[..*len].iter().try_for_each(|&offset| {
                visit(&Parts { offsets: [offset, 0], triangle: Triangle::at(self.surface, offset), other: &self.other })
            }),
            Candidates::Many => self.for_each_near(&Vec3::repeat(reach), limit, &mut |parts| {
                if self.stay_apart(parts, None, dt, reach) { Continue(()) } else { visit(parts) }
            }),
        };
    }
}
