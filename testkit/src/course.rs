//! The gap of two figures at one time, and proofs that it stays above a level for a stretch of time.
//!
//! Their separation along a direction that turns steadily is the least of many smooth functions of
//! time, whose second derivatives have one bound. So it sags below its chord by no more than a parabola.

use crate::figure::{Figure, Turn};
use crate::gap::Gap;
use crate::outline::across;
use crate::random::Vec3;

/// How many gaps one proof may measure.
const BUDGET: usize = 1500;

pub struct Course<'a> {
    pub figures: [&'a Figure; 2],
    /// Of the second's pivot, from the first's.
    offset: Vec3,
    pub velocity: Vec3,
}

/// The pair at one time.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    course: &'a Course<'a>,
    time: f64,
    offset: Vec3,
    turns: [Turn; 2],
}

impl<'a> Course<'a> {
    /// At most one is a half-space.
    pub fn new(a: &'a Figure, b: &'a Figure) -> Self {
        Self { figures: [a, b], offset: (b.position - a.position) + (b.arm - a.arm), velocity: b.velocity - a.velocity }
    }

    pub fn at(&self, time: f64) -> Moment<'_> {
        let turns = self.figures.map(|figure| figure.turn_at(time));
        Moment { course: self, time, offset: self.offset + self.velocity * time, turns }
    }

    pub fn spins(&self) -> bool {
        self.figures.iter().any(|figure| figure.spins())
    }

    fn radii(&self) -> f64 {
        self.figures[0].radius + self.figures[1].radius
    }

    /// The pair's distance, extents and travel.
    pub fn magnitude(&self, dt: f64) -> f64 {
        let own = |figure: &Figure| figure.reach + figure.radius + figure.placement;
        self.offset.norm() + self.velocity.norm() * dt + own(self.figures[0]) + own(self.figures[1])
    }

    /// The farthest that spin carries a point in the step. A half-space's are those under the other figure.
    pub fn spun_way(&self, dt: f64) -> f64 {
        let reach = |figure: &Figure| figure.plane.map_or(figure.reach + figure.radius, |_| self.magnitude(dt));
        self.figures.iter().map(|figure| figure.spin.norm() * dt * reach(figure)).sum()
    }

    /// Without spin: the gap of the first from all that the second sweeps. While they stay apart it
    /// is their least gap. It is deep where they pass through each other, however thin they are.
    pub fn swept(&self, [from, to]: [f64; 2], hint: Vec3, level: f64) -> Gap {
        self.at(from).measure(self.velocity * (to - from), hint, &|gap| gap.is_above(level).is_some())
    }

    /// Whether the gap stays above the level between two times. `None` if neither is proven.
    pub fn stays_above(&self, [from, to]: [f64; 2], hint: Vec3, level: f64) -> Option<bool> {
        let sample = |time: f64, hint: Vec3| {
            let moment = self.at(time);
            let enough = |gap: &Gap| gap.upper < level || gap.lower - level > 0.7 * (gap.upper - level);
            (moment, moment.measure(Vec3::zeros(), hint, &enough))
        };
        let (mut left, mut is_proven) = (sample(from, hint), true);
        let mut ahead = vec![sample(to, hint)];
        for _ in 0..BUDGET {
            let Some(right) = ahead.last() else { return is_proven.then_some(true) };
            if left.1.upper < level || right.1.upper < level {
                return Some(false);
            }
            let (ends, middle) = ([&left.0, &right.0], 0.5 * (left.0.time + right.0.time));
            let is_open = left.1.lower < level || right.1.lower < level;
            let holds = !is_open && self.holds(ends, [&left.1, &right.1], level);
            // Beside a gap that is not known, only a few more are worth trying.
            let is_futile = is_open && right.0.time - left.0.time < (to - from) / 8.0;
            if holds || is_futile || middle <= left.0.time || middle >= right.0.time {
                (is_proven, left) = (is_proven && holds, ahead.pop()?);
            } else {
                ahead.push(sample(middle, left.1.normal));
            }
        }
        None
    }

    fn holds(&self, ends: [&Moment; 2], gaps: [&Gap; 2], level: f64) -> bool {
        let ([first, last], span) = (gaps.map(|gap| gap.normal), ends[1].time - ends[0].time);
        let turning = |spin: Vec3| sagged(gaps.map(|gap| gap.lower), self.bend(ends, first, spin)) >= level;
        match self.figures.into_iter().find(|figure| figure.plane.is_some()) {
            Some(plane) if plane.spins() => turning(plane.spin),
            Some(_) => self.along(ends, first) >= level,
            None => {
                let (axis, cosine) = (first.cross(&(last - first)), first.dot(&last));
                let sine = axis.norm();
                (cosine > 0.0 && sine > 0.0 && turning(axis * (sine.atan2(cosine) / (sine * span))))
                    || self.along(ends, first) >= level
                    || self.along(ends, last) >= level
            }
        }
    }

    /// Bounds the separation's second derivative by the share of the stretch, along a normal with this spin.
    fn bend(&self, ends: [&Moment; 2], normal: Vec3, spin: Vec3) -> f64 {
        let (span, distance) = (ends[1].time - ends[0].time, ends[0].offset.norm().max(ends[1].offset.norm()));
        let own = |figure: &Figure| {
            let (relative, wobble) = (spin - figure.spin, spin.cross(&figure.spin).norm());
            figure.reach * (relative.norm() * (relative.cross(&normal).norm() + wobble * span) + wobble)
        };
        let shared = spin.cross(&normal).norm() * (spin.norm() * distance + 2.0 * self.velocity.norm());
        (shared + own(self.figures[0]) + own(self.figures[1])) * span * span
    }

    /// A lower bound on the separation along a normal that stays as it is.
    pub fn along(&self, ends: [&Moment; 2], normal: Vec3) -> f64 {
        let span = ends[1].time - ends[0].time;
        let (mut separations, mut bend) = (ends.map(|end| end.offset.dot(&normal) - self.radii()), 0.0);
        for (k, way) in [normal, -normal].into_iter().enumerate() {
            let figure = self.figures[k];
            let mut heights = ends.map(|end| figure.support(&end.turns[k], way).dot(&way));
            if figure.spins() {
                let own = figure.reach * figure.spin.norm() * figure.spin.cross(&way).norm() * span * span;
                let whole_turn = figure.outline.spun_height(figure.spin.normalize(), way);
                if whole_turn < 0.5 * (heights[0] + heights[1]) + own / 8.0 {
                    heights = [whole_turn; 2];
                } else {
                    bend += own;
                }
            }
            separations = [0, 1].map(|end| separations[end] - heights[end]);
        }
        sagged(separations, bend)
    }

    /// Whether the gap rises above the level by `to`. Where no sample shows it, the greatest speed may rule it out.
    pub fn rises_above(&self, to: f64, hint: Vec3, level: f64) -> Option<bool> {
        let stride = (self.velocity.norm() * to + self.spun_way(to)) / 512.0;
        let mut is_ruled_out = true;
        // In the order of reversed bits, which spreads the first few over the stretch.
        for k in 0..512u16 {
            let time = to * (f64::from(k.reverse_bits() >> 7) + 0.5) / 512.0;
            let gap = self.at(time).gap(hint, |gap| gap.lower > level || gap.upper + stride < level);
            if gap.lower > level {
                return Some(true);
            }
            is_ruled_out &= gap.upper + stride < level;
        }
        is_ruled_out.then_some(false)
    }
}

/// The least that a function on `[0, 1]` can be, given its ends and a bound on its second derivative.
fn sagged([first, last]: [f64; 2], bend: f64) -> f64 {
    let rise = last - first;
    if 2.0 * rise.abs() >= bend { first.min(last) } else { 0.5 * (first + last - rise * rise / bend) - bend / 8.0 }
}

impl Moment<'_> {
    /// The farthest point of the first core less the second.
    fn support(&self, direction: Vec3) -> Vec3 {
        let [a, b] = self.course.figures;
        a.support(&self.turns[0], direction) - b.support(&self.turns[1], -direction) - self.offset
    }

    /// The only normal that there is, if one of them is a half-space.
    pub fn plane(&self) -> Option<Vec3> {
        let [a, b] = [0, 1].map(|k| self.course.figures[k].plane.map(|normal| self.turns[k].apply(normal)));
        a.or(b.map(|normal| -normal))
    }

    /// The width of the slab between them that has this unit normal, from the first to the second.
    pub fn separation(&self, normal: Vec3) -> f64 {
        -self.support(normal).dot(&normal) - self.course.radii()
    }

    /// The sum of their widths in a unit direction.
    pub fn width(&self, direction: Vec3) -> f64 {
        -self.separation(direction) - self.separation(-direction)
    }

    /// Square to two long chords of their difference: if they are thin together, it is that way.
    pub fn thin_way(&self) -> Vec3 {
        let longest = |ways: &[Vec3]| {
            let chords = ways.iter().map(|&way| self.support(way) - self.support(-way));
            chords.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default()
        };
        let first = longest(&[Vec3::x(), Vec3::y(), Vec3::z()]).try_normalize(0.0).unwrap_or_else(Vec3::x);
        let sides = across(first);
        let height = |side: &Vec3| self.width(*side);
        let wider = if height(&sides[0]) > height(&sides[1]) { sides[0] } else { sides[1] };
        first.cross(&longest(&[wider])).try_normalize(0.0).unwrap_or(sides[0])
    }

    /// The search starts from the unit vector `hint`, which cannot make it wrong.
    pub fn gap(&self, hint: Vec3, enough: impl Fn(&Gap) -> bool) -> Gap {
        self.measure(Vec3::zeros(), hint, &enough)
    }

    pub fn is_above(&self, hint: Vec3, level: f64) -> Option<bool> {
        self.gap(hint, |gap| gap.is_above(level).is_some()).is_above(level)
    }

    fn measure(&self, sweep: Vec3, hint: Vec3, enough: &dyn Fn(&Gap) -> bool) -> Gap {
        if let Some(normal) = self.plane() {
            let gap = self.separation(normal) + normal.dot(&sweep).min(0.0);
            return Gap { lower: gap, upper: gap, normal };
        }
        let [a, b] = self.course.figures;
        let noise = 8.0 * f64::EPSILON * (self.offset.norm() + sweep.norm() + a.reach + b.reach + self.course.radii());
        let support = |way: Vec3| self.support(way) - if way.dot(&sweep) < 0.0 { sweep } else { Vec3::zeros() };
        Gap::measure(&support, self.course.radii(), hint, noise, enough)
    }
}
