//! A sphere against spheres, eight at a time: the stepper's inner loop.
//!
//! Each lane gets the bits that `predict_pair` would give. Gravity pulls two spheres alike, so once
//! both are brought to their common start, the quadratic is that of straight motion. For each eight
//! partners:
//!
//! 1. Load their flights, a cache line each, and transpose them.
//! 2. Bring whichever flight is the older up to the start of the other. A sphere that has just
//!    collided is `FRESH`: its own flight is the newest, and two such spheres share steps 1 and 2.
//! 3. Solve the quadratic, and offer the lanes that hit.
//!
//! A sphere in lasting contact doesn't fall as the others do, so its pairs are taken one by one.

use super::meeting::common_start;
use super::pair::{predict_pair, predict_spheres};
use crate::geometry::{Edges, Image};
use crate::narrow_phase::event::EventKind;
use crate::narrow_phase::quadratic::{Quadratic, first_root};
use crate::spatial::verlet::{MOST_NEIGHBOURS, VerletList};
use crate::stepper::neighbours::boxes::horizon;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::state::Particles;
use crate::stepper::queue::event::{Action, Earliest, EventCode, ScheduledEvent};
use crate::support::math::{Vec3, min};
use crate::support::simd::{inlined, set_lanes};
use fearless_simd::{f64x2, f64x8, prelude::*};

/// As many partners as a mask has bits.
const GROUP: usize = 32;
const IMPACT: Action = Action::Meet(EventKind::Impact);

/// Position and velocity.
type Motion<S> = [f64x8<S>; 6];

/// Eight pairs at their common starts.
struct Eight<S: Simd> {
    partners: Motion<S>,
    radii: f64x8<S>,
    /// How long after the sphere's own flight each common start is.
    own_age: f64x8<S>,
    /// When the partners' flights began, rounded.
    starts: f64x8<S>,
}

/// Numbers `k` and `k + 1` of eight flights.
#[inline(always)]
fn two_fields<S: Simd>(simd: S, flights: &[&[f64; 8]; 8], k: usize) -> (f64x8<S>, f64x8<S>) {
    let two = inlined(
        #[inline(always)]
        |a: usize| {
            f64x2::from_slice(simd, &flights[a][k..k + 2])
                .interleave(f64x2::from_slice(simd, &flights[a + 1][k..k + 2]))
        },
    );
    let (a, b, c, d) = (two(0), two(2), two(4), two(6));
    (a.0.combine(b.0).combine(c.0.combine(d.0)), a.1.combine(b.1).combine(c.1.combine(d.1)))
}

/// The operations of `Flight::at`.
#[inline(always)]
fn advanced<S: Simd>(mut motion: Motion<S>, age: f64x8<S>, gravity: Option<&Vec3>) -> Motion<S> {
    for a in 0..3 {
        if let Some(gravity) = gravity {
            let gained = age * gravity[a];
            motion[a] += (motion[a + 3] + gained * 0.5) * age;
            motion[a + 3] += gained;
        } else {
            motion[a] += motion[a + 3] * age;
        }
    }
    motion
}

impl<S: Simd> Eight<S> {
    #[inline(always)]
    fn gather<const FRESH: bool>(
        simd: S,
        particles: &Particles,
        ids: &[u32; 8],
        start: Instant,
        gravity: Option<&Vec3>,
    ) -> Self {
        let mut flights = [&[0.0; 8]; 8];
        flights.iter_mut().zip(ids).for_each(|(flight, &id)| *flight = &particles.flights[id as usize].0);
        let radii = match particles.common_radius() {
            Some(radius) => f64x8::simd_from(simd, radius),
            None => f64x8::from_fn(simd, |lane| particles.radii[ids[lane] as usize]),
        };
        let ((x, y), (z, vx)) = (two_fields(simd, &flights, 0), two_fields(simd, &flights, 2));
        let ((vy, vz), (rounded, residue)) = (two_fields(simd, &flights, 4), two_fields(simd, &flights, 6));
        let newer_by = (rounded - start.rounded) + (residue - start.residue);
        let age = if FRESH { -newer_by } else { (-newer_by).max(0.0) };
        Self {
            partners: advanced([x, y, z, vx, vy, vz], age, gravity),
            radii,
            own_age: newer_by.max(0.0),
            starts: rounded,
        }
    }

    #[inline(always)]
    fn quadratic(
        &self,
        particles: &Particles,
        sphere: u32,
        [offset, velocity]: [[f64x8<S>; 3]; 2],
    ) -> Quadratic<f64x8<S>> {
        let (radius, rate) = (particles.first_radius(sphere), particles.growth_rate);
        if rate == 0.0 {
            return Quadratic::of_lanes(offset, velocity, self.radii + radius);
        }
        let swelling = self.starts.max(particles.flights[sphere as usize].start().rounded) * rate + 1.0;
        let (distance, growth) = (swelling * radius + swelling * self.radii, self.radii * rate + radius * rate);
        Quadratic::of_growing_lanes(offset, velocity, distance, growth)
    }

    /// The offsets and velocities of the partners, as seen from the sphere.
    #[inline(always)]
    fn seen_from<const FRESH: bool>(&self, flight: &Flight, gravity: Option<&Vec3>) -> [[f64x8<S>; 3]; 2] {
        let mut own = self.partners;
        for (lanes, &value) in own.iter_mut().zip(&flight.0) {
            *lanes = f64x8::simd_from(self.radii.simd, value);
        }
        let (own, other) = (if FRESH { own } else { advanced(own, self.own_age, gravity) }, &self.partners);
        [
            [other[0] - own[0], other[1] - own[1], other[2] - own[2]],
            [other[3] - own[3], other[4] - own[4], other[5] - own[5]],
        ]
    }
}

#[inline(always)]
fn start_of<const FRESH: bool>(particles: &Particles, sphere: u32, partner: u32) -> Instant {
    debug_assert!(!FRESH || particles.flights[sphere as usize].start() == particles.now);
    if FRESH { particles.now } else { common_start(particles, sphere, partner) }
}

/// The `b`, `c` and discriminants of up to two spheres against a group. Few of them hit, so roots
/// are taken one by one.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Coefficients([[[f64; GROUP]; 3]; 2]);

/// Offers the events of each sphere with one image of the partners. Two spheres must be `FRESH`.
#[inline(always)]
pub(crate) fn predict_candidates<S: Simd, const N: usize, const FRESH: bool>(
    simd: S,
    particles: &Particles,
    spheres: &[u32; N],
    (partners, image): (&[u32], Image),
    scratch: &mut Coefficients,
    earliest: &mut [Earliest; N],
) {
    const { assert!(N == 1 || FRESH) };
    let (shift, start) = (particles.periods.shift(image), particles.flights[spheres[0] as usize].start());
    let (gravity, sensing) =
        (Some(&particles.gravity).filter(|&pull| *pull != Vec3::zeros()), particles.sensor_count > 0);
    for group in partners.chunks(GROUP) {
        let bound =
            if particles.bound_count > 0 { predict_bound(particles, spheres, group, image, earliest) } else { 0 };
        if bound == u32::MAX {
            continue;
        }
        let mut hits = [0; N];
        for (at, ids) in (0..GROUP).step_by(8).zip(group.chunks(8)) {
            let mut padded = [0; 8];
            (0..).zip(&mut padded).for_each(|(lane, id)| *id = ids[(ids.len() - 1).min(lane)]);
            let eight = Eight::gather::<FRESH>(simd, particles, &padded, start, gravity);
            for k in 0..N {
                let ([x, y, z], velocity) =
                    eight.seen_from::<FRESH>(&particles.flights[spheres[k] as usize], gravity).into();
                let quadratic =
                    eight.quadratic(particles, spheres[k], [[x + shift.x, y + shift.y, z + shift.z], velocity]);
                for (row, lanes) in scratch.0[k].iter_mut().zip([quadratic.b, quadratic.c, quadratic.discriminant]) {
                    lanes.store_slice(&mut row[at..at + 8]);
                }
                // A pair with a sensor may have an event without closing.
                let found = if sensing { quadratic.enters() | quadratic.c.simd_le(0.0) } else { quadratic.enters() };
                hits[k] |= (found.to_bitmask() as u32) << at;
            }
        }
        for k in 0..N {
            let (sphere, [b, c, discriminant]) = (spheres[k], &scratch.0[k]);
            let lanes = set_lanes(hits[k] & !bound & u32::MAX >> (GROUP - group.len()));
            if sensing || particles.filtered {
                lanes.for_each(|lane| predict_pair(particles, sphere, group[lane], image, &mut earliest[k]));
                continue;
            }
            let mut kept = earliest[k];
            for lane in lanes {
                let (partner, delay) = (group[lane], first_root(b[lane], c[lane], discriminant[lane], 0.0));
                let time = start_of::<FRESH>(particles, sphere, partner).after(delay);
                kept.offer(time, EventCode::with_partner(IMPACT, sphere, partner, image));
            }
            earliest[k] = kept;
        }
    }
}

/// Offers the events of those pairs in which a sphere is bound, and gives a mask of the partners that are done.
#[inline(never)]
fn predict_bound(
    particles: &Particles,
    spheres: &[u32],
    group: &[u32],
    image: Image,
    earliest: &mut [Earliest],
) -> u32 {
    let all = spheres.iter().any(|&sphere| particles.is_bound(sphere));
    let mut done = if all { u32::MAX } else { 0 };
    for (lane, &partner) in group.iter().enumerate().filter(|&(_, &partner)| all || particles.is_bound(partner)) {
        done |= 1 << lane;
        for (&sphere, earliest) in spheres.iter().zip(&mut *earliest) {
            predict_spheres(particles, sphere, partner, image, earliest);
        }
    }
    done
}

/// A sphere's first two events, given how long its Verlet list lasts. They are with the nearest
/// images, and name none. So many lanes hit that all roots are taken, and the earliest two are found
/// without a branch. A `FRESH` flight must outlast the list, and the sphere must not be bound.
#[inline(always)]
pub(crate) fn predict_listed<S: Simd, const FRESH: bool>(
    simd: S,
    particles: &Particles,
    sphere: u32,
    list: &VerletList,
    lifetime: f64,
) -> [ScheduledEvent; 2] {
    let (flight, sides) = (&particles.flights[sphere as usize], &particles.periods.sides);
    let (per_side, never) = (&particles.per_side, f64x8::simd_from(simd, f64::INFINITY));
    let age = if FRESH { 0.0 } else { particles.age(sphere) };
    let (mut delays, mut waits, mut first, mut second) =
        ([0.0; MOST_NEIGHBOURS], [never; MOST_NEIGHBOURS / 8], never, never);
    for (k, ids) in list.slots.as_chunks().0.iter().enumerate().take(list.neighbours().len().div_ceil(8).max(2)) {
        let eight = Eight::gather::<FRESH>(simd, particles, ids, flight.start(), None);
        let ([mut offset, velocity], behind) = (eight.seen_from::<FRESH>(flight, None), -eight.own_age + age);
        // The list vouches for the image that is nearest now, not at the common start.
        let mut present = offset;
        for a in 0..if FRESH { 0 } else { 3 } {
            present[a] += velocity[a] * behind;
        }
        if let Some(Edges { normals, vectors, .. }) = particles.periods.slanted() {
            for a in 0..3 {
                let height = present[0] * normals[(a, 0)] + present[1] * normals[(a, 1)] + present[2] * normals[(a, 2)];
                let turns = (height * per_side[a]).round_ties_even();
                for k in 0..3 {
                    offset[k] -= turns * vectors[(k, a)];
                }
            }
        } else {
            for a in 0..3 {
                offset[a] -= (present[a] * per_side[a]).round_ties_even() * sides[a];
            }
        }
        let entries = eight.quadratic(particles, sphere, [offset, velocity]).entries();
        entries.store_slice(&mut delays[8 * k..8 * k + 8]);
        waits[k] = if FRESH { entries } else { entries - behind };
        (first, second) = (first.min(waits[k]), second.min(first.max(waits[k])));
    }
    // The waits from now are rounded, so whatever is within a rounding of the second is offered too.
    // The horizon is left to the offers, so that the loop nearly always runs twice.
    let runner_up = first.simd_eq(first.reduce_min()).select(second, first).reduce_min();
    let limit = if FRESH { runner_up } else { runner_up + 1e-12 * (runner_up.abs() + age) };
    let (limit, mut lanes) = (min(limit, f64::MAX), 0);
    for (at, waits) in (0..).step_by(8).zip(waits) {
        lanes |= (waits.simd_le(limit).to_bitmask() as u32) << at;
    }
    let code = |lane: usize| EventCode::with_partner(IMPACT, sphere, list.slots[lane], [0; 3]);
    if FRESH {
        let mut earliest = Earliest::until_renewal(lifetime);
        set_lanes(lanes).for_each(|lane| earliest.offer_delay(delays[lane], code(lane)));
        return earliest.dated(particles.now);
    }
    let mut earliest = Earliest::new(horizon(particles, sphere, lifetime).0);
    for lane in set_lanes(lanes) {
        earliest.offer(common_start(particles, sphere, list.slots[lane]).after(delays[lane]), code(lane));
    }
    earliest.events()
}
