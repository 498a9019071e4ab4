//! The trait through which any type joins the grid.

use super::aabb::Aabb;
use super::body::RigidBody;
use super::collider::Collider;
use super::filter::Filter;
use super::scalar::Scalar;
use crate::error::{Fault, Result};
use crate::support::math::max;
use nalgebra::Vector3;

/// Anything with a bounding box. Only [`aabb`](Self::aabb) is required.
///
/// A type that wraps a [`RigidBody`] adds [`as_rigid_body`](Self::as_rigid_body), and the other
/// methods then ask that body. For any other type they give the defaults stated below.
///
/// ```
/// use sweptgrid::{Aabb, Bounded, SpatialHashGrid};
///
/// struct Crate { x: f32 }
///
/// impl Bounded<f32> for Crate {
///     fn aabb(&self) -> Aabb<f32> {
///         Aabb::new([self.x, 0.0, 0.0], [self.x + 1.0, 1.0, 1.0])
///     }
/// }
///
/// let mut grid = SpatialHashGrid::default();
/// grid.populate(&[Crate { x: 0.0 }, Crate { x: 0.5 }, Crate { x: 9.0 }])?;
/// assert_eq!(grid.query_pairs().len(), 1);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
pub trait Bounded<T: Scalar> {
    /// A box that contains the body now.
    fn aabb(&self) -> Aabb<T>;

    /// A box that, carried along at [`velocity`](Self::velocity), contains the body for the next
    /// `dt`. Override it for a body that turns or deforms.
    #[inline(always)]
    fn aabb_during(&self, dt: T) -> Aabb<T> {
        match self.as_rigid_body() {
            Some(body) if body.spins() => body.spun_aabb(dt),
            _ => self.aabb(),
        }
    }

    /// The velocity of the box. Zero by default.
    #[inline(always)]
    fn velocity(&self) -> Vector3<T> {
        self.as_rigid_body().map_or_else(Vector3::zeros, RigidBody::velocity)
    }

    /// How far the box is grown in swept pairs. Zero by default.
    #[inline(always)]
    fn margin(&self) -> T {
        self.as_rigid_body().map_or(T::NIL, RigidBody::margin)
    }

    /// Which bodies it meets. All by default.
    #[inline(always)]
    fn filter(&self) -> Filter {
        self.as_rigid_body().map_or(Filter::ALL, RigidBody::filter)
    }

    /// Two fixed bodies never pair. False by default.
    #[inline(always)]
    fn is_fixed(&self) -> bool {
        self.as_rigid_body().is_some_and(RigidBody::is_fixed)
    }

    /// A sensor has enter and leave events in place of impacts. False by default.
    #[inline(always)]
    fn is_sensor(&self) -> bool {
        self.as_rigid_body().is_some_and(RigidBody::is_sensor)
    }

    /// The rigid body that this value wraps, which gives it exact events and ray hits. Any method
    /// that you override must then answer as that body does.
    #[inline(always)]
    fn as_rigid_body(&self) -> Option<&RigidBody<T>> {
        None
    }
}

impl<T: Scalar> Bounded<T> for Aabb<T> {
    #[inline(always)]
    fn aabb(&self) -> Aabb<T> {
        *self
    }
}

/// Implements the plain getters by handing them to `$target`.
macro_rules! forward {
    ($target:ty) => {
        forward!($target, aabb: Aabb<T>, velocity: Vector3<T>, margin: T, filter: Filter, is_fixed: bool, is_sensor: bool);
    };
    ($target:ty, $($method:ident: $output:ty),*) => {
        $(#[inline(always)]
        fn $method(&self) -> $output {
            <$target>::$method(self)
        })*
    };
}

impl<T: Scalar> Bounded<T> for RigidBody<T> {
    forward!(RigidBody<T>);

    #[inline(always)]
    fn as_rigid_body(&self) -> Option<&RigidBody<T>> {
        Some(self)
    }
}

impl<T: Scalar, B: Bounded<T> + ?Sized> Bounded<T> for &B {
    forward!(B);

    #[inline(always)]
    fn aabb_during(&self, dt: T) -> Aabb<T> {
        B::aabb_during(self, dt)
    }

    #[inline(always)]
    fn as_rigid_body(&self) -> Option<&RigidBody<T>> {
        B::as_rigid_body(self)
    }
}

/// Checks a body as the calls that take one do. A query matches nothing with a bad shape, and this says why.
///
/// ```
/// use sweptgrid::{RigidBody, check_body};
///
/// assert!(check_body(&RigidBody::sphere([0.0; 3], 1.0)).is_ok());
/// let error = check_body(&RigidBody::sphere([0.0; 3], -1.0)).unwrap_err();
/// assert_eq!(error.to_string(), "radius is -1.0, but must be finite and not negative");
/// ```
///
/// # Errors
/// Names the first bad field, as an [`InvalidArgument`](crate::Error::InvalidArgument).
#[inline(always)]
pub fn check_body<T: Scalar>(body: &impl Bounded<T>) -> Result<()> {
    if is_valid(body) { Ok(()) } else { find_fault(body) }
}

#[cold]
fn find_fault<T: Scalar>(body: &impl Bounded<T>) -> Result<()> {
    check_fields(body, None).map_err(Fault::argument)
}

/// The shape that the body is known to fill at time 0.
pub(crate) fn collider_of<T: Scalar>(body: &impl Bounded<T>) -> Collider<'_> {
    body.as_rigid_body().map_or_else(|| Collider::of_box(&body.aabb()), RigidBody::collider)
}

pub(crate) fn check_step<T: Scalar>(dt: T) -> Result<()> {
    Fault::if_negative("the time step dt", dt.widen()).map_err(Fault::argument)
}

/// Whether `check_fields` would pass, with no step.
#[inline(always)]
pub(crate) fn is_valid<T: Scalar>(body: &impl Bounded<T>) -> bool {
    match body.as_rigid_body() {
        Some(rigid) => rigid.is_valid(),
        None => checked_aabb(body, None).1,
    }
}

/// The body's box for a step of `dt`, before its margin, and whether `check_fields` would pass.
#[inline(always)]
pub(crate) fn checked_aabb<T: Scalar>(body: &impl Bounded<T>, dt: Option<T>) -> (Aabb<T>, bool) {
    let aabb = if let Some(dt) = dt { body.aabb_during(dt) } else { body.aabb() };
    (aabb, (body.as_rigid_body().is_some() || aabb.is_valid()) & has_valid_fields(body, dt))
}

/// All that `check_fields` asks, but for the box over the step of what is no rigid body.
#[inline(always)]
pub(crate) fn has_valid_fields<T: Scalar>(body: &impl Bounded<T>, dt: Option<T>) -> bool {
    let (velocity, margin) = (body.velocity(), body.margin());
    let fastest = max(max(velocity.x.abs(), velocity.y.abs()), velocity.z.abs());
    let fields = match body.as_rigid_body() {
        Some(rigid) => rigid.is_valid(),
        None => {
            let own_box = dt.is_none() || body.aabb().is_valid();
            own_box
                & (velocity.x.abs() <= T::RANGE)
                & (velocity.y.abs() <= T::RANGE)
                & (velocity.z.abs() <= T::RANGE)
                & (margin >= T::NIL)
                & (margin <= T::RANGE)
        }
    };
    fields & (fastest * dt.unwrap_or(T::NIL) <= T::RANGE)
}

/// Finds the first bad field.
pub(crate) fn check_fields<T: Scalar>(body: &impl Bounded<T>, dt: Option<T>) -> Result<(), Fault> {
    let in_range = |field, x: T| Fault::unless(x.abs() <= T::RANGE, field, x.widen(), T::IN_RANGE);
    match body.as_rigid_body() {
        Some(rigid) => rigid.check()?,
        None => {
            body.aabb().check()?;
            dt.map_or(Ok(()), |dt| body.aabb_during(dt).check())?;
            body.velocity().iter().try_for_each(|&v| in_range("velocity", v))?;
            in_range("margin", body.margin())?;
            Fault::if_negative("margin", body.margin().widen())?;
        }
    }
    body.velocity().iter().try_for_each(|&v| in_range("velocity times dt", v * dt.unwrap_or(T::NIL)))
}
