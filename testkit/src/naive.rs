//! A stepper that tries all pairs and all images at every event, with the textbook formulas.

use crate::random::Vec3;
use sweptgrid::{RigidBody, Shape};

/// Spheres among still half-spaces, which come first. A sphere that is still on a level floor lies there.
pub struct Naive {
    pub bodies: Vec<RigidBody<f64>>,
    /// Zero for open space.
    pub side: f64,
    pub gravity: Vec3,
    pub growth_rate: f64,
    pub time: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Collision {
    pub time: f64,
    pub pair: (usize, usize),
    /// On the second.
    pub impulse: Vec3,
    /// Afterwards.
    pub spins: [Vec3; 2],
}

/// The first time up to `end` at which `gap` goes down through zero, from small steps and bisection.
fn first_root(gap: impl Fn(f64) -> f64, end: f64) -> Option<f64> {
    let step = 2e-4;
    let mut before = (0..(end / step) as u32 + 1)
        .map(|k| f64::from(k) * step)
        .find(|&time| gap(time + step) < gap(time).min(0.0))?;
    let mut after = before + step;
    for _ in 0..60 {
        let middle = 0.5 * (before + after);
        *if gap(middle) < 0.0 { &mut after } else { &mut before } = middle;
    }
    Some(after)
}

impl Naive {
    /// At time 0.
    fn first_radius(&self, body: usize) -> f64 {
        if let Shape::Sphere { radius, .. } = *self.bodies[body].shape() { radius } else { 0.0 }
    }

    fn radius(&self, body: usize) -> f64 {
        self.first_radius(body) * (1.0 + self.growth_rate * self.time)
    }

    fn acceleration(&self, at: usize) -> Vec3 {
        let body = &self.bodies[at];
        let lies = body.velocity() == Vec3::zeros() && body.position().y == self.radius(at);
        if body.is_fixed() || lies { Vec3::zeros() } else { self.gravity }
    }

    /// When they next collide, and along which normal.
    fn meeting(&self, i: usize, j: usize, image: &Vec3, end: f64) -> Option<(f64, Vec3)> {
        let (r, v) = (
            self.bodies[j].position() + image - self.bodies[i].position(),
            self.bodies[j].velocity() - self.bodies[i].velocity(),
        );
        let (pull, distance) = (self.acceleration(j) - self.acceleration(i), self.radius(i) + self.radius(j));
        let growth = (self.first_radius(i) + self.first_radius(j)) * self.growth_rate;
        let offset = |time: f64| r + v * time + pull * (0.5 * time * time);
        match (self.bodies[i].shape(), self.bodies[j].shape()) {
            (Shape::Sphere { .. }, Shape::Sphere { .. }) if pull == Vec3::zeros() => {
                let (a, b, c) =
                    (v.dot(&v) - growth * growth, r.dot(&v) - distance * growth, r.dot(&r) - distance * distance);
                let root = (-b - (b * b - a * c).sqrt()) / a;
                ((b < 0.0 || a < 0.0) && b * b > a * c).then(|| (root, offset(root).normalize()))
            }
            (Shape::Sphere { .. }, Shape::Sphere { .. }) => {
                first_root(|time| offset(time).norm() - distance, end.min(3.0))
                    .map(|root| (root, offset(root).normalize()))
            }
            (Shape::HalfSpace { normal, .. }, Shape::Sphere { .. }) => {
                let (gap, rate, pull) = (normal.dot(&r) - distance, normal.dot(&v) - growth, normal.dot(&pull));
                let root =
                    if pull == 0.0 { -gap / rate } else { (-rate - (rate * rate - 2.0 * pull * gap).sqrt()) / pull };
                (root > -1e-12 && rate + pull * root < 0.0).then_some((root.max(0.0), *normal))
            }
            _ => None,
        }
    }

    /// Walton's three-parameter model, as in Luding, *Collisions and contacts between two particles* (1998).
    fn collide(&mut self, i: usize, j: usize, normal: Vec3) -> Collision {
        let (a, b) = (&self.bodies[i], &self.bodies[j]);
        let (lightness, radii) =
            ([a, b].map(|body| if body.is_fixed() { 0.0 } else { 1.0 / body.mass() }), [i, j].map(|k| self.radius(k)));
        let at_contact = |body: &RigidBody<f64>, arm: Vec3| body.velocity() + body.angular_velocity().cross(&arm);
        let closing = at_contact(a, normal * radii[0]) - at_contact(b, -normal * radii[1]);
        let approach = normal.dot(&closing) + (self.first_radius(i) + self.first_radius(j)) * self.growth_rate;
        let (slip, mass) = (closing - normal * normal.dot(&closing), 1.0 / (lightness[0] + lightness[1]));
        let push = mass * (1.0 + a.restitution().min(b.restitution())) * approach;
        let sticking =
            2.0 / 7.0 * mass * (1.0 + a.tangential_restitution().max(b.tangential_restitution())) * slip.norm();
        let impulse = normal * push
            + slip.try_normalize(0.0).unwrap_or_default() * sticking.min(a.friction().max(b.friction()) * push);
        for (at, k, side) in [(i, 0, -1.0), (j, 1, 1.0)].into_iter().filter(|&(_, k, _)| lightness[k] > 0.0) {
            let (body, torque) = (&mut self.bodies[at], (-normal * side * radii[k]).cross(&(impulse * side)));
            body.set_velocity(body.velocity() + impulse * side * lightness[k]);
            body.set_angular_velocity(body.angular_velocity() + torque * lightness[k] / (0.4 * radii[k] * radii[k]));
        }
        Collision { time: self.time, pair: (i, j), impulse, spins: [i, j].map(|k| self.bodies[k].angular_velocity()) }
    }
}

impl Iterator for Naive {
    type Item = Collision;

    fn next(&mut self) -> Option<Collision> {
        let (side, turns) = (self.side, if self.side > 0.0 { -2..=2 } else { 0..=0 });
        let pairs = |x| turns.clone().map(move |y| (x, y));
        let images: Vec<_> = turns
            .clone()
            .flat_map(pairs)
            .flat_map(|(x, y)| turns.clone().map(move |z| Vec3::new(f64::from(x), f64::from(y), f64::from(z)) * side))
            .collect();
        while self.time < 1e4 {
            // No flight is so long that a farther image could matter.
            let fastest = self.bodies.iter().map(|body| body.velocity().norm()).fold(0.0, f64::max);
            let (mut delay, mut next) = (if side > 0.0 { 0.2 * side / fastest } else { 3.0 }, None);
            for (i, j) in crate::brute::pairs_where(self.bodies.len(), |_, _| true) {
                for image in &images {
                    if let Some((root, normal)) = self.meeting(i, j, image, delay).filter(|(root, _)| *root < delay) {
                        (delay, next) = (root, Some((i, j, normal)));
                    }
                }
            }
            for at in 0..self.bodies.len() {
                let (pull, body) = (self.acceleration(at), &mut self.bodies[at]);
                let position = body.position() + (body.velocity() + pull * (0.5 * delay)) * delay;
                body.set_position(position.map(|x| if side > 0.0 { x.rem_euclid(side) } else { x }));
                body.set_velocity(body.velocity() + pull * delay);
            }
            self.time += delay;
            if let Some((i, j, normal)) = next {
                return Some(self.collide(i, j, normal));
            }
        }
        None
    }
}
