//! A body as C describes it.

use super::Real;
use super::collider::{Collider, PlainBox, filter_of};
use super::geometry::swgf_geometry;
use super::values::{swgf_aabb, swgf_quat, swgf_vec3};
use crate::boundary::handle::read;
use crate::boundary::memory::{Grows, Out, grows, read_sized};
use crate::boundary::status::{Failure, Result, SWG_INVALID_ARGUMENT, SWG_UNSUPPORTED, guard, swg_status};
use crate::boundary::types::*;
use std::ptr;
use sweptgrid::nalgebra::UnitQuaternion;
use sweptgrid::{Aabb, BodyKind, Bounded, RigidBody, Shape, check_body};

/// A shape with a pose, velocities, a mass and a filter. Start from `swgf_sphere` or one of its like. The library
/// copies what it needs, and checks it in the call that takes the body.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_body {
    /// `sizeof(swgf_body)`.
    pub size: u32,
    pub shape: swg_shape,
    pub kind: swg_body_kind,
    /// Whether others pass through it, with enter and leave events.
    pub sensor: Flag,
    /// The point that the shape is placed and rotated about.
    pub position: swgf_vec3,
    /// A fixed body ignores it.
    pub velocity: swgf_vec3,
    pub rotation: swgf_quat,
    /// About the pivot, in radians per unit of time along world axes. A fixed body ignores it.
    pub angular_velocity: swgf_vec3,
    /// What it spins about, such as a compound's centre of mass: from `position`, in the frame of the body.
    pub pivot: swgf_vec3,
    pub radius: Real,
    pub half_extents: swgf_vec3,
    /// Of any length but zero.
    pub normal: swgf_vec3,
    /// Those of a capsule, cylinder or triangle have their mean at `position`, and turn about it. Until they are moved
    /// or turned they keep their bits, so triangles that share a vertex leave no crack.
    pub points: [swgf_vec3; 3],
    /// It must be positive. Only a stepper uses it, and the four that follow.
    pub mass: Real,
    /// From 0 to 1. A collision uses the smaller of the two.
    pub restitution: Real,
    /// A contact uses the larger of the two, as for the next two.
    pub friction: Real,
    /// The share of the slip that an impact gives back reversed, from 0 to 1.
    pub tangential_restitution: Real,
    /// The torque against rolling and twisting, as a share of the load times the radius.
    pub rolling_resistance: Real,
    /// How far its box is grown in swept pairs. Events and queries ignore it.
    pub margin: Real,
    /// Parts of one owner never meet. `SWG_NONE` is no owner.
    pub owner: u32,
    /// The layers that it is in, as bits. Two bodies may meet when each is in a layer that the other meets.
    pub layers: u64,
    /// The layers that it meets.
    pub meets: u64,
    /// Null in a body that the library gives back.
    pub geometry: *const swgf_geometry,
}

grows!(swgf_body, geometry);

impl swgf_body {
    /// Its numbers are left for the library to check.
    ///
    /// It writes in place, with each shape's own stores. A body that was returned would be copied in wide loads just
    /// after its narrow stores, and waiting for those would take several times as long as all the rest.
    #[inline(always)]
    pub(super) unsafe fn write_to(&self, place: &mut Collider) -> Result {
        if self.kind > SWG_BODY_FIXED {
            return Err(Failure::argument("kind", self.kind, "one of the SWG_BODY constants"));
        }
        let [a, b, c] = self.points;
        match self.shape {
            SWG_SHAPE_SPHERE => self.dress(RigidBody::sphere(self.position, self.radius), place),
            SWG_SHAPE_HALF_SPACE => self.dress(RigidBody::half_space(self.position, self.normal), place),
            SWG_SHAPE_CUBOID => self.dress(RigidBody::cuboid(self.position, self.half_extents), place),
            SWG_SHAPE_CAPSULE => self.dress(RigidBody::capsule(a, b, self.radius), place),
            SWG_SHAPE_CYLINDER => self.dress(RigidBody::cylinder(a, b, self.radius), place),
            SWG_SHAPE_TRIANGLE => self.dress(RigidBody::triangle(a, b, c), place),
            SWG_SHAPE_GEOMETRY => self.dress(unsafe { read(self.geometry, |shared| Ok(shared.body.clone())) }?, place),
            SWG_SHAPE_AABB if self.has_pose() => {
                let message = "a plain box is where its corners are, and has no position, rotation, spin or pivot";
                return Err(Failure::new(SWG_INVALID_ARGUMENT, message));
            }
            SWG_SHAPE_AABB => {
                *place = Collider::Plain(PlainBox {
                    aabb: Aabb::new(a, b),
                    velocity: self.velocity.into(),
                    margin: self.margin,
                    layers: self.layers,
                    meets: self.meets,
                    owner: self.owner,
                    fixed: (self.kind == SWG_BODY_FIXED).into(),
                    sensor: self.sensor.into(),
                })
            }
            other => return Err(Failure::argument("shape", other, "one of the SWG_SHAPE constants")),
        }
        let roughness = [self.friction, self.tangential_restitution, self.rolling_resistance];
        if let Collider::Rigid(body) = place
            && (self.pivot != swgf_vec3::default() || roughness != [0.0; 3])
        {
            add_details(body, self.pivot, roughness);
        }
        Ok(())
    }

    #[inline(always)]
    fn has_pose(&self) -> bool {
        let swgf_quat { x, y, z, .. } = self.rotation;
        [self.position, swgf_vec3 { x, y, z }, self.angular_velocity, self.pivot] != [swgf_vec3::default(); 4]
    }

    #[inline(always)]
    fn dress(&self, shape: RigidBody<Real>, place: &mut Collider) {
        let body = shape
            .with_position(self.position)
            .with_velocity(self.velocity)
            .with_rotation(self.rotation)
            .with_angular_velocity(self.angular_velocity)
            .with_mass(self.mass)
            .with_restitution(self.restitution)
            .with_margin(self.margin)
            .with_filter(filter_of(self.layers, self.meets, self.owner));
        let body = match self.kind {
            SWG_BODY_DYNAMIC => body.dynamic(),
            SWG_BODY_KINEMATIC => body.kinematic(),
            _ => body.fixed(),
        };
        *place = Collider::Rigid(if self.sensor != 0 { body.sensor() } else { body });
    }

    /// A point at the origin, with what every kind of body has.
    fn with_common_fields(body: &impl Bounded<Real>) -> Self {
        let (zero, filter) = (swgf_vec3::default(), body.filter());
        Self {
            size: Self::SIZE,
            shape: SWG_SHAPE_SPHERE,
            kind: if body.is_fixed() { SWG_BODY_FIXED } else { SWG_BODY_DYNAMIC },
            sensor: body.is_sensor().into(),
            position: zero,
            velocity: body.velocity().into(),
            rotation: UnitQuaternion::identity().into(),
            angular_velocity: zero,
            pivot: zero,
            radius: 0.0,
            half_extents: zero,
            normal: zero,
            points: [zero; 3],
            mass: 1.0,
            restitution: 1.0,
            friction: 0.0,
            tangential_restitution: 0.0,
            rolling_resistance: 0.0,
            margin: body.margin(),
            owner: filter.owner().unwrap_or(SWG_NONE),
            layers: filter.layers(),
            meets: filter.meets(),
            geometry: ptr::null(),
        }
    }

    pub(super) fn describing(body: &impl Bounded<Real>) -> Self {
        let common = Self::with_common_fields(body);
        let Some(body) = body.as_rigid_body() else {
            let swgf_aabb { min, max } = body.aabb().into();
            return Self { shape: SWG_SHAPE_AABB, points: [min, max, swgf_vec3::default()], ..common };
        };
        let rigid = Self {
            kind: if body.kind() == BodyKind::Kinematic { SWG_BODY_KINEMATIC } else { common.kind },
            position: body.position().into(),
            rotation: body.rotation().into(),
            angular_velocity: body.angular_velocity().into(),
            pivot: unplaced(body).pivot().into(),
            mass: body.mass(),
            restitution: body.restitution(),
            friction: body.friction(),
            tangential_restitution: body.tangential_restitution(),
            rolling_resistance: body.rolling_resistance(),
            ..common
        };
        let rod = |shape, [a, b]: [swgf_vec3; 2], radius| Self {
            shape,
            points: [a, b, swgf_vec3::default()],
            radius,
            ..rigid
        };
        match *body.shape() {
            Shape::Sphere { radius, .. } => Self { radius, ..rigid },
            Shape::HalfSpace { normal, .. } => Self { shape: SWG_SHAPE_HALF_SPACE, normal: normal.into(), ..rigid },
            Shape::Cuboid { half_extents, .. } => {
                Self { shape: SWG_SHAPE_CUBOID, half_extents: half_extents.into(), ..rigid }
            }
            Shape::Capsule { ends, radius, .. } => rod(SWG_SHAPE_CAPSULE, ends.map(Into::into), radius),
            Shape::Cylinder { ends, radius, .. } => rod(SWG_SHAPE_CYLINDER, ends.map(Into::into), radius),
            Shape::Triangle { vertices, .. } => {
                Self { shape: SWG_SHAPE_TRIANGLE, points: vertices.map(Into::into), ..rigid }
            }
            _ => Self { shape: SWG_SHAPE_GEOMETRY, ..rigid },
        }
    }
}

/// With no pose the world is the body's frame, so a pivot keeps its bits on the way in and out.
fn unplaced(body: &RigidBody<Real>) -> RigidBody<Real> {
    body.clone().with_position([0.0; 3]).with_rotation(UnitQuaternion::identity())
}

/// These allocate, and few bodies have them.
#[inline(never)]
fn add_details(body: &mut RigidBody<Real>, pivot: swgf_vec3, [friction, tangential, rolling]: [Real; 3]) {
    *body = unplaced(body)
        .with_pivot(pivot)
        .with_position(body.position())
        .with_rotation(body.rotation())
        .with_friction(friction)
        .with_tangential_restitution(tangential)
        .with_rolling_resistance(rolling);
}

/// Reads and checks a body that is an argument.
pub(super) unsafe fn checked_body(body: *const swgf_body, name: &str) -> Result<Collider> {
    let body = unsafe { read_sized(body, name) }?;
    let checked = || {
        let mut collider = Collider::default();
        unsafe { body.write_to(&mut collider) }?;
        check_body(&collider)?;
        Ok(collider)
    };
    checked().map_err(|failure: Failure| failure.of(name))
}

/// The mean of three points, with the bits that the library gives it whatever your compiler's settings.
#[unsafe(no_mangle)]
pub extern "C" fn swgf_centroid(a: swgf_vec3, b: swgf_vec3, c: swgf_vec3) -> swgf_vec3 {
    RigidBody::<Real>::triangle(a, b, c).position().into()
}

/// A box that contains the body, rounding included. A half-space's is all of space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_body_aabb(body: *const swgf_body, aabb: *mut swgf_aabb) -> swg_status {
    guard(|| unsafe { Out::new(aabb, "aabb")?.give(checked_body(body, "body")?.aabb().into()) })
}

/// Writes the three corners of a triangle of a mesh or a height field, where they are in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_body_triangle(body: *const swgf_body, index: u32, corners: *mut swgf_vec3) -> swg_status {
    guard(|| unsafe {
        let corners = Out::new(corners.cast::<[swgf_vec3; 3]>(), "corners")?;
        let body = checked_body(body, "body")?.into_rigid()?;
        match body.world_triangle(index as usize) {
            Some(triangle) => corners.give(triangle.map(Into::into)),
            None if body.world_triangle(0).is_some() => Err(Failure::argument("index", index, "that of a triangle")),
            None => Err(Failure::new(SWG_UNSUPPORTED, "the body is no mesh or height field")),
        }
    })
}
