//! One triangle of a mesh, and those around it.

use crate::geometry::{Aabb, Collider, Convex, Core, Pose, Surface};
use crate::narrow_phase::point_distance::{from_triangle, triangle_normal};
use crate::support::flow::Flow;
use crate::support::math::{Vec3, length, max, max_norm, unit_scale};
use core::ops::ControlFlow::Continue;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle(pub [Vec3; 3]);

impl Triangle {
    #[inline(always)]
    pub fn at(surface: &Surface, offset: u32) -> Self {
        Self(surface.triangle_at(offset))
    }

    #[inline(always)]
    pub fn collider(&self) -> Collider<'static> {
        let [a, b, c] = self.0;
        Collider { shape: Convex::sharp(Core::Triangle([Vec3::zeros(), b - a, c - a])), pose: Pose::at(a) }
    }

    #[inline(always)]
    pub fn size(&self) -> f64 {
        max(max_norm(&(self.0[1] - self.0[0])), max_norm(&(self.0[2] - self.0[0])))
    }

    /// From its first corner, and times `scale`.
    #[inline(always)]
    fn scaled(&self, scale: f64) -> [Vec3; 3] {
        [Vec3::zeros(), (self.0[1] - self.0[0]) * scale, (self.0[2] - self.0[0]) * scale]
    }

    /// The unit vector that its corners wind about. `None` without area.
    #[inline]
    pub fn normal(&self) -> Option<Vec3> {
        triangle_normal(&self.scaled(unit_scale(self.size())))
    }

    /// The normal of the side that a unit heading runs into. `None` if that is along its plane, or it has no area.
    #[inline]
    pub fn facing(&self, heading: &Vec3) -> Option<Vec3> {
        let face = self.normal().filter(|face| face.dot(heading).abs() > 1e-9)?;
        Some(face * -1f64.copysign(face.dot(heading)))
    }

    /// From its nearest point to this one.
    #[inline]
    pub fn offset_to(&self, point: &Vec3) -> Vec3 {
        let scale = unit_scale(self.size() + max_norm(&(point - self.0[0])));
        from_triangle(&self.scaled(scale), &((point - self.0[0]) * scale)) / scale
    }

    /// How far its farthest corner is from `origin` along a direction.
    #[inline(always)]
    pub fn height(&self, origin: &Vec3, along: &Vec3) -> f64 {
        let [a, b, c] = &self.0;
        max(max(along.dot(&(a - origin)), along.dot(&(b - origin))), along.dot(&(c - origin)))
    }

    /// How far the scalar that the mesh was given in can have put a corner from where it was meant.
    #[inline]
    pub fn grain(&self, surface: &Surface) -> f64 {
        2.0 * surface.roundoff * (max_norm(&self.0[0]) + self.size())
    }
}

/// Visits the offsets of the triangles within `reach` of a point, each with its nearest point.
///
/// This is all that a mesh knows of its neighbours. It needs no shared index, winding or area, and
/// serves where an edge ends in the middle of another or one tile lies on the next.
pub(super) fn for_each_through<R: Flow>(
    surface: &Surface,
    point: &Vec3,
    reach: f64,
    mut visit: impl FnMut(u32, &Triangle, Vec3) -> R,
) {
    let _ = surface.tree.in_box(&Aabb::at((*point).into()).grown([reach; 3]), &mut |offset, _| {
        let triangle = Triangle::at(surface, offset);
        let away = triangle.offset_to(point);
        if length(&away) <= reach { visit(offset, &triangle, point - away).flow() } else { Continue(()) }
    });
}
