//! The events of one pair of any kind.

use super::meeting::{Meeting, Room, common_start};
use super::turning_sensors::crossing;
use crate::geometry::Image;
use crate::narrow_phase::advancement::TimeOfImpact;
use crate::narrow_phase::event::EventKind;
use crate::narrow_phase::quadratic::{Graze, Quadratic};
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::stepper::queue::event::{Action, Earliest, EventCode};
use crate::support::math::{Vec3, min, sqrt};

/// Later than any time that a stepper may reach.
const END_OF_TIME: f64 = 1e61;

/// How long after `start` an event still matters. Eased, so that rounding it drops nothing that is due at the very limit.
#[inline(always)]
fn horizon(earliest: &Earliest, start: Instant) -> f64 {
    min(earliest.limit().since(start) * (1.0 + 1e-9), END_OF_TIME)
}

/// Offers the body's impact with an image of the partner, or its entry if one is a sensor.
#[inline(never)]
pub(crate) fn predict_pair(particles: &Particles, body: u32, partner: u32, image: Image, earliest: &mut Earliest) {
    let Some(sensing) = particles.may_meet(body, partner) else { return };
    if sensing && particles.overlaps.contains(body, partner, image) {
        return;
    }
    let (meeting, start) = (Meeting::new(particles, body, partner, image), common_start(particles, body, partner));
    let horizon = horizon(earliest, start);
    let (found, kind) = if sensing {
        (sensor_event(particles, &meeting, start, EventKind::Enter, horizon), EventKind::Enter)
    } else {
        (meeting.impact(particles, start, horizon).0, EventKind::Impact)
    };
    offer(found, start, kind, (body, partner, image), earliest);
}

/// For two spheres of any accelerations. Between free ones it gives what `predict_pair` does.
#[inline(always)]
pub(crate) fn predict_spheres(particles: &Particles, sphere: u32, partner: u32, image: Image, earliest: &mut Earliest) {
    let start = common_start(particles, sphere, partner);
    let pulls = [particles.acceleration(sphere), particles.acceleration(partner)];
    let (own, other) = (
        particles.flights[sphere as usize].at(start, &pulls[0]),
        particles.flights[partner as usize].at(start, &pulls[1]),
    );
    let offset = (other.position() - own.position()) + particles.periods.shift(image);
    let (velocity, pull, time) = (other.velocity() - own.velocity(), pulls[1] - pulls[0], horizon(earliest, start));
    let radii = particles.first_radius(sphere) + particles.first_radius(partner);
    let contact_distance = radii * (particles.swelling(start) + particles.growth_rate * time);
    // Most stay on their sides of the plane between them. Each term is times the distance.
    let closing = min(offset.dot(&velocity), 0.0) + 0.5 * min(offset.dot(&pull), 0.0) * time;
    let squared = offset.dot(&offset);
    let least = (1.0 - 1e-14) * squared + (1.0 + 1e-6) * closing * time;
    if (least > contact_distance * sqrt(squared) && squared > 1e-200) || sphere == partner {
        return;
    }
    let are_solved = particles.rest(sphere).solved && particles.rest(partner).solved;
    let is_plain =
        pull == Vec3::zeros() && particles.growth_rate == 0.0 && particles.may_meet(sphere, partner) == Some(false);
    if !is_plain || (are_solved && squared < (1.0 + 1e-6) * radii * radii) {
        return predict_pair(particles, sphere, partner, image, earliest);
    }
    if let Some(delay) = Quadratic::new(&offset, &velocity, radii).entry(Graze::Misses) {
        offer(TimeOfImpact::At(delay), start, EventKind::Impact, (sphere, partner, image), earliest);
    }
}

#[inline(never)]
fn sensor_event(
    particles: &Particles,
    meeting: &Meeting,
    start: Instant,
    kind: EventKind,
    horizon: f64,
) -> TimeOfImpact {
    if particles.turns(meeting.mover) || particles.turns(meeting.target) {
        return crossing(particles, meeting, start, kind, horizon);
    }
    let room = &mut Room::default();
    let sight = meeting.at(particles, start, room);
    match (sight.with_meshes(), kind == EventKind::Enter) {
        (None, true) => sight.encounter.sensor_entry(horizon),
        (None, false) => sight.encounter.sensor_exit(horizon),
        (Some(mesh), true) => mesh.sensor_entry(horizon),
        (Some(mesh), false) => mesh.sensor_exit(horizon),
    }
}

/// Offers the body's exits from the sensors that it overlaps. A sphere answers for its pairs with
/// obstacles.
pub(crate) fn predict_exits(particles: &Particles, body: u32, earliest: &mut Earliest) {
    for (partner, image) in particles.overlaps.of(body) {
        if particles.role(body) == Role::Sphere || particles.role(partner) != Role::Sphere {
            let (meeting, start) =
                (Meeting::new(particles, body, partner, image), common_start(particles, body, partner));
            // The horizon shows in the bits of the time, so it is one that only the flights decide.
            let end = particles.expiry(meeting.mover, f64::INFINITY).unwrap_or(Instant::NEVER);
            let end = if particles.role(meeting.target) == Role::Sphere {
                particles.expiry(meeting.target, f64::INFINITY).map_or(end, |other| other.earlier(end))
            } else {
                end
            };
            let found = sensor_event(particles, &meeting, start, EventKind::Leave, min(end.since(start), END_OF_TIME));
            offer(found, start, EventKind::Leave, (body, partner, image), earliest);
        }
    }
}

#[inline(always)]
fn offer(
    found: TimeOfImpact,
    start: Instant,
    kind: EventKind,
    (body, partner, image): (u32, u32, Image),
    earliest: &mut Earliest,
) {
    let (delay, action) = match found {
        TimeOfImpact::Clear => return,
        TimeOfImpact::ClearUntil(delay) => (delay, Action::Retry),
        TimeOfImpact::At(delay) => (delay, Action::Meet(kind)),
    };
    debug_assert!(delay >= 0.0, "{action:?} of {body} and {partner} after {delay}");
    earliest.offer(start.after(delay), EventCode::with_partner(action, body, partner, image));
}
