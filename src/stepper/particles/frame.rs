//! The frame that the spheres' flights are given in.
//!
//! A gas that streams or falls through a periodic box would spend its events on wrapping. So along the
//! periodic axes the spheres may be seen from a frame that goes with them, which physics can't tell from one
//! at rest. A half-space runs along those axes, so only the speed of its surface changes. With any bounded
//! obstacle the frame stands still.

use super::clock::Instant;
use crate::geometry::{Periods, Scalar};
use crate::support::math::Vec3;
use nalgebra::Point3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    /// When it was last at the origin, and its velocity then.
    pub start: Instant,
    pub velocity: Vec3,
    /// The part of gravity that the spheres don't feel in it.
    pub acceleration: Vec3,
    /// The whole periods that earlier frames went, as lengths.
    pub carried: Vec3,
    /// How many flights have expired since it was last reviewed.
    pub expiries: u64,
}

/// What takes the spheres' positions and velocities to the caller's, at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a> {
    pub periods: &'a Periods,
    pub offset: Vec3,
    pub velocity: Vec3,
}

impl View<'_> {
    /// Wrapped.
    #[inline(always)]
    pub fn point<T: Scalar>(&self, point: &Vec3) -> Point3<T> {
        self.periods.wrap_for_caller(point + self.offset).into()
    }
}

impl Frame {
    #[inline(always)]
    pub fn view<'a>(&self, time: Instant, periods: &'a Periods) -> View<'a> {
        View { periods, offset: self.offset(time, periods)[1], velocity: self.velocity_at(time) }
    }

    #[inline(always)]
    pub fn moves(&self) -> bool {
        self.velocity != Vec3::zeros() || self.acceleration != Vec3::zeros()
    }

    #[inline(always)]
    pub fn velocity_at(&self, time: Instant) -> Vec3 {
        self.velocity + self.acceleration * time.since(self.start)
    }

    /// How far it has gone: whole periods, and the rest.
    #[inline]
    pub fn offset(&self, time: Instant, periods: &Periods) -> [Vec3; 2] {
        if !self.moves() {
            return [self.carried, Vec3::zeros()];
        }
        let elapsed = time.since(self.start);
        let gone = (self.velocity + self.acceleration * (0.5 * elapsed)) * elapsed;
        let rest = periods.remainder(gone);
        [self.carried + (gone - rest), rest]
    }
}
