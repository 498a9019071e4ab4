//! The first impact with a mesh.
//!
//! For a pair that starts apart it is the earliest of its parts'. For one that starts in contact, most of
//! those are false: a box that is sunk into a floor runs into the rim of each next triangle. So:
//!
//! 1. A real contact that is closing is an impact at once. Otherwise a [`Lift`] clears those contacts.
//! 2. A triangle that is met on a ridge, or on its face and clear of those surfaces, is an obstacle.
//! 3. Any other counts only if the lifted shape hits it too, which gives the normal. If that misses, the
//!    shape gets no deeper into this triangle than it was lifted.

use super::candidates::Candidates;
use super::feature::Feature;
use super::pair::{MeshPair, Parts, Placed};
use super::start::{Found, Lift, SAME_NORMAL};
use crate::narrow_phase::distance::{distance, overlap};
use crate::narrow_phase::event::{Impact, Touch, Triangles};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::point_distance::edges;
use crate::narrow_phase::tolerances::slop_within;
use crate::support::math::{Vec3, direction, length, max, max_norm, min};
use core::cell::Cell;
use core::ops::ControlFlow::{Break, Continue};

impl MeshPair<'_> {
    /// The course gives the step and the settings.
    #[inline(never)]
    pub fn impact(&self, course: &Course) -> Option<(Impact, Triangles)> {
        let candidates = &self.candidates(course);
        if matches!(candidates, Candidates::Listed(_, 0)) {
            return None;
        }
        let mut found = self.first_impact(candidates, &Course { slop: 0.0, ..*course })?;
        if course.slop > 0.0 && !self.is_needle_going_deep(&found, course) {
            let deep = self.first_impact(candidates, &Course { until: course.dt, ..*course })?;
            // A shape may land on one triangle, and get deep only in the next of the same surface.
            let [first, later] = [found, deep].map(|found| found.impact.touch);
            let is_level = first.normal.dot(&(later.point - first.point)).abs() <= course.slop;
            if !(is_level && max_norm(&(first.normal - later.normal)) < SAME_NORMAL) {
                found = Some(deep).filter(|_| later.time <= course.until)?;
            }
        }
        Some((Impact { touch: self.touch_to_world(found.impact.touch), ..found.impact }, self.triangles(found.offsets)))
    }

    /// A shape that is over four slops wide every way holds a ball wider than the slop, so it can't cross
    /// the surface without getting deep in a triangle. A thinner one can, by a seam, and is judged by
    /// the plane of its contact.
    fn is_needle_going_deep(&self, found: &Found, course: &Course) -> bool {
        let (Impact { touch: Touch { time, point, normal }, depth, .. }, shape) = (found.impact, &self.other.collider);
        if shape.plane_normal().is_some() {
            return false;
        }
        let velocity = self.velocity_at(&point, time);
        let (width, least_width) = if let Some(other) = self.other_mesh {
            // Of the smaller mesh, which could slip by along its own face or an edge of the other's.
            let meshes = [Placed { surface: self.surface, pose: self.pose_at(0.0) }, other];
            let small = usize::from(!self.is_first_smaller());
            let [own, struck] = [small, 1 - small].map(|k| meshes[k].triangle_at(found.offsets[k]));
            let ways =
                edges(&struck.0).map(|(a, b)| direction(&(b - a)).and_then(|edge| direction(&edge.cross(&velocity))));
            let widths = ways.into_iter().chain([own.normal()]).flatten().map(|way| meshes[small].width(&way));
            (meshes[small].width(&normal), widths.fold(f64::MAX, min))
        } else {
            // A shape is as deep in itself as it is wide. The heading keeps to no plane that it is likely to lie in.
            let width = 2.0 * shape.shape.radius - shape.lowest(&point, &normal) - shape.lowest(&point, &-normal);
            (width, -distance(shape, shape, &Vec3::new(0.53, 0.31, 0.79)).distance)
        };
        least_width < 4.0 * course.slop
            && depth - normal.dot(&velocity) * (course.dt - time) > slop_within(course.slop, width)
    }

    fn first_impact(&self, candidates: &Candidates, course: &Course) -> Option<Found> {
        let lift = match self.start(candidates, course) {
            Break(found) => return Some(found),
            Continue(lift) => lift,
        };
        let (limit, mut best) = (Cell::new(course.until), None::<Found>);
        self.for_each_of(candidates, [self.reach(course), course.dt], &limit, &mut |parts| {
            if let Some(found) = self.impact_of(parts, &lift, &Course { until: limit.get(), ..*course }) {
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
            let found = Self::found(parts, impact, feature);
            // A first touch is closing. If no face there is met, its own normal is the best that there is.
            let is_met = self.spins() || found.impact.touch.normal.dot(&parts.other.velocity) < 0.0;
            return Some(if is_met { found } else { Self::found(parts, impact, Feature::Crease) });
        }
        let is_sunk = self.spins() && overlap(&parts.triangle.collider(), &parts.other.collider);
        let own = if is_sunk && course.slop == 0.0 { None } else { self.by_themselves(parts, course) };
        // With spin, the lifted shape tells when it gets deeper: a slanted tip may be under a triangle
        // that it never touches.
        if own.is_none() && !(self.spins() && course.slop == 0.0) {
            return None;
        }
        let is_fresh = !is_sunk && own.is_some_and(|own| own.touch.time > 0.0 && own.depth <= 0.0);
        if let Some((own, feature)) = own.filter(|_| is_fresh).map(with_feature) {
            let is_clear = || !lift.buries(&self.pose_at(own.touch.time).point_to_local(&own.touch.point));
            let is_obstacle = feature == Feature::Ridge || (!matches!(feature, Feature::Inner { .. }) && is_clear());
            // What pushes it back into a surface is a ceiling, which the lifted shape hits too, or else
            // the underside of that very surface.
            let is_overhead = lift.surfaces.iter().any(|surface| surface.0.dot(&own.touch.normal) < -0.5);
            if own.stopped_early || (is_obstacle && !is_overhead) {
                return Some(Self::found(parts, own, feature));
            }
        }
        let other = parts.other.shifted(&lift.by);
        let lifted = &Parts { other: &other, ..*parts };
        if self.stay_apart(lifted, lift.surfaces.first().map(|first| &first.0), course.dt, 0.0) {
            return None;
        }
        let impact = self.by_themselves(lifted, &Course { slop: 0.0, until: course.dt, ..*course })?;
        let feature = self.feature(lifted, &impact, &lift.by, true);
        let mut found = Self::found(parts, impact, feature);
        let Impact { touch: Touch { time, point, normal }, depth, .. } = &mut found.impact;
        let velocity = &parts.other.velocity;
        if !self.spins() && normal.dot(velocity) >= -1e-13 * max_norm(velocity) {
            return None;
        }
        // A mesh is hollow, so its own underside may be under the surface, and come up through it.
        let is_underside = |(up, over): &(Vec3, Vec3)| {
            up.dot(normal) < -0.5 && up.dot(&(*point - over)).abs() <= 4.0 * length(&lift.by)
        };
        if self.other_mesh.is_some() && length(&lift.by) < 0.01 * self.size() && lift.surfaces.iter().any(is_underside)
        {
            return None;
        }
        // It is dated by the first touch of the shape itself. But with spin, a surface that it is in already
        // has its event when it gets deeper. And at an inner edge, another triangle was hit no later.
        let is_same_surface = || lift.surfaces.iter().any(|surface| max_norm(&(surface.0 - *normal)) < SAME_NORMAL);
        if own.is_none() && !is_sunk && !is_same_surface() {
            return None;
        }
        let is_new = !matches!(feature, Feature::Inner { .. }) && (!self.spins() || (is_fresh && !is_same_surface()));
        match own.filter(|own| is_new || (own.touch.time > *time && !(self.spins() && is_same_surface()))) {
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
