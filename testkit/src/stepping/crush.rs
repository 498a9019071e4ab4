//! Whether a sphere has no room left.

use super::{Placed, Space};
use crate::random::Vec3;
use std::collections::BTreeMap;
use sweptgrid::Scalar;

/// Gaps under this are contacts. A crushed sphere of about unit size flies a twentieth of it.
const CONTACT: f64 = 2e-3;
/// Unit normals oppose each other if a weighted mean of them is shorter than this.
const OPPOSED: f64 = 0.1;

/// This sphere and those that touch it, directly or through others, if they reach round to their own
/// images or are held by obstacles on opposing sides.
pub fn confined_chain<T: Scalar>(space: &Space, bodies: &[Option<Placed<T>>], sphere: usize) -> Option<Vec<usize>> {
    // The chain's spheres, each with its unwrapped offset from the first.
    let (mut chain, mut pending, mut normals) = (BTreeMap::from([(sphere, Vec3::zeros())]), vec![sphere], Vec::new());
    while let Some(at) = pending.pop() {
        let link = bodies[at].as_ref().expect("the sphere exists");
        let others = bodies.iter().enumerate().filter_map(|(index, other)| Some((index, other.as_ref()?)));
        for (index, other) in others.filter(|&(index, other)| index != at && other.blocks(link)) {
            let gap = |offset| link.gap(other, offset).expect("a link is a sphere");
            for offset in space.offsets(link, other, CONTACT).filter(|&offset| gap(offset) < CONTACT) {
                if other.is_dynamic() {
                    let reached = chain[&at] + offset;
                    let known = chain.entry(index).or_insert_with(|| {
                        pending.push(index);
                        reached
                    });
                    if (*known - reached).norm() > CONTACT {
                        return Some(chain.into_keys().collect());
                    }
                } else {
                    let slope = |a, _| gap(offset + Vec3::ith(a, 1e-7)) - gap(offset - Vec3::ith(a, 1e-7));
                    // A point on a sheet has no slope, and may be held from either side.
                    normals.push(Vec3::from_fn(slope).try_normalize(1e-12).unwrap_or_default());
                }
            }
        }
    }
    (normals.len() >= 2 && shortest_mean(&normals) < OPPOSED).then(|| chain.into_keys().collect())
}

/// The distance from the origin to the convex hull, from above, by Gilbert's iteration.
fn shortest_mean(points: &[Vec3]) -> f64 {
    let step = |mean: Vec3, _| {
        let farthest = points.iter().min_by(|a, b| a.dot(&mean).total_cmp(&b.dot(&mean))).expect("there are points");
        let towards = farthest - mean;
        mean + towards * (-mean.dot(&towards) / towards.norm_squared().max(1e-30)).clamp(0.0, 1.0)
    };
    (0..1000).fold(points[0], step).norm()
}
