//! The slab test: when something in straight motion is inside a box.
//!
//! Each face of the box bounds the time on one side. If the gap to a face is closing, the overlap
//! starts no earlier than the gap is closed. If it is opening, the overlap ends by the time that it
//! opens. A gap that stands still has an infinite time, which empties the interval if the gap is
//! open and changes nothing if it is closed. A gap of exactly zero that stands still has a NaN for
//! its time, which is skipped: touching counts.

use crate::geometry::Aabb;
use crate::support::lanes::Lanes;
use crate::support::math::Vec3;
use core::hint::select_unpredictable;
use fearless_simd::prelude::*;

/// A closed interval of time, or one for each lane. It is empty if inverted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval<L = f64> {
    pub enter: L,
    pub exit: L,
}

impl<L> Interval<L> {
    /// Keeps the part that is behind a face, given the time at which the gap to it is zero. A
    /// register of times must hold no NaN.
    #[inline(always)]
    pub fn clip<Kind>(self, time: L, closing: bool) -> Self
    where
        L: Lanes<Kind>,
    {
        if closing {
            Self { enter: time.greater(self.enter), ..self }
        } else {
            Self { exit: time.lesser(self.exit), ..self }
        }
    }

    /// Like `clip`, where the gap may be closing in some lanes and opening in others. NaN is skipped.
    #[inline(always)]
    pub fn clip_lanes<S: Simd>(self, time: L, closing: L::Mask) -> Self
    where
        L: SimdFloat<S>,
    {
        Self {
            enter: (closing & time.simd_gt(self.enter)).select(time, self.enter),
            exit: (!closing & time.simd_lt(self.exit)).select(time, self.exit),
        }
    }
}

impl Interval {
    /// A whole step, in fractions of it.
    pub const STEP: Self = Self { enter: 0.0, exit: 1.0 };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.enter > self.exit
    }
}

/// A point's way through a box.
pub(crate) struct Crossing {
    pub inside: Interval,
    /// The axis of the face that it comes in by, unless it is inside from the start.
    pub entry_axis: Option<usize>,
    /// When it is between the two faces of each axis.
    pub slabs: [Interval; 3],
}

/// When during `within` a point that leaves the origin at time 0 is in the box. For two boxes, pass
/// their Minkowski difference. Each time is one correctly rounded quotient, so ties are kept.
#[inline(always)]
pub(crate) fn slab_test(aabb: &Aabb<f64>, velocity: &Vec3, within: Interval) -> Crossing {
    let mut crossing = Crossing { inside: within, entry_axis: None, slabs: [within; 3] };
    for a in 0..3 {
        // Which way a pair moves is a coin toss, so the faces are chosen by their bits, with no branch.
        let face = |forward: f64, backward: f64| {
            f64::from_bits(select_unpredictable(velocity[a] < 0.0, (-backward).to_bits(), forward.to_bits()))
        };
        let (near, far) = (face(aabb.min[a], aabb.max[a]), face(aabb.max[a], aabb.min[a]));
        let slab = Interval { enter: near / velocity[a].abs(), exit: far / velocity[a].abs() };
        if slab.enter > crossing.inside.enter {
            crossing.entry_axis = Some(a);
        }
        (crossing.inside, crossing.slabs[a]) = (crossing.inside.clip(slab.enter, true).clip(slab.exit, false), slab);
    }
    crossing
}
