//! Entries and exits of sensor pairs in which a body turns.
//!
//! A ball enters a shape that turns when it would strike it. For all else, the gap changes no faster than any two of
//! their points move apart, so it can't change sign for as long as it takes to use it up at that speed. Where that is
//! next to no time, the steps have a least length, and a change of sign is then bisected. So only a passage that is
//! shallower than such a step can go unseen.

use super::meeting::{Meeting, Room};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::event::EventKind;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::support::math::{length, max, min};

/// The least step, as a share of the time until the first of the flights expires.
const LEAST_STEP: f64 = 1.0 / 4096.0;

/// When the pair next has an event of this kind. The horizon only decides when to give up.
pub(super) fn crossing(
    particles: &Particles,
    meeting: &Meeting,
    start: Instant,
    kind: EventKind,
    horizon: f64,
) -> TimeOfImpact {
    let Meeting { mover, target, .. } = *meeting;
    let end = particles.expiry(mover, f64::INFINITY).unwrap_or(Instant::NEVER).earlier(particles.limit(target));
    let end = particles.expiry(target, f64::INFINITY).map_or(end, |other| other.earlier(end));
    let room = &mut Room::default();
    let (window, sight) = (min(end.since(start), 1e61), meeting.at(particles, start, room));
    let is_ball = sight.encounter.mover.is_none() && !particles.turns(mover);
    if let Some(turning) = sight.turning.filter(|_| is_ball && kind == EventKind::Enter && sight.gap() > 0.0) {
        return sight.turning_entry(&turning, window, horizon).0;
    }
    let (Parabola { from, velocity, acceleration, radius, growth }, tolerance) =
        (sight.encounter.path, sight.encounter.tolerance);
    let flying = length(&velocity) + length(&acceleration) * window + growth;
    let swinging = |body: u32| {
        // Of a half-space, only the part beside the mover counts.
        let arm = match sight.turning.filter(|_| particles.role(body) == Role::HalfSpace) {
            Some(turning) => {
                length(&(from - turning.pivot)) + flying * window + radius + 3.0 * particles.flight_radius(mover)
            }
            None => particles.radii[body as usize],
        };
        if particles.turns(body) { length(&particles.first_spin(body).velocity) * arm } else { 0.0 }
    };
    let speed = flying + swinging(mover) + swinging(target);
    // Positive until the event. Leaving takes a gap, so that rounding cannot make a pair enter and leave for ever.
    let margin = |time: f64| {
        let gap = meeting.gap(particles, start.after(time));
        if kind == EventKind::Enter { gap - tolerance } else { 3.0 * tolerance - gap }
    };
    let (mut before, mut after, mut left) = (0.0, 0.0, margin(0.0));
    while left > 0.0 {
        if after >= min(horizon, window) {
            return TimeOfImpact::Clear;
        }
        (before, after) = (after, min(after + max(left / speed, LEAST_STEP * window), window));
        left = margin(after);
    }
    // Enough to halve the bracket down to neighbouring numbers.
    for _ in 0..if after > 0.0 { 56 } else { 0 } {
        let middle = 0.5 * (before + after);
        *if margin(middle) > 0.0 { &mut before } else { &mut after } = middle;
    }
    TimeOfImpact::At(after)
}
