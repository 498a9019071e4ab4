//! The points nearest a place.

use super::near::{PointHit, point_at};
use super::point_grid::PointGrid;
use crate::geometry::{Scalar, widen3};
use crate::spatial::index::nearby::{NearestSearch, Verdict};
use crate::spatial::probe::Ball;
use crate::support::math::length;
use crate::support::shortlist::Shortlist;
use nalgebra::{Point3, Vector3};

impl<T: Scalar, P: Copy + Send + Sync> PointGrid<T, P> {
    /// The nearest point within `max_radius` that `accept` takes. Of equally near ones it gives
    /// the lowest. `accept` may see a point more than once.
    pub fn nearest(
        &self,
        centre: impl Into<Point3<T>>,
        max_radius: T,
        accept: impl FnMut(&PointHit<T, P>) -> bool,
    ) -> Option<PointHit<T, P>> {
        let mut best = [PointHit {
            index: 0,
            distance_squared: T::NIL,
            offset: Vector3::zeros(),
            payload: *self.payloads.first()?,
        }];
        (self.k_nearest(centre, max_radius, &mut best, accept) == 1).then_some(best[0])
    }

    /// Like [`nearest`](Self::nearest), for as many points as `buffer` holds. It writes them
    /// nearest first and says how many there are.
    pub fn k_nearest(
        &self,
        centre: impl Into<Point3<T>>,
        max_radius: T,
        buffer: &mut [PointHit<T, P>],
        mut accept: impl FnMut(&PointHit<T, P>) -> bool,
    ) -> usize {
        let (centre, points) = (self.wrapped(centre), self.index.boxes());
        if buffer.is_empty() || self.is_empty() || Ball::new(centre, max_radius).is_none() {
            return 0;
        }
        let mut search = NearestSearch::new(&self.index, centre, buffer.len(), max_radius);
        let (mut best, mut reach) = (Shortlist::new(buffer, is_nearer), max_radius);
        while let Some(radius) = search.next_round(reach) {
            best.clear();
            let windowed = self.spans_half_a_period(radius);
            let round = self.for_each_image(centre, radius, |ball, claim| {
                let mut weigh = |at: usize| {
                    let hit = self.hit(&points, at, &ball.centre);
                    if !best.has_room_for(&hit) {
                        return Verdict::Beaten;
                    } else if claim.is_some_and(|claim| !claim.has(point_at(&points, at))) || !accept(&hit) {
                        return Verdict::Refused;
                    }
                    best.insert(hit);
                    best.last().inspect(|last| ball.shrink_to(last.offset.into()));
                    Verdict::Weighed
                };
                self.index.sections.iter().try_for_each(|section| search.offer(section, ball, windowed, &mut weigh))
            });
            match best.last() {
                Some(_) if round.is_continue() => break,
                Some(last) => {
                    reach = T::narrow_up(length(&widen3(last.offset)) * (1.0 + 16.0 * T::ROUNDOFF) + T::SMALLEST_NORMAL)
                }
                None => {}
            }
        }
        best.into_sorted().len()
    }
}

#[inline(always)]
fn is_nearer<T: Scalar, P>(a: &PointHit<T, P>, b: &PointHit<T, P>) -> bool {
    if a.distance_squared != b.distance_squared {
        return a.distance_squared < b.distance_squared;
    }
    // Squares that overflowed or vanished say nothing.
    let lost = !(T::SMALLEST_NORMAL..f64::INFINITY).contains(&a.distance_squared.widen());
    let distance = |hit: &PointHit<T, P>| if lost { length(&widen3(hit.offset)) } else { 0.0 };
    (distance(a), a.index) < (distance(b), b.index)
}
