//! Rigid bodies.

use super::aabb::Aabb;
use super::bounds::{shape_bounds, spun_bounds};
use super::collider::Collider;
use super::filter::Filter;
use super::hull::ConvexHull;
use super::material::Material;
use super::mesh::{height_field::HeightField, triangle_mesh::TriangleMesh};
use super::pose::Pose;
use super::scalar::{Scalar, narrow3, widen3};
use super::shape::{Shape, any_mesh, centroid, is_as_given};
use super::support_map::SupportMap;
use crate::error::{Fault, Result};
use crate::support::math::{Vec3, max, min};
use crate::support::simd::{baseline, prefetch};
use alloc::sync::Arc;
use fearless_simd::prelude::*;
use nalgebra::{Point3, UnitQuaternion, Vector3};

/// How a body responds to a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// Moves, and is deflected.
    Dynamic,
    /// Moves, and nothing deflects it.
    Kinematic,
    /// Never moves. Two fixed bodies never pair.
    Fixed,
}

/// A shape with a pose, velocities, a mass and a filter.
///
/// Unless it says otherwise a body is dynamic, at rest, smooth, of mass 1 and restitution 1, and
/// meets everything. Constructors don't fail: the call that takes the body checks it.
///
/// ```
/// use sweptgrid::RigidBody;
///
/// let ball = RigidBody::sphere([0.0, 5.0, 0.0], 0.5).with_velocity([1.0, 0.0, 0.0]).with_restitution(0.8);
/// let floor = RigidBody::half_space([0.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
/// assert_eq!(ball.position().y - floor.position().y, 5.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[repr(C)] // What a pair of spheres needs comes first, to share a cache line.
pub struct RigidBody<T: Scalar> {
    pub(crate) position: Point3<T>,
    pub(crate) velocity: Vector3<T>,
    kind: BodyKind,
    sensor: bool,
    owned: bool,
    // The filter is kept in parts, which brings an `f32` body down to 128 bytes. Any more, and each
    // move of one is a call to `memmove`, which makes `BroadPhase::set` half as slow again.
    owner: u32,
    part: Part<T>,
    pub(crate) rotation: UnitQuaternion<T>,
    pub(crate) angular_velocity: Vector3<T>,
    mass: T,
    restitution: T,
    margin: T,
    layers: u64,
    meets: u64,
}

/// A shape, with what few bodies have. The others don't pay for its room.
#[derive(Clone, Debug, PartialEq)]
enum Part<T: Scalar> {
    Plain(Shape<T>),
    /// It has a pivot or is rough.
    Detailed(Arc<Details<T>>),
}

#[derive(Clone, Debug, PartialEq)]
struct Details<T: Scalar> {
    shape: Shape<T>,
    /// In the body's own frame.
    pivot: Vector3<T>,
    material: Material<T>,
}

impl<T: Scalar> Details<T> {
    #[inline(never)]
    fn plain_radius(&self) -> Option<T> {
        let Shape::Sphere { radius } = self.shape else { return None };
        (self.pivot == Vector3::zeros()).then_some(radius)
    }
}

// With `..self` the builders write each field once, to where the body ends up. `mut self` goes through a copy.
impl<T: Scalar> RigidBody<T> {
    #[inline(always)]
    pub(crate) fn new(position: Point3<T>, shape: Shape<T>) -> Self {
        Self {
            position,
            velocity: Vector3::zeros(),
            kind: BodyKind::Dynamic,
            sensor: false,
            owned: false,
            part: Part::Plain(shape),
            rotation: UnitQuaternion::identity(),
            angular_velocity: Vector3::zeros(),
            mass: T::one(),
            restitution: T::one(),
            margin: T::NIL,
            owner: 0,
            layers: Filter::ALL.layers(),
            meets: Filter::ALL.meets(),
        }
    }

    /// A ball.
    #[inline(always)]
    pub fn sphere(centre: impl Into<Point3<T>>, radius: T) -> Self {
        Self::new(centre.into(), Shape::Sphere { radius })
    }

    /// Everything behind the plane through `point` with the outward `normal`. It is fixed.
    pub fn half_space(point: impl Into<Point3<T>>, normal: impl Into<Vector3<T>>) -> Self {
        Self::new(point.into(), Shape::HalfSpace { normal: normal.into() }).fixed()
    }

    /// A box, axis-aligned until it is given a rotation.
    #[inline(always)]
    pub fn cuboid(centre: impl Into<Point3<T>>, half_extents: impl Into<Vector3<T>>) -> Self {
        Self::new(centre.into(), Shape::Cuboid { half_extents: half_extents.into() })
    }

    /// Everything within `radius` of the segment from `a` to `b`. Its position is the midpoint.
    #[inline(always)]
    pub fn capsule(a: impl Into<Point3<T>>, b: impl Into<Point3<T>>, radius: T) -> Self {
        let ends = [a.into(), b.into()];
        Self::new(centroid(&ends), Shape::Capsule { ends, radius })
    }

    /// A two-sided triangle. Its position is the centroid.
    #[inline(always)]
    pub fn triangle(a: impl Into<Point3<T>>, b: impl Into<Point3<T>>, c: impl Into<Point3<T>>) -> Self {
        let vertices = [a.into(), b.into(), c.into()];
        Self::new(centroid(&vertices), Shape::Triangle { vertices })
    }

    /// A cylinder whose flat caps have their centres at `a` and `b`. Its position is the midpoint.
    /// If they are one point, it is a disc across the y axis.
    #[inline(always)]
    pub fn cylinder(a: impl Into<Point3<T>>, b: impl Into<Point3<T>>, radius: T) -> Self {
        let ends = [a.into(), b.into()];
        Self::new(centroid(&ends), Shape::Cylinder { ends, radius })
    }

    /// A convex hull, with the origin of its points at `position`.
    pub fn convex(position: impl Into<Point3<T>>, hull: &ConvexHull<T>) -> Self {
        Self::new(position.into(), Shape::Hull { hull: hull.clone() })
    }

    /// Your own convex shape, with the origin of its points at `position`.
    pub fn custom(position: impl Into<Point3<T>>, support_map: &SupportMap<T>) -> Self {
        Self::new(position.into(), Shape::Custom { support_map: support_map.clone() })
    }

    /// A triangle mesh, with the origin of its vertices at `position`.
    pub fn mesh(position: impl Into<Point3<T>>, mesh: &TriangleMesh<T>) -> Self {
        Self::new(position.into(), Shape::Mesh { mesh: mesh.clone() })
    }

    /// A height field, with its first sample over `position`.
    pub fn height_field(position: impl Into<Point3<T>>, field: &HeightField<T>) -> Self {
        Self::new(position.into(), Shape::HeightField { field: field.clone() })
    }

    /// Moves the body.
    #[must_use]
    #[inline(always)]
    pub fn with_position(self, position: impl Into<Point3<T>>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// A copy that is moved by `offset`. A capsule or triangle with no pivot that is still where it was made has
    /// each of its points moved alike, so triangles that shared a vertex still do.
    #[must_use]
    pub fn translated(&self, offset: impl Into<Vector3<T>>) -> Self {
        let (offset, mut moved) = (offset.into(), self.clone());
        moved.position += offset;
        if self.own_pivot().is_some() {
            return moved;
        }
        let shape = match &mut moved.part {
            Part::Plain(shape) => shape,
            Part::Detailed(details) => &mut Arc::make_mut(details).shape,
        };
        let points: &mut [_] = match shape {
            Shape::Capsule { ends, .. } => ends,
            Shape::Triangle { vertices } => vertices,
            _ => return moved,
        };
        if is_as_given(points, &self.pose()) {
            points.iter_mut().for_each(|point| *point += offset);
            moved.position = centroid(points);
        }
        moved
    }

    /// Sets the velocity. A fixed body ignores it.
    #[must_use]
    #[inline(always)]
    pub fn with_velocity(self, velocity: impl Into<Vector3<T>>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Sets the rotation about the body's position.
    #[must_use]
    #[inline(always)]
    pub fn with_rotation(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Sets the point in the world that the body spins about, such as the centre of mass of the
    /// compound that it is a part of. It is the body's position unless set. It moves at the body's
    /// velocity, and is carried along when the body is moved or turned afterwards. Setting it
    /// allocates, so keep a part from step to step and move it; clones share the allocation.
    ///
    /// ```
    /// use sweptgrid::RigidBody;
    ///
    /// let head = RigidBody::sphere([1.0, 0.0, 0.0], 0.05).with_pivot([0.0; 3]).with_angular_velocity([0.0, 0.0, 20.0]);
    /// assert_eq!(head.with_position([1.0, 5.0, 0.0]).pivot(), [0.0, 5.0, 0.0].into());
    /// ```
    #[must_use]
    pub fn with_pivot(mut self, pivot: impl Into<Point3<T>>) -> Self {
        self.set_pivot(pivot);
        self
    }

    /// Sets the spin about the body's pivot, in radians per unit of time along world axes. A
    /// fixed body ignores it.
    #[must_use]
    #[inline(always)]
    pub fn with_angular_velocity(self, angular_velocity: impl Into<Vector3<T>>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// Sets the mass, which must be positive.
    #[must_use]
    #[inline(always)]
    pub fn with_mass(self, mass: T) -> Self {
        Self { mass, ..self }
    }

    /// Sets the restitution, from 0 to 1. A collision uses the smaller of the two.
    #[must_use]
    #[inline(always)]
    pub fn with_restitution(self, restitution: T) -> Self {
        Self { restitution, ..self }
    }

    /// Sets the coefficient of Coulomb friction in a [`Stepper`](crate::Stepper). It is 0 unless set, and
    /// a contact uses the larger of the two. Like a pivot, roughness allocates, and clones share that.
    #[must_use]
    pub fn with_friction(self, friction: T) -> Self {
        let material = Material { friction, ..self.material() };
        self.with_material(material)
    }

    /// Sets the share of the slip that an impact gives back reversed, from 0 to 1, where friction is
    /// enough for that. It is 0 unless set, and a collision uses the larger of the two.
    #[must_use]
    pub fn with_tangential_restitution(self, tangential_restitution: T) -> Self {
        let material = Material { tangential_restitution, ..self.material() };
        self.with_material(material)
    }

    /// Lets a contact resist rolling and twisting, with a torque of up to this times the load times the
    /// sphere's radius. A ball that rolls on a level floor then slows at 5/7 of this times gravity.
    /// It is 0 unless set, and a contact uses the larger of the two.
    #[must_use]
    pub fn with_rolling_resistance(self, rolling_resistance: T) -> Self {
        let material = Material { rolling_resistance, ..self.material() };
        self.with_material(material)
    }

    /// Grows the body's box by `margin` in swept pairs. Events and queries ignore it.
    #[must_use]
    #[inline(always)]
    pub fn with_margin(self, margin: T) -> Self {
        Self { margin, ..self }
    }

    /// Sets which bodies it meets.
    #[must_use]
    #[inline(always)]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        (self.layers, self.meets) = (filter.layers(), filter.meets());
        (self.owned, self.owner) = (filter.owner().is_some(), filter.owner().unwrap_or(0));
        self
    }

    /// Makes the body [`BodyKind::Dynamic`].
    #[must_use]
    #[inline(always)]
    pub fn dynamic(self) -> Self {
        Self { kind: BodyKind::Dynamic, ..self }
    }

    /// Makes the body [`BodyKind::Kinematic`].
    #[must_use]
    #[inline(always)]
    pub fn kinematic(self) -> Self {
        Self { kind: BodyKind::Kinematic, ..self }
    }

    /// Makes the body [`BodyKind::Fixed`].
    #[must_use]
    #[inline(always)]
    pub fn fixed(self) -> Self {
        Self { kind: BodyKind::Fixed, ..self }
    }

    /// Makes the body a sensor: others pass through it, with enter and leave events.
    #[must_use]
    #[inline(always)]
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// The in-place form of [`with_position`](Self::with_position).
    #[inline(always)]
    pub fn set_position(&mut self, position: impl Into<Point3<T>>) {
        self.position = position.into();
    }

    /// The in-place form of [`with_velocity`](Self::with_velocity).
    #[inline(always)]
    pub fn set_velocity(&mut self, velocity: impl Into<Vector3<T>>) {
        self.velocity = velocity.into();
    }

    /// The in-place form of [`with_rotation`](Self::with_rotation).
    #[inline(always)]
    pub fn set_rotation(&mut self, rotation: impl Into<UnitQuaternion<T>>) {
        self.rotation = rotation.into();
    }

    /// The in-place form of [`with_angular_velocity`](Self::with_angular_velocity).
    #[inline(always)]
    pub fn set_angular_velocity(&mut self, angular_velocity: impl Into<Vector3<T>>) {
        self.angular_velocity = angular_velocity.into();
    }

    /// The in-place form of [`with_pivot`](Self::with_pivot).
    pub fn set_pivot(&mut self, pivot: impl Into<Point3<T>>) {
        self.set_own_pivot(narrow3(self.pose().point_to_local(&widen3(pivot.into()))));
    }

    pub(crate) fn set_own_pivot(&mut self, pivot: Vector3<T>) {
        self.set_details(pivot, self.material());
    }

    fn set_details(&mut self, pivot: Vector3<T>, material: Material<T>) {
        let is_plain = pivot == Vector3::zeros() && material == Material::SMOOTH;
        match &mut self.part {
            Part::Plain(_) if is_plain => {}
            Part::Plain(shape) => {
                self.part = Part::Detailed(Arc::new(Details { shape: shape.clone(), pivot, material }))
            }
            Part::Detailed(details) if is_plain => self.part = Part::Plain(details.shape.clone()),
            Part::Detailed(details) => {
                let details = Arc::make_mut(details);
                (details.pivot, details.material) = (pivot, material);
            }
        }
    }

    /// For a sphere.
    pub(crate) fn with_radius(self, radius: T) -> Self {
        let (pivot, material) = (self.own_pivot().unwrap_or_default(), self.material());
        let mut body = Self { part: Part::Plain(Shape::Sphere { radius }), ..self };
        body.set_details(pivot, material);
        body
    }

    pub(crate) fn with_material(mut self, material: Material<T>) -> Self {
        self.set_details(self.own_pivot().unwrap_or_default(), material);
        self
    }

    pub(crate) fn material(&self) -> Material<T> {
        if let Part::Detailed(details) = &self.part { details.material } else { Material::SMOOTH }
    }

    /// In the body's own frame, unless it is the body's position.
    #[inline(always)]
    pub(crate) fn own_pivot(&self) -> Option<Vector3<T>> {
        let Part::Detailed(details) = &self.part else { return None };
        Some(details.pivot).filter(|pivot| *pivot != Vector3::zeros())
    }

    /// The point that the body spins about.
    pub fn pivot(&self) -> Point3<T> {
        narrow3(self.pivot_at(&self.pose()))
    }

    #[inline(always)]
    pub(crate) fn pivot_at(&self, pose: &Pose) -> Vec3 {
        self.own_pivot().map_or(pose.translation, |pivot| pose.point_to_world(&widen3(pivot)))
    }

    /// The shape, as it was constructed.
    #[inline(always)]
    pub fn shape(&self) -> &Shape<T> {
        match &self.part {
            Part::Plain(shape) => shape,
            Part::Detailed(details) => &details.shape,
        }
    }

    /// The point that the shape is placed and rotated about.
    #[inline]
    pub fn position(&self) -> Point3<T> {
        self.position
    }

    /// The velocity: zero for a fixed body.
    #[inline]
    pub fn velocity(&self) -> Vector3<T> {
        if self.is_fixed() { Vector3::zeros() } else { self.velocity }
    }

    /// The rotation about the body's position.
    #[inline]
    pub fn rotation(&self) -> UnitQuaternion<T> {
        self.rotation
    }

    /// The spin: zero for a fixed body.
    #[inline]
    pub fn angular_velocity(&self) -> Vector3<T> {
        if self.is_fixed() { Vector3::zeros() } else { self.angular_velocity }
    }

    /// The mass. Only a dynamic body's counts.
    #[inline]
    pub fn mass(&self) -> T {
        self.mass
    }

    /// The share of the approach speed that a collision gives back.
    #[inline]
    pub fn restitution(&self) -> T {
        self.restitution
    }

    /// The coefficient of friction.
    pub fn friction(&self) -> T {
        self.material().friction
    }

    /// The share of the slip that an impact gives back reversed.
    pub fn tangential_restitution(&self) -> T {
        self.material().tangential_restitution
    }

    /// The coefficient of rolling resistance.
    pub fn rolling_resistance(&self) -> T {
        self.material().rolling_resistance
    }

    /// How far the body's box is grown in swept pairs.
    #[inline]
    pub fn margin(&self) -> T {
        self.margin
    }

    /// Which bodies it meets.
    #[inline]
    pub fn filter(&self) -> Filter {
        let filter = Filter::new(self.layers, self.meets);
        if self.owned { filter.part_of(self.owner) } else { filter }
    }

    /// Dynamic, kinematic or fixed.
    #[inline]
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// Whether the body never moves.
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.kind == BodyKind::Fixed
    }

    /// Whether others pass through it.
    #[inline]
    pub fn is_sensor(&self) -> bool {
        self.sensor
    }

    /// A box that contains the body, rounding included. A half-space's is all of space.
    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        match *self.shape() {
            Shape::Sphere { radius } => self.sphere_aabb(radius),
            _ => shape_bounds(self.shape(), &self.pose()),
        }
    }

    #[inline(always)]
    pub(crate) fn sphere_aabb(&self, radius: T) -> Aabb<T> {
        Aabb::at(self.position.into()).grown([radius; 3])
    }

    /// The points of the shape where they are now, in world space: a capsule's or cylinder's two ends
    /// and a triangle's or hull's vertices in the order given, a cuboid's eight corners with x changing
    /// fastest and z slowest, the three corners of each of a mesh's triangles, or the position of any other shape.
    ///
    /// ```
    /// use sweptgrid::RigidBody;
    ///
    /// let rod = RigidBody::capsule([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], 0.1).with_position([0.0, 5.0, 0.0]);
    /// assert!(rod.world_points().eq([[-1.0, 5.0, 0.0].into(), [1.0, 5.0, 0.0].into()]));
    /// ```
    pub fn world_points(&self) -> impl Iterator<Item = Point3<T>> + '_ {
        self.shape().points(&self.pose()).into_iter().map(narrow3)
    }

    /// The corners of the triangle with this index where they are now, if the body is a mesh or a height
    /// field and has one. Triangles that share a corner get the same bits for it.
    pub fn world_triangle(&self, index: usize) -> Option<[Point3<T>; 3]> {
        let (corners, pose) = (self.shape().surface()?.triangle(index)?, self.pose());
        Some(corners.map(|corner| narrow3(pose.point_to_world(&corner))))
    }

    #[inline(always)]
    pub(crate) fn is_mesh(&self) -> bool {
        self.shape().surface().is_some()
    }

    #[inline(always)]
    pub(crate) fn pose(&self) -> Pose {
        Pose::new(widen3(self.position), &self.rotation)
    }

    /// A mesh gives its box.
    #[inline]
    pub(crate) fn collider(&self) -> Collider<'_> {
        Collider::new(self.shape(), &self.pose())
    }

    /// A box that holds the body however far it turns in `dt`, leaving its velocity aside.
    pub(super) fn spun_aabb(&self, dt: T) -> Aabb<T> {
        let pose = self.pose();
        spun_bounds(self.shape(), &pose, &self.pivot_at(&pose), &widen3(self.angular_velocity()), dt.widen())
    }

    #[inline(always)]
    pub(crate) fn is_half_space(&self) -> bool {
        matches!(self.shape(), Shape::HalfSpace { .. })
    }

    /// Whether both have one filter, and are alike in being fixed and in being sensors.
    #[inline(always)]
    pub(crate) fn has_role_of(&self, other: &Self) -> bool {
        let flags = (self.is_fixed() != other.is_fixed()) | (self.sensor != other.sensor) | (self.owned != other.owned);
        (self.layers ^ other.layers)
            | (self.meets ^ other.meets)
            | u64::from((self.owner ^ other.owner) | u32::from(flags))
            == 0
    }

    /// Whether both have one shape. The commonest need no call.
    #[inline(always)]
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        match (&self.part, &other.part) {
            (Part::Plain(Shape::Sphere { radius: a }), Part::Plain(Shape::Sphere { radius: b })) => a == b,
            (Part::Plain(Shape::Cuboid { half_extents: a }), Part::Plain(Shape::Cuboid { half_extents: b })) => a == b,
            _ => self.shape() == other.shape(),
        }
    }

    /// Starts loading what a sphere's test reads.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(self);
        prefetch((&raw const self.part).cast::<T>().wrapping_add(1));
    }

    /// Whether turning changes the space that the body fills.
    #[inline(always)]
    pub(crate) fn spins(&self) -> bool {
        let spin = &self.angular_velocity;
        let turns = (spin.x != T::NIL) | (spin.y != T::NIL) | (spin.z != T::NIL);
        turns & !self.is_fixed() & self.plain_radius().is_none()
    }

    /// The radius, if it is a sphere that turns about its centre.
    #[inline(always)]
    pub(crate) fn plain_radius(&self) -> Option<T> {
        match &self.part {
            Part::Plain(Shape::Sphere { radius }) => Some(*radius),
            Part::Plain(_) => None,
            Part::Detailed(details) => details.plain_radius(),
        }
    }

    /// `check().is_ok()`, without a branch for each field.
    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        let sum = |v: &Vector3<T>| v.x.abs() + v.y.abs() + v.z.abs();
        let Part::Plain(shape) = &self.part else { return self.check().is_ok() };
        let (shape, least) = match shape {
            Shape::Sphere { radius } => (*radius, *radius),
            Shape::Cuboid { half_extents: h } => (h.x + h.y + h.z, min(min(h.x, h.y), h.z)),
            Shape::Capsule { ends: [a, b], radius } | Shape::Cylinder { ends: [a, b], radius } => {
                (sum(&a.coords) + sum(&b.coords) + *radius, *radius)
            }
            Shape::Triangle { vertices: [a, b, c] } => (sum(&a.coords) + sum(&b.coords) + sum(&c.coords), T::NIL),
            Shape::HalfSpace { normal } => (sum(normal), sum(normal) - T::narrow(T::SMALLEST_NORMAL)),
            Shape::Hull { .. } | Shape::Custom { .. } | any_mesh!(_) => (T::NIL, T::NIL),
        };
        self.is_plainly_valid(shape, least) || self.check().is_ok()
    }

    /// For a plain body, given the sum of the shape's lengths, and the least that must not be negative.
    /// If false, only `check` can tell.
    #[inline(always)]
    fn is_plainly_valid(&self, shape: T, least: T) -> bool {
        let (p, v, w) = (&self.position.coords, &self.velocity, &self.angular_velocity);
        let turn = (self.rotation.coords.norm_squared() - T::one()).abs();
        let (floor, ceiling) =
            ([T::narrow(T::SMALLEST_NORMAL), T::NIL, T::NIL, T::NIL], [T::RANGE, T::one(), T::RANGE, T::RANGE]);
        // Fields that lie side by side are one load.
        let rows = [[p.x, p.y, p.z, v.x], [v.y, v.z, shape, T::NIL], [w.x, w.y, w.z, self.mass]];
        let rest = [self.mass, self.restitution, self.margin, least];
        (turn < T::narrow(0.5)) & baseline!(simd => are_within(simd, &rows, &rest, [floor, ceiling]))
    }

    /// The same for a sphere of this [`plain_radius`](Self::plain_radius), one field at a time. If the body was built
    /// just before, a wider load would have to wait for the stores.
    #[inline(always)]
    pub(crate) fn is_plainly_valid_sphere(&self, radius: T) -> bool {
        let along = |a: usize| self.position[a].abs() + self.velocity[a].abs() + self.angular_velocity[a].abs();
        let turn = (self.rotation.coords.norm_squared() - T::one()).abs();
        (along(0) + along(1) + along(2) + (radius + self.margin + self.mass) <= T::RANGE)
            & (radius >= T::NIL)
            & (self.margin >= T::NIL)
            & (self.mass > T::NIL)
            & (self.restitution >= T::NIL)
            & (self.restitution <= T::one())
            & (turn < T::narrow(0.5))
            & matches!(self.part, Part::Plain(_))
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let in_range = |field, values: &[T]| {
            values.iter().try_for_each(|&x| Fault::unless(x.abs() <= T::RANGE, field, x.widen(), T::IN_RANGE))
        };
        let sizes = |field, values: &[T]| {
            in_range(field, values)?;
            values.iter().try_for_each(|x| Fault::if_negative(field, x.widen()))
        };
        let points = |field, points: &[Point3<T>]| points.iter().try_for_each(|p| in_range(field, p.coords.as_slice()));
        match self.shape() {
            Shape::Sphere { radius } => sizes("radius", &[*radius])?,
            Shape::HalfSpace { normal } => {
                normal.iter().try_for_each(|x| Fault::unless(x.is_finite(), "normal", x.widen(), "finite"))?;
                let longest = normal.iter().fold(0.0, |longest, x| max(x.abs().widen(), longest));
                Fault::unless(longest > 0.0, "normal", longest, "of a length other than zero")?;
            }
            Shape::Cuboid { half_extents } => sizes("half extent", half_extents.as_slice())?,
            Shape::Hull { .. } | Shape::Custom { .. } | any_mesh!(_) => {}
            Shape::Capsule { ends, radius } | Shape::Cylinder { ends, radius } => {
                points("end position", ends).and(sizes("radius", &[*radius]))?
            }
            Shape::Triangle { vertices } => points("vertex position", vertices)?,
        }
        points("position", &[self.position])?;
        in_range("velocity", self.velocity.as_slice())?;
        in_range("angular velocity", self.angular_velocity.as_slice())?;
        let norm = self.rotation.coords.norm_squared().widen();
        Fault::unless((norm - 1.0).abs() <= 0.75, "rotation's squared norm", norm, "near 1")?;
        in_range("offset of the pivot", self.own_pivot().unwrap_or_default().as_slice())?;
        Fault::unless_positive("mass", self.mass.widen())?;
        let restitution = self.restitution.widen();
        Fault::unless((0.0..=1.0).contains(&restitution), "restitution", restitution, "from 0 to 1")?;
        self.material().check()?;
        sizes("margin", &[self.margin])
    }
}

/// Whether the lengths in each column add up to one in range, and the rest are within their limits.
#[inline(always)]
fn are_within<S: Simd, T: Scalar>(simd: S, lengths: &[[T; 4]; 3], rest: &[T; 4], limits: [[T; 4]; 2]) -> bool {
    let four = |values: &[T; 4]| T::Four::<S>::from_slice(simd, values);
    let sums = four(&lengths[0]).abs() + four(&lengths[1]).abs() + four(&lengths[2]).abs();
    (sums.simd_le(T::RANGE) & four(rest).simd_ge(four(&limits[0])) & four(rest).simd_le(four(&limits[1]))).to_bitmask()
        == 15
}
