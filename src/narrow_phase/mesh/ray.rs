//! A ray or a sphere cast at a mesh.

use super::pair::Placed;
use super::triangle::{Triangle, for_each_through};
use crate::geometry::Path;
use crate::narrow_phase::quadratic::Graze;
use crate::narrow_phase::sphere_cast::{Hit, SphereCast};
use crate::support::math::{Vec3, direction, max, max_norm, min, sqrt};
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

enum Crossing {
    Misses,
    /// With a normal of any length, to either side.
    Pierces(f64, Vec3),
    /// It passes within rounding of an edge, or starts in the plane, or the triangle is a sliver.
    Unsure,
}

/// The test of Möller and Trumbore, which decides only where rounding can't have changed a sign.
#[inline(always)]
fn crossing(Triangle([a, b, c]): &Triangle, from: &Vec3, velocity: &Vec3, speed: f64) -> Crossing {
    let (first, second, offset) = (b - a, c - a, from - a);
    let (normal, moment) = (first.cross(&second), offset.cross(velocity));
    let (whole, u, v) = (-normal.dot(velocity), second.dot(&moment), -first.dot(&moment));
    let size = max(max_norm(&first), max_norm(&second));
    let (far, w) = (max_norm(&offset) + size, whole - u - v);
    let (slack, least, most) = (1e-13 * speed * size * far, min(min(u, v), w), max(max(u, v), w));
    if !(size > 1e-60 && far < 1e60) {
        return Crossing::Unsure;
    } else if least < -slack && most > slack {
        return Crossing::Misses;
    }
    let height = normal.dot(&offset);
    let is_plump = 256.0 * normal.dot(&normal) > (size * size) * (size * size);
    if !((least > slack || most < -slack) && is_plump && height.abs() > 1e-13 * size * size * far) {
        return Crossing::Unsure;
    }
    if (height > 0.0) == (whole > 0.0) { Crossing::Pierces(height / whole, normal) } else { Crossing::Misses }
}

impl Placed<'_> {
    /// The first touch by `until`, and the index of its triangle, which is the lowest of any that tie.
    /// From a start in contact the normal is zero.
    #[inline(never)]
    pub fn cast(&self, origin: &Vec3, velocity: &Vec3, radius: f64, until: f64) -> Option<(Hit, u32)> {
        let (surface, from, velocity) =
            (self.surface, self.pose.point_to_local(origin), self.pose.vector_to_local(velocity));
        let (speed, limit, mut best) = (max_norm(&velocity), Cell::new(until), None::<(Hit, u32, bool)>);
        let is_thin = radius == 0.0 && (1e-60..1e60).contains(&speed);
        let path = Path { centre: from, half_extents: Vec3::repeat(radius), velocity };
        let _ = surface.tree.along(&path, &limit, &mut |offset, _| {
            surface.fetch_index(offset);
            let triangle = Triangle::at(surface, offset);
            let (hit, is_plain) =
                match if is_thin { crossing(&triangle, &from, &velocity, speed) } else { Crossing::Unsure } {
                    Crossing::Misses => return Continue(()),
                    Crossing::Pierces(time, normal) => (Hit { time, normal }, true),
                    Crossing::Unsure => match touch(&triangle, &from, &velocity, radius) {
                        Some(hit) => (hit, false),
                        None => return Continue(()),
                    },
                };
            let is_lower = |(_, best, _)| surface.index_at(offset) < surface.index_at(best);
            if hit.time < limit.get() || (hit.time == limit.get() && best.is_none_or(is_lower)) {
                limit.set(hit.time);
                best = Some((hit, offset, is_plain));
            }
            Continue(())
        });
        let (Hit { time, mut normal }, mut offset, is_plain) = best?;
        if is_plain {
            normal /= sqrt(normal.dot(&normal)).copysign(-normal.dot(&velocity));
        } else if radius == 0.0 && normal != Vec3::zeros() {
            (normal, offset) = self.face_at(offset, &from, &velocity, time).unwrap_or((normal, offset));
        }
        Some((Hit { time, normal: self.pose.vector_to_world(&normal) }, surface.index_at(offset)))
    }

    /// For a ball or a ray that touches the triangle of this index. `None` for a ray along its plane.
    pub fn normal_of(&self, index: u32, centre: &Vec3, velocity: &Vec3, is_ball: bool) -> Option<Vec3> {
        let triangle = Triangle(self.surface.triangle(index as usize)?.map(|corner| self.pose.point_to_world(&corner)));
        if is_ball { direction(&triangle.offset_to(centre)) } else { triangle.facing(&direction(velocity)?) }
    }

    /// A ray that meets an edge, or a triangle of no area, has the normal of a face that it crosses there.
    fn face_at(&self, offset: u32, from: &Vec3, velocity: &Vec3, time: f64) -> Option<(Vec3, u32)> {
        let (own, heading, point) = (Triangle::at(self.surface, offset), direction(velocity)?, from + velocity * time);
        let mut best = own.facing(&heading).map(|face| (face, offset));
        if best.is_none() {
            let reach = 256.0 * f64::EPSILON * (max_norm(from) + max_norm(&point) + own.size());
            for_each_through(self.surface, &point, reach, |offset, triangle, _| {
                let is_lower = best.is_none_or(|(_, best)| self.surface.index_at(offset) < self.surface.index_at(best));
                best = triangle.facing(&heading).filter(|_| is_lower).map(|face| (face, offset)).or(best);
            });
        }
        best
    }
}

/// It leans towards a hit by its own rounding, so two triangles leave no crack.
#[inline(never)]
fn touch(triangle: &Triangle, from: &Vec3, velocity: &Vec3, radius: f64) -> Option<Hit> {
    let collider = triangle.collider();
    let cast = SphereCast::new(&collider, from, radius, velocity, Graze::Hits);
    if cast.starts_inside() { Some(Hit { time: 0.0, normal: Vec3::zeros() }) } else { cast.entry() }
}
