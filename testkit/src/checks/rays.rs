//! Rays at one body, aimed where a cast is hardest: at edges and corners, and along faces.

use super::casts::{self, Shot};
use super::{epsilon, nearest};
use crate::bodies::{half_space, shape};
use crate::distance::{BOUND, core, point_of};
use crate::integer::first_touch;
use crate::polytope::{Polytope, box_corners};
use crate::random::{Random, Vec3, cast, wide};
use std::fmt::Debug;
use std::slice::from_ref;
use sweptgrid::nalgebra::{UnitQuaternion, convert};
use sweptgrid::{Aabb, Bounded, RigidBody, Scalar, SpatialHashGrid};

/// Judges the shot, and the body's nearest point to its origin. Returns the time of the hit.
pub fn judge_alone<T: Scalar, B: Bounded<T> + Debug + Sync>(body: &B, shot: &Shot<T>) -> Option<T> {
    let (bodies, mut grid) = (from_ref(body), SpatialHashGrid::default());
    grid.populate(bodies).unwrap();
    let query = grid.query(bodies);
    casts::judge(&query, &[0], bodies, shot);
    nearest::judge(&query, &[0], bodies, (shot.origin, convert(f64::INFINITY)));
    query.first_hit(&shot.ray()).map(|hit| hit.time)
}

/// A ray or a sphere cast at any shape or a plain box, from up to 1e9 sizes away.
#[inline(never)]
pub fn aimed<T: Scalar>(random: &mut Random) {
    let (kind, size) = (random.below(6), random.pick(&[1.0, 1.0, 1e-6, 1e6]));
    let place = random.direction() * size * random.pick(&[0.0, 0.0, 10.0, 1e6]);
    let body = match kind {
        4 => half_space::<T>(random, place),
        5 => shape(random, 1, place, size).with_rotation(UnitQuaternion::identity()),
        _ => shape(random, kind, place, size),
    };
    let radius = size * random.pick(&[0.0, 0.0, 0.0, 1e-6, 0.3, 1e3]);
    let miss = random.direction() * (size * random.pick(&[0.0, 0.0, 1e-12, 1e-6, 0.3]) + radius);
    let (corners, inner) = (core(&body).0, point_of(random, &body));
    let middle = corners.iter().sum::<Vec3>() / corners.len() as f64;
    let target = inner.lerp(&middle, random.pick(&[0.0, 0.0, 1e-9, 0.5])) + miss;
    let along = (inner - point_of(random, &body)).try_normalize(0.0).unwrap_or_else(Vec3::x);
    let shallow = along + random.direction() * random.log_range(1e-16, 1e-1);
    let headings = [random.direction(), random.direction(), Vec3::ith(random.below(3), -1.0), along, shallow];
    let farthest = random.pick(&[10.0, 10.0, 1e9]);
    let (distance, time) = ((size + radius) * random.log_range(1e-2, farthest), random.log_range(1e-3, 1e3));
    let direction = cast::<T>(random.pick(&headings) * distance / time);
    let shot = Shot {
        origin: cast(wide(body.position()) + target - wide(direction) * time),
        direction,
        radius: convert(radius),
        max_time: convert(time * random.pick(&[f64::INFINITY, f64::INFINITY, 2.0, 1.0, 0.7])),
    };
    if kind == 5 {
        judge_alone(&body.aabb(), &shot);
    } else {
        judge_alone(&body, &shot);
    }
}

fn whole_point(random: &mut Random, most: usize) -> Vec3 {
    Vec3::from_fn(|_, _| random.below(2 * most + 1) as f64 - most as f64)
}

/// Small whole coordinates, where touching is decided exactly and is a hit. The ray and the shape
/// are mostly drawn from one plane's lattice, so it runs in faces, along edges and through corners.
#[inline(never)]
pub fn on_a_lattice<T: Scalar>(random: &mut Random) {
    let (kind, base, axis) = (random.below(8), whole_point(random, 4), random.below(3));
    let is_box = kind < 2;
    let [u, v] = if is_box || random.chance(0.4) {
        [1, 2].map(|next| Vec3::ith((axis + next) % 3, 1.0))
    } else {
        [0; 2].map(|_| whole_point(random, 2))
    };
    let in_plane = |random: &mut Random, most| {
        let steps = whole_point(random, most);
        u * steps.x + v * steps.y
    };
    let [a, b, c] = [0; 3].map(|_| base + in_plane(random, 4));
    let half = (in_plane(random, 3) + Vec3::ith(axis, random.pick(&[0.0, 0.0, 1.0]))).abs();
    let corners = match kind {
        0 | 1 => box_corners(a - half, a + half),
        2 => vec![a, b],
        3 => vec![a; 1 + random.below(2)],
        // No area: three points of a line, or two that coincide.
        4 => vec![a, b, a + (b - a) * random.pick(&[-1.0, 0.0, 1.0, 2.0])],
        _ => vec![a, b, c],
    };
    let (corner, edge) = (random.pick(&corners), random.pick(&corners) - random.pick(&corners));
    let (directions, targets) = (
        [in_plane(random, 5), in_plane(random, 2), edge, whole_point(random, 4)],
        [corner, corner, base + in_plane(random, 3), corner + whole_point(random, 1)],
    );
    let direction = Some(random.pick(&directions)).filter(|way| *way != Vec3::zeros()).unwrap_or_else(Vec3::x);
    let origin = random.pick(&targets) - direction * random.pick(&[-1.0, 0.0, 1.0, 1.0, 2.0, 3.0]);
    let direction = direction * random.pick(&[1.0, 1.0, 3.0]);

    let max_time = convert(f64::INFINITY);
    let shoot = |origin: Vec3, radius: f64| {
        let shot = Shot { origin: cast::<T>(origin), direction: cast(direction), radius: convert(radius), max_time };
        match corners.iter().map(|&corner| cast::<T>(corner)).collect::<Vec<_>>()[..] {
            [a] => judge_alone(&RigidBody::sphere(a, T::zero()), &shot),
            [a, b] => judge_alone(&RigidBody::capsule(a, b, T::zero()), &shot),
            [a, b, c] => judge_alone(&RigidBody::triangle(a, b, c), &shot),
            [max, .., min] if kind == 0 => judge_alone(&Aabb::new(min, max), &shot),
            _ => judge_alone(&RigidBody::cuboid(cast::<T>(a), cast(half)), &shot),
        }
    };
    // A ball beside the ray grazes exactly too, and is held to the error bound.
    shoot(origin + Vec3::ith(random.below(3), random.pick(&[-1.0, 1.0])), 1.0);
    let found = shoot(origin, 0.0);
    let expected = first_touch(&Polytope::new(&corners), origin, direction);
    let extent = corners.iter().map(|corner| (corner - origin).norm()).fold(0.0, f64::max);
    let agrees = match (found, expected) {
        (Some(found), Some(time)) => {
            (found.into() - time).abs() <= epsilon::<T>() * time + 4.0 * BOUND * extent / direction.norm()
        }
        _ => found.is_none() && expected.is_none(),
    };
    assert!(agrees, "{found:?} for {expected:?}: from {origin:?} along {direction:?} at kind {kind}, {corners:?}");
}
