//! What of a mesh a contact is on: a face, a ridge, or an edge that only the triangles have.
//!
//! A triangle by itself has a rim all round, and gives any normal that points away from it there. The
//! surface has that normal only if no other triangle through the point rises over its plane.

use super::pair::{Found, MeshPair, Parts, Placed};
use super::triangle::{Triangle, for_each_through};
use crate::geometry::{Collider, Pose, Surface};
use crate::narrow_phase::event::{Impact, Touch};
use crate::narrow_phase::tolerances::TOLERANCE;
use crate::support::math::{Vec3, length, max, max_norm, min};
use core::ops::ControlFlow::{Break, Continue};

/// A normal within this angle of a face's is that face's, and a triangle must rise by more to count.
const LEVEL: f64 = 1e-6;
/// A ridge whose normal is within this angle of a face's is no sign of an obstacle.
const SHALLOW: f64 = 1e-3;
/// A search inside a curved shape gives a normal that is out by less than this angle.
pub(super) const MOST_ERROR: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    /// A face, or a real edge or corner that is all but flush with one.
    Face,
    Ridge,
}

/// One mesh's side of a contact. Directions go in and out in the frame of the pair, from the first to the other.
struct Spot<'a> {
    surface: &'a Surface,
    frame: Pose,
    /// 1 for the first mesh, and -1 for the other.
    sign: f64,
    offset: u32,
    /// On the triangle, in the mesh's frame.
    point: Vec3,
    grain: f64,
    /// Triangles that pass this near the point pass through it.
    reach: f64,
}

impl<'a> Spot<'a> {
    fn new(mesh: Placed<'a>, sign: f64, offset: u32, point: &Vec3, reach: f64) -> Self {
        let (own, point) = (Triangle::at(mesh.surface, offset), mesh.pose.point_to_local(point));
        let (point, grain) = (point - own.offset_to(&point), own.grain(mesh.surface));
        Self { surface: mesh.surface, frame: mesh.pose, sign, offset, point, grain, reach: max(reach, 2.0 * grain) }
    }

    /// `None` if the normal is false.
    fn feature(&self, normal: &Vec3) -> Option<Feature> {
        let (own, normal) =
            (Triangle::at(self.surface, self.offset), self.frame.vector_to_local(&(normal * self.sign)));
        let tilt = |triangle: &Triangle| triangle.normal().map(|face| max_norm(&face.cross(&normal)));
        if tilt(&own).is_some_and(|tilt| tilt <= LEVEL) {
            return Some(Feature::Face);
        }
        let slope = |triangle: &Triangle, from: Vec3| {
            // The way to a corner that is at the point is all rounding.
            let run = |corner: &Vec3| length(&(corner - from)) + self.reach;
            let rise = |corner: &Vec3| (normal.dot(&(corner - from)) - self.grain) / run(corner);
            triangle.0.iter().map(rise).fold(0.0, |steepest, rise| max(rise, steepest))
        };
        // The triangle's own slope is the error of the normal.
        let (level, mut is_false, mut is_flush) =
            (min(slope(&own, self.point), 0.5 * MOST_ERROR) + LEVEL, false, false);
        for_each_through(self.surface, &self.point, self.reach, |_, triangle, from| {
            is_false |= slope(triangle, from) > level;
            is_flush |= tilt(triangle)
                .is_some_and(|tilt| tilt <= max(SHALLOW, 2.0 * level) || tilt * triangle.size() <= 16.0 * self.grain);
            if is_false { Break(()) } else { Continue(()) }
        });
        (!is_false).then_some(if is_flush { Feature::Face } else { Feature::Ridge })
    }

    /// Visits the offset and normal of each face there. It faces the shorter way out for the opposite part,
    /// or else the way that `tie` points.
    fn for_each_face(&self, opposite: Collider, tie: &Vec3, mut visit: impl FnMut(u32, Vec3)) {
        let opposite = Collider { pose: opposite.pose.within(&self.frame), ..opposite };
        for_each_through(self.surface, &self.point, self.reach, |offset, triangle, from| {
            let Some(face) = triangle.normal() else { return };
            let (over, face) =
                (opposite.lowest(&from, &face) - opposite.lowest(&from, &-face), self.frame.vector_to_world(&face));
            visit(offset, face * 1f64.copysign(if over.abs() > self.grain { over * self.sign } else { face.dot(tie) }));
        });
    }
}

impl MeshPair<'_> {
    /// The sides of the first mesh and of the other.
    fn spots(&self, parts: &Parts, Impact { touch, depth, .. }: &Impact) -> [Option<Spot<'_>>; 2] {
        let reach = max(TOLERANCE * min(self.size(), parts.triangle.size()), parts.rounding(0.0));
        let spot = |mesh, sign: f64, offset| {
            Spot::new(mesh, sign, offset, &(touch.point + touch.normal * (0.5 * sign * depth)), reach)
        };
        let first = self.first_at(touch.time);
        let second = self.other_mesh.map(|mesh| Placed { pose: self.other.carry(&mesh.pose, touch.time), ..mesh });
        [Some(spot(first, 1.0, parts.offsets[0])), second.map(|mesh| spot(mesh, -1.0, parts.offsets[1]))]
    }

    /// That of the first mesh, or `None` if the normal is false for either.
    pub(super) fn feature(&self, parts: &Parts, impact: &Impact) -> Option<Feature> {
        let Touch { time, normal, .. } = &impact.touch;
        let is_own_face = || parts.triangle.normal().is_some_and(|face| max_norm(&face.cross(normal)) <= LEVEL);
        let is_plain = self.other_mesh.is_none() && (*time == 0.0 || !self.first_spins());
        if parts.other.collider.plane_normal().is_some() || (is_plain && is_own_face()) {
            return Some(Feature::Face);
        }
        let [first, second] = self.spots(parts, impact);
        first?.feature(normal).filter(|_| second.is_none_or(|spot| spot.feature(normal).is_some()))
    }

    /// With the normal of a face at the point in place of a false one. At a touch that is the most like it
    /// of those that are run into and that the other mesh has too. In an overlap it is the least deep.
    pub(super) fn on_face(&self, parts: &Parts, impact: &Impact, is_touch: bool) -> Found {
        let (Touch { time, point, normal }, spots) = (impact.touch, self.spots(parts, impact));
        let velocity = if is_touch { self.velocity_at(&point, time) } else { Vec3::zeros() };
        let (own, mut found, mut best) =
            (self.mover(&parts.triangle), Found { impact: *impact, offsets: parts.offsets }, None);
        for (side, (spot, opposite)) in spots.iter().zip([parts.other, &own]).enumerate() {
            let Some(spot) = spot else { continue };
            spot.for_each_face(opposite.collider_at(time), &(normal * LEVEL - velocity), |offset, face| {
                // At a touch, a face that is almost square to the normal is on that side. In an overlap, a
                // side that would take a far longer way out is the wrong one.
                let gap = |way: Vec3| self.gap_along(parts, &way, 0.0);
                let is_backwards =
                    if is_touch { face.dot(&normal) < -0.99 } else { gap(face) < 8.0 * gap(-face) - spot.reach };
                let face = if is_backwards { -face } else { face };
                let own_first = if offset == spot.offset { LEVEL } else { 0.0 };
                let merit = if is_touch { face.dot(&normal) + own_first } else { gap(face) * (1.0 - own_first) };
                let is_met = face.dot(&velocity) < -1e-13 * max_norm(&velocity);
                // The index settles ties, as the order of the visits is the tree's.
                let rank = |is_shared: bool| Some((is_met, is_shared, merit, !spot.surface.index_at(offset)));
                if rank(true) > best
                    && let rank = rank(spots[1 - side].as_ref().is_none_or(|other| other.feature(&face).is_some()))
                    && rank > best
                {
                    (best, found.impact.touch.normal, found.offsets) = (rank, face, parts.offsets);
                    found.offsets[side] = offset;
                }
            });
        }
        found
    }
}
