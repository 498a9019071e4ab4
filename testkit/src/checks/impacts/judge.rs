//! What is promised of one pair, as lengths, and the proofs that all its rules are built from.

use crate::checks::epsilon;
use crate::course::Course;
use crate::figure::Figure;
use crate::gap::Gap;
use crate::outline::Lobe;
use crate::random::{Vec3, wide};
use std::cell::Cell;
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{RigidBody, Scalar, Shape};

/// The name of the rule that was broken.
pub type Ruling = Result<(), &'static str>;

pub struct Judge<'a> {
    pub course: Course<'a>,
    pub dt: f64,
    /// The error bound of an exact answer.
    pub bound: f64,
    /// The least and the most that the tolerance may be, as its floor is only roughly stated. Zero without spin.
    pub tolerance: [f64; 2],
    /// The last rule that was proven neither kept nor broken.
    pub open: Cell<Option<&'static str>>,
    epsilon: f64,
    sizes: f64,
    is_curved: bool,
}

impl<'a> Judge<'a> {
    pub fn new<T: Scalar>(bodies: [&RigidBody<T>; 2], figures: [&'a Figure; 2], dt: T, set: Option<f64>) -> Self {
        let (course, dt, [a, b]) = (Course::new(figures[0], figures[1]), dt.into(), figures);
        let size = |figure: &Figure| figure.plane.map_or(figure.size, |_| f64::INFINITY);
        let (sizes, smaller) = (a.size + b.size, size(a).min(size(b)));
        let origin = if course.spins() { a.position.norm().max(b.position.norm()) } else { 0.0 };
        let lengths = course.magnitude(dt) + course.spun_way(dt) + origin;
        let is_curved = |body: &&RigidBody<T>| matches!(body.shape(), Shape::Custom { .. } | Shape::Cylinder { .. });
        let share = if size_of::<T>() == 4 { 2e-7 } else { 1e-11 };
        let curved = if bodies.iter().any(is_curved) { share * smaller } else { 0.0 };
        let custom = 8.0 * epsilon::<T>() * (a.rounded + b.rounded);
        let (wanted, floor) = (set.unwrap_or(1e-4 * smaller), 1e-10 * sizes + 1e-12 * lengths + 8.0 * custom);
        let tolerance = [(0.999 * wanted).max(floor / 16.0), (1.001 * wanted).max(2.0 * floor)];
        Self {
            dt,
            bound: 1e-12 * sizes + 256.0 * f64::EPSILON * lengths + curved + custom + f64::MIN_POSITIVE,
            tolerance: if course.spins() { tolerance } else { [0.0; 2] },
            open: Cell::new(None),
            epsilon: epsilon::<T>(),
            sizes,
            is_curved: bodies.iter().any(is_curved),
            course,
        }
    }

    pub fn require(&self, proof: Option<bool>, rule: &'static str) -> Ruling {
        if proof.is_none() {
            self.open.set(Some(rule));
        }
        if proof == Some(false) { Err(rule) } else { Ok(()) }
    }

    /// How far from touching they may be at an event.
    pub fn leeway(&self) -> f64 {
        self.tolerance[1] + self.bound
    }

    /// The same where rounding stalls the search, as it can at a graze. That must be rare.
    pub fn leeway_at_worst(&self) -> f64 {
        self.leeway() + 1e-7 * self.sizes
    }

    /// A normal comes from two points this far apart, whose rounding tilts its plane by so much over the shapes.
    pub fn tilt_error(&self, gap: f64) -> f64 {
        self.sizes * (16.0 * f64::EPSILON * self.sizes / gap.abs()).min(1e-7)
    }

    /// How much too great a depth may be, as the search inside a curved shape is cut short.
    pub fn depth_error(&self, gap: f64) -> f64 {
        if self.is_curved && gap < self.bound { 1e-5 * self.sizes - 0.02 * gap } else { 0.0 }
    }

    /// The gap, measured until it is clear of the leeway or well within it.
    pub fn gap_at(&self, time: f64, hint: Vec3) -> Gap {
        let width = (self.tolerance[0] / 64.0).max(self.bound / 4.0);
        self.course.at(time).gap(hint, |gap| gap.lower > self.leeway() || gap.upper - gap.lower < width)
    }

    pub fn is_within(&self, time: f64, hint: Vec3, level: f64) -> Option<bool> {
        self.course.at(time).is_above(hint, level).map(|is_above| !is_above)
    }

    /// Whether together they are no thicker than the leeway. Shapes that chance to lie in one plane have
    /// their depth within it, which only a prism would show.
    pub fn is_flat(&self, time: f64, hint: Vec3) -> bool {
        let moment = self.course.at(time);
        let ways = [hint, self.gap_at(time, hint).normal, moment.thin_way()];
        moment.plane().is_none() && ways.iter().any(|&way| moment.width(way) <= 4.0 * self.leeway())
    }

    /// Whether they keep out of each other between two times, at one of which they are apart.
    pub fn is_clear(&self, stretch: [f64; 2], hint: Vec3) -> Option<bool> {
        if self.course.spins() {
            self.course.stays_above(stretch, hint, -self.bound)
        } else {
            self.course.swept(stretch, hint, -self.bound).is_above(-self.bound)
        }
    }

    /// Whether the point is within `leeway` of one of the two, but for rounding.
    pub fn is_on<T: Scalar>(&self, k: usize, time: f64, point: Point3<T>, hint: Vec3, leeway: f64) -> Option<bool> {
        let (figure, point) = (self.course.figures[k], wide(point));
        let travel = self.course.figures.iter().map(|figure| figure.velocity.norm() * time).sum::<f64>();
        let rounding = 2.0 * self.epsilon * point.norm() + 8.0 * f64::EPSILON * (figure.position.norm() + travel);
        let (ball, outwards) = (Figure::ball(point, 0.0), if k == 0 { hint } else { -hint });
        Course::new(figure, &ball).at(time).is_above(outwards, leeway + rounding).map(|is_off| !is_off)
    }

    /// Whether it is a unit vector, along which they are at least `least` apart but for its error.
    pub fn separates<T: Scalar>(&self, time: f64, normal: Vector3<T>, least: f64) -> bool {
        let (moment, normal, [a, b]) = (self.course.at(time), wide(normal), self.course.figures);
        let rounding = 4.0 * self.epsilon;
        let lobes = a.outline.lobes.iter().chain(&b.outline.lobes).map(Lobe::radius);
        let radii = lobes.chain([a.radius + b.radius]).filter(|&radius| radius > 0.0);
        // A curved surface stays within the bound of its tangent for this angle.
        let angle = rounding + radii.map(|radius| (self.bound / radius).sqrt()).fold(0.0, f64::max);
        let holds = match moment.plane() {
            Some(own) => (normal - own).norm() <= rounding + 1e-14 * (1.0 + (a.spin.norm() + b.spin.norm()) * time),
            None => moment.separation(normal.normalize()) >= least - 2.0 * angle * (a.size + b.size + least.abs()),
        };
        holds && (normal.norm() - 1.0).abs() <= rounding
    }
}

/// The direction of a normal that is on trial, as the start of a search.
pub fn hint<T: Scalar>(normal: Vector3<T>) -> Vec3 {
    Some(wide(normal).normalize()).filter(|unit| unit.sum().is_finite()).unwrap_or_else(Vec3::x)
}
