//! Choosing comoving coordinates.

use super::scale::sample_of_spheres;
use super::streams::find_streams;
use crate::stepper::neighbours::comoving::Comoving;
use crate::stepper::neighbours::obstacles::Obstacles;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::state::Particles;
use crate::support::math::{Vec3, length, max, max_norm, median, min};
use alloc::vec::Vec;

/// Other coordinates are taken if the spheres are this many times slower in them.
const WORTH: f64 = 2.0;
/// Likewise for several streams in place of one.
const WORTH_STREAMS: f64 = 4.0;

/// The common motion of the spheres.
#[derive(Clone, Debug, Default)]
pub(super) struct Flow {
    /// For each stream. There are none for the world's coordinates.
    pub coordinates: Vec<Comoving>,
    /// The last review's time, and the typical velocity then.
    last: Option<(Instant, Vec3)>,
}

impl Flow {
    /// Says whether it has chosen other coordinates. Boxes wrap with the world's, so periodic axes keep those.
    pub fn review(&mut self, particles: &Particles, obstacles: &Obstacles) -> bool {
        let flights: Vec<_> =
            sample_of_spheres(particles).into_iter().map(|sphere| particles.present(sphere)).collect();
        if flights.is_empty() {
            return !core::mem::take(&mut self.coordinates).is_empty();
        }
        let (now, open) = (particles.now, |vector: Vec3| particles.periods.open_part(vector));
        let typical = |of: &dyn Fn(&Flight) -> f64| median(&mut flights.iter().map(of).collect::<Vec<_>>());
        let centre = open(Vec3::from_fn(|a, _| typical(&|flight| flight.position()[a])));
        let velocity = Vec3::from_fn(|a, _| typical(&|flight| flight.velocity()[a]));
        let outward = |flight: &Flight| {
            let offset = flight.position() - centre;
            offset.dot(&(flight.velocity() - velocity)) / (offset.dot(&offset) + 1e-200)
        };
        let expansion = if particles.periods.is_open() { max(typical(&outward), 0.0) } else { 0.0 };
        let drift = Vec3::from_fn(|a, _| {
            typical(&|flight| flight.velocity()[a] - expansion * (flight.position()[a] - centre[a]))
        });
        // Every sphere that isn't at rest falls between its collisions. Only time shows whether they do as a whole.
        let falls = self.last.replace((now, velocity)).is_some_and(|(then, earlier)| {
            let gained = particles.gravity * now.since(then);
            length(&(velocity - earlier - gained)) < 0.5 * length(&gained)
        });
        let acceleration = if falls { open(particles.gravity) } else { Vec3::zeros() };
        let origin = Flight::new(centre, open(drift), now);

        let speed = |coordinates: &[Comoving]| {
            let seen = |flight: &Flight| {
                let least = coordinates.iter().map(|own| own.peculiar_speed(flight)).reduce(min);
                least.unwrap_or_else(|| max_norm(&flight.velocity()))
            };
            flights.iter().map(seen).sum::<f64>()
        };
        let fitted = [Comoving { origin, acceleration, expansion }];
        let mut best = if WORTH * speed(&fitted) < speed(&[]) { fitted.to_vec() } else { Vec::new() };
        if particles.periods.is_open() && obstacles.are_all_indexed(particles) {
            let limit = speed(&best) / WORTH_STREAMS;
            let streams = find_streams(&flights, &particles.gravity, limit);
            best = streams.filter(|streams| speed(streams) < limit).unwrap_or(best);
        }
        let is_simpler = best.len() < self.coordinates.len().min(2);
        let is_better = is_simpler || WORTH * speed(&best) < speed(&self.coordinates);
        if is_better {
            self.coordinates = best;
        }
        is_better
    }
}
