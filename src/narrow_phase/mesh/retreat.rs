//! The way out for two meshes that start in contact.
//!
//! Both are hollow, so the depths of their triangles say little: what is sunk deepest may cut nothing,
//! and two walls may overlap sideways by less. But a first touch from clear space is always real. So
//! one is put somewhere clear close by, and then slid back as near to where it was as it will go.

use super::pair::{Found, MeshPair, SAME_NORMAL};
use super::triangle::Triangle;
use crate::narrow_phase::mover::Course;
use crate::support::math::{Vec3, direction, length, max, max_norm, min};
use core::ops::ControlFlow::{Break, Continue};
use smallvec::SmallVec;

/// How far a clear place is looked for, in sizes of the smaller body. It would take two to get through.
const DISTANCES: [f64; 5] = [0.0, 0.004, 0.03, 0.25, 1.0];
/// In clearances.
const LEAST_DISTANCE: f64 = 16.0;
/// So many contacts show where the two meet.
const MOST_SAMPLES: usize = 256;
/// A floor takes three casts, and a corner five.
const MOST_CASTS: usize = 8;

pub(super) struct Retreat {
    /// The move of the other that leaves them just clear.
    pub by: Vec3,
    pub clearance: f64,
    /// The contacts that keep it from getting nearer, where it is then.
    pub stops: SmallVec<[Found; 3]>,
}

impl MeshPair<'_> {
    /// `None` if they are apart, or no clear place is near.
    pub(super) fn retreat(&self, course: &Course) -> Option<Retreat> {
        let (mut sum, mut count, mut clearance, mut faces) = (Vec3::zeros(), 0, 0.0, [None; 2]);
        let _ = self.for_each_within(self.reach(course), &|parts| self.gaps(parts, course)[0], &mut |parts| {
            let large = if self.is_first_smaller() { parts.other_triangle() } else { Some(parts.triangle) };
            faces[usize::from(faces[0].is_some())] = large.as_ref().and_then(Triangle::normal);
            (sum, count) = (sum + self.separation(parts).points[0], count + 1);
            clearance = max(self.gaps(parts, course)[1], clearance);
            if count < MOST_SAMPLES { Continue(()) } else { Break(()) }
        });
        (count > 0).then_some(())?;
        let (contact, centres) = (sum / count as f64, [self.outline().middle(), self.other.collider.middle()]);
        let outward = if self.is_first_smaller() { contact - centres[0] } else { centres[1] - contact };
        let [first, last] = faces.map(|face| face.map(|face| face * 1f64.copysign(face.dot(&outward))));
        let ways = [direction(&outward), first, last, direction(&(centres[1] - centres[0])), first.map(|face| -face)];
        let is_clear =
            |by: &Vec3| self.moved(by).for_each_within(clearance, &|_| clearance, &mut |_| Break(())).is_continue();
        let distances = DISTANCES.map(|share| max(share * self.size(), LEAST_DISTANCE * clearance));
        let by = distances.iter().flat_map(|&far| ways.iter().flatten().map(move |way| way * far)).find(is_clear)?;
        Some(self.slide_back(Retreat { by, clearance, stops: SmallVec::new() }, course))
    }

    fn slide_back(&self, Retreat { mut by, clearance, mut stops }: Retreat, course: &Course) -> Retreat {
        // Whether it has slid as far as the stops allow. It may have left them, and be free to go straight again.
        let mut has_slid = true;
        for _ in 0..MOST_CASTS {
            let normal = |k: usize| stops[k].impact.touch.normal;
            let way = match stops.len() {
                _ if has_slid => -by,
                1 => normal(0) * normal(0).dot(&by) - by,
                2 => {
                    direction(&normal(0).cross(&normal(1))).map_or_else(Vec3::zeros, |crease| crease * -crease.dot(&by))
                }
                _ => break,
            };
            if !has_slid && length(&way) <= 0.5 * clearance {
                break;
            }
            // Going straight, it aims past its place, which may only touch.
            let (mut still, dt) = (self.moved(&by), if has_slid { 2.0 } else { 1.0 });
            (still.spin, still.other.spin, still.other.velocity) = (Vec3::zeros(), Vec3::zeros(), way);
            match still.first_from_apart(&Course { dt, until: dt, slop: 0.0, ..*course }) {
                Some(stop) => {
                    let touch = stop.impact.touch;
                    by += way * min(max(touch.time + clearance / touch.normal.dot(&way), 0.0), 1.0);
                    stops.retain(|old| !has_slid && max_norm(&(old.impact.touch.normal - touch.normal)) > SAME_NORMAL);
                    stops.push(stop);
                    has_slid = false;
                }
                // Nothing is in the way, so it only touches there. A longer move than that needs would hide impacts.
                None if has_slid => {
                    by *= min(LEAST_DISTANCE * clearance / length(&by), 1.0);
                    break;
                }
                None => (by, has_slid) = (by + way, true),
            }
        }
        Retreat { by, clearance, stops }
    }
}
