//! Checks what goes into the stepper.

use super::particles::state::BodyDefinition;
use crate::error::{BodyName, Error, Fault, Result};
use crate::geometry::{Aabb, BodyKind, Periods, RigidBody, Scalar, Shape, Tag, widen3};
use crate::support::math::max_norm;
use nalgebra::{UnitQuaternion, Vector3};

/// Products of four such numbers stay finite.
const RANGE: f64 = 1e60;
/// A body may span this many periods.
const WIDEST: f64 = 8.0;

pub(super) fn in_range(field: &'static str, values: &[f64]) -> Result<(), Fault> {
    values
        .iter()
        .try_for_each(|&x| Fault::unless(x.abs() <= RANGE, field, x, "finite, and within the stepper's limit of 1e60"))
}

pub(super) fn check<T: Scalar>(body: &RigidBody<T>, index: usize, periods: &Periods) -> Result<()> {
    body.check().and_then(|()| check_limits(body, periods)).map_err(|fault| fault.at(index))?;
    let reason = match body.shape() {
        Shape::Sphere { .. } if body.spins() => "a sphere that spins about a pivot",
        Shape::Sphere { .. } => return Ok(()),
        _ if body.kind() == BodyKind::Dynamic => "a dynamic body that is not a sphere",
        _ if body.spins() => "a spinning obstacle",
        _ => return Ok(()),
    };
    Err(Error::Unsupported { body: BodyName::Index(index), reason })
}

fn check_limits<T: Scalar>(body: &RigidBody<T>, periods: &Periods) -> Result<(), Fault> {
    let (collider, position) = (body.collider(), widen3(body.position()));
    in_range("position", position.as_slice())?;
    in_range("velocity", widen3(body.velocity()).as_slice())?;
    in_range("size", &[0.5 * collider.shape.core.magnitude() + collider.shape.radius])?;
    in_range("size", &[0.25 * max_norm(&(collider.origin() - position))])?;
    let mut periodic_axes = (0..3).filter(|&a| periods.sides[a] > 0.0);
    if let Some(normal) = collider.plane_normal() {
        let expected = "zero along a periodic axis, which a half-space cannot cross";
        return periodic_axes.try_for_each(|a| Fault::unless(normal[a] == 0.0, "normal", normal[a], expected));
    }
    // Images are counted from the position, which a hull may lie far from.
    let size = collider.rough_bounds().union(&Aabb::at(position.into())).size();
    periodic_axes.try_for_each(|a| {
        Fault::unless(size[a] <= WIDEST * periods.sides[a], "size", size[a], "within the limit of 8 periods")
    })?;
    if body.kind() == BodyKind::Dynamic { in_range("mass", &[body.mass().widen()]) } else { Ok(()) }
}

pub(super) fn definition<T: Scalar>(body: &RigidBody<T>) -> BodyDefinition {
    BodyDefinition {
        collider: body.collider().detached(),
        mesh: body.shape().surface().map(|surface| (surface.clone(), body.pose())),
        position: widen3(body.position()),
        velocity: widen3(body.velocity()),
        mass: if body.kind() == BodyKind::Dynamic { body.mass().widen() } else { f64::INFINITY },
        restitution: body.restitution().widen(),
        tag: Tag::of(body),
        sensor: body.is_sensor(),
    }
}

/// Whether a body has more to it than the particles record.
pub(super) fn needs_template<T: Scalar>(body: &RigidBody<T>) -> bool {
    let plain = body.rotation() == UnitQuaternion::identity()
        && body.angular_velocity() == Vector3::zeros()
        && body.margin() == T::NIL
        && body.own_pivot().is_none();
    !plain || body.kind() != BodyKind::Dynamic
}
