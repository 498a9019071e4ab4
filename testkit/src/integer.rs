//! A ray against a polytope in exact arithmetic, for small integer coordinates.

use crate::polytope::{Feature, Polytope};
use crate::random::Vec3;

type Whole = [i128; 3];

fn whole(vector: Vec3) -> Whole {
    assert!(vector.iter().all(|x| x.fract() == 0.0 && x.abs() <= 1e4), "{vector:?} is not small and whole");
    vector.map(|x| x as i128).into()
}

fn dot(a: Whole, b: Whole) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn determinant([a, b, c]: [Whole; 3]) -> i128 {
    dot(a, [b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]])
}

/// The multiples of independent `spans` that add up to `target`, over one positive denominator.
fn solve(spans: &[Whole], target: Whole) -> Option<(Whole, i128)> {
    let column = |vector| [0, 1, 2].map(|i| spans.get(i).map_or(0, |&span| dot(span, vector)));
    let gram = [0, 1, 2].map(|j| spans.get(j).map_or([0, 1, 2].map(|i| i128::from(i == j)), |&span| column(span)));
    let denominator = determinant(gram);
    let shares = [0, 1, 2].map(|k| determinant([0, 1, 2].map(|j| if j == k { column(target) } else { gram[j] })));
    let reached = |axis: usize| spans.iter().zip(shares).map(|(span, share)| span[axis] * share).sum::<i128>();
    (denominator > 0 && (0..3).all(|axis| reached(axis) == target[axis] * denominator)).then_some((shares, denominator))
}

/// When the ray is in the feature: at one time alone, or at time 0 if there is no `direction`.
fn meeting(feature: &Feature, origin: Vec3, direction: Option<Vec3>) -> Option<f64> {
    let own = feature.spans().len();
    let spans: Vec<_> = feature.spans().iter().copied().chain(direction.map(|way| -way)).map(whole).collect();
    let (shares, one) = solve(Some(&spans).filter(|spans| spans.len() <= 3)?, whole(origin - feature.corner))?;
    let time = direction.map_or(0, |_| shares[own]);
    let inside = shares[..own].iter().all(|share| (0..=one).contains(share))
        && feature.triangle.is_none_or(|first| shares[first] + shares[first + 1] <= one);
    (inside && time >= 0).then(|| time as f64 / one as f64)
}

/// When the ray first touches the polytope. Whether it does is exact, and the time is rounded once.
///
/// The first point is the origin, or else one where the ray crosses a feature and doesn't run in it.
pub fn first_touch(polytope: &Polytope, origin: Vec3, direction: Vec3) -> Option<f64> {
    let meetings = |feature| [None, Some(direction)].map(|direction| meeting(feature, origin, direction));
    polytope.0.iter().flat_map(meetings).flatten().reduce(f64::min)
}
