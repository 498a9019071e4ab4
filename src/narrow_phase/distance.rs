//! The distance between two shapes. It is a closed form where one is a ball or a half-space, and
//! GJK on their support maps otherwise.

use super::gjk::between_cores;
use super::point_distance::{Separation, point_distance};
use crate::geometry::Collider;
use crate::support::math::{Vec3, unit_scale};

/// The gap between any two shapes but two half-spaces, with the normal from `a` to `b`. For two
/// cuboids, capsules or triangles whose cores cross, the gap is only known not to be positive.
///
/// The problem is moved to one of the shapes and scaled by a power of two, so nothing overflows.
pub(crate) fn distance(a: &Collider, b: &Collider, velocity_of_b: &Vec3) -> Separation {
    debug_assert!(a.plane_normal().is_none() || b.plane_normal().is_none());
    if b.is_ball() {
        let scale = unit_scale(a.magnitude_from(&b.origin()));
        let found = distance_to_point(&a.relative_to(&b.origin(), scale), &Vec3::zeros(), velocity_of_b);
        Separation { distance: found.distance / scale - b.shape.radius, ..found }
    } else if let Some(normal) = a.plane_normal() {
        let lowest = b.relative_to(&a.origin(), 1.0).support(&-normal);
        Separation { distance: normal.dot(&lowest) - b.shape.radius, normal }
    } else if a.is_ball() || b.plane_normal().is_some() {
        let found = distance(b, a, &-velocity_of_b);
        Separation { normal: -found.normal, ..found }
    } else {
        let origin = a.origin();
        let scale = unit_scale(a.magnitude_from(&origin) + b.magnitude_from(&origin));
        let found = Separation::along(&between_cores(&a.relative_to(&origin, scale), &b.relative_to(&origin, scale)));
        Separation { distance: found.distance / scale - a.shape.radius - b.shape.radius, ..found }
    }
}

/// The case of a point, for lengths that are known to be moderate.
#[inline(always)]
pub(super) fn distance_to_point(Collider { shape, pose }: &Collider, point: &Vec3, velocity: &Vec3) -> Separation {
    let found = point_distance(shape, &pose.point_to_local(point), &pose.vector_to_local(velocity));
    Separation { normal: pose.vector_to_world(&found.normal), ..found }
}
