//! The first impact with a mesh: which method serves which pair, and the slop.

use super::candidates::Candidates;
use super::pair::{Found, MeshPair, SAME_NORMAL};
use super::retreat::Retreat;
use super::triangle::for_each_through;
use crate::narrow_phase::distance::distance;
use crate::narrow_phase::event::{Impact, Touch, Triangles};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::point_distance::edges;
use crate::narrow_phase::tolerances::slop_within;
use crate::support::math::{Vec3, direction, max, max_norm, min};
use core::ops::ControlFlow::{Break, Continue};
use smallvec::SmallVec;

/// The corner of a box has six, beside the normal.
const MOST_WAYS: usize = 8;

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
            if self.is_hollow() && self.is_shallow(&found.impact.touch, course) {
                return None;
            }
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

    /// Two small or parallel triangles are soon through each other, so two meshes are judged whole: by whether
    /// a move of one slop, along the normal or that of a face nearby, leaves them no impact.
    fn is_shallow(&self, Touch { time, point, normal }: &Touch, course: &Course) -> bool {
        let (frame, mut ways) = (self.pose_at(*time), SmallVec::<[Vec3; MOST_WAYS]>::from_slice(&[*normal]));
        for_each_through(self.surface, &frame.point_to_local(point), course.slop, |_, triangle, _| {
            for way in
                triangle.normal().into_iter().flat_map(|face| [face, -face]).map(|way| frame.vector_to_world(&way))
            {
                if ways.len() < MOST_WAYS && ways.iter().all(|old| max_norm(&(old - way)) > SAME_NORMAL) {
                    ways.push(way);
                }
            }
        });
        let exact = &Course { slop: 0.0, until: course.dt, ..*course };
        ways.iter().any(|way| {
            self.moved(&(way * slop_within(course.slop, self.width(way))))
                .first_impact(&Candidates::Many, exact)
                .is_none()
        })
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
        let least_width = if let Some(other) = self.other_mesh {
            // Of the smaller mesh, which could slip by along its own face or an edge of the other's.
            let meshes = [self.first_at(0.0), other];
            let small = usize::from(!self.is_first_smaller());
            let [own, struck] = [small, 1 - small].map(|k| meshes[k].triangle_at(found.offsets[k]));
            let ways =
                edges(&struck.0).map(|(a, b)| direction(&(b - a)).and_then(|edge| direction(&edge.cross(&velocity))));
            ways.into_iter().chain([own.normal()]).flatten().map(|way| self.width(&way)).fold(f64::MAX, min)
        } else if self.is_first_smaller() {
            f64::MAX
        } else {
            // A shape is as deep in itself as it is wide. The heading keeps to no plane that it is likely to lie in.
            -distance(shape, shape, &Vec3::new(0.53, 0.31, 0.79)).distance
        };
        least_width < 4.0 * course.slop
            && depth - normal.dot(&velocity) * (course.dt - time) > slop_within(course.slop, self.width(&normal))
    }

    /// Of the body that may be sunk into the other, along a unit vector.
    fn width(&self, along: &Vec3) -> f64 {
        let (first, shape) = (self.first_at(0.0), &self.other.collider);
        let of_shape =
            || 2.0 * shape.shape.radius - shape.lowest(&shape.origin(), along) - shape.lowest(&shape.origin(), &-along);
        if self.is_first_smaller() { Some(first) } else { self.other_mesh }
            .map_or_else(of_shape, |mesh| mesh.width(along))
    }

    fn first_impact(&self, candidates: &Candidates, course: &Course) -> Option<Found> {
        if self.is_hollow() {
            // If there is no way out close by, any two triangles that are closing are an impact.
            return match self.retreat(course) {
                Some(retreat) => self.first_after(&retreat, course),
                None => self.earliest_of(candidates, course),
            };
        }
        match self.start(candidates, course) {
            Break(found) => Some(found),
            Continue(lift) if lift.surfaces.is_empty() => self.earliest_of(candidates, course),
            Continue(lift) => self.first_from_sunk(candidates, &lift, course),
        }
    }

    /// An impact at once if it is closing on what it has retreated from, and else that of the mesh from there.
    fn first_after(&self, Retreat { by, clearance, stops }: &Retreat, course: &Course) -> Option<Found> {
        let (velocity, depth) = (&self.other.velocity, |normal: &Vec3| max(normal.dot(by) - clearance, 0.0));
        let is_closing = |stop: &&Found| {
            let (normal, speed) = (&stop.impact.touch.normal, max_norm(velocity));
            let is_deep =
                || depth(normal) - normal.dot(velocity) * course.dt > slop_within(course.slop, self.width(normal));
            !self.spins() && normal.dot(velocity) < -1e-9 * speed && (course.slop == 0.0 || is_deep())
        };
        let at_once = stops.iter().find(is_closing);
        let mut found = at_once.copied().or_else(|| self.moved(by).first_from_apart(course))?;
        let Impact { touch: Touch { time, point, normal }, depth: own_depth, .. } = &mut found.impact;
        (*time, *own_depth) = (if at_once.is_some() { 0.0 } else { *time }, depth(normal));
        *point -= *normal * (0.5 * *own_depth);
        Some(found)
    }
}
