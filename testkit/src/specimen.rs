//! Random bodies of every shape, with what the oracle must know of them.

use crate::bodies::{half_space, shape};
use crate::figure::Figure;
use crate::outline::{Lobe, Outline};
use crate::polytope::box_corners;
use crate::random::{Random, Vec3, cast, wide};
use std::f64::consts::TAU;
use sweptgrid::nalgebra::{UnitQuaternion, Vector3, convert};
use sweptgrid::{ConvexHull, RigidBody, Scalar, SupportMap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Cuboid,
    Capsule,
    Triangle,
    Hull,
    Cylinder,
    Custom,
    HalfSpace,
}

impl Kind {
    pub const BOUNDED: [Self; 7] =
        [Self::Sphere, Self::Cuboid, Self::Capsule, Self::Triangle, Self::Hull, Self::Cylinder, Self::Custom];
}

#[derive(Clone, Debug)]
pub struct Specimen<T: Scalar> {
    pub body: RigidBody<T>,
    /// What a custom shape's support function was made from.
    pub custom: Option<Outline>,
}

impl<T: Scalar> From<RigidBody<T>> for Specimen<T> {
    fn from(body: RigidBody<T>) -> Self {
        Self { body, custom: None }
    }
}

impl<T: Scalar> Specimen<T> {
    /// Of about this size, and often thin or degenerate. A half-space is kinematic.
    pub fn new(random: &mut Random, kind: Kind, centre: Vec3, size: f64) -> Self {
        let mut new: Self = match kind {
            Kind::HalfSpace => half_space(random, centre).kinematic().into(),
            Kind::Hull => Self::hull(centre, &cloud(random, size)),
            Kind::Cylinder => {
                let axes = [random.direction(), Vec3::ith(random.below(3), 1.0)];
                let half = random.pick(&axes) * length(random, size);
                RigidBody::cylinder(cast::<T>(centre - half), cast(centre + half), convert(length(random, size))).into()
            }
            Kind::Custom => Self::custom(centre, curved(random, size)),
            _ => return shape(random, kind as usize, centre, size).into(),
        };
        if random.chance(0.5) {
            new.body.set_rotation(random.rotation::<T>());
        }
        new
    }

    /// One that lies in the plane through `centre` whose normal is y.
    pub fn flat(random: &mut Random, centre: Vec3, size: f64) -> Self {
        let mut point = || random.point(-size, size).component_mul(&Vec3::new(1.0, 0.0, 1.0));
        let [a, b, c, d, e] = [0; 5].map(|_| point());
        let at = |offset: Vec3| cast::<T>(centre + offset);
        let mut new: Self = match random.below(6) {
            0 => RigidBody::cuboid(cast::<T>(centre), cast(a.abs())).into(),
            1 => RigidBody::capsule(at(a), at(b), T::zero()).into(),
            2 => RigidBody::cylinder(at(a), at(a), convert(b.norm())).into(),
            3 => Self::hull(centre, &[a, b, c, d, e]),
            4 => {
                let axes = [Vec3::x() * a.x, Vec3::z() * a.z, Vec3::zeros()];
                Self::custom(centre, Outline { points: Vec::new(), lobes: vec![Lobe { centre: Vec3::zeros(), axes }] })
            }
            _ => RigidBody::triangle(at(a), at(b), at(c)).into(),
        };
        let angle = random.range(0.0, TAU) * random.pick(&[0.0, 1.0]);
        new.body.set_rotation(UnitQuaternion::from_axis_angle(&Vector3::y_axis(), convert(angle)));
        new
    }

    fn hull(centre: Vec3, cloud: &[Vec3]) -> Self {
        let points: Vec<[T; 3]> = cloud.iter().map(|&point| cast::<T>(point).into()).collect();
        RigidBody::convex(cast::<T>(centre), &ConvexHull::new(&points).unwrap()).into()
    }

    fn custom(centre: Vec3, outline: Outline) -> Self {
        let own = outline.clone();
        let map = SupportMap::new(move |direction: Vector3<T>| cast::<T>(own.support(wide(direction)))).unwrap();
        Self { body: RigidBody::custom(cast::<T>(centre), &map), custom: Some(outline) }
    }

    pub fn figure(&self) -> Figure {
        Figure::new(&self.body, self.custom.as_ref())
    }
}

/// One in six is thin or nothing.
fn length(random: &mut Random, size: f64) -> f64 {
    size * if random.chance(1.0 / 6.0) { random.pick(&[0.0, 1e-6, 1e-2]) } else { random.range(0.2, 1.0) }
}

/// Points in a box, on a ball, a lattice or a prism, which may be flat, in a line, repeated or off centre.
pub fn cloud(random: &mut Random, size: f64) -> Vec<Vec3> {
    let (style, count): (_, usize) = (random.below(5), random.pick(&[1, 2, 3, 4, 4, 6, 6, 8, 8, 10, 12, 16, 40]));
    let mut point = |k: usize| match style {
        0 | 1 => random.point(-1.0, 1.0),
        2 => random.direction(),
        3 => random.point(-1.5, 1.5).map(f64::round),
        _ => {
            let (sine, cosine) = (TAU * (k / 2) as f64 / count.div_ceil(2) as f64).sin_cos();
            Vec3::new(cosine, [-1.0, 1.0][k % 2], sine)
        }
    };
    let mut points: Vec<_> = (0..count).map(&mut point).collect();
    for _ in 0..random.pick(&[0, 0, 0, 3]) {
        points.push(random.pick(&points).lerp(&random.pick(&points), random.pick(&[0.0, 0.5])));
    }
    let (scale, shift) = (Vec3::from_fn(|_, _| length(random, size)), random.pick(&[0.0, 0.0, 2.0]));
    let turn = if random.chance(0.3) { random.rotation() } else { UnitQuaternion::identity() };
    points.iter().map(|point| turn * point.add_scalar(shift).component_mul(&scale)).collect()
}

/// An ellipsoid, a cone, a cone without its tip, or a box.
fn curved(random: &mut Random, size: f64) -> Outline {
    let half = Vec3::from_fn(|_, _| length(random, size));
    let (up, axes) = (Vec3::y() * half.y, [0, 1, 2].map(|a| Vec3::ith(a, half[a])));
    let disc = |centre, radius| Lobe::disc(centre, Vec3::y(), radius);
    let (points, lobes) = match random.below(6) {
        0 | 1 => (vec![], vec![Lobe { centre: Vec3::zeros(), axes }]),
        2 | 3 => (vec![up], vec![disc(-up, half.x)]),
        4 => (vec![], vec![disc(-up, half.x), disc(up, half.z)]),
        _ => (box_corners(-half, half), vec![]),
    };
    Outline { points, lobes }.placed(up * random.pick(&[0.0, 0.0, 1.0]), |vector| vector)
}
