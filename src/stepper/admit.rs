//! Checks what goes into the stepper.

use super::particles::motion::MOST_TURN;
use super::particles::particle::BodyDefinition;
use super::particles::state::Particles;
use crate::error::{BodyName, Error, Fault, Result};
use crate::geometry::{Aabb, BodyKind, Collider, Periods, RigidBody, Scalar, Shape, Tag, widen3};
use crate::support::math::{Vec3, direction, max_norm};
use nalgebra::UnitQuaternion;

/// Products of four such numbers stay finite.
const RANGE: f64 = 1e60;
/// A body may span this many periods.
const WIDEST: f64 = 8.0;

/// Of a sphere.
pub(crate) fn largest_radius(periods: &Periods) -> f64 {
    periods.sides.iter().filter(|&&side| side > 0.0).fold(RANGE, |largest, side| largest.min(0.5 * WIDEST * side))
}

pub(crate) fn in_range(field: &'static str, values: &[f64]) -> Result<(), Fault> {
    values
        .iter()
        .try_for_each(|&x| Fault::unless(x.abs() <= RANGE, field, x, "finite, and within the stepper's limit of 1e60"))
}

pub(crate) fn check<T: Scalar>(body: &RigidBody<T>, index: usize, particles: &Particles) -> Result<()> {
    body.check()
        .and_then(|()| check_limits(body, &particles.periods, particles.now.rounded))
        .map_err(|fault| fault.at(index))?;
    let reason = match body.shape() {
        _ if body.kind() != BodyKind::Dynamic => return Ok(()),
        Shape::Sphere { .. } if body.spins() => "a dynamic sphere that spins about a pivot",
        Shape::Sphere { .. } => return Ok(()),
        _ => "a dynamic body that is not a sphere",
    };
    Err(Error::Unsupported { body: BodyName::Index(index), reason })
}

fn check_limits<T: Scalar>(body: &RigidBody<T>, periods: &Periods, time: f64) -> Result<(), Fault> {
    let (collider, position) = (body.collider(), widen3(body.position()));
    in_range("position", position.as_slice())?;
    in_range("velocity", widen3(body.velocity()).as_slice())?;
    let (spin, pivot) = (widen3(body.angular_velocity()), body.pivot_at(&body.pose()));
    in_range("angular velocity", spin.as_slice())?;
    let turned = if body.spins() { max_norm(&spin) * time } else { 0.0 };
    Fault::unless(turned <= MOST_TURN, "angular velocity times the time", turned, "within the limit of 1e20")?;
    in_range("offset of the pivot", (pivot - position).as_slice())?;
    in_range("friction", &[body.friction().widen()])?;
    in_range("rolling resistance", &[body.rolling_resistance().widen()])?;
    in_range("size", &[0.5 * collider.shape.core.magnitude() + collider.shape.radius])?;
    in_range("size", &[0.25 * max_norm(&(collider.origin() - position))])?;
    let mut periodic_axes = (0..3).filter(|&a| periods.sides[a] > 0.0);
    if let Some(normal) = collider.plane_normal() {
        let expected = "zero along a periodic axis, which a half-space cannot cross";
        // No normal can be exactly at right angles to a slanted edge.
        let rounding = if periods.slanted().is_some() { 64.0 * T::ROUNDOFF } else { 0.0 };
        let crossing = periods.slanted().map_or(0.0, |edges| max_norm(&edges.periodic_part(normal)));
        Fault::unless(crossing <= 1e-3, "normal", crossing, expected)?;
        return periodic_axes.try_for_each(|a| {
            let edge = direction(&periods.given_edges().column(a).into()).unwrap_or_default();
            let (along, across) = (normal.dot(&edge), max_norm(&spin.cross(&edge)));
            Fault::unless(along.abs() <= rounding, "normal", along, expected).and(Fault::unless(
                across <= rounding * max_norm(&spin),
                "angular velocity",
                across,
                "zero across a periodic axis, for a half-space",
            ))
        });
    }
    // Images are counted from the position, which a hull may lie far from.
    let heights = |point: Vec3| Aabb::at(periods.heights(point).into());
    let span = match periods.slanted() {
        _ if body.spins() => heights(pivot).grown([collider.bounding_radius(&pivot); 3]),
        None => collider.rough_bounds(),
        Some(edges) => {
            let corners = edges.normals.row_iter().flat_map(|normal| [1.0, -1.0].map(|side| normal.transpose() * side));
            let core = corners.fold(Aabb::empty(), |all, way| all.union(&heights(collider.support(&way))));
            core.grown([collider.shape.radius; 3])
        }
    };
    let size = span.union(&heights(position)).size();
    periodic_axes.try_for_each(|a| {
        Fault::unless(size[a] <= WIDEST * periods.sides[a], "size", size[a], "within the limit of 8 periods")
    })?;
    if body.kind() == BodyKind::Dynamic { in_range("mass", &[body.mass().widen()]) } else { Ok(()) }
}

pub(crate) fn definition<T: Scalar>(body: &RigidBody<T>, periods: &Periods) -> BodyDefinition {
    let mut collider = body.collider().detached();
    if let (Some(normal), Some(edges)) = (collider.plane_normal(), periods.slanted()) {
        // Else a sphere's gap would jump by the normal's rounding each time that it wraps.
        let level = Some(edges.open_part(normal)).filter(|level| *level != normal).as_ref().and_then(direction);
        collider = Collider::half_space(collider.origin(), level.unwrap_or(normal));
    }
    BodyDefinition {
        collider,
        mesh: body.shape().surface().map(|surface| (surface.clone(), body.pose())),
        position: widen3(body.position()),
        pivot: body.pivot_at(&body.pose()),
        velocity: widen3(body.velocity()),
        spin: widen3(body.angular_velocity()),
        mass: if body.kind() == BodyKind::Dynamic { body.mass().widen() } else { f64::INFINITY },
        restitution: body.restitution().widen(),
        material: body.material().map(T::widen),
        tag: Tag::of(body),
        sensor: body.is_sensor(),
    }
}

/// Whether a body has more to it than the particles record.
pub(crate) fn needs_template<T: Scalar>(body: &RigidBody<T>) -> bool {
    let plain = body.rotation() == UnitQuaternion::identity() && body.margin() == T::NIL && body.own_pivot().is_none();
    !plain || body.kind() != BodyKind::Dynamic
}
