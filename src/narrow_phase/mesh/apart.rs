//! The first impact of a pair that starts apart, which is the earliest of its parts'.

use super::candidates::Candidates;
use super::pair::{Found, MeshPair, Parts};
use crate::narrow_phase::event::Impact;
use crate::narrow_phase::mover::Course;
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

impl MeshPair<'_> {
    /// As if the parts were bodies.
    pub(super) fn by_themselves(&self, parts: &Parts, whole: &Course) -> Option<Impact> {
        let own = self.mover(&parts.triangle);
        let course = self.course([&own, parts.other], whole);
        course.impact().or_else(|| (!self.spins()).then(|| self.impact_at_seam(parts, &course))?)
    }

    pub(super) fn first_from_apart(&self, course: &Course) -> Option<Found> {
        self.earliest_of(&Candidates::Many, course)
    }

    pub(super) fn earliest_of(&self, candidates: &Candidates, course: &Course) -> Option<Found> {
        // Two flat faces touch in all their pairs of triangles at once, so for two meshes a part is passed
        // over unless it may be sooner. The search is then the same whatever `until` is.
        let skips_ties = self.other_mesh.is_some() && !self.spins();
        let (limit, mut best) = (Cell::new(if skips_ties { course.dt } else { course.until }), None::<Found>);
        self.for_each_of(candidates, [self.reach(course), course.dt], &limit, &mut |parts| {
            let is_no_sooner =
                |best: &Found| self.gap_along(parts, &best.impact.touch.normal, limit.get()) >= -parts.rounding(0.0);
            if !(skips_ties && best.as_ref().is_some_and(is_no_sooner))
                && let Some(impact) = self.by_themselves(parts, &Course { until: limit.get(), ..*course })
            {
                let found = Found { impact, offsets: parts.offsets };
                let rank = |found: &Found| (found.impact.touch.time, self.triangles(found.offsets));
                if impact.touch.time <= limit.get() && best.is_none_or(|best| rank(&found) < rank(&best)) {
                    limit.set(impact.touch.time);
                    best = Some(found);
                }
            }
            Continue(())
        });
        let first = best.filter(|best| best.impact.touch.time <= course.until)?;
        Some(self.with_parts(first.offsets, |parts| {
            let is_real = self.feature(parts, &first.impact).is_some();
            let real = if is_real { first } else { self.on_face(parts, &first.impact, true) };
            // A first touch is closing. If no face there is met, its own normal is the best that there is.
            if self.spins() || real.impact.touch.normal.dot(&self.other.velocity) < 0.0 { real } else { first }
        }))
    }
}
