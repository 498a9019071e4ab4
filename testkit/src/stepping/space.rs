//! The gaps between bodies, image by image.

use crate::brute::may_meet;
use crate::distance::{core, gap, minimise, to_body};
use crate::random::{Vec3, cast, wide};
use sweptgrid::{BodyKind, Boundary, RigidBody, Scalar, Shape};

/// A body at one time, with what it takes to rule most pairs out at once.
#[derive(Clone, Debug)]
pub struct Placed<T: Scalar> {
    pub body: RigidBody<T>,
    pub centre: Vec3,
    /// The radius of a ball around `centre` that holds the body: a sphere's own, or infinite.
    pub reach: f64,
}

impl<T: Scalar> Placed<T> {
    pub fn new(body: RigidBody<T>) -> Self {
        let reach = match *body.shape() {
            Shape::Sphere { radius, .. } => radius.into(),
            Shape::HalfSpace { .. } => f64::INFINITY,
            _ => {
                let (corners, radius) = core(&body);
                corners.iter().map(Vec3::norm).fold(0.0, f64::max) + radius
            }
        };
        Self { centre: wide(body.position()), body, reach }
    }

    pub fn is_dynamic(&self) -> bool {
        self.body.kind() == BodyKind::Dynamic
    }

    pub fn is_sphere(&self) -> bool {
        matches!(self.body.shape(), Shape::Sphere { .. })
    }

    pub fn is_half_space(&self) -> bool {
        matches!(self.body.shape(), Shape::HalfSpace { .. })
    }

    /// Whether the two bounce off each other.
    pub fn blocks(&self, other: &Self) -> bool {
        let is_solid = !self.body.is_sensor() && !other.body.is_sensor();
        is_solid && (self.is_dynamic() || other.is_dynamic()) && may_meet(&self.body, &other.body)
    }

    /// Whether the two enter and leave each other.
    pub fn senses(&self, other: &Self) -> bool {
        (self.body.is_sensor() || other.body.is_sensor()) && may_meet(&self.body, &other.body)
    }

    /// The signed gap when `other` is at this offset, for the shapes that have a cheap oracle.
    pub fn gap(&self, other: &Self, offset: Vec3) -> Option<f64> {
        self.ordered_gap(other, offset).or_else(|| other.ordered_gap(self, -offset))
    }

    fn ordered_gap(&self, other: &Self, offset: Vec3) -> Option<f64> {
        match (self.body.shape(), other.body.shape()) {
            (Shape::Sphere { .. }, Shape::Sphere { .. }) => Some(offset.norm() - self.reach - other.reach),
            (&Shape::HalfSpace { normal, .. }, Shape::Sphere { .. }) => {
                Some(wide(self.body.rotation() * normal).normalize().dot(&offset) - other.reach)
            }
            (_, Shape::Sphere { .. }) | (Shape::HalfSpace { .. }, _) => Some(gap(&self.body, &other.body)(offset)),
            // The signed distance to a convex body is convex along the capsule's axis.
            (Shape::Cuboid { .. } | Shape::Capsule { .. }, Shape::Capsule { .. }) => {
                let (distance, (ends, radius)) = (to_body(&self.body), core(&other.body));
                Some(minimise(|t| distance(offset + ends[0].lerp(&ends[1], t))).0 - radius)
            }
            _ => None,
        }
    }
}

/// A box from the origin, periodic on some axes.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub sides: Vec3,
    pub periodic: [bool; 3],
    /// The second edge's x, and the third's x and y. Each is zero unless both of its axes are periodic.
    pub tilts: [f64; 3],
}

impl Space {
    pub fn upright(sides: Vec3, periodic: [bool; 3]) -> Self {
        Self { sides, periodic, tilts: [0.0; 3] }
    }

    fn edge(&self, axis: usize) -> Vec3 {
        let ([xy, xz, yz], sides) = (self.tilts, self.sides);
        Vec3::from([[sides.x, 0.0, 0.0], [xy, sides.y, 0.0], [xz, yz, sides.z]][axis])
    }

    /// The images of an offset that are within `reach` on each periodic axis.
    fn images(self, offset: Vec3, reach: f64) -> impl Iterator<Item = Vec3> {
        let along = move |axis: usize| {
            move |offset: Vec3| {
                let turns = |length: f64| (length - offset[axis]) / self.sides[axis];
                let repeats = self.periodic[axis] && reach.is_finite();
                let counts = if repeats { turns(-reach).ceil() as i32..turns(reach).floor() as i32 + 1 } else { 0..1 };
                counts.map(move |count| offset + self.edge(axis) * f64::from(count))
            }
        };
        along(2)(offset).flat_map(along(1)).flat_map(along(0))
    }

    pub fn boundary<T: Scalar>(&self) -> Boundary<T> {
        Boundary::triclinic([T::zero(); 3], [0, 1, 2].map(|a| self.periodic[a].then(|| cast(self.edge(a)).into())))
    }

    /// Half-spaces that close the other axes.
    pub fn walls<T: Scalar>(&self) -> impl Iterator<Item = RigidBody<T>> {
        (0..6).filter(|k| !self.periodic[k / 2]).map(|k| {
            let far = (k % 2) as f64;
            RigidBody::half_space(cast::<T>(self.sides * far), cast(Vec3::ith(k / 2, 1.0 - 2.0 * far)))
        })
    }

    /// Whether the point lies within the period on each periodic axis, ends included.
    pub fn is_wrapped(&self, mut point: Vec3) -> bool {
        let rounding = if self.tilts == [0.0; 3] { 0.0 } else { 1e-12 };
        (0..3).rev().all(|a| {
            let share = point[a] / self.sides[a];
            point -= self.edge(a) * share;
            !self.periodic[a] || (-rounding..=1.0 + rounding).contains(&share)
        })
    }

    /// The shortest of the offset's images.
    pub fn shortest(&self, offset: Vec3) -> Vec3 {
        self.images(offset, self.sides.max()).min_by(|a, b| a.norm().total_cmp(&b.norm())).expect("one is that near")
    }

    /// False only if no images of two wrapped bodies come within `slack`. It costs far less than `offsets`.
    #[inline]
    pub fn may_touch<T: Scalar>(&self, a: &Placed<T>, b: &Placed<T>, slack: f64) -> bool {
        self.tilts != [0.0; 3]
            || (0..3).all(|axis| {
                let (apart, reach) = ((b.centre[axis] - a.centre[axis]).abs(), a.reach + b.reach + slack);
                apart <= reach || (self.periodic[axis] && self.sides[axis] - apart <= reach)
            })
    }

    /// The offsets from `a` to each image of `b` that may come within `slack` of it.
    pub fn offsets<T: Scalar>(&self, a: &Placed<T>, b: &Placed<T>, slack: f64) -> impl Iterator<Item = Vec3> {
        let reach = a.reach + b.reach + slack;
        // A half-space runs along every periodic axis, so it is its own image.
        self.images(b.centre - a.centre, reach).filter(move |offset| offset.norm_squared() <= reach * reach)
    }

    /// The least gap between any images of two bodies that block each other, or `slack` if that is less.
    pub fn least_gap<T: Scalar>(&self, a: &Placed<T>, b: &Placed<T>, slack: f64) -> f64 {
        let gaps = self.offsets(a, b, slack).map(|offset| a.gap(b, offset).expect("one of the two is a sphere"));
        gaps.fold(slack, f64::min)
    }

    /// Whether `new` is clear of all of these that block it.
    pub fn fits<'a, T: Scalar>(&self, new: &Placed<T>, others: impl IntoIterator<Item = &'a Placed<T>>) -> bool {
        others.into_iter().all(|old| !old.blocks(new) || self.least_gap(old, new, 1e-3) > 0.0)
    }
}
