//! A body as the continuous stage sees it: a shape in uniform motion, in `f64`.

use super::convex::difference::CURVED_PRECISION;
use super::event::{Impact, Nearest};
use super::tolerances::Tolerances;
use crate::geometry::{Aabb, Bounded, Collider, RigidBody, Scalar, widen3};
use crate::support::math::{Vec3, max, max_norm, min, unit_scale};
use core::ops::Range;

/// Within this, the sixth power of a length, or of a rounding of it, is in range.
pub(super) const MODERATE: Range<f64> = 1e-15..1e15;

#[derive(Clone, Debug)]
pub(crate) struct Mover<'a> {
    /// At time 0.
    pub collider: Collider<'a>,
    pub pivot: Vec3,
    pub velocity: Vec3,
    /// Zero unless it changes the space that the shape fills.
    pub spin: Vec3,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn of<T: Scalar>(body: &'a RigidBody<T>) -> Self {
        let (pose, spin) = (body.pose(), if body.spins() { widen3(body.angular_velocity()) } else { Vec3::zeros() });
        let (collider, pivot) = (Collider::new(body.shape(), &pose), body.pivot_at(&pose));
        Self { collider, pivot, velocity: widen3(body.velocity()), spin }
    }

    /// A shape that holds the body throughout the step.
    pub fn holding<T: Scalar>(body: &'a (impl Bounded<T> + ?Sized), dt: T) -> Self {
        let as_box =
            || Self { velocity: widen3(body.velocity()), ..Self::still(Collider::of_box(&body.aabb_during(dt))) };
        body.as_rigid_body().map_or_else(as_box, Self::of)
    }

    #[inline(always)]
    pub fn still(collider: Collider<'a>) -> Self {
        Self { pivot: collider.origin(), collider, velocity: Vec3::zeros(), spin: Vec3::zeros() }
    }

    /// Only the part of the box around `region` is used, so a vast one loses no precision.
    pub fn of_box(aabb: &Aabb<f64>, velocity: Vec3, region: Option<Aabb<f64>>) -> Self {
        let wide = |region: Aabb<f64>| {
            Some(1e3 * max_norm(&region.size())).filter(|&by| by > 0.0).map(|by| region.grown([min(by, 1e305); 3]))
        };
        let near = region.and_then(wide).unwrap_or(*aabb);
        let part = Aabb { min: aabb.nearest_point(near.min), max: aabb.nearest_point(near.max) };
        Self { velocity, ..Self::still(Collider::of_box(&part)) }
    }

    #[inline(always)]
    pub fn spins(&self) -> bool {
        (self.spin.x != 0.0) | (self.spin.y != 0.0) | (self.spin.z != 0.0)
    }

    /// From `time` on, backwards, as seen from the pivot of `frame`.
    pub fn rewinding(&self, time: f64, frame: &Mover) -> Self {
        let velocity = self.velocity - frame.velocity;
        let (pivot, mut collider) = (self.pivot - frame.pivot + velocity * time, self.collider.clone());
        collider.pose.translation -= self.pivot;
        collider = collider.turned(&(self.spin * time));
        collider.pose.translation += pivot;
        Self { collider, pivot, velocity: -velocity, spin: -self.spin }
    }
}

/// Two movers and a step.
#[derive(Clone, Copy)]
pub(crate) struct Course<'a> {
    pub movers: [&'a Mover<'a>; 2],
    pub dt: f64,
    /// No event after this time is wanted. Unlike `dt`, it changes no bit of an earlier one.
    pub until: f64,
    pub slop: f64,
    pub tolerance: Option<f64>,
    /// One of [`CURVED_PRECISION`].
    pub curved: f64,
}

/// What takes a length and a time of a normalised course back to the caller's.
#[derive(Clone, Copy)]
pub(super) struct Units {
    origin: Vec3,
    velocity: Vec3,
    length_scale: f64,
    time_exponent: i32,
}

/// A result that has lengths and times.
pub(super) trait Measured {
    fn restored(self, units: &Units) -> Self;
}

impl<'a> Course<'a> {
    #[inline(always)]
    pub fn new<T: Scalar>(movers: [&'a Mover<'a>; 2], dt: f64, tolerances: &Tolerances) -> Self {
        let curved = CURVED_PRECISION[usize::from(size_of::<T>() == size_of::<f64>())];
        Self { movers, dt, until: dt, slop: tolerances.slop(), tolerance: tolerances.tolerance(), curved }
    }

    #[inline(always)]
    pub fn spins(&self) -> bool {
        self.movers[0].spins() | self.movers[1].spins()
    }

    /// Which of them are half-spaces.
    #[inline(always)]
    pub fn planes(&self) -> [bool; 2] {
        self.movers.map(|mover| mover.collider.plane_normal().is_some())
    }

    pub fn swapped(&self) -> Self {
        Self { movers: [self.movers[1], self.movers[0]], ..*self }
    }

    /// Of the second, as seen from the first.
    #[inline(always)]
    pub fn velocity(&self) -> Vec3 {
        self.movers[1].velocity - self.movers[0].velocity
    }

    /// Solves the same course with moderate lengths and speeds, scaling it by powers of two if it hasn't.
    #[inline(always)]
    pub(super) fn moderately<R: Measured>(&self, solve: impl Fn(&Course) -> R) -> R {
        let [a, b] = self.movers;
        let extent = |mover: &Mover| mover.collider.magnitude_from(&mover.pivot);
        let length = extent(a) + extent(b) + max_norm(&(b.pivot - a.pivot));
        let (speed, rate) = (max_norm(&self.velocity()), max(max_norm(&a.spin), max_norm(&b.spin)));
        if MODERATE.contains(&length) && (MODERATE.contains(&(speed + rate * length)) || speed + rate == 0.0) {
            solve(self)
        } else {
            self.rescaled([length, speed, rate], &solve)
        }
    }

    #[cold]
    fn rescaled<R: Measured>(&self, [length, speed, rate]: [f64; 3], solve: &dyn Fn(&Course) -> R) -> R {
        // Exponents are added by themselves, as the ratio of two scales could overflow.
        let exponent = |x: f64| if x > 0.0 { libm::ilogb(x) } else { -4000 };
        let (first, length_scale) =
            (self.movers[0], unit_scale(if length > 0.0 { length } else { min(speed * self.dt, 1e300) }));
        let time_exponent = max(exponent(speed) + exponent(length_scale), exponent(rate));
        let [a, b] = self.movers.map(|mover| Mover {
            collider: mover.collider.relative_to(&first.pivot, length_scale),
            pivot: (mover.pivot - first.pivot) * length_scale,
            velocity: (mover.velocity - first.velocity)
                .map(|x| libm::scalbn(x, exponent(length_scale) - time_exponent)),
            spin: mover.spin.map(|x| libm::scalbn(x, -time_exponent)),
        });
        let [dt, until] = [self.dt, self.until].map(|time| min(libm::scalbn(time, time_exponent), 1e100));
        let shortened = |length: f64| min(length * length_scale, MODERATE.end);
        let course = Course {
            movers: [&a, &b],
            dt,
            until,
            slop: shortened(self.slop),
            tolerance: self.tolerance.map(shortened),
            ..*self
        };
        solve(&course).restored(&Units { origin: first.pivot, velocity: first.velocity, length_scale, time_exponent })
    }
}

impl Units {
    fn time(&self, time: f64) -> f64 {
        libm::scalbn(time, -self.time_exponent)
    }

    fn point(&self, point: &Vec3, time: f64) -> Vec3 {
        self.origin + self.velocity * self.time(time) + point / self.length_scale
    }
}

impl Measured for Impact {
    fn restored(mut self, units: &Units) -> Self {
        (self.touch.time, self.touch.point) =
            (units.time(self.touch.time), units.point(&self.touch.point, self.touch.time));
        Self { depth: self.depth / units.length_scale, ..self }
    }
}

impl Measured for Nearest {
    fn restored(self, units: &Units) -> Self {
        let points = self.points.map(|point| units.point(&point, self.time));
        Self { time: units.time(self.time), distance: self.distance / units.length_scale, points, ..self }
    }
}

impl Measured for bool {
    fn restored(self, _: &Units) -> Self {
        self
    }
}

impl<R: Measured> Measured for Option<R> {
    fn restored(self, units: &Units) -> Self {
        self.map(|result| result.restored(units))
    }
}
