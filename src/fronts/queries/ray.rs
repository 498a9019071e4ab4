//! Rays and sphere casts: against one body, and as a path for the index.

use crate::geometry::{Aabb, Bounded, Collider, RigidBody, Scalar, is_valid, narrow3, widen_limit, widen3};
use crate::narrow_phase::distance::nearest;
use crate::narrow_phase::mesh::pair::{MeshPair, Placed};
use crate::narrow_phase::mover::Mover;
use crate::narrow_phase::quadratic::{Graze, Quadratic};
use crate::narrow_phase::slab::{Crossing, Interval, slab_test};
use crate::narrow_phase::sphere_cast::SphereCast;
use crate::spatial::probe::Path;
use crate::support::math::{Vec3, direction, max, max_norm, min};
use nalgebra::{Point3, Vector3};

/// A point or a ball that travels from an origin along a direction. Time is in multiples of the
/// direction, which needn't be a unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ray<T: Scalar> {
    origin: Point3<T>,
    direction: Vector3<T>,
    max_time: T,
    radius: T,
}

/// Where a [`Ray`] first touches a body. Grazing counts. A ray is *inside* a body if its origin is. A
/// sphere cast that starts in contact with its origin outside has the body's nearest point and normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<T: Scalar, Id = usize> {
    /// The body's index, or its key.
    pub index: Id,
    /// In multiples of the direction. Zero if it starts in contact.
    pub time: T,
    /// Where they touch, as exactly as an `f64` can hold the time. From inside it is the origin.
    pub point: Point3<T>,
    /// A unit vector out of the body. From inside it is against the direction.
    pub normal: Vector3<T>,
    triangle: Option<u32>,
}

impl<T: Scalar, Id> RayHit<T, Id> {
    /// The index of the triangle that was hit, if the body is a mesh or a height field.
    pub fn triangle(&self) -> Option<usize> {
        self.triangle.map(|index| index as usize)
    }
}

impl<T: Scalar> Ray<T> {
    /// An endless ray of no radius.
    pub fn new(origin: impl Into<Point3<T>>, direction: impl Into<Vector3<T>>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_time: T::narrow(f64::INFINITY), radius: T::NIL }
    }

    /// Ends the ray at this time, inclusive: with the time of a hit, it finds that hit again.
    pub fn with_max_time(self, max_time: T) -> Self {
        Self { max_time, ..self }
    }

    /// Makes it a sphere cast.
    pub fn with_radius(self, radius: T) -> Self {
        Self { radius, ..self }
    }

    /// Where it first touches one body, which counts as its box if it is no rigid body. A bad ray
    /// or body has no hit.
    ///
    /// ```
    /// use sweptgrid::{Ray, RigidBody};
    ///
    /// let barrel = RigidBody::cylinder([0.0, 0.0, 0.0], [0.0, 2.0, 0.0], 0.5);
    /// assert_eq!(Ray::new([0.25, 5.0, 0.0], [0.0, -1.0, 0.0]).hit(&barrel).map(|hit| hit.time), Some(3.0));
    /// ```
    pub fn hit(&self, body: &impl Bounded<T>) -> Option<RayHit<T, ()>> {
        let line = WideRay::of(self).filter(|_| is_valid(body))?;
        line.hit(body, line.max_time).filter(|hit| hit.0 <= line.max_time).map(|hit| line.report((), body, hit))
    }

    /// Where it starts.
    pub fn origin(&self) -> Point3<T> {
        self.origin
    }

    /// How far it goes in one unit of time.
    pub fn direction(&self) -> Vector3<T> {
        self.direction
    }

    /// When it ends. Infinite unless it was set.
    pub fn max_time(&self) -> T {
        self.max_time
    }

    /// Zero unless it is a sphere cast.
    pub fn radius(&self) -> T {
        self.radius
    }
}

/// A time, a normal, and the triangle of a mesh.
type Touch = (f64, Vec3, Option<u32>);

/// A ray that can hit something, in `f64`.
pub(super) struct WideRay {
    origin: Vec3,
    direction: Vec3,
    radius: f64,
    /// Of the box that it carries through the index.
    half_extents: Vec3,
    pub max_time: f64,
}

/// The hit, put off until the entry into the box if it comes before that.
#[inline]
fn no_sooner((time, normal): (f64, Vec3), entry: (f64, Vec3)) -> (f64, Vec3) {
    if time >= entry.0 { (time, normal) } else { (entry.0, if normal == Vec3::zeros() { entry.1 } else { normal }) }
}

impl WideRay {
    /// The path of a box, which may stand still.
    #[inline]
    pub fn of_box(origin: Vec3, half_extents: Vec3, direction: Vec3, max_time: f64) -> Self {
        let half_extents = half_extents.map(|half| min(1e305, half));
        Self { origin, direction, radius: 0.0, half_extents, max_time: min(f64::MAX, max_time) }
    }

    pub fn of<T: Scalar>(ray: &Ray<T>) -> Option<Self> {
        let (origin, direction) = (widen3(ray.origin), widen3(ray.direction));
        let radius = min(1e305, ray.radius.widen());
        let line = Self { radius, ..Self::of_box(origin, Vec3::repeat(radius), direction, widen_limit(ray.max_time)) };
        let finite = origin.iter().chain(&direction).all(|x| x.is_finite());
        (finite && direction != Vec3::zeros() && line.radius >= 0.0 && line.max_time >= 0.0).then_some(line)
    }

    /// The time, the normal, which is zero from inside, and the triangle. It may or may not give a hit
    /// after `until`.
    #[inline]
    pub fn hit<T: Scalar>(&self, body: &impl Bounded<T>, until: f64) -> Option<Touch> {
        match (body.as_rigid_body(), Placed::of(body)) {
            (None, _) => self.hit_box(&body.aabb().widened()).map(|(time, normal)| (time, normal, None)),
            (Some(rigid), None) => self.within_box(rigid, self.hit_shape(rigid)?, None),
            (Some(rigid), Some(mesh)) => {
                let (hit, triangle) = mesh.cast(&self.origin, &self.direction, self.radius, until)?;
                let point = self.origin + self.direction * hit.time;
                let own_box = mesh.surface.tree.bounds.translated(&mesh.pose.translation);
                if mesh.pose.rotation.is_none() && own_box.contains(&Aabb::at(point.into())) {
                    return Some((hit.time, hit.normal, Some(triangle)));
                }
                self.within_box(rigid, (hit.time, hit.normal), Some(triangle))
            }
        }
    }

    /// The index prunes by boxes, so rounding must not put a hit before the ray reaches the body's
    /// box: it would then be found or not, depending on the time limit.
    #[inline]
    fn within_box<T: Scalar>(&self, rigid: &RigidBody<T>, hit: (f64, Vec3), triangle: Option<u32>) -> Option<Touch> {
        let aabb = rigid.aabb().widened();
        let (centre, radius) = (self.origin + self.direction * hit.0, Vec3::repeat(self.radius));
        if rigid.is_half_space() || aabb.overlaps(&Aabb::new(centre - radius, centre + radius)) {
            return Some((hit.0, hit.1, triangle));
        }
        let late = no_sooner(hit, self.enter_box(&aabb)?);
        let from = self.origin + self.direction * late.0;
        match self.doubt(late.0 - hit.0, max_norm(&self.origin) + max_norm(&from) + max_norm(&aabb.size())) {
            None => Some((late.0, late.1, triangle)),
            Some(slack) => match Placed::of(rigid) {
                Some(mesh) => self.confirmed_on_mesh(&mesh, &from, slack, (late.0, late.1, triangle)),
                None => self.confirmed(&rigid.collider(), &from, slack, late).map(|hit| (hit.0, hit.1, None)),
            },
        }
    }

    /// The rounding of lengths of this magnitude, if a hit was put off by more. A ray that runs almost
    /// along a face of the box gets in long after it grazed the body, and may be clear of it by then.
    #[inline]
    fn doubt(&self, delay: f64, magnitude: f64) -> Option<f64> {
        Some(16.0 * f64::EPSILON * (magnitude + self.radius)).filter(|&slack| delay * max_norm(&self.direction) > slack)
    }

    /// The hit that was put off, if the ray still touches there, and else that of a fresh cast.
    #[cold]
    fn confirmed(&self, collider: &Collider, from: &Vec3, slack: f64, late: (f64, Vec3)) -> Option<(f64, Vec3)> {
        let cast = SphereCast::new(collider, from, self.radius, &self.direction, Graze::Hits);
        if cast.gap() <= slack { Some(late) } else { cast.entry().map(|next| (late.0 + next.time, next.normal)) }
    }

    /// Likewise, but what it still touches may be another triangle.
    #[cold]
    fn confirmed_on_mesh(&self, mesh: &Placed, from: &Vec3, slack: f64, late: Touch) -> Option<Touch> {
        let Some((_, touched)) = mesh.cast(from, &self.direction, self.radius + slack, 0.0) else {
            let (next, triangle) = mesh.cast(from, &self.direction, self.radius, f64::MAX)?;
            return Some((late.0 + next.time, next.normal, Some(triangle)));
        };
        let normal = if late.2 == Some(touched) {
            late.1
        } else {
            mesh.normal_of(touched, from, &self.direction, self.radius > slack).unwrap_or(late.1)
        };
        Some((late.0, normal, Some(touched)))
    }

    #[inline]
    fn hit_shape<T: Scalar>(&self, body: &RigidBody<T>) -> Option<(f64, Vec3)> {
        if let Some(radius) = body.plain_radius()
            && let (centre, radius) = (widen3(body.position()), radius.widen())
            && [max_norm(&(self.origin - centre)) + radius + self.radius, max_norm(&self.direction)]
                .iter()
                .all(|x| (1e-50..1e50).contains(x))
        {
            let quadratic = Quadratic::new(&(self.origin - centre), &self.direction, radius + self.radius);
            return if quadratic.starts_inside() {
                Some((0.0, Vec3::zeros()))
            } else {
                Some((quadratic.entry(Graze::Hits)?, quadratic.entry_normal(&self.direction)))
            };
        }
        self.hit_collider(&body.collider(), &self.origin)
    }

    fn hit_collider(&self, collider: &Collider, from: &Vec3) -> Option<(f64, Vec3)> {
        let cast = SphereCast::new(collider, from, self.radius, &self.direction, Graze::Hits);
        if cast.starts_inside() { Some((0.0, Vec3::zeros())) } else { cast.entry().map(|hit| (hit.time, hit.normal)) }
    }

    /// When and by which face the ray comes within its radius of the box on every axis.
    #[inline]
    fn enter_box(&self, aabb: &Aabb<f64>) -> Option<(f64, Vec3)> {
        let Crossing { inside: Interval { enter, exit }, entry_axis: axis, .. } = self.crossing(aabb, false);
        if exit < 0.0 || enter > min(exit * (1.0 + 4.0 * f64::EPSILON), f64::MAX) {
            return None;
        }
        Some((enter, axis.map_or_else(Vec3::zeros, |a| Vec3::ith(a, -self.direction[a].signum()))))
    }

    /// Only the part of the box near the ray is used, as seen from the ray's origin, so a vast or
    /// distant one loses no precision.
    fn hit_box(&self, aabb: &Aabb<f64>) -> Option<(f64, Vec3)> {
        let entry = self.enter_box(aabb)?;
        if self.radius == 0.0 {
            return Some(entry);
        }
        let half_side = 4.0 * (self.radius + max_norm(&self.direction) * entry.0) + 1e9 * self.radius;
        let seen = aabb.translated(&-self.origin);
        let near = seen.intersection(&Aabb::at([0.0; 3]).grown([half_side; 3]));
        let (collider, from) = (Collider::of_box(&near), self.direction * entry.0);
        let hit = self.hit_collider(&collider, &Vec3::zeros())?;
        let (late, doubt) =
            (no_sooner(hit, entry), self.doubt(entry.0 - hit.0, max_norm(&from) + max_norm(&near.size())));
        doubt.map_or(Some(late), |slack| self.confirmed(&collider, &from, slack, late))
    }

    /// When the ray is within its radius of the box on every axis.
    ///
    /// For pruning, each bound is eased by a share of itself, and by a rounding of its place in the world: a hit
    /// is taken to be in its body's box if its rounded point is.
    #[inline]
    fn crossing(&self, aabb: &Aabb<f64>, is_eased: bool) -> Crossing {
        let (share, rounding) = if is_eased { (1e-12, 2.0 * f64::EPSILON) } else { (0.0, 0.0) };
        let eased = |corner: [f64; 3], side: f64| {
            Vec3::from_fn(|a, _| {
                let (x, half) = (corner[a] - self.origin[a], self.half_extents[a]);
                x + side * half + side * (share * min(x.abs() + half, f64::MAX) + rounding * self.origin[a].abs())
            })
        };
        let within = Interval { enter: 0.0, exit: self.max_time };
        slab_test(&Aabb::new(eased(aabb.min, -1.0), eased(aabb.max, 1.0)), &self.direction, within)
    }

    /// The stretch of the ray that is near `bounds`, as its first and last time and a path that
    /// holds it.
    #[inline]
    pub fn path_through<T: Scalar>(&self, bounds: &Aabb<T>) -> Option<(f64, f64, Path<T>)> {
        let Interval { enter: first, exit: last } = self.crossing(&bounds.widened(), true).inside;
        let mut ends = [*bounds; 2];
        for (end, time) in ends.iter_mut().zip([first, last]) {
            for a in 0..3 {
                let (origin, travel, half) = (self.origin[a], self.direction[a] * time, self.half_extents[a]);
                // A time that underflows is out by more than a share of itself.
                let way = self.direction[a].abs() * max(time, 1e-290);
                let half = (origin.abs() + way + half) * (32.0 * f64::EPSILON) + half;
                (end.min[a], end.max[a]) =
                    (T::narrow_down(origin + travel - half), T::narrow_up(origin + travel + half));
            }
        }
        let [start, end] = if Path::can_hold(&ends[0]) && Path::can_hold(&ends[1]) { ends } else { [*bounds; 2] };
        let path = Path { start, end };
        (first <= last).then_some((first, last, path))
    }

    /// A box around the stretch of it that is near `aabb`, or around a good way of that.
    pub fn way_through(&self, aabb: &Aabb<f64>) -> Option<Aabb<f64>> {
        let Interval { enter, exit } = self.crossing(aabb, true).inside;
        let longest = enter + 1e3 * max_norm(&self.half_extents) / max_norm(&self.direction);
        let at = |time: f64| Aabb::at((self.origin + self.direction * time).into()).grown(self.half_extents.into());
        Some(at(enter).union(&at(min(enter + longest, exit)))).filter(Aabb::is_valid)
    }

    pub fn report<T: Scalar, Id>(
        &self,
        index: Id,
        body: &impl Bounded<T>,
        (time, normal, mut triangle): (f64, Vec3, Option<u32>),
    ) -> RayHit<T, Id> {
        let (mut normal, mut point) = (normal, self.origin + self.direction * time - normal * self.radius);
        if normal == Vec3::zeros() && self.radius > 0.0 {
            // A ball that starts in contact, with its centre outside, has a nearest point on the body.
            let corner = || Collider::ball(body.aabb().widened().nearest_point(point.into()).into(), 0.0);
            let collider = body.as_rigid_body().map_or_else(corner, RigidBody::collider);
            let [own, centre] = [collider, Collider::ball(point, 0.0)].map(Mover::still);
            let found = match MeshPair::of([&own, &centre], [Placed::of(body), None]) {
                Some(pair) => {
                    let (found, triangles) = pair.nearest(f64::INFINITY).unwrap_or_default();
                    triangle = triangles.indices()[0].map(|index| index as u32);
                    found
                }
                None => nearest(&own.collider, &centre.collider, &self.direction),
            };
            if found.distance > 0.0 {
                (normal, point) = (found.normal, found.points[0]);
            }
        }
        let normal = if normal == Vec3::zeros() { direction(&-self.direction).unwrap_or_default() } else { normal };
        RayHit { index, time: T::narrow(max(time, 0.0)), point: narrow3(point), normal: narrow3(normal), triangle }
    }
}
