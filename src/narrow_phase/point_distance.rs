//! The distance from a point to each kind of shape, in closed form where there is one.

use super::convex::difference::Difference;
use super::convex::gap::Heading;
use super::convex::simplex::Simplex;
use crate::geometry::{Convex, Core};
use crate::support::math::{Vec3, direction, length_and_direction, max, max_norm, unit_scale};

/// How far apart two things are, and in which direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// Negative inside.
    pub distance: f64,
    /// The way in which the distance grows fastest, or zero where every way is alike.
    pub normal: Vec3,
}

impl Separation {
    #[inline(always)]
    pub fn along(offset: &Vec3) -> Self {
        let (distance, normal) = length_and_direction(offset);
        Self { distance, normal: normal.unwrap_or_default() }
    }
}

/// From the shape to a point in its frame. Lengths must be moderate: each caller scales or bounds them.
///
/// Where two faces are equally near, the normal is the one that `velocity` leaves by, so that
/// `normal . velocity` is the true rate of change of the distance.
#[inline(always)]
pub(super) fn point_distance(shape: &Convex, point: &Vec3, velocity: &Vec3) -> Separation {
    let from_core = match &shape.core {
        Core::Point => Separation::along(point),
        Core::HalfSpace { normal } => Separation { distance: normal.dot(point), normal: *normal },
        Core::Cuboid { half_extents } => from_cuboid(half_extents, point, velocity),
        Core::Segment { end } => Separation::along(&from_segment(&Vec3::zeros(), end, point)),
        Core::Triangle(vertices) => Separation::along(&from_triangle(vertices, point)),
        &Core::Cylinder { half_height, radius } => from_cylinder(half_height, radius, point, velocity),
        Core::Mapped { .. } => return from_mapped(shape, point, velocity),
    };
    Separation { distance: from_core.distance - shape.radius, ..from_core }
}

fn from_cuboid(half: &Vec3, point: &Vec3, velocity: &Vec3) -> Separation {
    let outside = point - point.sup(&-half).inf(half);
    if outside != Vec3::zeros() {
        return Separation::along(&outside);
    }
    let mut best = (f64::MIN, f64::MIN, Vec3::zeros());
    for a in 0..3 {
        for side in [1.0, -1.0] {
            let (distance, rate) = (side * point[a] - half[a], side * velocity[a]);
            if (distance, rate) > (best.0, best.1) {
                best = (distance, rate, Vec3::ith(a, side));
            }
        }
    }
    Separation { distance: best.0, normal: best.2 }
}

/// In the plane through the axis and the point, it is a rectangle.
fn from_cylinder(half_height: f64, radius: f64, point: &Vec3, velocity: &Vec3) -> Separation {
    let (across, outward) = length_and_direction(&Vec3::new(point.x, 0.0, point.z));
    let outward = outward.or_else(|| direction(&Vec3::new(velocity.x, 0.0, velocity.z))).unwrap_or_else(Vec3::x);
    let half = Vec3::new(radius, half_height, max(radius, half_height) * 4.0 + 1.0);
    let found =
        from_cuboid(&half, &Vec3::new(across, point.y, 0.0), &Vec3::new(outward.dot(velocity), velocity.y, 0.0));
    Separation { normal: outward * found.normal.x + Vec3::y() * found.normal.y, ..found }
}

#[inline(never)]
fn from_mapped(shape: &Convex, point: &Vec3, velocity: &Vec3) -> Separation {
    let scale = unit_scale(shape.core.magnitude() + max_norm(point));
    let (shape, point) = (shape.scaled(scale), point * scale);
    let (set, heading) = (Difference::with_ball(&shape, 0.0, &point), direction(velocity).unwrap_or_default());
    let gap = set.gap(&point, &Heading::straight(heading), &mut Simplex::default(), f64::INFINITY);
    Separation { distance: set.estimate(&gap) / scale, normal: gap.normal }
}

/// The offset of `point` from the nearest point of the segment.
fn from_segment(a: &Vec3, b: &Vec3, point: &Vec3) -> Vec3 {
    let (offset, edge) = (point - a, b - a);
    let along = offset.dot(&edge) / edge.dot(&edge);
    if along >= 1.0 {
        point - b
    } else if along > 0.0 {
        // Close to the segment, what rounding leaves along it would tilt the direction.
        let across = offset - edge * along;
        across - edge * (across.dot(&edge) / edge.dot(&edge))
    } else {
        offset
    }
}

pub(super) fn from_triangle(vertices: &[Vec3; 3], point: &Vec3) -> Vec3 {
    if let Some(normal) = triangle_normal(vertices) {
        if projects_inside(vertices, &normal, point) {
            return normal * normal.dot(&(point - vertices[0]));
        }
        // Distances alone would tell an edge from its corner only to half the digits of the direction.
        let faces = |&(a, b): &(&Vec3, &Vec3)| is_beside(a, b, point) && inward(&normal, a, b).dot(&(point - a)) < 0.0;
        if let Some((a, b)) = edges(vertices).into_iter().find(faces) {
            return from_segment(a, b, point);
        }
    }
    let offsets = edges(vertices).map(|(a, b)| from_segment(a, b, point));
    offsets
        .into_iter()
        .reduce(|best, offset| if offset.norm_squared() < best.norm_squared() { offset } else { best })
        .unwrap_or_default()
}

#[inline]
pub(super) fn edges([a, b, c]: &[Vec3; 3]) -> [(&Vec3, &Vec3); 3] {
    [(a, b), (b, c), (c, a)]
}

/// `None` without area.
#[inline]
pub(super) fn triangle_normal(vertices: &[Vec3; 3]) -> Option<Vec3> {
    let (first, second) = (vertices[1] - vertices[0], vertices[2] - vertices[0]);
    let normal = first.cross(&second);
    // The product cancels little where the corner is neither sharp nor flat.
    let is_plump = 8.0 * normal.norm_squared() > first.norm_squared() * second.norm_squared() + 1e-200;
    if is_plump { direction(&normal) } else { sliver_normal(vertices) }
}

/// Built on the longest edge, so that even a sliver lies in the plane.
fn sliver_normal(vertices: &[Vec3; 3]) -> Option<Vec3> {
    let span = |k: usize| (vertices[(k + 1) % 3] - vertices[k]).norm_squared();
    let k = (1..3).fold(0, |longest, k| if span(k) > span(longest) { k } else { longest });
    let (base, other) = (vertices[(k + 1) % 3] - vertices[k], vertices[(k + 2) % 3] - vertices[k]);
    let along = direction(&base)?;
    let across = other - along * along.dot(&other);
    direction(&along.cross(&across)).filter(|_| across.norm_squared() > 1e-30 * span(k))
}

pub(super) fn projects_inside(vertices: &[Vec3; 3], normal: &Vec3, point: &Vec3) -> bool {
    // Past a sliver's sharp end all three edge tests are within rounding of zero.
    edges(vertices).iter().any(|&(a, b)| is_beside(a, b, point))
        && edges(vertices).iter().all(|&(a, b)| inward(normal, a, b).dot(&(point - a)) >= 0.0)
}

/// Between the planes through the ends of an edge.
#[inline(always)]
fn is_beside(a: &Vec3, b: &Vec3, point: &Vec3) -> bool {
    (point - a).dot(&(b - a)) >= 0.0 && (point - b).dot(&(a - b)) >= 0.0
}

/// Square to an edge of a triangle, in its plane, and as long as the edge.
#[inline(always)]
pub(super) fn inward(normal: &Vec3, a: &Vec3, b: &Vec3) -> Vec3 {
    normal.cross(&(b - a))
}
