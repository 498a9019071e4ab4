//! Sorting spheres into streams by their velocities.

use crate::geometry::Aabb;
use crate::stepper::neighbours::comoving::Comoving;
use crate::stepper::particles::flight::Flight;
use crate::support::math::{Vec3, length, max_norm};
use crate::support::threshold::threshold;
use alloc::vec::Vec;

const MOST_STREAMS: usize = 12;
/// With fewer flights than this for each, any velocities would seem to fall into streams.
const FLIGHTS_EACH: usize = threshold(8, 1);
/// Fewer flights than this are strays, and no stream.
const FEWEST_FLIGHTS: usize = threshold(4, 1);

/// Coordinates for streams that lie apart, and that may bring the sum of the flights' speeds under `limit`. The flights
/// all start now, and there must be some.
pub(super) fn find_streams(flights: &[Flight], gravity: &Vec3, limit: f64) -> Option<Vec<Comoving>> {
    let velocities: Vec<_> = flights.iter().map(Flight::velocity).collect();
    let (mut means, mut streams, mut best) = (Vec::new(), alloc::vec![0; flights.len()], (limit, None));
    let (mut speeds, mut fastest) = (alloc::vec![f64::INFINITY; flights.len()], 0);
    // k-means, with one round for each new stream. That starts at the velocity that is served worst.
    for new in 0..MOST_STREAMS.min(flights.len() / FLIGHTS_EACH) {
        means.push(velocities[fastest]);
        let mut sums = alloc::vec![(Vec3::zeros(), 0.0); means.len()];
        for ((velocity, stream), &speed) in velocities.iter().zip(&mut streams).zip(&speeds) {
            *stream = if max_norm(&(velocity - means[new])) < speed { new } else { *stream };
            sums[*stream] = (sums[*stream].0 + velocity, sums[*stream].1 + 1.0);
        }
        means.iter_mut().zip(sums).filter(|(_, sum)| sum.1 > 0.0).for_each(|(mean, sum)| *mean = sum.0 / sum.1);
        (0..flights.len()).for_each(|k| speeds[k] = max_norm(&(velocities[k] - means[streams[k]])));
        fastest = (0..flights.len()).max_by(|&a, &b| speeds[a].total_cmp(&speeds[b]))?;
        // A further stream has to halve the speeds, which it can't do by splitting a gas.
        let total: f64 = speeds.iter().sum();
        if total < best.0 {
            best = (0.5 * total, Some((means.clone(), streams.clone())));
        }
    }
    let (means, streams) = best.1?;
    let members = |stream: usize| flights.iter().zip(&streams).filter(move |&(_, &own)| own == stream).map(|own| own.0);
    let place = |flight: &Flight| Aabb::at(flight.position().into());
    let (mut found, mut intruders) = (Vec::new(), 0);
    for (stream, mean) in means.iter().enumerate() {
        let (count, bounds) = (members(stream).count(), members(stream).map(place).reduce(|a, b| a.union(&b)));
        let Some(bounds) = bounds.filter(|_| count >= FEWEST_FLIGHTS) else { continue };
        intruders += flights.iter().filter(|flight| bounds.contains(&place(flight))).count() - count;
        let spread = members(stream).map(|flight| max_norm(&(flight.velocity() - mean))).sum::<f64>() / count as f64;
        // One that hardly moves is taken as still, and one that neither rises nor sinks as supported.
        let velocity = if max_norm(mean) > 2.0 * spread { *mean } else { Vec3::zeros() };
        let acceleration =
            if velocity.dot(gravity).abs() > spread * length(gravity) { *gravity } else { Vec3::zeros() };
        // These start as the world's coordinates, so that the streams stay as far apart in the grid as they are now.
        let origin = Flight::new(Vec3::zeros(), velocity, flights[0].start());
        found.push(Comoving { origin, acceleration, expansion: 0.0 });
    }
    (found.len() > 1 && 4 * intruders <= flights.len()).then_some(found)
}
