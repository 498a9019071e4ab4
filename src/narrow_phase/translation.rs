//! The first contact of two bounded shapes that don't spin, by a ray cast at their difference.

use super::convex::difference::Difference;
use super::convex::gap::Heading;
use super::convex::gjk::{Arrival, cast};
use super::convex::simplex::Simplex;
use super::event::{Impact, Touch};
use super::mover::Course;
use super::point_distance::point_distance;
use super::quadratic::Graze;
use super::tolerances::slop_within;
use crate::geometry::Core;
use crate::support::math::{Vec3, length, max, max_norm, sqrt};

/// A contact that is so steep, and so far from the edges of a face by its weights, is no graze.
const CLEARLY: f64 = 1e-3;

/// With `Graze::Misses` it is the impact. With `Graze::Hits`, any touch counts, and so does being
/// in contact from the start. The course must be moderate.
#[inline]
pub(super) fn first_contact(course: &Course, graze: Graze) -> Option<Impact> {
    let [a, b] = course.movers;
    let (set, from) = Difference::between(&a.collider, &b.collider, course.curved);
    let (velocity, mut simplex) = (a.collider.pose.vector_to_local(&course.velocity()), Simplex::default());
    let Arrival { time, at, normal } = cast(&set, &from, &velocity, [course.dt, course.until], &mut simplex)?;
    let (starts_in_contact, speed) = (normal == Vec3::zeros(), length(&velocity));
    let gap = starts_in_contact.then(|| set.gap(&at, &Heading::straight(velocity), &mut simplex, f64::INFINITY));
    let normal = gap.map_or_else(|| normal / sqrt(normal.dot(&normal)), |gap| gap.normal);
    let (depth, closing) = (gap.map_or(0.0, |gap| max(-gap.lower, 0.0)), -normal.dot(&velocity));
    let goes_deeper = |times, depth| set.goes_deeper(&at, &velocity, times, depth);
    // From a contact it must be closing, and by more than the error of the normal if that alone is to tell.
    let is_closing = || {
        closing > 0.0
            && (closing > set.normal_error() * speed || goes_deeper([0.0, f64::MAX], depth + 2.0 * set.precision))
    };
    if graze == Graze::Misses && starts_in_contact && !is_closing() {
        return None;
    }
    gap.inspect(|gap| set.find_witness(&at, gap, &mut simplex));
    let (nearest, clear_weights) = simplex.nearest(CLEARLY);
    // It surely goes in if it crosses a face, or a long chord of a rounded edge.
    let is_steep = closing > CLEARLY * speed && (set.radius > 1e8 * set.precision || clear_weights >= 3);
    let goes_in = || depth > set.precision || is_steep || goes_deeper([f64::MAX; 2], set.precision);
    let slop = if course.slop > 0.0 { slop_within(course.slop, set.width(&normal)) } else { 0.0 };
    let is_deep = || slop <= depth || goes_deeper([f64::MAX, course.dt - time], slop);
    if graze == Graze::Misses && !(goes_in() && is_deep()) {
        return None;
    }
    let on_core = middle_of_face(course, &set, &at, &normal, depth).unwrap_or(nearest.on_first);
    // Halfway between the surfaces. The slower body has the more accurate position.
    let on_first = on_core + normal * (a.collider.shape.radius - 0.5 * depth);
    let point = if max_norm(&a.velocity) <= max_norm(&b.velocity) {
        a.collider.origin() + a.velocity * time + a.collider.pose.vector_to_world(&on_first)
    } else {
        b.collider.origin() + b.velocity * time + a.collider.pose.vector_to_world(&(on_first - at))
    };
    let touch = Touch { time, point, normal: a.collider.pose.vector_to_world(&normal) };
    Some(Impact { touch, depth, stopped_early: false })
}

/// Where the smaller shape meets the other with a whole face or edge, any point of that would do. Its
/// middle, if that touches too, gives a box that lands flat no spin. It is on the core of the first.
#[inline]
fn middle_of_face(course: &Course, set: &Difference, at: &Vec3, normal: &Vec3, depth: f64) -> Option<Vec3> {
    let [a, b] = course.movers.map(|mover| &mover.collider.shape);
    let first_is_smaller = a.core.magnitude() <= b.core.magnitude();
    let (core, toward) = if first_is_smaller { (&a.core, *normal) } else { (&b.core, -set.rotation.tr_mul(normal)) };
    let toward = toward.map(|x| if x.abs() < 8.0 * f64::EPSILON { 0.0 } else { x });
    let is_square = matches!(core, Core::Cuboid { .. } | Core::Cylinder { .. }) && toward.iter().any(|&x| x == 0.0);
    let middle = is_square.then(|| core.central_support(&toward))?;
    let across = normal * (set.radius - depth);
    let on_first = if first_is_smaller { middle } else { at + set.rotation * middle - across };
    let (other, point) =
        if first_is_smaller { (b, set.rotation.tr_mul(&(on_first + across - at))) } else { (a, on_first) };
    (point_distance(other, &point, &Vec3::zeros()).distance + other.radius <= set.precision).then_some(on_first)
}
