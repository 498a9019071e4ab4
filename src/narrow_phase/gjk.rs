//! The distance between two bounded cores, by the method of Gilbert, Johnson and Keerthi.

use super::point_distance::{from_segment, from_triangle};
use crate::geometry::Collider;
use crate::support::math::Vec3;
use smallvec::SmallVec;

/// The point nearest the origin of the set of differences `b - a`, for cores of about unit size.
pub(super) fn between_cores(a: &Collider, b: &Collider) -> Vec3 {
    let mut closest = b.origin() - a.origin();
    let mut simplex = SmallVec::<[Vec3; 3]>::from_slice(&[closest]);
    // Polytopes end in a few steps; the limit only stops a cycle that rounding might make.
    for _ in 0..64 {
        let (point, squared) = (b.support(&-closest) - a.support(&closest), closest.norm_squared());
        // It ends within a rounding of the origin, or when no point is nearer by more than a rounding.
        if squared <= 1e-30 {
            return Vec3::zeros();
        } else if squared - closest.dot(&point) <= 1e-14 * squared {
            break;
        }
        let origin = Vec3::zeros();
        let (offset, kept): (Vec3, &[Vec3]) = match *simplex {
            [p] => (from_segment(&p, &point, &origin), &[p]),
            [p, q] => (from_triangle(&[p, q, point], &origin), &[p, q]),
            [p, q, r, ..] if closest.dot(&point) <= 0.0 && encloses_origin([p, q, r, point]) => return origin,
            [p, q, r, ..] => {
                let faces = [[p, q], [q, r], [r, p]].map(|[p, q]| (from_triangle(&[p, q, point], &origin), [p, q]));
                let nearer = |best: usize, k: usize| {
                    if faces[k].0.norm_squared() < faces[best].0.norm_squared() { k } else { best }
                };
                let (offset, edge) = faces[(1..3).fold(0, nearer)];
                (offset, &{ edge })
            }
            [] => break,
        };
        if offset.norm_squared() >= squared {
            break;
        }
        closest = -offset;
        simplex = kept.iter().copied().chain([point]).collect();
    }
    closest
}

fn encloses_origin([a, b, c, d]: [Vec3; 4]) -> bool {
    let volumes = [b.dot(&c.cross(&d)), -a.dot(&c.cross(&d)), a.dot(&b.cross(&d)), -a.dot(&b.cross(&c))];
    volumes.iter().sum::<f64>().abs() > 1e-14
        && (volumes.iter().all(|&v| v >= 0.0) || volumes.iter().all(|&v| v <= 0.0))
}
