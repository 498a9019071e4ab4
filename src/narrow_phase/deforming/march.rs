//! Advances time behind a plane that stays between the origin and the patch. It serves pairs with a
//! separation, and those that lie in one plane.
//!
//! Any plane that passes the test is a proof, so the search for a good one needs no error bounds.

use super::elements::Kind;
use super::offsets::{EARLINESS, Offsets, ROUNDING, UNDERFLOW, Verdict, greater};
use crate::support::math::{Vec3, max, min, sqrt};

/// More would cost what the exact stage does.
const MOST_STEPS: usize = 40;

/// There must be no contact before `time`.
#[inline(never)]
pub(super) fn march(offsets: &Offsets, mut time: f64) -> Verdict {
    let (kind, separation) = (offsets.kind, offsets.separation);
    // A height along a unit normal is off by 10 roundings of these. A step's own rounding adds 12.
    let errors = (offsets.sizes[0] + offsets.sizes[1] + offsets.sizes[2]) * (32.0 * ROUNDING);
    let level = |normal: &Vec3| separation * (1.0 + 16.0 * ROUNDING) + normal.abs().dot(&errors) + UNDERFLOW;
    let is_within = |near: &Nearest| {
        let point = near.point.abs() + errors;
        sqrt(point.dot(&point) + UNDERFLOW) * (1.0 + 16.0 * ROUNDING) <= separation
    };
    let mut stride = 1.0;
    for _ in 0..MOST_STEPS {
        let now = offsets.at(time);
        let near = Nearest::of(kind, &now);
        if is_within(&near) {
            return Verdict::Hit(time);
        }
        let Some(normal) = near.normal(&now, &near.point) else { break };
        let (here, at_end, floor) =
            (heights(kind, &now, &normal), heights(kind, &offsets.end, &normal), level(&normal));
        let gap = least(here) - floor;
        if gap <= 0.0 {
            break;
        } else if least(at_end) > floor {
            return Verdict::Miss;
        }

        // Under a plane that keeps its normal, each corner's height is linear.
        let share = least([0, 1, 2, 3].map(|k| clear_share(here[k] - floor, here[k] - at_end[k])));
        let mut next = time + share * (1.0 - time);

        // A plane that turns with the nearest feature goes farther. Its normal is linear, and no longer than 1,
        // so the heights are quadratics. Each is over a line that is under its three Bernstein terms.
        let closing = normal.dot(&(near.place(&offsets.start) - near.place(&offsets.end)));
        stride = if closing > 0.0 { min(stride, 1.5 * gap / closing) } else { stride };
        let until = min(time + stride, 1.0);
        let then = offsets.at(until);
        if let Some(turned) = near.normal(&then, &normal) {
            let floor = level(&greater(&normal, &turned));
            let (there, mixed) =
                (heights(kind, &then, &turned), [heights(kind, &then, &normal), heights(kind, &now, &turned)]);
            let middle = [0, 1, 2, 3].map(|k| 0.5 * (mixed[0][k] + mixed[1][k]));
            if least(here) > floor && least(middle) > floor && least(there) > floor {
                if until == 1.0 {
                    return Verdict::Miss;
                }
                next = max(next, until);
            } else if least(here) > floor {
                let fall = |k: usize| max(2.0 * (here[k] - middle[k]), here[k] - there[k]);
                next = max(
                    next,
                    time + least([0, 1, 2, 3].map(|k| clear_share(here[k] - floor, fall(k)))) * (until - time),
                );
            }
        }
        let step = min(next, 1.0) - time;
        (time, stride) = (min(next, 1.0), max(3.0 * step, 0.25 * stride));
        if step <= EARLINESS / 64.0 * time {
            break;
        }
    }
    let soon = min(time * (1.0 + 0.5 * EARLINESS), 1.0);
    if separation > 0.0 && is_within(&Nearest::of(kind, &offsets.at(soon))) {
        Verdict::Hit(time)
    } else {
        Verdict::Unsure(time)
    }
}

/// Of the patch's corners along a normal. A triangle's last comes twice.
#[inline(always)]
fn heights(kind: Kind, [r, u, v]: &[Vec3; 3], normal: &Vec3) -> [f64; 4] {
    let (r, u, v) = (normal.dot(r), normal.dot(u), normal.dot(v));
    [r, r + u, r + v, if kind == Kind::EdgeEdge { r + u + v } else { r + v }]
}

#[inline(always)]
fn least([a, b, c, d]: [f64; 4]) -> f64 {
    min(min(a, b), min(c, d))
}

/// For how much of a span a positive gap lasts, if it falls by so much in the whole.
#[inline(always)]
fn clear_share(gap: f64, fall: f64) -> f64 {
    gap / max(fall, gap)
}

#[derive(Clone, Copy)]
enum Feature {
    Corner,
    /// With its direction in `[a, b]`.
    Side([f64; 2]),
    Inside,
}

/// A point of the patch, to within a rounding, that is about the nearest to the origin.
#[derive(Clone, Copy)]
struct Nearest {
    weights: [f64; 2],
    point: Vec3,
    feature: Feature,
}

impl Nearest {
    #[inline]
    fn of(kind: Kind, [r, u, v]: &[Vec3; 3]) -> Self {
        let at = |[a, b]: [f64; 2], feature| Self { weights: [a, b], point: r + u * a + v * b, feature };
        let normal = u.cross(v);
        let (a, b, whole) = (v.cross(r).dot(&normal), r.cross(u).dot(&normal), normal.dot(&normal));
        if min(a, b) > 0.0 && whole > if kind == Kind::VertexFace { a + b } else { max(a, b) } {
            return at([a / whole, b / whole], Feature::Inside);
        }
        let (mut nearest, mut least) = (at([0.0; 2], Feature::Corner), f64::MAX);
        for &[[a, b], [next_a, next_b]] in kind.sides() {
            let ([a, b], way) = ([a, b].map(f64::from), [next_a - a, next_b - b].map(f64::from));
            let (corner, side) = (r + u * a + v * b, u * way[0] + v * way[1]);
            // A side of no length gives a NaN, and then 0.
            let along = min(max(-corner.dot(&side) / side.dot(&side), 0.0), 1.0);
            let feature = if along > 0.0 && along < 1.0 { Feature::Side(way) } else { Feature::Corner };
            let near = at([a + along * way[0], b + along * way[1]], feature);
            if near.point.dot(&near.point) < least {
                (nearest, least) = (near, near.point.dot(&near.point));
            }
        }
        nearest
    }

    /// Where this point is at another time.
    #[inline(always)]
    fn place(&self, [r, u, v]: &[Vec3; 3]) -> Vec3 {
        r + u * self.weights[0] + v * self.weights[1]
    }

    /// The unit vector between the origin and this feature at some time, on the side of `like`. Cross products
    /// keep it square to the feature however near that is.
    #[inline(always)]
    fn normal(&self, patch: &[Vec3; 3], like: &Vec3) -> Option<Vec3> {
        let [_, u, v] = patch;
        let normal = match self.feature {
            Feature::Corner => self.place(patch),
            Feature::Side([a, b]) => (u * a + v * b).cross(&self.place(patch).cross(&(u * a + v * b))),
            Feature::Inside => u.cross(v),
        };
        let squared = normal.dot(&normal);
        (squared > UNDERFLOW).then(|| normal * (1.0 / sqrt(squared)).copysign(normal.dot(like)))
    }
}
