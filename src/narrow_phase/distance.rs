//! The distance between two shapes. It is a closed form where one is a half-space, or a ball beside
//! a simple shape, and a search of their support maps otherwise.

use super::convex::difference::{CURVED_PRECISION, Difference};
use super::convex::gap::Heading;
use super::convex::gjk::cast;
use super::convex::simplex::Simplex;
use super::event::Nearest;
use super::point_distance::{Separation, point_distance};
use crate::geometry::{Collider, Core};
use crate::support::math::{Vec3, direction, unit_scale};

/// The signed gap between any two shapes but two half-spaces, with the normal from `a` to `b`. Of
/// normals that are equally near, it is the one that the velocity leaves by.
pub(crate) fn distance(a: &Collider, b: &Collider, velocity_of_b: &Vec3) -> Separation {
    let Nearest { distance, normal, .. } = measure::<false>(a, b, velocity_of_b);
    Separation { distance, normal }
}

/// The same with the nearest points.
pub(crate) fn nearest(a: &Collider, b: &Collider, velocity_of_b: &Vec3) -> Nearest {
    let found = measure::<true>(a, b, velocity_of_b);
    if found.normal != Vec3::zeros() {
        return found;
    }
    // From the very centre of a ball any way out will do, but the points must lie along it.
    let points = [a.shape.radius, -b.shape.radius].map(|reach| found.points[0] + Vec3::x() * reach);
    Nearest { normal: Vec3::x(), points, ..found }
}

/// Whether any two shapes touch.
pub(crate) fn overlap(a: &Collider, b: &Collider) -> bool {
    match (a.plane_normal(), b.plane_normal()) {
        (Some(own), Some(other)) => own != -other || own.dot(&(b.origin() - a.origin())) <= 0.0,
        (None, None) if !(a.is_ball() && b.shape.core.is_simple() || b.is_ball() && a.shape.core.is_simple()) => {
            let (first, second, _) = normalised(a, b);
            let (set, offset) = Difference::between(&first, &second, CURVED_PRECISION[1]);
            cast(&set, &offset, &Vec3::zeros(), [0.0; 2], &mut Simplex::default()).is_some()
        }
        _ => distance(a, b, &Vec3::zeros()).distance <= 0.0,
    }
}

/// As seen from the first, and times the scale.
fn normalised<'a>(a: &'a Collider, b: &'a Collider) -> (Collider<'a>, Collider<'a>, f64) {
    let origin = a.origin();
    let scale = unit_scale(a.magnitude_from(&origin) + b.magnitude_from(&origin));
    (a.relative_to(&origin, scale), b.relative_to(&origin, scale), scale)
}

/// The problem is moved to one of the shapes and scaled by a power of two, so nothing overflows.
fn measure<const POINTS: bool>(a: &Collider, b: &Collider, velocity_of_b: &Vec3) -> Nearest {
    debug_assert!(a.plane_normal().is_none() || b.plane_normal().is_none());
    let from_second = |distance: f64, normal: Vec3, on_core: Vec3| {
        let on_second = on_core - normal * b.shape.radius;
        Nearest { distance, normal, points: [on_second - normal * distance, on_second], ..Nearest::default() }
    };
    let is_closed =
        |ball: &Collider, other: &Collider| ball.is_ball() && !matches!(other.shape.core, Core::Mapped { .. });
    if is_closed(b, a) {
        let scale = unit_scale(a.magnitude_from(&b.origin()));
        let found = distance_to_point(&a.relative_to(&b.origin(), scale), &Vec3::zeros(), velocity_of_b);
        // Right by a thin core the direction from it is noise, or nothing. A search makes it square to the core.
        let is_thin = matches!(a.shape.core, Core::Segment { .. } | Core::Triangle(_));
        let normal = if POINTS && is_thin && found.distance + a.shape.radius * scale < 1e-6 {
            measure_cores::<false>(a, &Collider::ball(b.origin(), 1.0 / scale), velocity_of_b).normal
        } else {
            found.normal
        };
        from_second(found.distance / scale - b.shape.radius, normal, b.origin())
    } else if let Some(normal) = a.plane_normal() {
        let lowest = b.relative_to(&a.origin(), 1.0).support(&-normal);
        from_second(normal.dot(&lowest) - b.shape.radius, normal, a.origin() + lowest)
    } else if is_closed(a, b) || b.plane_normal().is_some() {
        measure::<POINTS>(b, a, &-velocity_of_b).reversed()
    } else {
        measure_cores::<POINTS>(a, b, velocity_of_b)
    }
}

fn measure_cores<const POINTS: bool>(a: &Collider, b: &Collider, velocity_of_b: &Vec3) -> Nearest {
    let (first, second, scale) = normalised(a, b);
    let ((set, offset), mut simplex) = (Difference::between(&first, &second, CURVED_PRECISION[1]), Simplex::default());
    let heading = Heading::straight(a.pose.vector_to_local(&direction(velocity_of_b).unwrap_or_default()));
    let gap = set.gap(&offset, &heading, &mut simplex, f64::INFINITY);
    if POINTS {
        set.find_witness(&offset, &gap, &mut simplex);
    }
    let (distance, normal) = (set.estimate(&gap) / scale, a.pose.vector_to_world(&gap.normal));
    let points = set.surface_points(&offset, &gap.normal, &simplex, first.shape.radius);
    let points = points.map(|point| a.pose.point_to_world(&(point / scale)));
    Nearest { distance, normal, points, ..Nearest::default() }
}

/// The case of a point, for lengths that are known to be moderate.
#[inline(always)]
pub(crate) fn distance_to_point(Collider { shape, pose }: &Collider, point: &Vec3, velocity: &Vec3) -> Separation {
    let found = point_distance(shape, &pose.point_to_local(point), &pose.vector_to_local(velocity));
    Separation { normal: pose.vector_to_world(&found.normal), ..found }
}
