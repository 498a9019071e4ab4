//! The brute-force oracle: every pair, tested by the definition.

use crate::random::wide;
use sweptgrid::{Aabb, Bounded, Pair, Scalar, Shape, swept_overlap};

pub type Pairs = Vec<(usize, usize)>;

fn is_half_space<T: Scalar>(body: &impl Bounded<T>) -> bool {
    body.as_rigid_body().is_some_and(|body| matches!(body.shape(), Shape::HalfSpace { .. }))
}

pub fn may_meet<T: Scalar>(a: &impl Bounded<T>, b: &impl Bounded<T>) -> bool {
    let (f, g) = (a.filter(), b.filter());
    let layers = f.layers() & g.meets() != 0 && g.layers() & f.meets() != 0;
    let one_owner = f.owner().is_some() && f.owner() == g.owner();
    layers && !(one_owner || (a.is_fixed() && b.is_fixed()) || (is_half_space(a) && is_half_space(b)))
}

pub fn boxes_overlap<T: Scalar>(a: &Aabb<T>, b: &Aabb<T>) -> bool {
    (0..3).all(|axis| a.min()[axis] <= b.max()[axis] && b.min()[axis] <= a.max()[axis])
}

/// Whether the bodies' boxes overlap now, or a box reaches a half-space.
pub fn overlap<T: Scalar, B: Bounded<T>>(a: &B, b: &B) -> bool {
    let reaches = |plane: &B, aabb: Aabb<T>| {
        let plane = plane.as_rigid_body().expect("a half-space is a rigid body");
        swept_overlap(&plane.clone().with_margin(T::zero()), &aabb, T::zero())
    };
    match (is_half_space(a), is_half_space(b)) {
        (true, _) => reaches(a, b.aabb()),
        (_, true) => reaches(b, a.aabb()),
        _ => boxes_overlap(&a.aabb(), &b.aabb()),
    }
}

/// Every `i < j` that passes, in order.
pub fn pairs_where(len: usize, mut passes: impl FnMut(usize, usize) -> bool) -> Pairs {
    (0..len).flat_map(|i| (i + 1..len).map(move |j| (i, j))).filter(|&(i, j)| passes(i, j)).collect()
}

/// What `populate` promises.
pub fn pairs<T: Scalar, B: Bounded<T>>(bodies: &[B]) -> Pairs {
    let boxes: Vec<_> = bodies.iter().map(Bounded::aabb).collect();
    pairs_where(bodies.len(), |i, j| {
        boxes_overlap(&boxes[i], &boxes[j]) && may_meet(&bodies[i], &bodies[j]) && overlap(&bodies[i], &bodies[j])
    })
}

/// What `populate_swept` promises.
pub fn swept_pairs<T: Scalar, B: Bounded<T>>(bodies: &[B], dt: T) -> Pairs {
    pairs_where(bodies.len(), |i, j| may_meet(&bodies[i], &bodies[j]) && swept_overlap(&bodies[i], &bodies[j], dt))
}

/// The distance from a point to a box.
pub fn distance<T: Scalar>(point: [T; 3], aabb: &Aabb<T>) -> f64 {
    let offset = wide(point).sup(&wide(aabb.min())).inf(&wide(aabb.max())) - wide(point);
    offset.x.hypot(offset.y).hypot(offset.z)
}

/// In order, with any duplicates kept, for comparing with the oracle.
pub fn sorted(pairs: &[Pair]) -> Pairs {
    let mut pairs: Pairs = pairs.iter().map(|pair| pair.indices()).collect();
    pairs.sort_unstable();
    pairs
}

/// Like `assert_eq!` on sorted lists, with a short message.
#[track_caller]
pub fn assert_same<E: Ord + std::fmt::Debug>(found: &[E], expected: &[E], context: impl std::fmt::Debug) {
    let missing = expected.iter().find(|element| found.binary_search(element).is_err());
    let extra = found.iter().find(|element| expected.binary_search(element).is_err());
    assert!(
        found == expected,
        "{context:?}: found {} of {}, missing {missing:?}, extra {extra:?}",
        found.len(),
        expected.len()
    );
}
