//! However a flat surface is cut into triangles, a shape that lies on it or in it sees only the surface.
//! The judges are half-spaces, which have no edges.

use super::model::Model;
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::{Kind, Specimen};
use sweptgrid::nalgebra::{UnitQuaternion, convert};
use sweptgrid::{RigidBody, Scalar, Tolerances, closest_approach};

const TOLERANCE: f64 = 1e-4;

/// A shape that is much thicker than it will be sunk, or a mesh of a box.
pub(super) fn slider<T: Scalar>(random: &mut Random) -> RigidBody<T> {
    let up = RigidBody::half_space([T::zero(); 3], cast::<T>(Vec3::y()));
    loop {
        let kind = random.pick(&Kind::BOUNDED);
        let body = match random.below(8) {
            0 => Model::cube(1).exported(random).mapped(|vertex| vertex * 0.25).body(),
            1 => RigidBody::cuboid([T::zero(); 3], cast(Vec3::repeat(0.5))),
            _ => Specimen::new(random, kind, Vec3::zeros(), 0.4).body,
        };
        let body = if random.chance(0.2) { body.with_rotation(random.rotation::<T>()) } else { body };
        let low: f64 = closest_approach(&up, &body, T::zero()).unwrap().distance.into();
        if body.aabb().max().y.into() - low > 0.1 && wide(body.aabb().max() - body.aabb().min()).max() < 1.5 {
            return body.clone().with_position(body.position() - cast::<T>(Vec3::y() * low));
        }
    }
}

/// A floor at y = 0 that ends at x = 4, in two halves whose cuts don't match. What follows is a wall, a
/// ramp, or a way down. With the normal of that if it rises.
fn ground(random: &mut Random) -> (Model, Option<Vec3>) {
    let mut model = Model::default();
    for z in [-8.0, 0.0] {
        model.add_sheet(random.pick(&[1, 3, 4, 16]), [Vec3::new(-12.0, 0.0, z), Vec3::x() * 16.0, Vec3::z() * 8.0]);
    }
    let angle: f64 = random.pick(&[0.0, 0.05, 0.7, 1.0, -0.05, -1.0, -2.0])
        * std::f64::consts::FRAC_PI_2
        * random.pick(&[1.0, 0.75]);
    let onward = Vec3::new(angle.cos(), angle.sin(), 0.0);
    model.add_sheet(random.pick(&[1, 5, 16]), [Vec3::new(4.0, 0.0, -8.0), onward * 8.0, Vec3::z() * 16.0]);
    // A third face on the edge, which is out of sight.
    if angle >= 0.0 && random.chance(0.3) {
        model.add_sheet(2, [Vec3::new(4.0, 0.0, -8.0), -Vec3::y(), Vec3::z() * 16.0]);
    }
    (model.exported(random), (angle > 0.0).then(|| Vec3::new(-onward.y, onward.x, 0.0)))
}

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let ((model, ramp), sunk) = (ground(random), random.pick(&[5e-3, 5e-3, 1e-5, 0.0, -0.125]));
    let start = Vec3::new(random.range(-1.0, 2.0), -sunk, random.range(-1.0, 1.0));
    let start = if random.chance(0.5) { Vec3::new(start.x.round(), start.y, start.z.round()) } else { start };
    let (heading, rise) = (
        random.pick(&[0.0, 0.0, 0.3, -0.5]),
        if sunk < 0.0 { -0.25 } else { random.pick(&[0.0, 0.0, 0.0, 0.01, -0.01]) },
    );
    let mut velocity = Vec3::new(1.0, 0.0, heading) * random.pick(&[0.01, 1.0, 4.0]) + Vec3::y() * rise;
    // What sinks, or turns, stays on the floor.
    let spin =
        if random.chance(0.25) { random.pick(&[Vec3::y(), Vec3::z() * 0.1, Vec3::x() * 1e-5]) } else { Vec3::zeros() };
    if rise < 0.0 || spin != Vec3::zeros() {
        velocity.x = -velocity.x;
    }
    // In `f32` a turned scene is flat only within its roundings, which a slop is for.
    let turn =
        if size_of::<T>() == 8 && sunk != 0.0 && rise != 0.0 { random.rotation() } else { UnitQuaternion::identity() };
    let (turned, own_turn) = (|v: Vec3| cast::<T>(turn * v), turn.cast::<T>());
    let body = slider::<T>(random);
    let body =
        body.clone().with_rotation(own_turn * body.rotation()).with_position(turned(wide(body.position()) + start));
    let body = body.with_velocity(turned(velocity)).with_angular_velocity(turned(spin));
    let (mesh, tolerances) =
        (model.body::<T>().with_rotation(own_turn).fixed(), Tolerances::new().with_tolerance(TOLERANCE).unwrap());

    let planes = [Some(Vec3::y()), ramp]
        .into_iter()
        .flatten()
        .map(|up| RigidBody::half_space(turned(Vec3::x() * 4.0), turned(up)));
    let planes: Vec<_> = planes.collect();
    let events: Vec<_> = planes
        .iter()
        .filter_map(|plane| Some((plane, tolerances.time_of_impact(plane, &body, T::one()).unwrap()?)))
        .collect();
    let event = tolerances.time_of_impact(&mesh, &body, T::one()).unwrap();
    let story = || {
        format!("{event:?} for {:?}, with {body:?} sunk {sunk} before {ramp:?}", events.first().map(|first| first.1))
    };
    let depth = |plane, time: f64| -> f64 {
        -tolerances.closest_approach(plane, &body, convert(time)).unwrap().distance.into()
    };
    // The half-space of a ramp goes on under the floor, where a slanted tip may reach it first.
    let is_short_of_ramp = |plane: &RigidBody<T>| {
        let Some(up) = ramp.filter(|_| *plane != planes[0]) else { return false };
        let corners = [[0.0, -99.0], [0.0, 99.0], [99.0, 0.0]];
        let [a, b, c] = corners.map(|[along, z]| turned(Vec3::new(4.0 + up.y * along, -up.x * along, z)));
        let touch = tolerances.time_of_impact(&RigidBody::triangle(a, b, c), &body, T::one()).unwrap();
        touch.is_none_or(|touch| event.is_some_and(|event| event.time <= touch.time + 1e-4))
    };
    let until = event.map_or(1.0, |event| event.time);
    assert!(
        planes.iter().all(|plane| depth(plane, until) <= sunk.max(0.0) + 3.0 * TOLERANCE || is_short_of_ramp(plane)),
        "too deep: {}",
        story()
    );
    if let Some((_, right)) = events.first().filter(|(plane, _)| spin == Vec3::zeros() && **plane == planes[0]) {
        assert!(event.is_some_and(|event| (event.time - right.time).abs() < 1e-5), "{}", story());
    }
    if let Some(event) = event {
        let is_it = |plane: &&RigidBody<T>| {
            wide(closest_approach(*plane, &body, T::zero()).unwrap().normal() - event.normal).norm() < 5e-3
        };
        let plane = planes.iter().find(is_it).unwrap_or_else(|| panic!("a false normal: {}", story()));
        assert!(depth(plane, until) >= -2.0 * TOLERANCE, "too soon: {}", story());
        let is_flush = sunk.abs() < TOLERANCE && spin != Vec3::zeros();
        assert!(
            events.iter().any(|(met, _)| *met == plane) || is_flush || depth(plane, 1.0) > sunk + 0.5 * TOLERANCE,
            "no such impact: {}",
            story()
        );
    }
}
