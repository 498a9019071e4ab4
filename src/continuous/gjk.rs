//! The distance between two bounded solids, by the method of Gilbert, Johnson and Keerthi.

use super::nearest::{Nearest, from_segment, from_triangle, nearest};
use crate::geometry::Solid;
use crate::support::math::{Vec3, direction, length, unit_scale};
use smallvec::SmallVec;

/// The gap between any two solids but two half-spaces, with the normal from `a` to `b`. For two
/// cuboids, capsules or triangles whose cores cross, the gap is only known not to be positive.
pub(crate) fn separation(a: &Solid, b: &Solid, velocity_of_b: &Vec3) -> Nearest {
    match (a, b) {
        (_, Solid::Ball { centre, radius }) => {
            let scale = unit_scale(a.magnitude_from(centre));
            let found = nearest(&a.relative_to(centre, scale), &Vec3::zeros(), velocity_of_b);
            Nearest { distance: found.distance / scale - radius, ..found }
        }
        (Solid::HalfSpace { point, normal }, _) => Nearest {
            distance: normal.dot(&(b.relative_to(point, 1.0).support(&-normal))) - b.rounding(),
            normal: *normal,
        },
        (Solid::Ball { .. }, _) | (_, Solid::HalfSpace { .. }) => {
            let found = separation(b, a, &-velocity_of_b);
            Nearest { normal: -found.normal, ..found }
        }
        _ => {
            let origin = a.anchor();
            let scale = unit_scale(a.magnitude_from(&origin) + b.magnitude_from(&origin));
            let offset = between_cores(&a.relative_to(&origin, scale), &b.relative_to(&origin, scale));
            Nearest {
                distance: length(&offset) / scale - a.rounding() - b.rounding(),
                normal: direction(&offset).unwrap_or_default(),
            }
        }
    }
}

/// The point nearest the origin of the set of differences `b - a`, for solids of about unit size.
fn between_cores(a: &Solid, b: &Solid) -> Vec3 {
    let mut closest = b.anchor() - a.anchor();
    let mut simplex = SmallVec::<[Vec3; 3]>::from_slice(&[closest]);
    for _ in 0..64 {
        let (point, squared) = (b.support(&-closest) - a.support(&closest), closest.norm_squared());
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
