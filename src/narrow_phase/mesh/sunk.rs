//! The first impact of a convex shape that starts in contact with a mesh.
//!
//! Most impacts of its parts are then false: a box that is sunk into a floor runs into the rim of each next
//! triangle. So, given the [`Lift`] that clears its contacts:
//!
//! 1. A triangle that is met on a ridge, or on its face and clear of those surfaces, is an obstacle.
//! 2. Any other counts only if the lifted shape hits it too, which gives the normal. If that misses, the
//!    shape gets no deeper into this triangle than it was lifted.

use super::candidates::Candidates;
use super::feature::Feature;
use super::pair::{Found, MeshPair, Parts, SAME_NORMAL};
use super::start::Lift;
use crate::narrow_phase::distance::overlap;
use crate::narrow_phase::event::{Impact, Touch};
use crate::narrow_phase::mover::Course;
use crate::support::math::{max, max_norm};
use core::cell::Cell;
use core::ops::ControlFlow::{Break, Continue};

impl MeshPair<'_> {
    pub(super) fn first_from_sunk(&self, candidates: &Candidates, lift: &Lift, course: &Course) -> Option<Found> {
        // Of parts that tie it keeps the first, so the search must be the same whatever `until` is.
        let (limit, mut best) = (Cell::new(course.dt), None::<Found>);
        self.for_each_of(candidates, [self.reach(course), course.dt], &limit, &mut |parts| {
            let found = self.impact_of_sunk(parts, lift, &Course { until: limit.get(), ..*course });
            if let Some(found) = found.filter(|found| found.impact.touch.time <= limit.get()) {
                limit.set(found.impact.touch.time * (1.0 - 1e-12));
                best = Some(found);
            }
            if best.is_some() && limit.get() == 0.0 { Break(()) } else { Continue(()) }
        });
        best.filter(|best| best.impact.touch.time <= course.until)
    }

    fn impact_of_sunk(&self, parts: &Parts, lift: &Lift, course: &Course) -> Option<Found> {
        // With spin, it is the lifted shape that tells when a surface is entered more deeply. That needs no
        // impact of the shape itself, whose slanted tip may be under a triangle that it never touches.
        let follows_depth = self.spins() && course.slop == 0.0;
        let is_in_it = self.spins() && overlap(&parts.triangle.collider(), &parts.other.collider);
        let own = if is_in_it && follows_depth { None } else { self.by_themselves(parts, course) };
        let touch = own.filter(|own| !is_in_it && own.touch.time > 0.0 && own.depth <= 0.0);
        if let Some(impact) = touch.filter(|touch| touch.stopped_early || self.is_obstacle(parts, touch, lift)) {
            return Some(Found { impact, offsets: parts.offsets });
        } else if own.is_none() && !follows_depth {
            return None;
        }
        let (mut found, was_inner) = self.lifted_impact(parts, lift, course)?;
        let Impact { touch: Touch { time, point, normal }, depth, .. } = &mut found.impact;
        let deepens = self.spins() && lift.surfaces.iter().any(|(up, _)| max_norm(&(up - *normal)) < SAME_NORMAL);
        // A new surface is dated by the first touch of the shape itself. At an inner edge it isn't, as
        // another triangle was hit no later.
        let is_new = !was_inner && (!self.spins() || touch.is_some());
        match own {
            Some(own) if !deepens && (is_new || own.touch.time > *time) => {
                (*time, *point) = (own.touch.time, own.touch.point);
                *depth = if *time == 0.0 { max(-self.gap_along(parts, normal, 0.0), 0.0) } else { own.depth };
            }
            None if !deepens && !is_in_it => return None,
            _ => {
                *depth = max(*depth + normal.dot(&lift.by), 0.0);
                *point -= *normal * (0.5 * *depth);
            }
        }
        Some(found)
    }

    /// Whether a first touch of the parts would be there even if the shape weren't sunk.
    fn is_obstacle(&self, parts: &Parts, impact: &Impact, lift: &Lift) -> bool {
        let is_buried = || lift.buries(&self.pose_at(impact.touch.time).point_to_local(&impact.touch.point));
        self.feature(parts, impact).is_some_and(|feature| feature == Feature::Ridge || !is_buried())
    }

    /// With the surface's normal, and whether that took the place of a false one.
    fn lifted_impact(&self, parts: &Parts, lift: &Lift, course: &Course) -> Option<(Found, bool)> {
        let other = parts.other.shifted(&lift.by);
        let lifted = &Parts { other: &other, ..*parts };
        if self.stay_apart(lifted, lift.surfaces.first().map(|(up, _)| up), course.dt, 0.0) {
            return None;
        }
        let impact = self.by_themselves(lifted, &Course { slop: 0.0, until: course.dt, ..*course })?;
        if self.feature(lifted, &impact).is_some() {
            return Some((Found { impact, offsets: parts.offsets }, false));
        }
        // A shape that is pinched still slides over inner edges when it is lifted.
        let (found, velocity) = (self.on_face(lifted, &impact, true), &other.velocity);
        (self.spins() || found.impact.touch.normal.dot(velocity) < -1e-13 * max_norm(velocity)).then_some((found, true))
    }
}
