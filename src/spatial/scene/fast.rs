//! Decides which bodies are fast, and finds their pairs.

use super::contents::Scene;
use super::frame::{Frame, SMEARED};
use crate::geometry::{Scalar, widen3};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::index::sections::Section;
use crate::spatial::kinetic::tracks::{Moving, Origin};
use crate::spatial::probe::{Path, Probe};
use crate::spatial::proxy::Proxy;
use crate::support::math::{Vec3, sample};
use crate::support::threshold::threshold;

/// A path costs as much as so many needless candidates, each counted from both its bodies.
const CANDIDATES_PER_PATH: usize = threshold(40, 1);
/// Where more than one body in so many is fast, all are paired by the kinetic search.
const MANY_FAST: usize = 4;
/// So many paths search a BVH of others for less than the kinetic search costs, even if each reads all of it.
const FEW_SEEKERS: usize = threshold(32, 2);
// Rough nanoseconds, set by the `sweep` benchmark.
const ROW_COST: f64 = 40.0;
const WALK_COST: f64 = 200.0;
const TRACK_COST: f64 = threshold(300, 100) as f64;

/// The pairs that the kinetic search has found, so that the index needn't.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Found {
    None,
    AmongFast,
    WithAnyFast,
    All,
}

impl Found {
    pub fn covers<T>(self, a: &Section<T>, b: &Section<T>) -> bool {
        match self {
            Self::None => false,
            Self::AmongFast => a.is_moving() && b.is_moving(),
            Self::WithAnyFast => a.is_moving() || b.is_moving(),
            Self::All => true,
        }
    }
}

/// Whether the swept boxes of the `smeared` bodies overlap so many others, which the bodies themselves
/// miss, that they should be paths. The spacing that let them be boxes may be another region's.
///
/// The smeared bodies are sampled apart, so that a few of them can't hide among many others.
pub(super) fn is_smearing_wasteful<T: Scalar>(proxies: &[Proxy<T>], smeared: usize, dt: T, moving: Moving<T>) -> bool {
    if smeared < threshold(16, 2) {
        return false;
    }
    let (len, count) = (proxies.len(), smeared.isqrt() + 8);
    let (tries, others) = (len.min(count.saturating_mul(len) / smeared), len.min(count));
    // What one sampled pair stands for, which is about `len`. So a few by chance decide nothing.
    let weight = (len as f64 / tries as f64) * (len as f64 / others as f64);
    let most = ((CANDIDATES_PER_PATH * smeared + threshold(4, 0) * len) as f64 / weight) as usize;
    let wasted = sample(len, tries).map(|at| &proxies[at]).filter(|own| own.motion() == SMEARED).flat_map(|own| {
        let near = sample(len, others).map(|at| &proxies[at]).filter(|other| own.aabb().overlaps(&other.aabb()));
        near.filter(|other| moving(own.id() as usize).overlap(&moving(other.id() as usize), dt.widen()).is_none())
    });
    wasted.take(most.saturating_add(1)).count() > most
}

/// On each axis it takes the sampled centre that is nearest zero. From a farther one, such as a stray's,
/// the others would be coarser than they came in.
fn origin<T: Scalar>(frame: &Frame<T>, len: usize, member: &dyn Fn(usize) -> MovingBox<T>) -> Origin {
    let nearer = |a: Vec3, b: Vec3| a.zip_map(&b, |a, b| if a.abs() < b.abs() { a } else { b });
    let place = sample(len, 16).map(|at| member(at).aabb.centre()).reduce(nearer).unwrap_or_default();
    Origin { place, velocity: widen3(frame.reference_velocity), dt: frame.dt.widen() }
}

impl<T: Scalar> Scene<T> {
    /// Before the index is built: runs the kinetic search on all `boxes` proxies, if many are fast.
    /// `None` leaves the paths to `pair_paths`.
    pub(super) fn pair_fast_crowd(&mut self, boxes: usize, fast: usize, moving: Moving<T>) -> Option<Found> {
        self.kinetic.clear();
        let (proxies, frame) = (&self.proxies[..boxes], self.frame.filter(|_| fast > boxes / MANY_FAST)?);
        let groups = || 0..self.groups.tags.len();
        // The search skips only heaps that can't meet. Groups keep whole crowds apart.
        let is_open = groups().all(|a| groups().all(|b| self.groups.meet(a, b)));
        if !is_open || !proxies.iter().all(|proxy| Path::can_hold(&proxy.aabb())) {
            return None;
        }
        let origin = origin(&frame, boxes, &|at| moving(proxies[at].id() as usize));
        self.kinetic.tracks.fill(boxes, |at| (proxies[at].id(), false), &origin, moving);
        if self.kinetic.search(&self.tags) { Some(Found::All) } else { (fast == boxes).then_some(Found::None) }
    }

    /// After the index is built: runs the kinetic search on the `fast` bodies at its front, and on all the
    /// others too if the paths are too long to follow through the levels.
    pub(super) fn pair_paths(&mut self, fast: usize, moving: Moving<T>) -> Found {
        let Some(frame) = self.frame.filter(|_| fast > 0) else { return Found::None };
        let (sections, ids) = (&self.index.sections, self.index.boxes().ids);
        let (mut walks, mut seekers) = (0.0, 0);
        for paths in sections.iter().filter(|section| section.is_moving()) {
            for other in sections.iter().filter(|other| self.groups.meet(paths.group, other.group)) {
                seekers += if other.is_moving() { paths.range.len().min(other.range.len()) } else { 0 };
                walks += self.walking_cost(paths, other);
            }
        }
        let (all, origin) = (self.index.len(), origin(&frame, fast, &|at| moving(ids[at] as usize)));
        let takes_all = walks > TRACK_COST * (all - fast) as f64 && Path::can_hold(&self.index.bounds());
        let many_meet = seekers > FEW_SEEKERS;
        for (is_tried, len, found) in [(takes_all, all, Found::WithAnyFast), (many_meet, fast, Found::AmongFast)] {
            if is_tried {
                self.kinetic.tracks.fill(len, |at| (ids[at], at >= fast), &origin, moving);
                if self.kinetic.search(&self.tags) {
                    return found;
                }
            }
        }
        Found::None
    }

    /// Of following the paths through a section of boxes, in rough nanoseconds.
    fn walking_cost(&self, paths: &Section<T>, target: &Section<T>) -> f64 {
        const SAMPLES: usize = 16;
        let Some(level) = target.level() else { return 0.0 };
        let cost = |at: usize| {
            let cells = level.cells_in(&self.index.path(paths.range.start + at).bounds());
            let rows = cells.map_or(0, |(_, counts)| (counts[1] * counts[2]).min(2 * (counts[1] + counts[2])));
            WALK_COST + ROW_COST * rows.min(target.range.len() as u64 / 8) as f64
        };
        let count = paths.range.len();
        sample(count, SAMPLES).map(cost).sum::<f64>() * count as f64 / count.min(SAMPLES) as f64
    }
}
