//! A ball against a simple shape, with no spin: the events of its [`SphereCast`].

use super::distance::distance;
use super::event::{Impact, Passage, Touch};
use super::mover::{Course, Mover};
use super::quadratic::Graze;
use super::sphere_cast::{Hit, SphereCast};
use crate::support::math::{Vec3, max, max_norm};

/// A ball that is cast at a target.
pub(super) struct CastBall<'a> {
    target: &'a Mover<'a>,
    mover: &'a Mover<'a>,
    /// Whether the mover is the first of the course.
    swapped: bool,
    cast: SphereCast<'a>,
}

impl<'a> CastBall<'a> {
    /// Neither may be a half-space.
    #[inline]
    pub fn of(course: &Course<'a>, graze: Graze) -> Option<Self> {
        let [a, b] = Some(course.movers).filter(|_| !course.spins())?;
        let takes = |target: &Mover, mover: &Mover| mover.collider.is_ball() && target.collider.shape.core.is_simple();
        let swapped = if takes(a, b) { false } else { takes(b, a).then_some(true)? };
        let (target, mover @ Mover { collider: ball, .. }) = if swapped { (b, a) } else { (a, b) };
        let cast = SphereCast::new(
            &target.collider,
            &ball.origin(),
            ball.shape.radius,
            &(mover.velocity - target.velocity),
            graze,
        );
        Some(Self { target, mover, swapped, cast })
    }

    fn impact_at(&self, Hit { time, normal }: Hit) -> Impact {
        let Self { target, mover, .. } = self;
        let depth = if time == 0.0 { max(-self.cast.gap(), 0.0) } else { 0.0 };
        // The slower ball has the more accurate position.
        let point = if target.collider.is_ball() && max_norm(&target.velocity) < max_norm(&mover.velocity) {
            target.collider.origin() + target.velocity * time + normal * (target.collider.shape.radius - 0.5 * depth)
        } else {
            mover.collider.origin() + mover.velocity * time - normal * (mover.collider.shape.radius - 0.5 * depth)
        };
        let impact = Impact { touch: Touch { time, point, normal }, depth, stopped_early: false };
        if self.swapped { impact.reversed() } else { impact }
    }

    pub fn impact(&self, until: f64) -> Option<Impact> {
        self.cast.entry().filter(|hit| hit.time <= until).map(|hit| self.impact_at(hit))
    }

    pub fn passage(&self, dt: f64) -> Passage {
        let (cast, touch) = (&self.cast, |hit| self.impact_at(hit).touch);
        let entry = if cast.starts_inside() { None } else { cast.entry().filter(|hit| hit.time <= dt) };
        let exit = if cast.starts_inside() || entry.is_some() { cast.exit() } else { None };
        let exit = exit
            .map(|hit| Hit { time: max(hit.time, entry.map_or(0.0, |entry| entry.time)), ..hit })
            .filter(|hit| hit.time < dt);
        let inside = cast.starts_inside().then(|| {
            touch(Hit {
                time: 0.0,
                normal: distance(&self.target.collider, &self.mover.collider, &Vec3::zeros()).normal,
            })
        });
        Passage { inside, enter: entry.map(touch), leave: exit.map(touch), ..Passage::default() }
    }
}
