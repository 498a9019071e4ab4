//! The space that a body of any shape fills, and how that moves.

use crate::distance::{core, outward, placement, turn};
use crate::outline::{Lobe, Outline};
use crate::random::{Vec3, wide};
use sweptgrid::nalgebra::{Unit, UnitQuaternion};
use sweptgrid::{RigidBody, Scalar, Shape};

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// Of its core at time 0, from the pivot. For a half-space, a point of its plane.
    pub outline: Outline,
    pub radius: f64,
    /// The normal at time 0, if it is a half-space.
    pub plane: Option<Vec3>,
    pub position: Vec3,
    /// From the position to the pivot. Their sum would be rounded where the body is.
    pub arm: Vec3,
    pub velocity: Vec3,
    /// Zero for a sphere that turns about its centre.
    pub spin: Vec3,
    /// The core lies within this of the pivot.
    pub reach: f64,
    /// As the guarantees define it. Zero for a half-space.
    pub size: f64,
    /// What the guarantees add to a pair's lengths, for a shape that was rounded where it is.
    pub placement: f64,
    /// The farthest coordinate of a custom shape, whose points are rounded before the crate sees them.
    pub rounded: f64,
}

impl Figure {
    /// `custom` is the outline of a custom shape, which the body does not show.
    pub fn new<T: Scalar>(body: &RigidBody<T>, custom: Option<&Outline>) -> Self {
        let (turn, unturned) = (turn(body), body.clone().with_rotation(UnitQuaternion::identity()));
        let (outline, radius) = match body.shape() {
            Shape::Custom { .. } => (custom.expect("a custom shape comes with its outline").clone(), 0.0),
            Shape::Hull { hull, .. } => (Outline::of(hull.vertices().iter().map(|&point| wide(point)).collect()), 0.0),
            &Shape::Cylinder { ends: [a, b], radius, .. } => {
                let (middle, axis) = (wide(RigidBody::cylinder(a, b, radius).position()), wide(b) - wide(a));
                let axis = axis.try_normalize(0.0).unwrap_or_else(Vec3::y);
                let lobes = [a, b].map(|end| Lobe::disc(wide(end) - middle, axis, radius.into()));
                (Outline { points: Vec::new(), lobes: lobes.into() }, 0.0)
            }
            _ => {
                let (corners, radius) = core(&unturned);
                (Outline::of(corners), radius)
            }
        };
        let half = |from, to| 0.5 * (wide::<T>(to) - wide::<T>(from)).norm();
        let size = match *body.shape() {
            Shape::Capsule { ends: [a, b], .. } => half(a, b) + radius,
            Shape::Cylinder { ends: [a, b], radius, .. } => half(a, b).max(radius.into()),
            Shape::Triangle { vertices: [a, b, c], .. } => half(a, b).max(half(b, c)).max(half(c, a)),
            _ => outline.size() + radius,
        };
        // At the origin and unturned, the pivot is read as it is kept.
        let arm = wide(unturned.with_position([T::zero(); 3]).pivot());
        let is_still = matches!(body.shape(), Shape::Sphere { .. }) && arm == Vec3::zeros();
        let is_placed = arm != Vec3::zeros() || matches!(body.shape(), Shape::Hull { .. } | Shape::Custom { .. });
        let farthest = |axis: usize| [1.0, -1.0].map(|sign| outline.support(Vec3::ith(axis, sign))[axis].abs());
        let rounded = custom.map_or(0.0, |_| (0..3).flat_map(farthest).fold(0.0, f64::max));
        let outline = outline.placed(-arm, |vector| turn * vector);
        Self {
            radius,
            plane: outward(body),
            position: wide(body.position()),
            arm: turn * arm,
            velocity: wide(body.velocity()),
            spin: if is_still { Vec3::zeros() } else { wide(body.angular_velocity()) },
            reach: outline.reach(),
            size,
            rounded,
            placement: if is_placed { wide(body.position()).norm() } else { placement(body) },
            outline,
        }
    }

    pub fn ball(position: Vec3, radius: f64) -> Self {
        Self { outline: Outline::of(vec![Vec3::zeros()]), position, radius, size: radius, ..Self::default() }
    }

    /// A flat figure as a prism, whose depths are those within its plane.
    pub fn extruded(self, half: Vec3) -> Self {
        let [mut outline, other] = [half, -half].map(|shift| self.outline.clone().placed(shift, |vector| vector));
        outline.points.extend(other.points);
        outline.lobes.extend(other.lobes);
        Self { reach: outline.reach(), outline, ..self }
    }

    /// The same, with its distance from the origin among a pair's lengths whatever its shape.
    pub fn placed(&self) -> Self {
        Self { placement: self.position.norm(), ..self.clone() }
    }

    pub fn spins(&self) -> bool {
        self.spin != Vec3::zeros()
    }

    pub fn turn_at(&self, time: f64) -> Turn {
        let rate = self.spin.norm();
        let axis = Unit::new_unchecked(self.spin / rate);
        Turn((rate * time != 0.0).then(|| UnitQuaternion::from_axis_angle(&axis, rate * time)))
    }

    /// The core's farthest point, from the pivot.
    pub fn support(&self, turn: &Turn, direction: Vec3) -> Vec3 {
        turn.apply(self.outline.support(turn.0.map_or(direction, |turn| turn.inverse_transform_vector(&direction))))
    }

    /// The body's farthest point in a unit direction, in the world.
    pub fn farthest(&self, time: f64, direction: Vec3) -> Vec3 {
        let own = self.support(&self.turn_at(time), direction) + direction * self.radius;
        self.position + (self.arm + self.velocity * time + own)
    }
}

/// How far a figure has turned since time 0.
#[derive(Clone, Copy)]
pub struct Turn(Option<UnitQuaternion<f64>>);

impl Turn {
    pub fn apply(&self, vector: Vec3) -> Vec3 {
        self.0.map_or(vector, |turn| turn * vector)
    }
}
