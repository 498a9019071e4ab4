//! A shape that starts a little way into a mesh with ridges and valleys, and goes any way.

use super::model::{Model, pieces};
use super::sliding::slider;
use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::nalgebra::{Matrix3, convert};
use sweptgrid::{ConvexHull, RigidBody, Scalar, Tolerances, closest_approach};

const SUNK: f64 = 2e-3;
const TOLERANCE: f64 = 1e-4;

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    let (is_convex, tolerances) = (random.chance(0.5), Tolerances::new().with_tolerance(TOLERANCE).unwrap());
    let model = if is_convex {
        // Sheared by eighths, so that its faces stay exactly flat.
        let shear = Matrix3::identity() + Matrix3::from_fn(|_, _| random.pick(&[-0.25, 0.0, 0.125, 0.25]));
        Model::cube(random.pick(&[1, 2, 4])).mapped(|vertex| shear * vertex)
    } else {
        let (mut model, height) = (Model::default(), random.pick(&[1e-3, 0.03, 0.3]));
        model.add_sheet(random.pick(&[4, 12]), [Vec3::new(-2.0, 0.0, -2.0), Vec3::x() * 4.0, Vec3::z() * 4.0]);
        model.vertices.iter_mut().for_each(|vertex| vertex.y = random.range(-height, height));
        model
    };
    let (mesh, away) =
        (model.clone().exported(random).body::<T>(), if is_convex { random.direction() } else { Vec3::y() });
    let body = slider::<T>(random).translated(cast::<T>(away * 5.0 + random.point(-0.5, 0.5)));
    let Some(landing) =
        tolerances.time_of_impact(&mesh, &body.clone().with_velocity(cast::<T>(away * -9.0)), T::one()).unwrap()
    else {
        return;
    };
    let up = wide(landing.normal);
    // A surface has no inside, so what is no thicker than it is sunk is on neither side.
    let height = |up: Vec3| -> f64 {
        closest_approach(&RigidBody::half_space([T::zero(); 3], cast::<T>(up)), &body, T::zero())
            .unwrap()
            .distance
            .into()
    };
    if -height(up) - height(-up) < 0.05 {
        return;
    }
    let body = body.clone().with_position(body.position() + cast::<T>(away * -9.0 * landing.time - up * SUNK));
    let velocity = random.direction().cross(&up) + up * random.pick(&[-0.1, -1e-3, 1e-3, 0.1]);
    let spin = random.direction() * random.pick(&[0.0, 0.0, 0.01, 1.0]);
    let body =
        body.with_velocity(cast::<T>(velocity * random.pick(&[0.01, 0.5]))).with_angular_velocity(cast::<T>(spin));

    let event = tolerances.time_of_impact(&mesh, &body, T::one()).unwrap();
    let until = event.map_or(1.0, |event| event.time);
    let depth = |of: &RigidBody<T>, time: f64| -> f64 {
        -tolerances.closest_approach(of, &body, convert(time)).unwrap().distance.into()
    };
    let story = |judge: &dyn std::fmt::Debug| format!("{event:?} for {judge:?}, with {body:?}");
    if is_convex {
        let points: Vec<[T; 3]> = model.vertices.iter().map(|&vertex| cast::<T>(vertex).into()).collect();
        let solid = RigidBody::convex([T::zero(); 3], &ConvexHull::new(&points).unwrap());
        let right = tolerances.time_of_impact(&solid, &body, T::one()).unwrap();
        assert!(depth(&solid, until) <= 2.0 * SUNK, "too deep: {}", story(&right));
        // It is no hit to leave a surface, or to slide off it.
        let is_leaving = spin == Vec3::zeros() && velocity.dot(&up) > 0.05 && right.is_none();
        assert!(!is_leaving || event.is_none(), "a false hit: {}", story(&right));
    } else {
        let deepest = pieces(&mesh).iter().map(|triangle| depth(triangle, until)).fold(0.0, f64::max);
        assert!(deepest <= 3.0 * SUNK, "too deep: {}", story(&deepest));
        assert!(event.is_none_or(|event| event.normal.y.into() > 0.3), "a false normal: {}", story(&up));
    }
}
