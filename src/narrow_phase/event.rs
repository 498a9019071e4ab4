//! Dated events.

use crate::geometry::{Pair, Scalar, narrow3};
use crate::support::math::Vec3;
use core::fmt;
use nalgebra::{Point3, Vector3};

/// What happens at an [`Event`]. At one time and pair, `Enter` sorts before `Leave`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// Two solid bodies collide.
    Impact,
    /// A body starts to overlap a sensor.
    Enter,
    /// A body stops overlapping a sensor.
    Leave,
}

/// A contact between two bodies, with its date.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<T: Scalar> {
    /// From the start of the step, or for a [`Stepper`](crate::Stepper) from its creation.
    pub time: f64,
    /// The two bodies.
    pub pair: Pair,
    /// Where they touch.
    pub point: Point3<T>,
    /// A unit vector from body `i` to body `j`. It is +x where there is no such direction.
    pub normal: Vector3<T>,
    /// An impact, or the entering or leaving of a sensor.
    pub kind: EventKind,
    /// If set, an impact or an entry is no later than the true one, and a leave no earlier. Rigid
    /// bodies that spin are then within the [tolerance](crate::Tolerances) of touching. For any other
    /// type, and in [`refined_events`](crate::Sweep::refined_events), the event is that of the bodies'
    /// bounds: they may never touch, and the point and normal are rough.
    pub conservative: bool,
    /// If set, a spinning pair used up the work that it is allowed. The event is still not late, but
    /// the bodies may be farther apart than the tolerance. Ask again from that time to go on.
    pub stopped_early: bool,
    /// The momentum that a [`Stepper`](crate::Stepper) gave to body `j` along the normal. Zero
    /// from everything else.
    pub impulse: T,
    /// The momentum that it gave to body `j` across the normal, by friction or the caller's response.
    pub tangential_impulse: Vector3<T>,
    /// The spins that bodies `i` and `j` leave a stepper's impact with. Zero from everything else.
    pub angular_velocities: [Vector3<T>; 2],
    pub(crate) triangles: Triangles,
}

/// For each of two bodies that is a mesh, the index of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Triangles([u32; 2]);

impl Triangles {
    pub const NONE: Self = Self([u32::MAX; 2]);

    #[inline]
    pub fn new(indices: [Option<u32>; 2]) -> Self {
        Self(indices.map(|index| index.unwrap_or(u32::MAX)))
    }

    #[inline]
    pub fn indices(self) -> [Option<usize>; 2] {
        self.0.map(|index| (index != u32::MAX).then_some(index as usize))
    }

    #[inline]
    pub fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]])
    }
}

impl Default for Triangles {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Debug for Triangles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.indices().fmt(f)
    }
}

/// A contact in the working precision, between a first and a second body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub time: f64,
    pub point: Vec3,
    /// From the first to the second, or zero if there is no such direction.
    pub normal: Vec3,
}

/// The first entry and the last leave in the step. It never has both `inside` and `enter`, and has
/// `leave` only with one of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passage {
    /// If they overlap at time 0.
    pub inside: Option<Touch>,
    pub enter: Option<Touch>,
    pub leave: Option<Touch>,
    pub conservative: bool,
    /// Of the entry and of the leave.
    pub stopped_early: [bool; 2],
    /// Likewise, where the first are also those of `inside`.
    pub triangles: [Triangles; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub touch: Touch,
    /// How far they overlap then.
    pub depth: f64,
    pub stopped_early: bool,
}

/// A closest approach in the working precision.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nearest {
    pub time: f64,
    pub distance: f64,
    pub points: [Vec3; 2],
    /// From the first to the second, or zero if there is no such direction.
    pub normal: Vec3,
    pub stopped_early: bool,
}

impl Impact {
    #[inline]
    pub fn reversed(self) -> Self {
        Self { touch: self.touch.reversed(), ..self }
    }
}

impl Nearest {
    pub fn reversed(self) -> Self {
        Self { points: [self.points[1], self.points[0]], normal: Vec3::zeros() - self.normal, ..self }
    }
}

impl Touch {
    #[inline]
    pub fn reversed(self) -> Self {
        Self { normal: Vec3::zeros() - self.normal, ..self }
    }
}

impl<T: Scalar> Event<T> {
    /// For body `i` and for body `j`, the index of the triangle that touches, if the body is a mesh or a
    /// height field. The event of a pair's bounds names none.
    pub fn triangles(&self) -> [Option<usize>; 2] {
        self.triangles.indices()
    }

    /// All the momentum that a [`Stepper`](crate::Stepper) gave to body `j`, and took from body `i`.
    pub fn whole_impulse(&self) -> Vector3<T> {
        self.normal * self.impulse + self.tangential_impulse
    }

    #[inline]
    pub(crate) fn new(pair: Pair, kind: EventKind, time: f64, point: Vec3, normal: Vec3) -> Self {
        debug_assert!(time >= 0.0 && normal.iter().all(|x| x.is_finite()), "an event at {time} along {normal:?}");
        let normal = if normal == Vec3::zeros() { Vec3::x() } else { normal };
        // Adding zero clears the sign of -0, so that times order as their bits do.
        Self {
            time: time + 0.0,
            pair,
            point: narrow3(point),
            normal: narrow3(normal),
            kind,
            conservative: false,
            stopped_early: false,
            impulse: T::NIL,
            tangential_impulse: Vector3::zeros(),
            angular_velocities: [Vector3::zeros(); 2],
            triangles: Triangles::NONE,
        }
    }
}
