//! When one body next meets another.

use super::clock::Instant;
use super::state::{Image, Role, World};
use crate::continuous::cast::Cast;
use crate::continuous::nearest::{Nearest, nearest};
use crate::continuous::parabola::{Forecast, Parabola};
use crate::continuous::quadratic::{Graze, Passage, closing_time};
use crate::continuous::separation;
use crate::geometry::Solid;
use crate::support::math::{Vec3, length, max, max_norm, min};

/// A body as seen from an image of its partner, at one time.
pub(super) struct Encounter {
    /// The partner's, with its anchor at the origin.
    pub solid: Solid,
    /// The body's own, if it is no ball.
    shape: Option<Solid>,
    /// Of the body's anchor.
    pub path: Parabola,
    /// More than the rounding of a gap.
    tolerance: f64,
}

impl Encounter {
    /// If just one of the two is a dynamic sphere, it must be `body`.
    #[inline]
    pub fn new(world: &World, body: u32, partner: u32, image: Image, time: Instant) -> Self {
        let (own, other) = (world.flight_at(body, time), world.flight_at(partner, time));
        let ((shape, own_offset), (solid, offset)) = (world.solid(body), world.solid(partner));
        let from = (own.position() - other.position()) - world.shift(image) + (own_offset - offset);
        let extent = max_norm(&own.position()) + max_norm(&other.position()) + world.radii[partner as usize];
        let tolerance = 256.0 * f64::EPSILON * (extent + world.radii[body as usize]) + 1e-150;
        // A sphere that is smaller than the rounding could not tell the sides of a wall apart.
        let least_radius = if world.records[partner as usize].role == Role::Sphere { 0.0 } else { tolerance };
        let acceleration = world.gravity_on(body) - world.gravity_on(partner);
        let path = Parabola {
            from,
            velocity: own.velocity() - other.velocity(),
            acceleration,
            radius: max(shape.rounding(), least_radius),
        };
        Self { solid, shape: (!matches!(shape, Solid::Ball { .. })).then_some(shape), path, tolerance }
    }

    /// The gap between the surfaces after `delay` of straight motion, and the normal to the body.
    pub fn gap(&self, delay: f64) -> Nearest {
        let Parabola { from, velocity, radius, .. } = self.path;
        let at = from + velocity * delay;
        match self.shape {
            Some(shape) => separation(&self.solid, &shape.relative_to(&-at, 1.0), &velocity),
            None => {
                let found = nearest(&self.solid, &at, &velocity);
                Nearest { distance: found.distance - radius, ..found }
            }
        }
    }

    /// When they next touch and are closing.
    #[inline]
    pub fn entry(&self, horizon: f64) -> Forecast {
        let Parabola { from, velocity, acceleration, radius } = self.path;
        let time = match self.solid {
            _ if self.shape.is_some() => return self.shape_entry(),
            Solid::HalfSpace { normal, .. } => {
                closing_time(normal.dot(&from) - radius, normal.dot(&velocity), normal.dot(&acceleration))
            }
            _ if acceleration != Vec3::zeros() => return self.path.entry(&self.solid, horizon),
            Solid::Ball { radius: other, .. } => Passage::new(&from, &velocity, radius + other).entry(Graze::Misses),
            _ => Cast::new(&self.solid, &from, radius, &velocity, Graze::Misses).entry().map(|hit| hit.time),
        };
        time.map_or(Forecast::Clear, Forecast::At)
    }

    /// For a sensor pair that is held to be apart.
    pub fn sensor_entry(&self, horizon: f64) -> Forecast {
        let Nearest { distance, normal } = self.gap(0.0);
        let crossing = self.shape.is_some() && distance <= 0.0 && normal == Vec3::zeros();
        if distance < -self.tolerance || crossing { Forecast::At(0.0) } else { self.entry(horizon) }
    }

    /// For a sensor pair that is held to overlap. Leaving takes a gap of the tolerance, so that
    /// rounding cannot make a pair enter and leave for ever.
    pub fn sensor_exit(&self, horizon: f64) -> Forecast {
        let Parabola { from, velocity, acceleration, radius } = self.path;
        let wider = Parabola { radius: radius + self.tolerance, ..self.path };
        if self.gap(0.0).distance > 2.0 * self.tolerance {
            Forecast::At(0.0)
        } else if acceleration != Vec3::zeros() {
            wider.exit(&self.solid, horizon)
        } else if self.shape.is_none() {
            Cast::new(&self.solid, &from, wider.radius, &velocity, Graze::Hits)
                .exit()
                .map_or(Forecast::Clear, |hit| Forecast::At(hit.time))
        } else {
            self.shape_exit()
        }
    }

    /// Two obstacles. Their gap is convex in time, so Newton's steps never pass its root.
    fn shape_entry(&self) -> Forecast {
        let mut time = 0.0;
        for _ in 0..64 {
            let Nearest { distance, normal } = self.gap(time);
            let closing = -normal.dot(&self.path.velocity);
            if distance <= 0.25 * self.tolerance && (closing > 0.0 || time > 0.0) {
                return Forecast::At(time);
            } else if closing <= 0.0 {
                return Forecast::Clear;
            }
            time += distance / closing;
        }
        Forecast::ClearUntil(time)
    }

    fn shape_exit(&self) -> Forecast {
        let is_apart = |time: f64| self.gap(time).distance > self.tolerance;
        let (mut before, mut after) = (0.0, min(self.tolerance / length(&self.path.velocity), 1e100));
        while !is_apart(after) {
            (before, after) = (after, 16.0 * after);
            if after > 1e100 {
                return Forecast::Clear;
            }
        }
        for _ in 0..60 {
            let middle = 0.5 * (before + after);
            *if is_apart(middle) { &mut after } else { &mut before } = middle;
        }
        Forecast::At(after)
    }

    /// Where they touch, relative to the body's anchor, given the normal to the body.
    pub fn contact_offset(&self, normal: &Vec3) -> Vec3 {
        match (self.shape, self.solid) {
            (Some(Solid::HalfSpace { .. }), solid) | (Some(_), solid @ Solid::Ball { .. }) => {
                solid.support(normal) + normal * solid.rounding() - self.path.from
            }
            (Some(shape), _) => shape.support(&-normal) - normal * shape.rounding(),
            (None, _) => -normal * self.path.radius,
        }
    }
}
