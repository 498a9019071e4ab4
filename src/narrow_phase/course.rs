//! The impact and the passage of two movers: which method serves which pair.

use super::ball::CastBall;
use super::convex::difference::Difference;
use super::event::{Impact, Passage, Touch};
use super::half_space::OverPlane;
use super::mover::Course;
use super::quadratic::Graze;
use super::spin::march;
use super::tolerances::slop_within;
use super::translation;
use crate::support::math::{Vec3, length, max, min};

impl Course<'_> {
    /// The first impact. Two half-spaces have none.
    #[inline(always)]
    pub fn impact(&self) -> Option<Impact> {
        if self.planes() == [true; 2] {
            return None;
        }
        OverPlane::of(self).map_or_else(|| self.impact_of_shapes(), |pair| pair.impact(self))
    }

    #[inline(never)]
    fn impact_of_shapes(&self) -> Option<Impact> {
        match CastBall::of(self, Graze::Misses) {
            Some(pair) => {
                pair.impact(self.until).filter(|impact| self.slop <= impact.depth || self.passes_slop(impact))
            }
            None => self.first_contact(Graze::Misses),
        }
    }

    /// For bounded shapes that don't spin, and have an impact.
    fn passes_slop(&self, Impact { touch, .. }: &Impact) -> bool {
        self.moderately(|course| {
            let [a, b] = course.movers;
            let (set, from) = Difference::between(&a.collider, &b.collider, course.curved);
            let velocity = a.collider.pose.vector_to_local(&course.velocity());
            let time = min(max(-(from - set.centre()).dot(&velocity) / velocity.dot(&velocity), 0.0), course.dt);
            let slop = slop_within(course.slop, set.width(&a.collider.pose.vector_to_local(&touch.normal)));
            slop == 0.0 || set.goes_deeper(&(from + velocity * time), &velocity, [f64::MAX, course.dt - time], slop)
        })
    }

    /// For a pair with no closed form. With `Graze::Hits` any touch counts, even one from the start.
    #[inline(always)]
    fn first_contact(&self, graze: Graze) -> Option<Impact> {
        let mut impact = if !self.spins() {
            self.moderately(|course| translation::first_contact(course, graze))?
        } else if self.planes()[1] {
            self.swapped().moderately(|course| march::first_contact(course, graze))?.reversed()
        } else {
            self.moderately(|course| march::first_contact(course, graze))?
        };
        impact.touch.time = min(impact.touch.time, max(self.dt, self.until));
        Some(impact)
    }

    /// When the shapes overlap. The leave is the first contact of the way back from the end.
    #[inline(never)]
    pub fn passage(&self) -> Passage {
        if self.planes() == [true; 2] {
            return Passage::default();
        } else if let Some(pair) = OverPlane::of(self) {
            return pair.passage(self.dt);
        } else if let Some(pair) = CastBall::of(self, Graze::Hits) {
            return pair.passage(self.dt);
        }
        let Some(first) = self.first_contact(Graze::Hits) else { return Passage::default() };
        let (entered, frame) = (first.touch.time, self.movers[0]);
        // Bounded shapes have parted by the time that the second has crossed them both.
        let end = min(entered + self.crossing_time(), self.dt);
        let [a, b] = self.movers.map(|mover| mover.rewinding(end, frame));
        let back = Course { movers: [&a, &b], dt: end - entered, until: end - entered, ..*self };
        let last = if self.spins() || self.velocity() != Vec3::zeros() {
            back.first_contact(Graze::Hits)
        } else {
            Some(first)
        };
        let starts_inside = entered == 0.0 && !first.stopped_early;
        let leave = match last {
            Some(last) if last.touch.time == 0.0 && end == self.dt => None,
            Some(Impact { touch, .. }) => {
                let time = max(end - touch.time, entered);
                Some(Touch { time, point: frame.pivot + frame.velocity * time + touch.point, ..touch })
            }
            // It came within the tolerance going one way, but the way back shows that it never touched.
            None if !starts_inside && self.spins() => return Passage::default(),
            None => Some(first.touch),
        };
        Passage {
            inside: starts_inside.then_some(first.touch),
            enter: (!starts_inside).then_some(Touch { time: entered, ..first.touch }),
            leave,
            conservative: self.spins(),
            stopped_early: [first.stopped_early, last.is_some_and(|last| last.stopped_early)],
            ..Passage::default()
        }
    }

    fn crossing_time(&self) -> f64 {
        let [a, b] = self.movers.map(|mover| mover.collider.bounding_radius(&mover.pivot));
        let tolerance = self.tolerance.unwrap_or(0.0);
        min(4.0 * (a + b + tolerance) / length(&self.velocity()), f64::MAX)
    }
}
