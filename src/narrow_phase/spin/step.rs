//! How long the gap surely stays over a level.
//!
//! For any unit vector `n`, the gap is at least the least of `n . (b - a)` over the points of the two
//! shapes. That holds at each time by itself, so `n` may turn as we please, at some constant rate `W`.
//!
//! 1. For one pair of points, `n . (b - a)` after a time `h` is `value + rate h`, within `K h^2 / 2`.
//!    `K` bounds the second derivative for all points at once. It vanishes for a shape that turns
//!    with the plane or about its normal, so a spinning top or a door that is barely moving costs nothing.
//! 2. The line is linear in the points too. So the lowest at a given `h` is a pair of support points,
//!    in directions that are tilted by `h`.
//! 3. The least of lines, less a parabola, is concave. If it is over the level at `h` it is so all the
//!    way there, and if not, the chord to it is a safe step. Each new pair of points gives a shorter
//!    `h` to try, until none is lower.
//!
//! A plane that stood still would be cut at once by the far side of a face that tilts, however slowly the
//! contact itself closes, and the steps would crawl. So it turns with the nearest face, or with
//! both of two edges. The error is then of second order, and the steps converge as Newton's do.

use super::pair::{Pair, Sample};
use crate::narrow_phase::convex::simplex::Simplex;
use crate::support::math::{Vec3, length, max, min, sqrt};

/// Past so many radians a parabola says nothing of a circle.
const LONGEST_TURN: f64 = 2.0;
/// How often the step is shortened before its chord is taken.
const MOST_TRIES: usize = 6;
/// An edge of the simplex that is under this share of the longest is a piece of a curve, or noise.
const SHORTEST_EDGE: f64 = 1e-2;

/// The first positive root of `value + rate h - bend h^2 / 2`, or infinity.
#[inline(always)]
fn root(value: f64, rate: f64, bend: f64) -> f64 {
    let radical = sqrt(rate * rate + 2.0 * bend * value);
    if rate < 0.0 {
        2.0 * value / (radical - rate)
    } else if bend > 0.0 {
        (radical + rate) / bend
    } else {
        f64::INFINITY
    }
}

/// What of each shape the simplex spans.
#[derive(Clone, Copy)]
enum Feature {
    Vertex,
    Edge(Vec3),
    Face,
}

fn features(simplex: &Simplex) -> [Feature; 2] {
    let mut edges = [[Vec3::zeros(); 3]; 2];
    let mut vertices = simplex.vertices();
    if let Some(first) = vertices.next() {
        for (k, other) in vertices.enumerate() {
            edges[0][k] = other.on_first - first.on_first;
            edges[1][k] = edges[0][k] - (other.point - first.point);
        }
    }
    let longest = edges.map(|[a, b, c]| [b, c].into_iter().fold(a, |a, b| if b.dot(&b) > a.dot(&a) { b } else { a }));
    let shortest = SHORTEST_EDGE * SHORTEST_EDGE * max(longest[0].norm_squared(), longest[1].norm_squared());
    [0, 1].map(|k| {
        let squared = longest[k].norm_squared();
        if edges[k].iter().any(|edge| edge.cross(&longest[k]).norm_squared() > shortest * squared) {
            Feature::Face
        } else if squared > 1e-20 * shortest {
            Feature::Edge(longest[k])
        } else {
            Feature::Vertex
        }
    })
}

impl Pair<'_> {
    /// At most `most`. The sample must be the last one, and its lower bound over the level.
    pub(super) fn safe_step(&mut self, sample: &Sample, level: f64, most: f64) -> f64 {
        let [a, b] = [self.turners[0].spin, self.turners[1].spin];
        let mut best = self.step_by_envelopes(sample, level);
        if self.plane.is_some() {
            return min(max(best, self.step_with(&a, sample, level, most)), most);
        }
        // Most pairs are cleared to the end by a plane that stands still.
        best = max(best, self.step_with(&Vec3::zeros(), sample, level, most));
        if best >= most {
            return most;
        }
        let (normal, rotation) = (sample.gap.normal, sample.rotations[0]);
        let turns = match features(self.witness(sample)) {
            [Feature::Face, _] | [Feature::Edge(_), Feature::Vertex] => [a, a, a],
            [_, Feature::Face] | [Feature::Vertex, Feature::Edge(_)] => [b, b, b],
            [Feature::Edge(own), Feature::Edge(other)] => {
                // Turning about the first edge keeps that in the plane, and can keep the second there too.
                let (own, other) = (rotation * own, normal.cross(&(rotation * other)));
                [a + own * ((b - a).dot(&other) / own.dot(&other)), a, b]
            }
            [Feature::Vertex, Feature::Vertex] => [a, b, b],
        };
        for (k, turn) in turns.iter().enumerate() {
            if best < most
                && *turn != Vec3::zeros()
                && !turns[..k].contains(turn)
                && length(turn) < 1e6 * (self.turners[0].rate + self.turners[1].rate)
            {
                best = max(self.step_with(turn, sample, level, most), best);
            }
        }
        min(best, most)
    }

    /// The envelopes don't turn, so nor need the plane.
    fn step_by_envelopes(&self, Sample { offset, gap, .. }: &Sample, level: f64) -> f64 {
        let Some([a, b]) = &self.envelopes else { return 0.0 };
        let normal = gap.normal;
        let value = normal.dot(&(offset + b.support(&-normal) - a.support(&normal))) - self.radius() - level;
        if value > 0.0 { root(value, normal.dot(&self.velocity), 0.0) } else { 0.0 }
    }

    /// With a plane that turns at `turn`.
    fn step_with(&self, turn: &Vec3, Sample { rotations, offset, gap, .. }: &Sample, level: f64, most: f64) -> f64 {
        let ([a, b], normal) = (&self.turners, gap.normal);
        let (swing, turn_rate, speed) = (turn.cross(&normal), length(turn), length(&self.velocity));
        let (swing_rate, tilts) = (length(&swing), [(turn - a.spin).cross(&normal), (turn - b.spin).cross(&normal)]);
        let most = min(most, LONGEST_TURN / max(max(a.rate, b.rate), turn_rate));
        let mut bend = swing_rate * (turn_rate * (length(offset) + speed * most) + 2.0 * speed);
        for (turner, tilt) in self.turners.iter().zip(&tilts) {
            let slip = length(&(turn - turner.spin));
            let most_tilt = min(length(tilt) + slip * swing_rate * most, slip);
            bend += turner.radial * turner.rate * most_tilt + turner.arm * slip * swing_rate;
        }
        let (value, rate) =
            (normal.dot(offset) - self.radius() - level, normal.dot(&self.velocity) + swing.dot(offset));
        let (start, mut step, mut safe) = (gap.lower - level, most, 0.0);
        for _ in 0..MOST_TRIES {
            let on_a = a.support(&rotations[0], &(normal + tilts[0] * step));
            let on_b = b.support(&rotations[1], &-(normal + tilts[1] * step));
            let (value, rate) = (value + normal.dot(&(on_b - on_a)), rate + tilts[1].dot(&on_b) - tilts[0].dot(&on_a));
            let end = value + (rate - 0.5 * bend * step) * step;
            if end >= 0.0 {
                return step;
            }
            safe = max(step * (start / (start - end)), safe);
            step = min(root(max(value, start), rate, bend), step);
            if safe >= 0.999 * step {
                break;
            }
        }
        safe
    }
}
