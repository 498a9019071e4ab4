//! One pair of any kind, through the narrow phase.

use crate::geometry::{Collider, Image, opposite};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::encounter::Encounter;
use crate::narrow_phase::event::EventKind;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::state::{Obstacle, Particles, Role};
use crate::stepper::queue::event::{Action, Earliest, EventCode};
use crate::support::math::{Vec3, max, max_norm, min};
use alloc::borrow::Cow;

/// Later than any time that a stepper may reach.
const END_OF_TIME: f64 = 1e61;

/// Two bodies and an image, in an order that doesn't depend on which of them asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// A dynamic sphere if there is one, and never a half-space. Of two alike, the lower index.
    pub mover: u32,
    pub target: u32,
    /// Of the target.
    pub image: Image,
}

impl Meeting {
    #[inline(always)]
    pub fn new(particles: &Particles, body: u32, partner: u32, image: Image) -> Self {
        if (particles.role(body), body) < (particles.role(partner), partner) {
            Self { mover: body, target: partner, image }
        } else {
            Self { mover: partner, target: body, image: opposite(image) }
        }
    }

    /// The mover as seen from the target at this time.
    #[inline(always)]
    pub fn at<'a>(&self, particles: &'a Particles, time: Instant) -> Encounter<'a> {
        let (own, other) = (particles.flight_at(self.mover, time), particles.flight_at(self.target, time));
        let (mover, target) = (particles.obstacle(self.mover), particles.obstacle(self.target));
        let radii = [self.mover, self.target].map(|body| particles.radii[body as usize]);
        let offset = |obstacle: Option<&Obstacle>| obstacle.map_or_else(Vec3::zeros, |obstacle| obstacle.offset);
        let extent = max_norm(&own.position())
            + max_norm(&other.position())
            + particles.flight_radius(self.mover)
            + particles.flight_radius(self.target);
        let tolerance = 256.0 * f64::EPSILON * extent + 1e-150;
        // A sphere that is smaller than the rounding could not tell the sides of a wall apart.
        let least_radius = if target.is_some() { tolerance } else { 0.0 };
        let path = Parabola {
            from: (own.position() - other.position()) - particles.periods.shift(self.image)
                + (offset(mover) - offset(target)),
            velocity: own.velocity() - other.velocity(),
            acceleration: particles.gravity_on(self.mover) - particles.gravity_on(self.target),
            radius: max(mover.map_or(radii[0], |mover| mover.collider.shape.radius), least_radius),
        };
        // A search of a support map is less sure of a gap than a closed form.
        let doubt = |obstacle: Option<&Obstacle>| {
            let Some(core) = obstacle.map(|obstacle| &obstacle.collider.shape.core) else { return 0.0 };
            8.0 * core.noise() + if core.is_curved() { 1e-8 * core.magnitude() } else { 0.0 }
        };
        Encounter {
            target: target.map_or_else(
                || Cow::Owned(Collider::ball(Vec3::zeros(), radii[1])),
                |target| Cow::Borrowed(&target.collider),
            ),
            mover: mover.map(|mover| &mover.collider).filter(|collider| !collider.is_ball()),
            path,
            tolerance: tolerance + doubt(mover) + doubt(target),
        }
    }

    /// Where they touch now, unwrapped, and the normal from the mover to the target.
    pub fn contact(&self, particles: &Particles) -> (Vec3, Vec3) {
        let encounter = self.at(particles, particles.now);
        let normal = encounter.gap(0.0).normal;
        let frame = particles.obstacle(self.mover).map_or_else(Vec3::zeros, |mover| mover.offset);
        (particles.present(self.mover).position() + frame + encounter.contact_offset(&normal), -normal)
    }
}

/// The time from which a pair is solved.
#[inline(always)]
pub(super) fn common_start(particles: &Particles, body: u32, partner: u32) -> Instant {
    particles.flights[body as usize].start().later(particles.flights[partner as usize].start())
}

/// Offers the body's impact with an image of the partner, or its entry if one is a sensor.
#[inline(never)]
pub(crate) fn predict_pair(particles: &Particles, body: u32, partner: u32, image: Image, earliest: &mut Earliest) {
    let Some(sensing) = particles.may_meet(body, partner) else { return };
    if sensing && particles.overlaps.contains(body, partner, image) {
        return;
    }
    let start = common_start(particles, body, partner);
    let encounter = Meeting::new(particles, body, partner, image).at(particles, start);
    // Eased, so that rounding it drops nothing that is due at the very limit.
    let horizon = min(earliest.limit().since(start) * (1.0 + 1e-9), END_OF_TIME);
    let (found, kind) = if sensing {
        (encounter.sensor_entry(horizon), EventKind::Enter)
    } else {
        (encounter.entry(horizon), EventKind::Impact)
    };
    offer(found, start, kind, (body, partner, image), earliest);
}

/// Offers the body's exits from the sensors that it overlaps. A sphere answers for its pairs with
/// obstacles.
pub(crate) fn predict_exits(particles: &Particles, body: u32, earliest: &mut Earliest) {
    for (partner, image) in particles.overlaps.of(body) {
        if particles.role(body) == Role::Sphere || particles.role(partner) != Role::Sphere {
            let (meeting, start) =
                (Meeting::new(particles, body, partner, image), common_start(particles, body, partner));
            // The horizon shows in the bits of the time, so it is one that only the flight decides.
            let horizon = particles.expiry(meeting.mover, f64::INFINITY).unwrap_or(Instant::NEVER).since(start);
            let found = meeting.at(particles, start).sensor_exit(min(horizon, END_OF_TIME));
            offer(found, start, EventKind::Leave, (body, partner, image), earliest);
        }
    }
}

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
