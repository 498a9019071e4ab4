//! The contacts that a convex shape starts in, and the lift that would clear them.
//!
//! A shape that is sunk into a surface cuts the rims of the triangles around it, and the backs of those
//! past a ridge. Only the deepest real contact is the surface's own. So the shape is lifted out of that
//! one, and whatever it still touches then is a second surface, as a wall is beside a floor.

use super::candidates::Candidates;
use super::feature::{Feature, MOST_ERROR};
use super::pair::{Found, MeshPair, Parts};
use super::triangle::{Triangle, for_each_through};
use crate::geometry::Collider;
use crate::narrow_phase::distance::nearest;
use crate::narrow_phase::event::{Impact, Nearest, Touch};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::point_distance::edges;
use crate::narrow_phase::tolerances::CONTACT;
use crate::support::math::{Vec3, length, max, max_norm, min};
use core::cell::Cell;
use core::ops::ControlFlow::{self, Break, Continue};
use smallvec::SmallVec;

/// Three make a corner. Any more are left to the triangles' own rule.
const MOST_SURFACES: usize = 4;

pub(super) struct Contact {
    /// At time 0. The depth is negative if they are apart.
    pub found: Found,
    clearance: f64,
    /// Whether the shape runs into it at once.
    is_closing: bool,
}

#[derive(Default)]
pub(super) struct Lift {
    pub by: Vec3,
    /// The normal of each surface, and a point just over it.
    pub surfaces: SmallVec<[(Vec3, Vec3); MOST_SURFACES]>,
}

impl Lift {
    /// Whether the point is beneath a surface that the shape was sunk into.
    pub fn buries(&self, point: &Vec3) -> bool {
        self.surfaces.iter().any(|(normal, over)| normal.dot(&(point - over)) <= 0.0)
    }

    /// Clears one more surface, by a move along the earlier ones if that isn't far. False if the shape
    /// is pinched.
    fn add(&mut self, Contact { found, clearance, .. }: &Contact) -> bool {
        let Impact { touch: Touch { point, normal, .. }, depth, .. } = found.impact;
        let along = match self.surfaces[..] {
            [(first, _)] => normal - first * first.dot(&normal),
            [(first, _), (second, _)] => first.cross(&second),
            _ => normal,
        };
        let (needed, straight) = (depth + clearance, normal * (depth + clearance));
        let sideways = along * (needed / along.dot(&normal));
        let is_near = length(&sideways) <= 4.0 * (length(&self.by) + needed);
        self.surfaces.push((normal, point + normal * (0.5 * depth + clearance)));
        let is_free = is_near || normal.dot(&self.by) >= 0.0;
        if is_free {
            self.by += if is_near { sideways } else { straight };
        }
        is_free
    }
}

/// The usual contact, without a search: the lowest point of the shape is well within the triangle's rim.
///
/// If it is under the plane, the line from it to the highest point pierces the triangle, and still
/// does after any shift by less than its depth.
#[inline]
fn over_face(triangle: &Triangle, face: &Vec3, shape: &Collider) -> Option<Nearest> {
    let (middle, corner) = (shape.middle(), &triangle.0[0]);
    let normal = face * 1f64.copysign(face.dot(&(middle - corner)));
    let lowest = shape.support(&-normal);
    let height = normal.dot(&(lowest - corner));
    let margin = if height > 0.0 {
        0.0
    } else {
        let line = shape.support(&normal) - lowest;
        let rise = normal.dot(&line);
        if rise > -2.0 * height { -height * (1.0 + 2.0 * length(&line) / rise) } else { f64::INFINITY }
    };
    let is_within = |&(a, b): &(&Vec3, &Vec3)| {
        let inside = face.cross(&(b - a)).dot(&(lowest - a));
        inside > 0.0
            && inside * inside > (margin * margin + 1e-18 * (lowest - a).norm_squared()) * (b - a).norm_squared()
    };
    let points = [lowest - normal * height, lowest - normal * shape.shape.radius];
    (margin < f64::INFINITY && edges(&triangle.0).iter().all(is_within)).then(|| Nearest {
        distance: height - shape.shape.radius,
        points,
        normal,
        ..Nearest::default()
    })
}

impl MeshPair<'_> {
    /// Breaks with an impact at time 0 if there is no spin, and a real contact is closing.
    pub(super) fn start(&self, candidates: &Candidates, course: &Course) -> ControlFlow<Found, Lift> {
        let mut lift = Lift::default();
        while lift.surfaces.len() < MOST_SURFACES
            && let Some(contact) = self.deepest_contact(candidates, course, &lift)
        {
            if contact.is_closing {
                let mut found = contact.found;
                let Impact { touch: Touch { point, normal, .. }, depth, .. } = &mut found.impact;
                (*point, *depth) = (*point - lift.by * 0.5, max(*depth + normal.dot(&lift.by), 0.0));
                return Break(found);
            } else if !lift.add(&contact) {
                break;
            }
        }
        Continue(lift)
    }

    /// The gap within which parts are in contact, and the one that a lift leaves: enough to pass over the
    /// roundings of a flat surface.
    pub(super) fn gaps(&self, parts: &Parts, course: &Course) -> [f64; 2] {
        if self.spins() {
            let tolerance = parts.at_least(self.tolerance(course));
            return [CONTACT * tolerance, tolerance];
        }
        let (rounding, size) = (parts.rounding(course.curved), self.size());
        [rounding, max(min(parts.triangle.grain(self.surface), 1e-3 * size), 1e-10 * size) + 16.0 * rounding]
    }

    /// Of the parts that touch at time 0, the deepest real contact that the lift leaves. If all are
    /// false, as where a thin shape stands on an inner edge, it is on a face at the deepest.
    pub(super) fn deepest_contact(&self, candidates: &Candidates, course: &Course, lift: &Lift) -> Option<Contact> {
        let (lifted, is_lifted) = (self.other.shifted(&lift.by), !lift.surfaces.is_empty());
        let (mut real, mut inner) = (None::<(Found, Feature)>, None::<Found>);
        self.for_each_of(candidates, [self.reach(course), 0.0], &Cell::new(0.0), &mut |own| {
            let ([touching, clearance], parts) = (self.gaps(own, course), &Parts { other: &lifted, ..*own });
            let level = if is_lifted { 0.5 * clearance } else { touching };
            let best = real.as_ref().map(|(found, _)| &found.impact);
            let level = best.map_or(level, |best| min(-best.depth - own.rounding(course.curved), level));
            let hint = best.map(|best| &best.touch.normal).or(lift.surfaces.last().map(|(up, _)| up));
            if self.least_gap(parts, hint, 0.0, level) > level {
                return Continue(());
            }
            let Nearest { distance, points, normal, .. } = self.separation(parts);
            if distance > level || (is_lifted && self.separation(own).distance > touching) {
                return Continue(());
            }
            let touch = Touch { time: 0.0, point: (points[0] + points[1]) * 0.5, normal };
            let found =
                Found { impact: Impact { touch, depth: -distance, stopped_early: false }, offsets: own.offsets };
            match self.feature(parts, &found.impact) {
                Some(feature) => real = Some((found, feature)),
                None => inner = inner.filter(|deepest| deepest.impact.depth >= -distance).or(Some(found)),
            }
            Continue(())
        });
        let mut found = real.map(|(found, _)| found).or(inner)?;
        Some(self.with_parts(found.offsets, |own| {
            let (parts, normal) = (&Parts { other: &lifted, ..*own }, found.impact.touch.normal);
            if real.is_none() {
                found = self.stand_in(parts, &found.impact).unwrap_or(found);
            } else if real.is_some_and(|(_, feature)| feature == Feature::Face)
                && let Some(face) = own.triangle.normal().filter(|face| max_norm(&face.cross(&normal)) <= MOST_ERROR)
            {
                found.impact.touch.normal = face * 1f64.copysign(face.dot(&normal));
            }
            Contact { is_closing: self.is_closing(own, &found, course), found, clearance: self.gaps(own, course)[1] }
        }))
    }

    /// At time 0. Of ways out that are equally short, it is the one over the face.
    pub(super) fn separation(&self, parts @ Parts { triangle, other, .. }: &Parts) -> Nearest {
        let face = triangle.normal().filter(|_| other.collider.plane_normal().is_none());
        if let Some(found) = face.and_then(|face| over_face(triangle, &face, &other.collider)) {
            return found;
        }
        // Two flat bodies in one plane have their depth within it, while they move within it.
        let over = |face: Vec3| {
            let side = |whole: &Collider, sign: f64| {
                let (low, high) = (whole.lowest(&triangle.0[0], &face), -whole.lowest(&triangle.0[0], &-face));
                let side = if low + high == 0.0 { face.dot(&other.velocity) } else { sign * (low + high) };
                (high - low + whole.shape.radius > 1e-12 * whole.shape.size()).then(|| face * 1f64.copysign(side))
            };
            let (by_first, by_other) = (|| side(&self.outline(), -1.0), || side(&self.other.collider, 1.0));
            if self.is_first_smaller() { by_first().or_else(by_other) } else { by_other().or_else(by_first) }
        };
        let heading = face.or_else(|| parts.other_triangle()?.normal()).and_then(over);
        nearest(&triangle.collider(), &other.collider, &heading.unwrap_or(other.velocity))
    }

    /// A false contact as one with a face. `None` if what reaches far past that face's plane only hangs over
    /// an edge, as a lift by that depth would hide real impacts.
    fn stand_in(&self, parts: &Parts, impact: &Impact) -> Option<Found> {
        let mut found = self.on_face(parts, impact, false);
        let (normal, shape) = (found.impact.touch.normal, &parts.other.collider);
        found.impact.depth = -self.gap_along(parts, &normal, 0.0);
        let (depth, mut is_sunk) = (found.impact.depth, found.impact.depth <= 4.0 * max(impact.depth, 0.0));
        if !is_sunk {
            let over_lowest = shape.support(&-normal) + normal * (depth - shape.shape.radius);
            for_each_through(self.surface, &over_lowest, 0.02 * depth, |_, _, _| is_sunk = true);
        }
        is_sunk.then_some(found)
    }

    fn is_closing(&self, parts: &Parts, found: &Found, course: &Course) -> bool {
        let velocity = &parts.other.velocity;
        let (closing, speed) = (-found.impact.touch.normal.dot(velocity), max_norm(velocity));
        // The normal of a face is exact. A search's may be out by more than the motion is.
        let is_face =
            || parts.triangle.normal().is_some_and(|face| max_norm(&face.cross(&found.impact.touch.normal)) < 1e-14);
        let is_plain = || course.slop == 0.0 && (closing > 1e-3 * speed || is_face());
        let by_itself = || self.course([&self.mover(&parts.triangle), parts.other], course).impact().is_some();
        !self.spins() && closing > 1e-13 * speed && (is_plain() || by_itself())
    }
}
