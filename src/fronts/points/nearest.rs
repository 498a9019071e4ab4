//! The points nearest a place.

use super::near::PointHit;
use super::point_grid::PointGrid;
use crate::geometry::{Scalar, widen3};
use crate::spatial::probe::Ball;
use crate::support::math::length;
use crate::support::simd::set_lanes;
use core::ops::ControlFlow::Continue;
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
        let (centre, points, wanted, mut len) = (self.wrapped(centre), self.index.boxes(), buffer.len(), 0);
        if wanted == 0 || self.is_empty() || Ball::new(centre, max_radius).is_none() {
            return 0;
        }
        for radius in self.index.radii(centre, wanted, max_radius) {
            len = 0;
            let _ = self.for_each_image(centre, radius, |ball| {
                self.search(ball, 0, true, |block, mask| {
                    for lane in set_lanes(mask) {
                        let hit = self.hit(&points, block + lane, &ball.centre);
                        if (len < wanted || is_nearer(&hit, &buffer[len - 1])) && accept(&hit) {
                            len = wanted.min(len + 1);
                            let mut at = len - 1;
                            while at > 0 && is_nearer(&hit, &buffer[at - 1]) {
                                buffer[at] = buffer[at - 1];
                                at -= 1;
                            }
                            buffer[at] = hit;
                        }
                    }
                    if len == wanted {
                        ball.shrink_to(buffer[len - 1].offset.into());
                    }
                    Continue(())
                })
            });
            if len == wanted {
                break;
            }
        }
        len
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
