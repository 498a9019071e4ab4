//! Any shape against a half-space, with no spin. It is as good as the ball at its lowest point.

use super::event::{Impact, Passage, Touch};
use super::mover::{Course, Mover};
use crate::geometry::Collider;
use crate::support::math::{Vec3, max};

pub(super) struct OverPlane<'a> {
    mover: &'a Mover<'a>,
    /// Out of the half-space.
    normal: Vec3,
    /// Whether the half-space is the second of the course.
    swapped: bool,
    /// From the origin of the shape's frame.
    lowest: Vec3,
    gap: f64,
    closing: f64,
}

impl<'a> OverPlane<'a> {
    /// At most one may be a half-space.
    #[inline(always)]
    pub fn of(course: &Course<'a>) -> Option<Self> {
        let ([a, b], swapped) = (course.movers, course.planes()[1]);
        let (plane, mover) = if swapped { (b, a) } else { (a, b) };
        let (normal, Collider { shape, pose }) =
            (plane.collider.plane_normal().filter(|_| !course.spins())?, &mover.collider);
        let lowest = pose.vector_to_world(&shape.core.central_support(&pose.vector_to_local(&-normal)));
        let gap = normal.dot(&(pose.translation - plane.collider.origin() + lowest)) - shape.radius;
        Some(Self { mover, normal, swapped, lowest, gap, closing: normal.dot(&(plane.velocity - mover.velocity)) })
    }

    #[inline(always)]
    fn impact_at(&self, time: f64) -> Impact {
        let (Mover { collider, velocity, .. }, normal) = (self.mover, self.normal);
        let depth = if time == 0.0 { max(-self.gap, 0.0) } else { 0.0 };
        let point = collider.origin() + self.lowest + velocity * time - normal * (collider.shape.radius - 0.5 * depth);
        let impact = Impact { touch: Touch { time, point, normal }, depth, stopped_early: false };
        if self.swapped { impact.reversed() } else { impact }
    }

    #[inline(always)]
    pub fn impact(&self, course: &Course) -> Option<Impact> {
        let time = max(self.gap / self.closing, 0.0);
        let is_deep = course.slop == 0.0 || self.closing * course.dt - self.gap > course.slop;
        (self.closing > 0.0 && time <= course.until && is_deep).then(|| self.impact_at(time))
    }

    pub fn passage(&self, dt: f64) -> Passage {
        let (is_inside, crossing) = (self.gap <= 0.0, self.gap / self.closing + 0.0);
        let touch = |happens: bool, time: f64| happens.then(|| self.impact_at(time).touch);
        Passage {
            inside: touch(is_inside, 0.0),
            enter: touch(!is_inside && self.closing > 0.0 && crossing <= dt, crossing),
            leave: touch(is_inside && self.closing < 0.0 && crossing < dt, crossing),
            ..Passage::default()
        }
    }
}
