//! The patch in `f64`, and what a stage that works on it can conclude.

use super::elements::{Elements, Kind, Track};
use crate::support::math::{Vec3, max, max_norm, unit_scale};

/// The relative error of one rounding.
pub(super) const ROUNDING: f64 = f64::EPSILON / 2.0;
/// More than all that underflow can lose from a result, at this scale.
pub(super) const UNDERFLOW: f64 = 1e-250;
/// A hit needs a proof of contact within this share of its time after it.
pub(super) const EARLINESS: f64 = 1.0 / (1u64 << 30) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) enum Verdict {
    Miss,
    /// There is no contact before this time, and there is one soon after.
    Hit(f64),
    /// There is no contact before this time.
    Unsure(f64),
}

/// Each coordinate is one rounding from the truth. All are scaled by a power of two, to be near 1 at most.
pub(super) struct Offsets {
    pub kind: Kind,
    /// `[r, u, v]` at time 0.
    pub start: [Vec3; 3],
    pub end: [Vec3; 3],
    /// The greatest magnitude of each coordinate. Error bounds go by these, so a flat or thin pair has tight ones.
    pub sizes: [Vec3; 3],
    pub separation: f64,
}

impl Offsets {
    /// `None` if a difference overflows.
    #[inline(always)]
    pub fn new(elements: &Elements) -> Option<Self> {
        let ([r, u, v], tracks) = (elements.kind.differences(), &elements.tracks);
        let (start, end) = (
            [difference(tracks, r, 0), difference(tracks, u, 0), difference(tracks, v, 0)],
            [difference(tracks, r, 1), difference(tracks, u, 1), difference(tracks, v, 1)],
        );
        let sizes = [greater(&start[0], &end[0]), greater(&start[1], &end[1]), greater(&start[2], &end[2])];
        let size = max(max_norm(&greater(&greater(&sizes[0], &sizes[1]), &sizes[2])), elements.separation);
        let scale = unit_scale(size);
        let scaled = |[r, u, v]: [Vec3; 3]| [r * scale, u * scale, v * scale];
        // A separation that underflows must not pass for none.
        let separation = if elements.separation > 0.0 { max(elements.separation * scale, UNDERFLOW) } else { 0.0 };
        let offsets =
            Self { kind: elements.kind, start: scaled(start), end: scaled(end), sizes: scaled(sizes), separation };
        if size <= f64::MAX { Some(offsets) } else { None }
    }

    /// Each coordinate is within four roundings of its size from the truth.
    #[inline(always)]
    pub fn at(&self, time: f64) -> [Vec3; 3] {
        let between = |k: usize| self.start[k] * (1.0 - time) + self.end[k] * time;
        [between(0), between(1), between(2)]
    }
}

#[inline(always)]
fn difference(tracks: &[&Track; 4], (to, from): (usize, usize), time: usize) -> Vec3 {
    let along = |axis: usize| tracks[to][axis][time] - tracks[from][axis][time];
    Vec3::new(along(0), along(1), along(2))
}

/// The greater magnitude on each axis.
#[inline(always)]
pub(super) fn greater(a: &Vec3, b: &Vec3) -> Vec3 {
    Vec3::new(max(a.x.abs(), b.x.abs()), max(a.y.abs(), b.y.abs()), max(a.z.abs(), b.z.abs()))
}
