//! A hull's vertices, against the cloud that it was made from.

use crate::gap::Gap;
use crate::outline::Outline;
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::cloud;
use sweptgrid::{ConvexHull, Scalar};

/// A few cells of the grid that points are judged on, as a share of the cloud's size.
const GRID: f64 = 8.0 / (1u64 << 40) as f64;

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let (size, is_whole) = (random.pick(&[1.0, 1e-6, 1e6]), random.chance(0.3));
    let drawn: Vec<_> = if is_whole {
        // Whole multiples of up to three vectors are exactly in line or in plane, or clearly not.
        let spans = [0; 3].map(|_| random.point(-2.5, 2.5).map(f64::round) * random.pick(&[0.0, 1.0, 1.0, 1.0]));
        let count = random.pick(&[3, 10, 60]);
        (0..count).map(|_| spans.iter().map(|span| span * random.below(4) as f64).sum()).collect()
    } else {
        (0..random.pick(&[1, 1, 12])).flat_map(|_| cloud(random, size)).collect()
    };
    let given: Vec<[T; 3]> = drawn.iter().map(|&point| cast::<T>(point).into()).collect();
    let hull = ConvexHull::new(&given).unwrap();
    let points = Outline::of(given.iter().map(|&point| wide(point)).collect());
    let vertices: Vec<_> = hull.vertices().iter().map(|&vertex| wide(vertex)).collect();
    let mut rest = points.points.iter();
    assert!(vertices.iter().all(|vertex| rest.any(|point| point == vertex)), "out of order: {hull:?} of {given:?}");

    let noise = 8.0 * f64::EPSILON * points.reach();
    let slack = GRID * points.size() + 4.0 * noise;
    let is_outside = |outline: &Outline, point: Vec3, level: f64| {
        let support = |way| outline.support(way) - point;
        Gap::measure(&support, 0.0, Vec3::x(), noise, &|gap| gap.is_above(level).is_some()).is_above(level)
    };
    let whole = Outline::of(vertices.clone());
    for &point in points.points.iter().filter(|point| !vertices.contains(point)) {
        assert_ne!(is_outside(&whole, point, slack), Some(true), "{point:?} is lost: {hull:?} of {given:?}");
    }
    for at in (0..vertices.len()).filter(|_| vertices.len() > 1) {
        let mut others = whole.clone();
        let (vertex, least) = (others.points.swap_remove(at), if is_whole { 1e-6 } else { -slack });
        let is_extreme = !others.points.contains(&vertex) && is_outside(&others, vertex, least) != Some(false);
        assert!(is_extreme, "{vertex:?} is no vertex: {hull:?} of {given:?}");
    }
}
