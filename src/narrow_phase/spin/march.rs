//! Stepping a spinning pair through time: to its first contact, or to its closest approach.

use super::pair::{Pair, Sample};
use crate::narrow_phase::convex::difference::Difference;
use crate::narrow_phase::convex::gjk::cast;
use crate::narrow_phase::convex::simplex::Simplex;
use crate::narrow_phase::event::{Impact, Nearest, Touch};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::quadratic::{Graze, Quadratic};
use crate::narrow_phase::tolerances::{CONTACT, slop_within};
use crate::support::math::{Vec3, length, max, min};
use crate::support::threshold::threshold;
use core::f64::consts::TAU;

/// The bound on a pair's work, in samples. Two shapes that whirl through each other's envelopes take
/// a few for each radian, so this serves some ten thousand radians in a step.
const BUDGET: usize = threshold(1 << 16, 1 << 10);
/// A sample inside takes about so many times the work.
const COST_INSIDE: usize = 4;
/// Finding the envelopes costs about so many samples, and so does casting them. That is done again
/// after each power of two.
const ENVELOPE_COST: usize = 8;

/// An envelope is measured from a side for each sample spent, so it gets tighter. These leave 3e-7.
const MOST_SIDES: usize = 4096;

/// A march ends within this share of the tolerance of its level.
const WINDOW: f64 = 1.0 / 4.0;

enum Outcome {
    Clear,
    /// Within the window.
    Reached(Sample),
    /// It is clear up to here, but out of work or out of digits.
    Stopped(Sample),
}

struct March<'a> {
    pair: Pair<'a>,
    spent: usize,
    /// Steps aim for `end`. Nothing after `until` is wanted.
    end: f64,
    until: f64,
}

impl<'a> March<'a> {
    #[inline]
    fn new(course: &Course<'a>) -> Self {
        let pair = Pair::new(course);
        let [a, b] = [pair.turners[0].rate, pair.turners[1].rate];
        // With one spin and no other motion, each turn is like the first.
        let end = min(course.dt, if pair.velocity == Vec3::zeros() && a * b == 0.0 { TAU / (a + b) } else { 1e100 });
        Self { pair, spent: 0, end, until: min(course.until, end) }
    }

    /// Cuts the step down to when the balls around the pivots overlap, and gives the start of that.
    #[inline]
    fn clip_to_balls(&mut self) -> Option<f64> {
        let Pair { turners: [a, b], velocity, plane, tolerance, .. } = &self.pair;
        let (offset, reach) = (self.pair.offset_at(0.0), a.arm + b.arm + self.pair.radius() + 2.0 * tolerance);
        let enter = match plane {
            Some(_) if a.rate > 0.0 => 0.0,
            Some(own) => {
                let normal = a.rotation_at(0.0) * own;
                let (gap, closing) = (normal.dot(&offset) + own.dot(&a.pivot) - reach, -normal.dot(velocity));
                if gap <= 0.0 { 0.0 } else { (closing > 0.0).then(|| gap / closing)? }
            }
            None => {
                let quadratic = Quadratic::new(&offset, velocity, reach);
                self.end = min(quadratic.exit(), self.end);
                self.until = min(self.until, self.end);
                if quadratic.starts_inside() { 0.0 } else { quadratic.entry(Graze::Hits)? }
            }
        };
        (enter <= self.until).then_some(enter)
    }

    /// When from `time` on the envelopes first come within `level`, which is then as soon as the shapes can.
    fn envelopes_meet(&self, time: f64, level: f64) -> Option<f64> {
        let (Some([a, b]), None) = (&self.pair.envelopes, self.pair.plane) else { return Some(time) };
        let (mut set, origin) = Difference::between(a, b, 1e-6);
        set.radius += max(level, 0.0) + 2.0 * self.pair.tolerance;
        let (from, velocity) =
            (origin + a.pose.vector_to_local(&self.pair.offset_at(time)), a.pose.vector_to_local(&self.pair.velocity));
        cast(&set, &from, &velocity, [self.end - time; 2], &mut Simplex::default()).map(|arrival| time + arrival.time)
    }

    fn sample(&mut self, time: f64, level: f64) -> Sample {
        let sample = self.pair.sample(time, level);
        self.spent += if sample.gap.lower + self.pair.radius() < 0.0 { COST_INSIDE } else { 1 };
        sample
    }

    fn sharpened(&mut self, sample: &Sample) -> Sample {
        self.pair.sharpen();
        self.sample(sample.time, f64::INFINITY)
    }

    /// From the last sample until the gap is within `window` over `level`, or has risen over `ceiling`.
    fn descend(&mut self, mut sample: Sample, [level, window, ceiling]: [f64; 3]) -> Outcome {
        // Aiming a little high keeps rounding from taking it under the level.
        let (aim, mut next_cast) = (level + window / 8.0, max(self.spent, ENVELOPE_COST));
        let turn = (self.pair.turners[0].rate + self.pair.turners[1].rate) * (self.end - sample.time);
        if turn > TAU {
            next_cast = 0;
        }
        loop {
            if sample.gap.upper <= level + window || sample.gap.lower > ceiling {
                return Outcome::Reached(sample);
            } else if sample.gap.lower <= aim || self.spent >= BUDGET {
                return Outcome::Stopped(sample);
            }
            let mut time = sample.time;
            if self.spent >= next_cast {
                if self.spent <= MOST_SIDES || self.pair.envelopes.is_none() {
                    self.pair.revolve(self.spent.clamp(32, MOST_SIDES) as u16);
                }
                let Some(met) = self.envelopes_meet(time, level) else { return Outcome::Clear };
                (time, next_cast) = (met, 2 * self.spent + ENVELOPE_COST);
            }
            let left = self.end - sample.time;
            let step = self.pair.safe_step(&sample, aim, left);
            time = max(sample.time + step, time);
            if step >= left || time > self.until {
                return Outcome::Clear;
            } else if time == sample.time {
                return Outcome::Stopped(sample);
            }
            sample = self.sample(time, level);
        }
    }

    /// For a pair that is apart at this sample.
    fn touch_after(&mut self, sample: Sample) -> Outcome {
        self.descend(sample, [0.0, min(WINDOW * self.pair.tolerance, 0.5 * sample.gap.upper), f64::INFINITY])
    }

    /// For a pair that is in contact at this sample.
    fn deepening_after(&mut self, mut sample: Sample) -> Outcome {
        let tolerance = self.pair.tolerance;
        // Shapes that are thinner than the tolerance would be through each other before they got so deep.
        let (mut drop, deepest) = (tolerance, slop_within(tolerance, self.pair.thickness(&sample)));
        if deepest < tolerance {
            sample = self.sharpened(&sample);
            drop = Some(sample.gap.upper + deepest)
                .filter(|&drop| drop > 64.0 * self.pair.finest)
                .map_or(drop, |thin| min(thin, drop));
        }
        // One that only touched, and has parted, is like any other that is apart.
        let ceiling = if sample.gap.lower >= -tolerance { 1.25 * tolerance } else { f64::INFINITY };
        match self.descend(sample, [sample.gap.upper - drop, WINDOW * drop, ceiling]) {
            Outcome::Reached(parted) if parted.gap.lower > ceiling => self.touch_after(parted),
            outcome => outcome,
        }
    }

    /// At the last sample, to the full precision, and in the world.
    fn nearest(&mut self, course: &Course, time: f64) -> (Sample, [Vec3; 2]) {
        let (mut sample, [a, b]) = (self.pair.sample(time, f64::INFINITY), course.movers);
        sample.gap.normal /= length(&sample.gap.normal);
        // The slower body has the more accurate position.
        let origin = if length(&a.velocity) <= length(&b.velocity) {
            a.pivot + a.velocity * time
        } else {
            b.pivot + b.velocity * time - sample.offset
        };
        (sample, self.pair.points(&sample).map(|point| origin + point))
    }
}

/// As in `translation`. The course must be moderate, and a half-space its first mover.
pub(crate) fn first_contact(course: &Course, graze: Graze) -> Option<Impact> {
    let mut march = March::new(course);
    let (start, tolerance) = (march.clip_to_balls()?, march.pair.tolerance);
    // The bounds are brought only as near as they need be to show that the pair is apart.
    let first = march.sample(start, 0.0);
    let outcome = if first.gap.upper > CONTACT * tolerance {
        march.touch_after(first)
    } else if start > 0.0 {
        Outcome::Reached(first)
    } else if graze == Graze::Hits {
        // What the last step left outside by any margin has yet to come in.
        let first = march.sharpened(&first);
        if first.gap.upper > 64.0 * march.pair.finest { march.touch_after(first) } else { Outcome::Reached(first) }
    } else {
        march.deepening_after(first)
    };
    let (time, mut is_stopped) = match outcome {
        Outcome::Clear => return None,
        Outcome::Reached(sample) => (sample.time, false),
        Outcome::Stopped(sample) => (sample.time, true),
    };
    let (sample, [on_first, on_second]) = march.nearest(course, time);
    if graze == Graze::Misses && course.slop > 0.0 && !is_stopped {
        let slop = slop_within(course.slop, march.pair.thickness(&sample));
        march.until = march.end;
        match march.descend(sample, [-slop, min(WINDOW * tolerance, 0.5 * slop), f64::INFINITY]) {
            Outcome::Clear => return None,
            Outcome::Reached(_) => {}
            Outcome::Stopped(_) => is_stopped = true,
        }
    }
    let touch = Touch { time, point: (on_first + on_second) * 0.5, normal: sample.gap.normal };
    Some(Impact { touch, depth: max(-sample.gap.lower, 0.0), stopped_early: is_stopped })
}

/// A time at which the gap is within the tolerance of its least, and a bound under that least.
///
/// It marches for a level just under the best gap so far. Where that is reached, the gap is still
/// falling, so it follows it down to the bottom of that dip before it lowers the level.
pub(crate) fn closest_approach(course: &Course) -> Nearest {
    let mut march = March::new(course);
    let (mut sample, end) = (march.sample(0.0, f64::INFINITY), march.end);
    let (mut margin, mut best) = (0.5 * march.pair.tolerance, sample);
    let stopped_at = loop {
        match march.descend(sample, [best.gap.upper - margin, WINDOW * margin, f64::INFINITY]) {
            Outcome::Clear => break None,
            Outcome::Stopped(sample) => break Some(sample.time),
            Outcome::Reached(sample) if march.spent >= BUDGET => break Some(sample.time),
            Outcome::Reached(reached) => {
                best = march.bottom_after(reached, end);
                // Far down in a half-space, the rounding of a gap can be over the tolerance.
                margin = max(margin, 256.0 * f64::EPSILON * best.gap.upper.abs());
                sample = march.sample(reached.time, best.gap.upper - margin);
            }
        }
    };
    let (found, points) = march.nearest(course, best.time);
    let mut distance = if end > 0.0 { min(best.gap.upper - margin, found.gap.lower) } else { found.gap.lower };
    if let Some(time) = stopped_at {
        distance = min(march.least_between_balls(time), distance);
    }
    Nearest { time: best.time, distance, points, normal: found.gap.normal, stopped_early: stopped_at.is_some() }
}

impl March<'_> {
    /// Some sample no higher than this one: by strides that double while the gap falls, and then
    /// by golden sections.
    fn bottom_after(&mut self, start: Sample, end: f64) -> Sample {
        const GOLDEN: f64 = 0.381_966_011_250_105;
        let Pair { turners: [a, b], velocity, tolerance, .. } = &self.pair;
        let fastest = length(velocity) + a.rate * (a.arm + length(&start.offset)) + b.rate * b.arm;
        let (finest, mut best, mut before) = (0.125 * tolerance / fastest, start, start.time);
        let (mut stride, mut after) = (64.0 * finest, end);
        while best.time < end && self.spent < BUDGET {
            let sample = self.sample(min(best.time + stride, end), f64::INFINITY);
            if sample.gap.upper >= best.gap.upper {
                after = sample.time;
                break;
            }
            (before, best, stride) = (best.time, sample, 4.0 * stride);
        }
        while after - before > max(finest, 4.0 * f64::EPSILON * after) && self.spent < BUDGET {
            let is_later = after - best.time > best.time - before;
            let time = best.time + GOLDEN * (if is_later { after } else { before } - best.time);
            let sample = self.sample(time, f64::INFINITY);
            if sample.gap.upper < best.gap.upper {
                *if is_later { &mut before } else { &mut after } = core::mem::replace(&mut best, sample).time;
            } else {
                *if is_later { &mut after } else { &mut before } = time;
            }
        }
        best
    }

    /// A bound under the gap from `time` on, however the shapes turn.
    fn least_between_balls(&self, time: f64) -> f64 {
        let Pair { turners: [a, b], velocity, plane, .. } = &self.pair;
        let (from, to) = (self.pair.offset_at(time), self.pair.offset_at(self.end));
        let pivots = match plane {
            Some(own) if a.rate > 0.0 => own.dot(&a.pivot) - max(length(&from), length(&to)),
            Some(own) => {
                own.dot(&a.pivot)
                    + [from, to].map(|offset| (a.rotation_at(0.0) * own).dot(&offset)).into_iter().fold(f64::MAX, min)
            }
            None => length(
                &(from + velocity * min(max(-from.dot(velocity) / velocity.dot(velocity), 0.0), self.end - time)),
            ),
        };
        pivots - a.arm - b.arm - self.pair.radius()
    }
}
