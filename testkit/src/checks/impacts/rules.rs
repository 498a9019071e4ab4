//! The rules for an impact, a slop, a sensor and a closest approach.

use super::judge::{Judge, Ruling, hint};
use crate::checks::epsilon;
use crate::gap::Gap;
use crate::random::{Vec3, wide};
use sweptgrid::{Approach, Event, EventKind, Scalar};

fn ensure(holds: bool, rule: &'static str) -> Ruling {
    if holds { Ok(()) } else { Err(rule) }
}

impl Judge<'_> {
    /// Neither missed, late nor loose. `planted` is a time at which they are likely to overlap.
    pub fn impact<T: Scalar>(&self, event: Option<&Event<T>>, planted: f64) -> Ruling {
        let ([least, most], bound, spins) = (self.tolerance, self.bound, self.course.spins());
        let (end, way) = event.map_or((self.dt, Vec3::x()), |event| (event.time, hint(event.normal)));
        let (rule, is_tight) = event.map_or(("missed", false), |event| ("late", !event.stopped_early));
        ensure((0.0..=self.dt).contains(&end), "out of the step")?;
        ensure(event.is_none_or(|event| event.conservative == spins || event.stopped_early), "conservative")?;
        let start = self.gap_at(0.0, way);
        let is_apart = start.lower > most / 16.0 + bound;
        if is_tight {
            self.require(self.is_within(end, way, self.leeway_at_worst()), "loose")?;
        }
        if is_apart && spins {
            // Shapes of no thickness never overlap, so to come within the bound counts as a touch,
            // where the tolerance is far wider and the event itself is not that near.
            let is_wide = bound < least / 256.0;
            let has_room = is_wide && (event.is_none() || self.is_within(end, way, 2.0 * bound) == Some(false));
            let level = if has_room { bound } else { -bound };
            ensure(planted > end || self.is_within(planted, way, level) != Some(true), rule)?;
            return self.require(self.course.stays_above([0.0, end], way, level), rule);
        }
        if is_apart {
            return self.require(self.is_clear([0.0, end], way), rule);
        }
        // What holds for a start in contact holds for one that may just be apart.
        let level = start.lower.min(most / 16.0) - most - 2.0 * bound - self.depth_error(start.lower).min(16.0 * bound);
        if end > 0.0 {
            let proof = self.course.stays_above([0.0, end], start.normal, level);
            self.require(proof, if event.is_some() { "late from contact" } else { "missed from contact" })?;
        }
        match event.filter(|_| is_tight) {
            Some(_) if !spins => {
                ensure(end == 0.0 || start.upper >= -bound, "not at once")?;
                let rounding = 4.0 * epsilon::<T>() * self.course.velocity.norm();
                ensure(way.dot(&self.course.velocity) < rounding, "not closing")
            }
            Some(_) if start.upper < least / 18.0 - bound => self.has_sunk(&start, end, way),
            _ => Ok(()),
        }
    }

    /// From a start in contact, a spinning pair has its event once it is deeper, or has parted.
    fn has_sunk(&self, start: &Gap, time: f64, way: Vec3) -> Ruling {
        let [least, most] = self.tolerance;
        if self.is_flat(0.0, self.course.at(0.0).gap(start.normal, |_| false).normal) {
            return Ok(());
        }
        let is_deeper =
            self.is_within(time, way, start.upper - 0.5 * least + 2.0 * self.bound + self.depth_error(start.lower));
        if is_deeper == Some(true) || start.upper < -most - self.bound {
            return self.require(is_deeper, "early from contact");
        }
        // A pass through something thinner than the tolerance is as deep as they can get.
        if self.is_flat(time, way) {
            return Ok(());
        }
        let has_parted = self.course.rises_above(time, way, start.lower.min(0.0) + least - self.bound);
        self.require(if has_parted == Some(false) { is_deeper } else { has_parted }, "early from contact")
    }

    /// The point is on both, and the normal is that of their gap or their least depth.
    pub fn contact<T: Scalar>(&self, event: &Event<T>) -> Ruling {
        let way = hint(event.normal);
        let gap = self.gap_at(event.time, way);
        let error = if event.time == 0.0 || self.course.spins() { self.depth_error(gap.lower) } else { 0.0 };
        let slack = self.tolerance[1] + 4.0 * self.bound + error;
        ensure(
            self.separates(event.time, event.normal, gap.lower.min(0.0) - slack) || self.is_flat(event.time, way),
            "normal",
        )?;
        if gap.lower <= self.bound && (event.time == 0.0 || self.course.spins()) && self.is_flat(event.time, way) {
            return self.require(None, "point: flat");
        }
        let leeway = self.leeway_at_worst() - gap.lower.min(0.0) + error;
        (0..2).try_for_each(|k| self.require(self.is_on(k, event.time, event.point, way, leeway), "point"))
    }

    /// `event` is the impact without a slop, and `kept` the one with it.
    pub fn slop<T: Scalar>(&self, event: Option<&Event<T>>, kept: Option<&Event<T>>, slop: f64) -> Ruling {
        let stopped_early = kept.is_some_and(|kept| kept.stopped_early);
        let flagged = event.copied().map(|mut event| {
            event.stopped_early |= stopped_early;
            event
        });
        ensure(kept.is_none() || kept == flagged.as_ref(), "changed by the slop")?;
        let Some(event) = event else { return Ok(()) };
        let (way, step, margin) = (hint(event.normal), [0.0, self.dt], self.leeway() + self.bound);
        let (deep, shallow) = (-slop - margin, -slop + margin);
        // A quarter of the way through counts as deep.
        let is_thin = |time: f64| {
            let moment = self.course.at(time);
            moment.plane().is_none() && moment.width(way) <= 4.0 * (slop + margin)
        };
        match (kept, self.course.spins()) {
            (None, false) if event.time > 0.0 => {
                self.require(self.course.swept(step, way, deep).is_above(deep), "dropped by the slop")
            }
            (None, _) => self.require(self.course.stays_above(step, way, deep), "dropped by the slop"),
            (Some(_), _) if is_thin(event.time) || (0..=32).any(|k| is_thin(self.dt * f64::from(k) / 32.0)) => Ok(()),
            (Some(_), _) if self.is_flat(event.time, way) => self.require(None, "slop: flat"),
            (Some(_), false) => {
                // The way out must be no way through, so the course counts from long before.
                let before = 4.0 * self.course.magnitude(0.0) / self.course.velocity.norm();
                let is_shallow = self.course.swept([-before, self.dt], way, shallow).is_above(shallow);
                self.require(is_shallow.map(|is_shallow| !is_shallow), "kept despite the slop")
            }
            // Only one plane that parts them all along rules out a pass between two samples.
            (Some(_), true) => {
                let at = |k: u8| self.course.at(self.dt * f64::from(k) / 32.0);
                let is_turning = self.course.figures.iter().any(|figure| figure.plane.is_some() && figure.spins());
                let way = at(0).plane().unwrap_or(way);
                let is_shallow = (0..32).all(|k| self.course.along([&at(k), &at(k + 1)], way) > shallow);
                ensure(!is_shallow || is_turning || stopped_early, "kept despite the slop")
            }
        }
    }

    /// `events` are those of the pair when one is a sensor: the first entry and the last leave.
    pub fn passage<T: Scalar>(&self, events: &[Event<T>]) -> Ruling {
        let of = |kind| events.iter().find(|event| event.kind == kind);
        let (enter, leave) = (of(EventKind::Enter), of(EventKind::Leave));
        ensure(events.iter().eq(enter.into_iter().chain(leave)), "sensor: out of turn")?;
        for event in events.iter().filter(|event| !event.stopped_early) {
            let way = hint(event.normal);
            ensure(event.conservative == self.course.spins(), "sensor: conservative")?;
            self.require(self.is_within(event.time, way, self.leeway_at_worst()), "sensor: loose")?;
            self.require(self.course.at(event.time).is_above(way, -self.leeway()), "sensor: deep")?;
        }
        for (own, other, time) in [(enter, leave, 0.0), (leave, enter, self.dt)] {
            let way = own.map_or(Vec3::x(), |event| hint(event.normal));
            let (moment, leeway) = (self.course.at(time), self.leeway());
            if moment.is_above(way, leeway) == Some(true) {
                ensure(own.is_some() || other.is_none(), "sensor: half a passage")?;
                let until = own.map_or(self.dt - time, |event| event.time);
                self.require(self.is_clear([time.min(until), time.max(until)], way), "sensor: missed or late")?;
            } else if own.is_some_and(|event| !event.stopped_early) {
                self.require(moment.is_above(way, -leeway), "sensor: crossed while inside")?;
            }
        }
        Ok(())
    }

    pub fn approach<T: Scalar>(&self, approach: &Approach<T>) -> Ruling {
        let (time, distance, way) = (approach.time, approach.distance.into(), hint(approach.normal()));
        ensure((0.0..=self.dt).contains(&time), "approach: out of the step")?;
        let bound = self.bound + epsilon::<T>() * distance.abs() + self.depth_error(distance);
        self.require(self.course.stays_above([0.0, self.dt], way, distance - bound), "approach: too far")?;
        if approach.stopped_early {
            return Ok(());
        }
        if distance < 0.0 && self.is_flat(time, way) {
            return self.require(None, "approach: flat");
        }
        let leeway = bound + if self.dt > 0.0 { self.tolerance[1] } else { 0.0 };
        self.require(self.is_within(time, way, distance + leeway), "approach: too near")?;
        let leeway = leeway + self.tilt_error(distance);
        ensure(self.separates(time, approach.normal(), distance - leeway - 3.0 * bound), "approach: normal")?;
        let points = approach.points();
        let [from, to] = points.map(wide);
        let rounding = 4.0 * epsilon::<T>() * (from.norm() + to.norm());
        ensure(((to - from).dot(&way) - distance).abs() <= 4.0 * leeway + rounding, "approach: points apart")?;
        (0..2).try_for_each(|k| self.require(self.is_on(k, time, points[k], way, leeway), "approach: point"))
    }
}
