//! A shape of no width that goes exactly down the seam between two triangles. It only grazes each, but
//! it goes through the surface.

use super::pair::{MeshPair, Parts};
use super::triangle::{Triangle, for_each_through};
use crate::geometry::{Collider, Pose, Surface};
use crate::narrow_phase::event::{Impact, Touch};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::point_distance::edges;
use crate::support::math::{Vec3, direction};

/// If the shape crosses the triangle's plane along one of its edges: the normal that faces it, and the
/// way out over that edge.
fn along_an_edge(triangle: &Triangle, shape: &Collider, heading: &Vec3, rounding: f64) -> Option<[Vec3; 2]> {
    let face = triangle.facing(heading)?;
    edges(&triangle.0).into_iter().find_map(|(a, b)| {
        let across = direction(&direction(&(b - a))?.cross(heading))?;
        let is_on_it = |side: Vec3| shape.lowest(a, &side).abs() + shape.shape.radius <= rounding;
        let outward = if triangle.height(a, &across) < triangle.height(a, &-across) { across } else { -across };
        (is_on_it(across) && is_on_it(-across)).then_some([face, outward])
    })
}

/// Whether the surface goes on past a point.
fn goes_on(surface: &Surface, frame: &Pose, [point, outward]: [&Vec3; 2], rounding: f64) -> bool {
    let (point, outward, mut found) = (frame.point_to_local(point), frame.vector_to_local(outward), false);
    for_each_through(surface, &point, rounding, |_, triangle, _| found |= triangle.height(&point, &outward) > rounding);
    found
}

impl MeshPair<'_> {
    /// For parts with no spin, and no impact on their course.
    pub(super) fn impact_at_seam(&self, parts: &Parts, course: &Course) -> Option<Impact> {
        let (other, rounding) = (&parts.other.collider, 4.0 * parts.rounding(course.curved));
        if other.shape.radius > rounding || other.is_ball() || other.plane_normal().is_some() {
            return None;
        }
        let heading = direction(&parts.other.velocity)?;
        let entry = || course.passage().enter.filter(|touch| touch.time <= course.until);
        let in_first = along_an_edge(&parts.triangle, other, &heading, rounding).and_then(|[normal, outward]| {
            let touch = entry()?;
            goes_on(self.surface, &self.pose_at(0.0), [&touch.point, &outward], rounding)
                .then_some(Touch { normal, ..touch })
        });
        let in_second = || {
            let (mesh, own) = (self.other_mesh?, parts.triangle.collider());
            let ([normal, outward], touch) =
                (along_an_edge(&parts.other_triangle()?, &own, &-heading, rounding)?, entry()?);
            goes_on(mesh.surface, &self.other.carry(&mesh.pose, touch.time), [&touch.point, &outward], rounding)
                .then_some(Touch { normal: -normal, ..touch })
        };
        in_first.or_else(in_second).map(|touch| Impact { touch, depth: 0.0, stopped_early: false })
    }
}
