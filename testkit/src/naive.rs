//! A stepper that tries all pairs and all images at every event, with the textbook formulas.

use crate::random::Vec3;
use sweptgrid::{RigidBody, Shape};

/// The first `count` collisions, as time and pair, of spheres among still half-spaces. A `side`
/// of zero is open space.
pub fn collisions(bodies: &[RigidBody<f64>], side: f64, gravity: Vec3, count: usize) -> Vec<(f64, (usize, usize))> {
    let (mut bodies, mut time, mut log) = (bodies.to_vec(), 0.0, Vec::new());
    let reach = if side > 0.0 { 2 } else { 0 };
    let images: Vec<_> = (-reach..=reach)
        .flat_map(|x| {
            (-reach..=reach)
                .flat_map(move |y| (-reach..=reach).map(move |z| Vec3::new(x.into(), y.into(), z.into()) * side))
        })
        .collect();
    while log.len() < count && time < 1e4 {
        // No flight is so long that a farther image could matter.
        let fastest = bodies.iter().map(|body| body.velocity().norm()).fold(0.0, f64::max);
        let (mut delay, mut next) = (if side > 0.0 { 0.2 * side / fastest } else { 1e4 }, None);
        for (i, j) in crate::brute::pairs_where(bodies.len(), |_, _| true) {
            for image in &images {
                let (r, v) =
                    (bodies[j].position() + image - bodies[i].position(), bodies[j].velocity() - bodies[i].velocity());
                let found = match (bodies[i].shape(), bodies[j].shape()) {
                    (Shape::Sphere { radius: first, .. }, Shape::Sphere { radius: second, .. }) => {
                        let discriminant = r.dot(&v).powi(2) - v.dot(&v) * (r.dot(&r) - (first + second).powi(2));
                        let root = (-r.dot(&v) - discriminant.sqrt()) / v.dot(&v);
                        (r.dot(&v) < 0.0 && discriminant > 0.0).then(|| (root, (r + v * root).normalize()))
                    }
                    (Shape::HalfSpace { normal, .. }, Shape::Sphere { radius, .. }) => {
                        let (gap, rate, pull) = (normal.dot(&r) - radius, normal.dot(&v), normal.dot(&gravity));
                        let root = if pull == 0.0 {
                            -gap / rate
                        } else {
                            (-rate - (rate * rate - 2.0 * pull * gap).sqrt()) / pull
                        };
                        (root > 1e-12 && rate + pull * root < 0.0).then_some((root, *normal))
                    }
                    _ => None,
                };
                if let Some((root, normal)) = found.filter(|(root, _)| *root < delay) {
                    (delay, next) = (root, Some((i, j, normal)));
                }
            }
        }
        time += delay;
        for body in bodies.iter_mut().filter(|body| !body.is_fixed()) {
            let position = body.position() + (body.velocity() + gravity * (0.5 * delay)) * delay;
            body.set_position(position.map(|x| if side > 0.0 { x.rem_euclid(side) } else { x }));
            body.set_velocity(body.velocity() + gravity * delay);
        }
        if let Some((i, j, normal)) = next {
            let lightness = [i, j].map(|k| if bodies[k].is_fixed() { 0.0 } else { 1.0 / bodies[k].mass() });
            let restitution = bodies[i].restitution().min(bodies[j].restitution());
            let impulse = normal * (1.0 + restitution) * normal.dot(&(bodies[i].velocity() - bodies[j].velocity()))
                / (lightness[0] + lightness[1]);
            for (k, change) in [(i, -impulse * lightness[0]), (j, impulse * lightness[1])] {
                let velocity = bodies[k].velocity() + change;
                bodies[k].set_velocity(velocity);
            }
            log.push((time, (i, j)));
        }
    }
    log
}
