//! What of a mesh a contact is on: a face, a ridge, or an edge that only the triangles have.
//!
//! A triangle by itself has a rim all round, and gives any normal that points away from it there. The
//! surface has that normal only if no other triangle through the point rises over its plane.

use super::pair::{MeshPair, Parts, Placed};
use super::triangle::{Triangle, for_each_through};
use crate::geometry::{Collider, Pose, Surface};
use crate::narrow_phase::event::{Impact, Touch};
use crate::narrow_phase::tolerances::TOLERANCE;
use crate::support::math::{Vec3, length, max, max_norm, min};

/// A normal within this angle of a face's is that face's, and a triangle must rise by more to count.
const LEVEL: f64 = 1e-6;
/// A ridge whose normal is within this angle of a face's is no sign of an obstacle.
pub(super) const SHALLOW: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    Face,
    /// A real edge or corner, all but flush with a face.
    Crease,
    Ridge,
    /// The normal is false. This is that of a face there, and the parts that have it.
    Inner {
        normal: Vec3,
        offsets: [u32; 2],
    },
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
            let rise = |corner: &Vec3| (normal.dot(&(corner - from)) - self.grain) / length(&(corner - from));
            triangle.0.iter().map(rise).fold(0.0, |steepest, rise| max(rise, steepest))
        };
        // The triangle's own slope is the error of the normal.
        let (level, mut is_false, mut is_flush) = (min(slope(&own, self.point), 0.01) + LEVEL, false, false);
        for_each_through(self.surface, &self.point, self.reach, |_, triangle, from| {
            is_false |= slope(triangle, from) > level;
            is_flush |=
                tilt(triangle).is_some_and(|tilt| tilt <= SHALLOW || tilt * triangle.size() <= 16.0 * self.grain);
        });
        (!is_false).then_some(if is_flush { Feature::Crease } else { Feature::Ridge })
    }

    /// Visits the offset and normal of each face there. It faces the shorter way out: for the whole
    /// opposite body if that is clear, or else for its part, or else the way that `tie` points.
    fn for_each_face(&self, opposite: [Collider; 2], tie: &Vec3, mut visit: impl FnMut(u32, Vec3)) {
        let [whole, part] = opposite.map(|collider| Collider { pose: collider.pose.within(&self.frame), ..collider });
        for_each_through(self.surface, &self.point, self.reach, |offset, triangle, from| {
            let Some(face) = triangle.normal() else { return };
            let depths = |shape: &Collider| [face, -face].map(|way| -shape.lowest(&from, &way));
            let ([front, back], [own_front, own_back]) = (depths(&whole), depths(&part));
            let over = if (back - front).abs() > 0.5 * (back + front) + self.grain {
                back - front
            } else {
                own_back - own_front
            };
            let face = self.frame.vector_to_world(&face) * self.sign;
            let is_front = if over.abs() > self.grain { over > 0.0 } else { face.dot(tie) >= 0.0 };
            visit(offset, if is_front { face } else { -face });
        });
    }
}

impl MeshPair<'_> {
    /// `lift` is how far the other part has been moved from its body. With `is_impact`, a false normal
    /// gives way to the face most like it that is being run into. Otherwise it is the least deep, and for two meshes a shallow one that both have.
    pub(super) fn feature(&self, parts: &Parts, impact: &Impact, lift: &Vec3, is_impact: bool) -> Feature {
        let Impact { touch: Touch { time, point, normal }, depth, .. } = *impact;
        let is_own_face = || parts.triangle.normal().is_some_and(|face| max_norm(&face.cross(&normal)) <= LEVEL);
        let is_plain = self.other_mesh.is_none() && (time == 0.0 || !self.first_spins());
        if parts.other.collider.plane_normal().is_some() || (is_plain && is_own_face()) {
            return Feature::Face;
        }
        let (reach, across) =
            (max(TOLERANCE * min(self.size(), parts.triangle.size()), parts.rounding(0.0)), normal * (0.5 * depth));
        let first = Placed { surface: self.surface, pose: self.pose_at(time) };
        let second = self.other_mesh.map(|mesh| {
            let mut pose = self.other.carry(&mesh.pose, time);
            pose.translation += lift;
            Spot::new(Placed { pose, ..mesh }, -1.0, parts.offsets[1], &(point - across), reach)
        });
        let spots = [Some(Spot::new(first, 1.0, parts.offsets[0], &(point + across), reach)), second];
        let feature =
            |side: usize, normal: &Vec3| spots[side].as_ref().map_or(Some(Feature::Ridge), |spot| spot.feature(normal));
        match (feature(0, &normal), feature(1, &normal)) {
            (None, _) | (_, None) => {}
            (Some(Feature::Face), _) | (_, Some(Feature::Face)) => return Feature::Face,
            (Some(Feature::Ridge), Some(Feature::Ridge)) => return Feature::Ridge,
            _ => return Feature::Crease,
        }
        let velocity = if is_impact { self.velocity_at(&(point - lift), time) } else { Vec3::zeros() };
        let (own, mut best) = (self.mover(&parts.triangle), None);
        let part = |side: usize| [parts.other, &own][side].collider_at(time, &Vec3::zeros());
        // The box of a large mesh says nothing of which side of a small one it is on.
        let opposites = if self.is_first_smaller() {
            [[part(0), part(0)], [self.outline_at(time), part(1)]]
        } else {
            [[self.other.collider_at(time, lift), part(0)], [part(1), part(1)]]
        };
        for (side, (spot, opposite)) in spots.iter().zip(opposites).enumerate() {
            let Some(spot) = spot else { continue };
            spot.for_each_face(opposite, &(normal * LEVEL - velocity), |offset, face| {
                // At a touch, a face that is almost square to the normal is on that side. In an overlap, a
                // side that would take a far longer way out is the wrong one.
                let depth = |way: Vec3| -self.gap_along(parts, &way, 0.0);
                let is_backwards =
                    if is_impact { face.dot(&normal) < -0.99 } else { depth(face) > 8.0 * depth(-face) + reach };
                let face = if is_backwards { -face } else { face };
                let own_first = if offset == spot.offset { LEVEL } else { 0.0 };
                let merit = if is_impact {
                    let is_met = face.dot(&velocity) < -1e-13 * max_norm(&velocity);
                    (feature(1 - side, &face).is_some(), is_met, face.dot(&normal) + own_first)
                } else {
                    (
                        depth(face) < 0.05 * self.size() && feature(1 - side, &face).is_some(),
                        true,
                        -depth(face) * (1.0 - own_first),
                    )
                };
                // The index settles ties, as the order of the visits is the tree's.
                let rank = (merit, !spot.surface.index_at(offset));
                if best.is_none_or(|(best, _)| rank > best) {
                    let mut offsets = parts.offsets;
                    offsets[side] = offset;
                    best = Some((rank, Feature::Inner { normal: face, offsets }));
                }
            });
        }
        best.map_or(Feature::Crease, |(_, inner)| inner)
    }
}
