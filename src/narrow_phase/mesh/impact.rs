//! The first impact with a mesh.
//!
//! For a pair that starts apart it is the earliest of its parts'. For one that starts in contact, most of
//! those are false: a box that is sunk into a floor runs into the rim of each next triangle. So:
//!
//! 1. A real contact that is closing is an impact at once. Otherwise a [`Lift`] clears those contacts.
//! 2. A triangle that is met on a ridge, or on its face and clear of those surfaces, is an obstacle.
//! 3. Any other counts only if the lifted shape hits it too, which gives the normal. If that misses, the
//!    shape gets no deeper into this triangle than it was lifted.

use super::feature::Feature;
use super::pair::{MeshPair, Parts};
use super::start::{Found, Lift};
use super::triangle::for_each_through;
use crate::narrow_phase::distance::overlap;
use crate::narrow_phase::event::{Impact, Touch, Triangles};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::tolerances::{CONTACT, slop_within};
use crate::support::math::{Vec3, max, max_norm};
use core::cell::Cell;
use core::ops::ControlFlow::{Break, Continue};

impl MeshPair<'_> {
    /// The course gives the step and the settings.
    #[inline(never)]
    pub fn impact(&self, course: &Course) -> Option<(Impact, Triangles)> {
        let mut found = self.first_impact(&Course { slop: 0.0, ..*course })?;
        if course.slop > 0.0 && !self.goes_through_face(&found, course) {
            found = self.first_impact(course)?;
        }
        Some((Impact { touch: self.touch_to_world(found.impact.touch), ..found.impact }, self.triangles(found.offsets)))
    }

    /// Whether the point of contact gets deeper than the slop, with the surface still over it. A needle
    /// does, although a shift by less than the slop would clear any one triangle.
    fn goes_through_face(&self, found: &Found, course: &Course) -> bool {
        let Impact { touch: Touch { time, point, normal }, depth, .. } = found.impact;
        let (collider, velocity) = (&self.other.collider, self.velocity_at(&point, time));
        if !found.is_on_face || collider.plane_normal().is_some() || self.spins() {
            return false;
        }
        let width = 2.0 * collider.shape.radius - collider.lowest(&point, &normal) - collider.lowest(&point, &-normal);
        let (slop, closing) = (slop_within(course.slop, width), -normal.dot(&velocity));
        let delay = max(slop - depth, 0.0) / closing;
        let mut is_under = self.other_mesh.is_some();
        if closing <= 0.0 || delay >= course.dt - time {
            return false;
        } else if !is_under {
            let over = point + normal * (0.5 * depth) + (velocity + normal * closing) * delay;
            for_each_through(self.surface, &over, 0.25 * course.slop, |_, _, _| is_under = true);
        }
        is_under
    }

    fn first_impact(&self, course: &Course) -> Option<Found> {
        let lift = match self.start(course) {
            Break(found) => return Some(found),
            Continue(lift) => lift,
        };
        let (tolerance, limit, mut best) = (self.tolerance(course), Cell::new(course.until), None::<Found>);
        let _ = self.for_each_near(&Vec3::repeat(tolerance), &limit, &mut |parts| {
            if !self.stay_apart(parts, lift.surfaces.first().map(|first| &first.0), course.dt, CONTACT * tolerance)
                && let Some(found) = self.impact_of(parts, &lift, &Course { until: limit.get(), ..*course })
            {
                let rank = |found: &Found| (found.impact.touch.time, !found.is_on_face, self.triangles(found.offsets));
                if found.impact.touch.time <= limit.get() && best.is_none_or(|best| rank(&found) < rank(&best)) {
                    limit.set(found.impact.touch.time);
                    best = Some(found);
                }
            }
            Continue(())
        });
        best
    }

    /// As if the parts were bodies.
    fn by_themselves(&self, parts: &Parts, whole: &Course) -> Option<Impact> {
        let own = self.mover(&parts.triangle);
        let course = self.course([&own, parts.other], whole);
        course.impact().or_else(|| (!self.spins()).then(|| self.impact_at_seam(parts, &course))?)
    }

    /// With the surface's normal.
    fn found(parts: &Parts, mut impact: Impact, feature: Feature) -> Found {
        let Feature::Inner { normal, offsets } = feature else {
            return Found { impact, offsets: parts.offsets, is_on_face: feature == Feature::Face };
        };
        impact.touch.normal = normal;
        Found { impact, offsets, is_on_face: true }
    }

    fn impact_of(&self, parts: &Parts, lift: &Lift, course: &Course) -> Option<Found> {
        let with_feature = |impact| (impact, self.feature(parts, &impact, &Vec3::zeros(), true));
        if lift.surfaces.is_empty() {
            let (impact, feature) = with_feature(self.by_themselves(parts, course)?);
            return Some(Self::found(parts, impact, feature));
        }
        let is_sunk = self.spins() && overlap(&parts.triangle.collider(), &parts.other.collider);
        let own = if is_sunk && course.slop == 0.0 { None } else { Some(self.by_themselves(parts, course)?) };
        let is_fresh = !is_sunk && own.is_some_and(|own| own.touch.time > 0.0 && own.depth <= 0.0);
        if let Some((own, feature)) = own.filter(|_| is_fresh).map(with_feature) {
            let is_clear = || !lift.buries(&self.pose_at(own.touch.time).point_to_local(&own.touch.point));
            if own.stopped_early
                || feature == Feature::Ridge
                || (!matches!(feature, Feature::Inner { .. }) && is_clear())
            {
                return Some(Self::found(parts, own, feature));
            }
        }
        let other = parts.other.shifted(&lift.by);
        let lifted = &Parts { other: &other, ..*parts };
        if self.stay_apart(lifted, lift.surfaces.first().map(|first| &first.0), course.dt, 0.0) {
            return None;
        }
        let impact = self.by_themselves(lifted, &Course { slop: 0.0, until: course.dt, ..*course })?;
        let mut found = Self::found(parts, impact, self.feature(lifted, &impact, &lift.by, true));
        let Impact { touch: Touch { time, point, normal }, depth, .. } = &mut found.impact;
        let velocity = &parts.other.velocity;
        if !self.spins() && normal.dot(velocity) >= -1e-13 * max_norm(velocity) {
            return None;
        }
        // With spin, a surface that it is in already has its event when the shape gets deeper into it.
        let is_same_surface = || lift.surfaces.iter().any(|surface| max_norm(&(surface.0 - *normal)) < 1e-3);
        match own.filter(|own| !self.spins() || own.touch.time > *time || (is_fresh && !is_same_surface())) {
            Some(own) => {
                (*time, *point) = (own.touch.time, own.touch.point);
                *depth = if *time == 0.0 { max(-self.gap_along(parts, normal, 0.0), 0.0) } else { own.depth };
            }
            None => {
                *depth = max(*depth + normal.dot(&lift.by), 0.0);
                *point -= *normal * (0.5 * *depth);
            }
        }
        Some(found)
    }
}
