//! When a body overlaps a mesh: from the first entry of any of its parts to the last leave.

use super::pair::MeshPair;
use crate::narrow_phase::event::{Passage, Touch};
use crate::narrow_phase::mover::Course;
use crate::support::math::Vec3;
use core::cell::Cell;
use core::ops::ControlFlow::{Break, Continue};

impl MeshPair<'_> {
    /// The course gives the step and the settings.
    #[inline(never)]
    pub fn passage(&self, course: &Course) -> Passage {
        let (tolerance, mut all, mut stays) = (self.tolerance(course), Passage::default(), false);
        let _ = self.for_each_near(&Vec3::repeat(tolerance), &Cell::new(course.dt), &mut |parts| {
            if self.stay_apart(parts, None, course.dt, tolerance) {
                return Continue(());
            }
            let own = self.course([&self.mover(&parts.triangle), parts.other], course).passage();
            let (time, triangles) =
                (|touch: Option<Touch>| touch.map(|touch| touch.time), self.triangles(parts.offsets));
            let is_sooner = own.enter.is_some() && all.enter.is_none_or(|_| time(own.enter) < time(all.enter));
            if all.inside.is_none() && (own.inside.is_some() || is_sooner) {
                (all.inside, all.enter) = (own.inside, own.enter);
                (all.stopped_early[0], all.triangles[0]) = (own.stopped_early[0], triangles);
            }
            if time(own.leave) > time(all.leave) {
                (all.leave, all.stopped_early[1], all.triangles[1]) = (own.leave, own.stopped_early[1], triangles);
            }
            stays |= own.inside.or(own.enter).is_some() && own.leave.is_none();
            if stays && all.inside.is_some() { Break(()) } else { Continue(()) }
        });
        let [inside, enter, leave] =
            [all.inside, all.enter, all.leave.filter(|_| !stays)].map(|touch| Some(self.touch_to_world(touch?)));
        Passage { inside, enter, leave, conservative: self.spins(), ..all }
    }
}
