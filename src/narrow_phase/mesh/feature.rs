//! What of a mesh a contact is on: a face, a ridge, or an edge that only the triangles have.
//!
//! A triangle by itself has a rim all round, and gives any normal that points away from it there. The
//! surface has that normal only if no other triangle through the point rises over its plane.

use super::pair::{MeshPair, Parts};
use super::triangle::{Triangle, for_each_through};
use crate::geometry::{Collider, Pose, Surface};
use crate::narrow_phase::event::{Impact, Touch};
use crate::narrow_phase::tolerances::TOLERANCE;
use crate::support::math::{Vec3, length, max, max_norm, min};

/// A normal within this angle of a face's is that face's, and a triangle must rise by more to count.
const LEVEL: f64 = 1e-6;
/// A ridge whose normal is within this angle of a face's is no sign of an obstacle.
const SHALLOW: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    Face,
    /// A real edge or corner, all but flush with a face.
    Crease,
    Ridge,
    /// The normal is false. This is that of the face there that is most like it, and the parts that have it.
    Inner {
        normal: Vec3,
        offsets: [u32; 2],
    },
}

/// One mesh's side of a contact, in its own frame.
struct Spot<'a> {
    surface: &'a Surface,
    offset: u32,
    point: Vec3,
    /// To the opposite part.
    normal: Vec3,
    /// Of the opposite part, if a face that it runs into is to be preferred.
    velocity: Vec3,
    /// Triangles that pass this near the point pass through it.
    reach: f64,
}

impl Spot<'_> {
    fn feature<'c>(&self, opposite: impl FnOnce() -> Collider<'c>) -> Feature {
        let own = Triangle::at(self.surface, self.offset);
        let tilt = |triangle: &Triangle| triangle.normal().map(|face| max_norm(&face.cross(&self.normal)));
        if tilt(&own).is_some_and(|tilt| tilt <= LEVEL) {
            return Feature::Face;
        }
        let (point, grain) = (self.point - own.offset_to(&self.point), own.grain(self.surface));
        let slope = |triangle: &Triangle, from: Vec3| {
            let rise = |corner: &Vec3| (self.normal.dot(&(corner - from)) - grain) / length(&(corner - from));
            triangle.0.iter().map(rise).fold(0.0, |steepest, rise| max(rise, steepest))
        };
        // The triangle's own slope is the error of the normal.
        let (level, reach, mut is_inner) = (min(slope(&own, point), 0.01) + LEVEL, max(self.reach, 2.0 * grain), false);
        let mut is_flush = false;
        for_each_through(self.surface, &point, reach, |_, triangle, from| {
            is_inner |= slope(triangle, from) > level;
            is_flush |= tilt(triangle).is_some_and(|tilt| tilt <= SHALLOW || tilt * triangle.size() <= 16.0 * grain);
        });
        if !is_inner {
            return if is_flush { Feature::Crease } else { Feature::Ridge };
        }
        let (opposite, mut best) = (opposite(), None);
        for_each_through(self.surface, &point, reach, |offset, triangle, from| {
            let Some(face) = triangle.normal() else { return };
            // It faces the way out that is shorter, or else against the motion.
            let over = opposite.lowest(&from, &face) - opposite.lowest(&from, &-face);
            let side =
                if over.abs() > grain { over } else { face.dot(&self.normal) * LEVEL - face.dot(&self.velocity) };
            let face = face * 1f64.copysign(side);
            let is_met = face.dot(&self.velocity) < -1e-13 * max_norm(&self.velocity);
            let likeness = face.dot(&self.normal) + if offset == self.offset { LEVEL } else { 0.0 };
            // The index settles ties, as the order of the visits is the tree's.
            let rank = (is_met, likeness, !self.surface.index_at(offset));
            if best.is_none_or(|(best, _, _)| rank > best) {
                best = Some((rank, face, offset));
            }
        });
        best.map_or(Feature::Crease, |(_, normal, offset)| Feature::Inner { normal, offsets: [offset; 2] })
    }
}

impl MeshPair<'_> {
    /// `lift` is how far the other part has been moved from its body. With `is_impact`, a false normal
    /// gives way to a face that is being run into, if there is one.
    pub(super) fn feature(&self, parts: &Parts, impact: &Impact, lift: &Vec3, is_impact: bool) -> Feature {
        let Impact { touch: Touch { time, point, normal }, depth, .. } = *impact;
        if parts.other.collider.plane_normal().is_some() {
            return Feature::Face;
        }
        let velocity = if is_impact { self.velocity_at(&(point - lift), time) } else { Vec3::zeros() };
        let reach = max(TOLERANCE * min(self.size(), parts.triangle.size()), parts.rounding(0.0));
        let on = |side: usize, surface: &Surface, frame: Pose, opposite: (&Collider, Pose)| {
            let (sign, mut offsets) = (if side == 0 { 1.0 } else { -1.0 }, parts.offsets);
            let spot = Spot {
                surface,
                offset: offsets[side],
                point: frame.point_to_local(&(point + normal * (0.5 * sign * depth))),
                normal: frame.vector_to_local(&(normal * sign)),
                velocity: frame.vector_to_local(&(velocity * sign)),
                reach,
            };
            match spot.feature(|| Collider { shape: opposite.0.shape.scaled(1.0), pose: opposite.1.within(&frame) }) {
                Feature::Inner { normal, offsets: [offset, _] } => {
                    offsets[side] = offset;
                    Feature::Inner { normal: frame.vector_to_world(&(normal * sign)), offsets }
                }
                real => real,
            }
        };
        let other = &parts.other.collider;
        let first = on(0, self.surface, self.pose_at(time), (other, parts.other.carry(&other.pose, time)));
        let Some(mesh) = self.other_mesh.filter(|_| !matches!(first, Feature::Inner { .. })) else { return first };
        let (own, mut frame) = (self.mover(&parts.triangle), self.other.carry(&mesh.pose, time));
        frame.translation += lift;
        match (first, on(1, mesh.surface, frame, (&own.collider, own.carry(&own.collider.pose, time)))) {
            (_, inner @ Feature::Inner { .. }) => inner,
            (Feature::Face, _) | (_, Feature::Face) => Feature::Face,
            (Feature::Ridge, Feature::Ridge) => Feature::Ridge,
            _ => Feature::Crease,
        }
    }
}
