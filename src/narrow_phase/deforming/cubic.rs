//! The usual case: elements touch only when their four points are in one plane, at a root of a cubic.

use super::elements::Kind;
use super::offsets::{EARLINESS, Offsets, ROUNDING, UNDERFLOW, Verdict};
use crate::support::math::{Vec3, max, min};

/// How often the step is halved to part the roots.
const MOST_HALVINGS: u32 = 8;
const MOST_NEWTON_STEPS: usize = 12;

/// `r . (u x v)` over a span of time, in Bernstein form: its values lie between its least and greatest term.
#[derive(Clone, Copy)]
pub(super) struct Cubic {
    terms: [f64; 4],
    /// Bounds the error of a term or of a value. In roundings of the determinant's six products, making the
    /// terms costs 12, each halving 3, and a value 9.
    error: f64,
    start: f64,
    span: f64,
}

const _: () = assert!(12 + 3 * MOST_HALVINGS + 9 < 48);

impl Cubic {
    #[inline(always)]
    pub fn new(offsets: &Offsets) -> Self {
        let ([r0, u0, v0], [r1, u1, v1], [r, u, v]) = (&offsets.start, &offsets.end, &offsets.sizes);
        let (first, middle, last) = (u0.cross(v0), u0.cross(v1) + u1.cross(v0), u1.cross(v1));
        let inner = [r0.dot(&middle) + r1.dot(&first), r0.dot(&last) + r1.dot(&middle)];
        let terms = [r0.dot(&first), inner[0] * (1.0 / 3.0), inner[1] * (1.0 / 3.0), r1.dot(&last)];
        let products = Vec3::new(u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x);
        let error = 48.0 * ROUNDING * r.dot(&products) + UNDERFLOW;
        Self { terms, error, start: 0.0, span: 1.0 }
    }

    /// Judges each root in turn, as if there were no separation. A hit is early by at most half of what it may be.
    pub fn solve(&self, offsets: &Offsets) -> Verdict {
        let [a, b, c, d] = self.terms;
        if max(min(min(a, b), min(c, d)), -max(max(a, b), max(c, d))) > self.error {
            return Verdict::Miss;
        }
        let rises = [b - a, c - b, d - c];
        let least_rise = max(min(min(rises[0], rises[1]), rises[2]), -max(max(rises[0], rises[1]), rises[2]));
        if least_rise > 4.0 * self.error {
            return self.judge_root(offsets, 3.0 * (least_rise - 3.0 * self.error));
        }
        let is_noise = self.terms.iter().all(|term| term.abs() <= 8.0 * self.error);
        if is_noise || self.span * f64::from(1 << MOST_HALVINGS) <= 1.0 {
            return Verdict::Unsure(self.start);
        }
        let mean = |a: f64, b: f64| 0.5 * (a + b);
        let (ab, bc, cd) = (mean(a, b), mean(b, c), mean(c, d));
        let (abc, bcd) = (mean(ab, bc), mean(bc, cd));
        let (middle, span) = (mean(abc, bcd), 0.5 * self.span);
        match (Self { terms: [a, ab, abc, middle], span, ..*self }).solve(offsets) {
            Verdict::Miss => {
                Self { terms: [middle, bcd, cd, d], start: self.start + span, span, ..*self }.solve(offsets)
            }
            verdict => verdict,
        }
    }

    /// The value and the slope at a share of the span.
    #[inline(always)]
    fn at(&self, x: f64) -> (f64, f64) {
        let ([a, b, c, d], between) = (self.terms, |a: f64, b: f64| a * (1.0 - x) + b * x);
        let (ab, bc, cd) = (between(a, b), between(b, c), between(c, d));
        let (abc, bcd) = (between(ab, bc), between(bc, cd));
        (between(abc, bcd), 3.0 * (bcd - abc))
    }

    /// The cubic is monotone on the span, and at least this steep. So its value anywhere bounds how far
    /// off the root is, and Newton's method need not be trusted.
    #[inline(always)]
    fn judge_root(&self, offsets: &Offsets, least_slope: f64) -> Verdict {
        let ([first, .., last], time_per_value) = (self.terms, self.span / least_slope);
        let within_span = |x: f64| min(max(x, 0.0), 1.0);
        let mut x = within_span(first / (first - last));
        let (mut time, mut doubt, mut place) = (self.start, 1.0, Place::Unknown);
        for step in 0..MOST_NEWTON_STEPS {
            let (value, slope) = self.at(x);
            time = self.start + self.span * x;
            doubt = (value.abs() + self.error) * time_per_value * (1.0 + 8.0 * ROUNDING) + 4.0 * ROUNDING * time;
            let is_final = value.abs() <= self.error || step + 1 == MOST_NEWTON_STEPS;
            // Most roots are far outside the patch, and a rough time shows that.
            if is_final || step == 1 {
                place = Place::of_origin(offsets, time, min(doubt, 1.0));
                if place == Place::Outside {
                    return Verdict::Miss;
                } else if is_final {
                    break;
                }
            }
            x = within_span(x - value / slope);
        }
        let has_root = min(first, last) < -self.error && max(first, last) > self.error;
        let earliest = max(time - doubt, self.start);
        if has_root && place == Place::Inside && 4.0 * doubt <= EARLINESS * earliest {
            Verdict::Hit(earliest)
        } else {
            Verdict::Unsure(earliest)
        }
    }
}

/// Where the origin is, if it is in the patch's plane.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Inside,
    Outside,
    Unknown,
}

impl Place {
    /// At all times within `doubt` of `time`.
    ///
    /// If `r + a u + b v = 0`, then `v x r = a n` and `r x u = b n`, where `n = u x v`. So on each axis the weights
    /// of a point of the patch never have opposite signs, even if the patch has no area.
    #[inline(always)]
    fn of_origin(offsets: &Offsets, time: f64, doubt: f64) -> Self {
        let ([r, u, v], sizes) = (offsets.at(time), &offsets.sizes);
        let normal = u.cross(&v).abs();
        let axis = if normal.x > max(normal.y, normal.z) { 0 } else { 1 + usize::from(normal.z > normal.y) };
        let (i, j) = ([1, 2, 0][axis], [2, 0, 1][axis]);
        let cross = |p: &Vec3, q: &Vec3| p[i] * q[j] - p[j] * q[i];
        let products = |p: usize, q: usize| sizes[p][i] * sizes[q][j] + sizes[p][j] * sizes[q][i];
        // A factor is off by 4 roundings and by its travel, `2 doubt`. Products and sums add 4 roundings.
        let error = (16.0 * ROUNDING + 5.0 * doubt) * (products(0, 1) + products(0, 2) + products(1, 2)) + UNDERFLOW;
        let (a, b, n) = (cross(&v, &r), cross(&r, &u), cross(&u, &v));
        let (c, d) = if offsets.kind == Kind::VertexFace { (n - a - b, a) } else { (n - a, n - b) };
        let (least, greatest) = (min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
        if min(-least, greatest) > error {
            Self::Outside
        } else if max(least, -greatest) > error {
            Self::Inside
        } else {
            Self::Unknown
        }
    }
}
